{{/* Packed among the templates of every chart. */}}

{{/* The command of a container whose work the local cloud's daemon does. It listens on no port. Takes the program's name. */}}
{{- define "idle" -}}
[sh, -c, 'trap exit TERM; sleep 2147483647 & wait', {{ . }}]
{{- end }}

{{/* The daemon sets this condition to False for a configuration on which the real program would exit. */}}
{{- define "gate" -}}
[{conditionType: local.azkctl.io/started}]
{{- end }}

{{/* Where a pod may run. Takes values with these keys. */}}
{{- define "placement" -}}
nodeSelector: {{ .nodeSelector | default dict | toJson }}
tolerations: {{ .tolerations | default list | toJson }}
affinity: {{ .affinity | default dict | toJson }}
{{- end }}

{{/* A Deployment of the registry's HTTP server. Takes name, image, replicas, and values for its placement and resources. */}}
{{- define "server" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .name }}}
spec:
  replicas: {{ .replicas }}
  selector: {matchLabels: {app.kubernetes.io/name: {{ .name }}}}
  template:
    metadata: {labels: {app.kubernetes.io/name: {{ .name }}}}
    spec:
      {{- include "placement" .values | nindent 6 }}
      terminationGracePeriodSeconds: 1
      containers:
        - name: {{ .name }}
          image: {{ .image | quote }}
          resources: {{ .values.resources | default dict | toJson }}
{{- end }}

{{/* A custom resource that takes any fields. Takes a list: group, version, scope, kind, plural. */}}
{{- define "kind" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: {{ index . 4 }}.{{ index . 0 }}}
spec:
  group: {{ index . 0 }}
  scope: {{ index . 2 }}
  names: {kind: {{ index . 3 }}, plural: {{ index . 4 }}}
  versions:
    - name: {{ index . 1 }}
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
{{- end }}
