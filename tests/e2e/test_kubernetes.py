"""What apply does inside the cluster: waiting for nodes, manifests, draining."""

import base64
import gzip
import json

from conftest import eventually
from proxy import proxy


def manifests(user, *documents):
    user.write("extras/kubernetes/all.yaml", "\n---\n".join(documents))


def settings(name, value="1"):
    return f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{key: '{value}'}}}}"


def test_apply_returns_when_the_nodes_match_the_file(cluster):
    cluster.describe(
        pools="{name: work, vmSize: Standard_D4ds_v5, count: 3, labels: {tier: 1}, taints: ['a=b:NoSchedule']}"
    )
    cluster.azkctl("apply", "--yes")
    assert cluster.kubectl("get", "nodes", "-l", "tier=1").count(" Ready") == 3

    cluster.describe(pools="{name: work, vmSize: Standard_D4ds_v5, count: 1}")
    cluster.azkctl("apply", "--yes")
    assert len(cluster.objects("nodes", "-l", "agentpool=work")) == 1
    (node,) = eventually(lambda: cluster.objects("nodes", "-l", "agentpool=work,!tier"))
    assert "a" not in [taint["key"] for taint in node["spec"].get("taints", [])]


def test_a_kind_that_cannot_come_is_refused_and_a_pod_that_fits_nowhere_fails_status(cluster):
    manifests(cluster, "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: one}}")
    assert "no kind Gadget in example.com/v1, and nothing in this run" in cluster.azkctl("plan", expect=1).stdout

    cluster.kubectl("create", "deployment", "huge", "--image=nginx", "--replicas=0")
    cluster.kubectl("set", "resources", "deployment/huge", "--requests=cpu=100")
    cluster.kubectl("scale", "deployment/huge", "--replicas=2")
    stuck = "problem: Deployment default/huge has 2 pods that no node can take: 0/"
    eventually(lambda: stuck in cluster.azkctl("status", expect=None).stdout)
    cluster.kubectl("delete", "deployment/huge")
    eventually(lambda: cluster.azkctl("status", expect=None).returncode == 0)


def test_an_upgrade_is_refused_for_an_api_in_someone_elses_helm_release(cluster):
    old = "{apiVersion: scheduling.k8s.io/v1alpha1, kind: Workload, metadata: {name: fast}, key: hush-1234}"
    release = {"name": "theirs", "namespace": "default", "version": 1, "info": {"status": "deployed"}, "manifest": old}
    stored = base64.b64encode(gzip.compress(json.dumps(release).encode())).decode()
    secret = "sh.helm.release.v1.theirs.v1"
    cluster.kubectl("create", "secret", "generic", secret, f"--from-literal=release={stored}")
    cluster.kubectl("label", "secret", secret, "owner=helm", "name=theirs", "status=deployed", "version=1")

    cluster.describe("kubernetesVersion: '1.36'")
    said = cluster.azkctl("plan", expect=1).stdout
    cluster.azkctl("plan", "--allow-outage")
    cluster.kubectl("delete", "secret", secret)
    assert "the Helm release default/theirs uses for Workload fast" in said
    assert "hush" not in said and "was not checked" not in said


def test_manifests_follow_their_files_and_leave_only_with_prune(cluster):
    manifests(cluster, settings("one"), settings("two"))
    cluster.azkctl("apply", "--yes")
    cluster.kubectl("annotate", "configmap", "one", "theirs=kept")
    assert cluster.changes() == []

    manifests(cluster, settings("one", "2"))
    plan = json.loads(cluster.azkctl("plan", "-o", "json").stdout)
    assert [change["fields"] for change in plan["changes"]] == [[{"path": "data.key", "from": "1", "to": "2"}]]
    assert "ConfigMap default/two is no longer in the manifests" in plan["notes"][0]

    cluster.azkctl("apply", "--yes")
    assert "two" in cluster.kubectl("get", "configmaps")
    cluster.azkctl("apply", "--yes", "--prune")
    assert "two" not in cluster.kubectl("get", "configmaps")
    assert "theirs: kept" in cluster.kubectl("get", "configmap", "one", "-o", "yaml")
    assert cluster.changes("--prune") == []


DEFINITION = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""


def test_an_object_may_come_before_its_namespace_and_its_definition(cluster):
    widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: lab}}"
    manifests(cluster, widget, DEFINITION, "{apiVersion: v1, kind: Namespace, metadata: {name: lab}}")
    cluster.azkctl("apply", "--yes")

    assert len(cluster.objects("widgets", "-n", "lab")) == 1
    assert cluster.changes() == []


def test_a_definition_and_its_object_may_change_in_one_edit(cluster):
    definition = DEFINITION.replace("widget", "gadget").replace("Widget", "Gadget")
    gadget = "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}%s}"
    manifests(cluster, definition, gadget % "")
    cluster.azkctl("apply", "--yes")

    manifests(
        cluster, definition.replace("object}", "object, properties: {size: {type: integer}}}"), gadget % ", size: 2"
    )
    cluster.azkctl("apply", "--yes")
    assert cluster.objects("gadgets")[0]["size"] == 2


def test_prune_keeps_a_namespace_while_it_holds_anything_else(cluster):
    inside = "{apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: app}}"
    manifests(cluster, "{apiVersion: v1, kind: Namespace, metadata: {name: app}}", inside)
    cluster.azkctl("apply", "--yes")
    manifests(cluster, inside)
    assert "while it holds ConfigMap app/ours" in cluster.azkctl("apply", "--yes", "--prune").stdout

    manifests(cluster)
    cluster.kubectl("create", "secret", "generic", "theirs", "-n", "app")
    assert "while it holds Secret theirs" in cluster.azkctl("apply", "--yes", "--prune").stdout
    cluster.kubectl("delete", "secret", "theirs", "-n", "app")
    assert cluster.changes("--prune") == [("delete", "app")]


def test_a_job_that_deletes_itself_runs_again_only_when_it_changes(cluster):
    pod = "{restartPolicy: Never, containers: [{name: main, image: %s}]}"
    job = "{apiVersion: batch/v1, kind: Job, metadata: {name: once}, "
    job += "spec: {ttlSecondsAfterFinished: 0, template: {spec: " + pod + "}}}"
    manifests(cluster, job % "migrate-one")
    cluster.azkctl("apply", "--yes")
    eventually(lambda: not cluster.objects("jobs"))
    assert cluster.changes() == []

    manifests(cluster, job % "migrate-two")
    assert cluster.changes() == [("create", "once")]


def test_someone_elses_object_is_not_overwritten_until_it_is_handed_over(cluster):
    cluster.kubectl("create", "configmap", "theirs", "--from-literal", "key=0")
    manifests(cluster, settings("theirs"), "{apiVersion: v1, kind: Namespace, metadata: {name: default}}")

    refused = cluster.azkctl("apply", "--yes", expect=1).stderr
    assert "all.yaml:1: an object of this name exists that azkctl did not create" in refused

    cluster.kubectl("label", "configmap", "theirs", refused.split("label it ")[1].split()[0])
    manifests(cluster, settings("theirs", "0"))
    cluster.azkctl("apply", "--yes")
    manifests(cluster)
    assert cluster.changes("--prune") == [("delete", "theirs")]


def test_a_secrets_values_are_in_no_plan(cluster):
    secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: %s}}"
    manifests(cluster, secret % "first-value, old: x")
    shown = [cluster.azkctl("apply", "--yes")]
    manifests(cluster, secret % "other-value")
    shown += [cluster.azkctl("plan"), cluster.azkctl("apply", "--yes", "-o", "json")]

    text = "".join(each.stdout + each.stderr for each in shown)
    assert "data.key: (secret) -> (secret)" in text and "data.old: (secret) -> (none)" in text
    assert not any(word in text for word in ("-value", "Zmlyc3Qt", "b3RoZXIt"))


def test_a_manifest_that_the_server_refuses_is_named_and_the_others_are_applied(cluster):
    manifests(cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, dta: {}}", settings("good"))

    failed = cluster.azkctl("apply", "--yes", expect=1).stderr
    assert failed.count("error:") == 1 and "all.yaml:1" in failed and "dta" in failed
    assert cluster.changes() == [("create", "bad")]


GUARDED = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {agentpool: old}
      containers: [{name: web, image: nginx}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: never}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
"""


def test_a_pruned_pool_is_drained_first_and_a_budget_holds_it(cluster):
    cluster.describe(pools="{name: old, vmSize: Standard_D4ds_v5, count: 1}")
    cluster.azkctl("apply", "--yes")
    cluster.kubectl("apply", "-f", "-", stdin=GUARDED)
    cluster.kubectl("run", "bare", "--image=nginx", '--overrides={"spec": {"nodeSelector": {"agentpool": "old"}}}')
    cluster.kubectl("wait", "--for=condition=Ready", "pod/bare")
    cluster.kubectl("rollout", "status", "deployment/web")
    cluster.describe()
    assert "default/bare" in cluster.azkctl("apply", "--yes", "--prune", expect=1).stderr
    assert "default/bare" in cluster.azkctl("apply", "--yes", "--prune", "--allow-outage", expect=1).stderr
    cluster.kubectl("delete", "pod", "bare")

    with cluster.start("apply", "--yes", "--prune", "--allow-outage") as pruning:
        assert any("The disruption budget never" in line for line in pruning.stderr)
        assert "SchedulingDisabled" in cluster.kubectl("get", "nodes", "-l", "agentpool=old")
        cluster.kubectl("delete", "pdb", "never")
        assert pruning.wait(120) == 0
    eventually(lambda: not cluster.objects("nodes", "-l", "agentpool=old"))


def test_kubeconfig_is_printed_or_merged_into_the_first_file_of_the_list(cluster):
    theirs = cluster.write("first", "users: [{name: me, user: {token: mine}}]\ncurrent-context: other\n")
    cluster.azkctl("kubeconfig", env={"KUBECONFIG": f"{theirs}:{cluster.home / 'second'}"})
    printed = cluster.write("printed", cluster.azkctl("kubeconfig", "--file", "-").stdout)

    assert "token: mine" in theirs.read_text()
    for file in (theirs, printed):
        assert cluster.kubectl("get", "nodes", "--kubeconfig", file).count(" Ready") == 2


def test_a_private_cluster_is_finished_through_a_proxy(start_cloud):
    user = start_cloud()
    user.describe("controlPlane: {private: true}")
    assert "the cluster is private" in user.azkctl("apply", "--yes").stderr

    manifests(user, settings("late"))
    left = user.azkctl("apply", "--yes", expect=1).stderr
    assert "HTTPS_PROXY" in left and "Left to do: ConfigMap late." in left
    assert user.changes() == [("unknown", "late")]

    with proxy() as (env, asked):
        user.azkctl("apply", "--yes", env=env)
        assert user.changes(env=env) == []
    assert any(".invalid:" in target for target in asked)
