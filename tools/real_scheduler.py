"""A real kube-scheduler, with the API server and etcd that it needs, on loopback. No controller and no kubelet runs.

`fit` is compared with it, in tests/e2e/test_fit_differential.py and in the benchmark.
"""

import contextlib
import http.client
import json
import os
import secrets
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

TIMEOUT_SECONDS = 300
UNSCHEDULABLE = ""

# These would wait for controllers that do not run here.
WITHOUT_CONTROLLERS = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"


class Refused(Exception):
    """The API server's answer to a request that it does not take."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def node_of(described: Json) -> Json:
    """The Node for one of `azkctl fit --nodes -o json`."""
    room = described["allocatable"]
    amounts = {"cpu": f"{room['millicores']}m", "memory": room["memoryBytes"], "pods": room["pods"]}
    amounts |= {"ephemeral-storage": room["storageBytes"], "nvidia.com/gpu": room["gpus"]}
    return {
        "metadata": {"name": described["name"], "labels": described["labels"]},
        "spec": {"taints": described["taints"]},
        "status": {"capacity": amounts, "allocatable": amounts},
    }


class RealScheduler:
    """A context manager. `verdicts` maps each pod that has had its turn to its node, or to UNSCHEDULABLE."""

    def __init__(self, folder: Path, configure: Callable[[Json], None] = lambda defaults: None) -> None:
        self.folder = folder
        self.configure = configure
        self.port = free_port()
        self.headers = {"Authorization": f"Bearer {secrets.token_hex()}", "Content-Type": "application/json"}
        self.stack = contextlib.ExitStack()
        self.verdicts: dict[str, str] = {}
        self.changed = threading.Condition()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as self.stack:
            self.start_api()
            self.start_scheduler()
            threading.Thread(target=self.watch_pods, daemon=True).start()
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *failure: object) -> None:
        self.stack.close()

    def start(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{program}.log").open("wb") as log:
            child = subprocess.Popen([program, *arguments], cwd=self.folder, stdout=log, stderr=log)
        self.stack.enter_context(child)
        self.stack.callback(child.kill)
        return child

    def start_api(self) -> None:
        token = self.headers["Authorization"].split()[1]
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        key = ["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", "accounts.key"]
        subprocess.run(key, cwd=self.folder, check=True)
        clients, peers = "unix://clients:0", "unix://peers:0"
        self.start(
            *("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--heartbeat-interval=20", "--election-timeout=100"),
            *(f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}", f"--listen-peer-urls={peers}"),
            *(f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}"),
        )
        server = self.start(
            *("kube-apiserver", f"--etcd-servers={clients}", "--cert-dir=.", "--token-auth-file=tokens.csv"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={self.port}"),
            *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
            *("--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"),
            *("--service-account-issuer=https://localhost", "--enable-priority-and-fairness=false"),
            f"--disable-admission-plugins={WITHOUT_CONTROLLERS}",
            "--enable-admission-plugins=ExtendedResourceToleration",
        )
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError, Refused):
                self.connection = self.connect()
                self.send("GET", "/api/v1/namespaces/default")
                return
            time.sleep(0.1)
        raise RuntimeError(f"kube-apiserver did not start: see {self.folder}")

    def start_scheduler(self) -> None:
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": "apiserver.crt"}
        kubeconfig = {
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": self.headers["Authorization"].split()[1]}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        (self.folder / "kubeconfig").write_text(json.dumps(kubeconfig))
        settings: Json = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": "kubeconfig", "qps": 5000, "burst": 5000},
            "leaderElection": {"leaderElect": False},
        }
        self.configure(settings)
        (self.folder / "scheduler.json").write_text(json.dumps(settings))
        self.scheduler = self.start("kube-scheduler", "--config=scheduler.json", "--secure-port=0")

    def connect(self) -> http.client.HTTPSConnection:
        trust = ssl.create_default_context(cafile=self.folder / "apiserver.crt")
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=TIMEOUT_SECONDS)

    def send(self, method: str, path: str, body: Json | None = None) -> None:
        self.connection.request(method, path, json.dumps(body).encode() if body else None, self.headers)
        reply = self.connection.getresponse()
        text = reply.read().decode()
        if reply.status >= 300:
            raise Refused(text)

    def create(self, path: str, body: Json) -> None:
        self.send("POST", f"{path}?fieldValidation=Strict", body)

    def create_pod(self, pod: Json) -> None:
        self.create(f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods", pod)

    def watch_pods(self) -> None:
        connection = self.connect()
        connection.timeout = None
        connection.request("GET", "/api/v1/pods?watch=1&resourceVersion=0&timeoutSeconds=86400", headers=self.headers)
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException), contextlib.closing(connection):
            for line in connection.getresponse():
                pod = json.loads(line)["object"]
                is_refused = any(each.get("reason") == "Unschedulable" for each in pod["status"].get("conditions", []))
                if is_refused or "nodeName" in pod["spec"]:
                    with self.changed:
                        self.verdicts[pod["metadata"]["name"]] = pod["spec"].get("nodeName", UNSCHEDULABLE)
                        self.changed.notify_all()

    def verdict(self, pod: str) -> str:
        with self.changed:
            if not self.changed.wait_for(lambda: pod in self.verdicts, TIMEOUT_SECONDS):
                raise TimeoutError(f"the scheduler gave {pod} no turn: see {self.folder}")
            return self.verdicts[pod]

    def cpu_seconds(self) -> float:
        """The CPU time that kube-scheduler has used so far."""
        fields = Path(f"/proc/{self.scheduler.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
