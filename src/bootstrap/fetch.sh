# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Fetches a backup and makes a new etcd's data of it, beside whatever runs here. Prints the backup's authority.
#   BACKUP  as AUTHORITY/NAME
#   and the settings of install.sh
take_turn bootstrap
complete_installation
folder=$state/restore
rm -rf "$folder"
install -d -m 700 "$folder"
say "fetching $BACKUP"
through_proxy python3 -I /opt/azkctl/backups.py download "${BACKUP%/*}" "${BACKUP#*/}" "$folder/backup.tar.gz"
tar -xzf "$folder/backup.tar.gz" -C "$folder" || die "the backup is damaged: it cannot be unpacked"
rm "$folder/backup.tar.gz"

{ cat "$folder/azkctl/kubeadm.yaml" && echo "kubernetesVersion: $(kubeadm version -o short)"; } >"$private/kubeadm.yaml"
image=$(kubeadm config images list --config "$private/kubeadm.yaml" | grep /etcd:)
pull_image() { ctr --namespace k8s.io images list --quiet | grep -xF "$image" || retry kubeadm config images pull --config "$private/kubeadm.yaml"; }
in_image() {
  ctr --namespace k8s.io run --rm --mount "type=bind,src=$folder,dst=/restore,options=rbind:rw" "$image" \
    "azkctl-$RANDOM$RANDOM" "$@" </dev/null
}
pull_image

# Kubernetes' earlier images lack etcdutl: github.com/kubernetes/kubernetes/pull/134251. In 3.5, etcdctl does the same.
tool=etcdutl
if ! in_image etcdutl version; then
  if [[ $image == *:3.5.* ]]; then
    tool=etcdctl
  else
    image=${image%:*}:3.6.5-0
    cat >"$private/kubeadm.yaml" <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short)
etcd: {local: {imageRepository: "${image%/etcd:*}", imageTag: 3.6.5-0}}
YAML
    pull_image
  fi
  in_image $tool version || die "$tool does not run from $image"
fi
etcdutl() { in_image $tool "$@" || die "the backup is damaged: etcd cannot read it" >&2; }

database=(/restore/snapshot.db)
[[ -e $folder/snapshot.db ]] || database=(/restore/member.db --skip-hash-check)
revision=$(etcdutl snapshot status "${database[0]}" | tail -n 1 | cut -d, -f2)
peer=https://$(node_address):2380
# Kubelets and controllers have seen later revisions than the backup's, and would wait for the one after those:
# etcd.io/docs/v3.6/op-guide/recovery. A revision that follows from the time is also beyond those of any earlier restore.
etcdutl snapshot restore "${database[@]}" --data-dir /restore/etcd --name "$(node_name)" \
  --initial-cluster "$(node_name)=$peer" --initial-advertise-peer-urls "$peer" --initial-cluster-token "$(date +%s)" \
  --bump-revision $(($(date +%s) * 100000 - revision)) --mark-compacted
cat "$folder/pki/ca.crt" >&3
