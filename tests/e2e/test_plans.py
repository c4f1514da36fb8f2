"""Plans, prompts and errors, as people read them."""

import json
import os
import pty
import shutil

import pytest
from conftest import ROOT, CloudUser, expect_golden
from networks import lay_hub
from test_commands import read_until

EXAMPLES = [path.parent for path in sorted((ROOT / "examples").glob("*/cluster.yaml"))]
FILE = """metadata: {name: shop}
spec:
  location: eastus2
  kubernetesVersion: "1.33"
  tags: {team: web}
  nodePools:
    - {name: system, vmSize: Standard_D4ds_v5, count: 1}
    - name: batch
      vmSize: Standard_D4ds_v5
      count: 2
      zones: [1]
    - {name: web, vmSize: Standard_D4ds_v5, autoscale: {min: 1, max: 3}}
"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """A cloud with what the examples take for granted."""
    with CloudUser(tmp_path_factory.mktemp("plans"), "--no-kubernetes") as user:
        lay_hub(user)
        group = f"{user.subscription}/resourceGroups/corp-network"
        user.send("PUT", f"{group}?api-version=2024-11-01", {"location": "eastus2"})
        space = {"addressPrefixes": ["10.80.0.0/16"]}
        subnets = [{"name": "shared", "properties": {"addressPrefix": "10.80.4.0/24"}}]
        for path, properties in {
            "routeTables/to-firewall": {},
            "virtualNetworks/corp-net": {"addressSpace": space, "subnets": subnets},
        }.items():
            url = f"{group}/providers/Microsoft.Network/{path}?api-version=2024-03-01"
            user.wait(user.send("PUT", url, {"location": "eastus2", "properties": properties})[1])
        yield user


@pytest.fixture
def shop(records):
    records.write("cluster.yaml", FILE)
    records.azkctl("apply", "--yes", "--infra-only")
    return records


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_examples_plan_is_as_recorded(hub, example):
    shutil.copytree(example, hub.home / example.name)
    file = ("-f", f"{example.name}/cluster.yaml")
    printed = hub.azkctl("plan", *file).stdout
    expect_golden(f"plans/{example.name}.txt", printed)
    assert example.name != "baseline" or len(printed.splitlines()) <= 50
    verbose = hub.azkctl("plan", "--verbose", *file).stdout
    assert "properties." in verbose and "tags.azkctl-" not in verbose


def test_a_change_names_its_key_and_its_line_and_what_disrupts_comes_last(shop):
    shop.write("cluster.yaml", FILE.replace("      vmSize: Standard_D4ds_v5", "      vmSize: Standard_D8ds_v5"))
    shop.write("more.yaml", "spec:\n  tags: {team: null}\n  nodePools: [{name: web, autoscale: {max: 5}}]\n")
    flags = ("--infra-only", "--drain", "skip", "-f", "cluster.yaml", "-f", "more.yaml")
    changes = shop.azkctl("plan", *flags).stdout.split("\n\n")[1]
    assert "    nodePools[web].autoscale.max: 3 -> 5  (more.yaml:3)\n" in changes
    assert "    tags.team: (secret) -> (none)  (not in the file)\n" in changes  # It may have been a variable's.
    last = changes[changes.index("-/+ pool batch") :]
    assert "    nodePools[batch].vmSize: Standard_D4ds_v5 -> Standard_D8ds_v5  (cluster.yaml:9)\n" in last
    assert (
        "a change of nodePools[batch].vmSize needs a new pool" in last
        and "\n~" not in last
        and "properties." not in changes
    )
    assert (
        "properties.maxCount: 3 -> 5  (nodePools[web].autoscale.max, more.yaml:3)"
        in shop.azkctl("plan", "--verbose", *flags).stdout
    )
    fields = [
        field
        for each in json.loads(shop.azkctl("plan", "-o", "json", *flags).stdout)["changes"]
        for field in each["fields"]
    ]
    assert {
        "path": "properties.maxCount",
        "key": "nodePools[web].autoscale.max",
        "file": "more.yaml",
        "line": 3,
        "from": 3,
        "to": 5,
    } in fields


def test_our_marks_and_hashes_never_show(records):
    file = "metadata: {name: forge}\nspec: {location: eastus2, controlPlane: {kubeadm: {count: 1}}, %s,\n"
    file += "  nodePools: [{name: work, vmSize: Standard_D4ds_v5, count: 1, %s}]}"
    records.write("cluster.yaml", file % ("tags: {}", "labels: {}"))
    records.azkctl("apply", "--yes", "--infra-only")
    records.write("cluster.yaml", file % ("deletionProtection: true", "beforeJoin: [date]"))
    for flags in ([], ["--verbose"], ["-o", "markdown"]):
        text = records.azkctl("plan", *flags).stdout
        assert "    deletionProtection: (none) -> true  (cluster.yaml:2)\n" in text
        assert "    nodePools[work].beforeJoin: changed  (cluster.yaml:3)\n" in text and "tags.azkctl" not in text


def test_each_step_of_a_long_upgrade_shows_its_own_versions(shop):
    shop.write("cluster.yaml", FILE.replace("1.33", "1.36"))
    changes = json.loads(shop.azkctl("plan", "--infra-only", "-o", "json").stdout)["changes"]
    for path, times in (("properties.kubernetesVersion", 1), ("properties.orchestratorVersion", 3)):
        hops = [
            (each["from"][:4], each["to"]) for change in changes for each in change["fields"] if each["path"] == path
        ]
        assert sorted(hops) == sorted([("1.33", "1.34"), ("1.34", "1.35"), ("1.35", "1.36")] * times)


@pytest.mark.parametrize(
    ("file", "words", "stakes"),
    [
        (FILE[: FILE.index("    - name: batch")], ["apply", "--prune"], "Deleted or disrupted: 2 to delete"),
        (FILE.replace("count: 2", "count: 1"), ["apply"], "Deleted or disrupted: 1 to update"),
        (FILE, ["stop"], "Deleted or disrupted: 1 to update"),
        (FILE.replace("count: 2", "count: 3"), ["apply"], "Nothing is deleted or disrupted."),
    ],
    ids=["prune", "shrink", "stop", "grow"],
)
def test_the_prompt_repeats_the_subscription_the_clusters_and_the_stakes(shop, file, words, stakes):
    shop.write("cluster.yaml", file)
    ours, theirs = pty.openpty()
    with shop.start(*words, "--infra-only", stdin=theirs, stdout=theirs, stderr=theirs):
        lines = read_until(ours, "Go ahead?").splitlines()
    os.close(ours)
    os.close(theirs)
    assert lines[-4].startswith('Subscription "Local cloud"') and lines[-3] == "Cluster: shop" and stakes in lines[-2]


def test_a_change_that_the_clusters_of_a_wave_share_is_shown_once(records):
    records.write("all.yaml", "---\n".join(f"metadata: {{name: c{i}}}\nspec: {{wave: {i // 3}}}\n" for i in range(4)))
    base = FILE.partition("\n")[2]
    flags = ("--infra-only", "-f", records.write("base.yaml", base).name, "-f", "all.yaml")
    records.azkctl("apply", "--yes", *flags)
    records.write("base.yaml", base.replace("max: 3", "max: 4"))
    change = "pool web: it differs from the file\n    nodePools[web].autoscale.max: 3 -> 4  (base.yaml:11)\n"
    assert f"\nWave 0:\n~ [c0, c1, c2] {change}Wave 1:\n~ [c3] {change}\n" in records.azkctl("plan", *flags).stdout


def test_of_a_firewalls_rules_only_what_differs_is_shown(records):
    records.describe("controlPlane: {kubeadm: {count: 1}, authorizedRanges: [203.0.113.0/24]}")
    records.azkctl("apply", "--yes", "--infra-only")
    records.describe("controlPlane: {kubeadm: {count: 1}, authorizedRanges: [198.51.100.0/24]}")
    text = records.azkctl("plan", "--infra-only").stdout
    assert "    controlPlane.authorizedRanges (securityRules): changed  (cluster.yaml:2)\n" in text
    assert "203.0.113.0/24" in text and "198.51.100.0/24" in text and "etag" not in text


def test_the_cost_after_a_replacement_that_was_cut_short_has_no_temporary_pool(shop):
    shop.write("cluster.yaml", FILE.replace("      vmSize: Standard_D4ds_v5", "      vmSize: Standard_D8ds_v5"))
    flags = ("--infra-only", "--drain", "skip")
    first = json.loads(shop.azkctl("plan", "-o", "json", *flags).stdout)["cost"]
    shop.restart("--no-kubernetes", "--fault", "refuse:method=DELETE,match=agentPools/batch,status=400")
    shop.azkctl("apply", "--yes", *flags, expect=1)
    midway = json.loads(shop.azkctl("plan", "-o", "json", *flags).stdout)["cost"]
    assert midway["monthlyUsd"] == first["monthlyUsd"]
    assert midway["beforeMonthlyUsd"]["min"] > first["monthlyUsd"]["min"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("AllocationFailed", ", or zones: [2, 3]; Azure may also"),
        ("ErrCode_InsufficientVCPUQuota", "; each VM family has its own"),
    ],
)
def test_a_shortage_suggests_what_is_on_offer(shop, code, words):
    shop.restart("--no-kubernetes", "--fault", f"fail:match=agentPools/batch,code={code}")
    shop.write("cluster.yaml", FILE.replace("count: 2", "count: 3"))
    said = shop.azkctl("apply", "--yes", "--infra-only", expect=1).stderr
    size = said.split("help: for batch try vmSize: ")[1].split()[0]
    assert words in said and size != "Standard_D4ds_v5"
    shop.write("cluster.yaml", FILE.replace("      vmSize: Standard_D4ds_v5", f"      vmSize: {size}"))
    shop.azkctl("check", "--live")
