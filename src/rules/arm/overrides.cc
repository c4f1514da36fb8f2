// Rules for a setting that the file has both as a key and in an `arm:` patch, where the patch wins.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/guards.h"
#include "config/arm_keys.h"
#include "config/defaults.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

// A key by its path in the file, and the pointer to its field in the ARM body.
struct KeyField {
  std::string path;
  std::string pointer;
};

// A value within a patch, with its path in the file.
struct PatchValue {
  const Json* value = nullptr;
  std::string path;
};

// What the patch puts at the pointer, and each value that replaces a mapping on the way there. Azure ignores the letter
// case of names, so there may be several.
std::vector<PatchValue> values_at(const Json& patch, const std::string& path, std::string_view pointer) {
  if (pointer.empty() || !patch.is_object()) return {{&patch, path}};
  const std::string_view step = pointer.substr(0, pointer.find('/', 1));
  std::vector<PatchValue> found;
  for (const auto& [name, inner] : patch.items()) {
    if (core::equals_ignoring_case(core::child_pointer("", name), step))
      found.append_range(values_at(inner, config::key_path(path, name), pointer.substr(step.size())));
  }
  return found;
}

std::vector<KeyField> declared_key_fields(config::ArmBody body, std::string_view base) {
  std::vector<KeyField> keys;
  for (const config::ArmKey& key : config::arm_keys(body)) keys.push_back({key.path_from(base), key.pointer});
  return keys;
}

// The keys whose declaration names their field, and those whose field only the blueprint knows.
std::vector<KeyField> cluster_key_fields(const config::Cluster& cluster) {
  const std::string network = "/properties/networkProfile/";
  std::vector<KeyField> keys = declared_key_fields(config::ArmBody::Cluster, "spec");
  keys.insert(keys.end(), {{"spec.ssh.user", "/properties/linuxProfile/adminUsername"},
                           {"spec.ssh.publicKeyFile", "/properties/linuxProfile/ssh/publicKeys"},
                           {"spec.identity.kubelet", "/properties/identityProfile/kubeletidentity/resourceId"},
                           {"spec.workloadIdentities", "/properties/oidcIssuerProfile/enabled"},
                           {"spec.workloadIdentities", "/properties/securityProfile/workloadIdentity/enabled"},
                           {aks_path("vnetIntegration.subnet"), "/properties/apiServerAccessProfile/subnetId"},
                           {aks_path("keyVaultSecrets.rotation"),
                            "/properties/addonProfiles/azureKeyvaultSecretsProvider/config/rotationPollInterval"},
                           {"spec.network.dualStack.podCidr", network + "podCidrs"},
                           {"spec.network.dualStack.serviceCidr", network + "serviceCidrs"}});
  if (const auto& monitoring = cluster.control_plane.aks.features.monitoring;
      monitoring && monitoring->container_insights)
    keys.push_back({aks_path("monitoring"), "/properties/addonProfiles/omsagent/enabled"});
  if (config::outbound_type(cluster) == config::OutboundType::LoadBalancer) {
    for (const char* kind : {"outboundIPs", "outboundIPPrefixes"})
      keys.push_back({"spec.network.outbound.addresses", network + "loadBalancerProfile/" + kind});
  } else {
    for (KeyField& key : keys) {
      if (key.path == "spec.network.outbound.ips")
        key.pointer = network + "natGatewayProfile/managedOutboundIPProfile/count";
    }
  }
  return keys;
}

std::vector<KeyField> aks_pool_key_fields(const Machines& pool) {
  std::vector<KeyField> keys = declared_key_fields(config::ArmBody::Pool, pool.path);
  keys.push_back({pool.at("subnet"), "/properties/vnetSubnetID"});
  keys.push_back({pool.at("podSubnet"), "/properties/podSubnetID"});
  for (const auto& [key, map] : {std::pair{"labels", "/properties/nodeLabels"}, {"tags", "/properties/tags"}}) {
    for (const auto& entry : core::at(*pool.arm, map).items())
      keys.push_back({config::key_path(pool.at(key), entry.key()), core::child_pointer(map, entry.key())});
  }
  return keys;
}

// Outside AKS the body is a scale set's, or each VM's in an availability set.
std::vector<KeyField> machine_key_fields(const Machines& pool) {
  const bool is_vm = pool.compute == config::Compute::AvailabilitySet;
  const std::string model = is_vm ? "/properties/" : "/properties/virtualMachineProfile/";
  std::vector<KeyField> keys{
      {pool.at("vmSize"), is_vm ? "/properties/hardwareProfile/vmSize" : "/sku/name"},
      {pool.at("image"), model + "storageProfile/imageReference"},
      {pool.at("osDisk.sizeGiB"), model + "storageProfile/osDisk/diskSizeGB"},
      {pool.at("osDisk.type"), model + (pool.os_disk.type == config::DiskType::Ephemeral
                                            ? "storageProfile/osDisk/diffDiskSettings/option"
                                            : "storageProfile/osDisk/managedDisk/storageAccountType")},
      {pool.at("imageDisk"), model + "storageProfile/dataDisks"}};
  if (is_vm) return keys;
  keys.insert(keys.end(), {{pool.at("count"), "/sku/capacity"},
                           {pool.at("zones"), "/zones"},
                           {pool.at("faultDomains"), "/properties/platformFaultDomainCount"},
                           {pool.at("spot"), model + "priority"},
                           {pool.at("spot.evictionPolicy"), model + "evictionPolicy"},
                           {pool.at("spot.maxPrice"), model + "billingProfile/maxPrice"}});
  return keys;
}

// Empty unless the file writes the key too.
std::vector<PatchValue> overrides_of(const Review& review, const KeyField& key, const Json& patch,
                                     const std::string& patch_path) {
  const config::Source& source = review.cluster.source;
  if (!source.is_written(key.path) || source.is_broken(key.path)) return {};
  return values_at(patch, patch_path, key.pointer);
}

// One place in a patch gets one finding, however many keys it overrides.
void refuse_override(Review& review, const PatchValue& found, const KeyField& key, std::string message) {
  if (!review.is_sound(found.path)) return;
  Remedy remedy = drop(found.path);
  remedy.words += fmt::format(" from arm; to change the setting, edit {}", key.path);
  review.add("arm-conflict", found.path, std::move(message), {remedy});
}

// A null takes the field out of the request, while the file, and every other rule, still goes by the key.
void check_removed_keys(Review& review, std::span<const KeyField> keys, const Json& patch,
                        const std::string& patch_path) {
  for (const KeyField& key : keys) {
    for (const PatchValue& found : overrides_of(review, key, patch, patch_path)) {
      if (found.value->is_null())
        refuse_override(review, found, key, fmt::format("this null removes the setting that {} asks for", key.path));
    }
  }
}

// A reader who sees a guard in the file must be able to rely on it. Only `true` cannot loosen one.
void check_overridden_guards(Review& review, const Json& patch, const std::string& patch_path) {
  const std::vector<KeyField> guards{{std::string(blueprint::private_path), blueprint::private_pointer},
                                     {std::string(blueprint::ranges_path), blueprint::ranges_pointer},
                                     {std::string(blueprint::local_accounts_path), blueprint::local_accounts_pointer},
                                     // Without Microsoft Entra ID, disableLocalAccounts is not sent.
                                     {std::string(blueprint::local_accounts_path), "/properties/aadProfile/managed"}};
  for (const KeyField& guard : guards) {
    for (const PatchValue& found : overrides_of(review, guard, patch, patch_path)) {
      if (*found.value == true) continue;
      refuse_override(review, found, guard,
                      fmt::format("this patch overrides {}, which controls access to the cluster", guard.path));
    }
  }
}

void warn_of_overridden_keys(Review& review) {
  const config::Source& source = review.cluster.source;
  for (const auto& [path, in_patch] : source.patched) {
    if (!source.is_written(path) || source.is_broken(path) || !review.is_sound(in_patch)) continue;
    review.add("arm-overrides", in_patch, fmt::format("this patch overrides {}", path), {drop(in_patch)});
  }
}

}  // namespace

void check_overrides(Review& review) {
  // The user of another language, such as Terraform's, has written no patch.
  if (review.cluster.source.translation) return;
  if (const Json& patch = *review.cluster.control_plane.aks.arm; review.on_aks && !patch.empty()) {
    const std::string path(config::cluster_patch_path);
    check_removed_keys(review, cluster_key_fields(review.cluster), patch, path);
    check_overridden_guards(review, patch, path);
  }
  for (const Machines& pool : review.machines) {
    if (pool.arm->empty()) continue;
    check_removed_keys(review, review.on_aks ? aks_pool_key_fields(pool) : machine_key_fields(pool), *pool.arm,
                       pool.at("arm"));
  }
  if (review.on_aks) warn_of_overridden_keys(review);
}

}  // namespace azkctl::rules
