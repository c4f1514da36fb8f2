{{- include "server" (dict "name" .Release.Name "image" "docker.io/traefik:v3" "replicas" .Values.deployment.replicas "values" .Values) }}
{{- include "kind" (list "traefik.io" "v1alpha1" "Namespaced" "IngressRoute" "ingressroutes") }}
{{- include "kind" (list "traefik.io" "v1alpha1" "Namespaced" "Middleware" "middlewares") }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: {{ .Release.Name }}, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
spec: {controller: traefik.io/ingress-controller}

{{- with .Values.service }}{{ if .enabled }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $.Release.Name }}, annotations: {{ toJson .annotations }}}
spec:
  {{- toYaml .spec | nindent 2 }}
  selector: {app.kubernetes.io/name: {{ $.Release.Name }}}
  ports: [{name: web, port: 80}, {name: websecure, port: 443}]
{{- end }}{{ end }}
