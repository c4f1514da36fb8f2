"""The real charts, installed by azkctl on a real API server. No container of theirs runs.

AZKCTL_REAL_CHARTS names a folder with each chart unpacked under its own name, and its subcharts in place.
"""

import json
import os
import re
import threading
from pathlib import Path

import pytest
from conftest import ROOT, CloudUser
from servers import serving_folder

CHARTS = os.environ.get("AZKCTL_REAL_CHARTS")
pytestmark = pytest.mark.skipif(not CHARTS, reason="needs the real charts in AZKCTL_REAL_CHARTS")


def pinned_version(chart):
    return re.search(r"^version: (.*)", (ROOT / "local/addons/charts" / chart / "Chart.yaml").read_text(), re.M)[1]


def excuse_webhooks(user, done):
    """Sets cert-manager's and Istio's webhooks to Ignore, as their pods do not run. The operators' stay strict."""
    while not done.wait(1):
        kinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations"
        listed = user.kubectl("get", kinds, "-o=json", expect=None)
        for each in json.loads(listed or '{"items": []}')["items"]:
            name, hooks = each["metadata"]["name"], each["webhooks"]
            if re.match("cert-manager|istio", name) and any(hook["failurePolicy"] == "Fail" for hook in hooks):
                patch = {"webhooks": [{"name": hook["name"], "failurePolicy": "Ignore"} for hook in hooks]}
                user.kubectl("patch", each["kind"], name, "-p", json.dumps(patch), expect=None)


@pytest.fixture(scope="module")
def aks(tmp_path_factory):
    home, done = tmp_path_factory.mktemp("real-charts"), threading.Event()
    served = home / "repository"
    with CloudUser(home) as user, serving_folder(served) as url:
        try:
            # Some charts get their version only when they are released.
            for chart in Path(CHARTS).iterdir():
                user.run(["helm", "package", chart, "--version", pinned_version(chart.name), "--destination", served])
            user.run(["helm", "repo", "index", served])
            user.env["AZKCTL_MIRROR_CHARTS"] = url
            user.addons = []
            user.describe()
            user.azkctl("apply", "--yes")
            threading.Thread(target=excuse_webhooks, args=(user, done)).start()
            yield user
        finally:
            done.set()


def install(user, addon):
    user.addons.append(addon)
    user.describe(f"addons: {json.dumps(user.addons)}")
    try:
        user.azkctl("apply", "--yes")
        assert user.changes() == []
    except AssertionError:
        user.addons.pop()
        raise


@pytest.mark.parametrize("name", ["cert-manager", "traefik", "velero", "istio", "kamaji", "steward"])
def test_a_known_addon_installs(aks, name):
    install(aks, {"name": name})


def test_stewards_etcd_has_authentication_certificates_that_renew_and_pinned_images(aks):
    release = ["steward", "--namespace=steward-system"]
    rendered = "".join(aks.run(["helm", "get", part, *release]).stdout for part in ("manifest", "hooks"))
    images = re.findall(r'^\s+image: "?([^"\s]+)', rendered, re.M)
    assert images and all(re.search(r":v?\d+\.\d+\.\d+$", image) for image in images), images

    (store,) = aks.objects("datastores.steward.butlerlabs.dev")
    secret = store["spec"]["tlsConfig"]["clientCertificate"]["certificate"]["secretReference"]["name"]
    assert secret in [each["spec"]["secretName"] for each in aks.objects("certificates", "-n", "steward-system")]
    hooks = json.loads(aks.run(["helm", "status", *release, "-o=json"]).stdout)["hooks"]
    assert [hook["last_run"]["phase"] for hook in hooks if "auth enable" in hook["manifest"]] == ["Succeeded"]


@pytest.mark.parametrize(
    "chart", ["cloud-provider-azure", "tigera-operator", "azuredisk-csi-driver", "cluster-autoscaler"]
)
def test_a_built_in_addon_installs_with_the_values_that_azkctl_gives_it(aks, chart):
    values = json.loads((ROOT / "tests/golden/bootstrap/values.json").read_text())[chart]
    # AKS has these itself, and no node with the role of a control plane.
    own = ["daemonset/cloud-node-manager", "daemonset/csi-azuredisk-node", "csidriver/disk.csi.azure.com"]
    if chart == "cloud-provider-azure":
        aks.kubectl("delete", "--ignore-not-found", "--namespace=kube-system", *own)
        aks.kubectl("label", "nodes", "--all", "node-role.kubernetes.io/control-plane=")
    if chart == "tigera-operator":
        definitions = aks.run(["helm", "template", Path(CHARTS, "crd.projectcalico.org.v1")]).stdout
        aks.write("extras/kubernetes/calico.yaml", definitions)
    namespace = chart if chart == "tigera-operator" else "kube-system"
    install(aks, {"name": chart, "namespace": namespace, "values": values})
