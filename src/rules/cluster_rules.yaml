# The offline rules for a cluster as a whole. rule_book.cc describes the form of these tables.
Names:
  cluster-name:
    error: A cluster's name must be up to 63 letters, digits and inner hyphens or underscores. A hosted cluster's name
      must be a DNS label. Outside AKS the name must not end in -internal, which the cloud controller reserves for a
      load balancer.
    source: https://github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/_validators.py
  resource-group-name:
    error: A resource group's name must be up to 90 letters, digits, hyphens, underscores, dots and round brackets.
    source: https://github.com/Azure/azure-resource-manager-rpc/issues/42
  node-resource-group-name:
    error: The node resource group's name can have up to 80 characters. The default is MC_GROUP_CLUSTER_REGION, so the
      names of the group, the cluster and the region may total 75.
    source: https://github.com/Azure-Terraform/terraform-azurerm-kubernetes/issues/33
  node-resource-group-label:
    warning: The node resource group's name should be a valid label value, of up to 63 characters. AKS puts the name in
      a label on every node, and shortens a name that is too long.
    source: https://learn.microsoft.com/azure/aks/use-labels
  dns-prefix:
    warning: A DNS prefix should be 1 to 54 letters, digits and inner hyphens. Only client tools are known to enforce
      this.
    source: https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6/internal/services/containers/validate/kubernetes.go
  overlay-name-length:
    error: With AzureOverlay on your own subnet, the names of the subnet, its VNet and their resource group can each
      have up to 63 characters.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  shared-name:
    error: Two clusters cannot share a node resource group, a new VNet, a new subnet or a DNS label.
  tag:
    error: A resource can have up to 50 tags, including azkctl's own, with names of up to 512 characters and values of
      up to 256. A private DNS zone can have 15 tags. AKS copies a private cluster's tags to its System zone and adds
      one, so such a cluster can have 14.
    source: https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources
  waiver:
    warning: Each entry of waive should name a rule that can be waived. The rules for reading the file cannot be waived.
  unknown-variable:
    warning: With --terraform, a variables file should not misspell the name of a variable.
  unknown-value:
    note: With --terraform or --aks, azkctl cannot determine a value, so the rules that need the value are skipped.

Versions:
  version-skew:
    error: A pool must not be newer than its control plane, and can be at most three minor versions older. Before 1.28
      the limit was two.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-control-plane
  end-of-life:
    warning: After its community support ends, a minor version gets no patches, and on AKS it needs the Premium tier and
      the long-term support plan. This rule uses today's date and a schedule that may change.
    source: https://learn.microsoft.com/azure/aks/supported-kubernetes-versions
  mirror-version:
    warning: With a package mirror, the file should name a Kubernetes version that the mirror has.
  long-term-support:
    warning: The Premium tier alone does not extend the support of a minor version. The cluster also needs the long-term
      support plan.
    source: https://learn.microsoft.com/azure/aks/long-term-support
  unknown-version:
    note: This Kubernetes version is newer than any that this release of azkctl knows.
  os-sku:
    error: An osSku must match its pool's os and Kubernetes version. Ubuntu2204 runs 1.25 to 1.36, Ubuntu2404 1.32 to
      1.38, AzureLinux3 1.28 to 1.36, AzureContainerLinux from 1.34, Windows2019 up to 1.32, Windows2022 up to 1.36 and
      Windows2025 from 1.32.
    source: https://learn.microsoft.com/azure/aks/upgrade-os-version
  retired-os-sku:
    warning: A pool's operating system should have no announced end of support. If the Kubernetes version decides the
      operating system, this rule warns only when support for the operating system ends first.
    source: https://learn.microsoft.com/azure/aks/upgrade-os-version
  windows-2025-fips:
    warning: Windows2025 needs FIPS, which the key fips turns on.
    source: https://learn.microsoft.com/azure/aks/upgrade-os-version
  unknown-os-sku:
    note: This release of azkctl does not know this osSku. AKS adds new values over time.
  operator-version:
    error: A hosted cluster's Kubernetes version must not be newer than its operator allows, which is 1.35 for Steward
      and 1.36 for Kamaji. Waive this rule if you run a later operator.
    source: https://github.com/clastix/kamaji/blob/ddbabd87/internal/webhook/handlers/tcp_version.go

Address ranges:
  reserved-range:
    error: On AKS no address range may overlap 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 or 192.0.2.0/24. So
      172.16.0.0/12 fails too.
    source: https://learn.microsoft.com/azure/aks/concepts-network-cni-overview
  subnet-outside-vnet:
    error: A subnet must lie inside its VNet. A hosted cluster's subnets must lie inside the VNet of its management
      cluster.
  subnet-overlap:
    error: The subnets of one VNet must not overlap, even if different clusters create them.
  subnet-prefix:
    error: A subnet must be a /29 or larger. Azure reserves five addresses of each subnet.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  service-range-overlap:
    error: The service range must not overlap a subnet of the VNet. On AKS the default is 10.0.0.0/16, which many VNets
      use too.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  pod-range-overlap:
    error: The pod range must not overlap a subnet or the service range.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  range-inside-vnet:
    warning: The pod and service ranges should lie outside the VNet. Azure accepts ranges inside the VNet, until someone
      creates a subnet there.
    source: https://github.com/Azure/AKS/issues/2727
  public-range:
    warning: The pod and service ranges should be private. The cluster cannot reach public addresses that lie in these
      ranges. Of 172.0.0.0/8, only 172.16.0.0/12 is private.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  service-range-size:
    error: On AKS the service range must not be larger than a /12.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  service-range-limit:
    warning: On AKS the service range should be smaller than a /12. Whether AKS accepts exactly a /12 is unconfirmed.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  dns-service-ip:
    error: The DNS address must lie inside the service range, and must not be the range's first or last address.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  subnet-size:
    error: A subnet must have enough addresses for the nodes that the cluster starts with. A node takes one address, or
      maxPods + 1 with the plugin Azure. Azure reserves five, so a /24 has 251.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  subnet-size-at-maximum:
    warning: A subnet should have enough addresses for every pool at its maximum. Otherwise the autoscaler cannot add
      nodes when they are needed.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  subnet-size-in-upgrade:
    warning: A subnet should have enough addresses for the surge nodes of an upgrade, in addition to every pool's
      maximum. A subnet in use is hard to enlarge.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  pod-range-size:
    error: The pod range must have a /24 for every node. With AzureOverlay, each pool counts at its maximum.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  pod-range-headroom:
    warning: The pod range should also have a /24 for each node that growth or an upgrade adds.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  pod-range-unused:
    warning: The plugin Azure does not use podCidr. Terraform refuses the two settings together.
    source: https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6/internal/services/containers/kubernetes_cluster_validate.go

Plugins and traffic:
  network-policy:
    error: The network plugin, policy and dataplane must be compatible. The Cilium policy and the Cilium dataplane need
      each other and the plugin Azure or AzureOverlay. Kubenet does not support the Azure policy.
    source: https://learn.microsoft.com/azure/aks/azure-cni-powered-by-cilium
  windows-network:
    error: A Windows pool needs the plugin Azure or AzureOverlay, without the Cilium dataplane.
    source: https://learn.microsoft.com/azure/aks/configure-kubenet
  kubenet-subnet:
    error: Two Kubenet clusters cannot share a subnet, because each writes its own routes to the subnet's route table.
    source: https://learn.microsoft.com/azure/aks/configure-kubenet
  kubenet-retirement:
    warning: Kubenet is supported only until 2028-03-31.
    source: https://learn.microsoft.com/azure/aks/configure-kubenet
  windows-policy-retirement:
    warning: The network policy Azure was supported on Windows nodes only until 2026-09-30.
    source: https://learn.microsoft.com/azure/aks/use-network-policies
  outbound-ports:
    error: The outbound ports of a node must be a multiple of 8, and all nodes together can use 64,000 for each public
      address. AKS counts every pool at its maximum, plus its surge.
    source: https://learn.microsoft.com/azure/aks/configure-load-balancer-standard
  outbound-ips:
    error: For outbound traffic, a NAT gateway can have up to 16 addresses, and a load balancer up to 100.
    source: https://github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/_validators.py
  user-defined-routing:
    error: UserDefinedRouting needs subnets of your own with a route table.
    source: https://learn.microsoft.com/azure/aks/egress-udr

Hub and spoke:
  resource-entry:
    error: Each entry of resources must have a parent of the right type, and entries must not depend on each other in a
      circle. A name in parent, in $id() or under network must match exactly one resource, of the type that the key
      needs.
  private-dns-zone:
    error: Only a private cluster can have a private DNS zone. A zone of your own must be named
      [NAME.]privatelink.REGION.azmk8s.io.
    source: https://learn.microsoft.com/azure/aks/private-clusters
  private-dns-servers:
    warning: A private cluster with your own DNS servers should use an existing zone that those servers resolve, or no
      private zone. Otherwise its nodes cannot find the API server, unless a policy links each new zone in time.
    source: https://learn.microsoft.com/azure/aks/private-clusters
  network-identity:
    error: A private DNS zone of your own, and Kubenet with a route table of your own, need a user-assigned identity.
      AKS writes to the zone or the table while it creates the cluster.
    source: https://learn.microsoft.com/azure/aks/private-clusters
  kubenet-routes:
    error: With Kubenet, the body of a route table must not list the routes. Kubenet adds a route for each node, and
      each apply would remove those routes.
  other-subscription:
    error: A subnet's route table and security group, and the outbound addresses, must be in the cluster's subscription.
  outbound-addresses:
    error: A load balancer can use your own addresses or your own prefixes, but not both, and a NAT gateway up to 16 of
      either kind. The NAT gateway that AKS manages cannot use your own addresses. Prefixes work only on AKS.
  pod-subnet:
    error: Pod subnets need the plugin Azure. If one pool has a pod subnet, every pool must have one, and no pod subnet
      may hold nodes.
    source: https://learn.microsoft.com/azure/aks/configure-azure-cni-dynamic-ip-allocation
  pod-subnet-size:
    warning: A pod subnet should have enough addresses for maxPods on every node, and a node takes addresses in blocks
      of 16. Otherwise pods wait for an address when the nodes fill up.
    source: https://learn.microsoft.com/azure/aks/configure-azure-cni-dynamic-ip-allocation

Access:
  authorized-ranges:
    error: AKS accepts up to 200 authorized ranges, which must all be public. A private cluster cannot have authorized
      ranges.
    source: https://learn.microsoft.com/azure/aks/api-server-authorized-ip-ranges
  unadmitted-egress:
    warning: Behind a firewall, or a NAT gateway that AKS manages, authorizedRanges must include the nodes' egress
      addresses. azkctl cannot know those addresses.
    source: https://learn.microsoft.com/azure/aks/api-server-authorized-ip-ranges
  open-api:
    warning: A self-managed API server should not be open to the internet. The server requires credentials, but nobody
      installs its security patches for you.
  open-bastion:
    warning: A bastion should not be open to the internet.
  tenant-identity:
    warning: A tenant's pods should not use their machines' identity, which is also the cluster's identity.
  broad-kubelet-role:
    warning: The kubelet's identity should have no broad role, such as Owner or Contributor. On AKS, or with
      podsUseIdentity, any pod on a node can get that identity's token.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/docs/book/src/self-managed/vm-identity.md

Identities:
  kubelet-identity:
    error: A kubelet identity of your own needs a user-assigned identity for the cluster too.
    source: https://learn.microsoft.com/azure/aks/pre-created-kubelet-managed-identity
  shared-identity:
    warning: The cluster and the kubelet should have different identities. Any pod can get the kubelet's token.
  no-administrator:
    error: A cluster without local accounts must have an admin group, or use Azure roles through azureRbac.
  idle-kubernetes-role:
    warning: The Azure Kubernetes Service RBAC roles have an effect only with azureRbac.
    source: https://learn.microsoft.com/azure/aks/entra-id-authorization
  workload-name:
    error: A workload, its namespace and its service account must have names that Kubernetes accepts, and that are not
      reserved.
  shared-service-account:
    error: A service account can have only one workload identity, because its annotation holds one client id.
  federated-credentials:
    error: An identity can have at most 20 federated credentials, and each service account needs one.
    source: https://learn.microsoft.com/entra/workload-id/workload-identity-federation-considerations

Control planes outside AKS:
  control-plane-count:
    error: A kubeadm control plane must have 1, 3 or 5 machines. etcd needs a majority, so an even number adds only
      risk.
  arm-bootstrap:
    error: An arm patch must not change the settings that turn a machine into a node. These are its custom data, its
      host name, its VM agent, and a scale set's extensions.
  management-cluster:
    error: A management cluster must be an AKS cluster in the same subscription as its tenants. A tenant that uses the
      management cluster's VNet must also be in the same region.
  management-room:
    error: A management cluster must have room for the control planes of its tenants in the file, beside the operator
      and AKS's own pods. Only Linux pools without taints count, at their maximum size.
  management-rollout-room:
    warning: A management cluster should have room for each tenant's control plane twice. The operator starts new pods
      before it stops old pods. With less room a rollout replaces one pod at a time, and with no spare room it stalls.
    source: https://github.com/butlerdotdev/steward/blob/d49041f7/internal/builders/controlplane/deployment.go
  tenant-workers:
    warning: A tenant should always have a node without taints. CoreDNS and Azure's controllers run on its workers.
  tenant-namespace:
    error: A namespace's name must be up to 63 lower-case letters, digits and inner hyphens.
  tenant-group:
    warning: A tenant should have a resource group and subnets of its own. Its workers have an identity with roles on
      that group and those subnets.
  dns-label:
    error: A public address's DNS label must be 3 to 63 lower-case letters, digits and inner hyphens, and start with a
      letter.
  hosted-ports:
    error: The API server and konnectivity must have different ports, because they share a pod and a Service.
  api-server-flag:
    error: An extra flag of the API server must not break the cluster. From Kubernetes 1.33 the API server refuses
      --cloud-provider. The port and the admission plugins have keys of their own. With kubeadm, no flag may block the
      health probes, or machines that join.
    source: https://github.com/kubernetes/kubernetes/pull/130162
  extra-argument:
    error: Each extra argument of a control plane must be one flag, written as --FLAG=VALUE. A file that an argument
      names must be listed in `files`.
    source: https://github.com/clastix/kamaji/blob/ddbabd87/internal/utilities/args.go
  backup-container:
    error: A container for backups must be in a storage account of your own, and only one cluster may use it.
  admission-plugin:
    error: A tenant can enable only the admission plugins that its operator supports and that Kubernetes still has.
  resource-limit:
    error: A resource limit must not be lower than its request.

Patches on AKS:
  arm-body:
    error: An arm patch, and the body of an entry of resources, must use only the keys, types and values that Azure's
      API has. This release knows AKS at api-version 2026-05-01. Waive this rule for a field of a later or preview
      version.
    source: https://github.com/Azure/bicep-types-az
  arm-bounds:
    error: A number in an arm patch, or in the body of an entry of resources, must stay within Azure's bounds.
    source: https://github.com/Azure/bicep-types-az
  other-version-body:
    warning: The body of an entry of resources does not match its type, but this release knows the type only at another
      api-version. The body is wrong unless the entry's own api-version has that field.
    source: https://github.com/Azure/bicep-types-az
  unknown-type:
    note: This release does not know the bodies of this resource type. It knows those of AKS, Compute, Network, Private
      DNS, Storage, Key Vault, Container Registry, Log Analytics, Azure Monitor and Flux.
  arm-overrides:
    warning: A setting should be written only once. If a key and an arm patch both set it, the patch wins.
  arm-conflict:
    error: An arm patch must not conflict with the rest of the file. It must not remove a key that the file sets, and
      must not override private, authorizedRanges or disableLocalAccounts, except with true. It must also set nothing
      that AKS refuses. That includes everything under aks-setting, and proximity groups, the scale-down mode, the
      Windows password, the private DNS zone, local accounts, the OIDC issuer, and the retired availability sets and
      Basic load balancers.
    source: https://learn.microsoft.com/azure/aks/create-node-pools
  aks-setting:
    error: Each optional AKS setting must have the other settings that it needs, and no setting that excludes it.
      Examples of mistakes are a swap file without failSwapOn false, a GPU partition on a size without a suitable GPU,
      KMS without a user-assigned identity, and the cluster autoscaler together with node auto-provisioning.
    source: https://learn.microsoft.com/azure/aks/
  ipv6-range:
    error: IPv6 ranges must not overlap. A subnet's range must be a /64 inside its VNet's range, and the service range
      must be no larger than a /108.
    source: https://learn.microsoft.com/azure/aks/configure-dual-stack
  route:
    error: A route to a virtual appliance must have the appliance's address. With UserDefinedRouting, 0.0.0.0/0 must
      lead to an appliance or a gateway.
    source: https://learn.microsoft.com/azure/aks/egress-udr

Operations:
  reimage-any-hour:
    note: Without a nodeOs window, AKS drains and reimages the nodes about weekly, at any hour. Only `check` shows this
      note, once for each file. To silence it, write a window or nodeOsChannel.
    source: https://learn.microsoft.com/azure/aks/auto-upgrade-node-os-image
  node-os-channel:
    error: With the upgrade channel NodeImage, the node OS channel must be NodeImage too.
    source: https://learn.microsoft.com/azure/aks/auto-upgrade-node-os-image
  maintenance-window:
    error: A maintenance window must have one schedule, which repeats at least every 7 days, 4 weeks or 6 months. The
      window for releases must be weekly. An exception must not end before it begins.
    source: https://learn.microsoft.com/azure/aks/planned-maintenance
  idle-window:
    warning: A maintenance window should have an upgrade channel that uses it. A window alone does not turn on upgrades.
    source: https://learn.microsoft.com/azure/aks/planned-maintenance
  idle-setting:
    warning: A setting should have an effect. Monitoring should send logs or metrics, and the autoscaler's profile needs
      a pool with autoscale.
  log-category:
    warning: Each entry of logs should name a log category of the control plane, and only once. AKS adds new categories
      over time.
    source: https://learn.microsoft.com/azure/aks/monitor-aks
  nginx-support:
    warning: Microsoft promised security patches for app routing's NGINX only through November 2026.
    source: https://learn.microsoft.com/azure/aks/app-routing
  dns-zones:
    error: App routing accepts up to five DNS zones. All public zones must be in one resource group, and so must all
      private zones.
    source: https://learn.microsoft.com/azure/aks/app-routing
  autoscaler-value:
    error: The autoscaler's scan interval must be in seconds, most of its other times in minutes, and its threshold from
      0 to 1.
    source: https://learn.microsoft.com/azure/aks/cluster-autoscaler
