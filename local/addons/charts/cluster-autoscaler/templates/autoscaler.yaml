{{- /* Like the real chart, this one installs nothing until it is told how to find its groups. */}}
{{- with .Values }}{{ if .autoDiscovery.clusterName }}
{{- $name := print .cloudProvider "-cluster-autoscaler" }}
{{- $labels := dict "app.kubernetes.io/name" $name "app.kubernetes.io/instance" $.Release.Name | toJson }}
{{- $env := dict "ARM_SUBSCRIPTION_ID" .azureSubscriptionID "ARM_RESOURCE_GROUP" .azureResourceGroup "ARM_VM_TYPE" .azureVMType }}
{{- if .azureUseManagedIdentityExtension }}
{{- $_ := set $env "ARM_USE_MANAGED_IDENTITY_EXTENSION" "true" }}
{{- $_ := set $env "ARM_USER_ASSIGNED_IDENTITY_ID" .azureUserAssignedIdentityID }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .fullnameOverride | default (print $.Release.Name "-" $name) | trunc 63 }}}
spec:
  replicas: {{ .replicaCount }}
  strategy: {{ .updateStrategy | default dict | toJson }}
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      hostNetwork: {{ .hostNetwork }}
      priorityClassName: {{ .priorityClassName | quote }}
      {{- include "placement" . | nindent 6 }}
      containers:
        - name: {{ $name }}
          image: {{ .image.repository }}:{{ .image.tag }}
          command: {{ include "idle" "cluster-autoscaler" }}
          ports: [{containerPort: 8085}]
          args:
            - "--cloud-provider={{ .cloudProvider }}"
            - "--node-group-auto-discovery=label:cluster-autoscaler-enabled=true,cluster-autoscaler-name={{ .autoDiscovery.clusterName }}"
          env:
            {{- range $key, $value := merge $env .extraEnv }}
            - {name: {{ $key | quote }}, value: {{ $value | quote }}}
            {{- end }}
{{- end }}{{ end }}
