#include "tests/simulation/guests.h"

#include <fmt/format.h>
#include <openssl/pem.h>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "bootstrap/kubeadm.h"
#include "bootstrap/scripts.h"

namespace azkctl::simulation {
namespace {

template <typename Object, auto Free>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { Free(object); })>;

// A certificate for the key in this signing request. Nothing in the simulation checks its issuer.
std::string certificate_for(const std::string& request_pem, core::Time end) {
  const Owned<BIO, BIO_free> input(BIO_new_mem_buf(request_pem.data(), static_cast<int>(request_pem.size())));
  const Owned<X509_REQ, X509_REQ_free> request(PEM_read_bio_X509_REQ(input.get(), nullptr, nullptr, nullptr));
  const Owned<EVP_PKEY, EVP_PKEY_free> signer(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Owned<X509, X509_free> certificate(X509_new());
  X509_set_pubkey(certificate.get(), X509_REQ_get0_pubkey(request.get()));
  ASN1_TIME_set(X509_getm_notBefore(certificate.get()), 0);
  ASN1_TIME_set(X509_getm_notAfter(certificate.get()), end.time_since_epoch() / std::chrono::seconds(1));
  X509_sign(certificate.get(), signer.get(), nullptr);
  const Owned<BIO, BIO_free> output(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(output.get(), certificate.get());
  std::string text(BIO_ctrl_pending(output.get()), '\0');
  BIO_read(output.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

// The package repository's newest patch is always the seventh.
core::Version installed(const std::string& asked) {
  core::Version version = core::parse_version(asked).value();
  version.patch = version.patch.value_or(7);
  return version;
}

// The purpose of the bootstrap script that has exactly this text; empty if none has.
std::string purpose_of(const std::string& text) {
  static const std::array known{bootstrap::init({}, {}),
                                bootstrap::join({}, {}),
                                bootstrap::guard({}),
                                bootstrap::set_up({}),
                                bootstrap::upload_certificates({}),
                                bootstrap::sign("", {}),
                                bootstrap::trim_members({}, ""),
                                bootstrap::upgrade({}, ""),
                                bootstrap::upgrade_kubelet({}),
                                bootstrap::renew_certificates(0),
                                bootstrap::reconfigure({}),
                                bootstrap::compact(),
                                bootstrap::examine(),
                                bootstrap::fetch({}, ""),
                                bootstrap::backup("", false),
                                bootstrap::leave(),
                                bootstrap::rewatch({}, {}),
                                bootstrap::restore({})};
  const auto found = std::ranges::find(known, text, &bootstrap::Script::text);
  return found == known.end() ? "" : found->purpose;
}

// An extension's script exports its variables from line 2 on. Moves them to `settings`, and returns the other lines.
std::string take_exports(std::string script, std::map<std::string, std::string>& settings) {
  const std::size_t second = script.find('\n') + 1;
  while (std::string_view(script).substr(second).starts_with("export ")) {
    const std::size_t length = script.find('\n', second) - second;
    const auto parts = core::split(std::string_view(script).substr(second, length), '\'');
    settings[std::string(parts[0].substr(7, parts[0].size() - 8))] = parts.at(1);
    script.erase(second, length + 1);
  }
  return script;
}

std::string tag_of(const core::Version& version) { return fmt::format("v{}", version); }

Guests::Settings unpacked(const std::string& packed) {
  Guests::Settings files;
  for (const std::string_view file : core::split(packed, ',')) {
    const auto parts = core::split(file, ':');
    files[std::string(parts.at(0))] = pki::from_base64(parts.at(2)).value();
  }
  return files;
}

// Index 0 is the InitConfiguration, and 1 the ClusterConfiguration.
Json kubeadm_document(const std::string& plane_files, std::size_t index) {
  return yaml::to_json(
      yaml::parse(unpacked(plane_files).at("/etc/kubernetes/azkctl/kubeadm.yaml"), "init").value().at(index));
}

Json labels_in(const Json& document) {
  Json labels;
  for (const Json& flag : core::list_at(document, "/nodeRegistration/kubeletExtraArgs")) {
    if (flag["name"] != "node-labels") continue;
    for (const std::string_view label : core::split(flag["value"].get_ref<const std::string&>(), ','))
      labels[core::split(label, '=')[0]] = core::split(label, '=')[1];
  }
  return labels;
}

}  // namespace

void Guests::step() {
  cloud_.set_powerless(powerless);
  take_hourly_backup();
  if (cloud_.revision() == seen_revision_) return;
  std::map<std::string, local::azure::Machine> present;
  for (local::azure::Machine& machine : cloud_.machines()) {
    if (!machines_.contains(machine.uid)) cloud_.booted(machine.uid, {});
    machine.computer_name = core::lower(machine.computer_name);
    present[machine.uid] = machine;
  }
  machines_ = std::move(present);
  if (machines_.empty()) etcd.clear();
  kubernetes_.follow_cloud();
  for (const local::azure::GuestJob& job : cloud_.guest_jobs()) {
    const Result<std::string> output = run(machines_.at(job.machine_uid), job.script, job.environment);
    cloud_.finish(job.uid, {output ? 0 : 1, output.value_or(""), output ? "" : output.error().message});
  }
  check_etcd_majority();
  seen_revision_ = cloud_.revision();
}

void Guests::check_etcd_majority() {
  if (etcd.empty()) return;
  const auto answering = std::ranges::count_if(etcd, [&](const auto& member) { return answers(member.second); });
  if (std::exchange(kubernetes_.is_up, 2 * answering > std::ssize(etcd)) && !kubernetes_.is_up)
    without_majority_ = kubernetes_.objects;
}

bool Guests::is_member(const local::azure::Machine& machine) const {
  return etcd.contains(machine.computer_name) && etcd.at(machine.computer_name).machine_uid == machine.uid;
}

Result<std::string> Guests::run(const local::azure::Machine& machine, const std::string& script, Settings settings) {
  const std::string& host = machine.computer_name;
  if (powerless.contains(machine.uid)) return fail({});
  const std::string purpose = purpose_of(take_exports(script, settings));
  if (settings.contains("SETUP_FILES")) files[machine.uid] = unpacked(settings["SETUP_FILES"]);
  if (settings.contains("METADATA")) guards[machine.uid] = settings["METADATA"];
  if (purpose == "rewatch") rewatched.insert(host);
  if (purpose == "guard" || purpose == "setup" || purpose == "rewatch") return "";
  if (purpose == "join") return join(machine, settings);
  if (purpose == "init") return init_cluster(machine, settings);
  if (std::ranges::contains(config::words("backup", "examine", "fetch", "leave", "restore"), purpose))
    return run_for_backups(machine, purpose, settings);
  if (!is_member(machine)) return fail("this machine is no control plane");
  if (purpose == "reconfigure") return reconfigure(host, settings);
  const core::Time in_a_year = clock_.now() + std::chrono::days(365);
  if (purpose == "sign")
    return certificate_for(pki::from_base64(settings["REQUEST"]).value(), in_a_year) + authority_.certificate;
  if (purpose == "members") return trim_members(settings);
  if (purpose == "upgrade") return upgrade(host, settings);
  if (purpose == "renew-certificates") {
    core::Time& end = etcd[host].certificates_end;
    if (end < clock_.now() + std::chrono::days(std::stoi(settings["DAYS"]))) end = in_a_year;
    return certificate_for(pki::make_request({.name = host}).value().text, end);
  }
  if (purpose == "upgrade-kubelet") {
    const core::Version version = installed(settings["KUBERNETES"]);
    if (!core::flag_at(kubernetes_.node(host), "/spec/unschedulable")) return fail("it is not drained");
    if (std::ranges::any_of(etcd, [&](const auto& member) { return member.second.api_server < version; }))
      return fail("the kubelet would be newer than an API server");
    kubernetes_.register_node(host, machine.uid, {}, tag_of(version));
    return "";
  }
  if (purpose == "upload-certs" || purpose == "compact") return "";
  return fail("the simulated machine does not know this script");
}

Result<std::string> Guests::init_cluster(const local::azure::Machine& machine, Settings& settings) {
  if (!is_member(machine)) {
    if (!etcd.empty()) return fail("a second cluster was founded");
    start_control_plane(machine, installed(settings["KUBERNETES"]), settings["PLANE_FILES"]);
    kubernetes_.objects["/api/v1/namespaces/kube-system/configmaps/kubeadm-config"]["data"]["ClusterConfiguration"] =
        yaml::emit(yaml::from_json(kubeadm_document(settings["PLANE_FILES"], 1)));
  }
  return fmt::format("{}\n{}", tag_of(etcd[machine.computer_name].api_server), authority_.certificate);
}

Result<std::string> Guests::reconfigure(const std::string& host, Settings& settings) {
  using enum bootstrap::Encryption;
  const Json configuration = kubeadm_document(settings["PLANE_FILES"], 1);
  if (core::dump(configuration).contains("no-such-flag")) return fail("unknown flag: --no-such-flag");
  const bootstrap::Encryption encryption = bootstrap::encryption_in(configuration);
  if (encryption == Writes &&
      std::ranges::any_of(etcd, [](const auto& member) { return member.second.encryption == None; }))
    return fail("another API server cannot read what this one writes");
  etcd[host].encryption = encryption;
  etcd[host].plane_files = settings["PLANE_FILES"];
  ++restarts;
  return "";
}

Result<std::string> Guests::join(const local::azure::Machine& machine, Settings& settings) {
  const Json file =
      yaml::to_json(yaml::parse(pki::from_base64(settings["KUBEADM_FILE"]).value(), "join").value().at(0));
  const std::string token = core::text_at(file, "/discovery/bootstrapToken/token").substr(0, 6);
  if (!kubernetes_.objects.contains("/api/v1/namespaces/kube-system/secrets/bootstrap-token-" + token))
    return fail("the token is not valid");
  const core::Version version = installed(settings["KUBERNETES"]);
  if (hosted_api_server < version &&
      std::ranges::none_of(etcd, [&](const auto& member) { return member.second.api_server >= version; }))
    return fail("the kubelet would be newer than the API server");
  if (file.contains("controlPlane")) {
    if (!std::ranges::all_of(etcd, [&](const auto& member) { return answers(member.second); }))
      return fail("error execution phase check-etcd");
    start_control_plane(machine, version, settings["PLANE_FILES"]);
    return "";
  }
  kubernetes_.register_node(machine.computer_name, machine.uid, labels_in(file), tag_of(version));
  return "";
}

Result<std::string> Guests::trim_members(Settings& settings) {
  const auto kept = core::split(settings["KEEP"], ',');
  std::erase_if(etcd, [&](const auto& member) {
    const auto& [host, state] = member;
    return host == settings["LEAVING"] || (!std::ranges::contains(kept, host) && !answers(state));
  });
  return "";
}

Result<std::string> Guests::upgrade(const std::string& host, Settings& settings) {
  const core::Version version = installed(settings["KUBERNETES"]);
  if (std::ranges::any_of(etcd, [&](const auto& member) { return member.second.api_server.minor + 1 < version.minor; }))
    return fail("kubeadm skips no minor");
  if (settings["SNAPSHOT"] != "none" && etcd[host].api_server != version) snapshots.insert(settings["SNAPSHOT"]);
  etcd[host].api_server = version;
  return tag_of(version) + "\n";
}

void Guests::start_control_plane(const local::azure::Machine& machine, const core::Version& version,
                                 const std::string& plane_files) {
  etcd[machine.computer_name] = {machine.uid, version, clock_.now() + std::chrono::days(365),
                                 bootstrap::encryption_in(kubeadm_document(plane_files, 1)), plane_files};
  kubernetes_.is_up = true;
  Json labels = labels_in(kubeadm_document(plane_files, 0));
  labels["node-role.kubernetes.io/control-plane"] = "";
  kubernetes_.register_node(machine.computer_name, machine.uid, labels, tag_of(version));
}

bool Guests::answers(const Member& member) const {
  return machines_.contains(member.machine_uid) && !powerless.contains(member.machine_uid);
}

}  // namespace azkctl::simulation
