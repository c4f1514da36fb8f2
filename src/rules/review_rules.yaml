# The rules for a change, which `review` holds a Terraform plan to. rule_book.cc describes the form of these tables.
A Terraform plan:
  version-downgrade:
    error: Neither a control plane nor a pool goes to an earlier version of Kubernetes.
    source: https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
  skipped-minor:
    error: A control plane goes up one minor at a time, unless it has long-term support.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
  upgrade-channel:
    error: With the upgrade channel patch, stable or rapid, a control plane is not upgraded without its pools. azurerm
      always upgrades it alone.
    source: https://learn.microsoft.com/azure/aks/auto-upgrade-cluster#control-plane-upgrade-constraints
  fixed-setting:
    error: An update in place changes nothing that is fixed at creation, and turns nothing off that stays on.
    source: https://learn.microsoft.com/azure/aks/create-node-pools#limitations
  network-change:
    error: The network plugin, data plane, policy, pod range and outbound type change only in the ways that AKS offers.
    source: https://learn.microsoft.com/azure/aks/update-azure-cni
  last-system-pool:
    error: A cluster has a System pool at every moment.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  rotation-name:
    error: A pool that azurerm rotates has a valid temporary_name_for_rotation that no other pool has. The provider
      deletes whichever pool has that name.
    source: https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster_node_pool
  name-taken:
    error: A cluster or a pool is not created while another has its name, as happens with create_before_destroy.
  provider-refusal:
    error: The arguments pass the checks that azurerm makes only during the apply.
    source: https://github.com/hashicorp/terraform-provider-azurerm/tree/v5.2.0/internal/services/containers
  room-for-change:
    error: The subnet and the pod range hold a pool's surge, its temporary pool or its early successor beside the other
      nodes.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  room-for-changes:
    warning: They should also hold those of all pools at once, since Terraform changes pools side by side.
  subnet-in-use:
    error: No subnet is deleted, replaced or given another range while a pool is in it.
    source: https://learn.microsoft.com/azure/virtual-network/virtual-network-manage-subnet
