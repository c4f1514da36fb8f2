# A pod with a disk, behind a load balancer. The pod runs only if the cluster can have Azure make and attach the disk.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: smoke}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: smoke}
spec:
  selector: {matchLabels: {app: smoke}}
  template:
    metadata: {labels: {app: smoke}}
    spec:
      nodeSelector: {smoke: linux}
      containers:
        - {name: pause, image: "registry.k8s.io/pause:3.10.1", volumeMounts: [{name: data, mountPath: /data}]}
      volumes: [{name: data, persistentVolumeClaim: {claimName: smoke}}]
---
apiVersion: v1
kind: Service
metadata: {name: smoke}
spec: {type: LoadBalancer, selector: {app: smoke}, ports: [{port: 80}]}
