"""The benchmark of `fit` and of a rehearsal: the largest cluster, a tenth of it, and the real scheduler."""

import json
import random
from pathlib import Path

from bench_site import AZKCTL, Report, Target, cost_table, empty_site
from real_scheduler import UNSCHEDULABLE, Json, RealScheduler, node_of

DEPLOYMENTS = 1500
REPLICAS = 100
NODES = 5000
REAL_PODS = 1000
SIZES = ["Standard_D16s_v5", "Standard_D16s_v5", "Standard_D32s_v5", "Standard_E16s_v5", "Standard_F16s_v2"]


def deployment(number: int) -> Json:
    """Spread over zones, and kept or preferred apart by host. Some select pools, or shun another Deployment."""
    chance = random.Random(number)
    labels = {"app": f"app-{number}", "team": f"team-{number % 40}"}
    own = {"labelSelector": {"matchLabels": {"app": labels["app"]}}}
    apart = [own | {"topologyKey": "kubernetes.io/hostname"}]
    if number % 10 == 9:
        apart.append(apart[0] | {"labelSelector": {"matchLabels": {"app": f"app-{number - 1}"}}})
    anti_affinity: Json = {"requiredDuringSchedulingIgnoredDuringExecution": apart}
    if number % 3 == 0:
        weighted = [{"weight": 100, "podAffinityTerm": term} for term in apart]
        anti_affinity = {"preferredDuringSchedulingIgnoredDuringExecution": weighted}
    requests = {"cpu": f"{chance.randint(50, 750)}m", "memory": f"{chance.randint(64, 2048)}Mi"}
    spread = own | {"topologyKey": "topology.kubernetes.io/zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    pod = {
        "containers": [{"name": "app", "image": f"app:{number}", "resources": {"requests": requests}}],
        "affinity": {"podAntiAffinity": anti_affinity},
        "topologySpreadConstraints": [spread],
        "nodeSelector": {"tier": chance.choice("ab")} if number % 5 == 4 else {},
    }
    template = {"metadata": {"labels": labels}, "spec": pod}
    spec = {"replicas": REPLICAS, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": labels["app"]}, "spec": spec}


def budget(number: int) -> Json:
    spec = {"maxUnavailable": "10%" if number % 2 else 1, "selector": {"matchLabels": {"app": f"app-{number}"}}}
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": f"app-{number}"},
        "spec": spec,
    }


def write_case(folder: Path, deployments: int, nodes: int) -> list[str]:
    """Returns the arguments for azkctl."""
    pools = [
        {"name": f"pool{number}", "vmSize": size, "count": nodes // len(SIZES), "zones": [1, 2, 3]}
        | {"labels": {"tier": "ab"[number % 2]}}
        for number, size in enumerate(SIZES)
    ]
    spec = {"location": "eastus2", "controlPlane": {"aks": {"tier": "Standard"}}, "nodePools": pools}
    spec["network"] = {"podCidr": "10.128.0.0/10", "outbound": {"ips": 100}}
    cluster, work = folder / f"{nodes}-nodes.yaml", folder / f"{deployments}-deployments.yaml"
    cluster.write_text(json.dumps({"metadata": {"name": "large"}, "spec": spec}))
    objects = [make(number) for number in range(deployments) for make in (deployment, budget)]
    work.write_text("\n---\n".join(json.dumps(each, indent=2) for each in objects))
    return ["fit", "-f", str(cluster), str(work)]


def real_cpu_per_pod(folder: Path, nodes: list[Json]) -> float:
    """kube-scheduler's CPU seconds for each of the first pods, on empty nodes, after it has learnt of the nodes."""
    with RealScheduler(folder) as real:
        for node in nodes:
            real.create("/api/v1/nodes", node_of(node))

        def submit(name: str, template: Json) -> str:
            real.create_pod(template | {"metadata": template["metadata"] | {"name": name, "namespace": "default"}})
            return name

        last = {"kubernetes.io/hostname": nodes[-1]["name"]}
        probe = {"metadata": {}, "spec": {"containers": [{"name": "app", "image": "app"}], "nodeSelector": last}}
        real.verdict(submit("probe", probe))
        before = real.cpu_seconds()
        pods = [submit(f"pod-{each}", deployment(each // REPLICAS)["spec"]["template"]) for each in range(REAL_PODS)]
        if UNSCHEDULABLE in [real.verdict(pod) for pod in pods]:
            raise RuntimeError("the real scheduler left a pod pending")
        return (real.cpu_seconds() - before) / REAL_PODS


def beside_the_scheduler(peers: Path) -> Report:
    """A run of `fit` that left a pod pending, or found an outage, would exit 1 and end the benchmark."""
    pods = DEPLOYMENTS * REPLICAS
    with empty_site(peers) as site:
        large = write_case(site.folder, DEPLOYMENTS, NODES)
        full = site.measure(5, AZKCTL, *large)
        small = write_case(site.folder, DEPLOYMENTS // 10, NODES // 10)
        tenth = site.measure(11, AZKCTL, *small)
        upgrade = site.measure(5, AZKCTL, *large, "--upgrade")
        upgrade_of_tenth = site.measure(11, AZKCTL, *small, "--upgrade")
        described = json.loads(site.run(AZKCTL, *large, "--nodes", "-o", "json"))["nodes"]
        theirs, ours = real_cpu_per_pod(site.folder, described), full.cpu_seconds / pods
    return Report(
        [
            cost_table(
                {
                    f"`azkctl fit`, {pods:,} pods on {NODES:,} nodes": full,
                    "A tenth of both": tenth,
                    "The whole, with `--upgrade`": upgrade,
                    "A tenth, with `--upgrade`": upgrade_of_tenth,
                }
            ),
            f"For each pod, `fit` takes {ours * 1e6:.1f} µs of CPU and kube-scheduler {theirs * 1e3:.1f} ms.",
        ],
        [
            Target("`fit`: CPU seconds", full.cpu_seconds, most=2),
            Target("`fit`: peak MiB", full.peak_mib, most=500),
            Target("`fit`: kube-scheduler's CPU for a pod divided by azkctl's", theirs / ours, least=100),
            Target(
                "`fit`: growth of CPU for ten times the pods and nodes", full.cpu_seconds / tenth.cpu_seconds, most=13
            ),
            Target("Rehearsal: CPU divided by `fit`'s", upgrade.cpu_seconds / full.cpu_seconds, most=10),
            Target("Rehearsal: peak MiB", upgrade.peak_mib, most=500),
            Target(
                "Rehearsal: growth of CPU for ten times the pods and nodes",
                upgrade.cpu_seconds / upgrade_of_tenth.cpu_seconds,
                most=13,
            ),
        ],
    )
