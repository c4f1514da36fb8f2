# kubeadm on availability sets, in a network that another team owns, with an internal API and a bastion.
apiVersion: azkctl/v1
kind: Cluster
metadata:
  name: annex
spec:
  location: eastus2
  controlPlane:
    private: true
    kubeadm:
      count: 3
      compute: AvailabilitySet
      imageDisk: {type: Standard_LRS, sizeGiB: 160}
  network:
    vnet: {name: corp-net, existing: true, resourceGroup: corp-network}
    subnets:
      - name: shared                     # It exists, and is never written.
  nodePools:
    - name: workers
      compute: AvailabilitySet
      vmSize: Standard_D4s_v5
      count: 2
  bastion:
    allowedRanges: [203.0.113.0/24]
  # To pass the bastion, name a key pair before the first apply:
  # ssh: {publicKeyFile: ~/.ssh/id_ed25519.pub, privateKeyFile: ~/.ssh/id_ed25519}
