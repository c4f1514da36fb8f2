#include "local/azure/aks/power.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/automatic.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/conflicts.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto power_pointer = "/properties/powerState/code";

bool is_start(const ResourceId& id) { return id.is(cluster_type + std::string("/start")); }

}  // namespace

bool is_stopped(const Json& cluster) { return core::text_at(cluster, power_pointer) == "Stopped"; }

// A second stop is refused: https://github.com/MicrosoftDocs/azure-docs/issues/85161
Answer<Reply> switch_power(Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document cluster = TRY(require(subscription, id));
  const bool starts = is_start(call.id);
  TRY(check_no_operation(subscription, id, call.method));
  if (is_stopped(*cluster) != starts && core::text_at(*cluster, state_pointer) != "Failed") {
    return refuse("OperationNotAllowed",
                  fmt::format("The cluster '{}' is {}, so it cannot be {}.", id.name,
                              core::text_at(*cluster, power_pointer), starts ? "started" : "stopped"));
  }
  if (provisions_nodes(*cluster) && !starts)
    return refuse("OperationNotAllowed", "A cluster with node auto-provisioning cannot be stopped.");

  const char* phase = starts ? "Starting" : "Stopping";
  subscription.store.set(id.text, power_pointer, starts ? "Running" : "Stopped");
  forget_rollouts(subscription.store, id);
  set_state(subscription, id, phase);
  follow_root(subscription, id);
  return Reply{.status = 202, .headers = start_operation(subscription, call, phase)};
}

Answer<> check_not_stopped(const Subscription& subscription, const ResourceId& id, std::string_view method) {
  if (!core::equals_ignoring_case(id.provider(), "Microsoft.ContainerService") ||
      (method == "DELETE" && !id.is_child()) || !is_stopped(*subscription.store.find(id.root)))
    return {};
  return refuse("OperationNotAllowed", "The managed cluster is stopped. Start it before any other operation.");
}

void show_pool_power(const Subscription& subscription, Json& pool) {
  if (!is_stopped(*subscription.store.find(parse_id(core::text_at(pool, "/id")).root))) return;
  core::put(pool, power_pointer, "Stopped");
  core::put(pool, "/properties/count", 0);
}

}  // namespace azkctl::local::azure
