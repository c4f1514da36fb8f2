# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Renews this control plane's certificates if the API server's has few days left, and then prints that one.
#   DAYS
certificate=/etc/kubernetes/pki/apiserver.crt
take_turn bootstrap
[[ -e $state/joined ]] || exit 0
if [[ -e $state/renewing ]] || ! openssl x509 -in $certificate -noout -checkend $((DAYS * 86400)); then
  api_is_ready && worked=yes || worked=no
  touch "$state/renewing"
  say "renewing the certificates"
  kubeadm certs renew all
  # The kubelet starts them again. etcd reads its certificates anew for each connection, so it keeps running.
  for name in kube-apiserver kube-controller-manager kube-scheduler; do
    if container=$(running_container $name); then ctr --namespace k8s.io tasks kill --signal KILL "$container"; fi
  done
  # With every certificate expired, etcd has no majority until the next machine has had its turn.
  retry api_is_ready || [[ $worked == no ]] || die "the API server has not come back"
  rm "$state/renewing"
fi
cat $certificate >&3
