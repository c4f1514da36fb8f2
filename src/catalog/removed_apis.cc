#include "catalog/removed_apis.h"

#include <vector>

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

constexpr std::string_view removal_table =
#include "catalog/removed_apis.txt.inc"
    ;

std::vector<RemovedApi> read_removals() {
  std::vector<RemovedApi> all;
  for (const std::vector<std::string_view>& cells : text_table_rows(removal_table)) {
    for (const std::string_view pair : core::split(cells.at(2), ' ')) {
      const std::vector<std::string_view> names = core::split(pair, ':');
      all.push_back({.api_version = cells.at(1),
                     .kind = names.at(0),
                     .resource = names.at(1),
                     .removed_in = core::parse_version(cells.at(0)).value(),
                     .successor = cells.at(3)});
    }
  }
  return all;
}

const RemovedApi* find_removal(std::string_view api_version, std::string_view RemovedApi::* field,
                               std::string_view name, const core::Version& target) {
  for (const RemovedApi& each : removed_apis()) {
    if (each.api_version == api_version && each.*field == name && each.is_gone_in(target)) return &each;
  }
  return nullptr;
}

}  // namespace

std::string RemovedApi::remedy() const {
  if (!successor.empty()) return fmt::format("write apiVersion: {}", successor);
  if (kind == "PodSecurityPolicy") return "remove the object, and label the namespaces for Pod Security Admission";
  return "remove the object, since no API replaces it";
}

std::span<const RemovedApi> removed_apis() {
  static const std::vector<RemovedApi> all = read_removals();
  return all;
}

const RemovedApi* removed_api(std::string_view api_version, std::string_view kind, const core::Version& target) {
  return find_removal(api_version, &RemovedApi::kind, kind, target);
}

const RemovedApi* removed_resource(std::string_view api_version, std::string_view resource,
                                   const core::Version& target) {
  return find_removal(api_version, &RemovedApi::resource, resource, target);
}

}  // namespace azkctl::catalog
