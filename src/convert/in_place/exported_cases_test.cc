// The cases of the rules, exported to Terraform and checked there.
#include <regex>

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "convert/export/export.h"
#include "convert/in_place/in_place.h"
#include "convert/in_place/names.h"
#include "rules/aks_features.h"
#include "rules/check.h"
#include "tests/support/files.h"
#include "tests/support/rule_cases.h"

namespace azkctl::convert {
namespace {

using Findings = std::vector<core::Diagnostic>;
using support::Case;

// By their titles.
const std::set<std::string>& beyond_azurerm() {
  static const std::set<std::string> all = [] {
    std::set<std::string> listed;
    const std::string text = core::read_file(AZKCTL_SOURCE_DIR "/tests/cases/beyond_azurerm.txt").value();
    for (const std::string_view line : core::split(text, '\n')) {
      if (line.starts_with("  ")) listed.emplace(core::trim(line));
    }
    return listed;
  }();
  return all;
}

Findings findings_of(const config::File& file) {
  Findings findings = rules::check(file, {}, support::day_of_cases);
  findings.append_range(rules::advice(file));
  return findings;
}

// Empty if it is no single AKS cluster that has a meaning.
std::string as_terraform(const support::Clusters& clusters) {
  const config::File file = support::decoded(clusters);
  if (core::has_errors(file.diagnostics) || file.clusters.size() != 1 || file.clusters[0].plane != config::Plane::Aks)
    return {};
  const Result<Subject> subject = subject_of(file.clusters[0], {}, {});
  if (!subject) return {};
  std::string text;
  for (const auto& [name, content] : export_terraform(*subject).files) text += name.ends_with(".tf") ? content : "";
  if (file.clusters[0].waive.empty()) return text;
  return std::regex_replace(text, std::regex("\nresource \"azurerm_kubernetes_cluster.*"),
                            "$& # azkctl:waive " + core::join(file.clusters[0].waive, ", "));
}

Findings findings_in_terraform(const std::string& text) {
  static const support::ScratchFolder folder;
  std::filesystem::remove(folder.path() / "main.tf");
  EXPECT_TRUE(core::create_file(folder.path() / "main.tf", text));
  Imported reading;
  Result<Configuration> read = read_terraform_folder(folder.path(), {}, reading);
  if (!read) return {{.rule = "unreadable", .message = read.error().message}};
  const InPlace clusters = terraform_in_place(std::make_shared<const Configuration>(*std::move(read)));
  Findings findings = findings_of(clusters.file);
  findings.append_range(clusters.refusals);
  return findings;
}

// A setting with an argument of its own is no patch there.
std::string rule_of(const core::Diagnostic& finding) {
  return finding.rule == "arm-conflict" ? "aks-setting" : finding.rule;
}

std::set<std::string> rules_in(const Findings& findings) {
  return findings | std::views::transform(rule_of) | std::ranges::to<std::set>();
}

std::string told(const Findings& findings) {
  std::string text;
  for (const core::Diagnostic& each : findings)
    text += fmt::format("{}: {} [{}] {} | {}\n", each.path, each.message, each.rule, each.note, each.help);
  return text;
}

// The first line of the part that the finding is about, and those up to its end.
std::span<const std::string_view> lines_of_part(std::span<const std::string_view> lines, int number) {
  int first = number - 1;
  while (first > 0 && !lines[first].starts_with("resource ") && !lines[first].starts_with("  default_node_pool "))
    --first;
  const bool is_past_pool =
      lines[first].starts_with(' ') && std::ranges::contains(lines.subspan(first, number - 1 - first), "  }");
  if (is_past_pool) return lines_of_part(lines, first);
  return {lines.begin() + first, std::ranges::find(lines.subspan(first), lines[first].starts_with(' ') ? "  }" : "}")};
}

void expect_at_argument(const core::Diagnostic& ours, const core::Diagnostic& theirs, const config::Cluster& cluster,
                        const std::string& text) {
  const std::vector<std::string_view> lines = core::split(text, '\n');
  ASSERT_GT(theirs.position.line, 0);
  const std::string_view line = core::trim(lines.at(theirs.position.line - 1));
  const auto part = lines_of_part(lines, theirs.position.line);
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    const auto names_it = [&](std::string_view each) {
      return each.ends_with("= \"" + cluster.node_pools[i].name + "\"");
    };
    EXPECT_TRUE(!ours.path.starts_with(config::item_path("spec.nodePools", i)) || std::ranges::any_of(part, names_it))
        << line;
  }
  const auto [term, rest] = named_at(ours.path);
  if (term == nullptr || term->azurerm.empty() || !cluster.source.is_written(ours.path)) return;
  const bool is_entry = term->form == "map" || term->key == "tags" || term->key.ends_with(".body");
  const std::string_view name = is_entry && !rest.empty()
                                    ? rest.substr(rest.rfind('.') + 1)
                                    : std::string_view(term->azurerm[0]).substr(term->azurerm[0].rfind('.') + 1);
  const auto has_it = [&](std::string_view each) { return core::trim(each).starts_with(std::string(name) + " "); };
  // A value that the export writes once, as the region, is found there.
  EXPECT_TRUE(line.contains(name) || (rest.starts_with('[') && line.starts_with('"')) ||
              std::ranges::none_of(part, has_it))
      << ours.path << " is not at " << line;
}

void expect_azurerms_words(const core::Diagnostic& finding) {
  static const std::regex ours(
      R"((^|[ (])(spec|network|controlPlane|autoscale)\.|azkctl[ ']|\barm\b|AzureOverlay|(use|write|or|and|with) [a-z]+: )");
  const std::string text =
      std::regex_replace(finding.message + " " + finding.help, std::regex("`[^`]*`|upgrade azkctl"), "");
  EXPECT_FALSE(std::regex_search(text, ours)) << text;
  for (const Term& term : terms()) {
    const std::string key = term.key.substr(term.key.rfind('.') + 1);
    EXPECT_FALSE(key != core::lower(key) && !term.azurerm.empty() && text.contains(" " + key)) << key << " in " << text;
  }
}

// What the help says to write is what the export of the mended file has.
void expect_fixes_as_exported(const Case& each, const core::Diagnostic& ours, const core::Diagnostic& theirs) {
  for (std::size_t i = 0; i < ours.fixes.size() && ours.fixes.size() == theirs.fixes.size(); ++i) {
    const std::string mended =
        std::regex_replace(as_terraform(support::mended(each.clusters, ours.fixes[i])), std::regex(" +="), " =");
    for (const core::Edit& edit : theirs.fixes[i]) {
      const std::string name = edit.path.substr(edit.path.rfind('.') + 1);
      if (!edit.value || mended.empty()) continue;
      EXPECT_TRUE(theirs.help.contains(name + " = " + *edit.value) || ours.path.ends_with(']')) << theirs.help;
      // The export leaves out a default.
      EXPECT_TRUE(mended.contains(name + " = " + *edit.value) || !mended.contains(" " + name + " = ") ||
                  !rules_in(findings_in_terraform(mended)).contains(ours.rule))
          << name << " = " << *edit.value;
    }
  }
}

// Returns whether azurerm can express it.
bool expect_same_findings(const Case& each) {
  SCOPED_TRACE(each.title);
  const std::string text = as_terraform(each.clusters);
  if (text.empty()) return false;
  const config::File file = support::decoded(each.clusters);
  const Findings ours = findings_of(file);
  const Findings theirs = findings_in_terraform(text);
  if (beyond_azurerm().contains(each.title)) {
    EXPECT_NE(rules_in(theirs), rules_in(ours)) << "it is listed as beyond azurerm";
    return false;
  }
  EXPECT_TRUE(rules_in(theirs) == rules_in(ours) && (theirs.size() == ours.size() || rules_in(ours).contains("waiver")))
      << told(ours) << "\n"
      << told(theirs);
  for (const core::Diagnostic& finding : ours) {
    const auto is_it = [&](const core::Diagnostic& other) { return rule_of(other) == rule_of(finding); };
    const auto twin = std::ranges::find_if(theirs, is_it);
    if (twin == theirs.end()) continue;
    expect_azurerms_words(*twin);
    if (std::ranges::count_if(ours, is_it) > 1) continue;
    expect_at_argument(finding, *twin, file.clusters[0], text);
    expect_fixes_as_exported(each, finding, *twin);
  }
  return true;
}

TEST(ExportedCases, GiveTheSameFindingsAtTheArgumentsLines) {
  const std::vector<Case> cases = support::read_cases();
  const auto compared = std::ranges::count_if(cases, expect_same_findings);
  RecordProperty("compared", static_cast<int>(compared));
  EXPECT_GT(compared, 300);
}

class ExportedSharedCases : public support::WithShared {};

TEST_F(ExportedSharedCases, GiveTheSameFindingsAtTheArgumentsLines) {
  std::vector<std::pair<std::string, std::string>> written;
  for (const char* file : {"check.txt", "check-settings.txt"}) {
    for (const std::string text = core::read_file(shared() / "cases" / file).value();
         const std::string_view line : core::split(text, '\n')) {
      if (line.starts_with("=== "))
        written.emplace_back("shared: " + std::string(line.substr(4)), "metadata: {name: demo}\nspec:\n");
      if (line.starts_with("name: ")) written.back().second = fmt::format("metadata: {{{}}}\nspec:\n", line);
      if (line.starts_with("  ")) written.back().second += std::string(line) + "\n";
    }
  }
  const auto compared = std::ranges::count_if(written, [](const auto& each) {
    return expect_same_findings({each.first, yaml::parse(each.second, "").value()});
  });
  RecordProperty("compared", static_cast<int>(compared));
  EXPECT_GT(compared, 40);
}

// Each with one argument or one block that cannot be known.
std::map<std::string, std::string> with_one_unknown(const std::string& text, const std::string& except_in) {
  const std::vector<std::string_view> lines = core::split(text, '\n');
  std::map<std::string, std::string> variants;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::size_t indent = line->find_first_not_of(' ');
    const std::size_t equals = line->find(" = ");
    const bool opens = line->ends_with('{') || line->ends_with('[');
    if (indent == 0 || indent == std::string_view::npos || (equals == std::string_view::npos && !line->ends_with('{')))
      continue;
    if (except_in.contains(fmt::format("{}\n", *line))) continue;
    const auto last = !opens ? line : std::find_if(line + 1, lines.end(), [&](std::string_view each) {
      return each.find_first_not_of(' ') == indent;
    });
    const std::string hidden = equals != std::string_view::npos
                                   ? fmt::format("{} = var.hidden", line->substr(0, equals))
                                   : fmt::format("dynamic \"{}\" {{\nfor_each = var.hidden\ncontent {{}}\n}}",
                                                 core::trim(line->substr(0, line->size() - 1)));
    variants[fmt::format("{} at line {}", core::trim(*line), line - lines.begin() + 1)] =
        fmt::format("{}\n{}\n{}\nvariable \"hidden\" {{}}\n", fmt::join(lines.begin(), line, "\n"), hidden,
                    fmt::join(last + 1, lines.end(), "\n"));
  }
  return variants;
}

// Clean clusters, and those that a remedy has mended. Of these, only the mended lines are hidden: all else is as in the
// first.
TEST(ExportedCases, GetNoFindingFromAValueThatIsUnknown) {
  int tried = 0;
  const auto hide_each = [&](const Case& each, const std::string& text, const std::string& except_in) {
    const Findings before = text.empty() ? Findings() : findings_in_terraform(text);
    if (text.empty() || core::has_errors(before)) return;
    for (const auto& [hidden, variant] : with_one_unknown(text, except_in)) {
      Findings found = findings_in_terraform(variant);
      std::erase_if(found,
                    [&](const core::Diagnostic& finding) { return rules_in(before).contains(rule_of(finding)); });
      EXPECT_TRUE(found.empty()) << each.title << " | " << hidden << " | " << told(found);
      ++tried;
    }
  };
  for (const Case& each : support::read_cases()) {
    const std::string text = as_terraform(each.clusters);
    if (each.terms.text_of("finds").empty()) hide_each(each, text, "");
    for (const core::Diagnostic& finding : text.empty() ? Findings() : findings_of(support::decoded(each.clusters))) {
      for (const core::Fix& fix : finding.fixes)
        hide_each(each, as_terraform(support::mended(each.clusters, fix)), text);
    }
  }
  RecordProperty("tried", tried);
  EXPECT_GT(tried, 3000);
}

}  // namespace
}  // namespace azkctl::convert
