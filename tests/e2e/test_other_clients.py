"""Real az and real Terraform build clusters in the local cloud, as its page in the manual and the guides have it."""

import json
from collections import Counter

import peer_clients
import pytest
from conftest import eventually, is_ready
from peers import Terraform, needs_peers, sign_in_az, with_peer

pytestmark = needs_peers


@pytest.fixture
def visitor(start_cloud):
    user = start_cloud()
    yield user
    user.forget_requests()


def ready_nodes(user, label):
    nodes = user.objects("nodes")
    return Counter(node["metadata"]["labels"].get(label) for node in nodes if is_ready(node))


@pytest.mark.parametrize(
    ("program", "point", "heading"),
    [
        ("az", peer_clients.point_az, "Build a cluster with az"),
        ("terraform", peer_clients.point_terraform, "Build a cluster with Terraform"),
    ],
    ids=["az", "terraform"],
)
def test_the_manuals_commands_end_in_a_cluster_that_kubectl_reaches(visitor, program, point, heading):
    env = with_peer(visitor, program) | {"TF_CLI_ARGS_apply": "-auto-approve"}
    peer_clients.follow("Start the cloud", visitor.home, env)
    point(visitor.home, env)
    assert peer_clients.follow(heading, visitor.home, env).count("-vmss00000") == 2


def test_az_builds_the_guides_labelled_pools_and_its_pods_land_on_the_large_ones(visitor, shared):
    az = sign_in_az(visitor)
    commands = peer_clients.az_commands_of_guide(shared, visitor.home)
    printed = [az(*words[1:]) for words in commands]

    assert len(commands) == 7
    assert [row.split()[0] for row in printed[-2].splitlines()[2:]] == ["nodepool1", "nodepool2", "nodepool3"]
    eventually(lambda: ready_nodes(visitor, "vmsize") == {None: 2, "small": 3, "large": 3})
    visitor.kubectl("apply", "-f", shared / "scenarios" / "001-pools" / "workload.yaml")
    visitor.kubectl("rollout", "status", "deployment/test-app1", "--timeout=120s")
    hosts = [pod["spec"]["nodeName"] for pod in visitor.objects("pods")]
    assert len(hosts) == 16 and all(host.startswith("aks-nodepool3-") for host in hosts)


def test_terraform_builds_the_guides_cluster_whose_windows_pool_grows_from_zero(visitor, shared):
    peer_clients.lay_terraform_of_guide(shared, visitor.home / "guide")
    before, terraform = visitor.everything(), Terraform(visitor, "guide")
    terraform("apply", "-auto-approve")
    resources = json.loads(terraform("show", "-json"))["values"]["root_module"]["resources"]
    (cluster,) = (each["values"] for each in resources if each["type"] == "azurerm_kubernetes_cluster")
    visitor.write(".kube/config", cluster["kube_config_raw"])

    eventually(lambda: ready_nodes(visitor, "kubernetes.io/os") == {"linux": 2})
    visitor.kubectl("apply", "-f", shared / "scenarios" / "002-windows-spot" / "workload.yaml")
    visitor.kubectl("rollout", "status", "deployment/servercore", "--timeout=120s")
    assert ready_nodes(visitor, "kubernetes.io/os") == {"linux": 2, "windows": 1}
    terraform("destroy", "-auto-approve")
    assert visitor.everything() == before
