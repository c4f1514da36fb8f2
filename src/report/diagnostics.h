// Diagnostics and errors, rendered.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/diagnostic.h"
#include "base/core/json.h"
#include "report/style.h"

namespace azkctl::config {
struct File;
}  // namespace azkctl::config

namespace azkctl::report {

std::string_view name_of(core::Severity severity);

// What several clusters get from one line becomes one finding, whose `cluster` names them all.
std::vector<core::Diagnostic> once_each(std::span<const core::Diagnostic> diagnostics);

// Sorted by file, and within a file by position.
std::vector<core::Diagnostic> by_place(std::vector<core::Diagnostic> diagnostics);

// Each with the line of `source` that it points at.
std::string diagnostics_text(std::span<const core::Diagnostic> diagnostics, std::string_view source,
                             const Style& style);
std::string diagnostics_text(std::span<const core::Diagnostic> diagnostics, const config::File& file,
                             const Style& style);
Json diagnostics_json(std::span<const core::Diagnostic> diagnostics);

std::string error_text(const Error& error, const Style& style, core::Severity severity = core::Severity::Error);

}  // namespace azkctl::report
