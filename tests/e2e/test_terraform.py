"""What `import terraform` makes of Terraform as people write it: no value comes out wrong in silence."""

import json
import re
import resource
from pathlib import Path

import pytest
from drafts import read_draft
from test_import import RESOURCE_GROUP, cluster_with, imported

ONE, TWO = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222"
PROVIDERS = f"""provider "azurerm" {{ subscription_id = "{ONE}" }}
provider "azurerm" {{
  alias           = "two"
  subscription_id = "{TWO}"
}}
"""
NETWORK = """resource "azurerm_virtual_network" "v" {
  name                = "net"
  resource_group_name = "shop"
  address_space       = ["10.8.0.0/16"]
}
resource "azurerm_subnet" "s" {
  name                 = "nodes"
  resource_group_name  = "shop"
  virtual_network_name = azurerm_virtual_network.v.name
  address_prefixes     = ["10.8.0.0/20"]
}
"""
IN_SUBNET = "vnet_subnet_id = azurerm_subnet.s.id"
FIXTURES = Path(__file__).with_name("terraform")


def azure_id(group, path, subscription=ONE):
    return f"/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.{path}"


def block(header, **arguments):
    return header + " {\n" + "".join(f"  {name} = {value}\n" for name, value in arguments.items()) + "}\n"


def named(kind, type_, name, group="shop", **more):
    return block(f'{kind} "azurerm_{type_}" "{name}"', name=f'"{name}"', resource_group_name=f'"{group}"', **more)


def attach(kind, target, subnet="azurerm_subnet.s.id"):
    return block(f'resource "azurerm_subnet_{kind}_association" "a"', subnet_id=subnet, **{f"{kind}_id": target})


def spec_of(user, source, *arguments, **options):
    """Returns the first cluster's spec, and the findings as one text."""
    user.write("main.tf", source)
    text, findings = imported(user, "terraform", ".", *arguments, **options)
    return read_draft(text)["spec"], "\n".join(message for _, _, message in findings)


def template_of(user):
    user.azkctl("export", "arm", "--force", "--out", "out")
    return json.loads((user.home / "out" / "template.json").read_text())


def request_for(template, kind):
    return next(each for each in template["resources"] if each["type"].endswith(kind))


@pytest.fixture
def case(user, shared):
    def load(name):
        text, findings = imported(user, "terraform", shared / "cases" / "terraform-faults" / name)
        return read_draft(text)["spec"], text, "\n".join(message for _, _, message in findings)

    return load


def test_the_api_servers_subnet_is_delegated(user, case):
    spec, text, _ = case("api-server-subnet")
    assert spec["controlPlane"]["aks"]["vnetIntegration"] == {"subnet": "api"} and "FILL_IN" not in text
    template = template_of(user)
    assert "'api'" in request_for(template, "managedClusters")["properties"]["apiServerAccessProfile"]["subnetId"]
    assert '"serviceName": "Microsoft.ContainerService/managedClusters"' in json.dumps(template)


def test_a_cluster_of_azapi_is_imported(user, case):
    spec, _, _ = case("azapi-cluster")
    assert (spec["subscription"], spec["resourceGroup"], spec["location"]) == (ONE, "shop-rg", "eastus2")
    assert spec["nodePools"] == [{"name": "system", "vmSize": "Standard_D4ds_v5", "count": 2}]
    user.azkctl("check")


def test_an_identity_that_is_looked_up_has_its_id(case):
    spec, _, _ = case("data-identity")
    assert spec["identity"] == {"cluster": azure_id("identities", "ManagedIdentity/userAssignedIdentities/shop-cp")}


def test_the_two_forms_of_a_pod_range_agree(user, case):
    case("dual-stack-pod-range")
    network = request_for(template_of(user), "managedClusters")["properties"]["networkProfile"]
    assert (network["podCidr"], network["podCidrs"]) == ("10.100.0.0/14", ["10.100.0.0/14", "fd00:10::/64"])


def test_the_subscription_is_that_of_the_clusters_provider(case):
    assert case("provider-alias")[0]["subscription"] == TWO


def test_a_subnet_keeps_its_security_group(case):
    (subnet,) = case("subnet-security-group")[0]["network"]["subnets"]
    assert subnet["securityGroup"] == azure_id("shop-rg", "Network/networkSecurityGroups/nodes-nsg")


def test_each_pool_says_which_subnet_of_unknown_name_it_is_in(user, case):
    _, text, _ = case("subnets-of-unknown-name")
    user.write("cluster.yaml", re.sub(r"FILL_IN .* azurerm_subnet\.net\[(\d)\]\.name", r"net\1", text))
    spec = read_draft((user.home / "cluster.yaml").read_text())["spec"]
    ranges = {subnet["name"]: subnet["cidr"] for subnet in spec["network"]["subnets"]}
    pools = {pool["name"]: ranges[pool.get("subnet", next(iter(ranges)))] for pool in spec["nodePools"]}
    assert pools == {"system": "10.40.0.0/24", "batch": "10.40.2.0/24", "web": "10.40.1.0/24"}
    user.azkctl("check")


def test_a_block_that_cannot_be_known_is_said_to_be_left_out(case):
    _, text, findings = case("unknown-dynamic-block")
    assert "linux_profile is left out: it comes from var.ssh_key" in findings and "linux_profile" not in text


@pytest.mark.parametrize(
    ("call", "within", "subscription"),
    [
        ("", "", ONE),
        ("providers = { azurerm = azurerm.two }", "", TWO),
        ('providers = { "azurerm" = "azurerm.two" }', 'provider "azurerm" {}', TWO),
        ("providers = { azurerm.other = azurerm.two }", "", ONE),
        ("", f'provider "azurerm" {{ subscription_id = "{TWO}" }}', TWO),
        ("", 'provider "azurerm" {\nfeatures {}\n}', None),
        ("", 'provider "azurerm" { subscription_id = random_uuid.a.result }\nresource "random_uuid" "a" {}', "FILL_IN"),
        ("providers = { azurerm = azurerm.missing }", "", "FILL_IN"),
    ],
)
def test_a_provider_reaches_the_cluster_through_modules(user, call, within, subscription):
    user.write("outer/main.tf", within + '\nmodule "inner" { source = "../inner" }')
    user.write("inner/main.tf", RESOURCE_GROUP + cluster_with())
    spec, _ = spec_of(user, PROVIDERS + f'module "outer" {{\nsource = "./outer"\n{call}\n}}')
    assert spec.get("subscription") == subscription


def test_the_environment_gives_variables_the_workspace_and_the_subscription(user):
    source = RESOURCE_GROUP + cluster_with("tags = merge(var.more, { a = var.a, b = var.b, c = terraform.workspace })")
    source += 'variable "a" {}\nvariable "b" {}\nvariable "more" { type = map(string) }'
    user.write("terraform.tfvars", 'b = "file"')
    env = {"TF_VAR_a": "[env]", "TF_VAR_b": "env", "TF_VAR_more": '{ d = "e" }', "TF_VAR_other": "{"}
    spec, _ = spec_of(user, source, env=env | {"TF_WORKSPACE": "prod", "ARM_SUBSCRIPTION_ID": TWO})
    assert (spec["tags"], spec["subscription"]) == ({"a": "[env]", "b": "file", "c": "prod", "d": "e"}, TWO)


@pytest.mark.parametrize(
    "reference",
    [
        "resource.azurerm_subnet.s.id",
        'azurerm_subnet.s["id"]',
        'join("", azurerm_subnet.s.*.id)',
        "one(azurerm_subnet.s[*].id)",
        "[for data in [azurerm_subnet.s] : data.id][0]",
        "merge(azurerm_subnet.s, {}).id",
        '"${azurerm_virtual_network.v.id}/subnets/nodes"',
        'format("%s/subnets/%s", azurerm_virtual_network.v.id, azurerm_subnet.s.name)',
        '"/subscriptions/${data.azurerm_client_config.me.subscription_id}/resourceGroups/shop/providers/'
        'Microsoft.Network/virtualNetworks/net/subnets/nodes"',
        "data.azurerm_subnet.again.0.id",
        "values(module.pass)[0].value.id",
        'module.pass["a"].value.id',
        "[for each in module.pass : each.value][0].id",
        "terraform_data.kept.output",
        "try(azurerm_subnet.s.id, null)",
        'coalesce(azurerm_subnet.s.id, "")',
    ],
)
def test_each_form_of_reference_finds_the_subnet(user, reference):
    user.write("pass/main.tf", 'variable "value" {}\noutput "value" { value = var.value }')
    others = named("data", "subnet", "again", count=1, virtual_network_name='"net"').replace('= "again"', '= "nodes"')
    others += block('module "pass"', source='"./pass"', for_each='toset(["a"])', value="azurerm_subnet.s")
    others += 'data "azurerm_client_config" "me" {}\nresource "terraform_data" "kept" { input = azurerm_subnet.s.id }'
    spec, _ = spec_of(user, RESOURCE_GROUP + NETWORK + cluster_with(pool=f"vnet_subnet_id = {reference}") + others)
    assert spec["network"] == {
        "vnet": {"name": "net", "cidr": "10.8.0.0/16"},
        "subnets": [{"name": "nodes", "cidr": "10.8.0.0/20"}],
    }


def test_what_only_a_run_could_tell_is_a_gap_that_names_it(user):
    tags = 'tags = { a = ephemeral.random_password.p.result, b = provider::azurerm::normalise_resource_id("x") }'
    spec, findings = spec_of(user, RESOURCE_GROUP + cluster_with(tags) + 'ephemeral "random_password" "p" {}')
    assert spec["tags"] == {"a": "FILL_IN", "b": "FILL_IN"}
    assert "ephemeral.random_password.p" in findings and "provider::azurerm::normalise_resource_id" in findings


def test_two_modules_may_use_each_others_outputs(user):
    user.write(
        "m/main.tf", 'variable "a" {}\nvariable "b" {}\noutput "a" { value = var.a }\noutput "b" { value = var.b }'
    )
    calls = block('module "x"', source='"./m"', a='"first"', b="module.y.a")
    calls += block('module "y"', source='"./m"', a='"second"', b="module.x.a")
    spec, _ = spec_of(user, RESOURCE_GROUP + calls + cluster_with("tags = { x = module.x.b, y = module.y.b }"))
    assert spec["tags"] == {"x": "second", "y": "first"}


def test_namesakes_in_another_group_or_subscription_are_told_apart(user):
    twins = NETWORK.replace('"v"', '"a"').replace('"s"', '"a"').replace(".v.", ".a.").replace("10.8.", "10.7.")
    for twin in (twins.replace('"shop"', '"other"'), twins.replace("{\n", "{\nprovider = azurerm.two\n")):
        spec, _ = spec_of(user, PROVIDERS + twin + RESOURCE_GROUP + NETWORK + cluster_with(pool=IN_SUBNET))
        assert spec["network"]["vnet"] == {"name": "net", "cidr": "10.8.0.0/16"}


def test_what_lies_in_another_subscription_is_not_taken_for_the_clusters(user):
    source = PROVIDERS + RESOURCE_GROUP + named("data", "user_assigned_identity", "cp", provider="azurerm.two")
    source += named("data", "subnet", "s", virtual_network_name='"net"', provider="azurerm.two")
    identity = block("identity", type='"UserAssigned"', identity_ids="[data.azurerm_user_assigned_identity.cp.id]")
    spec, findings = spec_of(user, source + cluster_with(identity, "vnet_subnet_id = data.azurerm_subnet.s.id"))
    assert spec["identity"]["cluster"] == azure_id("shop", "ManagedIdentity/userAssignedIdentities/cp", TWO)
    assert spec["network"]["vnet"]["name"] == "FILL_IN" and "another subscription" in findings


@pytest.mark.parametrize(
    ("outbound", "more", "why"),
    [
        ("userAssignedNATGateway", attach("nat_gateway", "var.id"), "no NAT gateway but its own"),
        (
            "loadBalancer",
            named("resource", "nat_gateway", "n") + attach("nat_gateway", "azurerm_nat_gateway.n.id"),
            "NAT",
        ),
        ("userDefinedRouting", attach("route_table", "var.id"), "makes no route table"),
    ],
)
def test_a_vnet_stays_terraforms_if_azkctl_would_lose_what_it_has(user, outbound, more, why):
    profile = block("network_profile", network_plugin='"azure"', outbound_type=f'"{outbound}"')
    source = RESOURCE_GROUP + NETWORK + more + cluster_with(profile, IN_SUBNET) + 'variable "id" {}'
    spec, findings = spec_of(user, source)
    assert (spec["network"]["vnet"], spec["network"]["subnets"]) == (
        {"name": "net", "existing": True},
        [{"name": "nodes"}],
    )
    assert why in findings


def test_an_attachment_of_unknown_id_or_subnet_is_a_gap(user):
    for attached in (("var.id",), ('"/guard"', 'var.id == "" ? azurerm_subnet.s.id : var.id')):
        source = RESOURCE_GROUP + NETWORK + attach("network_security_group", *attached) + cluster_with(pool=IN_SUBNET)
        spec, _ = spec_of(user, source + 'variable "id" {}')
        assert spec["network"]["subnets"][0]["securityGroup"] == "FILL_IN"


@pytest.mark.parametrize(
    ("provider", "names", "kept", "told"),
    [
        (PROVIDERS, ("shop-identity", "shop-web"), False, ""),
        (PROVIDERS, ("cp", "app"), True, "is taken as existing"),
        ("", ("cp", "app"), False, "is replaced by an identity named"),
    ],
)
def test_an_identity_keeps_its_name_or_a_finding_says_that_it_does_not(user, provider, names, kept, told):
    own, workload = (f"azurerm_user_assigned_identity.{name}.id" for name in names)
    source = provider + RESOURCE_GROUP + "".join(named("resource", "user_assigned_identity", name) for name in names)
    source += cluster_with(block("identity", type='"UserAssigned"', identity_ids=f"[{own}]"))
    source += block(
        'resource "azurerm_federated_identity_credential" "c"',
        parent_id=workload,
        issuer="azurerm_kubernetes_cluster.shop.oidc_issuer_url",
        subject='"system:serviceaccount:default:web"',
    )
    spec, findings = spec_of(user, source)
    found = [spec["identity"]["cluster"], spec["workloadIdentities"][0].get("identity", "Create")]
    assert found == [
        azure_id("shop", f"ManagedIdentity/userAssignedIdentities/{name}") if kept else "Create" for name in names
    ]
    assert findings.count(told) == 2 if told else "identity" not in findings


def test_a_workload_of_unknown_namespace_has_a_gap_for_that_alone(user):
    credential = block(
        'resource "azurerm_federated_identity_credential" "c"',
        parent_id="azurerm_user_assigned_identity.shop-web.id",
        issuer="azurerm_kubernetes_cluster.shop.oidc_issuer_url",
        subject='"system:serviceaccount:${var.namespace}:app"',
    )
    source = RESOURCE_GROUP + cluster_with() + named("resource", "user_assigned_identity", "shop-web") + credential
    spec, _ = spec_of(user, source + 'variable "namespace" {}')
    assert spec["workloadIdentities"] == [{"name": "web", "namespace": "FILL_IN", "serviceAccount": "app"}]


def test_the_first_of_two_clusters_makes_the_network_that_they_share(user):
    clusters = cluster_with(pool=IN_SUBNET) + cluster_with(pool=IN_SUBNET, name="web")
    spec_of(user, RESOURCE_GROUP + NETWORK + clusters)
    second = read_draft((user.home / "cluster.yaml").read_text().partition("\n---\n")[2])
    assert second["spec"]["network"] == {"vnet": {"name": "net", "existing": True}, "subnets": [{"name": "nodes"}]}
    user.azkctl("check")


def test_azapi_changes_a_cluster_and_a_pool_of_azurerm(user):
    def update(name, path, body):
        target = f'"${{azurerm_kubernetes_cluster.shop.id}}{path}"'
        return block(
            f'resource "azapi_update_resource" "{name}"',
            type='"Microsoft.ContainerService/x@1"',
            resource_id=target,
            body=body,
        )

    source = RESOURCE_GROUP + cluster_with('kubernetes_version = "1.33"\nazure_policy_enabled = true')
    source += update(
        "a",
        "",
        '{ properties = { kubernetesVersion = "1.34", addonProfiles = { azurepolicy = { enabled = false } } } }',
    )
    source += update("b", "/agentPools/system", json.dumps('{"properties": {"maxPods": 60}}'))
    spec, findings = spec_of(user, source)
    assert (spec["kubernetesVersion"], spec["nodePools"][0]["maxPods"]) == ("1.34", 60)
    assert "controlPlane" not in spec and "azapi" not in findings


def test_all_that_azapi_makes_of_a_cluster_gets_our_keys(user):
    spec, findings = spec_of(user, (FIXTURES / "azapi.tf").read_text())
    assert findings == "" and (spec["subscription"], spec["kubernetesVersion"]) == (ONE, "1.34")
    assert spec["network"]["subnets"] == [
        {"name": "nodes", "cidr": "10.8.0.0/20"},
        {"name": "pods", "cidr": "10.8.64.0/18"},
    ]
    assert spec["network"]["serviceCidr"] == "10.9.0.0/16"
    assert spec["roleAssignments"] == [{"identity": "Kubelet", "role": "Reader", "scope": "ResourceGroup"}]
    assert spec["controlPlane"]["aks"]["maintenance"] == {"upgrades": {"day": "Monday", "start": "02:00", "hours": 5}}
    assert spec["controlPlane"]["aks"]["arm"] == {"properties": {"apiServerAccessProfile": {"disableRunCommand": True}}}
    assert spec["nodePools"][1] == {
        "name": "batch",
        "vmSize": "Standard_D8ds_v5",
        "autoscale": {"min": 0, "max": 4},
        "zones": [1],
        "spot": {},
        "podSubnet": "pods",
    }


@pytest.mark.parametrize(
    "body",
    [
        "body = { properties = { a = var.s } }",
        "body = jsonencode({ properties = { a = var.s } })",
        'sensitive_body = { properties = { a = "hunter2" } }',
        "body = var.json",
    ],
)
def test_no_secret_of_an_azapi_body_is_copied(user, body):
    source = f'resource "azapi_resource" "c" {{\ntype = "Microsoft.ContainerService/managedClusters@1"\n{body}\n}}\n'
    source += block('variable "s"', sensitive="true", default='"hunter2"')
    source += block('variable "json"', sensitive="true", default=json.dumps('{"properties": {"a": "hunter2"}}'))
    assert spec_of(user, source)[0]["controlPlane"]["aks"]["arm"] == {"properties": {"a": "FILL_IN"}}


def test_azapis_resources_find_each_other_in_a_plan_that_knows_no_id(user):
    kind = "Microsoft.ContainerService/managedClusters"
    profiles = {"properties": {"agentPoolProfiles": [{"name": "system", "vmSize": "Standard_D4ds_v5"}]}}
    resources = [
        ("azurerm_resource_group.g", None, {"name": "shop-rg"}),
        ("azapi_resource.c", "azurerm_resource_group.g", {"type": f"{kind}@1", "name": "shop", "body": profiles}),
        ("azapi_resource.p", "azapi_resource.c", {"type": f"{kind}/agentPools@1", "name": "web", "body": {}}),
        (
            "azapi_update_resource.u",
            "azapi_resource.c",
            {"type": f"{kind}/agentPools@1", "name": "system", "body": {"properties": {"maxPods": 60}}},
        ),
    ]
    changes, written = [], []
    for address, parent, after in resources:
        head = dict(zip(("type", "name"), address.split("."), strict=True)) | {"address": address, "mode": "managed"}
        change = {"actions": ["create"], "after": after, "after_unknown": {"id": True, "parent_id": bool(parent)}}
        changes.append(head | {"change": change})
        written.append(head | {"expressions": {"parent_id": {"references": [f"{parent}.id", parent]}}})
    plan = {"format_version": "1.2", "planned_values": {}, "resource_changes": changes}
    plan["configuration"] = {"root_module": {"resources": written}}
    spec = read_draft(imported(user, "terraform", "-", stdin=json.dumps(plan))[0])["spec"]
    assert spec["resourceGroup"] == "shop-rg" and "subscription" not in spec
    assert [(pool["name"], pool.get("maxPods")) for pool in spec["nodePools"]] == [("system", 60), ("web", None)]


def test_the_json_syntax_gives_what_the_native_one_does(user):
    user.write("json/main.tf.json", (FIXTURES / "main.tf.json").read_text())
    user.write(
        "json/terraform.tfvars.json", '{"pools": {"web": {"size": "Standard_D2ds_v5"}}, "note": "${as written}"}'
    )
    text, findings = imported(user, "terraform", "json")
    spec = read_draft(text)["spec"]
    assert (spec["subscription"], spec["tags"]) == (TWO, {"note": "${as written}", "size": "2"})
    assert [(pool["name"], pool["count"], pool.get("maxSurge")) for pool in spec["nodePools"]] == [
        ("system", 2, None),
        ("web", 1, "2"),
    ]
    assert spec["roleAssignments"] == [{"identity": "Cluster", "role": "Reader", "scope": "Cluster"}]
    assert [rule for _, rule, _ in findings] == ["replaced"]


@pytest.mark.parametrize("name", ["main.tf.json", "terraform.tfvars.json"])
def test_a_mistake_in_json_gets_its_line(user, name):
    user.write("other.tf", "")
    user.write(name, '{\n  "locals": {"a": 1,}\n}')
    assert f"{name}:2:21: expected a name" in user.azkctl("import", "terraform", ".", expect=1).stderr


def test_a_heredoc_keeps_its_line_ends_and_spaces_as_terraform_does(user):
    """The values are those of `terraform console`, which refuses a space after the opening word too."""
    heredocs = "locals {\r\n a = <<EOT\r\n x \r\nEOT\r\n b = <<-EOT\r\n   x\r\n\r\n    y  \r\n   EOT  \r\n}\r\n"
    spec, _ = spec_of(user, RESOURCE_GROUP + cluster_with("tags = { a = local.a, b = local.b }") + heredocs)
    assert spec["tags"] == {"a": " x \r\n", "b": "x\r\n\r\n y  \r\n"}
    user.write("main.tf", heredocs.replace("<<EOT", "<<EOT "))
    assert "main.tf:2:11: nothing may follow <<EOT" in user.azkctl("import", "terraform", ".", expect=1).stderr


def test_a_folder_of_files_can_drive_for_each(user):
    for name in ("pools/a.yaml", "pools/deep/b.yaml", "pools/c.txt"):
        user.write(name, "")
    flat, deep = 'fileset(".", "pools/*.yaml")', 'fileset("pools", "**/*.{yaml,yml}")'
    tags = f'tags = {{ flat = join(" ", {flat}), deep = join(" ", {deep}) }}'
    assert spec_of(user, RESOURCE_GROUP + cluster_with(tags))[0]["tags"] == {
        "flat": "pools/a.yaml",
        "deep": "a.yaml deep/b.yaml",
    }


def test_many_findings_of_one_kind_are_told_as_one(user):
    user.write(
        "main.tf", RESOURCE_GROUP + cluster_with() + 'resource "a" "x" { count = 300 }\nresource "b" "x" { count = 90 }'
    )
    said = user.azkctl("import", "terraform", ".").stderr
    assert said.count("left out") == 1 and "the same applies to 389 more: 299 a, 90 b" in said
    assert sum("left out" in message for _, _, message in imported(user, "terraform", ".")[1]) == 390


def test_time_grows_no_faster_than_the_configuration(user):
    def seconds(clusters):
        user.write("terraform.tfvars", f"clusters = {clusters}")
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        assert user.azkctl("import", "terraform", ".").stdout.count("vmSize") == clusters * 11
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    user.write("main.tf", (FIXTURES / "fleet.tf").read_text())
    assert seconds(100) < 25 * max(seconds(10), 0.02)


def with_one_unknown(source):
    """Each way to make one value, one item, one object or one block of the source unknown, and what that is."""
    lines = source.splitlines(keepends=True)
    for number, line in enumerate(lines):
        before, after = "".join(lines[:number]), "".join(lines[number + 1 :])
        if found := re.fullmatch(r'( +\w+ += )(".*"|[\d.]+|true|false|\[".*\]|\{ .* \})\n', line):
            if "${" not in line and "Microsoft." not in line:
                yield line, f"{before}{found[1]}var.unknown\n{after}"
                for item in re.finditer(r'(?<=[\[ ])"[^"]*"(?=,|\]| \})', line):
                    yield line, f"{before}{line[: item.start()]}var.unknown{line[item.end() :]}{after}"
        elif found := re.fullmatch(r"( +)(\w+) (= )?\{\n", line):
            inner, _, rest = f"\n{after}".partition(f"\n{found[1]}}}\n")
            dynamic = f'dynamic "{found[2]}" {{\nfor_each = var.unknown\ncontent {{{inner}\n}}\n}}'
            yield line, f"{before}{f'{found[2]} = var.unknown' if found[3] else dynamic}\n{rest}"


def filled(draft, known, request, fallback):
    """Replaces each FILL_IN by the known file's value, under `arm` by the known request's, or else by the fallback."""
    if isinstance(draft, dict):
        known = (known if isinstance(known, dict) else {}) | {"arm": request}
        parts = {key: filled(item, known.get(key), request, fallback) for key, item in draft.items()}
        return {key: item for key, item in parts.items() if item is not None or draft[key] is None}
    if isinstance(draft, list):
        known = dict(enumerate(known or []))
        return [filled(item, known.get(index), request, fallback) for index, item in enumerate(draft)]
    return draft if draft != "FILL_IN" else fallback if known is None else known


def in_no_order(template):
    """Nested deployments are named by their place in the list."""
    return sorted(re.sub(r"shop-\d+", "", json.dumps(each | {"dependsOn": []})) for each in template["resources"])


@pytest.mark.parametrize("name", ["azurerm.tf", "azapi.tf"])
def test_any_value_may_be_unknown_and_once_filled_in_gives_the_same_requests(user, name):
    source = (FIXTURES / name).read_text() + 'variable "unknown" {}\n'
    assert spec_of(user, source)[1] == ""
    known, expected = read_draft((user.home / "cluster.yaml").read_text()), template_of(user)

    def gives_the_same(draft, fallback):
        user.write("cluster.yaml", json.dumps(filled(draft, known, request_for(expected, "managedClusters"), fallback)))
        done = user.azkctl("export", "arm", "--force", "--out", "out", expect=None)
        return done.returncode == 0 and in_no_order(
            json.loads((user.home / "out" / "template.json").read_text())
        ) == in_no_order(expected)

    wrong, variants = [], list(with_one_unknown(source))
    for line, changed in variants:
        user.write("main.tf", changed)
        text, findings = imported(user, "terraform", ".")
        told = re.compile(f"{line.split()[0]} is left out: it comes from var.unknown|of a subnet cannot be known")
        if line.endswith("{\n") and any(told.search(message) for _, _, message in findings):
            continue
        # Where the known file has no such key, the value is a default, whose line goes, or it is as in Terraform.
        fallbacks = [None, line.partition("=")[2].strip('" \n')]
        if not any(gives_the_same(read_draft(text), fallback) for fallback in fallbacks):
            wrong.append(line.strip())
    assert wrong == [] and len(variants) > 40


def found_by_check(user):
    return json.loads(user.azkctl("check", "--terraform", ".", "-o", "json", expect=None).stdout)["diagnostics"]


@pytest.mark.parametrize("name", ["azurerm.tf", "azapi.tf"])
def test_no_unknown_value_gives_way_to_a_default_that_check_finds_fault_with(user, name):
    def faults(source):
        user.write("main.tf", source)
        return {each["rule"] for each in found_by_check(user) if each["severity"] != "note"}

    source = (FIXTURES / name).read_text() + 'variable "unknown" {}\n'
    usual = faults(source)
    assert [(line, more) for line, changed in with_one_unknown(source) if (more := faults(changed) - usual)] == []


@pytest.mark.parametrize("table", ["azurerm_route_table.out.id", "var.id"])
def test_check_sees_the_ranges_and_attachments_of_a_vnet_that_an_import_would_leave(user, table):
    profile = block("network_profile", network_plugin='"azure"', outbound_type='"userDefinedRouting"')
    source = RESOURCE_GROUP + NETWORK.replace('"shop"', '"network"').replace("/20", "/28") + 'variable "id" {}\n'
    source += named("resource", "route_table", "out") + cluster_with(profile, IN_SUBNET)
    for attached, rules in ((attach("route_table", table), set()), ("", {"user-defined-routing"})):
        user.write("main.tf", source + attached)
        assert {each["rule"] for each in found_by_check(user) if each["severity"] == "error"} == {"subnet-size"} | rules


def test_a_value_from_json_is_found_where_it_is_written(user):
    user.write("main.tf.json", (FIXTURES / "main.tf.json").read_text().replace('"system"', '"Not-Valid"'))
    user.write("terraform.tfvars.json", '{"pools": {"web": {\n  "size": "Standard_D2ds_v55"}}}')
    places = {(each["file"], each["line"], each["column"]) for each in found_by_check(user)}
    assert places >= {("main.tf.json", 24, 40), ("terraform.tfvars.json", 2, 11)}
