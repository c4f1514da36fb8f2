apiVersion: kubeadm.k8s.io/v1beta4
discovery:
  bootstrapToken:
    apiServerEndpoint: api.azkctl.internal:6443
    caCertHashes:
    - sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
    token: abcdef.0123456789abcdef
kind: JoinConfiguration
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  kubeletExtraArgs:
  - name: cloud-provider
    value: external
  - name: cluster-dns
    value: 10.96.0.53
  - name: node-labels
    value: azkctl/guard=v1,azkctl/pool=plain
patches:
  directory: /etc/kubernetes/patches
