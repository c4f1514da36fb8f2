apiVersion: kubeadm.k8s.io/v1beta4
bootstrapTokens:
- ttl: 1s
certificateKey: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
kind: InitConfiguration
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  kubeletExtraArgs:
  - name: cloud-provider
    value: external
  - name: cluster-dns
    value: 10.96.0.53
  - name: node-labels
    value: azkctl/guard=v1,azkctl/pool=control-plane
patches:
  directory: /etc/kubernetes/patches
---
apiServer:
  certSANs:
  - 10.224.0.4
  - 127.0.0.1
  - localhost
  - api.example.com
  extraArgs:
  - name: enable-admission-plugins
    value: AlwaysPullImages,NodeRestriction
apiVersion: kubeadm.k8s.io/v1beta4
clusterName: forge
controlPlaneEndpoint: api.azkctl.internal:6443
controllerManager:
  extraArgs:
  - name: cloud-provider
    value: external
  - name: cluster-name
    value: forge
kind: ClusterConfiguration
networking:
  podSubnet: 10.200.0.0/16
  serviceSubnet: 10.96.0.0/16
