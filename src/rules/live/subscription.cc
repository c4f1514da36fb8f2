// Live rules for what the subscription may have: sizes, zones, quota, versions, providers and rights.
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rules/live/live_review.h"

namespace azkctl::rules {
namespace {

const catalog::Sku* find_sku(std::span<const catalog::Sku> skus, std::string_view name) {
  const auto found = std::ranges::find_if(
      skus, [&](const catalog::Sku& each) { return core::equals_ignoring_case(each.size.name, name); });
  return found == skus.end() ? nullptr : &*found;
}

void check_availability(Review& review, const Machines& machines, const catalog::Sku* sku) {
  const std::string& region = review.cluster.location;
  if (sku == nullptr || sku->restricted) {
    review.add("size-unavailable", machines.at("vmSize"),
               sku == nullptr ? fmt::format("Azure offers no {} in {}", machines.vm_size, region)
                              : fmt::format("this subscription may not use {} in {}", machines.vm_size, region),
               {advise(fmt::format("choose from `azkctl sizes --location {}`", region)),
                sku == nullptr ? Remedy{} : advise("ask Azure support for access")});
    return;
  }
  catalog::Zones open = sku->zones;
  std::erase_if(open, [&](int zone) { return std::ranges::contains(sku->restricted_zones, zone); });
  if (std::ranges::all_of(machines.zones, [&](int zone) { return std::ranges::contains(open, zone); })) return;
  const std::string path = machines.at("zones");
  review.add(
      "zone-unavailable", path,
      fmt::format("this subscription may use {} {} of {}", machines.vm_size,
                  open.empty() ? "in no zone" : fmt::format("only in the zones {}", fmt::join(open, ", ")), region),
      {open.empty() ? drop(path) : use(path, fmt::format("[{}]", fmt::join(open, ", ")))});
}

// What is to be added under one quota.
struct QuotaDemand {
  Demand vcpus;
  std::vector<std::string> sums;
  std::string path;  // Of the pool that takes most.
  std::pair<std::int64_t, std::int64_t> largest;

  void add(const Machines& machines, const Demand& more, int vcpus_each) {
    if (more.in_upgrade == 0) return;
    vcpus.add(more);
    sums.push_back(fmt::format("{} adds {} x {} vCPUs now, and up to {} with growth and surge", machines.name,
                               more.at_creation / vcpus_each, vcpus_each, more.in_upgrade / vcpus_each));
    if (const std::pair own{more.at_creation, more.in_upgrade}; own > largest) {
      largest = own;
      path = machines.at("vmSize");
    }
  }
};

void check_quota(Review& review, const std::string& name, const Quota& quota, const QuotaDemand& demand) {
  const std::int64_t left = std::max<std::int64_t>(0, quota.limit - quota.used);
  if (quota.limit < 0 || demand.vcpus.in_upgrade <= left) return;
  const bool refused = demand.vcpus.at_creation > left;
  const std::string label = name == "cores" ? "regional" : name == "lowPriorityCores" ? "Spot" : name;
  review.add(refused ? "quota" : "quota-headroom", demand.path,
             fmt::format("{} {} more vCPUs, and the {} quota in {} has {} of {} left",
                         refused ? "the cluster needs" : "growth and upgrades need",
                         refused ? demand.vcpus.at_creation : demand.vcpus.in_upgrade, label, review.cluster.location,
                         left, quota.limit),
             {advise(fmt::format("ask Azure to raise the quota to {}", quota.used + demand.vcpus.in_upgrade)),
              advise("choose fewer or smaller nodes")},
             core::join(demand.sums, "; "));
}

std::vector<std::string> quotas_over(const catalog::Size& size, bool spot) {
  if (spot) return {"lowPriorityCores"};
  return {"cores", size.family};
}

void check_machines(Review& review, const Facts& facts) {
  const auto* skus = known(review, facts.skus, "spec.location", "the sizes and zones open to this subscription");
  ByName<QuotaDemand> demands;
  for (const Machines& each : review.machines) {
    const catalog::Sku* sku = skus != nullptr ? find_sku(*skus, each.vm_size) : nullptr;
    const bool is_new = running(*facts.cluster, each) == nullptr || facts.cluster->overlaps.contains(each.name);
    if (skus != nullptr && is_new) check_availability(review, each, sku);
    const std::optional<catalog::Size> size = sku != nullptr ? sku->size : each.size;
    if (!size || size->vcpus == 0 || !review.is_sound(each.at("vmSize"))) continue;
    for (const std::string& quota : quotas_over(*size, each.spot)) {
      const auto held_by_each = [&](const LivePool& pool) {
        const catalog::Size own = review.context.catalog.size(pool.vm_size).value_or(catalog::Size());
        return std::ranges::contains(quotas_over(own, pool.spot), quota) ? own.vcpus : 0;
      };
      demands[quota].add(each, added_demand(*facts.cluster, each, size->vcpus, held_by_each), size->vcpus);
    }
  }
  const auto* quotas = known(review, facts.quotas, "spec.location", "quota");
  if (quotas == nullptr) return;
  for (const auto& [name, demand] : demands) {
    const auto quota = quotas->find(name);
    if (quota == quotas->end()) continue;
    std::int64_t& drawn = review.context.vcpus_drawn[fmt::format("{}/{}/{}", review.cluster.subscription.value_or(""),
                                                                 review.cluster.location, name)];
    check_quota(review, name, {quota->second.used + drawn, quota->second.limit}, demand);
    drawn += demand.vcpus.at_creation;
  }
}

void check_on_offer(Review& review, std::span<const OfferedVersion> offers, const core::Version& wanted,
                    const std::string& path) {
  const bool premium = review.cluster.control_plane.aks.tier == config::Tier::Premium;
  std::set<core::Version> choices;
  bool long_term_only = false;
  for (const OfferedVersion& offer : offers) {
    const bool open = premium || !offer.long_term_only;
    if (wanted.covers(offer.version) && open) return;
    long_term_only = long_term_only || wanted.covers(offer.version);
    if (open) choices.insert({offer.version.major, offer.version.minor});
  }
  if (choices.empty()) return;
  const auto later = choices.lower_bound({wanted.major, wanted.minor});
  review.add("version-unavailable", path,
             long_term_only
                 ? fmt::format("AKS offers Kubernetes {} only with long-term support, on the Premium tier", wanted)
                 : fmt::format("AKS does not offer Kubernetes {} in {}", wanted, review.cluster.location),
             {use(path, fmt::format("\"{}\"", later != choices.end() ? *later : *choices.rbegin()))},
             fmt::format("AKS offers {}", fmt::join(choices, ", ")));
}

void check_offered_versions(Review& review, const Facts& facts) {
  const std::string path = "spec.kubernetesVersion";
  const auto* offers = known(review, facts.versions, path, "the Kubernetes versions on offer");
  if (offers == nullptr) return;
  const auto is_reached = [](const core::Version& wanted, const std::optional<core::Version>& live) {
    return live && *live >= wanted;
  };
  const auto& plane = review.cluster.kubernetes_version;
  if (plane && !is_reached(*plane, facts.cluster->version)) check_on_offer(review, *offers, *plane, path);
  for (const Machines& each : review.machines) {
    const auto& own = each.pool->kubernetes_version;
    const LivePool* live = running(*facts.cluster, each);
    if (!own || own == plane || (live != nullptr && is_reached(*own, live->version))) continue;
    check_on_offer(review, *offers, *own, each.at("kubernetesVersion"));
  }
}

void check_rights(Review& review, const Facts& facts) {
  for (const auto& [name, registered] : facts.providers) {
    if (!registered) {
      report_unread(review, "spec.subscription", fmt::format("whether {} is registered", name), registered.error());
    } else if (!*registered) {
      review.add("provider-registration", "spec.subscription",
                 fmt::format("the subscription is not registered for {}", name),
                 {advise(fmt::format("run `az provider register --wait --namespace {}`", name))});
    }
  }
  const std::string path = review.written_or("spec.roleAssignments", "spec.network.vnet");
  for (const auto& [scope, granted] : facts.role_rights) {
    if (!granted) {
      report_unread(review, path, fmt::format("your right to assign roles on {}", scope), granted.error());
    } else if (!*granted) {
      review.add("role-assignment-right", path,
                 fmt::format("the cluster needs a role on {}, and you may not assign roles there", scope),
                 {advise("ask for the role Role Based Access Control Administrator on that scope"),
                  use("spec.manageRoles", "false")});
    }
  }
}

}  // namespace

void check_subscription(Review& review, const Facts& facts) {
  check_machines(review, facts);
  if (review.on_aks) check_offered_versions(review, facts);
  check_rights(review, facts);
}

}  // namespace azkctl::rules
