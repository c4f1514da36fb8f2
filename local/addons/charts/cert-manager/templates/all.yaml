{{- $parts := dict "" .Values "-webhook" .Values.webhook }}
{{- if .Values.cainjector.enabled }}{{ $_ := set $parts "-cainjector" .Values.cainjector }}{{ end }}
{{- range $suffix, $values := $parts }}
{{- $image := printf "quay.io/jetstack/cert-manager%s:%s" ($suffix | default "-controller") $.Chart.Version }}
{{- include "server" (dict "name" (print $.Release.Name $suffix) "image" $image "replicas" .replicaCount "values" .) }}
{{- end }}

{{- if or .Values.crds.enabled .Values.installCRDs }}
{{- include "kind" (list "cert-manager.io" "v1" "Namespaced" "Certificate" "certificates") }}
{{- include "kind" (list "cert-manager.io" "v1" "Namespaced" "Issuer" "issuers") }}
{{- include "kind" (list "cert-manager.io" "v1" "Cluster" "ClusterIssuer" "clusterissuers") }}
{{- end }}
