"""`export`, and the way back."""

import json
import re
import shutil
import sys

import pytest
from conftest import ROOT, UNSPECIFIED
from networks import lay_corporate_network
from peers import Terraform, needs_peers
from test_import import imported, planned

EXAMPLES = sorted(ROOT.glob("examples/*/cluster.yaml"))
AWKWARD = {"a b": '${x} $${y} %{z} "q" \\', "größe": "[concat('a')]", "for": "FILL_IN", "n": "1.10"}
AS_WRITTEN = json.dumps(AWKWARD, ensure_ascii=False).replace("${", "$${")
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl test\n"
PATCH = {
    "aadProfile": {"managed": True, "enableAzureRBAC": True},
    "apiServerAccessProfile": {"disableRunCommand": True},
    "autoScalerProfile": {"expander": "least-waste", "max-empty-bulk-delete": "5"},
    "addonProfiles": {"azureKeyvaultSecretsProvider": {"enabled": True}},
    "ingressProfile": {"webAppRouting": {"enabled": True}},
    "storageProfile": {"fileCSIDriver": {"enabled": False}},
}
ELABORATE = f"""tags: {AS_WRITTEN}, ssh: {{user: ops, publicKeyFile: ssh.pub}},
  controlPlane: {{aks: {{tier: Standard, upgradeChannel: NodeImage, arm: {{properties: {json.dumps(PATCH)}}}}}}},
  network: {{subnets: [{{name: a, cidr: 10.224.0.0/20}}, {{name: b, cidr: 10.224.16.0/20}}],
            outbound: {{type: NatGateway, ips: 2}}}},
  roleAssignments: [{{identity: Kubelet, role: Reader, scope: ResourceGroup}}]"""
ELABORATE_POOL = """{name: gpu, vmSize: Standard_D4ds_v5, count: 0, zones: [1, 3], taints: ["a=b:NoExecute"],
  spot: {maxPrice: 0.25}, arm: {properties: {kubeletConfig: {podMaxPids: 900}, tags: {own: x}}}}"""


def named_keys(table=None):
    """Azure's field and azurerm's argument for each key of the cluster or the pool."""
    for section in (ROOT / "docs/reference/azure-names.md").read_text().split("## A ")[1:]:
        if table in (None, section.split()[0]):
            yield from re.findall(r"^\| `.*` \| `(.*)` \| (?:`(.*)`|none) \|$", section, re.M)


def export_all(user, tool, files):
    """Returns the folders that hold an export."""
    user.write("ssh.pub", KEY)
    user.describe(ELABORATE, ELABORATE_POOL)
    for number, file in enumerate([*files, user.home / "cluster.yaml"]):
        said = user.azkctl("export", tool, "-f", file, "--out", f"out/{number}").stderr
        left_out = set(re.findall(r"(\S+) of the .* azkctl knows no|(The .*) azkctl knows no", said))
        fields = {re.sub(r"agentPoolProfiles\.\w+\.", "", "".join(each)) for each in left_out}
        assert fields <= {field for field, argument in named_keys() if not argument}, file
    return sorted({path.parent for path in (user.home / "out").rglob("*.*")})


def all_files(shared):
    return [*EXAMPLES, *sorted(shared.glob("scenarios/*/cluster.yaml"))]


def without_deployment_scopes(value):
    """A nested deployment's group is a key of the template language, which the API's specs do not describe."""
    if isinstance(value, dict) and value.get("type") == "Microsoft.Resources/deployments":
        return {key: item for key, item in value.items() if key not in ("resourceGroup", "subscriptionId")}
    return value


def test_every_template_fits_azures_specs_and_depends_only_on_its_own(user, shared):
    requests = []
    files = all_files(shared)
    folders = export_all(user, "arm", files)
    assert len(folders) > len(files)
    for folder in folders:
        text = (folder / "template.json").read_text()
        template = json.loads(text, object_hook=without_deployment_scopes)
        assert "azkctl-owner" not in text and "{subscription}" not in text
        made = set()
        for resource in template["resources"]:
            assert set(resource.get("dependsOn", [])) <= made
            names = ", ".join(f"'{name}'" for name in resource["name"].split("/"))
            made |= {resource["name"], f"[resourceId('{resource['type']}', {names})]"}
        template["resources"] = [
            each for each in template["resources"] if not UNSPECIFIED.search(f"/providers/{each['type']}/")
        ]
        url = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Resources/deployments/d?api-version=2024-11-01"
        requests.append(
            {"method": "PUT", "url": url, "body": {"properties": {"mode": "Incremental", "template": template}}}
        )
    user.run(
        [sys.executable, shared / "azure" / "check-arm-body", "--log", "-"], stdin="\n".join(map(json.dumps, requests))
    )


def test_the_bodies_that_the_specs_lack_fit_azures_types(user):
    versions = dict(row.split(",")[:2] for row in (ROOT / "data/arm_resources.csv").read_text().splitlines())
    user.azkctl("export", "arm", "-f", ROOT / "examples/hardened/cluster.yaml", "--out", "out")
    entries = [
        {"name": f"e{number}", "type": each["type"], "apiVersion": versions[each["type"]], "body": body}
        for number, each in enumerate(json.loads((user.home / "out/template.json").read_text())["resources"])
        if UNSPECIFIED.search(f"/providers/{each['type']}/") and each["type"] in versions and "properties" in each
        if (body := {"properties": each["properties"]})
    ]
    assert len(entries) >= 7
    user.describe(f"resources: {json.dumps(entries)}")
    user.azkctl("check")


def test_a_secret_becomes_an_input_and_text_stays_text(user):
    windows = {"windowsProfile": {"adminPassword": "hunter2-Hunter2!", "adminUsername": "ops"}}
    user.describe(f"tags: {AS_WRITTEN}, controlPlane: {{aks: {{arm: {{properties: {json.dumps(windows)}}}}}}}")
    for tool in ("terraform", "arm"):
        user.azkctl("export", tool, "--out", "out")
    files = {path.name: path.read_text() for path in (user.home / "out").iterdir()}
    assert "hunter2" not in str(files) and "sensitive   = true" in files["variables.tf"]
    template = json.loads(files["template.json"])
    assert [parameter["type"] for parameter in template["parameters"].values()] == ["securestring"]
    assert template["resources"][0]["tags"] == AWKWARD | {"größe": "[[concat('a')]"}


def test_an_export_says_what_it_lacks_and_replaces_no_edit(user):
    user.describe("controlPlane: {kubeadm: {}}, addons: [{name: traefik}]")
    said = user.azkctl("export", "terraform", "--out", "out").stderr
    assert "bootstrap is not included" in said and "(traefik)" in said
    edited = user.write("out/main.tf", "# mine")
    assert "--force" in user.azkctl("export", "terraform", "--out", "out", expect=1).stderr
    assert edited.read_text() == "# mine"


@pytest.mark.parametrize(
    "name",
    ["elaborate", "minimal", "labelled-pools", "private-egress", "windows-spot", "zonal-cilium", "existing-network"],
)
def test_export_then_import_gives_the_same_plan(records, name):
    records.write("ssh.pub", KEY)
    records.describe(ELABORATE, ELABORATE_POOL)
    if name != "elaborate":
        shutil.copytree(ROOT / "examples" / name, records.home, dirs_exist_ok=True)
    if name == "existing-network":
        lay_corporate_network(records)
    before = planned(records)
    records.azkctl("export", "terraform", "--out", ".")
    _, findings = imported(records, "terraform", ".")
    assert planned(records) == before and findings == []


def test_an_export_writes_the_defaults_whose_lack_would_replace_a_pool(user):
    user.describe("", "{name: work, vmSize: Standard_D4ds_v5, spot: {}, drainTimeoutMinutes: 30}")
    user.azkctl("export", "terraform", "--out", "out")
    text = " ".join(word for file in (user.home / "out").glob("*.tf") for word in file.read_text().split())
    assert 'eviction_policy = "Delete"' in text and "drain_timeout_in_minutes = 30" in text


def test_a_hardened_cluster_comes_back_from_azure_with_all_its_keys(records):
    shutil.copytree(ROOT / "examples" / "hardened", records.home, dirs_exist_ok=True)
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("plan", "--exit-code", "--infra-only")
    entries = (records.home / "cluster.yaml").read_text().partition("  resources:")[2]
    text = records.azkctl("import", "aks", "ledger/ledger").stdout
    assert "arm:" not in text
    records.write("cluster.yaml", f"{text}  resources:{entries}")
    assert records.changes("--infra-only", "--prune") == []


def test_a_hardened_cluster_comes_back_from_terraform_with_what_azurerm_can_say(user):
    logs = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/g/providers/Microsoft."
    text = (ROOT / "examples/hardened/cluster.yaml").read_text().partition("  resources:")[0]
    text = text.replace("workspace: logs", f"workspace: {logs}OperationalInsights/workspaces/logs")
    text = text.replace("workspace: metrics", f"workspace: {logs}Monitor/accounts/metrics")
    user.write("cluster.yaml", re.sub(r" *(gatewayApi|trustedLaunch):.*\n", "", text))
    user.azkctl("export", "arm", "--out", "before")
    user.azkctl("export", "terraform", "--out", "out")
    user.write("cluster.yaml", user.azkctl("import", "terraform", "out").stdout)
    user.azkctl("export", "arm", "--out", "after")
    before, after = (json.loads((user.home / name / "template.json").read_text()) for name in ("before", "after"))
    assert after == before


@needs_peers
def test_real_terraform_accepts_every_export(user, shared):
    folders = export_all(user, "terraform", all_files(shared))
    # The peers have no azapi provider.
    folders = [folder for folder in folders if "azapi" not in (folder / "versions.tf").read_text()]
    calls = [
        f'module "m{number}" {{\n  source = "./{folder.relative_to(user.home / "out")}"\n'
        for number, folder in enumerate(folders)
    ]
    keys = [
        f"  ssh_public_key = {json.dumps(KEY)}\n" if (folder / "variables.tf").exists() else "" for folder in folders
    ]
    user.write("out/all.tf", "".join(f"{call}{key}}}\n" for call, key in zip(calls, keys, strict=True)))
    terraform = Terraform(user, "out")
    assert json.loads(terraform("validate", "-json"))["diagnostics"] == []
    terraform("fmt", "-check", "-diff", *folders)


@needs_peers
def test_real_terraform_builds_each_kind_of_machine_and_then_replaces_nothing(records):
    records.run(["ssh-keygen", "-q", "-t", "rsa", "-N", "", "-f", "key"])
    kinds = ("Flex", "Uniform", "AvailabilitySet")
    pools = [
        f"{{name: p{n}, vmSize: Standard_D2ds_v5, count: 1, compute: {kind}, imageDisk: {{}}}}"
        for n, kind in enumerate(kinds)
    ]
    plane = "controlPlane: {kubeadm: {count: 1}, authorizedRanges: [203.0.113.0/24]}"
    access = "ssh: {publicKeyFile: key.pub}, bastion: {allowedRanges: [203.0.113.0/24]}"
    records.describe(f"{plane}, {access}, network: {{outbound: {{type: LoadBalancer}}}}", ", ".join(pools))
    # The list of resources has no roles or subnets, and an export has no account for backups.
    expected = {
        each.lower() for each in planned(records) if not re.search("/(roleAssignments|subnets|storageAccounts)/", each)
    }
    records.azkctl("export", "terraform", "--out", "out")
    terraform = Terraform(records, "out")
    terraform("apply", "-auto-approve", "-parallelism=30")
    records.forget_requests()
    assert expected <= {each.lower() for each in records.everything()}
    # The provider sends empty capabilities, and would take them back when the local cloud returns them.
    assert re.search("No changes|Plan: 0 to add, .* 0 to destroy", terraform("plan"))
    records.forget_requests()


def table_rows(table):
    """The words of each row for the cluster or the pool."""
    for section in (ROOT / "src" / "convert" / "azurerm_aks.txt").read_text().split("\n[")[1:]:
        names, _, rows = section.partition("]")
        if table in names.split():
            yield from (
                words
                for row in rows.splitlines()
                if (words := row.split()) and words[0] != "-" and words[1] not in "-!"
            )


def test_each_argument_goes_to_a_property_that_azure_has(user, shared):
    samples = {"number": 1, "list": [], "ids": [], "map": {}, "keys": {}, "text": "x", "spelled": "x"}
    url = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c"
    requests = []
    for table, below in (("cluster", ""), ("pool", "/agentPools/p")):
        for _, pointer, form, *_ in table_rows(table):
            body = samples.get(form, True)
            for key in reversed((pointer[1:] if pointer[0] == "/" else f"properties/{pointer}").split("/")):
                body = [body] if key == "0" else {key: body}
            requests.append(json.dumps({"method": "PUT", "url": f"{url}{below}?api-version=2026-05-01", "body": body}))
    assert requests, "no row of azurerm_aks.txt was read"
    allowed = [f"--allow={kind}" for kind in ("bad-enum", "constraint", "missing-required", "bad-parameter")]
    user.run([sys.executable, shared / "azure" / "check-arm-body", *allowed, "--log", "-"], stdin="\n".join(requests))


@needs_peers
def test_the_real_provider_has_each_argument_that_is_written(user):
    user.describe()
    user.azkctl("export", "terraform", "--out", "out")
    (provider,) = json.loads(Terraform(user, "out")("providers", "schema", "-json"))["provider_schemas"].values()
    for table, kind in (("cluster", "azurerm_kubernetes_cluster"), ("pool", "azurerm_kubernetes_cluster_node_pool")):
        arguments = [words[0] for words in table_rows(table) if "old" not in words]
        of_keys = [argument for _, argument in named_keys(table) if argument]
        assert arguments and of_keys, f"no argument of the {table} was read"
        for argument in arguments + of_keys:
            block = provider["resource_schemas"][kind]["block"]
            for name in argument.split("."):
                assert name in block.get("attributes", {}) | block.get("block_types", {}), argument
                block = block.get("block_types", {}).get(name, {}).get("block")
