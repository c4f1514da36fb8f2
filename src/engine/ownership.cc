#include "engine/ownership.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "engine/receipt.h"

namespace azkctl::engine {
namespace {

constexpr std::string_view format_version = "v1";
constexpr std::string_view description_pointer = "/properties/description";

std::string checksum_of(const ResourceId& id) { return pki::short_hash(core::lower(id.text()), 4); }

std::string owner_tag_of(const Json& body) { return tags_of(body, Mark::TopTags)[std::string(marks::owner_tag)]; }

// For one that should have our tag, and shows neither that nor a creation stamp. The tag may be the copy of its
// cluster's. Or it is a child, of a type that may keep no tags, and the run that made it was killed before it could
// note that.
bool may_have_lost_its_tag(const Resource& resource, const Claim& claim, const Json& live, const Owner& claimant) {
  const std::string tag = owner_tag_of(live);
  if (!tag.empty()) return tag.starts_with(fmt::format("{}:{}:", format_version, claimant.identity));
  return claim.receipt.empty() && resource.id.parent() != resource.id.group();
}

}  // namespace

Owner owner_of(const Json& body, Mark mark, const ResourceId& id) {
  std::string text = tags_of(body, mark)[std::string(marks::owner_tag)];
  if (const std::string description = core::text_at(body, description_pointer);
      mark == Mark::Description && description.starts_with(marks::description_prefix)) {
    text = description.substr(marks::description_prefix.size());
  }
  const auto parts = core::split(text, ':');
  if (parts.size() < 2) return {};
  if (parts[0] != format_version) return {.identity = std::string(parts[1]), .later_format = true};
  return parts.back() == checksum_of(id) ? Owner{.identity = std::string(parts[1])} : Owner{};
}

Owner owner_of(const Resource& resource, const Json& live, const State& state) {
  Owner marked = resource.mark == Mark::Claim ? Owner() : owner_of(live, resource.mark, resource.id);
  // Beyond our own group, the tag may be that of a same-named cluster in another subscription, so it needs our claim.
  const bool is_away = !resource.id.lies_within(resource.holder.group());
  if (resource.holder.empty() || (!marked.identity.empty() && !is_away)) return marked;
  const std::optional<Claim> claim = claim_on(resource, state);
  if (!claim) return {};
  if (!marked.identity.empty()) return marked;

  Owner claimant = owner_of(body_in(state, resource.holder), Mark::TopTags, resource.holder);
  if (const std::string shown = creation_stamp_like(claim->creation_stamp, live); !shown.empty())
    return shown == claim->creation_stamp ? claimant : Owner();
  const bool is_ours =
      resource.mark == Mark::Claim || !claim->tagged || may_have_lost_its_tag(resource, *claim, live, claimant);
  return is_ours ? claimant : Owner();
}

bool has_copied_tags(const Resource& resource, const Json& live) {
  return resource.sent_whole && !owner_tag_of(live).empty() &&
         owner_of(live, Mark::TopTags, resource.id).identity.empty();
}

void mark_as_owned(Json& body, const Resource& resource) {
  if (resource.mark == Mark::Claim) return;
  const std::string owner = fmt::format("{}:{}:{}", format_version, resource.owner, checksum_of(resource.id));
  if (resource.mark == Mark::Description) {
    core::put(body, description_pointer, std::string(marks::description_prefix) + owner);
    return;
  }
  const Record before = read_record(body, resource.mark, resource.id);
  Tags tags = tags_of(body, resource.mark);
  for (const std::string& key : before.tag_keys) tags.erase(key);
  for (const auto& [key, value] : resource.tags) tags[key] = value;
  tags[std::string(marks::owner_tag)] = owner;
  core::put(body, tags_pointer(resource.mark), tags);

  Record record = record_of(resource);
  for (const auto& [claimed, claim] : before.claims) {
    Claim& kept = record.claims.try_emplace(claimed, claim).first->second;
    const Claim declared = std::exchange(kept, claim);
    kept.api_version = declared.api_version;
    kept.rank = declared.rank;
    kept.tagged = kept.tagged && declared.tagged;
  }
  drop_bare_hashes(record);
  write_record(body, resource.mark, resource.id, record);
}

}  // namespace azkctl::engine
