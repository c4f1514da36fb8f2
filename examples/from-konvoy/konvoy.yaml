# A small Konvoy 1 cluster on Azure, for `azkctl import konvoy`.
kind: ClusterProvisioner
apiVersion: konvoy.mesosphere.io/v1beta2
metadata:
  name: legacy
spec:
  provider: azure
  azure:
    location: eastus2
    tags: {owner: platform}
  nodePools:                       # Each becomes an availability set.
    - name: control-plane
      controlPlane: true
      count: 1
      machine: {type: Standard_D4s_v5}
    - name: worker
      count: 2
      machine:
        type: Standard_D4s_v5
        imagefsVolumeEnabled: true   # Becomes imageDisk.
        imagefsVolumeSize: 100
---
kind: ClusterConfiguration
apiVersion: konvoy.mesosphere.io/v1beta2
metadata:
  name: legacy
spec:
  kubernetes:
    version: 1.20.6                # Out of support, so the import takes today's default.
  nodePools:
    - name: worker
      labels: [{key: tier, value: general}]
  addons:
    - addonsList:
        - {name: traefik, enabled: true}   # Becomes its maker's chart.
        - {name: dex, enabled: true}       # Listed, for you to add.
