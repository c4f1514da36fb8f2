kind: ClusterProvisioner
apiVersion: konvoy.mesosphere.io/v1beta2
metadata: {name: old}
spec:
  provider: azure
  azure:
    location: UK South
    tags: {cost: 1.10}
    vnet: {cidr: 10.8.0.0/16}
    loadbalancer: {internal: true, apiServerPort: 8443}
  nodePools:
  - {name: control-plane, controlPlane: true, count: 1, machine: {imagefsVolumeEnabled: false}}
  - {name: gpu, count: 20, autoscaling: {maxSize: 4}, machine: {rootVolumeIOPS: 3}}
  - {name: bastion, bastion: true, count: 0, machine: {type: m5.large}}
---
kind: ClusterConfiguration
apiVersion: konvoy.mesosphere.io/v1beta2
spec:
  kubernetes:
    networking: {httpProxy: "http://me:hunter2@proxy"}
    controlPlane: {controlPlaneEndpointOverride: "api.example.com:6443"}
    admissionPlugins: {enabled: [AlwaysPullImages], disabled: [Priority]}
  imageRegistries:
  - {server: "https://mirror.example.com", password: hunter2, default: true}
  nodePools:
  - {name: gpu, labels: [{key: tier, value: 1}], taints: [{key: gpu, value: "yes", effect: NoExecute}]}
  - {name: gone, labels: [{key: a, value: b}]}
  addons:
  - addonsList:
    - {name: dex, enabled: true, values: "secret: hunter2"}
    - {name: istio, enabled: false}
    - name: traefik
      enabled: true
      values: |
        replicas: 3
        ssl: {defaultKey: hunter2}
