#include "review/refusals.h"

namespace azkctl::review {

void Refusals::add(const config::Cluster& cluster, std::string rule, const std::string& path, std::string message,
                   std::string help, std::string note) {
  std::optional<core::Diagnostic> finding =
      convert::in_terraforms_words(cluster.source, std::move(rule), path, std::move(message), std::move(help));
  if (!finding) return;
  if (!note.empty()) finding->note = finding->note.empty() ? std::move(note) : note + "; " + finding->note;
  diagnostics.push_back(*std::move(finding));
}

}  // namespace azkctl::review
