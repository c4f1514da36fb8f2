#include "engine/receipt.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "base/secrets/shown.h"
#include "engine/diff.h"
#include "engine/record.h"

namespace azkctl::engine {
namespace {

// Where Azure's recorded replies tell one resource from a later one of its name. A birthmark starts with its place in
// this list, so the list only ever grows at its end.
constexpr auto birth_pointers = std::to_array<std::string_view>(
    {"/properties/resourceGuid", "/properties/uniqueId", "/systemData/createdAt", "/properties/createdAt",
     "/properties/createdDate", "/properties/createdOn", "/properties/createdTime", "/properties/creationDate",
     "/properties/creationTime", "/properties/timeCreated"});

std::string birthmark_at(std::size_t place, const Json& live) {
  const std::string value = place < birth_pointers.size() ? core::text_at(live, birth_pointers.at(place)) : "";
  // Some providers send year 1 for a time that they do not keep.
  return value.empty() || value.starts_with("0001-") ? "" : fmt::format("{}.{}", place, pki::short_hash(value, 4));
}

}  // namespace

std::string receipt_for(const Field& field) { return pki::short_hash(field.pointer, 4) + "."; }

std::string receipt_for(const Resource& resource) {
  if (!resource.sent_whole) {
    std::string written;
    for (const Field& field : resource.fields) {
      if (resource.mark == Mark::Claim && field.update_policy == UpdatePolicy::Undoable) written += receipt_for(field);
    }
    return written;
  }
  Json fields = Json::object();
  for (const Field& field : resource.fields)
    fields[field.pointer] = secrets::without_secrets(*field.value, field.pointer, resource.secrets);
  return safe_hash(fields);
}

std::string birthmark_of(const Resource& resource, const Json& live) {
  if ((resource.mark != Mark::Claim && !resource.is_given_to_aks) || resource.api_version.empty()) return {};
  for (std::size_t place = 0; place < birth_pointers.size(); ++place) {
    if (std::string birthmark = birthmark_at(place, live); !birthmark.empty()) return birthmark;
  }
  return {};
}

std::string birthmark_like(const std::string& other, const Json& live) {
  const std::optional<std::int64_t> place = core::parse_integer(other.substr(0, other.find('.')));
  return place ? birthmark_at(*place, live) : "";
}

Claim claim_after_write(Resource resource, const Json& live) {
  Claim claim = resource.noted;
  // Some types take a location and tags, and keep neither.
  if (resource.sent_whole && !live.is_null() && !tags_of(live, Mark::TopTags).contains(marks::owner_tag)) {
    claim.tagged = false;
    resource.mark = Mark::Claim;
  }
  claim.receipt = receipt_for(resource);
  claim.birthmark = birthmark_of(resource, live);
  claim.answer = answer_in(resource, live);
  claim.resting_state = resource.sent_whole && status_of(live) == Status::Running ? state_of(live) : "";
  return claim;
}

}  // namespace azkctl::engine
