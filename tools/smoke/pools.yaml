# AKS with a pool that is chosen by its label.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  tags: {smoke: $tag}
  nodePools:
    - {name: system, vmSize: $size, count: 2}
    - {name: work, vmSize: $size, count: $count, labels: {smoke: linux}}
