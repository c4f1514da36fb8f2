#!/usr/bin/env python3
"""The benchmarks, as the Markdown of docs/internals/benchmarks.md. Run it as ./dev bench [PART...].

It exits 1 if a target is missed."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bench_apply
import bench_fit
import bench_large
import bench_list
import bench_peers
from bench_site import SHARED, Report, table

PARTS = {
    "terraform": ("Beside Terraform", bench_peers.beside_terraform),
    "az": ("Beside az", bench_peers.beside_az),
    "apply": ("`apply` against the critical path", bench_apply.against_the_critical_path),
    "large": ("Large files", bench_large.at_two_sizes),
    "list": ("`list`", bench_list.beside_az),
    "fit": ("`fit`", bench_fit.beside_the_scheduler),
}

# The parts of one turn run side by side: they mostly sleep, or their clock is simulated.
TURNS = [["terraform"], ["az", "apply", "large"], ["list"], ["fit"]]


def main() -> int:
    peers, chosen = Path(sys.argv[1]), sys.argv[2:] or list(PARTS)
    if not set(chosen) <= set(PARTS):
        sys.exit(f"usage: ./dev bench [{'|'.join(PARTS)}]...")
    if not SHARED.is_dir() and not set(chosen) <= {"large", "list", "fit"}:
        sys.exit("every part except `large`, `list` and `fit` needs the scenarios, guides and samples in ../shared")

    reports: list[Report] = []
    for turn in TURNS:
        names = [name for name in turn if name in chosen]
        with ThreadPoolExecutor() as pool:
            running = {name: pool.submit(PARTS[name][1], peers) for name in names}
            if names:
                print(f"Running: {', '.join(names)}", file=sys.stderr)
        for name, done in running.items():
            reports.append(done.result())
            print(f"## {PARTS[name][0]}", *reports[-1].tables, sep="\n\n", end="\n\n", flush=True)

    targets = [target for report in reports for target in report.targets]
    print("## Targets\n\n" + table(["Figure", "Measured", "Target", "Verdict"], (each.cells() for each in targets)))
    return 0 if all(each.is_met() for each in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
