#include "rules/lifecycle/notices.h"

#include <fmt/format.h>

#include "rules/lifecycle/lifecycle.h"

namespace azkctl::rules {
namespace {

std::vector<Notice> notices_until(const config::Cluster& cluster, const catalog::Catalog& catalog, Date today,
                                  Date horizon) {
  Context context{catalog, today, Neighbours({})};
  Review review(cluster, context);
  check_retirements_until(review, horizon);
  const std::vector<Machines> machines = review.machines;
  std::vector<Notice> all;
  for (core::Diagnostic& found : std::move(review).findings()) {
    if (found.severity == core::Severity::Note) continue;
    Notice& notice = all.emplace_back(found.rule, "", found.path, std::move(found.message), std::move(found.help));
    for (const Machines& each : machines) {
      if (!found.path.starts_with(each.at(""))) continue;
      notice.pool = each.name;
      notice.key = found.path.substr(each.at("").size());
    }
  }
  return all;
}

bool decides(const config::Cluster& file, const Notice& notice) {
  const config::Source& source = file.source;
  if (notice.rule == "windows-policy-retirement") return source.is_written("spec.network.policy");
  if (notice.pool.empty()) return source.is_written(notice.key);
  if (notice.key == "kubernetesVersion" && source.is_written("spec.kubernetesVersion")) return true;
  return std::ranges::any_of(machines_of(file), [&](const Machines& each) {
    return each.name == name_for_rules(notice.pool) && source.is_written(each.at(notice.key));
  });
}

}  // namespace

std::string format_as(const Notice& notice) {
  return fmt::format("{}{}; {} [{}]", notice.pool.empty() ? "" : fmt::format("pool {}: ", notice.pool), notice.message,
                     notice.help, notice.rule);
}

std::vector<Notice> notices(const config::Cluster& running, const catalog::Catalog& catalog, Date today) {
  return notices_until(running, catalog, today, std::chrono::sys_days(today) + std::chrono::days(60));
}

std::vector<Notice> notices_beyond(const config::Cluster& file, const config::Cluster& running,
                                   const catalog::Catalog& catalog, Date today) {
  std::vector<Notice> all = notices(running, catalog, today);
  std::erase_if(all, [&](const Notice& notice) { return decides(file, notice); });
  if (all.empty()) return all;
  // A written version may imply the operating system, and then `check` has told of that too.
  for (const Notice& told : notices_until(file, catalog, today, today))
    std::erase_if(all, [&](const Notice& notice) { return notice.rule == told.rule && notice.pool == told.pool; });
  return all;
}

const catalog::Retirement* next_retirement(const config::Cluster& running, const catalog::Catalog& catalog,
                                           Date today) {
  Context context{catalog, today, Neighbours({})};
  Review review(running, context);
  check_retirements(review);
  const auto first = std::ranges::min_element(review.retiring, {}, [](const auto* each) { return each->ends.text; });
  return first != review.retiring.end() ? *first : nullptr;
}

std::string end_of_support(const config::Cluster& running) {
  const catalog::LastDay* end = running.kubernetes_version ? support_of(running, *running.kubernetes_version) : nullptr;
  return end != nullptr ? std::string(end->text) : "";
}

}  // namespace azkctl::rules
