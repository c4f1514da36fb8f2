#include "local/azure/conflicts.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/extensions.h"
#include "local/azure/aks/power.h"
#include "local/azure/operations.h"

namespace azkctl::local::azure {
namespace {

// Whether a running operation keeps a request from a machine, a scale set or something of theirs.
bool obstructs(const Json& operation, const ResourceId& id, std::string_view method) {
  const std::string target = core::text_at(operation, "/target");
  if (deletes(operation)) return is_within(id.text, target);
  if (method == "DELETE" || !core::equals_ignoring_case(target, id.text)) return false;
  if (method == "POST") return core::text_at(operation, "/phase") == "Commanding";
  return !find_type(id.type)->has("preempts");
}

std::unexpected<Refusal> refuse_as_busy(const Subscription& subscription, const ResourceId& id, const Json& operation) {
  const std::string message = fmt::format(
      "Another operation ({} {}, {}) is in progress. Try again when it has ended.", core::text_at(operation, "/phase"),
      parse_id(core::text_at(operation, "/target")).name, core::text_at(operation, "/name"));
  if (core::equals_ignoring_case(id.provider(), "Microsoft.ContainerService")) {
    return refuse("OperationNotAllowed", message, 409);  // https://github.com/cilium/cilium/issues/25944
  }
  if (is_of_machines(id) && deletes(operation)) return refuse("OperationNotAllowed", message, 409);
  if (!core::equals_ignoring_case(id.provider(), "Microsoft.Network")) return refuse("Conflict", message, 409);
  if (!id.is_child()) return refuse("AnotherOperationInProgress", message, 409);
  return std::unexpected(Refusal{.status = 429,
                                 .code = "RetryableError",
                                 .message = message,
                                 .cause = "RetryableErrorDueToAnotherOperation",
                                 .retry_after = std::max(1L, std::lround(11 * subscription.options.time_scale))});
}

}  // namespace

Answer<> check_idle(const Subscription& subscription, const ResourceId& id, std::string_view method) {
  TRY(check_no_operation(subscription, id, method));
  return check_not_stopped(subscription, id, method);
}

Answer<> check_no_operation(const Subscription& subscription, const ResourceId& id, std::string_view method) {
  for (const core::Document& operation : running_operations(subscription.store)) {
    const std::string target = core::text_at(*operation, "/target");
    if (id.root.empty() || !is_within(target, id.root)) continue;
    // AKS installs an extension in an operation on the cluster, which the Azure CLI's tests wait for. A Flux
    // configuration does not make the cluster busy.
    if (parse_id(target).is(flux_configuration_type) && !id.is(flux_configuration_type)) continue;
    if (is_of_machines(id) && !obstructs(*operation, id, method)) continue;
    // The pools of a cluster may change side by side. The children of a Network resource may not.
    const bool siblings = !is_within(target, id.text) && !is_within(id.text, target);
    if (!siblings || !id.is(pool_type) || !parse_id(target).is(pool_type))
      return refuse_as_busy(subscription, id, *operation);
  }
  return {};
}

}  // namespace azkctl::local::azure
