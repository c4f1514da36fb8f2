"""Claims and definitions in a real Kubernetes, against `--prune` and Helm."""

import json

from conftest import eventually
from test_kubernetes import DEFINITION, manifests

CLAIM = """{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"""
# Helm waits until a claim is bound, and that takes a pod.
USER = """{apiVersion: v1, kind: Pod, metadata: {name: %s},
  spec: {containers: [{name: main, image: db}], volumes: [{name: v, persistentVolumeClaim: {claimName: %s}}]}}"""


def in_use(name, more=""):
    return CLAIM % (name + more) + "\n---\n" + USER % (name, name)


def claims(user, namespace="default"):
    found = user.objects("pvc", "-n", namespace)
    return [each["metadata"]["name"] for each in found if "deletionTimestamp" not in each["metadata"]]


def test_a_chart_loses_its_claims_and_others_objects_only_with_the_flag(cluster):
    cluster.write("db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
    cluster.write("db/templates/claim.yaml", "{{ if .Values.persists }}\n" + in_use("data") + "\n{{ end }}")
    cluster.write("db/templates/kept.yaml", in_use("kept", ", annotations: {helm.sh/resource-policy: keep}"))
    cluster.write("db/templates/definition.yaml", DEFINITION)
    cluster.describe("addons: [{name: db, chart: ./db, values: {persists: true}}]")
    cluster.azkctl("apply", "--yes")
    widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: theirs}}"
    eventually(lambda: cluster.run(["kubectl", "create", "-f", "-"], stdin=widget, expect=None).returncode == 0)

    def lost(addons):
        cluster.describe(f"addons: [{addons}]")
        plan = json.loads(cluster.azkctl("apply", "--yes", "--prune", "-o", "json", expect=1).stdout)
        return [effect["what"].split()[:2] for effect in plan["changes"][0]["effects"]]

    assert lost("{name: db, chart: ./db}") == [["PersistentVolumeClaim", "data"]]
    everything = [
        ["CustomResourceDefinition", "widgets.example.com"],
        ["Widget", "theirs"],
        ["PersistentVolumeClaim", "data"],
    ]
    assert lost("{name: db, chart: ./db, enabled: false}") == lost("") == everything
    assert claims(cluster, "db") == ["data", "kept"]

    cluster.describe("addons: [{name: db, chart: ./db, values: {persists: true, other: 1}}]")
    cluster.azkctl("apply", "--yes")
    cluster.describe("addons: [{name: db, chart: ./db, enabled: false}]")
    assert "deletes someone else's: Widget theirs" in cluster.azkctl("apply", "--yes", "--delete-data").stdout
    assert claims(cluster, "db") == ["kept"]


def test_a_custom_object_with_a_finalizer_is_pruned_only_with_the_flag(cluster):
    widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s}}"
    manifests(cluster, DEFINITION, widget % "plain", widget % "database, finalizers: [example.com/drop-database]")
    cluster.azkctl("apply", "--yes")

    manifests(cluster, DEFINITION)
    plan = json.loads(cluster.azkctl("apply", "--yes", "--prune", "-o", "json", expect=1).stdout)
    (refused,) = [change for change in plan["changes"] if change["action"] == "refuse"]
    assert "Widget database in default and whatever its operator deletes" in refused["reason"]
    assert not any("deletionTimestamp" in each["metadata"] for each in cluster.objects("widgets"))

    cluster.azkctl("apply", "--yes", "--prune", "--delete-data")

    # While its operator is still at work, the object does not count as being there.
    manifests(cluster, DEFINITION, widget % "database")
    assert [action for action, _ in cluster.changes()] == ["create"]
    with cluster.start("apply", "--yes") as run:
        cluster.kubectl("patch", "widget/database", "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
        assert run.wait(120) == 0
    assert ["deletionTimestamp" in each["metadata"] for each in cluster.objects("widgets")] == [False]


SPACE = "{apiVersion: v1, kind: Namespace, metadata: {name: own}}"
SET = """{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {replicas: %s, serviceName: db,
  persistentVolumeClaimRetentionPolicy: {whenScaled: %s}, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}},
  volumeClaimTemplates: [%s]}}"""


def test_a_set_that_deletes_its_claims_shrinks_only_with_the_flag(cluster):
    def sized(own, charts, policy="Delete"):
        manifests(cluster, SPACE, SET % ("own, namespace: own", own, policy, CLAIM % "data"))
        cluster.describe(f"addons: [{{name: set, chart: ./set, values: {{count: {charts}, policy: {policy}}}}}]")

    cluster.write("set/Chart.yaml", "{apiVersion: v2, name: set, version: 1.0.0}")
    cluster.write(
        "set/templates/set.yaml", SET % ("db", "{{ .Values.count }}", "{{ .Values.policy }} ", CLAIM % "data")
    )
    # Helm takes a key that is written twice.
    cluster.write(
        "set/templates/twice.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {}, data: {}}"
    )
    sized(2, 2, "Retain")
    cluster.azkctl("apply", "--yes")
    eventually(lambda: claims(cluster, "own") == ["data-own-0", "data-own-1"])

    sized(1, 1)
    refused = cluster.azkctl("apply", "--yes", expect=1).stdout
    assert "delete PersistentVolumeClaim data-own-1 in own;" in refused
    assert "delete PersistentVolumeClaim data-db-1 in set;" in refused
    sized(1, 1, "Retain")
    cluster.azkctl("plan")
    sized(1, 1)
    cluster.azkctl("apply", "--yes", "--delete-data")
    eventually(lambda: claims(cluster, "own") + claims(cluster, "set") == ["data-own-0", "data-db-0"])


def test_a_claim_that_is_a_hook_is_made_anew_only_with_the_flag(cluster):
    cluster.write("hook/Chart.yaml", "{apiVersion: v2, name: hook, version: 1.0.0}")
    cluster.write("hook/templates/claim.yaml", CLAIM % "data, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}")

    def change(more, expect=0):
        cluster.describe(f"addons: [{{name: hook, chart: ./hook, {more}}}]")
        return cluster.azkctl("apply", "--yes", expect=expect).stderr

    change("values: {a: 1}")
    assert "PersistentVolumeClaim data in hook; Helm deletes a hook" in change("values: {a: 2}", expect=1)
    change("enabled: false")
    assert "Helm deletes a hook" in change("values: {a: 1}", expect=1)
    assert claims(cluster, "hook") == ["data"]
    cluster.azkctl("apply", "--yes", "--delete-data")


def test_a_charts_definition_goes_with_objects_that_the_same_run_prunes(cluster):
    cluster.write("kinds/Chart.yaml", "{apiVersion: v2, name: kinds, version: 1.0.0}")
    cluster.write("kinds/templates/definition.yaml", DEFINITION)
    manifests(cluster, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: ours}}")
    cluster.describe("addons: [{name: kinds, chart: ./kinds}]")
    cluster.azkctl("apply", "--yes")
    cluster.describe()
    assert "Widget ours" in cluster.azkctl("plan", "--prune", expect=1).stdout
    manifests(cluster)
    cluster.azkctl("apply", "--yes", "--prune")
    assert cluster.changes("--prune") == []


def test_a_claim_outlasts_a_missing_folder_a_linked_one_and_its_owner(cluster):
    manifests(cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}")
    cluster.write("shared/claim.yaml", CLAIM % "ours")
    (cluster.home / "extras/kubernetes/base").symlink_to("../../shared")
    cluster.azkctl("apply", "--yes")
    cluster.write("elsewhere/cluster.yaml", (cluster.home / "cluster.yaml").read_text())
    assert "write `manifests: []`" in cluster.azkctl("apply", "-f", "elsewhere/cluster.yaml", "--yes", "--prune").stdout

    uid = cluster.kubectl("get", "configmap", "owner", "-o", "jsonpath={.metadata.uid}")
    owned = f"theirs, ownerReferences: [{{apiVersion: v1, kind: ConfigMap, name: owner, uid: {uid}}}]"
    cluster.kubectl("create", "-f", "-", stdin=CLAIM % owned)
    manifests(cluster)
    assert "PersistentVolumeClaim theirs in default" in cluster.azkctl("apply", "--yes", "--prune", expect=1).stderr
    assert claims(cluster) == ["ours", "theirs"]


def test_a_saved_plan_does_not_cover_data_that_came_later(cluster):
    manifests(cluster, "{apiVersion: v1, kind: Namespace, metadata: {name: later}}")
    cluster.azkctl("apply", "--yes")
    manifests(cluster)
    cluster.kubectl("create", "-n", "later", "-f", "-", stdin=CLAIM % "first")
    review = cluster.azkctl("plan", "--prune", "--delete-data", "--out", "p", "-o", "markdown").stdout
    assert "**data is deleted** by `Namespace later`: `PersistentVolumeClaim first in later`" in review
    cluster.kubectl("create", "-n", "later", "-f", "-", stdin=CLAIM % "second")
    assert "is stale" in cluster.azkctl("apply", "--plan", "p", "--yes", expect=1).stderr
