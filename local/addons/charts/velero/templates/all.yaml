{{- $image := printf "%s:%s" .Values.image.repository .Values.image.tag }}
{{- include "server" (dict "name" .Release.Name "image" $image "replicas" 1 "values" .Values) }}

{{- /* As in the real chart, the default locations have no provider, and Kubernetes refuses them. */}}
{{- range .Values.backupsEnabled | ternary .Values.configuration.backupStorageLocation list }}
---
apiVersion: velero.io/v1
kind: BackupStorageLocation
metadata: {name: {{ .name | default "default" }}}
spec:
  provider: {{ .provider }}
  objectStorage: {bucket: {{ .bucket | quote }}}
  config: {{ .config | default dict | toJson }}
{{- end }}
{{- range .Values.snapshotsEnabled | ternary .Values.configuration.volumeSnapshotLocation list }}
---
apiVersion: velero.io/v1
kind: VolumeSnapshotLocation
metadata: {name: {{ .name | default "default" }}}
spec:
  provider: {{ .provider }}
  config: {{ .config | default dict | toJson }}
{{- end }}
