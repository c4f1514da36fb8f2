#include "local/kubernetes/disks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"
#include "local/kubernetes/volumes.h"

namespace azkctl::local::kubernetes {

Result<> provision_claim(Site& site, const Json& claim) {
  if (!waits_for_disk(claim)) return {};
  Order order = TRY(order_of(site.api, claim));
  if (const auto machine = site.machines.find(order.node); machine != site.machines.end())
    order.place_in(machine->second.zone);

  Json disk = order.disk();
  disk.update(site.new_resource(disk.at("tags")));
  const std::string group =
      order.parameter("resourceGroup", core::text_at(*site.cluster, "/properties/nodeResourceGroup"));
  const core::Document made = TRY(site.cloud.put(
      fmt::format("{}/providers/Microsoft.Compute/disks/{}", azure::group_path(group), order.name), disk));
  return create_volume(site.api, order, core::text_at(*made, "/id"));
}

Result<> reclaim_volume(Site& site, const Json& volume) {
  return reclaim(site.api, volume, [&](const std::string& disk) { return site.cloud.remove(disk); });
}

}  // namespace azkctl::local::kubernetes
