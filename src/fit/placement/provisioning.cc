// The labels and the default NodePool are those of
// https://learn.microsoft.com/azure/aks/node-auto-provisioning-node-pools.
#include "fit/placement/provisioning.h"

#include <cmath>

#include <fmt/format.h>

#include "catalog/node.h"
#include "catalog/retirements.h"
#include "catalog/search.h"
#include "catalog/size_name.h"
#include "fit/placement/outcome.h"

namespace azkctl::placement {
namespace {

constexpr std::string_view capacity_label = "karpenter.sh/capacity-type";

// The docs say only that system-surge adds System nodes. So it is taken to be like the NodePool `default`, with a
// System pool's label and taint.
std::vector<workload::NodePool> with_default_pools(const config::Cluster& cluster,
                                                   std::span<const workload::NodePool> listed) {
  std::vector<workload::NodePool> pools(listed.begin(), listed.end());
  if (!cluster.control_plane.aks.node_auto_provisioning.value_or(config::NodeAutoProvisioning()).default_pools)
    return pools;
  const workload::Selector usual = workload::selector_of({{"kubernetes.io/arch", "amd64"},
                                                          {std::string(capacity_label), "on-demand"},
                                                          {"karpenter.azure.com/sku-family", "D"}});
  const auto add = [&](workload::NodePool pool) {
    if (!std::ranges::contains(listed, pool.name, &workload::NodePool::name)) pools.push_back(std::move(pool));
  };
  add({.name = "default", .requirements = usual});
  add({.name = "system-surge",
       .weight = -1,
       .requirements = usual,
       .labels = {{"kubernetes.azure.com/mode", "system"}},
       .taints = {{"CriticalAddonsOnly", "true", "NoSchedule"}}});
  return pools;
}

// Those that AKS can run, cheapest first, or smallest first where prices are unknown. The series that retire come last.
std::vector<catalog::Listing> provisionable_sizes(const config::Cluster& cluster, const catalog::Catalog& catalog) {
  catalog::Query query{.region = cluster.location, .least_vcpus = 2, .least_memory_gib = 3.5, .retiring = true};
  std::vector<catalog::Listing> sizes = catalog::search(catalog, query);
  query.region.clear();
  if (sizes.empty()) sizes = catalog::search(catalog, query);
  std::erase_if(sizes, [](const catalog::Listing& each) {
    const std::string family = catalog::parse_size_name(each.size.name).family;
    return each.size.name.contains('-') || family == "DC" || family == "EC";
  });
  std::ranges::stable_sort(sizes, {}, [](const catalog::Listing& each) {
    return std::tuple(!each.offer.linux_price, each.offer.linux_price, each.size.vcpus, each.size.memory_gib);
  });
  std::ranges::stable_partition(
      sizes, [](const catalog::Listing& each) { return catalog::retirement_of_size(each.size.name) == nullptr; });
  return sizes;
}

workload::Labels machine_labels(const config::Cluster& cluster, const catalog::Size& size, bool spot) {
  const catalog::SizeName name = catalog::parse_size_name(size.name);
  workload::Labels labels{{std::string(capacity_label), spot ? "spot" : "on-demand"},
                          {"kubernetes.azure.com/priority", spot ? "spot" : "regular"},
                          {"kubernetes.io/arch", size.arm64 ? "arm64" : "amd64"},
                          {std::string(workload::os_label), "linux"},
                          {std::string(workload::size_label), size.name},
                          {"topology.kubernetes.io/region", cluster.location}};
  const auto set = [&](std::string_view key, const auto& value) {
    labels[fmt::format("karpenter.azure.com/sku-{}", key)] = fmt::to_string(value);
  };
  set("name", size.name);
  set("family", name.family.substr(0, 1));
  set("series", catalog::series_of(size.name));
  set("version", name.version);
  set("cpu", labels["kubernetes.azure.com/sku-cpu"] = fmt::to_string(size.vcpus));
  set("memory", labels["kubernetes.azure.com/sku-memory"] = fmt::to_string(std::lround(size.memory_gib * 1024)));
  set("networking-accelerated", size.accelerated_networking);
  set("storage-premium-capable", size.premium_io);
  set("storage-ephemeralos-maxsize", catalog::ephemeral_room(size).gib);
  const catalog::Gpus gpus = catalog::gpus_of(size);
  set("gpu-count", gpus.count);
  if (gpus.count > 0) set("gpu-manufacturer", gpus.vendor);
  if (!name.accelerator.empty()) set("gpu-name", name.accelerator);
  return labels;
}

// Whether the machine determines this label. Karpenter chooses the value of any other label that a NodePool requires.
bool follows_from_machine(std::string_view key) {
  return std::ranges::any_of(
      config::words("karpenter.azure.com/", "karpenter.sh/capacity-type", "kubernetes.azure.com/priority",
                    "kubernetes.azure.com/sku-", "kubernetes.io/arch", "kubernetes.io/os",
                    "node.kubernetes.io/instance-type", "topology.kubernetes.io/"),
      [&](std::string_view start) { return key.starts_with(start); });
}

// The NodePool's labels, with a value for each free one that suits the pod if any does.
workload::Labels chosen_labels(const workload::NodePool& pool, const workload::Pod& pod) {
  workload::Labels labels = pool.labels;
  labels["karpenter.sh/nodepool"] = pool.name;
  const std::vector<workload::Requirement> selected = pod.selected_labels();
  for (const workload::Requirement& allowed : pool.requirements) {
    if (follows_from_machine(allowed.key)) continue;
    for (const workload::Requirement& wanted : selected) {
      if (wanted.key != allowed.key) continue;
      for (const std::string& value : wanted.test == workload::Operator::In ? wanted.values : allowed.values) {
        if (accepts(allowed, &value) && accepts(wanted, &value)) labels.emplace(allowed.key, value);
      }
    }
    if (allowed.test == workload::Operator::In) labels.emplace(allowed.key, allowed.values.front());
    if (allowed.test == workload::Operator::Exists) labels.emplace(allowed.key, "any");
  }
  return labels;
}

// None if the NodePool does not allow the size.
std::optional<Provision> provision_of(const config::Cluster& cluster, const workload::NodePool& pool,
                                      const workload::Labels& chosen, const catalog::Listing& listing, bool spot) {
  workload::Labels labels = machine_labels(cluster, listing.size, spot);
  const auto allows = [&](bool of_zone) {
    return std::ranges::all_of(pool.requirements, [&](const workload::Requirement& each) {
      return !follows_from_machine(each.key) || (each.key == workload::zone_label) != of_zone ||
             accepts(each, workload::find_label(labels, each.key));
    });
  };
  if ((spot && !listing.size.spot) || !allows(false)) return std::nullopt;
  config::NodePool machines{.name = pool.name, .vm_size = listing.size.name, .mode = config::Mode::User};
  std::vector<int> zones = listing.offer.zones.value_or(catalog::Zones());
  if (zones.empty() && !allows(true)) return std::nullopt;
  if (!zones.empty()) {
    std::erase_if(zones, [&](int zone) {
      labels[std::string(workload::zone_label)] = fmt::format("{}-{}", cluster.location, zone);
      return !allows(true);
    });
    if (zones.empty()) return std::nullopt;
    labels.erase(std::string(workload::zone_label));
    machines.zones = std::move(zones);
  }
  if (spot) machines.spot.emplace();
  if (pool.image_family.starts_with("AzureLinux")) machines.os_sku = "AzureLinux";
  machines.max_pods = pool.max_pods;
  machines.os_disk.size_gib = pool.os_disk_gib.value_or(128);
  labels.insert(chosen.begin(), chosen.end());
  return Provision{std::move(machines), std::move(labels), pool.taints, {pool.name, pool.weight, pool.limits}};
}

// Every kind of node that one NodePool can make with one choice of its free labels.
class Offers {
 public:
  Offers(const config::Cluster& cluster, const catalog::Catalog& catalog, const scheduler::Roster& roster,
         std::vector<Provision> provisions)
      : provisions_(std::move(provisions)), outcome_(laid_out(cluster, catalog), roster) {
    for (const scheduler::FreshNode& fresh : outcome_.fresh) {
      holds_daemons_.push_back(std::ranges::all_of(outcome_.daemons, [&](int daemon) {
        const workload::Pod& pod = outcome_.workload(daemon).pod;
        const scheduler::Match match = scheduler::match(pod, outcome_.board.groups()[fresh.node.group], "");
        return !match.selected || !match.tolerated || !pod.hold.empty() || !pod.node_name.empty() ||
               std::ranges::contains(fresh.daemons, daemon);
      }));
    }
  }

  // Picks the cheapest for each zone, as Spot and not. Returns whether there is one.
  bool pick_for(int workload) {
    const scheduler::Filter filter(outcome_.board, workload);
    // Karpenter leaves room for the DaemonSets, but one that fits no size need not hold back the others' pods.
    const bool minds_daemons = std::ranges::contains(holds_daemons_, true);
    std::map<std::pair<int, bool>, int> cheapest;  // By zone, and whether it is Spot.
    for (const scheduler::FreshNode& fresh : outcome_.fresh) {
      const auto& [pool, zone] = outcome_.layout.sites[fresh.node.group];
      const std::pair place(zone, outcome_.layout.pools[pool].spot);
      if (cheapest.contains(place) || (minds_daemons && !holds_daemons_[fresh.node.group])) continue;
      if (!filter.obstacle_alone(fresh)) cheapest[place] = pool;
    }
    // A size without zones is a last resort.
    for (const auto& [place, pool] : cheapest) {
      if (place.first != 0 || cheapest.rbegin()->first.first == 0) picked_.insert(pool);
    }
    return !cheapest.empty();
  }

  std::string refusal_of(const workload::Pod& pod) const {
    if (provisions_.empty()) return "no size in the region meets its requirements";
    for (const workload::Taint& taint : provisions_.front().taints) {
      if (scheduler::repels(taint, pod)) return fmt::format("the pod does not tolerate the taint {}", taint);
    }
    const auto on_any = [&](const auto& test) { return std::ranges::any_of(outcome_.board.groups(), test); };
    if (!on_any([&](const scheduler::Group& each) { return scheduler::match(pod, each, "").selected; }))
      return "its requirements allow no node with the labels that the pod selects";
    if (!on_any([&](const scheduler::Group& each) { return scheduler::missing_device(pod, each).empty(); }))
      return fmt::format("its requirements allow no size with {}", scheduler::missing_device(pod, {}));
    return "no size that its requirements allow can hold the pod";
  }

  void give_picked(std::vector<Provision>& all) const {
    for (const int each : picked_) all.push_back(provisions_[each]);
  }

 private:
  Layout laid_out(const config::Cluster& cluster, const catalog::Catalog& catalog) const {
    Layout layout;
    for (const Provision& each : provisions_) add_provision(cluster, each, catalog, Estimate::Likely, layout);
    return layout;
  }

  std::vector<Provision> provisions_;
  Outcome outcome_;
  std::vector<bool> holds_daemons_;  // By group.
  std::set<int> picked_;
};

std::vector<Provision> provisions_of(const config::Cluster& cluster, const workload::NodePool& pool,
                                     const workload::Labels& chosen, std::span<const catalog::Listing> sizes) {
  std::vector<Provision> provisions;
  for (const catalog::Listing& listing : sizes) {
    for (const bool spot : {false, true}) {
      if (auto provision = provision_of(cluster, pool, chosen, listing, spot))
        provisions.push_back(std::move(*provision));
    }
  }
  return provisions;
}

}  // namespace

Provisioning plan_provisioning(const config::Cluster& cluster, const catalog::Catalog& catalog,
                               const scheduler::Roster& roster, std::span<const workload::NodePool> listed) {
  const std::vector<catalog::Listing> sizes = provisionable_sizes(cluster, catalog);
  const std::vector<workload::NodePool> pools = with_default_pools(cluster, listed);
  Provisioning plan;
  plan.refusals.resize(roster.workloads.size());
  std::vector<bool> is_served(roster.workloads.size());
  for (const workload::NodePool& pool : pools) {
    std::map<workload::Labels, std::vector<int>> by_labels;
    for (int number = 0; const workload::Workload& each : roster.workloads) {
      if (!each.is_daemon() && each.pod.hold.empty() && each.pod.node_name.empty())
        by_labels[chosen_labels(pool, each.pod)].push_back(number);
      ++number;
    }
    for (const auto& [labels, workloads] : by_labels) {
      Offers offers(cluster, catalog, roster, provisions_of(cluster, pool, labels, sizes));
      for (const int each : workloads) {
        if (offers.pick_for(each)) {
          is_served[each] = true;
        } else if (pool.weight >= 0) {
          plan.refusals[each].push_back(
              fmt::format("the NodePool {}: {}", pool.name, offers.refusal_of(roster.workloads[each].pod)));
        }
      }
      offers.give_picked(plan.provisions);
    }
  }
  for (std::size_t each = 0; each < is_served.size(); ++each) {
    if (is_served[each]) plan.refusals[each].clear();
    if (pools.empty()) plan.refusals[each] = {"defaultPools is false, and the files have no NodePool to make a node"};
  }
  return plan;
}

}  // namespace azkctl::placement
