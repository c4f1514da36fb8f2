#include "clients/arm/spare_marks.h"

#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"

namespace azkctl::arm {
namespace {

bool has_a_model(const Json& set) { return !core::at(set, "/properties/virtualMachineProfile").is_null(); }

const char* place_of_copy(const ResourceId& id) { return id.is_a(types::vm) ? marks::vm_copy : marks::scale_set_copy; }

engine::Tags marks_among_tags(const Json& body) {
  engine::Tags tags = engine::tags_of(body, engine::Mark::TopTags);
  std::erase_if(tags, [](const auto& tag) { return !core::lower(tag.first).starts_with(marks::tag_prefix); });
  return tags;
}

// As a body with only tags.
Json copy_in(const std::string& user_data) {
  return {{"tags", pki::from_base64(user_data).and_then(core::parse_json).value_or(nullptr)}};
}

}  // namespace

bool may_have_spare_marks(const ResourceId& id) { return id.is_a(types::vm) || id.is_a(types::scale_set); }

std::string path_with_spare_marks(const ResourceId& id) { return path_of(id) + "&$expand=userData"; }

bool may_have_lost_marks(const Json& body) {
  const Json& host = core::at(body, "/properties/osProfile/computerName");
  return (has_a_model(body) || (!host.is_null() && host == core::at(body, "/name"))) &&
         may_have_spare_marks(ResourceId(core::text_at(body, "/id"))) && marks_among_tags(body).empty();
}

Json with_marks_of(const Json& expanded, Json body) {
  const ResourceId id(core::text_at(body, "/id"));
  const Json copy = copy_in(core::text_at(expanded, place_of_copy(id)));
  if (engine::owner_of(copy, engine::Mark::TopTags, id).identity.empty()) return body;
  body.merge_patch({{"tags", marks_among_tags(copy)}, {engine::recovered_key, true}});
  return body;
}

void add_spare_marks(Json& body, const ResourceId& id, const Json& live) {
  if (live.contains(engine::recovered_key) && !body.contains("tags")) body["tags"] = live["tags"];
  if (!body.contains("tags") || (!id.is_a(types::vm) && !has_a_model(body) && !has_a_model(live))) return;
  for (const std::string& present : {core::text_at(body, place_of_copy(id)), core::text_at(live, place_of_copy(id))}) {
    if (!present.empty() && marks_among_tags(copy_in(present)).empty()) return;
  }
  core::put(body, place_of_copy(id), pki::base64(core::dump(marks_among_tags(body))));
}

}  // namespace azkctl::arm
