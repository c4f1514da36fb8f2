#include "planes/aks/plane.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "blueprint/aks/authorized_ranges.h"
#include "blueprint/aks/managed_cluster.h"
#include "blueprint/entries.h"
#include "blueprint/guards.h"
#include "blueprint/network.h"
#include "blueprint/temporary_pool.h"
#include "clients/arm/api.h"
#include "planes/aks/access.h"
#include "planes/guards.h"
#include "rules/live/replies.h"

namespace azkctl::planes {
namespace {

class AksApi final : public ClusterApi {
 public:
  AksApi(const Session& session, const ResourceId& cluster) : ClusterApi(session, cluster), cluster_(cluster) {}

  Result<kube::Credentials> admin_credentials() override {
    Result<core::Secret> kubeconfig = list_credential("/listClusterAdminCredential");
    if (!kubeconfig && kubeconfig.error().code == "BadRequest")
      kubeconfig.error().help =
          "with entra.disableLocalAccounts there is no administrator's certificate; leave out --admin";
    return named_after(cluster_, TRY(std::move(kubeconfig)), "-admin");
  }

 private:
  Result<core::Secret> fetch_kubeconfig() override {
    Result<core::Secret> kubeconfig = list_credential("/listClusterUserCredential");
    if (!kubeconfig && kubeconfig.error().code == "AuthorizationFailed")
      kubeconfig.error().help =
          "getting a kubeconfig needs the Azure Kubernetes Service Cluster User Role, which Reader lacks";
    return kube::with_own_plugin(TRY(std::move(kubeconfig)), arm::aks_audience, session().entra.plugin, {});
  }

  // A program gets the login for its plugin in here, and so in memory, and not in its own environment.
  Result<core::Secret> find_route(const core::Secret& kubeconfig) override {
    return kube::with_own_plugin(kubeconfig, arm::aks_audience, session().entra.plugin, session().entra.environment);
  }

  Result<core::Secret> list_credential(std::string_view action) const {
    const core::Document reply = TRY(session().arm.run({.method = "POST", .path = arm::path_of(cluster_, action)}));
    const Result<std::string> text = pki::from_base64(core::text_at(*reply, "/kubeconfigs/0/value"));
    if (!text || text->empty()) return fail(fmt::format("Azure returned no kubeconfig for {}", cluster_));
    return core::Secret(*text);
  }

  ResourceId cluster_;
};

Json planned_profile(const Job& job, const ResourceId& cluster, Json profile) {
  const ResourceId id = cluster.child("agentPools", core::text_at(profile, "/name"));
  const engine::Step* step = job.steps.find(id);
  const engine::Action action = step != nullptr ? step->action : engine::Action::Keep;
  if (action == engine::Action::Update)
    return core::at(*engine::diff(step->resource, {{"properties", profile}}).update, "/properties");
  const bool goes =
      action == engine::Action::Delete || action == engine::Action::Replace || job.handled_by_other_steps.contains(id);
  if (goes && has_failed(job, id) && core::text_at(profile, "/mode") == "User") {
    profile.merge_patch({{"count", 0}, {"enableAutoScaling", false}, {"minCount", nullptr}, {"maxCount", nullptr}});
  }
  return profile;
}

// A failed cluster is sent with its pools, and the pools' own steps wait for it. If a pool was too large to allocate,
// that would fail for ever. So the planned changes of the pools go into that request too, and a User pool that is
// about to be deleted or replaced goes in empty.
void carry_pool_changes(Job& job, const ResourceId& cluster) {
  constexpr auto pointer = "/properties/agentPoolProfiles";
  const Json& live = body_in(job.state, cluster);
  if (engine::status_of(live) != engine::Status::Failed) return;

  Json profiles = Json::array();
  for (const Json& profile : core::list_at(live, pointer)) profiles.push_back(planned_profile(job, cluster, profile));
  if (profiles == core::list_at(live, pointer)) return;
  std::vector<engine::Field>& fields = job.steps.at(cluster).resource.fields;
  *std::ranges::find(fields, pointer, &engine::Field::pointer) = {
      .pointer = pointer, .value = std::move(profiles), .compare = [](const Json&, const Json&) {
        return engine::Verdict{false};
      }};
}

}  // namespace

bool has_failed(const Job& job, const ResourceId& id) {
  return engine::status_of(body_in(job.state, id)) == engine::Status::Failed;
}

Footprint AksPlane::footprint(const blueprint::Site& site) const {
  const config::Aks& aks = site.cluster.control_plane.aks;
  std::vector<std::string> providers{"Microsoft.ContainerService"};
  if (aks.features.monitoring || aks.prometheus) providers.emplace_back("Microsoft.Insights");
  if (aks.flux) providers.emplace_back("Microsoft.KubernetesConfiguration");
  if (aks.features.azure_policy == true) providers.emplace_back("Microsoft.PolicyInsights");
  return {.cluster = site.id,
          .node_group = site.node_group,
          .resources = {site.id},
          .lists = {arm::list_path(site.id, types::agent_pool)},
          .grants = blueprint::grants_of(site),
          .providers = std::move(providers),
          .takes_aks_versions = true,
          .admits_by_role = aks.entra.has_value()};
}

config::Cluster AksPlane::with_live_values(const blueprint::Site& site, const engine::State& state) const {
  return blueprint::with_live_values(site.cluster, body_in(state, site.id));
}

Result<engine::State> AksPlane::read(const Session& session, const Target& target) const {
  const ResourceId id = target.site().id;
  return engine::State{{id, TRY(session.arm.get(arm::path_of(id)))}};
}

rules::LiveCluster AksPlane::live_cluster(const blueprint::Site& site, const engine::State& state) const {
  return rules::live_cluster_from(body_in(state, site.id));
}

std::shared_ptr<ClusterApi> AksPlane::open_api(const Session& session, const blueprint::Site& site) const {
  return std::make_shared<AksApi>(session, site.id);
}

const Json& AksPlane::control_plane_record(const blueprint::Site& site, const engine::State& state) const {
  return body_in(state, site.id);
}

StepId AksPlane::api_step(const blueprint::Site& site) const { return readiness_id(site); }

// The blueprint leaves most of them alone by itself, so only the notes are missing.
std::vector<std::string> AksPlane::keep_guards(Target& live, const engine::State& state) const {
  const config::Cluster& cluster = live.cluster;
  const Json& body = body_in(state, live.site().id);
  const auto omits = [&](std::string_view path, const char* pointer) {
    return !cluster.source.is_written(path) && core::at(*cluster.control_plane.aks.arm, pointer).is_null();
  };
  std::vector<std::string> notes;
  std::vector<std::string> ranges;
  for (const Json& range : core::list_at(body, blueprint::ranges_pointer)) ranges.push_back(core::text_at(range, ""));
  if (!ranges.empty() && omits(blueprint::ranges_path, blueprint::ranges_pointer)) {
    notes.push_back(ranges_note(cluster, core::join(ranges, ", ")));
    // They must follow the addresses of our gateway.
    const Json others = blueprint::ranges_without_gateway(live.site(), body, state);
    if (state.contains(blueprint::gateway_id(live.site())) && ranges_among(others).size() == others.size())
      live.cluster.control_plane.authorized_ranges = ranges_among(others);
  }
  if (core::flag_at(body, blueprint::private_pointer) && omits(blueprint::private_path, blueprint::private_pointer))
    notes.push_back(kept_note(cluster, blueprint::private_path, "true", ""));
  if (core::flag_at(body, blueprint::local_accounts_pointer) &&
      omits(blueprint::local_accounts_path, blueprint::local_accounts_pointer))
    notes.push_back(kept_note(cluster, blueprint::local_accounts_path, "true", "false"));
  keep_protection(live, state, notes);
  return notes;
}

// A workspace's region counts if a data collection rule must lie there.
Result<> AksPlane::gather_inputs(const Session& session, const blueprint::Site& site, const engine::State& state,
                                 blueprint::Inputs& inputs) const {
  inputs.keeps_a_system_pool = std::ranges::any_of(site.cluster.node_pools, [&](const config::NodePool& pool) {
    const ResourceId id = site.pool(pool.name);
    const Json& live = state.contains(id) ? body_in(state, id) : blueprint::live_temporary_pool(site, pool.name, state);
    return pool.mode ? pool.mode == config::Mode::System : core::text_at(live, "/properties/mode") == "System";
  });
  if (const auto live = state.find(site.id); live != state.end()) inputs.live_cluster = live->second;
  TRY(read_existing_network(session, site, inputs));
  const config::Aks& aks = site.cluster.control_plane.aks;
  std::vector<std::string> workspaces;
  if (aks.features.monitoring && aks.features.monitoring->container_insights)
    workspaces.push_back(aks.features.monitoring->workspace);
  if (aks.prometheus && aks.prometheus->workspace) workspaces.push_back(*aks.prometheus->workspace);
  for (const std::string& word : workspaces) {
    const ResourceId id = blueprint::linked(site, word);
    const core::Document workspace = TRY(session.arm.get(arm::path_of(id)));
    if (!workspace->is_null()) inputs.workspace_regions[id] = core::text_at(*workspace, "/location");
  }
  return {};
}

void AksPlane::complete_steps(Job& job, const blueprint::Site& site) const {
  carry_pool_changes(job, site.id);
  order_after_access(job, site);
}

}  // namespace azkctl::planes
