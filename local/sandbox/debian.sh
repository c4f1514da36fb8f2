#!/bin/bash
# Fetches what the sandboxes need of Debian 12: debian.sh FOLDER. The only step that uses the network.
#
#   rootfs/    a machine as the marketplace gives it, without containerd or Kubernetes
#   packages/  what such a machine may install, uncompressed so that ten can do so at once
#   parts/     programs for the container images, the CNI package and the mirrors' server
set -euo pipefail
umask 022
cd "$1"

# This machine's first source of Debian 12. Without one, mmdebstrap takes its own.
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 2>/dev/null | grep -m1 /debian/) || :

installed=systemd-sysv,dbus,cloud-init,openssh-server,sudo,ca-certificates,curl,gpg,gpg-agent,openssl
installed+=,iproute2,iptables,kmod,procps,e2fsprogs,python3-grpcio
offered=(containerd runc conntrack libnetfilter-conntrack3 socat ethtool)
parts=(busybox-static containernetworking-plugins nginx)

mkdir downloads packages parts
# shellcheck disable=SC2016 # the hook's shell expands it
unshare --mount mmdebstrap --quiet --mode=root --variant=apt --include="$installed" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='cd downloads && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq -o APT::Sandbox::User=root download '"${offered[*]} ${parts[*]}" \
  bookworm rootfs ${mirror:+"$mirror"}

for name in "${parts[@]}"; do dpkg-deb --extract downloads/"$name"_*.deb parts; done
for name in "${offered[@]}"; do
  dpkg-deb --raw-extract downloads/"$name"_*.deb "downloads/$name"
  dpkg-deb -Znone --build "downloads/$name" "packages/$name.deb" >/dev/null
done
rm -r downloads

# Each machine makes its own, or has none.
: >rootfs/etc/machine-id
: >rootfs/etc/resolv.conf
rm -f rootfs/etc/ssh/ssh_host_* rootfs/etc/hostname rootfs/var/lib/dbus/machine-id
