// The cases of tests/cases/. Its README describes the form.
#pragma once

#include <chrono>
#include <filesystem>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/core/file.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "config/decode.h"

namespace azkctl::support {

inline constexpr std::chrono::year_month_day day_of_cases = std::chrono::year(2026) / 12 / 25;

using Clusters = std::vector<yaml::Node>;

struct Case {
  std::string title;
  Clusters clusters;
  yaml::Node terms;
};

inline void PrintTo(const Case& each, std::ostream* out) { *out << each.title; }

// Label keys hold dots, so under `labels` and `tags` the rest of the path is one key.
inline void edit(yaml::Node& node, std::string_view path, const yaml::Node& value, bool is_map = false) {
  const bool removes = value.kind == yaml::Kind::Null;
  const bool is_index = path.starts_with('[');
  const std::size_t end = is_map     ? path.size()
                          : is_index ? path.find(']') + 1
                                     : std::min(path.find_first_of(".["), path.size());
  const std::string_view key = path.substr(0, end);
  const std::string_view rest = path.substr(end + (path.substr(end).starts_with('.') ? 1 : 0));
  const auto index = is_index ? *core::parse_integer(key.substr(1, key.size() - 2)) : 0;
  if (removes && rest.empty()) {
    if (is_index) node.items.erase(node.items.begin() + index);
    std::erase_if(node.entries, [&](const yaml::Entry& entry) { return entry.key == key; });
    return;
  }
  yaml::Node& child = is_index ? node.items.at(index) : node.find(key) != nullptr ? *node.find(key) : node.set(key, {});
  if (rest.empty()) {
    child = value;
  } else {
    edit(child, rest, value, key == "labels" || key == "tags");
  }
}

inline std::string full_path(const yaml::Node& cluster, std::string_view path) {
  const std::string_view head = path.substr(0, path.find('.'));
  if (head == "metadata" || head == "apiVersion") return std::string(path);
  if (head != "first" && head != "last") return fmt::format("spec.{}", path);
  const std::size_t pools = cluster.find("spec")->find("nodePools")->items.size();
  return config::item_path("spec.nodePools", head == "first" ? 0 : pools - 1).append(path.substr(head.size()));
}

inline std::vector<Case> read_cases() {
  std::vector<Case> cases;
  const std::filesystem::directory_iterator folder(AZKCTL_SOURCE_DIR "/tests/cases");
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (path.extension() != ".yaml") continue;
    Clusters base = yaml::parse(core::read_file(path).value(), path).value();
    const yaml::Node table = std::move(base.back());
    base.pop_back();
    for (const yaml::Entry& entry : table.entries) {
      Case each{path.stem().string() + ": " + entry.key, base, entry.value};
      const yaml::Node* changes = entry.value.find("with");
      for (const yaml::Entry& change : changes != nullptr ? changes->entries : std::vector<yaml::Entry>{}) {
        edit(each.clusters.back(), full_path(each.clusters.back(), change.key), change.value);
      }
      cases.push_back(std::move(each));
    }
  }
  return cases;
}

inline config::File decoded(const Clusters& clusters) {
  std::string text;
  for (const yaml::Node& cluster : clusters) text += "---\n" + yaml::emit(cluster);
  return config::decode(text, "cluster.yaml");
}

inline Clusters mended(Clusters clusters, const core::Fix& fix) {
  for (const core::Edit& change : fix)
    edit(clusters.back(), change.path, change.value ? yaml::parse(*change.value, "").value().at(0) : yaml::Node{});
  return clusters;
}

}  // namespace azkctl::support
