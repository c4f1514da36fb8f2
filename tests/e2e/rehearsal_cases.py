"""Seeded pools, workloads and edits, for comparing the rehearsal with a real cluster.

A case has one or two pools and a namespace of its own. All carry the label `case`, which keeps its pods on its nodes,
so many cases can share a cluster.
"""

import copy
import random
import string
from dataclasses import dataclass

from fit_cases import HOST, REQUIRED, ZONE, named

LOCATION, OLD_VERSION, VERSION = "eastus2", "1.34", "1.35"
SMALL, LARGE = "Standard_D2s_v3", "Standard_D4s_v3"
TAINT = "dedicated"
PRIORITIES = [named("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000)]

# Consecutive seeds go through this list in order, so that any range of seeds has its share of each edit.
EDITS = ["taint", "upgrade", "label", "count", "size", "roll", "evicting taint", "zones", "prune", "upgrade", "count"]
REPLACING = ("size", "zones")


@dataclass
class Case:
    seed: int
    edit: str
    pools: list  # As in the file. The first is the one that is edited.
    edited_pools: list
    autoscale: dict  # By pool. The cases turn it on once their pods all run.
    workloads: list
    budgets: list
    local_claims: list  # Each has a volume on one of the first pool's nodes.

    @property
    def name(self):
        return f"case-{self.seed}"

    def local_volumes(self, nodes):
        """The volumes and the claims, given the names of the first pool's nodes."""
        volumes, claims = [], []
        for index, claim in enumerate(self.local_claims):
            name, size = f"{self.name}-{claim}", {"storage": "1Gi"}
            common = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
            on_node = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [nodes[index % len(nodes)]]}]}
            volume = common | {"capacity": size, "local": {"path": f"/mnt/{claim}"}}
            volume |= {"nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}}}
            volume |= {"claimRef": {"namespace": self.name, "name": claim}}
            labels = {"labels": {"case": self.name}}
            volumes.append(named("v1", "PersistentVolume", name, spec=volume, metadata=labels))
            spec = common | {"volumeName": name, "resources": {"requests": size}}
            claims.append(named("v1", "PersistentVolumeClaim", claim, self.name, spec=spec))
        return volumes, claims


class Generator:
    def __init__(self, seed):
        self.seed, self.name, self.random = seed, f"case-{seed}", random.Random(seed)
        self.edit = EDITS[seed % len(EDITS)]
        self.local_claims = []

    def chance(self, share):
        return self.random.random() < share

    def case(self):
        self.pools = [self.edited_pool()]
        if self.chance(0.9 if self.edit == "prune" else 0.5):
            self.pools.append(self.spare_pool())
        autoscale = {
            pool["name"]: {"min": pool["count"], "max": pool["count"] + self.random.randint(1, 2)}
            for pool in self.pools[self.edit == "count" :]
            if self.chance(0.15)
        }
        workloads = [self.workload(f"w{number}") for number in range(self.random.choice([1, 2, 2, 3]))]
        budgets = [self.budget(workload) for workload in workloads if self.chance(0.5)]
        edited = self.edited(copy.deepcopy(self.pools))
        return Case(self.seed, self.edit, self.pools, edited, autoscale, workloads, budgets, self.local_claims)

    def pool(self, letter, tier, count):
        """A temporary pool is named after the first three letters, so neighbouring seeds differ in those."""
        pool = {"name": f"{string.ascii_lowercase[self.seed % 26]}{letter}{self.seed}", "count": count}
        pool |= {"vmSize": self.random.choice([SMALL, SMALL, LARGE]), "labels": {"case": self.name, "tier": tier}}
        return pool | {"zones": self.random.choice([[], [1, 2], [1, 2, 3]]), "drainTimeoutMinutes": 600}

    def edited_pool(self):
        pool = self.pool(
            "a", "main", self.random.choice([2, 2, 3] if self.edit in ("count", "zones") else [1, 2, 2, 3])
        )
        if self.edit == "size":
            pool["vmSize"] = LARGE
        if self.edit == "zones":
            pool["zones"] = [1, 2, 3][: pool["count"]]
        if self.edit == "upgrade":
            pool["kubernetesVersion"] = OLD_VERSION
        if self.edit in ("upgrade", "roll"):
            key = self.random.choice(["maxSurge", "maxUnavailable"])
            pool[key] = self.random.choice([1, 1, 2, "50%", "100%"])
        return pool

    def spare_pool(self):
        pool = self.pool("b", self.random.choice(["main", "spare"]), self.random.choice([1, 1, 2]))
        return pool | ({"taints": [f"{TAINT}=yes:NoSchedule"]} if self.chance(0.2) else {})

    def edited(self, pools):
        pool = pools[0]
        match self.edit:
            case "taint" | "evicting taint":
                pool["taints"] = [f"{TAINT}=yes:{'NoSchedule' if self.edit == 'taint' else 'NoExecute'}"]
            case "label":
                del pool["labels"]["tier"]
            case "count":
                pool["count"] -= self.random.randint(1, pool["count"] - 1)
            case "size":
                pool["vmSize"] = SMALL
            case "zones":
                pool["zones"] = sorted(self.random.sample(pool["zones"], self.random.randint(1, pool["count"] - 1)))
            case "upgrade":
                pool["kubernetesVersion"] = VERSION
            case "prune":
                del pools[0]
        return pools

    def workload(self, name):
        labels = {"case": self.name, "app": name}
        template = {"metadata": {"labels": labels}, "spec": self.pod({"matchLabels": labels})}
        spec = {"replicas": self.random.choice([1, 2, 2, 3]), "selector": {"matchLabels": labels}, "template": template}
        if self.chance(0.6):
            return named("apps/v1", "Deployment", name, self.name, spec=spec)
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
        spec["podManagementPolicy"] = self.random.choice(["OrderedReady", "Parallel"])
        # The local cloud gives a pool that is made again its old node names, and a local volume would seem to be back.
        if self.edit not in REPLACING and self.chance(0.35):
            self.local_claims += [f"data-{name}-{index}" for index in range(spec["replicas"])]
        return named("apps/v1", "StatefulSet", name, self.name, spec=spec)

    def pod(self, own):
        """A small node has 1,800m for pods and a large one 3,760m, so no node takes 5 CPUs."""
        cpu = self.random.choice(["100m"] * 5 + ["500m"] * 4 + ["850m"] * 3 + ["1500m"] * 2 + ["2500m", "5"])
        pod = {"containers": [{"name": "a", "image": "a", "resources": {"requests": {"cpu": cpu}}}]}
        pod["nodeSelector"] = {"case": self.name}
        if self.chance(0.7 if self.edit == "label" else 0.2):
            pod["nodeSelector"]["tier"] = "main"
        elif self.chance(0.1):
            pod["nodeSelector"]["agentpool"] = self.pools[0]["name"]
        elif self.pools[0]["zones"] and self.chance(0.1):
            pod["nodeSelector"][ZONE] = f"{LOCATION}-{self.random.choice(self.pools[0]['zones'])}"
        if self.chance(0.3):
            pod["tolerations"] = [{"key": TAINT, "operator": "Exists"}]
        term = {"topologyKey": self.random.choice([HOST, HOST, ZONE]), "labelSelector": own}
        if self.chance(0.2):
            pod["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
        elif self.chance(0.2):
            pod["topologySpreadConstraints"] = [term | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        if self.chance(0.15):
            pod["priorityClassName"] = "high"
        return pod

    def budget(self, workload):
        limits = [{"maxUnavailable": 1}] * 4 + [{"minAvailable": 1}, {"minAvailable": "50%"}, {"maxUnavailable": 0}]
        spec = self.random.choice(limits) | {"selector": workload["spec"]["selector"]}
        name, labels = workload["metadata"]["name"], {"labels": {"case": self.name}}
        return named("policy/v1", "PodDisruptionBudget", name, self.name, spec=spec, metadata=labels)
