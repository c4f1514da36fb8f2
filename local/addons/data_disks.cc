#include "local/addons/data_disks.h"

#include <set>

#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"

namespace azkctl::local::addons {
namespace {

constexpr auto data_disks_pointer = "/properties/storageProfile/dataDisks";

bool is_disk(const Json& entry, const std::string& disk) {
  return core::equals_ignoring_case(core::text_at(entry, "/managedDisk/id"), disk);
}

// As the real driver, which writes nothing else, and so no tags.
Result<> write_disks(const Caller& caller, const Json& machine, const Json& disks) {
  Json body{{"location", core::at(machine, "/location")}};
  core::put(body, data_disks_pointer, disks);
  TRY(caller.put(core::text_at(machine, "/id"), body));
  return {};
}

}  // namespace

Result<std::int64_t> attach_disk(const Caller& caller, const CloudConfig& config, const azure::Machine& machine,
                                 const std::string& disk, const std::string& caching) {
  TRY(caller.get(disk));
  TRY(check_finds(config, machine));
  const Json body = *TRY(caller.get(machine.id));
  Json disks = core::list_at(body, data_disks_pointer);
  std::set<std::int64_t> taken;
  for (const Json& entry : disks) {
    if (is_disk(entry, disk)) return core::integer_at(entry, "/lun");
    taken.insert(core::integer_at(entry, "/lun"));
  }
  std::int64_t lun = 0;
  while (taken.contains(lun)) ++lun;
  disks.push_back({{"lun", lun},
                   {"name", azure::parse_id(disk).name},
                   {"createOption", "Attach"},
                   {"caching", caching},
                   {"managedDisk", {{"id", disk}}}});
  TRY(caller.check_may("write", disk));
  TRY(write_disks(caller, body, disks));
  return lun;
}

Result<> detach_disk(const Caller& caller, const std::string& machine_id, const std::string& disk) {
  const Json body = *TRY(caller.find(machine_id));
  Json::array_t disks = core::list_at(body, data_disks_pointer);
  if (std::erase_if(disks, [&](const Json& entry) { return is_disk(entry, disk); }) == 0) return {};
  return write_disks(caller, body, disks);
}

}  // namespace azkctl::local::addons
