"""Choosing among a file's clusters, waves, `list`, and the effective file."""

import json

import jsonschema
import pytest
from conftest import ROOT

HUB = "10ca1000-0000-4000-8000-0000000000f2"
POOL = "{name: system, vmSize: Standard_D4ds_v5, count: 1}"
AKS = "/providers/Microsoft.ContainerService/managedClusters"


def describe(user, *clusters, version="1.35"):
    """Each cluster is its name, its labels and further keys."""
    spec = f"location: eastus2, kubernetesVersion: '{version}', nodePools: [{POOL}]"
    documents = [
        f"metadata: {{name: {name}, labels: {{{labels}}}}}\nspec: {{{spec}, {keys}}}\n"
        for name, labels, keys in clusters
    ]
    user.write("cluster.yaml", "---\n".join(documents))


FLEET = [
    ("dev", "env: dev", ""),
    ("east", "env: prod, ring: '1'", "wave: 1"),
    ("west", "env: prod, ring: '2'", "wave: 2"),
]


def rendered(user, *flags):
    return json.loads(user.azkctl("render", "-o", "json", *flags).stdout)["clusters"]


def differences(written, effective):
    """The values that are written, and are not the same in the effective file."""
    if isinstance(written, dict):
        return [each for key, value in written.items() for each in differences(value, effective[key])]
    if isinstance(written, list):
        return [each for pair in zip(written, effective, strict=True) for each in differences(*pair)]
    return [] if written == effective else [(written, effective)]


def listed(user, *flags, **options):
    return {
        row["name"]: row for row in json.loads(user.azkctl("list", "-o", "json", *flags, **options).stdout)["clusters"]
    }


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["-l", "env=prod"], ["east", "west"]),
        (["-l", "env=prod", "--selector", "ring>1"], ["west"]),
        (["-l", "!ring"], ["dev"]),
        (["--cluster", "WEST", "--cluster", "dev"], ["dev", "west"]),
        (["--cluster", "west", "--cluster", "dev", "-l", "env notin (prod)"], ["dev"]),
    ],
)
def test_clusters_are_chosen_by_names_and_labels(user, flags, names):
    describe(user, *FLEET)
    assert [each["metadata"]["name"] for each in rendered(user, *flags)] == names
    pools = json.loads(user.azkctl("check", "-o", "json", *flags).stdout)["cost"]["pools"]
    assert [each["cluster"] for each in pools] == names


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-l", "evn!=prod"], "has the label 'evn'"),
        (["-l", "env=Prod"], "the labels are env=dev, env=prod"),
        (["-l", "env!=prd"], "has the label 'env=prd'"),
        (["-l", "env!="], "has the label 'env='"),
        (["-l", "env:prod"], "is not a label selector"),
        (["-l", ""], "empty"),
        (["--cluster", "dev", "--cluster", "eats"], "has no cluster 'eats'"),
        (["--cluster", "dev,east"], "once for each"),
        (["--cluster", "dev", "-l", "env=prod"], "no cluster matches"),
    ],
)
def test_a_slip_chooses_nothing(user, flags, words):
    describe(user, *FLEET)
    for command in ("apply", "destroy"):
        assert words in user.azkctl(command, "--yes", *flags, expect=2).stderr


def test_a_label_whose_variable_is_missing_is_not_guessed(user):
    describe(user, FLEET[0], ("east", "env: '${ENV}'", ""))
    assert "ENV" in user.azkctl("destroy", "--yes", "-l", "env!=prod", expect=1).stderr


def test_a_soak_without_waves_is_a_slip(user):
    describe(user, FLEET[0], ("east", "", ""))
    assert "spec.wave" in user.azkctl("apply", "--yes", "--soak", "1h", expect=2).stderr


def test_a_tenant_cannot_come_before_its_management_cluster(user):
    describe(user, FLEET[1], ("guest", "", "controlPlane: {hosted: {managementCluster: east}}"))
    assert "help: use wave: 1" in user.azkctl("check", expect=1).stdout


def test_a_finding_that_clusters_share_is_printed_once(user):
    user.write("base.yaml", "spec: {location: eastus2, nodePools: [{name: system, vmSize: Standard_D4s_v3}]}")
    user.write("all.yaml", "---\n".join(f"metadata: {{name: c{number}}}\n" for number in range(20)))
    files = ("-f", "base.yaml", "-f", "all.yaml")
    text = user.azkctl("check", *files).stdout
    assert (
        text.count("[retiring-size]") == 1 and "  in: c0, c1, c2, c3, c4 and 15 more\n" in text and " 1 warning" in text
    )
    found = json.loads(user.azkctl("check", "-o", "json", *files).stdout)["diagnostics"]
    assert len({each["cluster"] for each in found if each["rule"] == "retiring-size"}) == 20


def test_when_devs_upgrade_fails_prod_gets_no_write(records):
    describe(records, *FLEET, version="1.34")
    records.azkctl("apply", "--yes", "--infra-only")
    records.restart("--no-kubernetes", "--fault", "fail:match=managedClusters/dev/agentPools,method=PUT")
    assert "This fault is on: fail:match=" in records.azkctl("local", "up").stderr
    before = len(records.writes())
    describe(records, *FLEET)
    failed = records.azkctl("apply", "--yes", "--infra-only", "-o", "json", expect=1)
    assert {request["url"].split("/")[6] for request in records.writes()[before:]} == {"dev"}
    assert "Wave 0, failed: dev\nWave 1, not started: east\nWave 2, not started: west\n" in failed.stderr
    assert "[dev] pool system: failed" in failed.stderr
    assert {each["result"] for each in json.loads(failed.stdout)["changes"] if each["cluster"] != "dev"} == {"skipped"}


def test_a_saved_plan_keeps_its_clusters_and_its_soak(records):
    describe(records, *FLEET)
    records.azkctl("plan", "--infra-only", "-l", "env=prod", "--soak", "1s", "--out", "prod.plan")
    assert "must stay healthy for 1 second" in records.azkctl("apply", "--yes", "--plan", "prod.plan").stderr
    assert list(listed(records)) == ["east", "west"]


def test_a_pod_that_finds_no_node_during_the_soak_holds_back_the_next_wave(start_cloud):
    user = start_cloud()
    describe(user, *FLEET[:2])
    user.azkctl("apply", "--yes", "--cluster", "dev")
    with user.start("apply", "--yes") as applying:
        assert any("must stay healthy" in line for line in applying.stderr)
        user.kubectl("run", "lost", "--image=nginx", '--overrides={"spec": {"nodeSelector": {"no": "such"}}}')
        said = applying.stderr.read()
        assert applying.wait() == 1 and "wave 1: dev is not healthy" in said and "lost" in said
    assert list(listed(user)) == ["dev"]

    user.kubectl("delete", "pod", "lost")
    assert "east is in" in user.azkctl("apply", "--yes", "--cluster", "east").stderr
    assert user.kubectl("config", "current-context").strip() == "dev"


def test_list_shows_all_kinds_in_all_subscriptions_to_a_reader(start_cloud):
    user = start_cloud("--no-kubernetes", "--two-subscriptions")
    for name in ("hosted", "self-managed", "windows-spot"):
        user.azkctl("apply", "--yes", "--infra-only", "-f", ROOT / "examples" / name / "cluster.yaml")
    group = f"/subscriptions/{HUB}/resourceGroups/theirs"
    user.send("PUT", f"{group}?api-version=2024-11-01", {"location": "eastus2"})
    pool = {"name": "old", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v3"}
    properties = {"dnsPrefix": "a", "kubernetesVersion": "1.33", "agentPoolProfiles": [pool]}
    properties["networkProfile"] = {"networkPlugin": "kubenet"}
    body = {"location": "eastus2", "identity": {"type": "SystemAssigned"}, "properties": properties}
    user.wait(user.send("PUT", f"{group}{AKS}/legacy?api-version=2026-05-01", body)[1])

    rows = listed(user)
    assert {
        name: (row["kind"], row["nodes"]) for name, row in rows.items() if name in ("red", "forge", "hub", "legacy")
    } == {
        "red": ("hosted", 2),
        "forge": ("kubeadm", 6),
        "hub": ("aks", 3),
        "legacy": ("aks", 2),
    }
    assert [name for name, row in rows.items() if not row["managed"]] == ["legacy"] and len(rows) == 6
    legacy = rows["legacy"]
    assert (legacy["subscription"], legacy["supportEnds"], legacy["state"]) == (HUB, "2026-07", "Succeeded")
    assert legacy["nextRetirement"] == {"what": "Kubenet", "ends": "2028-03-31"}
    cost = json.loads(user.azkctl("check", "-o", "json", "-f", ROOT / "examples/self-managed/cluster.yaml").stdout)[
        "cost"
    ]
    assert rows["forge"]["monthlyUsd"] == cost["monthlyUsd"]["min"]
    assert list(listed(user, "--subscription", HUB)) == list(listed(user, "--cluster", "LEGACY")) == ["legacy"]

    exports = user.azkctl("local", "env", "--as", "reader").stdout
    as_reader = user.run(
        ["bash", "-c", f"{exports}\n{user.programs}/azkctl list --subscription $AZURE_SUBSCRIPTION_ID"]
    )
    assert "5 clusters, $" in as_reader.stdout


def test_list_with_a_file_shows_drift_and_what_either_side_lacks(records):
    describe(records, *FLEET, ("stray", "", ""), ("moved", "", ""))
    records.azkctl("apply", "--yes", "--infra-only")
    changed = [("east", "env: prod", "tags: {a: b}"), ("moved", "", "network: {serviceCidr: 10.1.0.0/16}")]
    describe(records, FLEET[0], *changed, FLEET[2], ("new", "env: prod", ""))
    before = records.writes()
    drift = {name: row["drift"] for name, row in listed(records, "-f", "cluster.yaml").items()}
    assert drift == {
        "dev": "none",
        "east": "changes",
        "west": "none",
        "stray": "notInFile",
        "new": "notCreated",
        "moved": "refused",
    }
    assert list(listed(records, "-l", "env=prod")) == ["east", "new", "west"] and records.writes() == before


def test_list_shows_a_pools_failure_and_tells_of_a_name_that_it_lacks(records):
    records.restart("--no-kubernetes", "--fault", "fail:match=agentPools/web")
    records.describe()
    records.azkctl("apply", "--yes", "--infra-only")
    records.describe(pools="{name: web, vmSize: Standard_D4ds_v5}")
    records.azkctl("apply", "--yes", "--infra-only", expect=1)
    assert listed(records)["shop"]["state"] == "Failed"
    assert "no cluster is named shpo" in records.azkctl("list", "--cluster", "shpo", expect=1).stderr
    assert listed(records, "-f", "cluster.yaml", "--subscription", HUB) == {}


def test_a_list_that_cannot_be_read_is_not_taken_for_an_empty_one(records):
    describe(records, FLEET[0])
    records.restart("--no-kubernetes", "--fault", "refuse:match=managedClusters,status=403,code=AuthorizationFailed")
    assert listed(records, "-f", "cluster.yaml", expect=1)["dev"]["drift"] == "unknown"


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*/cluster.yaml")), ids=lambda path: path.parent.name)
def test_the_effective_file_keeps_what_is_written_and_adds_the_defaults(user, path):
    schema = json.loads(user.azkctl("schema").stdout)
    user.azkctl("check", "-f", "-", stdin=user.azkctl("render", "--effective", "-f", path).stdout)
    for written, effective in zip(rendered(user, "-f", path), rendered(user, "--effective", "-f", path), strict=True):
        jsonschema.validate(effective, schema)
        assert differences(written, effective) in ([], [("West Europe", "westeurope")])
        spec = effective["spec"]
        assert isinstance(spec["controlPlane"]["private"], bool) and spec["network"]["serviceCidr"]
        assert all(pool["maxPods"] and ("count" in pool) != ("autoscale" in pool) for pool in spec["nodePools"])


def test_the_effective_file_has_what_a_patch_sets_and_no_secret(user):
    patch = "apiServerAccessProfile: {enablePrivateCluster: true}, dnsPrefix: '${WORD}'"
    addon = "{name: db, repository: 'https://charts.example', values: {password: written-out-secret}}"
    user.describe(f"controlPlane: {{aks: {{arm: {{properties: {{{patch}}}}}}}}}, addons: [{addon}]")
    (cluster,) = rendered(user, "--effective", "--var", "WORD=abc7")
    assert cluster["spec"]["controlPlane"]["private"] is True
    assert "abc7" not in json.dumps(cluster) and "written-out" not in json.dumps(cluster)
    assert cluster["spec"]["addons"][0]["values"] == {"password": "${SECRET_PASSWORD}"}


@pytest.mark.parametrize("flags", [[], ["--effective"]])
def test_a_printed_file_keeps_its_escapes_and_the_variables_of_its_commands(user, flags):
    commands = ["echo $${HOME}", "enrol --token ${TOKEN}"]
    user.describe(
        f"tags: {{a: '$${{B}}'}}, controlPlane: {{kubeadm: {{vmSize: Standard_D4ds_v5, beforeJoin: {commands}}}}}"
    )
    (cluster,) = rendered(user, *flags, "--var", "TOKEN=correct-horse")
    assert cluster["spec"]["tags"] == {"a": "$${B}"}
    assert cluster["spec"]["controlPlane"]["kubeadm"]["beforeJoin"] == commands
    assert "correct-horse" in json.dumps(rendered(user, *flags, "--var", "TOKEN=correct-horse", "--show-secrets"))


@pytest.mark.parametrize(
    ("patch", "private"),
    [
        ("properties: {apiServerAccessProfile: null}", False),
        ("properties: {apiServerAccessProfile: {enablePrivateCluster: null}}", False),
        ("Properties: {ApiServerAccessProfile: {EnablePrivateCluster: false}}", False),
        ("properties: {apiServerAccessProfile: {enablePrivateCluster: '${P}'}}", "${P}"),
        ("properties: {enableRBAC: false}", True),
    ],
)
def test_no_patch_gets_a_public_cluster_past_a_policy(user, patch, private):
    user.describe(f"controlPlane: {{private: true, aks: {{arm: {{{patch}}}}}}}")
    plane = rendered(user, "--effective")[0]["spec"]["controlPlane"]
    assert plane["private"] == private and plane["aks"]["arm"]


@pytest.mark.parametrize("flags", [[], ["--effective"]])
def test_a_password_in_any_url_is_not_rendered(user, flags):
    user.describe(
        "addons: [{name: db, repository: 'https://u:first777@c.invalid'}], mirrors: {charts: 'https://u:${PW}@m.invalid'}"
    )
    done = user.azkctl("render", "--var", "PW=second777", *flags)
    assert "777" not in done.stdout + done.stderr and "${SECRET_REPOSITORY}" in done.stdout
