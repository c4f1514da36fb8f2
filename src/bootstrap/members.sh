# shellcheck shell=bash
# Takes members out of etcd. etcd itself refuses a removal that would cost it its majority.
#   LEAVING  the host whose member goes, or "none"
#   KEEP     hosts, separated by commas. The member of any other goes if it does not answer
take_turn bootstrap
members=$(retry own_etcdctl member list)
# A member has no name until it starts. One that never does keeps every other from joining.
if [[ $members == *unstarted* ]]; then
  sleep 60
  members=$(retry own_etcdctl member list)
fi
while IFS=', ' read -r id _ name _ address _; do
  if [[ -n $name && $name != "$LEAVING" ]]; then
    if [[ ,$KEEP, == *",$name,"* ]] || etcdctl "$address" endpoint health; then continue; fi
  fi
  say "removing ${name:-$id} from etcd"
  retry own_etcdctl member remove "$id"
done <<<"$members"
