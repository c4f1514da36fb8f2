"""How a tenant's backup reads and writes a real etcd that is shared, and set up as Steward and Kamaji do it."""

import contextlib
import os
import subprocess
import sys

import pytest
from conftest import ROOT, eventually
from real_scheduler import free_port

sys.path.append(str(ROOT / "src" / "bootstrap"))
from backups import Failure
from datastore import Datastore


class Etcd:
    """With an authority of its own, and the tenants red and red-2."""

    def __init__(self, user, name):
        self.user, self.folder, self.endpoint = user, user.home / name, f"127.0.0.1:{free_port()}"
        request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        self.folder.mkdir()
        user.run([*request, "-subj", "/CN=ca", "-keyout", self.folder / "ca.key", "-out", self.folder / "ca.crt"])
        for who in ("root", "red", "red-2"):
            own = self.folder / who
            own.mkdir()
            (own / "ca.crt").symlink_to(self.folder / "ca.crt")
            signing = ["-CA", self.folder / "ca.crt", "-CAkey", self.folder / "ca.key", "-subj", f"/CN={who}"]
            files = ["-keyout", own / "server.key", "-out", own / "server.crt"]
            user.run([*request, *signing, "-addext", "subjectAltName=IP:127.0.0.1", *files])

    def control(self, *arguments, **options):
        root = self.folder / "root"
        login = [f"--cacert={root}/ca.crt", f"--cert={root}/server.crt", f"--key={root}/server.key"]
        return self.user.run(["etcdctl", f"--endpoints=https://{self.endpoint}", *login, *arguments], **options)

    def of(self, tenant, schema=None):
        """The first member is down."""
        return Datastore([f"127.0.0.1:{free_port()}", self.endpoint], schema or tenant, self.folder / tenant)

    @contextlib.contextmanager
    def running(self):
        urls = [f"--{kind}-client-urls=https://{self.endpoint}" for kind in ("listen", "advertise")]
        tls = ["--cert-file=root/server.crt", "--key-file=root/server.key", "--trusted-ca-file=ca.crt"]
        command = ["etcd", *urls, *tls, "--client-cert-auth", f"--listen-peer-urls=http://127.0.0.1:{free_port()}"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as server:
            try:
                eventually(lambda: self.control("endpoint", "health", expect=None).returncode == 0)
                for who in ("root", "red", "red-2"):
                    self.control("user", "add", "--no-password", who)
                    self.control("role", "add", who)
                    self.control("role", "grant-permission", "--prefix", who, "readwrite", f"/{who}/")
                    self.control("user", "grant-role", who, who)
                self.control("auth", "enable")
                yield self
            finally:
                server.kill()


def test_a_tenants_keys_move_to_a_datastore_with_another_authority_and_its_neighbor_keeps_its_own(user):
    records = {b"pods/%04d" % number: os.urandom(number) for number in range(600)}
    records |= {b"secrets/%d" % number: os.urandom(1_400_000) for number in range(3)}
    with Etcd(user, "old").running() as old, Etcd(user, "new").running() as new:
        old.of("red").replace(records.items())
        old.control("put", "/red-2/pods/theirs", "old")
        old.control("put", "/red/events/brief", "x", "--lease", old.control("lease", "grant", "600").stdout.split()[1])
        new.control("put", "/red/pods/later", "x")
        new.control("put", "/red-2/pods/theirs", "new")

        reading = old.of("red").read()
        first = next(reading)
        old.control("del", "/red/pods/0599")
        new.of("red").replace([first, *reading])
        assert dict(new.of("red").read()) == records
        assert dict(new.of("red-2").read()) == {b"pods/theirs": b"new"}
        with pytest.raises(Failure, match="permission denied"):
            list(new.of("red", "red-2").read())
