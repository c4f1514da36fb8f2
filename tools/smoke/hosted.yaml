# A tenant, whose control plane runs in an AKS cluster.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name-hub}
spec:
  location: $location
  network:
    subnets: [{name: hub, cidr: 10.224.0.0/16}]
  nodePools:
    - {name: system, vmSize: $size, count: 3}
---
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  controlPlane:
    hosted: {managementCluster: $name-hub, operator: $operator, replicas: 1}
  nodePools:
    - {name: work, vmSize: $size, count: $count, labels: {smoke: linux}}
