#include "planes/kubeadm/plane.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/pki/certificate.h"
#include "blueprint/machines/backups.h"
#include "config/defaults.h"
#include "planes/kubeadm/api.h"
#include "planes/kubeadm/settings.h"
#include "planes/machines/groups.h"
#include "planes/machines/joining.h"
#include "planes/machines/steps.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

using namespace std::chrono_literals;

// The tag is written last, and says that no machine may ever be initialised again: a second authority would split the
// cluster. Until then the first machine by name is asked, whose script knows whether it has run.
Result<> initialise(const Work& work, const SelfManaged& cluster) {
  const blueprint::MachineGroup& group = cluster.control_plane();
  const engine::State state = TRY(read_machines(work.session, group.set));
  if (!core::text_at(body_in(state, group.set), marks::authority_tag).empty()) return {};
  const std::vector<Machine> machines = machines_in(state, group);
  if (machines.empty()) return fail("Azure lists no control-plane machine");

  const bootstrap::Endpoint endpoint = TRY(read_endpoint(work.session, cluster.site));
  const Salt salt = salt_of_new_cluster(cluster);
  Joining first = TRY(describe_node(cluster, group, endpoint, salt));
  add_settings(first, cluster, bootstrap::cluster_configuration(cluster.site.cluster, endpoint), salt);
  const std::string output =
      TRY(run_script(work.session, machines[0], bootstrap::init(first.node, work.session.clock.now() + 6h)));
  const Result<std::string> hash = pki::key_hash(output);
  const Result<core::Version> version = core::parse_version(core::split(output, '\n')[0]);
  if (!hash || !version) return fail(machines[0].host + " did not report its version and its certificate authority");
  return tag_control_plane(work, cluster,
                           {{marks::version_tag, fmt::to_string(config::kubeadm_version(cluster.site.cluster))},
                            {marks::running_tag, fmt::to_string(*version)},
                            {marks::authority_tag, *hash},
                            {marks::certificates_tag, core::timestamp(machines[0].created + certificate_lifetime)}});
}

}  // namespace

Footprint KubeadmPlane::footprint(const blueprint::Site& site) const {
  Footprint footprint = MachinePlane::footprint(site);
  footprint.resources.push_back(site.named(types::security_group, config::control_plane_pool));  // It has guards too.
  return footprint;
}

std::shared_ptr<MachineApi> KubeadmPlane::open_machine_api(const Session& session, const blueprint::Site& site) const {
  return std::make_shared<KubeadmApi>(session, site);
}

Result<StepId> KubeadmPlane::add_control_plane(Job& job, const SharedCluster& cluster,
                                               const incluster::LocalFiles& files) const {
  const blueprint::Site& site = cluster->site;
  const blueprint::MachineGroup& group = cluster->control_plane();
  const bool is_new = core::text_at(body_in(job.state, group.set), marks::authority_tag).empty();
  StepIds machines = steps_of(group);

  const PlannedAction fresh{engine::Action::Create, "the control plane is not initialised"};
  job.steps.add(cluster->step("init", "kubeadm init", is_new ? fresh : PlannedAction()),
                is_new ? StepIds(machines.begin(), machines.begin() + (group.has_model ? 1 : 2)) : StepIds(),
                [cluster](const Work& work) { return initialise(work, *cluster); });

  // A machine's setup has the account's address.
  const StepIds account = job.steps.planned({blueprint::account_of(blueprint::backup_container(site))});
  job.steps.order(account, cluster->step_id("init"));

  // The security group may be what lets this machine in.
  StepIds route = add_bastion_key(job, cluster);
  route.emplace_back(site.named(types::security_group, config::control_plane_pool));
  route.push_back(add_certificate_renewal(job, cluster, {cluster->step_id("init")}));
  job.steps.add(cluster->step("sign-in", "API of " + site.cluster.name), route,
                [cluster, is_new](const Work& work) { return reach_api(work, *cluster, is_new); });

  const StepId setup = TRY(add_setup(job, cluster, blueprint::MachineRole::ControlPlane, {sign_in_id(site)}));
  const StepId settings = TRY(add_settings_step(job, cluster, {setup}));
  machines.push_back(settings);
  for (const StepId& renewal : add_renewal(job, cluster, group, machines)) {
    if (job.steps.at(renewal).action != engine::Action::Unknown)
      add_backup_before(job, *cluster, backups_of(cluster), {settings}, renewal, "roll");
    machines.push_back(renewal);
  }
  const auto joined = std::ranges::count_if(machines_in(job.state, group),
                                            [&](const Machine& each) { return has_joined(each, cluster->nodes); });
  const PlannedAction others = group.pool.count == 1
                                   ? PlannedAction()
                                   : cluster->api_unreachable.value_or(action_for_joins(*group.pool.count - joined));
  job.steps.add(cluster->step("join-" + group.pool.name, "kubeadm join of the other control planes", others), machines,
                [cluster, &group](const Work& work) { return join_control_planes(work, *cluster, group); });
  return add_kubeadm_upgrade(job, cluster, files, control_plane_id(*cluster));
}

Result<> KubeadmPlane::add_last_steps(Job& job, const SharedCluster& cluster, const StepIds& after) const {
  const StepId encryption = TRY(add_encryption_step(job, cluster, after));
  add_end_of_restore(job, cluster, {encryption});
  add_first_backup(job, *cluster, backups_of(cluster), {encryption});
  return {};
}

Result<> KubeadmPlane::describe_endpoint(const Session& session, const blueprint::Site& site, Health& health) const {
  health.endpoint = read_endpoint(session, site).value_or(bootstrap::Endpoint()).address;
  return {};
}

void KubeadmPlane::complete_outputs(const Session& session, const blueprint::Site& site, Outputs& outputs) const {
  outputs.endpoint =
      read_endpoint(session, site).transform([](const bootstrap::Endpoint& found) { return found.address; });
  outputs.kubelet_identity = site.kubelet_identity;
}

}  // namespace azkctl::planes
