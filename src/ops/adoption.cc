#include "ops/adoption.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/aks/features.h"
#include "blueprint/claims.h"
#include "blueprint/entries.h"
#include "blueprint/grants.h"
#include "clients/arm/api.h"
#include "clients/arm/failure.h"
#include "engine/compare.h"
#include "engine/ownership.h"
#include "planes/survey.h"

namespace azkctl::ops {
namespace {

bool can_be_adopted(const ResourceId& id) { return id.is_a(types::managed_cluster) || id.is_a(types::agent_pool); }

bool is_ownerless(const engine::Resource& resource, const engine::State& state) {
  return state.contains(resource.id) && engine::owner_of(resource, body_in(state, resource.id), state).identity.empty();
}

Json as_adopted(const engine::Resource& resource, Json body) {
  engine::mark_as_owned(body, resource);
  if (resource.id.is_a(types::managed_cluster)) core::put(body, core::child_pointer("/tags", marks::adopted_tag), "v1");
  return body;
}

// What `apply` would write beside new tags. `marked` has our record, which makes the diff accept every `arm:` path
// that Azure leaves out, so those paths are compared here.
std::vector<engine::FieldChange> differences(const engine::Resource& resource, const Json& live, const Json& marked) {
  std::vector<engine::FieldChange> found = engine::diff(resource, marked).fields;
  for (const engine::Field& field : resource.fields) {
    const Json& value = core::at(live, field.pointer);
    const engine::FieldChange change = engine::change_of(resource, field, value);
    const bool is_readable = *change.to == *field.value;
    if (field.update_policy == engine::UpdatePolicy::Patched && is_readable &&
        (value.is_null() || field.value->is_null()) && !engine::exactly(*field.value, value).same)
      found.push_back(change);
  }
  for (const auto& [key, value] : engine::tags_of(live, resource.mark)) {
    if (resource.tags.contains(key) && resource.tags.at(key) != value)
      found.push_back(engine::change_of(
          resource, {core::child_pointer(engine::tags_pointer(resource.mark), key), Json(resource.tags.at(key))},
          value));
  }
  return found;
}

// A cluster takes tags alone by PATCH. A pool has no such request, so its live body goes back with them.
Result<> adopt(const Work& work, int tries) {
  const engine::Resource& resource = work.step.resource;
  const std::string path = arm::path_of(resource.id);
  const core::Document live = TRY(work.session.arm.settle(path));
  const std::string owner = engine::owner_of(*live, resource.mark, resource.id).identity;
  if (owner == resource.owner) return {};
  if (live->is_null() || !owner.empty())
    return fail("the resource was deleted, or adopted by another cluster, after the plan was made");
  const Json marked = as_adopted(resource, *live);
  const bool is_pool = resource.id.is_a(types::agent_pool);
  const arm::Call call{is_pool ? "PUT" : "PATCH", path,
                       is_pool ? arm::writable(resource.id, marked) : Json{{"tags", marked["tags"]}}};
  const Result<core::Document> done = work.session.arm.run(arm::guarded(call, resource.id, live));
  if (!done && done.error().code == arm::changed_meanwhile && tries > 1) return adopt(work, tries - 1);
  return done.transform([](const core::Document&) {});
}

engine::Step adoption_step(const engine::Resource& resource, const Json& live) {
  const Json marked = as_adopted(resource, live);
  engine::Step step{.action = engine::Action::Refuse,
                    .resource = resource,
                    .id = resource.id,
                    .fields = differences(resource, live, marked)};
  if (!step.fields.empty()) {
    step.reason =
        "it differs from the file, and --adopt changes nothing but tags; make the file match it, or start from `azkctl "
        "import aks`";
    return step;
  }
  step.action = engine::Action::Update;
  step.reason = "it is adopted; only its tags change";
  const engine::Tags before = engine::tags_of(live, resource.mark);
  for (const auto& [key, value] : engine::tags_of(marked, resource.mark)) {
    if (!before.contains(key) || before.at(key) != value)
      step.fields.push_back({.path = fmt::format("{}.{}", engine::dotted(engine::tags_pointer(resource.mark)), key),
                             .to = Json(value),
                             .tag = key});
  }
  return step;
}

// A role that azkctl assigns by default, on a resource that the cluster already uses without that role.
bool is_needless_role(const engine::Resource& role, const blueprint::Site& site, const engine::State& state) {
  const ResourceId scope = role.id.parent();
  if (scope.is_a(types::registry) ||
      std::ranges::contains(blueprint::written_grants(site), scope, &blueprint::Grant::scope))
    return false;
  const auto assigned = core::at(body_in(state, site.id), "/identity/userAssignedIdentities").items();
  const auto is_wanted = [&](const auto& each) { return ResourceId(each.key()) == site.identity; };
  if (site.cluster.identity.cluster && std::ranges::none_of(assigned, is_wanted))
    return false;  // The identity will change.
  const std::optional<engine::Resource> resolved = engine::resolve(role, state);
  return !(resolved && state.contains(resolved->id)) &&
         (scope == site.route_table || std::ranges::contains(blueprint::ids_within(body_in(state, site.id)), scope));
}

// Logs that flowed before the adoption have a rule of their own, and with a second would be paid for twice.
bool is_needless_collection(const engine::Resource& resource, const blueprint::Site& site, const engine::State& state) {
  if (!resource.id.is_a(types::collection_rule) && !resource.id.is_a(types::collection_association)) return false;
  const std::optional<config::Monitoring>& monitoring = site.cluster.control_plane.aks.features.monitoring;
  const bool is_for_logs =
      resource.id.name() == blueprint::log_association ||
      std::ranges::contains(resource.fields, "/properties/destinations/logAnalytics", &engine::Field::pointer);
  if (!monitoring || !is_for_logs || resource.sent_whole || state.contains(resource.id) ||
      engine::claim_on(resource, state))
    return false;
  const Json& agent = core::at(body_in(state, site.id), "/properties/addonProfiles/omsagent");
  const ResourceId workspace = blueprint::linked(site, monitoring->workspace);
  return core::flag_at(agent, "/enabled") && std::ranges::contains(blueprint::ids_within(agent), workspace);
}

Result<> check_adopted_identity(const blueprint::Site& site, const engine::State& state) {
  const std::optional<config::IdentitySource>& written = site.cluster.identity.cluster;
  const bool may_move = written && (!written->id.empty() || !is_ownerless({.id = site.id}, state));
  if (!site.identity.empty() && !state.contains(site.identity) && !may_move) {
    return fail(fmt::format("the adopted cluster {} has an identity of its own, but the file would create a new one",
                            site.cluster.name),
                "write that identity's id as identity.cluster, or, if it is system-assigned, write under "
                "controlPlane.aks.arm: identity: {type: SystemAssigned}");
  }
  return {};
}

// Marks the resources that exist without an owner as borrowed. Returns whether the cluster has a subnet of its own.
Result<bool> borrow_unowned(engine::Graph& graph, const blueprint::Site& site, const engine::State& state,
                            std::vector<std::string>& notes) {
  std::set<ResourceId> borrowed;
  bool has_own_subnet = false;
  for (engine::Resource& resource : graph) {
    const ResourceId& id = resource.id;
    if (resource.owner != site.owner || resource.ownership != engine::Ownership::Owned || can_be_adopted(id)) continue;
    if (is_ownerless(resource, state)) {
      for (const engine::FieldChange& change : engine::diff(resource, body_in(state, id)).fields) {
        if (!change.pointer.starts_with("/tags/"))
          notes.push_back(fmt::format("{} is not azkctl's, so its {} is not changed to match the file", resource.label,
                                      change.path));
      }
      resource.ownership = engine::Ownership::Borrowed;
      borrowed.insert(id);
    } else if (is_needless_collection(resource, site, state)) {
      borrowed.insert(id);
    } else if (id.is_a(types::subnet) && borrowed.contains(resource.holder)) {
      return fail(fmt::format("{} would be new in the VNet {}, which was not adopted with the cluster", resource.label,
                              site.vnet.name()),
                  "give network.vnet existing: true in place of its cidr");
    } else {
      has_own_subnet |= id.is_a(types::subnet);
    }
  }
  for (engine::Resource& resource : graph)
    std::erase_if(resource.claims, [&](const auto& claim) { return borrowed.contains(claim.first); });
  return has_own_subnet;
}

// Drops the resources that an adopted cluster does not need. A NAT gateway, and the identity that holds claims, are
// needed only for subnets that azkctl owns.
void drop_needless(engine::Graph& graph, const blueprint::Site& site, const engine::State& state, bool has_own_subnet,
                   std::vector<std::string>& notes) {
  std::erase_if(graph, [&](const engine::Resource& resource) {
    if (resource.owner != site.owner) return false;
    if (resource.id.is_a(types::role_assignment) || is_needless_collection(resource, site, state)) {
      if (resource.id.is_a(types::role_assignment) && !is_needless_role(resource, site, state)) return false;
      notes.push_back(
          fmt::format("the {} is not created, because the adopted cluster already works without it", resource.label));
      return true;
    }
    if (resource.rank != 0 || (resource.id.is_a(types::identity) && !blueprint::only_holds_claims(resource.id)))
      return false;
    if (resource.id == blueprint::claim_holder_id(site)) return resource.claims.empty();
    return !has_own_subnet && !state.contains(resource.id) && resource.ownership == engine::Ownership::Owned &&
           !can_be_adopted(resource.id);
  });
  for (engine::Resource& resource : graph) {
    std::erase_if(resource.references, [&](const engine::Reference& each) {
      return resource.id == site.id && each.target.is_a(types::public_ip) &&
             !std::ranges::contains(graph, each.target, &engine::Resource::id);
    });
  }
}

}  // namespace

Result<std::vector<std::string>> leave_network_unowned(engine::Graph& graph, const blueprint::Site& site,
                                                       const engine::State& state, bool adopting) {
  std::vector<std::string> notes;
  const bool is_adopted = engine::tags_of(body_in(state, site.id), engine::Mark::TopTags).contains(marks::adopted_tag);
  if (!is_adopted && !(adopting && is_ownerless({.id = site.id}, state))) return notes;
  TRY(check_adopted_identity(site, state));
  const bool has_own_subnet = TRY(borrow_unowned(graph, site, state, notes));
  drop_needless(graph, site, state, has_own_subnet, notes);
  return notes;
}

std::optional<Job> plan_adoption(const engine::Graph& graph, const engine::State& state) {
  Job job{.state = engine::surviving(state)};
  const engine::Plan whole = engine::make_plan(graph, state);
  std::vector<std::string> later;
  bool adopts = false;
  for (const engine::Step& step : whole.steps) {
    if (can_be_adopted(step.id) && is_ownerless(step.resource, job.state)) {
      job.steps.add(
          adoption_step(engine::resolve(step.resource, state).value_or(step.resource), body_in(state, step.id)), {},
          std::bind_back(adopt, 10));
      adopts = true;
    } else if (step.action == engine::Action::Refuse) {
      job.steps.add(step);
    } else if (step.is_change() && !step.only_resends) {
      later.push_back(step.resource.label);
    }
  }
  if (!adopts) return std::nullopt;
  job.notes.add(later.empty() ? "this run only adopts; manifests, add-ons and the kubeconfig come with the next `apply`"
                              : "this run only adopts; the next `apply` will write " + core::join(later, ", "));
  return job;
}

void suggest_adoption(Job& job) {
  for (engine::Step& step : job.steps) {
    if (step.action == engine::Action::Refuse && can_be_adopted(step.id) && is_ownerless(step.resource, job.state))
      step.reason += ", or take it over with `apply --adopt`";
  }
}

Result<engine::State> read_for_import(const Session& session, const Target& target) {
  planes::Survey survey(session);
  TRY(survey.find(std::span(&target, 1)));
  engine::State state = survey.state();
  for (const std::string_view type : {types::maintenance_window, types::diagnostic_setting, types::cluster_extension,
                                      types::flux_configuration, types::collection_association}) {
    const auto items = session.arm.list(arm::list_path(target.site().id, type));
    // AKS's own roles give no right to read other providers' resources, and a subscription may not have those at all.
    const bool is_closed = !items && (items.error().code == "AuthorizationFailed" ||
                                      items.error().code == "MissingSubscriptionRegistration");
    if (is_closed && type != types::maintenance_window) continue;
    if (!items) return std::unexpected(items.error());
    for (const core::Document& item : *items) state[ResourceId(core::text_at(*item, "/id"))] = item;
  }
  const ResourceId association =
      target.site().id.provided(types::collection_association, blueprint::metrics_association);
  const ResourceId rule(core::text_at(body_in(state, association), "/properties/dataCollectionRuleId"));
  if (rule.empty()) return state;
  const Result<core::Document> body = session.arm.get(arm::path_of(rule));
  if (body || body.error().code != "AuthorizationFailed") state[rule] = TRY(body);
  return state;
}

}  // namespace azkctl::ops
