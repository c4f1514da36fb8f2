"""Real Terraform, OpenTofu and az against a user's local cloud. `./dev soak` names their folder in AZKCTL_PEERS."""

import datetime
import json
import os
import shutil
from pathlib import Path

import pytest

PEERS = Path(os.environ.get("AZKCTL_PEERS", "/nonexistent"))


needs_peers = pytest.mark.skipif("AZKCTL_PEERS" not in os.environ, reason="needs real Terraform: run ./dev soak")


def peer(name):
    """The program's path. Debian has az, and conda-forge the others."""
    found = shutil.which(name, path=f"{PEERS / 'bin'}:{os.environ['PATH']}")
    return found or pytest.skip(f"needs {name} on PATH")


class Terraform:
    def __init__(self, user, folder):
        self.user, self.folder, self.program = user, folder, peer("terraform")
        self.env = {"CHECKPOINT_DISABLE": "1", "ARM_PROVIDER_ENHANCED_VALIDATION": "false", "TF_CLI_ARGS": "-no-color"}
        if url := user.env.get("AZKCTL_LOCAL_URL"):
            names = ("TENANT_ID", "SUBSCRIPTION_ID", "CLIENT_ID", "CLIENT_SECRET")
            self.env |= {f"ARM_{name}": user.env[f"AZURE_{name}"] for name in names}
            self.env |= {"ARM_METADATA_HOSTNAME": url.removeprefix("https://"), "ARM_USE_CLI": "false"}
            self.env["SSL_CERT_FILE"] = user.env["AZKCTL_LOCAL_CA"]
        self("init", f"-plugin-dir={PEERS / 'plugins'}")

    def __call__(self, *arguments, **options):
        return self.user.run([self.program, f"-chdir={self.folder}", *arguments], env=self.env, **options).stdout


def sign_in_az(user):
    """Returns how to run az. Only a login host that ends in /adfs keeps it from asking Microsoft."""
    program, url, env = peer("az"), user.env["AZKCTL_LOCAL_URL"], user.env
    settings = {"AZURE_CORE_COLLECT_TELEMETRY": "0", "REQUESTS_CA_BUNDLE": env["AZKCTL_LOCAL_CA"]}
    versions = {name: {"local": "2.45.0"} for name in ("azure-cli", "core")}
    user.write(
        ".azure/versionCheck.json", json.dumps({"versions": versions, "update_time": f"{datetime.datetime.now()}"})
    )

    def az(*arguments):
        return user.run([program, *arguments], env=settings).stdout

    endpoints = {"resourceManager": url, "management": url, "activeDirectory": f"{url}/adfs"}
    endpoints |= {"activeDirectoryResourceId": url, "activeDirectoryGraphResourceId": url}
    az("cloud", "register", "--name", "local", "--cloud-config", json.dumps({"endpoints": endpoints}))
    az("cloud", "set", "--name", "local")
    secret = user.write("secret", env["AZURE_CLIENT_SECRET"])
    az("login", "--service-principal", "-u", env["AZURE_CLIENT_ID"], "-p", f"@{secret}", "-t", env["AZURE_TENANT_ID"])
    return az
