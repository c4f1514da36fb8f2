#include "ops/upgrade_trial.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "ops/removed_apis.h"
#include "planes/plane.h"
#include "pools/live_objects.h"
#include "pools/live_scene.h"

namespace azkctl::ops {
namespace {

// A patch renews the nodes as a minor does.
rehearsal::Rehearsal rehearse_upgrade(rehearsal::Scene scene, const config::Cluster& cluster,
                                      const catalog::Catalog& catalog, const core::Version& from,
                                      const core::Version& to) {
  const rehearsal::Moves moves =
      add_pools(scene, cluster, catalog, rehearsal::upgrade_of(cluster, std::max(1, to.minor - from.minor)));
  rehearsal::Rehearsal found = rehearse(scene, moves);
  for (rehearsal::Finding& each : found.findings) {
    each.cluster = cluster.name;
    each.remedy = cluster.source.translated(std::move(each.remedy));
  }
  return found;
}

void collect_objects(const yaml::Node& object, const std::string& file, std::vector<kube::Manifest>& objects) {
  if (const yaml::Node* items = object.find("items")) {
    for (const yaml::Node& item : items->items) collect_objects(item, file, objects);
  } else if (const yaml::Node* metadata = object.find("metadata")) {
    objects.push_back({.name = {object.text_of("apiVersion"), object.text_of("kind"), metadata->text_of("namespace"),
                                metadata->text_of("name")},
                       .place = fmt::format("{}:{}", file, object.position.line)});
  }
}

// A cluster that exists, and answers.
struct ReachedCluster {
  Target live;
  core::Version version;
  std::shared_ptr<ClusterApi> api;
  kube::Client client;
};

Result<ReachedCluster> reach_cluster(const Session& session, const Target& target) {
  const planes::Plane& plane = planes::plane_of(target.cluster);
  const engine::State state = TRY(plane.read(session, target));
  const std::optional<core::Version> version = running_version(target.site(), state);
  if (!version)
    return fail(fmt::format("the cluster {} does not exist", target.cluster.name),
                "leave out --live, and name its manifests");
  const std::shared_ptr<ClusterApi> api = plane.open_api(session, target.site());
  const Result<kube::Client> client = api->probed_client();
  if (!client)
    return core::fail_in(fmt::format("the workloads of {} cannot be read", target.cluster.name), client.error());
  return ReachedCluster{planes::with_all_counts(planes::live_target(target, state), state), *version, api, *client};
}

}  // namespace

Result<core::Version> version_to_try(const core::Version& running, const std::optional<core::Version>& wanted) {
  constexpr int most_minors = 20;
  if (!wanted) return core::Version{running.major, running.minor + 1};
  if (*wanted < running && !wanted->covers(running))
    return fail(fmt::format("{} is below the cluster's {}, and Kubernetes cannot be downgraded", *wanted, running));
  if (wanted->major != running.major || wanted->minor > running.minor + most_minors)
    return fail(fmt::format("{} is too far from the cluster's {} to be an upgrade", *wanted, running));
  return *wanted;
}

engine::Effects removed_apis_in_documents(std::span<const workload::Document> documents, const core::Version& version) {
  std::vector<kube::Manifest> objects;
  for (const workload::Document& document : documents) collect_objects(document.root, document.file, objects);
  return removed_apis_in(objects, version);
}

UpgradeTrial try_upgrade(const placement::Question& question, const placement::Fit& fit, const core::Version& from,
                         const core::Version& to) {
  return {.version = to,
          .rehearsal = rehearse_upgrade(rehearsal::scene_of(fit), question.cluster, question.catalog, from, to),
          .removed_apis = removed_apis_in_documents(question.documents, to)};
}

Result<UpgradeTrial> try_live_upgrade(const Session& session, const Target& target, const catalog::Catalog& catalog,
                                      const std::optional<core::Version>& wanted) {
  const auto [live, from, api, client] = TRY(reach_cluster(session, target));
  const core::Version to = TRY(version_to_try(from, wanted));
  if (const auto faults = placement::check_layout(live.cluster, catalog); !faults.empty())
    return fail(faults.front().message, faults.front().help);
  rehearsal::Scene scene = TRY(pools::read_scene(client, catalog)).scene;
  auto [outages, warnings] = removed_apis_in_use(session, *api, live.cluster.name, from, to);
  if (session.stop.stop_requested()) return core::interrupted();
  return UpgradeTrial{to, rehearse_upgrade(std::move(scene), live.cluster, catalog, from, to), std::move(outages),
                      std::move(warnings)};
}

Result<LivePods> read_live_pods(const Session& session, const Target& target, const catalog::Catalog& catalog,
                                const std::optional<core::Version>& upgrade) {
  const auto [live, from, api, client] = TRY(reach_cluster(session, target));
  rehearsal::Scene scene = TRY(pools::read_scene(client, catalog)).scene;
  const bool raises_minor = upgrade && upgrade->minor > from.minor;
  auto [outages, warnings] =
      raises_minor ? removed_apis_in_use(session, *api, live.cluster.name, from, *upgrade) : ApiUse();
  if (session.stop.stop_requested()) return core::interrupted();
  return LivePods{std::move(scene), std::move(outages), std::move(warnings)};
}

Result<LiveWorkloads> read_live_workloads(const Session& session, const Target& target) {
  const ReachedCluster found = TRY(reach_cluster(session, target));
  return LiveWorkloads{found.live.cluster, TRY(pools::read_workload_objects(found.client))};
}

}  // namespace azkctl::ops
