"""Overlays and variables, as the commands take them."""

import json
import shutil

from conftest import ROOT


def test_three_environments_come_from_one_base(records):
    shutil.copytree(ROOT / "examples/environments", records.home / "clusters")
    records.azkctl("check", "-f", "clusters/base.yaml", expect=1)
    for stage in ("dev", "stage", "prod"):
        files = ["-f", "clusters/base.yaml", "-f", f"clusters/{stage}.yaml"]

        records.azkctl("apply", "--yes", "--infra-only", *files)
        assert records.changes("-f", "-", stdin=records.azkctl("render", *files).stdout) == []

    def summary(cluster):
        properties = cluster["properties"]
        pools = {pool["name"]: pool.get("scaleSetPriority") == "Spot" for pool in properties["agentPoolProfiles"]}
        ranges = properties.get("apiServerAccessProfile", {}).get("authorizedIPRanges", [])
        channel = properties["autoUpgradeProfile"]["upgradeChannel"]
        return cluster["tags"]["team"], cluster["sku"]["tier"], channel, len(ranges), pools

    clusters = records.arm("/providers/Microsoft.ContainerService/managedClusters?api-version=2025-07-01")
    assert {cluster["name"]: summary(cluster) for cluster in clusters} == {
        "shop-dev": ("web", "Free", "patch", 0, {"system": False, "web": False}),
        "shop-stage": ("web", "Free", "rapid", 1, {"system": False, "web": False, "batch": True}),
        "shop-prod": ("web", "Standard", "patch", 1, {"system": False, "web": False, "batch": False}),
    }


def test_a_finding_shows_the_line_of_the_file_that_set_the_value(user):
    user.describe()
    user.write("prod.yaml", "spec:\n  nodePools:\n    - {name: system, osDisk: {type: Ephemeral, sizeGiB: 999}}\n")
    files = ["-f", "cluster.yaml", "-f", "prod.yaml"]
    first, excerpt, *_ = user.azkctl("plan", *files, expect=1).stderr.splitlines()
    assert first.startswith("prod.yaml:3:57: error:") and excerpt.endswith("sizeGiB: 999}}")
    result = json.loads(user.azkctl(*files[:2], "check", *files[2:], "-o", "sarif", expect=1).stdout)
    (error,) = (each for each in result["runs"][0]["results"] if each["level"] == "error")
    assert error["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "prod.yaml"
    assert "prod.yaml:3:57" in user.azkctl("plan", *files, "-o", "markdown", expect=1).stdout


def test_a_path_is_relative_to_the_file_that_wrote_it(records):
    def manifests(*arguments, **options):
        return [name for _, name in records.changes(*arguments, **options) if name.startswith("of-")]

    records.describe()
    records.write("shared/base.yaml", (records.home / "cluster.yaml").read_text())
    records.write("real/deep/prod.yaml", "spec: {manifests: [../app]}")
    (records.home / "link").symlink_to("real/deep")
    for folder, name in (("shared/extras/kubernetes", "of-base"), ("real/app", "of-prod"), ("app", "of-nobody")):
        records.write(f"{folder}/a.yaml", f"{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}")
    for overlay, expected in (([], ["of-base"]), (["-f", "link/prod.yaml"], ["of-prod"])):
        files = ["-f", "shared/base.yaml", *overlay]
        assert manifests(*files) == expected
        assert manifests("-f", "-", stdin=records.azkctl("render", *files).stdout) == expected


def test_render_does_not_turn_a_missing_folder_into_an_empty_list(user):
    user.describe()
    user.write("elsewhere/cluster.yaml", (user.home / "cluster.yaml").read_text())
    user.write("extras/kubernetes/a.yaml", "")
    assert "write spec.manifests" in user.azkctl("render", "-f", "elsewhere/cluster.yaml", expect=1).stderr


def test_variables_come_from_flags_and_only_by_name_from_the_environment(user):
    user.describe('kubernetesVersion: 1.30, tags: {a: "${A}", b: "${B}"}', '{name: more, vmSize: x, count: "${N}"}')
    flags = ["--var", "A=old", "render", "-o", "json", "--var", "A=x: [y]=z", "--var", "N=4"]
    done = user.azkctl(*flags, "--var", "B", "--var", "C=1", env={"B": "2"})
    spec = json.loads(done.stdout)["clusters"][0]["spec"]
    assert spec["tags"] == {"a": "x: [y]=z", "b": "2"}
    assert (spec["kubernetesVersion"], spec["nodePools"][1]["count"]) == ("1.30", 4)
    assert "--var C: no file has ${C}" in done.stderr

    assert "[undeclared-variable]" in user.azkctl(*flags, env={"B": "2"}, expect=1).stderr
    assert "the environment has no B" in user.azkctl(*flags, "--var", "B", expect=2).stderr
    assert "hunter2" not in user.azkctl(*flags, "--var", "hunter2!", expect=2).stderr
    assert "not UTF-8" in user.azkctl(*flags, "--var", "B=\udcff", expect=2).stderr


def test_a_file_that_is_not_there_never_passes_for_an_empty_overlay(user):
    user.describe()
    assert "cannot read prdo.yaml" in user.azkctl("render", "-f", "cluster.yaml", "-f", "prdo.yaml", expect=1).stderr
    assert "is empty" in user.azkctl("render", "-f", "cluster.yaml", "-f", "-", expect=1).stderr
    user.azkctl("render", "-f", "cluster.yaml", "-f", "", expect=2)
    user.azkctl("render", "-f", "-", "-f", "-", expect=2)


def test_resources_of_one_name_are_told_apart_by_type(user):
    kinds = ["Microsoft.Network/routeTables", "Microsoft.Network/networkSecurityGroups"]
    entries = ", ".join(f"{{type: {kind}, apiVersion: 2024-03-01, name: edge}}" for kind in kinds)
    user.describe(f"resources: [{entries}]")
    flags = ["render", "-o", "json", "-f", "cluster.yaml", "-f", "-"]
    done = user.azkctl(*flags, stdin=f"spec: {{resources: [{{name: edge, type: {kinds[1]}, $patch: delete}}]}}")
    assert [each["type"] for each in json.loads(done.stdout)["clusters"][0]["spec"]["resources"]] == kinds[:1]
    unclear = user.azkctl(*flags, stdin="spec: {resources: [{name: edge, body: {}}]}", expect=1)
    assert "<stdin>:1:20: error: several earlier items are named 'edge'" in unclear.stderr
