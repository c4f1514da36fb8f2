#include "planes/guards.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/aks/authorized_ranges.h"
#include "blueprint/guards.h"
#include "config/defaults.h"
#include "engine/ownership.h"

namespace azkctl::planes {
namespace {

// What has the tag; empty if nothing.
ResourceId protected_by(const engine::State& state, const std::string& owner) {
  for (const auto& [id, body] : state) {
    if (blueprint::is_protected(*body) && engine::owner_of(*body, engine::Mark::TopTags, id).identity == owner)
      return id;
  }
  return {};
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

void add_lift(Job& job, const ResourceId& id, std::string_view path, const Json& patch) {
  const engine::Step* planned = job.steps.find(id);
  if (planned == nullptr) return;
  const std::string key(path.substr(path.rfind('.') + 1));
  engine::Step step{
      .action = engine::Action::Update,
      .resource = {.id = id.child("guards", key), .label = planned->resource.label, .exclusion = id.text()},
      .id = id,
      .reason = fmt::format("its {} is lifted", key)};
  job.lifts.add(std::move(step), {}, [resource = planned->resource, patch](const Work& work) -> Result<> {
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

void keep_protection(Target& live, const engine::State& state, std::vector<std::string>& notes) {
  if (live.cluster.source.is_written(blueprint::protection_path) || protected_by(state, live.site().owner).empty())
    return;
  live.cluster.deletion_protection = true;
  notes.push_back(kept_note(live.cluster, blueprint::protection_path, "true", "false"));
}

void keep_firewall_ranges(Target& live, const engine::State& state, std::vector<std::string>& notes) {
  const Ranges ranges = firewall_ranges(body_in(state, api_firewall(live.site())));
  if (ranges.empty() || !omits_ranges(live.cluster)) return;
  live.cluster.control_plane.authorized_ranges = ranges;
  notes.push_back(ranges_note(live.cluster, fmt::to_string(fmt::join(ranges, ", "))));
}

std::string kept_note(const config::Cluster& cluster, std::string_view path, const std::string& value,
                      std::string_view remedy) {
  return fmt::format("{} keeps {}: {}, which the file omits{}", cluster.name, path.substr(path.rfind('.') + 1), value,
                     remedy.empty() ? "" : fmt::format("; to lift this guard, write `{}`", remedy));
}

std::string ranges_note(const config::Cluster& cluster, const std::string& ranges) {
  return kept_note(cluster, blueprint::ranges_path, "[" + ranges + "]", "[]");
}

bool omits_ranges(const config::Cluster& cluster) {
  return cluster.control_plane.authorized_ranges.empty() && !cluster.source.is_written(blueprint::ranges_path);
}

Ranges ranges_among(const Json& sources) {
  Ranges ranges;
  for (const Json& source : sources) {
    if (source == "0.0.0.0/0") return {};
    if (const Result<core::Cidr> range = blueprint::range_in(source)) ranges.push_back(*range);
  }
  return ranges;
}

void note_lifts(Job& job, const blueprint::Site& site) {
  const config::Cluster& cluster = site.cluster;
  const Json& live = body_in(job.state, site.id);
  // The file may be another cluster's, and a stopped one takes no change.
  if (!other_region(job.state, site).empty() || engine::is_stopped(live)) return;
  if (!cluster.deletion_protection) {
    add_lift(job, protected_by(job.state, site.owner), blueprint::protection_path,
             {{"tags", {{marks::protection_tag, nullptr}}}});
  }
  const bool opens = cluster.control_plane.authorized_ranges.empty() && !omits_ranges(cluster);
  if (opens && !core::list_at(live, blueprint::ranges_pointer).empty())
    add_lift(job, site.id, blueprint::ranges_path, patch_of(blueprint::ranges_pointer, Json::array()));
  if (const engine::Step* firewall = job.steps.find(api_firewall(site));
      opens && firewall != nullptr && firewall->action == engine::Action::Update &&
      !firewall_ranges(body_in(job.state, firewall->id)).empty()) {
    job.lifts.add(*firewall).reason = "its authorizedRanges is lifted";
  }
  if (cluster.source.is_written(blueprint::local_accounts_path) &&
      !cluster.control_plane.aks.entra->disable_local_accounts &&
      core::flag_at(live, blueprint::local_accounts_pointer))
    add_lift(job, site.id, blueprint::local_accounts_path, patch_of(blueprint::local_accounts_pointer, false));
}

Job lifts_alone(const Job& job) {
  Job lifts{.state = job.state};
  lifts.steps = job.lifts;
  return lifts;
}

std::optional<Job> protection_refusals(const Job& job, std::span<const Target> targets) {
  Job refusals{.consent = job.consent};
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    const bool is_tagged = !protected_by(job.state, site.owner).empty();
    const bool loses_something = std::ranges::any_of(job.steps, [&](const engine::Step& step) {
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
                                   ? "`azkctl apply` with this file lifts the protection"
                                   : "write `deletionProtection: false`, and run `azkctl apply` first"}};
    if (is_tagged && engine::is_stopped(body_in(job.state, site.id)))
      step.effects[0].remedy += ", once `azkctl start` has started the cluster";
    refusals.steps.add(std::move(step));
  }
  engine::judge(refusals, refusals.consent);
  return refusals.steps.size() == 0 ? std::nullopt : std::optional(std::move(refusals));
}

}  // namespace azkctl::planes
