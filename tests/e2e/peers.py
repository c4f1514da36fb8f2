"""Real Terraform, OpenTofu and az against a user's local cloud. `./dev soak` names their folder in AZKCTL_PEERS."""

import os
import shutil
from pathlib import Path

import peer_clients
import pytest
from conftest import BUILD

PEERS = Path(os.environ.get("AZKCTL_PEERS", "/nonexistent"))


needs_peers = pytest.mark.skipif("AZKCTL_PEERS" not in os.environ, reason="needs real Terraform: run ./dev soak")


def peer(name):
    """The program's path. Debian has az, and conda-forge the others."""
    found = shutil.which(name, path=f"{PEERS / 'bin'}:{os.environ['PATH']}")
    return found or pytest.skip(f"needs {name} on PATH")


def with_peer(user, name):
    """The user's environment, in which a shell finds this program and azkctl."""
    path = f"{BUILD}:{Path(peer(name)).parent}:{user.env['PATH']}"
    return user.env | {"PATH": path} | peer_clients.offline_terraform(PEERS)


class Terraform:
    def __init__(self, user, folder):
        self.user, self.folder, self.program = user, folder, peer("terraform")
        self.env = with_peer(user, "terraform") | {"TF_CLI_ARGS": "-no-color"}
        if "AZKCTL_LOCAL_URL" in user.env:
            peer_clients.point_terraform(user.home, self.env)
        self("init")

    def __call__(self, *arguments, **options):
        return self.user.run([self.program, f"-chdir={self.folder}", *arguments], env=self.env, **options).stdout


def sign_in_az(user):
    """Returns a function that runs az."""
    env = with_peer(user, "az")
    peer_clients.point_az(user.home, env)
    return lambda *arguments: user.run([peer("az"), *arguments], env=env).stdout
