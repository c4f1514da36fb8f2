#!/bin/bash
# disk_plugin.sh start ARGUMENT...  runs the program on the input as this node's disk plugin, in place of any other
# disk_plugin.sh stop
set -euo pipefail
unit=azuredisk-plugin
registration=/var/lib/kubelet/plugins_registry/disk.csi.azure.com-reg.sock

if systemctl is-active --quiet "$unit"; then systemctl stop "$unit"; fi
rm -f "$registration"
[[ $1 == start ]] || exit 0

cat >"/run/$unit.py"
systemd-run --quiet --collect --unit "$unit" --service-type notify --property TimeoutStartSec=60 \
  /usr/bin/python3 "/run/$unit.py" "$registration" "${@:2}"
