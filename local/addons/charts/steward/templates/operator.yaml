{{- include "tenant-operator" (list . "steward.butlerlabs.dev" 35) }}
