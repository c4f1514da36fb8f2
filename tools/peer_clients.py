"""Points real az and Terraform at a local cloud, by running the very commands that the manual gives for that."""

import datetime
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/tasks/other-clients.md"
HOW_TO_GET_AZ = (
    "put az on PATH: `apt install azure-cli`, or see https://learn.microsoft.com/cli/azure/install-azure-cli"
)


def commands_under(heading: str) -> str:
    return PAGE.read_text().split(f"\n## {heading}\n")[1].split("```sh\n")[1].split("```")[0]


def follow(heading: str, folder: Path, env: dict[str, str]) -> str:
    """Runs that section's commands in the folder, lays their exports over `env`, and returns what they printed."""
    script = commands_under(heading) + "env -0 >exports"
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, text=True, capture_output=True, timeout=600)
    if done.returncode != 0:
        raise RuntimeError(f"{heading}:\n{done.stdout}{done.stderr}")
    env.update(entry.partition("=")[::2] for entry in (folder / "exports").read_text().split("\0") if entry)
    return done.stdout


def point_az(folder: Path, env: dict[str, str]) -> None:
    """A fresh record of its versions keeps az from looking for an update."""
    versions = {name: {"local": "2.45.0"} for name in ("azure-cli", "core")}
    record = folder / "local.azure" / "versionCheck.json"
    record.parent.mkdir()
    record.write_text(json.dumps({"versions": versions, "update_time": f"{datetime.datetime.now()}"}))
    follow("Point az at it", folder, env)


def offline_terraform(peers: Path) -> dict[str, str]:
    """The provider comes from pixi's environment, and nobody asks for an update."""
    return {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS_init": f"-plugin-dir={peers / 'plugins'}"}


def point_terraform(folder: Path, env: dict[str, str]) -> None:
    follow("Point Terraform at it", folder, env)


def az_commands_of_guide(shared: Path, home: Path) -> list[list[str]]:
    """The az commands of the guide to labelled pools, word for word. Also installs the SSH key that they expect."""
    (home / ".ssh").mkdir(exist_ok=True)
    shutil.copyfile(shared / "scenarios" / "004-konvoy" / "ssh.pub", home / ".ssh" / "id_rsa.pub")
    (guide,) = (shared / "guides").glob("001*")
    lines = re.findall(r"^\$ (az .*)", guide.read_text().replace("\\\n", " "), re.MULTILINE)
    credentials = "az aks get-credentials --resource-group rg --name aks"  # The guide omits this command.
    return [shlex.split(line) for line in [*lines, credentials]]


def lay_terraform_of_guide(shared: Path, folder: Path) -> None:
    """Writes the Terraform of the guide to Windows Spot pools, as ported to today's provider."""
    folder.mkdir(exist_ok=True)
    shutil.copyfile(shared / "samples" / "terraform" / "guide-002-azurerm4" / "main.tf", folder / "main.tf")
    (folder / "provider.tf").write_text('provider "azurerm" {\n  features {}\n}\n')
