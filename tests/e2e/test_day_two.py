"""Changing a running AKS cluster, with real Kubernetes, and surviving kills, faults and other people."""

import json
import os
import random
import time

from conftest import User, eventually


def pool(size="D4ds_v5", keys="count: 2"):
    return f"{{name: work, vmSize: Standard_{size}, labels: {{kind: work}}, {keys}}}"


def workload(name, selector="kind: work", cpu="100m", unavailable=1):
    container = f"{{name: a, image: a, resources: {{requests: {{cpu: {cpu}}}}}}}"
    pod = f"{{nodeSelector: {{{selector}}}, containers: [{container}]}}"
    match = f"selector: {{matchLabels: {{app: {name}}}}}"
    return f"""---
{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}, labels: {{test: day-two}}}},
 spec: {{replicas: 2, {match}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {pod}}}}}}}
---
{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}, labels: {{test: day-two}}}},
 spec: {{maxUnavailable: {unavailable}, {match}}}}}
"""


def deploy(user, *workloads):
    user.kubectl("apply", "-f", "-", stdin="".join(workloads))
    user.kubectl("wait", "--for=condition=Available", "deployments", "-l", "test=day-two", "--timeout=2m")
    eventually(lambda: all(each["status"]["currentHealthy"] == 2 for each in user.objects("pdb", "-l", "test=day-two")))


def sizes(user):
    return [
        each["metadata"]["labels"]["node.kubernetes.io/instance-type"]
        for each in user.objects("nodes", "-l", "kind=work")
    ]


def test_a_plan_foresees_what_a_replacement_does_to_the_pods_and_a_budget_stops_it(cluster):
    cluster.describe(pools=pool())
    cluster.azkctl("apply", "--yes")
    deploy(cluster, workload("named", "agentpool: work"), workload("big", cpu=3), workload("strict", unavailable=0))
    try:
        cluster.describe(pools=pool("D2ds_v5"))
        plan = json.loads(cluster.azkctl("plan", "-o", "json", "--allow-outage").stdout)
        assert [(each["action"], each["nodes"]) for each in plan["changes"]] == [("replace", 2)]
        reasons = {each["name"]: each["reason"] for each in plan["rehearsal"] if each["outage"]}
        assert "PodDisruptionBudget default/strict keeps 2 pods ready" in reasons["strict"]
        assert "selects pool work by name" in reasons["named"]
        assert "the pod needs 3 CPU" in reasons["big"]

        cluster.kubectl("delete", "deployments,pdb", "named", "big")
        stopped = cluster.azkctl("apply", "--yes", "--allow-outage", "--drain-timeout", "2s", expect=1).stderr
        assert "The disruption budget strict" in stopped and "--drain force" in stopped
        assert "SchedulingDisabled" not in cluster.kubectl("get", "nodes")
        assert "pool wor00e is the temporary pool for work" in cluster.azkctl("status", expect=None).stdout

        cluster.kubectl("patch", "pdb", "strict", "--type=merge", "-p", '{"spec": {"maxUnavailable": 1}}')
        cluster.azkctl("apply", "--yes")
        assert sizes(cluster) == ["Standard_D2ds_v5"] * 2
        assert cluster.changes() == []
        cluster.kubectl("rollout", "status", "deployment/strict", "--timeout=1m")
    finally:
        cluster.kubectl("delete", "deployments,pdb", "-l", "test=day-two")


def test_a_second_run_stops_with_the_name_of_the_first(cluster):
    cluster.describe(pools=pool())
    cluster.azkctl("apply", "--yes")
    deploy(cluster, workload("strict", unavailable=0))
    cluster.env["USER"] = "first"
    try:
        assert "newest node image" in cluster.azkctl("plan", "--roll", "work", "--allow-outage").stdout
        cluster.describe(pools=pool(size="D2ds_v5"))
        with cluster.start("apply", "--yes", "--allow-outage") as rolling:
            assert any("The disruption budget strict" in line for line in rolling.stderr)
            second = cluster.azkctl("apply", "--yes", "--allow-outage", expect=1, env={"USER": "second"}).stderr
            assert "first@" in second and "has been changing the cluster since" in second
            assert "first@" in cluster.azkctl("status", expect=None).stdout
            cluster.kubectl("delete", "pdb", "strict")
            assert rolling.wait(120) == 0
    finally:
        cluster.kubectl("delete", "deployments,pdb", "-l", "test=day-two")
    assert "its pools are system, work" in cluster.azkctl("roll", "wrok", expect=2).stderr


def test_quota_and_addresses_must_hold_the_old_and_the_new_nodes(start_cloud):
    user = start_cloud("--no-kubernetes", "--quota", "30")
    network = "network: {subnets: [{name: nodes, cidr: 10.224.0.0/28}]}"
    flags = ["--yes", "--infra-only", "--drain", "skip"]
    user.describe(network, pool(keys="count: 3"))
    user.azkctl("apply", *flags)
    written = len(user.writes())

    user.describe(network, pool(keys="count: 3, maxPods: 40"))
    assert "needs 12 more vCPUs" in user.azkctl("apply", *flags, expect=1).stderr
    user.describe(network, pool("D2ds_v5", "count: 5"))
    assert "the subnet nodes needs 7 more addresses" in user.azkctl("apply", *flags, expect=1).stderr
    assert len(user.writes()) == written
    user.describe(network, pool("D2ds_v5", "count: 3"))
    user.azkctl("apply", *flags)


def test_passing_faults_on_real_connections_are_absorbed(start_cloud):
    faults = [
        "drop:skip=2",
        "stall:skip=4,lifetime=1",
        "lose:count=2",
        "gateway:skip=7",
        "throttle:skip=9",
        "expire:skip=11",
    ]
    user = start_cloud("--no-kubernetes", *[f"--fault={fault}" for fault in faults])
    user.describe(pools=pool())
    user.azkctl("apply", "--yes", "--infra-only")
    assert {request["status"] for request in user.requests()} >= {401, 429}
    assert ["/managedClusters/" in request["url"] for request in user.writes()][:4] == [False, False, False, True]
    user.azkctl("plan", "--exit-code")


STAGES = [
    ("1.33", "D4ds_v5", "apply"),
    ("1.33", "D8ds_v5", "apply"),
    ("1.35", "D8ds_v5", "apply"),
    ("1.35", "D8ds_v5", "destroy"),
]


def kubelet_versions(user):
    return sorted(node["status"]["nodeInfo"]["kubeletVersion"] for node in user.objects("nodes"))


def carry_out(user, homes, stage, fatal_write=None):
    """Returns how many writes it took, and what is there afterwards."""
    version, size, command = stage
    user.describe(f"kubernetesVersion: '{version}', network: {{vnet: {{}}}}", pool(size, "autoscale: {min: 2, max: 3}"))
    before = len(user.writes())
    if fatal_write:
        with user.start(command, "--yes") as run, user.log.open() as log:
            log.seek(0, os.SEEK_END)
            while fatal_write > 0 and run.poll() is None:
                line = log.readline()
                fatal_write -= '"method":"PUT"' in line or '"method":"DELETE"' in line
                time.sleep(0 if line else 0.001)
        assert run.returncode == -9

    other = User(homes.mktemp("home"))
    other.env = user.env | other.env
    file = ["-f", user.home / "cluster.yaml"]
    other.azkctl(command, "--yes", *file)
    state = sorted(name.lower().split("/")[-2] for name in user.everything())
    if command == "apply":
        assert other.changes("--prune", *file) == []
        assert not any(node["spec"].get("unschedulable") for node in other.objects("nodes"))
        # The local cloud's Nodes follow their pool a moment later.
        eventually(lambda: all(each.startswith(f"v{version}.") for each in kubelet_versions(other)))
        state += sizes(other) + kubelet_versions(other)
    return len(user.writes()) - before, state


def test_a_run_that_is_killed_after_a_write_is_finished_from_an_empty_home(start_cloud, tmp_path_factory):
    user = start_cloud()
    undisturbed = [carry_out(user, tmp_path_factory, stage) for stage in STAGES]
    counts = [writes for writes, state in undisturbed]
    rounds = [[min(point, count) for count in counts] for point in range(1, max(counts) + 1)]
    if not os.environ.get("AZKCTL_SOAK"):
        chance = random.Random(6)
        rounds = [[chance.randint(1, count) for count in counts]]

    for points in rounds:
        for stage, point, (_, state) in zip(STAGES, points, undisturbed, strict=True):
            assert carry_out(user, tmp_path_factory, stage, point)[1] == state, (stage, point)
