#include "blueprint/claims.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/declare.h"

namespace azkctl::blueprint {

ResourceId claim_holder_id(const Site& site) {
  return site.group.provided(types::identity, site.short_name + marks::holder_suffix);
}

engine::Resource claimed(const Site& site, const ResourceId& id, const std::string& noun) {
  return {.id = id,
          .label = noun + " " + id.name(),
          .owner = site.owner,
          .mark = engine::Mark::Claim,
          .holder = claim_holder_id(site),
          .rank = rank_of(Stage::AfterCluster),
          .needs = {id.parent(), claim_holder_id(site)}};
}

Result<> add_claim_holder(engine::Graph& graph, const Site& site) {
  engine::Resource holder = located(site, claim_holder_id(site), "identity");
  for (const engine::Resource& resource : graph) {
    if (resource.holder != holder.id) continue;
    holder.claims[resource.id] = {
        .api_version = resource.api_version, .rank = resource.rank, .tagged = resource.mark != engine::Mark::Claim};
  }
  if (holder.claims.empty()) return {};
  constexpr std::size_t most = 50;
  // What is noted after a write takes up to 32 of a tag's 256 characters.
  const std::size_t count = core::at(engine::creation_body(holder), "/tags").size() + ((holder.claims.size() + 7) / 8);
  if (count > most)
    return fail(fmt::format("{} would need {} tags to record the resources that the cluster owns, and Azure allows {}",
                            holder.label, count, most),
                "use fewer spec.tags, or fewer resources");
  graph.insert(graph.begin() + 1, std::move(holder));
  return {};
}

bool only_holds_claims(const ResourceId& id) {
  return id.is_a(types::identity) &&
         (id.name().ends_with(marks::holder_suffix) || id.name().ends_with("-subnet-claims"));
}

}  // namespace azkctl::blueprint
