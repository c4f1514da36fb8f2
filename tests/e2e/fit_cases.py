"""Seeded clusters and workloads, for comparing `fit` with the real scheduler."""

import random
from dataclasses import dataclass

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED, PREFERRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("required", "preferred"))
NAMESPACES = {"red": {"team": "web"}, "blue": {"team": "data"}, "capped": {"team": "web"}}
NAMES = ["w0", "w1", "w2", "w3"]
MOST_REPLICAS = 7
DRIVER = "disk.csi.azure.com"


def named(version, kind, name, space=None, **fields):
    metadata = {"name": name} | ({"namespace": space} if space else {}) | fields.pop("metadata", {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def collection_of(item):
    """The path to which the object is posted."""
    group = "api" if item["apiVersion"] == "v1" else "apis"
    space = f"/namespaces/{item['metadata']['namespace']}" if "namespace" in item["metadata"] else ""
    plural = item["kind"].lower() + ("es" if item["kind"].endswith("s") else "s")
    return f"/{group}/{item['apiVersion']}{space}/{plural}"


def bound_claim(name, mode="ReadWriteOnce", zone=None):
    """A claim in the namespace red, and its disk."""
    size, common = {"storage": "1Gi"}, {"accessModes": [mode], "storageClassName": ""}
    volume = common | {"capacity": size, "csi": {"driver": DRIVER, "volumeHandle": name}}
    if zone:
        term = {"matchExpressions": [{"key": "topology.disk.csi.azure.com/zone", "operator": "In", "values": [zone]}]}
        volume["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
    claim = common | {"volumeName": name, "resources": {"requests": size}}
    bound = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
    return [
        named("v1", "PersistentVolume", name, spec=volume),
        named("v1", "PersistentVolumeClaim", name, "red", spec=claim, metadata=bound),
    ]


LIMITS = {"type": "Container", "default": {"cpu": "1500m"}, "defaultRequest": {"cpu": "400m"}, "max": {"memory": "4Gi"}}
SANDBOXED = {
    "handler": "kata",
    "overhead": {"podFixed": {"cpu": "250m", "memory": "160Mi"}},
    "scheduling": {
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "own", "operator": "Exists"}],
    },
}

# What every case has beside its workloads.
COMMON_OBJECTS = [
    *(named("v1", "Namespace", name, metadata={"labels": labels}) for name, labels in NAMESPACES.items()),
    named("v1", "LimitRange", "caps", "capped", spec={"limits": [LIMITS]}),
    named("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=1000),
    named("node.k8s.io/v1", "RuntimeClass", "sandboxed", **SANDBOXED),
    *bound_claim("anywhere"),
    *bound_claim("in-zone", zone="eastus2-2"),
    *bound_claim("alone", mode="ReadWriteOncePod"),
]


@dataclass
class Case:
    seed: int
    cluster: dict
    workloads: list
    is_settled: bool  # Neither the order of the pods nor a tie can change how many are placed.


class Generator(random.Random):
    """In a settled case each workload has a pool to itself, and no required rule that another could upset."""

    def __init__(self, seed):
        super().__init__(seed)
        self.number = seed
        self.is_settled = self.chance(0.3)
        self.on_aks = self.chance(0.8)
        self.pool_label = "agentpool" if self.on_aks else "azkctl/pool"

    def chance(self, share):
        return self.random() < share

    def maybe(self, share, key, make):
        return {key: make()} if self.chance(share) else {}

    def some(self, make, most=2):
        return [make() for _ in range(self.randint(1, most))]

    def case(self):
        self.pools = [self.pool(f"{letter}{self.number}") for letter in "abc"[: self.randint(1, 2 + self.chance(0.3))]]
        names = NAMES[: len(self.pools) if self.is_settled else self.randint(2, len(NAMES))]
        workloads = [self.workload(name, number) for number, name in enumerate(names)]
        zones = self.maybe(0.5, "zones", lambda: [self.randint(1, 3)])
        if self.on_aks:
            taints = self.maybe(0.6, "taints", lambda: ["CriticalAddonsOnly=true:NoSchedule"])
            spec = {
                "nodePools": [{"name": f"s{self.number}", "vmSize": "Standard_D4s_v3", "count": 1} | zones | taints]
            }
        else:
            spec = {"controlPlane": {"kubeadm": {"count": 1} | zones}, "nodePools": []}
        spec |= {"location": "eastus2", "nodePools": spec["nodePools"] + self.pools}
        return Case(self.number, {"metadata": {"name": f"c{self.number}"}, "spec": spec}, workloads, self.is_settled)

    def pool(self, name):
        size = self.choice(["D2s_v3", "D2s_v3", "DS2_v2", "D4s_v3", "E4s_v3", "F8s_v2", "D2ps_v5", "NC4as_T4_v3"])
        taints = ["own=yes:NoSchedule", "own=no:NoExecute", "slow=yes:PreferNoSchedule"]
        taints += ["nvidia.com/gpu=yes:NoSchedule"] * (self.on_aks and size.startswith("N")) * 3
        return (
            {"name": name, "vmSize": f"Standard_{size}", "count": self.randint(1, 3)}
            | self.maybe(0.7, "zones", lambda: sorted(self.sample([1, 2, 3], self.randint(1, 3))))
            | self.maybe(0.7, "labels", lambda: {"tier": self.choice("ab"), "rank": str(self.randint(1, 9))})
            | self.maybe(0.3, "taints", lambda: [self.choice(taints)])
            | self.maybe(0.3, "maxPods", lambda: self.randint(10, 14))
            | self.maybe(0.1, "spot", dict)
            | self.maybe(0.1 * (self.on_aks and "ps" not in size), "os", lambda: "Windows")
        )

    def resources(self, scale=1.0):
        amounts = self.maybe(0.8, "cpu", lambda: f"{round(self.choice([50, 200, 500, 700, 1200, 1600]) * scale)}m")
        amounts |= self.maybe(0.7, "memory", lambda: f"{round(self.choice([64, 500, 1024, 2500, 5000]) * scale)}Mi")
        amounts |= self.maybe(0.06, "ephemeral-storage", lambda: f"{round(20 * scale)}Gi")
        resources = {"limits" if self.chance(0.2) else "requests": amounts}
        if scale == 1 and self.chance(0.05):
            resources.setdefault("limits", {})["nvidia.com/gpu"] = 1
        return resources

    def container(self, name, scale=1.0):
        port = {"containerPort": 80 + len(name), "hostPort": self.choice([80, 80, 443]) + len(name)}
        port |= self.maybe(0.2, "protocol", lambda: "UDP") | self.maybe(
            0.3, "hostIP", lambda: self.choice(["10.0.0.1", "10.0.0.2"])
        )
        return {"name": name, "image": "app", "resources": self.resources(scale)} | self.maybe(
            0.12, "ports", lambda: [port]
        )

    def containers(self):
        if self.chance(0.07):
            whole = {self.choice(["requests", "limits"]): {"cpu": "900m"} | self.maybe(0.5, "memory", lambda: "2Gi")}
            return {
                "resources": whole,
                "containers": [
                    {"name": "main", "image": "app"}
                    | self.maybe(0.5, "resources", lambda: {"requests": {"cpu": "300m"}})
                ],
            }
        init = [self.container(name, 0.6) | self.maybe(0.5, "restartPolicy", lambda: "Always") for name in ("i", "ii")]
        main = [self.container("main"), self.container("other", 0.2)]
        return {"containers": main[: 1 + self.chance(0.25)]} | self.maybe(
            0.2, "initContainers", lambda: init[: self.randint(1, 2)]
        )

    def node_term(self):
        def requirement():
            key, operator, values = self.choice(
                [
                    ("tier", self.choice(["In", "NotIn"]), [self.choice("ab")]),
                    ("tier", self.choice(["Exists", "DoesNotExist"]), []),
                    ("rank", self.choice(["Gt", "Lt"]), ["5"]),
                    (ZONE, self.choice(["In", "NotIn"]), self.sample(["eastus2-1", "eastus2-2", "eastus2-3", "0"], 2)),
                    ("kubernetes.io/arch", "In", ["amd64"]),
                    (HOST, self.choice(["In", "NotIn", "NotIn"]), [f"aks-a{self.number}-00000000-vmss000000"]),
                ]
            )
            return {"key": key, "operator": operator, "values": values}

        return {"matchExpressions": self.some(requirement)}

    def pod_selector(self, name):
        role = {"key": "role", "operator": self.choice(["In", "NotIn"]), "values": [self.choice("xy")]}
        return self.choice(
            [
                {"matchLabels": {"id": name}},
                {"matchLabels": {"id": name}},
                {"matchLabels": {"id": self.choice(NAMES[:2])}},
                {"matchLabels": {"role": self.choice("xy")}},
                {"matchExpressions": [role, {"key": "id", "operator": "Exists"}]},
            ]
        )

    def pod_term(self, name):
        term = {"labelSelector": self.pod_selector(name), "topologyKey": self.choice([HOST, HOST, ZONE, ZONE, "tier"])}
        term |= self.maybe(0.15, "namespaces", lambda: self.sample(list(NAMESPACES), 2))
        term |= self.maybe(0.15, "namespaceSelector", lambda: self.choice([{}, {"matchLabels": {"team": "web"}}]))
        return term | self.maybe(0.1, self.choice(["matchLabelKeys", "mismatchLabelKeys"]), lambda: ["track"])

    def pod_affinity(self, name, required_share):
        def weighted():
            return {"weight": self.randint(1, 100), "podAffinityTerm": self.pod_term(name)}

        required = self.maybe(
            required_share * (not self.is_settled),
            REQUIRED,
            lambda: self.some(lambda: self.pod_term(name), 1 + self.chance(0.3)),
        )
        return required | self.maybe(0.2, PREFERRED, lambda: self.some(weighted))

    def affinity(self, name):
        on_nodes = self.maybe(0.2, REQUIRED, lambda: {"nodeSelectorTerms": self.some(self.node_term)})
        on_nodes |= self.maybe(
            0.3, PREFERRED, lambda: self.some(lambda: {"weight": self.randint(1, 100), "preference": self.node_term()})
        )
        apart = self.pod_affinity(name, 0.25)
        if self.is_settled and self.chance(0.25):
            apart[REQUIRED] = [{"labelSelector": {"matchLabels": {"id": name}}, "topologyKey": HOST}]
        return {"nodeAffinity": on_nodes, "podAffinity": self.pod_affinity(name, 0.15), "podAntiAffinity": apart}

    def spreads(self, name):
        spreads = []
        for key in self.sample([HOST, ZONE, "tier"], 1 if self.is_settled else self.randint(1, 2)):
            is_required = self.chance(0.6)
            spreads.append(
                {"topologyKey": key, "maxSkew": self.choice([1, 1, 2])}
                | {"whenUnsatisfiable": "DoNotSchedule" if is_required else "ScheduleAnyway"}
                | {"labelSelector": {"matchLabels": {"id": name}} if self.is_settled else self.pod_selector(name)}
                | self.maybe(0.2 * is_required, "minDomains", lambda: self.randint(2, 4))
                | self.maybe(0.4, "nodeTaintsPolicy", lambda: "Honor")
                | self.maybe(0.2, "nodeAffinityPolicy", lambda: "Ignore")
                | self.maybe(0.15, "matchLabelKeys", lambda: ["track"])
            )
        return spreads

    def toleration(self):
        return self.choice(
            [
                {"operator": "Exists"},
                {"key": "own", "operator": "Exists"},
                {"key": "own", "value": "yes"},
                {"key": "own", "operator": "Exists", "effect": "NoExecute"},
                {"key": "slow", "value": "yes", "effect": "PreferNoSchedule"},
                {"key": "kubernetes.azure.com/scalesetpriority", "value": "spot", "effect": "NoSchedule"},
            ]
        )

    def pod_spec(self, name, kind, space):
        spec = self.maybe(0.5, "tolerations", lambda: self.some(self.toleration))
        spec |= self.maybe(0.15, "nodeSelector", lambda: self.choice([{"tier": "a"}, {"kubernetes.io/os": "linux"}]))
        if kind == "DaemonSet":
            return spec | {"containers": [self.container("main", 0.9)]}
        spec |= self.containers() | {"affinity": self.affinity(name)}
        spec |= self.maybe(0.45, "topologySpreadConstraints", lambda: self.spreads(name))
        spec |= self.maybe(0.15, "priorityClassName", lambda: "urgent")
        spec |= self.maybe(0.08, "runtimeClassName", lambda: "sandboxed")
        if space == "red" and not self.is_settled and self.chance(0.15):
            claim = self.choice(["anywhere", "in-zone", "alone"])
            spec["volumes"] = [{"name": "shared", "persistentVolumeClaim": {"claimName": claim}}]
        return spec

    def workload(self, name, number):
        kinds = ["Deployment"] * 6 + ["StatefulSet", "StatefulSet", "Job", "DaemonSet"]
        kind = self.choice(kinds)
        space = self.choice(["red"] * 5 + ["blue", "capped"])
        pod = self.pod_spec(name, kind, space)
        if "resources" in pod and space == "capped":
            space = "blue"
        if self.is_settled:
            pod["nodeSelector"] = {self.pool_label: self.pools[number]["name"]}
        labels = {"id": name, "role": self.choice("xy"), "track": self.choice(["old", "new"])}
        spec = {"template": {"metadata": {"labels": labels}, "spec": pod}}
        if kind == "Job":
            return named("batch/v1", kind, name, space, spec=spec | {"parallelism": self.randint(1, 4)})
        spec["selector"] = {"matchLabels": {"id": name}}
        if kind != "DaemonSet":
            spec["replicas"] = self.randint(1, MOST_REPLICAS if self.is_settled or self.chance(0.3) else 4)
        if kind == "StatefulSet" and space == "red":
            claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
            spec["volumeClaimTemplates"] = [{"metadata": {"name": each}, "spec": claim} for each in ("data", "log")]
        return named("apps/v1", kind, name, space, spec=spec)
