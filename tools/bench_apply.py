"""`apply` on the simulated clock, against a critical path that knows nothing of azkctl's graph or executor.

The path is worked out from the requests alone, and from the durations in the local cloud's table.
"""

import json
import math
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench_site import BUILD, ROOT, SCENARIOS, Report, Target, table
from real_scheduler import Json

TYPES: Json = {
    name.lower(): entry
    for file in sorted((ROOT / "local" / "azure").glob("*types.json"))
    for name, entry in json.loads(file.read_text()).items()
}
CLUSTER = "microsoft.containerservice/managedclusters"
AKS_POLL = 10  # AKS names no interval. This is the shortest that Resource Manager's contract allows.
AZ_POLL = 30

# Not 003-hosted: there is no record of how long a hosted control plane takes to start.
WITH_KUBERNETES = ["000-flex", "001-pools", "002-windows-spot", "004-konvoy"]
KINDS = {
    "000-flex": "kubeadm on Flex scale sets",
    "001-pools": "AKS with three pools",
    "002-windows-spot": "AKS with Windows on Spot",
    "003-hosted": "A hosted control plane",
    "004-konvoy": "kubeadm on availability sets",
}


@dataclass
class Trace:
    """The time of an `apply`, and the requests of it and of the `plan` after it, which must be empty."""

    seconds: float
    requests: list[Json]

    @staticmethod
    def of(file: Path, reach: str = "azure") -> "Trace":
        command: list[Path | str] = [BUILD / "bench_trace", file, reach, *file.parent.glob("existing-*.jsonl")]
        done = subprocess.run(command, cwd=file.parent, text=True, capture_output=True)
        if done.returncode != 0:
            sys.exit(f"{file} did not apply on the simulated clock:\n{done.stderr}")
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        applied, planned = (line for line in lines if "changes" in line)
        if planned["changes"]:
            sys.exit(f"{file} did not converge: {planned['changes']}")
        return Trace(applied["at"], [line for line in lines if "method" in line])


def id_of(request: Json) -> str:
    url: str = request["url"].lower()
    return url[url.index("/subscriptions/") :]


def recorded_seconds(kind: str, phase: str) -> float:
    entry = TYPES[kind]
    seconds: float | None = entry.get("seconds", {}).get(phase)
    return recorded_seconds(entry["like"].lower(), phase) if seconds is None else seconds


def rounded_up(seconds: float, poll: float) -> float:
    return math.ceil(seconds / poll) * poll if poll else seconds


def duration_of(write: Json, rounded: bool) -> float:
    if not write["runsOn"]:
        return 0
    segments = id_of(write).rpartition("/providers/")[2].split("/")
    kind = "/".join([segments[0], *segments[1::2]])
    seconds = recorded_seconds(kind, "Creating" if write["status"] == 201 else "Updating")
    poll = int(write["retryAfter"] or (AKS_POLL if kind.startswith(CLUSTER) else 0))
    return rounded_up(seconds, poll if rounded else 0)


def follows_in_kubeadm(own: str, other: str) -> bool:
    """A machine runs one script at a time, and etcd takes one member at a time. Workers need only the signed login."""
    if "/azkctl-" not in own or "/runcommands/" not in other:
        return False
    return all("-control-plane" in each for each in (own, other)) or other.endswith("/azkctl-sign")


def needs(write: Json, earlier: Json, principals: dict[str, set[str]]) -> bool:
    """Whether `write` must wait: it is to the resource of `earlier` or a child, names that resource or its principal,
    or follows it in kubeadm's order."""
    own, other, body = id_of(write), id_of(earlier), json.dumps(write["body"]).lower()
    if (own + "/").startswith(other + "/") or any(f"{other}{end}" in body for end in '"/'):
        return True
    if any(principal in body for principal in principals.get(other, ())):
        return True
    return follows_in_kubeadm(own, other)


def critical_path(trace: Trace, rounded: bool) -> float:
    principals: dict[str, set[str]] = {}
    for request in trace.requests:
        principals.setdefault(id_of(request), set()).update(request["principals"])
    ends: list[tuple[Json, float]] = []
    for write in trace.requests:
        if write["method"] in ("PUT", "PATCH") and write["status"] < 300:
            start = max((end for earlier, end in ends if needs(write, earlier, principals)), default=0)
            ends.append((write, start + duration_of(write, rounded)))
    return max(end for _, end in ends)


def serial_steps() -> str:
    """The guide to labelled pools makes a cluster, and then adds two pools one after the other."""
    steps = [recorded_seconds(kind, "Creating") for kind in (CLUSTER, *[f"{CLUSTER}/agentpools"] * 2)]
    polled = [rounded_up(seconds, AZ_POLL) for seconds in steps]
    terms = " + ".join(f"{seconds:.0f}" for seconds in polled)
    return (
        "With `az aks create` and then two `az aks nodepool add`, the cluster with three pools takes\n"
        f"{terms} = {sum(polled):.0f} s, because az polls every {AZ_POLL} s, or {sum(steps):.0f} s unrounded."
    )


def against_the_critical_path(_peers: Path) -> Report:
    runs = [(folder.name, "azure") for folder in SCENARIOS.iterdir()] + [
        (name, "kubernetes") for name in WITH_KUBERNETES
    ]
    rows, ratios = [], []
    for name, reach in sorted(runs):
        trace = Trace.of(SCENARIOS / name / "cluster.yaml", reach)
        path, bare = critical_path(trace, rounded=True), critical_path(trace, rounded=False)
        ratios.append(trace.seconds / path)
        title = KINDS[name] + (", `--infra-only`" if reach == "azure" else "")
        rows.append([title, f"{trace.seconds:.0f} s", f"{path:.0f} s", f"{ratios[-1]:.2f}", f"{bare:.0f} s"])
    heads = ["Cluster", "`apply`", "Critical path", "Ratio", "The path unrounded"]
    worst = Target("`apply`: simulated time divided by the critical path, at worst", max(ratios), most=1.05)
    return Report([table(heads, rows), serial_steps()], [worst])
