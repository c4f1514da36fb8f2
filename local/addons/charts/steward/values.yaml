replicaCount: 1
image: {repository: ghcr.io/butlerdotdev/steward}
resources: {requests: {cpu: 100m, memory: 128Mi}}
steward-etcd:
  deploy: true
  datastore: {enabled: true, name: default}
