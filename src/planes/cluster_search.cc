#include "planes/cluster_search.h"

#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "engine/ownership.h"
#include "job/batch_reader.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

// One subscription's share.
struct SubscriptionResources {
  engine::State managed_clusters;
  std::map<std::string, engine::State> by_owner;
  std::optional<Error> gap;

  void add(const core::Document& body) {
    const ResourceId id(core::text_at(*body, "/id"));
    if (id.is_a(types::managed_cluster)) managed_clusters[id] = body;
    if (const engine::Owner owner = engine::owner_of(*body, engine::Mark::TopTags, id); !owner.identity.empty())
      by_owner[owner.identity][id] = body;
  }
};

void list_resources(BatchReader& reader, const std::string& subscription, std::initializer_list<std::string_view> types,
                    SubscriptionResources& listed) {
  for (const std::string_view type : types) {
    reader.list(arm::list_path(ResourceId::of_subscription(subscription), type),
                [&listed](const Result<Documents>& items) {
                  for (const core::Document& item : items.value_or(Documents())) listed.add(item);
                  // Without its provider, a subscription has none of that type.
                  if (!items && !listed.gap && items.error().code != "MissingSubscriptionRegistration")
                    listed.gap = items.error();
                });
  }
}

// A pool's failure does not show in its cluster's own state.
std::string state_of_aks(const Json& cluster) {
  if (engine::status_of(cluster) != engine::Status::Succeeded) return engine::state_of(cluster);
  if (engine::is_stopped(cluster)) return "Stopped";
  std::set<std::string> states;
  for (const Json& pool : core::list_at(cluster, "/properties/agentPoolProfiles"))
    states.insert(core::text_at(pool, "/provisioningState"));
  std::erase_if(states, [](const std::string& state) { return state.empty() || state == "Succeeded"; });
  return states.contains("Failed") ? "Failed" : states.empty() ? "Succeeded" : *states.begin();
}

FoundCluster found_aks(const std::string& subscription, const ResourceId& id, const core::Document& body,
                       SubscriptionResources& listed) {
  FoundCluster found{.target = {{.name = id.name(),
                                 .location = core::text_at(*body, "/location"),
                                 .resource_group = id.group().name()},
                                subscription},
                     .state = state_of_aks(*body)};
  if (auto own = listed.by_owner.extract(found.target.site().owner)) found.resources = std::move(own.mapped());
  found.is_ours = found.resources.contains(id);
  found.resources[id] = body;
  return found;
}

std::string state_of_machines(const FoundCluster& found) {
  const Json& record = blueprint::creation_record(found.target.site(), found.resources);
  if (RestoreMark::on(record).has_begun()) return "Restoring";
  for (const engine::Status status : {engine::Status::Failed, engine::Status::Deleting, engine::Status::Running}) {
    for (const auto& [id, body] : found.resources) {
      if (engine::status_of(*body) == status) return engine::state_of(*body);
    }
  }
  return record.is_null() ? "Incomplete" : core::text_at(record, marks::running_tag).empty() ? "Creating" : "Succeeded";
}

// Each has an identity of its name. Without that or a machine, what has the owner's mark is left over from a cluster.
std::optional<FoundCluster> found_machines(const std::string& subscription, const std::string& owner,
                                           engine::State resources) {
  const std::size_t slash = owner.find('/');
  FoundCluster found{.target = {{.name = owner.substr(slash + 1),
                                 .resource_group = owner.substr(0, slash),
                                 .plane = config::Plane::Kubeadm},
                                subscription},
                     .is_ours = true,
                     .resources = std::move(resources)};
  config::Cluster& cluster = found.target.cluster;
  const Json& identity = body_in(found.resources, found.target.site().identity);
  const Json& bearer = identity.is_null() ? blueprint::creation_record(found.target.site(), found.resources) : identity;
  if (bearer.is_null()) return std::nullopt;
  cluster.location = core::text_at(bearer, "/location");
  if (!core::text_at(identity, marks::management_tag).empty()) {
    cluster.plane = config::Plane::Hosted;
    cluster.control_plane.hosted.emplace();
  }
  found.state = state_of_machines(found);
  return found;
}

}  // namespace

Result<ClusterSearch> find_clusters(const Session& session, std::span<const std::string> subscriptions) {
  BatchReader reader(session);
  std::map<std::string, SubscriptionResources> all;
  for (const std::string& subscription : subscriptions)
    list_resources(reader, subscription, {types::managed_cluster, types::identity}, all[subscription]);
  TRY(reader.finish());
  for (auto& [subscription, listed] : all) {
    if (listed.by_owner.empty()) continue;
    list_resources(reader, subscription, {types::nat_gateway, types::public_ip, types::load_balancer}, listed);
    const auto has_machines = [](const auto& owned) {
      return std::ranges::none_of(owned.second,
                                  [](const auto& each) { return each.first.is_a(types::managed_cluster); });
    };
    if (std::ranges::any_of(listed.by_owner, has_machines))
      list_resources(reader, subscription, {types::scale_set, types::availability_set, types::vm}, listed);
  }
  TRY(reader.finish());

  ClusterSearch search;
  for (auto& [subscription, listed] : all) {
    if (listed.gap) search.gaps.push_back(*listed.gap);
    for (const auto& [id, body] : listed.managed_clusters)
      search.clusters.push_back(found_aks(subscription, id, body, listed));
    for (auto& [owner, resources] : listed.by_owner) {
      if (auto found = found_machines(subscription, owner, std::move(resources)))
        search.clusters.push_back(*std::move(found));
    }
  }
  return search;
}

}  // namespace azkctl::planes
