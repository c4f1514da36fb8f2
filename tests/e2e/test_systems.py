"""The nodes' scripts on other systems than the sandboxes' usual one. `./dev soak` builds their images."""

import pytest
from conftest import CloudUser, soak_only

pytestmark = soak_only

CLUSTER = """
metadata: {name: shop}
spec:
  location: eastus2
  controlPlane: {kubeadm: {count: 1}}
  nodePools: [{name: web, compute: AvailabilitySet, vmSize: Standard_D2s_v5, count: 1}]
"""


@pytest.mark.parametrize(
    ("system", "sign"),
    [
        ("debian-13", "systemctl is-active systemd-resolved && needrestart -b -r l"),
        ("containerd-2", "containerd --version | grep -E ' v?2\\.'"),
    ],
)
def test_a_cluster_runs_guarded_pods(tmp_path, system, sign):
    with CloudUser(tmp_path, env={"AZKCTL_SANDBOX_SYSTEM": system}) as user:
        user.require_sandboxes()
        user.write("cluster.yaml", CLUSTER)
        user.azkctl("apply", "--yes")
        user.inside("shop-web-0", "sh", "-c", f"grep trixie /etc/os-release && {sign}")

        user.kubectl("run", "web", "--image=nginx")
        user.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "pod/web")
        assert user.services_reached("kubectl", "exec", "web", "--") == ["dns"]
        assert user.changes() == []
        user.azkctl("status")
