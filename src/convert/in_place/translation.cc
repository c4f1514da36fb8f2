#include "convert/in_place/translation.h"

#include <fmt/format.h>

#include "config/choices.h"
#include "convert/in_place/in_place.h"
#include "convert/in_place/wording.h"
#include "rules/rule_book.h"

namespace azkctl::convert {
namespace {

// Rules that are skipped. They are about our file, about what azkctl would make of it, or about whoever would apply it.
constexpr auto rules_of_our_own =
    config::words("unknown-key", "missing-key", "fill-in", "wrong-type", "wrong-control-plane", "conflicting-keys",
                  "unknown-subnet", "reserved-tag", "undeclared-variable", "typographic-quote", "arm-overrides",
                  "resource-entry", "unknown-type", "workload-name", "shared-service-account", "role-assignment-right",
                  "missing-grant", "locked-out", "provider-registration");

}  // namespace

void add_to_note(core::Diagnostic& finding, const std::string& more) {
  finding.note += (finding.note.empty() ? "" : "; ") + more;
}

std::optional<core::Diagnostic> in_terraforms_words(const config::Source& source, std::string rule,
                                                    const std::string& path, std::string message, std::string help) {
  if (source.excuses(rule, path)) return std::nullopt;
  core::Diagnostic finding = source.diagnose(std::move(rule), path, "");
  finding.severity = rules::severity_of(finding.rule);
  finding.message = std::move(message);
  finding.help = std::move(help);
  return finding;
}

bool ClusterTranslation::excuses(std::string_view rule, std::string_view path) const {
  if (std::ranges::contains(rules_of_our_own, rule)) return true;
  if (!context_->lines.has_waivers()) return false;
  Located located = at(path);
  located.around.append_range(std::array{located.value, located.place.span});
  return std::ranges::any_of(located.around, [&](const hcl::Span& span) { return context_->lines.waives(span, rule); });
}

std::string ClusterTranslation::address_of(std::string_view path) const {
  return locate(cluster_, path, nullptr).address;
}

std::string ClusterTranslation::words(std::string_view text) const { return reworded(text, at("spec").language); }

std::vector<core::Fix> ClusterTranslation::translated(const std::vector<core::Fix>& fixes) const {
  std::vector<core::Fix> all;
  for (const core::Fix& fix : fixes) {
    core::Fix edits;
    const auto add = [&](const core::Edit& edit) {
      const Located located = at(edit.path);
      const auto [term, rest] = named_at(edit.path);
      if (term == nullptr || !rest.empty() || term->names_in(located.language).empty()) return false;
      std::vector<Assignment> said{{term->names_in(located.language)[0], "null"}};
      if (edit.value) said = assignments(*term, *edit.value, located.language);
      for (const auto& [name, value] : said) {
        const std::string path = located.part + "." + name;
        if (!std::ranges::contains(edits, path, &core::Edit::path))
          edits.push_back({path, value == "null" ? std::nullopt : std::optional(value)});
      }
      return !said.empty() && !said[0].value.empty();
    };
    if (std::ranges::all_of(fix, add)) all.push_back(std::move(edits));
  }
  return all;
}

void ClusterTranslation::translate(core::Diagnostic& finding) const {
  const Located located = at(finding.path);
  reword(finding, located.language);
  finding.fixes = translated(finding.fixes);
  finding.path = located.address;

  const Place& argument = located.place;
  if (!located.value.file) {
    finding.file = argument.file;
    finding.position = {argument.line, argument.line > 0 ? 1 : 0};
    return add_to_note(finding, "at " + located.address);
  }
  finding.file = located.value.file->name;
  finding.position = context_->lines.position_of(located.value);
  const bool is_elsewhere = finding.file != argument.file || finding.position.line != argument.line;
  // The note names the instance where one line makes several, by `count`, `for_each` or a module.
  if (is_elsewhere || located.is_one_of_many)
    add_to_note(finding, fmt::format("at {}{}", located.address,
                                     is_elsewhere ? fmt::format(" ({}:{})", argument.file, argument.line) : ""));
}

}  // namespace azkctl::convert
