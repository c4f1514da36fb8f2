#include "review/pairs.h"

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "convert/terraform/azapi.h"

namespace azkctl::review {
namespace {

using convert::Action;
using convert::Instance;

// "TYPE@VERSION". Empty for azurerm.
std::string_view azapi_type(const Instance& resource) {
  return resource.type.starts_with("azapi_") ? std::string_view(resource.written["type"].text) : "";
}

std::string api_version_of(const Instance& resource) {
  return std::string(core::split(azapi_type(resource), '@').back());
}

bool is_cluster(const Instance& resource) {
  if (resource.is_data) return false;
  if (resource.type == "azapi_resource")
    return core::equals_ignoring_case(core::split(azapi_type(resource), '@').front(), types::managed_cluster);
  return resource.type == "azurerm_kubernetes_cluster" || resource.type == "azurerm_kubernetes_automatic_cluster";
}

bool may_change_nodes(const Instance& resource) {
  const std::string_view type = core::split(azapi_type(resource), '@').front();
  return !resource.is_data && (resource.type == "azurerm_kubernetes_cluster_node_pool" ||
                               core::equals_ignoring_case(type, types::managed_cluster) ||
                               core::equals_ignoring_case(type, types::agent_pool));
}

const hcl::Value& cluster_id_in(const Instance& pool) {
  return pool.written[azapi_type(pool).empty() ? "kubernetes_cluster_id" : "parent_id"];
}

// With azapi's body in one form, however it is written.
hcl::Value arguments_of(const Instance& resource) {
  if (azapi_type(resource).empty()) return resource.written;
  hcl::Entries arguments = resource.written.entries();
  arguments["body"] = convert::azapi_body(resource).value;
  return hcl::object(std::move(arguments));
}

hcl::Value inline_arguments(const Instance& cluster, const std::string& pool) {
  if (azapi_type(cluster).empty()) {
    const hcl::Items& blocks = cluster.written["default_node_pool"].items();
    return blocks.empty() ? hcl::Value() : blocks.front();
  }
  const hcl::Value body = convert::azapi_body(cluster).value;
  for (const hcl::Value& profile : body["properties"]["agentPoolProfiles"].items()) {
    if (profile["name"].text == pool) return profile;
  }
  return {};
}

class Pairing {
 public:
  explicit Pairing(const convert::Shown& shown) {
    for (const convert::ResourceChange& change : shown.changes) planned_[change.address] = &change;
  }

  // First the side before.
  void add_side(const convert::Configuration& configuration, const convert::InPlace& drafts, bool is_before) {
    resources_.clear();
    subnets_.clear();
    for (const Instance& each : configuration.instances) {
      resources_[each.address] = &each;
      if (each.type == "azurerm_subnet") subnets_[each.written["id"].text] = &each;
      if (each.type == "azurerm_kubernetes_cluster" && each.is_data) read_clusters_[each.written["id"].text] = &each;
      if (may_change_nodes(each) && planned_of(each.address).action != Action::Keep) changed_.insert(each.address);
      if (!is_cluster(each)) continue;
      ClusterPair& pair = cluster_at(each.address, each.address);
      (is_before ? pair.old_resource : pair.new_resource) = &each;
      if (is_before) pair.id = each.written["id"];
    }
    for (const auto& [address, cluster] : std::views::zip(drafts.addresses, drafts.file.clusters))
      add_cluster(address, cluster, is_before);
  }

  Pairs finish() && {
    for (ClusterPair& pair : clusters_) {
      if (pair.old_resource != nullptr && pair.new_resource != nullptr) {
        const hcl::Value from = arguments_of(*pair.old_resource);
        const hcl::Value to = arguments_of(*pair.new_resource);
        pair.differences =
            pair.is_azurerm() ? azurerm_differences(from, to, config::ArmBody::Cluster) : azapi_differences(from, to);
      }
      for (PoolPair& pool : pair.pools) compare_sides(pool);
    }
    std::erase_if(changed_, [&](const std::string& address) { return read_.contains(address); });
    return {std::move(clusters_), {changed_.begin(), changed_.end()}};
  }

 private:
  convert::ResourceChange planned_of(const std::string& address) const {
    const auto found = planned_.find(address);
    return found != planned_.end() ? *found->second : convert::ResourceChange{address};
  }

  ClusterPair& cluster_at(const std::string& key, const std::string& address) {
    const auto [place, is_new] = places_.try_emplace(key, clusters_.size());
    if (is_new) clusters_.push_back({.address = address, .planned = planned_of(address)});
    return clusters_[place->second];
  }

  // Null if there is none.
  const Instance* resource_around(std::string_view address) const {
    while (!resources_.contains(address) && address.contains('.')) address = address.substr(0, address.rfind('.'));
    const auto found = resources_.find(address);
    return found != resources_.end() ? found->second : nullptr;
  }

  std::optional<core::Cidr> range_of_subnet(const hcl::Value& id) const {
    const auto known = subnets_.find(id.text);
    const Instance* subnet = id.is_reference           ? resource_around(id.text)
                             : known != subnets_.end() ? known->second
                                                       : nullptr;
    if (subnet == nullptr || id.text.empty() || subnet->written["address_prefixes"].items().size() != 1)
      return std::nullopt;
    const Result<core::Cidr> range = core::parse_cidr(open_text(subnet->written["address_prefixes"].items().front()));
    return range ? std::optional(*range) : std::nullopt;
  }

  std::set<std::string> pools_listed_for(const hcl::Value& cluster_id) const {
    std::set<std::string> names;
    const auto read = read_clusters_.find(cluster_id.text);
    if (read == read_clusters_.end()) return names;
    for (const hcl::Value& profile : read->second->written["agent_pool_profile"].items())
      names.insert(profile["name"].text);
    return names;
  }

  void add_cluster(const std::string& address, const config::Cluster& cluster, bool is_before) {
    std::vector<std::pair<const Instance*, PoolSide>> pools;
    for (std::size_t i = 0; const config::NodePool& pool : cluster.node_pools) {
      const std::string path = config::item_path("spec.nodePools", i++);
      const std::string written_at = cluster.source.translation->address_of(path);
      const Instance* resource = resource_around(written_at);
      if (resource == nullptr) continue;
      const bool is_inline = resource->address == address;
      pools.emplace_back(resource,
                         PoolSide{&cluster, &pool, path, is_inline ? written_at : resource->address,
                                  is_inline ? inline_arguments(*resource, pool.name) : arguments_of(*resource)});
    }
    // A cluster that is made elsewhere is known by the id that its pools name.
    const bool is_elsewhere = !resources_.contains(address) && !pools.empty();
    const hcl::Value id = is_elsewhere ? cluster_id_in(*pools.front().first) : hcl::Value();
    ClusterPair& pair = cluster_at(is_elsewhere ? core::lower(id.text) : address, address);
    if (is_elsewhere)
      std::tie(pair.id, pair.address, pair.pools_elsewhere) = std::tuple(id, address, pools_listed_for(id));
    (is_before ? pair.before : pair.after) = &cluster;
    read_.insert(address);
    for (auto& [resource, side] : pools) add_pool(pair, *resource, std::move(side), is_before);
  }

  void add_pool(ClusterPair& cluster, const Instance& resource, PoolSide side, bool is_before) {
    const bool is_inline = resource.address == cluster.address;
    side.subnet_range = range_of_subnet(side.arguments["vnet_subnet_id"]);
    const auto is_the_same = [&](const PoolPair& each) {
      return !is_before && !each.after && each.planned.address == resource.address &&
             (!is_inline || each.is_azurerm() || (*each.before)->name == side->name);
    };
    const auto found = std::ranges::find_if(cluster.pools, is_the_same);
    PoolPair& pool = found != cluster.pools.end() ? *found : cluster.pools.emplace_back();
    pool.is_inline = is_inline;
    pool.api_version = api_version_of(resource);
    pool.planned = planned_of(resource.address);
    (is_before ? pool.before : pool.after) = std::move(side);
    read_.insert(resource.address);
  }

  // An id that is not known yet still ends in its resource's name.
  bool is_another_id(const Difference& difference) const {
    const std::string_view reference = difference.to.text;
    const Instance* target =
        difference.to.is_reference && reference.ends_with(".id") ? resource_around(reference) : nullptr;
    if (target == nullptr || !target->written["name"].is(hcl::Kind::Text)) return false;
    return !core::equals_ignoring_case(target->written["name"].text, ResourceId(difference.from.text).name());
  }

  void compare_sides(PoolPair& pool) const {
    if (!pool.before || !pool.after) return;
    const hcl::Value& from = pool.before->arguments;
    const hcl::Value& to = pool.after->arguments;
    pool.differences = pool.is_azurerm() ? azurerm_differences(from, to, config::ArmBody::Pool)
                                         : azapi_differences(from, to, pool.is_inline ? "" : "body");
    for (Difference& each : pool.differences) each.is_certain |= is_another_id(each);
  }

  std::map<std::string_view, const convert::ResourceChange*> planned_;
  std::map<std::string_view, const Instance*> resources_;                         // Of the side at hand.
  std::map<std::string, const Instance*, core::LessIgnoringCase> subnets_;        // Likewise, by their ids.
  std::map<std::string, const Instance*, core::LessIgnoringCase> read_clusters_;  // The data sources, by their ids.
  std::map<std::string, std::size_t> places_;                                     // In `clusters_`.
  std::vector<ClusterPair> clusters_;
  std::set<std::string> changed_;
  std::set<std::string> read_;
};

}  // namespace

const Difference* PoolPair::difference_in(std::string_view argument) const {
  const auto found = std::ranges::find_if(differences, [&](const auto& each) { return each.lies_within(argument); });
  return found != differences.end() ? &*found : nullptr;
}

bool ClusterPair::is_azurerm() const {
  const Instance* resource = new_resource != nullptr ? new_resource : old_resource;
  return resource == nullptr || azapi_type(*resource).empty();
}

std::optional<core::Version> ClusterPair::running_version() const {
  if (old_resource == nullptr || before == nullptr || !before->kubernetes_version) return std::nullopt;
  return core::parse_version(open_text(old_resource->written["current_kubernetes_version"]))
      .value_or(*before->kubernetes_version);
}

// It may also come from an azapi_update_resource, while the cluster's own resource is kept.
std::optional<Upgrade> ClusterPair::upgrade() const {
  const std::optional<core::Version> running = running_version();
  if (!stays() || !running || after == nullptr || !after->kubernetes_version) return std::nullopt;
  const core::Version& wanted = *after->kubernetes_version;
  if (wanted == before->kubernetes_version || wanted.covers(*running)) return std::nullopt;
  return Upgrade{*running, wanted};
}

Pairs pair_up(const Plan& plan) {
  Pairing pairing(plan.shown);
  pairing.add_side(plan.shown.before, plan.before, true);
  pairing.add_side(plan.shown.after, plan.after, false);
  return std::move(pairing).finish();
}

bool is_replacement(Action action) { return action == Action::DeleteThenCreate || action == Action::CreateThenDelete; }

}  // namespace azkctl::review
