"""`check` and the look-ups, offline and without a login."""

import collections
import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest
from conftest import BUILD, ROOT, answer

EXAMPLES = sorted(ROOT.glob("examples/*/cluster.yaml"))
TOO_LARGE = "{name: work, vmSize: Standard_D2ds_v5, osDisk: {type: Ephemeral, sizeGiB: 128}}"
CLEAN = """\
metadata: {name: shop}
spec:
  location: westeurope
  controlPlane: {private: true, aks: {nodeOsChannel: NodeImage}}
  nodePools:
    - {name: system, vmSize: Standard_D4s_v5, count: 2}
    - {name: work, vmSize: Standard_D4s_v5, count: 4}
"""
AS_JSON = {
    "metadata": {"name": "shop"},
    "spec": {
        "location": "westeurope",
        "controlPlane": {"aks": {"nodeOsChannel": "NodeImage"}},
        "nodePools": [
            {"name": "system", "vmSize": "Standard_D4s_v5", "count": 2},
            {"name": "work", "vmSize": "Standard_D4s_v5", "count": 4},
        ],
    },
}


@pytest.mark.parametrize("cases", ["check.txt", "check-settings.txt"])
def test_the_shared_cases_pass(user, shared, cases):
    command = [sys.executable, shared / "tools" / "run-cases", "check", shared / "cases" / cases]
    user.run(command, env={"AZKCTL": str(BUILD / "azkctl")})


def test_no_body_that_azure_took_is_held_to_be_wrong(user, shared):
    lines = [json.loads(line) for line in (shared / "azure" / "entries.jsonl").read_text().splitlines()]
    documents = []
    for number, line in enumerate(lines):
        body = {key: value for key, value in line["sent"].items() if key != "name"}
        entry = {"name": "one", "type": line["type"], "apiVersion": line["url"].rpartition("=")[2], "body": body}
        if line["type"].count("/") > 1:
            entry["parent"] = line["url"].partition("?")[0].rsplit("/", 2)[0]
        spec = AS_JSON["spec"] | {"resources": [entry]}
        documents.append(json.dumps({"metadata": {"name": f"c{number}"}, "spec": spec}).replace("${", "$${"))
    found = answer(user, "check", "-f", "-", stdin="\n---\n".join(documents), expect=None)["diagnostics"]
    rules = collections.Counter(each["rule"] for each in found)
    assert 0 < rules["unknown-type"] < len(lines) - 40
    assert [each["message"] for each in found if each["rule"].endswith(("-body", "-bounds"))] == []


def test_the_table_of_types_is_what_its_tool_makes(user, shared):
    user.run([sys.executable, ROOT / "tools" / "make_arm_types.py", shared / "azure" / "types", user.home])
    for name in ("arm_resources.csv", "arm_types.txt"):
        assert (user.home / name).read_text() == (ROOT / "data" / name).read_text()


def test_the_schema_offers_azures_keys_and_words_within_a_patch(user):
    spec = json.loads(user.azkctl("schema").stdout)["properties"]["spec"]["properties"]
    offered = spec["nodePools"]["items"]["properties"]["arm"]["properties"]["properties"]["properties"]
    assert offered["scaleDownMode"]["anyOf"][0]["enum"] == ["Delete", "Deallocate"]
    assert "provisioningState" not in offered


def test_every_scenario_is_free_of_errors(user, shared):
    scenarios = sorted(shared.glob("scenarios/*/cluster.yaml"))
    assert scenarios
    for scenario in scenarios:
        assert answer(user, "check", "-f", scenario)["cost"]["monthlyUsd"]["min"] > 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_every_example_is_free_of_errors(user, example):
    assert "total" in user.azkctl("check", "-f", example).stdout


@pytest.mark.parametrize("kind", ["aks", "kubeadm", "hosted"])
def test_a_starting_file_is_free_of_errors(user, kind):
    user.azkctl("init", "shop", "--type", kind)
    assert "total" in user.azkctl("check").stdout


def test_an_error_has_its_line_its_arithmetic_and_a_value_that_works(user):
    user.describe(pools=TOO_LARGE)
    text = user.azkctl("check", expect=1).stdout
    assert "cluster.yaml:2:" in text and "^~~" in text and "temp disk holds 75 GiB" in text
    (found,) = answer(user, "check", expect=1)["diagnostics"]
    assert found["fixes"][0] == [{"path": "spec.nodePools[1].osDisk.sizeGiB", "yaml": "75"}]
    assert "ephemeral-os-disks" in user.azkctl("explain", found["rule"]).stdout


def test_one_cluster_of_a_file_is_checked_alone(user):
    user.write("cluster.yaml", CLEAN + "---\n" + CLEAN.replace("shop", "other").replace("work", "Work"))
    assert answer(user, "check", "--cluster", "shop")["diagnostics"] == []
    user.azkctl("check", "--cluster", "other", expect=1)
    user.azkctl("check", "--cluster", "none", expect=2)


def test_sarif_places_each_finding_and_describes_its_rule(user):
    user.describe(pools=TOO_LARGE)
    (run,) = json.loads(user.azkctl("check", "-o", "sarif", expect=1).stdout)["runs"]
    (result,), (rule,) = run["results"], run["tool"]["driver"]["rules"]
    place = result["locations"][0]["physicalLocation"]
    line = (user.home / place["artifactLocation"]["uri"]).read_text().splitlines()[place["region"]["startLine"] - 1]
    assert line[place["region"]["startColumn"] - 1 : place["region"]["endColumn"] - 1] == "128"
    assert (result["level"], result["ruleId"]) == ("error", rule["id"])


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_told_otherwise(user, env, coloured):
    user.describe(pools=TOO_LARGE)
    ours, theirs = pty.openpty()
    subprocess.run([BUILD / "azkctl", "check"], cwd=user.home, env=user.env | env, stdout=theirs, timeout=60)
    assert (b"\x1b[" in os.read(ours, 65536)) == coloured
    os.close(ours)
    os.close(theirs)


SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Notepad": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "markers and comments": f"# Ours.\n---\n{CLEAN}...\n---\n".encode(),
    "JSON": json.dumps(AS_JSON, indent="\t").encode(),
    "other spellings": CLEAN.replace("westeurope", "West Europe")
    .replace("true", "yes")
    .replace("count: 2", "count: '2'")
    .replace("Standard_D4s", "standard_d4S")
    .encode(),
    "merge key": CLEAN.replace("- {name: system", "- &pool {name: system")
    .replace("work, vmSize: Standard_D4s_v5", "work, <<: *pool")
    .encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_gives_the_same_result(user, way):
    clean = answer(user, "check", "-f", "-", stdin=CLEAN)
    (user.home / "cluster.yaml").write_bytes(SAVED[way])
    saved = answer(user, "check")
    assert (saved["diagnostics"], saved["cost"]["monthlyUsd"]) == ([], clean["cost"]["monthlyUsd"])


HOSTILE = {
    "size": lambda: "#" * (17 << 20),
    "depth": lambda: "[" * (8 << 20),
    "aliases": lambda: "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
    "keys": lambda: CLEAN + "".join(f"  key{i}: 1\n" for i in range(200_000)),
    "values": lambda: "[" + "1," * (7 << 20) + "]",
    "text": lambda: CLEAN.replace("shop", "x" * (8 << 20)) + "\n" * (7 << 20),
    "findings": lambda: "---\n".join([CLEAN + "    - {}\n" * 900] * 400),
}


@pytest.mark.parametrize("excess", HOSTILE)
def test_a_file_past_a_limit_is_refused_within_a_second_and_200_mib(user, excess):
    user.write("cluster.yaml", HOSTILE[excess]())
    # A child's peak starts from its parent's, so its parent is a fresh interpreter.
    measure = "import os, sys; _, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    measure += "print(os.waitstatus_to_exitcode(status), used.ru_utime, used.ru_maxrss)"
    done = user.run([sys.executable, "-c", measure, user.programs / "azkctl", "check"])
    status, seconds, peak_kib = map(float, done.stdout.splitlines()[-1].split())
    assert status == 1 and any(words in done.stdout + done.stderr for words in ("limit", "16 MiB"))
    assert seconds < 1 and peak_kib < 200 * 1024


def test_the_schema_takes_what_check_takes_and_describes_it(user):
    schema = json.loads(user.azkctl("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    pool = schema["properties"]["spec"]["properties"]["nodePools"]["items"]
    assert all(field["description"] for field in pool["properties"].values())

    good = [{"count": "3"}, {"count": None}, {"mode": "user"}, {"labels": {"tier": 1}}, {"spot": {}}, {"zones": ["1"]}]
    bad = [{"count": "two"}, {"count": -1}, {"mode": "Master"}, {"maxpod": 5}, {"zones": 1}, {"autoscale": {"min": 1}}]
    for change in good + bad:
        document = json.loads(json.dumps(AS_JSON))
        document["spec"]["nodePools"][1] |= change
        assert validator.is_valid(document) == (change in good), change
        user.azkctl("check", "-f", "-", stdin=json.dumps(document), expect=0 if change in good else 1)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_every_example_passes_the_schema(user, example):
    # kubectl is the YAML reader at hand.
    convert = ["kubectl", "patch", "--local", "--type=merge", "-p", "{}", "-o", "json", "-f"]
    for document in example.read_text().split("---\n"):
        converted = user.run([*convert, user.write("one.yaml", document)]).stdout
        jsonschema.validate(json.loads(converted), json.loads(user.azkctl("schema").stdout))


def test_sizes_finds_the_cheapest_that_holds_a_disk(user):
    user.write("cluster.yaml", CLEAN)
    sizes = answer(user, "sizes", "--cpu", "4", "--ephemeral", "128", "--zone", "1,2,3", "--arch", "x64")["sizes"]
    prices = [size["hourlyUsd"] for size in sizes if size["hourlyUsd"]]
    assert len(prices) > 10 and prices == sorted(prices)
    disk = f"{sizes[0]['name']}, zones: [1, 2, 3], osDisk: {{type: Ephemeral, sizeGiB: 128}}"
    assert answer(user, "check", "-f", "-", stdin=CLEAN.replace("Standard_D4s_v5", disk))["diagnostics"] == []


def test_a_wrong_look_up_says_what_was_meant(user):
    assert "'westeurope'" in user.azkctl("sizes", "-l", "westeurop", expect=1).stderr
    assert "takes a number" in user.azkctl("sizes", "--memory", "16Gi", expect=2).stderr
    assert "'pool-name'" in user.azkctl("explain", "poolname", expect=2).stderr


@pytest.mark.parametrize(
    ("line", "offers"),
    [("ch", "check"), ("catalog ''", "update"), ("check -o s", "sarif"), ("-f x check --li", "--live")]
    + [("explain pool-n", "pool-name"), ("check -f ''", "")],
)
def test_bash_completes_commands_flags_and_values(user, line, offers):
    script = user.azkctl("completion", "bash").stdout
    ask = f'COMP_WORDS=(azkctl {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _azkctl; echo "${{COMPREPLY[0]}}"'
    assert user.run(["bash"], stdin=script + ask).stdout.strip() == offers


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_the_same_table(user, shell):
    assert "'azkctl catalog update --location'" in user.azkctl("completion", shell).stdout


def test_a_removed_api_is_found_at_its_manifests_line(user):
    old = "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: old}}"
    user.write("extras/kubernetes/flow.yaml", f"{{apiVersion: v1, kind: Namespace, metadata: {{name: a}}}}\n---\n{old}")
    user.write("cluster.yaml", CLEAN)
    said = user.azkctl("check", expect=1).stdout
    assert "extras/kubernetes/flow.yaml:3:1: error: FlowSchema old cannot be applied" in said
    assert "help: write apiVersion: flowcontrol.apiserver.k8s.io/v1" in said and " | " not in said

    user.write("cluster.yaml", CLEAN + "  kubernetesVersion: '1.34'\n")
    assert "[removed-api]" in user.azkctl("plan", expect=1).stderr
    user.write("cluster.yaml", CLEAN + "  kubernetesVersion: '1.31'\n")
    user.azkctl("check")

    user.write("cluster.yaml", CLEAN + "  manifests: [missing]\n")
    assert "unread-manifests" in [each["rule"] for each in answer(user, "check")["diagnostics"]]


def test_two_clusters_cannot_share_a_container_for_backups(user):
    account = "/subscriptions/10ca1000-0000-4000-8000-000000000002/resourceGroups/a/providers/Microsoft.Storage"
    backup = f"backup: {{container: {account}/storageAccounts/vault/blobServices/default/containers/etcd}}"
    pools = "nodePools: [{name: work, vmSize: Standard_D4s_v5}]"
    spec = f"spec: {{location: eastus2, controlPlane: {{kubeadm: {{}}}}, {pools}, {backup}}}\n"
    user.write("cluster.yaml", "---\n".join(f"metadata: {{name: {name}}}\n{spec}" for name in ("one", "two")))
    assert "one uses this container too" in user.azkctl("check", expect=1).stdout
