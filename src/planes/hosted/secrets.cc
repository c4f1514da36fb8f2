#include "planes/hosted/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "incluster/steps.h"
#include "planes/encryption.h"

namespace azkctl::planes {
namespace {

using bootstrap::Encryption;

Result<Json> find_key(const Hosting& hosting) {
  return TRY(hosting.api->client()).find(hosting.home.secret_path(hosting.home.key_secret));
}

Json secret_named(const Hosting& hosting, const std::string& name, const Json& data) {
  const Json labels{{marks::owner_label, incluster::owner_label_value(hosting.cluster->site)}};
  return {{"apiVersion", "v1"},
          {"kind", "Secret"},
          {"metadata", {{"name", name}, {"labels", labels}}},
          {"immutable", true},
          {"data", data}};
}

Result<> create_once(const Hosting& hosting, const Json& secret) {
  return TRY(hosting.api->client()).create_once(hosting.home.namespace_path() + "/secrets", secret);
}

// The first provider is the one that writes.
std::string encryption_settings(Encryption stage, const std::string& key) {
  Json providers{{{"secretbox", {{"keys", Json::array({{{"name", "azkctl-1"}, {"secret", key}}})}}}},
                 {{"identity", Json::object()}}};
  if (stage == Encryption::Reads) std::ranges::reverse(providers.get_ref<Json::array_t&>());
  return core::dump(
      {{"apiVersion", "apiserver.config.k8s.io/v1"},
       {"kind", "EncryptionConfiguration"},
       {"resources", Json::array({{{"resources", Json::array({"secrets"})}, {"providers", providers}}})}});
}

// By the folder. The key is a part of each hash, since a name is no secret.
std::map<std::string, Json> mounted_secrets(const Hosting& hosting, const Json& key_secret) {
  const std::string key = core::text_at(key_secret, "/data/v1");
  std::map<std::string, Json> secrets;
  Json& own = secrets[bootstrap::own_folder];
  own[bootstrap::audit_policy_file] = pki::base64(bootstrap::audit_policy());
  for (const Encryption stage : {Encryption::Reads, Encryption::Writes})
    own[bootstrap::encryption_file(stage)] = pki::base64(encryption_settings(stage, key));
  for (const auto& [name, content] : hosting.cluster->inputs.user_files.for_control_plane)
    secrets[bootstrap::user_folder][name] = pki::base64(content.reveal());
  for (auto& [folder, secret] : secrets)
    secret = secret_named(hosting, hosting.home.secret_prefix + pki::short_hash(key + core::dump(secret), 5), secret);
  return secrets;
}

Result<Encryption> next_encryption(const Hosting& hosting, const Json& plane) {
  const Encryption present = blueprint::encryption_of(plane);
  if (plane.is_null() || present == Encryption::Writes) return Encryption::Writes;
  const bool all_read =
      present == Encryption::Reads && TRY(is_rolled_out(TRY(hosting.api->client()), hosting.home, plane));
  return all_read ? Encryption::Writes : Encryption::Reads;
}

Result<bool> has_plain_secrets(const Hosting& hosting) {
  const Json key = TRY(find_key(hosting));
  if (key.is_null()) return !TRY(TRY(hosting.api->client()).find(hosting.home.plane_path())).is_null();
  return !core::at(key, marks::plain_secrets_pointer).is_null();
}

Result<> encrypt_tenant_secrets(const Work& work, const Hosting& hosting) {
  TRY(rewrite_secrets(work, *hosting.cluster->api));
  Json patch;
  core::put(patch, marks::plain_secrets_pointer, nullptr);
  return work.retry([&]() -> Result<> {
    TRY(TRY(hosting.api->client()).merge_patch(hosting.home.secret_path(hosting.home.key_secret), patch));
    return {};
  });
}

}  // namespace

Result<std::string> key_objection(const Hosting& hosting, const Json& plane) {
  const Json key = TRY(find_key(hosting));
  if (key.is_null() ? blueprint::encryption_of(plane) == Encryption::None : hosting.owns(key)) return "";
  return fmt::format(
      "the Secret {} is {}; the Secret needs the label {}={}, and its data.v1 must hold the key from the control-plane "
      "pods' encryption.yaml",
      hosting.home.key_secret, key.is_null() ? "gone" : "not this cluster's", marks::owner_label,
      incluster::owner_label_value(hosting.cluster->site));
}

Result<bool> read_secrets(const Hosting& hosting, const Json& plane, blueprint::PlaneInputs& inputs) {
  inputs.encryption = TRY(next_encryption(hosting, plane));
  const Json key = TRY(find_key(hosting));
  if (key.is_null()) return false;
  bool exist = true;
  for (const auto& [folder, secret] : mounted_secrets(hosting, key)) {
    inputs.secrets[folder] = core::text_at(secret, "/metadata/name");
    exist &= !TRY(TRY(hosting.api->client()).find(hosting.home.secret_path(inputs.secrets[folder]))).is_null();
  }
  return exist;
}

Result<> make_secrets(const Hosting& hosting, const Json& plane) {
  if (const std::string objection = TRY(key_objection(hosting, plane)); !objection.empty()) return fail(objection);
  Json key = TRY(find_key(hosting));
  if (key.is_null()) {
    key = secret_named(hosting, hosting.home.key_secret, {{"v1", pki::base64(pki::random_bytes(32))}});
    if (!plane.is_null()) core::put(key, marks::plain_secrets_pointer, "true");
    TRY(create_once(hosting, key));
    key = TRY(find_key(hosting));
  }
  for (const auto& [folder, secret] : mounted_secrets(hosting, key)) TRY(create_once(hosting, secret));
  return {};
}

Result<std::vector<std::string>> unused_secrets(const kube::Client& management, const Home& home,
                                                const std::string& owner, const Json& plane) {
  std::set<std::string> used;
  if (!plane.is_null()) used.insert(home.key_secret);
  for (const Json& volume : core::list_at(plane, "/spec/controlPlane/deployment/additionalVolumes"))
    used.insert(core::text_at(volume, "/secret/secretName"));
  const std::string ours = http::escape(fmt::format("{}={}", marks::owner_label, owner));
  std::vector<std::string> paths;
  for (const Json& secret :
       TRY(management.list(fmt::format("{}/secrets?labelSelector={}", home.namespace_path(), ours)))) {
    const std::string name = core::text_at(secret, "/metadata/name");
    if ((plane.is_null() || name.starts_with(home.secret_prefix)) && !used.contains(name))
      paths.push_back(home.secret_path(name));
  }
  return paths;
}

Result<StepId> add_encryption(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after) {
  PlannedAction planned;
  if (!hosting->api_unreachable && TRY(has_plain_secrets(*hosting)))
    planned = {engine::Action::Update, "they are stored as plain text, and are written again encrypted"};
  const SelfManaged& cluster = *hosting->cluster;
  return job.steps
      .add(cluster.step("encryption", "Secrets of " + cluster.site.cluster.name, planned), after,
           [hosting](const Work& work) { return encrypt_tenant_secrets(work, *hosting); })
      .key();
}

}  // namespace azkctl::planes
