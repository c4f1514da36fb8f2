#include "report/backups.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::report {
namespace {

bool is_of_an_earlier_cluster(const ops::BackupList& list, const planes::Backup& backup) {
  return !list.authority.empty() && !list.authority.starts_with(backup.authority);
}

}  // namespace

std::string backups_text(std::span<const ops::BackupList> lists, core::Time now, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"CLUSTER", "TAKEN", "AGE", "KIND", "KUBERNETES", "SIZE"}};
  std::string without;
  for (const ops::BackupList& list : lists) {
    if (list.backups.empty()) without += fmt::format("{} has no backup.\n", list.cluster);
    for (const planes::Backup& backup : list.backups) {
      rows.push_back({list.cluster + (is_of_an_earlier_cluster(list, backup) ? " (an earlier cluster)" : ""),
                      core::timestamp(backup.taken), planes::age_in_words(now - backup.taken), backup.kind,
                      fmt::to_string(backup.kubernetes),
                      fmt::format("{:.1f} MiB", static_cast<double>(backup.bytes) / (1 << 20))});
    }
  }
  return (rows.size() > 1 ? table(rows, style) : "") + without;
}

Json backups_json(std::span<const ops::BackupList> lists) {
  Json backups = Json::array();
  for (const ops::BackupList& list : lists) {
    for (const planes::Backup& backup : list.backups) {
      backups.push_back({{"cluster", list.cluster},
                         {"name", backup.name},
                         {"taken", core::timestamp(backup.taken)},
                         {"kind", backup.kind},
                         {"kubernetesVersion", fmt::to_string(backup.kubernetes)},
                         {"bytes", backup.bytes},
                         {"ofEarlierCluster", is_of_an_earlier_cluster(list, backup)}});
    }
  }
  return {{"backups", backups}};
}

}  // namespace azkctl::report
