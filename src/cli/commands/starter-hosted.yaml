# A tenant cluster whose control plane runs as pods in an AKS cluster. `azkctl check` finds mistakes.
apiVersion: azkctl/v1
kind: Cluster
metadata:
  name: CLUSTER_NAME
spec:
  location: eastus2
  # kubernetesVersion: "1.35"        # The default. A cluster keeps its version until you write another.
  controlPlane:
    hosted:
      managementCluster: management  # The AKS cluster that runs it.
      # operator: Steward            # Or Kamaji.
  network:
    subnets:                         # Made in the management cluster's VNet.
      - {name: tenant, cidr: 10.225.0.0/16}
  nodePools:
    - name: workers
      vmSize: Standard_D4s_v5
      count: 2
