"""Reads the YAML that an import prints, which keeps to block style and has each value on one line."""

import json
import re


def scalar(text):
    text = re.sub(r"^FILL_IN  #.*", "FILL_IN", text)
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    try:
        return json.loads(text)
    except ValueError:
        return text


def node(rows):
    """Removes the rows of one value from the front of `rows`, and returns the value. A row is (indentation, text)."""
    depth, first = rows[0]
    if not first.startswith("- ") and not re.match(r"\S+:( |$)", first):
        return scalar(rows.pop(0)[1])
    items, entries = [], {}
    while rows and rows[0][0] == depth:
        text = rows[0][1]
        if text.startswith("- "):
            rows[0] = (depth + 2, text[2:])
            items.append(node(rows))
        else:
            key, value = re.fullmatch(r"(\S+):(?: (.*))?", rows.pop(0)[1]).groups()
            entries[scalar(key)] = node(rows) if value is None else scalar(value)
    return items or entries


def read_draft(text):
    """The first document."""
    lines = text.partition("\n---\n")[0].splitlines()
    return node([(len(line) - len(line.lstrip()), line.strip()) for line in lines if not line.lstrip().startswith("#")])
