deployment: {replicas: 1}
service:
  enabled: true
  annotations: {}
  spec: {type: LoadBalancer}
