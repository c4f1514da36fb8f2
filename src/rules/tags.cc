// Rules for tags. They come last, since azkctl's own are counted on the resources that a sound file gives.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/managed_cluster.h"
#include "blueprint/entries.h"
#include "blueprint/guards.h"
#include "config/defaults.h"
#include "engine/record.h"
#include "rules/review.h"
#include "rules/spelling.h"

namespace azkctl::rules {
namespace {

constexpr std::size_t most_tags = 50;
constexpr std::size_t most_on_private_zone = 15;

void check_tag_texts(Review& review, const config::TextMap& tags, const std::string& owner) {
  for (const auto& [key, value] : tags) {
    const std::string path = fmt::format("{}.tags.{}", owner, key);
    if (key.empty() || core::count_characters(key) > 512 || key.find_first_of(R"(<>%&\?/)") != std::string::npos) {
      review.add("tag", path, R"(a tag's name must be 1 to 512 characters, with none of < > % & \ ? /)",
                 {advise(fmt::format("name the tag {}", label_spelling.mend(key)))});
    } else if (core::count_characters(value) > 256) {
      review.add("tag", path,
                 fmt::format("this value has {} characters, and a tag holds up to 256", core::count_characters(value)),
                 {advise("shorten the value")});
    }
  }
}

// The resources that have more tags than those of spec.tags.
engine::Graph resources_with_more_tags(const blueprint::Site& site, const catalog::Catalog& catalog) {
  engine::Graph graph = blueprint::entries_of(site).graph;
  if (site.cluster.plane != config::Plane::Aks) return graph;
  const blueprint::Inputs inputs{.catalog = catalog};
  const engine::Graph pools = blueprint::agent_pools(site, inputs).value_or(engine::Graph());
  if (pools.empty()) return graph;
  if (const Result<engine::Resource> cluster = blueprint::managed_cluster(site, inputs, pools))
    graph.push_back(*cluster);
  graph.append_range(pools);
  blueprint::add_protection(graph, site);
  return graph;
}

// AKS copies the cluster's tags to the zone that it makes, with one of its own.
bool makes_dns_zone(const Review& review) {
  return review.on_aks && config::is_private(review.cluster) && review.is_sound("spec.network.privateDnsZone") &&
         core::equals_ignoring_case(review.cluster.network.private_dns_zone.value_or("System"), "System");
}

// Of a cluster that another tool builds, which adds no tags.
void check_written_tag_counts(Review& review) {
  const auto check = [&](const config::TextMap& tags, const std::string& path, std::size_t most, const char* holder) {
    if (tags.size() <= most) return;
    review.add("tag", path, fmt::format("there are {} tags, and {} holds {}", tags.size(), holder, most),
               {advise(fmt::format("use {} fewer; one tag can hold several values", tags.size() - most))});
  };
  const bool is_copied = makes_dns_zone(review);
  check(review.cluster.tags, "spec.tags", is_copied ? most_on_private_zone - 1 : most_tags,
        is_copied ? "a private cluster" : "a cluster");
  for (const Machines& each : review.machines) check(each.pool->tags, each.at("tags"), most_tags, "a pool");
}

void check_tag_counts(Review& review) {
  const config::Cluster& cluster = review.cluster;
  const bool has_system_zone = makes_dns_zone(review);
  const auto has_many = [&](const config::NodePool& pool) {
    return cluster.tags.size() + pool.tags.size() > most_tags / 2;
  };
  const bool may_be_near =
      has_system_zone || !cluster.resources.empty() || std::ranges::any_of(cluster.node_pools, has_many);
  if (!may_be_near || !review.is_sound("spec") || !review.is_sound("metadata")) return;

  const blueprint::Site site(cluster, "");
  for (const engine::Resource& resource : resources_with_more_tags(site, review.context.catalog)) {
    const bool is_copied = has_system_zone && resource.id == site.managed_cluster;
    const std::size_t most = is_copied                                   ? most_on_private_zone - 1
                             : resource.id.is_a(types::private_dns_zone) ? most_on_private_zone
                                                                         : most_tags;
    const std::size_t count = engine::tags_of(engine::creation_body(resource), resource.mark).size();
    if (count <= most) continue;
    review.add("tag", review.written_or("spec.tags", "spec"),
               fmt::format("{} would have {} tags, including azkctl's own, and {} holds {}", resource.label, count,
                           is_copied ? "a private cluster" : "it", most),
               {advise(fmt::format("use {} fewer; one tag can hold several values", count - most))});
    return;
  }
}

}  // namespace

void check_tags(Review& review) {
  const bool is_ours = !review.cluster.source.translation;
  if (const std::size_t count = review.cluster.tags.size(); is_ours && count >= most_tags) {
    review.add("tag", "spec.tags",
               fmt::format("a resource takes up to {} tags, and azkctl adds its own to these {}", most_tags, count),
               {advise("put several values in one tag")});
  }
  check_tag_texts(review, review.cluster.tags, "spec");
  for (const Machines& each : review.machines) {
    if (each.pool != nullptr) check_tag_texts(review, each.pool->tags, each.path);
  }
  (is_ours ? check_tag_counts : check_written_tag_counts)(review);
}

}  // namespace azkctl::rules
