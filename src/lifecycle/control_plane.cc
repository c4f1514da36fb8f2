#include "lifecycle/control_plane.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/creation_settings.h"
#include "config/defaults.h"
#include "core/azure_types.h"
#include "core/marks.h"
#include "lifecycle/certificates.h"
#include "lifecycle/joining.h"
#include "lifecycle/kubeadm_api.h"
#include "lifecycle/machine_growth.h"
#include "lifecycle/renewal.h"
#include "lifecycle/run_command.h"
#include "pki/certificate.h"
#include "pki/digest.h"

namespace azkctl::lifecycle {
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
  const core::Secret file = bootstrap::init_file(cluster.site.cluster, group.pool, endpoint);
  const std::string output = TRY(run_script(
      work.session, machines[0],
      bootstrap::init(blueprint::installation(cluster.site, group), endpoint, file, work.session.clock.now() + 6h)));
  const Result<std::string> hash = pki::key_hash(output);
  const Result<core::Version> version = core::parse_version(core::split(output, '\n')[0]);
  if (!hash || !version) return fail(machines[0].host + " did not report its version and its certificate authority");
  Json tags;
  core::put(tags, marks::version_tag, fmt::to_string(config::kubeadm_version(cluster.site.cluster)));
  core::put(tags, marks::running_tag, fmt::to_string(*version));
  core::put(tags, marks::authority_tag, *hash);
  core::put(tags, marks::certificates_tag, core::timestamp(machines[0].created + certificate_lifetime));
  TRY(work.driver.amend({.id = group.set, .owner = cluster.site.owner}, tags));
  return {};
}

bool has_joined(const Machine& machine, const std::vector<kube::Node>& nodes) {
  const kube::Node* node = node_of(machine, nodes);
  return node != nullptr && node->is_control_plane;
}

// Only if our token shows that the uploaded keys are ours. It goes last, for a run that is killed between the two.
Result<> withdraw_invitation(const Work& work, const SelfManaged& cluster) {
  return work.persist([&]() -> Result<> {
    const kube::Client client = TRY(cluster.api->client());
    if (!std::ranges::contains(TRY(list_tokens(client)), config::control_plane_pool, &JoinToken::pool)) return {};
    TRY(client.remove("/api/v1/namespaces/kube-system/secrets/kubeadm-certs"));
    return delete_tokens(client, std::string(config::control_plane_pool));
  });
}

// The one that is best asked to act for the control plane. Null if none has joined.
const Machine* spokesman(std::span<const Machine> machines, const std::vector<kube::Node>& nodes) {
  const auto rank = [&](const Machine& each) {
    const kube::Node* node = node_of(each, nodes);
    return has_joined(each, nodes) ? 1 + (node->ready ? 2 : 0) + (node->cordoned ? 0 : 1) : 0;
  };
  const auto best = std::ranges::max_element(machines, {}, rank);
  return best != machines.end() && rank(*best) > 0 ? &*best : nullptr;
}

}  // namespace

// A load balancer takes a moment to find a new API server healthy.
Result<> reach_api(const Work& work, const SelfManaged& cluster, bool is_new) {
  TRY(cluster.api->sign_in());
  const config::Cluster& described = cluster.site.cluster;
  const bool is_private = config::is_private(described);
  const core::Duration timeout = !is_new ? 20s : is_private ? 45s : 3min;
  const Result<> answered = work.wait_until(timeout, [&]() -> Result<std::string> {
    const kube::Client client = TRY(cluster.api->client());
    TRY(client.get("/version"));
    return "";
  });
  if (answered) return work.take_lease(*cluster.api);
  if (!is_out_of_reach(answered.error())) return answered;
  if (!is_private) return fail(answered.error().message, "is this machine's address in controlPlane.authorizedRanges?");
  return fail(
      "the API is internal, and does not answer from here: " + answered.error().message,
      fmt::format("the machines exist; run the same command from a machine in or peered with the VNet {}, or {}",
                  cluster.site.vnet.name(),
                  described.bastion ? "from an address in bastion.allowedRanges, with ssh.privateKeyFile set"
                                    : "add a bastion and an ssh key to the file"));
}

Result<> trim_etcd(const Work& work, const SelfManaged& cluster, const std::string& leaving) {
  const std::vector<kube::Node> nodes = TRY(list_nodes_patiently(work, *cluster.api));
  std::vector<Machine> staying = TRY(settled_machines(work, cluster.control_plane().set));
  std::erase_if(staying, [&](const Machine& each) { return each.host == leaving || node_of(each, nodes) == nullptr; });
  const Machine* asked = spokesman(staying, nodes);
  if (asked == nullptr) return fail("no other control plane has joined");
  const auto hosts = staying | std::views::transform(&Machine::host) | std::ranges::to<std::vector>();
  TRY(run_script(work.session, *asked, bootstrap::trim_members(hosts, leaving)));
  return {};
}

// One at a time, as etcd takes them. The keys travel encrypted, by kubeadm's own upload, and are deleted afterwards.
Result<> join_control_planes(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  const std::vector<kube::Node> nodes = TRY(list_nodes_patiently(work, *cluster.api));
  std::vector<Machine> machines = machines_in(TRY(read_machines(work.session, group.set)), group);
  std::vector<Machine> waiting = machines;
  std::erase_if(waiting, [&](const Machine& each) { return has_joined(each, nodes); });
  if (waiting.empty()) return withdraw_invitation(work, cluster);
  // One that is to leave may be the only one that has joined.
  machines = TRY(settled_machines(work, group.set));
  const Machine* asked = spokesman(machines, nodes);
  if (asked == nullptr) return fail("none of its machines is a control plane");
  TRY(trim_etcd(work, cluster, {}));  // A lost machine's member would fail kubeadm's check of etcd.

  Joining joining = TRY(prepare_joining(cluster, group));
  joining.admission.token = TRY(brief_token(work, cluster, group));
  joining.admission.certificate_key = core::Secret(pki::hex(pki::random_bytes(32)));
  TRY(run_script(work.session, *asked,
                 bootstrap::upload_certificates(bootstrap::init_file(cluster.site.cluster, group.pool, joining.endpoint,
                                                                     joining.admission.certificate_key))));
  for (const Machine& machine : waiting) {
    work.tell(machine.host + " is joining");
    TRY(join_machine(work, cluster, machine, joining.script(cluster, group)));
  }
  return withdraw_invitation(work, cluster);
}

ResourceId sign_in_id(const blueprint::Site& site) { return site.id.child("bootstrap", "sign-in"); }
ResourceId control_plane_id(const SelfManaged& cluster) {
  return cluster.step_id(fmt::format("join-{}", config::control_plane_pool));
}

void add_control_plane(Job& job, const SharedCluster& cluster) {
  const blueprint::Site& site = cluster->site;
  const blueprint::MachineGroup& group = cluster->control_plane();
  const bool is_new = core::text_at(body_in(job.state, group.set), marks::authority_tag).empty();
  std::vector<ResourceId> machines;
  for (const engine::Step* step : steps_of(job, group)) machines.push_back(step->id);
  const std::vector<ResourceId> first(machines.begin(), machines.begin() + (group.has_model ? 1 : 2));

  const PlannedAction fresh{engine::Action::Create, "the control plane is not initialised"};
  job.add(cluster->step("init", "kubeadm init", is_new ? fresh : PlannedAction(),
                        is_new ? first : std::vector<ResourceId>()),
          [cluster](const Work& work) { return initialise(work, *cluster); });
  const ResourceId certificates = add_certificate_renewal(job, cluster, {cluster->step_id("init")});
  // The security group may be what lets this machine in.
  job.add(cluster->step("sign-in", "API of " + site.cluster.name, {engine::Action::Confirm},
                        {certificates, site.named(types::security_group, config::control_plane_pool),
                         site.named(types::vm, config::bastion_pool)}),
          [cluster, is_new](const Work& work) { return reach_api(work, *cluster, is_new); });

  machines.push_back(sign_in_id(site));
  machines.push_back(add_renewal(job, cluster, group, machines));
  const auto joined = std::ranges::count_if(machines_in(job.state, group),
                                            [&](const Machine& each) { return has_joined(each, cluster->nodes); });
  const PlannedAction others = group.pool.count == 1
                                   ? PlannedAction()
                                   : cluster->api_unreachable.value_or(finding_for_joins(*group.pool.count - joined));
  job.add(cluster->step("join-" + group.pool.name, "kubeadm join of the other control planes", others, machines),
          [cluster, &group](const Work& work) { return join_control_planes(work, *cluster, group); });
}

}  // namespace azkctl::lifecycle
