apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {kubernetes.azure.com/agentpool: web}
      containers:
        - {name: web, image: nginx, resources: {requests: {cpu: "1", memory: 1Gi}}}
