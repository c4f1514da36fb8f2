cloudProvider: aws
autoDiscovery: {clusterName: null}
azureResourceGroup: ""
azureSubscriptionID: ""
azureUseManagedIdentityExtension: false
azureUserAssignedIdentityID: ""
azureVMType: vmss
extraEnv: {}
fullnameOverride: ""
hostNetwork: false
image: {repository: registry.k8s.io/autoscaling/cluster-autoscaler, tag: v1.35.0}
priorityClassName: system-cluster-critical
replicaCount: 1
