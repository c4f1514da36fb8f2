#include "planes/machines/joining.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "clients/arm/api.h"
#include "planes/machines/groups.h"
#include "planes/machines/join_tokens.h"

namespace azkctl::planes {

bootstrap::Script Joining::script(const SelfManaged& cluster, const blueprint::MachineGroup& group) const {
  return bootstrap::join(node,
                         bootstrap::join_file(cluster.site.cluster, group.pool, node.endpoint, admission, hashes));
}

Result<Joining> describe_node(const SelfManaged& cluster, const blueprint::MachineGroup& group,
                              const bootstrap::Endpoint& endpoint, const Salt& salt) {
  const Setup setup = TRY(setup_of(cluster, group, salt));
  return Joining{{blueprint::installation(cluster.site, group), guard_for(cluster.session, group.pool), endpoint,
                  setup.files, bootstrap::pool_files(group.pool)},
                 {{marks::setup_label, setup.hash}}};
}

Result<Joining> prepare_joining(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Salt& salt) {
  const MachineApi::Facts facts = TRY(cluster.api->facts());
  Joining joining = TRY(describe_node(cluster, group, facts.endpoint, salt));
  joining.admission.authority_hash = facts.authority_hash;
  // A machine that comes months later gets the control plane's patch, and not the newest. Nor is it ever ahead.
  const Result<core::Version> running = core::parse_version(facts.version);
  core::Version& own = joining.node.installation.kubernetes;
  if (running && (own.covers(*running) || own > *running)) own = *running;
  return joining;
}

bootstrap::Guard guard_for(const Session& session, const config::NodePool& pool) {
  const arm::Cloud& cloud = session.arm.channel().cloud();
  return {pool.pods_use_identity, cloud.wire_server, cloud.metadata};
}

Result<core::Secret> short_lived_token(const Work& work, const SelfManaged& cluster,
                                       const blueprint::MachineGroup& group) {
  return work.retry([&]() -> Result<core::Secret> {
    const kube::Client client = TRY(cluster.api->client());
    return TRY(make_token(client, group.pool.name, work.session.clock.now() + std::chrono::hours(2))).text;
  });
}

// kubeadm refuses the name of a Node that is Ready, and would take over one that is not with all its stale facts.
Result<> join_machine(const Work& work, const SelfManaged& cluster, const Machine& machine,
                      const bootstrap::Script& script) {
  TRY(work.retry([&]() -> Result<> {
    const kube::Client client = TRY(cluster.api->client());
    const Result<kube::Node> node = kube::get_node(client, machine.host);
    if (!node) return node.error().code == "NotFound" ? Result<>() : std::unexpected(node.error());
    return node_of(machine, {*node}) == nullptr ? kube::delete_node(client, machine.host) : Result<>();
  }));
  // A write would cancel the operation that is making it.
  if (!machine.is_settled()) TRY(work.session.arm.settle(arm::path_of(machine.id)));
  Result<std::string> joined = run_script(work.session, machine, script);
  if (joined || TRY(is_gone(work, machine))) return {};
  if (joined.error().help.empty()) joined.error().help = "if the join keeps failing, delete that VM and run this again";
  return core::fail_in(machine.host + " has not joined", joined.error());
}

PlannedAction action_for_joins(std::int64_t waiting) {
  if (waiting <= 0) return {engine::Action::Confirm};
  return {engine::Action::Update, fmt::format("{} yet to join", core::counted(waiting, "machine"))};
}

}  // namespace azkctl::planes
