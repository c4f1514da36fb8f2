{{- include "tenant-operator" (list . "kamaji.clastix.io" 36) }}
