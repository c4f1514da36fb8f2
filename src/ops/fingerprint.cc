#include "ops/fingerprint.h"

#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"

namespace azkctl::ops {
namespace {

// The autoscaler and AKS's image updates go on while a plan waits for its reviewer.
void drop_what_azure_changes(Json& value) {
  if (value.is_object()) {
    if (core::flag_at(value, "/enableAutoScaling")) value.erase("count");
    for (const char* key : {"eTag", "etag", "systemData", "status", "nodeImageVersion"}) value.erase(key);
  }
  if (!value.is_structured()) return;
  for (Json& item : value) drop_what_azure_changes(item);
}

// Networks, load balancers and machines are also written by Kubernetes' controllers and by other clusters. Of those,
// the fields that we declare show in the plan itself.
Json steady_part(const ResourceId& id, const Json& live) {
  if (!id.is_a(types::managed_cluster) && !id.is_a(types::agent_pool)) return core::at(live, "/tags");
  Json body = live;
  drop_what_azure_changes(body);
  return body;
}

bool is_unknown(const HashedChange& change) { return change.action == format_as(engine::Action::Unknown); }

std::string action_text(const HashedChange& change) {
  const bool lists_paths = !change.paths.empty() && change.action != format_as(engine::Action::Create);
  return lists_paths ? fmt::format("{} ({})", change.action, fmt::join(change.paths, ", ")) : change.action;
}

// By the resource, since one may have several steps.
using ChangesById = std::map<ResourceId, std::vector<const HashedChange*>>;

ChangesById changes_by_id(const Fingerprint& fingerprint) {
  ChangesById changes;
  for (const HashedChange& change : fingerprint.changes) changes[change.id].push_back(&change);
  return changes;
}

std::string actions_text(const std::vector<const HashedChange*>& changes) {
  std::vector<std::string> actions;
  actions.reserve(changes.size());
  for (const HashedChange* change : changes) actions.push_back(action_text(*change));
  return actions.empty() ? "nothing" : core::join(actions, " and ");
}

}  // namespace

Result<Fingerprint> fingerprint_of(const Job& job, std::string_view inputs, std::string salt) {
  const std::string key = TRY(pki::slow_hash(inputs, salt));
  const auto hash_of = [&](const Json& value) { return pki::hex(pki::sha256(key + core::dump(value))); };
  Fingerprint fingerprint{.salt = std::move(salt), .inputs = pki::hex(pki::sha256(key))};
  // Only the outages' titles are hashed, because the counts and node names in their messages change over time.
  std::set<std::string> titles;
  for (const rehearsal::Finding& each : job.findings) {
    if (each.is_outage) titles.insert(each.cluster + " " + each.title());
  }
  const std::string outages_hash = hash_of(titles);
  for (const engine::Step& step : job.steps) {
    if (job.state.contains(step.id) && step.resource.ownership == engine::Ownership::Owned)
      fingerprint.resources[step.id] = hash_of(steady_part(step.id, body_in(job.state, step.id)));
    if (!step.is_change()) continue;
    HashedChange change{.action = std::string(format_as(step.action)), .id = step.id, .label = step.resource.label};
    Json values = Json::array();
    for (const engine::FieldChange& field : step.fields) {
      change.paths.push_back(field.path);
      values.push_back(Json::array({field.path, *field.from, *field.to}));
    }
    for (const engine::Effect& effect : step.effects) {
      if (effect.loses_data()) values.push_back(effect.what);
      if (effect.harm == engine::Harm::Outage) values.push_back(outages_hash);
    }
    change.hash = hash_of(values);
    fingerprint.changes.push_back(std::move(change));
  }
  return fingerprint;
}

std::vector<std::string> differences_between(const Fingerprint& then, const Fingerprint& now) {
  ChangesById planned = changes_by_id(then);
  ChangesById needed = changes_by_id(now);
  for (const HashedChange& change : now.changes) planned.try_emplace(change.id);

  const auto is_same = [](const HashedChange* a, const HashedChange* b) {
    return a->action == b->action && a->hash == b->hash;
  };
  std::vector<std::string> lines;
  std::set<ResourceId> reported;
  for (const auto& [id, before] : planned) {
    const std::vector<const HashedChange*>& after = needed[id];
    if (std::ranges::any_of(before, [](const HashedChange* each) { return is_unknown(*each); })) continue;
    if (std::ranges::equal(before, after, is_same)) continue;
    const std::string& label = (before.empty() ? after : before).front()->label;
    lines.push_back(
        actions_text(before) == actions_text(after)
            ? fmt::format("{}: its {} has different values now", label, actions_text(after))
            : fmt::format("{}: planned: {}; needed now: {}", label, actions_text(before), actions_text(after)));
    reported.insert(id);
  }
  for (const auto& [id, hash] : then.resources) {
    const auto live = now.resources.find(id);
    if (live != now.resources.end() && live->second != hash && !reported.contains(id))
      lines.push_back(fmt::format("{} was changed", id));
  }
  return lines;
}

}  // namespace azkctl::ops
