#include "local/azure/storage/accounts.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {

// https://learn.microsoft.com/azure/azure-resource-manager/troubleshooting/error-storage-account-name
Answer<> shape_storage(Subscription& subscription, const Draft& draft) {
  if (!draft.id.is(account_type) && !draft.id.is(container_type)) return {};
  // An earlier one of this name may have been deleted with its group, which leaves the blobs behind.
  if (draft.is_new()) subscription.store.erase(blobs_key(draft.id.text));
  if (!draft.id.is(account_type)) return {};
  const std::string& name = draft.id.name;
  if (name.size() < 3 || name.size() > 24 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos)
    return refuse("AccountNameInvalid", "An account's name has 3 to 24 lower-case letters and digits.");
  for (const core::Document& other : subscription.store.below(all_subscriptions, account_type)) {
    if (draft.is_new() && core::text_at(*other, "/name") == name)
      return refuse("StorageAccountAlreadyTaken", fmt::format("The name {} is taken.", name), 409);
  }
  core::put(draft.body, "/properties/primaryEndpoints/blob",
            fmt::format("{}/{}/", subscription.options.blob_url, name));
  return {};
}

std::string blobs_key(const std::string& id) { return "/blobs" + id; }

}  // namespace azkctl::local::azure
