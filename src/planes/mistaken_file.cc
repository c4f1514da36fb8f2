// A file that has a live cluster's name, but describes another: an overlay was forgotten, or the wrong one given.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/machines/machine_group.h"
#include "config/defaults.h"
#include "engine/ownership.h"
#include "planes/guards.h"
#include "resources/owned.h"

namespace azkctl::planes {
namespace {

bool is_live_and_ours(const blueprint::Site& site, const ResourceId& id, const Json& body) {
  return engine::status_of(body) != engine::Status::Deleting &&
         engine::owner_of(body, engine::Mark::TopTags, id).identity == site.owner;
}

// Nothing if no part of it tells, or the file's own kind is there.
std::optional<config::Plane> other_plane(const engine::State& state, const blueprint::Site& site) {
  std::set<config::Plane> planes;
  bool has_machines = false;
  for (const auto& [id, body] : state) {
    if (!is_live_and_ours(site, id, *body)) continue;
    if (id == site.managed_cluster) planes.insert(config::Plane::Aks);
    if (!core::text_at(*body, marks::management_tag).empty()) planes.insert(config::Plane::Hosted);
    if (blueprint::pool_of(*body) == config::control_plane_pool) planes.insert(config::Plane::Kubeadm);
    has_machines = has_machines || !blueprint::pool_of(*body).empty();
  }
  // A tenant's identity outlasts its machines, so these have lost a control plane of their own.
  if (planes.empty() && has_machines) planes.insert(config::Plane::Kubeadm);
  if (planes.empty() || planes.contains(site.cluster.plane)) return std::nullopt;
  return *planes.begin();
}

std::string_view kind_in_words(config::Plane plane) {
  return plane == config::Plane::Aks ? "AKS" : plane == config::Plane::Kubeadm ? "kubeadm" : "hosted";
}

void refuse_whole(Job& job, const blueprint::Site& site, std::string reason) {
  engine::refuse(job.steps.add(whole_cluster(site)), std::move(reason));
}

}  // namespace

bool refuse_other_kind(Job& job, const blueprint::Site& site) {
  const std::optional<config::Plane> live = other_plane(job.state, site);
  if (!live) return false;
  refuse_whole(job, site,
               fmt::format("its control plane is {0}, and this file says {1}; is an overlay missing? Describe the "
                           "cluster as {0} in spec.controlPlane, or give a new cluster another name",
                           kind_in_words(*live), kind_in_words(site.cluster.plane)));
  return true;
}

bool refuse_other_region(Job& job, const blueprint::Site& site) {
  const std::string region = other_region(job.state, site);
  if (region.empty()) return false;
  refuse_whole(job, site,
               fmt::format("it is in {0}, and this file says {1}; is this the right file? If so, write `location: {0}`",
                           region, site.cluster.location));
  return true;
}

// A group and an entry of `resources` may lie anywhere.
std::string other_region(const engine::State& state, const blueprint::Site& site) {
  for (const engine::Resource& each :
       resources::owned_resources(state, site.owner).value_or(std::vector<engine::Resource>())) {
    const std::string region = core::region_name(core::text_at(body_in(state, each.id), "/location"));
    if (!region.empty() && each.rank == 0 && !each.id.is_a(types::group))
      return region == core::region_name(site.cluster.location) ? "" : region;
  }
  return {};
}

}  // namespace azkctl::planes
