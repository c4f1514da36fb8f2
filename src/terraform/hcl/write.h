// Writing HCL, laid out as `terraform fmt` would.
#pragma once

#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace azkctl::hcl {

// In quotes, as text whatever it holds.
std::string quote(std::string_view characters);

// Expressions from those of their parts.
std::string write_list(const std::vector<std::string>& items);
std::string write_map(const std::vector<std::pair<std::string, std::string>>& entries);

struct Section {
  std::string header;                                           // As `resource "type" "name"`.
  std::vector<std::string> comments;                            // Above it.
  std::vector<std::pair<std::string, std::string>> attributes;  // Names and expressions.
  std::list<Section> sections;

  // The first inner block with that header, which is added if there is none.
  Section& inner(std::string_view name);

  bool has(std::string_view attribute) const;

  // `path` is dotted, as `identity.type`.
  void set(std::string_view path, std::string expression);
};

std::string write(const Section& section);

}  // namespace azkctl::hcl
