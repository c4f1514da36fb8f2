# AKS on a VNet of its own, with a Windows Spot pool that grows from nothing.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  network:
    vnet: {cidr: 10.40.0.0/16}
    subnets: [{name: nodes, cidr: 10.40.0.0/22}]
    plugin: Azure
  nodePools:
    - {name: system, vmSize: $size, count: 2}
    - {name: win, os: Windows, vmSize: $size, spot: {}, autoscale: {min: 0, max: 1}, labels: {smoke: windows}}
