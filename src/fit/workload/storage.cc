#include "fit/workload/storage.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/workload/constraints.h"

namespace azkctl::workload {
namespace {

bool is_disk_driver(std::string_view driver) {
  return driver == "disk.csi.azure.com" || driver == "kubernetes.io/azure-disk";
}

// Shares, which any node can mount.
bool is_share_driver(std::string_view driver) {
  return driver == "file.csi.azure.com" || driver == "kubernetes.io/azure-file" || driver == "blob.csi.azure.com" ||
         driver == "nfs.csi.k8s.io" || driver == "smb.csi.k8s.io";
}

// The driver takes the keys in any letter case.
std::string sku_of(const Reader& parameters) {
  for (const auto& [key, value] : parameters.labels()) {
    const std::string name = core::lower(key);
    if (name == "skuname" || name == "storageaccounttype") return core::lower(value);
  }
  return {};
}

Alternatives read_topologies(const Reader& field) {
  Alternatives terms;
  for (const Reader& term : field.items()) {
    Selector& selector = terms.emplace_back();
    for (const Reader& each : term["matchLabelExpressions"].items())
      selector.push_back({.key = each["key"].required().text(), .values = each["values"].required().texts()});
  }
  return terms;
}

bool has_mode(const Reader& spec, std::string_view mode) {
  return std::ranges::contains(spec["accessModes"].texts(), mode);
}

Volume volume_of(const Object& volume) {
  const Reader spec = volume.field["spec"];
  return {.disk = spec["azureDisk"] || is_disk_driver(spec["csi"]["driver"].text()),
          .nodes = read_node_terms(spec["nodeAffinity"]["required"])};
}

std::optional<std::string> zone_of_claim(const Object* claim, const Objects& objects) {
  const Object* volume =
      claim != nullptr ? objects.find("PersistentVolume", "", claim->field["spec"]["volumeName"].text()) : nullptr;
  const Alternatives terms = volume != nullptr ? volume_of(*volume).nodes : Alternatives();
  if (terms.size() != 1) return std::nullopt;
  for (const Requirement& each : terms.front()) {
    if (each.key.ends_with("/zone") && each.values.size() == 1) return each.values.front();
  }
  return std::nullopt;
}

void add_volume(const std::expected<Volume, std::string>& binding, Pod& pod) {
  if (!binding) {
    pod.hold_for(binding.error());
  } else if (binding->claim.empty() || !std::ranges::contains(pod.volumes, binding->claim, &Volume::claim)) {
    pod.volumes.push_back(*binding);
  }
}

}  // namespace

Storage::Storage(const Objects& objects, const Platform& platform)
    : objects_(objects), classes_(platform.storage_classes), default_class_(platform.default_class) {
  for (const Object& object : objects.all()) {
    if (object.kind == "StorageClass") read_class(object);
    if (object.kind == "PersistentVolumeClaim") bound_volumes_.insert(object.field["spec"]["volumeName"].text());
  }
}

void Storage::read_class(const Object& object) {
  const Reader& field = object.field;
  const std::string driver = field["provisioner"].required().text();
  const std::string sku = sku_of(field["parameters"]);
  const bool disk = is_disk_driver(driver);
  const StorageClass made{.volume = {.disk = disk,
                                     .zonal = disk && !sku.ends_with("_zrs"),
                                     .premium = disk && (sku.starts_with("premium") || sku.starts_with("ultra")),
                                     .nodes = read_topologies(field["allowedTopologies"])},
                          .provisions = driver != "kubernetes.io/no-provisioner"};
  const bool waits = field["volumeBindingMode"].word({"Immediate", "WaitForFirstConsumer"}) == "WaitForFirstConsumer";
  if (made.volume.zonal && !waits) {
    field["volumeBindingMode"].warn(
        "not-modelled", "Immediate binding is not modelled: each disk is taken to be in the zone that suits its pod",
        "with zones, use volumeBindingMode: WaitForFirstConsumer, so that each disk is made in its pod's zone");
  }
  if (!disk && made.provisions && !is_share_driver(driver) && !driver.empty())
    field["provisioner"].not_modelled("the provisioner " + driver,
                                      "every node is taken to mount any number of its volumes");
  classes_[object.name] = made;
  // Of several defaults, Kubernetes takes the newest.
  if (field["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"].written() == "true")
    default_class_ = object.name;
}

std::string Storage::class_of(const Reader& claim) const {
  const Reader older = claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  return older.text(claim["spec"]["storageClassName"].text(default_class_));
}

Storage::Binding Storage::provision(const Reader& claim) const {
  const Reader spec = claim["spec"].required().shaped("claim");
  const std::string name = class_of(claim);
  const auto found = classes_.find(name);
  if (name.empty() || (found != classes_.end() && !found->second.provisions)) {
    return std::unexpected(
        "the pod's claim needs a PersistentVolume that is made by hand, and the files have none that matches");
  }
  if (found == classes_.end()) {
    std::vector<std::string> names;
    names.reserve(classes_.size());
    for (const auto& [known, ignored] : classes_) names.push_back(known);
    const auto meant = core::nearest(name, names);
    return std::unexpected(
        fmt::format("the pod's claim names the storage class {}, which is not in the cluster or the files; {}", name,
                    meant ? fmt::format("did you mean {}?", *meant) : "there are " + core::join(names, ", ")));
  }
  Volume volume = found->second.volume;
  if (volume.disk && has_mode(spec, "ReadWriteMany") && spec["volumeMode"].text() != "Block") {
    return std::unexpected(
        fmt::format("the pod's claim is ReadWriteMany, and the storage class {} makes Azure disks, whose "
                    "file systems cannot be shared; use a class of Azure Files",
                    name));
  }
  return volume;
}

const Object* Storage::free_volume(const Object& claim) const {
  const Reader spec = claim.field["spec"];
  const std::int64_t size = amount_of(spec["resources"]["requests"].amounts(), "storage");
  const Selector selector = spec["selector"] ? read_selector(spec["selector"]) : Selector{};
  for (const Object* volume : objects_.of_kind("PersistentVolume")) {
    const Reader offer = volume->field["spec"];
    if (const Reader reserved = offer["claimRef"]) {
      if (reserved["name"].text() == claim.name && reserved["namespace"].text() == claim.namespace_name) return volume;
    } else if (!bound_volumes_.contains(volume->name) && offer["storageClassName"].text() == class_of(claim.field) &&
               amount_of(offer["capacity"].amounts(), "storage") >= size &&
               std::ranges::all_of(spec["accessModes"].texts(),
                                   [&](const std::string& mode) { return has_mode(offer, mode); }) &&
               matches(selector, volume->field["metadata"]["labels"].labels())) {
      return volume;
    }
  }
  return nullptr;
}

Storage::Binding Storage::bind(const Object& claim) {
  const std::string wanted = claim.field["spec"].required().shaped("claim")["volumeName"].text();
  if (const Object* volume = wanted.empty() ? free_volume(claim) : objects_.find("PersistentVolume", "", wanted)) {
    bound_volumes_.insert(volume->name);
    return volume_of(*volume);
  }
  // A claim from a running cluster names the volume that its class once made.
  if (wanted.empty() || claim.field["status"]["phase"].written() == "Bound") return provision(claim.field);
  return std::unexpected(
      fmt::format("the pod's claim {} names the PersistentVolume {}, which is not in the files", claim.name, wanted));
}

const Storage::Binding& Storage::find_claim(const std::string& namespace_name, const std::string& name) {
  const auto [entry, is_new] = claims_.try_emplace(namespace_name + "/" + name);
  auto& [id, binding] = *entry;
  if (!is_new) return binding;
  const Object* claim = objects_.find("PersistentVolumeClaim", namespace_name, name);
  binding =
      claim != nullptr ? bind(*claim) : std::unexpected(fmt::format("the pod's claim {} is not in the files", id));
  if (binding) {
    binding->claim = id;
    binding->single_pod = has_mode(claim->field["spec"], "ReadWriteOncePod");
  }
  return binding;
}

void Storage::read_volume(const Reader& volume, Pod& pod) {
  if (const Reader claim = volume["persistentVolumeClaim"]) {
    add_volume(find_claim(pod.namespace_name, claim["claimName"].required().text()), pod);
  } else if (const Reader ephemeral = volume["ephemeral"]) {
    Binding binding = provision(ephemeral["volumeClaimTemplate"].required());
    if (binding) binding->outlives_pod = false;
    add_volume(binding, pod);
  } else if (const Reader disk = volume["azureDisk"]) {
    add_volume(Volume{.claim = disk["diskURI"].required().text(), .disk = true}, pod);
  }
}

void Storage::read_template(const Reader& claim, Pod& pod) {
  const std::string name = class_of(claim);
  const bool has_volumes = std::ranges::any_of(objects_.of_kind("PersistentVolume"), [&](const Object* volume) {
    return volume->field["spec"]["storageClassName"].text() == name;
  });
  Binding binding = provision(claim);
  if (!binding && has_volumes) {
    claim.not_modelled("binding a StatefulSet's claims to listed volumes", "each pod finds one wherever it lands");
    return;
  }
  add_volume(binding, pod);
}

std::vector<std::string> disk_zones_of(const Object& set, const Objects& objects) {
  const Reader spec = set.field["spec"];
  std::vector<std::string> zones;
  for (const Reader& claim : spec["volumeClaimTemplates"].items()) {
    const std::string stem = fmt::format("{}-{}-", claim["metadata"]["name"].text(), set.name);
    for (std::int64_t ordinal = spec["ordinals"]["start"].integer(0) + std::ssize(zones);; ++ordinal) {
      const std::optional<std::string> zone = zone_of_claim(
          objects.find("PersistentVolumeClaim", set.namespace_name, stem + std::to_string(ordinal)), objects);
      if (!zone) break;
      zones.push_back(*zone);
    }
  }
  return zones;
}

}  // namespace azkctl::workload
