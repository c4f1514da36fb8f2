// The keys of our file under the names that azurerm and Azure have for them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convert/azurerm.h"

namespace azkctl::convert {

enum class Language { Azurerm, Azure };

struct Term {
  std::string key;                   // Below `spec`, without indexes: `nodePools[].osDisk.sizeGiB`.
  std::vector<std::string> azurerm;  // Dotted. The one to write comes first.
  std::vector<std::string> azure;
  std::string_view form;
  const config::ArmKey* declared = nullptr;

  const std::vector<std::string>& names_in(Language language) const {
    return language == Language::Azurerm ? azurerm : azure;
  }
};

std::span<const Term> terms();

// A diagnostic's path as the nearest key that has other names, and what follows that: `[2]`, or `.team` in a map.
struct Named {
  const Term* term = nullptr;
  std::string_view rest;
};
Named named_at(std::string_view path);

struct Assignment {
  std::string name;   // Dotted.
  std::string value;  // As HCL and JSON write it. Empty: a block. `null`: it is left out.
};

std::string as_hcl(std::string_view yaml);

// The assignments that give the key this YAML value. None if the language cannot express it.
std::vector<Assignment> assignments(const Term& term, std::string_view value, Language language);

}  // namespace azkctl::convert
