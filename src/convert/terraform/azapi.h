// The bodies of azapi's resources, which have Azure's own names.
#pragma once

#include <optional>
#include <vector>

#include "convert/terraform/reader.h"

namespace azkctl::convert {

// The resource's `body`, also if that is JSON text, with `sensitive_body` laid over it and without what is null.
Setting azapi_body(const Instance& resource);

// The body of a resource of azapi, or all of any other.
Origin origin_of(const Instance& resource);

// The body of a cluster or a pool, or an item of `agentPoolProfiles`, with the letter case that Azure's API has.
Setting in_azures_case(Setting body, bool is_pool);

// `body` after the `azapi_update_resource`s for that id, which count as imported. Without a body, what they change;
// nothing if there is neither.
std::optional<Setting> with_updates(TerraformReader& reader, std::optional<Setting> body, const ResourceId& id);

// Merges such a body into `into`, and then removes the values that are Azure's defaults.
void add_azapi_body(const TerraformReader& reader, const Setting& body, const std::vector<Row>& rows, Json& into);

// The resources of that type that azapi makes within the cluster.
std::vector<const Instance*> azapi_children(const TerraformReader& reader, const Instance& cluster,
                                            std::string_view type);

// The cluster's maintenance configurations.
void import_azapi_windows(TerraformReader& reader, const Instance& cluster, Draft& draft);

}  // namespace azkctl::convert
