"""The benchmark of large files, each beside a tenth of itself.

CPU and memory are the real program's, over HTTPS. Time and throttling are from the simulated clock, where Azure's
buckets refill at their documented rates.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench_apply import Trace
from bench_site import AZKCTL, Cost, Report, Target, empty_site, site_with_cloud, table, total
from real_scheduler import Json

SIZE = "Standard_D4ds_v5"


def cluster(name: str, pools: list[Json], **spec: Json | list[Json]) -> str:
    whole = {"metadata": {"name": name}, "spec": {"location": "eastus2", "nodePools": pools} | spec}
    return json.dumps(whole, indent=2) + "\n"


def pools_of(pools: int, **keys: int | str) -> list[Json]:
    return [{"name": f"pool{number}", "vmSize": SIZE} | keys for number in range(pools)]


def aks(pools: int) -> str:
    network = {"podCidr": "10.128.0.0/10", "outbound": {"ips": 100}}
    return cluster("large", pools_of(pools, count=50), controlPlane={"aks": {"tier": "Standard"}}, network=network)


def kubeadm(pools: list[Json]) -> str:
    plane = {"kubeadm": {"count": 3, "vmSize": SIZE}}
    return cluster("large", pools, controlPlane=plane, network={"podCidr": "10.128.0.0/12"})


def flex(machines: int) -> str:
    return kubeadm(pools_of(1, compute="Flex", count=machines))


def availability_sets(machines: int) -> str:
    """Here each machine and each NIC is a request of its own."""
    return kubeadm(pools_of(5, compute="AvailabilitySet", count=machines // 5))


def fleet(clusters: int) -> str:
    return "---\n".join(cluster(f"fleet{number}", pools_of(3, count=3)) for number in range(clusters))


@dataclass(frozen=True)
class Case:
    title: str
    file_of: Callable[[int], str]
    size: int

    def write(self, folder: Path, share: int = 1) -> Path:
        path = folder / f"{self.file_of.__name__}-{self.size // share}.yaml"
        path.write_text(self.file_of(self.size // share))
        return path


CASES = [
    Case("AKS, 100 pools and 5,000 nodes", aks, 100),
    Case("kubeadm, 1,000 Flex VMs", flex, 1000),
    Case("kubeadm, 500 VMs in availability sets", availability_sets, 500),
    Case("50 AKS clusters in one file", fleet, 50),
]


def cost_of(case: Case, share: int, peers: Path) -> Cost:
    """The cost of an `apply` and of the `plan` after it, which fails unless it is empty."""
    with site_with_cloud(peers) as site:
        file = ("--infra-only", "-f", str(case.write(site.folder, share)))
        return total(
            [site.measure_once(AZKCTL, *words, *file) for words in (("apply", "--yes"), ("plan", "--exit-code"))]
        )


def check_seconds(keys: int, peers: Path) -> float:
    """The CPU time to check an entry with so many keys in its body."""
    body = {"properties": {f"key{number}": number for number in range(keys)}}
    entry = {"name": "large", "type": "Microsoft.Web/sites", "apiVersion": "2024-04-01", "body": body}
    with empty_site(peers) as site:
        (site.folder / "cluster.yaml").write_text(cluster("large", pools_of(1), resources=[entry]))
        return min(site.measure_once(AZKCTL, "check").cpu_seconds for _ in range(5))


def trace_of(case: Case, peers: Path) -> Trace:
    with empty_site(peers) as site:
        return Trace.of(case.write(site.folder))


def at_two_sizes(peers: Path) -> Report:
    tenths = [cost_of(case, 10, peers) for case in CASES]
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(cost_of, case, 1, peers) for case in CASES]
        traces = [trace_of(case, peers) for case in CASES]
    fulls = [each.result() for each in running]

    throttled = [sum(request["status"] == 429 for request in trace.requests) for trace in traces]
    cpu = [full.cpu_seconds / tenth.cpu_seconds for full, tenth in zip(fulls, tenths, strict=True)]
    memory = [full.peak_mib / tenth.peak_mib for full, tenth in zip(fulls, tenths, strict=True)]
    paced = [
        [case.title, f"{trace.seconds:.0f} s", f"{len(trace.requests):,}", str(count)]
        for case, trace, count in zip(CASES, traces, throttled, strict=True)
    ]
    spent = [
        [case.title, *full.cells(), f"{cpu_times:.1f}", f"{memory_times:.1f}"]
        for case, full, cpu_times, memory_times in zip(CASES, fulls, cpu, memory, strict=True)
    ]
    shares = [100 * count / len(trace.requests) for count, trace in zip(throttled, traces, strict=True)]
    return Report(
        [
            table(["At Azure's pace", "`apply`", "ARM requests", "Throttled"], paced),
            table(
                ["Over HTTPS", "CPU", "Peak memory", "ARM requests", "Growth of CPU", "Growth of memory"],
                spent,
            ),
        ],
        [
            Target("Large files: requests throttled, in percent, at worst", max(shares), most=1),
            Target("Large files: peak MiB, at worst", max(full.peak_mib for full in fulls), most=200),
            Target("Large files: growth of CPU for ten times the size, at worst", max(cpu), most=11),
            Target("Large files: growth of memory for ten times the size, at worst", max(memory), most=11),
            Target(
                "A body of 20,000 keys: CPU of `check` divided by that for 2,000",
                check_seconds(20_000, peers) / check_seconds(2_000, peers),
                most=11,
            ),
        ],
    )
