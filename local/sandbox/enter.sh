#!/bin/bash
# Runs a command as root in a machine: enter.sh CGROUP COMMAND..., in the machine's folder.
set -euo pipefail
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

pid=$(cat pid 2>/dev/null) || :
if ! grep -qs "/$1/" "/proc/${pid:-0}/cgroup"; then
  echo "error: the machine is not running" >&2
  exit 125
fi

# In the cgroups of its first process, the command sees its own cgroups as any process of the machine does.
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  echo $$ >"/sys/fs/cgroup$(sed -n 's/^0:://p' "/proc/$pid/cgroup")/cgroup.procs"
else
  while IFS=: read -r _ controller path; do
    controller=${controller#name=}
    path=/sys/fs/cgroup/${controller:-unified}$path
    [[ ! -d $path ]] || echo $$ >"$path/cgroup.procs"
  done <"/proc/$pid/cgroup"
fi
umask 022
exec nsenter --all --target "$pid" /usr/bin/env -i HOME=/root ${TERM:+"TERM=$TERM"} \
  "PATH=$PATH" setpriv --pdeathsig TERM -- "${@:2}"
