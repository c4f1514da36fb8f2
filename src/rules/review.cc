#include "rules/review.h"

#include "rules/rule_book.h"

namespace azkctl::rules {
namespace {

std::vector<Machines> sized_machines(const config::Cluster& cluster, const catalog::Catalog& catalog) {
  std::vector<Machines> all = machines_of(cluster);
  std::erase_if(all, [&](const Machines& each) { return cluster.source.is_lost(each.path); });
  for (Machines& each : all) {
    if (!cluster.source.is_broken(each.at("vmSize"))) each.size = catalog.size(each.vm_size);
    if (cluster.source.is_broken(each.at("mode"))) each.system = false;
    if (cluster.source.is_broken(each.at("maxSurge"))) each.max_surge.amount = 0;
  }
  return all;
}

// What could not be read may hold the very value that the remedy asks for.
bool may_be_applied_already(const Remedy& remedy, const config::Source& source) {
  return std::ranges::any_of(remedy.fix,
                             [&](const core::Edit& edit) { return edit.value && source.is_lost(edit.path); });
}

// An edit of a key does nothing while a patch sets the same field, so the remedy also removes the patch's value.
Remedy with_patch_removed(const Remedy& remedy, const config::Source& source) {
  Remedy result = remedy;
  for (const core::Edit& edit : remedy.fix) {
    const auto patched = source.patched.find(edit.path);
    if (patched == source.patched.end()) continue;
    const bool is_all = remedy.fix.size() == 1 && !edit.value && !source.is_written(edit.path);
    Remedy from_patch = drop(patched->second);
    if (!is_all) from_patch.words += " from arm";
    result = is_all ? from_patch : both(result, from_patch);
  }
  return result;
}

}  // namespace

Review::Review(const config::Cluster& reviewed, Context& shared)
    : cluster(reviewed),
      context(shared),
      on_aks(reviewed.plane == config::Plane::Aks),
      region(shared.catalog.region(reviewed.location)),
      machines(sized_machines(reviewed, shared.catalog)) {}

void Review::add(std::string_view rule, const std::string& path, std::string message,
                 const std::vector<Remedy>& remedies, std::string note) {
  if (findings_.size() > config::most_findings || cluster.source.is_lost(path) || waives(cluster, rule) ||
      cluster.source.excuses(rule, path))
    return;

  if (std::ranges::any_of(remedies, std::bind_back(may_be_applied_already, std::cref(cluster.source)))) return;

  std::vector<Remedy> working = remedies;
  for (Remedy& remedy : working) remedy = with_patch_removed(remedy, cluster.source);
  core::Diagnostic finding =
      cluster.source.diagnose_in_our_words(std::string(rule), path, std::move(message), help_from(working));
  finding.severity = severity_of(rule);
  finding.note = std::move(note);
  for (const Remedy& remedy : working) {
    if (!remedy.fix.empty()) finding.fixes.push_back(remedy.fix);
  }
  if (finding.severity == core::Severity::Error) {
    refuted_.insert(path);
    refuted_.insert(finding.path);
  }
  if (cluster.source.translation) cluster.source.translation->translate(finding);
  findings_.push_back(std::move(finding));
}

bool Review::is_sound(std::string_view path) const {
  return !cluster.source.is_broken(path) && !refuted_.touches(path);
}

bool Review::is_sound(const Machines& each, std::initializer_list<std::string_view> keys) const {
  return std::ranges::all_of(keys, [&](std::string_view key) { return is_sound(each.at(key)); });
}

std::string Review::written_or(const std::string& path, const std::string& otherwise) const {
  return cluster.source.is_written(path) ? path : otherwise;
}

}  // namespace azkctl::rules
