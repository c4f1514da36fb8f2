#include "local/kubernetes/site.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/node_model.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {

// Azure keeps the first four addresses of a range and its last.
Result<std::string> Addresses::take(core::Cidr range) {
  const std::uint64_t usable = std::max(range.size(), 5UL) - 5;
  for (std::uint64_t tries = 0; tries < usable; ++tries) {
    const core::Ipv4 address = range.at(4 + (next_index_[range]++ % usable));
    if (taken_.insert(address).second) return fmt::to_string(address);
  }
  return fail(fmt::format("no address is left in {}", range));
}

void Addresses::note(std::string_view address) {
  if (const auto parsed = core::parse_ipv4(address)) taken_.insert(*parsed);
}

void Addresses::give_back(std::string_view address) {
  if (const auto parsed = core::parse_ipv4(address)) taken_.erase(*parsed);
}

std::string Site::now() const { return time_text(clock.now()); }

Json Site::new_resource(const Json& own_tags) const {
  Json tags = cluster->value("tags", Json::object());
  tags.update(own_tags);
  return {{"location", cluster->at("location")}, {"tags", tags}};
}

Json read_cluster(azure::Cloud& cloud, const std::string& id) {
  Json cluster = *cloud.get(id);
  if (cluster.is_null()) return cluster;
  for (Json& pool : cluster["properties"]["agentPoolProfiles"]) {
    const std::string pool_id = id + "/agentPools/" + core::text_at(pool, "/name");
    pool[deleted_instances_key] = cloud.deleted_instances(pool_id);
    pool["rollout"] = *cloud.rollout(pool_id);
  }
  return cluster;
}

}  // namespace azkctl::local::kubernetes
