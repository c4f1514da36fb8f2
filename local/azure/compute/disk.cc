#include "local/azure/compute/disk.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/draft.h"

namespace azkctl::local::azure {

Answer<> shape_disk(Subscription& subscription, const Draft& draft) {
  constexpr auto size_pointer = "/properties/diskSizeGB";
  if (const std::string id = core::text_at(draft.body, "/properties/creationData/sourceResourceId"); !id.empty()) {
    const core::Document source = draft.is_new() ? subscription.store.find(id) : core::Document(draft.before);
    if (source->is_null()) return refuse("NotFound", fmt::format("There is no {}.", id), 404);
    put_default(draft.body, size_pointer, core::at(*source, size_pointer));
  }
  const std::int64_t gib = core::integer_at(draft.body, size_pointer);
  if (gib < 1 || gib > 32767) return refuse("InvalidParameter", "diskSizeGB must be from 1 to 32767.");
  if (gib < core::integer_at(draft.before, size_pointer)) return refuse("BadRequest", "A disk cannot shrink.");

  core::put(draft.body, "/properties/diskSizeBytes", gib * 1024 * 1024 * 1024);
  core::put(draft.body, "/sku/tier",
            core::text_at(draft.body, "/sku/name").starts_with("Premium") ? "Premium" : "Standard");
  put_default(draft.body, "/properties/timeCreated", timestamp(subscription.now));
  put_default(draft.body, "/properties/uniqueId", pki::random_uuid());
  return {};
}

}  // namespace azkctl::local::azure
