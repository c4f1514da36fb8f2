// A default never changes a running cluster, so a group's new machines inherit from its present machines what the file
// leaves out.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/live_values.h"
#include "blueprint/machines/creation_settings.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

// The set's model, or else the properties of one of its VMs.
const Json& profile_in(const Json& set, const engine::State& state) {
  if (const Json& model = core::at(set, "/properties/virtualMachineProfile"); !model.is_null()) return model;
  const ResourceId set_id(core::text_at(set, "/id"));
  for (const auto& [id, body] : state) {
    if (!set.is_null() && set_around(id, *body) == set_id) return core::at(*body, "/properties");
  }
  return *core::Document();
}

std::optional<config::DiskType> sku_of(const Json& disk) {
  return choice_at<config::DiskType>(disk, "/managedDisk/storageAccountType");
}

// None for the default image, whose kind follows the size.
std::optional<std::string> image_of(const Json& reference) {
  const auto part = [&](const char* key) { return core::text_at(reference, core::child_pointer("", key)); };
  std::string id = part("id") + part("communityGalleryImageId") + part("sharedGalleryImageId");
  if (!id.empty()) return id;
  if (part("offer").empty() || (part("offer") == default_image_offer && part("version") == "latest"))
    return std::nullopt;
  return fmt::format("{}:{}:{}:{}", part("publisher"), part("offer"), part("sku"), part("version"));
}

void inherit_disks(auto& machines, const Json& storage, MachineRole duty) {
  using enum config::DiskType;
  const Json& root = core::at(storage, "/osDisk");
  const bool is_ephemeral = !core::at(root, "/diffDiskSettings").is_null();
  config::Disk& os_disk = machines.os_disk;
  // A control plane's default follows its size.
  const bool is_usual =
      sku_of(root) == StandardSsdLrs || (sku_of(root) == PremiumLrs && duty == MachineRole::ControlPlane);
  if (!os_disk.type && !is_usual) os_disk.type = is_ephemeral ? Ephemeral : sku_of(root);
  if (!os_disk.size_gib && is_ephemeral == (os_disk.type == Ephemeral))
    os_disk.size_gib = number_at(root, "/diskSizeGB");

  // The disk driver's own are attached, and not made empty.
  for (const Json& disk : core::list_at(storage, "/dataDisks")) {
    if (core::integer_at(disk, "/lun") != 0 || core::text_at(disk, "/createOption") != "Empty") continue;
    config::Disk& image_disk = machines.image_disk ? *machines.image_disk : machines.image_disk.emplace();
    if (!image_disk.type) image_disk.type = sku_of(disk);
    if (!image_disk.size_gib) image_disk.size_gib = number_at(disk, "/diskSizeGB");
  }
}

// What pools and control planes have in common.
void inherit(auto& machines, const Site& site, const MachineGroup& group, const Json& set, const Json& profile) {
  const auto is_written = [&](const char* key) { return site.cluster.source.is_written(group.at(key)); };
  const std::string mode = core::text_at(set, "/properties/orchestrationMode");
  const config::Compute compute = mode.empty()        ? config::Compute::AvailabilitySet
                                  : mode == "Uniform" ? config::Compute::Uniform
                                                      : config::Compute::Flex;
  if (!is_written("compute")) machines.compute = compute;
  std::vector<int> zones;
  for (const Json& zone : core::list_at(set, "/zones"))
    zones.push_back(static_cast<int>(core::parse_integer(core::text_at(zone, "")).value_or(0)));
  if (!is_written("zones") && machines.compute != config::Compute::AvailabilitySet) machines.zones = zones;
  // Which numbers Azure takes depends on those two.
  if (machines.compute == compute && (!is_written("zones") || !zones.empty())) {
    if (!machines.fault_domains) machines.fault_domains = number_at(set, "/properties/platformFaultDomainCount");
    if (!machines.update_domains) machines.update_domains = number_at(set, "/properties/platformUpdateDomainCount");
  }
  for (const config::Subnet& subnet : config::subnets(site.cluster)) {
    if (!machines.subnet && subnet.name == core::text_at(set, marks::subnet_tag)) machines.subnet = subnet.name;
  }
  if (!machines.image) machines.image = image_of(core::at(profile, "/storageProfile/imageReference"));
  inherit_disks(machines, core::at(profile, "/storageProfile"), group.duty);
}

void inherit_in_pool(config::NodePool& pool, const Site& site, const Json& set, const Json& profile) {
  const auto version = core::parse_version(core::text_at(set, marks::version_tag));
  if (version && !pool.kubernetes_version && !site.cluster.source.is_written("spec.kubernetesVersion"))
    pool.kubernetes_version = *version;
  if (const auto pods = core::parse_integer(core::text_at(set, marks::max_pods_tag)); pods && !pool.max_pods)
    pool.max_pods = static_cast<int>(*pods);
  if (core::text_at(profile, "/priority") != "Spot" || pool.compute == config::Compute::AvailabilitySet) return;
  config::Spot& spot = pool.spot ? *pool.spot : pool.spot.emplace();
  const auto policy = config::parse_choice<config::EvictionPolicy>(core::text_at(profile, "/evictionPolicy"));
  if (!spot.eviction_policy && policy) spot.eviction_policy = *policy;
  if (const Json& price = core::at(profile, "/billingProfile/maxPrice"); !spot.max_price && price.is_number())
    spot.max_price = price.get<double>();
}

void inherit_in_bastion(config::Bastion& bastion, const Site& site, const MachineGroup& group,
                        const engine::State& state) {
  const ResourceId id = site.group.provided(types::vm, group.name);
  const std::string size = core::text_at(engine::body_in(state, id), "/properties/hardwareProfile/vmSize");
  if (!size.empty() && !site.cluster.source.is_written(group.at("vmSize"))) bastion.vm_size = size;
}

}  // namespace

void inherit_from_machines(config::Cluster& cluster, const Site& site, const MachineGroup& group,
                           const engine::State& state) {
  if (group.duty == MachineRole::Bastion) return inherit_in_bastion(*cluster.bastion, site, group, state);
  const Json& own = live_set(site, group.pool.name, state);
  const Json& temporary_pool = live_temporary_pool_set(site, group.pool.name, state);
  const Json& set = own.is_null() ? temporary_pool : own;
  if (set.is_null()) return;
  const Json& profile = profile_in(profile_in(set, state).is_null() ? temporary_pool : set, state);
  if (group.duty == MachineRole::Worker) {
    config::NodePool& pool = *std::ranges::find(cluster.node_pools, group.pool.name, &config::NodePool::name);
    inherit(pool, site, group, set, profile);
    inherit_in_pool(pool, site, set, profile);
    return;
  }
  config::Kubeadm& kubeadm = *cluster.control_plane.kubeadm;
  inherit(kubeadm, site, group, set, profile);
  const bool has_model = kubeadm.compute == config::Compute::Uniform;
  const std::string size =
      has_model ? core::text_at(set, "/sku/name") : core::text_at(profile, "/hardwareProfile/vmSize");
  if (!size.empty() && !cluster.source.is_written(group.at("vmSize"))) kubeadm.vm_size = size;
}

}  // namespace azkctl::blueprint
