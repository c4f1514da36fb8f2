// What to do about a key that the format does not have.
#pragma once

#include <string>
#include <string_view>

namespace azkctl::config {

// Where the key, or the setting that Azure or Terraform knows by this name, is written; empty if nowhere. `parent` is
// the path of the mapping in which it stands.
std::string hint_for_key(std::string_view key, std::string_view parent, bool on_aks);

}  // namespace azkctl::config
