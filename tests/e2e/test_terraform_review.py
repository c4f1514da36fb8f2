"""`review`, on plans in the form that Terraform gives them."""

import json
import re

import pytest
from conftest import eventually, expect_golden

SMALL, LARGE = "Standard_D4ds_v5", "Standard_D8ds_v5"
MAIN, APPS = "azurerm_kubernetes_cluster.main", "azurerm_kubernetes_cluster_node_pool.apps"
GROUP = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/shop/providers"
ID = f"{GROUP}/Microsoft.ContainerService/managedClusters/shop"
SUBNET = f"{GROUP}/Microsoft.Network/virtualNetworks/net/subnets/nodes"
REPLACE = ["delete", "create"]

SYSTEM = {"name": "system", "vm_size": SMALL, "node_count": 2, "orchestrator_version": "1.35"}
CLUSTER = {
    "id": ID,
    "name": "shop",
    "location": "eastus2",
    "resource_group_name": "shop",
    "dns_prefix": "shop",
    "kubernetes_version": "1.35",
    "current_kubernetes_version": "1.35.2",
    "identity": [{"type": "SystemAssigned"}],
    "network_profile": [{"network_plugin": "azure", "network_plugin_mode": "overlay"}],
    "default_node_pool": [SYSTEM],
}
POOL = SYSTEM | {"name": "apps", "node_count": 3, "kubernetes_cluster_id": ID, "temporary_name_for_rotation": "spare"}


def change(address, before, edit=None, actions=None, **more):
    """`edit` is laid over `before`. Keys that start with `action_` lie beside the change, and the others within it."""
    if before is not None and "kubernetes_cluster_id" in before:
        before = {"id": f"{before['kubernetes_cluster_id']}/agentPools/{before['name']}"} | before
    after = None if actions == ["delete"] else (before or {}) | (edit or {})
    actions = actions or ["create" if before is None else "no-op" if before == after else "update"]
    outer = {key: more.pop(key) for key in list(more) if key.startswith("action_")}
    entry = {"address": address, "mode": "managed", "type": re.search(r"az(urerm|api)_\w+", address)[0]}
    return entry | outer | {"change": {"actions": actions, "before": before, "after": after} | more}


def cluster(**edit):
    return change(MAIN, CLUSTER, edit)


def apps(**edit):
    return change(APPS, POOL, edit)


def run(user, changes, *flags, expect=0, **members):
    user.write("plan.json", json.dumps({"format_version": "1.2", "resource_changes": changes} | members))
    return user.azkctl("review", "plan.json", *flags, expect=expect)


def reviewed(user, changes, *flags, **options):
    return json.loads(run(user, changes, "-o", "json", *flags, **options).stdout)


def pools(review, *keys):
    found = [pool for each in review["clusters"] for pool in each["pools"]]
    return {pool["name"]: tuple(pool[key] for key in keys or ("action", "nodesDisrupted", "drained")) for pool in found}


def errors(review):
    return [each["rule"] for each in review["diagnostics"] if each["severity"] == "error"]


def deployment(name, replicas, selector):
    pod = {
        "nodeSelector": selector,
        "containers": [{"name": "a", "image": "a", "resources": {"requests": {"cpu": "10m"}}}],
    }
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}}
    spec["template"] = {"metadata": {"labels": {"app": name}}, "spec": pod}
    return json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"node_labels": {"a": "b"}}, ("update", 0, False)),
        ({"node_count": 5}, ("scale-up", 0, False)),
        ({"node_count": 1}, ("scale-down", 2, True)),
        ({"auto_scaling_enabled": True, "min_count": 1, "max_count": 2}, ("scale-down", 1, True)),
        ({"orchestrator_version": "1.35.2"}, ("reimage", 3, True)),
        ({"vm_size": LARGE}, ("rotate", 3, False)),
        ({"kubelet_config": [{"pod_max_pid": 4096}]}, ("rotate", 3, False)),
        ({"enable_node_public_ip": True}, ("rotate", 3, False)),
        ({"fips_enabled": False, "zones": [], "tags": {"a": "b"}}, ("update", 0, False)),
    ],
)
def test_an_update_in_place_is_told_by_what_it_does_to_nodes(user, edit, expected):
    assert pools(reviewed(user, [cluster(), apps(**edit)])) == {"apps": expected}


def test_a_clusters_setting_reimages_all_pools_and_spot_nodes_are_not_drained(user):
    spot = change(APPS, POOL | {"priority": "Spot"})
    review = reviewed(
        user, [cluster(network_profile=[CLUSTER["network_profile"][0] | {"network_policy": "calico"}]), spot]
    )
    assert pools(review) == {"system": ("reimage", 2, True), "apps": ("reimage", 3, False)}


OLD_POOL = POOL | {"orchestrator_version": "1.32"}
ENTRA = "azure_active_directory_role_based_access_control"
AUTOSCALED = SYSTEM | {"auto_scaling_enabled": True, "min_count": 1, "max_count": 5}
REFUSED = {
    "skipped-minor": [cluster(kubernetes_version="1.37")],
    "version-downgrade": [cluster(), apps(orchestrator_version="1.34")],
    "version-skew": [cluster(kubernetes_version="1.36"), change(APPS, OLD_POOL, {"orchestrator_version": "1.35"})],
    "version-skew patch": [cluster(), apps(orchestrator_version="1.35.3")],
    "upgrade-channel": [cluster(kubernetes_version="1.36", automatic_upgrade_channel="stable")],
    "fixed-setting": [change(MAIN, CLUSTER | {ENTRA: [{"azure_rbac_enabled": True}]}, {ENTRA: []})],
    "rotation-name": [cluster(default_node_pool=[SYSTEM | {"vm_size": LARGE}])],
    "rotation-name windows": [
        cluster(),
        change(APPS, POOL | {"os_type": "Windows"}, {"max_pods": 50, "temporary_name_for_rotation": "toolong"}),
    ],
    "rotation-name shared": [cluster(), apps(max_pods=50), change(APPS + "2", POOL | {"name": "b"}, {"max_pods": 50})],
    "name-taken": [cluster(), change(APPS, POOL, {"priority": "Spot"}, ["create", "delete"])],
    "name-taken moved": [cluster(), change(APPS, POOL, actions=["delete"]), change(APPS + "2", None, POOL)],
    "name-taken cluster": [change(MAIN, CLUSTER, {"dns_prefix": "other"}, ["create", "delete"])],
    "provider-refusal": [
        change(
            MAIN, CLUSTER | {"default_node_pool": [AUTOSCALED]}, {"default_node_pool": [AUTOSCALED | {"node_count": 3}]}
        )
    ],
    "provider-refusal spot": [cluster(), change(APPS, None, POOL | {"eviction_policy": "Delete"})],
    "provider-refusal range": [
        change(
            MAIN, None, CLUSTER | {"network_profile": [{"network_plugin": "kubenet", "service_cidr": "10.1.0.0/16"}]}
        )
    ],
    "network-change": [
        change(
            MAIN,
            CLUSTER | {"network_profile": [{"network_plugin": "kubenet", "network_policy": "calico"}]},
            {"network_profile": [CLUSTER["network_profile"][0] | {"network_policy": "calico"}]},
        )
    ],
    "ephemeral-disk-size": [cluster(), apps(os_disk_type="Ephemeral", os_disk_size_gb=512)],
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_azure_or_the_provider_refuses_is_an_error(user, case):
    assert errors(reviewed(user, REFUSED[case], expect=1)) == [case.split()[0]]


def test_long_term_support_skips_minors(user):
    long_term = CLUSTER | {"sku_tier": "Premium", "support_plan": "AKSLongTermSupport"}
    review = reviewed(user, [change(MAIN, long_term, {"kubernetes_version": "1.37"})])
    assert review["clusters"][0]["upgrade"] == {"from": "1.35.2", "to": "1.37"}


def test_a_pool_with_the_temporary_name_is_deleted(user):
    other = change(APPS + "2", POOL | {"name": "spare"})
    review = reviewed(user, [cluster(), apps(vm_size=LARGE), other], expect=1)
    assert pools(review, "action", "refused") == {"apps": ("rotate", False), "spare": ("delete", False)}


@pytest.mark.parametrize("is_read", [False, True])
@pytest.mark.parametrize(("nodes", "expected"), [(3, []), (4, ["room-for-change"])])
def test_the_subnet_must_hold_the_temporary_pool(user, nodes, expected, is_read):
    """251 addresses hold 8 nodes of 31."""
    place = {"resource_group_name": "shop", "location": "eastus2"}
    flat = {
        "network_profile": [{"network_plugin": "azure"}],
        "default_node_pool": [SYSTEM | {"vnet_subnet_id": SUBNET}],
    }
    subnet = {"id": SUBNET, "name": "nodes", "virtual_network_name": "net", "address_prefixes": ["10.8.0.0/24"]}
    changes = [
        change("azurerm_virtual_network.net", place | {"name": "net", "address_space": ["10.8.0.0/16"]}),
        change("azurerm_subnet.nodes", subnet | {"resource_group_name": "shop"}),
        change(MAIN, CLUSTER | flat),
        change(APPS, POOL | {"node_count": nodes, "vnet_subnet_id": SUBNET}, {"vm_size": LARGE}),
    ]
    if is_read:
        changes[:2] = [changes[1] | {"address": "data.azurerm_subnet.nodes", "mode": "data"}]
    assert errors(reviewed(user, changes, expect=len(expected))) == expected


@pytest.mark.parametrize(
    ("ranges", "expected"), [(["10.8.0.0/23"], ["subnet-in-use"]), (["10.8.0.0/24", "10.8.4.0/24"], [])]
)
def test_a_subnet_with_nodes_keeps_its_range(user, ranges, expected):
    subnet = {"id": SUBNET, "name": "nodes", "virtual_network_name": "net", "address_prefixes": ["10.8.0.0/24"]}
    changes = [
        change("azurerm_subnet.nodes", subnet | {"resource_group_name": "shop"}, {"address_prefixes": ranges}),
        change(MAIN, CLUSTER | {"default_node_pool": [SYSTEM | {"vnet_subnet_id": SUBNET}]}),
    ]
    assert errors(reviewed(user, changes, expect=len(expected))) == expected


def test_the_autoscalers_range_holds_the_count_only_of_a_pool_that_is_made(user):
    scaled = POOL | {"auto_scaling_enabled": True, "min_count": 1, "max_count": 9}
    assert errors(reviewed(user, [cluster(), change(APPS, scaled, {"min_count": 5})])) == []
    for made in change(APPS, None, scaled | {"min_count": 5}), change(APPS, scaled, {"min_count": 5, "max_pods": 50}):
        assert errors(reviewed(user, [cluster(), made], expect=1)) == ["autoscale-range"]


def test_an_old_error_counts_only_for_a_pool_that_is_made_anew(user):
    faulty = POOL | {"os_disk_type": "Ephemeral", "os_disk_size_gb": 512}
    assert reviewed(user, [cluster(tags={"a": "b"}), change(APPS, faulty)])["diagnostics"] == []
    (warning,) = reviewed(user, [cluster(), change(APPS, faulty, {"node_count": 4})])["diagnostics"]
    assert warning["severity"] == "warning" and "already has this problem" in warning["message"]
    assert errors(reviewed(user, [cluster(), change(APPS, faulty, {"max_pods": 50})], expect=1)) == [warning["rule"]]


def test_an_unknown_value_is_never_an_error(user):
    nameless = POOL | {"temporary_name_for_rotation": None}
    unknown = change(APPS, nameless, {"vm_size": None}, after_unknown={"vm_size": True})
    written = {"address": APPS, "expressions": {"vm_size": {"references": ["data.external.size.result"]}}}
    review = reviewed(user, [cluster(), unknown], configuration={"root_module": {"resources": [written]}})
    assert pools(review, "action", "certain") == {"apps": ("rotate", False)}
    assert "temporary_name_for_rotation" in review["notChecked"][0] and f"{APPS}.vm_size" in review["notChecked"][-1]
    assert "the cost of the pool apps" in review["notChecked"]
    assert review["cost"]["changeMonthlyUsd"] == {"min": 0, "max": 0}


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_a_sensitive_value_is_not_printed(user, form):
    changes = [
        change(
            MAIN,
            CLUSTER,
            {"dns_prefix": "hush"},
            REPLACE,
            replace_paths=[["dns_prefix"]],
            after_sensitive={"dns_prefix": True},
        ),
        change(APPS, POOL, {"vm_size": "Standard_Hush"}, after_sensitive={"vm_size": True}),
    ]
    printed = run(user, changes, "-o", form, expect=1)
    assert "dns_prefix" in printed.stdout and "hush" not in (printed.stdout + printed.stderr).lower()


def test_a_plan_that_leaves_aks_alone_says_so(user):
    moved = cluster() | {"previous_address": "azurerm_kubernetes_cluster.old"}
    forgotten = change(APPS, POOL, actions=["forget"], after=None)
    assert run(user, [moved, forgotten, change("azurerm_key_vault.a", None, {})]).stdout == "No change to AKS.\n"


def test_a_pool_whose_cluster_is_made_elsewhere_is_reviewed(user):
    review = reviewed(user, [apps(vm_size=LARGE), change(APPS + "2", POOL | {"name": "old"}, actions=["delete"])])
    assert [each["name"] for each in review["clusters"]] == ["shop"]
    assert pools(review) == {"apps": ("rotate", 3, False), "old": ("delete", 3, False)}


def test_the_data_source_tells_of_a_cluster_that_is_made_elsewhere(user):
    listed = CLUSTER | {"agent_pool_profile": [{"name": "system"}, {"name": "spare"}]}
    read = change(f"data.{MAIN}", listed) | {"mode": "data"}
    assert errors(reviewed(user, [read, apps(vm_size=LARGE)], expect=1)) == ["rotation-name"]
    assert errors(reviewed(user, [read, apps(orchestrator_version="1.36")], expect=1)) == ["version-skew"]
    assert reviewed(user, [read, apps(node_count=4)])["cost"]["changeMonthlyUsd"]["min"] > 100


def test_the_cost_changes_by_the_nodes_that_come(user):
    one = reviewed(user, [cluster(), apps(node_count=4)])["cost"]["changeMonthlyUsd"]["min"]
    gone = reviewed(user, [cluster(), change(APPS, POOL, actions=["delete"])])["cost"]["changeMonthlyUsd"]["min"]
    assert one > 100 and gone == pytest.approx(-3 * one, abs=0.05)


def eventful_plan():
    other = CLUSTER | {"id": ID + "2", "name": "`<img src=x>@all"}
    return [
        cluster(kubernetes_version="1.36", default_node_pool=[SYSTEM | {"orchestrator_version": "1.36"}]),
        apps(vm_size=LARGE, temporary_name_for_rotation=None),
        change(APPS + "2", POOL | {"name": "batch"}, {"name": "jobs"}, REPLACE, replace_paths=[["name"]]),
        change(f'module.old["a"].{MAIN}', other, actions=["delete"], action_reason="delete_because_no_module"),
    ]


@pytest.mark.parametrize(("form", "name"), [("text", "review.txt"), ("markdown", "review.md")])
def test_the_whole_report(user, form, name):
    user.write("web.json", deployment("web", 2, {"agentpool": "apps"}))
    printed = run(user, eventful_plan(), "web.json", "-o", form, expect=1).stdout
    printed = re.sub(r"\$[\d,]+", "$N", printed)
    expect_golden(name, printed)


def test_a_rotation_is_an_outage_for_pods_that_select_the_pool_by_name(user):
    labelled = change(APPS, POOL | {"node_labels": {"tier": "web"}}, {"vm_size": LARGE})
    user.write("by-label.json", deployment("web", 2, {"tier": "web"}))
    user.write("by-name.json", deployment("web", 2, {"agentpool": "apps"}))
    (gap,) = reviewed(user, [cluster(), labelled], "by-label.json")["rehearsal"]
    assert (gap["verdict"], gap["fewestReady"], gap["moves"]) == ("gap", 0, 2)
    (outage,) = reviewed(user, [cluster(), labelled], "by-name.json", expect=1)["rehearsal"]
    assert (outage["verdict"], outage["outage"]) == ("waits", True)


def test_a_budget_stops_an_upgrade_unless_that_is_forced(user):
    spec = {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "web"}}}
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}, "spec": spec}
    user.write("pods/budget.json", json.dumps(budget))
    user.write("pods/web.json", deployment("web", 2, {"agentpool": "apps"}))
    upgrade = apps(orchestrator_version="1.35.2")
    assert reviewed(user, [cluster(), upgrade], "pods", expect=1)["rehearsal"][0]["verdict"] == "stuck"
    override = [{"force_upgrade_enabled": True, "effective_until": "2999-01-01T00:00:00Z"}]
    assert not reviewed(user, [cluster(upgrade_override=override), upgrade], "pods")["rehearsal"][0]["outage"]


def test_live_pods_are_rehearsed_without_a_write(start_cloud):
    user = start_cloud()
    user.describe(pools=f"{{name: apps, vmSize: {SMALL}, count: 3}}")
    user.azkctl("apply", "--yes")
    user.kubectl("apply", "-f", user.write("web.json", deployment("web", 2, {"agentpool": "apps"})))
    eventually(lambda: user.objects("deployments")[0]["status"].get("readyReplicas") == 2)
    (live,) = (each["id"] for each in user.resources() if each["id"].endswith("managedClusters/shop"))
    pool, writes = POOL | {"kubernetes_cluster_id": live}, user.writes()
    for beside in [change(MAIN, CLUSTER | {"id": live})], []:
        for action, verdict in ({"edit": {"vm_size": LARGE}}, "waits"), ({"actions": ["delete"]}, "no-place"):
            review = reviewed(user, [*beside, change(APPS, pool, **action)], "--live", expect=1)
            assert [each["verdict"] for each in review["rehearsal"] if each["name"] == "web"] == [verdict]
    assert user.writes() == writes


def test_a_plan_is_read_from_a_pipe_and_as_utf_16_but_a_state_is_refused(user):
    plan = json.dumps({"format_version": "1.2", "resource_changes": [cluster(), apps(node_count=1)]})
    (user.home / "wide.json").write_text(plan, encoding="utf-16")
    assert user.azkctl("review", "wide.json").stdout == user.azkctl("review", "-", stdin=plan).stdout != ""
    assert "shows a state" in user.azkctl("review", "-", stdin='{"format_version": "1.0"}', expect=1).stderr


def test_a_finding_is_at_the_line_in_the_folder_where_a_comment_waives_it(user):
    source = 'resource "azurerm_kubernetes_cluster" "main" {\n  name = "shop"\n  kubernetes_version = "1.37"%s\n}\n'
    user.write("main.tf", source % "")
    assert "main.tf:3:" in run(user, REFUSED["skipped-minor"], expect=1).stdout
    user.write("main.tf", source % " # azkctl:waive skipped-minor")
    assert "No error" in run(user, REFUSED["skipped-minor"]).stdout


def test_a_waiver_in_a_file_of_variables_counts_if_that_is_named(user):
    user.write(
        "main.tf",
        'variable "v" {}\nresource "azurerm_kubernetes_cluster" "main" {\n  kubernetes_version = var.v\n}\n',
    )
    user.write("prod.tfvars", 'v = "1.37" # azkctl:waive skipped-minor, zonez\n')
    plan = {"variables": {"v": {"value": "1.37"}}}
    assert errors(reviewed(user, REFUSED["skipped-minor"], expect=1, **plan)) == ["skipped-minor"]
    (slip,) = reviewed(user, REFUSED["skipped-minor"], "--var-file", "prod.tfvars", **plan)["diagnostics"]
    assert (slip["rule"], slip["file"]) == ("waiver", "prod.tfvars")


def test_a_sensitive_count_is_followed_and_not_printed(user):
    secret = {"node_count": True}
    fewer = change(APPS, POOL | {"node_count": 77}, {"node_count": 55}, before_sensitive=secret, after_sensitive=secret)
    assert pools(reviewed(user, [cluster(), fewer])) == {"apps": ("scale-down", None, True)}
    assert not re.search(r"\d", run(user, [cluster(), fewer]).stdout)


def azapi(name, kind, parent, properties, edit, encode=dict):
    outer = {"type": f"Microsoft.ContainerService/{kind}@2025-07-01", "name": name, "parent_id": parent}
    if kind == "managedClusters":
        outer |= {"id": ID, "location": "eastus2", "identity": [{"type": "SystemAssigned"}]}
    before, after = ({"body": encode({"properties": each})} for each in (properties, properties | (edit or {})))
    return change(f"azapi_resource.{name}", outer | before, after, ["delete"] if edit is None else None)


PROFILE = {"vmSize": SMALL, "count": 3, "mode": "System", "orchestratorVersion": "1.34"}


@pytest.mark.parametrize("encode", [dict, json.dumps])
@pytest.mark.parametrize(
    ("of_cluster", "of_pool", "expected", "refusals"),
    [
        ({}, {"count": 2}, ("scale-down", 1, True), []),
        ({}, {"orchestratorVersion": "1.35"}, ("reimage", 3, True), []),
        ({}, {"osSKU": "AzureLinux"}, ("reimage", 3, True), []),
        ({}, {"vmSize": LARGE}, ("update", 0, False), ["fixed-setting"]),
        ({"dnsPrefix": "other"}, {"tags": {"a": "b"}}, ("update", 0, False), ["fixed-setting"]),
        ({}, None, ("delete", 3, False), ["last-system-pool"]),
    ],
)
def test_azapi_sends_its_body_as_it_is(user, encode, of_cluster, of_pool, expected, refusals):
    first = PROFILE | {"name": "first", "mode": "User"}
    body = {"dnsPrefix": "shop", "kubernetesVersion": "1.35", "agentPoolProfiles": [first]}
    changes = [
        azapi("shop", "managedClusters", GROUP.removesuffix("/providers"), body, of_cluster, encode),
        azapi("apps", "managedClusters/agentPools", ID, PROFILE | {"osSKU": "Ubuntu"}, of_pool, encode),
    ]
    review = reviewed(user, changes, expect=len(refusals))
    assert pools(review) == {"apps": expected}
    assert [rule for rule in errors(review) if rule != "system-pool"] == refusals


def test_a_rotation_that_failed_halfway_only_ends_the_temporary_pool(user):
    left = CLUSTER | {"default_node_pool": [SYSTEM | {"name": "spare"}]}
    review = reviewed(
        user, [change(MAIN, left, {"default_node_pool": [SYSTEM | {"temporary_name_for_rotation": "spare"}]})]
    )
    assert pools(review, "action", "formerName") == {"system": ("replace", "spare")}


def test_pools_are_found_in_the_clusters_of_a_for_each(user):
    """The plan names neither the instance nor the attribute of `main[each.key].id`."""
    open_id = {"after_unknown": {"kubernetes_cluster_id": True}}
    changes = [
        change(f'{MAIN}["old"]', CLUSTER, {"id": None, "dns_prefix": "other"}, REPLACE),
        change(f'{MAIN}["new"]', None, CLUSTER | {"id": None, "name": "new", "dns_prefix": "new"}),
        change(f'{APPS}["old"]', POOL, {"kubernetes_cluster_id": None}, REPLACE, **open_id),
        change(f'{APPS}["new"]', None, POOL | {"kubernetes_cluster_id": None}, **open_id),
    ]
    written = {"address": APPS, "expressions": {"kubernetes_cluster_id": {"references": [MAIN, "each.key"]}}}
    review = reviewed(user, changes, configuration={"root_module": {"resources": [written]}}, expect=1)
    found = {each["name"]: [pool["action"] for pool in each["pools"]] for each in review["clusters"]}
    assert found == {"shop": ["replace", "replace"], "new": ["create", "create"]}


def test_a_wrong_path_fails_though_no_node_changes(user):
    assert "nowhere" in run(user, [cluster()], "nowhere", expect=1).stderr
