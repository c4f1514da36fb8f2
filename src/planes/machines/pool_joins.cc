// Joining a pool's machines: those that exist by a run command, and later ones by themselves.
//
// A scale set's model gets an extension that holds the pool's own token. It lasts a year, and near its end `apply`
// makes a new one, updates the model, and only then deletes the old.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "planes/health.h"
#include "planes/machines/groups.h"
#include "planes/machines/join_tokens.h"
#include "planes/machines/joining.h"
#include "planes/machines/steps.h"
#include "pools/draining.h"

namespace azkctl::planes {
namespace {

constexpr auto token_lifetime = std::chrono::days(365);

// Azure never returns protected settings, so the extension's update tag tells what they hold, as TOKENID-HASH.
std::string stamp_in(const Json& scale_set) {
  for (const Json& extension :
       core::list_at(scale_set, "/properties/virtualMachineProfile/extensionProfile/extensions")) {
    if (core::text_at(extension, "/name") == marks::join_extension)
      return core::text_at(extension, "/properties/forceUpdateTag");
  }
  return {};
}

std::string stamp_for(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Joining& joining,
                      const JoinToken& token) {
  const Json inputs{bootstrap::fingerprint(joining.node.installation),
                    pki::short_hash(joining.script(cluster, group).text, 4),
                    bootstrap::guard_name(group.pool),
                    joining.hashes,
                    bootstrap::packed(joining.node.of_pool).reveal(),
                    joining.node.endpoint.address,
                    joining.admission.authority_hash,
                    bootstrap::node_labels(group.pool),
                    bootstrap::node_taints(group.pool),
                    config::max_pods(cluster.site.cluster, group.pool),
                    fmt::to_string(config::dns_service_ip(cluster.site.cluster))};
  return fmt::format("{}-{}", token.id, pki::short_hash(core::dump(inputs), 4));
}

Result<std::vector<JoinToken>> tokens_of(const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  std::vector<JoinToken> tokens = TRY(cluster.api->client().and_then(list_tokens));
  std::erase_if(tokens, [&](const JoinToken& token) { return token.pool != group.pool.name; });
  return tokens;
}

bool lasts(const SelfManaged& cluster, const std::vector<JoinToken>& tokens) {
  return !tokens.empty() && tokens[0].expires - cluster.session.clock.now() > renewal_margin;
}

Result<PlannedAction> examine_model(const SelfManaged& cluster, const blueprint::MachineGroup& group, const Json& set) {
  using enum engine::Action;
  const std::string stamp = stamp_in(set);
  if (stamp.empty()) return PlannedAction{Create, "the scale set has no token yet"};
  if (cluster.api_unreachable) return *cluster.api_unreachable;
  const std::vector<JoinToken> tokens = TRY(tokens_of(cluster, group));
  if (tokens.empty()) return PlannedAction{Update, "it has expired or was deleted"};
  if (!lasts(cluster, tokens)) return PlannedAction{Update, "it expires at " + core::timestamp(tokens[0].expires)};
  const Joining joining = TRY(prepare_joining(cluster, group, TRY(read_salt(cluster))));
  if (cluster.is_upgraded || stamp != stamp_for(cluster, group, joining, tokens[0]))
    return PlannedAction{Update, "new machines are to join with other settings"};
  return tokens.size() > 1 ? PlannedAction{Update, "an older token is still to be deleted"} : PlannedAction();
}

Result<JoinToken> lasting_token(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  return work.retry([&]() -> Result<JoinToken> {
    const std::vector<JoinToken> tokens = TRY(tokens_of(cluster, group));
    if (lasts(cluster, tokens)) return tokens[0];
    return make_token(TRY(cluster.api->client()), group.pool.name, work.session.clock.now() + token_lifetime);
  });
}

Result<> delete_old_tokens(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                           const std::string& kept) {
  return work.retry([&]() -> Result<> { return delete_tokens(TRY(cluster.api->client()), group.pool.name, kept); });
}

// A silent Node's machine may have been reimaged. In an autoscaled pool, that and a machine that is still being made
// are the autoscaler's business, unless the machine may be older than the model's extension.
std::vector<Machine> yet_to_join(const engine::State& state, const blueprint::MachineGroup& group,
                                 const std::vector<kube::Node>& nodes, bool model_is_new) {
  std::vector<Machine> machines = machines_in(state, group);
  std::erase_if(machines, [&](const Machine& machine) {
    const kube::Node* node = node_of(machine, nodes);
    if (!group.pool.autoscale) return node != nullptr && !node->is_silent;
    return node != nullptr || (!machine.is_settled() && !model_is_new);
  });
  return machines;
}

// A set that is to grow needs a working token first. A new one must exist before its model can have any.
Result<StepId> add_model_step(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                              const StepIds& after) {
  const Json& live = body_in(job.state, group.set);
  const bool is_replaced = job.steps.at(group.set).action == engine::Action::Replace;
  engine::Step step = cluster->step("token-" + group.pool.name, "join token of pool " + group.pool.name,
                                    is_replaced ? PlannedAction() : TRY(examine_model(*cluster, group, live)));
  if (stamp_in(live).empty()) {
    job.steps.order({group.set}, step.key());
  } else if (job.steps.at(group.set).is_change() && step.is_change()) {
    job.steps.order({step.key()}, group.set);
  }
  return job.steps
      .add(std::move(step), after, [cluster, &group](const Work& work) { return update_model(work, *cluster, group); })
      .key();
}

}  // namespace

Result<> update_model(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  const JoinToken token = TRY(lasting_token(work, cluster, group));
  Joining joining = TRY(prepare_joining(cluster, group, TRY(make_salt(work, cluster))));
  joining.admission.token = token.text;
  const std::string stamp = stamp_for(cluster, group, joining, token);
  if (stamp_in(*TRY(work.session.arm.settle(arm::path_of(group.set)))) != stamp) {
    const Json properties{
        {"publisher", "Microsoft.Azure.Extensions"},
        {"type", "CustomScript"},
        {"typeHandlerVersion", "2.1"},
        {"autoUpgradeMinorVersion", true},
        {"forceUpdateTag", stamp},
        {"protectedSettings",
         {{"script", pki::base64(bootstrap::self_contained(joining.script(cluster, group)).reveal())}}}};
    TRY(work.session.arm.run({.method = "PUT",
                              .path = arm::path_of(group.set.child("extensions", marks::join_extension)),
                              .body = Json{{"properties", properties}}}));
  }
  return delete_old_tokens(work, cluster, group, token.id);
}

// A run command leaves the rest of the model alone, where bringing an instance up to it could restart it.
Result<> join_workers(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                      bool model_is_new) {
  const engine::State state = TRY(read_machines(work.session, group.set));
  const std::vector<Machine> machines =
      yet_to_join(state, group, TRY(pools::list_nodes_with_retries(work, *cluster.api)), model_is_new);
  const auto finish = [&] { return group.has_model ? Result<>() : delete_old_tokens(work, cluster, group, {}); };
  if (machines.empty()) return finish();
  Joining joining = TRY(prepare_joining(cluster, group, TRY(make_salt(work, cluster))));
  joining.admission.token =
      group.has_model ? TRY(lasting_token(work, cluster, group)).text : TRY(short_lived_token(work, cluster, group));
  const bootstrap::Script script = joining.script(cluster, group);
  TRY(on_each_machine(work, machines, [&](const Machine& each) { return join_machine(work, cluster, each, script); }));
  return finish();
}

Result<StepId> add_pool_join(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             StepIds after) {
  if (group.has_model) after.push_back(TRY(add_model_step(job, cluster, group, after)));
  after.append_range(add_renewal(job, cluster, group, after));
  add_scale_in(job, cluster, group);
  const bool model_is_new = stamp_in(body_in(job.state, group.set)).empty();
  auto waiting = std::ssize(yet_to_join(job.state, group, cluster->nodes, model_is_new));
  for (const StepId& id : steps_of(group)) {
    after.push_back(id);
    if (job.steps.at(id).action != engine::Action::Create) continue;
    if (id.path().is_a(types::vm)) ++waiting;
    if (group.has_model) waiting += config::initial_count(group.pool);
  }
  const engine::Step step = cluster->step("join-" + group.pool.name, "kubeadm join of pool " + group.pool.name,
                                          cluster->api_unreachable.value_or(action_for_joins(waiting)));
  job.steps.add(step, after, [cluster, &group, model_is_new](const Work& work) {
    return join_workers(work, *cluster, group, model_is_new);
  });
  return step.key();
}

std::string token_in_model(const Json& scale_set) {
  const std::string stamp = stamp_in(scale_set);
  return stamp.substr(0, stamp.find('-'));
}

}  // namespace azkctl::planes
