installation: {enabled: true, kubernetesProvider: "", controlPlaneReplicas: 2}
apiServer: {enabled: true}
goldmane: {enabled: true}
whisker: {enabled: true}
nodeSelector: {kubernetes.io/os: linux}
tolerations:
  - {effect: NoExecute, operator: Exists}
  - {effect: NoSchedule, operator: Exists}
tigeraOperator: {registry: quay.io, image: tigera/operator, version: v1.42.3}
