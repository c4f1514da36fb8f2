"""Whole clusters, from the file to kubectl and back to nothing."""

import json
import stat

from conftest import ROOT, eventually, is_ready


def test_pods_land_on_the_pool_that_they_select(start_cloud, shared):
    user, folder = start_cloud(), shared / "scenarios" / "001-pools"
    file = ["-f", folder / "cluster.yaml"]
    before = user.everything()

    user.azkctl("plan", "--exit-code", *file, expect=3)
    user.azkctl("apply", "--yes", *file)
    assert [is_ready(node) for node in user.objects("nodes")] == [True] * 8
    assert stat.S_IMODE((user.home / ".kube" / "config").stat().st_mode) == 0o600

    user.kubectl("apply", "-f", folder / "workload.yaml")
    user.kubectl("rollout", "status", "deployment/test-app1", "--timeout=2m")
    assert [pod["spec"]["nodeName"].split("-")[1] for pod in user.objects("pods")] == ["nodepool3"] * 16

    user.azkctl("plan", "--exit-code", *file)
    user.azkctl("destroy", "--yes", *file)
    assert user.everything() == before


def test_a_windows_spot_pool_grows_from_zero_as_fit_predicts(start_cloud, shared):
    user, folder = start_cloud(), shared / "scenarios" / "002-windows-spot"
    file = ["-f", folder / "cluster.yaml"]
    before = user.everything()
    predicted = json.loads(user.azkctl("fit", folder / "workload.yaml", "--nodes", "-o", "json", *file).stdout)
    (added,) = [node for node in predicted["nodes"] if node["added"]]

    user.azkctl("apply", "--yes", *file)
    (status,) = json.loads(user.azkctl("status", "-o", "json", *file).stdout)["clusters"]
    assert [(pool["name"], pool["os"], pool["spot"], pool["ready"]) for pool in status["pools"]] == [
        ("default", "Linux", False, 2),
        ("win", "Windows", True, 0),
    ]

    user.kubectl("apply", "-f", folder / "workload.yaml")
    user.kubectl("rollout", "status", "deployment/servercore", "--timeout=2m")
    assert [pod["spec"]["nodeName"] for pod in user.objects("pods")] == [added["name"]] == ["akswin000000"]
    assert "TriggeredScaleUp" in user.kubectl("describe", "pod", "-l", "app=servercore")
    (node,) = user.objects("nodes", "-l", "kubernetes.io/os=windows,kubernetes.azure.com/scalesetpriority=spot")
    assert [taint for taint in node["spec"]["taints"] if "not-ready" not in taint["key"]] == added["taints"]

    sent = len(user.requests())
    user.azkctl("plan", "--exit-code", *file)
    assert [request["method"] for request in user.requests()[sent:]] in [["GET"] * count for count in range(1, 9)]

    user.azkctl("destroy", "--yes", *file)
    assert user.everything() == before


def test_the_examples_send_only_what_azures_specs_allow(records):
    """The fixture checks the requests when the cloud stops. One file holds all examples, to apply them at once."""
    files = sorted((ROOT / "examples").glob("*/cluster.yaml"))
    texts = [
        file.read_text().replace("[workloads/]", "[]")
        for file in files
        if "existing: true" not in file.read_text() and "peerings:" not in file.read_text()
    ]
    records.write("cluster.yaml", "---\n".join(texts))
    records.azkctl("apply", "--yes", "--infra-only")

    edited = (
        "---\n".join(texts).replace(" count: 2", " count: 3").replace("ips: 2}", "ips: 1}").replace("team:", "crew:")
    )
    edited = edited.replace("name: forge\nspec:\n", "name: forge\nspec:\n  tags: {new: tag}\n")
    records.write("cluster.yaml", edited)
    updated = {name for action, name in records.changes("--infra-only") if action == "update"}
    assert updated >= {"system", "batch-net", "vault-nat", "shop", "shop-prod", "forge-apps"}
    records.azkctl("apply", "--yes", "--infra-only")
    records.azkctl("plan", "--exit-code", "--infra-only")

    records.azkctl("destroy", "--yes", "--delete-data")
    assert records.resources() == []


CLAIMS = """
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: keep}
provisioner: disk.csi.azure.com
reclaimPolicy: Retain
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders}
spec: {storageClassName: keep, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: cache}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: user}
spec:
  containers: [{name: main, image: debian}]
  volumes: [{name: cache, persistentVolumeClaim: {claimName: cache}}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, ports: [{port: 80}]}
"""


def test_destroy_protects_retained_disks_and_takes_the_rest_along(start_cloud):
    user = start_cloud()
    user.describe()
    user.write("extras/kubernetes/claims.yaml", CLAIMS)
    user.azkctl("apply", "--yes")
    eventually(lambda: all(claim["status"]["phase"] == "Bound" for claim in user.objects("pvc")))
    eventually(lambda: "198." in user.kubectl("get", "service", "web"))
    volumes = {claim["metadata"]["name"]: claim["spec"]["volumeName"] for claim in user.objects("pvc")}
    user.azkctl("plan", "--exit-code")

    refused = user.azkctl("destroy", "--yes", expect=1)
    assert f"{volumes['orders']} (its volume is retained)" in refused.stderr
    assert volumes["cache"] not in refused.stderr

    assert volumes["cache"] in user.azkctl("destroy", "--yes", "--delete-data").stdout
    assert user.resources() == []
