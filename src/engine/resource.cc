#include "engine/resource.h"

#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "engine/ownership.h"

namespace azkctl::engine {
namespace {

std::string referenced_text(const Json& body, std::string_view source) {
  const auto wildcard = source.find("/*/");
  if (wildcard == std::string_view::npos) return core::text_at(body, source);
  const Json& candidates = core::at(body, source.substr(0, wildcard));
  return candidates.is_object() && !candidates.empty() ? core::text_at(candidates.front(), source.substr(wildcard + 2))
                                                       : "";
}

std::string value_of(const Reference& reference, const State& state) {
  const auto target = state.find(reference.target);
  if (target == state.end()) return {};
  for (const std::string& source : reference.sources) {
    if (std::string value = referenced_text(*target->second, source); !value.empty()) return value;
  }
  return {};
}

Json with_replaced(Json value, const std::string& placeholder, const std::string& text) {
  if (!value.is_structured()) return value == placeholder ? Json(text) : value;
  for (Json& item : value) item = with_replaced(std::move(item), placeholder, text);
  return value;
}

}  // namespace

const Json& body_in(const State& state, const ResourceId& id) {
  const auto found = state.find(id);
  return found != state.end() ? *found->second : *core::Document();
}

std::optional<Resource> resolve(const Resource& resource, const State& state) {
  Resource resolved = resource;
  std::string seed = resource.name_seed;
  for (const Reference& reference : std::exchange(resolved.references, {})) {
    const std::string value = value_of(reference, state);
    if (value.empty()) return std::nullopt;
    if (reference.placeholder.empty()) {
      resolved.fields.push_back(
          {.pointer = reference.pointer, .value = Json(value), .update_policy = UpdatePolicy::Fixed});
    } else {
      for (Field& field : resolved.fields) field.value = with_replaced(*field.value, reference.placeholder, value);
    }
    seed += " " + core::lower(value);
  }
  if (!std::exchange(resolved.name_seed, {}).empty()) {
    resolved.id = resource.id.parent().provided(resource.id.type(), pki::name_uuid(seed));
  }
  for (Field& field : resolved.fields) {
    if (field.finish) field.value = field.finish(*field.value);
  }
  if (const std::optional<Claim> claim = claim_on(resolved, state)) {
    resolved.noted = *claim;
    if (!claim->tagged) resolved.mark = Mark::Claim;
  }
  return resolved;
}

Json creation_body(const Resource& resource) {
  Json body = Json::object();
  for (const Field& field : resource.fields) {
    if (!field.value->is_null() && field.is_sent_at_creation()) core::put(body, field.pointer, *field.value);
  }
  mark_as_owned(body, resource);
  return body;
}

std::string state_of(const Json& live) { return core::text_at(live, "/properties/provisioningState"); }

Status status_of(const Json& live) {
  if (live.is_null()) return Status::Absent;
  const std::string state = core::lower(state_of(live));
  if (state.ends_with("failed") || state == "canceled" || state == "cancelled") return Status::Failed;
  if (state == "deleting") return Status::Deleting;
  constexpr auto signs_of_work = std::to_array<std::string_view>(
      {"ing", "accepted", "progress", "notstarted", "queued", "requested", "scheduled"});
  const bool works = std::ranges::any_of(signs_of_work, [&](std::string_view sign) { return state.contains(sign); });
  return works ? Status::Running : Status::Succeeded;
}

bool is_stopped(const Json& live) {
  const std::string doing = state_of(live);
  return doing == "Stopping" ||
         (doing != "Starting" && core::text_at(live, "/properties/powerState/code") == "Stopped");
}

}  // namespace azkctl::engine
