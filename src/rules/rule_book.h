// Every rule's id, severity, reason and source. The tables are the YAML files of this folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"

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

  // A file that cannot be read has no meaning to fall back on.
  bool can_be_waived() const {
    return stage == Stage::Fit ? severity != core::Severity::Error : stage != Stage::Decoding;
  }
};

// In the order of the manual.
const std::vector<Rule>& rule_book();

// Null if there is none. Ids ignore letter case.
const Rule* find_rule(std::string_view id);

// As `find_rule` tells it, without reading the whole book, which would be a tenth of the time of a `check`.
core::Severity severity_of(std::string_view id);

// The id that was probably meant.
std::optional<std::string> nearest_rule(std::string_view id);

}  // namespace azkctl::rules
