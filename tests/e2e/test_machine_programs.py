"""The two programs that run on a control plane by themselves. The backups go to the local cloud, and to Azurite."""

import base64
import http.server
import json
import os
import runpy
import socket
import subprocess
import sys
import threading
import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from conftest import ROOT, eventually, soak_only
from servers import token_part

FOLDER = ROOT / "src" / "bootstrap"
backups = runpy.run_path(FOLDER / "backups.py")
approve = runpy.run_path(FOLDER / "approve.py")
BLOB_CONTRIBUTOR = "ba92f5b4-2d11-453d-a403-e96b0029c9fe"


def name_at(hours, kind="hourly"):
    return f"{datetime(2027, 1, 4, tzinfo=UTC) + timedelta(hours=hours):%Y%m%dT%H%M%SZ}-{kind}-1.34.3"


def allow_blobs(user, account):
    principal = json.loads(base64.urlsafe_b64decode(user.arm_token().split(".")[1] + "=="))["oid"]
    role = f"{user.subscription}/providers/Microsoft.Authorization/roleDefinitions"
    body = {"properties": {"principalId": principal, "roleDefinitionId": f"{role}/{BLOB_CONTRIBUTOR}"}}
    url = f"{account}/providers/Microsoft.Authorization/roleAssignments/{uuid.uuid4()}?api-version=2022-04-01"
    user.send("PUT", url, body)


def local_account(user):
    group = f"{user.subscription}/resourceGroups/vault"
    account = f"{group}/providers/Microsoft.Storage/storageAccounts/vault"
    user.send("PUT", f"{group}?api-version=2024-11-01", {"location": "eastus2"})
    body = {"location": "eastus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}
    user.send("PUT", f"{account}?api-version=2023-05-01", body)
    return account


class Machine:
    """Runs backups.py, and answers its request for a token."""

    def __init__(self, user, url, token, authority):
        class Tokens(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"access_token": token, "client_id": "c11e0000-1"}).encode())

        self.server = http.server.HTTPServer(("127.0.0.1", 0), Tokens)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        settings = {"container": f"{url}/backups", "folder": "shop-1", "lists": "azkctl_v1_1_", "identity": "id"}
        settings["metadata"] = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"BACKUP_SETTINGS": str(user.write("backup.json", json.dumps(settings))), "SSL_CERT_FILE": authority}
        self.user = user

    def run(self, *arguments, expect=0, patience="60"):
        command = [sys.executable, FOLDER / "backups.py", arguments[0], "a0000000", *arguments[1:]]
        return self.user.run(command, expect=expect, env=self.env | {"PATIENCE": patience})


@pytest.fixture(params=["local", pytest.param("azurite", marks=soak_only)])
def machine(request, records):
    user = records
    if request.param == "local":
        allow_blobs(user, local_account(user))
        url, token = f"{user.env['AZKCTL_LOCAL_URL']}/blob/vault", user.token_for("https://storage.azure.com")
        yield Machine(user, url, token, user.env["AZKCTL_LOCAL_CA"])
        return
    certificate = ["-subj", "/CN=azurite", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "crt"]
    user.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *certificate])
    flags = ["--oauth", "basic", "--cert", "crt", "--key", "key", "--inMemoryPersistence", "--disableTelemetry"]
    now = int(time.time())
    claims = {"aud": "https://storage.azure.com", "iss": "https://sts.windows.net/t/", "iat": now, "nbf": now - 60}
    parts = [{"alg": "none"}, claims | {"exp": now + 3600}]
    token = ".".join(token_part(json.dumps(each)) for each in parts) + "."
    with subprocess.Popen([os.environ["AZKCTL_AZURITE"], "--silent", *flags], cwd=user.home) as azurite:
        try:
            eventually(lambda: socket.socket().connect_ex(("127.0.0.1", 10000)) == 0)
            yield Machine(user, "https://127.0.0.1:10000/devstoreaccount1", token, str(user.home / "crt"))
        finally:
            azurite.terminate()


def test_a_backup_of_several_blocks_comes_back_whole_and_old_ones_go(machine):
    content = os.urandom(9 << 20)
    (machine.user.home / "large").write_bytes(content)
    machine.user.write("small", "x")
    assert machine.run("due").stdout == "yes\n"
    machine.run("upload", name_at(0, "manual"), "large")
    machine.run("download", name_at(0, "manual"), "copy")
    assert (machine.user.home / "copy").read_bytes() == content

    for minute in range(1, 11):
        machine.run("upload", name_at(minute / 60, "manual"), "small")
    assert "404" in machine.run("download", name_at(0, "manual"), "copy", expect=1).stderr
    machine.run("download", name_at(1 / 60, "manual"), "copy")
    machine.run("upload", f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-hourly-1.34.3", "small")
    assert machine.run("due").stdout == "no\n"


def test_the_local_cloud_wants_a_data_role_and_a_token_for_storage(records):
    account, url = local_account(records), f"{records.env['AZKCTL_LOCAL_URL']}/blob/vault"

    def refusal(audience):
        machine = Machine(records, url, records.token_for(audience), records.env["AZKCTL_LOCAL_CA"])
        return machine.run("due", expect=1, patience="0").stderr

    assert "403 AuthorizationPermissionMismatch" in refusal("https://storage.azure.com")
    allow_blobs(records, account)
    assert "401 InvalidAuthenticationInfo" in refusal(records.env["AZKCTL_LOCAL_URL"])


def test_thinning_keeps_hours_days_and_weeks_and_the_list_fits_into_the_metadata():
    kept = []
    for hour in range(24 * 7 * 8):
        kinds = ["hourly", "before-upgrade"] if hour % 30 == 0 else ["hourly"]
        kept = backups["kept"](kept + [backups["Backup"](name_at(hour, kind), 10**10) for kind in kinds])
        assert sum(len(f" {each.name}:{each.size}") for each in kept) < 4096
    assert {name_at(hour) for hour in range(24 * 55, 24 * 56)} <= {each.name for each in kept}
    days = {(kept[0].taken.date() - each.taken.date()).days for each in kept}
    assert days >= {*range(8), 14, 21, 28} and max(days) == 28
    assert sum(not each.is_hourly for each in kept) == 10
    assert set(backups["kept"]([*kept, backups["Backup"](name_at(24 * 999), 1)])) >= set(kept[:20]), "after a pause"


@pytest.mark.parametrize(
    ("user_name", "subject", "names", "claimed", "objection"),
    [
        ("a", "a", "DNS:a,IP:10.0.0.4", "", ""),
        ("a", "b", "DNS:a", "", "not a node's request for itself"),
        ("gone", "gone", "DNS:gone", "", "not a node's request for itself"),
        ("a", "a", "DNS:a,IP:10.0.0.9", "", "10.0.0.9 is not"),
        ("a", "a", "DNS:kubernetes", "", "DNS:kubernetes is not"),
        ("a", "a", "IP:10.0.0.5", "10.0.0.5", "10.0.0.5 is not"),
        ("a", "a", "IP:10.96.0.10", "10.96.0.10", "10.96.0.10 is not"),
        ("a", "a", "IP:10.0.0.200", "10.0.0.200", "10.0.0.200 is not"),
    ],
)
def test_a_kubelet_gets_a_certificate_only_for_what_is_its_own(user, user_name, subject, names, claimed, objection):
    def node(name, *addresses):
        listed = [{"type": "InternalIP", "address": each} for each in addresses if each]
        return {"metadata": {"name": name}, "status": {"addresses": [{"type": "Hostname", "address": name}, *listed]}}

    make = ["openssl", "req", "-new", "-newkey", "ed25519", "-nodes", "-keyout", "key", "-out", "csr"]
    user.run([*make, "-subj", f"/O=system:nodes/CN=system:node:{subject}", "-addext", f"subjectAltName={names}"])
    described = user.run(["openssl", "req", "-in", "csr", "-noout", "-text", "-subject", "-nameopt", "RFC2253"]).stdout
    nodes = [node("a", "10.0.0.4", claimed), node("b", "10.0.0.5")]
    said = approve["objection"](f"system:node:{user_name}", described, nodes, {"IP Address:10.0.0.200"}, "10.96.0.0/12")
    assert objection in said and bool(said) == bool(objection)
