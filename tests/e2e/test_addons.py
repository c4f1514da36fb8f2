"""Add-ons, by the real helm program, from a chart repository on loopback."""

import json
import shutil

import pytest
from conftest import eventually
from servers import serving_folder
from test_kubernetes import DEFINITION

TEMPLATE = """
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data: {version: {{ .Chart.Version }}, greeting: {{ .Values.greeting | default "none" | quote }} }
{{- if .Values.stuck }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stuck}
spec:
  selector: {matchLabels: {app: stuck}}
  template:
    metadata: {labels: {app: stuck}}
    spec: {nodeSelector: {pool: none}, containers: [{name: main, image: nginx}]}
{{- end }}
"""


# As the real chart's: one on each node, with a port of its host and no strategy.
DISK_CONTROLLER = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: csi-azuredisk-controller}
spec:
  replicas: 2
  selector: {matchLabels: {app: controller}}
  template:
    metadata: {labels: {app: controller}}
    spec:
      hostNetwork: true
      containers: [{name: main, image: {{ .Values.image }}, ports: [{containerPort: 29604}]}]
"""


def publish(user, version):
    user.write("web/Chart.yaml", f"{{apiVersion: v2, name: web, version: {version}}}")
    user.write("web/templates/all.yaml", TEMPLATE)
    user.run(["helm", "package", "web", "--destination", "charts"])
    user.run(["helm", "repo", "index", "charts"])


def chart_server(cluster):
    shutil.rmtree(cluster.home / "charts", ignore_errors=True)
    publish(cluster, "1.0.0")
    return serving_folder(cluster.home / "charts")


@pytest.fixture
def repository(cluster):
    with chart_server(cluster) as url:
        yield url


def describe(user, repository, keys):
    user.describe(f"addons: [{{name: web, repository: '{repository}', {keys}}}]")


def settings(user):
    return json.loads(user.kubectl("get", "configmap", "web", "-n", "web", "-o", "json"))["data"]


def releases(user):
    listed = json.loads(user.run(["helm", "list", "--all-namespaces", "--output", "json"]).stdout)
    return [(release["name"], release["revision"], release["status"]) for release in listed]


def test_a_release_follows_its_values_and_keeps_its_version_until_one_is_written(cluster, repository):
    describe(cluster, repository, "values: {greeting: first-words, replicas: 1}")
    cluster.azkctl("apply", "--yes")
    publish(cluster, "1.1.0")
    cluster.azkctl("apply", "--yes")
    assert releases(cluster) == [("web", "1", "deployed")]

    describe(cluster, repository, "values: {greeting: '--other $(words)', replicas: 2}")
    shown = cluster.azkctl("apply", "--yes").stdout
    assert "values.replicas: 1 -> 2" in shown and "values.greeting: (secret) -> (secret)" in shown
    assert settings(cluster) == {"version": "1.0.0", "greeting": "--other $(words)"}

    describe(cluster, repository, "version: 1.1.0")
    cluster.azkctl("apply", "--yes")
    assert settings(cluster) == {"version": "1.1.0", "greeting": "none"}
    assert cluster.changes() == []


def test_a_disabled_add_on_goes_at_once_and_a_dropped_one_only_with_prune(cluster, repository):
    cluster.describe(f"mirrors: {{charts: '{repository}'}}, addons: [{{name: web}}, {{name: two, chart: ./web}}]")
    cluster.azkctl("apply", "--yes")

    cluster.describe("addons: [{name: web, enabled: false}]")
    assert "add-on two/two is no longer in the file" in cluster.azkctl("apply", "--yes").stdout
    assert releases(cluster) == [("two", "1", "deployed")]

    cluster.describe()
    cluster.azkctl("apply", "--yes", "--prune")
    assert releases(cluster) == []


def test_the_known_add_ons_install_from_the_local_clouds_charts(cluster):
    internal = "{service: {annotations: {service.beta.kubernetes.io/azure-load-balancer-internal: 'true'}}}"
    istio = f"{{name: istio, values: {{gateway: {internal}}}}}"
    cluster.describe(f"addons: [{{name: cert-manager}}, {{name: traefik}}, {{name: velero}}, {istio}]")
    cluster.azkctl("apply", "--yes")

    assert [status for _, _, status in releases(cluster)] == ["deployed"] * 6
    ingress = {each["metadata"]["name"]: each["status"]["loadBalancer"] for each in cluster.objects("services", "-A")}
    assert ingress["traefik"]["ingress"][0]["ip"].startswith("198.1")
    assert ingress["istio-gateway"]["ingress"][0]["ip"].startswith("10.")
    assert cluster.changes() == []


def test_the_disk_controller_is_upgraded_on_nodes_that_have_no_room_for_a_second(cluster):
    cluster.write("azuredisk-csi-driver/Chart.yaml", "{apiVersion: v2, name: azuredisk-csi-driver, version: 1.0.0}")
    cluster.write("azuredisk-csi-driver/templates/all.yaml", DISK_CONTROLLER)
    for image in ("old", "new"):
        cluster.describe(f"addons: [{{name: disks, chart: ./azuredisk-csi-driver, values: {{image: {image}}}}}]")
        cluster.azkctl("apply", "--yes")

    cluster.kubectl("rollout", "status", "deployment/csi-azuredisk-controller", "-n", "disks", "--timeout=20s")
    assert releases(cluster) == [("disks", "2", "deployed")]


def test_calicos_operator_cannot_be_installed_before_its_kinds(cluster):
    source = ["--repo", cluster.env["AZKCTL_MIRROR_CHARTS"], "--version", "v3.32.1"]
    refused = cluster.run(["helm", "install", "calico", "tigera-operator", *source], expect=1)
    assert 'no matches for kind "Installation"' in refused.stderr
    assert "kind: Installation" in cluster.run(["helm", "template", "crd.projectcalico.org.v1", *source]).stdout


def test_an_object_of_an_add_ons_kind_comes_after_the_add_on(cluster):
    cluster.write("issuing/Chart.yaml", "{apiVersion: v2, name: issuing, version: 1.0.0}")
    cluster.write("issuing/templates/kind.yaml", DEFINITION.replace("widget", "issuer").replace("Widget", "Issuer"))
    cluster.write("extras/kubernetes/issuer.yaml", "{apiVersion: example.com/v1, kind: Issuer, metadata: {name: main}}")
    cluster.describe("addons: [{name: issuing, chart: ./issuing}]")

    cluster.azkctl("apply", "--yes")
    assert len(cluster.objects("issuers")) == 1


def test_a_release_left_pending_by_a_kill_is_recovered(cluster, repository):
    describe(cluster, repository, "values: {stuck: true}")
    with cluster.start("apply", "--yes"):
        eventually(lambda: cluster.objects("pods", "-n", "web"))

    describe(cluster, repository, "values: {greeting: again}")
    ailing = "add-on web: Deployment web/stuck has 0 of 1 pod ready: 0/2 nodes"
    eventually(lambda: ailing in cluster.azkctl("status", expect=1).stdout)
    assert "left as pending-install" in cluster.azkctl("apply", "--yes").stdout
    assert releases(cluster) == [("web", "1", "deployed")]
    assert settings(cluster)["greeting"] == "again"


def test_someone_elses_release_is_never_touched_and_helms_errors_are_passed_on(cluster, repository):
    cluster.run(["helm", "install", "web", "./web", "--namespace", "web", "--create-namespace"])
    describe(cluster, repository, "")
    assert "azkctl did not install" in cluster.azkctl("apply", "--yes", expect=1).stderr
    describe(cluster, repository, "enabled: false")
    assert cluster.changes("--prune") == []
    cluster.run(["helm", "uninstall", "web", "--namespace", "web"])

    describe(cluster, repository, "version: 9.9.9")
    failed = cluster.azkctl("apply", "--yes", expect=1).stderr
    assert failed.count("error:") == 1 and "add-on web/web: helm upgrade: " in failed and "9.9.9" in failed


def test_steward_is_installed_afresh_after_an_attempt_that_failed_at_its_webhook(cluster):
    cluster.describe("addons: [{name: cert-manager}]")
    cluster.azkctl("apply", "--yes")
    owner = cluster.objects("secrets", "-n", "cert-manager")[0]["metadata"]["labels"]["azkctl/owner"]
    chart = ["steward", "--repo", cluster.env["AZKCTL_MIRROR_CHARTS"], "--create-namespace", "-n", "steward-system"]
    attempt = cluster.run(["helm", "install", "steward", *chart, f"--labels=azkctl/owner={owner}"], expect=None)
    if attempt.returncode == 0:
        cluster.run(["helm", "uninstall", "steward", "-n", "steward-system"])
        pytest.skip("Helm 3 makes the webhook last")
    assert 'failed calling webhook "vdatastore.kb.io"' in attempt.stderr

    cluster.describe("addons: [{name: cert-manager}, {name: steward}]")
    assert "never deployed, so it is installed from scratch" in cluster.azkctl("apply", "--yes").stdout
    cluster.kubectl("get", "-n", "steward-system", "configmap/steward-etcd-authentication", "datastore/default")
    assert cluster.changes() == []

    cluster.kubectl("delete", "datastore", "default")
    assert "its DataStore is gone" in cluster.azkctl("apply", "--yes").stdout
    (store,) = cluster.objects("datastores")
    cluster.describe("addons: [{name: cert-manager}, {name: steward, namespace: steward-sytem}]")
    assert "points to an etcd that does not belong" in cluster.azkctl("apply", "--yes", expect=1).stderr
    assert cluster.objects("datastores") == [store]


def test_a_release_that_never_deployed_keeps_its_data_and_still_gets_its_install_hooks(cluster):
    cluster.write("store/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0}")
    claim = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
    hook = "{name: {{ .Values.hook }}, annotations: {helm.sh/hook: post-install}}"
    cluster.write(
        "store/templates/all.yaml",
        f"{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data}}, spec: {claim}}}\n"
        f"---\n{{apiVersion: v1, kind: ConfigMap, metadata: {hook}}}\n"
        "---\n{apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {containers: [{name: main, image: nginx}],"
        " volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}\n",
    )
    cluster.describe("addons: [{name: store, chart: ./store, values: {hook: No_Name}}]")
    cluster.azkctl("apply", "--yes", expect=1)
    (before,) = cluster.objects("pvc", "-n", "store")

    cluster.describe("addons: [{name: store, chart: ./store, values: {hook: secured}}]")
    cluster.azkctl("apply", "--yes")
    cluster.kubectl("get", "-n", "store", "configmap/secured")
    assert [each["metadata"]["uid"] for each in cluster.objects("pvc", "-n", "store")] == [before["metadata"]["uid"]]
    assert cluster.changes() == []


def test_helm_is_asked_for_its_version_once(cluster):
    cluster.write("plain/Chart.yaml", "{apiVersion: v2, name: plain, version: 1.0.0}")
    cluster.describe("addons: [{name: one, chart: ./plain}, {name: two, chart: ./plain}]")
    spy = cluster.write("spy/helm", f'#!/bin/sh\necho "$1" >>"$HOME/verbs"\nexec {shutil.which("helm")} "$@"')
    spy.chmod(0o755)
    cluster.azkctl("apply", "--yes", env={"PATH": f"{spy.parent}:{cluster.env['PATH']}"})
    assert (cluster.home / "verbs").read_text().split() == ["version", "upgrade", "upgrade"]
