#!/bin/bash
# Gives this node's pods their network: calico_node.sh NODE-ADDRESS POOL BLOCK MTU NAT
# Each line of input is the BLOCK and the NODE-ADDRESS of a node to be reached in VXLAN. Safe to run again.
set -euo pipefail
address=$1 pool=$2 block=$3 mtu=$4 nat=$5
device=vxlan.calico

# A tunnel's hardware address follows from its node's address, so that no node has to ask another.
hardware_of() {
  local -a bytes
  IFS=. read -ra bytes <<<"$1"
  printf '66:00:%02x:%02x:%02x:%02x' "${bytes[@]}"
}

if ! ip link show "$device" &>/dev/null; then
  ip link add "$device" address "$(hardware_of "$address")" type vxlan id 4096 dstport 4789 local "$address" nolearning
fi
ip link set "$device" mtu "$mtu" up
ip address replace "${block%/*}/32" dev "$device"

declare -A reached=()
while read -r peer_block peer; do
  tunnel=${peer_block%/*}
  ip neighbour replace "$tunnel" lladdr "$(hardware_of "$peer")" dev "$device" nud permanent
  bridge fdb replace "$(hardware_of "$peer")" dev "$device" dst "$peer"
  ip route replace "$peer_block" via "$tunnel" dev "$device" onlink
  reached[$peer_block]=1
done
ip route show dev "$device" | while read -r route _; do
  [[ ${reached[$route]:-} ]] || ip route delete "$route" dev "$device"
done
ip route replace blackhole "$pool" metric 1000 # What no tunnel takes, Azure drops.

masquerade=(POSTROUTING --table nat --source "$pool" ! --destination "$pool" --jump MASQUERADE)
if iptables --wait --check "${masquerade[@]}" 2>/dev/null; then
  [[ $nat == true ]] || iptables --wait --delete "${masquerade[@]}"
elif [[ $nat == true ]]; then
  iptables --wait --append "${masquerade[@]}"
fi

# Like Calico's own plugin, ptp gives each pod a routed link to its node.
mkdir -p /etc/cni/net.d
cat >/etc/cni/net.d/.calico <<JSON
{"cniVersion": "1.0.0", "name": "k8s-pod-network", "plugins": [
  {"type": "ptp", "mtu": $mtu, "ipam": {"type": "host-local", "dataDir": "/run/cni-addresses", "subnet": "$block",
                                        "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
JSON
mv /etc/cni/net.d/.calico /etc/cni/net.d/10-calico.conflist
