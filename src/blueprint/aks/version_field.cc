#include "blueprint/aks/version_field.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::blueprint {
namespace {

engine::Verdict judge_version(const core::Version& wanted, bool is_floor, const Json& live) {
  const Result<core::Version> running = core::parse_version(core::text_at(live, ""));
  if (!running) return {false};
  if (wanted.covers(*running) || (is_floor && wanted < *running)) return {true};
  return {false, wanted < *running ? "Kubernetes cannot be downgraded; write the version that runs, or none" : ""};
}

}  // namespace

engine::Field version_field(const config::Cluster& cluster, const core::Version& wanted, std::string pointer,
                            std::string running_pointer, std::string origin) {
  const bool is_floor = cluster.control_plane.aks.upgrade_channel != config::UpgradeChannel::None;
  return {
      .pointer = std::move(pointer),
      .value = Json(fmt::to_string(wanted)),
      .compare = [wanted, is_floor](const Json&, const Json& live) { return judge_version(wanted, is_floor, live); },
      .origin = std::move(origin),
      .read_from = std::move(running_pointer),
      .written_alone = true};
}

}  // namespace azkctl::blueprint
