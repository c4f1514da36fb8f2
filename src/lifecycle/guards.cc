#include "lifecycle/guards.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "blueprint/creation_settings.h"
#include "blueprint/guards.h"
#include "blueprint/protection.h"
#include "config/defaults.h"
#include "core/azure_types.h"
#include "core/marks.h"
#include "engine/ownership.h"
#include "lifecycle/mistaken_file.h"
#include "lifecycle/power.h"
#include "lifecycle/tenant_home.h"

namespace azkctl::lifecycle {
namespace {

using Ranges = std::vector<core::Cidr>;

std::string kept_note(const config::Cluster& cluster, std::string_view path, const std::string& value,
                      std::string_view remedy) {
  return fmt::format("{} keeps {}: {}, which the file omits{}", cluster.name, path.substr(path.rfind('.') + 1), value,
                     remedy.empty() ? "" : fmt::format("; only a written `{}` lifts it", remedy));
}

std::string ranges_note(const config::Cluster& cluster, const auto& ranges) {
  return kept_note(cluster, blueprint::ranges_path, fmt::format("[{}]", fmt::join(ranges, ", ")), "[]");
}

// What has the tag; empty if nothing.
ResourceId protected_by(const engine::State& state, const std::string& owner) {
  for (const auto& [id, body] : state) {
    if (blueprint::is_protected(*body) && engine::owner_of(*body, engine::Mark::TopTags, id).identity == owner)
      return id;
  }
  return {};
}

// Empty if they let everyone in.
Ranges ranges_among(const Json& sources) {
  Ranges ranges;
  for (const Json& source : sources) {
    const std::string text = core::text_at(source, "");
    if (text == "0.0.0.0/0") return {};
    if (const auto range = core::parse_cidr(text.contains('/') ? text : text + "/32")) ranges.push_back(*range);
  }
  return ranges;
}

ResourceId api_firewall(const blueprint::Site& site) {
  return site.named(types::security_group, config::control_plane_pool);
}

Ranges firewall_ranges(const Json& security_group) {
  for (const Json& rule : core::list_at(security_group, "/properties/securityRules")) {
    if (core::text_at(rule, "/name") != marks::api_item) continue;
    Json sources = core::list_at(rule, "/properties/sourceAddressPrefixes");
    sources.push_back(core::text_at(rule, "/properties/sourceAddressPrefix"));
    return ranges_among(sources);
  }
  return {};
}

// A public tenant has them on its Service, and a private one on its control plane.
Result<Ranges> tenant_ranges(const kube::Client& management, const Home& home) {
  const Json service = TRY(find_object(management, home.public_service_path()));
  if (!service.is_null()) return ranges_among(core::list_at(service, "/spec/loadBalancerSourceRanges"));
  const Json plane = TRY(find_object(management, home.plane_path()));
  return ranges_among(core::list_at(plane, "/spec/networkProfile/loadBalancerSourceRanges"));
}

bool omits_ranges(const config::Cluster& cluster) {
  return cluster.control_plane.authorized_ranges.empty() && !cluster.source.is_written(blueprint::ranges_path);
}

// The blueprint leaves these alone by itself, so only the notes are missing.
std::vector<std::string> aks_notes(const config::Cluster& cluster, const Json& live) {
  const auto omits = [&](std::string_view path, const char* pointer) {
    return !cluster.source.is_written(path) && core::at(*cluster.control_plane.aks.arm, pointer).is_null();
  };
  std::vector<std::string> notes;
  std::vector<std::string> ranges;
  for (const Json& range : core::list_at(live, blueprint::ranges_pointer)) ranges.push_back(core::text_at(range, ""));
  if (!ranges.empty() && omits(blueprint::ranges_path, blueprint::ranges_pointer))
    notes.push_back(ranges_note(cluster, ranges));
  if (core::flag_at(live, blueprint::private_pointer) && omits(blueprint::private_path, blueprint::private_pointer))
    notes.push_back(kept_note(cluster, blueprint::private_path, "true", ""));
  if (core::flag_at(live, blueprint::local_accounts_pointer) &&
      omits(blueprint::local_accounts_path, blueprint::local_accounts_pointer))
    notes.push_back(kept_note(cluster, blueprint::local_accounts_path, "true", "false"));
  return notes;
}

void add_lift(Job& job, const ResourceId& id, std::string_view path, const Json& patch) {
  const engine::Step* planned = job.find(id);
  if (planned == nullptr) return;
  const std::string key(path.substr(path.rfind('.') + 1));
  engine::Step step{
      .action = engine::Action::Update,
      .resource = {.id = id.child("guards", key), .label = planned->resource.label, .exclusion = id.text()},
      .id = id,
      .reason = fmt::format("its {} is lifted", key)};
  job.lifts.emplace_back(std::move(step), [resource = planned->resource, patch](const Work& work) -> Result<> {
    TRY(work.driver.amend(resource, patch));
    return {};
  });
}

Json patch_of(std::string_view pointer, Json value) {
  Json patch;
  core::put(patch, pointer, std::move(value));
  return patch;
}

}  // namespace

std::vector<std::string> keep_guards(Target& live, const engine::State& state) {
  config::Cluster& cluster = live.cluster;
  const blueprint::Site site = live.site();
  const bool on_aks = cluster.plane == config::Plane::Aks;
  std::vector<std::string> notes = on_aks ? aks_notes(cluster, body_in(state, site.id)) : std::vector<std::string>();
  if (!cluster.source.is_written(blueprint::protection_path) && !protected_by(state, site.owner).empty()) {
    cluster.deletion_protection = true;
    notes.push_back(kept_note(cluster, blueprint::protection_path, "true", "false"));
  }
  if (!on_aks && config::is_private(cluster) && !cluster.source.is_written(blueprint::private_path))
    notes.push_back(
        kept_note(cluster, blueprint::private_path, "true", cluster.plane == config::Plane::Hosted ? "false" : ""));
  if (const Ranges ranges = firewall_ranges(body_in(state, api_firewall(site)));
      !ranges.empty() && omits_ranges(cluster)) {
    cluster.control_plane.authorized_ranges = ranges;
    notes.push_back(ranges_note(cluster, ranges));
  }
  return notes;
}

Result<> keep_tenant_ranges(Job& job, const Session& session, Target& live) {
  const blueprint::Site site = live.site();
  if (live.cluster.plane != config::Plane::Hosted || !omits_ranges(live.cluster) ||
      blueprint::creation_record(site, job.state).is_null())
    return {};
  const Home home(site);
  const Result<Ranges> ranges =
      job.api(session, home.management.site())->client().and_then(std::bind_back(tenant_ranges, home));
  if (session.stop.stop_requested()) return core::interrupted();
  if (!ranges || ranges->empty()) return {};
  live.cluster.control_plane.authorized_ranges = *ranges;
  job.plan.notes.push_back(ranges_note(live.cluster, *ranges));
  return {};
}

Result<> admit_tenant_ranges(const Work& work, const kube::Client& management, const blueprint::Site& tenant) {
  if (!omits_ranges(tenant.cluster) || TRY(tenant_ranges(management, Home(tenant))).empty()) return {};
  return work.pass.admit(std::array{engine::Effect{.harm = engine::Harm::Guard,
                                                   .what = "it has authorizedRanges that the plan could not see",
                                                   .remedy = "run this again to keep them, or write `[]`"}});
}

void note_lifts(Job& job, const blueprint::Site& site) {
  const config::Cluster& cluster = site.cluster;
  const Json& live = body_in(job.state, site.id);
  // The file may be another cluster's, and a stopped one takes no change.
  if (!other_region(job.state, site).empty() || is_stopped(live)) return;
  if (!cluster.deletion_protection) {
    add_lift(job, protected_by(job.state, site.owner), blueprint::protection_path,
             {{"tags", {{marks::protection_tag, nullptr}}}});
  }
  const bool opens = cluster.control_plane.authorized_ranges.empty() && !omits_ranges(cluster);
  if (opens && !core::list_at(live, blueprint::ranges_pointer).empty())
    add_lift(job, site.id, blueprint::ranges_path, patch_of(blueprint::ranges_pointer, Json::array()));
  if (const engine::Step* firewall = job.find(api_firewall(site));
      opens && firewall != nullptr && firewall->action == engine::Action::Update &&
      !firewall_ranges(body_in(job.state, firewall->id)).empty()) {
    job.lifts.emplace_back(*firewall, Task()).first.reason = "its authorizedRanges is lifted";
  }
  if (cluster.source.is_written(blueprint::local_accounts_path) &&
      !cluster.control_plane.aks.entra->disable_local_accounts &&
      core::flag_at(live, blueprint::local_accounts_pointer))
    add_lift(job, site.id, blueprint::local_accounts_path, patch_of(blueprint::local_accounts_pointer, false));
}

Job lifts_alone(const Job& job) {
  Job lifts{.state = job.state};
  for (const auto& [step, task] : job.lifts) lifts.add(step, task);
  return lifts;
}

std::optional<Job> protection_refusals(const Job& job, std::span<const Target> targets) {
  Job refusals{.consent = job.consent};
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    const bool is_tagged = !protected_by(job.state, site.owner).empty();
    const bool loses_something = std::ranges::any_of(job.plan.steps, [&](const engine::Step& step) {
      return step.resource.owner == site.owner && step.action == engine::Action::Delete;
    });
    if (!is_tagged && !(target.cluster.deletion_protection && loses_something)) continue;
    const bool is_lifted_in_file =
        !target.cluster.deletion_protection && target.cluster.source.is_written(blueprint::protection_path);
    engine::Step step = whole_cluster(site);
    step.action = engine::Action::Delete;
    step.effects = {{.harm = engine::Harm::Guard,
                     .what = !is_tagged                           ? "the file has deletionProtection"
                             : target.cluster.deletion_protection ? "it has deletionProtection"
                                                                  : "it still has deletionProtection in Azure",
                     .remedy = !is_tagged ? "write `deletionProtection: false` first"
                               : is_lifted_in_file
                                   ? "`azkctl apply` with this file lifts that"
                                   : "write `deletionProtection: false`, and run `azkctl apply` first"}};
    if (is_tagged && is_stopped(body_in(job.state, site.id)))
      step.effects[0].remedy += ", once `azkctl start` has started the cluster";
    refusals.add(std::move(step));
  }
  refusals.judge();
  return refusals.plan.steps.empty() ? std::nullopt : std::optional(std::move(refusals));
}

}  // namespace azkctl::lifecycle
