// Selectors on the labels of nodes, pods and namespaces.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"
#include "base/core/result.h"

namespace azkctl::workload {

using Labels = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view host_label = "kubernetes.io/hostname";
inline constexpr std::string_view zone_label = "topology.kubernetes.io/zone";
inline constexpr std::string_view disk_zone_label = "topology.disk.csi.azure.com/zone";
inline constexpr std::string_view size_label = "node.kubernetes.io/instance-type";
inline constexpr std::string_view os_label = "kubernetes.io/os";

enum class Operator { In, NotIn, Exists, DoesNotExist, Gt, Lt };

struct Requirement {
  std::string key;
  Operator test = Operator::In;
  std::vector<std::string> values;
  core::Position position;
};

// All must hold, so the empty one selects everything.
using Selector = std::vector<Requirement>;

// Any one must hold.
using Alternatives = std::vector<Selector>;

// What Kubernetes makes of an absent label selector, and of an empty node selector term.
Selector nothing();

Selector selector_of(const Labels& labels);

// Null if there is no such label.
const std::string* find_label(const Labels& labels, std::string_view key);

bool accepts(const Requirement& requirement, const std::string* value);
bool matches(const Selector& selector, const Labels& labels);

// As kubectl reads the value of `-l`:
// kubernetes.io/docs/concepts/overview/working-with-objects/labels/#label-selectors. But the empty text is an error, as
// it may be a variable that was not set.
Result<Selector> parse_selector(std::string_view text);

// As kubectl writes them: "app=web", "tier in (a, b)". Different selectors give different texts.
std::string format_as(const Requirement& requirement);
std::string describe(const Selector& selector);

}  // namespace azkctl::workload
