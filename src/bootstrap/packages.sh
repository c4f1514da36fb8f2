# shellcheck shell=bash
# For the scripts that install Kubernetes.
#   KUBERNETES  1.34.3, or 1.34 for its newest patch
#   PACKAGES    the URL of pkgs.k8s.io, or of a mirror
export DEBIAN_FRONTEND=noninteractive

apt_get() {
  command -v apt-get >/dev/null || die "the image has neither apt-get, nor containerd and Kubernetes $KUBERNETES"
  retry apt-get --quiet --yes -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 -o APT::Update::Error-Mode=any "$@"
}

# pkgs.k8s.io has a repository for each minor.
install_packages() { # NAME...
  local repository key=/etc/apt/keyrings/kubernetes.asc pattern="$KUBERNETES-*"
  [[ $KUBERNETES == *.*.* ]] || pattern="$KUBERNETES.*"
  repository="${PACKAGES%/}/core:/stable:/v$(cut -d. -f1,2 <<<"$KUBERNETES")/deb/"
  mkdir -p /etc/apt/keyrings
  curl --fail --silent --show-error --location --globoff --max-time 30 --retry 6 --retry-connrefused \
    --output "$key" --url "${repository}Release.key" ||
    die "cannot fetch ${repository}Release.key: has this machine a way out, and is there such a version?"
  echo "deb [signed-by=$key] $repository /" >/etc/apt/sources.list.d/kubernetes.list
  apt_get update
  apt-get --simulate --allow-downgrades --allow-change-held-packages --yes install "kubeadm=$pattern" >/dev/null ||
    die "$repository has no Kubernetes $KUBERNETES"
  apt_get install --allow-downgrades --allow-change-held-packages "${@/%/=$pattern}"
  apt-mark hold "$@"
}
