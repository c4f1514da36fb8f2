// What a Terraform plan would do to AKS. Each takes the diagnostics as a terminal would show them, with their lines.
#pragma once

#include <string>
#include <string_view>

#include "report/style.h"
#include "review/review.h"

namespace azkctl::report {

std::string review_text(const review::Review& review, std::string_view diagnostics, const Style& style);

// With the promises of markdown.h.
std::string review_markdown(const review::Review& review, std::string_view diagnostics);

Json review_json(const review::Review& review);

}  // namespace azkctl::report
