# shellcheck shell=bash
# Upgrades the kubelet of a control plane that has been drained. It takes the settings of packages.sh.
take_turn bootstrap
install_packages kubelet kubectl
systemctl daemon-reload
systemctl restart kubelet
retry api_is_ready
