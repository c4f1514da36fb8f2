"""A kubeadm cluster in sandboxes is upgraded, renewed and mended under load. The tests share one cluster, in order."""

import contextlib
import json
import os
import threading
import time

import pytest
from conftest import CloudUser, eventually, fetch, is_ready, soak_only

pytestmark = soak_only

WEB = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: nginx
          readinessProbe: {httpGet: {port: 80}, periodSeconds: 1, timeoutSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 8}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}
"""


def converge(user, version="1.34", planes=1, pool=""):
    spec = f"""metadata: {{name: shop}}
spec:
  location: eastus2
  kubernetesVersion: '{version}'
  controlPlane: {{kubeadm: {{count: {planes}, vmSize: Standard_D4s_v3}}}}
  nodePools: [{{name: web, vmSize: Standard_D2s_v3, count: 2, {pool}}}]
"""
    user.write("cluster.yaml", spec)
    done = user.azkctl("apply", "--yes")
    assert user.changes() == []
    nodes = user.objects("nodes")
    assert [is_ready(node) and not node["spec"].get("unschedulable") for node in nodes] == [True] * (2 + planes)
    return done.stdout


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    earlier = os.environ.get("AZKCTL_OTHER_KUBERNETES")
    if not earlier:
        pytest.skip("needs Kubernetes 1.33 in AZKCTL_OTHER_KUBERNETES: run ./dev soak")
    with CloudUser(tmp_path_factory.mktemp("cluster"), env={"AZKCTL_OTHER_KUBERNETES": earlier}) as user:
        user.require_sandboxes()
        user.write("extras/kubernetes/web.yaml", WEB)
        converge(user, "1.33")
        user.kubectl("rollout", "status", "deployment/web", "--timeout=3m")
        yield user


@contextlib.contextmanager
def steady_load(user):
    """Ten requests a second, each on a new connection and without a second try."""
    address = eventually(
        lambda: user.kubectl("get", "service", "web", "-o=jsonpath={.status.loadBalancer.ingress[0].ip}")
    )
    eventually(lambda: all(fetch(address) for _ in range(20)))
    answers, done = [], threading.Event()

    def ask():
        while not done.wait(0.1):
            start = time.strftime("%T")
            answer = fetch(address, seconds=5)
            answers.append((f"{start} to {time.strftime('%T')}", answer))

    asking = threading.Thread(target=ask)
    asking.start()
    try:
        yield
    finally:
        done.set()
        asking.join()
    print(f"{len(answers)} requests")
    assert [moment for moment, answer in answers if not answer] == []
    assert len({answer[0] for moment, answer in answers}) >= 4


def members(user, via):
    pki = "/etc/kubernetes/pki/etcd"
    etcdctl = f"etcdctl --cacert {pki}/ca.crt --cert {pki}/server.crt --key {pki}/server.key member list"
    # A new machine's kubelet shows its static pods to the API a moment after the node is Ready.
    show = f"get pod -n kube-system etcd-{via} --ignore-not-found -o=jsonpath={{.status.phase}}"
    eventually(lambda: user.kubectl(*show.split()) == "Running", 120)
    listed = user.kubectl("exec", "-n", "kube-system", f"etcd-{via}", "--", *etcdctl.split())
    return sorted(line.split(", ")[2] for line in listed.splitlines())


def test_an_upgrade_fails_no_request(shop):
    with steady_load(shop):
        plan = converge(shop)

    assert "etcd's snapshot goes to /var/backups/azkctl/etcd-before-1.34.db on shop-control-plane-0" in plan
    assert int(shop.inside("shop-control-plane-0", "stat", "-c%s", "/var/backups/azkctl/etcd-before-1.34.db")) > 1e6
    versions = [node["status"]["nodeInfo"]["kubeletVersion"] for node in shop.objects("nodes")]
    versions.append(json.loads(shop.kubectl("get", "--raw", "/version"))["gitVersion"])
    assert {version[:5] for version in versions} == {"v1.34"}


def test_a_pools_replacement_fails_no_request(shop):
    with steady_load(shop):
        assert "1 to replace" in converge(shop, pool="compute: Uniform")
    assert all(
        "/virtualMachineScaleSets/shop-web/" in node["spec"]["providerID"]
        for node in shop.objects("nodes", "-l", "azkctl/pool=web")
    )


def test_certificates_near_their_end_are_renewed(shop):
    shorten = """cd /etc/kubernetes/pki
        kept=subjectAltName,keyUsage,extendedKeyUsage
        openssl x509 -x509toreq -in apiserver.crt -key apiserver.key -copy_extensions copy -ext "$kept" |
          openssl x509 -req -CA ca.crt -CAkey ca.key -days 9 -copy_extensions copy -out short.crt
        mv short.crt apiserver.crt"""
    shop.inside("shop-control-plane-0", "sh", "-c", shorten)
    eventually(lambda: "the API server's certificate expires" in shop.azkctl("status", expect=None).stdout, 120)
    assert "certificates of the control plane" in converge(shop)
    eventually(lambda: shop.azkctl("status", expect=None).returncode == 0, 120)


def test_a_control_plane_grows_to_three_replaces_a_dead_member_and_shrinks(shop):
    converge(shop, planes=3)
    everyone = [f"shop-control-plane-{number}" for number in range(3)]
    assert members(shop, everyone[0]) == everyone

    shop.azkctl("local", "kill", everyone[1])
    time.sleep(300)  # azkctl replaces a control plane only after five minutes of silence.
    eventually(lambda: "has stopped reporting" in shop.azkctl("plan", expect=None).stdout, 300)
    converge(shop, planes=3)
    assert members(shop, everyone[1]) == everyone

    converge(shop)
    assert members(shop, everyone[0]) == everyone[:1]
    shop.azkctl("destroy", "--yes")
    assert shop.everything() == []
