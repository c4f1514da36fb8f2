{{- define "container" -}}
image: {{ .imageRepository }}/{{ .imageName }}:{{ .imageTag | default "v1.34.9" }}
resources:
  requests:
    cpu: {{ .containerResourceManagement.requestsCPU }}
    memory: {{ .containerResourceManagement.requestsMem }}
{{- end }}

{{- with .Values.cloudControllerManager }}{{ if .enabled }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: cloud-controller-manager, namespace: kube-system, labels: {component: cloud-controller-manager}}
spec:
  replicas: {{ .replicas }}
  selector: {matchLabels: {tier: control-plane, component: cloud-controller-manager}}
  template:
    metadata: {labels: {tier: control-plane, component: cloud-controller-manager}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {tier: control-plane, component: cloud-controller-manager}}
      containers:
        - name: cloud-controller-manager
          {{- include "container" . | nindent 10 }}
          command: {{ include "idle" "cloud-controller-manager" }}
          args:
            - "--allocate-node-cidrs={{ .allocateNodeCidrs }}"
            - "--cloud-config={{ .cloudConfig }}"
            - "--cluster-cidr={{ .clusterCIDR }}"
            - "--cluster-name={{ $.Values.infra.clusterName }}"
            - "--configure-cloud-routes={{ .configureCloudRoutes }}"
            {{- if hasKey . "cloudConfigSecretName" }}
            - "--cloud-config-secret-name={{ .cloudConfigSecretName }}"
            {{- end }}
            {{- if hasKey . "enableDynamicReloading" }}
            - "--enable-dynamic-reloading={{ .enableDynamicReloading }}"
            {{- end }}
{{- end }}{{ end }}

{{- with .Values.cloudNodeManager }}{{ if .enabled }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cloud-node-manager, namespace: kube-system, labels: {component: cloud-node-manager}}
spec:
  selector: {matchLabels: {k8s-app: cloud-node-manager}}
  template:
    metadata: {labels: {k8s-app: cloud-node-manager}}
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: CriticalAddonsOnly, operator: Exists}
        - {effect: NoExecute, operator: Exists}
        - {effect: NoSchedule, operator: Exists}
      containers:
        - name: cloud-node-manager
          {{- include "container" . | nindent 10 }}
          command: {{ include "idle" "cloud-node-manager" }}
{{- end }}{{ end }}
