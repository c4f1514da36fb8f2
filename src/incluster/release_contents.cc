#include "incluster/release_contents.h"

#include <ranges>

#include <nlohmann/json.hpp>

#include "base/core/task_group.h"
#include "incluster/addons.h"

namespace azkctl::incluster {
namespace {

constexpr std::size_t most_helms = 8;

// The parser's error is dropped, since it may quote a secret.
Result<std::vector<kube::ObjectName>> deployed_names(const helm::Helm& helm, const InstalledRelease& release) {
  const std::string text =
      TRY(helm.objects_of_revision({.name = release.name, .namespace_name = release.namespace_name}, release.revision));
  const Result<std::vector<Json>> objects = kube::parse_rendered(text, release.name);
  if (!objects) return fail("its manifest cannot be read as YAML");
  return *objects | std::views::transform(kube::name_of) | std::ranges::to<std::vector>();
}

}  // namespace

Result<std::vector<ReleaseContents>> deployed_contents(const Session& session, ClusterApi& api) {
  std::vector<InstalledRelease> releases = TRY(deployed_releases(TRY(api.client())));
  std::erase_if(releases, [](const InstalledRelease& each) {
    return each.namespace_name == "kube-system" && each.name.starts_with("aks-managed-");
  });
  if (releases.empty()) return {};
  TRY(helm::require(session.helm));
  const helm::Helm helm{session.helm, TRY(api.kubeconfig()), session.clock, session.stop};

  std::vector<ReleaseContents> contents(releases.size());
  core::for_each_index(session.clock, releases.size(), most_helms, [&](std::size_t i) {
    contents[i] = {releases[i].name, releases[i].namespace_name, deployed_names(helm, releases[i])};
  });
  return contents;
}

}  // namespace azkctl::incluster
