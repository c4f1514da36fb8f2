"""A cluster in a spoke, and `resources`: through the built programs, and out to other tools and back."""

import json
import shutil

from conftest import ROOT, soak_only
from networks import HUB, lay_hub, without_etags
from peers import Terraform, needs_peers
from proxy import proxy
from test_import import imported, planned

HUB_VNET = f"{HUB['group']}/providers/Microsoft.Network/virtualNetworks/hub"
NETWORK = f"""network: {{plugin: Azure, vnet: {{cidr: 10.240.0.0/16, dnsServers: [10.200.0.4]}},
  subnets: [{{name: nodes, cidr: 10.240.0.0/24, securityGroup: guard}}, {{name: pods, cidr: 10.240.16.0/20}}],
  peerings: [{{name: hub, vnet: {HUB_VNET}}}], outbound: {{addresses: [out]}}}}"""
ENTRIES = """resources: [
  {name: guard, type: Microsoft.Network/networkSecurityGroups, apiVersion: 2024-03-01},
  {name: out, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01,
   body: {sku: {name: Standard}, properties: {publicIPAllocationMethod: Static, idleTimeoutInMinutes: 10}}},
  {name: card, type: Microsoft.Network/networkInterfaces, apiVersion: 2024-03-01, body: {tags: {note: '$${x} "q"'},
   properties: {ipConfigurations: [{name: a, properties: {subnet: {id: $id(VNet/nodes)}}}]}}}]"""
LOCK = "{name: keep, type: Microsoft.Authorization/locks, apiVersion: 2020-05-01, parent: Cluster}"


def describe_spoke(user, entries=ENTRIES):
    pools = "nodePools: [{name: system, vmSize: Standard_D4ds_v5, count: 2, podSubnet: pods}]"
    user.write(
        "cluster.yaml", f"metadata: {{name: shop}}\nspec: {{location: eastus2, {pools}, {NETWORK}, {entries}}}\n"
    )


def test_the_baseline_applies_and_leaves_the_hub_as_it_was(records):
    urls = lay_hub(records)

    def hub():
        return without_etags([records.send("GET", url)[0] for url in urls])

    before = hub()
    shutil.copytree(ROOT / "examples" / "baseline", records.home, dirs_exist_ok=True)
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("plan", "--exit-code", "--infra-only")
    assert hub() != before
    assert "corpimages" in records.azkctl("import", "aks", "orders/orders").stdout
    records.azkctl("destroy", "--yes")
    assert hub() == before and records.everything() == []


@soak_only
def test_the_baseline_is_finished_from_inside_its_network(start_cloud):
    user = start_cloud()
    lay_hub(user)
    shutil.copytree(ROOT / "examples" / "baseline", user.home, dirs_exist_ok=True)
    with proxy() as (env, _):
        assert "ServiceAccount orders/web: created" in user.azkctl("apply", "--yes", env=env).stderr
        assert user.changes(env=env) == []
        user.azkctl("destroy", "--yes", env=env)
    assert user.everything() == []


def test_a_spoke_comes_back_from_terraform_and_from_azure(records):
    lay_hub(records)
    describe_spoke(records)
    before = planned(records)
    assert "azkctl knows no" not in records.azkctl("export", "terraform", "--out", ".").stderr
    text, findings = imported(records, "terraform", ".")
    assert planned(records) == before and findings == []
    assert "$id(VNet/nodes)" in text and "podSubnet: pods" in text

    records.azkctl("apply", "--yes", "--infra-only")
    text, findings = imported(records, "aks", "shop/shop")
    assert records.changes("--infra-only") == [] and "arm:" not in text
    assert sorted(message.split()[0] for _, _, message in findings) == ["card", "guard", "out"]


def test_a_template_puts_each_entry_and_the_hubs_side_in_its_scope(user):
    describe_spoke(user, f"{ENTRIES[:-1]}, {LOCK}]")
    user.azkctl("export", "arm", "--out", "out")
    resources = json.loads((user.home / "out" / "template.json").read_text())["resources"]
    (lock,) = (each for each in resources if each["name"] == "keep")
    assert (lock["scope"], lock["apiVersion"]) == ("Microsoft.ContainerService/managedClusters/shop", "2020-05-01")
    (nested,) = (each for each in resources if each.get("resourceGroup") == "hub")
    assert nested["subscriptionId"] in HUB_VNET
    assert nested["properties"]["template"]["resources"][0]["name"].startswith("hub/shop-vnet-")
    assert "azkctl-" not in json.dumps(resources)


@needs_peers
def test_real_terraform_accepts_the_baseline_on_a_network_that_is_there(user):
    text = (ROOT / "examples" / "baseline" / "cluster.yaml").read_text().partition("  resources:")[0]
    for key, kind in (("routeTable", "routeTables"), ("securityGroup", "networkSecurityGroups")):
        text = text.replace(f"{key}: ", f"{key}: {HUB['group']}/providers/Microsoft.Network/{kind}/")
    user.write("cluster.yaml", text)
    user.azkctl("export", "terraform", "--out", "out")
    assert json.loads(Terraform(user, "out")("validate", "-json"))["diagnostics"] == []
