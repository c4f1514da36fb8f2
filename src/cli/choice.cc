#include "cli/choice.h"

#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "fit/workload/selector.h"

namespace azkctl::cli {
namespace {

Result<> check_chosen_names(const Context& context, const config::File& file) {
  const auto names = file.clusters | std::views::transform(&config::Cluster::name);
  for (const std::string& name : context.clusters) {
    if (std::ranges::none_of(names, std::bind_front(core::equals_ignoring_case, name)))
      return fail(fmt::format("{} has no cluster '{}'", file.name, name),
                  name.contains(',') ? "give --cluster once for each cluster"
                                     : fmt::format("its clusters are {}", fmt::join(names, ", ")),
                  wrong_usage);
  }
  return {};
}

std::string labels_in_words(const config::File& file) {
  std::set<std::string> labels;
  for (const config::Cluster& cluster : file.clusters) {
    for (const auto& [key, value] : cluster.labels) labels.insert(fmt::format("{}={}", key, value));
  }
  return labels.empty() ? "no cluster has metadata.labels" : fmt::format("the labels are {}", fmt::join(labels, ", "));
}

// In kubectl, the typos `evn!=prod` and `env!=prd` match everything. Here they would change prod, so they are errors.
Result<> check_spelling(const workload::Requirement& requirement, const config::File& file) {
  std::set<std::string> values;
  for (const config::Cluster& cluster : file.clusters) {
    if (const auto label = cluster.labels.find(requirement.key); label != cluster.labels.end())
      values.insert(label->second);
  }
  const auto refuse = [&](const std::string& label) {
    return fail(fmt::format("no cluster has the label '{}'", label), labels_in_words(file), wrong_usage);
  };
  if (values.empty()) return refuse(requirement.key);
  if (requirement.test != workload::Operator::In && requirement.test != workload::Operator::NotIn) return {};
  for (const std::string& value : requirement.values) {
    if (!values.contains(value)) return refuse(requirement.key + "=" + value);
  }
  return {};
}

// All selectors as one.
Result<workload::Selector> selector_of(const Context& context) {
  workload::Selector selector;
  for (const std::string& text : context.selectors) {
    const Result<workload::Selector> part = workload::parse_selector(text);
    if (!part) return fail(part.error().message, part.error().help, wrong_usage);
    selector.append_range(*part);
  }
  return selector;
}

config::Chooser chooser_with(const Context& context, const workload::Selector& selector) {
  const std::set<std::string, core::LessIgnoringCase> names(context.clusters.begin(), context.clusters.end());
  return [names, selector](const config::Cluster& cluster) {
    return (names.empty() || names.contains(cluster.name)) &&
           workload::matches(selector, {cluster.labels.begin(), cluster.labels.end()});
  };
}

}  // namespace

Result<config::Chooser> chooser_of(const Context& context) { return chooser_with(context, TRY(selector_of(context))); }

Result<std::vector<config::Cluster>> chosen_clusters(const Context& context, const config::File& file) {
  const workload::Selector selector = TRY(selector_of(context));
  TRY(check_chosen_names(context, file));
  for (const workload::Requirement& requirement : selector) TRY(check_spelling(requirement, file));
  auto chosen = file.clusters | std::views::filter(chooser_with(context, selector)) | std::ranges::to<std::vector>();
  if (!chosen.empty() || !chooses(context)) return chosen;
  return fail(fmt::format("no cluster matches '{}'{}", fmt::join(context.selectors, ","),
                          context.clusters.empty() ? "" : " and is named by --cluster"),
              labels_in_words(file), wrong_usage);
}

}  // namespace azkctl::cli
