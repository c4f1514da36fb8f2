# Nothing answers here. The daemon lets requests pass once the real operator would run, which takes its DataStore.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: steward-validating-webhook-configuration
  labels: {local.azkctl.io/role: {{ (index .Values "steward-etcd").deploy | ternary "webhook-with-datastore" "webhook" }}}
webhooks:
  - name: vdatastore.kb.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig: {service: {name: steward-webhook-service, namespace: {{ .Release.Namespace }}}}
    rules:
      - {apiGroups: [steward.butlerlabs.dev], apiVersions: [v1alpha1], resources: [datastores], operations: [CREATE, UPDATE]}
