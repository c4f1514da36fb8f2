crds: {enabled: false}
installCRDs: false
replicaCount: 1
nodeSelector: {kubernetes.io/os: linux}
webhook: {replicaCount: 1}
cainjector: {enabled: true, replicaCount: 1}
