// Live machines as the file that would describe them, as far as the cost and the retirements read one.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/live_values.h"
#include "blueprint/machines/creation_settings.h"
#include "planes/machines/live_machines.h"
#include "planes/machines/plane.h"

namespace azkctl::planes {
namespace {

// Of the set's model, or else of one of its VMs.
const Json& storage_of(const engine::State& state, const LiveGroup& group) {
  const Json& model = core::at(body_in(state, group.id), "/properties/virtualMachineProfile/storageProfile");
  if (!model.is_null()) return model;
  const std::vector<Machine> members = machines_in(state, group.id);
  return core::at(body_in(state, members.empty() ? group.id : members.front().id), "/properties/storageProfile");
}

config::Disk running_disk(const Json& disk) {
  const bool ephemeral = !core::at(disk, "/diffDiskSettings").is_null();
  return {ephemeral ? config::DiskType::Ephemeral
                    : blueprint::choice_at<config::DiskType>(disk, "/managedDisk/storageAccountType"),
          blueprint::number_at(disk, "/diskSizeGB")};
}

config::NodePool running_group(const engine::State& state, const LiveGroup& group) {
  const Json& set = body_in(state, group.id);
  const Json& storage = storage_of(state, group);
  const auto image = [&](const char* key) {
    return core::text_at(storage, core::child_pointer("/imageReference", key));
  };
  config::NodePool pool{.name = group.pool,
                        .vm_size = group.vm_size,
                        .count = group.count,
                        .autoscale = group.autoscale,
                        .zones = blueprint::zones_at(set, "/zones"),
                        .os_disk = running_disk(core::at(storage, "/osDisk")),
                        .kubernetes_version = blueprint::version_at(set, marks::version_tag),
                        .image = fmt::format("{}:{}:{}:latest", image("publisher"), image("offer"), image("sku"))};
  if (group.spot) pool.spot.emplace();
  // The disk driver's own are attached, and not made empty.
  for (const Json& disk : core::list_at(storage, "/dataDisks")) {
    if (core::integer_at(disk, "/lun") == 0 && core::text_at(disk, "/createOption") == "Empty")
      pool.image_disk = running_disk(disk);
  }
  return pool;
}

}  // namespace

std::optional<config::Cluster> MachinePlane::running(const blueprint::Site& site, const engine::State& state) const {
  const config::ControlPlane& written = site.cluster.control_plane;
  config::Cluster cluster{
      .name = site.cluster.name,
      .location = site.cluster.location,
      .kubernetes_version = blueprint::version_at(blueprint::creation_record(site, state), marks::running_tag),
      .control_plane = {.is_private = written.is_private, .hosted = written.hosted},
      .waive = site.cluster.waive,
      .plane = site.cluster.plane};
  for (const LiveGroup& group : live_groups(state, site)) cluster.node_pools.push_back(running_group(state, group));
  return cluster.node_pools.empty() ? std::nullopt : std::optional(std::move(cluster));
}

}  // namespace azkctl::planes
