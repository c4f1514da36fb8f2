#!/bin/bash
# Does in a machine what udev would, so that it has these data disks and no others: disks.sh [LUN:LOOP-NUMBER...]
set -euo pipefail
shopt -s nullglob
links=/dev/disk/azure/scsi1

for link in "$links"/lun*; do
  device=$(readlink -f "$link")
  [[ " $* " == *" ${link##*lun}:${device##*loop} "* ]] || rm -f "$link" "$device"
done
for disk; do
  mkdir -p $links
  device=loop${disk#*:}
  IFS=: read -r major minor <"/sys/block/$device/dev"
  [[ -b /dev/$device ]] || mknod -m 660 "/dev/$device" b "$major" "$minor"
  [[ -L $links/lun${disk%:*} ]] || ln -s "../../../$device" "$links/lun${disk%:*}"
done
