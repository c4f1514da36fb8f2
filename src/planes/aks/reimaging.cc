// The changes for which AKS itself drains and reimages nodes, with surge.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "config/changes.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"

namespace azkctl::planes {
namespace {

// The keys of each request that reimages, in the order of the requests.
std::vector<std::string> reimaging_requests(const engine::Step& step) {
  std::map<int, std::vector<std::string>> by_turn;
  for (const engine::Field& field : step.resource.fields) {
    const engine::FieldChange* change = step.change_at(field.pointer);
    if (change == nullptr || !reimages_nodes(*change)) continue;
    const std::string& path = field.origin.empty() ? change->path : field.origin;
    std::vector<std::string>& keys = by_turn[field.turn == 0 ? std::numeric_limits<int>::max() : field.turn];
    if (!std::ranges::contains(keys, path)) keys.push_back(path);
  }
  std::vector<std::string> requests;
  requests.reserve(by_turn.size());
  for (const auto& [turn, keys] : by_turn) requests.push_back(core::join(keys, " and "));
  return requests;
}

Result<> upgrade_image(const Work& work, const Task& before) {
  TRY(before ? before(work) : work.carry_out());
  work.tell("AKS upgrades the nodes' image");
  TRY(work.session.arm.settle(arm::path_of(work.step.id)));
  TRY(work.session.arm.run({.method = "POST", .path = arm::path_of(work.step.id, "/upgradeNodeImageVersion")}));
  return work.driver.look_again(work.step.resource);
}

}  // namespace

bool reimages_nodes(const engine::FieldChange& change) {
  const std::optional<config::Change> known =
      change.pointer.empty() ? std::nullopt : config::change_at(config::ArmBody::Cluster, change.pointer);
  if (!known || known->way != config::Way::Reimage) return false;
  const auto is_it = [&](const core::Document& value) {
    return core::equals_ignoring_case(core::text_at(*value, ""), known->only_with);
  };
  return known->only_with.empty() || is_it(change.from) || is_it(change.to);
}

void note_reimaging(Job& job, const Session& session, const blueprint::Site& site) {
  engine::Step& step = job.steps.at(site.id);
  const std::vector<std::string> requests =
      step.action == engine::Action::Update ? reimaging_requests(step) : std::vector<std::string>();
  if (requests.empty()) return;
  std::vector<std::string> names;
  step.nodes = 0;
  for (const Json& pool : core::list_at(body_in(job.state, site.id), "/properties/agentPoolProfiles")) {
    names.push_back(core::text_at(pool, "/name"));
    step.nodes += static_cast<int>(core::integer_at(pool, "/count"));
  }
  step.reason += fmt::format(
      "; AKS reimages {} in {} {}, all pools at once, {}for {}", core::counted(step.nodes, "node"),
      names.size() == 1 ? "the pool" : "the pools", core::join(names, ", "),
      requests.size() > 1 ? fmt::format("{} times: ", requests.size()) : "", core::join(requests, ", then for "));
  job.warnings.add(fmt::format("{}: AKS reimages every node for this change of {}", step.resource.label,
                               core::join(requests, " and ")));
  job.departures[site.id] = {Departure::Kind::ByAzure, pools::all_nodes()};
  for (std::size_t request = 0; request < requests.size(); ++request) {
    for (const std::string& name : names) declare_reimaging(job, session, step, site.pool(name));
  }
}

void add_image_upgrade(Job& job, const ResourceId& pool) {
  engine::Step& step = job.steps.at(pool);
  if (step.action != engine::Action::Keep && step.action != engine::Action::Update &&
      step.action != engine::Action::Unknown)
    return;
  step.action = engine::Action::Roll;
  step.only_resends = false;
  step.reason += step.reason.empty() ? "" : "; ";
  step.reason += "it is to get the newest node image; AKS drains and reimages its nodes, with surge";
  step.nodes = static_cast<int>(core::integer_at(body_in(job.state, pool), "/properties/count"));
  step.task = std::bind_back(upgrade_image, std::move(step.task));
  const Departure all{Departure::Kind::ByAzure, pools::nodes_of({pool.name()})};
  if (job.departures.contains(step.key())) {
    job.departures[step.key()].pick = all.pick;
  } else {
    pools::declare_departure(job, step, all);
  }
}

}  // namespace azkctl::planes
