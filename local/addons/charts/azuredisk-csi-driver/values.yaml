image:
  baseRepo: mcr.microsoft.com
  azuredisk: {repository: /oss/v2/kubernetes-csi/azuredisk-csi, tag: v1.34.5}
controller:
  name: csi-azuredisk-controller
  cloudConfigSecretName: azure-cloud-provider
  cloudConfigSecretNamespace: kube-system
  replicas: 2
  runOnControlPlane: false
  disableAvailabilitySetNodes: false
  hostNetwork: true
  metricsPort: 29604
  tolerations:
    - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
    - {key: node-role.kubernetes.io/controlplane, operator: Exists, effect: NoSchedule}
    - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
    - {key: CriticalAddonsOnly, operator: Exists, effect: NoSchedule}
node:
  reservedDataDiskSlotNum: 0
driver:
  volumeAttachLimit: -1
linux:
  enabled: true
  dsName: csi-azuredisk-node
  tolerations: [{operator: Exists}]
