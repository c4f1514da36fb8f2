# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Upgrades this machine's control plane, but not yet its kubelet. Prints the version.
#   SNAPSHOT  on the first machine, the file for etcd's snapshot; else "none"
#   and the settings of packages.sh
take_turn bootstrap
[[ $(kubeadm version -o short). == "v$KUBERNETES".* ]] || install_packages kubeadm
version=$(kubeadm version -o short)

# etcd's container can write only to its data folder.
take_snapshot() {
  retry own_etcdctl snapshot save /var/lib/etcd/snapshot.db
  install -d -m 700 "${SNAPSHOT%/*}"
  mv /var/lib/etcd/snapshot.db "$SNAPSHOT"
  say "etcd's snapshot is $SNAPSHOT"
}

if [[ $(cat "$state/upgraded" 2>/dev/null) != "$version" ]]; then
  say "kubeadm upgrade to $version"
  if [[ $SNAPSHOT == none ]]; then
    kubeadm upgrade node --patches /etc/kubernetes/patches
  else
    grep -q "kube-apiserver:$version\$" /etc/kubernetes/manifests/kube-apiserver.yaml || take_snapshot
    kubeadm upgrade apply "$version" --yes --patches /etc/kubernetes/patches
  fi
  echo "$version" >"$state/upgraded"
fi
echo "$version" >&3
