// Having a kubeadm control plane take a backup now.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "planes/kubeadm/plane.h"
#include "planes/machines/groups.h"

namespace azkctl::planes {

// A member that has lost touch with the others may be behind, so it is asked last.
Result<> take_backup(const Work& work, const SelfManaged& cluster, std::string_view kind, bool without_majority) {
  const std::vector<Machine> machines = TRY(settled_machines(work, cluster.control_plane().set));
  for (const bool any_member : {false, true}) {
    if (any_member && !without_majority) break;
    for (const Machine& machine : machines) {
      if (!TRY(takes_scripts(work.session, machine))) continue;
      Result<std::string> name = run_script(work.session, machine, bootstrap::backup(kind, any_member));
      if (!name && !name.error().excerpt.empty())
        name.error().help =
            "the control-plane machines must reach Blob storage, and the cluster's identity needs the role Storage "
            "Blob Data Contributor there";
      if (core::trim(TRY(name)).empty()) continue;
      work.tell(fmt::format("{} has uploaded {}", machine.host, core::printable(core::trim(*name))));
      return {};
    }
  }
  return fail(without_majority ? "no control-plane machine that answers has etcd's data"
                               : "no control-plane machine that answers has etcd's majority",
              "`azkctl restore` brings the cluster back from an earlier backup");
}

TakeBackup backups_of(const SharedCluster& cluster) {
  return [cluster](const Work& work, const std::string& kind) { return take_backup(work, *cluster, kind, false); };
}

Result<> KubeadmPlane::plan_backup(Job& job, const Session& session, const Target& live) const {
  const auto cluster = std::make_shared<SelfManaged>(session, live, open_machine_api(session, live.site()));
  return add_manual_backup(job, *cluster, [cluster](const Work& work, const std::string& kind) {
    return take_backup(work, *cluster, kind, true);
  });
}

}  // namespace azkctl::planes
