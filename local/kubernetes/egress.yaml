# The API server would dial nodes, pods, Services and webhooks, at addresses that may be real hosts on this machine's
# network. This sends all such connections to a proxy that only a tenant has, and that leads only to sandboxes.
# https://kubernetes.io/docs/tasks/extend-kubernetes/setup-konnectivity/
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection:
      proxyProtocol: HTTPConnect
      transport: {uds: {udsName: the-local-cloud-runs-no-containers}}
  - name: controlplane
    connection:
      proxyProtocol: HTTPConnect
      transport: {uds: {udsName: the-local-cloud-runs-no-containers}}
