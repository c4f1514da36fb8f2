#include "planes/kubeadm/settings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "planes/encryption.h"
#include "planes/machines/groups.h"
#include "pools/draining.h"

namespace azkctl::planes {
namespace {

using bootstrap::Encryption;

constexpr auto configuration_path = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config";
constexpr std::array programs{"apiServer", "controllerManager", "scheduler"};

Result<Json> read_config_map(const SelfManaged& cluster) { return TRY(cluster.api->client()).get(configuration_path); }

Result<Json> configuration_in(const Json& map) {
  const auto documents = yaml::parse(core::text_at(map, "/data/ClusterConfiguration"), "kubeadm-config");
  if (!documents || documents->size() != 1 || !yaml::to_json(documents->front()).is_object())
    return fail("the ConfigMap kube-system/kubeadm-config has no ClusterConfiguration that can be read");
  return yaml::to_json(documents->front());
}

Result<Json> read_configuration(const SelfManaged& cluster) {
  return read_config_map(cluster).and_then(configuration_in);
}

// What kubeadm itself or its user has set beside the programs' settings stays.
Result<Json> wanted_configuration(const SelfManaged& cluster, Json live, Encryption least) {
  const Encryption stage = std::max(least, bootstrap::encryption_in(live));
  live.update(bootstrap::program_settings(cluster.site.cluster, TRY(cluster.api->facts()).endpoint, stage));
  return live;
}

// Each item of the programs' lists, with words for it that leave out a flag's value.
std::map<std::string, std::string> items_of(const Json& configuration) {
  std::map<std::string, std::string> items;
  for (const std::string program : programs) {
    for (const char* list : {"certSANs", "extraArgs", "extraEnvs", "extraVolumes"}) {
      for (const Json& item : core::list_at(configuration, fmt::format("/{}/{}", program, list))) {
        const std::string name = item.is_string() ? item.get<std::string>() : core::text_at(item, "/name");
        const std::string words = core::printable(fmt::format("{}.{} {}", program, list, name));
        const std::string value = core::text_at(item, "/value");
        if (name != "enable-admission-plugins") {
          items[fmt::format("{}={}", words, value)] = words;
          continue;
        }
        for (const std::string_view plugin : core::split(value, ','))
          items[std::string(plugin)] = core::printable(fmt::format("admissionPlugins {}", plugin));
      }
    }
  }
  return items;
}

std::vector<std::string> items_only_in(const Json& one, const Json& other) {
  std::vector<std::string> found;
  const auto others = items_of(other);
  for (const auto& [item, words] : items_of(one)) {
    if (!others.contains(item)) found.push_back(words);
  }
  return found;
}

// A cluster from a release that did not manage these settings may have hand edits in its ConfigMap. Returns the
// refusal, or empty if none would be lost.
std::string edits_by_hand(const Json& live, const Json& wanted) {
  const std::vector<std::string> lost = items_only_in(live, wanted);
  if (bootstrap::encryption_in(live) != Encryption::None || lost.empty()) return {};
  return fmt::format(
      "the ConfigMap kube-system/kubeadm-config has {}, which the file lacks; write these settings under "
      "spec.controlPlane.kubeadm, or remove them from the ConfigMap",
      core::join(lost, ", "));
}

std::string hash_of(const SelfManaged& cluster, const Json& configuration, const Salt& salt) {
  Json inputs{bootstrap::packed(bootstrap::plane_files({}, cluster.inputs.user_files)).reveal(),
              items_of(configuration)};
  return salt.hash(core::dump(inputs));
}

bootstrap::Files files_of(const SelfManaged& cluster, Json configuration, const config::TextMap& hashes) {
  configuration.erase("kubernetesVersion");
  return bootstrap::plane_files(
      bootstrap::init_file(cluster.site.cluster, cluster.control_plane().pool, configuration, hashes),
      cluster.inputs.user_files);
}

bool has_other_settings(const kube::Node& node, const std::string& hash) {
  return node.is_control_plane && !node.is_silent && !Salt::matches(node.settings, hash);
}

Result<Json> await_live_configuration(const Work& work, const SelfManaged& cluster) {
  return work.retry([&] { return read_configuration(cluster); });
}

// A script that is cut short may leave a machine with either settings, so meanwhile its label names neither.
Result<> give_to_machines(const Work& work, const SelfManaged& cluster, const Json& configuration) {
  const std::string hash = hash_of(cluster, configuration, TRY(make_salt(work, cluster)));
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  if (std::ranges::none_of(nodes, std::bind_back(has_other_settings, hash))) return {};
  const bootstrap::Script script =
      bootstrap::reconfigure(files_of(cluster, configuration, {{marks::settings_label, hash}}));
  for (const Machine& machine : TRY(settled_machines(work, cluster.control_plane().set))) {
    const kube::Node* node = node_of(machine, nodes);
    if (node == nullptr || !has_other_settings(*node, hash)) continue;
    work.tell("on " + machine.host);
    TRY(label_node(work, cluster, machine, marks::settings_label, nullptr));
    TRY(run_script(work.session, machine, script));
    TRY(label_node(work, cluster, machine, marks::settings_label, hash));
  }
  return {};
}

Result<> patch_config_map(const Work& work, const SelfManaged& cluster, const Json& patch) {
  return work.retry([&]() -> Result<> {
    return TRY(cluster.api->client()).merge_patch(configuration_path, patch).transform([](const Json&) {});
  });
}

Json config_map_patch(const Json& configuration) {
  return {{"data", {{"ClusterConfiguration", yaml::emit(yaml::from_json(configuration))}}}};
}

// A kubelet is silent for a while after its own API server has restarted, as it has just done for the new key.
Result<> await_reporting_control_planes(const Work& work, const SelfManaged& cluster) {
  Result<> reporting = work.wait_until(std::chrono::minutes(3), [&]() -> Result<std::string> {
    for (const kube::Node& node : TRY(kube::list_nodes(TRY(cluster.api->client())))) {
      if (node.is_control_plane && node.is_silent)
        return node.name + " has stopped reporting, and may not have the encryption key";
    }
    return "";
  });
  if (!reporting && reporting.error().help.empty())
    reporting.error().help = "run this again once that node is back or replaced";
  return reporting;
}

Result<> start_encrypting(const Work& work, const SelfManaged& cluster) {
  const Json live = TRY(await_live_configuration(work, cluster));
  if (bootstrap::encryption_in(live) == Encryption::Writes) return {};
  const Json wanted = TRY(wanted_configuration(cluster, live, Encryption::Writes));
  TRY(await_reporting_control_planes(work, cluster));
  TRY(converge_settings(work, cluster));
  TRY(give_to_machines(work, cluster, wanted));
  Json patch = config_map_patch(wanted);
  core::put(patch, marks::plain_secrets_pointer, "true");
  return patch_config_map(work, cluster, patch);
}

Result<> encrypt(const Work& work, const SelfManaged& cluster) {
  TRY(start_encrypting(work, cluster));
  TRY(rewrite_secrets(work, *cluster.api));
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  for (const Machine& machine : TRY(settled_machines(work, cluster.control_plane().set))) {
    if (has_joined(machine, nodes)) TRY(run_script(work.session, machine, bootstrap::compact()));
  }
  Json patch;
  core::put(patch, marks::plain_secrets_pointer, nullptr);
  return patch_config_map(work, cluster, patch);
}

Result<PlannedAction> examine_settings(const SelfManaged& cluster) {
  using enum engine::Action;
  if (cluster.api_unreachable)
    return cluster.api_unreachable->action == Unknown ? *cluster.api_unreachable : PlannedAction{Confirm};
  const Json live = TRY(read_configuration(cluster));
  const Json wanted = TRY(wanted_configuration(cluster, live, Encryption::Reads));
  if (std::string edits = edits_by_hand(live, wanted); !edits.empty()) return PlannedAction{Refuse, std::move(edits)};
  std::set<std::string> changed{std::from_range, items_only_in(wanted, live)};
  changed.insert_range(items_only_in(live, wanted));
  const std::string hash = hash_of(cluster, wanted, TRY(read_salt(cluster)));
  if (changed.empty() && std::ranges::none_of(cluster.nodes, std::bind_back(has_other_settings, hash)))
    return PlannedAction();
  const std::string what = bootstrap::encryption_in(live) == Encryption::None
                               ? "it gets an audit log, and the key that encrypts Secrets"
                           : changed.empty() ? "a machine has other files or settings"
                                             : engine::first_few({std::from_range, changed});
  const bool is_alone = std::ranges::count(cluster.nodes, true, &kube::Node::is_control_plane) == 1;
  return PlannedAction{Update, what + (is_alone ? "; the API is down for about a minute"
                                                : "; the control plane restarts, one machine at a time")};
}

Result<PlannedAction> examine_encryption(const SelfManaged& cluster) {
  using enum engine::Action;
  if (cluster.api_unreachable)
    return cluster.api_unreachable->action == Unknown ? *cluster.api_unreachable : PlannedAction();
  const Json map = TRY(read_config_map(cluster));
  if (bootstrap::encryption_in(TRY(configuration_in(map))) != Encryption::Writes)
    return PlannedAction{Update, "each API server restarts again, and then every Secret is written again"};
  if (core::at(map, marks::plain_secrets_pointer).is_null()) return PlannedAction();
  return PlannedAction{Update, "some Secrets are still plain text, so every Secret is written again"};
}

}  // namespace

Result<Json> await_configuration(const Work& work, const SelfManaged& cluster) {
  Json live = TRY(await_live_configuration(work, cluster));
  live.erase("kubernetesVersion");
  return live;
}

void add_settings(Joining& joining, const SelfManaged& cluster, const Json& configuration, const Salt& salt) {
  joining.hashes[marks::settings_label] = hash_of(cluster, configuration, salt);
  joining.node.of_control_plane = files_of(cluster, configuration, joining.hashes);
}

Result<> converge_settings(const Work& work, const SelfManaged& cluster, const std::optional<core::Version>& version) {
  const Json live = TRY(await_live_configuration(work, cluster));
  Json wanted = TRY(wanted_configuration(cluster, live, Encryption::Reads));
  if (const std::string edits = edits_by_hand(live, wanted); !edits.empty()) return fail(edits);
  if (version) wanted["kubernetesVersion"] = fmt::format("v{}", *version);
  TRY(give_to_machines(work, cluster, wanted));
  const bool is_recorded = items_of(wanted) == items_of(live) &&
                           core::at(wanted, "/kubernetesVersion") == core::at(live, "/kubernetesVersion");
  return is_recorded ? Result<>() : patch_config_map(work, cluster, config_map_patch(wanted));
}

Result<StepId> add_settings_step(Job& job, const SharedCluster& cluster, const StepIds& after) {
  const engine::Step step = cluster->step("settings", "settings of the control plane", TRY(examine_settings(*cluster)));
  return job.steps.add(step, after, [cluster](const Work& work) { return converge_settings(work, *cluster); }).key();
}

Result<StepId> add_encryption_step(Job& job, const SharedCluster& cluster, const StepIds& after) {
  const PlannedAction planned = TRY(examine_encryption(*cluster));
  return job.steps
      .add(cluster->step("encryption", "encryption of Secrets", planned), after,
           [cluster](const Work& work) { return encrypt(work, *cluster); })
      .key();
}

}  // namespace azkctl::planes
