{{- $name := .Values.name | default .Release.Name }}
{{- $image := print "docker.io/istio/proxyv2:" .Chart.Version }}
{{- include "server" (dict "name" $name "image" $image "replicas" (.Values.replicaCount | default 1) "values" .Values) }}

{{- with .Values.service }}{{ if ne .type "None" }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}, annotations: {{ toJson .annotations }}}
spec:
  selector: {app.kubernetes.io/name: {{ $name }}}
  {{- range $key, $value := pick . "type" "ports" "loadBalancerIP" "loadBalancerSourceRanges" "externalTrafficPolicy" }}
  {{- if $value }}
  {{ $key }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
{{- end }}{{ end }}
