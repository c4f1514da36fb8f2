#!/bin/bash
# Runs a machine until it stops or until standard input ends, which it does when the daemon does, however that is:
# boot.sh CGROUP ARGUMENT-OF-INIT..., in the machine's folder and network namespace.
#
# Its mounts go with its last process. This script outlives it to remove its cgroups.
set -euo pipefail
umask 022
cgroup=$1

# A cgroup in each hierarchy, with the unified one last. Below our own keeps our limits, but with cgroup v2 alone a
# cgroup that holds processes cannot hand controllers down.
trees=()
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  trees=("/sys/fs/cgroup/$cgroup")
  for controller in cpu cpuset io memory pids; do
    echo "+$controller" 2>/dev/null >/sys/fs/cgroup/cgroup.subtree_control || :
  done
else
  while IFS=: read -r _ controller path; do
    controller=${controller#name=}
    path=/sys/fs/cgroup/${controller:-unified}${path%/}
    [[ ! -d $path ]] || trees+=("$path/$cgroup")
  done </proc/self/cgroup
fi

clean_up() {
  local tries
  rm -f pid state/booted
  [[ ! -d ${trees[-1]} ]] || echo 1 >"${trees[-1]}/cgroup.kill"
  for ((tries = 0; tries < 300; ++tries)); do
    find "${trees[@]}" -depth -type d -delete 2>/dev/null || :
    [[ $(ls -d "${trees[@]}" 2>/dev/null) ]] || return 0
    sleep 0.1
  done
  echo "cannot remove the cgroup $cgroup" >&2
}

start() { # ARGUMENT-OF-INIT...
  local tree
  for tree in "${trees[@]}"; do
    mkdir "$tree"
    if [[ -f $tree/tasks && -f $tree/cpuset.mems ]]; then # A new v1 cpuset is empty and admits no process.
      cat "$tree/../cpuset.cpus" >"$tree/cpuset.cpus"
      cat "$tree/../cpuset.mems" >"$tree/cpuset.mems"
    fi
    echo $BASHPID >"$tree/cgroup.procs"
  done
  # nspawn leaves state in /run, so it gets its own. /var/lib is no overlay, as containerd's overlays cannot lie on one.
  # A volatile overlay never waits for the disk. nspawn's system call filter would block runc's keyring calls.
  # shellcheck disable=SC2016 # the inner shell expands them
  exec unshare --mount sh -ec '
    mount -n -t tmpfs tmpfs /run
    rm -rf work
    mkdir -p upper work root
    mount -t overlay overlay -o "volatile,lowerdir=$(cat layers),upperdir=upper,workdir=work" root
    [ -d lib ] || { cp -aT root/var/lib lib.new && mv lib.new lib; }
    mount --bind lib root/var/lib
    mkdir -p root/usr/lib/sandbox/state
    mount --bind -o ro guest root/usr/lib/sandbox
    mount --bind state root/usr/lib/sandbox/state
    exec systemd-nspawn --quiet --directory=root --machine=sandbox --register=no --keep-unit --console=pipe \
      --link-journal=no --resolv-conf=off --timezone=off --capability=CAP_NET_ADMIN --system-call-filter=@keyring \
      bash /usr/lib/sandbox/init.sh "$@"' sh "$@"
}

clean_up
start "${@:2}" </dev/null &
machine=$!
trap 'kill -KILL $machine 2>/dev/null || :; clean_up' EXIT

pause=0.05
while kill -0 $machine 2>/dev/null; do
  if [[ ! -e pid ]] && read -r pid 2>/dev/null <"${trees[-1]}/payload/init.scope/cgroup.procs"; then
    echo "$pid" >pid
    pause=0.5
  fi
  read -r -t $pause || (($? > 128)) || break
done
