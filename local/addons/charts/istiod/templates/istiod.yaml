{{- $image := print "docker.io/istio/pilot:" .Chart.Version }}
{{- include "server" (dict "name" "istiod" "image" $image "replicas" .Values.replicaCount "values" .Values) }}
