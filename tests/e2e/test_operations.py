"""Maintenance windows, monitoring, AKS's add-ons, `stop` and `start`, and deletion protection."""

import json
import re

from peers import Terraform, needs_peers
from test_import import imported, planned

WORKSPACE = "/resourceGroups/watch/providers/Microsoft.OperationalInsights/workspaces/logs"


def describe_operated(user, subscription="00000000-0000-4000-8000-000000000001"):
    user.describe(
        f"""deletionProtection: true, controlPlane: {{aks: {{upgradeChannel: Patch, nodeOsChannel: SecurityPatch,
  maintenance: {{nodeOs: {{start: "02:30", every: 3, except: [{{from: 2030-12-23, to: 2031-01-03}}]}},
    upgrades: {{week: Last, day: Monday, every: 2, start: "01:00", hours: 8, utcOffset: "-07:00"}},
    releases: {{day: Friday, start: "20:00"}}}},
  monitoring: {{workspace: /subscriptions/{subscription}{WORKSPACE}, logs: [kube-audit-admin, guard]}},
  keyVaultSecrets: {{rotation: 5m}}, azurePolicy: true, keda: true, appRouting: {{nginx: Internal}},
  autoscaler: {{expander: priority, balanceSimilarNodeGroups: true, maxEmptyBulkDelete: 5,
    scaleDownUtilizationThreshold: 0.65, daemonsetEvictionForEmptyNodes: true}}}}}}""",
        "{name: work, vmSize: Standard_D4ds_v5, autoscale: {min: 0, max: 2}}",
    )


def describe_with_its_workspace(user):
    subscription = user.env["AZURE_SUBSCRIPTION_ID"]
    for path in ("/resourceGroups/watch?api-version=2024-11-01", f"{WORKSPACE}?api-version=2023-09-01"):
        user.send("PUT", f"/subscriptions/{subscription}{path}", {"location": "westeurope"})
    describe_operated(user, subscription)


def test_check_alone_says_once_that_nodes_are_reimaged_at_any_hour(user):
    user.describe()
    one = (user.home / "cluster.yaml").read_text()
    user.write("cluster.yaml", f"{one}---\n{one.replace('shop', 'other')}")
    (note,) = json.loads(user.azkctl("check", "-o", "json").stdout)["diagnostics"]
    assert (note["severity"], note["rule"]) == ("note", "reimage-any-hour") and "1 more cluster" in note["message"]
    assert "reimage" not in user.azkctl("export", "arm", "--out", "out").stderr


def test_an_operated_cluster_is_applied_imported_and_protected(records):
    describe_with_its_workspace(records)
    before = records.everything()
    records.azkctl("apply", "--yes", "--infra-only")
    text, findings = imported(records, "aks", "shop/shop")
    assert findings == [] and "arm:" not in text
    records.azkctl("plan", "--exit-code")

    records.describe()
    assert "still has deletionProtection" in records.azkctl("destroy", "--yes", expect=1).stderr
    records.describe("deletionProtection: false")
    assert "protection is lifted" in records.azkctl("apply", "--yes", "--infra-only").stdout
    records.azkctl("destroy", "--yes")
    assert records.everything() == before


def test_terraform_carries_every_key_out_and_back(records):
    describe_with_its_workspace(records)
    before = planned(records)
    assert "azkctl knows no" not in records.azkctl("export", "terraform", "--out", ".").stderr
    _, findings = imported(records, "terraform", ".")
    assert planned(records) == before and [rule for _, rule, _ in findings] == ["replaced", "replaced"]


@needs_peers
def test_real_terraform_accepts_the_export(user):
    describe_operated(user)
    user.azkctl("export", "terraform", "--out", "out")
    assert json.loads(Terraform(user, "out")("validate", "-json"))["diagnostics"] == []


def test_stop_is_refused_while_nobody_can_tell_whether_the_nodes_hold_data(records):
    records.describe()
    records.azkctl("apply", "--yes", "--infra-only")
    records.forget_requests()
    assert "local volumes" in records.azkctl("stop", "--yes", expect=1).stdout
    assert [each for each in records.requests() if "/stop?" in each["url"]] == []
    for flag in ("--infra-only", "--delete-data"):
        records.azkctl("stop", "--yes", flag)
        records.azkctl("start", "--yes", "--infra-only")
    assert len([each for each in records.requests() if "/stop?" in each["url"]]) == 2


def test_a_cluster_stops_and_starts_with_its_objects(start_cloud):
    user = start_cloud()
    user.write("extras/kubernetes/kept.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}")
    user.describe()
    user.azkctl("apply", "--yes")
    user.azkctl("stop", expect=2)
    user.azkctl("stop", "--yes")
    assert json.loads(user.azkctl("status", "-o", "json").stdout)["clusters"][0]["state"] == "Stopped"
    assert [each["action"] for each in json.loads(user.azkctl("plan", "-o", "json").stdout)["changes"]] == ["unknown"]
    assert "azkctl start" in user.azkctl("apply", "--yes", expect=1).stderr

    user.azkctl("start", "--yes")
    user.azkctl("plan", "--exit-code")
    assert json.loads(user.azkctl("status", "-o", "json", expect=None).stdout)["clusters"][0]["pools"][0]["ready"] == 2


@needs_peers
def test_real_terraform_takes_the_live_cluster_over_and_replaces_nothing(records):
    describe_with_its_workspace(records)
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("export", "terraform", "--out", "out", "--import-blocks")
    said = Terraform(records, "out")("plan")
    records.forget_requests()
    assert re.search(r"Plan: 6 to import, 0 to add, \d+ to change, 0 to destroy", said)
