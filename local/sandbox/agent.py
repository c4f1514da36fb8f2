"""Runs one run command or extension in a machine.

Reads {"script", "environment", "seconds"} from standard input, so that no protected value is on a command line, and
prints {"exitCode", "output", "errors", "timedOut"}. SIGTERM ends the script.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

KEPT_BYTES = 1 << 20


def end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - KEPT_BYTES))
        return file.read().decode(errors="replace")


def main() -> None:
    job = json.load(sys.stdin)
    # /run is memory. Output goes to files, so that what the script leaves running keeps no one waiting.
    with tempfile.TemporaryDirectory(dir="/run") as name:
        script, output, errors = (Path(name, each) for each in ("script.sh", "stdout", "stderr"))
        script.write_bytes(job["script"].encode())
        script.chmod(0o500)
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(
                ["/bin/bash", "-c", script],
                cwd=name,
                env=os.environ | job["environment"],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        signal.signal(signal.SIGTERM, lambda *_: os.killpg(process.pid, signal.SIGKILL))
        timed_out = False
        try:
            process.wait(job["seconds"])
        except subprocess.TimeoutExpired:
            timed_out = True
            os.killpg(process.pid, signal.SIGKILL)
        code = process.wait()
        outcome = {"exitCode": code if code >= 0 else 128 - code, "timedOut": timed_out}
        json.dump(outcome | {"output": end_of(output), "errors": end_of(errors)}, sys.stdout)


if __name__ == "__main__":
    main()
