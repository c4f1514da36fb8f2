// A plan as a comment on a pull request.
//
// Whatever comes from the file or the cloud stands in code, where no link, image, HTML, formula or @mention is made of
// it. A comment stays below the 65,536 characters that GitHub takes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"
#include "report/step.h"

namespace azkctl::report {

std::string code_span(std::string_view text);

// These stop after about `room` bytes, and then name the command that prints it all. The items are Markdown.
std::string code_block(std::string_view text, std::string_view language, std::size_t room, std::string_view command);
std::string bullets(const std::vector<std::string>& items, std::size_t room, std::string_view command);

// `place` and `cost` are plain lines, and may be empty.
std::string plan_markdown(const Job& plan, const std::vector<std::string>& clusters, std::string_view place,
                          std::string_view cost, Detail detail = Detail::Keys);

// In place of a plan. `text` is the diagnostics as a terminal would show them.
std::string errors_markdown(std::string_view text);

}  // namespace azkctl::report
