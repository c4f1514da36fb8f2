"""One cluster of ./dev azure-smoke: its folder, its file, and the commands that run there."""

import json
import os
import shlex
import string
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FILES = Path(__file__).parent / "smoke"


class StepError(Exception):
    pass


class InterruptedStepError(StepError):
    pass


@dataclass
class Trial:
    kind: str
    name: str
    folder: Path
    template: str
    values: dict[str, str]  # Each is written as YAML.
    interrupted: threading.Event = field(default_factory=threading.Event)

    def describe(self, **changed: object) -> None:
        """Writes cluster.yaml, with these values changed."""
        self.values |= {key: json.dumps(value) for key, value in changed.items()}
        template = string.Template((FILES / self.template).read_text())
        (self.folder / "cluster.yaml").write_text(template.substitute(self.values, name=self.name))

    def run(self, *command: str) -> str:
        """Returns standard output. All output goes to the log too. The user's kubeconfig is left alone."""
        with (self.folder / "log").open("a") as log:
            print("$", shlex.join(command), file=log, flush=True)
            with subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | {"KUBECONFIG": str(self.folder / "kubeconfig")},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                process_group=0,  # Ctrl-C reaches it through `interrupted` alone.
            ) as process:
                output = self.output_of(process)
            log.write(output)
        if process.returncode != 0:
            raise StepError(f"`{shlex.join(command)}` exited with {process.returncode}")
        return output

    def output_of(self, process: subprocess.Popen[str]) -> str:
        while not self.interrupted.is_set():
            try:
                return process.communicate(timeout=0.2)[0]
            except subprocess.TimeoutExpired:
                continue
        process.terminate()
        process.communicate()
        raise InterruptedStepError("interrupted")

    def azkctl(self, *arguments: str) -> str:
        return self.run("azkctl", *arguments, "--debug")

    def on_cluster(self, *arguments: str) -> str:
        """A command for the cluster itself, and not for its management cluster too."""
        return self.azkctl(*arguments, "--cluster", self.name)

    def kubectl(self, *arguments: str) -> str:
        return self.run("kubectl", "--context", self.name, *arguments)

    def objects(self, *arguments: str) -> list[Any]:
        return list(json.loads(self.kubectl("get", *arguments, "-o", "json"))["items"])

    def wait_for(self, what: str, condition: Callable[[], object], minutes: int) -> None:
        deadline = time.monotonic() + 60 * minutes
        while not condition():
            if time.monotonic() > deadline:
                raise StepError(f"waited {minutes} minutes for {what}")
            self.interrupted.wait(5)
