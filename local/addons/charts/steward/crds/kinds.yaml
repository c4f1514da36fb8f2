apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tenantcontrolplanes.steward.butlerlabs.dev}
spec:
  group: steward.butlerlabs.dev
  scope: Namespaced
  names: {kind: TenantControlPlane, plural: tenantcontrolplanes, shortNames: [tcp]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      additionalPrinterColumns:
        - {name: Status, type: string, jsonPath: .status.kubernetesResources.version.status}
        - {name: Endpoint, type: string, jsonPath: .status.controlPlaneEndpoint}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: datastores.steward.butlerlabs.dev}
spec:
  group: steward.butlerlabs.dev
  scope: Cluster
  names: {kind: DataStore, plural: datastores}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
