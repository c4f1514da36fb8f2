// What makes a self-managed cluster work on Azure: the cloud controller, Calico, the disk driver and the autoscaler.
//
// A new node is tainted until the cloud's node manager has described it and Calico has made it Ready, and the cloud
// controller tolerates neither taint. So those two charts are installed without waiting, and awaited together.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/machines/cloud_provider.h"
#include "config/defaults.h"
#include "incluster/addons.h"
#include "incluster/deployment_health.h"
#include "incluster/objects.h"
#include "planes/machines/steps.h"

namespace azkctl::planes {
namespace {

kube::Manifest manifest_of(const core::Document& object) {
  return {.name = kube::name_of(*object), .object = object, .place = "azkctl's settings"};
}

// Until none of them has a problem as grave as `least`. A new role takes minutes to hold, and a pod that has crashed
// for the lack of it waits up to five more.
Result<> await_releases(const Work& work, const SelfManaged& cluster, std::span<const std::string> releases,
                        incluster::DeploymentProblem::Kind least) {
  return work.wait_until(std::chrono::minutes(15), [&]() -> Result<std::string> {
    const std::vector<incluster::DeploymentProblem> problems =
        TRY(incluster::deployment_problems(TRY(cluster.api->client()), releases));
    return problems.empty() || problems[0].kind < least ? "" : problems[0].words;
  });
}

// Each step follows the one before. What they install depends on the identity, which a new cluster has only by then.
struct BuiltIns {
  Job& job;
  SharedCluster cluster;
  const incluster::LocalFiles& files;
  std::shared_ptr<incluster::Objects> objects;
  StepIds steps;
  std::vector<std::string> enabled;  // The releases so far.

  static blueprint::ControllerLogin login(const SelfManaged& cluster, core::Document identity) {
    return {cluster.session.arm.channel().cloud().name, std::move(identity)};
  }
  blueprint::ControllerLogin known_login() const { return login(*cluster, body_in(job.state, cluster->site.identity)); }

  void add(engine::Step step, Task task) {
    step.phase = Phase::Setup;
    steps.push_back(job.steps.add(std::move(step), steps, std::move(task)).key());
  }

  // One of the same name among the user's manifests takes its place.
  Result<> add_object(
      const std::function<core::Document(const blueprint::Site&, const blueprint::ControllerLogin&)>& make) {
    const kube::Manifest planned = manifest_of(make(cluster->site, known_login()));
    const auto is_it = [&](const kube::Manifest& each) { return format_as(each.name) == format_as(planned.name); };
    if (planned.name.kind == "StorageClass" && std::ranges::any_of(files.manifests, is_it)) return {};
    add(incluster::object_step(cluster->site, planned.name,
                               cluster->api_unreachable ? *cluster->api_unreachable : TRY(objects->examine(planned))),
        [cluster = cluster, objects = objects, make](const Work& work) {
          const kube::Manifest manifest =
              manifest_of(make(cluster->site, login(*cluster, work.driver.known(cluster->site.identity))));
          return work.wait_until(std::chrono::minutes(2), [&] { return objects->apply(manifest, work.pass); });
        });
    return {};
  }

  static helm::Release with_values(const SelfManaged& cluster, helm::Release release,
                                   const blueprint::ControllerLogin& controller) {
    Json values = blueprint::chart_values(cluster.site, controller, release.built_in);
    values.update(*release.values, true);
    release.values = std::move(values);
    // This chart chooses its images by the cluster's minor, when it is rendered.
    if (const core::Version version = config::kubeadm_version(cluster.site.cluster);
        release.built_in == "cloud-provider-azure")
      release.rendered_for = fmt::format("{}.{}", version.major, version.minor);
    return release;
  }

  // Returns whether it is enabled.
  Result<bool> add_release(std::string_view chart, bool waits) {
    helm::Release release = *std::ranges::find(files.releases, chart, &helm::Release::built_in);
    release.waits = waits;
    const incluster::Releases releases{cluster->session, cluster->api, incluster::owner_label_value(cluster->site)};
    add(TRY(incluster::release_step(releases, cluster->site, with_values(*cluster, release, known_login()),
                                    cluster->api_unreachable)),
        [cluster = cluster, releases, release](const Work& work) {
          return incluster::converge_release(
              work, releases,
              with_values(*cluster, release, login(*cluster, work.driver.known(cluster->site.identity))));
        });
    if (release.enabled) enabled.push_back(release.name);
    return release.enabled;
  }
};

}  // namespace

Result<> upgrade_addons_to_minor(const Work& work, const SelfManaged& cluster,
                                 std::span<const helm::Release> releases) {
  for (const helm::Release& release : releases) {
    if (release.built_in != "cloud-provider-azure" && release.built_in != "cluster-autoscaler") continue;
    const blueprint::ControllerLogin login = BuiltIns::login(cluster, work.driver.known(cluster.site.identity));
    TRY(incluster::converge_release(work, {cluster.session, cluster.api, incluster::owner_label_value(cluster.site)},
                                    BuiltIns::with_values(cluster, release, login)));
  }
  return {};
}

Result<StepIds> add_built_in_addons(Job& job, const SharedCluster& cluster, const incluster::LocalFiles& files,
                                    const StepId& after) {
  const blueprint::Site& site = cluster->site;
  TRY(helm::require(cluster->session.helm));
  BuiltIns plan{job,
                cluster,
                files,
                std::make_shared<incluster::Objects>(cluster->api, incluster::owner_label_value(site),
                                                     incluster::Objects::Listing::Unlisted),
                {after, site.identity}};
  plan.steps.append_range(role_steps(job, site));

  for (std::size_t i = 0; i < blueprint::provider_objects(site, plan.known_login()).size(); ++i)
    TRY(plan.add_object([i](const blueprint::Site& place, const blueprint::ControllerLogin& login) {
      return blueprint::provider_objects(place, login)[i];
    }));
  std::ignore = TRY(plan.add_release("cloud-provider-azure", false));
  // Without Calico no pod starts until the user's own plugin is there, which comes later.
  const bool pods_run = TRY(plan.add_release("tigera-operator", false));
  if (pods_run) {
    plan.add(cluster->step("foundation", "Calico and the cloud controller"),
             [cluster, releases = plan.enabled](const Work& work) -> Result<> {
               TRY(await_first_nodes(work, *cluster));
               return await_releases(work, *cluster, releases, incluster::DeploymentProblem::Kind::Down);
             });
    // In a tenant they run on the workers.
    if (cluster->is_hosted())
      job.steps.order({cluster->step_id("join-" + cluster->groups[0].pool.name)}, plan.steps.back());
  }
  if (TRY(plan.add_release("azuredisk-csi-driver", pods_run)))
    TRY(plan.add_object([](const blueprint::Site& place, const blueprint::ControllerLogin&) {
      return blueprint::storage_class(place);
    }));
  std::ignore = TRY(plan.add_release("cluster-autoscaler", pods_run));

  const auto least = pods_run ? incluster::DeploymentProblem::Kind::Young : incluster::DeploymentProblem::Kind::Failing;
  job.steps.add(
      task_step(site, cluster->step_id("controllers"), Phase::Workloads, "controllers of " + site.cluster.name), {},
      [cluster, releases = plan.enabled, least](const Work& work) {
        return await_releases(work, *cluster, releases, least);
      });
  return plan.steps;
}

}  // namespace azkctl::planes
