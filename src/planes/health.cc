#include "planes/health.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"

namespace azkctl::planes {

void note_temporary_pool(const std::string& pool, const Json& tags, Health& health) {
  if (!tags.contains(marks::replaces_tag)) return;
  health.notes.push_back(
      fmt::format("pool {} stands in for {}, which is being replaced; if no run is at work, `azkctl apply` goes on",
                  pool, core::text_at(tags, core::child_pointer("", marks::replaces_tag))));
}

void note_expiry(const std::string& what, const Result<core::Time>& end, core::Time now, std::string_view remedy,
                 Health& health) {
  if (!end) return;
  health.expiries.push_back({what, *end});
  if (*end - now < renewal_margin)
    health.problems.push_back(fmt::format("{} ends at {}; {}", what, core::timestamp(*end), remedy));
}

}  // namespace azkctl::planes
