#include "engine/secret_fields.h"

#include <nlohmann/json.hpp>

#include "base/secrets/shown.h"

namespace azkctl::engine {
namespace {

// Whether it is what Azure's resource providers return in place of a secret.
bool is_mask(const std::string& text) {
  return text.find_first_not_of("*xX. ") == std::string::npos || text.contains("***") || text.starts_with("{{") ||
         core::contains_ignoring_case(text, "redacted") || core::contains_ignoring_case(text, "hidden");
}

// A list cannot have a gap, so one of plain values goes whole.
Json without_places(const Json& value, const std::string& pointer, const secrets::Places& places) {
  if (!value.is_structured()) return places.contains(pointer) ? Json() : value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    Json rest = without_places(item, core::child_pointer(pointer, key), places);
    const bool is_dropped = rest.is_null() && !item.is_null();
    if (is_dropped && value.is_array()) return nullptr;
    if (!is_dropped) (value.is_array() ? result.emplace_back() : result[key]) = std::move(rest);
  }
  return result;
}

}  // namespace

SecretComparison compare_secrets(const Field& field, const Json& live, const secrets::Places& places) {
  SecretComparison compared{.comparable = field.value};
  if (places.empty()) return compared;
  // Values compare as text, since Azure returns some numbers as text, and some text as a number or a boolean.
  std::map<std::string, std::vector<std::string>> shown;
  secrets::for_each_leaf(live, field.pointer, [&](const std::string& place, const Json& leaf) {
    shown[secrets::in_any_order(place)].push_back(core::unquoted(leaf));
  });
  std::map<std::string, std::ptrdiff_t> sent;
  secrets::for_each_leaf(*field.value, field.pointer,
                         [&](const std::string& place, const Json&) { ++sent[secrets::in_any_order(place)]; });

  secrets::Places hidden;
  secrets::for_each_leaf(*field.value, field.pointer, [&](const std::string& place, const Json& leaf) {
    const std::string kind = secrets::in_any_order(place);
    const std::string wanted = core::unquoted(leaf);
    if (!places.contains(place) || std::ranges::contains(shown[kind], wanted)) return;
    // Azure may have changed its letter case, or the user may have.
    const bool is_other = std::ranges::count_if(shown[kind], std::not_fn(is_mask)) >= sent[kind] &&
                          std::ranges::none_of(shown[kind], std::bind_front(core::equals_ignoring_case, wanted));
    compared.differs = compared.differs || is_other;
    if (!is_other) hidden.insert(place);
  });
  compared.is_hidden = !hidden.empty();
  if (compared.is_hidden) compared.comparable = without_places(*field.value, field.pointer, hidden);
  return compared;
}

}  // namespace azkctl::engine
