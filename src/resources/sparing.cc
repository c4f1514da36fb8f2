#include "resources/sparing.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "blueprint/claims.h"
#include "blueprint/machines/backups.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "engine/receipt.h"
#include "resources/data_types.h"
#include "resources/foreign_use.h"
#include "resources/owned.h"

namespace azkctl::resources {
namespace {

// What Azure puts into every server.
constexpr auto system_databases = config::words("azure_maintenance", "azure_sys", "information_schema", "master",
                                                "mysql", "performance_schema", "postgres", "sys");

// The cluster's resources, by which a run tells them from other people's children within them.
struct Inventory {
  std::vector<engine::Resource> owned;
  engine::State state;

  bool has(const ResourceId& id) const { return std::ranges::contains(owned, id, &engine::Resource::id); }

  bool lies_in_ours(const ResourceId& id) const {
    return std::ranges::any_of(owned, [&](const engine::Resource& outer) {
      return outer.id.is_a(types::group) ? id.parent() == outer.id : id.parent().lies_within(outer.id);
    });
  }

  // The DNS records that Azure writes and deletes itself: the zone's own, and those of a VM, or of a private cluster or
  // endpoint of ours.
  bool is_kept_by_azure(const ResourceId& record, const Json& body) const {
    const std::string kind = core::lower(record.type());
    if (kind.ends_with("/soa") || (kind.ends_with("/ns") && record.name() == "@")) return true;
    const std::string creator = core::text_at(body, "/properties/metadata/creator");
    const std::string name = fmt::format("{}.{}", record.name(), record.parent().name());
    return core::flag_at(body, "/properties/isAutoRegistered") ||
           std::ranges::any_of(owned, [&](const engine::Resource& each) {
             return core::contains_ignoring_case(creator, fmt::format("private endpoint {} ", each.id.name())) ||
                    core::equals_ignoring_case(core::text_at(body_in(state, each.id), "/properties/privateFQDN"), name);
           });
  }

  // AKS links a private cluster's zone to the cluster's VNet.
  bool is_made_by_aks(const Json& link) const {
    const ResourceId vnet(core::text_at(link, "/properties/virtualNetwork/id"));
    return std::ranges::any_of(owned, [&](const engine::Resource& each) {
      const Json& cluster = body_in(state, each.id);
      return each.id.is_a(types::managed_cluster) && mentions(cluster, vnet) &&
             mentions(cluster, ResourceId(core::text_at(link, "/id")).parent());
    });
  }

  bool is_foreign(const ResourceId& child, const Json& body) const {
    const std::string type = core::lower(child.type());
    if (type.ends_with("/databases") && std::ranges::contains(system_databases, child.name())) return false;
    if (type.ends_with("/virtualnetworklinks") && is_made_by_aks(body)) return false;
    if (child.name() == marks::backup_container && child.is_a(types::blob_container) &&
        blueprint::is_backup_account(blueprint::account_of(child)))
      return false;
    if (child.name() == marks::backup_credential && child.is_a(types::federated_credential)) return false;
    return !has(child) && !(type.contains("dnszones/") && is_kept_by_azure(child, body));
  }
};

Result<engine::Effects> foreign_children(const Session& session, const Inventory& ours,
                                         const engine::Resource& resource) {
  const std::string_view version =
      resource.api_version.empty() ? arm::version_of(resource.id.type()) : resource.api_version;
  engine::Effects effects;
  for (const std::string_view collection : collections_within(resource.id)) {
    const auto children = session.arm.list(
        fmt::format("{}/{}?api-version={}", http::escape_path(resource.id.text()), collection, http::escape(version)));
    if (session.stop.stop_requested()) return core::interrupted();
    if (!children && holds_no_data(resource.id))
      effects.push_back({engine::Harm::Data, fmt::format("whatever is in {} (it cannot be listed)", resource.label)});
    for (const core::Document& child : children.value_or(std::vector<core::Document>())) {
      const ResourceId id(core::text_at(*child, "/id"));
      const std::string type = id.type();
      if (ours.is_foreign(id, *child))
        effects.push_back({engine::Harm::Foreign, fmt::format("{} {}", type.substr(type.rfind('/') + 1), id.name())});
    }
  }
  return effects;
}

// A claim records only an id. Outside our own resources, someone else may have made a resource with that id since.
bool may_be_foreign(const Inventory& ours, const engine::Resource& resource, const Json& live) {
  return resource.mark == engine::Mark::Claim && !resource.api_version.empty() && !ours.lies_in_ours(resource.id) &&
         (resource.noted.creation_stamp.empty() || engine::creation_stamp_of(resource, live).empty());
}

// A new identity of the same name would be another principal, so such a cluster could not be mended by making one.
Result<engine::Effects> foreign_sign_ins(const Session& session, const Inventory& ours, IdentityUsers& users,
                                         const ResourceId& identity, const Json& live) {
  engine::Effects effects;
  for (const ResourceId& cluster :
       TRY(users.of(core::text_at(live, "/properties/principalId"), session, identity.subscription()))) {
    if (!ours.has(cluster)) effects.push_back({engine::Harm::Foreign, "the sign-in of the cluster " + cluster.name()});
  }
  return effects;
}

Result<engine::Effects> losses_with(const Session& session, const Inventory& ours, IdentityUsers& users,
                                    const engine::Resource& resource, const Json& live, bool destroys) {
  engine::Effects effects{effect_of_deleting(resource, live)};
  if (live.is_null()) return effects;
  engine::Effect& itself = effects.front();
  const bool is_the_clusters =
      resource.id.parent().is_a(types::managed_cluster) || blueprint::is_backup_account(resource.id);
  if (itself.loses_data() && destroys && is_the_clusters) itself.harm = engine::Harm::Cluster;
  if (!itself.loses_data() && may_be_foreign(ours, resource, live))
    itself = {engine::Harm::Data, resource.label + " (it may be someone else's resource with the same name)",
              resource.id};
  effects.append_range(TRY(foreign_children(session, ours, resource)));
  if (resource.id.is_a(types::identity))
    effects.append_range(TRY(foreign_sign_ins(session, ours, users, resource.id, live)));
  return effects;
}

bool is_looked_into(const engine::Resource& resource) {
  return !resource.api_version.empty() ||
         (!collections_within(resource.id).empty() && !blueprint::only_holds_claims(resource.id));
}

// These are always deleted, even if a resource that stays refers to them.
bool is_part_of_the_cluster(const engine::Resource& resource) {
  const auto is_a = [&](std::string_view type) { return resource.id.is_a(type); };
  return resource.api_version.empty() &&
         std::ranges::any_of(std::array{types::managed_cluster, types::agent_pool, types::vm, types::scale_set,
                                        types::availability_set, types::nic, types::load_balancer},
                             is_a);
}

// Whether `other` must stay if `kept` does. If `other` comes earlier in the order of deletion, it uses `kept`, so a
// mention of it in `kept` is only a back-reference.
bool stays_with(const Job& job, const engine::Resource& kept, bool is_kept_whole, const engine::Resource& other,
                bool comes_later) {
  if (is_part_of_the_cluster(other) || other.id.is_a(types::role_assignment)) return false;
  if (other.id.lies_within(kept.id)) {
    const bool ties_it_to_the_cluster = core::lower(other.id.type()).ends_with("/virtualnetworklinks") ||
                                        (other.id.is_a(types::federated_credential) && other.api_version.empty());
    return is_kept_whole && !ties_it_to_the_cluster;
  }
  if (kept.id.is_a(types::flux_configuration) && other.id.is_a(types::cluster_extension)) return true;
  return other.id == kept.holder || kept.id.lies_within(other.id) ||
         (comes_later && mentions(body_in(job.state, kept.id), other.id));
}

// Empty if nothing about the resource itself keeps it.
std::string why_it_stays(const Job& job, const engine::Step& step, const std::vector<engine::Resource>& owned) {
  if (const std::string user = foreign_user_of(job.state, step.id, owned); !user.empty())
    return fmt::format("{} stays: {} uses it", step.resource.label, user);
  if (job.consent.deletes_data || std::ranges::none_of(step.effects, &engine::Effect::loses_data)) return {};
  std::vector<std::string> within;
  for (const engine::Effect& effect : step.effects | std::views::drop(1)) within.push_back(effect.what);
  const engine::Effect& itself = step.effects.front();
  return fmt::format("{} stays without --delete-data: it {}", itself.what,
                     within.empty() ? "may hold data" : "holds " + core::join(within, ", "));
}

void keep_what_is_needed(Job& job, const std::vector<engine::Resource>& owned) {
  const auto goes = [&](const engine::Resource& each) {
    const engine::Step* step = job.steps.find(each.id);
    return step != nullptr && step->action == engine::Action::Delete;
  };
  std::vector<std::size_t> staying;
  for (std::size_t i = 0; i < owned.size(); ++i) {
    if (!goes(owned[i])) continue;
    const std::string reason = why_it_stays(job, job.steps.at(owned[i].id), owned);
    if (reason.empty()) continue;
    staying.push_back(i);
    const engine::ClusterScope scope(job, owned[i].owner);
    job.notes.add(reason);
  }
  const std::size_t kept_whole = staying.size();
  for (std::size_t next = 0; next < staying.size(); ++next) {
    const std::size_t kept = staying[next];
    const bool is_kept_whole = next < kept_whole;
    for (std::size_t i = 0; i < owned.size(); ++i) {
      const bool comes_later = i > kept;
      if (std::ranges::contains(staying, i) || !stays_with(job, owned[kept], is_kept_whole, owned[i], comes_later) ||
          !goes(owned[i]))
        continue;
      staying.push_back(i);
      job.notes.add(fmt::format("{} stays with {}", owned[i].label, owned[kept].label));
    }
  }
  job.steps.erase_if([&](const engine::Step& step) {
    return std::ranges::any_of(staying, [&](std::size_t i) { return step.id == owned[i].id; });
  });
}

}  // namespace

Result<> spare_data(Job& job, const Session& session, const std::vector<engine::Resource>& owned,
                    IdentityUsers& users_now) {
  std::shared_ptr<const Inventory> ours;
  const auto users_later = std::make_shared<IdentityUsers>();
  const bool destroys = job.consent.destroys;
  for (const engine::Resource& resource : owned | std::views::filter(is_looked_into)) {
    engine::Step* step = job.steps.find(resource.id);
    if (step == nullptr || step->action != engine::Action::Delete) continue;
    if (!ours) ours = std::make_shared<Inventory>(owned, job.state);
    step->effects = TRY(losses_with(session, *ours, users_now, resource, body_in(job.state, resource.id), destroys));
    precede(*step, [ours, users_later, destroys](const Work& work) -> Result<> {
      const engine::Resource& deleted = work.step.resource;
      const core::Document live = TRY(work.session.arm.settle(arm::path_of(deleted), deleted.noted.resting_state));
      return work.pass.admit(TRY(losses_with(work.session, *ours, *users_later, deleted, *live, destroys)));
    });
  }
  keep_what_is_needed(job, owned);
  guard_routes_and_rules(job, owned);
  return {};
}

Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api) {
  const kube::Client client = TRY(api.client());
  const Json volumes = TRY(client.list("/api/v1/persistentvolumes"));
  std::map<ResourceId, std::string> policies;
  for (const Json& volume : volumes) {
    for (const char* pointer : {"/spec/csi/volumeHandle", "/spec/azureDisk/diskURI"}) {
      std::string& policy = policies[ResourceId(core::text_at(volume, pointer))];
      const bool is_of_datastore =
          !core::at(volume, marks::datastore_volume_pointer).is_null() && core::at(volume, "/status/phase") == "Bound";
      if (policy != "Retain")
        policy = is_of_datastore ? "Delete" : core::text_at(volume, "/spec/persistentVolumeReclaimPolicy");
    }
  }
  return policies;
}

std::string_view why_retained(bool asked, const std::string& policy) {
  if (!asked) return "its reclaim policy cannot be read from Kubernetes";
  return policy.empty() ? "no PersistentVolume uses it" : "its volume is retained";
}

}  // namespace azkctl::resources
