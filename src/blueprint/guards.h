// The keys that guard a cluster. Deleting such a line loosens nothing: that takes a written `false` or `[]`.
#pragma once

#include <string_view>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

inline constexpr std::string_view protection_path = "spec.deletionProtection";
inline constexpr std::string_view ranges_path = "spec.controlPlane.authorizedRanges";
inline constexpr std::string_view private_path = "spec.controlPlane.private";
inline constexpr std::string_view local_accounts_path = "spec.controlPlane.aks.entra.disableLocalAccounts";

// Where AKS has them.
inline constexpr auto ranges_pointer = "/properties/apiServerAccessProfile/authorizedIPRanges";
inline constexpr auto private_pointer = "/properties/apiServerAccessProfile/enablePrivateCluster";
inline constexpr auto local_accounts_pointer = "/properties/disableLocalAccounts";

// `deletionProtection` is a tag that `destroy` honours. An Azure lock would pass on to the cluster's pools, which
// could then be neither replaced nor pruned, and only an Owner could set it. This tags one resource that lasts as long
// as the cluster, if it is to be protected.
void add_protection(engine::Graph& graph, const Site& site);

bool is_protected(const Json& body);

}  // namespace azkctl::blueprint
