#include "planes/machines/joining.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "planes/machines/join_tokens.h"
#include "planes/machines/run_command.h"

namespace azkctl::planes {

bootstrap::Script Joining::script(const SelfManaged& cluster, const blueprint::MachineGroup& group) const {
  return bootstrap::join(installation, endpoint,
                         bootstrap::join_file(cluster.site.cluster, group.pool, endpoint, admission));
}

Result<Joining> prepare_joining(const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  const MachineApi::Facts facts = TRY(cluster.api->facts());
  Joining joining{
      blueprint::installation(cluster.site, group), facts.endpoint, {.authority_hash = facts.authority_hash}};
  // A machine that comes months later gets the control plane's patch, and not the newest. Nor is it ever ahead.
  const Result<core::Version> running = core::parse_version(facts.version);
  core::Version& own = joining.installation.kubernetes;
  if (running && (own.covers(*running) || own > *running)) own = *running;
  return joining;
}

Result<core::Secret> brief_token(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  core::Secret text;
  TRY(work.persist([&]() -> Result<> {
    const kube::Client client = TRY(cluster.api->client());
    text = TRY(make_token(client, group.pool.name, work.session.clock.now() + std::chrono::hours(2))).text;
    return {};
  }));
  return text;
}

// kubeadm refuses the name of a Node that is Ready, and would take over one that is not with all its stale facts.
Result<> join_machine(const Work& work, const SelfManaged& cluster, const Machine& machine,
                      const bootstrap::Script& script) {
  TRY(work.persist([&]() -> Result<> {
    const kube::Client client = TRY(cluster.api->client());
    const Result<kube::Node> node = kube::get_node(client, machine.host);
    if (!node) return node.error().code == "NotFound" ? Result<>() : std::unexpected(node.error());
    return node_of(machine, {*node}) == nullptr ? kube::delete_node(client, machine.host) : Result<>();
  }));
  // A write would cancel the operation that is making it.
  if (!machine.is_settled()) TRY(work.session.arm.settle(arm::path_of(machine.id)));
  Result<std::string> joined = run_script(work.session, machine, script);
  if (joined) return {};
  // Azure or the autoscaler may have taken it away meanwhile.
  if (TRY(work.session.arm.settle(arm::path_of(machine.id)))->is_null()) return {};
  if (joined.error().help.empty()) joined.error().help = "if it stays so, delete that VM and run this again";
  return core::fail_in(machine.host + " has not joined", joined.error());
}

PlannedAction action_for_joins(std::int64_t waiting) {
  if (waiting <= 0) return {engine::Action::Confirm};
  return {engine::Action::Update, fmt::format("{} yet to join", core::counted(waiting, "machine"))};
}

}  // namespace azkctl::planes
