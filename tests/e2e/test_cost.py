"""`check`, `plan` and `fit` reckon one cost, each from what it knows: the file, the plan's steps and the nodes."""

import pytest
from conftest import ROOT, answer

ADDRESS = "{name: front, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01}"
MANAGED = "{name: work, vmSize: Standard_D8s_v5, count: 2}"
CLUSTERS = {
    "load balancer": ("controlPlane: {aks: {tier: Standard}}, network: {outbound: {ips: 3}}", MANAGED),
    "managed gateway": ("network: {outbound: {type: NatGateway, ips: 2}}", "{name: nvme, vmSize: Standard_D4ds_v6}"),
    "own gateway": ("network: {vnet: {}, outbound: {type: NatGateway, ips: 2}}", ""),
    "own address": (f"network: {{outbound: {{addresses: [front]}}}}, resources: [{ADDRESS}]", ""),
    "kubeadm": ("controlPlane: {kubeadm: {}}", "{name: work, vmSize: Standard_D4s_v5, imageDisk: {sizeGiB: 200}}"),
    "kubeadm with a bastion": (
        "controlPlane: {private: true, kubeadm: {compute: AvailabilitySet}}, network: {outbound: {type: LoadBalancer}},"
        "bastion: {allowedRanges: [20.50.1.0/24]}, ssh: {publicKeyFile: key.pub}",
        "{name: work, vmSize: Standard_D4ds_v6, compute: Uniform, osDisk: {type: Ephemeral}}",
    ),
}


def expect_plans_to_agree(user):
    whole = answer(user, "check")["cost"]["monthlyUsd"]
    assert answer(user, "plan", "--infra-only")["cost"]["changeMonthlyUsd"] == pytest.approx(whole, abs=0.011)
    user.azkctl("apply", "--yes", "--infra-only")
    cost = answer(user, "plan", "--infra-only")["cost"]
    assert cost["beforeMonthlyUsd"] == pytest.approx(whole, abs=0.011)
    assert cost["changeMonthlyUsd"] == {"min": 0, "max": 0}
    return whole


@pytest.mark.parametrize("kind", CLUSTERS)
def test_check_plan_and_fit_agree(records, kind):
    records.run(["ssh-keygen", "-q", "-t", "rsa", "-N", "", "-f", "key"])
    records.describe(*CLUSTERS[kind])
    records.write("none.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
    whole = expect_plans_to_agree(records)
    assert answer(records, "fit", "none.yaml")["cost"]["monthlyUsd"] == pytest.approx(whole["min"], abs=0.011)


def test_check_and_plan_agree_on_tenants(records):
    records.write("cluster.yaml", (ROOT / "examples" / "hosted" / "cluster.yaml").read_text())
    expect_plans_to_agree(records)


def test_plan_shows_what_fewer_addresses_save(records):
    records.describe("network: {vnet: {}, outbound: {type: NatGateway, ips: 3}}")
    records.azkctl("apply", "--yes", "--infra-only")
    records.describe("network: {vnet: {}, outbound: {type: NatGateway, ips: 1}}")
    assert answer(records, "plan", "--infra-only")["cost"]["changeMonthlyUsd"] == {"min": -7.3, "max": -7.3}
