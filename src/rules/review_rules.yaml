# The rules for a change, which `review` holds a Terraform plan to. rule_book.cc describes the form of these tables.
A Terraform plan:
  version-downgrade:
    error: A control plane or a pool cannot go back to an earlier version of Kubernetes.
    source: https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
  skipped-minor:
    error: A control plane must be upgraded one minor version at a time, unless it has long-term support.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
  upgrade-channel:
    error: With the upgrade channel patch, stable or rapid, AKS does not upgrade a control plane without its pools.
      azurerm always upgrades the control plane alone.
    source: https://learn.microsoft.com/azure/aks/auto-upgrade-cluster#control-plane-upgrade-constraints
  fixed-setting:
    error: An update in place must not change a setting that is fixed at creation, or turn off a feature that cannot be
      turned off.
    source: https://learn.microsoft.com/azure/aks/create-node-pools#limitations
  network-change:
    error: The network plugin, data plane, policy, pod range and outbound type can change only in the ways that AKS
      supports.
    source: https://learn.microsoft.com/azure/aks/update-azure-cni
  last-system-pool:
    error: A cluster must have a System pool at every moment.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  rotation-name:
    error: A pool that azurerm rotates must have a valid temporary_name_for_rotation that is no other pool's name. The
      provider deletes any pool that has that name.
    source: https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster_node_pool
  name-taken:
    error: A cluster or a pool cannot be created while another with the same name exists, which happens with
      create_before_destroy.
  provider-refusal:
    error: The arguments must pass the checks that azurerm makes only during the apply.
    source: https://github.com/hashicorp/terraform-provider-azurerm/tree/v5.2.0/internal/services/containers
  room-for-change:
    error: The subnet and the pod range must have room for the extra nodes of each pool's change. These are its surge
      nodes, its temporary pool, or a new pool that is created before the old pool is deleted.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  room-for-changes:
    warning: The subnet and the pod range should have room for the extra nodes of all pools at once, because Terraform
      changes pools in parallel.
  subnet-in-use:
    error: A subnet cannot be deleted, replaced or given another range while a pool uses it.
    source: https://learn.microsoft.com/azure/virtual-network/virtual-network-manage-subnet
