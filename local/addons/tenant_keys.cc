#include "local/addons/tenant_keys.h"

#include <map>

#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/pki/digest.h"
#include "local/kubernetes/control_plane.h"
#include "local/kubernetes/loopback.h"

namespace azkctl::local::addons {
namespace {

using SecretFiles = std::map<std::string, std::string>;

SecretFiles files_of(const pki::Identity& identity, const std::string& name) {
  return {{name + ".crt", identity.certificate}, {name + ".key", identity.key.reveal()}};
}

// Makes the Secret with these files unless it exists. Returns the files that the Secret then has.
Result<SecretFiles> keep_secret(const TenantKeys& keys, const std::string& ending, SecretFiles files) {
  const Json live = TRY(keys.api.find(keys.path + ending));
  Json secret = keys.secret(ending);
  for (auto& [name, content] : files) {
    if (!live.is_null()) content = TRY(pki::from_base64(core::text_at(live, core::child_pointer("/data", name))));
    secret["data"][name] = pki::base64(content);
  }
  TRY(keys.api.apply(keys.path + ending, secret, "operator"));
  return files;
}

Result<SecretFiles> kubeconfigs(const TenantKeys& keys, const pki::Identity& authority) {
  SecretFiles files;
  for (const auto& [user, group] :
       SecretFiles{{"admin", "kubeadm:cluster-admins"}, {"super-admin", "system:masters"}}) {
    const pki::Identity client = TRY(pki::issue(authority, {.name = "kubernetes-" + user, .organization = group}));
    for (const auto& [ending, server] : SecretFiles{{".conf", keys.endpoint}, {".svc", keys.service}}) {
      const kube::Access access{.server = "https://" + server,
                                .connection = {.ca_pem = authority.certificate,
                                               .client_certificate_pem = client.certificate,
                                               .client_key_pem = client.key}};
      files[user + ending] = core::dump(kubernetes::kubeconfig_of(access));
    }
  }
  return files;
}

}  // namespace

Result<pki::Identity> datastore_authority(const std::filesystem::path& folder) {
  return kubernetes::keep_authority(folder / "datastore", "etcd");
}

// Once the last Secret exists, all do. A control plane that has run without sa.key has signed its tokens with ca.key,
// so that key is kept for them. A certificate serves as a public key.
Result<> publish_keys(const TenantKeys& keys) {
  if (keys.api.get(keys.path + key_secrets.back())) return {};
  const pki::Identity fresh = pki::make_authority("sa");
  const auto signer = [&](const char* name, const char* earlier, const std::string& otherwise) {
    return std::pair(
        name, core::read_file(keys.folder / name).value_or(core::read_file(keys.folder / earlier).value_or(otherwise)));
  };
  const SecretFiles of_signer{signer("sa.pub", "ca.crt", fresh.certificate),
                              signer("sa.key", "ca.key", fresh.key.reveal())};
  SecretFiles files = TRY(keep_secret(keys, "-ca", files_of(pki::make_authority("ca"), "ca")));
  files.merge(TRY(keep_secret(keys, "-sa-certificate", of_signer)));
  for (const auto& [name, content] : files) TRY(core::replace_file(keys.folder / name, content));
  TRY(keep_secret(keys, "-front-proxy-ca-certificate", files_of(pki::make_authority("front-proxy"), "front-proxy-ca")));
  TRY(keep_secret(keys, "-admin-kubeconfig", TRY(kubeconfigs(keys, {files["ca.crt"], core::Secret(files["ca.key"])}))));

  const pki::Identity of_datastore = TRY(datastore_authority(keys.folder));
  SecretFiles client = files_of(TRY(pki::issue(of_datastore, {.name = "tenant"})), "server");
  client["ca.crt"] = of_datastore.certificate;
  TRY(keep_secret(keys, "-datastore-certificate", client));
  TRY(keep_secret(keys, "-datastore-config", {{"DB_SCHEMA", "registry"}}));
  return {};
}

}  // namespace azkctl::local::addons
