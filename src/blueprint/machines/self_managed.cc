// The resources of a cluster whose machines azkctl makes itself: one with kubeadm's control plane, or a tenant.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/backups.h"
#include "blueprint/machines/load_balancers.h"
#include "blueprint/machines/machines.h"
#include "blueprint/machines/security_groups.h"
#include "blueprint/machines/tenant.h"
#include "blueprint/roles.h"
#include "bootstrap/kubeadm.h"
#include "config/consistency.h"

namespace azkctl::blueprint {
namespace {

// `check` says the same of the file, but its rules can be waived, and mirrors may come from the environment.
Result<> check_bootstrap(const Site& site, const MachineGroup& group) {
  const bootstrap::Installation wanted = installation(site, group);
  if (wanted.kubernetes < bootstrap::oldest_kubernetes)
    return fail(fmt::format("{}: azkctl builds self-managed machines from Kubernetes {} on, not {}", group.origin,
                            bootstrap::oldest_kubernetes, wanted.kubernetes));
  if (wanted.package_mirror) TRY(config::check_package_mirror(*wanted.package_mirror));
  if (wanted.image_mirror) TRY(config::check_image_mirror(*wanted.image_mirror));
  return {};
}

Result<> check_tag_count(const engine::Resource& set) {
  constexpr std::size_t most = 45;  // Azure's 50, less those that `kubeadm init`, upgrades and renewals write.
  const std::size_t count = core::at(engine::creation_body(set), "/tags").size();
  if (count <= most) return {};
  return fail(fmt::format("{} would need {} tags, and Azure allows 50", set.label, count + 5),
              "use fewer spec.tags; each label and taint of an autoscaled pool also takes a tag");
}

}  // namespace

Result<engine::Graph> self_managed(const Site& site, const Inputs& inputs) {
  const std::vector<MachineGroup> groups = machine_groups(site);
  engine::Graph graph = backup_resources(site, inputs);
  graph.append_range(TRY(role_assignments(site, inputs)).before_cluster);
  if (site.cluster.plane == config::Plane::Hosted)
    std::ranges::find(graph, site.identity, &engine::Resource::id)->fields.append_range(tenant_tags(site));
  graph.append_range(load_balancers(site, groups.front()));
  // The other security groups name the bastion's address.
  for (const MachineRole duty : {MachineRole::Bastion, MachineRole::ControlPlane, MachineRole::Worker}) {
    if (std::ranges::contains(groups, duty, &MachineGroup::duty)) graph.push_back(security_group(site, duty));
    for (const MachineGroup& group : groups) {
      if (group.duty != duty) continue;
      TRY(check_bootstrap(site, group));
      const engine::Graph part = TRY(machines(site, group, inputs));
      TRY(check_tag_count(part.front()));
      graph.append_range(part);
    }
  }
  return graph;
}

}  // namespace azkctl::blueprint
