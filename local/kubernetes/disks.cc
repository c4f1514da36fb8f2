#include "local/kubernetes/disks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"
#include "local/kubernetes/volumes.h"

namespace azkctl::local::kubernetes {

Result<> provision_claim(Site& site, const Json& claim) {
  if (!waits_for_disk(claim)) return {};
  DiskRequest request = TRY(disk_request_of(site.api, claim));
  if (const auto machine = site.machines.find(request.node); machine != site.machines.end())
    request.place_in(machine->second.zone);

  Json disk = request.disk();
  disk.update(site.new_resource(disk.at("tags")));
  const std::string group =
      request.parameter("resourceGroup", core::text_at(*site.cluster, "/properties/nodeResourceGroup"));
  const core::Document made = TRY(site.cloud.put(
      fmt::format("{}/providers/Microsoft.Compute/disks/{}", azure::group_path(group), request.name), disk));
  return create_volume(site.api, request, core::text_at(*made, "/id"));
}

Result<> reclaim_volume(Site& site, const Json& volume) {
  return reclaim(site.api, volume, [&](const std::string& disk) { return site.cloud.remove(disk); });
}

}  // namespace azkctl::local::kubernetes
