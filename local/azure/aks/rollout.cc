#include "local/azure/aks/rollout.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/agent_pool.h"
#include "local/azure/aks/dual_stack.h"
#include "local/azure/aks/pool_machines.h"
#include "local/azure/aks/versions.h"
#include "local/azure/compute/quota.h"

namespace azkctl::local::azure {
namespace {

using Instances = std::set<int>;

constexpr auto outdated_pointer = "/private/rollout/outdated";
constexpr auto extra_pointer = "/private/rollout/extra";
constexpr auto running_pointer = "/private/rollout/running";
constexpr auto rollout_error_pointer = "/private/rollout/error";

Instances instances_at(const Json& pool, std::string_view pointer) {
  return core::list_at(pool, pointer).get<Instances>();
}

std::vector<core::Document> pools_within(const Store& store, const ResourceId& target) {
  if (target.is(pool_type)) return {store.find(target.text)};
  return target.is(cluster_type) ? store.below(target.text, pool_type) : std::vector<core::Document>();
}

// Null for every value that means "off": absent, empty, false or "none".
Json setting_at(const Json& resource, const std::string& pointer) {
  const Json& value = core::at(resource, "/properties" + pointer);
  const bool is_off = value.empty() || value == false || core::lower(core::text_at(value, "")) == "none";
  return is_off ? Json() : value;
}

// What is built into a node, so that a change reimages it: https://learn.microsoft.com/azure/aks/node-disruption-policy
Json built_in_by_pool(const Json& pool) {
  Json settings;
  for (const char* pointer :
       {"/currentOrchestratorVersion", "/nodeImageVersion", "/localDNSProfile", "/securityProfile/enableVTPM",
        "/securityProfile/enableSecureBoot", "/artifactStreamingProfile/enabled", "/capacityReservationGroupID"})
    settings.push_back(setting_at(pool, pointer));
  return settings;
}

// The same page.
Json built_in_by_cluster(const Json& cluster, bool is_windows) {
  const auto text = [&](const char* pointer) { return core::lower(core::text_at(setting_at(cluster, pointer), "")); };
  const std::string zone = text("/apiServerAccessProfile/privateDNSZone");
  Json settings = {text("/networkProfile/networkDataplane") == "cilium",
                   text("/autoUpgradeProfile/nodeOSUpgradeChannel") == "unmanaged",
                   text("/identityProfile/kubeletidentity/resourceId"), zone == "system" ? "" : zone,
                   is_dual_stack(cluster)};
  for (const char* pointer :
       {"/networkProfile/networkPolicy", "/networkProfile/networkPluginMode", "/httpProxyConfig",
        "/networkProfile/advancedNetworking/performance/accelerationMode", "/securityProfile/customCATrustCertificates",
        "/apiServerAccessProfile/enableVnetIntegration"})
    settings.push_back(setting_at(cluster, pointer));
  if (is_windows) settings.push_back(setting_at(cluster, "/windowsProfile/gmsaProfile"));
  return settings;
}

// maxSurge or maxUnavailable. A percentage is rounded up, and neither is more than the nodes that are left to do.
std::int64_t nodes_meant(const Json& pool, const std::string& key) {
  const std::string text = core::text_at(pool, "/properties/upgradeSettings/" + key);
  const std::int64_t amount = core::parse_integer(text.substr(0, text.find('%'))).value_or(0);
  const std::int64_t count = core::integer_at(pool, "/properties/count");
  return std::min(text.ends_with('%') ? ((amount * count) + 99) / 100 : amount,
                  std::ssize(core::list_at(pool, outdated_pointer)));
}

// The pool with so many extra instances. Each new one goes to the zone that has the fewest.
Json with_surge(Json pool, std::int64_t surge) {
  const std::size_t zones = std::max<std::size_t>(1, core::list_at(pool, "/properties/availabilityZones").size());
  Instances extra = instances_at(pool, extra_pointer);
  Instances taken = extra;
  taken.insert_range(instances_of(pool));
  std::vector<int> in_zone(zones);
  for (const int instance : taken) ++in_zone[instance % zones];
  taken.merge(instances_at(pool, "/private/deleted"));
  while (std::ssize(extra) < surge) {
    const int fewest = std::ranges::min(in_zone);
    int instance = 0;
    while (taken.contains(instance) || in_zone[instance % zones] > fewest) ++instance;
    taken.insert(instance);
    extra.insert(instance);
    ++in_zone[instance % zones];
  }
  core::put(pool, extra_pointer, extra);
  return pool;
}

// forceUpgrade counts only with an `until` that lies ahead:
// https://learn.microsoft.com/azure/aks/upgrade-options
bool is_forced(const Json& cluster, core::Time now) {
  const Json& settings = core::at(cluster, "/properties/upgradeSettings/overrideSettings");
  return core::flag_at(settings, "/forceUpgrade") &&
         core::parse_timestamp(core::text_at(settings, "/until")).value_or(now) > now;
}

// How many surge nodes there is quota for. From 1.35 on, AKS makes do with one.
Answer<std::int64_t> affordable_surge(const Subscription& subscription, const Json& cluster, const Json& pool) {
  const std::int64_t wanted = nodes_meant(pool, "maxSurge");
  if (core::integer_at(pool, "/properties/count") + wanted > 1000) {
    return refuse("InvalidParameter",
                  fmt::format("With its surge nodes, the agent pool '{}' would have more than 1000.",
                              core::text_at(pool, "/name")));
  }
  const auto afford = [&](std::int64_t surge) {
    return check_quota(subscription, core::text_at(cluster, "/location"), pool, with_surge(pool, surge))
        .transform([&] { return surge; })
        .transform_error([](Refusal refusal) {
          refusal.message += " Surge nodes take quota too.";
          return refusal;
        });
  };
  const Answer<std::int64_t> full = afford(wanted);
  return full || version_at(pool, "/properties/currentOrchestratorVersion").minor < 35 ? full : afford(1);
}

// Adds these instances to what the pool's rollout has left to do, and starts it if that is anything.
Answer<> start_rollout(Subscription& subscription, const std::string& id, Instances outdated, Instances extra) {
  Store& store = subscription.store;
  Json pool = *store.find(id);
  const std::vector<int> kept = instances_of(pool);
  outdated.merge(instances_at(pool, outdated_pointer));
  extra.merge(instances_at(pool, extra_pointer));
  std::erase_if(outdated, [&](int instance) { return !std::ranges::binary_search(kept, instance); });
  std::erase_if(extra, [&](int instance) { return std::ranges::binary_search(kept, instance); });
  if (outdated.empty() && extra.empty()) {
    store.unset(id, rollout_pointer);
    return {};
  }

  const core::Document cluster = store.find(parse_id(id).root);
  const auto at_pace = [&](const std::string& key, std::int64_t usual) {
    const std::int64_t minutes = core::integer_at(pool, "/properties/upgradeSettings/" + key, usual);
    return std::llround(static_cast<double>(minutes) * 60'000 * subscription.options.time_scale);
  };
  core::put(pool, rollout_pointer,
            {{"outdated", outdated},
             {"extra", extra},
             {"running", true},
             {"drainMs", at_pace("drainTimeoutInMinutes", 30)},
             {"soakMs", at_pace("nodeSoakDurationInMinutes", 0)},
             {"force", !outdated.empty() && is_forced(*cluster, subscription.now)}});
  store.put(id, pool);
  const std::int64_t surge = TRY(affordable_surge(subscription, *cluster, pool));
  core::put(pool, "/private/rollout/atOnce", std::max({surge, nodes_meant(pool, "maxUnavailable"), 1L}));
  store.put(id, with_surge(std::move(pool), surge));
  return {};
}

Instances all_instances(const Json& pool) { return {std::from_range, instances_of(pool)}; }

}  // namespace

std::int64_t extra_machines(const Json& pool) { return std::ssize(core::list_at(pool, extra_pointer)); }

// A lower count drains the nodes that go: https://learn.microsoft.com/azure/aks/scale-cluster
Answer<> roll_out_pool_change(Subscription& subscription, const Draft& draft) {
  if (draft.is_new()) return {};
  const Instances earlier = all_instances(draft.before);
  const bool reimages = built_in_by_pool(draft.before) != built_in_by_pool(draft.body);
  return start_rollout(subscription, draft.id.text, reimages ? earlier : Instances(),
                       subscription.options.real_kubernetes ? earlier : Instances());
}

Answer<> roll_out_cluster_change(Subscription& subscription, const Draft& draft) {
  for (const core::Document& pool : subscription.store.below(draft.id.text, pool_type)) {
    const bool is_windows = is_windows_pool(pool);
    const bool reimages = built_in_by_cluster(draft.before, is_windows) != built_in_by_cluster(draft.body, is_windows);
    TRY(start_rollout(subscription, core::text_at(*pool, "/id"), reimages ? all_instances(*pool) : Instances(), {}));
  }
  return {};
}

Answer<> reimage_pool(Subscription& subscription, const std::string& pool_id) {
  return start_rollout(subscription, pool_id, all_instances(*subscription.store.find(pool_id)), {});
}

bool awaits_rollouts(const Subscription& subscription, const ResourceId& target) {
  return subscription.options.real_kubernetes &&
         std::ranges::any_of(pools_within(subscription.store, target),
                             [](const core::Document& pool) { return core::flag_at(*pool, running_pointer); });
}

std::optional<Refusal> conclude_rollouts(Subscription& subscription, const ResourceId& target, bool has_failed) {
  Store& store = subscription.store;
  std::optional<Refusal> failure;
  for (const core::Document& pool : pools_within(store, target)) {
    if (core::at(*pool, rollout_pointer).is_null()) continue;
    const std::string id = core::text_at(*pool, "/id");
    const Json& error = core::at(*pool, rollout_error_pointer);
    if (!error.is_null()) {
      failure = {.code = core::text_at(error, "/code"), .message = core::text_at(error, "/message")};
      store.unset(id, rollout_error_pointer);
    } else if (has_failed) {
      store.set(id, running_pointer, false);
      if (!subscription.options.real_kubernetes) store.unset(id, extra_pointer);
    } else {
      store.unset(id, rollout_pointer);
    }
  }
  return failure;
}

void forget_rollouts(Store& store, const ResourceId& target) {
  for (const core::Document& pool : pools_within(store, target))
    store.unset(core::text_at(*pool, "/id"), rollout_pointer);
}

void note_instance_done(Store& store, const std::string& pool_id, int instance) {
  for (const char* pointer : {outdated_pointer, extra_pointer}) {
    Instances left = instances_at(*store.find(pool_id), pointer);
    if (left.erase(instance) > 0) store.set(pool_id, pointer, left);
  }
}

void note_rollout_end(Store& store, const std::string& pool_id, const Result<>& outcome) {
  if (!core::flag_at(*store.find(pool_id), running_pointer)) return;
  store.set(pool_id, running_pointer, false);
  if (!outcome)
    store.set(pool_id, rollout_error_pointer, {{"code", outcome.error().code}, {"message", outcome.error().message}});
}

}  // namespace azkctl::local::azure
