#!/usr/bin/env python3
"""Run the long tests, in parts that each report alone. Run it as ./dev soak.

A part that has passed on the present code is not run again, so after an interruption the same command goes on. Each
part keeps its log and its result in build/soak/NAME/.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.etree import ElementTree

PARTS_FILE = "tools/soak_parts.sh"
ONE_PART = re.compile(r"^# ([^\n]*)\npart_(\w+)\(\) \{\n(.*?)^\}", re.M | re.S)

# A part depends on every file of the project but these, of which it depends on those that it names.
NAMED_ONLY = re.compile(
    r".*\.md$|docs/|\.ci/|\.github/|tests/e2e/test_|tests/simulation/|tools/(soak|smoke|azure_smoke|bench|lint)"
)


@dataclass
class Part:
    name: str
    summary: str
    script: str  # With the functions that all parts share.

    @property
    def folder(self) -> Path:
        return Path("build/soak", self.name).resolve()


@dataclass
class Result:
    code: str
    exit_code: int
    seconds: int
    passed: int
    failed: int
    skipped: int

    def verdict(self) -> str:
        if self.exit_code != 0 or self.failed:
            return "FAILED"
        return "passed" if self.passed and not self.skipped else "incomplete"


def all_parts() -> list[Part]:
    text = Path(PARTS_FILE).read_text()
    shared = ONE_PART.sub("", text).strip()
    return [Part(name.replace("_", "-"), summary, shared + body) for summary, name, body in ONE_PART.findall(text)]


def files_of(part: Part) -> list[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    files = [name for name in subprocess.check_output(listing, text=True).split("\0") if os.path.isfile(name)]
    named = {word.rstrip(".") for word in re.findall(r"[\w./-]+", part.script)}
    unread = [name for name in files if name in named and name.endswith(".py")]
    while unread:  # A test file also depends on those that it imports.
        imported = {f"tests/e2e/{m}.py" for m in re.findall(r"^from (test_\w+)", Path(unread.pop()).read_text(), re.M)}
        unread += imported - named
        named |= imported
    return sorted(
        name for name in files if not NAMED_ONLY.match(name) or named & {name, *map(str, Path(name).parents[:-1])}
    )


def code_of(part: Part) -> str:
    """A hash of all that the part's result depends on."""
    digest = hashlib.sha256(
        f"{part.script}{os.environ.get('AZKCTL_FUZZ_SECONDS') if 'fuzz' in part.name else ''}".encode()
    )
    for name in files_of(part):
        digest.update(name.encode() + hashlib.sha256(Path(name).read_bytes()).digest())
    return digest.hexdigest()


def current_result(part: Part) -> Result | None:
    stored = part.folder / "result.json"
    result = Result(**json.loads(stored.read_text())) if stored.exists() else None
    return result if result and result.code == code_of(part) else None


class Run:
    """One part at work, in a process group of its own."""

    def __init__(self, part: Part) -> None:
        self.part, self.code, self.began = part, code_of(part), time.monotonic()
        shutil.rmtree(part.folder, ignore_errors=True)
        part.folder.mkdir(parents=True)
        reports = {
            "GTEST_OUTPUT": f"xml:{part.folder}/",
            # The folders of tests that boot machines take gigabytes.
            "PYTEST_ADDOPTS": f"--junitxml='{part.folder}/pytest.xml' -o tmp_path_retention_policy=failed",
        }
        with (part.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                ["sh", "-euc", f". {PARTS_FILE}; part_{part.name.replace('-', '_')}"],
                env=os.environ | reports,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def finish(self) -> Result:
        cases = [case for file in self.part.folder.glob("*.xml") for case in ElementTree.parse(file).iter("testcase")]
        failed = sum(any(child.tag in ("failure", "error") for child in case) for case in cases)
        skipped = sum(any(child.tag == "skipped" for child in case) for case in cases)
        seconds = round(time.monotonic() - self.began)
        result = Result(self.code, self.process.returncode, seconds, len(cases) - failed - skipped, failed, skipped)
        (self.part.folder / "result.new").write_text(json.dumps(asdict(result)))
        (self.part.folder / "result.new").replace(self.part.folder / "result.json")
        return result

    def interrupt(self) -> None:
        """As Ctrl-C, so that the tests stop their local clouds."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGINT)


def line_of(part: Part, result: Result | None) -> str:
    if not result:
        return f"{part.name:<14} not run     {part.summary}"
    counts = f"{result.passed} passed, {result.failed} failed, {result.skipped} skipped, in {result.seconds} s"
    where = "" if result.verdict() == "passed" else f"; see {os.path.relpath(part.folder)}/log"
    return f"{part.name:<14} {result.verdict():<11} {counts}{where}"


def run_all(waiting: list[Part], jobs: int) -> None:
    running: list[Run] = []
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                running.append(Run(waiting.pop(0)))
                print(f"{running[-1].part.name:<14} started", file=sys.stderr, flush=True)
            time.sleep(0.2)
            for run in [run for run in running if run.process.poll() is not None]:
                running.remove(run)
                print(line_of(run.part, run.finish()), file=sys.stderr, flush=True)
    finally:
        for run in running:
            run.interrupt()
        for run in running:
            run.process.wait()


def has_passed(part: Part) -> bool:
    result = current_result(part)
    return result is not None and result.verdict() == "passed"


def main() -> int:
    parts = {part.name: part for part in all_parts()}
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, metavar="PART", help="default: all; --list shows them")
    parser.add_argument("--list", action="store_true", help="show each part's result on this code, and run nothing")
    parser.add_argument("--again", action="store_true", help="also run the parts that have passed on this code")
    parser.add_argument(
        "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="parts at once; default: one per core"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs takes 1 or more")
    chosen = [parts[name] for name in dict.fromkeys(options.parts or parts)]

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    if not options.list:
        run_all([part for part in chosen if options.again or not has_passed(part)], options.jobs)
    print(*(line_of(part, current_result(part)) for part in chosen), sep="\n")
    return 0 if options.list or all(map(has_passed, chosen)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("soak: interrupted; the same command goes on with the parts that have not passed")
