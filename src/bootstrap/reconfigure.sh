# shellcheck shell=bash disable=SC2154 # prelude.sh and plane_files.sh set the lower-case variables.
# Gives this control plane's programs new settings. If one does not start with them, all get their earlier ones again,
# and its log is shown. It takes the settings of plane_files.sh.
programs=(kube-apiserver kube-controller-manager kube-scheduler)
earlier=$state/earlier-settings
declare -A replaced=()

manifest_hash() { sha256sum <"/etc/kubernetes/manifests/$1.yaml"; }

# What a script that was cut short has kept is older, and is known to work.
keep_settings() {
  [[ ! -e $earlier.tar ]] || return 0
  (cd /etc/kubernetes && umask 077 && tar -cf "$earlier.new" --ignore-failed-read azkctl files patches manifests/kube-*.yaml pki/apiserver.{crt,key})
  mv "$earlier.new" "$earlier.tar"
}

bring_back_settings() {
  clear_plane_files
  rm -f /etc/kubernetes/patches/kube-*-azkctl+merge.json
  tar -xf "$earlier.tar" -C /etc/kubernetes
}

write_settings() {
  place_plane_files
  complete_plane_files
  kubeadm_file_for "$1"
  rm -f /etc/kubernetes/pki/apiserver.{crt,key}
  kubeadm init phase certs apiserver --config "$private/kubeadm.yaml"
  kubeadm init phase control-plane all --config "$private/kubeadm.yaml"
}

# As the load balancer and the kubelet ask: from outside, and as nobody.
passes_probe() {
  python3 -I -c 'import http.client, ssl, sys
server = http.client.HTTPSConnection(sys.argv[1], 6443, timeout=5, context=ssl._create_unverified_context())
server.request("GET", "/readyz")
sys.exit(server.getresponse().status != 200)' "$(node_address)"
}

# It has failed once it has been started three times. A manifest that differs only in its form restarts nothing.
await_program() { # NAME
  local start=$SECONDS steady=0 id last=
  containers_of "$1" >"$private/known"
  : >"$private/started"
  while ((SECONDS - start < 300)); do
    containers_of "$1" | grep -vxFf "$private/known" >>"$private/started"
    (($(sort -u "$private/started" | wc -l) < 3)) || return 1
    if id=$(running_container "$1") && { [[ $id != "${replaced[$1]:-}" ]] || ((SECONDS - start > 150)); }; then
      [[ $id == "$last" ]] && ((++steady)) || steady=0
      last=$id
      if [[ $1 == kube-apiserver ]]; then passes_probe &>/dev/null && api_is_ready &>/dev/null; else ((steady >= 5)); fi && return
    fi
    sleep 1
  done
  return 1
}

set_back() { # CAUSE [LOG]
  local outcome='the earlier settings are back' deadline=$((SECONDS + 300))
  bring_back_settings
  until api_is_ready &>/dev/null; do
    ((SECONDS < deadline)) || { outcome+=', but the API server does not answer' && break; }
    sleep 1
  done
  rm "$earlier.tar"
  printf '%s\n' "${2:-}"
  die "$1; $outcome"
}

take_turn bootstrap
[[ -e $state/joined ]] || die "this machine is not a control plane yet"
version=$(api_version)
declare -A before=()
for name in "${programs[@]}"; do
  before[$name]=$(manifest_hash "$name")
  replaced[$name]=$(running_container "$name") || true
done
keep_settings

set +e
(
  set -e
  write_settings "$version"
)
written=$?
set -e
((written == 0)) || set_back "kubeadm does not take the new settings"

for name in "${programs[@]}"; do
  [[ $(manifest_hash "$name") != "${before[$name]}" ]] || replaced[$name]=
done
for name in "${programs[@]}"; do
  await_program "$name" || set_back "$name does not start with the new settings" "$(last_words "$name")"
done
rm "$earlier.tar"
