"""A cluster's backups in a blob container, reached with the machine's identity. See docs/internals/state.md.

backups.py due AUTHORITY                 prints whether the hourly one is
backups.py upload AUTHORITY NAME FILE    and then thins out the old ones
backups.py download AUTHORITY NAME FILE  fails if it is not what was uploaded

It runs on any machine that has cloud-init, so it keeps to the standard library of Python 3.8. tenant.py uses it too.
"""

from __future__ import annotations

import base64
import hashlib
import http.client
import json
import os
import re
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple
from xml.etree import ElementTree

BLOCK_BYTES = 4 << 20
ENDING = ".tar.gz"
META = "x-ms-meta-"
PATIENCE = float(os.environ.get("PATIENCE", "60"))
STORAGE = "https://storage.azure.com/"


class Failure(Exception):
    def __init__(self, message: str, code: str = "", status: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


class Backup(NamedTuple):
    name: str  # As 20270102T035100Z-hourly-1.34.3.
    size: int

    @property
    def taken(self) -> datetime:
        return datetime.strptime(self.name[:16], "%Y%m%dT%H%M%SZ").replace(tzinfo=timezone.utc)

    @property
    def is_hourly(self) -> bool:
        return "-hourly-" in self.name


def kept(backups: list[Backup]) -> list[Backup]:
    """By counts and not by age, so that a long pause deletes nothing. The newest comes first."""
    backups = sorted(backups, reverse=True)

    def newest_of_each(period: Callable[[datetime], object], count: int) -> list[Backup]:
        newest: dict[object, Backup] = {}
        for backup in backups:
            newest.setdefault(period(backup.taken), backup)
        return list(newest.values())[:count]

    chosen = [each for each in backups if each.is_hourly][:24] + [each for each in backups if not each.is_hourly][:10]
    chosen += newest_of_each(lambda taken: taken.date(), 8) + newest_of_each(lambda taken: taken.isocalendar()[:2], 5)
    return [each for each in backups if each in chosen]


class Reply(NamedTuple):
    headers: dict[str, str]
    body: bytes


def exchange(opener: urllib.request.OpenerDirector, request: urllib.request.Request, patience: float) -> Reply:
    """A new role takes minutes to hold, so a 403 is tried again too."""
    deadline, pause = time.monotonic() + patience, 1
    while True:
        try:
            with opener.open(request, timeout=120) as reply:
                return Reply({name.lower(): value for name, value in reply.headers.items()}, reply.read())
        except urllib.error.HTTPError as error:
            code = error.headers.get("x-ms-error-code", "")
            words = code or error.read(300).decode()
            failure = Failure(f"{request.host} answers {error.code} {words}", code, error.code)
            if error.code not in (403, 408, 410, 429) and error.code < 500:
                raise failure from None
        except (OSError, http.client.HTTPException) as error:
            failure = Failure(f"cannot reach {request.host}: {error}")
        if time.monotonic() + pause > deadline:
            raise failure
        time.sleep(pause)
        pause = min(2 * pause, 20)


def machine_login(settings: dict[str, Any]) -> dict[str, str]:
    query = {"api-version": "2018-02-01", "resource": STORAGE, "msi_res_id": settings["identity"]}
    url = f"{settings['metadata']}/metadata/identity/oauth2/token?{urllib.parse.urlencode(query)}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return dict(json.loads(exchange(direct, urllib.request.Request(url, headers={"Metadata": "true"}), 60).body))


class Container:
    """The backups that one authority's cluster has in a container. A login has an access_token and a client_id."""

    def __init__(self, settings: dict[str, Any], authority: str, login: dict[str, str]) -> None:
        self.url = settings["container"]
        self.folder = f"{settings['folder']}/{authority}/"
        self.lists = settings["lists"]
        self.key = self.lists + authority
        self.login = login

    def send(
        self, method: str, name: str, query: dict[str, str], headers: dict[str, str] | None = None, body: bytes = b""
    ) -> Reply:
        path = f"/{self.folder}{name}{ENDING}" if name else ""
        own = {"Authorization": f"Bearer {self.login['access_token']}", "x-ms-version": "2023-11-03"}
        own["Content-Type"] = "application/octet-stream"
        url = f"{self.url}{path}?{urllib.parse.urlencode(query)}"
        request = urllib.request.Request(
            url, body if method == "PUT" else None, {**own, **(headers or {})}, method=method
        )
        return exchange(urllib.request.build_opener(), request, PATIENCE)

    def backups(self) -> list[Backup]:
        """Whatever else lies in the folder is not ours."""
        found = []
        query = {"restype": "container", "comp": "list", "prefix": self.folder}
        while True:
            try:
                page = ElementTree.fromstring(self.send("GET", "", query).body)
            except Failure as failure:
                if failure.code != "ContainerNotFound":
                    raise
                self.create()
                return []
            for blob in page.iter("Blob"):
                name = blob.findtext("Name", "")[len(self.folder) :]
                if re.fullmatch(r"\d{8}T\d{6}Z-[a-z-]+-[\d.]+\.tar\.gz", name):
                    found.append(Backup(name[: -len(ENDING)], int(blob.findtext("Properties/Content-Length", "0"))))
            query["marker"] = page.findtext("NextMarker", "")
            if not query["marker"]:
                return found

    def create(self) -> None:
        try:
            self.send("PUT", "", {"restype": "container"})
        except Failure as failure:
            if failure.code != "ContainerAlreadyExists":
                raise

    def upload(self, name: str, path: str) -> Backup:
        """Azure shows a blob only once its list of blocks is sent, so none is ever half there."""
        whole, blocks = hashlib.sha256(), ""
        with open(path, "rb") as file:
            for number, block in enumerate(iter(lambda: file.read(BLOCK_BYTES), b"")):
                whole.update(block)
                block_id = base64.b64encode(b"%06d" % number).decode()
                self.send("PUT", name, {"comp": "block", "blockid": block_id}, body=block)
                blocks += f"<Latest>{block_id}</Latest>"
        body = f'<?xml version="1.0" encoding="utf-8"?><BlockList>{blocks}</BlockList>'.encode()
        self.send("PUT", name, {"comp": "blocklist"}, {META + "sha256": whole.hexdigest()}, body)
        return Backup(name, os.path.getsize(path))

    def download(self, name: str, path: str) -> None:
        whole = hashlib.sha256()
        headers = self.send("HEAD", name, {}).headers
        size = int(headers["content-length"])
        with open(path, "wb") as file:
            for start in range(0, size, BLOCK_BYTES):
                part = {"x-ms-range": f"bytes={start}-{min(start + BLOCK_BYTES, size) - 1}"}
                block = self.send("GET", name, {}, part).body
                whole.update(block)
                file.write(block)
        if whole.hexdigest() != headers.get(META + "sha256"):
            raise Failure("the backup is damaged: it is not what was uploaded")

    def delete(self, backup: Backup) -> None:
        """One that a retention policy holds, or that another machine has deleted, is no reason to fail."""
        try:
            self.send("DELETE", backup.name, {})
        except Failure as failure:
            print(f"{backup.name} is not deleted: {failure}", file=sys.stderr)

    def publish(self, backups: list[Backup]) -> None:
        """Resource Manager shows a container's metadata to any Reader, who then needs no right to the blobs."""
        headers = self.send("GET", "", {"restype": "container"}).headers
        metadata = {name: value for name, value in headers.items() if name.startswith(META)}
        entries = [f"{each.name}:{each.size}" for each in backups]
        metadata[META + self.key] = " ".join([self.login["client_id"][:8], *entries])
        # All must fit into 8 KiB, so the lists of earlier clusters by this name may have to lose their oldest.
        earlier = [name for name in metadata if name.startswith(META + self.lists) and name != META + self.key]
        while earlier and sum(len(name + value) for name, value in metadata.items()) > 8192:
            longest = max(earlier, key=lambda name: len(metadata[name]))
            metadata[longest] = metadata[longest].rpartition(" ")[0]
            if not metadata[longest]:
                del metadata[longest]
                earlier.remove(longest)
        self.send("PUT", "", {"restype": "container", "comp": "metadata"}, metadata)


def add(container: Container, name: str, path: str) -> None:
    """The one that a restore is about to use must outlast the backup that is taken just before."""
    earlier = [each for each in container.backups() if each.name != name]
    backups = sorted([container.upload(name, path), *earlier], reverse=True)
    staying = backups[:60] if "-before-restore-" in name else kept(backups)
    container.publish(staying)
    for backup in backups:
        if backup not in staying:
            container.delete(backup)


def is_due(container: Container) -> bool:
    """Each control plane asks every ten minutes. A backup from a clock that was ahead does not count."""
    now = datetime.now(timezone.utc)
    return not any(abs(now - each.taken) < timedelta(minutes=52) for each in container.backups())


def main(command: str, authority: str, *arguments: str) -> None:
    with open(os.environ.get("BACKUP_SETTINGS", "/etc/azkctl/backup.json"), encoding="utf-8") as file:
        settings = json.load(file)
    container = Container(settings, authority, machine_login(settings))
    if command == "due":
        print("yes" if is_due(container) else "no")
    elif command == "upload":
        add(container, *arguments)
    else:
        container.download(*arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Failure as failure:
        sys.exit(str(failure))
