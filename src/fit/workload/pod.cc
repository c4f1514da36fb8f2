#include "fit/workload/pod.h"

#include <algorithm>

#include <fmt/format.h>

namespace azkctl::workload {

std::int64_t amount_of(const Amounts& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? 0 : found->second;
}

std::string amount_text(std::string_view resource, std::int64_t amount) {
  if (resource == "cpu") return amount % 1000 == 0 ? fmt::to_string(amount / 1000) : fmt::format("{}m", amount);
  if (resource != "memory" && resource != "ephemeral-storage" && !resource.starts_with("hugepages-"))
    return fmt::to_string(amount);
  constexpr std::int64_t mib = 1 << 20;
  constexpr std::int64_t gib = 1 << 30;
  if (amount < mib) return fmt::format("{} bytes", amount);
  if (amount < gib) return fmt::format("{} MiB", (amount + (mib / 2)) / mib);
  if (amount % gib == 0) return fmt::format("{} GiB", amount / gib);
  return fmt::format("{:.2f} GiB", static_cast<double>(amount) / gib);
}

std::string format_as(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, taint.effect);
}

bool collide(const HostPort& a, const HostPort& b) {
  return a.port == b.port && a.protocol == b.protocol &&
         (a.address.empty() || b.address.empty() || a.address == b.address);
}

void Pod::hold_for(std::string reason) {
  if (hold.empty()) hold = std::move(reason);
}

std::vector<Requirement> Pod::selected_labels() const {
  std::vector<Requirement> all = node_selector;
  for (const Selector& term : node_terms) all.append_range(term);
  return all;
}

bool Pod::has_own_zonal_disks() const {
  return std::ranges::any_of(volumes,
                             [](const Volume& each) { return each.claim.empty() && each.zonal && each.outlives_pod; });
}

void Pod::for_each_node_requirement(const std::function<void(Requirement&)>& visit) {
  const auto visit_all = [&](Selector& selector) { std::ranges::for_each(selector, visit); };
  visit_all(node_selector);
  std::ranges::for_each(node_terms, visit_all);
  std::ranges::for_each(node_preferences, visit_all, &Preference::selector);
  for (Volume& volume : volumes) std::ranges::for_each(volume.nodes, visit_all);
}

namespace {

// The first that matches, as in Kubernetes. Null if there is none.
const Toleration* toleration_of(const Pod& pod, const Taint& taint) {
  const auto found = std::ranges::find_if(pod.tolerations, [&](const Toleration& each) {
    return (each.key.empty() || each.key == taint.key) && (!each.value || *each.value == taint.value) &&
           (each.effect.empty() || each.effect == taint.effect);
  });
  return found == pod.tolerations.end() ? nullptr : &*found;
}

}  // namespace

bool tolerates(const Pod& pod, const Taint& taint) { return toleration_of(pod, taint) != nullptr; }

bool evicts(const Taint& taint, const Pod& pod) {
  const Toleration* toleration = toleration_of(pod, taint);
  return taint.effect == "NoExecute" && (toleration == nullptr || toleration->expires);
}

bool selects(const PodTerm& term, const Pod& pod) {
  const bool in_namespace = std::ranges::contains(term.namespaces, pod.namespace_name) ||
                            (term.namespace_selector && matches(*term.namespace_selector, pod.namespace_labels));
  return in_namespace && matches(term.selector, pod.labels);
}

}  // namespace azkctl::workload
