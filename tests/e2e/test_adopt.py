"""`import aks` and `apply --adopt`, and handing a cluster on to Terraform."""

import json

import pytest
from networks import lay_network
from peers import Terraform, needs_peers, sign_in_az
from test_import import imported, planned

AKS = "api-version=2025-07-01"


def make_by_hand(user):
    """A cluster on a subnet of its own VNet, as someone else would have made it. Returns its path."""
    group = f"{user.subscription}/resourceGroups/old"
    vnet = f"{group}/providers/Microsoft.Network/virtualNetworks/net"
    cluster = f"{group}/providers/Microsoft.ContainerService/managedClusters/shop"
    subnets = [{"name": "nodes", "properties": {"addressPrefix": "10.8.0.0/20"}}]
    pool = {"vmSize": "Standard_D4ds_v5", "vnetSubnetID": f"{vnet}/subnets/nodes", "count": 2}
    pools = [
        pool | {"name": "system", "mode": "System"},
        pool | {"name": "batch", "mode": "User", "nodeLabels": {"a": "b"}},
    ]
    properties = {"dnsPrefix": "shop-dns", "agentPoolProfiles": pools, "disableLocalAccounts": False}
    properties |= {
        "networkProfile": {"networkPlugin": "kubenet"},
        "workloadAutoScalerProfile": {"keda": {"enabled": True}},
    }
    for url, body in {
        f"{group}?api-version=2024-11-01": {},
        f"{vnet}?api-version=2024-03-01": {
            "properties": {"addressSpace": {"addressPrefixes": ["10.8.0.0/16"]}, "subnets": subnets}
        },
        f"{cluster}?{AKS}": {"identity": {"type": "SystemAssigned"}, "tags": {"team": "web"}, "properties": properties},
    }.items():
        user.wait(user.send("PUT", url, {"location": "eastus2"} | body)[1])
    return cluster


def without_tags(value):
    return json.loads(
        json.dumps(value), object_hook=lambda each: {k: v for k, v in each.items() if k.lower() not in ("tags", "etag")}
    )


def adopt(user, cluster, *file):
    """Nothing but tags may change, and nothing may be left to do."""
    before, sent = user.send("GET", f"{cluster}?{AKS}")[0], len(user.writes())
    assert "--adopt" in user.azkctl("apply", "--yes", *file, expect=1).stdout
    user.azkctl("apply", "--adopt", "--yes", *file)
    assert all(cluster.lower() in request["url"].lower() for request in user.writes()[sent:])
    assert without_tags(user.send("GET", f"{cluster}?{AKS}")[0]) == without_tags(before)
    user.azkctl("plan", "--exit-code", *file)


def describe_old(user, subnets="", count=2):
    """The same cluster with its network written as new, as a file from Terraform has it."""
    network = f"{{vnet: {{name: net, cidr: 10.8.0.0/16}}, subnets: [{{name: nodes, cidr: 10.8.0.0/20}}, {subnets}]}}"
    user.describe(
        f"resourceGroup: old, network: {network}",
        f"{{name: batch, vmSize: Standard_D4ds_v5, count: {count}, labels: {{a: b}}}}",
    )


def test_a_live_cluster_is_imported_without_defaults_and_adopted(records):
    cluster = make_by_hand(records)
    text, findings = imported(records, "aks", "old/shop")
    assert findings == [] and not records.writes()[3:]
    assert all(
        part in text for part in ("existing: true", "plugin: Kubenet", "dnsPrefix: shop-dns", "keda:", "team: web")
    )
    assert not any(part in text for part in ("osDisk", "maxPods", "maxSurge", "mode:", "Cidr", "osSku", "subscription"))
    adopt(records, cluster)
    assert imported(records, "aks", "old/shop")[0].partition("\n")[2] == text.partition("\n")[2]


def test_an_adopted_clusters_network_and_group_stay_unowned(records):
    cluster = make_by_hand(records)
    describe_old(records, count=5)
    refused = records.azkctl("apply", "--adopt", "--yes", expect=1)
    assert "].count: 2 -> 5" in refused.stdout and not records.writes()[3:]

    describe_old(records)
    adopt(records, cluster)
    describe_old(records, subnets="{name: more, cidr: 10.8.16.0/20}")
    assert "existing: true" in records.azkctl("plan", expect=1).stderr
    describe_old(records, count=3)
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("destroy", "--yes")
    assert sorted(each.rsplit("/", 1)[1] for each in records.everything() if "/resourceGroups/" in each) == [
        "net",
        "old",
    ]


@pytest.mark.parametrize(("name", "status"), [("old/none", 1), ("shop", 2)])
def test_importing_what_is_no_cluster_says_so(records, name, status):
    assert name.rpartition("/")[2] in records.azkctl("import", "aks", name, expect=status).stderr


def test_import_blocks_name_the_live_resources_of_a_settled_cluster(records):
    records.describe("network: {subnets: [{name: a, cidr: 10.224.0.0/20}]}")
    assert "apply" in records.azkctl("export", "terraform", "--import-blocks", "--out", "out", expect=1).stderr
    before = set(records.everything())
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("export", "terraform", "--import-blocks", "--out", "out")
    ids = {
        json.loads(line.partition("=")[2]).lower()
        for line in (records.home / "out" / "imports.tf").read_text().splitlines()
        if "id =" in line
    }
    assert {each.lower() for each in set(records.everything()) - before if "/MC_" not in each} == {
        each for each in ids if not each.endswith("/subnets/a")
    }


@needs_peers
def test_real_terraform_builds_an_export_which_is_then_adopted(records, shared):
    file = ["-f", shared / "scenarios" / "002-windows-spot" / "cluster.yaml"]
    expected = planned(records, *file)
    records.azkctl("export", "terraform", *file, "--out", "out")
    terraform = Terraform(records, "out")
    terraform("plan", "-out=saved")
    imported(records, "terraform", "-", stdin=terraform("show", "-json", "saved"))
    assert planned(records) == expected

    terraform("apply", "saved")
    terraform("plan", "-detailed-exitcode")
    text, findings = imported(records, "terraform", "-", stdin=terraform("show", "-json"))
    assert "FILL_IN" not in text and findings == []
    adopt(records, next(each for each in expected if each.endswith("/managedClusters/aks-win")), *file)
    # The state has the OIDC issuer that AKS has turned on, so the imported file writes it, and the record must say so.
    assert [list(fields) for fields in planned(records).values()] == [["tags.azkctl-record"]]
    records.forget_requests()


@pytest.mark.parametrize("scenario", ["002-windows-spot", "000-flex", "004-konvoy"])
@needs_peers
def test_real_terraform_takes_a_cluster_over_and_replaces_nothing(records, shared, scenario):
    file = ["-f", shared / "scenarios" / scenario / "cluster.yaml"]
    if scenario == "004-konvoy":
        lay_network(records, file[1].parent)
    records.azkctl("apply", "--yes", "--infra-only", *file)
    records.azkctl("export", "terraform", "--import-blocks", *file, "--out", "out")
    terraform = Terraform(records, "out")
    shown = terraform("plan", "-out=saved")
    changes = [each["change"] for each in json.loads(terraform("show", "-json", "saved"))["resource_changes"]]
    assert all("importing" in change and change["actions"] in (["no-op"], ["update"]) for change in changes), shown
    records.forget_requests()


@needs_peers
def test_a_cluster_that_real_az_made_is_imported_and_adopted(records):
    az = sign_in_az(records)
    az("group", "create", "--location", "eastus", "--name", "rg")
    made = json.loads(
        az("aks", "create", "--resource-group", "rg", "--name", "aks", "--node-count", "2", "--generate-ssh-keys")
    )
    for name, size, label in (("nodepool2", "Standard_DS2_v2", "small"), ("nodepool3", "Standard_DS5_v2", "large")):
        pool = ["--name", name, "--node-count", "3", "--node-vm-size", size, "--labels", f"vmsize={label}"]
        az("aks", "nodepool", "add", "--resource-group", "rg", "--cluster-name", "aks", *pool)
    records.forget_requests()
    text, findings = imported(records, "aks", "rg/aks")
    assert findings == [] and text.count("vmSize") == 3 and "vmsize: large" in text
    adopt(records, made["id"])


def test_the_import_of_a_cluster_behind_our_gateway_keeps_its_addresses_and_lists_only_the_written_ranges(records):
    network = "network: {vnet: {}, outbound: {type: NatGateway, ips: 2}}"
    records.describe(f"controlPlane: {{authorizedRanges: [20.50.1.0/24]}}, {network}")
    records.azkctl("apply", "--yes", "--infra-only")
    text = records.azkctl("import", "aks", "shop/shop").stdout
    records.write("cluster.yaml", text)
    assert "/32" not in text and records.changes("--infra-only") == []
