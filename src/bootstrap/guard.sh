# shellcheck shell=bash
# Keeps pods from Azure's services for the machine, and the machine from changing under its pods.
#   WIRE_SERVERS  the addresses, with commas, that hand out protected settings, such as the join token
#   METADATA      those that hand out the tokens of the machine's identity, or "none" to leave them open

# A pod's packets are forwarded, and the host's own are not. The mangle table comes before any network plugin's accept,
# and FORWARD sees the address that a Service has led to. Replies pass, as load balancers probe from the WireServer.
guard_rules() {
  local drop='-A AZKCTL-GUARD -m conntrack --ctdir ORIGINAL -j DROP'
  printf '%s\n' '*mangle' ':AZKCTL-GUARD - [0:0]'
  echo "$drop -d $WIRE_SERVERS -p tcp -m multiport --dports 80,32526"
  [[ $METADATA == none ]] || echo "$drop -d $METADATA"
  echo COMMIT
}

# No kubelet starts without the rules, so after a restart no pod does.
guard_from_pods() {
  mkdir -p /opt/azkctl /etc/systemd/system/kubelet.service.d
  guard_rules >/opt/azkctl/guard.rules
  cat >/opt/azkctl/guard <<'SH'
#!/bin/sh -e
iptables-restore --wait --noflush /opt/azkctl/guard.rules
iptables --wait -t mangle -C FORWARD -j AZKCTL-GUARD 2>/dev/null || iptables --wait -t mangle -I FORWARD -j AZKCTL-GUARD
SH
  chmod 700 /opt/azkctl/guard
  printf '[Service]\nExecStartPre=/opt/azkctl/guard\n' >/etc/systemd/system/kubelet.service.d/20-azkctl-guard.conf
  /opt/azkctl/guard
  systemctl daemon-reload
}

# They would restart containerd and the network on all machines within the hour, undrained. `azkctl roll` brings updates.
stop_automatic_upgrades() {
  local package
  command -v apt-get >/dev/null || return 0
  printf 'APT::Periodic::%s "0";\n' Enable Unattended-Upgrade >/etc/apt/apt.conf.d/99zz-azkctl
  mkdir -p /etc/needrestart/conf.d
  echo "\$nrconf{restart} = 'l';" >/etc/needrestart/conf.d/azkctl.conf
  apt-get --quiet -o DPkg::Lock::Timeout=600 check || true # Awaits one that has begun.
  for package in containerd containerd.io runc; do
    if dpkg --status "$package" &>/dev/null; then retry apt-mark hold "$package"; fi
  done
}

# The kernel's defaults run out at a few dozen pods.
raise_watch_limits() {
  printf 'fs.inotify.max_user_%s\n' 'instances = 8192' 'watches = 524288' >/etc/sysctl.d/91-kubernetes-inotify.conf
  sysctl --load /etc/sysctl.d/91-kubernetes-inotify.conf || say "the limits of inotify cannot be raised here"
}

guard_machine() {
  guard_from_pods
  stop_automatic_upgrades
  raise_watch_limits
}
