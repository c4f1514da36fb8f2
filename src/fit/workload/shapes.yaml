# The keys of the types that bear on scheduling, as of Kubernetes 1.35. kubectl refuses any other, and a key that is
# misspelt or wrongly indented would change the answer without a word.
workload: apiVersion kind metadata spec status
metadata: annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName generation
  labels managedFields name namespace ownerReferences resourceVersion selfLink uid
template: metadata spec
Deployment: minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit selector strategy template
ReplicaSet: minReadySeconds replicas selector template
ReplicationController: minReadySeconds replicas selector template
StatefulSet: minReadySeconds ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy replicas
  revisionHistoryLimit selector serviceName template updateStrategy volumeClaimTemplates
DaemonSet: minReadySeconds revisionHistoryLimit selector template updateStrategy
Job: activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy manualSelector
  maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector successPolicy suspend template
  ttlSecondsAfterFinished
CronJob: concurrencyPolicy failedJobsHistoryLimit jobTemplate schedule startingDeadlineSeconds
  successfulJobsHistoryLimit suspend timeZone
pod: activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy enableServiceLinks
  ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname hostnameOverride imagePullSecrets
  initContainers nodeName nodeSelector os overhead preemptionPolicy priority priorityClassName readinessGates
  resourceClaims resources restartPolicy runtimeClassName schedulerName schedulingGates securityContext serviceAccount
  serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations
  topologySpreadConstraints volumes workloadRef
container: args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe resizePolicy
  resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath
  terminationMessagePolicy tty volumeDevices volumeMounts workingDir
resources: claims limits requests
port: containerPort hostIP hostPort name protocol
toleration: effect key operator tolerationSeconds value
affinity: nodeAffinity podAffinity podAntiAffinity
affinityKind: preferredDuringSchedulingIgnoredDuringExecution requiredDuringSchedulingIgnoredDuringExecution
nodeSelector: nodeSelectorTerms
nodeTerm: matchExpressions matchFields
nodePreference: preference weight
podTerm: labelSelector matchLabelKeys mismatchLabelKeys namespaceSelector namespaces topologyKey
podPreference: podAffinityTerm weight
labelSelector: matchExpressions matchLabels
requirement: key operator values
spread: labelSelector matchLabelKeys maxSkew minDomains nodeAffinityPolicy nodeTaintsPolicy topologyKey
  whenUnsatisfiable
claim: accessModes dataSource dataSourceRef resources selector storageClassName volumeAttributesClassName volumeMode
  volumeName
limit: default defaultRequest max maxLimitRequestRatio min type
HorizontalPodAutoscaler: behavior maxReplicas metrics minReplicas scaleTargetRef targetCPUUtilizationPercentage
PodDisruptionBudget: maxUnavailable minAvailable selector unhealthyPodEvictionPolicy
