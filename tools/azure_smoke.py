#!/usr/bin/env python3
"""Build, use, change and destroy a small cluster of each kind in a real subscription, and report what that confirms.

Run it as ./dev azure-smoke. It states the cost and asks first. The kinds run side by side if the quota allows that.
Each cluster has a new name and a resource group of its own, and is destroyed also after a failure or Ctrl-C.
"""

import argparse
import contextlib
import ipaddress
import json
import os
import secrets
import shlex
import shutil
import signal
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from smoke_checks import KINDS, Check
from smoke_trial import InterruptedStepError, StepError, Trial

HOURS_IN_A_MONTH = 730
DESTROY = ("destroy", "--yes", "--delete-data")


@dataclass
class Progress:
    """What the trials share."""

    verdicts: dict[tuple[str, Check], str] = field(default_factory=dict)
    left_behind: dict[str, str] = field(default_factory=dict)  # By a cluster's name, the warning about it.
    interrupted: threading.Event = field(default_factory=threading.Event)


def prepare(kind: str, folder: Path, options: argparse.Namespace) -> Trial:
    suffix = secrets.token_hex(4)
    entra = f"entra: {{adminGroups: [{options.admin_group}]}}" if options.admin_group else ""
    trial = Trial(kind, f"smoke-{suffix}", folder / kind, KINDS[kind].template, {"entra": entra})
    trial.folder.mkdir(parents=True)
    key = trial.folder / "key"
    trial.run("ssh-keygen", "-q", "-t", "rsa" if kind == "bastion" else "ed25519", "-N", "", "-C", "", "-f", key.name)
    trial.describe(
        location=options.location,
        size=options.size,
        ssh_from=str(options.ssh_from),
        private_key=str(key),
        public_key=f"{key}.pub",
        operator=KINDS[kind].operator,
        account=f"smoke{suffix}",
        tag="first",
        count=2,
    )
    return trial


def hourly_cost(trial: Trial) -> float:
    report = json.loads(trial.run("azkctl", "check", "-o", "json"))
    return float(report["cost"]["monthlyUsd"]["max"]) / HOURS_IN_A_MONTH


def subscription_of(trial: Trial) -> str:
    """A plan changes nothing, and its first line names the subscription and the cloud."""
    return trial.run("azkctl", "plan").splitlines()[0]


def state_cost(trials: list[Trial]) -> None:
    costs = [hourly_cost(trial) for trial in trials]
    for trial, cost in zip(trials, costs, strict=True):
        print(f"  {trial.kind:<13} {trial.name}  ${cost:.2f} an hour")
    print(f"If each takes an hour, that is ${sum(costs):.2f} at list prices, as `azkctl check` reckons them.")


def fit_side_by_side(trials: list[Trial]) -> bool:
    """`check --live` adds up the quota of a file's clusters."""
    together = trials[0].folder / "all-kinds.yaml"
    together.write_text("---\n".join((trial.folder / "cluster.yaml").read_text() for trial in trials))
    try:
        report = json.loads(trials[0].run("azkctl", "check", "--live", "-f", together.name, "-o", "json"))
    except StepError:
        return False
    return not any("quota" in finding["rule"] for finding in report["diagnostics"])


def say(trial: Trial, text: str) -> None:
    with contextlib.suppress(OSError):  # The clusters must be destroyed even if the terminal is gone.
        print(f"{trial.kind}: {text}\n", end="", flush=True)


def run_checks(trial: Trial, progress: Progress) -> None:
    trial.describe(count=1)
    for number, check in enumerate(KINDS[trial.kind].checks):
        start = time.monotonic()
        try:
            check(trial)
        except InterruptedStepError:
            return
        except (StepError, LookupError, ValueError) as error:  # The last two: Azure's answer has another shape.
            progress.verdicts[trial.kind, check] = f"FAILED: {error}"
            say(trial, f"FAILED: {error}; see {trial.folder / 'log'}")
            if number == 0:
                return
        else:
            progress.verdicts[trial.kind, check] = f"confirmed in {time.monotonic() - start:.0f} s"
            say(trial, f"{progress.verdicts[trial.kind, check]}: {check.__doc__}")


def destroy(trial: Trial) -> None:
    trial.azkctl(*DESTROY)
    left = json.loads(trial.run("azkctl", *DESTROY, "-o", "json"))
    if left["changes"] or left["notes"]:
        raise StepError(f"`azkctl destroy` left something: {json.dumps(left)}")


def clean_up(trial: Trial, progress: Progress) -> None:
    """No signal stops this, because a cluster that stays costs money."""
    trial.interrupted = threading.Event()
    say(trial, "destroying the cluster, which takes some minutes; please wait")
    for _ in range(3):
        try:
            return destroy(trial)
        except StepError as error:
            cause = error
    program = shutil.which("azkctl") or "azkctl"
    command = shlex.join([program, "destroy", "--delete-data", "-f", str(trial.folder / "cluster.yaml")])
    progress.left_behind[trial.name] = f"{trial.name} MAY STILL COST MONEY. Run: {command}"
    say(trial, f"{cause}\n{progress.left_behind[trial.name]}")


def attempt(trial: Trial, progress: Progress) -> None:
    """Nothing more is built after Ctrl-C, or once something could not be removed."""
    if progress.interrupted.is_set() or progress.left_behind:
        return
    trial.interrupted = progress.interrupted
    try:
        run_checks(trial, progress)
    finally:
        clean_up(trial, progress)


def report_of(subscription: str, trials: list[Trial], progress: Progress) -> str:
    rows = [
        f"| {trial.kind} | {check.__doc__} | {progress.verdicts.get((trial.kind, check), 'not reached')} |\n"
        for trial in trials
        for check in KINDS[trial.kind].checks
    ]
    table = "| Kind | Claim | Result |\n|---|---|---|\n" + "".join(rows)
    return "\n\n".join([subscription, *progress.left_behind.values(), table])


def run_all(trials: list[Trial], at_once: int) -> Progress:
    progress = Progress()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: progress.interrupted.set())
    with ThreadPoolExecutor(at_once) as threads:
        list(threads.map(lambda trial: attempt(trial, progress), trials))
    return progress


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev azure-smoke", description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=KINDS, help="default: all; bastion only with --ssh-from")
    parser.add_argument("--location", default="eastus2")
    parser.add_argument("--size", default="Standard_D2s_v5", help="of every node; one kind needs 10 vCPUs of quota")
    parser.add_argument("--ssh-from", type=ipaddress.IPv4Network, metavar="CIDR", help="your public address")
    parser.add_argument("--admin-group", type=uuid.UUID, metavar="GUID", help="a group of yours, to try Entra sign-in")
    parser.add_argument("--one-at-a-time", action="store_true", help="do not run the kinds side by side")
    parser.add_argument("--out", type=Path, default=Path("build/azure-smoke"), help="the folder for files and logs")
    parser.add_argument("--yes", action="store_true", help="do not ask")
    options = parser.parse_args()
    if "bastion" in options.kinds and not options.ssh_from:
        parser.error("bastion needs --ssh-from")
    options.kinds = list(dict.fromkeys(options.kinds)) or [k for k in KINDS if k != "bastion" or options.ssh_from]
    return options


def main() -> int:
    options = parse_arguments()
    folder = options.out.resolve() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    trials = [prepare(kind, folder, options) for kind in options.kinds]
    subscription = subscription_of(trials[0])
    print(subscription)
    state_cost(trials)
    side_by_side = len(trials) > 1 and not options.one_at_a_time
    if side_by_side:
        side_by_side = fit_side_by_side(trials)
        print("They run side by side." if side_by_side else "The quota does not hold all, so they run one at a time.")
    if not options.yes and not (sys.stdin.isatty() and input("Go ahead? [y/N] ").lower() in ("y", "yes")):
        print("Nothing was built. Without a terminal, pass --yes.")
        return 2

    progress = run_all(trials, len(trials) if side_by_side else 1)
    (folder / "report.md").write_text(report_of(subscription, trials, progress))
    confirmed = sum(verdict.startswith("confirmed") for verdict in progress.verdicts.values())
    claims = sum(len(KINDS[trial.kind].checks) for trial in trials)
    print("All passed." if confirmed == claims else f"{confirmed} of {claims} claims are confirmed.", end=" ")
    print(f"Not removed: {', '.join(progress.left_behind)}." if progress.left_behind else "All is removed.", end=" ")
    print(f"The report and the logs are in {folder}")
    return 0 if confirmed == claims and not progress.left_behind else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (StepError, KeyboardInterrupt) as stopped:
        sys.exit(f"azure-smoke: {str(stopped) or 'interrupted'}")
