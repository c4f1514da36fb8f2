"""The state of extras/provisioner belongs to one cluster, and its deletions pass the gate. By real OpenTofu."""

import os
import stat

import pytest
from conftest import skip_outside_ci
from test_provisioner import install, workspaces

# The file stands for a storage account. terraform_data is built in, so no provider is fetched.
BACKUPS = """
resource "terraform_data" "backups" {
  input            = "../../data-of-${local.resource_group_name}"
  triggers_replace = [local.resource_group_name]
  provisioner "local-exec" { command = "touch ${self.input}" }
  provisioner "local-exec" {
    when    = destroy
    command = "rm ${self.input}"
  }
}
"""


@pytest.fixture
def owner(records):
    if "AZKCTL_TOFU" not in os.environ:
        skip_outside_ci("needs OpenTofu: run ./dev test")
    install(records, "tofu", f'#!/bin/sh\nexec "{os.environ["AZKCTL_TOFU"]}" "$@"')
    records.describe("resourceGroup: '${GROUP}'")
    records.write("extras/provisioner/main.tf", BACKUPS)
    return records


def run(user, command, group, *flags, **options):
    return user.azkctl(command, "--var", f"GROUP={group}", "--yes", "--infra-only", *flags, **options)


def apply_without_provisioner(user, group):
    (user.home / "extras").rename(user.home / "aside")
    run(user, "apply", group)
    (user.home / "aside").rename(user.home / "extras")


def data(user):
    return sorted(path.name.removeprefix("data-of-") for path in user.home.glob("data-of-*"))


def use_shared_folder(user, group, *command):
    """Runs tofu as an earlier release did, in one folder for all clusters of the same name."""
    folder = user.home / "extras/.provisioner-shop"
    subscription = user.env["AZURE_SUBSCRIPTION_ID"]
    user.write(
        "extras/.provisioner-shop/azkctl.generated.tf",
        f'locals {{\n  subscription_id     = "{subscription}"\n  resource_group_name = "{group}"\n}}\n',
    )
    if not (folder / "main.tf").exists():
        (folder / "main.tf").symlink_to("../provisioner/main.tf")
    for arguments in (["init"], command):
        user.run(["tofu", f"-chdir={folder}", *arguments])
    return folder


def test_namesakes_have_a_private_state_each_and_data_goes_only_with_the_flag(owner):
    run(owner, "apply", "dev")
    run(owner, "apply", "prod")
    assert data(owner) == ["dev", "prod"]
    for folder in workspaces(owner):
        assert stat.S_IMODE((folder / "terraform.tfstate").stat().st_mode) == 0o600

    before = len(owner.writes())
    assert "this step would delete terraform_data.backups" in run(owner, "destroy", "dev", expect=1).stderr
    assert len(owner.writes()) == before
    run(owner, "destroy", "dev", "--delete-data")
    assert data(owner) == ["prod"]

    for edit in (BACKUPS.replace("name]", "name, 2]"), "# nothing"):
        owner.write("extras/provisioner/main.tf", edit)
        assert "deletes data: terraform_data.backups" in run(owner, "apply", "prod", "--prune", expect=1).stdout
    run(owner, "apply", "prod", "--delete-data")
    assert not any("backups" in (folder / "terraform.tfstate").read_text() for folder in workspaces(owner))


def test_a_line_that_the_program_cannot_read_is_named_and_not_quoted(owner):
    owner.write("extras/provisioner/terraform.tfvars", 'motto = "Hunter2" x\n')
    said = run(owner, "apply", "dev", expect=1).stderr
    assert "terraform.tfvars" in said and "Hunter2" not in said


def test_a_backend_that_namesakes_share_is_refused(owner):
    owner.write("extras/provisioner/backend.tf", 'terraform {\n  backend "local" { path = "../one.tfstate" }\n}\n')
    run(owner, "apply", "prod")
    assert "/prod/shop" in run(owner, "destroy", "dev", "--delete-data", expect=1).stderr
    assert data(owner) == ["prod"]


def test_a_backends_state_without_a_mark_gets_one_and_is_no_namesakes_to_destroy(owner):
    apply_without_provisioner(owner, "prod")
    owner.write("extras/provisioner/main.tf", BACKUPS + 'terraform {\n  backend "local" { path = "../one" }\n}\n')
    use_shared_folder(owner, "prod", "apply", "-auto-approve")

    assert "does not name its cluster" in run(owner, "destroy", "dev", "--delete-data", expect=1).stderr
    assert "output.azkctl_cluster" in run(owner, "apply", "prod").stdout
    assert "/prod/shop" in run(owner, "destroy", "dev", "--delete-data", expect=1).stderr
    assert "Nothing to do" in run(owner, "apply", "prod").stdout
    assert data(owner) == ["prod"]


def test_a_shared_folder_goes_to_the_cluster_whose_state_it_has(owner):
    shared = use_shared_folder(owner, "prod", "apply", "-auto-approve")
    run(owner, "apply", "dev")
    run(owner, "destroy", "dev", "--delete-data")
    assert data(owner) == ["prod"] and shared.exists()

    assert "terraform_data.backups" not in run(owner, "apply", "prod").stdout
    assert not shared.exists()
    run(owner, "destroy", "prod", "--delete-data")
    assert data(owner) == []


def test_a_cluster_that_starts_without_a_shared_folder_says_so(owner):
    apply_without_provisioner(owner, "dev")
    use_shared_folder(owner, "prod", "apply", "-auto-approve")
    assert "another cluster of the same name" in run(owner, "apply", "dev").stdout
    assert "another cluster of the same name" not in run(owner, "apply", "dev").stdout


def test_a_shared_folder_that_another_cluster_has_planned_in_waits_for_a_person(owner):
    apply_without_provisioner(owner, "prod")
    use_shared_folder(owner, "prod", "apply", "-auto-approve")
    shared = use_shared_folder(owner, "dev", "plan")

    advice = {group: run(owner, "destroy", group, "--delete-data", expect=1).stderr for group in ("dev", "prod")}
    folders = {group: owner.home / said.split("make an empty folder ")[1].strip() for group, said in advice.items()}
    folders["dev"].mkdir()
    shared.rename(folders["prod"])
    run(owner, "destroy", "dev", "--delete-data")
    assert data(owner) == ["prod"]
    run(owner, "destroy", "prod", "--delete-data")
    assert data(owner) == []


def test_a_state_whose_owner_cannot_be_read_is_not_destroyed(owner):
    run(owner, "apply", "dev")
    install(
        owner,
        "tofu",
        f'#!/bin/sh\n[ "$1" = output ] && echo busy >&2 && exit 1\nexec "{os.environ["AZKCTL_TOFU"]}" "$@"',
    )
    assert "cannot be read: busy" in run(owner, "destroy", "dev", "--delete-data", expect=1).stderr
    assert data(owner) == ["dev"]
