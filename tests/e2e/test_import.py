"""`import konvoy` and `import terraform`, and what `check` and `plan` make of their files."""

import json
import re
from pathlib import Path

import pytest
from conftest import expect_golden
from networks import lay_network

RESOURCE_GROUP = 'resource "azurerm_resource_group" "g" {\n  name = "shop"\n  location = "East US 2"\n}\n'


def imported(user, *arguments, **options):
    """Writes cluster.yaml. Returns its text, and the findings as (line, rule, message)."""
    result = json.loads(user.azkctl("import", *arguments, "-o", "json", **options).stdout)
    user.write("cluster.yaml", result["file"])
    return result["file"], [(each["line"], each["rule"], each["message"]) for each in result["diagnostics"]]


def errors(user):
    found = json.loads(user.azkctl("check", "-o", "json", expect=None).stdout)["diagnostics"]
    return [(each["rule"], each["path"]) for each in found if each["severity"] == "error"]


def planned(user, *arguments):
    """Each resource's fields, by its id."""
    plan = json.loads(user.azkctl("plan", "--infra-only", "-o", "json", *arguments).stdout)
    return {change["id"]: {field["path"]: field["to"] for field in change["fields"]} for change in plan["changes"]}


def cluster_with(arguments="", pool="", name="shop"):
    return f"""resource "azurerm_kubernetes_cluster" "{name}" {{
  name                = "{name}"
  location            = azurerm_resource_group.g.location
  resource_group_name = azurerm_resource_group.g.name
  {arguments}
  default_node_pool {{
    name       = "system"
    vm_size    = "Standard_D4ds_v5"
    node_count = 2
    {pool}
  }}
}}
"""


def test_the_windows_guide_gives_its_scenarios_resources(records, shared):
    _, findings = imported(records, "terraform", shared / "samples" / "terraform" / "guide-002-azurerm2")
    assert planned(records) == planned(records, "-f", shared / "scenarios" / "002-windows-spot" / "cluster.yaml")
    assert [(line, rule) for line, rule, _ in findings] == [(30, "not-imported"), (40, "not-imported")]


def test_the_konvoy_guide_gives_its_scenarios_machines_disks_and_network(records, shared):
    scenario = shared / "scenarios" / "004-konvoy"
    lay_network(records, scenario)
    text, findings = imported(records, "konvoy", scenario / "konvoy.yaml")
    needed = [message.split()[0] for _, rule, message in findings if rule == "needs-value"]
    assert needed == ["spec.bastion.allowedRanges", "spec.kubernetesVersion", "velero"]

    records.write("ssh.pub", (scenario / "ssh.pub").read_text())
    records.write("cluster.yaml", text.replace('"1.36"', "1.34.3").replace("Ranges: []", "Ranges: [203.0.113.0/24]"))
    assert planned(records) == planned(records, "-f", scenario / "cluster.yaml")


def test_every_terraform_sample_imports_and_lacks_only_what_cannot_be_known(user, shared):
    for folder in sorted((shared / "samples" / "terraform").iterdir()):
        text, findings = imported(user, "terraform", folder)
        assert {rule for rule, _ in errors(user)} <= {"fill-in"}, folder
        assert len(errors(user)) == text.count("FILL_IN") == sum(rule == "needs-value" for _, rule, _ in findings)
        settings = {name: "eastus2" if name == "location" else "shop" for name in re.findall(r"from var\.(\w+)", text)}
        text, _ = imported(user, "terraform", *(f"--var={name}={value}" for name, value in settings.items()), folder)
        assert "var." not in text and "<client-secret>" not in text


def test_every_konvoy_sample_imports_or_is_refused_with_its_line(user, shared):
    refusals = {"azure-fragment-5.yaml": r":33:\d+: error: .*\n.*indentation"}
    for file in sorted((shared / "samples" / "konvoy").iterdir()):
        if file.name.startswith("azure") and file.name not in refusals:
            imported(user, "konvoy", file)
            assert errors(user) == [], file
        else:
            done = user.azkctl("import", "konvoy", file, expect=1)
            assert re.search(refusals.get(file.name, r":\d+:\d+: error: .*provider is (aws|docker)"), done.stderr)
            assert done.stdout == ""


KONVOY = Path(__file__).with_name("konvoy.yaml").read_text()


def test_konvoys_fields_carry_over_or_are_listed_and_no_secret_is_shown(user):
    done = user.azkctl("import", "konvoy", user.write("konvoy.yaml", KONVOY))
    assert "hunter2" not in done.stdout + done.stderr
    text, findings = imported(user, "konvoy", "-", stdin=KONVOY)
    assert errors(user) == []
    lines = {line.strip(" -") for line in text.splitlines()}
    assert lines >= {'cost: "1.10"', "private: true", "faultDomains: 2", "cidr: 10.8.64.0/18", "api.example.com"}
    assert lines >= {
        "count: 4",
        "max: 4",
        'tier: "1"',
        "gpu=yes:NoExecute",
        "images: mirror.example.com",
        "replicas: 3",
    }
    assert text.count("imageDisk") == 1 and "bastion" not in text and "istio" not in text
    assert [line for line, rule, _ in findings if rule == "not-imported"] == [13, 20, 22, 24, 27, 30, 36]


def test_check_tells_a_konvoy_user_what_to_run(user):
    assert (
        "`azkctl import konvoy old.yaml`"
        in user.azkctl("check", "-f", user.write("old.yaml", KONVOY).name, expect=1).stdout
    )


def test_modules_loops_and_variable_files_are_followed(user):
    user.write(
        "net/main.tf",
        """variable "group" {}
variable "subnets" { type = list(string) }
resource "azurerm_virtual_network" "v" {
  name                = "net"
  resource_group_name = var.group.name
  address_space       = ["10.8.0.0/16"]
}
resource "azurerm_subnet" "s" {
  count                = length(var.subnets)
  name                 = var.subnets[count.index]
  virtual_network_name = azurerm_virtual_network.v.name
  address_prefixes     = [cidrsubnet(azurerm_virtual_network.v.address_space[0], 4, count.index)]
}
output "ids" { value = zipmap(var.subnets, azurerm_subnet.s[*].id) }
""",
    )
    dynamic = """dynamic "upgrade_settings" {
    for_each = var.surge == null ? [] : [var.surge]
    iterator = it
    content { max_surge = it.value }
  }"""
    user.write(
        "root/main.tf",
        RESOURCE_GROUP
        + cluster_with(
            'tags = { note = templatefile("${path.module}/note.tpl", { who = var.who }) }',
            'vnet_subnet_id = module.net.ids["a"]',
        )
        + f"""variable "who" {{ default = "default" }}
variable "surge" {{ default = null }}
variable "pools" {{ type = map(object({{ subnet = string, count = optional(number, 1) }})) }}
module "net" {{
  source  = "../net"
  group   = azurerm_resource_group.g
  subnets = ["a", "b", "unused"]
}}
module "far" {{ source = "Azure/naming/azurerm" }}
resource "azurerm_kubernetes_cluster_node_pool" "each" {{
  for_each              = var.pools
  kubernetes_cluster_id = azurerm_kubernetes_cluster.shop.id
  name                  = each.key
  vm_size               = "Standard_D2ds_v5"
  node_count            = each.value.count
  vnet_subnet_id        = module.net.ids[each.value.subnet] != null ? module.net.ids[each.value.subnet] : null
  {dynamic}
}}
""",
    )
    user.write("root/note.tpl", "for ${who}")
    user.write("root/terraform.tfvars", 'who = "first"\nsurge = 1\n')
    user.write("root/b.auto.tfvars.json", '{"who": "second"}')
    user.write("root/x_override.tf", 'resource "azurerm_resource_group" "g" {\n  location = "westus3"\n}\n')

    _, findings = imported(user, "terraform", "root")
    assert any(rule == "needs-value" and "for_each comes from var.pools" in message for _, rule, message in findings)
    more = user.write("more.tfvars", "surge = 2")
    text, findings = imported(
        user, "terraform", "--var", 'pools={ web = { subnet = "b" } }', "root", "--var-file", more
    )
    assert errors(user) == []
    assert "location: westus3" in text and "note: for second" in text and "unused" not in text
    assert "- name: b\n        cidr: 10.8.16.0/20" in text
    assert re.search(r'name: web\n.*\n +count: 1\n(.*\n){2} +subnet: b\n +maxSurge: "2"', text)
    assert [message.split()[0] for _, rule, message in findings if rule == "not-imported"] == [
        "module.net.azurerm_subnet.s[2]",
        "module.far",
    ]


def test_arguments_go_to_our_keys_or_under_arm(user):
    user.write("main.tf", Path(__file__).with_name("configuration.tf").read_text())
    text, findings = imported(user, "terraform", ".")
    expect_golden("imported.yaml", text)
    assert findings == [] and errors(user) == []


def test_what_is_sensitive_is_never_copied(user):
    arguments = """tags = merge({ plain = "shown" }, { derived = "x-${upper(var.token)}" })
  windows_profile {
    admin_username = "admin9"
    admin_password = "hunter2-hunter2"
  }
  service_principal { client_secret = "hunter2" }
  http_proxy_config { http_proxy = "http://me:hunter2@proxy" }"""
    user.write(
        "main.tf",
        RESOURCE_GROUP + cluster_with(arguments) + 'variable "token" {\nsensitive = true\ndefault = "hunter2"\n}',
    )
    done = user.azkctl("import", "terraform", ".")
    assert "hunter2" not in (done.stdout + done.stderr).lower()
    assert (
        "plain: shown" in done.stdout and "derived: FILL_IN" in done.stdout and "adminUsername: admin9" in done.stdout
    )
    assert done.stderr.count("secret") == 3


def test_each_cluster_of_a_configuration_is_a_document(user):
    user.write("main.tf", RESOURCE_GROUP + cluster_with() + cluster_with("azure_policy_enabled = true", name="other"))
    text, _ = imported(user, "terraform", "main.tf")
    assert errors(user) == [] and text.count("\n---\n") == 1 and text.count("azurePolicy: true") == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('resource "a" "b" {\n  x = "open\n}\n', "main.tf:2:12: this line's quote is never closed"),
        ('\nresource "a" "b" {\n  x = 1\n', "main.tf:2:1: no '}' closes"),
        ("locals {\n  x = “a”\n}\n", "straight double quotes"),
        ("locals {\n  x = 1\n  x = 2\n}\n", "main.tf:3:1: 'x' is set twice"),
        (RESOURCE_GROUP * 2, "main.tf:5: azurerm_resource_group.g is declared twice"),
        (RESOURCE_GROUP, "makes no azurerm_kubernetes_cluster"),
        ('module "aks" { source = "Azure/aks/azurerm" }', "`terraform init` fetches it"),
        ('module "again" { source = "./" }', "the nesting of modules is over the limit"),
        ('resource "a" "b" { count = 1e9 }', "the number of resources is over the limit"),
    ],
)
def test_a_configuration_that_cannot_be_imported_gets_its_cause(user, text, said):
    user.write("main.tf", text)
    done = user.azkctl("import", "terraform", ".", expect=1)
    assert said in done.stderr and done.stdout == ""
