#include "local/azure/aks/pool_machines.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/node_group.h"
#include "local/azure/conflicts.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {

std::vector<int> instances_of(const Json& pool) {
  std::vector<int> instances;
  for (int number = 0; std::ssize(instances) < core::integer_at(pool, "/properties/count"); ++number) {
    if (!std::ranges::contains(core::list_at(pool, "/private/deleted"), Json(number))) instances.push_back(number);
  }
  return instances;
}

std::string pool_machine_name(const Json& cluster, const std::string& pool, const Json& profile, int instance) {
  std::array<char, 8> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), instance, 36).ptr;
  return fmt::format("{}{:0>6}", scale_set_name(cluster, pool, profile), std::string_view(digits.data(), end));
}

void remove_pool_machines(Subscription& subscription, const ResourceId& pool, const std::vector<int>& instances) {
  const core::Document before = subscription.store.find(pool.text);
  Json deleted = core::list_at(*before, "/private/deleted");
  for (const int instance : instances) deleted.push_back(instance);
  subscription.store.set(pool.text, "/private/deleted", std::move(deleted));
  subscription.store.set(pool.text, "/properties/count",
                         core::integer_at(*before, "/properties/count") - std::ssize(instances));
  touch(subscription.store, pool);
  follow_root(subscription, pool);
}

// It neither cordons nor drains: learn.microsoft.com/azure/aks/delete-node-pool.
Answer<Reply> delete_pool_machines(Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document pool = TRY(require(subscription, id));
  TRY(check_idle(subscription, id, call.method));
  const Json& names = core::list_at(*call.body, "/machineNames");
  const Json& profile = core::at(*pool, "/properties");
  std::vector<int> chosen = instances_of(*pool);
  const std::size_t count = chosen.size();
  std::erase_if(chosen, [&, cluster = subscription.store.find(id.root)](int instance) {
    return !std::ranges::contains(names, Json(pool_machine_name(*cluster, id.name, profile, instance)));
  });
  if (names.empty() || chosen.size() != names.size())
    return refuse("InvalidParameter", fmt::format("machineNames must name machines of the agent pool '{}'.", id.name));
  if (chosen.size() == count && core::text_at(profile, "/mode") == "System")
    return refuse("InvalidParameter", "A System pool keeps at least one machine.");
  remove_pool_machines(subscription, id, chosen);
  return Reply{.status = 202, .headers = start_operation(subscription, call, "Deleting machines")};
}

}  // namespace azkctl::local::azure
