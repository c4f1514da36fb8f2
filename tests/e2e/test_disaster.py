"""A self-managed cluster's defaults, settings, backups and restores, on sandboxes. A class shares one cluster."""

import base64
import json
import time
import urllib.error
import urllib.request
import uuid

import pytest
from conftest import User, eventually, is_ready, soak_only
from test_machine_programs import allow_blobs
from test_self_managed import operating

SECRET = "hunter2-in-plain-sight"


@pytest.fixture(scope="class")
def user(tmp_path_factory, shared):
    yield from operating(tmp_path_factory, shared / "scenarios" / "000-flex")


def timed(user, what, *arguments, **options):
    start = time.monotonic()
    done = user.azkctl(*arguments, **options)
    print(f"{what} took {time.monotonic() - start:.0f} s")
    return done


def start_workload(user):
    user.kubectl("apply", "-f", "workload.yaml")
    user.kubectl("create", "secret", "generic", "password", f"--from-literal=value={SECRET}")
    user.kubectl("create", "configmap", "note", "--from-literal=text=as-it-was-before")
    user.kubectl("rollout", "status", "statefulset/nginx-statefulset", "--timeout=4m")
    user.kubectl("exec", "nginx-statefulset-0", "--", "sh", "-c", "echo ledger >/mnt/azuredisk/data")
    user.containers = containers(user)


def containers(user):
    pods = user.objects("pods", "-l", "app=nginx")
    return [(each["containerID"], each["restartCount"]) for pod in pods for each in pod["status"]["containerStatuses"]]


def expect_all_as_before(user):
    assert user.kubectl("get", "configmap", "note", "-o=jsonpath={.data.text}") == "as-it-was-before"
    assert base64.b64decode(user.kubectl("get", "secret", "password", "-o=jsonpath={.data.value}")).decode() == SECRET
    assert user.kubectl("exec", "nginx-statefulset-0", "--", "cat", "/mnt/azuredisk/data") == "ledger\n"
    # The workers' kubelets start a new pod, and their earlier containers have not restarted.
    name = f"new-{uuid.uuid4().hex[:6]}"
    user.kubectl("run", name, "--image=nginx")
    user.kubectl("wait", "--for=condition=Ready", "--timeout=2m", f"pod/{name}")
    tasks = ["ctr", "--namespace=k8s.io", "tasks", "list", "--quiet"]
    running = "".join(user.inside(node, *tasks) for node in user.nodes("workers"))
    assert [each.removeprefix("containerd://") in running for each, _ in user.containers] == [True] * 2
    assert containers(user) == user.containers
    assert all(map(is_ready, user.objects("nodes")))
    assert user.changes() == []


def backups(user):
    return json.loads(user.azkctl("backup", "list", "-o", "json").stdout)["backups"]


def back_up(user):
    user.azkctl("backup")
    return next(each for each in backups(user) if each["kind"] == "manual")


def delete_control_plane(user, number):
    (machine,) = [vm["id"] for vm in user.listed("virtualMachines") if vm["name"] == f"flex-control-plane-{number}"]
    user.wait(user.send("DELETE", f"{machine}?api-version=2024-07-01")[1])


def blob_of(user, backup):
    folder = json.loads(user.inside("flex-control-plane-0", "cat", "/etc/azkctl/backup.json"))["folder"]
    return f"{folder}/{backup['name']}"


def blob_request(user, method, name, body=None):
    """Reads or writes a backup directly, as the subscription's owner."""
    (account,) = [each["name"] for each in user.resources() if each["type"].endswith("/storageAccounts")]
    url = f"{user.env['AZKCTL_LOCAL_URL']}/blob/{account}/backups/{name}.tar.gz"
    headers = {"x-ms-version": "2023-11-03", "x-ms-blob-type": "BlockBlob", "Content-Type": "application/gzip"}
    headers["Authorization"] = f"Bearer {user.token_for('https://storage.azure.com')}"
    with user.opener().open(urllib.request.Request(url, body, headers, method=method)) as reply:
        return reply.read()


class TestOneControlPlane:
    plane = "flex-control-plane-0"

    def test_a_new_cluster_is_safe_by_default_and_has_the_files_settings(self, user):
        user.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "old"])
        user.write("password", "registry-password\n")
        machines = "{registryLogins: [{registry: 192.0.2.10, username: kim, passwordFile: password}]}"
        user.edit("  nodePools:\n", f"  ssh: {{publicKeyFile: old.pub}}\n  machines: {machines}\n  nodePools:\n")
        pool = {
            "kubelet": {"podMaxPids": 700},
            "sysctls": {"net.core.somaxconn": 5000},
            "beforeJoin": ['echo "it\'s $(hostname)" >>/ran'],
        }
        user.edit(
            "      count: 2\n", "      count: 2\n" + "".join(f"      {k}: {json.dumps(v)}\n" for k, v in pool.items())
        )
        timed(user, "creating", "apply", "--yes")
        assert user.changes() == []
        start_workload(user)  # `exec` works only if the API server accepts the kubelet's certificate.

        assert "--kubelet-certificate-authority" in user.inside(
            self.plane, "cat", "/etc/kubernetes/manifests/kube-apiserver.yaml"
        )
        node = next(iter(user.nodes("workers")))
        kubelet = json.loads(user.kubectl("get", "--raw", f"/api/v1/nodes/{node}/proxy/configz"))["kubeletconfig"]
        assert (kubelet["podPidsLimit"], kubelet["kubeReserved"]) == (700, {"cpu": "100m", "memory": "512Mi"})
        assert user.inside(node, "cat", "/ran", "/proc/sys/net/core/somaxconn").lower() == f"it's {node}\n5000\n"
        login = base64.b64encode(b"kim:registry-password").decode()
        assert (
            user.inside(node, "cat", "/.docker/config.json", "/etc/containerd/certs.d/_default/hosts.toml").count(login)
            == 2
        )

        audit = user.inside(self.plane, "cat", "/var/log/kubernetes/audit/audit.log")
        events = [json.loads(line) for line in audit.splitlines() if '"name":"password"' in line]
        assert (events[0]["verb"], events[0]["user"]["username"]) == ("create", "azkctl-admin")
        assert SECRET not in audit and base64.b64encode(SECRET.encode()).decode() not in audit

    def test_the_machine_backs_up_by_itself_and_no_secret_is_plain_there_or_in_etcd(self, user):
        assert "azkctl-backup.timer" in user.inside(self.plane, "systemctl", "list-timers")
        count = len(backups(user))
        user.inside(self.plane, "systemctl", "start", "azkctl-backup.service")
        assert len(backups(user)) == count, "none is due"
        user.inside(self.plane, "sh", "-c", "sed -i s/minutes=52/seconds=0/ /opt/azkctl/backups.py")
        user.inside(self.plane, "systemctl", "start", "azkctl-backup.service")
        user.inside(self.plane, "sh", "-c", "sed -i s/seconds=0/minutes=52/ /opt/azkctl/backups.py")
        newest = backups(user)[0]
        assert newest["kind"] == "hourly"

        with pytest.raises(urllib.error.HTTPError, match="403"):
            blob_request(user, "GET", blob_of(user, newest))
        allow_blobs(user, *[each["id"] for each in user.resources() if each["type"].endswith("/storageAccounts")])
        (user.home / "backup.tar.gz").write_bytes(blob_request(user, "GET", blob_of(user, newest)))
        user.run(["tar", "-xzf", "backup.tar.gz", "./snapshot.db", "pki/ca.key", "azkctl/encryption.yaml"])
        snapshot = (user.home / "snapshot.db").read_bytes()
        assert b"as-it-was-before" in snapshot and SECRET.encode() not in snapshot
        assert user.inside(self.plane, "grep", "-rl", "as-it-was-before", "/var/lib/etcd")
        user.inside(self.plane, "grep", "-rl", SECRET, "/var/lib/etcd", expect=1)

    def test_a_damaged_backup_is_refused(self, user):
        damaged = back_up(user)
        blob_request(user, "PUT", blob_of(user, damaged), blob_request(user, "GET", blob_of(user, damaged))[:-100])
        refused = user.azkctl("restore", "--yes", "--at", damaged["taken"], expect=1).stderr
        assert "the backup is damaged" in refused and "Run the same" not in refused
        assert "nothing is restored" in user.azkctl("restore", "--yes").stdout
        assert user.changes() == []

    @soak_only
    def test_settings_that_the_api_server_refuses_are_taken_back(self, user):
        before = (user.home / "cluster.yaml").read_text()
        user.edit("      count: 1\n", "      count: 1\n      extraArgs: {apiServer: [--no-such-flag=1]}\n")
        failed = user.azkctl("apply", "--yes", expect=1).stderr
        assert "unknown flag: --no-such-flag" in failed and "the earlier settings are back" in failed
        assert len(user.objects("nodes")) == 3
        user.write("cluster.yaml", before)

    @soak_only
    def test_files_names_and_the_ssh_key_change_in_place(self, user):
        user.write("tokens.csv", "robots-token,robot,1,kubeadm:cluster-admins\n")
        user.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "new"])
        user.edit("old.pub", "new.pub")
        user.edit(
            "      count: 1\n",
            "      count: 1\n      certSANs: [api.example]\n      files: {tokens.csv: tokens.csv}\n"
            "      extraArgs: {apiServer: [--token-auth-file=/etc/kubernetes/files/tokens.csv]}\n",
        )
        user.converge()

        server = user.kubectl("config", "view", "-o=jsonpath={.clusters[0].cluster.server}")
        authority = user.inside(self.plane, "cat", "/etc/kubernetes/pki/ca.crt")
        user.write("ca.crt", authority)
        as_robot = [
            "--kubeconfig=/dev/null",
            f"--server={server}",
            "--certificate-authority=ca.crt",
            "--token=robots-token",
        ]
        assert "robot" in user.kubectl(*as_robot, "--tls-server-name=api.example", "auth", "whoami")
        for node in (self.plane, *user.nodes("workers")):
            assert (
                user.inside(node, "cat", "/home/azureuser/.ssh/authorized_keys") == (user.home / "new.pub").read_text()
            )
        assert containers(user) == user.containers

    def test_restore_brings_back_the_only_control_plane_from_an_empty_home(self, user, tmp_path):
        back_up(user)
        delete_control_plane(user, 0)
        assert "`azkctl restore`" in user.azkctl("apply", "--yes", expect=1).stderr
        assert "`azkctl restore`" in user.azkctl("status", expect=1).stdout

        other = User(tmp_path)
        other.env = user.env | other.env
        restored = timed(other, "restoring", "restore", "--yes", "-f", user.home / "cluster.yaml")
        assert "Every change to Kubernetes since then is lost" in restored.stdout
        expect_all_as_before(user)
        eventually(lambda: user.azkctl("status", expect=None).returncode == 0)
        texts = [*user.printed, restored.stdout, restored.stderr, user.log.read_text(), *user.first_boots()]
        assert not any(secret in text for text in texts for secret in ("registry-password", "robots-token"))


@soak_only
class TestThreeControlPlanes:
    def test_two_of_three_are_lost(self, user):
        user.edit("      count: 1\n", "      count: 3\n")
        timed(user, "creating", "apply", "--yes")
        start_workload(user)
        back_up(user)
        delete_control_plane(user, 0)
        user.azkctl("local", "kill", "flex-control-plane-2")
        assert "pass --delete-data" in user.azkctl("restore", "--yes", expect=1).stderr
        timed(user, "restoring", "restore", "--yes", "--delete-data")
        expect_all_as_before(user)

    def test_it_goes_back_in_time_though_the_run_is_killed(self, user):
        taken = back_up(user)["taken"]
        user.kubectl("delete", "configmap", "note")
        user.kubectl("create", "configmap", "later")
        with user.start("restore", "--yes", "--at", taken) as run:
            assert any("data of flex" in line for line in run.stderr)
        assert "a restore has begun" in user.azkctl("apply", "--yes", expect=1).stderr
        timed(user, "going back", "restore", "--yes", "--at", taken)
        user.kubectl("get", "configmap", "later", expect=1)
        expect_all_as_before(user)
        assert [each["kind"] for each in backups(user) if each["kind"] != "hourly"][:3] == [
            "after-restore",
            "before-restore",
            "manual",
        ]
