# A pod for which the autoscaler must add the first machine of a pool.
apiVersion: v1
kind: Pod
metadata: {name: spare}
spec:
  nodeSelector: {role: spare}
  containers: [{name: pause, image: "registry.k8s.io/pause:3.10.1"}]
