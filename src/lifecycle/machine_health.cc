#include "lifecycle/machine_health.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/creation_settings.h"
#include "config/defaults.h"
#include "core/marks.h"
#include "lifecycle/certificates.h"
#include "lifecycle/join_tokens.h"
#include "lifecycle/kubeadm_api.h"
#include "lifecycle/live_machines.h"
#include "lifecycle/pool_joins.h"
#include "lifecycle/renewal.h"
#include "lifecycle/survey.h"
#include "lifecycle/tenant_api.h"
#include "pki/certificate.h"

namespace azkctl::lifecycle {
namespace {

// An availability set has no state of its own.
PoolHealth group_health(const engine::State& state, const LiveGroup& group) {
  const Json& set = body_in(state, group.id);
  PoolHealth pool{.name = group.pool,
                  .mode = group.pool == config::control_plane_pool ? "System" : "User",
                  .vm_size = group.vm_size,
                  .os = "Linux",
                  .spot = group.spot,
                  .version = core::text_at(set, marks::version_tag),
                  .state = core::text_at(set, "/properties/provisioningState"),
                  .count = group.count,
                  .autoscale = group.autoscale};
  for (const Machine& machine : machines_in(state, group.id)) {
    if (machine.phase != engine::Phase::Succeeded)
      pool.state = core::text_at(body_in(state, machine.id), "/properties/provisioningState");
  }
  if (pool.state.empty()) pool.state = "Succeeded";
  return pool;
}

// Azure keeps a failure's reason in the instance view.
std::string reason_of_failure(const Session& session, const ResourceId& id) {
  const core::Document view = session.arm.get(arm::path_of(id, "/instanceView")).value_or(core::Document());
  for (const Json& status : core::list_at(*view, "/statuses")) {
    if (core::text_at(status, "/level") == "Error")
      return fmt::format(" with {}: {}", core::text_at(status, "/code"), core::text_at(status, "/message"));
  }
  return {};
}

void add_unfinished_work(const Session& session, const engine::State& state, const LiveGroup& group, Health& health) {
  const Json& set = body_in(state, group.id);
  std::vector<Machine> machines = machines_in(state, group.id);
  machines.push_back({.id = group.id, .host = "pool " + group.pool, .phase = engine::phase_of(set)});
  for (const Machine& each : machines) {
    if (each.phase == engine::Phase::Failed)
      health.problems.push_back(
          fmt::format("the last operation on {} failed{}", each.host, reason_of_failure(session, each.id)));
  }
  note_temporary_pool(group.pool, core::at(set, "/tags"), health);
  if (core::at(set, "/tags").contains(marks::renewal_tag) || !core::at(set, marks::upgrading_tag).is_null())
    health.notes.push_back(
        fmt::format("pool {} is being upgraded or renewed; if no run is at work, `azkctl apply` goes on", group.pool));
  const auto end = core::parse_timestamp(core::text_at(set, marks::certificates_tag));
  if (end && *end < session.clock.now())
    health.problems.push_back(fmt::format(
        "the control plane's certificates may have ended at {}; `azkctl apply` renews them", core::timestamp(*end)));
}

}  // namespace

void add_machines_without_nodes(const engine::State& state, const blueprint::Site& site, Health& health) {
  for (const LiveGroup& group : live_groups(state, site)) {
    for (const Machine& machine : machines_in(state, group.id)) {
      if (machine.is_settled() && node_of(machine, health.nodes) == nullptr)
        health.problems.push_back(fmt::format("the VM {} ({}) has no node; `azkctl apply` joins it, or shows its log",
                                              machine.id.name(), machine.host));
    }
  }
}

Result<engine::State> describe_machines(const Session& session, const Target& target, Health& health) {
  Survey survey(session);
  TRY(survey.find(std::span(&target, 1)));
  const engine::State& state = survey.state();
  const Target live = with_live_values(target, state);
  const blueprint::Site site = live.site();
  const Json& set = blueprint::creation_record(site, state);
  if (set.is_null()) return state;

  health.location = core::text_at(set, "/location");
  health.version = core::text_at(set, marks::running_tag);
  health.state = health.version.empty() ? "Creating" : "Succeeded";
  if (health.version.empty()) {
    health.version = core::text_at(set, marks::version_tag);
    health.problems.emplace_back("the control plane is not initialised; `azkctl apply` does that");
  }
  if (site.cluster.plane != config::Plane::Hosted) {
    health.endpoint = read_endpoint(session, site).value_or(bootstrap::Endpoint()).address;
  } else if (const Result<> described = TenantApi(session, site).describe(health); !described) {
    if (described.error().code == core::codes::interrupted) return std::unexpected(described.error());
    (is_out_of_reach(described.error()) ? health.notes : health.problems).push_back(described.error().message);
  }
  for (const LiveGroup& group : live_groups(state, site)) {
    if (group.id.is_a(types::vm)) continue;
    health.pools.push_back(group_health(state, group));
    add_unfinished_work(session, state, group, health);
  }
  return state;
}

Result<> add_expiries(const Session& session, const blueprint::Site& site, const engine::State& state, ClusterApi& api,
                      Health& health) {
  const auto add = [&](const std::string& what, const Result<core::Time>& end, std::string_view remedy) {
    if (!end) return;
    health.expiries.push_back({what, *end});
    if (*end - session.clock.now() < renewal_margin)
      health.problems.push_back(fmt::format("{} ends at {}; {}", what, core::timestamp(*end), remedy));
  };
  const kube::Client client = TRY(api.client());
  const kube::Access access = TRY(api.kubeconfig().and_then(kube::read_access));
  // A tenant's operator renews its certificates, shortly before their end.
  if (site.cluster.plane != config::Plane::Hosted) {
    add("the API server's certificate", client.certificate(std::chrono::seconds(15)).and_then(pki::expiry),
        "`azkctl apply` renews it");
    add("the certificate authority", pki::expiry(access.connection.ca_pem), "kubeadm cannot renew it");
    add("this machine's certificate", pki::expiry(access.connection.client_certificate_pem),
        "`azkctl kubeconfig` renews it");
  } else if (const Result<core::Time> end = pki::expiry(access.connection.client_certificate_pem)) {
    health.expiries.push_back({"the administrator's certificate", *end});
  }

  const std::vector<JoinToken> tokens = TRY(list_tokens(client));
  for (const LiveGroup& group : live_groups(state, site)) {
    const Json& set = body_in(state, group.id);
    if (group.pool == config::control_plane_pool || core::at(set, "/properties/virtualMachineProfile").is_null())
      continue;
    if (const auto token = std::ranges::find(tokens, token_in_model(set), &JoinToken::id); token != tokens.end()) {
      add("the join token of pool " + group.pool, token->expires, "`azkctl apply` renews it");
    } else {
      health.problems.push_back(
          fmt::format("pool {} has no join token, so new machines cannot join; `azkctl apply` makes one", group.pool));
    }
  }
  return {};
}

}  // namespace azkctl::lifecycle
