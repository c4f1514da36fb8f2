# kubeadm on availability sets, with an internal API behind a bastion.
apiVersion: azkctl/v1
kind: Cluster
metadata: {name: $name}
spec:
  location: $location
  controlPlane:
    private: true
    kubeadm: {count: 1, vmSize: $size, compute: AvailabilitySet}
  nodePools:
    - {name: work, vmSize: $size, compute: AvailabilitySet, count: $count}
  bastion: {allowedRanges: [$ssh_from]}
  ssh: {publicKeyFile: $public_key, privateKeyFile: $private_key}
