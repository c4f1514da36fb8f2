// Who is in the local cloud's tenant, beside its managed identities. These guard nothing real.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "local/azure/cloud.h"

namespace azkctl::local::azure {

// The one group.
inline constexpr auto admin_group_id = "10ca1000-0000-4000-8000-0000000000a0";

// The application of every AKS API server.
inline constexpr auto aks_server_id = "6dae42f8-4368-4678-94ff-3960e28e3630";

// A service principal. All of them have `client_secret`.
struct Application {
  std::string_view name;
  std::string_view client;
  std::string_view principal;
  std::string_view role;  // Held everywhere, with no assignment that a list would show.
  bool is_in_group = false;
};

inline constexpr auto applications = std::to_array<Application>({
    {"owner", client_id, principal_id, "Owner", true},
    {"contributor", "10ca1000-0000-4000-8000-000000000005", "10ca1000-0000-4000-8000-000000000006", "Contributor",
     true},
    {"reader", "10ca1000-0000-4000-8000-000000000007", "10ca1000-0000-4000-8000-000000000008", "Reader"},
    {"guest", "10ca1000-0000-4000-8000-000000000009", "10ca1000-0000-4000-8000-00000000000a"},
});

// Null if none has this value.
inline const Application* find_application(std::string_view Application::* key, std::string_view value) {
  const auto* found = std::ranges::find(applications, value, key);
  return found != applications.end() ? found : nullptr;
}

}  // namespace azkctl::local::azure
