# The pods that come with a cluster. One with `replicas` is a Deployment, any other runs on every Linux node. It is
# there if the cluster has every trait in `with`, and not the one in `without`.

# As seen on public nodes of AKS 1.30; they change between releases. Those of Cilium are not published.
- {name: kube-proxy, with: [aks], without: cilium, cpu: 100m}
- {name: cloud-node-manager, with: [aks], cpu: 50m, memory: 50Mi}
- {name: csi-azuredisk-node, with: [aks], cpu: 30m, memory: 60Mi}
- {name: csi-azurefile-node, with: [aks], cpu: 30m, memory: 60Mi}
- {name: azure-ip-masq-agent, with: [aks, overlay], cpu: 100m, memory: 50Mi}
- {name: azure-cns, with: [aks, overlay], cpu: 40m, memory: 250Mi}
- {name: azure-npm, with: [aks, npm], cpu: 50m, memory: 300Mi}
- {name: calico-node, with: [calico]}
- {name: cilium, with: [cilium]}
- {name: coredns, with: [aks], replicas: 2, cpu: 100m, memory: 70Mi}
- {name: coredns-autoscaler, with: [aks], replicas: 1, cpu: 20m, memory: 10Mi}
- {name: konnectivity-agent, with: [aks], replicas: 2, cpu: 20m, memory: 20Mi}
- {name: metrics-server, with: [aks], replicas: 2, cpu: 156m, memory: 134Mi}

# From kubeadm's manifests, and the default values of the charts that azkctl installs.
- {name: kube-proxy, without: aks}
- {name: cloud-node-manager, without: aks, cpu: 50m, memory: 50Mi}
- {name: csi-azuredisk-node, without: aks, cpu: 30m, memory: 60Mi}
- {name: etcd, with: [kubeadm], controlPlane: true, cpu: 100m, memory: 100Mi}
- {name: kube-apiserver, with: [kubeadm], controlPlane: true, cpu: 250m}
- {name: kube-controller-manager, with: [kubeadm], controlPlane: true, cpu: 200m}
- {name: kube-scheduler, with: [kubeadm], controlPlane: true, cpu: 100m}
- {name: cloud-controller-manager, with: [kubeadm], controlPlane: true, replicas: 1, cpu: 100m, memory: 128Mi}
- {name: coredns, with: [kubeadm], controlPlane: true, replicas: 2, cpu: 100m, memory: 70Mi}
- {name: coredns, with: [hosted], replicas: 2, cpu: 100m, memory: 70Mi}
- {name: cloud-controller-manager, with: [hosted], replicas: 1, cpu: 100m, memory: 128Mi}
- {name: konnectivity-agent, with: [hosted]}
