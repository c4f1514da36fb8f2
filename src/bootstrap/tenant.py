"""Backs up and restores one tenant, as a pod in its management cluster. docs/internals/state.md has the format.

tenant.py backup KIND             its result is the backup's name
tenant.py backup KIND@AUTHORITY   the same for a damaged tenant, of that authority: with those keys that it still has
tenant.py fetch AUTHORITY/NAME    reads all of it, and hands its keys to azkctl in a Secret
tenant.py load AUTHORITY/NAME     puts its data in the place of the tenant's, whose pods must have stopped.
                                  Its result is `moved` if that is in another datastore than the backup was

Its folder has programs/settings.json, the tokens in login/, and work/ to write to. The result or the error goes to
the file `result`, which Kubernetes shows in the pod's status.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import ssl
import subprocess
import sys
import tarfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from backups import PATIENCE, STORAGE, Container, Failure, add, exchange
from datastore import Datastore

WORK = Path("work")
ARCHIVE = WORK / "backup.tar.gz"


def pack(objects: dict[str, Any], records: Iterable[tuple[bytes, bytes]]) -> None:
    (WORK / "objects.json").write_text(json.dumps(objects))
    with (WORK / "data.jsonl").open("w") as lines:
        for key, value in records:
            print(json.dumps({"key": key.decode(), "value": base64.b64encode(value).decode()}), file=lines)
    with tarfile.open(ARCHIVE, "w:gz", compresslevel=6) as archive:
        for name in ("objects.json", "data.jsonl"):
            archive.add(WORK / name, name)


def lines_of(member: str) -> Iterator[Any]:
    with tarfile.open(ARCHIVE) as archive:
        yield from map(json.loads, archive.extractfile(member) or [])


def unpack() -> Iterator[tuple[bytes, bytes]]:
    return ((line["key"].encode(), base64.b64decode(line["value"])) for line in lines_of("data.jsonl"))


def authority_of(certificate: bytes) -> str:
    public_key = subprocess.check_output(["openssl", "x509", "-noout", "-pubkey"], input=certificate)
    return hashlib.sha256(base64.b64decode(b"".join(public_key.splitlines()[1:-1]))).hexdigest()[:8]


def origin_of(datastore: Datastore) -> dict[str, Any]:
    return {"authority": authority_of((datastore.folder / "ca.crt").read_bytes()), "revision": datastore.revision()}


class Tenant:
    def __init__(self) -> None:
        self.settings = json.loads(Path("programs/settings.json").read_text())
        self.paths = self.settings["paths"]

    def ask(self, path: str, patch: object = None) -> Any:
        """The management cluster. None for what does not exist."""
        url = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}/{path[1:]}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {Path('login/token').read_text()}"})
        if patch is not None:
            request.method, request.data = "PATCH", json.dumps(patch).encode()
            request.add_header("Content-Type", "application/merge-patch+json")
        trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile="login/ca.crt"))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trusting)
        try:
            return json.loads(exchange(opener, request, PATIENCE).body)
        except Failure as failure:
            if failure.status != 404:
                raise
            return None

    def get(self, name: str, patch: object = None) -> Any:
        found = self.ask(self.paths[name], patch)
        if found is None:
            raise Failure(f"the management cluster has no {self.paths[name]}")
        return found

    def is_stopped(self) -> bool:
        return bool(self.get("plane")["spec"]["controlPlane"]["deployment"]["replicas"] == 0)

    def container(self, authority: str) -> Container:
        """Entra takes a while to learn of a new federated credential, and answers 400 or 401 until then."""
        form = {
            "grant_type": "client_credentials",
            "client_id": self.settings["clientId"],
            "scope": STORAGE + ".default",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": Path("login/azure").read_text(),
        }
        request = urllib.request.Request(self.settings["login"], urllib.parse.urlencode(form).encode())
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                login = json.loads(exchange(urllib.request.build_opener(), request, PATIENCE).body)
                return Container(self.settings, authority, {**login, "client_id": form["client_id"]})
            except Failure:
                if time.monotonic() > deadline:
                    raise
                time.sleep(5)

    def datastore(self) -> Datastore:
        files = self.get("certificate")["data"]
        for name in ("ca.crt", "server.crt", "server.key"):
            (WORK / name).write_bytes(base64.b64decode(files[name]))
        schema = base64.b64decode(self.get("storage")["data"]["DB_SCHEMA"]).decode()
        return Datastore(self.settings["endpoints"], schema, WORK)

    def keys(self, meant: str) -> tuple[str, list[Any]]:
        """The authority's hash, and the Secrets. Without them all, a backup could bring back nothing by itself."""
        secrets = {path: self.ask(path) for path in self.settings["secrets"]}
        if not meant and (missing := [path for path, secret in secrets.items() if secret is None]):
            raise Failure(f"the management cluster has no {missing[0]}")
        own = secrets[self.paths["authority"]]
        found = own and authority_of(base64.b64decode(own["data"]["ca.crt"]))
        if meant and found != meant:  # The operator makes a new authority in place of one that is deleted.
            del secrets[self.paths["authority"]]
        return meant or found, [secret for secret in secrets.values() if secret is not None]

    def backup(self, kind: str) -> str:
        """Data that a restore was replacing meanwhile is not sent."""
        was_stopped, taken, plane = self.is_stopped(), datetime.now(timezone.utc), self.get("plane")
        kind, _, meant = kind.partition("@")
        authority, secrets = self.keys(meant)
        datastore = self.datastore()
        objects = {"plane": plane, "service": self.ask(self.paths["service"]), "secrets": secrets}
        pack({**objects, "datastore": origin_of(datastore)}, datastore.read())
        if was_stopped or self.is_stopped():
            raise Failure("its control plane is stopped, as during a restore")
        name = f"{taken:%Y%m%dT%H%M%SZ}-{kind}-{plane['spec']['kubernetes']['version'].lstrip('v')}"
        add(self.container(authority), name, str(ARCHIVE))
        return f"{authority}/{name}"

    def download(self, backup: str) -> Any:
        """Returns its objects, once all of it has been read."""
        authority, _, name = backup.partition("/")
        self.container(authority).download(name, str(ARCHIVE))
        try:
            for _record in unpack():
                pass
            return next(lines_of("objects.json"))
        except (tarfile.TarError, OSError, EOFError, KeyError, ValueError) as error:
            raise Failure(f"the backup is damaged: {error}") from None

    def fetch(self, backup: str) -> str:
        self.get("handover", {"stringData": {"objects": json.dumps(self.download(backup))}})
        return backup

    def load(self, backup: str) -> str:
        then = self.download(backup)["datastore"]
        if not self.is_stopped():
            raise Failure("its control plane has been started again")
        datastore = self.datastore()
        now = origin_of(datastore)
        datastore.replace(unpack())
        return "moved" if now["authority"] != then["authority"] or now["revision"] < then["revision"] else "loaded"


if __name__ == "__main__":
    tenant = Tenant()
    try:
        command = {"backup": tenant.backup, "fetch": tenant.fetch, "load": tenant.load}[sys.argv[1]]
        Path("result").write_text(command(sys.argv[2]))
    except Failure as failure:
        Path("result").write_text(str(failure))
        sys.exit(str(failure))
