#!/usr/bin/env python3
"""Build, use, change and destroy a small cluster of each kind, one after another, in a real subscription.

Run it as ./dev azure-smoke. It states the cost and asks first. Each cluster has a new name and a resource group of its
own, and is destroyed also after a failure or Ctrl-C. Its folder keeps the file and a log that is fit for a bug report.
"""

import argparse
import ipaddress
import json
import os
import secrets
import shlex
import signal
import string
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

FILES = Path(__file__).parent / "smoke"
HOURS_IN_A_MONTH = 730

# Each kind's workload. Behind a bastion, kubectl has no way in.
KINDS = {"pools": "linux", "windows-spot": "windows", "scale-sets": "linux", "hosted": "linux", "bastion": None}


class StepError(Exception):
    pass


@dataclass
class Trial:
    kind: str
    name: str
    folder: Path
    values: dict[str, str]

    def describe(self, count: int) -> None:
        template = string.Template((FILES / f"{self.kind}.yaml").read_text())
        (self.folder / "cluster.yaml").write_text(template.substitute(self.values, name=self.name, count=count))

    def run(self, *command: str) -> str:
        """Standard error goes to the log. The user's kubeconfig is left alone."""
        with (self.folder / "log").open("a") as log:
            print("$", shlex.join(command), file=log, flush=True)
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=os.environ | {"KUBECONFIG": str(self.folder / "kubeconfig")},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
            log.write(done.stdout)
        if done.returncode != 0:
            raise StepError(f"`{shlex.join(command)}` exited with {done.returncode}; see {self.folder / 'log'}")
        return done.stdout

    def step(self, *command: str) -> None:
        start = time.monotonic()
        print(f"{self.kind}: {shlex.join(command)}", flush=True)
        self.run(*command)
        print(f"{self.kind}:   ok, in {time.monotonic() - start:.0f} s", flush=True)

    def azkctl(self, *arguments: str) -> None:
        self.step("azkctl", *arguments, "--debug")


def prepare(kind: str, folder: Path, options: argparse.Namespace) -> Trial:
    values = {"location": options.location, "size": options.size, "ssh_from": str(options.ssh_from)}
    quoted = {key: json.dumps(value) for key, value in values.items()}
    trial = Trial(kind, f"smoke-{secrets.token_hex(4)}", folder / kind, quoted)
    trial.folder.mkdir(parents=True)
    if kind == "bastion":
        trial.run("ssh-keygen", "-q", "-t", "rsa", "-N", "", "-f", "key")
    trial.describe(count=2)
    return trial


def hourly_cost(trial: Trial) -> float:
    report = json.loads(trial.run("azkctl", "check", "-o", "json"))
    return float(report["cost"]["monthlyUsd"]["max"]) / HOURS_IN_A_MONTH


def state_cost(trials: list[Trial]) -> None:
    # A plan changes nothing, and its first line names the subscription.
    print(trials[0].run("azkctl", "plan").splitlines()[0])
    costs = [hourly_cost(trial) for trial in trials]
    for trial, cost in zip(trials, costs, strict=True):
        print(f"  {trial.kind:<13} {trial.name}  ${cost:.2f} an hour")
    print(f"If each takes an hour, that is ${sum(costs):.2f} at list prices, as `azkctl check` reckons them.")


def exercise(trial: Trial) -> None:
    trial.describe(count=1)
    trial.azkctl("check", "--live")
    trial.azkctl("apply", "--yes")
    if workload := KINDS[trial.kind]:
        kubectl = ("kubectl", "--context", trial.name)
        trial.step(*kubectl, "apply", "-f", str(FILES / f"{workload}-workload.yaml"))
        trial.step(*kubectl, "wait", "pod/smoke", "--for=condition=Ready", "--timeout=30m")
        trial.step(*kubectl, "wait", "service/smoke", "--for=jsonpath={.status.loadBalancer.ingress}", "--timeout=10m")
    trial.azkctl("plan", "--exit-code")
    trial.describe(count=2)
    trial.azkctl("apply", "--yes")
    trial.azkctl("plan", "--exit-code")
    trial.azkctl("status")


def clean_up(trial: Trial) -> bool:
    try:
        trial.azkctl("destroy", "--yes", "--delete-data")
        left = json.loads(trial.run("azkctl", "destroy", "--yes", "--delete-data", "-o", "json"))
        if left["changes"] or left["notes"]:
            raise StepError(f"`azkctl destroy` left something: {json.dumps(left)}")
    except (StepError, KeyboardInterrupt) as error:
        command = shlex.join(["azkctl", "destroy", "--delete-data", "-f", str(trial.folder / "cluster.yaml")])
        print(
            f"{trial.kind}: {str(error) or 'interrupted'}\n{trial.name} MAY STILL COST MONEY. Run: {command}",
            flush=True,
        )
        return False
    return True


def attempt(trial: Trial) -> bool:
    """Whether it passed. Nothing more is built once something could not be removed."""
    try:
        exercise(trial)
    except StepError as error:
        print(f"{trial.kind}: FAILED: {error}", flush=True)
        return False
    finally:
        if not clean_up(trial):
            sys.exit(1)
    return True


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev azure-smoke", description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=KINDS, help="default: all; bastion only with --ssh-from")
    parser.add_argument("--location", default="eastus2")
    parser.add_argument("--size", default="Standard_D2s_v5", help="of every node; the default needs 10 vCPUs of quota")
    parser.add_argument("--ssh-from", type=ipaddress.IPv4Network, metavar="CIDR", help="your public address")
    parser.add_argument("--out", type=Path, default=Path("build/azure-smoke"), help="the folder for files and logs")
    parser.add_argument("--yes", action="store_true", help="do not ask")
    options = parser.parse_args()
    if "bastion" in options.kinds and not options.ssh_from:
        parser.error("bastion needs --ssh-from")
    options.kinds = list(dict.fromkeys(options.kinds)) or [k for k in KINDS if k != "bastion" or options.ssh_from]
    return options


def main() -> int:
    options = parse_arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = options.out.resolve() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    trials = [prepare(kind, folder, options) for kind in options.kinds]
    state_cost(trials)
    if not options.yes and not (sys.stdin.isatty() and input("Go ahead? [y/N] ").lower() in ("y", "yes")):
        print("Nothing was built. Without a terminal, pass --yes.")
        return 2
    failed = [trial.kind for trial in trials if not attempt(trial)]
    print(f"Failed: {', '.join(failed)}." if failed else "All passed.", f"All is removed. The logs are in {folder}")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (StepError, KeyboardInterrupt) as stopped:
        sys.exit(f"azure-smoke: {str(stopped) or 'interrupted'}")
