{{- range $kind, $plural := dict "Installation" "installations" "APIServer" "apiservers" "Goldmane" "goldmanes" "Whisker" "whiskers" }}
{{- include "kind" (list "operator.tigera.io" "v1" "Cluster" $kind $plural) }}
{{- end }}
{{- include "kind" (list "crd.projectcalico.org" "v1" "Cluster" "FelixConfiguration" "felixconfigurations") }}
{{- include "kind" (list "crd.projectcalico.org" "v1" "Cluster" "GlobalNetworkPolicy" "globalnetworkpolicies") }}
