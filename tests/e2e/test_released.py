"""What the last release stored still opens."""

import json
import os
import re
import shutil

import pytest
from conftest import CloudUser, eventually, soak_only
from test_disaster import SECRET, expect_all_as_before, start_workload
from test_hosted import tenants_files
from test_self_managed import operating


def test_the_released_clusters_are_known_and_settle_with_one_apply(tmp_path, shared):
    released = shared / "released" / "1124eff"
    shutil.copytree(released / "local", tmp_path / "state" / "local")
    with CloudUser(tmp_path, "--no-kubernetes") as user:
        files = sorted(released.glob("*.yaml"))
        assert len(files) == 6
        for file in files:
            others = [action for action, _ in user.changes("-f", file, "--infra-only") if action != "update"]
            # The storage account for backups and the role on it, and for a tenant the identity that has that role.
            text = file.read_text()
            assert others == ["create"] * (2 * ("kubeadm" in text) + 3 * text.count("managementCluster")), file.name
            user.azkctl("apply", "-f", file, "--yes", "--infra-only")
            user.azkctl("plan", "-f", file, "--infra-only", "--exit-code")


@pytest.fixture
def user(request, tmp_path_factory, shared):
    yield from operating(tmp_path_factory, shared / "scenarios" / request.param)


def apply_with_the_release(user):
    """It cannot install from a repository whose key has expired, so its machines have Kubernetes in their image."""
    group = f"{user.subscription}/resourceGroups/images"
    image = f"{group}/providers/Microsoft.Compute/galleries/own/images/node/versions/1.0.0"
    text = (user.home / "cluster.yaml").read_text()
    user.write("cluster.yaml", re.sub(r"(kubeadm:|- name: workers)\n", rf"\1\n      image: {image}\n", text))
    user.run([os.environ["AZKCTL_RELEASED"], "apply", "--yes"])


def machine_ids(user):
    return sorted(each["properties"]["vmId"] for each in user.listed("virtualMachines"))


@soak_only
@pytest.mark.parametrize("user", ["000-flex"], indirect=True)
def test_a_self_managed_cluster_gets_the_defaults_in_place(user):
    user.edit("      count: 1\n", "      count: 3\n")
    apply_with_the_release(user)
    start_workload(user)
    machines = machine_ids(user)

    user.converge()
    assert machine_ids(user) == machines
    expect_all_as_before(user)
    for number in range(3):
        plane = f"flex-control-plane-{number}"
        assert SECRET not in user.inside(plane, "sh", "-c", "tr -cd '[:print:]' </var/lib/etcd/member/snap/db")
        assert "--kubelet-certificate-authority" in user.inside(plane, "sh", "-c", "cat /etc/kubernetes/manifests/*")
        assert user.inside(plane, "head", "-n", "1", "/var/log/kubernetes/audit/audit.log")
    assert all(node["status"]["allocatable"]["cpu"].endswith("900m") for node in user.objects("nodes"))
    eventually(lambda: user.azkctl("status", expect=None).returncode == 0)


@soak_only
@pytest.mark.parametrize("user", ["003-hosted"], indirect=True)
def test_a_tenant_gets_the_defaults_in_place(user):
    # The release cannot install Steward under Helm 4.
    user.edit("operator: Steward", "operator: Kamaji")
    apply_with_the_release(user)
    user.kubectl("create", "secret", "generic", "password", f"--from-literal=value={SECRET}")
    nodes = [node["metadata"]["uid"] for node in user.objects("nodes")]

    assert "do not reach each other" in " ".join(json.loads(user.azkctl("plan", "-o", "json").stdout)["notes"])
    user.converge()
    assert [node["metadata"]["uid"] for node in user.objects("nodes")] == nodes
    assert re.search(rb"(?s)/secrets/default/password.{0,20}k8s:enc:secretbox", tenants_files(user, "etcd/**/*"))
    assert user.kubectl("get", "secret", "password", "-o=go-template={{.data.value | base64decode}}") == SECRET
