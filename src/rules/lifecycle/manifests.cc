#include "rules/lifecycle/manifests.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/retirements.h"
#include "config/defaults.h"
#include "rules/rule_book.h"

namespace azkctl::rules {
namespace {

constexpr auto removed_api_rule = "removed-api";
constexpr auto unread_manifests_rule = "unread-manifests";
constexpr auto manifests_path = "spec.manifests";

core::Diagnostic finding_at(const std::string& place) {
  const std::size_t colon = place.rfind(':');
  const auto line = colon == std::string::npos ? std::nullopt : core::parse_integer(place.substr(colon + 1));
  return {.rule = removed_api_rule,
          .file = line ? place.substr(0, colon) : place,
          .position = {.line = static_cast<int>(line.value_or(0)), .column = line ? 1 : 0},
          .path = manifests_path};
}

}  // namespace

core::Version new_cluster_version(const config::Cluster& cluster, Date today) {
  if (cluster.kubernetes_version || cluster.plane != config::Plane::Aks) return config::kubeadm_version(cluster);
  const auto calendar = catalog::retirements(catalog::Subject::AksVersion);
  const auto oldest =
      std::ranges::find_if(calendar, [&](const catalog::Retirement& row) { return !row.ends.is_before(today); });
  return core::parse_version((oldest != calendar.end() ? *oldest : calendar.back()).keys.front()).value();
}

const catalog::RemovedApi* removal_of(const config::Cluster& cluster, const ManifestObject& object,
                                      const core::Version& version) {
  return waives(cluster, removed_api_rule) ? nullptr : catalog::removed_api(object.api_version, object.kind, version);
}

std::string removal_words(const catalog::RemovedApi& api) {
  return fmt::format("Kubernetes {} and later have no {} in {}", api.removed_in, api.kind, api.api_version);
}

std::vector<core::Diagnostic> check_manifests(const config::Cluster& cluster, std::span<const ManifestObject> objects,
                                              Date today, const std::optional<core::Version>& running) {
  const std::optional<core::Version> known = cluster.kubernetes_version ? cluster.kubernetes_version : running;
  const core::Version version = known ? *known : new_cluster_version(cluster, today);
  std::vector<core::Diagnostic> findings;
  auto layer = static_cast<int>(cluster.source.overlays.size());
  for (const ManifestObject& object : objects) {
    const catalog::RemovedApi* api = removal_of(cluster, object, version);
    if (api == nullptr) continue;
    core::Diagnostic finding = finding_at(object.place);
    if (findings.empty() || findings.back().file != finding.file) ++layer;
    finding.position.layer = layer;
    finding.message = fmt::format("{} cannot be applied: {}", object.label, removal_words(*api));
    finding.note = known ? fmt::format("the cluster {} is to run {}", cluster.name, version)
                         : fmt::format("without kubernetesVersion, a new cluster gets {} or later", version);
    finding.help = api->remedy() + (known ? "" : ", or write the kubernetesVersion of a live cluster that is older");
    findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<core::Diagnostic> note_unread_manifests(const config::Cluster& cluster, const Error& cause) {
  if (waives(cluster, unread_manifests_rule)) return {};
  core::Diagnostic note = cluster.source.diagnose(unread_manifests_rule, manifests_path,
                                                  "the manifests were not checked: " + cause.message, cause.help);
  note.severity = severity_of(unread_manifests_rule);
  return {note};
}

}  // namespace azkctl::rules
