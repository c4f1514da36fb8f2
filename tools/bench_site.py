"""Where a part of the benchmark runs and measures its commands, and how it reports."""

import contextlib
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AZKCTL_BUILD", ROOT / "build"))
AZKCTL = str(BUILD / "azkctl")
SHARED = ROOT.parent / "shared"
SCENARIOS = SHARED / "scenarios"


@dataclass
class Cost:
    cpu_seconds: float
    peak_mib: float
    requests: int

    def cells(self) -> list[str]:
        milliseconds = self.cpu_seconds * 1000
        return [
            f"{milliseconds:,.{1 if milliseconds < 100 else 0}f} ms",
            f"{self.peak_mib:.1f} MiB",
            f"{self.requests:,}",
        ]


def total(costs: Sequence[Cost]) -> Cost:
    """The cost of commands that run one after the other."""
    return Cost(sum(c.cpu_seconds for c in costs), max(c.peak_mib for c in costs), sum(c.requests for c in costs))


@dataclass
class Target:
    name: str
    value: float
    least: float | None = None
    most: float | None = None

    def is_met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (self.most is None or self.value <= self.most)

    def cells(self) -> list[str]:
        bound = f"At least {self.least:g}" if self.least is not None else f"At most {self.most:g}"
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.2f}".removesuffix(".00")
        return [self.name, value, bound, "Met" if self.is_met() else "**Missed**"]


@dataclass
class Report:
    tables: list[str]
    targets: list[Target] = field(default_factory=list)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def cost_table(costs: dict[str, Cost]) -> str:
    return table(
        ["Work", "CPU", "Peak memory", "ARM requests"], ([name, *cost.cells()] for name, cost in costs.items())
    )


class Site:
    """A home folder with no login."""

    def __init__(self, folder: Path, peers: Path) -> None:
        self.folder = folder
        self.peers = peers
        self.log = folder / "requests.jsonl"
        self.log.touch()
        self.env = {name: os.environ[name] for name in ("PATH", "HTTPS_PROXY", "NO_PROXY") if name in os.environ}
        self.env |= {"HOME": str(folder), "AZKCTL_HOME": str(folder)}

    def run(self, *command: str) -> str:
        return self.timed(*command)[0]

    def timed(self, *command: str) -> tuple[str, float]:
        """What it printed, and the CPU seconds of it and its children. Ends the benchmark if it fails."""
        out, errors = self.folder / "stdout", self.folder / "stderr"
        with out.open("w") as results, errors.open("w") as messages:
            child = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, stdout=results, stderr=messages
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{out.read_text()[-2000:]}{errors.read_text()[-2000:]}")
        return out.read_text(), usage.ru_utime + usage.ru_stime

    def measure_once(self, *command: str) -> Cost:
        """GNU time measures the peak memory, because a direct child's peak would start at this interpreter's size."""
        sent = self.log.read_text().count("\n")
        _, seconds = self.timed(str(self.peers / "bin" / "time"), "--format=%M", "--output=peak", *command)
        return Cost(seconds, int((self.folder / "peak").read_text()) / 1024, self.log.read_text().count("\n") - sent)

    def measure(self, runs: int, *command: str) -> Cost:
        cost = self.measure_once(*command)
        cost.cpu_seconds = statistics.median(self.timed(*command)[1] for _ in range(runs))
        return cost

    def measure_in_turn(self, rounds: int, *commands: tuple[str, ...]) -> list[Cost]:
        """A shared machine's speed drifts, so those that are compared take turns."""
        costs = [self.measure_once(*command) for command in commands]
        seconds = [[self.timed(*command)[1] for command in commands] for _ in range(rounds)]
        for cost, its_own in zip(costs, zip(*seconds, strict=True), strict=True):
            cost.cpu_seconds = statistics.median(its_own)
        return costs


@contextlib.contextmanager
def empty_site(peers: Path) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder:
        yield Site(Path(folder), peers)


@contextlib.contextmanager
def site_with_cloud(peers: Path, *flags: str) -> Iterator[Site]:
    with empty_site(peers) as site:
        try:
            site.run(AZKCTL, "local", "up", "--no-kubernetes", "--log", str(site.log), *flags)
            for line in site.run(AZKCTL, "local", "env").splitlines():
                name, _, value = shlex.split(line)[1].partition("=")
                site.env[name] = value
            yield site
        finally:
            site.run(AZKCTL, "local", "down")
