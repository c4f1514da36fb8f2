{{- $image := printf "%s:%s" .Values.image.azuredisk.repository .Values.image.azuredisk.tag }}
{{- if hasPrefix "/" $image }}{{ $image = print .Values.image.baseRepo $image }}{{ end }}
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.csi.azure.com}
spec: {attachRequired: true, podInfoOnMount: false, fsGroupPolicy: File}

{{- with .Values.controller }}
{{- $placement := pick . "nodeSelector" "tolerations" "affinity" }}
{{- if and .runOnControlPlane (not (contains "nodeSelectorTerms" (toJson .affinity))) }}
{{- $term := dict "matchExpressions" (list (dict "key" "node-role.kubernetes.io/control-plane" "operator" "Exists")) }}
{{- $required := dict "requiredDuringSchedulingIgnoredDuringExecution" (dict "nodeSelectorTerms" (list $term)) }}
{{- $_ := set $placement "affinity" (dict "nodeAffinity" $required) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .name }}}
spec:
  replicas: {{ .replicas }}
  selector: {matchLabels: {app: {{ .name }}}}
  template:
    metadata: {labels: {app: {{ .name }}, app.kubernetes.io/name: azuredisk-csi-driver}}
    spec:
      hostNetwork: {{ .hostNetwork }}
      priorityClassName: system-cluster-critical
      {{- include "placement" $placement | nindent 6 }}
      containers:
        - name: azuredisk
          image: {{ $image }}
          command: {{ include "idle" "azurediskplugin-controller" }}
          args:
            - "--cloud-config-secret-name={{ .cloudConfigSecretName }}"
            - "--cloud-config-secret-namespace={{ .cloudConfigSecretNamespace }}"
            - "--disable-avset-nodes={{ .disableAvailabilitySetNodes }}"
          # On the host's network this keeps two replicas off one node, as it does the real ones.
          ports: [{name: metrics, containerPort: {{ .metricsPort }}}]
{{- end }}

{{- with .Values.linux }}{{ if .enabled }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{ .dsName }}}
spec:
  selector: {matchLabels: {app: {{ .dsName }}}}
  template:
    metadata: {labels: {app: {{ .dsName }}, app.kubernetes.io/name: azuredisk-csi-driver}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      readinessGates: {{ include "gate" . }}
      {{- include "placement" . | nindent 6 }}
      containers:
        - name: azuredisk
          image: {{ $image }}
          command: {{ include "idle" "azurediskplugin-node" }}
          args:
            - "--reserved-data-disk-slot-num={{ $.Values.node.reservedDataDiskSlotNum }}"
            - "--volume-attach-limit={{ $.Values.driver.volumeAttachLimit }}"
{{- end }}{{ end }}
