# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Makes the first control plane, and with it the cluster's certificate authority.
# Prints its version, and then the authority's certificate.
#   API_NAME, NOT_AFTER (a time), KUBEADM_FILE (in base64), and the settings of install.sh and guard.sh
take_turn bootstrap
if [[ ! -e $state/joined ]]; then
  # Azure may repeat a run command on a machine that has lost its disk, which would found a second cluster.
  (($(date +%s) < $(date --date "$NOT_AFTER" +%s))) || die "the order to found a cluster ended at $NOT_AFTER"
  unpack_kubeadm_file
  complete_installation
  guard_machine
  pin_installed_version
  map_api_name 127.0.0.1
  undo_failed_attempt
  say "kubeadm init"
  kubeadm init --config "$private/kubeadm.yaml" --skip-token-print
  touch "$state/joined"
fi
kubeadm version -o short >&3
cat /etc/kubernetes/pki/ca.crt >&3
