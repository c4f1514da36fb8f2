#include "convert/export/export.h"

#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/claims.h"
#include "blueprint/grants.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/tenant.h"
#include "blueprint/roles.h"
#include "config/defaults.h"
#include "config/tenants.h"
#include "convert/draft.h"
#include "engine/ownership.h"
#include "rules/neighbours.h"

namespace azkctl::convert {
namespace {

void strip_marks(Json& holder) {
  if (!core::at(holder, "/tags").is_object()) return;
  std::erase_if(holder["tags"].get_ref<Json::object_t&>(),
                [](const auto& tag) { return tag.first.starts_with(marks::tag_prefix); });
  if (holder["tags"].empty()) holder.erase("tags");
}

// A default never moves a live cluster, and Terraform must not either.
void adopt_live_values(engine::Resource& resource, const Json& live) {
  for (engine::Field& field : resource.fields) {
    const Json& value = core::at(live, field.pointer);
    const bool is_loose = field.update_policy == engine::UpdatePolicy::AtCreation ||
                          field.update_policy == engine::UpdatePolicy::Fallback;
    const bool is_plain = !value.is_structured() || field.value->is_null();
    const bool differs =
        !value.is_string() || !core::equals_ignoring_case(value.get<std::string>(), core::text_at(*field.value, ""));
    if (!is_loose || value.is_null() || !is_plain || !differs) continue;
    field.value = value;
    field.generated = engine::Generated::No;
  }
}

}  // namespace

void settle_tenant_networks(std::vector<config::Cluster>& clusters) {
  for (config::Cluster& tenant : clusters) {
    const auto management =
        std::ranges::find_if(clusters, [&](const config::Cluster& each) { return config::hosts(each, tenant); });
    if (management == clusters.end()) continue;
    if (!config::vnet(*management)) management->network.vnet.emplace();
    if (!tenant.network.vnet)
      blueprint::use_vnet(tenant, blueprint::Site(*management, std::string(any_subscription)).vnet);
    const std::optional<core::Cidr> vnet_range = config::vnet(*management)->cidr;
    if (!vnet_range) continue;
    std::vector<core::Cidr> taken{*config::pod_cidr(tenant), config::service_cidr(tenant)};
    for (const config::Cluster& other : clusters) {
      for (const rules::KnownSubnet& subnet : rules::new_subnets(other)) taken.push_back(subnet.cidr);
    }
    const auto range = rules::KnownVnet().free_range(*vnet_range, config::tenant_subnet_prefix, taken);
    if (range && tenant.network.subnets.empty()) tenant.network.subnets = {{config::subnets(tenant)[0].name, range}};
    if (std::ranges::all_of(tenant.network.subnets, [](const config::Subnet& each) { return each.cidr.has_value(); }))
      blueprint::close_ranges(tenant, {*vnet_range});
  }
}

Result<Subject> subject_of(const config::Cluster& cluster, blueprint::Inputs inputs,
                           const std::vector<Subject>& earlier) {
  inputs.subscription = cluster.subscription.value_or(std::string(any_subscription));
  Subject subject{cluster, inputs.subscription, inputs.ssh_public_key};
  for (const blueprint::Grant& assignment : blueprint::written_grants({cluster, inputs.subscription})) {
    if (blueprint::known_role_guid(assignment.role)) continue;
    subject.role_names[inputs.role_guids[assignment.role] = pki::name_uuid(assignment.role)] = assignment.role;
  }
  if (cluster.plane == config::Plane::Hosted && cluster.network.vnet && cluster.network.subnets.empty())
    return fail(fmt::format("only Azure knows which range is free for the workers of {}", cluster.name),
                "write a subnet with its cidr under network.subnets");
  subject.graph = TRY(blueprint::build(cluster, inputs));
  if (!cluster.manage_roles)
    std::erase_if(subject.graph, [](const engine::Resource& each) { return each.id.is_a(types::role_assignment); });
  for (engine::Resource& resource : subject.graph) {
    const auto makes_it = [&](const engine::Resource& other) {
      return other.id == resource.id && other.ownership != engine::Ownership::Borrowed;
    };
    if (std::ranges::any_of(earlier, [&](const Subject& each) { return std::ranges::any_of(each.graph, makes_it); }))
      resource.ownership = engine::Ownership::Borrowed;
  }
  return subject;
}

void take_live(Subject& subject, const engine::Plan& plan, const engine::State& state) {
  const std::string owner = blueprint::Site(subject.cluster, subject.subscription).owner;
  subject.cluster.subscription = subject.subscription;
  for (const engine::Step& step : plan.steps) {
    if (step.resource.owner != owner || !state.contains(step.id)) continue;
    if (!subject.cluster.manage_roles && step.id.is_a(types::role_assignment)) continue;
    engine::Resource& resource = subject.graph.emplace_back(step.resource);
    const Json& live = engine::body_in(state, step.id);
    subject.live[resource.id] = live;
    adopt_live_values(resource, live);
    if (resource.id.is_a(types::group) && engine::owner_of(live, resource.mark, resource.id).identity != owner)
      resource.ownership = engine::Ownership::Borrowed;
  }
}

std::vector<std::string> export_notes(const config::Cluster& cluster) {
  std::vector<std::string> notes;
  if (cluster.plane != config::Plane::Aks) {
    notes.push_back(fmt::format(
        "The bootstrap is not included: the machines install Kubernetes, but nothing {} or joins them to it.",
        cluster.plane == config::Plane::Kubeadm ? "runs `kubeadm init`" : "makes the hosted control plane"));
    if (const auto& hosted = cluster.control_plane.hosted; hosted && hosted->closed_ranges.empty())
      notes.emplace_back(
          "The rules that keep a tenant from its neighbors are not included: only Azure knows their ranges.");
    if (config::has_backups(cluster)) notes.emplace_back("Backups are not included, nor the storage account for them.");
    notes.emplace_back(
        "The built-in add-ons are not included: the pod network, the cloud controller, the disk driver and the "
        "autoscaler.");
  }
  if (cluster.deletion_protection)
    notes.emplace_back(
        "deletionProtection's tag is not included: only azkctl honours it. In Terraform, an AKS cluster gets "
        "prevent_destroy.");
  const config::Aks& aks = cluster.control_plane.aks;
  if ((aks.features.monitoring && aks.features.monitoring->container_insights) ||
      (aks.prometheus && aks.prometheus->workspace))
    notes.emplace_back(
        "Check the data collection rule's location: it must be the workspace's, and offline it is taken to be the "
        "cluster's.");
  if (!cluster.manage_roles) notes.emplace_back("Role assignments are not included: manageRoles is false.");
  if (cluster.workload_identities && !cluster.workload_identities->empty())
    notes.emplace_back("The service accounts of workloadIdentities are not included: they live in Kubernetes.");
  std::vector<std::string> addons;
  for (const config::Addon& addon : cluster.addons) {
    if (addon.enabled) addons.push_back(addon.name);
  }
  notes.push_back(fmt::format("Manifests and add-ons{} are not included: they live in Kubernetes.",
                              addons.empty() ? "" : " (" + core::join(addons, ", ") + ")"));
  if (std::error_code ignored; std::filesystem::is_directory(cluster.source.folder / "extras/provisioner", ignored))
    notes.emplace_back("extras/provisioner is not included: it is Terraform already, with a state of its own.");
  return notes;
}

bool is_exported(const engine::Resource& resource) {
  // Nothing that is exported would take a backup.
  if (blueprint::is_backup_account(resource.id) || blueprint::is_backup_account(resource.id.parent())) return false;
  return !blueprint::only_holds_claims(resource.id) &&
         (resource.id.is_a(types::group) || resource.sent_whole || resource.id.type().starts_with("Microsoft."));
}

Json plain_body(const engine::Resource& resource) {
  Json body = engine::creation_body(resource);
  strip_marks(body);
  if (resource.mark == engine::Mark::PropertyTags) strip_marks(body["properties"]);
  if (resource.mark == engine::Mark::Description) core::erase(body, "/properties/description");
  if (!core::list_at(body, "/properties/agentPoolProfiles").empty()) {
    for (Json& pool : body["properties"]["agentPoolProfiles"]) strip_marks(pool);
  }
  return body;
}

ResourceId principal_identity_of(const Subject& subject, const engine::Reference& reference) {
  const auto holder = std::ranges::find(subject.graph, reference.target, &engine::Resource::id);
  if (reference.sources[0] != "/identity/principalId" || holder == subject.graph.end()) return {};
  const Json assigned = core::at(plain_body(*holder), "/identity/userAssignedIdentities");
  return assigned.is_object() && !assigned.empty() ? ResourceId(assigned.begin().key()) : ResourceId();
}

std::vector<Input> inputs_of(const engine::Resource& resource) {
  std::vector<Input> inputs;
  for (const engine::Field& field : resource.fields) {
    if (field.generated == engine::Generated::No) continue;
    const bool is_list = field.generated == engine::Generated::SshPublicKeys;
    inputs.push_back({field.pointer + (is_list ? "/0/keyData" : ""),
                      field.generated == engine::Generated::Password ? "windows_admin_password" : "ssh_public_key",
                      field.generated});
  }
  const Json body = plain_body(resource);
  for (const std::string& pointer : resource.secrets) {
    if (core::at(body, pointer).is_null()) continue;
    const std::size_t inner = pointer.starts_with("/properties/") ? pointer.find('/', 1) : 0;
    inputs.push_back({.pointer = pointer,
                      .name = identifier_from(resource.id.name() + pointer.substr(inner)),
                      .is_number = core::at(body, pointer).is_number()});
  }
  return inputs;
}

std::string identifier_from(std::string_view name) {
  std::string result = core::lower(name);
  std::ranges::replace_if(result, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return result.empty() || std::isalpha(static_cast<unsigned char>(result[0])) == 0 ? "x" + result : result;
}

}  // namespace azkctl::convert
