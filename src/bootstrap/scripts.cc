#include "bootstrap/scripts.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"

namespace azkctl::bootstrap {
namespace {

constexpr std::string_view prelude_text =
#include "bootstrap/prelude.sh.inc"
    ;
constexpr std::string_view install_text =
#include "bootstrap/install.sh.inc"
    ;
constexpr std::string_view guard_text =
#include "bootstrap/guard.sh.inc"
    ;
constexpr std::string_view init_text =
#include "bootstrap/init.sh.inc"
    ;
constexpr std::string_view join_text =
#include "bootstrap/join.sh.inc"
    ;
constexpr std::string_view upload_text =
#include "bootstrap/upload_certs.sh.inc"
    ;
constexpr std::string_view sign_text =
#include "bootstrap/sign.sh.inc"
    ;
constexpr std::string_view logs_text =
#include "bootstrap/logs.sh.inc"
    ;
constexpr std::string_view packages_text =
#include "bootstrap/packages.sh.inc"
    ;
constexpr std::string_view static_pods_text =
#include "bootstrap/static_pods.sh.inc"
    ;
constexpr std::string_view members_text =
#include "bootstrap/members.sh.inc"
    ;
constexpr std::string_view upgrade_text =
#include "bootstrap/upgrade.sh.inc"
    ;
constexpr std::string_view upgrade_kubelet_text =
#include "bootstrap/upgrade_kubelet.sh.inc"
    ;
constexpr std::string_view renew_text =
#include "bootstrap/renew_certificates.sh.inc"
    ;
constexpr std::string_view setup_text =
#include "bootstrap/setup.sh.inc"
    ;
constexpr std::string_view plane_files_text =
#include "bootstrap/plane_files.sh.inc"
    ;
constexpr std::string_view reconfigure_text =
#include "bootstrap/reconfigure.sh.inc"
    ;
constexpr std::string_view compact_text =
#include "bootstrap/compact.sh.inc"
    ;
constexpr std::string_view examine_text =
#include "bootstrap/examine.sh.inc"
    ;
constexpr std::string_view fetch_text =
#include "bootstrap/fetch.sh.inc"
    ;
constexpr std::string_view backup_text =
#include "bootstrap/backup.sh.inc"
    ;
constexpr std::string_view leave_text =
#include "bootstrap/leave.sh.inc"
    ;
constexpr std::string_view rewatch_text =
#include "bootstrap/rewatch.sh.inc"
    ;
constexpr std::string_view restore_text =
#include "bootstrap/restore.sh.inc"
    ;

constexpr auto install_path = "/opt/azkctl/install.sh";

std::string with_prelude(std::string_view body) { return fmt::format("{}\n{}", prelude_text, body); }

std::map<std::string, std::string> settings_of(const Installation& installation) {
  return {{"KUBERNETES", fmt::to_string(installation.kubernetes)},
          {"PACKAGES", installation.package_mirror.value_or("https://pkgs.k8s.io")},
          {"IMAGES", installation.image_mirror.value_or("none")},
          {"IMAGE_DISK", installation.has_image_disk ? "yes" : "no"}};
}

std::map<std::string, std::string> settings_of(const Guard& guard) {
  const auto both = [](std::string_view azures, std::optional<core::Ipv4> other) {
    return other ? fmt::format("{},{}", azures, *other) : std::string(azures);
  };
  return {{"WIRE_SERVERS", both("168.63.129.16", guard.other_wire_server)},
          {"METADATA", guard.admits_identity ? "none" : both("169.254.169.254", guard.other_metadata)}};
}

// The settings that cloud-init gets, at a machine's first boot.
std::map<std::string, std::string> early_settings(const Installation& installation) {
  std::map<std::string, std::string> settings = settings_of(installation);
  if (!installation.network.empty()) settings["SETUP_FILES"] = packed(installation.network).reveal();
  return settings;
}

Script with_kubeadm_file(Script script, const core::Secret& file) {
  script.secrets["KUBEADM_FILE"] = core::Secret(pki::base64(file.reveal()));
  return script;
}

std::string installer_text() { return fmt::format("{}\n{}\n{}", packages_text, setup_text, install_text); }

Script for_a_node(std::string purpose, std::string_view body, const Node& node) {
  Script script{
      .purpose = std::move(purpose),
      .text = with_prelude(fmt::format("{}\n{}\n{}\n{}", installer_text(), guard_text, plane_files_text, body)),
      .settings = settings_of(node.installation)};
  script.settings.merge(settings_of(node.guard));
  script.settings["API_NAME"] = node.endpoint.name;
  script.settings["API_ADDRESS"] = node.endpoint.address;
  for (const auto& [name, files] : {std::pair{"SETUP_FILES", &node.setup},
                                    {"POOL_FILES", &node.of_pool},
                                    {"PLANE_FILES", &node.of_control_plane}}) {
    if (!files->empty()) script.secrets[name] = packed(*files);
  }
  return script;
}

Script for_a_control_plane(std::string purpose, std::string_view body, std::map<std::string, std::string> settings) {
  return {.purpose = std::move(purpose),
          .text = with_prelude(fmt::format("{}\n{}\n{}", packages_text, static_pods_text, body)),
          .settings = std::move(settings)};
}

// Within single quotes a shell reads nothing but the closing quote.
std::string export_line(const std::string& name, std::string_view value) {
  std::string quoted;
  for (const char c : value) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return fmt::format("export {}='{}'\n", name, quoted);
}

}  // namespace

std::string cloud_init(const Installation& installation) {
  // cloud-init quotes each word of a command that is a list.
  Json command = Json::array({"env"});
  for (const auto& [name, value] : early_settings(installation)) command.push_back(fmt::format("{}={}", name, value));
  command.push_back(install_path);
  const Json file{{"path", install_path},
                  {"permissions", "0700"},
                  {"content", with_prelude(installer_text() + "\ninstall_early\n")}};
  // Where an image turns manage_etc_hosts on, each boot writes /etc/hosts anew, without the API's name:
  // docs.cloud-init.io/en/latest/reference/modules.html#update-etc-hosts.
  const Json settings{
      {"manage_etc_hosts", false}, {"write_files", Json::array({file})}, {"runcmd", Json::array({command})}};
  return "#cloud-config\n" + yaml::emit(yaml::from_json(settings));
}

std::string fingerprint(const Installation& installation) {
  return pki::short_hash(core::dump(early_settings(installation)), 4);
}

Script init(const Node& node, core::Time not_after) {
  Script script = for_a_node("init", init_text, node);
  script.settings["NOT_AFTER"] = core::timestamp(not_after);
  return script;
}

Script join(const Node& node, const core::Secret& kubeadm_file) {
  return with_kubeadm_file(for_a_node("join", join_text, node), kubeadm_file);
}

Script upload_certificates(const core::Secret& kubeadm_file) {
  return with_kubeadm_file({.purpose = "upload-certs", .text = with_prelude(upload_text)}, kubeadm_file);
}

Script set_up(const Files& setup) {
  return {.purpose = "setup",
          .text = with_prelude(fmt::format("{}\ntake_turn install\nset_up\n", setup_text)),
          .secrets = {{"SETUP_FILES", packed(setup)}}};
}

Script guard(const Guard& guard) {
  return {.purpose = "guard",
          .text = with_prelude(fmt::format("{}\ntake_turn bootstrap\nguard_machine\n", guard_text)),
          .settings = settings_of(guard)};
}

Script sign(const std::string& certificate_request, core::Duration lifetime) {
  return {.purpose = "sign",
          .text = with_prelude(sign_text),
          .settings = {{"REQUEST", pki::base64(certificate_request)},
                       {"LIFETIME", std::to_string(lifetime / std::chrono::seconds(1))}}};
}

Script logs(const std::string& log, const core::Secret& key) {
  return {.purpose = "log-" + log,
          .text = with_prelude(logs_text),
          .settings = {{"LOG", log}},
          .secrets = {{"KEY", core::Secret(pki::hex(key.reveal()))}}};
}

Script trim_members(std::span<const std::string> kept, const std::string& leaving) {
  return for_a_control_plane("members", members_text,
                             {{"KEEP", core::join(kept, ",")}, {"LEAVING", leaving.empty() ? "none" : leaving}});
}

Script upgrade(const Installation& installation, const std::string& snapshot_file) {
  Script script = for_a_control_plane("upgrade", upgrade_text, settings_of(installation));
  script.settings["SNAPSHOT"] = snapshot_file.empty() ? "none" : snapshot_file;
  return script;
}

Script upgrade_kubelet(const Installation& installation) {
  return for_a_control_plane("upgrade-kubelet", upgrade_kubelet_text, settings_of(installation));
}

Script renew_certificates(int days_left) {
  return for_a_control_plane("renew-certificates", renew_text, {{"DAYS", std::to_string(days_left)}});
}

Script reconfigure(const Files& of_control_plane) {
  Script script = for_a_control_plane("reconfigure", fmt::format("{}\n{}", plane_files_text, reconfigure_text), {});
  script.secrets["PLANE_FILES"] = packed(of_control_plane);
  return script;
}

Script rewatch(core::Ipv4 api_service, const Endpoint& endpoint) {
  return {.purpose = "rewatch",
          .text = with_prelude(rewatch_text),
          .settings = {{"API_SERVICE", fmt::format("{}:443", api_service)},
                       {"API_ENDPOINT", fmt::format("{}:{}", endpoint.address, endpoint.port)}}};
}

Script compact() { return for_a_control_plane("compact", compact_text, {}); }
Script examine() { return for_a_control_plane("examine", examine_text, {}); }

// A new role takes up to ten minutes to take effect.
Script fetch(const Node& node, const std::string& name) {
  Script script = for_a_node("fetch", fetch_text, node);
  script.settings.insert({{"BACKUP", name}, {"PATIENCE", "600"}});
  return script;
}

Script backup(std::string_view kind, bool without_majority) {
  return {.purpose = "backup",
          .text = with_prelude(fmt::format("{}\n{}", static_pods_text, backup_text)),
          .settings = {{"KIND", std::string(kind)},
                       {"MINORITY", without_majority ? "yes" : "no"},
                       {"PATIENCE", kind == "hourly" || kind == "manual" ? "60" : "600"}}};
}

Script leave() {
  return for_a_control_plane("leave", fmt::format("{}\ntake_turn bootstrap\nleave_cluster\n", leave_text), {});
}

Script restore(const Node& node) {
  return for_a_node("restore", fmt::format("{}\n{}\n{}", static_pods_text, leave_text, restore_text), node);
}

core::Secret self_contained(const Script& script) {
  const std::size_t second_line = script.text.find('\n') + 1;
  std::string text = script.text.substr(0, second_line);
  for (const auto& [name, value] : script.settings) text += export_line(name, value);
  for (const auto& [name, value] : script.secrets) text += export_line(name, value.reveal());
  return core::Secret(text + script.text.substr(second_line));
}

}  // namespace azkctl::bootstrap
