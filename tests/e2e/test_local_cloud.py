"""The local cloud by itself, driven as any client of Azure would drive it: plain HTTPS and kubectl."""

import base64
import contextlib
import http.client
import json
import os
import re
import signal
import socket
import ssl
import urllib.error
import uuid
from pathlib import Path

import pytest
from conftest import CloudUser, eventually, is_ready

GROUP = "/resourceGroups/shop"
CLUSTER = GROUP + "/providers/Microsoft.ContainerService/managedClusters/shop"
DISKS = "/providers/Microsoft.Compute/disks?api-version=2024-03-02"
ADDRESSES = "/providers/Microsoft.Network/publicIPAddresses?api-version=2024-03-01"
BALANCERS = "/providers/Microsoft.Network/loadBalancers?api-version=2024-03-01"
ROLES = "/providers/Microsoft.Authorization/roleAssignments?api-version=2022-04-01"
READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
INTERNAL = "service.beta.kubernetes.io/azure-load-balancer-internal"


class Daemon(CloudUser):
    """A local cloud that each test starts itself, with no other flags than it names, and without sandboxes."""

    def __init__(self, home):
        super().__init__(home, images=home / "none", up=False)
        self.state = home / "state/local"

    def local(self, *arguments, **options):
        return self.azkctl("local", *arguments, **options)

    def up(self, *flags):
        self.local("up", *flags)
        self.select()

    def connect(self):
        trust = ssl.create_default_context(cafile=self.env["AZKCTL_LOCAL_CA"])
        host = self.env["AZKCTL_LOCAL_URL"].removeprefix("https://")
        return contextlib.closing(http.client.HTTPSConnection(host, context=trust, timeout=60))

    def call(self, method, path, body=None):
        """On the group or the cluster. Returns the reply, whatever its status, or how its operation ended."""
        version = "2024-11-01" if path == GROUP else "2025-07-01"
        url = f"{self.subscription}{path}?api-version={version}"
        try:
            reply, operation = self.send(method, url, body)
        except urllib.error.HTTPError as refusal:
            return json.load(refusal)
        return self.wait(operation) or reply

    def make_cluster(self, **properties):
        pool = {"name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D2s_v3", "availabilityZones": ["1"]}
        self.call("PUT", GROUP, {"location": "eastus"})
        properties |= {"dnsPrefix": "shop", "agentPoolProfiles": [pool]}
        body = {"location": "eastus", "identity": {"type": "SystemAssigned"}, "properties": properties}
        return self.call("PUT", CLUSTER, body)

    def save_kubeconfig(self):
        (credential,) = self.call("POST", CLUSTER + "/listClusterUserCredential")["kubeconfigs"]
        return self.write(".kube/config", base64.b64decode(credential["value"]).decode()).read_text()

    def create(self, *objects):
        self.kubectl("create", "-f", "-", stdin="\n".join(map(json.dumps, objects)))

    def ready(self, *query):
        return [each for each in self.objects(*query) if "conditions" in each["status"] and is_ready(each)]

    def ingress(self, service):
        return self.kubectl("get", "service", service, "-o=jsonpath={.status.loadBalancer.ingress[0].ip}")

    def processes(self):
        found = []
        for command_line in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):  # It ended meanwhile.
                if bytes(self.state) in command_line.read_bytes():
                    found.append(int(command_line.parent.name))
        return found

    def close(self):
        super().close()
        assert not self.processes()


@pytest.fixture
def daemon(tmp_path):
    home = tmp_path / "it's $HOME"
    home.mkdir()
    with Daemon(home) as made:
        yield made


def with_one_cluster(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("aks")) as made:
        made.up()
        assert made.make_cluster()["status"] == "Succeeded"
        made.save_kubeconfig()
        yield made


@pytest.fixture(scope="class")
def aks(tmp_path_factory):
    yield from with_one_cluster(tmp_path_factory)


def test_up_twice_keeps_one_daemon_and_new_flags_restart_it(daemon):
    daemon.up("--no-kubernetes")
    first = daemon.cloud_status()
    login = {"Authorization": f"Bearer {daemon.arm_token()}"}
    daemon.local("up", "--no-kubernetes")
    daemon.local("up")
    assert daemon.cloud_status() == first

    daemon.local("up", "--no-kubernetes", "--quota", "2")
    assert daemon.processes() == [daemon.cloud_status()["pid"]] != [first["pid"]]
    with daemon.connect() as connection:  # With the old address and token.
        connection.request("GET", "/subscriptions?api-version=2022-12-01", headers=login)
        assert connection.getresponse().status == 200
    assert daemon.make_cluster()["code"] == "ErrCode_InsufficientVCPUQuota"


def test_a_shell_reads_the_exports_whatever_the_home_is_called(daemon):
    daemon.up("--no-kubernetes")
    script = daemon.local("env").stdout + 'printf %s "$AZKCTL_LOCAL_CA"'
    assert daemon.run(["sh", "-c", script], env={"AZKCTL_LOCAL_CA": None}).stdout == str(daemon.state / "ca.crt")


def test_a_cloud_that_is_down_says_so_and_makes_no_folder(daemon):
    assert "azkctl local up" in daemon.local("env", expect=1).stderr
    assert daemon.cloud_status(expect=1)["running"] is False
    daemon.local("down")
    assert not daemon.state.parent.exists()


@pytest.mark.parametrize("arguments", ["", "sideways", "up --time-scale nan", "up --quota -1", "up --fault fail:x=1"])
def test_wrong_usage_exits_2_and_starts_nothing(daemon, arguments):
    assert daemon.local(*arguments.split(), expect=2).stderr
    assert not daemon.state.parent.exists()


def test_a_log_that_cannot_be_written_is_one_message(daemon):
    log = daemon.home / "absent/log"
    assert (
        daemon.local("up", "--log", log, expect=1).stderr == f"error: cannot write {log}: No such file or directory\n"
    )


def test_state_of_a_newer_format_is_refused_untouched(daemon):
    marker = daemon.state / "format"
    marker.parent.mkdir(parents=True)
    marker.write_text("2\n")
    assert "newer" in daemon.local("up", expect=1).stderr
    assert list(marker.parent.iterdir()) == [marker]
    marker.unlink()


def test_a_journal_may_end_in_half_a_line_but_not_hold_one(daemon):
    daemon.up("--no-kubernetes")
    daemon.call("PUT", GROUP, {"location": "eastus"})
    daemon.local("down")
    journal = daemon.state / "journal.jsonl"
    journal.write_text(journal.read_text() + '{"/subscr')
    daemon.up("--no-kubernetes")
    assert daemon.call("GET", GROUP)["name"] == "shop"

    daemon.local("down")
    journal.write_text("{\n" + journal.read_text())
    assert "line 1" in daemon.local("up", expect=1).stderr


def test_a_port_that_was_taken_meanwhile_is_given_up(daemon):
    daemon.up("--no-kubernetes")
    url = daemon.cloud_status()["url"]
    daemon.local("down")
    with socket.create_server(("127.0.0.1", int(url.rpartition(":")[2]))):
        daemon.up("--no-kubernetes")
    assert daemon.cloud_status()["url"] != url


def test_faults_fail_operations_and_the_log_masks_passwords(daemon):
    daemon.restart("--no-kubernetes", "--fault", "fail:match=managedClusters,code=AllocationFailed")
    windows = {"adminUsername": "azureuser", "adminPassword": "Correct-Horse-42"}
    assert daemon.make_cluster(windowsProfile=windows)["error"]["code"] == "AllocationFailed"
    assert daemon.cloud_status()["clusters"] == [{"name": "shop", "resourceGroup": "shop", "state": "Failed"}]
    assert [(each["method"], each["status"]) for each in daemon.requests()] == [
        ("PUT", 201),
        ("PUT", 201),
        ("GET", 200),
    ]
    assert not any(b"Correct-Horse" in file.read_bytes() for file in daemon.home.rglob("*") if file.is_file())


def test_a_connection_serves_on_after_a_delete_without_a_length(daemon):
    daemon.up("--no-kubernetes")
    with daemon.connect() as connection:
        for method in ("DELETE", "GET"):
            connection.request(method, "/subscriptions")
            reply = connection.getresponse()
            assert (reply.status, b"AuthenticationFailed" in reply.read()) == (401, True)


def test_a_private_cluster_without_a_plugin_waits_for_one(daemon):
    daemon.up()
    daemon.make_cluster(apiServerAccessProfile={"enablePrivateCluster": True}, networkProfile={"networkPlugin": "none"})
    server = re.search(r"server: https://(\S+\.invalid):(\d+)", daemon.save_kubeconfig())
    assert server
    daemon.kubectl(
        "config", "set-cluster", "shop", f"--server=https://127.0.0.1:{server[2]}", f"--tls-server-name={server[1]}"
    )
    eventually(lambda: len(daemon.ready("pods", "-n", "kube-system", "-l", "k8s-app=kube-proxy")) == 2)
    assert not daemon.ready("nodes")

    labels = {"app": "cni"}
    pod = {"hostNetwork": True, "containers": [{"name": "cni", "image": "cni"}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    daemon.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "cni"}, "spec": spec})
    eventually(lambda: len(daemon.ready("nodes")) == 2)


class TestOneCluster:
    """These share a cluster, which takes seconds to start. The last one deletes it."""

    def test_nodes_follow_their_pool_and_keep_the_taints_of_others(self, aks):
        pool = {"vmSize": "Standard_DS3_v2", "count": 2, "nodeLabels": {"old": "1"}, "nodeTaints": ["old=1:NoSchedule"]}
        aks.call("PUT", CLUSTER + "/agentPools/work", {"properties": pool})
        eventually(lambda: len(aks.ready("nodes", "-l", "agentpool=work,old=1")) == 2)
        aks.kubectl("taint", "nodes", "-l", "agentpool=work", "mine=1:NoSchedule")

        pool |= {"count": 1, "nodeLabels": {"new": "1"}, "nodeTaints": ["new=1:NoSchedule"]}
        aks.call("PUT", CLUSTER + "/agentPools/work", {"properties": pool})
        eventually(lambda: len(aks.objects("nodes", "-l", "agentpool=work")) == 1)
        [node] = aks.objects("nodes", "-l", "new=1,!old")
        assert re.fullmatch(r"aks-work-\d{8}-vmss000000", node["metadata"]["name"])
        assert {taint["key"] for taint in node["spec"]["taints"] if "/" not in taint["key"]} == {"new", "mine"}

        aks.call("DELETE", CLUSTER + "/agentPools/work")
        eventually(lambda: not aks.objects("nodes", "-l", "agentpool=work"))
        eventually(
            lambda: not aks.objects("pods", "-A", "--field-selector", f"spec.nodeName={node['metadata']['name']}")
        )

    def test_pods_run_jobs_complete_and_no_node_is_dialled(self, aks):
        aks.kubectl("create", "deployment", "web", "--image", "web", "--replicas", "3")
        aks.kubectl("create", "job", "once", "--image", "once")
        aks.kubectl("wait", "deployment/web", "--for=condition=Available", "--timeout=2m")
        aks.kubectl("wait", "job/once", "--for=condition=Complete", "--timeout=2m")
        assert len({pod["status"]["podIP"] for pod in aks.objects("pods", "-l", "app=web")}) == 3
        assert (
            "dial unix the-local-cloud-runs-no-containers"
            in aks.run(["kubectl", "logs", "deployment/web"], expect=1).stderr
        )
        aks.kubectl("delete", "deployment/web", "job/once", "--cascade=foreground")
        assert not aks.objects("pods", "-l", "app=web")

    def test_a_load_balancer_service_has_an_address_in_azure_while_it_exists(self, aks):
        def addresses():
            own = [each for each in aks.arm(ADDRESSES) if each["tags"].get("k8s-azure-service") == "default/door"]
            return [each["properties"]["ipAddress"] for each in own]

        aks.kubectl("create", "service", "loadbalancer", "door", "--tcp", "80")
        assert [eventually(lambda: aks.ingress("door"))] == addresses()
        aks.kubectl("annotate", "service", "door", f"{INTERNAL}=true")
        eventually(lambda: aks.ingress("door").startswith("10.224."))
        assert not addresses()
        aks.kubectl("delete", "service", "door")
        assert [balancer["name"] for balancer in aks.arm(BALANCERS)] == ["kubernetes"]

    def test_an_internal_service_waits_for_a_role_that_may_join_the_subnet(self, aks):
        principal = aks.call("GET", CLUSTER)["identity"]["principalId"]
        (own,) = [each for each in aks.arm(ROLES) if each["properties"]["principalId"] == principal]
        role = own["properties"]["roleDefinitionId"]

        def assign(definition):
            url = own["properties"]["scope"] + ROLES.replace("?", f"/{uuid.uuid4()}?")
            properties = {"principalId": principal, "principalType": "ServicePrincipal", "roleDefinitionId": definition}
            aks.send("PUT", url, {"properties": properties})

        aks.send("DELETE", own["id"] + "?api-version=2022-04-01")
        assign(f"{role.rpartition('/')[0]}/{READER}")
        metadata = {"name": "inner", "annotations": {INTERNAL: "true"}}
        spec = {"type": "LoadBalancer", "ports": [{"port": 80}]}
        aks.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})
        eventually(lambda: aks.ingress("inner") or "subnets/join/action" in aks.kubectl("get", "events"))
        assert not aks.ingress("inner")
        assign(role)
        eventually(lambda: aks.ingress("inner"))
        aks.kubectl("delete", "service", "inner")

    def test_a_claim_gets_a_disk_that_goes_with_it_unless_retained(self, aks):
        def disks():
            return {disk["tags"]["kubernetes.io-created-for-pvc-name"]: disk for disk in aks.arm(DISKS)}

        def claim(name, storage_class):
            spec = {
                "accessModes": ["ReadWriteOnce"],
                "storageClassName": storage_class,
                "resources": {"requests": {"storage": "1500Mi"}},
            }
            return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}

        keeping = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "keeping"}}
        keeping |= {"provisioner": "disk.csi.azure.com", "reclaimPolicy": "Retain"}
        volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in ("scratch", "kept")]
        spec = {"containers": [{"name": "db", "image": "db"}], "volumes": volumes}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db"}, "spec": spec}
        aks.create(keeping, claim("scratch", "managed-csi"), claim("kept", "keeping"), pod)
        aks.kubectl("wait", "pod/db", "--for=condition=Ready", "--timeout=2m")
        assert (disks()["scratch"]["properties"]["diskSizeGB"], disks()["scratch"]["zones"]) == (2, ["1"])

        aks.kubectl("delete", "pod/db", "pvc/scratch", "pvc/kept")
        eventually(lambda: [volume["status"]["phase"] for volume in aks.objects("pv")] == ["Released"])
        aks.kubectl("delete", "pv", "--all")
        assert list(disks()) == ["kept"]

    def test_a_killed_cloud_leaves_no_process_and_comes_back_as_it_was(self, aks):
        aks.kubectl("create", "configmap", "memory")
        os.kill(aks.cloud_status()["pid"], signal.SIGKILL)
        aks.local("down")
        assert not aks.processes()
        aks.local("up")
        assert aks.objects("configmaps", "--field-selector", "metadata.name=memory")
        assert aks.call("GET", CLUSTER)["properties"]["provisioningState"] == "Succeeded"

    def test_deleting_it_ends_its_programs_and_removes_its_data(self, aks):
        assert aks.call("DELETE", CLUSTER)["status"] == "Succeeded"
        assert aks.processes() == [aks.cloud_status()["pid"]]
        assert aks.resources() == []
        eventually(lambda: not list((aks.state / "clusters").iterdir()))
