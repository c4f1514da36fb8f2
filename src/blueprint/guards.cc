#include "blueprint/guards.h"

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "engine/ownership.h"

namespace azkctl::blueprint {

void add_protection(engine::Graph& graph, const Site& site) {
  if (!site.cluster.deletion_protection) return;
  // Outside AKS the identity may be someone else's, but the security group of the first machines never is.
  const auto bearer = std::ranges::find_if(graph, [&](const engine::Resource& each) {
    return each.ownership == engine::Ownership::Owned && !each.sent_whole &&
           (site.cluster.plane == config::Plane::Aks ? each.id == site.managed_cluster
                                                     : each.id == site.identity || each.id.is_a(types::security_group));
  });
  if (bearer != graph.end()) bearer->tags[std::string(marks::protection_tag)] = "true";
}

bool is_protected(const Json& body) {
  return engine::tags_of(body, engine::Mark::TopTags).contains(marks::protection_tag);
}

}  // namespace azkctl::blueprint
