// What is lost with an AKS cluster: Azure deletes its node group together with it.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"
#include "resources/sparing.h"

namespace azkctl::planes {
namespace {

// Each is followed by "-" and the cluster's name.
constexpr auto add_on_identities =
    config::words("aciconnectorlinux", "applicationloadbalancer", "azurekeyvaultsecretsprovider", "azurepolicy",
                  "httpapplicationrouting", "ingressapplicationgateway", "omsagent", "webapprouting");

bool is_aks_identity(const std::string& name, const std::string& cluster) {
  const auto is_it = [&](std::string_view add_on) { return name == fmt::format("{}-{}", add_on, cluster); };
  return name == cluster + "-agentpool" || (name.starts_with("ext-") && name.ends_with("-" + cluster)) ||
         std::ranges::any_of(add_on_identities, is_it);
}

// By its name, or by a tag that only its own kind has. The group's tags tell nothing: a policy may copy them onto all.
bool is_made_by_aks(const ResourceId& id, const Json& body, const ResourceId& cluster, const Json& cluster_body) {
  const std::string name = core::lower(id.name());
  const auto has_tag = [&](const char* key) { return engine::tags_of(body, engine::Mark::TopTags).contains(key); };
  const auto is_network = [&](std::string_view type) { return id.is_a(fmt::format("Microsoft.Network/{}", type)); };
  const bool is_of_a_node = has_tag("aks-managed-poolName") || has_tag("karpenter.azure.com_cluster");
  if (id.is_a(types::scale_set) || id.is_a(types::availability_set) || id.is_a(types::vm)) return is_of_a_node;
  if (id.is_a(types::identity)) return is_aks_identity(name, core::lower(cluster.name()));
  if (id.is_a(types::public_ip))
    return has_tag("aks-managed-type") || has_tag("k8s-azure-service") || name.ends_with("-appgwpip");
  if (id.is_a(types::load_balancer))
    return name == "kubernetes" || name == "kubernetes-internal" || name == "kube-apiserver";
  if (id.is_a(types::nic))
    return is_of_a_node || name.starts_with("kube-apiserver.nic.") ||
           (name.starts_with("pls-") && name.contains(".nic."));
  if (id.is_a(types::private_dns_zone)) return name.ends_with(".azmk8s.io");
  if (is_network("privateEndpoints")) return name == "kube-apiserver";
  if (is_network("privateLinkServices")) return has_tag("k8s-azure-owner-service");
  if (is_network("applicationGateways")) {
    return id == ResourceId(core::text_at(
                     cluster_body,
                     "/properties/addonProfiles/ingressApplicationGateway/config/effectiveApplicationGatewayId"));
  }
  if (id.is_a(types::vnet)) return name.starts_with("aks-vnet-");
  if (id.is_a(types::nat_gateway)) return name.starts_with("aks-nat-");
  return (id.is_a(types::security_group) || id.is_a(types::route_table)) &&
         (name.starts_with("aks-agentpool-") || name.starts_with("aks-appgateway-"));
}

std::string described_in_group(const ResourceId& id) {
  if (id.is_a(types::snapshot)) return "the snapshot " + id.name();
  if (id.is_a(types::storage_account)) return "the storage account " + id.name();
  return fmt::format("{} ({})", id.name(), id.type());
}

// So a parent comes before its children.
engine::State by_id(const std::vector<core::Document>& listed) {
  engine::State bodies;
  for (const core::Document& item : listed) bodies[ResourceId(core::text_at(*item, "/id"))] = item;
  return bodies;
}

// `machines` are AKS's own.
Result<engine::Effects> disk_losses(const std::vector<core::Document>& disks, const std::set<ResourceId>& machines,
                                    ClusterApi& api) {
  engine::Effects effects;
  if (disks.empty()) return effects;
  const auto policies = resources::reclaim_policies(api);
  if (!policies && policies.error().code == core::codes::interrupted) return std::unexpected(policies.error());
  for (const core::Document& disk : disks) {
    const ResourceId id(core::text_at(*disk, "/id"));
    const bool is_a_nodes = !core::text_at(*disk, "/properties/osType").empty() &&
                            machines.contains(ResourceId(core::text_at(*disk, "/managedBy")));
    if (is_a_nodes) continue;
    const std::string policy = policies && policies->contains(id) ? policies->at(id) : "";
    if (policy == "Delete") {
      effects.push_back({engine::Harm::Cluster, "the disk " + id.name(), id});
    } else {
      effects.push_back(
          {engine::Harm::Data,
           fmt::format("the disk {} ({})", id.name(), resources::why_retained(policies.has_value(), policy)), id});
    }
  }
  return effects;
}

// Everything in the node group that AKS did not make, but for what is in `deleted_first`. A disk goes with the cluster
// only if Kubernetes says that its volume is not retained. Where that cannot be asked, every disk is data.
Result<engine::Effects> node_group_losses(const Session& session, const ResourceId& cluster, const Json& body,
                                          ClusterApi& api, const std::set<ResourceId>& deleted_first) {
  const ResourceId group =
      cluster.subscription().child(types::group, core::text_at(body, "/properties/nodeResourceGroup"));
  // From Compute itself: the group's own list may lag behind a new disk.
  const auto disks = session.arm.list(arm::list_path(group, types::disk));
  if (!disks && disks.error().code == "AuthorizationFailed") {
    return engine::Effects{{.harm = engine::Harm::Data,
                            .what = "whatever this login may not see in " + group.name(),
                            .remedy = "get the right to read that group"}};
  }
  if (!disks) return std::unexpected(disks.error());

  engine::Effects effects;
  std::set<ResourceId> made;
  const engine::State contents = by_id(TRY(session.arm.list(arm::contents_path(group))));
  for (const auto& [id, item] : contents) {
    if (made.contains(id.parent()) || is_made_by_aks(id, *item, cluster, body)) {
      made.insert(id);
    } else if (!id.is_a(types::disk)) {
      effects.push_back({engine::Harm::Foreign, described_in_group(id), id});
    }
  }
  effects.append_range(TRY(disk_losses(*disks, made, api)));
  std::erase_if(effects, [&](const engine::Effect& effect) { return deleted_first.contains(effect.id); });
  for (engine::Effect& effect : effects) {
    effect.remedy =
        fmt::format("Azure deletes {} with the cluster, so move these resources to another group", group.name());
    if (engine::is_stopped(body) && effect.id.is_a(types::disk))
      effect.remedy += " (after `azkctl start`, Kubernetes can tell which disks have the reclaim policy Delete)";
  }
  return effects;
}

// What Azure deletes together with an AKS cluster.
Result<engine::Effects> cluster_losses(const Session& session, const engine::Resource& cluster, const Json& body,
                                       ClusterApi& api, const std::set<ResourceId>& deleted_first) {
  // Once Azure is deleting it, refusing would save nothing.
  if (body.is_null() || engine::status_of(body) == engine::Status::Deleting ||
      core::text_at(body, "/properties/nodeResourceGroup").empty())
    return engine::Effects();
  engine::Effects effects = TRY(node_group_losses(session, cluster.id, body, api, deleted_first));
  for (const core::Document& pool : TRY(session.arm.list(arm::list_path(cluster.id, types::agent_pool)))) {
    const ResourceId id(core::text_at(*pool, "/id"));
    if (engine::owner_of(*pool, engine::Mark::PropertyTags, id).identity != cluster.owner)
      effects.push_back(
          {engine::Harm::Foreign, fmt::format("the pool {} (not azkctl's)", id.name()), id, "remove it first"});
  }
  return effects;
}

}  // namespace

// The other deletions are settled by now, which matters since entries of `resources` may lie in the node group.
Result<> AksPlane::plan_destroy(Job& job, const Session& session, const blueprint::Site& site,
                                Destruction& /*found*/) const {
  engine::Step* step = job.steps.find(site.managed_cluster);
  if (step == nullptr || step->action != engine::Action::Delete) return {};
  const Json& body = body_in(job.state, step->id);
  if (engine::status_of(body) == engine::Status::Deleting) {
    step->reason = "it is being deleted, which is awaited";
    return {};
  }
  const auto deleted_first = job.steps | std::views::transform(&engine::Step::id) | std::ranges::to<std::set>();
  const std::shared_ptr<ClusterApi> api = api_of(job, session, site);
  step->reason = "with its nodes and load balancers in " + core::text_at(body, "/properties/nodeResourceGroup");
  step->effects.append_range(TRY(cluster_losses(session, step->resource, body, *api, deleted_first)));
  precede(*step, [api, deleted_first](const Work& work) -> Result<> {
    const core::Document live = TRY(work.session.arm.settle(arm::path_of(work.step.id)));
    return work.pass.admit(TRY(cluster_losses(work.session, work.step.resource, *live, *api, deleted_first)));
  });
  if (!engine::is_stopped(body)) pools::declare_departure(job, *step, {Departure::Kind::ByAzure, pools::all_nodes()});
  return {};
}

}  // namespace azkctl::planes
