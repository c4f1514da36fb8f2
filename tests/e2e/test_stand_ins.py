"""A self-managed cluster in sandboxes, broken as it could be in Azure and mended again. The tests share one cluster."""

import base64
import json

import pytest
from conftest import CloudUser, eventually, fetch, soak_only

pytestmark = soak_only

CLUSTER = """
metadata: {name: shop}
spec:
  location: eastus2
  controlPlane: {kubeadm: {count: 1, vmSize: Standard_D4s_v3}}
  nodePools:
    - {name: web, compute: Flex, vmSize: Standard_D2s_v3, count: 1, labels: {work: web}}
    - name: batch
      compute: Uniform
      vmSize: Standard_D2s_v3
      autoscale: {min: 0, max: 2}
      labels: {example.com/work_kind: batch}
      taints: [example.com/only=batch:NoSchedule]
"""
ON_BATCH = {
    "nodeSelector": {"example.com/work_kind": "batch"},
    "tolerations": [{"key": "example.com/only", "value": "batch"}],
}
ON_WEB = {"nodeSelector": {"work": "web"}}
ON_CONTROL_PLANE = {
    "nodeSelector": {"node-role.kubernetes.io/control-plane": ""},
    "tolerations": [{"operator": "Exists"}],
}
WITH_DISK = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}


class Owner(CloudUser):
    def create(self, kind, name, spec):
        made = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": {"test": name}}, "spec": spec}
        self.kubectl("create", "-f", "-", stdin=json.dumps(made))

    def start_pod(self, name, spec):
        mounts = [{"name": volume["name"], "mountPath": "/data"} for volume in spec.get("volumes", [])]
        container = {"name": "main", "image": "nginx", "volumeMounts": mounts}
        self.create("Pod", name, spec | {"containers": [container], "terminationGracePeriodSeconds": 1})
        self.kubectl("wait", "--for=condition=Ready", "--timeout=280s", f"pod/{name}")

    def claim(self):
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        self.create("PersistentVolumeClaim", "data", spec)

    def expose(self, pod):
        self.create("Service", pod, {"type": "LoadBalancer", "selector": {"test": pod}, "ports": [{"port": 80}]})

    def address(self, service):
        return self.kubectl("get", "service", service, "-o=jsonpath={.status.loadBalancer.ingress[0].ip}")

    def await_answer(self, service):
        address = eventually(lambda: self.address(service))
        eventually(lambda: fetch(address) == [service])

    def await_warning(self, reason, words):
        selector = f"--field-selector=source=azkctl-local,reason={reason}"
        eventually(lambda: any(words in event["message"] for event in self.objects("events", "-A", selector)))

    def configure(self, **changes):
        """Changes azure.json, and returns what was there."""
        secret = ["secret", "azure-cloud-provider", "-n", "kube-system"]
        config = json.loads(base64.b64decode(self.kubectl("get", *secret, "-o=jsonpath={.data.cloud-config}")))
        self.kubectl("patch", *secret, "-p", json.dumps({"stringData": {"cloud-config": json.dumps(config | changes)}}))
        return {key: config[key] for key in changes}

    def encapsulate(self, encapsulation, bgp):
        changes = {"ipPools/0/encapsulation": encapsulation, "bgp": bgp}
        patch = [{"op": "add", "path": f"/spec/calicoNetwork/{key}", "value": value} for key, value in changes.items()]
        self.kubectl("patch", "installation", "default", "--type=json", "-p", json.dumps(patch))

    def made_by_controllers(self):
        return [each["name"] for each in self.resources() if any("k8s-azure" in tag for tag in each.get("tags", {}))]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Owner(tmp_path_factory.mktemp("stand-ins")) as owner:
        owner.require_sandboxes()
        owner.write("cluster.yaml", CLUSTER)
        owner.azkctl("apply", "--yes")
        yield owner


@pytest.fixture
def owner(built):
    """What a test has made in Kubernetes is deleted after it, and must take its part of Azure with it."""
    yield built
    built.kubectl("delete", "pods,services,persistentvolumeclaims", "--selector=test", "--timeout=120s")
    eventually(lambda: not built.made_by_controllers())


def test_with_a_wrong_vm_type_a_service_gets_no_address(owner):
    owner.start_pod("web", ON_WEB)
    before = owner.configure(vmType="standard")
    owner.expose("web")
    owner.await_warning("SyncLoadBalancerFailed", "instance not found")
    assert not owner.address("web") and owner.made_by_controllers()

    owner.configure(**before)
    owner.await_answer("web")


def test_with_a_wrong_client_id_the_cloud_controller_crashes_until_apply_mends_it(owner):
    owner.configure(userAssignedIdentityID="00000000-0000-4000-8000-000000000000")
    owner.await_warning("FailedToStart", "identity not found")
    crashing = "cloud-controller-manager crashes in a loop, with exit code 1"
    eventually(lambda: crashing in owner.azkctl("status", expect=None).stdout, 120)

    owner.azkctl("apply", "--yes")
    owner.azkctl("status")


def test_a_pod_gets_a_token_only_on_the_hosts_network_or_where_the_file_lets_it(owner):
    deployment = ["deployment/cluster-autoscaler-azure-cluster-autoscaler", "-n", "kube-system"]
    owner.kubectl("patch", *deployment, "-p", '{"spec": {"template": {"spec": {"hostNetwork": false}}}}')
    owner.await_warning("FailedToStart", "the metadata service cannot be reached")
    owner.kubectl("rollout", "undo", *deployment)

    owner.start_pod("web", ON_WEB)
    owner.write("cluster.yaml", CLUSTER.replace("count: 1, labels", "count: 1, podsUseIdentity: true, labels"))
    owner.azkctl("apply", "--yes")
    assert owner.services_reached("kubectl", "exec", "web", "--") == ["dns", "identity"]
    owner.write("cluster.yaml", CLUSTER)
    owner.azkctl("apply", "--yes")
    assert owner.services_reached("kubectl", "exec", "web", "--") == ["dns"]


def test_with_ip_in_ip_nodes_are_ready_but_pods_reach_only_their_own_node(owner):
    for name, place in {"here": ON_WEB, "beside": ON_WEB, "there": ON_CONTROL_PLANE}.items():
        owner.start_pod(name, place)

    def reaches(pod):
        address = owner.kubectl("get", "pod", pod, "-o=jsonpath={.status.podIP}")
        said = owner.kubectl("exec", "here", "--", "sh", "-c", f"timeout 2 wget -qO- {address} || true")
        return said.strip() == pod

    assert reaches("there")
    owner.encapsulate("IPIP", bgp="Enabled")
    owner.await_warning("TrafficDropped", "IPIP")
    eventually(lambda: not reaches("there"))
    assert reaches("beside")
    owner.kubectl("wait", "--for=condition=Ready", "--timeout=0s", "nodes", "--all")

    owner.encapsulate("VXLAN", bgp="Disabled")
    eventually(lambda: reaches("there"))


def test_without_roles_there_is_no_address_and_no_disk_until_apply_restores_them(owner):
    for assignment in owner.arm("/providers/Microsoft.Authorization/roleAssignments?api-version=2022-04-01"):
        if "/resourcegroups/" in assignment["id"].lower():
            owner.send("DELETE", assignment["id"] + "?api-version=2022-04-01")
    owner.expose("web")
    owner.claim()
    owner.create("Pod", "user", WITH_DISK | ON_WEB | {"containers": [{"name": "main", "image": "nginx"}]})
    owner.await_warning("SyncLoadBalancerFailed", "AuthorizationFailed")
    owner.await_warning("ProvisioningFailed", "Microsoft.Compute/disks/write")
    assert not owner.made_by_controllers()

    owner.azkctl("apply", "--yes")
    owner.start_pod("web", ON_WEB)
    owner.await_answer("web")
    assert len(owner.made_by_controllers()) == 2


def test_a_pool_grows_from_zero_for_a_pod_whose_disk_follows_it_there(owner):
    owner.claim()
    owner.start_pod("first", WITH_DISK | ON_WEB)
    owner.kubectl("exec", "first", "--", "sh", "-c", "echo kept >/data/note")
    owner.kubectl("delete", "pod", "first")
    assert len(owner.objects("nodes")) == 2

    owner.start_pod("second", WITH_DISK | ON_BATCH)
    assert owner.kubectl("exec", "second", "--", "cat", "/data/note") == "kept\n"
    owner.expose("second")
    owner.await_answer("second")
    assert len(owner.objects("nodes")) == 3
    assert owner.changes() == []


def test_a_node_goes_when_its_machine_has_gone(owner):
    (node,) = owner.objects("nodes", "--selector=work=web")
    owner.send("DELETE", node["spec"]["providerID"].removeprefix("azure://") + "?api-version=2024-07-01")
    eventually(lambda: not owner.objects("nodes", "--selector=work=web"), seconds=180)
