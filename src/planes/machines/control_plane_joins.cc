// Joining further machines to a kubeadm control plane, and taking members out of its etcd.

#include <ranges>

#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "config/defaults.h"
#include "planes/kubeadm/settings.h"
#include "planes/machines/groups.h"
#include "planes/machines/join_tokens.h"
#include "planes/machines/joining.h"
#include "pools/draining.h"

namespace azkctl::planes {
namespace {

// Deletes the uploaded certificates and the control plane's token. The token shows that the upload is ours, so it goes
// last: a run that is killed between the two deletions still finds it.
Result<> delete_join_secrets(const Work& work, const SelfManaged& cluster) {
  return work.retry([&]() -> Result<> {
    const kube::Client client = TRY(cluster.api->client());
    if (!std::ranges::contains(TRY(list_tokens(client)), config::control_plane_pool, &JoinToken::pool)) return {};
    TRY(client.remove("/api/v1/namespaces/kube-system/secrets/kubeadm-certs"));
    return delete_tokens(client, std::string(config::control_plane_pool));
  });
}

// The machine to run a script on for the whole control plane. Null if none has joined.
const Machine* healthiest_member(std::span<const Machine> machines, const std::vector<kube::Node>& nodes) {
  const auto rank = [&](const Machine& each) {
    const kube::Node* node = node_of(each, nodes);
    return has_joined(each, nodes) ? 1 + (node->ready ? 2 : 0) + (node->cordoned ? 0 : 1) : 0;
  };
  const auto best = std::ranges::max_element(machines, {}, rank);
  return best != machines.end() && rank(*best) > 0 ? &*best : nullptr;
}

}  // namespace

bool has_joined(const Machine& machine, const std::vector<kube::Node>& nodes) {
  const kube::Node* node = node_of(machine, nodes);
  return node != nullptr && node->is_control_plane;
}

Result<> trim_etcd(const Work& work, const SelfManaged& cluster, const std::string& leaving) {
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  std::vector<Machine> staying = TRY(settled_machines(work, cluster.control_plane().set));
  std::erase_if(staying, [&](const Machine& each) { return each.host == leaving || node_of(each, nodes) == nullptr; });
  const Machine* asked = healthiest_member(staying, nodes);
  if (asked == nullptr) return fail("no other control-plane machine has joined");
  const auto hosts = staying | std::views::transform(&Machine::host) | std::ranges::to<std::vector>();
  TRY(run_script(work.session, *asked, bootstrap::trim_members(hosts, leaving)));
  return {};
}

// One at a time, as etcd takes them. The keys travel encrypted, by kubeadm's own upload, and are deleted afterwards.
Result<> join_control_planes(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  const std::vector<kube::Node> nodes = TRY(pools::list_nodes_with_retries(work, *cluster.api));
  std::vector<Machine> machines = machines_in(TRY(read_machines(work.session, group.set)), group);
  std::vector<Machine> waiting = machines;
  std::erase_if(waiting, [&](const Machine& each) { return has_joined(each, nodes); });
  if (waiting.empty()) return delete_join_secrets(work, cluster);
  // One that is to leave may be the only one that has joined.
  machines = TRY(settled_machines(work, group.set));
  const Machine* asked = healthiest_member(machines, nodes);
  if (asked == nullptr) return fail("no control-plane machine has joined the cluster");
  TRY(trim_etcd(work, cluster, {}));  // A lost machine's member would fail kubeadm's check of etcd.

  const Salt salt = TRY(make_salt(work, cluster));
  const Json configuration = TRY(await_configuration(work, cluster));
  Joining joining = TRY(prepare_joining(cluster, group, salt));
  add_settings(joining, cluster, configuration, salt);
  joining.admission.token = TRY(short_lived_token(work, cluster, group));
  joining.admission.certificate_key = core::Secret(pki::hex(pki::random_bytes(32)));
  TRY(run_script(work.session, *asked,
                 bootstrap::upload_certificates(bootstrap::init_file(cluster.site.cluster, group.pool, configuration,
                                                                     {}, joining.admission.certificate_key))));
  for (const Machine& machine : waiting) {
    work.tell(machine.host + " is joining");
    TRY(join_machine(work, cluster, machine, joining.script(cluster, group)));
  }
  return delete_join_secrets(work, cluster);
}

}  // namespace azkctl::planes
