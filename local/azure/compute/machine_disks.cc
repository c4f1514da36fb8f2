#include "local/azure/compute/machine_disks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/machine_profile.h"
#include "local/azure/draft.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto data_disks_pointer = "/properties/storageProfile/dataDisks";
constexpr auto system_disk_pointer = "/properties/storageProfile/osDisk";

std::string disk_id_of(const Json& disk) { return core::text_at(disk, "/managedDisk/id"); }

const Json& disk_at_lun(const Json& machine, const Json& disk) {
  static const Json none;
  for (const Json& other : core::list_at(machine, data_disks_pointer)) {
    if (core::at(other, "/lun") == core::at(disk, "/lun")) return other;
  }
  return none;
}

void hand_disk_to(Store& store, const std::string& disk, const Draft& machine) {
  store.set(disk, "/managedBy", machine.id.text);
  store.set(disk, "/properties/diskState", "Attached");
}

void detach_disk(Store& store, const std::string& disk) {
  store.unset(disk, "/managedBy");
  store.set(disk, "/properties/diskState", "Unattached");
}

// Ephemeral disks, and those that a Uniform instance makes for itself, have ids, but are no resources.
Answer<> make_own_disk(Subscription& subscription, const Draft& draft, Json& disk, std::string_view role) {
  const std::string machine = core::text_at(draft.body, "/name");
  put_default(disk, "/name", fmt::format("{}_{}_{}", machine, role, pki::hex(pki::random_bytes(16))));
  const std::string name = core::text_at(disk, "/name");
  if (name.empty() || name.contains('/')) return invalid_parameter(fmt::format("'{}' is no name for a disk.", name));
  const std::string id = fmt::format("{}/providers/{}/{}", draft.id.scope, disk_type, name);
  core::put(disk, "/managedDisk/id", id);
  if (subscription.store.contains(id)) {
    return refuse("ConflictingUserInput", fmt::format("{} exists already, so its createOption must be Attach.", id),
                  409);
  }
  if (draft.id.is(instance_type) || disk.contains("diffDiskSettings")) return {};
  Json body = {{"location", draft.body.at("location")},
               {"sku", {{"name", core::at(disk, "/managedDisk/storageAccountType")}}},
               {"tags", core::at(draft.body, "/tags")},
               {"properties",
                {{"creationData", {{"createOption", disk.at("createOption")}}},
                 {"diskSizeGB", disk.at("diskSizeGB")},
                 {"osType", core::at(disk, "/osType")}}}};
  if (!core::text_at(body, "/sku/name").ends_with("_ZRS")) body["zones"] = core::at(draft.body, "/zones");
  TRY(write_at_once(subscription, id, body));
  hand_disk_to(subscription.store, id, draft);
  return {};
}

Answer<> attach_disk(Store& store, const Draft& draft, Json& disk, const Size& size) {
  const std::string id = disk_id_of(disk);
  const core::Document found = store.find(id);
  if (core::text_at(*found, "/type") != disk_type || found->at("location") != draft.body.at("location")) {
    return refuse("NotFound", fmt::format("There is no disk '{}' in the machine's region.", id), 404);
  }
  if (const std::string holder = core::text_at(*found, "/managedBy"); !holder.empty()) {
    return refuse("OperationNotAllowed", fmt::format("The disk {} is attached to {} already.", id, holder), 409);
  }
  if (const std::string state = core::text_at(*found, state_pointer); state != "Succeeded") {
    return refuse("OperationNotAllowed", fmt::format("The disk {} cannot be attached: it is {}.", id, state), 409);
  }
  const std::string sku = core::text_at(*found, "/sku/name");
  if (!sku.ends_with("_ZRS") && core::list_at(*found, "/zones") != core::list_at(draft.body, "/zones")) {
    return refuse("BadRequest", fmt::format("The disk {} is not in the same zone as the machine.", id));
  }
  if (size.premium_io == 0 && sku.starts_with("Premium"))
    return invalid_parameter(fmt::format("{} takes no Premium disk.", size.name));
  disk["name"] = found->at("name");
  disk["diskSizeGB"] = core::at(*found, "/properties/diskSizeGB");
  disk["managedDisk"]["storageAccountType"] = sku;
  hand_disk_to(store, id, draft);
  return {};
}

}  // namespace

Answer<> keep_data_disks(Store& store, const Draft& draft) {
  Json& disks = draft.body["properties"]["storageProfile"]["dataDisks"];
  std::erase_if(disks.get_ref<Json::array_t&>(), [](const Json& disk) { return core::flag_at(disk, "/toBeDetached"); });
  for (Json& disk : disks) {
    Json known = disk_at_lun(draft.before, disk);
    if (known.is_null()) continue;
    for (const auto* pointer : {"/managedDisk/id", "/name"}) {
      const std::string given = core::text_at(disk, pointer);
      if (given.empty() || core::equals_ignoring_case(given, core::text_at(known, pointer))) continue;
      return refuse("PropertyChangeNotAllowed",
                    fmt::format("The LUN {} holds another disk.", core::integer_at(disk, "/lun")), 409);
    }
    for (const auto* key : {"caching", "deleteOption"}) {
      if (disk.contains(key)) known[key] = disk[key];
    }
    disk = std::move(known);
  }
  for (const Json& old : core::list_at(draft.before, data_disks_pointer)) {
    if (disk_at_lun(draft.body, old).is_null()) detach_disk(store, disk_id_of(old));
  }
  return {};
}

Answer<> attach_disks(Subscription& subscription, const Draft& draft, const Size& size) {
  Json& storage = draft.body["properties"]["storageProfile"];
  if (draft.is_new()) {
    TRY(make_own_disk(subscription, draft, storage["osDisk"], "OsDisk_1"));
  } else if (core::at(storage, "/osDisk/diskSizeGB") !=
             core::at(core::at(draft.before, system_disk_pointer), "/diskSizeGB")) {
    return refuse("OperationNotAllowed", "An OS disk cannot be resized while its machine runs.", 409);
  }
  for (Json& disk : storage["dataDisks"]) {
    if (!disk_at_lun(draft.before, disk).is_null()) continue;
    disk["toBeDetached"] = false;
    if (disk["createOption"] == "Attach") {
      TRY(attach_disk(subscription.store, draft, disk, size));
    } else {
      TRY(make_own_disk(subscription, draft, disk, fmt::format("disk{}", core::integer_at(disk, "/lun") + 2)));
    }
  }
  return {};
}

void release_disks(Subscription& subscription, const Json& machine) {
  Json disks = core::list_at(machine, data_disks_pointer);
  disks.push_back(core::at(machine, system_disk_pointer));
  for (const Json& disk : disks) {
    if (core::text_at(disk, "/deleteOption") == "Delete") {
      discard(subscription, parse_id(disk_id_of(disk)));
    } else {
      detach_disk(subscription.store, disk_id_of(disk));
    }
  }
}

}  // namespace azkctl::local::azure
