"""How long a contributor waits, at the last commit and at an earlier one. Run it as ./dev bench loop COMMIT.

It exits 1 if a target is missed, or if a test fails."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_site import ROOT, SHARED, Target, table

# The compiler's cache is filled, and never read.
ENVIRONMENT = os.environ | {"CCACHE_RECACHE": "1"}
BUILD = "`./dev build`, cold"
BUILD_TESTS = "The test programs, cold"
EDIT = "`./dev build` after an edit, at worst"
TEST = "`./dev test`, warm"
QUICK = "`./dev test --quick`, warm"


def seconds(checkout: Path, *command: str, failures: list[str] | None = None) -> float:
    """A command that fails ends the run, unless there is a list to note it in."""
    start = time.monotonic()
    own = ENVIRONMENT | {"CCACHE_BASEDIR": str(checkout)}
    status = subprocess.run(command, cwd=checkout, env=own, stdout=sys.stderr, check=failures is None).returncode
    if status != 0 and failures is not None:
        failures.append(f"`{' '.join(command)}` failed in the checkout `{checkout.name}`.")
    took = time.monotonic() - start
    print(f"{took:.0f} s in {checkout.name}: {' '.join(command)}", file=sys.stderr)
    return took


def sources_of_the_slowest_units(checkout: Path) -> list[Path]:
    """A folder is compiled as one file, so any of its sources stands for it."""
    rows = [line.split("\t") for line in (checkout / "build/.ninja_log").read_text().splitlines()[1:]]
    units = sorted((row for row in rows if "/Unity/" in row[3]), key=lambda row: int(row[0]) - int(row[1]))
    texts = [(checkout / "build" / row[3].removesuffix(".o")).read_text() for row in units[:3]]
    return [Path(re.findall(r'#include "(.*)"', text)[0]) for text in texts]


def time_builds(checkout: Path, commit: str, edits: int) -> dict[str, float]:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, checkout], check=True)
    subprocess.run(["git", "-C", checkout, "checkout", "--quiet", "--detach", commit], check=True)
    seconds(checkout, "pixi", "install", "--quiet", "--environment", "default", "--environment", "tofu")

    times = {BUILD: seconds(checkout, "./dev", "build"), EDIT: 0.0}
    for source in sources_of_the_slowest_units(checkout)[:edits]:
        source.touch()
        times[EDIT] = max(times[EDIT], seconds(checkout, "./dev", "build"))
    jobs = str(len(os.sched_getaffinity(0)))
    times[BUILD_TESTS] = seconds(checkout, "pixi", "run", "cmake", "--build", "build", "-j", jobs, "-t", "tests")
    return times


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit("usage: ./dev bench loop COMMIT")
    head, earlier = subprocess.check_output(["git", "rev-parse", "HEAD", sys.argv[2]], cwd=ROOT, text=True).split()
    failures: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "shared").symlink_to(SHARED)
        new, old = Path(folder) / "now", Path(folder) / "then"
        # What is compared runs back to back, since a shared machine's speed drifts.
        now, then = time_builds(new, head, edits=3), time_builds(old, earlier, edits=1)
        now[QUICK] = seconds(new, "./dev", "test", "--quick", failures=failures)
        now[TEST] = seconds(new, "./dev", "test", failures=failures)
        then[TEST] = seconds(old, "./dev", "test", failures=failures)

    rows = ([name, f"{then[name]:.0f} s" if name in then else "", f"{now[name]:.0f} s"] for name in now)
    targets = [
        Target("An edit divided by a cold build", now[EDIT] / now[BUILD], most=0.1),
        Target("A cold build divided by the earlier one", now[BUILD] / then[BUILD], most=1),
        Target("`./dev test` divided by the earlier one", now[TEST] / then[TEST], most=0.5),
        Target("`./dev test --quick` divided by the earlier `./dev test`", now[QUICK] / then[TEST], most=0.166),
    ]
    print(table(["Work", f"At {earlier[:7]}", "Now"], rows), end="\n\n")
    print(table(["Figure", "Measured", "Target", "Verdict"], (each.cells() for each in targets)), *failures, sep="\n\n")
    return 0 if not failures and all(each.is_met() for each in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
