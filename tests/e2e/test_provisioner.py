"""extras/provisioner: the user's own Terraform, beside the cluster."""

import json
import os
import signal

import pytest
from conftest import eventually
from peer_clients import offline_terraform
from peers import PEERS, needs_peers, peer

# Stands in for tofu and terraform. It logs what it was told, and how many writes the cloud had seen by then.
STAND_IN = """#!/bin/sh
echo "$1 $(grep -c '"method":"\\(PUT\\|DELETE\\)"' "$HOME/requests.jsonl") $ARM_METADATA_HOSTNAME" >>"$HOME/calls"
resource='{"addr": "x.y", "resource_type": "azurerm_route_table"}'
change() { echo '{"type": "planned_change", "change": {"resource": '"$resource"', "action": "'"$1"'"}}'; }
case "$*" in
  plan*-destroy*) [ ! -e made ] || change delete ;;
  plan*) [ -e made ] || change create ;;
  apply*) cat ./*.tf >made ;;
  destroy*) rm made ;;
esac
"""
BACKEND = 'terraform {\n  backend "local" {\n    path = "${local.cluster_name}.tfstate"\n  }\n}\n'


def install(user, name, text=STAND_IN):
    user.write(f"bin/{name}", text).chmod(0o755)
    user.env["PATH"] = f"{user.home / 'bin'}:{os.environ['PATH']}"


def workspaces(user):
    return sorted(user.home.glob("extras/.provisioner-*"))


def test_it_runs_after_the_infrastructure_and_is_destroyed_before_it(records):
    install(records, "tofu")
    records.describe("network: {subnets: [{name: a, cidr: 10.224.0.0/20}]}")
    records.write("extras/provisioner/main.tf", 'locals { location = "mine" }\nresource "azurerm_x" "y" {}\n' + BACKEND)
    change = json.loads(records.azkctl("plan", "--infra-only", "-o", "json").stdout)["changes"][-1]
    assert change["fields"] == [{"path": "x.y", "from": None, "to": "create"}]

    records.azkctl("apply", "--yes", "--infra-only")
    built = len(records.writes())
    seen = " ".join((workspaces(records)[0] / "made").read_text().split())
    assert all(part in seen for part in ('cluster_name = "shop"', '/subnets/a"', 'provider "azurerm"', "azurerm_x"))
    assert seen.count("location =") == 1
    records.azkctl("plan", "--exit-code", "--infra-only")
    group = f"{records.subscription}/resourceGroups/shop"
    its_own = f"{group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/app?api-version=2023-01-31"
    records.send("PUT", its_own, {"location": "eastus2"})
    done = records.azkctl("destroy", "--yes")
    assert "only if it is empty by then" in done.stdout and "it stays, because it now holds app" in done.stderr
    host = records.env["AZKCTL_LOCAL_URL"].removeprefix("https://")
    changing = [
        line for line in (records.home / "calls").read_text().splitlines() if line.startswith(("apply", "destroy"))
    ]
    assert changing == [f"apply {built} {host}", f"destroy {built + 1} {host}"]


def test_it_gets_the_users_profile_of_the_azure_cli_and_ordinary_pipes(records):
    install(records, "tofu", """#!/bin/sh\necho "in $AZURE_CONFIG_DIR" >&2; yes | :; exit 1""")
    records.describe()
    records.write("extras/provisioner/main.tf", "")
    said = records.azkctl("plan", "--infra-only", env={"AZURE_CONFIG_DIR": "/work-profile"}, expect=1).stderr
    assert "in /work-profile" in said and "Broken pipe" not in said


def test_two_clusters_that_each_have_it_are_destroyed_together(records):
    install(records, "tofu")
    records.describe()
    one = (records.home / "cluster.yaml").read_text()
    records.write("cluster.yaml", one + "---\n" + one.replace("shop", "mall"))
    records.write("extras/provisioner/main.tf", "")
    records.azkctl("apply", "--yes", "--infra-only")
    assert [(each / "made").exists() for each in workspaces(records)] == [True, True]
    records.azkctl("destroy", "--yes")
    assert records.everything() == [] and not list(records.home.glob("extras/*/made"))


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT, signal.SIGINT], [signal.SIGKILL]])
def test_however_azkctl_is_stopped_it_is_asked_to_end_and_never_killed(records, signals):
    saving = """apply*) trap 'touch "$HOME/asked"; sleep 1; touch "$HOME/saved"; exit 1' TERM
      touch "$HOME/begun"; for _ in $(seq 600); do sleep 0.1; done ;;"""
    install(records, "tofu", STAND_IN.replace("apply*) cat ./*.tf >made ;;", saving))
    records.describe()
    records.write("extras/provisioner/main.tf", "")
    with records.start("apply", "--yes", "--infra-only") as run:
        eventually((records.home / "begun").exists)
        for each in signals:
            run.send_signal(each)
            eventually((records.home / "asked").exists)
        assert run.wait(30) != 0
        assert signals != [signal.SIGTERM] or (records.home / "saved").exists()
    eventually((records.home / "saved").exists)


@pytest.mark.parametrize(
    ("program", "text", "said"),
    [
        ("other", STAND_IN, "needs tofu or terraform"),
        ("terraform", STAND_IN, "main.tf:3: the backend uses a local or a variable, which OpenTofu allows"),
        ("tofu", "#!/bin/sh\necho no such backend >&2; exit 1", "| no such backend"),
    ],
)
def test_what_keeps_it_from_running_is_told_before_anything_is_written(records, program, text, said):
    install(records, program, text)
    records.env["PATH"] = str(records.home / "bin")
    records.describe()
    records.write("extras/provisioner/main.tf", BACKEND)
    assert said in records.azkctl("apply", "--yes", "--infra-only", expect=1).stderr
    assert records.writes() == []


@needs_peers
def test_real_opentofu_takes_a_backend_key_from_a_local(records):
    install(records, "tofu", f'#!/bin/sh\nexec {peer("tofu")} "$@"')
    records.describe()
    records.write(
        "extras/provisioner/main.tf", BACKEND + 'resource "terraform_data" "x" {\n  input = local.location\n}\n'
    )
    records.azkctl("apply", "--yes", "--infra-only")
    assert "eastus2" in (workspaces(records)[0] / "shop.tfstate").read_text()
    records.azkctl("plan", "--exit-code", "--infra-only")
    records.write("extras/provisioner/more.tf", 'resource "terraform_data" "y" {\n  input = local.none\n}\n')
    assert "extras/provisioner/more.tf:2: " in records.azkctl("plan", "--infra-only", expect=1).stderr


@needs_peers
def test_real_terraform_reaches_the_same_cloud_with_the_same_login(records):
    install(records, "terraform", f'#!/bin/sh\nexec {peer("terraform")} "$@"')
    records.env |= {"AZKCTL_TERRAFORM": "terraform"} | offline_terraform(PEERS)
    records.env |= {"ARM_PROVIDER_ENHANCED_VALIDATION": "false", "ARM_RESOURCE_PROVIDER_REGISTRATIONS": "none"}
    before = records.everything()
    records.describe()
    records.write(
        "extras/provisioner/main.tf",
        """data "azurerm_resource_group" "ours" { name = local.resource_group_name }
resource "azurerm_user_assigned_identity" "app" {
  name                = "${local.cluster_name}-app"
  resource_group_name = data.azurerm_resource_group.ours.name
  location            = local.location
}""",
    )
    assert records.changes("--infra-only")[-1] == ("unknown", "provisioner")
    records.azkctl("apply", "--yes", "--infra-only")
    assert any(each.endswith("/shop-app") for each in records.everything())
    records.azkctl("plan", "--exit-code", "--infra-only")
    records.azkctl("destroy", "--yes")
    assert records.everything() == before
    records.forget_requests()
