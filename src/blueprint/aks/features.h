// What AKS does for a running cluster: the node OS channel, its own add-ons, the autoscaler's profile, maintenance
// windows and monitoring.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blueprint/blueprint.h"
#include "blueprint/grants.h"
#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// The fields of the managed cluster. A setting that azkctl has never written is not declared, so it stays as Azure, a
// policy or a person has set it.
std::vector<engine::Field> feature_fields(const Site& site, const Inputs& inputs);

std::vector<Grant> feature_grants(const Site& site);

// Adds the resources around the managed cluster, which must be in the graph.
void add_feature_resources(engine::Graph& graph, const Site& site, const Inputs& inputs);

ResourceId diagnostic_setting_id(const ResourceId& cluster);

// The managed cluster must be in the graph. A workspace that neither the graph nor `region` places is taken to be in
// the cluster's region.
void add_monitoring(engine::Graph& graph, const Site& site, const config::Monitoring& monitoring,
                    const std::optional<std::string>& region);

}  // namespace azkctl::blueprint
