"""Saved plans, and the outputs that the next job takes."""

import json
import shutil

import pytest
from conftest import ROOT
from networks import lay_hub
from test_identity import login

CLUSTER = "/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/shop"
POOLS = """{name: work, vmSize: Standard_D4ds_v5, count: %d},
    {name: auto, vmSize: Standard_D4ds_v5, autoscale: {min: 1, max: 5}}"""


def edit(user, path, change):
    """Changes a resource behind azkctl's back."""
    url = f"{user.subscription}{path}?api-version=2025-07-01"
    body = user.send("GET", url)[0]
    change(body)
    user.wait(user.send("PUT", url, body)[1])


def refusal(user, *flags, expect=1):
    before = len(user.writes())
    message = user.azkctl("apply", "--yes", "--plan", "saved.plan", *flags, expect=expect).stderr
    assert len(user.writes()) == before
    return message


@pytest.fixture
def planned(records):
    """A cluster, and a saved plan that takes a pool from 1 node to 3."""
    records.describe(pools=POOLS % 1)
    records.azkctl("apply", "--yes", "--infra-only")
    records.describe(pools=POOLS % 3)
    records.azkctl("plan", "--infra-only", "--out", "saved.plan")
    return records


def test_a_saved_plan_outlasts_comments_and_the_autoscaler_and_applies_once(planned):
    edit(planned, CLUSTER + "/agentPools/auto", lambda pool: pool["properties"].update(count=4))
    planned.write("cluster.yaml", "# Reviewed.\r\n" + (planned.home / "cluster.yaml").read_text())
    assert "--yes" in planned.azkctl("apply", "--plan", "saved.plan", expect=2).stderr
    planned.azkctl("apply", "--yes", "--plan", "saved.plan")
    assert planned.changes() == []
    assert "pool work: planned: update (properties.count); needed now: nothing" in refusal(planned)


def test_a_saved_plan_is_refused_once_the_cloud_has_moved(planned):
    edit(planned, CLUSTER, lambda cluster: cluster["tags"].update(by="portal"))
    message = refusal(planned)
    assert "saved.plan is stale: the cloud has changed" in message and "managedClusters/shop was changed" in message
    edit(planned, CLUSTER + "/agentPools/work", lambda pool: pool["properties"].update(count=2))
    assert "pool work: its update (properties.count) has different values now" in refusal(planned)


def test_a_saved_plan_is_refused_once_its_inputs_have_moved_and_holds_none_of_them(records):
    secret = "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {login: %s}}"
    records.describe(
        'tags: {note: hunter1}, controlPlane: {aks: {arm: {properties: {unheardOf: "${KEY}"}}}}, waive: [arm-body]'
    )
    records.write("prod.yaml", "spec: {manifests: [db.yaml]}")
    records.write("db.yaml", secret % "hunter2")
    records.azkctl("plan", "-f", "cluster.yaml", "-f", "prod.yaml", "--var", "KEY=hunter3", "--out", "saved.plan")
    assert "hunter" not in (records.home / "saved.plan").read_text()

    stale = "saved.plan is stale: the file has changed"
    assert "was made with --var KEY" in refusal(records, expect=2)
    assert stale in refusal(records, "--var", "KEY=other")
    assert stale in refusal(records, "--var", "KEY=hunter3", "-f", "cluster.yaml")
    records.write("db.yaml", secret % "other")
    assert stale in refusal(records, "--var", "KEY=hunter3")
    records.write("prod.yaml", "metadata: {name: other}")
    assert "is a plan for /subscriptions/" in refusal(records, "--var", "KEY=hunter3")


def test_only_a_plan_of_this_format_and_these_flags_is_taken(planned):
    assert "was not made with this --prune" in refusal(planned, "--prune", expect=2)
    planned.azkctl("apply", "--yes", "--plan", "", expect=2)
    text = (planned.home / "saved.plan").read_text()
    planned.write("saved.plan", json.dumps(json.loads(text) | {"format": 2}))
    assert "has format 2" in refusal(planned)
    planned.write("saved.plan", text[:-20])
    assert "is not a saved plan" in refusal(planned)
    assert "was left as it is" in planned.azkctl("plan", "--out", "cluster.yaml", expect=1).stderr

    planned.describe("network: {serviceCidr: 10.5.0.0/16}", POOLS % 1)
    assert "**refuse**" in planned.azkctl("plan", "--out", "refused.plan", "-o", "markdown", expect=1).stdout
    assert not (planned.home / "refused.plan").exists()


def outputs(user, **options):
    return json.loads(user.azkctl("outputs", "-o", "json", **options).stdout)["clusters"]


def addresses(user, group):
    path = f"/resourceGroups/{group}/providers/Microsoft.Network/publicIPAddresses?api-version=2024-03-01"
    return {each["name"]: each["properties"]["ipAddress"] for each in user.arm(path)}


@pytest.mark.parametrize(
    ("network", "group"),
    [
        ("outbound: {ips: 2}", "MC_shop_shop_eastus2"),
        ("outbound: {type: NatGateway, ips: 2}", "MC_shop_shop_eastus2"),
        ("outbound: {type: NatGateway, ips: 2}, subnets: [{name: nodes, cidr: 10.224.0.0/16}]", "shop"),
    ],
)
def test_outputs_give_the_addresses_that_traffic_leaves_from(records, network, group):
    records.describe(f"network: {{{network}}}")
    assert "does not exist" in records.azkctl("outputs", expect=1).stderr
    records.azkctl("apply", "--yes", "--infra-only")
    (cluster,) = outputs(records)
    assert len(cluster["egressAddresses"]) == 2
    assert cluster["egressAddresses"] == sorted(addresses(records, group).values())
    assert cluster["oidcIssuer"].startswith("https://eastus2.oic.") and cluster["notes"] == []


def test_a_self_managed_cluster_has_saved_plans_and_outputs_too(records):
    shutil.copytree(ROOT / "examples/self-managed", records.home, dirs_exist_ok=True)
    records.azkctl("plan", "--infra-only", "--out", "saved.plan")
    records.azkctl("apply", "--yes", "--plan", "saved.plan")
    (cluster,) = outputs(records)
    public = addresses(records, cluster["resourceGroup"])
    assert cluster["endpoint"] == public[cluster["name"] + "-api"]
    assert cluster["egressAddresses"] == [public[cluster["name"] + "-nat-1"]]
    identity = records.send("GET", cluster["identities"]["cluster"]["id"] + "?api-version=2023-01-31")[0]
    assert cluster["identities"]["cluster"]["clientId"] == identity["properties"]["clientId"]
    assert records.azkctl("outputs").stdout.startswith(f"name: {cluster['name']}\n")


def test_a_reader_gets_the_issuer_and_the_client_ids(records):
    keys = "identity: {cluster: Create, kubelet: Create}, workloadIdentities: [{name: web, namespace: store}%s]"
    records.describe(keys % "")
    records.azkctl("apply", "--yes", "--infra-only")
    records.describe(keys % ", {name: later}")
    (cluster,) = outputs(records, env=login(records, "reader"))
    assert cluster["workloadIdentities"]["later"] is None and "shop-later does not exist" in cluster["notes"][0]
    web = cluster["workloadIdentities"]["web"]
    for identity in (web, *cluster["identities"].values()):
        live = records.send("GET", identity["id"] + "?api-version=2023-01-31")[0]["properties"]
        assert (identity["clientId"], identity["principalId"]) == (live["clientId"], live["principalId"])
    trust = records.send("GET", web["id"] + "/federatedIdentityCredentials?api-version=2023-01-31")[0]["value"][0]
    assert trust["properties"]["issuer"] == cluster["oidcIssuer"]
    assert trust["properties"]["subject"] == f"system:serviceaccount:{web['namespace']}:{web['serviceAccount']}"


def test_a_readers_plan_holds_for_the_login_that_sees_kubernetes(cluster):
    config_map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default}}"
    cluster.write("extras/kubernetes/a.yaml", config_map % "first")
    plan = cluster.azkctl("plan", "--out", "saved.plan", "-o", "markdown", env=login(cluster, "reader")).stdout
    assert "**unknown** `ConfigMap default/first`" in plan
    cluster.azkctl("apply", "--yes", "--plan", "saved.plan")
    cluster.kubectl("get", "configmap", "first")

    cluster.write("extras/kubernetes/a.yaml", config_map % "second")
    cluster.azkctl("plan", "--prune", "--out", "saved.plan", env=login(cluster, "reader"))
    assert "ConfigMap default/first: planned: nothing; needed now: delete" in refusal(cluster)


def test_tenants_and_add_ons_have_outputs_of_their_own(records):
    records.write("more.yaml", "{metadata: {name: hub}, spec: {controlPlane: {aks: {keyVaultSecrets: {}}}}}")
    files = ["-f", ROOT / "examples/hosted/cluster.yaml", "-f", "more.yaml"]
    records.azkctl("plan", "--infra-only", "--out", "saved.plan", *files)
    records.azkctl("apply", "--yes", "--plan", "saved.plan")
    hub, *tenants = json.loads(records.azkctl("outputs", "-o", "json", *files).stdout)["clusters"]
    assert hub["addonIdentities"]["azureKeyvaultSecretsProvider"]["clientId"]
    assert [each["egressAddresses"] for each in tenants] == [
        list(addresses(records, name).values()) for name in ("red", "blue")
    ]


def test_the_baseline_applies_from_a_saved_plan_and_its_egress_is_the_firewalls(records):
    lay_hub(records)
    shutil.copytree(ROOT / "examples/baseline", records.home, dirs_exist_ok=True)
    for _ in ("creates", "finds nothing to do"):
        records.azkctl("plan", "--infra-only", "--out", "saved.plan", env=login(records, "reader"))
        records.azkctl("apply", "--yes", "--plan", "saved.plan")
    (cluster,) = outputs(records)
    assert cluster["egressAddresses"] is None and "your own routes" in cluster["notes"][0]
    assert "privatelink" in cluster["endpoint"]


@pytest.mark.parametrize("plane", ["aks: {}", "kubeadm: {count: 1}"])
def test_outputs_give_the_users_own_egress_address(records, plane):
    body = "{sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}}"
    entry = f"{{name: out, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01, body: {body}}}"
    network = "outbound: {type: LoadBalancer, addresses: [out]}"
    records.describe(f"controlPlane: {{private: true, {plane}}}, network: {{{network}}}, resources: [{entry}]")
    records.azkctl("apply", "--yes", "--infra-only")
    assert outputs(records)[0]["egressAddresses"] == [addresses(records, "shop")["out"]]
