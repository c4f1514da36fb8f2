#include "review/refusals.h"

#include "rules/rule_book.h"

namespace azkctl::review {

void Refusals::add(const config::Cluster& cluster, std::string rule, const std::string& path, std::string message,
                   std::string help, std::string note) {
  if (cluster.source.excuses(rule, path)) return;
  // The words come after the translation, which would take some of them for our keys.
  core::Diagnostic& finding = diagnostics.emplace_back(cluster.source.diagnose(std::move(rule), path, ""));
  finding.severity = rules::severity_of(finding.rule);
  finding.message = std::move(message);
  finding.help = std::move(help);
  if (!note.empty()) finding.note = finding.note.empty() ? std::move(note) : note + "; " + finding.note;
}

}  // namespace azkctl::review
