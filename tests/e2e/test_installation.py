"""azkctl away from its checkout: after `cmake --install`, and as the package that `./dev soak` installs."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, CloudUser, User, is_ready

PACKAGE = os.environ.get("AZKCTL_PACKAGE")
needs_package = pytest.mark.skipif(not PACKAGE, reason="needs the installed package: run ./dev soak")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if PACKAGE:
        return Path(PACKAGE)
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True, capture_output=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def installed(prefix, monkeypatch):
    """Every User then runs the installed programs, and finds no others."""
    monkeypatch.setattr(User, "programs", prefix / "bin")
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:/usr/bin:/bin")
    return prefix


def test_it_finds_its_login_module_and_its_local_cloud(installed, records):
    example = installed / "share/doc/azkctl/examples/minimal/cluster.yaml"
    assert ("create", "minimal") in records.changes("-f", example)


def test_the_man_page_and_the_completions_know_every_command(installed, user):
    commands = re.findall(
        r"^  ([a-z]+) ", user.azkctl("--help").stdout.split("COMMANDS:")[1].split("EXAMPLES:")[0], re.M
    )
    page = (installed / "share/man/man1/azkctl.1").read_text()
    assert len(commands) > 15 and re.findall(r"^\.SS azkctl (\w+)$", page, re.M) == commands
    assert r"\-\-drain evict|force|skip" in page
    for path in ("bash-completion/completions/azkctl", "zsh/site-functions/_azkctl", "fish/*/azkctl.fish"):
        (script,) = (installed / "share").glob(path)
        assert " ".join(commands) in script.read_text()


@needs_package
def test_the_package_runs_the_demo(installed, user):
    shutil.copytree(installed / "share/doc/azkctl/examples", user.home / "examples")
    shown = user.run([ROOT / "tools/demo.sh", installed / "bin"]).stdout
    assert len(re.findall(r"Running +aks-large-", shown)) == 16


def test_it_checks_a_terraform_folder_with_a_regular_expression(installed, user):
    shutil.copytree(installed / "share/doc/azkctl/examples/terraform", user.home / "infra")
    main = (user.home / "infra/main.tf").read_text()
    user.write("infra/main.tf", main.replace("each.value.size", 'regex("Standard_.*", each.value.size)'))
    checked = user.azkctl("check", "--terraform", "infra", "--var-file", "infra/prod.tfvars", expect=1)
    assert "prod.tfvars:3:61: error: a 128 GiB ephemeral OS disk does not fit" in checked.stdout


@needs_package
def test_the_package_applies_a_scenario(installed, start_cloud, shared):
    user, file = start_cloud(), ["-f", shared / "scenarios/001-pools/cluster.yaml"]
    user.azkctl("apply", "--yes", *file)
    assert [is_ready(node) for node in user.objects("nodes")] == [True] * 8
    user.azkctl("plan", "--exit-code", *file)


@needs_package
def test_missing_programs_are_named_with_how_to_get_them(installed, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(installed / "lib")
    for name in ("azkctl", "azkctl-local"):
        shutil.copy(installed / "bin" / name, tmp_path / "bin")
    monkeypatch.setattr(User, "programs", tmp_path / "bin")
    monkeypatch.setenv("PATH", "")

    assert re.search(
        "etcd is neither.*install conda-forge's", User(tmp_path).azkctl("local", "up", expect=1).stderr, re.S
    )
    user = CloudUser(tmp_path, "--no-kubernetes")
    try:
        user.describe("addons: [{name: traefik}]")
        assert re.search("need the program helm.*kubernetes-helm", user.azkctl("apply", "-y", expect=1).stderr, re.S)
        assert user.writes() == []
    finally:
        user.close()
