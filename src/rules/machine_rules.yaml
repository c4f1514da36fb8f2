# The offline rules for pools and other machines. rule_book.cc describes the form of these tables.
Pools:
  pool-name:
    error: An AKS pool's name must start with a lower-case letter, and have only lower-case letters and digits, up to 12
      on Linux and 6 on Windows. The name becomes part of each node's host name.
    source: https://learn.microsoft.com/azure/aks/create-node-pools
  host-name:
    error: Outside AKS, the cluster's and the pool's name, joined as CLUSTER-POOL, must be up to 58 letters, digits and
      inner hyphens. Each host name starts with this text, and a scale set adds six characters.
    source: https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6/internal/services/compute/validate/linux_computer_name.go
  system-pool:
    error: An AKS cluster must have a System pool, and a System pool must be Linux and not Spot. The first pool is a
      System pool unless its mode says otherwise.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  single-system-node:
    warning: A cluster should have at least two System nodes. AKS accepts a single node, but then a reboot stops cluster
      DNS.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  node-count:
    error: A pool can have up to 1,000 nodes, and a System pool needs at least one node.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  autoscale-range:
    error: With autoscale, min must be at most max, and count must lie between them. The count is only the size at
      creation.
    source: https://learn.microsoft.com/azure/aks/cluster-autoscaler
  max-pods:
    error: On AKS, maxPods must be 10 to 250.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  system-pod-slots:
    error: In a System pool, the number of nodes times maxPods must be at least 30.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  pod-slots:
    warning: In a User pool that has nodes, the number of nodes times maxPods should be at least 30. Azure's
      documentation is inconsistent on whether AKS enforces this.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  spot-surge:
    error: An AKS Spot pool cannot have a maxSurge.
    source: https://learn.microsoft.com/azure/aks/spot-node-pool
  spot-price:
    error: A Spot maxPrice must be -1, or positive with up to five decimals. With -1 a VM is never evicted because of
      its price.
    source: https://learn.microsoft.com/azure/aks/spot-node-pool
  zero-surge:
    error: An AKS pool needs a maxSurge above zero, unless maxUnavailable is above zero.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
  surge-limit:
    warning: A pool's maximum and its surge should total at most 1,000 nodes. AKS creates a larger pool, but refuses to
      upgrade the pool at that size.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
  cluster-size:
    error: An AKS cluster can have up to 5,000 nodes, or 400 with Kubenet.
    source: https://learn.microsoft.com/azure/aks/free-standard-pricing-tiers
  free-tier:
    warning: The Free tier is meant for fewer than 10 nodes. It has no uptime SLA.
    source: https://learn.microsoft.com/azure/aks/free-standard-pricing-tiers

Labels and taints:
  label-syntax:
    error: The keys and values of labels and taints must follow Kubernetes' syntax. A name or value is up to 63 letters,
      digits and inner hyphens, underscores and dots; a key may start with a domain and a slash.
    source: https://learn.microsoft.com/azure/aks/use-labels
  reserved-label:
    error: AKS refuses labels under kubernetes.azure.com, kubernetes.io and k8s.io. The exceptions are
      kubelet.kubernetes.io and node.kubernetes.io. A hosted control plane cannot have labels under its operator's
      domain.
    source: https://learn.microsoft.com/azure/aks/use-labels
  kubelet-label:
    warning: Outside AKS, avoid labels under kubernetes.io and k8s.io. A kubelet may not set such labels, so a node that
      the autoscaler adds would lack them.
    source: https://learn.microsoft.com/azure/aks/use-labels
  system-label:
    warning: Avoid the label keys agentpool, storageprofile, storagetier and accelerator, which AKS sets itself.
    source: https://learn.microsoft.com/azure/aks/use-labels
  taint-value:
    warning: On AKS a taint should have a value. The Azure CLI requires a value; whether AKS itself does is unconfirmed.
    source: https://github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/_validators.py
  system-pool-taint:
    error: A System pool's taints must have the key CriticalAddonsOnly or the effect PreferNoSchedule. Any other taint
      would keep the cluster's system pods off the pool.
    source: https://github.com/Azure/AKS/issues/2578

Sizes and zones:
  unknown-size:
    note: The catalog does not have this VM size, so the rules that need the size's figures are skipped. Azure often
      adds new sizes.
  unknown-region:
    note: The catalog does not have this region, so zones, size availability and prices are not checked.
  size-name:
    warning: A VM size should have its full name, which starts with Standard_. Letter case does not matter.
    source: https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
  system-size:
    error: A System pool's VM size must have at least 2 vCPUs and 4 GB.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  small-system-size:
    warning: A System pool's VM size should have at least 4 vCPUs. One page of Azure's documentation requires 4, but AKS
      accepts 2.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  burstable-system-size:
    warning: A System pool should not use a B-series size, which Azure throttles once its CPU credits run out.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  small-node-size:
    warning: A node should have at least 2 vCPUs and 2 GiB. AKS and kubeadm may refuse a smaller node.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  windows-arm64:
    error: A Windows pool needs an x64 size.
    source: https://learn.microsoft.com/azure/aks/use-arm64-vms
  overlay-size:
    error: AzureOverlay does not run on the DCsv2 series.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  accelerated-networking:
    error: Accelerated networking needs a VM size that supports it.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/azure/services/scalesets/scalesets.go
  spot-size:
    warning: Azure should offer a Spot pool's VM size as Spot.
    source: https://learn.microsoft.com/azure/virtual-machines/spot-vms
  size-not-in-region:
    warning: Azure should offer the VM size in the region. The catalog shows what one subscription saw on one day, so
      only `check --live` can be sure.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  zones:
    error: The region must have the listed zones, and must offer the VM size in at least that many zones.
    source: https://learn.microsoft.com/azure/aks/reliability-availability-zones-configure
  zone-numbers:
    warning: Azure should offer the VM size in exactly the listed zones. Subscriptions number a region's zones
      differently, so only `check --live` can be sure.
    source: https://learn.microsoft.com/azure/aks/reliability-availability-zones-configure
  unknown-zones:
    note: The catalog does not say in which zones of this region the VM size is offered.

Disks and images:
  ephemeral-disk-support:
    error: An ephemeral OS disk needs a VM size with local storage. In the newer series, such sizes have a d in their
      name.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-disk-size:
    error: An ephemeral OS disk must fit the VM size's cache, temp disk or NVMe disk. Without sizeGiB, AKS asks for 128
      GiB. Trusted Launch takes 1 GiB of the local storage. `azkctl sizes --ephemeral GIB` lists the sizes with enough
      room.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-disk-on-temp:
    warning: On AKS, if a VM size has a cache, an ephemeral OS disk should fit that cache. Azure's documentation is
      inconsistent on whether AKS also uses the temp disk of such a size.
    source: https://learn.microsoft.com/azure/aks/concepts-storage
  unknown-local-disk:
    note: The ephemeral OS disk fits no local storage that the catalog knows, but the VM size may have more local
      storage.
  ephemeral-etcd:
    warning: A control plane of one machine should not have an ephemeral OS disk. That disk holds the only copy of etcd
      and of the certificate authority.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-deallocate:
    error: A Spot VM with an ephemeral OS disk cannot be deallocated on eviction, only deleted.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks-faq
  os-disk-size:
    error: An OS disk must hold its image of 30 GiB or more, and stay within Azure's limit. The limit is 2,040 GiB for
      an ephemeral disk, 2,048 on AKS and 4,095 otherwise.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  windows-disk-size:
    warning: A Windows OS disk should have at least 127 GiB, the size of the marketplace image. The minimum for AKS's
      own image is unconfirmed.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  disk-type:
    error: PremiumV2_LRS and UltraSSD_LRS are only for data disks, and Ephemeral only for OS disks.
    source: https://github.com/gardener/gardener-extension-provider-azure/issues/633
  premium-disk:
    error: A Premium or Ultra disk needs a size with Premium Storage.
    source: https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
  image-name:
    error: An image must be a URN of four parts, or the id of a gallery image or a managed image.
  image-size-mismatch:
    error: An image and a VM size must have the same architecture and hypervisor generation. azkctl reads both from the
      image's URN.
    source: https://github.com/kubernetes/kops/blob/268927e2/channels/stable
  unknown-image:
    note: The VM size boots only some images, and this image's name does not show its architecture or generation.

Scale sets and availability sets:
  fault-domains:
    error: The number of fault domains must not exceed the region's, which is 2 or 3. A Uniform scale set can have up to
      5.
    source: https://learn.microsoft.com/azure/virtual-machines/availability-set-overview
  zonal-fault-domains:
    error: With zones, a Flex scale set must have 1 fault domain, and a Uniform scale set 1 or 5. Waive this rule if
      your subscription has the preview feature that removes the limit.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-manage-fault-domains
  unknown-fault-domains:
    note: The catalog does not have this region's number of fault domains.
  update-domains:
    error: An availability set can have up to 20 update domains.
    source: https://learn.microsoft.com/azure/virtual-machines/availability-set-overview
  update-domains-unused:
    warning: The key updateDomains has an effect only in an availability set.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  single-fault-domain:
    warning: With one fault domain, Azure may allow only one update domain. Only the Azure portal is known to enforce
      this.
    source: https://github.com/MicrosoftDocs/azure-docs/pull/121752
  availability-set:
    error: An availability set cannot have zones, Spot VMs or Ultra disks, holds up to 200 VMs, and cannot scale to
      zero.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  availability-set-autoscale:
    warning: A pool that autoscales should be a scale set, not an availability set.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  flex-size:
    error: With more than one fault domain, a Flex scale set holds up to 200 VMs of the G, H, L, M and N series.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  flex-version:
    error: Flex scale sets need Kubernetes 1.26 or later.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/docs/book/src/self-managed/machinepools.md
  bootstrap-version:
    warning: Outside AKS, `apply` needs Kubernetes 1.31 or later. Older releases of kubeadm cannot read the
      configuration that azkctl writes.
    source: https://kubernetes.io/docs/reference/config-api/kubeadm-config.v1beta4/
