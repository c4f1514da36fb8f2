// What carries an AKS cluster's logs to a Log Analytics workspace.
#pragma once

#include <optional>
#include <string>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

ResourceId diagnostic_setting_id(const ResourceId& cluster);

// The managed cluster must be in the graph. A workspace that neither the graph nor `region` places is taken to be in
// the cluster's region.
void add_monitoring(engine::Graph& graph, const Site& site, const config::Monitoring& monitoring,
                    const std::optional<std::string>& region);

}  // namespace azkctl::blueprint
