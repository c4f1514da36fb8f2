# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Restarts what watches the API from this machine: the kubelet, and each container that holds a connection to it. In
# another datastore the revisions start anew, and a watch from a later one would never hear of a change.
#   API_SERVICE, API_ENDPOINT  as ADDRESS:PORT, for pods and for the machine
take_turn bootstrap
[[ -e $state/joined ]] || exit 0

watching_containers() {
  local member process
  for member in $(lsns --type net --noheadings --output PID); do
    nsenter --net --target "$member" ss -Htnp "( dst $API_SERVICE or dst $API_ENDPOINT )" || true
  done | grep -oP 'pid=\K\d+' | sort -u | while read -r process; do
    grep -soP '[0-9a-f]{64}' "/proc/$process/cgroup" | tail -n 1
  done
}

tasks() { ctr --namespace k8s.io tasks "$@"; }
is_running() { tasks list | grep -E "^$1 .* RUNNING" >/dev/null; }

# A watch that has just timed out has no connection for a moment.
mapfile -t containers < <(for _ in 1 2 3; do watching_containers || true; sleep 1; done | sort -u)
say "restarting the kubelet and ${#containers[@]} containers"
systemctl restart kubelet
for id in "${containers[@]}"; do tasks kill "$id" || true; done
deadline=$((SECONDS + 30))
for id in "${containers[@]}"; do
  while is_running "$id" && ((SECONDS < deadline)); do sleep 1; done
  if is_running "$id"; then tasks kill --signal SIGKILL "$id"; fi
done
