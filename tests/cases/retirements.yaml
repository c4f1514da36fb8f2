metadata: {name: demo}
spec:
  location: eastus2
  controlPlane: {aks: {tier: Standard}}
  nodePools:
    - {name: system, vmSize: Standard_D4ds_v5, count: 3}
    - {name: work, vmSize: Standard_D4ds_v5, count: 2}
---
a restricted series:
  with: {last.vmSize: Standard_DS3_v2}
  finds: retiring-size at last.vmSize
  says: "retires on 2028-05-01; new subscriptions cannot get it"
the successor of a restricted series: {with: {last.vmSize: Standard_E8s_v3}, finds: retiring-size at last.vmSize, says: E8s_v5}
the successor of a burstable size: {with: {last.vmSize: Standard_B4ms}, finds: retiring-size at last.vmSize, says: s_v2}
a series whose end no source has confirmed:
  {with: {last.vmSize: Standard_NV12s_v3}, finds: retiring-size at last.vmSize, says: was due to retire on 2026-09-30}
a retired GPU series keeps its GPUs: {with: {last.vmSize: Standard_NC12s_v3}, finds: retired-size at last.vmSize, says: NC48ads_A100_v4}
a retired series that the catalog has dropped: {with: {last.vmSize: Standard_NC6}, finds: retired-size at last.vmSize, says: NCas_T4_v3}

a gap in a series:
  with: {last.vmSize: Standard_E12ds_v5}
  finds: size-not-in-series at last.vmSize
  says: "use vmSize: Standard_E8ds_v5 (8 vCPUs, 64 GiB), or vmSize: Standard_E16ds_v5"
a gap in a restricted series:
  with: {last.vmSize: Standard_D6s_v3}
  finds: size-not-in-series at last.vmSize
  says: "Standard_D4s_v3 and Standard_D8s_v3\nuse vmSize: Standard_D4s_v5"
a size below its series: {with: {last.vmSize: Standard_D1s_v5}, finds: size-not-in-series at last.vmSize, says: is Standard_D2s_v5}

an ephemeral disk that just fits NVMe: {with: {last.vmSize: Standard_D4pds_v6, last.osDisk: {type: Ephemeral, sizeGiB: 220}}}
an ephemeral disk past NVMe:
  with: {last.vmSize: Standard_D4pds_v6, last.osDisk: {type: Ephemeral, sizeGiB: 1024}}
  finds: ephemeral-disk-size at last.osDisk.sizeGiB
  says: holds 220 GiB

Windows2022 on generation 2:
  with: {kubernetesVersion: 1.35, last.os: Windows, last.osSku: Windows2022, last.vmSize: Standard_D4ads_v6}
  finds: windows-generation at last.vmSize, retired-os-sku at last.osSku
  says: Standard_D4ads_v5
the default Windows of 1.35 on generation 2:
  {with: {kubernetesVersion: 1.35, last.os: Windows, last.vmSize: Standard_D4s_v6}, finds: windows-generation at last.vmSize}
the default Windows of 1.36 on generation 2: {with: {kubernetesVersion: 1.36, last.os: Windows, last.vmSize: Standard_D4s_v6}}
the default Windows of the default version on generation 2:
  {with: {last.os: Windows, last.vmSize: Standard_D4s_v6}, finds: windows-default-generation at last.vmSize}

Ubuntu2204: {with: {last.osSku: Ubuntu2204}, finds: retired-os-sku at last.osSku, says: "2027-06-30, and its images are removed on 2028-04-30"}
Ubuntu2204 with FIPS:
  {with: {last.osSku: Ubuntu2204, last.arm.properties.enableFIPS: true}, finds: retired-os-sku at last.osSku, says: "osSku: AzureLinux"}
Flatcar: {with: {last.osSku: Flatcar}, finds: removed-os-sku at last.osSku, says: 2026-06-08}

the date of a minor's end: {with: {kubernetesVersion: 1.33}, finds: end-of-life at kubernetesVersion, says: ended in 2026-07}
a minor older than the table: {with: {kubernetesVersion: 1.27}, finds: end-of-life at kubernetesVersion, says: before 2025-03}
long-term support:
  with: {kubernetesVersion: 1.32, controlPlane.aks: &long {tier: Premium, arm: {properties: {supportPlan: AKSLongTermSupport}}}}
long-term support that has ended:
  with: {kubernetesVersion: 1.30, controlPlane.aks: *long}
  finds: end-of-life at kubernetesVersion
  says: long-term support for Kubernetes 1.30 ended in 2026-07
long-term support that outlasts the default Ubuntu:
  with: {kubernetesVersion: 1.34, controlPlane.aks: *long, first.osSku: AzureLinux}
  finds: retired-os-sku at last.osSku
  says: Ubuntu2404

the policy Azure: {with: {network.policy: Azure}, finds: policy-retirement at network.policy, says: 2028-09-30}
Open Service Mesh:
  with: {controlPlane.aks.arm.properties.addonProfiles.openservicemesh.enabled: true}
  finds: retired-feature at controlPlane.aks.arm.properties.addonProfiles.openservicemesh.enabled
  says: 2027-09-30
Open Service Mesh turned off: {with: {controlPlane.aks.arm.properties.addonProfiles.openServiceMesh.enabled: false}}
