#include "clients/arm/sightings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "clients/arm/api.h"
#include "engine/record.h"

namespace azkctl::arm {
namespace {

// By an upgrade channel, the autoscaler, an eviction, a start, or a pool's own request.
bool changes_by_itself(std::string_view pointer, const Json& seen) {
  if (pointer == "/properties/count") {
    return core::flag_at(seen, "/properties/enableAutoScaling") || core::integer_at(seen, pointer) == 0 ||
           core::text_at(seen, "/properties/scaleSetPriority") == "Spot";
  }
  return pointer == "/properties/kubernetesVersion" || pointer == "/properties/orchestratorVersion" ||
         pointer == "/properties/agentPoolProfiles";
}

std::unexpected<Error> disturbed(const std::string& what) {
  return fail(what + " since the plan was made, and is left as it is",
              "another run or person is changing this cluster; run this again when they have finished");
}

}  // namespace

void Sightings::accept(const ResourceId& id, const core::Document& body) {
  const std::scoped_lock lock(mutex_);
  seen_[id] = body;
  accepted_.insert(id);
  std::erase_if(superseded_[id], [&](const core::Document& each) { return *each == *body; });
}

void Sightings::supersede(const ResourceId& id, const core::Document& before) {
  const std::scoped_lock lock(mutex_);
  superseded_[id].push_back(before);
}

bool Sightings::is_superseded(const ResourceId& id, const Json& body) const {
  const std::scoped_lock lock(mutex_);
  const auto found = superseded_.find(id);
  return found != superseded_.end() &&
         std::ranges::any_of(found->second, [&](const core::Document& each) { return *each == body; });
}

void Sightings::trust_pools_of(const ResourceId& cluster) {
  const std::scoped_lock lock(mutex_);
  trusted_.insert(cluster);
  std::erase_if(accepted_, [&](const ResourceId& id) { return id.parent() == cluster; });
}

Result<> Sightings::check_undisturbed(const engine::Resource& resource, const Json& live) const {
  std::vector<std::string> pointers;
  for (const engine::Field& field : resource.fields) {
    if (field.update_policy != engine::UpdatePolicy::AtCreation) pointers.push_back(field.pointer);
  }
  for (const std::string_view tag : {marks::protection_tag, std::string_view(marks::retiring_tag)})
    pointers.push_back(core::child_pointer(engine::tags_pointer(resource.mark), tag));
  return check_places(resource, live, std::move(pointers));
}

Result<> Sightings::check_undisturbed(const engine::Resource& resource, const Json& live,
                                      const engine::Diff& to_write) const {
  std::vector<std::string> pointers;
  for (const engine::FieldChange& change : to_write.fields) {
    if (!change.pointer.empty()) pointers.push_back(change.pointer);
  }
  return check_places(resource, live, std::move(pointers));
}

Result<> Sightings::check_places(const engine::Resource& resource, const Json& live,
                                 std::vector<std::string> pointers) const {
  const ResourceId& id = resource.id;
  const std::scoped_lock lock(mutex_);
  if (!is_aks_cluster_or_pool(id)) return {};
  if (trusted_.contains(id.parent()) && !accepted_.contains(id)) return {};
  const Json& seen = engine::body_in(seen_, id);
  if (live.is_null()) return seen.is_null() ? Result<>() : disturbed(resource.label + " has been deleted");
  std::erase_if(pointers, [&](const std::string& pointer) {
    return changes_by_itself(pointer, seen) || (!seen.is_null() && core::at(seen, pointer) == core::at(live, pointer));
  });
  if (pointers.empty()) return {};
  if (seen.is_null()) return disturbed(resource.label + " has been created");
  return disturbed(fmt::format("{} of {} has changed", engine::dotted(pointers.front()), resource.label));
}

}  // namespace azkctl::arm
