#include "review/provider.h"

#include "base/core/text.h"
#include "config/changes.h"
#include "config/defaults.h"

namespace azkctl::review {
namespace {

using convert::Action;

// `cycleNodePoolProperties` of both resources, with azurerm 3's names. Where a version replaces the resource for one of
// them, as before 4.16 for all of a node_pool's, the plan says so, and this list is not used.
constexpr auto rotating_arguments =
    config::words("name", "vm_size", "zones", "max_pods", "os_disk_size_gb", "os_disk_type", "kubelet_disk_type",
                  "kubelet_config", "linux_os_config", "vnet_subnet_id", "pod_subnet_id", "snapshot_id", "fips_enabled",
                  "ultra_ssd_enabled", "host_encryption_enabled", "enable_host_encryption", "node_public_ip_enabled",
                  "enable_node_public_ip", "only_critical_addons_enabled");

// AKS moves a pool only among these: learn.microsoft.com/azure/aks/upgrade-os-version.
bool migrates_in_place(const Difference& os_sku) {
  const auto is_one = [](const hcl::Value& sku) {
    return sku.is(hcl::Kind::Unknown) || sku.text.starts_with("Ubuntu") || sku.text.starts_with("AzureLinux");
  };
  return is_one(os_sku.from) && is_one(os_sku.to);
}

Differences rotating_differences(const PoolPair& pool) {
  Differences found;
  if (!pool.is_azurerm() || !pool.is_updated()) return found;
  for (const std::string_view argument : rotating_arguments) {
    if (const Difference* difference = pool.difference_in(argument)) found.push_back(*difference);
  }
  if (const Difference* sku = pool.difference_in("os_sku"); sku != nullptr && !migrates_in_place(*sku))
    found.push_back(*sku);
  return found;
}

// What azkctl replaces a pool for, and AKS can do in place: learn.microsoft.com/azure/aks/enable-fips-nodes,
// use-trusted-launch and resize-node-pool.
bool is_migration(const PoolPair& pool, const Difference& difference) {
  const std::string& pointer = difference.pointer;
  if (pointer == "/properties/osSKU") return migrates_in_place(difference);
  if (pointer == "/properties/vmSize") return pool.api_version >= "2026-01-02" && pool.api_version.ends_with("preview");
  return pointer == "/properties/enableFIPS" || pointer.starts_with("/properties/securityProfile/");
}

// A field that leaves azapi's body keeps its value in Azure.
bool is_sent(bool is_azurerm, const Difference& difference) {
  return !difference.pointer.empty() && !difference.to.is(hcl::Kind::Object) &&
         (is_azurerm || !difference.to.is(hcl::Kind::Null));
}

bool reimages_pool(const PoolPair& pool, const Difference& difference) {
  if (!is_sent(pool.is_azurerm(), difference) || (is_unset(difference.from) && is_unset(difference.to))) return false;
  if (difference.pointer == "/properties/orchestratorVersion") {
    const Result<core::Version> from = core::parse_version(difference.from.text);
    const Result<core::Version> to = core::parse_version(difference.to.text);
    return !is_unset(difference.to) && (!from || !to || !to->covers(*from));
  }
  const std::optional<config::Change> known = config::change_at(config::ArmBody::Pool, difference.pointer);
  return is_migration(pool, difference) || (known && known->way == config::Way::Roll);
}

// learn.microsoft.com/azure/aks/node-disruption-policy
bool reimages_all(const ClusterPair& cluster, const Difference& difference) {
  if (!is_sent(cluster.is_azurerm(), difference)) return false;
  const std::optional<config::Change> known = config::change_at(config::ArmBody::Cluster, difference.pointer);
  if (!known || known->way != config::Way::Reimage) return false;
  return known->only_with.empty() || core::equals_ignoring_case(difference.from.text, known->only_with) ||
         core::equals_ignoring_case(difference.to.text, known->only_with);
}

// A sensitive count is in the plan, though not in the draft.
std::optional<int> count_of(const PoolSide& side) {
  if (side.knows("count")) return config::initial_count(*side.pool);
  const hcl::Value& count = side.arguments["node_count"];
  if (!count.is(hcl::Kind::Number)) return std::nullopt;
  return static_cast<int>(std::clamp(count.number, 0.0, 1000.0));
}

int nodes_before(const PoolPair& pool) { return pool.before ? count_of(*pool.before).value_or(0) : 0; }

// A pool that autoscales keeps its nodes, as far as its new range allows.
int nodes_after(const PoolPair& pool) {
  if (!pool.after) return 0;
  const config::NodePool& after = *pool.after->pool;
  const int count = count_of(*pool.after).value_or(nodes_before(pool));
  if (!after.autoscale || !pool.after->knows("autoscale")) return count;
  return std::max(std::min(count, after.autoscale->max), after.autoscale->min);
}

void set_action(PoolChange& change, PoolAction action, const Differences& differences) {
  change.action = action;
  change.is_certain = std::ranges::any_of(differences, &Difference::is_certain);
  for (const Difference& each : differences) {
    if (change.causes.empty() || !each.lies_within(change.causes.back().what)) change.causes.push_back(each.cause());
  }
}

// AKS drains a node that it reimages or scales away: learn.microsoft.com/azure/aks/upgrade-conceptual and
// scale-cluster. It drains none of a Spot pool that it upgrades (spot-node-pool), or of a pool that it deletes
// (resize-node-pool).
void predict_update(const ClusterPair& cluster, const PoolPair& pool, PoolChange& change) {
  Differences reimaging = reimaging_differences(cluster);
  for (const Difference& each : pool.differences) {
    if (pool.is_updated() && reimages_pool(pool, each)) reimaging.push_back(each);
  }
  if (const Differences rotating = rotating_differences(pool); !rotating.empty()) {
    set_action(change, PoolAction::Rotate, rotating);
    change.temporary_name = open_text(pool.after->arguments["temporary_name_for_rotation"]);
    // A rotation that failed halfway has left the temporary pool in the place of the default one.
    change.creates_first = !change.former_name.empty() && change.former_name == change.temporary_name;
    if (change.creates_first) change.action = PoolAction::Replace;
  } else if (!reimaging.empty()) {
    set_action(change, PoolAction::Reimage, reimaging);
    change.is_drained = !(*pool.before)->spot;
  } else if (change.nodes_after != change.nodes_before) {
    change.is_drained = change.nodes_after < change.nodes_before;
    change.action = change.is_drained ? PoolAction::ScaleDown : PoolAction::ScaleUp;
  } else if (pool.is_updated() && !pool.differences.empty()) {
    change.action = PoolAction::Update;
  }
}

PoolChange change_of(const ClusterPair& cluster, const PoolPair& pool) {
  PoolChange change{
      .address = pool.latest().address,
      .name = pool.latest()->name,
      .nodes_before = nodes_before(pool),
      .nodes_after = nodes_after(pool),
      .is_counted = (!pool.before || pool.before->knows("count")) && (!pool.after || pool.after->knows("count"))};
  if (pool.before && pool.after && (*pool.before)->name != change.name) change.former_name = (*pool.before)->name;
  if (!pool.before) {
    change.action = PoolAction::Create;
  } else if (!cluster.stays()) {
    change.action = pool.after ? PoolAction::Replace : PoolAction::Delete;
    change.creates_first = cluster.planned.action == Action::CreateThenDelete;
  } else if (!pool.after && pool.is_inline) {
    change.nodes_after = change.nodes_before;  // Only a request of its own deletes a pool.
  } else if (!pool.after || is_replacement(pool.planned.action)) {
    change.action = pool.after ? PoolAction::Replace : PoolAction::Delete;
    change.creates_first = pool.planned.action == Action::CreateThenDelete;
    change.causes = causes_of(pool.planned, pool.differences);
  } else {
    predict_update(cluster, pool, change);
  }
  return change;
}

}  // namespace

void predict_pool_changes(ClusterPair& cluster) {
  for (PoolPair& pool : cluster.pools) pool.change = change_of(cluster, pool);
}

Differences reimaging_differences(const ClusterPair& cluster) {
  Differences found;
  for (const Difference& each : cluster.differences) {
    if (cluster.is_updated() && reimages_all(cluster, each)) found.push_back(each);
  }
  return found;
}

std::optional<Upgrade> upgrade_of(const PoolPair& pool) {
  const auto found = std::ranges::find(pool.differences, "/properties/orchestratorVersion", &Difference::pointer);
  if (!pool.is_updated() || found == pool.differences.end()) return std::nullopt;
  const Result<core::Version> from = core::parse_version(open_text(found->from));
  const Result<core::Version> to = core::parse_version(open_text(found->to));
  if (!from || !to || to->covers(*from)) return std::nullopt;
  return Upgrade{*from, *to};
}

const PoolPair* holder_of_temporary_name(const ClusterPair& cluster, const PoolPair& pool) {
  if (pool.change.temporary_name.empty()) return nullptr;
  const auto holder = std::ranges::find_if(cluster.pools, [&](const PoolPair& each) {
    return each.after && (*each.after)->name == pool.change.temporary_name;
  });
  return holder != cluster.pools.end() ? &*holder : nullptr;
}

bool is_fixed(const PoolPair& pool, const Difference& difference) {
  if (pool.is_azurerm() || !is_sent(false, difference) || !difference.is_certain || is_migration(pool, difference))
    return false;
  // Where the body had none, the new value may be the one that Azure chose.
  if (difference.from.is(hcl::Kind::Null) ||
      (difference.to.is(hcl::Kind::Text) && core::equals_ignoring_case(difference.from.text, difference.to.text)))
    return false;
  const std::optional<config::Change> known = config::change_at(config::ArmBody::Pool, difference.pointer);
  return known && known->way == config::Way::Replace;
}

}  // namespace azkctl::review
