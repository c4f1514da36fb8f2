"""The local AKS surges, drains and reimages as AKS does, for any client of Azure."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import eventually
from test_local_cloud import CLUSTER, with_one_cluster


@pytest.fixture(scope="module")
def aks(tmp_path_factory):
    yield from with_one_cluster(tmp_path_factory)


class Pool:
    """Two nodes in two zones, a minor behind the control plane, with a pod on each under one budget."""

    def __init__(self, aks, name, allowed, **properties):
        self.aks, self.name, self.path = aks, name, f"{CLUSTER}/agentPools/{name}"
        self.put(count=2, availabilityZones=["1", "2"], orchestratorVersion="1.34", **properties)
        eventually(lambda: len(aks.ready("nodes", "-l", f"agentpool={name}")) == 2)
        labels = {"app": name}
        apart = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}}
        pod = {"nodeSelector": {"agentpool": name}, "containers": [{"name": "a", "image": "a"}]}
        pod["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
        pod["tolerations"] = [{"key": "kubernetes.azure.com/scalesetpriority", "operator": "Exists"}]
        selector = {"selector": {"matchLabels": labels}}
        replicas = selector | {"replicas": 2, "template": {"metadata": {"labels": labels}, "spec": pod}}
        budget = selector | {"minAvailable": 2 - allowed}
        aks.create(
            {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": replicas},
            {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": budget},
        )
        eventually(lambda: len(self.ready_pods()) == 2)

    def put(self, **properties):
        return self.aks.call("PUT", self.path, {"properties": properties})

    def ready_pods(self):
        return {pod["metadata"]["name"] for pod in self.aks.ready("pods", "-l", f"app={self.name}")}

    def nodes(self, more=""):
        return self.aks.objects("nodes", "-l", f"agentpool={self.name}{more}")

    def versions(self):
        """Of the nodes in their order, with a ! for a cordon."""
        return [
            node["status"]["nodeInfo"]["kubeletVersion"][1:5] + "!" * node["spec"].get("unschedulable", False)
            for node in self.nodes()
        ]

    def steps(self):
        events = self.aks.objects("events", "--field-selector", "source=azkctl-local")
        events.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
        own = [event for event in events if f"aks-{self.name}-" in event["involvedObject"]["name"]]
        return ", ".join(f"{event['reason']} {event['involvedObject']['name'][-1]}" for event in own)


def test_an_upgrade_surges_and_then_drains_and_reimages_node_by_node(aks):
    pool = Pool(aks, "rolled", allowed=1)
    aks.kubectl("label", "nodes", "-l", "agentpool=rolled", "by=hand")
    nodes, pods = pool.nodes(), pool.ready_pods()
    assert pool.put(orchestratorVersion="1.35")["status"] == "Succeeded"
    assert pool.steps() == "Drain 0, Upgrade 0, Drain 1, Upgrade 1, Drain 2, Surge 2"
    assert pool.versions() == ["1.35", "1.35"] and not pool.nodes(",by")
    for old, new in zip(nodes, pool.nodes(), strict=True):
        assert old["metadata"]["uid"] != new["metadata"]["uid"]
        for label in ("kubernetes.io/hostname", "topology.kubernetes.io/zone"):
            assert old["metadata"]["labels"][label] == new["metadata"]["labels"][label]
    eventually(lambda: len(pool.ready_pods() - pods) == 2)


def test_a_spot_pool_is_reimaged_with_no_surge_and_whatever_its_budgets(aks):
    pool = Pool(aks, "spot", allowed=0, scaleSetPriority="Spot")
    assert aks.call("POST", pool.path + "/upgradeNodeImageVersion")["status"] == "Succeeded"
    assert pool.steps() == "Drain 0, Upgrade 0, Drain 1, Upgrade 1"


def test_a_budget_fails_an_upgrade_or_a_lower_count_and_a_later_write_resumes(aks):
    brief = {"drainTimeoutInMinutes": 1}
    stopped = Pool(aks, "stopped", allowed=0, upgradeSettings=brief)
    shrunk = Pool(aks, "shrunk", allowed=0, upgradeSettings=brief)
    fenced = Pool(aks, "fenced", allowed=0, upgradeSettings=brief | {"undrainableNodeBehavior": "Cordon"})
    pods = stopped.ready_pods()
    with ThreadPoolExecutor() as threads:
        failures = [threads.submit(pool.put, orchestratorVersion="1.35") for pool in (stopped, fenced)]
        failures.append(threads.submit(shrunk.put, count=1))
    for failure in failures:
        error = failure.result()["error"]
        assert error["code"] == "UpgradeFailed" and "would violate the pod's disruption budget" in error["message"]
    assert aks.call("GET", stopped.path)["properties"]["provisioningState"] == "Failed"
    assert stopped.versions() == shrunk.versions() == ["1.34", "1.34"] and stopped.ready_pods() == pods
    assert fenced.versions() == ["1.34!", "1.34!", "1.35"]
    assert len(fenced.nodes(",kubernetes.azure.com/upgrade-status=Quarantined")) == 2

    aks.kubectl("delete", "pdb", "stopped", "shrunk")
    assert stopped.put(count=2)["status"] == shrunk.put(count=1)["status"] == "Succeeded"
    assert (stopped.versions(), shrunk.versions()) == (["1.35", "1.35"], ["1.34"])
    force = {"overrideSettings": {"forceUpgrade": True, "until": "2999-01-01T00:00:00Z"}}
    assert aks.make_cluster(upgradeSettings=force)["status"] == "Succeeded"
    assert fenced.versions() == ["1.35", "1.35"]
