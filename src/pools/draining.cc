#include "pools/draining.h"

#include <ranges>
#include <set>

#include <nlohmann/json.hpp>

#include "pools/departures.h"

namespace azkctl::pools {
namespace {

// All are cordoned first, so that no pod moves to another of them. Then they are emptied a tenth at a time, which
// spares a workload without a budget from losing all its pods at once.
Result<> drain(const Work& work, ClusterApi& api, const kube::NodeChoice& chosen) {
  const bool force = work.draining.manner == Drain::Force;
  const std::vector<kube::Node> nodes =
      TRY(work.retry([&] { return api.client().and_then(std::bind_back(kube::begin_drain, chosen, force)); }));
  for (const auto batch : nodes | std::views::chunk(std::max<std::size_t>(1, nodes.size() / 10))) {
    work.tell("draining " + batch.front().name);
    const auto is_in_batch = [&](const kube::Node& node) {
      return std::ranges::contains(batch, node.name, &kube::Node::name);
    };
    kube::Residents residents;
    TRY(work.wait_until(work.draining.timeout, [&]() -> Result<std::string> {
      const std::vector<std::string> remaining =
          TRY(kube::drain_once(TRY(work.deleting_client(api)), is_in_batch, force, residents));
      return remaining.empty() ? "" : "draining; " + remaining.back();
    }));
  }
  return {};
}

// Even an empty node forwards a Service's traffic, until the cloud controller has taken it out of the load balancer.
Result<> await_load_balancers(const Work& work, ClusterApi& api, core::Time cordoned) {
  if (work.draining.manner == Drain::Skip) return {};
  const Json services = TRY(TRY(api.client()).list("/api/v1/services"));
  const auto is_balanced = [](const Json& service) { return core::text_at(service, "/spec/type") == "LoadBalancer"; };
  const core::Duration left = cordoned + std::chrono::seconds(30) - work.session.clock.now();
  if (left <= core::Duration() || std::ranges::none_of(services, is_balanced)) return {};
  work.tell("waiting for the load balancers to stop sending traffic to the nodes");
  return work.session.arm.channel().pause(left);
}

}  // namespace

Result<> drain_then(const Work& work, ClusterApi& api, const kube::NodeChoice& chosen,
                    const std::function<Result<>()>& act) {
  if (work.draining.manner == Drain::Skip) return act();
  Result<> result = drain(work, api, chosen);
  if (!result && result.error().help.empty())
    result.error().help =
        "let the pods leave, or wait longer with --drain-timeout; --drain force ignores disruption budgets and "
        "annotations against eviction";
  result = result ? act() : core::fail_in("the nodes were kept, because they could not be drained", result.error());
  if (result) return result;
  // After Ctrl-C, only a brief client still sends.
  const Result<> undone = api.client().and_then(
      [&](const kube::Client& client) { return kube::undo_drain(client.brief(std::chrono::seconds(5)), chosen); });
  if (!undone) result.error().message += "; the nodes may stay cordoned until the next apply";
  return result;
}

Result<> retire_nodes(const Work& work, ClusterApi& api, const std::vector<std::string>& names,
                      const std::function<Result<>()>& remove) {
  if (names.empty()) return remove();
  TRY(admit_departure(work, api, names));
  const core::Time start = work.session.clock.now();
  TRY(drain_then(
      work, api, [&](const kube::Node& node) { return std::ranges::contains(names, node.name); },
      [&]() -> Result<> {
        TRY(await_load_balancers(work, api, start));
        TRY(admit_departure(work, api, names));  // A drain can take hours.
        return remove();
      }));
  return work.retry([&]() -> Result<> {
    const kube::Client client = TRY(work.deleting_client(api));
    const Json attachments = TRY(kube::list_volume_attachments(client));
    std::set<std::string> with_volumes;
    for (const Json& attachment : attachments) with_volumes.insert(core::text_at(attachment, "/spec/nodeName"));
    for (const std::string& name : names)
      TRY(with_volumes.contains(name) ? kube::free_node(client, name, attachments) : kube::delete_node(client, name));
    return {};
  });
}

Result<std::vector<kube::Node>> list_nodes_with_retries(const Work& work, ClusterApi& api) {
  return work.retry([&] { return api.client().and_then(kube::list_nodes); });
}

std::string draining_key(const blueprint::Site& site) { return site.id.text() + "/draining"; }

}  // namespace azkctl::pools
