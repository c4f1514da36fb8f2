#include "config/changes.h"

#include "base/core/text.h"

namespace azkctl::config {
namespace {

bool holds_pointer(std::string_view outer, std::string_view inner) {
  return core::equals_ignoring_case(inner.substr(0, outer.size()), outer) &&
         (inner.size() == outer.size() || inner[outer.size()] == '/');
}

}  // namespace

std::optional<Change> change_of(std::string_view path, Plane plane) {
  std::optional<Change> found;
  const Shape* shape = &cluster_shape();
  for (const std::string_view step : core::split(path.substr(0, path.find(' ')), '.')) {
    const auto key = std::ranges::find(shape->fields, step.substr(0, step.find('[')), &Key::key);
    if (key == shape->fields.end()) break;
    const auto own =
        std::ranges::find_if(key->about.change, [&](const Change& each) { return each.planes.has(plane); });
    if (own != key->about.change.end()) found = *own;
    shape = key->shape->element ? key->shape->element.get() : key->shape.get();
  }
  return found;
}

std::optional<Change> change_at(ArmBody body, std::string_view pointer) {
  std::optional<Change> around;
  std::optional<Change> worst_within;
  std::size_t longest = 0;
  const auto consider = [&](std::string_view known, const Change& change) {
    if (holds_pointer(known, pointer) && known.size() > longest) {
      longest = known.size();
      around = change;
    } else if (holds_pointer(pointer, known) && (!worst_within || change.way > worst_within->way)) {
      worst_within = change;
    }
  };
  for (const ArmKey& key : arm_keys(body)) consider(key.pointer, key.change);
  for (const OtherField& field : other_fields(body)) consider(arm_pointer(field.path), field.change);
  return around && (!worst_within || around->way >= worst_within->way) ? around : worst_within;
}

}  // namespace azkctl::config
