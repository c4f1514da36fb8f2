infra:
  clusterName: kubernetes
cloudControllerManager:
  enabled: true
  allocateNodeCidrs: "true"
  cloudConfig: /etc/kubernetes/azure.json
  clusterCIDR: 10.244.0.0/16
  configureCloudRoutes: "true"
  imageRepository: mcr.microsoft.com/oss/kubernetes
  imageName: azure-cloud-controller-manager
  replicas: 1
  containerResourceManagement: {requestsCPU: 100m, requestsMem: 128Mi}
  nodeSelector: {node-role.kubernetes.io/control-plane: ""}
  tolerations:
    - {key: node-role.kubernetes.io/master, effect: NoSchedule}
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
    - {key: node-role.kubernetes.io/etcd, effect: NoExecute}
cloudNodeManager:
  enabled: true
  imageRepository: mcr.microsoft.com/oss/kubernetes
  imageName: azure-cloud-node-manager
  containerResourceManagement: {requestsCPU: 50m, requestsMem: 50Mi}
