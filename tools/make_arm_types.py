#!/usr/bin/env python3
"""Writes data/arm_resources.csv and data/arm_types.txt from Bicep's types. data/README.md describes both.

usage: make_arm_types.py FOLDER_OF_TYPES [OUTPUT_FOLDER]
"""

import json
import sys
from pathlib import Path
from typing import Any

Type = dict[str, Any]
READ_ONLY = 2
# A request's path and query have these, and never its body.
ADDRESS = ("id", "name", "type", "apiVersion")


class Table:
    """The lines so far. Types that read alike share a line, unless they contain themselves."""

    def __init__(self) -> None:
        self.lines = ["any"]
        self.numbers = {"any": 0}
        self.source: list[Type] = []
        self.done: dict[int, int] = {}
        self.open: set[int] = set()

    def start(self, source: list[Type]) -> None:
        self.source, self.done = source, {}

    def add(self, line: str) -> int:
        if line not in self.numbers:
            self.numbers[line] = len(self.lines)
            self.lines.append(line)
        return self.numbers[line]

    def number_of(self, reference: Type) -> int:
        index = index_of(reference)
        if index in self.open and index not in self.done:
            self.done[index] = len(self.lines)
            self.lines.append("")
        if index in self.done:
            return self.done[index]
        self.open.add(index)
        line = self.line_of(self.source[index])
        self.open.remove(index)
        if index in self.done:
            self.lines[self.done[index]] = line
        else:
            self.done[index] = self.add(line)
        return self.done[index]

    def line_of(self, shape: Type, without: tuple[str, ...] = ()) -> str:
        match shape["$type"]:
            case "StringType":
                return "text"
            case "BooleanType":
                return "switch"
            case "IntegerType":
                return f"number|{shape.get('minValue', '')}|{shape.get('maxValue', '')}"
            case "ArrayType":
                return f"list|{self.number_of(shape['itemType'])}"
            case "StringLiteralType":
                return f"words|{shape['value']}"
            case "UnionType":
                return self.union_line(shape)
            case "ObjectType" | "DiscriminatedObjectType":
                return self.object_line(shape, without)
        return "any"

    def union_line(self, shape: Type) -> str:
        members = [self.source[index_of(each)] for each in shape["elements"]]
        if any(each["$type"] not in ("StringType", "StringLiteralType") for each in members):
            return "any"
        words = [each["value"] for each in members if "value" in each]
        # Azure calls its own list of VM sizes out of date, and its lists of data streams lack those of AKS's own rules.
        is_open = "Standard_A0" in words or any("|" in word or word.startswith("Microsoft-") for word in words)
        return "text" if is_open else "|".join(["words", *words])

    def object_line(self, shape: Type, without: tuple[str, ...]) -> str:
        """A discriminated object gets the properties of all its kinds."""
        kinds = [self.source[index_of(each)] for each in shape.get("elements", {}).values()]
        cells: dict[str, str] = {}
        for part in [shape, *kinds]:
            for name, each in part.get("properties", part.get("baseProperties", {})).items():
                if name in without:
                    continue
                cell = "-" if each["flags"] & READ_ONLY else str(self.number_of(each["type"]))
                cells[name] = cell if cells.get(name, cell) == cell else "0"
        if kinds:
            cells[shape["discriminator"]] = str(self.add("|".join(["words", *shape["elements"]])))
        if "additionalProperties" in shape:
            cells["*"] = str(self.number_of(shape["additionalProperties"]))
        return "|".join(["object", *(f"{name} {cell}" for name, cell in cells.items())]) if cells else "any"


def index_of(reference: Type) -> int:
    return int(reference["$ref"].removeprefix("#/"))


def main() -> None:
    output = Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).resolve().parent.parent / "data"
    table = Table()
    resources = []
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        table.start(json.loads(path.read_text()))
        for each in table.source:
            if each["$type"] == "ResourceType" and each["writableScopes"]:
                name, version = each["name"].split("@")
                body = table.add(table.line_of(table.source[index_of(each["body"])], ADDRESS))
                resources.append(f"{name},{version},{body}")
    rows = ["type,version,body", *sorted(resources, key=lambda row: row.lower().partition(",")[0])]
    (output / "arm_resources.csv").write_text("\n".join(rows) + "\n")
    (output / "arm_types.txt").write_text("\n".join(table.lines) + "\n")


if __name__ == "__main__":
    main()
