# shellcheck shell=bash
# Takes members out of etcd. etcd itself refuses a removal that would cost it its majority.
#   LEAVING  the host whose member goes, or "none"
#   KEEP     hosts, separated by commas. The member of any other goes if it does not answer
take_turn bootstrap
members=$(retry own_etcdctl member list)
while IFS=', ' read -r id _ name _ address _; do
  if [[ $name != "$LEAVING" ]]; then
    if [[ -z $name || ,$KEEP, == *",$name,"* ]] || etcdctl "$address" endpoint health; then continue; fi
  fi
  say "removing $name from etcd"
  retry own_etcdctl member remove "$id"
done <<<"$members"
