"""`check` and `fit` of a live cluster that has no file, and the saved output of `az aks show`."""

import json

import pytest
from peers import needs_peers, sign_in_az
from test_identity import login
from test_outages import deploy, pool, verdicts, workload

GUEST = "10ca1000-0000-4000-8000-00000000000a"
GROUP = "/subscriptions/11111111-1111-1111-1111-111111111111/resourcegroups/shop"
PROFILE = {"type": "VirtualMachineScaleSets", "osType": "Linux", "osSku": "Ubuntu", "vnetSubnetId": None, "maxPods": 30}
SHOWN = {
    "id": f"{GROUP}/providers/Microsoft.ContainerService/managedClusters/shop",
    "name": "shop",
    "resourceGroup": "shop",
    "location": "eastus2",
    "kubernetesVersion": "1.35",
    "currentKubernetesVersion": "1.35.1",
    "dnsPrefix": "shop",
    "enableRbac": True,
    "aadProfile": None,
    "sku": {"name": "Base", "tier": "Standard"},
    "identity": {"type": "SystemAssigned", "userAssignedIdentities": None},
    "autoScalerProfile": {"scanInterval": "30s"},
    "apiServerAccessProfile": {"authorizedIpRanges": ["203.0.113.0/24"]},
    "networkProfile": {"networkPlugin": "kubenet", "serviceCidr": "10.9.0.0/16", "dnsServiceIp": "10.9.0.53"},
    "agentPoolProfiles": [
        PROFILE | {"name": "old", "mode": "User", "vmSize": "Standard_DS2_v2", "count": 1, "enableFips": True},
        PROFILE | {"name": "system", "mode": "System", "vmSize": "Standard_D4ds_v5", "count": 2, "osDiskSizeGb": 77},
    ],
}


def findings(user, *arguments, **options):
    answer = json.loads(user.azkctl("check", "--aks", *arguments, "-o", "json", **options).stdout)
    return {each["rule"]: each for each in answer["diagnostics"]}


def test_a_saved_output_is_checked_in_azures_words(user):
    (user.home / "aks.json").write_text(json.dumps(SHOWN, indent=2), encoding="utf-16")
    found = findings(user, "aks.json")
    assert {"retiring-size", "kubenet-retirement"} <= found.keys() and "reimage-any-hour" not in found
    assert "2028-05-01" in found["retiring-size"]["message"]
    assert found["retiring-size"]["path"] == "shop/agentPools/old.properties.vmSize"
    assert found["kubenet-retirement"]["help"] == 'use networkPlugin = "azure" with networkPluginMode = "overlay"'


def test_a_saved_output_is_imported_with_azures_names(user):
    done = user.azkctl("import", "aks", "-", stdin=json.dumps([SHOWN]))
    for line in ("sizeGiB: 77", "fips: true", "scanInterval: 30s", "dnsServiceIP: 10.9.0.53", "- 203.0.113.0/24"):
        assert line in done.stdout
    assert "arm:" not in done.stdout and done.stderr.count("not-imported") == 1
    user.azkctl("check", "-f", "-", stdin=done.stdout)


def test_a_pool_that_azkctl_cannot_build_is_only_not_checked(user):
    pools = [SHOWN["agentPoolProfiles"][0], {"name": "vms", "mode": "System", "type": "VirtualMachines"}]
    found = findings(user, "-", stdin=json.dumps(SHOWN | {"agentPoolProfiles": pools}))
    assert "VirtualMachines" in found["unknown-value"]["message"] and "retiring-size" in found


def test_a_stopped_cluster_shows_no_nodes_and_that_is_no_finding(user):
    stopped = {"powerState": {"code": "Stopped"}, "agentPoolProfiles": [SHOWN["agentPoolProfiles"][1] | {"count": 0}]}
    found = findings(user, "-", stdin=json.dumps(SHOWN | stopped), expect=0)
    assert "stopped" in found["unknown-value"]["message"] and "single-system-node" not in found


@pytest.mark.parametrize("text", ["", "Name  Location\nshop  eastus2\n", "[]", '{"id": "/subscriptions/1"}', "[1]"])
def test_other_output_is_refused_with_the_command_to_run(user, text):
    assert "az aks show -g" in user.azkctl("check", "--aks", "-", stdin=text, expect=1).stderr


def test_a_reader_of_the_cluster_learns_what_retires_and_whether_an_upgrade_would_pass(running):
    user = running
    roles = "".join(
        f"{{principal: {GUEST}, role: {role}, scope: Cluster}}, "
        for role in ("Reader", "Azure Kubernetes Service Cluster User Role")
    )
    user.describe(f"roleAssignments: [{roles}]", pool().replace("D4ds_v5", "D4s_v3"))
    user.azkctl("apply", "--yes")
    deploy(user, workload("stuck", unavailable=0))
    (user.home / "cluster.yaml").unlink()
    written, guest = len(user.writes()), {"env": login(user, "guest")}

    assert findings(user, "shop/shop", **guest).keys() == {"retiring-size", "reimage-any-hour"}
    assert "unread-fact" in findings(user, "shop/shop", "--live", **guest)
    assert "unread-fact" not in findings(user, "shop/shop", "--live", env=login(user, "reader"))
    upgrade = ("fit", "--aks", "shop/shop", "--live", "--upgrade")
    assert verdicts(user.azkctl(*upgrade, "-o", "json", expect=1, **guest))["stuck"] == "stuck"
    assert "Cluster User Role" in user.azkctl(*upgrade, expect=1, env=login(user, "reader")).stderr
    assert "has no AKS cluster shpo" in user.azkctl("check", "--aks", "shop/shpo", expect=1).stderr
    assert len(user.writes()) == written


@needs_peers
def test_what_real_az_prints_imports_as_the_cluster_does(records):
    keys = "maxPods: 50, osDisk: {sizeGiB: 77}, fips: true, autoscale: {min: 1, max: 3}, sysctls: {vm.swappiness: 10}"
    records.describe("controlPlane: {authorizedRanges: [203.0.113.0/24]}", pool(keys))
    records.azkctl("apply", "--yes", "--infra-only")
    records.write("aks.json", sign_in_az(records)("aks", "show", "-g", "shop", "-n", "shop"))
    records.forget_requests()  # az uses API versions that the specs lack.
    saved, live = (records.azkctl("import", "aks", each).stdout for each in ("aks.json", "shop/shop"))
    assert [line for line in saved.splitlines() if "subscription:" not in line] == live.splitlines()
