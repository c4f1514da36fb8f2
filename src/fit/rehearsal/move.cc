#include "fit/rehearsal/move.h"

#include "config/defaults.h"

namespace azkctl::rehearsal {

LabelsAndTaints relabelled(LabelsAndTaints labelling, const Move& move) {
  for (const LabelsAndTaints* own : {&move.before, &move.after}) {
    for (const auto& [key, value] : own->labels) labelling.labels.erase(key);
    for (const workload::Taint& taint : own->taints)
      std::erase_if(labelling.taints,
                    [&](const workload::Taint& each) { return each.key == taint.key && each.effect == taint.effect; });
  }
  labelling.labels.insert_range(move.after.labels);
  labelling.taints.append_range(move.after.taints);
  return labelling;
}

LabelsAndTaints labelling_of(const config::NodePool& pool) {
  LabelsAndTaints labelling{.labels = {pool.labels.begin(), pool.labels.end()}};
  for (const config::Taint& taint : pool.taints) labelling.taints.push_back(placement::taint_of(taint));
  return labelling;
}

workload::Share share_of(const std::optional<config::Surge>& surge) {
  return surge ? workload::Share{surge->amount, surge->percent} : workload::Share();
}

// AKS takes its pools through every minor version. Elsewhere only the control plane does, and the pools go straight to
// the last one.
Moves upgrade_of(const config::Cluster& cluster, int minors) {
  const bool on_aks = cluster.plane == config::Plane::Aks;
  Moves moves;
  for (const config::NodePool& pool : cluster.node_pools) moves.push_back({.pool = pool.name, .count = 0});
  for (int minor = minors - 1; minor >= 0; --minor) {
    if (cluster.control_plane.kubeadm)
      moves.push_back({.kind = Move::Kind::Restart, .pool = std::string(config::control_plane_pool)});
    if (!on_aks && minor > 0) continue;
    for (const config::NodePool& pool : cluster.node_pools) {
      moves.push_back({.kind = on_aks ? Move::Kind::Upgrade : Move::Kind::Renew,
                       .pool = pool.name,
                       .surge = share_of(config::max_surge(pool)),
                       .unavailable = share_of(pool.max_unavailable),
                       .manner = {.by_azure = on_aks, .heeds_budgets = !on_aks || !pool.spot}});
    }
  }
  return moves;
}

}  // namespace azkctl::rehearsal
