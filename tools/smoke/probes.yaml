# Two shells, to see what a pod can reach. The one on the host's network shows that the services answer at all.
apiVersion: v1
kind: Pod
metadata: {name: plain}
spec:
  terminationGracePeriodSeconds: 1
  containers: [{name: shell, image: "registry.k8s.io/e2e-test-images/busybox:1.36.1-1", command: [sleep, "3600"]}]
---
apiVersion: v1
kind: Pod
metadata: {name: on-host}
spec:
  hostNetwork: true
  terminationGracePeriodSeconds: 1
  containers: [{name: shell, image: "registry.k8s.io/e2e-test-images/busybox:1.36.1-1", command: [sleep, "3600"]}]
