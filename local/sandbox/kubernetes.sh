#!/bin/bash
# Packs Kubernetes from its programs: kubernetes.sh FOLDER DEBIAN-FOLDER PROGRAM...
# A program that is named a second time is of another version, which the mirrors then serve too.
#
#   www/       what the mirrors serve: Debian's packages, Kubernetes' packages and a registry
#   tls.*      their certificate
#   trust/     the layer that makes a machine use and trust them
#   gallery/   the layer of a gallery image, in which the packages are installed
set -euo pipefail
umask 022
cd "$1"
debian=$2
declare -A program other=()
for path in "${@:3}"; do
  if [[ -v program[${path##*/}] ]]; then other[${path##*/}]=$path; else program[${path##*/}]=$path; fi
done

readonly address=192.0.2.10
architecture=$(dpkg --print-architecture)

put() { install -D -m "${2:-644}" /dev/stdin "$1"; } # PATH [MODE] <CONTENT

# Runs a command in a machine's file system, with this folder as its /mnt and its changes going to UPPER.
within() { # UPPER COMMAND...
  mkdir -p "$1" scratch/{work,root}
  ln -sfn "$debian/rootfs" scratch/lower
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --pid --fork sh -ec '
    mount -t overlay overlay -o "lowerdir=scratch/lower,upperdir=$1,workdir=scratch/work" scratch/root
    mount --bind . scratch/root/mnt
    shift
    exec chroot scratch/root env -C /mnt "$@"' sh "$@"
}

certificates() {
  local make=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7300)
  within scratch/upper "${make[@]}" -subj '/CN=azkctl local mirrors' -keyout scratch/ca.key -out scratch/ca.crt \
    -addext keyUsage=critical,keyCertSign # As public authorities have it. Python 3.13 refuses one without.
  within scratch/upper "${make[@]}" -subj "/CN=$address" -CA scratch/ca.crt -CAkey scratch/ca.key -keyout tls.key \
    -out tls.crt -addext "subjectAltName=IP:$address" -addext basicConstraints=CA:FALSE
  put trust/usr/local/share/ca-certificates/mirrors.crt <scratch/ca.crt
  cat "$debian/rootfs/etc/ssl/certs/ca-certificates.crt" scratch/ca.crt | put trust/etc/ssl/certs/ca-certificates.crt
}

gpg() { within scratch/upper gpg --quiet --batch --passphrase '' --homedir /root/keys "$@"; }

# One key, as it was before and after its end was put off.
signing_key() {
  within scratch/upper mkdir -m 700 /root/keys
  gpg --faked-system-time 20240101T000000 --quick-generate-key 'azkctl local mirror' ed25519 sign 1y
  gpg --armor --export >scratch/expired.key
  gpg --quick-set-expire "$(gpg --list-keys --with-colons | awk -F: '$1 == "fpr" { print $10 }')" never
  gpg --armor --export >scratch/extended.key
}

# Makes a flat, signed repository of the packages in a folder.
repository() { # FOLDER
  local file
  for file in "$1"/*.deb; do
    dpkg-deb --field "$file"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "${file##*/}" "$(stat -c %s "$file")" "$(digest "$file")"
  done >"$1/Packages"
  printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru -d yesterday)" "$(digest "$1/Packages")" \
    "$(stat -c %s "$1/Packages")" >"$1/Release"
  gpg --clearsign <"$1/Release" >"$1/InRelease"
}
digest() { sha256sum <"$1" | cut -c-64; }

# Packs scratch/tree as a package.
package() { # NAME VERSION [DEPENDS]
  put scratch/tree/DEBIAN/control <<CONTROL
Package: $1
Version: $2-1.1
Architecture: $architecture
Maintainer: azkctl local cloud
Description: $1${3:+
Depends: $3}
CONTROL
  dpkg-deb -Znone --build scratch/tree "$flat/$1.deb" >/dev/null
  rm -r scratch/tree
}

# The units and dependencies follow pkgs.k8s.io's (kubernetes/release, cmd/krel/templates).
packages() {
  version=$("${program[kubeadm]}" version -o short)
  flat=www/core:/stable:/${version%.*}/deb
  mkdir -p "$flat"
  install -D -t scratch/tree/opt/cni/bin "$debian"/parts/usr/lib/cni/{bridge,host-local,loopback,portmap,ptp}
  package kubernetes-cni 1.1.1
  install -D -t scratch/tree/usr/bin "${program[kubectl]}"
  package kubectl "${version#v}"

  install -D -t scratch/tree/usr/bin "${program[kubelet]}"
  mkdir -p scratch/tree/etc/kubernetes/manifests
  put scratch/tree/etc/default/kubelet <<<'KUBELET_EXTRA_ARGS='
  put scratch/tree/lib/systemd/system/kubelet.service <<'UNIT'
[Unit]
Description=kubelet: The Kubernetes Node Agent
Wants=network-online.target
After=network-online.target
[Service]
ExecStart=/usr/bin/kubelet
Restart=always
StartLimitInterval=0
RestartSec=10
[Install]
WantedBy=multi-user.target
UNIT
  put scratch/tree/DEBIAN/postinst 755 <<<$'#!/bin/sh\nsystemctl preset kubelet.service'
  package kubelet "${version#v}" 'iptables, kubernetes-cni, mount, util-linux'

  install -D -t scratch/tree/usr/bin "${program[kubeadm]}"
  put scratch/tree/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf <<'UNIT'
[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf"
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
UNIT
  package kubeadm "${version#v}"
  repository "$flat"
  # As at pkgs.k8s.io, a minor that is out of support serves the key that has expired.
  cp scratch/expired.key "$flat/Release.key"
  put www/core:/stable:/v1.36/deb/Release.key <scratch/extended.key
}

debian_packages() {
  mkdir -p www/debian
  cp "$debian"/packages/*.deb www/debian
  repository www/debian
  put trust/etc/apt/trusted.gpg.d/mirror.asc <scratch/extended.key
  put trust/etc/apt/sources.list <<<"deb http://$address/debian ./"
}

# Stores its input in the registry, and prints a descriptor of it.
blob() { # MEDIA-TYPE
  local sum
  cat >scratch/blob
  sum=$(digest scratch/blob)
  printf '{"mediaType":"application/vnd.oci.image.%s","size":%s,"digest":"sha256:%s"}' \
    "$1" "$(stat -c %s scratch/blob)" "$sum"
  mv scratch/blob "www/blobs/sha256:$sum"
}

# Packs scratch/tree, with busybox, as an image. Its entry point is a line of shell that ignores any arguments.
image() { # NAME TAG [LINE]
  local layer sum config manifest applet
  install -D -t scratch/tree/bin "$debian/parts/bin/busybox"
  for applet in $(scratch/tree/bin/busybox --list | grep -vx busybox); do ln -s busybox "scratch/tree/bin/$applet"; done
  mkdir -m 1777 scratch/tree/tmp
  layer=$(tar -C scratch/tree -c . | blob layer.v1.tar)
  sum=${layer##*\"digest\":}
  config=$(blob config.v1+json <<<'{"os":"linux","architecture":"'"$architecture"'",
    "config":{"Env":["PATH=/usr/local/bin:/usr/sbin:/bin"],"Entrypoint":["/bin/sh","-c","'"${3:-}"'"]},
    "rootfs":{"type":"layers","diff_ids":['"${sum%\}}"']}}')
  manifest='{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json",
    "config":'"$config"',"layers":['"$layer"']}'
  blob manifest.v1+json <<<"$manifest" >/dev/null
  put "www/manifests/$1/$2" <<<"$manifest"
  rm -r scratch/tree
}

# ldd calls conda-forge's Go programs static, yet they need the ELF loader.
add() { # PROGRAM FOLDER
  install -D -t "scratch/tree/$2" "${program[$1]}"
  chroot "$debian/rootfs" sh -c 'tar -ch lib*/ld-linux* lib/*/libc.so.6 lib/*/libpthread.so.0' | tar -x -C scratch/tree
}

kubernetes_images() {
  local name
  mkdir -p www/blobs
  for name in kube-{apiserver,controller-manager,scheduler}; do
    add "$name" usr/local/bin
    image "$name" "$version"
  done

  # kube-proxy would resize the host's conntrack table. It runs iptables, which loads its extensions.
  add kube-proxy opt
  put scratch/tree/usr/local/bin/kube-proxy 755 <<'SH'
#!/bin/sh -e
sed 's/maxPerCore: .*/maxPerCore: 0/' /var/lib/kube-proxy/config.conf >/tmp/config.conf
exec /opt/kube-proxy "$@" --config=/tmp/config.conf
SH
  # shellcheck disable=SC2016 # the inner shell expands it
  chroot "$debian/rootfs" sh -c 'tar -ch /usr/sbin/ip*tables /usr/sbin/ip*tables-save /usr/sbin/ip*tables-restore \
    /usr/lib/*/xtables $(ldd /usr/sbin/iptables /usr/lib/*/xtables/* | grep -o "/lib[^ ]* " | sort -u)' \
    2>/dev/null | tar -x -C scratch/tree
  image kube-proxy "$version"
}

other_images() {
  local name until_stopped='trap exit TERM; sleep 2147483647 & wait'
  # kubeadm writes flags for a newer etcd than conda-forge has. A machine's writes outlive it without fsync, and
  # members that share a few cores must be slow to give up on each other.
  add etcd opt
  add etcdctl usr/local/bin
  # The etcdctl of 3.5 has etcdutl's commands for snapshots.
  install "$debian/parts/opt/etcdutl" scratch/tree/usr/local/bin
  put scratch/tree/usr/local/bin/etcd 755 <<'SH'
#!/bin/sh
for flag; do
  shift
  case $flag in
    --feature-gates=InitialCorruptCheck=true) flag=--experimental-initial-corrupt-check=true ;;
    --watch-progress-notify-interval=*) flag=--experimental-${flag#--} ;;
  esac
  set -- "$@" "$flag"
done
exec /opt/etcd --unsafe-no-fsync --heartbeat-interval=250 --election-timeout=2500 "$@"
SH
  image etcd any

  image pause any "[ \$0 = -v ] && exit; $until_stopped" # kubeadm's health check asks for its version.
  for name in health ready; do put "scratch/tree/www/$name" <<<OK; done
  image coredns/coredns any "httpd -p 8080 -h /www; httpd -p 8181 -h /www; $until_stopped"
  mkdir -p scratch/tree/www
  ln -s /etc/hostname scratch/tree/www/index.html
  image other any "httpd -p 80 -h /www; $until_stopped"
}

# Set up as kubernetes-sigs/image-builder sets up its images.
gallery() {
  within gallery dpkg --install www/debian/{containerd,runc}.deb "$flat"/*.deb >/dev/null
  put gallery/etc/containerd/config.toml <<'TOML'
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.k8s.io/pause:3.10.1"
registry.config_path = "/etc/containerd/certs.d"
cni.bin_dir = "/opt/cni/bin"
containerd.runtimes.runc = { runtime_type = "io.containerd.runc.v2", options = { SystemdCgroup = true } }
TOML
}

certificates
signing_key
debian_packages
packages
kubernetes_images
other_images
gallery
if ((${#other[@]} > 0)); then
  for name in "${!other[@]}"; do program[$name]=${other[$name]}; done
  packages
  kubernetes_images
fi
rm -r scratch
