#include "blueprint/machines/machine_group.h"

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/core/text.h"
#include "blueprint/temporary_pool.h"
#include "bootstrap/setup.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

config::NodePool as_pool(const config::Kubeadm& kubeadm) {
  return {.name = std::string(config::control_plane_pool),
          .vm_size = kubeadm.vm_size,
          .count = kubeadm.count,
          .zones = kubeadm.zones,
          .os_disk = kubeadm.os_disk,
          .subnet = kubeadm.subnet,
          .compute = kubeadm.compute,
          .fault_domains = kubeadm.fault_domains,
          .update_domains = kubeadm.update_domains,
          .image = kubeadm.image,
          .image_disk = kubeadm.image_disk,
          .before_join = kubeadm.before_join};
}

config::NodePool as_pool(const config::Bastion& bastion) {
  return {.name = std::string(config::bastion_pool),
          .vm_size = bastion.vm_size,
          .count = 1,
          .os_disk = bastion.os_disk,
          .subnet = bastion.subnet};
}

// A control plane's machines have lasting names and zones, except in a Uniform scale set, which takes no VM of ours.
MachineGroup group_of(const Site& site, MachineRole duty, config::NodePool pool, std::string origin) {
  const bool in_scale_set = pool.compute != config::Compute::AvailabilitySet;
  MachineGroup group{
      .duty = duty,
      .origin = std::move(origin),
      .name = core::lower(fmt::format("{}-{}", site.cluster.name, pool.name)),
      .subnet = site.subnet(config::subnet(site.cluster, pool)->name),
      .has_model = duty == MachineRole::Worker ? in_scale_set : pool.compute == config::Compute::Uniform};
  if (duty != MachineRole::Bastion)
    group.set = site.group.provided(in_scale_set ? types::scale_set : types::availability_set, group.name);
  group.pool = std::move(pool);
  return group;
}

}  // namespace

std::string default_image(const std::optional<catalog::Size>& size) {
  const char* sku = size && size->arm64 ? "server-arm64" : size && !size->generation2 ? "server-gen1" : "server";
  return fmt::format("Canonical:{}:{}:latest", default_image_offer, sku);
}

std::vector<MachineGroup> machine_groups(const Site& site) {
  const config::Cluster& cluster = site.cluster;
  std::vector<MachineGroup> groups;
  if (const auto& kubeadm = cluster.control_plane.kubeadm)
    groups.push_back(group_of(site, MachineRole::ControlPlane, as_pool(*kubeadm), "spec.controlPlane.kubeadm"));
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i)
    groups.push_back(
        group_of(site, MachineRole::Worker, cluster.node_pools[i], config::item_path("spec.nodePools", i)));
  if (cluster.bastion)
    groups.push_back(group_of(site, MachineRole::Bastion, as_pool(*cluster.bastion), "spec.bastion"));
  return groups;
}

MachineGroup temporary_pool_for(const Site& site, const MachineGroup& group) {
  config::NodePool pool = group.pool;
  pool.name = temporary_pool_name(pool.name);
  return group_of(site, group.duty, std::move(pool), group.origin);
}

ResourceId set_around(const ResourceId& id, const Json& body) {
  if (id.is_a(types::instance)) return id.parent();
  if (!id.is_a(types::vm)) return {};
  return ResourceId(core::text_at(body, "/properties/virtualMachineScaleSet/id") +
                    core::text_at(body, "/properties/availabilitySet/id"));
}

std::vector<std::string> machine_names(const MachineGroup& group) {
  if (group.duty == MachineRole::Bastion) return {group.name};
  std::vector<std::string> names(group.has_model ? 0 : config::initial_count(group.pool));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("{}-{}", group.name, i);
  return names;
}

bootstrap::Installation installation(const Site& site, const MachineGroup& group) {
  return {.kubernetes = group.pool.kubernetes_version.value_or(config::kubeadm_version(site.cluster)),
          .package_mirror = site.cluster.mirrors.packages,
          .image_mirror = site.cluster.mirrors.images,
          .has_image_disk = group.pool.image_disk.has_value(),
          .network = bootstrap::network_files(site.cluster.machines)};
}

std::string pool_of(const Json& body) { return core::text_at(body, core::child_pointer("/tags", marks::pool_tag)); }

}  // namespace azkctl::blueprint
