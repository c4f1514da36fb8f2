apiVersion: apps/v1
kind: Deployment
metadata: {name: tigera-operator, labels: {k8s-app: tigera-operator}}
spec:
  replicas: 1
  selector: {matchLabels: {name: tigera-operator}}
  template:
    metadata: {labels: {name: tigera-operator, k8s-app: tigera-operator}}
    spec:
      hostNetwork: true
      {{- include "placement" .Values | nindent 6 }}
      containers:
        - name: tigera-operator
          image: {{ with .Values.tigeraOperator }}{{ .registry }}/{{ .image }}:{{ .version }}{{ end }}
          command: {{ include "idle" "operator" }}

{{- /* These kinds are defined by the chart crd.projectcalico.org.v1, without which this one cannot be installed. */}}
{{- range $key, $kind := dict "installation" "Installation" "apiServer" "APIServer" "goldmane" "Goldmane" "whisker" "Whisker" }}
{{- with index $.Values $key }}{{ if .enabled }}
---
apiVersion: operator.tigera.io/v1
kind: {{ $kind }}
metadata: {name: default}
spec: {{ omit . "enabled" | toJson }}
{{- end }}{{ end }}
{{- end }}
