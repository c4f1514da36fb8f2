// How a cluster of our own machines is doing, and what other systems must be told of it.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/load_balancers.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "planes/backup_steps.h"
#include "planes/machines/join_tokens.h"
#include "planes/machines/lost_nodes.h"
#include "planes/machines/plane.h"
#include "planes/machines/steps.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

// An availability set has no state of its own.
PoolHealth group_health(const engine::State& state, const LiveGroup& group, core::Time now) {
  const Json& set = body_in(state, group.id);
  PoolHealth pool{.name = group.pool,
                  .mode = group.pool == config::control_plane_pool ? "System" : "User",
                  .vm_size = group.vm_size,
                  .os = "Linux",
                  .spot = group.spot,
                  .version = core::text_at(set, marks::version_tag),
                  .state = core::text_at(set, "/properties/provisioningState"),
                  .count = group.count,
                  .autoscale = group.autoscale};
  for (const Machine& machine : machines_in(state, group.id)) {
    const Json& body = body_in(state, machine.id);
    if (machine.status != engine::Status::Succeeded) pool.state = core::text_at(body, "/properties/provisioningState");
    const std::string image = core::text_at(body, "/properties/storageProfile/imageReference/exactVersion");
    pool.image_age = std::max(pool.image_age, age_of_image(image, now));
  }
  if (pool.state.empty()) pool.state = "Succeeded";
  return pool;
}

// Azure keeps a failure's reason in the instance view.
std::string reason_of_failure(const Session& session, const ResourceId& id) {
  const core::Document view = session.arm.get(arm::path_of(id, "/instanceView")).value_or(core::Document());
  for (const Json& status : core::list_at(*view, "/statuses")) {
    if (core::text_at(status, "/level") == "Error")
      return fmt::format(" with {}: {}", core::text_at(status, "/code"), core::text_at(status, "/message"));
  }
  return {};
}

void add_unfinished_work(const Session& session, const engine::State& state, const LiveGroup& group, Health& health) {
  const Json& set = body_in(state, group.id);
  std::vector<Machine> machines = machines_in(state, group.id);
  machines.push_back({.id = group.id, .host = "pool " + group.pool, .status = engine::status_of(set)});
  for (const Machine& each : machines) {
    if (each.status == engine::Status::Failed)
      health.problems.push_back(
          fmt::format("the last operation on {} failed{}", each.host, reason_of_failure(session, each.id)));
  }
  note_temporary_pool(group.pool, core::at(set, "/tags"), health);
  if (core::at(set, "/tags").contains(marks::renewal_tag) || !core::at(set, marks::upgrading_tag).is_null())
    health.notes.push_back(fmt::format(
        "pool {} is being upgraded or renewed; if no run is active, `azkctl apply` finishes the change", group.pool));
  const auto end = core::parse_timestamp(core::text_at(set, marks::certificates_tag));
  if (end && *end < session.clock.now())
    health.problems.push_back(fmt::format(
        "the control plane's certificates may have expired at {}; `azkctl apply` renews them", core::timestamp(*end)));
}

void add_machines_without_nodes(const engine::State& state, const blueprint::Site& site, Health& health) {
  for (const LiveGroup& group : live_groups(state, site)) {
    for (const Machine& machine : machines_in(state, group.id)) {
      if (machine.is_settled() && node_of(machine, health.nodes) == nullptr)
        health.problems.push_back(fmt::format("the VM {} ({}) has no node; `azkctl apply` joins it, or shows its log",
                                              machine.id.name(), machine.host));
    }
  }
}

// Azure alone tells this, so it holds where the API is out of reach.
void add_missing_control_planes(const engine::State& state, const blueprint::Site& site, Health& health) {
  for (const blueprint::MachineGroup& group : blueprint::machine_groups(site)) {
    if (group.duty != blueprint::MachineRole::ControlPlane) continue;
    const ResourceId set(core::text_at(blueprint::live_set(site, group.pool.name, state), "/id"));
    const auto present = std::ssize(machines_in(engine::surviving(state), set));
    const int wanted = config::initial_count(group.pool);
    if (present == 0) {
      health.problems.emplace_back(
          "the control plane has no machine; `azkctl restore` brings the control plane back from a backup");
    } else if (present < wanted) {
      health.problems.push_back(
          fmt::format("the control plane has {} of {}; if etcd has a majority, `azkctl apply` creates the missing "
                      "machines; if not, run `azkctl restore`",
                      present, core::counted(wanted, "machine")));
    }
  }
}

}  // namespace

Result<engine::State> MachinePlane::describe(const Session& session, const Target& target, Health& health) const {
  engine::State state = TRY(read(session, target));
  const Target live = live_target(target, state);
  const blueprint::Site site = live.site();
  const Json& set = blueprint::creation_record(site, state);
  if (set.is_null()) return state;

  health.location = core::text_at(set, "/location");
  health.version = core::text_at(set, marks::running_tag);
  health.state = health.version.empty() ? "Creating" : "Succeeded";
  if (health.version.empty()) {
    health.version = core::text_at(set, marks::version_tag);
    health.problems.emplace_back("the control plane is not initialised; `azkctl apply` initialises it");
  } else {
    add_missing_control_planes(state, site, health);
    examine_backups(state, site, session.clock.now(), health);
  }
  if (RestoreMark::on(set).has_begun())
    health.problems.emplace_back("a restore is under way or was interrupted; `azkctl restore` finishes it");
  TRY(describe_endpoint(session, site, health));
  for (const LiveGroup& group : live_groups(state, site)) {
    if (group.id.is_a(types::vm)) continue;
    health.pools.push_back(group_health(state, group, session.clock.now()));
    add_unfinished_work(session, state, group, health);
  }
  return state;
}

Result<> MachinePlane::examine(const Session& session, const blueprint::Site& site, const engine::State& state,
                               ClusterApi& api, Health& health) const {
  add_machines_without_nodes(state, site, health);
  for (const kube::Node& node : lost_nodes(state, site, health.nodes))
    health.problems.push_back(
        fmt::format("node {} has lost its machine; `azkctl apply` frees its pods and disks", node.name));
  if (const std::vector<kube::Node> open = unguarded(site.cluster, health.nodes); !open.empty())
    health.problems.push_back(fmt::format("the pod firewall is not as the file says on {}; `azkctl apply` sets it",
                                          core::counted(std::ssize(open), "node")));
  const kube::Client client = TRY(api.client());
  add_certificates(client, TRY(api.kubeconfig().and_then(kube::read_access)), session.clock.now(), health);

  const std::vector<JoinToken> tokens = TRY(list_tokens(client));
  for (const LiveGroup& group : live_groups(state, site)) {
    const Json& set = body_in(state, group.id);
    if (group.pool == config::control_plane_pool || core::at(set, "/properties/virtualMachineProfile").is_null())
      continue;
    if (const auto token = std::ranges::find(tokens, token_in_model(set), &JoinToken::id); token != tokens.end()) {
      note_expiry("the join token of pool " + group.pool, token->expires, session.clock.now(),
                  "`azkctl apply` renews it", health);
    } else {
      health.problems.push_back(fmt::format(
          "pool {} has no join token, so new machines cannot join; `azkctl apply` creates a token", group.pool));
    }
  }
  return {};
}

Result<std::optional<Outputs>> MachinePlane::read_outputs(const Session& session, const Target& target) const {
  const engine::State state = TRY(read(session, target));
  Target live = live_target(target, state);
  if (blueprint::creation_record(live.site(), state).is_null()) return std::nullopt;
  TRY(settle_network(session, std::span(&live, 1), std::span(&target, 1), state));
  const blueprint::Site site = live.site();

  Outputs outputs{.identity = site.identity};
  outputs.egress.is_routed = config::outbound_type(live.cluster) == config::OutboundType::UserDefinedRouting;
  outputs.egress.addresses.insert_range(blueprint::egress_addresses(site));
  for (const config::Subnet& subnet : config::subnets(live.cluster))
    outputs.egress.subnets.insert(site.subnet(subnet.name));
  if (!body_in(state, site.named(types::vm, config::bastion_pool)).is_null())
    outputs.bastion = site.named(types::public_ip, config::bastion_pool);
  complete_outputs(session, site, outputs);
  return outputs;
}

}  // namespace azkctl::planes
