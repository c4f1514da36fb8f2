# The offline rules for what retires, and for series and images. rule_book.cc describes the form of these tables.
Series and systems:
  size-not-in-series:
    warning: A VM size should exist in its series. The catalog may lack a size that Azure has added recently.
    source: https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
  windows-generation:
    error: Windows2019 and Windows2022 need a VM size that boots generation 1 images, which sizes from v6 on do not. For
      Windows2022, AKS makes an exception only with a request header that azkctl does not send.
    source: https://learn.microsoft.com/azure/aks/aks-virtual-machine-sizes
  windows-default-generation:
    warning: A Windows pool on a VM size that boots only generation 2 images should name its osSku. Before Kubernetes
      1.36 the default is Windows2022, which needs generation 1.
    source: https://learn.microsoft.com/azure/aks/upgrade-os-version
  image-without-apt:
    error: An image must have apt, as Ubuntu and Debian do, or come with containerd and Kubernetes installed. Waive this
      rule for a marketplace image that has containerd and Kubernetes.

Retirements:
  retiring-size:
    warning: A VM size's series should have no retirement date. Since July 2026, new subscriptions cannot get most such
      series, and existing subscriptions get no more quota for them.
    source: https://learn.microsoft.com/azure/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions
  retired-size:
    error: Azure creates no VM of a series that it has retired.
    source: https://learn.microsoft.com/azure/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions
  removed-os-sku:
    error: AKS no longer creates pools with Flatcar or WindowsAnnual.
    source: https://learn.microsoft.com/azure/aks/node-images
  retired-image:
    warning: An image should have a release of Ubuntu or Debian that keeps getting patches.
  policy-retirement:
    warning: The network policy Azure is supported on Linux nodes only until 2028-09-30.
    source: https://learn.microsoft.com/azure/aks/use-network-policies
  retired-feature:
    warning: A cluster should use no feature whose end AKS has announced. This covers Open Service Mesh, pod-managed
      identity, and the tag that stops the rotation of kubelet certificates.
    source: https://learn.microsoft.com/azure/aks/open-service-mesh-about

Manifests:
  removed-api:
    error: A manifest must not use an API that the cluster's Kubernetes version has removed. If the file names no
      version, `check` assumes the version of a new cluster, and `check --live`, `plan` and `apply` use the running
      version.
    source: https://kubernetes.io/docs/reference/using-api/deprecation-guide/
  unread-manifests:
    note: The manifests could not be read, so they were not checked. `plan` and `apply` fail on them.
