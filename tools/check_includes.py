#!/usr/bin/env python3
"""Check that the code keeps to the layers of ARCHITECTURE.md: check_includes.py [ROOT]"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder, with those within it, may include itself and the rows before its own.
LAYERS = [
    ["base/core"],
    ["base/yaml", "base/http", "base/pki", "base/process"],
    ["base/secrets", "catalog", "terraform/hcl"],
    ["config", "fit/workload"],
    ["engine", "fit/scheduler", "bootstrap"],
    ["blueprint", "fit/placement"],
    ["rules", "fit/rehearsal"],
    ["clients/arm", "clients/kube", "clients/helm"],
    ["job"],
    ["resources", "incluster", "pools"],
    ["planes"],
    ["terraform/provisioner"],
    ["ops"],
    ["convert"],
    ["review"],
    ["report"],
    ["cli"],
]
LEVEL = {folder: level for level, row in enumerate(LAYERS) for folder in row}

# The engine knows no cluster types.
UNKNOWN_TO_ENGINE = {"config", "catalog"}

# These ask a cluster's Plane, and never its kind.
BLIND_TO_KIND = {"job", "resources", "incluster", "pools", "terraform/provisioner", "ops"}
KIND = re.compile(r"\bconfig::Plane\b|(\.|->|::)plane\b|\bcontrol_plane\.(hosted|kubeadm)\b")

# The local cloud shares no resource or rule code with azkctl, so that it cannot share a misreading of Azure.
OPEN_TO_LOCAL = {"local", "data", *LAYERS[0], *LAYERS[1]}
CLOSED_TO_LOCAL = {"base/core/resource_id.h", "base/core/azure_types.h", "base/core/marks.h"}
# It runs the programs of a tenant's backup in place of their pod, and no others.
LENT_TO_LOCAL = {"clients/kube/client.h", *(f"bootstrap/{name}.py.inc" for name in ("backups", "datastore", "tenant"))}

MOST_MODULES = 25

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
SYSTEM_HEADER = re.compile(r"[a-z_]+|sys/\w+\.h|nlohmann/json_fwd\.hpp")


def layer_of(path: str) -> str:
    """The layer of a path that is relative to src/, or its first folder if it is in no layer."""
    return next((folder for folder in LEVEL if path.startswith(folder + "/")), path.split("/")[0])


def objection(file: Path, included: str) -> str | None:
    """Why this file, given from the root, may not include that header of ours."""
    target = layer_of(included)
    if target == "tests" and file.stem.endswith("_test"):
        return None
    if file.parts[0] == "local":
        allowed = included in LENT_TO_LOCAL or (target in OPEN_TO_LOCAL and included not in CLOSED_TO_LOCAL)
        return None if allowed else "the local cloud may use only the bottom two layers and the Kubernetes client"
    folder = layer_of(file.relative_to("src").as_posix())
    if folder not in LEVEL:
        return f"{folder} is in no layer"
    if target in (folder, "data"):
        return None
    if target not in LEVEL or LEVEL[target] >= LEVEL[folder]:
        return f"{target} is not below {folder}"
    if target == "planes" and included.count("/") > 1:
        return "only planes/ knows the kinds of cluster"
    return "the engine knows no cluster types" if folder == "engine" and target in UNKNOWN_TO_ENGINE else None


def findings_in(file: Path, text: str) -> Iterator[str]:
    is_product_header = file.suffix == ".h" and not file.stem.endswith("_test")
    is_blind_to_kind = layer_of(file.as_posix().removeprefix("src/")) in BLIND_TO_KIND
    for number, line in enumerate(text.splitlines(), 1):
        match = INCLUDE.match(line)
        if match and match[1] == '"' and (reason := objection(file, match[2])):
            yield f"{file}:{number}: {match[2]}: {reason}"
        if match and match[1] == "<" and is_product_header and not SYSTEM_HEADER.fullmatch(match[2]):
            yield f"{file}:{number}: {match[2]}: third-party headers stay out of ours"
        if is_blind_to_kind and KIND.search(line):
            yield f"{file}:{number}: ask the cluster's Plane, and not its kind"


def findings(root: Path) -> Iterator[str]:
    modules: dict[Path, set[str]] = defaultdict(set)
    for path in sorted([*root.glob("src/**/*"), *root.glob("local/**/*")]):
        if path.suffix in (".cc", ".h"):
            file = path.relative_to(root)
            yield from findings_in(file, path.read_text())
            if not path.stem.endswith("_test"):
                modules[file.parent].add(path.stem)
    for folder, names in modules.items():
        if len(names) > MOST_MODULES:
            yield f"{folder}: {len(names)} modules are more than {MOST_MODULES}; split the folder"


def main() -> int:
    found = list(findings(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    for finding in found:
        print(finding, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
