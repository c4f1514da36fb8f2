---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backupstoragelocations.velero.io}
spec:
  group: velero.io
  scope: Namespaced
  names: {kind: BackupStorageLocation, plural: backupstoragelocations}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [provider]
              properties: {provider: {type: string}}
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: volumesnapshotlocations.velero.io}
spec:
  group: velero.io
  scope: Namespaced
  names: {kind: VolumeSnapshotLocation, plural: volumesnapshotlocations}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [provider]
              properties: {provider: {type: string}}
              x-kubernetes-preserve-unknown-fields: true
