#include "ops/preflight.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "blueprint/temporary_pool.h"
#include "clients/arm/api.h"
#include "job/batch_reader.h"
#include "planes/plane.h"
#include "rules/live/live.h"
#include "rules/live/replies.h"
#include "rules/machines.h"

namespace azkctl::ops {
namespace {

// One cluster's facts, while they are gathered.
struct FactCollector {
  BatchReader& reader;
  const catalog::Catalog& catalog;
  const blueprint::Site site;
  rules::Facts& facts;
  const planes::Footprint footprint = planes::plane_of(site.cluster).footprint(site);

  std::string regional_path(std::string_view provider, std::string_view list, std::string_view version) const {
    return fmt::format("{}/providers/Microsoft.{}/locations/{}/{}?api-version={}", site.subscription, provider,
                       site.cluster.location, list, version);
  }
};

void ask_about_machines(const FactCollector& collector) {
  const std::vector<rules::Machines> machines = rules::machines_of(collector.site.cluster);
  const auto is_settled = [&](const rules::Machines& each) {
    return rules::running(*collector.facts.cluster, each) != nullptr &&
           !collector.facts.cluster->overlaps.contains(each.name) && collector.catalog.size(each.vm_size);
  };
  // The list is megabytes long, and takes Azure seconds.
  if (!std::ranges::all_of(machines, is_settled)) {
    const std::string& region = collector.site.cluster.location;
    collector.reader.list(arm::skus_path(collector.site.subscription, region), [=](const Result<Documents>& items) {
      collector.facts.skus = items.and_then([&](Documents wanted) -> Result<std::vector<catalog::Sku>> {
        if (wanted.empty()) return fail("Azure lists no sizes in " + region);
        std::erase_if(wanted, [&](const core::Document& item) {
          return std::ranges::none_of(machines,
                                      std::bind_front(core::equals_ignoring_case, core::text_at(*item, "/name")),
                                      &rules::Machines::vm_size);
        });
        return catalog::read_skus(wanted, region, collector.catalog);
      });
    });
  }
  collector.reader.list(
      collector.regional_path("Compute", "usages", "2024-07-01"),
      [=](const Result<Documents>& usages) { collector.facts.quotas = usages.transform(rules::quotas_from); });
}

void ask_about_versions(const FactCollector& collector) {
  const config::Cluster& cluster = collector.site.cluster;
  const auto has_version = [](const config::NodePool& pool) { return pool.kubernetes_version.has_value(); };
  if (!collector.footprint.takes_aks_versions ||
      (!cluster.kubernetes_version && std::ranges::none_of(cluster.node_pools, has_version))) {
    return;
  }
  collector.reader.get(arm::versions_path(collector.site.subscription, cluster.location),
                       [=](const Result<core::Document>& reply) {
                         collector.facts.versions =
                             reply.transform([](const core::Document& body) { return rules::versions_from(*body); });
                       });
}

void ask_about_providers(const FactCollector& collector) {
  std::vector<std::string> names{"Microsoft.Compute", "Microsoft.Network"};
  names.insert_range(names.end(), collector.footprint.providers);
  for (const std::string& name : names) {
    const std::string path = fmt::format("{}/providers/{}?api-version=2024-11-01", collector.site.subscription, name);
    collector.reader.get(path, [=](const Result<core::Document>& reply) {
      collector.facts.providers[name] = reply.transform([](const core::Document& body) {
        const std::string state = core::text_at(*body, "/registrationState");
        return state == "Registered" || state == "Registering";
      });
    });
  }
}

void ask_about_route_table(const FactCollector& collector, const ResourceId& id) {
  if (!id.is_a(types::route_table)) return;
  collector.reader.get(arm::path_of(id), [=](const Result<core::Document>& reply) {
    collector.facts.route_tables[id.text()] =
        reply.transform([](const core::Document& body) { return rules::route_table_from(*body); });
  });
}

void take_vnet(const FactCollector& collector, const Json& body, const Documents& usages) {
  rules::LiveVnet vnet = rules::live_vnet_from(body, usages);
  vnet.name = collector.site.vnet.name();
  for (const config::Subnet& wanted : collector.site.cluster.network.subnets) {
    const auto live = vnet.subnets.find(wanted.name);
    if (live != vnet.subnets.end()) ask_about_route_table(collector, ResourceId(live->second.route_table));
  }
  collector.facts.vnet = std::move(vnet);
}

void ask_about_network(const FactCollector& collector) {
  const auto vnet = config::vnet(collector.site.cluster);
  if (!vnet || !vnet->existing) return;
  collector.facts.named_route_table = collector.site.route_table.text();
  ask_about_route_table(collector, collector.site.route_table);
  // Without its usages, a subnet's own list of addresses in use will do.
  const auto usages = std::make_shared<Documents>();
  collector.reader.list(arm::path_of(collector.site.vnet, "/usages"),
                        [=](const Result<Documents>& items) { *usages = items.value_or(Documents{}); });
  collector.reader.get(arm::path_of(collector.site.vnet), [=](const Result<core::Document>& reply) {
    if (reply) {
      take_vnet(collector, **reply, *usages);
    } else {
      collector.facts.vnet = Result<rules::LiveVnet>(std::unexpect, reply.error());
    }
  });
}

// Where roles are to be assigned: as the job says, or else wherever a new cluster would need one.
std::set<ResourceId> role_scopes(const FactCollector& collector, const Job* job) {
  const blueprint::Site& site = collector.site;
  std::set<ResourceId> scopes;
  if (job != nullptr) {
    for (const engine::Step& step : job->steps) {
      if (step.action == engine::Action::Create && step.resource.owner == site.owner &&
          step.resource.id.is_a(types::role_assignment)) {
        scopes.insert(step.resource.id.parent());
      }
    }
  } else if (!collector.facts.cluster->exists && site.cluster.manage_roles) {
    for (const blueprint::Grant& each : blueprint::written_grants(site)) scopes.insert(each.scope);
    for (const std::string& registry : site.cluster.registries) scopes.emplace(registry);
    if (site.cluster.identity.kubelet) scopes.insert(site.kubelet_identity);
    if (!site.vnet.empty()) scopes.insert(site.vnet);
    scopes.insert_range(collector.footprint.role_scopes);
  }
  return scopes;
}

// Asks for the caller's rights on the scope's group. A no is final only for the group itself and for what we create: on
// someone else's resource, the caller may hold a role of its own.
void ask_about_role_right(const FactCollector& collector, const ResourceId& scope) {
  const ResourceId group = scope.group();
  if (group.empty()) return;
  const auto vnet = config::vnet(collector.site.cluster);
  const bool is_made_here = scope.lies_within(collector.site.managed_cluster) && !collector.facts.cluster->exists;
  const bool is_final =
      scope == group || is_made_here || (vnet && !vnet->existing && scope.lies_within(collector.site.vnet));
  const std::string path = fmt::format("{}/providers/Microsoft.Authorization/permissions?api-version=2022-04-01",
                                       http::escape_path(group.text()));
  collector.reader.list(path, [=](const Result<Documents>& roles) {
    collector.facts.role_rights[(is_final ? group : scope).name()] =
        roles.and_then([&](const Documents& found) -> Result<bool> {
          if (found.empty())
            return fail("Azure reports rights only for a group that exists and in which you have a role");
          const bool granted = rules::permits(found, "Microsoft.Authorization/roleAssignments/write");
          if (granted || is_final) return granted;
          return fail(
              fmt::format("you lack this right in the group {}, so you need it on the resource itself", group.name()));
        });
  });
}

void gather(const FactCollector& collector, const Job* job) {
  ask_about_machines(collector);
  ask_about_versions(collector);
  ask_about_network(collector);
  if (!collector.facts.cluster->exists) ask_about_providers(collector);
  for (const ResourceId& scope : role_scopes(collector, job)) ask_about_role_right(collector, scope);
}

rules::ByName<rules::NodeOverlap> overlaps_in(const Job* job, const ResourceId& cluster) {
  rules::ByName<rules::NodeOverlap> overlaps;
  if (job == nullptr || !job->disruptions.contains(cluster)) return overlaps;
  for (const Disruption& each : job->disruptions.at(cluster)) {
    const int beside = each.by_temporary_pool ? each.wanted : each.surge;
    rules::NodeOverlap& overlap = overlaps[rules::name_for_rules(each.pool)];
    overlap = {std::max(overlap.beside, beside), std::max(overlap.at_most, beside + each.wanted),
               blueprint::temporary_pool_name(each.pool)};
  }
  return overlaps;
}

// A job that only deletes needs none, unless it deletes a role on which the caller's access to a cluster may depend.
bool needs_live_checks(const Job& job, std::span<const Target> targets) {
  using enum engine::Action;
  if (job.has(Refuse)) return false;
  if (job.has(Create) || job.has(Update) || job.has(Roll) || job.has(Replace)) return true;
  const auto drops_role = [](const engine::Step& step) {
    return step.action == Delete && step.id.is_a(types::role_assignment);
  };
  const auto admits_by_role = [](const Target& target) {
    return planes::plane_of(target.cluster).footprint(target.site()).admits_by_role;
  };
  return std::ranges::any_of(targets, admits_by_role) && std::ranges::any_of(job.steps, drops_role);
}

}  // namespace

Result<std::vector<core::Diagnostic>> preflight(const Session& session, std::span<const config::Cluster> clusters,
                                                std::span<const Target> targets, const catalog::Catalog& catalog,
                                                const Job* job) {
  if (job != nullptr && !needs_live_checks(*job, targets)) return {};
  BatchReader reader(session);
  std::vector<Result<engine::State>> states(job == nullptr ? targets.size() : 0);
  core::TaskGroup tasks(session.clock);
  for (std::size_t i = 0; i < states.size(); ++i)
    tasks.spawn([&, i] { states[i] = planes::plane_of(targets[i].cluster).read(session, targets[i]); });
  tasks.wait();

  std::vector<config::Cluster> settled(clusters.begin(), clusters.end());
  rules::ByName<rules::Facts> facts;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    rules::Facts& own = facts[targets[i].cluster.name];
    if (job == nullptr && !states[i]) {
      if (states[i].error().code != "AuthorizationFailed") return std::unexpected(states[i].error());
      own.cluster = std::unexpected(states[i].error());
      continue;
    }
    const engine::State& state = job != nullptr ? job->state : *states[i];
    config::Cluster& cluster = *std::ranges::find(settled, targets[i].cluster.name, &config::Cluster::name);
    const planes::Plane& plane = planes::plane_of(cluster);
    own.cluster = plane.live_cluster(targets[i].site(), state);
    own.cluster->overlaps = overlaps_in(job, targets[i].site().id);
    cluster = planes::live_target(targets[i], state).cluster;
    own.admittance = plane.admittance(session, targets[i].site(), state, job);
    gather({reader, catalog, {cluster, targets[i].subscription}, own}, job);
  }
  TRY(reader.finish());
  return rules::check_live(settled, facts, catalog);
}

}  // namespace azkctl::ops
