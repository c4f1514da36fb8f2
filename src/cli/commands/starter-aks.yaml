# An AKS cluster. `azkctl check` finds mistakes, `azkctl plan` shows what would happen, `azkctl apply` builds it.
apiVersion: azkctl/v1
kind: Cluster
metadata:
  name: CLUSTER_NAME
spec:
  location: eastus2
  # resourceGroup: my-group          # Default: the cluster's name. Created if absent.
  # tags: {team: web}
  # controlPlane:
  #   authorizedRanges: [20.50.1.0/24]   # Who may reach the API. Default: anyone.
  nodePools:
    - name: system                   # The first pool runs the system pods.
      vmSize: Standard_D4ds_v5
      count: 2
    # - name: work
    #   vmSize: Standard_D8ds_v5
    #   autoscale: {min: 0, max: 5}
    #   labels: {tier: batch}
  # manifests: [workloads/]          # Applied once the nodes are Ready.
