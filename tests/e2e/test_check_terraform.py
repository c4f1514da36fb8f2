"""`check` and `fit` of Terraform where it is. src/convert/in_place/ has the test of every rule."""

import json
import re
import shutil

import pytest
from conftest import BUILD, ROOT


def cluster(label="main", name='"shop"', size='"Standard_D4ds_v5"', count=2, pool="", more="", group='"shop"'):
    return f"""resource "azurerm_kubernetes_cluster" "{label}" {{
  name                = {name}
  location            = "eastus2"
  resource_group_name = {group}
  dns_prefix          = "shop"
  node_os_upgrade_channel = "None"
  identity {{ type = "SystemAssigned" }}
  default_node_pool {{
    name       = "system"
    vm_size    = {size}
    node_count = {count}
    {pool}
  }}
  {more}
}}
"""


def node_pool(arguments, name='"work"', of="azurerm_kubernetes_cluster.main.id"):
    return f"""resource "azurerm_kubernetes_cluster_node_pool" "work" {{
  name                  = {name}
  kubernetes_cluster_id = {of}
  vm_size               = "Standard_D4ds_v5"
  {arguments}
}}
"""


def check(user, *flags, path=".", expect=None, **options):
    return json.loads(user.azkctl("check", "--terraform", path, *flags, "-o", "json", expect=expect, **options).stdout)


def places(answer, severities=("error", "warning")):
    return [(d["rule"], d["file"], d["line"]) for d in answer["diagnostics"] if d["severity"] in severities]


def test_three_mistakes_are_found_at_their_lines(user, shared):
    shutil.copytree(shared / "cases/terraform-faults/three-mistakes", user.home, dirs_exist_ok=True)
    answer = check(user, expect=1)
    assert places(answer, ["error"]) == [
        ("subnet-size", "main.tf", 15),
        ("service-range-overlap", "main.tf", 23),
        ("ephemeral-disk-size", "main.tf", 28),
    ]
    helps = {each["rule"]: each["help"] for each in answer["diagnostics"]}
    assert helps["ephemeral-disk-size"].startswith("use os_disk_size_gb = 50, or vm_size = ")
    assert helps["service-range-overlap"] == 'use service_cidr = "10.96.0.0/16" with dns_service_ip = "10.96.0.10"'


class TestWhereAValueIsWritten:
    @pytest.fixture
    def infra(self, user):
        user.write("infra/modules/aks/main.tf", cluster(pool="max_pods = var.pool.pods"))
        user.write(
            "infra/modules/aks/variables.tf", 'variable "pool" {\n  type = object({ pods = optional(number, 7) })\n}\n'
        )
        user.write(
            "infra/main.tf",
            'variable "pods" {\n  type    = map(number)\n  default = { prod = 8 }\n}\n'
            'locals {\n  pool = merge({ zones = [] }, { pods = lookup(var.pods, "prod", 30) })\n}\n'
            'module "aks" {\n  source = "./modules/aks"\n  pool   = local.pool\n}\n',
        )
        return user

    def test_is_found_through_variables_locals_and_modules(self, infra):
        assert places(check(infra, path="infra")) == [("max-pods", "infra/main.tf", 3)]
        infra.write("infra/terraform.tfvars", "# Pods\npods = {\n  dev  = 30\n  prod = 9\n}\n")
        (finding,) = check(infra, path="infra", expect=1)["diagnostics"]
        address = "module.aks.azurerm_kubernetes_cluster.main.default_node_pool[0].max_pods"
        assert (finding["file"], finding["line"], finding["column"]) == ("infra/terraform.tfvars", 4, 10)
        assert finding["message"] == f"max_pods must be 10 to 250, not 9: at {address} (infra/modules/aks/main.tf:12)"
        assert (finding["path"], finding["fixes"]) == (address, [[{"path": address, "yaml": "30"}]])

    def test_is_where_sarif_points(self, infra):
        done = infra.azkctl("check", "--terraform", "infra/", "-o", "sarif", expect=1)
        (result,) = json.loads(done.stdout)["runs"][0]["results"]
        assert result["locations"][0]["physicalLocation"] == {
            "artifactLocation": {"uri": "infra/main.tf"},
            "region": {"startLine": 3, "startColumn": 22, "endColumn": 23},
        }

    def test_is_the_argument_for_a_value_from_the_command_line(self, infra):
        for flags, env in [(["--var", "pods={prod=3}"], {}), ([], {"TF_VAR_pods": "{prod=3}"})]:
            ((_, file, _),) = places(check(infra, *flags, path="infra", env=env))
            assert (infra.home / file).is_file()

    def test_is_the_call_of_a_fetched_module(self, infra):
        shutil.move(infra.home / "infra/modules", infra.home / "infra/.terraform/modules")
        infra.write("infra/main.tf", '\nmodule "aks" {\n  source = "acme/aks/azurerm"\n  pool   = {}\n}\n')
        unfetched = check(infra, path="infra", expect=0)
        assert [each["path"] for each in unfetched["unknown"]] == ["module.aks"]
        assert "terraform init" in unfetched["diagnostics"][0]["message"]
        listed = {"Modules": [{"Key": "aks", "Dir": ".terraform/modules/aks"}]}
        infra.write("infra/.terraform/modules/modules.json", json.dumps(listed))
        assert places(check(infra, path="infra")) == [("max-pods", "infra/main.tf", 2)]

    @pytest.mark.parametrize(
        ("file", "line"), [("main.tf", 3), ("main.tf", 8), ("modules/aks/main.tf", 12), ("modules/aks/main.tf", 1)]
    )
    @pytest.mark.parametrize(
        "form", ["{} # azkctl:waive zones, MAX-PODS as we know better", "// azkctl:waive max-pods\n{}"]
    )
    def test_is_where_a_comment_waives_a_rule(self, infra, file, line, form):
        lines = (infra.home / "infra" / file).read_text().split("\n")
        lines[line - 1] = form.format(lines[line - 1])
        infra.write(f"infra/{file}", "\n".join(lines))
        assert "max-pods" not in [rule for rule, _, _ in places(check(infra, path="infra"))]


def test_a_waiver_counts_for_its_own_line_and_rule_and_a_slip_in_it_is_told(user):
    user.write(
        "main.tf",
        cluster(pool="max_pods = 251 # azkctl:waive max-pod") + node_pool("max_pods = 252 # azkctl:waive max-pods"),
    )
    answer = check(user, expect=1)
    assert places(answer) == [("max-pods", "main.tf", 12), ("waiver", "main.tf", 12)]
    assert answer["diagnostics"][1]["help"] == "use max-pods"


def test_unknown_values_are_one_line_and_cost_nothing(user):
    variables = "".join(f'variable "{name}" {{}}\n' for name in ("name", "size", "nodes", "pools"))
    pools = node_pool("node_count = var.nodes") + node_pool("for_each = var.pools").replace('"work" {', '"more" {')
    user.write("main.tf", variables + cluster(name="var.name", pool="host_group_id = azurerm_x.y.id") + pools)
    answer = check(user, expect=0)
    unknown = {each["path"]: each["source"] for each in answer["unknown"]}
    assert unknown["azurerm_kubernetes_cluster_node_pool.work.node_count"] == "var.nodes"
    assert unknown["azurerm_kubernetes_cluster.main.name"] == "var.name"
    assert "var.pools" in unknown.values()
    assert [each["rule"] for each in answer["diagnostics"]] == ["unknown-value"]
    text = user.azkctl("check", "--terraform", ".").stdout
    assert text.split("\n\n")[0].count("\n") == 0
    assert re.search(r"^work +Standard_D4ds_v5 +unknown +unknown +unknown$", text, re.M)

    user.write("web.yaml", (ROOT / "examples/terraform/workload.yaml").read_text())
    user.write("terraform.tfvars", "pools = {}")
    fit = user.azkctl("fit", "--terraform", ".", "web.yaml", expect=1)
    assert "node_count, which comes from var.nodes" in fit.stderr
    assert "--live needs" in user.azkctl("check", "--terraform", ".", "--live", expect=1).stderr


def test_what_has_no_key_of_ours_is_no_finding(user):
    more = 'edge_zone = "x"\n  brand_new { a = 1 }\n'
    more += 'network_profile {\n network_plugin = "azure"\n outbound_type = "none"\n}'
    user.write("main.tf", cluster(pool='os_sku = "Ubuntu"', more=more) + 'resource "azurerm_key_vault" "v" {}\n')
    assert check(user, expect=0)["diagnostics"] == []


WINDOW = 'maintenance_window_node_os {{\n frequency = "Daily"\n interval = 1\n start_time = "{}"\n duration = {}\n}}'
SUBNET = """resource "azurerm_subnet" "s" {{
  name = "s"
  resource_group_name = "net"
  virtual_network_name = "net"
  address_prefixes = ["{}"]
}}
"""


@pytest.mark.parametrize(
    ("text", "wrong", "says"),
    [
        (cluster() + node_pool("", name='"system"'), 'name                  = "system"', "also named"),
        (cluster() + node_pool('node_taints = ["a=b:NoScheduled"]'), "NoScheduled", "did you mean 'NoSchedule'"),
        (cluster() + node_pool('os_type = "Widnows"'), "Widnows", "Windows"),
        (cluster() + node_pool("node_count = -1"), "-1", "0"),
        (cluster(count='"two"'), "two", "number"),
        (
            cluster(pool="vnet_subnet_id = azurerm_subnet.s.id") + SUBNET.format("10.50.1.5/24"),
            "1.5/24",
            "10.50.1.0/24",
        ),
        (cluster(more=WINDOW.format("24:00", 4)), "24:00", "24:00"),
        (cluster(more=WINDOW.format("02:00", 3)), "duration", "4"),
        (cluster(pool="min_count = 1"), "min_count", "min_count needs auto_scaling_enabled"),
    ],
)
def test_a_value_that_our_file_could_not_hold_is_an_error_at_its_line(user, text, wrong, says):
    user.write("main.tf", text)
    (error,) = [each for each in check(user, expect=1)["diagnostics"] if each["severity"] == "error"]
    assert wrong in text.splitlines()[error["line"] - 1] and says in error["message"] + error["help"]


def network(*arguments):
    return "network_profile {\n" + "\n".join(['network_plugin = "azure"', *arguments]) + "\n}"


AZURERM = 'terraform {{\n required_providers {{\n azurerm = {{ version = "{}" }}\n }}\n}}\n'


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (cluster(more=network('service_cidr = "10.9.0.0/16"')), "service_cidr"),
        (cluster(more=network('pod_cidr = "10.200.0.0/16"')), "pod_cidr"),
        (cluster(more="workload_identity_enabled = true") + AZURERM.format("~> 4.0"), "workload_identity"),
        (cluster() + node_pool('eviction_policy = "Delete"'), "eviction_policy"),
    ],
)
def test_what_azurerm_refuses_only_during_the_apply_is_an_error(user, text, wrong):
    user.write("main.tf", text)
    ((rule, _, line),) = places(check(user, expect=1), ["error"])
    assert rule == "provider-refusal" and wrong in text.splitlines()[line - 1]


def test_azurerm_5_has_the_issuer_that_workload_identity_needs(user):
    user.write("main.tf", cluster(more="workload_identity_enabled = true") + AZURERM.format("~> 5.0"))
    assert places(check(user, expect=0)) == []


def test_slips_in_a_file_of_variables_are_told_without_their_values(user):
    user.write("main.tf", cluster(count="var.node_count") + 'variable "node_count" { default = 2 }\n')
    user.write("terraform.tfvars", 'of_another_folder = 1\nnode_cuont = "hunter2"\n')
    text = user.azkctl("check", "--terraform", ".").stdout
    assert text.startswith("terraform.tfvars:2:") and "did you mean 'node_count'" in text
    assert "hunter2" not in text and "of_another_folder" not in text
    user.write("terraform.tfvars", "node_count = hunter2\n")
    done = user.azkctl("check", "--terraform", ".", expect=1)
    assert "terraform.tfvars:1" in done.stdout + done.stderr and "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("comment", ["azkctl: waive max-pods", "azkctl:waive max-pods, as we know better"])
def test_a_waiver_is_read_as_people_type_it(user, comment):
    user.write("main.tf", cluster(pool=f"max_pods = 251 # {comment}"))
    assert places(check(user, expect=0)) == []


def test_pools_that_cannot_be_listed_stop_fit_and_leave_the_cost_open(user):
    user.write("main.tf", 'variable "pools" {}\n' + cluster() + node_pool("for_each = var.pools"))
    workload = ROOT / "examples/terraform/workload.yaml"
    assert "var.pools" in user.azkctl("fit", "--terraform", ".", workload, expect=1).stderr
    assert "rest of the pools" in user.azkctl("check", "--terraform", ".").stdout


def test_two_kubenet_clusters_in_one_subnet_are_an_error(user):
    kubenet = {"pool": "vnet_subnet_id = azurerm_subnet.s.id", "more": 'network_profile { network_plugin = "kubenet" }'}
    user.write("main.tf", cluster(**kubenet) + cluster("b", '"other"', **kubenet) + SUBNET.format("10.50.1.0/24"))
    assert [rule for rule, _, _ in places(check(user, expect=1), ["error"])] == ["kubenet-subnet"]


def test_a_proxy_with_a_password_is_neither_an_error_nor_shown(user):
    user.write("main.tf", cluster(more='http_proxy_config { http_proxy = "http://kim:sesame@proxy:3128" }'))
    assert "sesame" not in user.azkctl("check", "--terraform", ".").stdout


def test_a_line_that_makes_many_pools_is_reported_once(user):
    user.write("main.tf", cluster() + node_pool("count = 40\n  max_pods = 5", name='"p${count.index}"'))
    (finding,) = [each for each in check(user, expect=1)["diagnostics"] if each["severity"] == "error"]
    assert finding["message"].endswith("node_pool.work[0].max_pods, and at 39 more")


def test_pools_of_a_cluster_that_is_made_elsewhere_are_checked(user):
    data = 'data "azurerm_kubernetes_cluster" "main" {\n  name = "shop"\n  resource_group_name = "shop"\n}\n'
    user.write(
        "main.tf",
        node_pool('os_type = "Windows"', name='"windows"', of="data.azurerm_kubernetes_cluster.main.id") + data,
    )
    assert places(check(user, expect=1)) == [("pool-name", "main.tf", 2)]
    user.write("main.tf", node_pool("node_count = 2", of="data.azurerm_kubernetes_cluster.main.id") + data)
    for command in ["check", "--live"], ["fit", ROOT / "examples/terraform/workload.yaml"]:
        assert "--aks GROUP/NAME" in user.azkctl(*command, "--terraform", ".", expect=1).stderr


def test_clusters_that_share_a_vnet_or_a_name_get_no_error_for_that(user):
    network = """resource "azurerm_virtual_network" "v" {
      name = "v"
      resource_group_name = "net"
      address_space = ["10.8.0.0/16"]
    }
    resource "azurerm_subnet" "s" {
      count = 2
      name = "s${count.index}"
      resource_group_name = "net"
      virtual_network_name = azurerm_virtual_network.v.name
      address_prefixes = ["10.8.${count.index}.0/28"]
    }
    """

    def clusters(nodes):
        return "".join(
            cluster(label, count=nodes, pool=f"vnet_subnet_id = azurerm_subnet.s[{index}].id", group=f'"{label}"')
            for label, index in [("a", 0), ("b", 0), ("c", 1)]
        )

    user.write("main.tf", network + clusters(2))
    assert places(check(user, expect=0)) == []
    assert (
        "--cluster azurerm_kubernetes_cluster.b" in user.azkctl("check", "--terraform", ".", "--live", expect=2).stderr
    )
    user.write("main.tf", network + clusters(12))
    assert places(check(user, "--cluster", "azurerm_kubernetes_cluster.c"), ["error"]) == [
        ("subnet-size", "main.tf", 11)
    ]


def test_no_secret_on_a_quoted_line_is_shown(user):
    variables = 'variable "pool" {}\nvariable "hidden" { sensitive = true }\nresource "a" "b" { c = var.hidden }\n'
    user.write("main.tf", variables + cluster(pool="max_pods = var.pool.pods"))
    user.write(
        "terraform.tfvars",
        'hidden = "swordfish42"\npool = { pods = 5, admin_password  = "hunter2", x = "swordfish42" }\n',
    )
    text = user.azkctl("check", "--terraform", ".", expect=1).stdout
    assert "pods = 5, admin_password" in text and "hunter2" not in text and "swordfish42" not in text


class TestAPlan:
    def plan(self, pods):
        pool = {"name": "system", "vm_size": "Standard_D4ds_v5", "node_count": 2, "max_pods": pods}
        values = {"name": "shop", "location": "eastus2", "resource_group_name": "shop", "default_node_pool": [pool]}
        resource = {"address": "azurerm_kubernetes_cluster.main[0]", "mode": "managed", "name": "main"}
        resource |= {"type": "azurerm_kubernetes_cluster", "values": values}
        plan = {"format_version": "1.2", "variables": {"pods": {"value": pods}, "on": {"value": True}}}
        return json.dumps(plan | {"planned_values": {"root_module": {"resources": [resource]}}})

    def test_alone_names_the_argument(self, user):
        text = user.azkctl("check", "--terraform", "-", stdin=self.plan(5), expect=1).stdout
        assert "<stdin>" in text and "at azurerm_kubernetes_cluster.main[0].default_node_pool[0].max_pods" in text
        assert "format_version" not in text

    def test_beside_its_folder_has_the_lines_of_that(self, user):
        user.write(
            "infra/main.tf",
            cluster(pool="max_pods = var.pods", more="count = var.on ? 1 : 0")
            + 'variable "pods" { default = 5 }\nvariable "on" {}\n',
        )
        for pods, line in [(5, 16), (6, 12)]:  # The second was made with another value.
            user.write("infra/plan.json", self.plan(pods))
            assert places(check(user, path="infra/plan.json")) == [("max-pods", "infra/main.tf", line)]

    def test_beside_its_folder_knows_an_argument_that_came_to_null(self, user):
        plan = json.loads(self.plan(None))
        (resource,) = plan["planned_values"]["root_module"]["resources"]
        after = {"after": resource["values"], "after_unknown": {"default_node_pool": [{"max_pods": True}]}}
        plan["resource_changes"] = [resource | {"change": {"actions": ["create"]} | after}]
        written = {"default_node_pool": [{"max_pods": {"references": ["local.pods"]}}]}
        plan["configuration"] = {
            "root_module": {"resources": [{"address": "azurerm_kubernetes_cluster.main", "expressions": written}]}
        }
        user.write("plan.json", json.dumps(plan))
        assert [each["path"].split(".")[-1] for each in check(user, path="plan.json")["unknown"]] == ["max_pods"]
        user.write("main.tf", cluster(pool="max_pods = local.pods", more="count = 1") + "locals { pods = null }\n")
        assert check(user, path="plan.json")["unknown"] == []


def test_live_asks_azure_and_only_reads(start_cloud):
    user = start_cloud("--no-kubernetes", "--quota", "16")
    user.write("main.tf", cluster() + node_pool("node_count = 3"))
    assert places(check(user, expect=0)) == []
    assert {(rule, file) for rule, file, _ in places(check(user, "--live", expect=1), ["error"])} == {
        ("quota", "main.tf")
    }
    assert user.writes() == []


def test_fit_gives_its_remedies_in_azurerms_words(user):
    user.write("main.tf", cluster(count=3, pool="max_pods = 10"))
    pod = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}"
    spec = f"{{replicas: 20, selector: {{matchLabels: {{a: b}}}}, template: {pod}}}"
    user.write("web.yaml", f"{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {spec}}}")
    text = user.azkctl("fit", "--terraform", ".", "web.yaml", expect=1).stdout
    assert "(max_pods)" in text and "maxPods" not in text


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--terraform", ".", "-f", "x.yaml"], 2, "take its place"),
        (["--terraform", ".", "--aks", "a/b"], 2, "give only one of them"),
        (["--terraform", ""], 2, "empty"),
        (["--var-file", "x.tfvars"], 2, "add --terraform"),
        (["--terraform", ".", "--cluster", "shpo"], 2, "its clusters are azurerm_kubernetes_cluster.main"),
        (["--terraform", ".", "--var-file", "gone.tfvars"], 1, "gone.tfvars"),
        (["--terraform", "gone"], 1, "gone"),
        (["--terraform", "other"], 1, "makes no"),
        (["-f", "main.tf"], 1, "--terraform"),
        ([], 1, "--terraform ."),
    ],
)
def test_a_slip_gets_its_cause(user, arguments, code, words):
    user.write("main.tf", cluster())
    user.write("other/main.tf", 'resource "azurerm_key_vault" "v" {}\n')
    assert words in user.azkctl("check", *arguments, expect=code).stderr


def test_the_manuals_hook_and_job_fail_on_a_mistake(user):
    shutil.copytree(ROOT / "examples/terraform", user.home / "infra")
    commands = re.findall(r"(?:entry|run): (azkctl .*)", (ROOT / "docs/start/check-terraform.md").read_text())
    assert len(commands) == 2
    for command in commands:
        user.run(["bash", "-c", command], env={"PATH": f"{BUILD}:{user.env['PATH']}"}, expect=1)
    assert '"uri": "infra/prod.tfvars"' in (user.home / "azkctl.sarif").read_text()
