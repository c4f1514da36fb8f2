{{- range $kind, $plural := dict "Gateway" "gateways" "VirtualService" "virtualservices" "DestinationRule" "destinationrules" }}
{{- include "kind" (list "networking.istio.io" "v1" "Namespaced" $kind $plural) }}
{{- end }}
{{- include "kind" (list "security.istio.io" "v1" "Namespaced" "PeerAuthentication" "peerauthentications") }}
