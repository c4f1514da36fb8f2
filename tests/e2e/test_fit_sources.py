"""What `fit` reads beside plain files: kustomizations, charts, and the cluster file's own manifests and add-ons."""

import socket
import time

from servers import serving_folder
from test_fit import WORK, deployment, fit, placed

FLUX_SYNC = """apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {path: ./apps}
"""


def write_chart(user, folder="charts/web"):
    user.write(f"{folder}/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    user.write(f"{folder}/values.yaml", "pods: 2")
    user.write(f"{folder}/templates/web.yaml", deployment("{{ .Release.Name }}", "{{ .Values.pods }}"))
    hook = deployment("hook").replace("  name: hook", "  name: hook\n  annotations: {helm.sh/hook: test}")
    user.write(f"{folder}/templates/hook.yaml", hook)


def write_overlay(user, replicas=3):
    user.write("deploy/base/web.yaml", deployment("web"))
    user.write("deploy/base/kustomization.yaml", "resources: [web.yaml]")
    overlay = f"{{resources: [../base], namespace: live, replicas: [{{name: web, count: {replicas}}}]}}"
    user.write("deploy/prod/kustomization.yaml", overlay)


def test_a_kustomization_is_built_and_its_base_is_not_counted_beside_it(user):
    user.describe(pools=WORK)
    write_overlay(user)
    for path in ("deploy/prod", "deploy/prod/kustomization.yaml", "deploy", "."):
        answer = fit(user, path)
        assert (placed(answer), answer["diagnostics"]) == ({"live/web": 3}, []), path
    assert placed(fit(user, "deploy/base")) == {"default/web": 1}

    user.write("deploy/base/kustomization.yaml", "resources: [gone.yaml]")
    assert "gone.yaml" in user.azkctl("fit", "deploy", expect=1).stderr
    user.write("deploy/base/kustomization.yaml", "resources: [../prod]")
    assert "cycle" in user.azkctl("fit", "deploy", expect=1).stderr


def test_a_chart_that_asks_for_a_kind_gets_its_present_api(user):
    user.describe("kubernetesVersion: '1.34', addons: [{name: web, chart: ./charts/web}]", WORK)
    write_chart(user)
    version = '{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}v1{{ else }}v1beta1{{ end }}'
    user.write(
        "charts/web/templates/budget.yaml",
        f"apiVersion: policy/{version}\nkind: PodDisruptionBudget\nmetadata: {{name: web}}\n"
        "spec: {maxUnavailable: 1, selector: {}}\n",
    )
    assert fit(user, "--upgrade")["upgrade"]["removedApis"] == []


def test_a_remote_base_is_left_out_when_offline(user):
    user.describe(pools=WORK)
    user.write("far/kustomization.yaml", "resources: ['http://127.0.0.1:9/web.yaml']")
    answer = fit(user, "far", "--offline")
    assert answer["uncounted"] == ["far"]
    assert "--offline" in answer["diagnostics"][0]["message"]


def test_check_builds_a_kustomization_unless_that_would_ask_a_server(user):
    user.describe("kubernetesVersion: '1.35', manifests: [own]")
    user.write("own/old.yaml", "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: old}}")
    user.write("own/kustomization.yaml", "resources: [old.yaml]")
    done = user.azkctl("check", expect=None)
    assert "batch/v1beta1" in done.stdout + done.stderr
    user.write("own/kustomization.yaml", "resources: ['http://127.0.0.1:9/web.yaml']")
    done = user.azkctl("check")
    assert "has a remote base, which is not fetched" in done.stdout + done.stderr


def test_a_chart_is_rendered_also_below_a_folder(user):
    user.describe(pools=WORK)
    write_chart(user)
    assert placed(fit(user, "charts/web", "-n", "shop")) == {"shop/web": 2}
    assert placed(fit(user, ".")) == {"default/web": 2}
    user.write("charts/web/templates/bad.yaml", '{{ required "give a host" .Values.host }}')
    assert "give a host" in user.azkctl("fit", "charts", expect=1).stderr


def test_the_files_own_manifests_and_addons_count_once(user):
    user.describe(pools=WORK)
    assert "nothing to place" in user.azkctl("fit", expect=2).stderr

    user.describe("addons: [{name: till, chart: ./charts/web, values: {pods: 4}}, {name: off, enabled: false}]", WORK)
    write_chart(user)
    user.write("extras/kubernetes/api.yaml", deployment("api"))
    for paths in ([], ["."], ["extras/kubernetes/api.yaml", "charts/web"]):
        answer = fit(user, *paths)
        assert (placed(answer), answer["diagnostics"]) == ({"default/api": 1, "till/till": 4}, []), paths
    answer = fit(user, "-", stdin=deployment("api", 2))
    assert (placed(answer), answer["diagnostics"]) == ({"default/api": 2, "till/till": 4}, [])
    assert "no Kubernetes object in -" in user.azkctl("fit", "-", expect=1).stderr


def test_an_addon_is_fetched_from_its_repository_unless_offline(user):
    write_chart(user)
    user.run(["helm", "package", "charts/web", "-d", "repository"])
    user.run(["helm", "repo", "index", "repository"])
    with serving_folder(user.home / "repository") as url:
        user.describe(f"addons: [{{name: web, repository: '{url}'}}]", WORK)
        assert placed(fit(user)) == {"web/web": 2}
        assert fit(user, "--offline")["uncounted"] == ["the add-on web"]


def test_what_the_file_names_and_cannot_be_read_is_told_and_holds_nothing_up(user):
    user.write("work.yaml", deployment("web"))
    write_chart(user)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        far = f"repository: 'http://127.0.0.1:{silent.getsockname()[1]}'"
        addons = f"""{{name: a, {far}}}, {{name: b, {far}}}, {{name: gone, chart: ./gone}},
                     {{name: odd, chart: ./charts/web, values: {{pods: many}}}}"""
        user.describe(f"manifests: [absent.yaml], addons: [{addons}]", WORK)
        start = time.monotonic()
        text = user.azkctl("fit", "work.yaml").stdout
        assert time.monotonic() - start < 15
    assert (
        "1 pod placed, 0 pending, not counting the pods of absent.yaml, the add-on a, the add-on b, the add-on" in text
    )
    assert text.count("there was no answer in time") == 2
    assert "must be a whole number" in text


def test_neither_helm_nor_kustomize_gives_a_secret_away(user):
    secret = "tangerine-47-lantern"
    write_chart(user)
    user.write("charts/web/templates/bad.yaml", "{{ fail .Values.word }}")
    user.describe("addons: [{name: web, chart: ./charts/web, values: {word: '${WORD}'}}], manifests: [own]", WORK)
    for kustomization in (
        f"secretGenerator: [{{name: a, literals: [word={secret}, {secret}]}}]",
        f"patches: [{{patch: 'stringData: [{secret}'}}]",
    ):
        user.write("own/kustomization.yaml", kustomization)
        done = user.azkctl("fit", "--var", f"WORD={secret}", "--html", "fit.html")
        assert "cannot build the kustomization" in done.stdout
        assert "helm template: execution error" in done.stdout
        assert secret not in done.stdout + done.stderr + (user.home / "fit.html").read_text()
        refused = user.azkctl("plan", "--var", "WORD=another-word", expect=1)
        assert "cannot build the kustomization" in refused.stderr
        assert secret not in refused.stderr


def test_fluxs_folder_is_counted_and_what_flux_would_bring_is_named(user):
    user.describe("manifests: [clusters/shop]", WORK)
    user.write("clusters/shop/flux-system/gotk-components.yaml", deployment("source-controller"))
    user.write("clusters/shop/flux-system/gotk-sync.yaml", FLUX_SYNC)
    user.write("clusters/shop/flux-system/kustomization.yaml", "resources: [gotk-components.yaml, gotk-sync.yaml]")
    answer = fit(user)
    assert placed(answer) == {"default/source-controller": 1}
    assert answer["uncounted"] == ["Kustomization flux-system/apps"]


def test_apply_takes_a_kustomization_and_never_prunes_for_a_failed_build(cluster):
    def settings(value):
        generator = f"configMapGenerator: [{{name: built, literals: [a={value}]}}]"
        cluster.write(folder, f"{{{generator}, generatorOptions: {{disableNameSuffixHash: true}}}}")

    folder = "extras/kubernetes/settings/kustomization.yaml"
    settings("one")
    cluster.azkctl("apply", "--yes")
    assert cluster.kubectl("get", "configmap", "built", "-o=jsonpath={.data.a}") == "one"
    assert cluster.changes() == []

    settings("two")
    cluster.azkctl("plan", "--out", "saved.json")
    settings("three")
    assert "is stale" in cluster.azkctl("apply", "--plan", "saved.json", expect=1).stderr

    cluster.write(folder, "resources: [gone.yaml]")
    assert "cannot build the kustomization" in cluster.azkctl("apply", "--yes", "--prune", expect=1).stderr
    assert cluster.kubectl("get", "configmap", "built", "-o=jsonpath={.data.a}") == "one"
    cluster.write(folder, "resources: []")
    cluster.azkctl("apply", "--yes", "--prune")
    assert cluster.kubectl("get", "configmap", "built", "--ignore-not-found") == ""
