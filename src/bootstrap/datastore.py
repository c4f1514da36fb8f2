"""One tenant's keys in an etcd that it shares with others.

etcd knows a tenant by the name in its certificate, which its JSON gateway ignores:
etcd.io/docs/v3.6/op-guide/authentication/rbac. So this speaks gRPC, through curl. The numbers of the fields are those
of etcd's api/etcdserverpb/rpc.proto and api/mvccpb/kv.proto.
"""

from __future__ import annotations

import subprocess
import time
import urllib.parse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from backups import PATIENCE, Failure

PAGE_KEYS = 250
MOST_OPERATIONS, MOST_BYTES = 128, 1 << 20  # In one transaction, within etcd's defaults.
OK, UNAVAILABLE = "0", "14"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def fields_of(data: bytes) -> defaultdict[int, list[Any]]:
    """These messages have only numbers and bytes. A field that is zero or empty is left out."""
    position = 0

    def number() -> int:
        nonlocal position
        value, shift, byte = 0, 0, 0x80
        while byte & 0x80:
            byte = data[position]
            value, shift, position = value | (byte & 0x7F) << shift, shift + 7, position + 1
        return value

    fields: defaultdict[int, list[Any]] = defaultdict(list)
    while position < len(data):
        tag, value = number(), number()
        fields[tag >> 3].append(data[position : position + value] if tag & 7 == 2 else value)
        position += value if tag & 7 == 2 else 0
    return fields


class Datastore:
    """Keys are given without /SCHEMA/. The folder has ca.crt, server.crt and server.key, as the operator names them."""

    def __init__(self, endpoints: list[str], schema: str, folder: Path) -> None:
        self.endpoints = endpoints
        self.prefix = f"/{schema}/".encode()
        self.end = f"/{schema}0".encode()
        self.folder = folder

    def attempt(self, method: str, request: bytes) -> tuple[str, str, bytes]:
        """Returns gRPC's status, its words and the reply."""
        headers = self.folder / "headers"
        command = ["curl", "--silent", "--show-error", "--http2", "--noproxy", "*", "--connect-timeout", "5"]
        command += ["--max-time", "120", "--cacert", f"{self.folder}/ca.crt", "--cert", f"{self.folder}/server.crt"]
        command += ["--key", f"{self.folder}/server.key", "--header", "Content-Type: application/grpc"]
        command += ["--header", "TE: trailers", "--dump-header", str(headers), "--data-binary", "@-"]
        command += [f"https://{self.endpoints[0]}/etcdserverpb.KV/{method}"]
        framed = b"\0" + len(request).to_bytes(4, "big") + request
        done = subprocess.run(command, input=framed, capture_output=True, check=False)
        if done.returncode != 0:
            return UNAVAILABLE, done.stderr.decode().strip(), b""
        said = dict(line.split(": ", 1) for line in headers.read_text().splitlines() if ": " in line)
        return said.get("grpc-status", ""), urllib.parse.unquote(said.get("grpc-message", "no gRPC")), done.stdout[5:]

    def call(self, method: str, request: bytes) -> bytes:
        """Every request here does no harm if it arrives twice."""
        deadline = time.monotonic() + PATIENCE
        while True:
            status, words, reply = self.attempt(method, request)
            if status == OK:
                return reply
            if status != UNAVAILABLE or time.monotonic() > deadline:
                raise Failure(f"the datastore at {self.endpoints[0]} fails: {words}")
            self.endpoints = [*self.endpoints[1:], self.endpoints[0]]
            time.sleep(1)

    def revision(self) -> int:
        return int(fields_of(fields_of(self.call("Range", message((1, self.prefix))))[1][0])[3][0])

    def read(self) -> Iterator[tuple[bytes, bytes]]:
        """All as of one revision. Keys with a lease, which are Events and the API servers' own, would never expire."""
        start, revision, has_more = self.prefix, self.revision(), True
        while has_more:
            page = fields_of(self.call("Range", message((1, start), (2, self.end), (3, PAGE_KEYS), (4, revision))))
            has_more = bool(page[3])
            for pair in map(fields_of, page[2]):
                start = pair[1][0] + b"\0"
                if not pair[6]:
                    yield pair[1][0][len(self.prefix) :], b"".join(pair[5])

    def replace(self, records: Iterable[tuple[bytes, bytes]]) -> None:
        """It takes many transactions, so no API server may run meanwhile."""
        self.call("DeleteRange", message((1, self.prefix), (2, self.end)))
        batch: list[bytes] = []
        for key, value in records:
            operation = message((2, message((2, message((1, self.prefix + key), (2, value))))))
            if len(batch) == MOST_OPERATIONS or sum(map(len, batch)) + len(operation) > MOST_BYTES:
                self.call("Txn", b"".join(batch))
                batch = []
            batch.append(operation)
        self.call("Txn", b"".join(batch))
