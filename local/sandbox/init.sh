#!/bin/bash
# A machine's first process. It does what firmware, DHCP and a kernel of its own would, and then becomes systemd:
# init.sh ADDRESS/PREFIX GATEWAY [LUN:LOOP-NUMBER...]
#
# Whatever only a sandbox needs is here or in the images, and never in azkctl's own scripts.
set -euo pipefail
here=/usr/lib/sandbox

put() { mkdir -p "${1%/*}" && cat >"$1"; } # PATH <CONTENT

kernel() {
  local pair tree
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,rw /proc/sys/net
  # The kubelet insists on these. They are the host's, so it is shown plain files that hold what it wants.
  for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    put "/run/sandbox/${pair%=*}" <<<"${pair#*=}"
    mount --bind "/run/sandbox/${pair%=*}" "/proc/sys/${pair%=*}"
  done
  put /run/sandbox/swaps <<<"$(head -n 1 /proc/swaps)"
  mount --bind /run/sandbox/swaps /proc/swaps
  # nspawn mounts the v1 controllers read-only. They show only this machine's subtree.
  for tree in $(findmnt -nl -t cgroup -o TARGET); do mount -o remount,bind,rw "$tree"; done
  ln -s /dev/null /dev/kmsg
  # Zeroing a new file system's tables would take gigabytes of the host's disk.
  grep -q prezeroed /etc/mke2fs.conf || sed -i '/ext4 = {/a options = assume_storage_prezeroed=1' /etc/mke2fs.conf
  # The host has loaded these.
  printf 'install %s /bin/true\n' overlay br_netfilter vxlan | put /etc/modprobe.d/sandbox.conf
}

network() { # ADDRESS/PREFIX GATEWAY
  ip -batch - <<IP
address add $1 dev eth0
link set eth0 up
route add default via $2
IP
}

# Any other data source would probe the metadata address.
provisioning() {
  put /var/lib/cloud/seed/nocloud/user-data <$here/state/user-data
  put /var/lib/cloud/seed/nocloud/meta-data <$here/state/meta-data
  put /etc/cloud/cloud.cfg.d/90-admin.cfg <$here/state/admin.cfg
  put /etc/cloud/cloud.cfg.d/99-sandbox.cfg <<'YAML'
datasource_list: [NoCloud]
network: {config: disabled}
locale: false
growpart: {mode: "off"}
resize_rootfs: false
ssh_genkeytypes: [ed25519]
apt: {preserve_sources_list: true}
YAML
  # Azure's agent starts here too, and does not wait for cloud-init's last stage.
  put /etc/systemd/system/sandbox-booted.service <<UNIT
[Unit]
After=cloud-init.service cloud-init-network.service ssh.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=touch $here/state/booted
ExecStop=rm $here/state/booted
UNIT
  ln -sf ../sandbox-booted.service /etc/systemd/system/multi-user.target.wants/
  for unit in apt-daily.timer apt-daily-upgrade.timer e2scrub_all.timer e2scrub_reap.service fstrim.timer \
    dpkg-db-backup.timer console-getty.service systemd-networkd.service systemd-networkd-wait-online.service; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
  done
}

kubernetes() {
  # Without CAP_SYS_RESOURCE no OOM score can be lowered, and runc treats that as fatal.
  put /etc/systemd/system/containerd.service.d/sandbox.conf <<'UNIT'
[Unit]
Before=kubelet.service
[Service]
ExecStartPre=sh -c 'containerd config dump | sed -e /^imports/d -e "/restrict_oom_score_adj/s/false/true/" >/run/containerd.toml'
ExecStart=
ExecStart=/usr/bin/containerd --config /run/containerd.toml
UNIT
  # etcd 3.4 has no /livez and /readyz.
  put /etc/kubernetes/patches/etcd-sandbox.yaml <<'YAML'
spec:
  containers:
    - name: etcd
      startupProbe: {httpGet: {path: /health}}
      livenessProbe: {httpGet: {path: /health}}
      readinessProbe: {httpGet: {path: /health}}
YAML
  # The disk is the host's.
  put /etc/kubernetes/patches/kubeletconfiguration-sandbox.yaml <<'YAML'
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi, nodefs.available: 200Mi, imagefs.available: 200Mi}
YAML
}

kernel
network "$1" "$2"
provisioning
kubernetes
# In a container systemd ignores the devices in /etc/fstab.
bash $here/disks.sh "${@:3}"
mount -a || :
# Since 256, systemd stays on a host's cgroup v1 only if it is told twice.
[[ ! -d /sys/fs/cgroup/memory ]] || exec /lib/systemd/systemd systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1
exec /lib/systemd/systemd
