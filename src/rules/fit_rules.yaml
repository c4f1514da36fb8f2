# What `fit` says of workloads. rule_book.cc describes the form of these tables.
Workloads:
  manifest:
    error: Each object must be valid for the API server, in the fields that affect scheduling.
  unknown-node:
    error: The catalog must know each pool's VM size. Otherwise `fit` cannot model the pool's nodes.
  cluster-errors:
    warning: The cluster's file should pass `check`. Otherwise the result describes a cluster that Azure would not
      build.
  given-twice:
    warning: An object or a key should be given only once. As with `kubectl apply`, the last one wins.
  not-modelled:
    warning: The files have something that affects scheduling and that `fit` does not model, or that may create pods
      that `fit` does not count. The message says what `fit` assumes instead.
  unmatched-selector:
    warning: Some pool should have the labels that a pod selects or prefers, and each topology key. Values are
      case-sensitive.
    source: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  idle-spread:
    warning: A topology spread constraint should have a label selector. Without a selector the constraint counts no pod,
      and still turns off the scheduler's default spreading.
  idle-autoscaler:
    warning: The target of a HorizontalPodAutoscaler or a ScaledObject should be in the files.
  other-os:
    warning: A pod that could be scheduled on Windows nodes should select its operating system. AKS does not taint
      Windows nodes, and the scheduler looks at neither the image nor `spec.os`.
  other-architecture:
    warning: A pod that could be scheduled on both amd64 and arm64 nodes needs images for both architectures.
  all-on-spot:
    warning: A replicated workload should keep some pods off Spot nodes, which Azure may evict all at once.
    source: https://learn.microsoft.com/azure/aks/spot-node-pool
  one-zone:
    warning: A replicated workload on nodes in zones should use more than one zone.
  blocking-budget:
    warning: Each PodDisruptionBudget should allow one pod to be evicted, and no pod should have two budgets. Otherwise
      no upgrade can drain the pod's node.
  shared-disk:
    warning: Pods that share an Azure disk should run on one node. The scheduler does not ensure this, and pods on other
      nodes never start.
  premium-volume:
    warning: A pod with a Premium disk should run on a VM size that can attach such a disk. The scheduler does not
      ensure this.
  device-plugin:
    warning: A node offers its GPUs only once a device plugin runs there, so the files should include a device plugin.
    source: https://learn.microsoft.com/azure/aks/use-nvidia-gpu
  system-pending:
    warning: The cluster should have room for its system pods, such as CoreDNS.
  pending-at-peak:
    warning: Every pod should still find a node when each HorizontalPodAutoscaler is at its maximum.
  near-limit:
    warning: The result should stay the same when the nodes have 1.5% more or less memory and disk, because those
      figures are estimates.
    source: https://learn.microsoft.com/azure/aks/node-resource-reservations
  autoscaler-choice:
    note: The autoscaler could grow a different pool than the one shown, or add a node in a different zone.
    source: https://learn.microsoft.com/azure/aks/cluster-autoscaler
