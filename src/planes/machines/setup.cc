#include "planes/machines/setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "catalog/node.h"
#include "config/defaults.h"
#include "planes/backups.h"
#include "planes/machines/groups.h"
#include "pools/draining.h"

namespace azkctl::planes {
namespace {

constexpr auto kube_system_secrets = "/api/v1/namespaces/kube-system/secrets";
constexpr auto unsalted = "unknown";

bootstrap::Files kubelet_files(const SelfManaged& cluster, bool reserves) {
  // A tenant has no machine that could approve a certificate.
  return bootstrap::kubelet_files({.reserves = reserves, .is_signed = !cluster.is_hosted()});
}

// A machine whose kubelet has stopped reporting would hold up the run for as long as Azure waits for its agent.
bool needs_setup(const kube::Node& node, const blueprint::MachineGroup& group, const std::string& hash) {
  return node.pool == group.pool.name && !node.is_silent && !Salt::matches(node.setup, hash);
}

std::int64_t thousandths_at(const Json& object, const std::string& pointer) {
  return core::parse_quantity(core::text_at(object, pointer)).value_or(core::Quantity()).thousandths;
}

// A kubelet that starts with less room than its pods have asked for ends some of them. The sum errs on the high side.
Result<bool> has_room_to_reserve(const kube::Client& client, const std::string& name) {
  const Json node = TRY(client.get("/api/v1/nodes/" + http::escape(name)));
  if (thousandths_at(node, "/status/allocatable/cpu") < thousandths_at(node, "/status/capacity/cpu")) return true;
  const Json pods = TRY(client.list("/api/v1/pods?fieldSelector=" + http::escape("spec.nodeName=" + name)));
  for (auto [resource, needed] : {std::pair<std::string, std::int64_t>{"cpu", catalog::own_reserved_millicores},
                                  {"memory", std::int64_t{catalog::own_reserved_mib} * 1024 * 1024 * 1000}}) {
    for (const Json& pod : pods) {
      if (std::ranges::contains(config::words("Succeeded", "Failed"), core::text_at(pod, "/status/phase"))) continue;
      needed += thousandths_at(pod, "/spec/overhead/" + resource);
      for (const char* list : {"/spec/containers", "/spec/initContainers"}) {
        for (const Json& container : core::list_at(pod, list))
          needed += thousandths_at(container, "/resources/requests/" + resource);
      }
    }
    if (needed > thousandths_at(node, "/status/allocatable/" + resource)) return false;
  }
  return true;
}

Result<> set_up(const Work& work, const SelfManaged& cluster, const Machine& machine, Setup setup) {
  const bool has_room = TRY(
      work.retry([&] { return cluster.api->client().and_then(std::bind_back(has_room_to_reserve, machine.host)); }));
  if (!has_room) {
    work.tell(machine.host +
              " is too full to reserve CPU and memory for the kubelet; the machine that replaces it will reserve them");
    for (auto& [path, file] : kubelet_files(cluster, false)) setup.files[path] = std::move(file);
  }
  const Result<std::string> done = run_script(work.session, machine, bootstrap::set_up(setup.files));
  if (!done) return TRY(is_gone(work, machine)) ? Result<>() : std::unexpected(done.error());
  return label_node(work, cluster, machine, marks::setup_label, setup.hash);
}

Result<PlannedAction> examine_setup(const Job& job, const SelfManaged& cluster,
                                    std::span<const blueprint::MachineGroup> groups) {
  using enum engine::Action;
  if (cluster.api_unreachable)
    return cluster.api_unreachable->action == Unknown ? *cluster.api_unreachable : PlannedAction{Confirm};
  const Salt salt = TRY(read_salt(cluster));
  std::int64_t outdated = 0;
  for (const blueprint::MachineGroup& group : groups) {
    const std::string hash = TRY(setup_of(cluster, group, salt)).hash;
    for (const Machine& machine : machines_in(job.state, group.set)) {
      const kube::Node* node = node_of(machine, cluster.nodes);
      outdated += node != nullptr && needs_setup(*node, group, hash) ? 1 : 0;
    }
  }
  if (outdated == 0) return PlannedAction{Confirm};
  return PlannedAction{Update,
                       fmt::format("it is changed on {}, and no pod restarts", core::counted(outdated, "machine"))};
}

}  // namespace

std::string Salt::hash(std::string_view text) const {
  return is_needed && value.empty() ? unsalted : pki::short_hash(value.reveal() + std::string(text), 8);
}

bool Salt::matches(const std::string& label, const std::string& hash) { return label == hash && hash != unsalted; }

Salt salt_of_new_cluster(const SelfManaged& cluster) {
  const bootstrap::UserFiles& files = cluster.inputs.user_files;
  return {.is_needed = !files.registry_passwords.empty() || (!files.for_control_plane.empty() && !cluster.is_hosted())};
}

Result<Salt> read_salt(const SelfManaged& cluster) {
  Salt salt = salt_of_new_cluster(cluster);
  if (!salt.is_needed) return salt;
  const Json secret = TRY(TRY(cluster.api->client()).find(fmt::format("{}/{}", kube_system_secrets, marks::salt_name)));
  salt.value = core::Secret(core::text_at(secret, "/data/v1"));
  return salt;
}

Result<Salt> make_salt(const Work& work, const SelfManaged& cluster) {
  Salt salt;
  TRY(work.wait_until(std::chrono::minutes(2), [&]() -> Result<std::string> {
    salt = TRY(read_salt(cluster));
    if (!salt.is_needed || !salt.value.empty()) return "";
    const Json secret{{"apiVersion", "v1"},
                      {"kind", "Secret"},
                      {"metadata", {{"name", marks::salt_name}}},
                      {"data", {{"v1", pki::base64(pki::random_bytes(32))}}}};
    TRY(TRY(cluster.api->client()).create_once(kube_system_secrets, secret));
    return fmt::format("making the Secret {}", marks::salt_name);
  }));
  return salt;
}

Result<Setup> setup_of(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Salt& salt) {
  const config::Cluster& described = cluster.site.cluster;
  bootstrap::Files files = kubelet_files(cluster, true);
  files.merge(bootstrap::network_files(described.machines));
  files.merge(bootstrap::login_files(described.machines, cluster.inputs.user_files));
  if (const auto& key = cluster.inputs.ssh_public_key) files.merge(bootstrap::ssh_files(*key));
  if (group.duty == blueprint::MachineRole::ControlPlane) {
    files.merge(bootstrap::approver_files());
    if (config::has_backups(described))
      files.merge(bootstrap::backup_files(TRY(backup_place(cluster.session, cluster.site))));
  }
  return Setup{files, salt.hash(bootstrap::packed(files).reveal())};
}

Result<> set_up_machines(const Work& work, const SelfManaged& cluster, std::span<const blueprint::MachineGroup> groups,
                         Trust trust) {
  const Salt salt = TRY(make_salt(work, cluster));
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  for (const blueprint::MachineGroup& group : groups) {
    const Setup setup = TRY(setup_of(cluster, group, salt));
    const auto is_due = [&](const kube::Node& node) {
      return needs_setup(node, group, trust == Trust::Labels ? setup.hash : unsalted);
    };
    if (std::ranges::none_of(nodes, is_due)) continue;
    std::vector<Machine> machines = machines_in(TRY(read_machines(work.session, group.set)), group.set);
    std::erase_if(machines, [&](const Machine& each) {
      const kube::Node* node = node_of(each, nodes);
      return each.status == engine::Status::Deleting || node == nullptr || !is_due(*node);
    });
    // One machine goes first, to show whether the script works at all.
    const std::size_t first = std::min<std::size_t>(machines.size(), 1);
    for (const auto some : {std::span(machines).first(first), std::span(machines).subspan(first)})
      TRY(on_each_machine(work, some, [&](const Machine& machine) { return set_up(work, cluster, machine, setup); }));
  }
  return {};
}

Result<StepId> add_setup(Job& job, const SharedCluster& cluster, blueprint::MachineRole duty, const StepIds& after) {
  const bool is_of_workers = duty == blueprint::MachineRole::Worker;
  const auto groups = is_of_workers ? cluster->workers() : std::span(cluster->groups).first(1);
  const engine::Step step = cluster->step(is_of_workers ? "setup" : "setup-control-plane",
                                          is_of_workers ? "setup of the workers" : "setup of the control plane",
                                          TRY(examine_setup(job, *cluster, groups)));
  return job.steps
      .add(step, after, [cluster, groups](const Work& work) { return set_up_machines(work, *cluster, groups); })
      .key();
}

StepIds add_bastion_key(Job& job, const SharedCluster& cluster) {
  const ResourceId id = cluster->site.named(types::vm, config::bastion_pool);
  const Json& live = body_in(job.state, id);
  const std::optional<std::string>& key = cluster->inputs.ssh_public_key;
  if (!cluster->site.cluster.bastion || live.is_null() || !key) return job.steps.planned({id});
  std::string has = core::text_at(live, marks::ssh_key_tag);
  if (has.empty())
    has = pki::short_hash(
        core::trim(core::text_at(live, "/properties/osProfile/linuxConfiguration/ssh/publicKeys/0/keyData")), 8);
  if (has == pki::short_hash(*key, 8)) return {id};
  const Machine bastion{.id = id, .host = id.name(), .location = core::text_at(live, "/location")};
  const engine::Step step =
      cluster->step("bastion-key", "SSH key of the bastion", {engine::Action::Update, "the file has another key"});
  job.steps.add(step, {id}, [cluster, bastion, key](const Work& work) -> Result<> {
    TRY(run_script(work.session, bastion, bootstrap::set_up(bootstrap::ssh_files(*key))));
    Json patch;
    core::put(patch, marks::ssh_key_tag, pki::short_hash(*key, 8));
    TRY(work.driver.amend({.id = bastion.id, .owner = cluster->site.owner}, patch));
    return {};
  });
  return {step.key()};
}

}  // namespace azkctl::planes
