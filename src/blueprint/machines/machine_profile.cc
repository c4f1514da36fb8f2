// What a VM and a scale set's model have in common: image, disks, account, first boot and Spot.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/declare.h"
#include "blueprint/machines/load_balancers.h"
#include "blueprint/machines/machines.h"
#include "blueprint/machines/security_groups.h"
#include "blueprint/spoke.h"
#include "config/defaults.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

using config::DiskType;

// Ubuntu's image has 30 GiB, which a few large container images fill.
constexpr int default_root_gib = 64;
constexpr int default_image_disk_gib = 128;

struct Profile {
  const Site& site;
  const MachineGroup& group;
  std::optional<catalog::Size> size;
  std::vector<engine::Field> fields;

  std::string pointer(std::string_view below) const {
    return fmt::format("/properties{}{}", group.has_model ? "/virtualMachineProfile" : "", below);
  }
  // A value may also be inherited from one live machine, which must not make the others differ.
  bool is_written(std::string_view key) const { return site.cluster.source.is_written(group.at(key)); }
  void fix(std::string_view below, Json value, bool has_value, std::string_view key) {
    fields.push_back(fixed_field(pointer(below), std::move(value), has_value && is_written(key), group.at(key)));
  }
  void set(std::string_view below, Json value) { fields.push_back(creation_field(pointer(below), std::move(value))); }

  // Otherwise a VM's disks outlive it. A Uniform instance's never do, and there Azure refuses the key.
  Json delete_option() const { return group.pool.compute == config::Compute::Uniform ? Json() : Json("Delete"); }
};

Json image_reference(const Profile& profile) {
  const std::string image = profile.group.pool.image.value_or(default_image(profile.size));
  if (const auto parts = core::split(image, ':'); parts.size() == 4)
    return {{"publisher", parts[0]}, {"offer", parts[1]}, {"sku", parts[2]}, {"version", parts[3]}};
  const std::string id = core::lower(image);
  return {{id.starts_with("/communitygalleries/") ? "communityGalleryImageId"
           : id.starts_with("/sharedgalleries/")  ? "sharedGalleryImageId"
                                                  : "id",
           image}};
}

// Whether the size can boot a default image of this SKU.
bool can_boot(const catalog::Size& size, std::string_view sku) {
  return size.arm64 == sku.ends_with("arm64") && (sku.ends_with("gen1") ? size.generation1 : size.generation2);
}

// What Azure or azkctl chose for the old size is kept in a set's model, so a size that cannot have it takes a new set.
void add_ties_to_size(Profile& profile) {
  if (!profile.size || !profile.group.has_model) return;
  const catalog::Size size = *profile.size;
  const auto tie = [&](std::string_view below, std::string_view key,
                       const std::function<bool(const std::string&)>& holds) {
    const auto root =
        std::ranges::find(profile.fields, profile.pointer(below.substr(0, below.rfind('/'))), &engine::Field::pointer);
    const Json wanted = root == profile.fields.end() ? Json() : core::at(*root->value, below.substr(below.rfind('/')));
    profile.fields.push_back(compared(fixed_field(profile.pointer(below), wanted, true, profile.group.at(key)),
                                      [holds](const Json&, const Json& live) {
                                        return engine::Verdict{live.is_null() || holds(core::text_at(live, ""))};
                                      }));
    profile.fields.back().routine = true;
  };
  if (!profile.group.pool.image)
    tie("/storageProfile/imageReference/sku", "image", [size](const std::string& sku) { return can_boot(size, sku); });
  tie("/storageProfile/osDisk/diffDiskSettings/placement", "osDisk.type", [size](const std::string& place) {
    return (place == "CacheDisk" ? size.cache_mib : place == "NvmeDisk" ? size.nvme_mib : size.temp_mib) != 0;
  });
  // From v6 on, sizes have only NVMe: learn.microsoft.com/azure/virtual-machines/nvme-overview.
  const bool is_nvme = core::parse_integer(size.name.substr(size.name.rfind('v') + 1)).value_or(0) >= 6;
  tie("/storageProfile/diskControllerType", "osDisk.type",
      [is_nvme](const std::string& controller) { return !is_nvme || controller == "NVMe"; });
}

Json ephemeral_settings(const Profile& profile) {
  constexpr int ubuntu_gib = 30;
  const int mib = profile.group.pool.os_disk.size_gib.value_or(ubuntu_gib) * 1024;
  const catalog::Size size = profile.size.value_or(catalog::Size());
  Json settings{{"option", "Local"}};
  if (size.nvme_mib >= mib) settings["placement"] = "NvmeDisk";
  if (size.temp_mib >= mib) settings["placement"] = "ResourceDisk";
  if (size.cache_mib >= mib) settings["placement"] = "CacheDisk";
  return settings;
}

void add_root_disk(Profile& profile) {
  const config::NodePool& pool = profile.group.pool;
  const config::Disk& disk = pool.os_disk;
  const bool ephemeral = disk.type == DiskType::Ephemeral;
  const bool names_sku = disk.type && !ephemeral && disk.type != DiskType::Managed;
  // etcd lives there, and waits for each write.
  const bool is_fast = profile.group.duty == MachineRole::ControlPlane && profile.size && profile.size->premium_io;
  const DiskType usual = ephemeral ? DiskType::StandardLrs : is_fast ? DiskType::PremiumLrs : DiskType::StandardSsdLrs;
  const bool keeps_image_size = ephemeral || pool.image || profile.group.duty == MachineRole::Bastion;

  profile.fix("/storageProfile/imageReference", image_reference(profile), pool.image.has_value(), "image");
  profile.set("/storageProfile/osDisk/createOption", "FromImage");
  profile.set("/storageProfile/osDisk/caching", ephemeral ? "ReadOnly" : "ReadWrite");
  profile.set("/storageProfile/osDisk/deleteOption", profile.delete_option());
  profile.set("/storageProfile/osDisk/diffDiskSettings", ephemeral ? ephemeral_settings(profile) : Json());
  profile.fix("/storageProfile/osDisk/diffDiskSettings/option", ephemeral ? Json("Local") : Json(),
              disk.type.has_value(), "osDisk.type");
  profile.fix("/storageProfile/osDisk/managedDisk/storageAccountType", format_as(names_sku ? *disk.type : usual),
              names_sku, "osDisk.type");
  profile.fix("/storageProfile/osDisk/diskSizeGB",
              disk.size_gib      ? Json(*disk.size_gib)
              : keeps_image_size ? Json()
                                 : Json(default_root_gib),
              disk.size_gib.has_value(), "osDisk.sizeGiB");
}

// The disk driver adds its own disks to this list. They are attached, where ours was made empty.
void add_image_disk(Profile& profile) {
  const auto& disk = profile.group.pool.image_disk;
  if (!disk) return;
  const bool names_sku = disk->type && disk->type != DiskType::Managed;
  Json entry{{"lun", 0},
             {"createOption", "Empty"},
             {"caching", "None"},
             {"diskSizeGB", disk->size_gib.value_or(default_image_disk_gib)},
             {"managedDisk", {{"storageAccountType", format_as(names_sku ? *disk->type : DiskType::StandardSsdLrs)}}}};
  if (!profile.delete_option().is_null()) entry["deleteOption"] = profile.delete_option();

  Json written = entry;
  for (const char* key : {"caching", "deleteOption"}) written.erase(key);
  if (!profile.is_written("imageDisk.sizeGiB")) written.erase("diskSizeGB");
  if (!names_sku || !profile.is_written("imageDisk.type")) written.erase("managedDisk");
  profile.fix("/storageProfile/dataDisks", Json::array({entry}), true, "imageDisk");
  profile.fields.back().compare = [written = core::Document(written)](const Json&, const Json& live) {
    return engine::Verdict{
        std::ranges::any_of(live, [&](const Json& each) { return engine::ignoring_case(*written, each).same; })};
  };
  if (disk->type == DiskType::UltraSsdLrs)
    profile.fields.push_back(creation_field("/properties/additionalCapabilities/ultraSSDEnabled", true));
}

void add_account(Profile& profile, const std::optional<std::string>& public_key) {
  const std::optional<std::string>& written = profile.site.cluster.ssh.user;
  const std::string user = config::ssh_user(profile.site.cluster);
  const std::string key = profile.pointer("/osProfile/linuxConfiguration/ssh/publicKeys/0/keyData");
  profile.fields.push_back(
      fixed_field(profile.pointer("/osProfile/adminUsername"), user, written.has_value(), "spec.ssh.user"));
  profile.set(
      "/osProfile/linuxConfiguration",
      {{"disablePasswordAuthentication", true},
       {"ssh", {{"publicKeys", Json::array({{{"path", fmt::format("/home/{}/.ssh/authorized_keys", user)}}})}}}});
  // A VM's key cannot change, so a script replaces it there. A model's key is updated, so that later machines get it.
  profile.fields.push_back(public_key && profile.group.has_model
                               ? compared(mutable_field(key, *public_key, "spec.ssh.publicKeyFile"), engine::exactly)
                               : creation_field(key, public_key ? Json(*public_key) : Json()));
  profile.fields.back().origin = "spec.ssh.publicKeyFile";
  if (!public_key) profile.fields.back().generated = engine::Generated::SshKeyData;
}

// A VM's custom data cannot change. A model's serves later instances, and a tag tells when it is out of date.
void add_first_boot(Profile& profile) {
  if (profile.group.duty == MachineRole::Bastion) return;
  const bootstrap::Installation wanted = installation(profile.site, profile.group);
  profile.fields.push_back(
      {.pointer = profile.pointer("/osProfile/customData"),
       .value = Json(pki::base64(bootstrap::cloud_init(wanted))),
       .update_policy = profile.group.has_model ? engine::UpdatePolicy::WriteOnly : engine::UpdatePolicy::AtCreation,
       .shown = fmt::format("(cloud-init: containerd and Kubernetes {})", wanted.kubernetes)});
  if (profile.group.has_model)
    profile.fields.push_back(mutable_field(marks::cloud_init_tag, bootstrap::fingerprint(wanted)));
}

void add_spot(Profile& profile) {
  const auto& spot = profile.group.pool.spot;
  if (!spot) return;
  profile.fix("/priority", "Spot", true, "spot");
  profile.fix("/evictionPolicy", format_as(spot->eviction_policy.value_or(config::EvictionPolicy::Delete)),
              spot->eviction_policy.has_value(), "spot.evictionPolicy");
  profile.fix("/billingProfile/maxPrice", spot->max_price.value_or(-1), spot->max_price.has_value(), "spot.maxPrice");
}

// A pod on the host's network can get the token of the machine's identity, so workers have none unless the file gives
// them a role, or a tenant's controllers must run on them.
ResourceId identity_of(const Site& site, const MachineGroup& group) {
  if (group.duty == MachineRole::Bastion) return {};
  const bool runs_controllers = group.duty == MachineRole::ControlPlane || site.cluster.plane == config::Plane::Hosted;
  return runs_controllers ? site.identity : site.kubelet_identity;
}

// Identities that others assign stay, as Azure Policy's do.
void add_identity(Profile& profile) {
  const ResourceId identity = identity_of(profile.site, profile.group);
  if (identity.empty()) return;
  profile.fields.push_back(compared(mutable_field("/identity/type", "UserAssigned"), [](const Json&, const Json& live) {
    return engine::Verdict{core::contains_ignoring_case(core::text_at(live, ""), "UserAssigned")};
  }));
  profile.fields.push_back(
      compared(mutable_field("/identity/userAssignedIdentities", {{identity.text(), Json::object()}}),
               [identity](const Json&, const Json& live) {
                 bool found = false;
                 for (const auto& each : live.items()) found |= ResourceId(each.key()) == identity;
                 return engine::Verdict{found};
               }));
  profile.fields.back().foreign_prefix = "/";
}

}  // namespace

std::vector<engine::Field> machine_profile(const Site& site, const MachineGroup& group, const Inputs& inputs) {
  Profile profile{site, group, inputs.catalog.size(group.pool.vm_size)};
  const std::string size = profile.size ? profile.size->name : group.pool.vm_size;
  profile.fields.push_back(fixed_field(group.has_model ? "/sku/name" : "/properties/hardwareProfile/vmSize", size,
                                       profile.is_written("vmSize"), group.at("vmSize")));
  add_root_disk(profile);
  add_ties_to_size(profile);
  add_image_disk(profile);
  add_account(profile, inputs.ssh_public_key);
  add_first_boot(profile);
  add_spot(profile);
  add_identity(profile);
  profile.set("/diagnosticsProfile/bootDiagnostics/enabled", true);
  // The ARM driver writes a copy of the marks here. No list shows this field, so the record tells whether it is set.
  profile.fields.push_back(
      compared(undoable_field(group.has_model ? marks::scale_set_copy : marks::vm_copy, nullptr, true, {}),
               [](const Json&, const Json&) { return engine::Verdict(); }));
  return std::move(profile.fields);
}

std::vector<engine::Field> nic_profile(const Site& site, const MachineGroup& group, const Inputs& inputs,
                                       const std::string& properties) {
  const std::optional<bool>& accelerated = group.pool.accelerated_networking;
  const std::optional<catalog::Size> size = inputs.catalog.size(group.pool.vm_size);
  const bool can_accelerate = size && size->accelerated_networking;
  const bool cannot = size && !can_accelerate && group.duty == MachineRole::Worker;

  const std::string address = properties + "/ipConfigurations/0/properties";
  return {creation_field(properties + "/ipConfigurations",
                         Json::array({{{"name", "primary"}, {"properties", {{"primary", true}}}}})),
          fixed_field(address + "/subnet/id", group.subnet.text(), group.pool.subnet.has_value(), group.at("subnet")),
          shared_list(address + "/loadBalancerBackendAddressPools", links_to(backend_pools(site, group))),
          mutable_field(properties + "/networkSecurityGroup/id", security_group_of(site, group.duty).text()),
          creation_field(properties + "/enableIPForwarding", group.duty != MachineRole::Bastion),
          fixed_field(properties + "/enableAcceleratedNetworking", accelerated.value_or(can_accelerate),
                      accelerated || cannot, group.at("acceleratedNetworking"))};
}

std::vector<ResourceId> profile_needs(const Site& site, const MachineGroup& group) {
  std::vector<ResourceId> needs{group.subnet, security_group_of(site, group.duty), identity_of(site, group)};
  for (const ResourceId& pool : backend_pools(site, group)) needs.push_back(pool.parent());
  return needs;
}

}  // namespace azkctl::blueprint
