# The rules that ask Azure. rule_book.cc describes the form of these tables.
Your subscription:
  unread-fact:
    note: azkctl could not read some information from Azure, often for lack of permission, so the rules that need it are
      skipped.
  quota:
    error: The vCPUs to be added must fit the quota of their VM family and of the region. Spot VMs count only against a
      separate Spot quota. Deallocated VMs count too.
    source: https://learn.microsoft.com/azure/virtual-machines/quotas
  quota-headroom:
    warning: The quota should also have room for every pool at its maximum, and for the surge nodes of an upgrade.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
  size-unavailable:
    error: The subscription must be allowed to use the VM size in the region.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  zone-unavailable:
    error: The subscription must be allowed to use the VM size in each of the listed zones.
    source: https://learn.microsoft.com/azure/aks/reliability-availability-zones-configure
  version-unavailable:
    error: AKS must offer the Kubernetes version in the region, with the cluster's support plan.
    source: https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
  provider-registration:
    error: The subscription must be registered for each resource provider that the cluster needs.
  role-assignment-right:
    error: Whoever applies the file must be allowed to assign the roles that the cluster needs. Owner and Role Based
      Access Control Administrator allow this, and Contributor does not.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/docs/book/src/self-managed/vm-identity.md
  missing-grant:
    warning: With manageRoles false, azkctl reports each missing role assignment, and does not create a cluster until
      the roles that it needs exist. Waive this rule if the roles are granted in a way that azkctl cannot see, such as
      through a group.
  locked-out:
    error: With entra, whoever applies the file must be an administrator of the cluster. That takes membership of an
      admin group, or an Azure role with azureRbac, or a Kubernetes role binding in a running cluster.

Existing networks:
  existing-network:
    error: A VNet that the file marks as existing, its subnets and its route table must exist in the cluster's region.
      The rules for address ranges then apply to them too.
  peered-range:
    error: The pod and service ranges must not overlap a peered VNet.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  routed-range:
    warning: The pod and service ranges should not overlap a route to an appliance or a gateway. Such a route usually
      leads to an on-premises network.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  default-route:
    error: With UserDefinedRouting, each subnet must have a route table whose route for 0.0.0.0/0 goes to an appliance
      or a gateway. A table without that route passes if it learns routes from a gateway.
    source: https://learn.microsoft.com/azure/aks/egress-udr
  subnet-nat-gateway:
    error: With NatGateway, an existing subnet must already have a NAT gateway. azkctl never writes to an existing
      subnet, and nodes without egress cannot join the cluster.
    source: https://learn.microsoft.com/azure/aks/egress-outboundtype
