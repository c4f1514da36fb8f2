"""What a plan says of the running workloads, and `fit` of an upgrade. test_rehearsal_differential.py checks it."""

import json

from conftest import eventually

DISKS = """
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: lrs, labels: {test: outages}},
 provisioner: disk.csi.azure.com, parameters: {skuName: StandardSSD_LRS}, volumeBindingMode: WaitForFirstConsumer}
"""
CLAIM = "{storageClassName: lrs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"


def pool(keys="labels: {role: apps}", zones="[1, 2]"):
    return f"{{name: apps, vmSize: Standard_D4ds_v5, count: 2, zones: {zones}, {keys}}}"


def workload(name, kind="Deployment", unavailable=1):
    match = f"{{matchLabels: {{app: {name}}}}}"
    apart = f"[{{topologyKey: kubernetes.io/hostname, labelSelector: {match}}}]"
    pod = f"""{{nodeSelector: {{role: apps}}, containers: [{{name: a, image: a}}],
      affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {apart}}}}}}}"""
    claims = f"volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {CLAIM}}}]" if kind == "StatefulSet" else ""
    return f"""---
{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: {name}, labels: {{test: outages}}}},
 spec: {{replicas: 2, selector: {match}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {pod}}}, {claims}}}}}
---
{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}, labels: {{test: outages}}}},
 spec: {{maxUnavailable: {unavailable}, selector: {match}}}}}
"""


def deploy(user, *objects):
    user.kubectl("apply", "-f", "-", stdin="".join(objects))
    budgets = ("pdb", "-l", "test=outages")
    eventually(lambda: all(each.get("status", {}).get("currentHealthy") == 2 for each in user.objects(*budgets)))


def verdicts(done):
    return {each["name"]: each["verdict"] for each in json.loads(done.stdout)["rehearsal"]}


def test_a_taint_a_dropped_label_and_narrowed_zones_are_refused_until_their_remedy_is_followed(running):
    user = running
    user.describe(pools=pool())
    user.azkctl("apply", "--yes")
    deploy(user, workload("web"))

    def refusal(**edit):
        user.describe(pools=pool(**edit))
        written = len(user.writes())
        told = user.azkctl("apply", "--yes", expect=1).stderr
        assert len(user.writes()) == written and "--allow-outage" in told
        return told

    user.describe(pools=pool("labels: {role: apps, more: one}"))
    for form in ("text", "json", "markdown"):
        assert "web" not in user.azkctl("plan", "-o", form).stdout
    assert "rehearsal" not in json.loads(user.azkctl("plan", "--roll", "apps", "-o", "json").stdout)

    told = refusal(keys="labels: {}")
    assert "Deployment default/web would have no place at its next restart" in told and "role=apps" in told

    tainted = "labels: {role: apps}, taints: ['x=y:NoExecute']"
    told = refusal(keys=tainted)
    toleration = told.partition("give the pod the toleration ")[2].partition("}")[0] + "}"
    assert "Deployment default/web would be left with no place, and 0 of 2 ready" in told
    assert "outage: no place" in user.azkctl("plan", "-o", "markdown", expect=1).stdout
    assert verdicts(user.azkctl("plan", "-o", "json", "--allow-outage")) == {"web": "no-place"}
    user.azkctl("plan", "--allow-outage", "--out", "web.plan")
    deploy(user, workload("late"))
    assert "has different values now" in user.azkctl("apply", "--plan", "web.plan", "--yes", expect=1).stderr
    user.kubectl("delete", "deployment,pdb", "late")
    user.kubectl("scale", "deployment/web", "--replicas=1")
    user.kubectl("patch", "deployment/web", "-p", f"spec: {{template: {{spec: {{tolerations: [{toleration}]}}}}}}")
    eventually(lambda: user.azkctl("plan", expect=None).returncode == 0)

    user.kubectl("delete", "deployment,pdb", "web")
    deploy(user, DISKS, workload("db", "StatefulSet"))
    told = refusal(zones="[1]")
    assert "StatefulSet default/db" in told and "the pod's disk is in eastus2-2" in told and "in zone 2" in told

    user.describe(pools=pool())
    placed = json.loads(user.azkctl("fit", "--live", "-o", "json").stdout)["workloads"]
    assert [(each["placed"], each["pools"]) for each in placed if each["name"] == "db"] == [(2, {"apps": 2})]
    assert verdicts(user.azkctl("fit", "--live", "--upgrade", "-o", "json")) == {"db": "waits"}
    user.kubectl("patch", "pdb/db", "--type=merge", "-p", '{"spec": {"maxUnavailable": 0}}')
    assert (
        "StatefulSet default/db would stop the drain of" in user.azkctl("fit", "--live", "--upgrade", expect=1).stdout
    )


def test_a_workload_that_is_pruned_with_its_pool_is_not_missed(running):
    user = running
    user.kubectl("delete", "statefulset,pdb", "-l", "test=outages")
    user.write("apps/gone.yaml", workload("gone", unavailable=0))
    user.write("apps/kept.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}}")
    user.describe("manifests: [apps]", pool())
    user.azkctl("apply", "--yes")
    eventually(lambda: user.objects("deployment", "-l", "test=outages")[-1]["status"].get("readyReplicas") == 2)
    user.describe("manifests: [apps]")
    assert "Deployment default/gone" in user.azkctl("plan", "--prune", expect=1).stdout
    user.write("apps/gone.yaml", "")
    assert "pool apps" in user.azkctl("plan", "--prune").stdout


def test_an_upgrade_is_tried_without_a_cluster(user):
    user.describe("kubernetesVersion: '1.31'", pool())
    user.write("web.yaml", workload("web"))
    assert verdicts(user.azkctl("fit", "--upgrade", "web.yaml", "-o", "json")) == {"web": "fine"}
    thrice = json.loads(user.azkctl("fit", "web.yaml", "--upgrade", "1.34", "-o", "json").stdout)
    assert (thrice["upgrade"]["version"], thrice["rehearsal"][0]["fewestReady"]) == ("1.34", 1)
    assert thrice["rehearsal"][0]["moves"] >= 3

    user.write("strict.yaml", workload("strict", unavailable=0))
    assert "give the budget maxUnavailable: 1" in user.azkctl("fit", "strict.yaml", "--upgrade", expect=1).stdout
    user.write("old.yaml", "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: a}}")
    told = user.azkctl("fit", "web.yaml", "old.yaml", "--upgrade", expect=1).stdout
    assert "Kubernetes 1.32 removes flowcontrol.apiserver.k8s.io/v1beta3" in told and "old.yaml:1" in told
    assert "below the cluster's 1.31" in user.azkctl("fit", "web.yaml", "--upgrade=1.30", expect=2).stderr


def test_a_plan_needs_the_quota_for_a_surge(start_cloud):
    user = start_cloud("--no-kubernetes", "--quota", "8")
    user.describe()
    user.azkctl("apply", "--yes", "--infra-only")
    assert "needs 4 more vCPUs" in user.azkctl("plan", "--infra-only", "--roll", "system", expect=1).stderr
