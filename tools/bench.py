#!/usr/bin/env python3
"""azkctl beside real Terraform and the real kube-scheduler, in one run. Run it as ./dev bench [terraform|fit].

It compares CPU, peak memory and requests. It never compares wall time, since Terraform's is nearly all sleep.
"""

import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import bench_fit

ROOT = Path(__file__).resolve().parent.parent
AZKCTL = str(ROOT / "build" / "azkctl")
SHARED = ROOT.parent / "shared"
SCENARIO = SHARED / "scenarios" / "002-windows-spot" / "cluster.yaml"
TERRAFORM_TWIN = SHARED / "samples" / "terraform" / "guide-002-azurerm4" / "main.tf"


@dataclass
class Cost:
    cpu_seconds: float
    peak_mib: float
    requests: int


class Bench:
    def __init__(self, folder: Path, peers: Path) -> None:
        self.folder = folder
        self.peers = peers
        self.log = folder / "requests.jsonl"
        self.log.touch()
        self.env = {name: os.environ[name] for name in ("PATH", "HTTPS_PROXY", "NO_PROXY") if name in os.environ}
        self.env |= {"HOME": str(folder), "AZKCTL_HOME": str(folder), "CHECKPOINT_DISABLE": "1"}

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.folder, env=self.env, text=True, capture_output=True)
        if done.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def measure(self, runs: int, *command: str) -> Cost:
        """One run under GNU time gives the peak, as a child of this interpreter would start from its size."""
        sent = self.log.read_text().count("\n")
        self.run(str(self.peers / "bin" / "time"), "--format=%M", "--output=peak", *command)
        requests = self.log.read_text().count("\n") - sent
        seconds = []
        for _ in range(runs):
            before = cpu_of_children()
            self.run(*command)
            seconds.append(cpu_of_children() - before)
        return Cost(statistics.median(seconds), int((self.folder / "peak").read_text()) / 1024, requests)

    def start_cloud(self) -> None:
        self.run(AZKCTL, "local", "up", "--no-kubernetes", "--log", str(self.log))
        for line in self.run(AZKCTL, "local", "env").splitlines():
            name, _, value = shlex.split(line)[1].partition("=")
            self.env[name] = value

    def prepare_terraform(self) -> str:
        for name in ("TENANT_ID", "SUBSCRIPTION_ID", "CLIENT_ID", "CLIENT_SECRET"):
            self.env[f"ARM_{name}"] = self.env[f"AZURE_{name}"]
        self.env["ARM_METADATA_HOSTNAME"] = self.env["AZKCTL_LOCAL_URL"].removeprefix("https://")
        self.env |= {"SSL_CERT_FILE": self.env["AZKCTL_LOCAL_CA"], "ARM_PROVIDER_ENHANCED_VALIDATION": "false"}
        shutil.copyfile(TERRAFORM_TWIN, self.folder / "main.tf")
        for name in ("provider.tf", "drift_override.tf"):
            shutil.copyfile(ROOT / "tools" / "bench_terraform" / name, self.folder / name)
        terraform = str(self.peers / "bin" / "terraform")
        self.run(terraform, "init", f"-plugin-dir={self.peers / 'plugins'}")
        return terraform

    def file_of_many(self, count: int) -> str:
        text = SCENARIO.read_text()
        path = self.folder / f"{count}-clusters.yaml"
        path.write_text("---\n".join(text.replace("aks-win", f"aks-{number}") for number in range(count)))
        return str(path)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show_costs(costs: dict[str, Cost]) -> None:
    print(f"\n{'Work':<40}{'CPU ms':>10}{'Peak MiB':>10}{'Requests':>10}")
    for name, cost in costs.items():
        print(f"{name:<40}{cost.cpu_seconds * 1000:>10.1f}{cost.peak_mib:>10.1f}{cost.requests:>10}")


def show_targets(targets: list[tuple[str, float, str, float]]) -> bool:
    print(f"\n{'Figure':<50}{'Measured':>10}  Target")
    met = [value >= bound if side == "at least" else value <= bound for _, value, side, bound in targets]
    for (name, value, side, bound), is_met in zip(targets, met, strict=True):
        print(f"{name:<50}{value:>10.1f}  {side} {bound:g}: {'met' if is_met else 'MISSED'}")
    return all(met)


def compare(bench: Bench) -> bool:
    file = ("-f", str(SCENARIO))
    check = bench.measure(21, AZKCTL, "check", *file)
    many = {count: bench.measure(5, AZKCTL, "check", "-f", bench.file_of_many(count)) for count in (10, 100, 1000)}
    bench.run(AZKCTL, "apply", "--yes", "--infra-only", *file)
    plan = bench.measure(21, AZKCTL, "plan", "--exit-code", *file)
    bench.run(AZKCTL, "destroy", "--yes", *file)

    print("Terraform builds the same cluster; it sleeps for about two minutes.", file=sys.stderr)
    terraform = bench.prepare_terraform()
    their_check = bench.measure(3, terraform, "validate")
    bench.run(terraform, "apply", "-auto-approve")
    their_plan = bench.measure(3, terraform, "plan", "-detailed-exitcode")

    costs = {"azkctl check": check, "terraform validate": their_check}
    costs |= {"azkctl plan, nothing to do": plan, "terraform plan, nothing to do": their_plan}
    show_costs(costs | {f"azkctl check, {count} clusters": cost for count, cost in many.items()})
    return show_targets(
        [
            ("check: Terraform's CPU over ours", their_check.cpu_seconds / check.cpu_seconds, "at least", 100),
            ("check: peak MiB", check.peak_mib, "at most", 20),
            ("check: CPU of 1,000 clusters over 100", many[1000].cpu_seconds / many[100].cpu_seconds, "at most", 11),
            ("check: CPU of 100 clusters over 10", many[100].cpu_seconds / many[10].cpu_seconds, "at most", 11),
            ("plan: Terraform's CPU over ours", their_plan.cpu_seconds / plan.cpu_seconds, "at least", 50),
            ("plan: peak MiB", plan.peak_mib, "at most", 25),
            ("plan: ARM requests", plan.requests, "at most", 8),
        ]
    )


def compare_with_terraform(bench: Bench) -> bool:
    if not SCENARIO.exists():
        sys.exit("the benchmark needs the scenario and its Terraform twin in ../shared")
    try:
        bench.start_cloud()
        return compare(bench)
    finally:
        bench.run(AZKCTL, "local", "down")


def compare_with_scheduler(bench: Bench) -> bool:
    """A run of `fit` that left a pod pending would exit 1, and end the benchmark."""
    deployments, nodes = bench_fit.DEPLOYMENTS, bench_fit.NODES
    pods = deployments * bench_fit.REPLICAS
    large = bench_fit.write_case(bench.folder, deployments, nodes)
    full = bench.measure(5, AZKCTL, *large)
    tenth = bench.measure(11, AZKCTL, *bench_fit.write_case(bench.folder, deployments // 10, nodes // 10))
    print("The real scheduler gets the same nodes, and some of the pods.", file=sys.stderr)
    described = json.loads(bench.run(AZKCTL, *large, "--nodes", "-o", "json"))["nodes"]
    theirs, ours = bench_fit.real_cpu_per_pod(bench.folder, described), full.cpu_seconds / pods

    show_costs({f"fit, {pods:,} pods on {nodes:,} nodes": full, "fit, a tenth of both": tenth})
    print(f"CPU for each pod: fit {ours * 1e6:.1f} us, kube-scheduler {theirs * 1e6:.0f} us")
    return show_targets(
        [
            ("fit: CPU seconds", full.cpu_seconds, "at most", 2),
            ("fit: peak MiB", full.peak_mib, "at most", 500),
            ("fit: the scheduler's CPU for a pod over ours", theirs / ours, "at least", 100),
            ("fit: CPU of ten times the pods and nodes", full.cpu_seconds / tenth.cpu_seconds, "at most", 13),
        ]
    )


def main() -> int:
    parts = {"terraform": compare_with_terraform, "fit": compare_with_scheduler}
    chosen = sys.argv[2:] or list(parts)
    if not set(chosen) <= set(parts):
        sys.exit(f"usage: ./dev bench [{'|'.join(parts)}]")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), Path(sys.argv[1]))
        met = [parts[name](bench) for name in chosen]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
