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

// Where Azure's recorded replies tell one resource from a later one of its name. A creation stamp starts with its place
// in this list, so the list only ever grows at its end.
constexpr auto creation_pointers = std::to_array<std::string_view>(
    {"/properties/resourceGuid", "/properties/uniqueId", "/systemData/createdAt", "/properties/createdAt",
     "/properties/createdDate", "/properties/createdOn", "/properties/createdTime", "/properties/creationDate",
     "/properties/creationTime", "/properties/timeCreated"});

std::string creation_stamp_at(std::size_t place, const Json& live) {
  const std::string value = place < creation_pointers.size() ? core::text_at(live, creation_pointers.at(place)) : "";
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

std::string creation_stamp_of(const Resource& resource, const Json& live) {
  if ((resource.mark != Mark::Claim && !resource.may_be_given_to_aks) || resource.api_version.empty()) return {};
  for (std::size_t place = 0; place < creation_pointers.size(); ++place) {
    if (std::string creation_stamp = creation_stamp_at(place, live); !creation_stamp.empty()) return creation_stamp;
  }
  return {};
}

std::string creation_stamp_like(const std::string& other, const Json& live) {
  const std::optional<std::int64_t> place = core::parse_integer(other.substr(0, other.find('.')));
  return place ? creation_stamp_at(*place, live) : "";
}

Claim claim_after_write(Resource resource, const Json& live) {
  Claim claim = resource.noted;
  // Some types take a location and tags, and keep neither.
  if (resource.sent_whole && !live.is_null() && !tags_of(live, Mark::TopTags).contains(marks::owner_tag)) {
    claim.tagged = false;
    resource.mark = Mark::Claim;
  }
  claim.receipt = receipt_for(resource);
  claim.creation_stamp = creation_stamp_of(resource, live);
  claim.answer = answer_in(resource, live);
  claim.resting_state = resource.sent_whole && status_of(live) == Status::Running ? state_of(live) : "";
  return claim;
}

}  // namespace azkctl::engine
