"""`tunnel`, `logs` and personal certificates. The class shares one private cluster on sandboxes, in order."""

import base64
import contextlib
import json
import signal
import socket
import subprocess

import pytest
from conftest import CloudUser, is_ready

PRIVATE = """metadata: {name: shop}
spec:
  location: eastus2
  controlPlane: {private: true, kubeadm: {count: 1, vmSize: Standard_D2s_v3}}
  nodePools: [{name: work, vmSize: Standard_D2s_v3, count: 1, compute: Uniform}]
  bastion: {allowedRanges: [203.0.113.0/24]}
  ssh: {publicKeyFile: key.pub, privateKeyFile: key}
"""
PLANE = "shop-control-plane-0"


@pytest.fixture(scope="class")
def shop(tmp_path_factory):
    with CloudUser(tmp_path_factory.mktemp("private")) as user:
        user.require_sandboxes()
        user.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"])
        user.write("cluster.yaml", PRIVATE)
        yield user


def own_setting(user, path):
    return user.kubectl("config", "view", "--raw", "--minify", f"-o=jsonpath={{{path}}}")


@contextlib.contextmanager
def tunnel(user, *flags):
    with user.start("tunnel", *flags, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith("The tunnel is open")
        port = int(own_setting(user, ".clusters[0].cluster.server").rsplit(":", 1)[1])
        yield
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def who(user):
    known = json.loads(user.kubectl("auth", "whoami", "-o=json"))["status"]["userInfo"]
    return known["username"], known["groups"][0]


def lasts(user, hours):
    certificate = base64.b64decode(own_setting(user, ".users[0].user.client-certificate-data")).decode()
    check = ["openssl", "x509", "-noout", "-checkend", int(hours * 3600)]
    return user.run(check, stdin=certificate, expect=None).returncode == 0


def logs(user, *arguments):
    return json.loads(user.azkctl("logs", *arguments, "-o", "json").stdout)["logs"]


class TestPrivateCluster:
    def test_apply_points_to_the_tunnel(self, shop):
        assert "does not exist" in shop.azkctl("tunnel", expect=1).stderr
        assert "`azkctl tunnel`" in shop.azkctl("apply", "--yes").stderr

    def test_kubectl_works_while_the_tunnel_is_open(self, shop):
        with tunnel(shop):
            assert shop.kubectl("config", "current-context") == "shop-tunnel\n"
            assert [is_ready(node) for node in shop.objects("nodes")] == [True] * 2
        shop.kubectl("config", "use-context", "shop")
        assert own_setting(shop, ".clusters[0].cluster.server").startswith("https://10.")

    def test_a_person_gets_a_short_certificate_and_no_administrators_is_kept(self, shop):
        (kept,) = shop.home.glob("state/credentials/*.kubeconfig")
        kept.unlink()
        with tunnel(shop, "--user", "zoë o'hara", "--ttl", "2h"):
            assert who(shop) == ("zoë o'hara", "kubeadm:cluster-admins")
            assert len(shop.objects("nodes")) == 2 and lasts(shop, 1.9) and not lasts(shop, 2.01)
        with tunnel(shop, "--user", "kim", "--group", "guests"):
            assert who(shop) == ("kim", "guests") and lasts(shop, 7.9) and not lasts(shop, 8.01)
            assert "Forbidden" in shop.run(["kubectl", "get", "nodes"], expect=1).stderr
        done = shop.azkctl("kubeconfig", "--user", "kim")
        assert "shop-kim." in done.stdout and "kim, in the group kubeadm:cluster-admins, lasts until" in done.stderr
        assert not kept.exists()
        assert "CN = kim" in "\n".join(logs(shop, PLANE, "--log", "bootstrap")["bootstrap"])

    def test_logs_come_without_kubernetes_and_only_to_who_asked(self, shop):
        shop.azkctl("kubeconfig")
        (status,) = json.loads(shop.azkctl("status", "-o", "json", expect=None).stdout)["clusters"]
        (worker,) = [node["name"] for node in status["nodes"] if node["pool"] == "work"]
        shop.inside(PLANE, "systemctl", "stop", "kubelet")
        shop.inside(worker, "sh", "-c", r"printf 'caf\351 \033[2Jthe last words\n' >>/var/log/azkctl.log")

        both = logs(shop, worker.upper())
        assert "the last words" in both["bootstrap"][-1] and "\x1b" not in both["bootstrap"][-1]
        assert len("\n".join(both["kubelet"])) > 4096
        assert "Stopped kubelet" in shop.azkctl("logs", PLANE).stdout
        assert all(logs(shop, "--log", "containerd", "--log", "cloud-init", worker).values())
        assert PLANE in shop.azkctl("logs", "shop-control-plane-7", expect=1).stderr

        path = f"/resourceGroups/shop/providers/Microsoft.Compute/virtualMachines/{PLANE}/runCommands"
        path += "/azkctl-log-kubelet"
        url = f"{shop.subscription}{path}?api-version=2024-07-01&$expand=instanceView"
        left = base64.b64decode(shop.send("GET", url)[0]["properties"]["instanceView"]["output"])
        assert len(left) > 1000 and not left.startswith(b"\x1f\x8b\x08") and b"kubelet" not in left

    def test_outputs_has_the_bastion_and_status_the_age_of_images(self, shop):
        addresses = shop.arm("/providers/Microsoft.Network/publicIPAddresses?api-version=2024-03-01")
        (bastion,) = [each["properties"]["ipAddress"] for each in addresses if each["name"] == "shop-bastion"]
        assert f"bastionAddress: {bastion}\n" in shop.azkctl("outputs").stdout
        (status,) = json.loads(shop.azkctl("status", "-o", "json", expect=None).stdout)["clusters"]
        assert [pool["imageAgeDays"] > 0 for pool in status["pools"]] == [True] * 2


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["kubeconfig", "--ttl", "8h"], 2, "add --user"),
        (["kubeconfig", "--user", "kim", "--ttl", "8"], 2, "not a length of time"),
        (["kubeconfig", "--user", "kim", "--ttl", "366d"], 2, "10m to 365d"),
        (["kubeconfig", "--user", "kim", "--admin"], 2, "give only one of them"),
        (["kubeconfig", "--user", "kim", "--group", "system:masters"], 2, "reserved for Kubernetes"),
        (["kubeconfig", "--user", "k" * 65], 2, "64 characters"),
        (["kubeconfig", "--user", ""], 2, "empty"),
        (["kubeconfig", "--cluster", ""], 2, "empty"),
        (["kubeconfig", "--user=", "--group=readers"], 2, "the next word is a flag"),
        (["kubeconfig", "--file=", "--user=kim"], 2, "the next word is a flag"),
        (["logs", ""], 2, "empty"),
        (["kubeconfig", "--user", "kim"], 1, "Microsoft Entra ID"),
        (["tunnel"], 1, "HTTPS_PROXY"),
        (["logs", "aks-system-0"], 1, "kubectl debug"),
        (["logs"], 2, "required"),
    ],
)
def test_a_slip_and_an_aks_cluster_get_their_cause(records, arguments, code, words):
    records.describe()
    assert words in records.azkctl(*arguments, expect=code).stderr
    assert records.writes() == []


def test_status_has_the_age_of_an_aks_pools_image(records):
    records.describe()
    records.azkctl("apply", "--yes", "--infra-only")
    (status,) = json.loads(records.azkctl("status", "-o", "json", expect=None).stdout)["clusters"]
    assert 0 <= status["pools"][0]["imageAgeDays"] < 15
