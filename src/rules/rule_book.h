// Every rule's id, severity, reason and source. The tables are the YAML files of this folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"
#include "config/cluster.h"

namespace azkctl::rules {

// What a rule needs to look at.
enum class Stage { Decoding, Offline, Review, Live, Fit };

struct Rule {
  std::string id;
  core::Severity severity = core::Severity::Error;
  Stage stage = Stage::Offline;
  std::string topic;
  std::string summary;  // One sentence.
  std::string detail;
  std::string source;  // A URL. Empty if the rule is azkctl's own.

  // Not the rules for reading a file or a manifest: without them there is nothing to go on with.
  bool can_be_waived() const {
    return stage == Stage::Fit ? severity != core::Severity::Error : stage != Stage::Decoding;
  }
};

// In the order of the manual.
const std::vector<Rule>& rule_book();

// Null if there is none. Ids ignore letter case.
const Rule* find_rule(std::string_view id);

// The same as `find_rule` gives, but without parsing all tables, which would take a tenth of the time of a `check`.
core::Severity severity_of(std::string_view id);

// Whether `spec.waive` lists the rule.
bool waives(const config::Cluster& cluster, std::string_view id);

// The id that was probably meant.
std::optional<std::string> nearest_rule(std::string_view id);

}  // namespace azkctl::rules
