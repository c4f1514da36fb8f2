#!/usr/bin/env python3
"""Check that includes point only downward through the layers of ARCHITECTURE.md: check_includes.py [ROOT]"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder may include itself and the rows before its own.
LAYERS = [
    ["core"],
    ["yaml", "hcl", "http", "pki", "process"],
    ["catalog", "secrets"],
    ["config", "workload"],
    ["engine", "scheduler", "bootstrap"],
    ["blueprint", "placement"],
    ["rules"],
    ["arm", "kube", "helm"],
    ["lifecycle"],
    ["report", "convert"],
    ["cli"],
]
LEVEL = {folder: level for level, row in enumerate(LAYERS) for folder in row}

# The engine knows no cluster types.
UNKNOWN_TO_ENGINE = {"config", "catalog"}

# The local cloud shares no resource or rule code with azkctl, so that it cannot share a misreading of Azure.
OPEN_TO_LOCAL = {"local", "data", *LAYERS[0], *LAYERS[1]}
CLOSED_TO_LOCAL = {"core/resource_id.h", "core/azure_types.h", "core/marks.h"}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
SYSTEM_HEADER = re.compile(r"[a-z_]+|sys/\w+\.h|nlohmann/json_fwd\.hpp")


def objection(file: Path, included: str) -> str | None:
    """Why this file, given from the root, may not include that header of ours."""
    target = included.split("/")[0]
    if target == "tests" and file.stem.endswith("_test"):
        return None
    if file.parts[0] == "local":
        allowed = included == "kube/client.h" or (target in OPEN_TO_LOCAL and included not in CLOSED_TO_LOCAL)
        return None if allowed else "the local cloud may use only the bottom two layers and the Kubernetes client"
    folder = file.parts[1]
    if folder not in LEVEL:
        return f"{folder} is in no layer"
    if target in (folder, "data"):
        return None
    if target not in LEVEL or LEVEL[target] >= LEVEL[folder]:
        return f"{target} is not below {folder}"
    return "the engine knows no cluster types" if folder == "engine" and target in UNKNOWN_TO_ENGINE else None


def findings(root: Path) -> Iterator[str]:
    for path in sorted([*root.glob("src/**/*"), *root.glob("local/**/*")]):
        if path.suffix not in (".cc", ".h"):
            continue
        file = path.relative_to(root)
        is_product_header = path.suffix == ".h" and not path.stem.endswith("_test")
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and match[1] == '"' and (reason := objection(file, match[2])):
                yield f"{file}:{number}: {match[2]}: {reason}"
            if match and match[1] == "<" and is_product_header and not SYSTEM_HEADER.fullmatch(match[2]):
                yield f"{file}:{number}: {match[2]}: third-party headers stay out of ours"


def main() -> int:
    found = list(findings(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    for finding in found:
        print(finding, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
