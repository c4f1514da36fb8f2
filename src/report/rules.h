// Rules explained, and findings as SARIF.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/core/json.h"
#include "report/style.h"
#include "rules/rule_book.h"

namespace azkctl::report {

std::string rule_text(const rules::Rule& rule, const Style& style);
Json rule_json(const rules::Rule& rule);

// A line for each rule, by topic.
std::string rule_list_text(const Style& style);

// "2 errors, 1 warning." or "No problems."
std::string tally_text(std::span<const core::Diagnostic> diagnostics, const Style& style);

// SARIF 2.1.0, which code-scanning services show on the lines of a pull request.
Json sarif(std::span<const core::Diagnostic> diagnostics, std::string_view version);

}  // namespace azkctl::report
