"""The benchmark beside Terraform and az. It never compares wall time, since theirs is nearly all sleep."""

import shutil
from pathlib import Path

import peer_clients
from bench_site import AZKCTL, ROOT, SCENARIOS, SHARED, Cost, Report, Site, Target, cost_table, site_with_cloud, total

WINDOWS_SPOT = SCENARIOS / "002-windows-spot" / "cluster.yaml"
LABELLED_POOLS = SCENARIOS / "001-pools" / "cluster.yaml"


def times(theirs: Cost, ours: Cost) -> float:
    return theirs.cpu_seconds / ours.cpu_seconds


def check_of_many(site: Site, count: int) -> Cost:
    text = WINDOWS_SPOT.read_text()
    path = site.folder / f"{count}-clusters.yaml"
    path.write_text("---\n".join(text.replace("aks-win", f"aks-{number}") for number in range(count)))
    return site.measure(5, AZKCTL, "check", "-f", str(path))


def prepare_terraform(site: Site) -> str:
    site.env |= peer_clients.offline_terraform(site.peers)
    peer_clients.point_terraform(site.folder, site.env)
    peer_clients.lay_terraform_of_guide(SHARED, site.folder)
    shutil.copy(ROOT / "tools" / "bench_override.tf", site.folder)
    terraform = str(site.peers / "bin" / "terraform")
    site.run(terraform, "init")
    return terraform


def beside_terraform(peers: Path) -> Report:
    file = ("-f", str(WINDOWS_SPOT))
    with site_with_cloud(peers) as site:
        many = {count: check_of_many(site, count) for count in (10, 100, 1000)}
        apply = site.measure_once(AZKCTL, "apply", "--yes", "--infra-only", *file)
        plan = site.measure(11, AZKCTL, "plan", "--exit-code", *file)
        site.run(AZKCTL, "destroy", "--yes", *file)

        terraform = prepare_terraform(site)
        checks = (AZKCTL, "check", *file), (AZKCTL, "check", "--terraform", "."), (terraform, "validate")
        check, in_place, their_check = site.measure_in_turn(15, *checks)
        their_apply = site.measure_once(terraform, "apply", "-auto-approve")
        their_plan = site.measure(3, terraform, "plan", "-detailed-exitcode")

    costs = {"`azkctl check`": check, "`azkctl check --terraform`": in_place, "`terraform validate`": their_check}
    costs |= {"`azkctl plan`, nothing to do": plan, "`terraform plan`, nothing to do": their_plan}
    costs |= {"`azkctl apply --infra-only`": apply, "`terraform apply`": their_apply}
    costs |= {f"`azkctl check`, {count:,} clusters": cost for count, cost in many.items()}
    return Report(
        [
            cost_table(costs),
            f"`terraform apply` takes {times(their_apply, apply):.0f} times the CPU of `azkctl apply`.",
        ],
        [
            Target("`check`: Terraform's CPU divided by azkctl's", times(their_check, check), least=100),
            Target("`check --terraform`: Terraform's CPU divided by azkctl's", times(their_check, in_place), least=100),
            Target("`check`: peak MiB", check.peak_mib, most=20),
            Target("`check`: CPU of 100 clusters divided by that of 10", times(many[100], many[10]), most=11),
            Target("`check`: CPU of 1,000 clusters divided by that of 100", times(many[1000], many[100]), most=11),
            Target("`plan`: Terraform's CPU divided by azkctl's", times(their_plan, plan), least=50),
            Target("`plan`: peak MiB", plan.peak_mib, most=25),
            Target("`plan`: ARM requests", plan.requests, most=8),
        ],
    )


def beside_az(peers: Path) -> Report:
    if not shutil.which("az"):
        return Report([f"Not measured. To compare with az, {peer_clients.HOW_TO_GET_AZ}"])
    file = ("-f", str(LABELLED_POOLS))
    with site_with_cloud(peers) as site:
        ours = total(
            [
                site.measure_once(AZKCTL, *words, *file)
                for words in (("apply", "--yes", "--infra-only"), ("kubeconfig",))
            ]
        )
        site.run(AZKCTL, "destroy", "--yes", *file)
        shutil.rmtree(site.folder / ".kube")
        peer_clients.point_az(site.folder, site.env)
        commands = peer_clients.az_commands_of_guide(SHARED, site.folder)
        theirs = total([site.measure_once(*words) for words in commands])
    costs = {"`azkctl apply --infra-only` and `kubeconfig`": ours, f"`az`, {len(commands)} commands": theirs}
    return Report([cost_table(costs), f"az takes {times(theirs, ours):.0f} times the CPU."])
