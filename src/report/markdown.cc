#include "report/markdown.h"

#include <fmt/format.h>

#include "base/core/utf8.h"
#include "report/plan.h"
#include "report/rehearsal.h"

namespace azkctl::report {
namespace {

// In bytes.
constexpr std::size_t room_for_summary = 15'000;
constexpr std::size_t room_for_remarks = 5'000;
constexpr std::size_t room_for_fields = 28'000;
constexpr std::size_t widest_line = 1'000;

// Parsers count only so far (GitHub's to 80 in a line and 255 in a fence), so a longer run could close any code.
constexpr std::size_t longest_backticks = 16;

struct Verbatim {
  std::string text;
  std::size_t backticks = 0;  // Its longest run of them.
};

Verbatim verbatim_line(std::string_view line) {
  Verbatim result;
  std::size_t run = 0;
  for (const char byte : core::printable(line)) {
    if (result.text.size() >= widest_line && !core::continues_character(byte))
      return {result.text + "...", result.backticks};
    run = byte == '`' ? run + 1 : 0;
    if (run > longest_backticks) {
      result.text += ' ';
      run = 1;
    }
    result.backticks = std::max(result.backticks, run);
    result.text += byte;
  }
  return result;
}

std::string left_out_note(std::size_t lines, std::string_view command) {
  if (lines == 0) return {};
  return fmt::format("\n*{} more: see `azkctl {}`.*\n", core::counted(std::int64_t(lines), "line"), command);
}

// What cannot be undone comes first, so that no reader has to scroll for it and no limit cuts it off.
std::vector<std::string> change_items(const engine::Plan& plan, bool several_clusters) {
  using enum engine::Action;
  std::vector<std::string> items;
  std::vector<std::string> outages;
  for (const engine::Step& step : plan.steps) {
    for (const engine::Effect& effect : step.effects) {
      if (effect.harm == engine::Harm::Outage && !step.reason.contains(effect.what))
        outages.push_back(fmt::format("**outage**: {}", code_span(effect.what + "; " + effect.remedy)));
      if (!effect.loses_data() || step.action == Refuse) continue;
      const std::string by = effect.id == step.id ? "" : " by " + code_span(step.resource.label);
      items.push_back(fmt::format("**data is deleted**{}: {}", by, code_span(effect.what)));
    }
  }
  for (const engine::Action action : {Refuse, Delete, Replace, Roll, Update, Unknown, Create}) {
    if (action == Delete) items.append_range(outages);
    for (const engine::Step& step : plan.steps) {
      if (step.action != action) continue;
      std::string& item =
          items.emplace_back(fmt::format("**{}** {}", format_as(action), code_span(step.resource.label)));
      if (several_clusters) item += " of " + code_span(cluster_name(step.resource.owner));
      if (step.nodes > 0) item += ", draining " + core::counted(step.nodes, "node");
      if (action != Create && !step.reason.empty()) item += ": " + code_span(step.reason);
    }
  }
  return items;
}

}  // namespace

std::string code_span(std::string_view text) {
  const Verbatim inner = verbatim_line(core::trim(text));
  const bool is_padded = inner.backticks > 0 || inner.text.empty();
  return fmt::format("{0}{1}{2}{1}{0}", std::string(inner.backticks + 1, '`'), is_padded ? " " : "", inner.text);
}

std::string code_block(std::string_view text, std::string_view language, std::size_t room, std::string_view command) {
  const std::vector<std::string_view> lines = core::split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  std::string body;
  std::size_t backticks = 2;
  std::size_t shown = 0;
  for (; shown < lines.size() && body.size() < room; ++shown) {
    const Verbatim line = verbatim_line(lines[shown]);
    backticks = std::max(backticks, line.backticks);
    body += line.text + "\n";
  }
  return fmt::format("{0}{1}\n{2}{0}\n{3}", std::string(backticks + 1, '`'), language, body,
                     left_out_note(lines.size() - shown, command));
}

std::string bullets(const std::vector<std::string>& items, std::size_t room, std::string_view command) {
  std::string text;
  std::size_t shown = 0;
  for (; shown < items.size() && text.size() < room; ++shown) text += fmt::format("- {}\n", items[shown]);
  return text.empty() ? "" : "\n" + text + left_out_note(items.size() - shown, command);
}

std::string plan_markdown(const Job& plan, const std::vector<std::string>& clusters, std::string_view place,
                          std::string_view cost, Detail detail) {
  std::string text = fmt::format("### {}: {}\n", code_span(core::join(clusters, ", ")), plan_tally(plan));
  for (const std::string_view lines : {place, cost}) {
    if (!lines.empty()) text += fmt::format("\n{}\n", code_span(lines));
  }
  text += bullets(change_items(plan, clusters.size() > 1), room_for_summary, "plan");
  if (!plan.findings.empty())
    text += "\n#### Workloads\n\n" +
            code_block(findings_table(plan.findings, most_findings_in_plan, {}), "text", room_for_fields, "plan");

  std::vector<std::string> remarks;
  remarks.reserve(plan.warnings.all().size() + plan.notes.all().size());
  for (const std::string& warning : warnings_of(plan)) remarks.push_back("**warning** " + code_span(warning));
  for (const std::string& note : notes_of(plan)) remarks.push_back("note " + code_span(note));
  if (!remarks.empty()) text += "\n#### Warnings and notes\n" + bullets(remarks, room_for_remarks, "plan");

  if (!plan.has_changes()) return text;
  return fmt::format("{}\n<details><summary>Field by field</summary>\n\n{}\n</details>\n", text,
                     code_block(changes_text(plan, detail, {}), "diff", room_for_fields, "plan"));
}

std::string errors_markdown(std::string_view text) {
  return "### No plan: the file has errors\n\n" + code_block(text, "text", room_for_fields, "plan");
}

}  // namespace azkctl::report
