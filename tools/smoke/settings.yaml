# AKS with optional settings that few of Azure's recordings have, and a resource that holds data.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  identity: {cluster: Create, kubelet: Create}
  ssh: {publicKeyFile: $public_key}
  controlPlane:
    aks:
      tier: Premium
      $entra
      maintenance: {nodeOs: {day: Sunday, start: "02:00"}}
      vnetIntegration: {subnet: api}
      imageCleaner: {intervalHours: 48}
      monitoring: {workspace: logs, logs: [kube-audit-admin]}
      prometheus: {workspace: metrics}
      costAnalysis: true
      keda: true
  network:
    dataplane: Cilium
    outbound: {type: NatGateway}
    vnet: {cidr: 10.60.0.0/16}
    subnets: [{name: nodes, cidr: 10.60.0.0/22}, {name: api, cidr: 10.60.4.0/27}]
  nodePools:
    - {name: system, vmSize: $size, count: 3, osSku: AzureLinux, sysctls: {net.core.somaxconn: 32768}}
  workloadIdentities:
    - {name: web, namespace: shop}
  resources:
    - {name: logs, type: Microsoft.OperationalInsights/workspaces, apiVersion: 2023-09-01}
    - {name: metrics, type: Microsoft.Monitor/accounts, apiVersion: 2023-04-03}
    - name: $account
      type: Microsoft.Storage/storageAccounts
      apiVersion: 2023-05-01
      body: {kind: StorageV2, sku: {name: Standard_LRS}}
    - {name: default, parent: $account, type: Microsoft.Storage/storageAccounts/blobServices, apiVersion: 2023-05-01}
    - {name: receipts, parent: default, type: Microsoft.Storage/storageAccounts/blobServices/containers, apiVersion: 2023-05-01}
