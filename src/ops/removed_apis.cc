#include "ops/removed_apis.h"

#include <fmt/format.h>

#include "clients/kube/metrics.h"
#include "incluster/release_contents.h"
#include "incluster/steps.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

using catalog::RemovedApi;

// Collects who uses the APIs that go between two versions.
struct ApiUsers {
  std::string cluster;
  core::Version from;
  core::Version to;
  engine::Effects outages;
  std::vector<std::string> warnings;
  std::set<const RemovedApi*> named;

  const RemovedApi* removed_by_upgrade(const kube::ObjectName& name) const {
    const RemovedApi* api = catalog::removed_api(name.api_version, name.kind, to);
    return api != nullptr && !api->is_gone_in(from) ? api : nullptr;
  }

  void add(const RemovedApi& api, const std::string& use, std::string remedy) {
    named.insert(&api);
    outages.push_back({.harm = engine::Harm::Outage,
                       .what = core::printable(
                           fmt::format("Kubernetes {} removes {}, which {}", api.removed_in, api.api_version, use)),
                       .remedy = std::move(remedy)});
  }

  void warn(const std::string& unread, const Error& cause) {
    warnings.push_back(fmt::format("{}: the upgrade to {} was not checked for removed APIs in {}: {}", cluster, to,
                                   unread, cause.message));
  }

  void add_manifests(std::span<const kube::Manifest> manifests) {
    for (const kube::Manifest& each : manifests) {
      if (const RemovedApi* api = removed_by_upgrade(each.name))
        add(*api, fmt::format("{} uses at {}", each.name, each.place), api->remedy());
    }
  }

  // Helm cannot upgrade a release whose last manifest has an API that is gone, so it must change beforehand:
  // helm.sh/docs/topics/kubernetes_apis.
  void add_release(const incluster::ReleaseContents& release) {
    const std::string name = fmt::format("the Helm release {}/{}", release.namespace_name, release.name);
    if (!release.objects) return warn(name, release.objects.error());
    for (const kube::ObjectName& object : *release.objects) {
      const RemovedApi* api = removed_by_upgrade(object);
      if (api == nullptr) continue;
      add(*api, fmt::format("{} uses for {}", name, object),
          fmt::format("first upgrade that release to a chart that has {}",
                      api->successor.empty() ? fmt::format("no {}", api->kind) : std::string(api->successor)));
    }
  }

  // The server knows its own schedule, also beyond our table. An API that was already reported for a manifest or a
  // release is skipped, since applying those also counts as a request.
  void add_request(const kube::RequestedApi& request) {
    const RemovedApi* known = catalog::removed_resource(request.api_version, request.resource, to);
    const std::optional<core::Version> removed_in = known != nullptr ? known->removed_in : request.removed_in;
    if (!removed_in || *removed_in <= from || *removed_in > to || named.contains(known)) return;
    const bool has_successor = known != nullptr && !known->successor.empty();
    outages.push_back(
        {.harm = engine::Harm::Outage,
         .what = fmt::format("Kubernetes {} removes {} from {}, which a client has requested since the API server "
                             "last started",
                             *removed_in, request.resource, request.api_version),
         .remedy = fmt::format("find that client in the audit log, by the annotation k8s.io/deprecated, and {}",
                               has_successor ? fmt::format("move it to {}", known->successor) : "update it")});
  }

  void add_live(const Session& session, ClusterApi& api) {
    const Result<kube::Client> client = api.probed_client();
    if (!client) return warn("its Helm releases and its clients", client.error());
    const auto releases = incluster::deployed_contents(session, api);
    if (releases) {
      for (const incluster::ReleaseContents& release : *releases) add_release(release);
    } else {
      warn("its Helm releases", releases.error());
    }
    const auto requests = kube::requested_deprecated_apis(*client);
    if (!requests) return warn("its clients, as /metrics cannot be read", requests.error());
    for (const kube::RequestedApi& request : *requests) add_request(request);
  }
};

// An object that exists shows that its API is served, whatever the table says.
void refuse_gone_manifests(Job& job, const blueprint::Site& site, const incluster::LocalFiles& files,
                           const core::Version& version) {
  for (const kube::Manifest& manifest : files.manifests) {
    const RemovedApi* api = rules::removal_of(site.cluster, as_written(manifest), version);
    if (api == nullptr) continue;
    engine::Step* step = job.steps.find(incluster::object_step(site, manifest.name, {}).key());
    if (step != nullptr && (step->action == engine::Action::Create || step->action == engine::Action::Unknown))
      engine::refuse(*step, fmt::format("{}: {}; {}", manifest.place, rules::removal_words(*api), api->remedy()));
  }
}

}  // namespace

rules::ManifestObject as_written(const kube::Manifest& manifest) {
  return {manifest.name.api_version, manifest.name.kind, format_as(manifest.name), manifest.place};
}

std::optional<core::Version> running_version(const blueprint::Site& site, const engine::State& state) {
  const std::optional<config::Cluster> running = planes::plane_of(site.cluster).running(site, state);
  return running ? running->kubernetes_version : std::nullopt;
}

bool raises_minor(const Job& job, const blueprint::Site& site) {
  const std::optional<core::Version>& wanted = site.cluster.kubernetes_version;
  const engine::Step* step = job.steps.find(planes::plane_of(site.cluster).upgrade_step(site));
  if (!wanted || step == nullptr || !step->is_change()) return false;
  const std::optional<core::Version> running = running_version(site, job.state);
  return running && running->minor < wanted->minor;
}

engine::Effects removed_apis_in(std::span<const kube::Manifest> manifests, const core::Version& version) {
  ApiUsers users{.to = version};
  users.add_manifests(manifests);
  return users.outages;
}

ApiUse removed_apis_in_use(const Session& session, ClusterApi& api, const std::string& cluster,
                           const core::Version& from, const core::Version& to) {
  ApiUsers users{cluster, from, to};
  users.add_live(session, api);
  return {users.outages, users.warnings};
}

Result<> add_removed_apis(Job& job, const Session& session, const blueprint::Site& site,
                          const incluster::LocalFiles& files) {
  const rules::Date today = core::date_of(session.clock.now());
  const core::Version wanted = rules::new_cluster_version(site.cluster, today);
  const core::Version present = running_version(site, job.state).value_or(wanted);
  refuse_gone_manifests(job, site, files, present);
  if (!raises_minor(job, site)) return {};

  ApiUsers users{site.cluster.name, present, wanted};
  users.add_manifests(files.manifests);
  users.add_live(session, *planes::api_of(job, session, site));
  if (session.stop.stop_requested()) return core::interrupted();
  job.steps.at(planes::plane_of(site.cluster).upgrade_step(site)).effects.append_range(users.outages);
  job.warnings.add_all(users.warnings);
  return {};
}

}  // namespace azkctl::ops
