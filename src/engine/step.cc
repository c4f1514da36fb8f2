#include "engine/step.h"

#include <algorithm>
#include <array>
#include <utility>

namespace azkctl::engine {

std::string_view format_as(Action action) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"keep", "confirm", "create", "update", "roll", "replace", "delete", "refuse", "unknown"});
  return names.at(std::to_underlying(action));
}

const FieldChange* Step::change_at(std::string_view pointer) const {
  const auto found = std::ranges::find(fields, pointer, &FieldChange::pointer);
  return found != fields.end() ? &*found : nullptr;
}

bool Step::changes_within(std::string_view pointer) const {
  const std::string start = std::string(pointer) + "/";
  return std::ranges::any_of(fields, [&](const FieldChange& each) { return (each.pointer + "/").starts_with(start); });
}

void refuse(Step& step, std::string reason) {
  step.action = Action::Refuse;
  step.reason = std::move(reason);
}

}  // namespace azkctl::engine
