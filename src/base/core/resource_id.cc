#include "base/core/resource_id.h"

#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"

namespace azkctl::core {
namespace {

// An id is pairs of a kind and a name, where the kind "providers" names a namespace.
std::vector<std::string_view> segments_of(std::string_view id) {
  return id.empty() ? std::vector<std::string_view>() : split(id.substr(1), '/');
}

ResourceId first_segments(const std::vector<std::string_view>& segments, std::size_t count) {
  if (count == 0 || count > segments.size()) return {};
  return ResourceId(fmt::format("/{}", fmt::join(std::span(segments).first(count), "/")));
}

}  // namespace

ResourceId ResourceId::of_subscription(std::string_view subscription) {
  return ResourceId().child("subscriptions", subscription);
}

ResourceId ResourceId::child(std::string_view kind, std::string_view name) const {
  return ResourceId(fmt::format("{}/{}/{}", text_, kind, name));
}

ResourceId ResourceId::provided(std::string_view type, std::string_view name) const {
  return child("providers", fmt::format("{}/{}", type, name));
}

std::string ResourceId::name() const { return text_.substr(text_.rfind('/') + 1); }

std::string ResourceId::type() const {
  const auto segments = segments_of(text_);
  std::string type;
  for (std::size_t i = 0; i + 1 < segments.size(); i += 2) {
    if (equals_ignoring_case(segments[i], "providers")) {
      type = segments[i + 1];
    } else {
      type = type.contains('.') ? fmt::format("{}/{}", type, segments[i]) : std::string(segments[i]);
    }
  }
  return type;
}

bool ResourceId::is_a(std::string_view type) const { return equals_ignoring_case(this->type(), type); }

ResourceId ResourceId::parent() const {
  const auto segments = segments_of(text_);
  const std::size_t count = segments.size();
  if (count < 4) return {};
  return first_segments(segments, count - (equals_ignoring_case(segments[count - 4], "providers") ? 4 : 2));
}

ResourceId ResourceId::subscription() const { return first_segments(segments_of(text_), 2); }

ResourceId ResourceId::group() const {
  ResourceId group = first_segments(segments_of(text_), 4);
  return group.is_a("resourceGroups") ? group : ResourceId();
}

bool ResourceId::lies_within(const ResourceId& outer) const {
  const std::size_t size = outer.text_.size();
  return equals_ignoring_case(std::string_view(text_).substr(0, size), outer.text_) &&
         (text_.size() == size || text_[size] == '/');
}

bool ResourceId::operator==(const ResourceId& other) const { return equals_ignoring_case(text_, other.text_); }

std::weak_ordering ResourceId::operator<=>(const ResourceId& other) const {
  if (*this == other) return std::weak_ordering::equivalent;
  return LessIgnoringCase()(text_, other.text_) ? std::weak_ordering::less : std::weak_ordering::greater;
}

std::string region_name(std::string_view written) {
  std::string name = lower(written);
  std::erase(name, ' ');
  return name;
}

}  // namespace azkctl::core
