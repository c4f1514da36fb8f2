"""`fit` as a user runs it: what it reads, what it prints, and how it ends."""

import json
import sys

import pytest
from conftest import BUILD

WORK = "{name: work, vmSize: Standard_DS2_v2, count: 3}"


def deployment(name, replicas=1, cpu="100m"):
    return f"""apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  replicas: {replicas}
  selector: {{matchLabels: {{app: a}}}}
  template:
    metadata: {{labels: {{app: a}}}}
    spec:
      nodeSelector: {{agentpool: work}}
      containers:
        - name: app
          image: app
          resources: {{requests: {{cpu: {cpu}}}}}
"""


def fit(user, *arguments, **options):
    return json.loads(user.azkctl("fit", "-o", "json", *arguments, **options).stdout)


def placed(answer):
    return {"{namespace}/{name}".format(**each): each["placed"] for each in answer["workloads"]}


@pytest.mark.parametrize("cases", ["fit.txt", "fit-operators.txt"])
def test_the_shared_cases_pass(user, shared, cases):
    command = [sys.executable, shared / "tools" / "run-cases", "fit", shared / "cases" / cases]
    user.run(command, env={"AZKCTL": str(BUILD / "azkctl")})


def test_the_summary_names_what_is_not_counted(user):
    user.describe("waive: [not-modelled]", WORK)
    user.write("work.yaml", "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}}")
    assert "0 pending, not counting the pods of HelmRelease default/shop." in user.azkctl("fit", "work.yaml").stdout


def test_each_published_sample_is_read_or_gets_the_right_message(user, shared):
    user.describe()
    refused = {}
    for file in sorted((shared / "samples" / "workloads").glob("*/*")):
        answer = fit(user, file, expect=None)
        errors = [(each["line"], each["message"]) for each in answer["diagnostics"] if each["severity"] == "error"]
        assert bool(errors) != bool(answer["workloads"]), file
        refused |= {file.name: errors} if errors else {}
    assert refused == {
        "reliability-zone-resiliency-recommendations.yaml": [(1, "Kubernetes has no Deployment in v1")],
        "spot-toleration-fragment.yaml": [(1, "this is not a Kubernetes object: it has no apiVersion and no kind")],
    }


def test_a_pending_pod_gets_its_reason_and_exit_1(user):
    user.describe(pools=WORK)
    user.write("work.yaml", deployment("web", 3) + "---\n" + deployment("big", cpu=2))
    text = user.azkctl("fit", "work.yaml", "--nodes", "--trace", expect=1).stdout
    assert "work: needs 2 CPU; a Standard_DS2_v2 has 1900m, 1550m after system pods; Standard_D4s_v5 fits" in text
    assert "██░░░░░░░░  24%" in text
    assert "aks-work-00000000-vmss000002" in text
    assert "3 pods placed, 1 pending." in text


def test_it_reads_folders_helm_and_kustomize(user):
    user.describe(pools=WORK)
    user.write("deep/down/web.yml", deployment("web", 2).replace("\n", "\r\n"))
    user.write("deep/README.md", "Not a manifest.")
    assert placed(fit(user, ".", "deep/down/web.yml")) == {"default/web": 2}

    user.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
    user.write("chart/templates/web.yaml", deployment("{{ .Release.Name }}", "{{ .Values.pods }}"))
    rendered = user.run(["helm", "template", "till", "chart", "--set", "pods=4"]).stdout
    assert placed(fit(user, "-", "-n", "shop", stdin=rendered)) == {"shop/till": 4}
    assert "render the template first" in user.azkctl("fit", "chart/templates", expect=1).stderr

    user.write("deep/kustomization.yaml", "{resources: [down/web.yml], namespace: live}")
    assert placed(fit(user, "-", stdin=user.kubectl("kustomize", "deep"))) == {"live/web": 2}


def test_what_kubectl_gets_from_a_cluster_counts_once(cluster):
    cluster.write("extras/kubernetes/web.yaml", deployment("web", 3).replace("work", "system"))
    cluster.azkctl("apply", "--yes")
    cluster.kubectl("rollout", "status", "deployment/web", "--timeout=2m")
    for kinds in ("all", "deployments,daemonsets,pods", "pods"):
        # Other tests of this cluster may have left a pending pod.
        read_back = fit(cluster, "-", expect=None, stdin=cluster.kubectl("get", kinds, "--all-namespaces", "-o=yaml"))
        assert [each["placed"] for each in read_back["workloads"] if each["name"].startswith("web")] == [3]
        assert read_back["systemWorkloads"] == []


def test_a_broken_manifest_is_an_error_with_its_file_and_line(user):
    user.describe(pools=WORK)
    user.write("good.yaml", deployment("web"))
    user.write("bad.yaml", deployment("api", cpu="1 core"))
    done = user.azkctl("fit", "good.yaml", "bad.yaml", expect=1)
    assert "bad.yaml:15:39: error: '1 core' is not a quantity [manifest]\n   15 |" in done.stderr
    assert done.stdout == ""
    assert "no Kubernetes object in -" in user.azkctl("fit", "-", expect=1).stderr
    assert "cannot read absent.yaml" in user.azkctl("fit", "absent.yaml", expect=1).stderr
    assert (
        "--lose takes one of pool=system, pool=work"
        in user.azkctl("fit", "good.yaml", "--lose", "zone=1", expect=2).stderr
    )


def test_a_warning_is_explained_and_can_be_waived(user):
    pool = "{name: work, vmSize: Standard_D4ds_v5, zones: [2]}"
    user.describe(pools=pool)
    user.write("work.yaml", deployment("web", 2))
    (warning,) = fit(user, "work.yaml")["diagnostics"]
    assert (warning["rule"], warning["file"], warning["line"]) == ("one-zone", "work.yaml", 4)
    assert "found by `fit`" in user.azkctl("explain", "one-zone").stdout
    user.describe("waive: [one-zone]", pool)
    assert fit(user, "work.yaml")["diagnostics"] == []


def test_a_suggestion_passes_check_and_places_everything(user):
    user.describe(pools=WORK)
    user.write("work.yaml", deployment("big", 5, cpu=3))
    pools = fit(user, "work.yaml", "--suggest", expect=1)["suggestion"]["pools"]
    written = [{key: pool[key] for key in ("name", "vmSize", "count")} for pool in pools]
    cluster = {"metadata": {"name": "shop"}, "spec": {"location": "eastus2", "nodePools": written}}
    user.write("cluster.yaml", json.dumps(cluster))
    user.azkctl("check")
    assert placed(fit(user, "work.yaml")) == {"default/big": 5}
