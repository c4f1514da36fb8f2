#include "local/azure/request_faults.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "local/azure/aks/pool_machines.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

using Kind = Fault::Kind;

http::Response broken_connection(std::int64_t seconds) {
  return {.status = 502, .headers = {{break_header, std::to_string(seconds)}}};
}

// Azure does not replace it: learn.microsoft.com/azure/virtual-machine-scale-sets/use-spot.
void evict_a_spot_machine(Subscription& subscription, const Call& call) {
  if (!std::ranges::contains(subscription.options.faults, Kind::Evict, &Fault::kind)) return;
  const std::vector<core::Document> all = subscription.store.below(subscription_path());
  const auto victim = std::ranges::find_if(all, [](const core::Document& each) {
    const std::string type = core::text_at(*each, "/type");
    const bool is_machine = type == machine_type || type == instance_type;
    const bool is_spot = is_machine ? core::text_at(*each, "/properties/priority") == "Spot"
                                    : core::text_at(*each, "/properties/scaleSetPriority") == "Spot" &&
                                          core::integer_at(*each, "/properties/count") > 0;
    return is_spot && core::text_at(*each, state_pointer) == "Succeeded";
  });
  if (victim == all.end() || !trigger_fault(subscription.options.faults, Kind::Evict, call.method, call.id.text))
    return;
  const ResourceId id = parse_id(core::text_at(**victim, "/id"));
  if (id.is(pool_type)) {
    remove_pool_machines(subscription, id, {instances_of(**victim).front()});
  } else {
    discard(subscription, id);
  }
}

}  // namespace

http::Response RequestFaults::serve(Subscription& subscription, const http::Request& request, const Call& call,
                                    const std::function<http::Response(const std::optional<Refusal>&)>& manage) {
  std::vector<Fault>& faults = subscription.options.faults;
  const Fault fault = trigger_request_fault(faults, call.method, call.id.text).value_or(Fault());
  const int status = static_cast<int>(fault.status);
  if (fault.kind == Kind::Refuse)
    return manage(
        Refusal{.status = status, .code = fault.code, .message = fault.message, .retry_after = fault.retry_after});
  if (fault.kind == Kind::Gateway)
    return {status, {{"Content-Type", "text/html"}}, "<html><body><h2>Service unavailable</h2></body></html>"};
  if (fault.kind == Kind::Drop || fault.kind == Kind::Stall)
    return broken_connection(fault.kind == Kind::Stall ? fault.lifetime : 0);
  if (const auto earlier = std::ranges::find(recent_, request.url, &Read::url);
      fault.kind == Kind::Stale && earlier != recent_.end() &&
      subscription.now - earlier->time <= std::chrono::seconds(fault.lifetime))
    return earlier->response;

  http::Response response = manage(std::nullopt);
  const auto replays = [](const Fault& each) { return each.kind == Kind::Stale || each.kind == Kind::Flaky; };
  if (call.method == "GET" && (response.ok() || response.status == 404) && std::ranges::any_of(faults, replays)) {
    constexpr std::size_t most_remembered = 256;
    recent_.push_front({subscription.now, request.url, response});
    if (recent_.size() > most_remembered) recent_.pop_back();
  }
  evict_a_spot_machine(subscription, call);
  return fault.kind == Kind::Lose ? broken_connection(0) : response;
}

}  // namespace azkctl::local::azure
