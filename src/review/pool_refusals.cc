// What is refused of a change to a cluster's pools. provider.h names the source of azurerm's part.
#include <fmt/format.h>

#include "config/defaults.h"
#include "review/provider.h"
#include "review/refusals.h"

namespace azkctl::review {
namespace {

constexpr auto temporary_argument = "temporary_name_for_rotation";

// learn.microsoft.com/azure/aks/create-node-pools#limitations
std::size_t longest_name_for(const PoolSide& pool) { return config::os(*pool.pool) == config::Os::Windows ? 6 : 12; }

bool is_pool_name(std::string_view name, std::size_t longest) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  return !name.empty() && name.size() <= longest && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

std::string free_temporary_name(const ClusterPair& cluster, const PoolPair& pool) {
  const std::string stem = is_pool_name(pool.change.name, 12) ? pool.change.name : "pool";
  for (int attempt = 1;; ++attempt) {
    const std::string end = attempt == 1 ? "tmp" : fmt::format("t{}", attempt);
    std::string name = stem.substr(0, longest_name_for(*pool.after) - end.size()) + end;
    const auto has_it = [&](const PoolPair& each) {
      return each.change.name == name || each.change.temporary_name == name;
    };
    if (std::ranges::none_of(cluster.pools, has_it) && !cluster.pools_elsewhere.contains(name)) return name;
  }
}

// The default pool's rotation is over before any other begins.
const PoolPair* earlier_with_same_temporary_name(const ClusterPair& cluster, const PoolPair& pool) {
  for (const PoolPair& each : std::span(cluster.pools.data(), &pool)) {
    if (!each.is_inline && !pool.is_inline && each.change.temporary_name == pool.change.temporary_name) return &each;
  }
  return nullptr;
}

void check_rotation(const ClusterPair& cluster, const PoolPair& pool, Refusals& refusals) {
  const PoolChange& change = pool.change;
  const std::string& name = change.temporary_name;
  const auto refuse = [&](std::string message) {
    if (!change.is_certain) return refusals.unchecked.push_back("if a value turns out to differ, " + message);
    refusals.add(*pool.after->cluster, "rotation-name", pool.after->at("temporaryName"), std::move(message),
                 fmt::format("write {} = \"{}\"", temporary_argument, free_temporary_name(cluster, pool)));
  };
  if (is_unset(pool.after->arguments[temporary_argument])) {
    refuse(fmt::format("azurerm rotates the pool {} for a new {}, and fails without {}", change.name,
                       change.causes.front().what, temporary_argument));
  } else if (name.empty()) {
    refusals.unchecked.push_back(fmt::format("the {} of {}", temporary_argument, change.address));
  } else if (!is_pool_name(name, longest_name_for(*pool.after))) {
    refuse(fmt::format("'{}' cannot name the temporary pool of {}: it takes up to {} lowercase letters and digits",
                       name, change.name, longest_name_for(*pool.after)));
  } else if (holder_of_temporary_name(cluster, pool) != nullptr || cluster.pools_elsewhere.contains(name)) {
    refuse(fmt::format("azurerm would use the pool {} as the temporary pool of {}, and delete it in the end", name,
                       change.name));
  } else if (const PoolPair* other = earlier_with_same_temporary_name(cluster, pool)) {
    refuse(fmt::format("the pools {} and {} are rotated at the same time, and each would delete the temporary pool {}",
                       other->change.name, change.name, name));
  }
}

// `ExpandDefaultNodePool` in kubernetes_nodepool.go, and the node_pool resource's Create and Update.
void check_counts(const PoolPair& pool, Refusals& refusals) {
  const PoolSide& after = *pool.after;
  if (!after.knows("autoscale") || !after.knows("count") || !after->autoscale) return;
  const auto refuse = [&](const char* key, const char* message, const char* help) {
    refusals.add(*after.cluster, "provider-refusal", after.at(key), message, help);
  };
  const hcl::Value& count = after.arguments["node_count"];
  if (after->autoscale->max == 0) {
    refuse("autoscale.max", "azurerm refuses a max_count of 0 for a running pool",
           "turn autoscaling off, with node_count = 0");
  } else if (pool.is_inline && pool.difference_in("node_count") != nullptr) {
    refuse("count", "azurerm refuses a new node_count for a default pool that autoscales",
           "remove node_count, or add it to ignore_changes; the autoscaler may have changed it");
  } else if (pool.change.action == PoolAction::Rotate && pool.change.is_certain && count.is(hcl::Kind::Number) &&
             count.number != pool.change.nodes_after) {
    refusals.add(*after.cluster, "autoscale-range", after.at("count"),
                 "the rotation creates the pool again, with a node_count outside min_count to max_count",
                 "change the range in an apply of its own first");
  }
}

void check_name_is_free(const ClusterPair& cluster, const PoolPair& pool, Refusals& refusals) {
  const PoolChange& change = pool.change;
  if (!pool.after->knows("name")) return;
  const auto refuse = [&](std::string message, std::string help) {
    refusals.add(*pool.after->cluster, "name-taken", pool.after->at("name"), std::move(message), std::move(help));
  };
  if (change.creates_first && change.former_name.empty())
    refuse(fmt::format("with create_before_destroy, the new pool needs the name {}, which the old pool still has",
                       change.name),
           "give the new pool another name");
  if (change.action != PoolAction::Create || !pool.is_azurerm()) return;
  for (const PoolPair& other : cluster.pools) {
    if (!other.before || (*other.before)->name != change.name) continue;
    refuse(fmt::format("the cluster still has a pool {}, from {}", change.name, other.before->address),
           other.after ? "give the new pool another name"
                       : "if it is the same pool, add a `moved` block; otherwise Terraform deletes it");
  }
}

void check_azapi_pool(const ClusterPair& cluster, const PoolPair& pool, Refusals& refusals) {
  const auto exists = [&](const PoolPair& each) { return each.before && (*each.before)->name == pool.change.name; };
  // github.com/microsoft/tyger/issues/121
  if (pool.is_inline && pool.after->knows("name") && std::ranges::none_of(cluster.pools, exists))
    refusals.add(*pool.after, "fixed-setting", "AKS adds no pool to a running cluster through agentPoolProfiles",
                 "make the pool an agentPools resource of its own");
  for (const Difference& each : pool.differences) {
    if (!pool.is_updated() || !is_fixed(pool, each)) continue;
    const config::ArmKey* key = config::key_at(config::ArmBody::Pool, each.pointer);
    refusals.add(*pool.after->cluster, "fixed-setting",
                 key != nullptr ? key->path_from(pool.after->path) : pool.after->path,
                 fmt::format("AKS cannot change {} of the running pool {}", each.argument, pool.change.name),
                 "add a pool with another name, or list the field in replace_triggers_refs");
  }
}

bool is_system(const std::optional<PoolSide>& side) {
  return side && (!side->knows("mode") || config::mode(*side->cluster, *side->pool) == config::Mode::System);
}

// Terraform deletes before it creates. A cluster that is made elsewhere may have pools that the plan lacks.
void check_a_system_pool_stays(const ClusterPair& cluster, Refusals& refusals) {
  const auto goes_first = [](const PoolPair& each) {
    return each.change.action >= PoolAction::Replace && !each.change.creates_first;
  };
  const auto stays = [&](const PoolPair& each) {
    return is_system(each.before) && !goes_first(each) && (!each.after || is_system(each.after));
  };
  const auto last = std::ranges::find_if(cluster.pools, is_system, &PoolPair::before);
  if (cluster.is_elsewhere() || last == cluster.pools.end() || std::ranges::any_of(cluster.pools, stays)) return;
  // If it only becomes a User pool, the rule for the planned state reports that.
  if (goes_first(*last))
    refusals.add(last->latest(), "last-system-pool",
                 fmt::format("AKS does not delete {}, the cluster's last System pool", (*last->before)->name),
                 "add another System pool in an apply of its own first");
}

}  // namespace

void check_pool_changes(const ClusterPair& cluster, Refusals& refusals) {
  for (const PoolPair& pool : cluster.pools) {
    if (!pool.after || pool.change.action == PoolAction::Keep) continue;
    if (pool.is_azurerm() && pool.is_updated()) check_counts(pool, refusals);
    if (!cluster.stays()) continue;
    if (pool.change.action == PoolAction::Rotate) check_rotation(cluster, pool, refusals);
    if (!pool.is_azurerm()) check_azapi_pool(cluster, pool, refusals);
    check_name_is_free(cluster, pool, refusals);
  }
  if (cluster.stays()) check_a_system_pool_stays(cluster, refusals);
}

}  // namespace azkctl::review
