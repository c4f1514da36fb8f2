// How each key of the file reaches a running cluster. changes.txt is the table, and the manual's is made from it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "config/choices.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

enum class ChangeKind { InPlace, Roll, Replace, Refuse };

struct Change {
  std::string_view key;     // As `spec.nodePools[].vmSize`.
  std::string_view planes;  // Their names in lower case, or "all".
  ChangeKind kind = ChangeKind::Refuse;
  std::string_view remark;  // For a refusal, the way out.
};

std::vector<Change> change_table();

// `path` is as in diagnostics, or has empty brackets.
std::optional<Change> change_of(std::string_view path, config::Plane plane);

// Tells each field that comes from the file what a difference takes, or why it is refused.
void apply_change_table(engine::Graph& graph, config::Plane plane);

}  // namespace azkctl::blueprint
