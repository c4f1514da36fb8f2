#include "blueprint/aks/authorized_ranges.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/declare.h"
#include "blueprint/guards.h"
#include "blueprint/network.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

Json as_ranges(const Json& list) {
  Json ranges = Json::array();
  for (const Json& item : list) {
    const Result<core::Cidr> range = range_in(item);
    ranges.push_back(range ? Json(fmt::to_string(*range)) : item);
  }
  return ranges;
}

// The first `written` are the file's. Of the others, only those stay that these do not cover.
Json without_covered(const Json& list, std::size_t written) {
  std::vector<core::Cidr> kept;
  Json ranges = Json::array();
  for (const Json& item : list) {
    const Result<core::Cidr> range = range_in(item);
    const auto covers = [&](core::Cidr each) { return each.contains(*range); };
    if (!range || (kept.size() >= written && std::ranges::any_of(kept, covers))) continue;
    ranges.push_back(fmt::to_string(kept.emplace_back(*range)));
  }
  return ranges;
}

}  // namespace

void declare_authorized_ranges(engine::Resource& cluster, const Site& site, const Inputs& inputs) {
  const std::vector<core::Cidr>& written = site.cluster.control_plane.authorized_ranges;
  Json ranges = Json::array();
  for (const core::Cidr range : written) ranges.push_back(fmt::to_string(range));
  if (written.empty() && !site.cluster.source.is_written(ranges_path))
    return cluster.fields.push_back(creation_field(ranges_pointer, ranges));
  if (!written.empty()) {
    for (const core::Cidr range : inputs.gateway_ranges) ranges.push_back(fmt::to_string(range));
    for (const ResourceId& address : gateway_addresses(site))
      ranges.push_back(cluster.references.emplace_back(address_reference(address)).placeholder);
  }
  engine::Field& field = cluster.fields.emplace_back(mutable_field(ranges_pointer, ranges));
  field.compare = [](const Json& wanted, const Json& live) { return engine::as_set(wanted, as_ranges(live)); };
  field.finish = std::bind_back(without_covered, written.size());
}

Result<core::Cidr> range_in(const Json& value) {
  const std::string text = core::text_at(value, "");
  return core::parse_cidr(text.contains('/') ? text : text + "/32");
}

Json ranges_without_gateway(const Site& site, const Json& live_cluster, const engine::State& state) {
  const Json ranges = as_ranges(core::list_at(live_cluster, ranges_pointer));
  Json::array_t others = ranges;
  for (const char* list : {"/properties/publicIpAddresses", "/properties/publicIpPrefixes"}) {
    for (const Json& link : core::list_at(engine::body_in(state, gateway_id(site)), list)) {
      const engine::Reference address = address_reference(ResourceId(core::text_at(link, "/id")));
      std::erase(others,
                 as_ranges(Json::array({core::at(engine::body_in(state, address.target), address.sources[0])}))[0]);
    }
  }
  return others.empty() ? ranges : Json(others);
}

}  // namespace azkctl::blueprint
