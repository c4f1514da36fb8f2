# The offline rules for pools and other machines. rule_book.cc describes the form of these tables.
Pools:
  pool-name:
    error: An AKS pool's name is a lower-case letter, then lower-case letters and digits, up to 12 on Linux and 6 on
      Windows. It becomes part of each node's host name.
    source: https://learn.microsoft.com/azure/aks/create-node-pools
  host-name:
    error: Outside AKS, CLUSTER-POOL is up to 58 letters, digits and inner hyphens. It starts each host name, and a
      scale set adds six characters.
    source: https://github.com/hashicorp/terraform-provider-azurerm/blob/69697b7fe6/internal/services/compute/validate/linux_computer_name.go
  system-pool:
    error: An AKS cluster has a System pool, and a System pool is Linux and not Spot. The first pool is one unless its
      mode says otherwise.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  single-system-node:
    warning: A cluster should have two System nodes. AKS accepts one, but then a reboot stops cluster DNS.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  node-count:
    error: A pool has up to 1,000 nodes, and a System pool at least one.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  autoscale-range:
    error: With autoscale, min is at most max, and count lies between them. The count is only the size at creation.
    source: https://learn.microsoft.com/azure/aks/cluster-autoscaler
  max-pods:
    error: On AKS, maxPods is 10 to 250.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  system-pod-slots:
    error: A System pool's nodes times its maxPods is at least 30.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  pod-slots:
    warning: A User pool's nodes times its maxPods should be at least 30, unless it is empty. Azure's pages disagree on
      whether this is enforced.
    source: https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
  spot-surge:
    error: An AKS Spot pool takes no maxSurge.
    source: https://learn.microsoft.com/azure/aks/spot-node-pool
  spot-price:
    error: A Spot maxPrice is -1, or positive with up to five decimals. With -1 a VM is never evicted for its price.
    source: https://learn.microsoft.com/azure/aks/spot-node-pool
  zero-surge:
    error: An AKS pool needs a maxSurge above zero, unless an arm patch lets nodes be unavailable.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
  surge-limit:
    warning: A pool's maximum and its surge should total at most 1,000. Such a pool can be made, but at that size its
      upgrade is refused.
    source: https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
  cluster-size:
    error: An AKS cluster has up to 5,000 nodes, and 400 with Kubenet.
    source: https://learn.microsoft.com/azure/aks/free-standard-pricing-tiers
  free-tier:
    warning: The Free tier is meant for fewer than 10 nodes. It has no uptime agreement.
    source: https://learn.microsoft.com/azure/aks/free-standard-pricing-tiers

Labels and taints:
  label-syntax:
    error: The keys and values of labels and taints have Kubernetes' form. A name or value is up to 63 letters, digits
      and inner hyphens, underscores and dots; a key may start with a domain and a slash.
    source: https://learn.microsoft.com/azure/aks/use-labels
  reserved-label:
    error: AKS takes no label under kubernetes.azure.com, kubernetes.io or k8s.io. The exceptions are
      kubelet.kubernetes.io and node.kubernetes.io. A hosted control plane takes none under its operator's domain.
    source: https://learn.microsoft.com/azure/aks/use-labels
  kubelet-label:
    warning: Outside AKS, avoid labels under kubernetes.io and k8s.io. A kubelet may not set them, so a node that the
      autoscaler adds would lack them.
    source: https://learn.microsoft.com/azure/aks/use-labels
  system-label:
    warning: Avoid the label keys agentpool, storageprofile, storagetier and accelerator, which AKS sets itself.
    source: https://learn.microsoft.com/azure/aks/use-labels
  taint-value:
    warning: On AKS a taint should have a value. The Azure CLI insists on one; whether the service does is unconfirmed.
    source: https://github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/_validators.py
  system-pool-taint:
    error: A System pool's taints have the key CriticalAddonsOnly or the effect PreferNoSchedule. Any other would keep
      the cluster's own pods out.
    source: https://github.com/Azure/AKS/issues/2578

Sizes and zones:
  unknown-size:
    note: The catalog does not have this size, so the rules that need its figures are skipped. Azure adds sizes all the
      time.
  unknown-region:
    note: The catalog does not have this region, so zones, offers and prices are skipped.
  size-name:
    warning: A size is named in full, with Standard_ before it. Letter case does not matter.
    source: https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
  system-size:
    error: A System pool's size has at least 2 vCPUs and 4 GB.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  small-system-size:
    warning: A System pool's size should have 4 vCPUs. One of Azure's pages demands it, but 2 are accepted.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  burstable-system-size:
    warning: A System pool should not be of the B series, which is throttled once its credits run out.
    source: https://learn.microsoft.com/azure/aks/use-system-pools
  small-node-size:
    warning: A node should have 2 vCPUs and 2 GiB. AKS and kubeadm may refuse less.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  windows-arm64:
    error: A Windows pool needs an x64 size.
    source: https://learn.microsoft.com/azure/aks/use-arm64-vms
  overlay-size:
    error: AzureOverlay does not run on the DCsv2 series.
    source: https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
  accelerated-networking:
    error: Accelerated networking needs a size that has it.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/azure/services/scalesets/scalesets.go
  spot-size:
    warning: A Spot pool's size should be on offer as Spot.
    source: https://learn.microsoft.com/azure/virtual-machines/spot-vms
  size-not-in-region:
    warning: A size should be on offer in the region. The catalog holds one subscription's view on one day, so only
      the live check can be sure.
    source: https://learn.microsoft.com/azure/aks/quotas-skus-regions
  zones:
    error: The region must have the zones, and offer the size in as many.
    source: https://learn.microsoft.com/azure/aks/reliability-availability-zones-configure
  zone-numbers:
    warning: The size should be on offer in these very zones. Subscriptions number a region's zones differently, so
      only the live check can be sure.
    source: https://learn.microsoft.com/azure/aks/reliability-availability-zones-configure
  unknown-zones:
    note: The catalog does not have this size's zones in this region.

Disks and images:
  ephemeral-disk-support:
    error: An ephemeral OS disk needs a size with a local store. In the newer series those have a d in their name.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-disk-size:
    error: An ephemeral OS disk must fit the size's cache, temp disk or NVMe disk. Without sizeGiB, AKS asks for
      128 GiB. Trusted Launch takes 1 GiB of the store. `azkctl sizes --ephemeral GIB` lists the sizes that hold it.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-disk-on-temp:
    warning: On AKS an ephemeral OS disk should fit the cache of a size that has one. Azure's pages disagree on whether
      the temp disk counts there.
    source: https://learn.microsoft.com/azure/aks/concepts-storage
  unknown-local-disk:
    note: The disk fits no local store that the catalog knows, but the size may have another.
  ephemeral-etcd:
    warning: A control plane of one machine should not have an ephemeral OS disk, since etcd and the authority are on it.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  ephemeral-deallocate:
    error: A Spot VM with an ephemeral OS disk is deleted on eviction, never deallocated.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks-faq
  os-disk-size:
    error: An OS disk holds its image of 30 GiB or more, and stays within Azure's limit. That is 2,040 GiB if it is
      ephemeral, 2,048 on AKS and 4,095 otherwise.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  windows-disk-size:
    warning: A Windows OS disk should have 127 GiB, the size of the marketplace image. The least for AKS's own image is
      unconfirmed.
    source: https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks
  disk-type:
    error: PremiumV2_LRS and UltraSSD_LRS are only for data disks, and Ephemeral only for OS disks.
    source: https://github.com/gardener/gardener-extension-provider-azure/issues/633
  premium-disk:
    error: A Premium or Ultra disk needs a size with Premium Storage.
    source: https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
  image-name:
    error: An image is a URN of four parts, or the id of a gallery or managed image.
  image-size-mismatch:
    error: An image and a size agree on architecture and hypervisor generation. Both are read from the URN.
    source: https://github.com/kubernetes/kops/blob/268927e2/channels/stable
  unknown-image:
    note: The size boots only some images, and this image's name does not tell its kind.

Scale sets and availability sets:
  fault-domains:
    error: Fault domains are at most the region's 2 or 3, and 5 in a Uniform scale set.
    source: https://learn.microsoft.com/azure/virtual-machines/availability-set-overview
  zonal-fault-domains:
    error: With zones, a Flex scale set has 1 fault domain, and a Uniform one 1 or 5. Waive this if your subscription
      has the preview that lifts it.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-manage-fault-domains
  unknown-fault-domains:
    note: The catalog does not have this region's number of fault domains.
  update-domains:
    error: An availability set has up to 20 update domains.
    source: https://learn.microsoft.com/azure/virtual-machines/availability-set-overview
  update-domains-unused:
    warning: Only an availability set has update domains to set.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  single-fault-domain:
    warning: One fault domain may force one update domain. Only the portal is known to say so.
    source: https://github.com/MicrosoftDocs/azure-docs/pull/121752
  availability-set:
    error: An availability set has no zones, Spot VMs or Ultra disks, holds up to 200 VMs, and cannot scale to zero.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  availability-set-autoscale:
    warning: A pool that autoscales should be a scale set.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  flex-size:
    error: Over more than one fault domain, a Flex scale set holds up to 200 VMs of the G, H, L, M and N series.
    source: https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-orchestration-modes
  flex-version:
    error: Flex scale sets need Kubernetes 1.26 or later.
    source: https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/69ec3a40a/docs/book/src/self-managed/machinepools.md
  bootstrap-version:
    warning: Outside AKS, `apply` needs Kubernetes 1.31 or later. Older releases of kubeadm do not read its files.
    source: https://kubernetes.io/docs/reference/config-api/kubeadm-config.v1beta4/
