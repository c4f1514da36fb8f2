// Peerings, and the entries of `resources`, for which only the azapi provider has a resource.
#include "blueprint/spoke.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "convert/draft.h"
#include "convert/export/terraform_writer.h"

namespace azkctl::convert {

void write_peering(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& block = writer.add_located("virtual_network_peering", id);
  if (id.subscription() != writer.site.subscription) block.set("provider", writer.provider_for(id.subscription()));
  block.set("virtual_network_name", writer.attribute(id.parent(), "name"));
  block.set("remote_virtual_network_id", writer.expression(take(body, blueprint::remote_vnet_pointer)));
  writer.fill(block, "peering", body);
}

void write_entry(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  hcl::Section& block = writer.add(azapi_resource, id, id.name());
  block.set("type", hcl::quote(fmt::format("{}@{}", id.type(), resource.api_version)));
  block.set("parent_id", writer.attribute(id.parent(), "id"));
  for (const char* key : {"location", "tags"}) {
    if (const Json value = take(body, fmt::format("/{}", key)); !value.is_null())
      block.set(key, writer.expression(value));
  }
  block.set("body", writer.expression(std::exchange(body, Json::object())));
}

}  // namespace azkctl::convert
