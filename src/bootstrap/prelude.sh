#!/bin/bash
# Opens each of azkctl's scripts. They run as root, take their settings from the environment, and are safe to run twice.
set -euo pipefail
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root

state=/var/lib/azkctl
log=/var/log/azkctl.log
mkdir -p "$state" /etc/kubernetes/patches

# Azure keeps only the last 4 KB of a script's output. So results go to descriptor 3, everything else to the log, and
# a failure ends with the log's last lines.
exec 3>&1 4>&2 >>"$log" 2>&1
private=$(mktemp -d -p /run azkctl.XXXXXX)
finish() {
  local status=$?
  rm -rf "$private"
  ((status == 0)) || tail -n 25 "$log" | tail -c 3000 >&4
}
trap finish EXIT

say() { printf '%s %s\n' "$(date -u +%FT%TZ)" "$*"; }
die() { say "$*" && exit 1; }

node_name() { hostname | tr '[:upper:]' '[:lower:]'; }

# kubeadm takes the address of the default route. This only looks that up.
node_address() { ip -oneline route get 192.0.2.1 | grep -oP 'src \K\S+'; }

retry() { # COMMAND...
  local pause
  for pause in 2 5 10 20 30; do
    "$@" && return
    sleep "$pause"
  done
  "$@"
}

# Azure reports a VM as made before cloud-init has run, so a script may come early, or beside another.
take_turn() { # NAME
  exec 9>"$state/$1.lock"
  flock 9
}

# The API's name is in no DNS zone. A machine behind an internal load balancer cannot reach itself through it, so a
# control plane maps the name to itself.
map_api_name() { # ADDRESS
  { grep -v '# azkctl$' /etc/hosts || true; } >"$private/hosts"
  echo "$1 $API_NAME # azkctl" >>"$private/hosts"
  cat "$private/hosts" >/etc/hosts
}

through_proxy() { # COMMAND...
  local variables=()
  [[ ! -e /etc/azkctl/proxy.env ]] || mapfile -t variables </etc/azkctl/proxy.env
  env "${variables[@]}" "$@"
}

# Prints the path of each that differed, before it is written.
write_files() { # PATH:MODE:BASE64,...
  local path mode content
  while IFS=: read -r path mode content; do
    [[ -n $path ]] || continue
    base64 -d <<<"$content" >"$private/file"
    ! cmp --silent "$private/file" "$path" || continue
    echo "$path"
    install -D -m "$mode" "$private/file" "$path.new"
    mv "$path.new" "$path"
  done < <(tr , '\n' <<<"$1")
}

# Into memory, as it may hold a token or a key.
unpack_kubeadm_file() {
  base64 -d <<<"$KUBEADM_FILE" >"$private/kubeadm.yaml"
  unset KUBEADM_FILE
}

# kubeadm cannot go on from where an earlier run failed.
undo_failed_attempt() {
  if [[ -e $state/attempted ]]; then kubeadm reset --force; fi
  touch "$state/attempted"
}
