# A self-managed cluster: kubeadm on VMs of your own. `azkctl check` finds mistakes.
apiVersion: azkctl/v1
kind: Cluster
metadata:
  name: CLUSTER_NAME
spec:
  location: eastus2
  # kubernetesVersion: "1.36"        # The default. A cluster keeps its version until you write another.
  controlPlane:
    # authorizedRanges: [20.50.1.0/24]   # Who may reach the API. Default: anyone.
    kubeadm:
      count: 3                       # 1, 3 or 5.
      vmSize: Standard_D4s_v5
  nodePools:
    - name: workers
      vmSize: Standard_D4s_v5
      count: 2
      # compute: Flex                # Or Uniform, or AvailabilitySet.
