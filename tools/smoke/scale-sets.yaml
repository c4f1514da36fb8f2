# kubeadm on Flexible scale sets.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  controlPlane:
    kubeadm: {count: 1, vmSize: $size}
  nodePools:
    - {name: work, vmSize: $size, count: $count, labels: {smoke: linux}}
    - {name: spare, vmSize: $size, autoscale: {min: 0, max: 1}, labels: {role: spare}}
