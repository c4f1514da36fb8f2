#include "config/autoscaler_profile.h"

#include <array>

namespace azkctl::config {

std::span<const AutoscalerSetting> autoscaler_settings() {
  using enum AutoscalerSetting::Form;
  static constexpr auto settings = std::to_array<AutoscalerSetting>({
      {"expander", "expander", "expander", Expander, "random", "How the autoscaler chooses the pool to scale up."},
      {"balanceSimilarNodeGroups", "balance-similar-node-groups", "balance_similar_node_groups", Flag, "false",
       "Keeps similar pools at the same size."},
      {"scanInterval", "scan-interval", "scan_interval", Seconds, "10s",
       "How often the autoscaler checks the cluster, in seconds."},
      {"newPodScaleUpDelay", "new-pod-scale-up-delay", "new_pod_scale_up_delay", Time, "0s",
       "How long a new pod must be Pending before it can cause a scale-up."},
      {"maxNodeProvisionTime", "max-node-provision-time", "max_node_provisioning_time", Minutes, "15m",
       "Minutes to wait for a new node."},
      {"scaleDownUtilizationThreshold", "scale-down-utilization-threshold", "scale_down_utilization_threshold",
       Fraction, "0.5", "A node may be removed if its pods request less than this fraction of its capacity."},
      {"scaleDownUnneededTime", "scale-down-unneeded-time", "scale_down_unneeded", Minutes, "10m",
       "Minutes that a node must be unneeded before it is removed."},
      {"scaleDownUnreadyTime", "scale-down-unready-time", "scale_down_unready", Minutes, "20m",
       "Minutes that a node which is not Ready must be unneeded before it is removed."},
      {"scaleDownDelayAfterAdd", "scale-down-delay-after-add", "scale_down_delay_after_add", Minutes, "10m",
       "Minutes after a scale-up in which no node is removed."},
      {"scaleDownDelayAfterDelete", "scale-down-delay-after-delete", "scale_down_delay_after_delete", Time, "10s",
       "How long after the removal of a node no other node is removed."},
      {"scaleDownDelayAfterFailure", "scale-down-delay-after-failure", "scale_down_delay_after_failure", Minutes, "3m",
       "Minutes after a failed scale-down in which no node is removed."},
      {"maxEmptyBulkDelete", "max-empty-bulk-delete", "empty_bulk_delete_max", Count, "10",
       "How many empty nodes may be removed at once."},
      {"maxGracefulTerminationSec", "max-graceful-termination-sec", "max_graceful_termination_sec", Count, "600",
       "Seconds to wait for a node's pods to terminate in a scale-down."},
      {"maxTotalUnreadyPercentage", "max-total-unready-percentage", "max_unready_percentage", Percent, "45",
       "The autoscaler stops while more than this percentage of the nodes are not Ready."},
      {"okTotalUnreadyCount", "ok-total-unready-count", "max_unready_nodes", Count, "3",
       "Up to this many nodes that are not Ready never stop the autoscaler."},
      {"skipNodesWithLocalStorage", "skip-nodes-with-local-storage", "skip_nodes_with_local_storage", Flag, "false",
       "Never removes a node that runs a pod with an emptyDir or hostPath volume."},
      {"skipNodesWithSystemPods", "skip-nodes-with-system-pods", "skip_nodes_with_system_pods", Flag, "true",
       "Never removes a node that runs a kube-system pod, DaemonSets aside."},
      {"ignoreDaemonsetsUtilization", "ignore-daemonsets-utilization", "ignore_daemonsets_utilization_enabled", Boolean,
       "false", "DaemonSet pods do not count toward a node's utilization."},
      {"daemonsetEvictionForEmptyNodes", "daemonset-eviction-for-empty-nodes",
       "daemonset_eviction_for_empty_nodes_enabled", Boolean, "false",
       "DaemonSet pods are evicted before an empty node is removed."},
      {"daemonsetEvictionForOccupiedNodes", "daemonset-eviction-for-occupied-nodes",
       "daemonset_eviction_for_occupied_nodes_enabled", Boolean, "true",
       "DaemonSet pods are evicted before a node with other pods is removed."},
  });
  return settings;
}

}  // namespace azkctl::config
