"""The command line: help, usage, consent, failures, Ctrl-C."""

import json
import os
import pty
import select
import signal
import sys

import pytest
from conftest import ROOT, eventually


@pytest.mark.parametrize("command", ["init", "plan", "apply", "status", "kubeconfig", "destroy", "local"])
def test_help_has_examples(user, command):
    assert f"azkctl {command} " in user.azkctl(command, "--help").stdout.upper().split("EXAMPLES")[1].lower()


def test_wrong_usage_exits_with_2_and_suggests(user):
    assert user.azkctl("--version").stdout.startswith("azkctl 0.")
    assert "did you mean 'apply'?" in user.azkctl("aply", expect=2).stderr
    assert "did you mean '--exit-code'?" in user.azkctl("plan", "--exitcode", expect=2).stderr
    user.azkctl(expect=2)
    user.azkctl("plan", "-o", "xml", expect=2)
    user.describe()
    assert "its clusters are shop" in user.azkctl("plan", "--cluster", "shoe", expect=2).stderr
    assert "AzureUSGovernment" in user.azkctl("plan", "--cloud", "mars", expect=2).stderr


@pytest.mark.parametrize("name", ["shop", "007", "no"])
def test_init_writes_a_file_that_plans_and_never_overwrites(records, name):
    records.azkctl("init", name)
    assert ("create", name) in records.changes()

    written = (records.home / "cluster.yaml").read_text()
    assert "exists" in records.azkctl("init", "other", expect=1).stderr
    assert (records.home / "cluster.yaml").read_text() == written


def test_what_is_wrong_on_this_machine_is_told_before_anything_is_sent(records):
    assert "azkctl init" in records.azkctl("plan", expect=1).stderr
    assert (
        "<stdin>:2:1: error: a tab"
        in records.azkctl("apply", "-y", "-f", "-", stdin="spec:\n\ta: b\n", expect=1).stderr
    )

    records.write("id_rsa", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n")
    records.write("id_ecdsa.pub", "ecdsa-sha2-nistp256 AAAA\n")
    for spec, words in [
        ("tgas: {}", "did you mean 'tags'?"),
        ("manifests: [absent.yaml]", "cannot read absent.yaml"),
        ("ssh: {publicKeyFile: id_rsa}", "id_rsa is not one OpenSSH public key"),
        ("ssh: {publicKeyFile: id_ecdsa.pub}", "neither an RSA nor an Ed25519 key"),
    ]:
        records.describe(spec)
        message = records.azkctl("apply", "--yes", expect=1).stderr
        assert message.count("error:") == 1 and words in message
    assert records.requests() == []


def test_without_a_terminal_a_change_needs_yes(records):
    records.describe()
    asked = records.azkctl("apply", "--infra-only", expect=2)

    assert asked.stdout.startswith('Subscription "Local cloud"') and "--yes" in asked.stderr
    assert records.writes() == []


def read_until(terminal, words):
    text = ""
    while words not in text:
        assert select.select([terminal], [], [], 60)[0], text
        text += os.read(terminal, 65536).decode()
    return text


@pytest.mark.parametrize(
    ("answer", "status", "words"), [("n", 1, "nothing was changed"), ("y", 0, "pool system: \x1b[32mcreated")]
)
def test_a_terminal_is_asked_and_gets_live_progress(records, answer, status, words):
    records.describe()
    ours, theirs = pty.openpty()
    with records.start("apply", "--infra-only", stdin=theirs, stdout=theirs, stderr=theirs) as process:
        read_until(ours, "Go ahead?")
        os.write(ours, f"{answer}\n".encode())
        shown = read_until(ours, words)
        assert process.wait(60) == status
    assert ("cluster shop: creating 0s (usually 5m03s)" in shown) == bool(records.writes()) == (answer == "y")
    os.close(ours)
    os.close(theirs)


def test_ctrl_c_says_how_to_go_on_and_the_next_run_does(start_cloud):
    user = start_cloud("--no-kubernetes", "--time-scale", "0.02")
    user.describe()
    with user.start("apply", "--yes", "--infra-only") as process:
        assert any("cluster shop: creating" in line for line in process.stderr)
        eventually(lambda: any("/managedClusters/" in request["url"] for request in user.writes()))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
        assert "Run the same `azkctl apply` again" in process.stderr.read()

    assert "it is Creating, and azkctl waits for that to end" in user.azkctl("apply", "--yes", "--infra-only").stdout
    assert sum("/managedClusters/" in request["url"] for request in user.writes()) == 1
    user.azkctl("plan", "--exit-code")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("fail:match=managedClusters/shop,code=AllocationFailed", "/managedClusters/shop: AllocationFailed: "),
        (
            "refuse:method=PUT,match=managedClusters,status=403,code=RequestDisallowedByPolicy",
            "RequestDisallowedByPolicy: ",
        ),
    ],
)
def test_a_remote_failure_is_one_message_and_a_rerun_goes_on(start_cloud, fault, words):
    user = start_cloud("--no-kubernetes", "--fault", fault)
    user.describe()

    failed = user.azkctl("apply", "--yes", "--infra-only", "-o", "json", expect=1)
    assert failed.stderr.count("error:") == 1 and words in failed.stderr and "request id" in failed.stderr
    assert [change["result"] for change in json.loads(failed.stdout)["changes"]] == ["done", "failed", "skipped"]
    told = user.azkctl("status", expect=1).stdout
    assert ("failed with AllocationFailed" if fault.startswith("fail") else "does not exist") in told

    user.azkctl("apply", "--yes", "--infra-only")
    user.azkctl("plan", "--exit-code")


def test_a_rebuild_is_refused_by_name_and_nothing_is_written(records):
    records.describe(pools="{name: work, vmSize: Standard_D4ds_v5}")
    records.azkctl("apply", "--yes", "--infra-only")
    written = records.writes()
    records.describe("tags: {a: b}, controlPlane: {private: true}", pools="{name: work, vmSize: Standard_D8ds_v5}")

    assert ("refuse", "shop") in records.changes(expect=1)
    assert "spec.controlPlane.private cannot change" in records.azkctl("apply", "--yes", expect=1).stderr
    assert records.writes() == written


def test_the_include_check_finds_each_kind_of_wrong_include(user):
    wrong = {
        "src/base/core/a.cc": '"cli/command.h"',
        "src/clients/arm/a.cc": '"clients/kube/client.h"',
        "src/ops/a.cc": '"planes/aks/plane.h"',
        "src/ops/b.cc": '"job/job.h"\nbool on_aks = cluster.plane == aks;',
        "src/engine/a.cc": '"config/cluster.h"',
        "src/base/yaml/a.h": "<fmt/format.h>",
        "local/azure/a.cc": '"rules/check.h"',
    }
    for file, header in (wrong | {"src/clients/arm/fine.cc": '"engine/plan.h"'}).items():
        user.write(file, f"#include {header}\n")
    for number in range(26):
        user.write(f"src/pools/a{number}.cc", "")

    found = user.run([sys.executable, ROOT / "tools" / "check_includes.py", user.home], expect=1).stderr
    assert {line.split(":")[0] for line in found.splitlines()} == {*wrong, "src/pools"}


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("apply --var N=1 PW=correct-horse", "one --var for each variable"),
        ("apply --var PW correct-horse", "write --var NAME=VALUE"),
        ("apply -var=PW=correct-horse", "did you mean '--var'?"),
        ("apply --vars=PW=correct-horse", "did you mean '--var'?"),
        ("-var=PW=correct-horse apply", "unknown flag '-var=...'"),
        ("apply PW=correct-horse", "unknown argument 'PW=...'"),
        ("check --var correcthorse==", "a --var that ends in '='"),
    ],
)
def test_a_slip_in_passing_a_variable_does_not_print_its_value(user, words, advice):
    user.describe()
    said = user.azkctl(*words.split(), expect=None).stderr
    assert advice in said and "horse" not in said


def test_azkctls_own_json_is_not_taken_for_a_cluster_file(records):
    records.describe()
    records.azkctl("plan", "--infra-only", "--out", "saved.plan")
    records.write("rendered.json", records.azkctl("render", "-o", "json").stdout)
    for file, advice in (("saved.plan", "apply --plan saved.plan"), ("rendered.json", "without `-o json`")):
        (finding,) = json.loads(records.azkctl("check", "-f", file, "-o", "json", expect=1).stdout)["diagnostics"]
        assert advice in finding["help"]


def test_a_cluster_that_is_not_found_is_told_with_its_group(records):
    records.describe("resourceGroup: elsewhere")
    for command, code in (("destroy --yes", 0), ("stop --yes", 1), ("status", 1)):
        done = records.azkctl(*command.split(), expect=code)
        assert "does not exist in the group elsewhere" in done.stdout + done.stderr
