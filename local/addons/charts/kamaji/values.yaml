replicaCount: 1
image: {repository: clastix/kamaji}
resources: {requests: {cpu: 100m, memory: 20Mi}}
kamaji-etcd:
  deploy: true
  datastore: {enabled: true, name: default}
