# The source of the files beside it. It sets all that reaches kubeadm or a built-in chart.
metadata: {name: Forge}
spec:
  location: eastus2
  kubernetesVersion: "1.37"
  tags: {cost centre: "a=b,c"}
  controlPlane:
    kubeadm: {certSANs: [api.example.com], admissionPlugins: [AlwaysPullImages]}
  network: {podCidr: 10.200.0.0/16, dnsServiceIP: 10.96.0.53}
  nodePools:
    - {name: plain, vmSize: Standard_D4s_v5}
    - name: marked
      vmSize: Standard_D4s_v5
      autoscale: {min: 0, max: 3}
      spot: {}
      maxPods: 50
      imageDisk: {}
      labels: {tier: "1", "on": "yes", node-role.kubernetes.io/batch: "", node.kubernetes.io/kind: batch}
      taints: [only=true:NoSchedule, bare:NoExecute]
