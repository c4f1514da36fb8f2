#include "fit/rehearsal/causes.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/placement/obstacles.h"

namespace azkctl::rehearsal {
namespace {

using scheduler::Obstacle;

// A temporary pool counts as the pool whose pods it takes.
int permanent_pool(const Setup& setup, int type) {
  const int pool = setup.types[type].pool;
  return setup.scene.pools[pool].temporary_for.value_or(pool);
}

// One waiting pod, against the nodes that come closest to taking it: those of its own pool, as long as that has any.
class ClosestNodes {
 public:
  ClosestNodes(Stage& stage, int pod)
      : setup_(stage.setup()),
        filter_(stage.filter_of(pod)),
        pod_(stage.workload_of(pod).pod),
        left_(stage.hosts()[stage.pods()[pod].left]),
        home_(permanent_pool(setup_, left_.type)) {
    for (const Host& host : stage.hosts()) {
      if (host.is_gone || host.is_cordoned) continue;
      const std::pair closeness{permanent_pool(setup_, host.type) == home_, filter_.obstacle(host.on_board)};
      if (nodes_.empty() || closeness > closest_) {
        closest_ = closeness;
        type_ = host.type;
        name_ = host.name;
        nodes_.clear();
      }
      if (closeness == closest_) nodes_.push_back(host.on_board);
    }
  }

  Cause cause() const {
    const Pool& home = setup_.scene.pools[home_];
    Cause cause = is_tied_to_its_node() ? local_cause()
                  : nodes_.empty()      ? Cause{"there is no other node"}
                                        : obstacle_cause();
    if (setup_.scene.may_provision_for(pod_))
      return {cause.reason,
              "node auto-provisioning adds a node, and a PodDisruptionBudget keeps the other pods up meanwhile"};
    if (closest_.first && meets_unhealthy_node()) return cause;
    cause.pool = pool_that_would_help();
    if (closest_.first || is_tied_to_its_node()) return cause;
    if (!nodes_.empty()) cause.reason = fmt::format("pool {} has no node for the pod, and {}", home.name, cause.reason);
    cause.remedy = home.is_in_file ? "give pool " + home.name + " more nodes"
                                   : fmt::format("keep pool {}, or first add a pool that suits the pod", home.name);
    return cause;
  }

 private:
  const Pool& pool() const { return setup_.scene.pools[setup_.types[type_].pool]; }
  const std::string& pool_in_file() const { return setup_.scene.pools[permanent_pool(setup_, type_)].name; }
  const scheduler::Group& group() const { return setup_.types[type_].group; }

  bool is_tied_to_its_node() const {
    return filter_.tells_nodes_apart() && (left_.is_gone || left_.is_cordoned) &&
           closest_.second.kind <= Obstacle::Kind::VolumeZone;
  }

  bool meets_unhealthy_node() const {
    return closest_.second.kind == Obstacle::Kind::Taint &&
           group().taints[closest_.second.detail].key.starts_with("node.kubernetes.io/");
  }

  Cause local_cause() const {
    const auto is_local = [](const workload::Volume& volume) {
      return std::ranges::any_of(volume.nodes, scheduler::names_host);
    };
    if (std::ranges::any_of(pod_.volumes, is_local))
      return {"the pod's volume is on " + left_.name, "move the data to a volume that is not tied to a node"};
    return {"the pod asks for the node " + left_.name, "select a label of the pool instead"};
  }

  Cause obstacle_cause() const {
    const Obstacle obstacle = closest_.second;
    switch (obstacle.kind) {
      case Obstacle::Kind::Selector: return selector_cause();
      case Obstacle::Kind::Taint: return taint_cause(group().taints[obstacle.detail]);
      case Obstacle::Kind::Device:
        return {fmt::format("the pod needs {}, which the nodes of pool {} lack",
                            scheduler::missing_device(pod_, group()), pool().name),
                fmt::format("give pool {} a size that has this resource", pool_in_file())};
      case Obstacle::Kind::VolumeZone: return zone_cause();
      default: break;
    }
    const bool is_too_large =
        filter_.lack_of_room(setup_.fresh[Setup::group_of(type_, false)].node).kind == Obstacle::Kind::Resource;
    return {fmt::format("in pool {}, {}", pool().name, placement::obstacle_words(filter_, obstacle, nodes_)),
            is_too_large ? fmt::format("give pool {} larger nodes, or lower the pod's requests", pool_in_file())
            : obstacle.kind == Obstacle::Kind::Rule
                ? fmt::format("loosen the pod's affinity or topology spread, or give pool {} nodes that meet it",
                              pool_in_file())
                : fmt::format("give pool {} more nodes", pool_in_file())};
  }

  Cause taint_cause(const workload::Taint& taint) const {
    if (taint.key == cordon_taint().key) return {name_ + " is cordoned", "first uncordon that node"};
    if (meets_unhealthy_node()) return {fmt::format("{} has the taint {}", name_, taint), "first repair that node"};
    return {fmt::format("the pod does not tolerate the taint {} of pool {}", taint, pool().name),
            fmt::format("{}first give the pod {}",
                        taint.key.starts_with("kubernetes.azure.com/") ? "" : "remove that taint, or ",
                        placement::toleration_words(taint))};
  }

  Cause selector_cause() const {
    const std::vector<workload::Requirement> asked = pod_.selected_labels();
    const workload::Requirement& unmet =
        *std::ranges::find_if(asked, [&](const workload::Requirement& each) { return !admits(each, group(), name_); });
    if (is_pool_label(unmet.key) && pool().temporary_for) {
      return {fmt::format("the pod selects pool {} by name, so it cannot run on the temporary pool {}", pool_in_file(),
                          pool().name),
              "first add a label to the pool, and have the pod select that label"};
    }
    const bool was_by_hand = std::ranges::any_of(setup_.scene.types, [&](const NodeType& type) {
      return type.pool == home_ && std::ranges::contains(type.labels_by_hand, unmet.key);
    });
    return {fmt::format("the pod asks for {}, which the nodes of pool {} would not have", unmet, pool().name),
            was_by_hand
                ? fmt::format("write that label into pool {}, since new nodes do not get labels that were set by hand",
                              pool_in_file())
                : fmt::format("keep that label on pool {}, or first change what the pod selects", pool_in_file())};
  }

  Cause zone_cause() const {
    const std::string* zone = workload::find_label(setup_.types[left_.type].group.labels, workload::disk_zone_label);
    if (zone == nullptr || zone->empty()) {
      return {fmt::format("the pod's disk has no zone, and the nodes of pool {} would be in zones", pool().name),
              fmt::format("keep pool {} without zones, or first move the data to a disk with a ZRS skuName",
                          pool_in_file())};
    }
    return {fmt::format("the pod's disk is in {}, where pool {} would have no node for the pod", *zone, pool().name),
            fmt::format("keep a node of pool {} in zone {}, or first move the data to a disk with a ZRS skuName",
                        pool_in_file(), zone->substr(zone->rfind('-') + 1))};
  }

  std::optional<int> pool_that_would_help() const {
    const auto helps = [&](int number) {
      const Pool& each = setup_.scene.pools[number];
      return each.is_in_file && std::ranges::any_of(each.fresh_types, [&](int type) {
               return !filter_.obstacle(setup_.fresh[Setup::group_of(type, false)]);
             });
    };
    if (helps(home_)) return home_;
    for (int number = 0; number < std::ssize(setup_.scene.pools); ++number) {
      if (helps(number)) return number;
    }
    return std::nullopt;
  }

  const Setup& setup_;
  const scheduler::Filter& filter_;
  const workload::Pod& pod_;
  const Host& left_;
  int home_;

  std::pair<bool, Obstacle> closest_;  // Whether they are of its own pool, and what stands in the way.
  std::vector<int> nodes_;             // On the board.
  int type_ = 0;                       // This and the name are those of the first of `nodes_`.
  std::string name_;
};

Cause daemon_cause(const Stage& stage, int pod) {
  const NodeType& type = stage.setup().types[stage.hosts()[stage.pods()[pod].left].type];
  const std::string& pool = stage.setup().scene.pools[type.pool].name;
  return {fmt::format("the labels and taints of pool {} would no longer suit the DaemonSet", pool),
          "keep the pool's labels and taints, or first change what the DaemonSet selects and tolerates"};
}

Cause budget_cause(Stage& stage, int pod) {
  const Setup& setup = stage.setup();
  const int number = setup.budgets_of[stage.pods()[pod].workload].front();
  const std::string held = fmt::format("the PodDisruptionBudget {} keeps {} ready",
                                       setup.scene.budgets[number].rule.name, core::counted(setup.kept[number], "pod"));
  const auto is_under_it = [&](int each) {
    return std::ranges::contains(setup.budgets_of[stage.pods()[each].workload], number);
  };
  for (const int each : std::vector(stage.waiting())) {
    if (!is_under_it(each) || stage.pods()[each].moves == 0) continue;
    Cause cause = why_no_place(stage, each);
    cause.reason = fmt::format("{}, and the pod that was evicted finds no place: {}", held, cause.reason);
    return cause;
  }
  const std::string reason = fmt::format("{}, and has {} ready now", held, stage.ready_under(number));
  if (!stage.pods()[pod].is_up)
    return {reason,
            "first fix the pods that are not ready, or give the budget unhealthyPodEvictionPolicy: AlwaysAllow"};
  for (int each = 0; each < std::ssize(setup.scene.pods); ++each) {
    if (is_under_it(each) && !stage.pods()[each].is_up) return {reason, "first fix the pods that are not ready"};
  }
  if (setup.scene.budgets[number].expected > stage.ready_under(number))
    return {reason, "first bring back the pods that are missing"};
  const workload::Budget& rule = setup.scene.budgets[number].rule;
  return {reason, rule.max_unavailable || rule.min_available.value_or(workload::Share()).percent
                      ? "give the budget maxUnavailable: 1"
                      : "give the budget maxUnavailable: 1, or run more replicas than its minAvailable"};
}

}  // namespace

Cause why_no_place(Stage& stage, int pod) {
  const workload::Workload& workload = stage.workload_of(pod);
  if (workload.is_daemon()) return daemon_cause(stage, pod);
  if (workload.is_bare())
    return {"the pod has no controller to make it again", "first delete the pod yourself, or run it from a Deployment"};
  const std::optional<int> earlier = stage.awaited_by(pod);
  if (!earlier) return ClosestNodes(stage, pod).cause();
  if (stage.pods()[*earlier].host == no_node && stage.pods()[*earlier].moves > 0) return why_no_place(stage, *earlier);
  return {"a StatefulSet makes no pod while an earlier pod is not ready", "first fix the pods that are not ready"};
}

Cause why_not_evicted(Stage& stage, int pod, const Manner& manner) {
  const Setup& setup = stage.setup();
  if (stage.workload_of(pod).is_bare() && !manner.by_azure && !manner.may_lose_bare_pods)
    return {"the pod has no controller, so it would be lost", "first delete the pod yourself, or pass --drain force"};
  if (setup.scene.pods[pod].is_pinned && manner.heeds_pins)
    return {"the pod has an annotation against eviction",
            "remove the pod's safe-to-evict, do-not-disrupt or do-not-evict annotation, or pass --drain force"};
  const std::vector<int>& budgets = setup.budgets_of[stage.pods()[pod].workload];
  const std::string& name = setup.scene.budgets[budgets.front()].rule.name;
  switch (stage.refusal_of(pod)) {
    case Refusal::TwoBudgets:
      return {fmt::format("its pod has the two PodDisruptionBudgets {} and {}, and so cannot be evicted", name,
                          setup.scene.budgets[budgets[1]].rule.name),
              "keep only one of the two budgets"};
    case Refusal::BrokenBudget:
      return {
          fmt::format("Kubernetes cannot count the pods of the PodDisruptionBudget {}, so it allows no eviction", name),
          "give the budget a minAvailable that is a number"};
    default: return budget_cause(stage, pod);
  }
}

}  // namespace azkctl::rehearsal
