"""What ./dev azure-smoke asks of each kind of cluster. A check's docstring is the claim that it confirms."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from smoke_trial import FILES, StepError, Trial

Check = Callable[[Trial], None]


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise StepError(otherwise)


def node_ids(trial: Trial) -> set[str]:
    """A reimaged node gets a new Node object, or at least a new boot id."""
    nodes = trial.objects("nodes", "-l", "smoke")
    expect(nodes, "the pool has no nodes")
    return {node["metadata"]["uid"] + node["status"]["nodeInfo"]["bootID"] for node in nodes}


def nodes_with_a_ready_pod(trial: Trial) -> set[str]:
    pods = trial.objects("pods", "-l", "app=smoke")
    return {
        pod["spec"]["nodeName"] for pod in pods if any(c["ready"] for c in pod["status"].get("containerStatuses", []))
    }


def status_of(trial: Trial) -> Any:
    return json.loads(trial.on_cluster("status", "-o", "json"))["clusters"][0]


def is_created(trial: Trial) -> None:
    """Azure accepts the file, and the nodes become Ready."""
    trial.azkctl("check", "--live")
    trial.azkctl("apply", "--yes")


def has_an_empty_plan(trial: Trial) -> None:
    """The plan is empty once Azure and the controllers have added their values, and `status` finds no problem."""
    trial.azkctl("plan", "--exit-code")
    trial.azkctl("status")


def serves(trial: Trial, workload: str) -> None:
    trial.kubectl("apply", "-f", str(FILES / workload))
    trial.wait_for("the pod to be ready", lambda: nodes_with_a_ready_pod(trial), minutes=30)
    trial.kubectl("wait", "service/smoke", "--for=jsonpath={.status.loadBalancer.ingress}", "--timeout=10m")


def runs_a_pod_with_a_disk(trial: Trial) -> None:
    """The cluster has Azure make a disk and a load balancer for a pod."""
    serves(trial, "linux-workload.yaml")


def runs_a_windows_pod(trial: Trial) -> None:
    """The autoscaler adds a Windows Spot node for a pod."""
    serves(trial, "windows-workload.yaml")


def grows(trial: Trial) -> None:
    """A pool grows, and the plan is empty afterwards."""
    trial.describe(count=2)
    trial.azkctl("apply", "--yes")
    trial.azkctl("plan", "--exit-code")
    ready = [pool["ready"] for pool in status_of(trial)["pools"] if pool["name"] == "work"]
    expect(ready == [2], f"the pool's Ready nodes are {ready}")


def is_read_without_a_file(trial: Trial) -> None:
    """`list`, `check --aks`, `fit --aks --live --upgrade` and `import aks` read the live cluster."""
    (listed,) = json.loads(trial.on_cluster("list", "-o", "json"))["clusters"]
    expect(listed["managed"] and listed["state"] == "Succeeded", f"`list` says {listed}")
    cluster = f"{listed['resourceGroup']}/{trial.name}"
    trial.azkctl("check", "--aks", cluster)
    trial.azkctl("fit", "--aks", cluster, "--live", "--upgrade")
    (trial.folder / "imported.yaml").write_text(trial.azkctl("import", "aks", cluster))
    trial.azkctl("check", "-f", "imported.yaml")


def keeps_its_nodes_for_a_new_tag(trial: Trial) -> None:
    """AKS reimages no node when the tags change."""
    before = node_ids(trial)
    trial.describe(tag="second")
    trial.azkctl("apply", "--yes")
    expect(node_ids(trial) == before, "the nodes have changed")


def is_reimaged(trial: Trial) -> None:
    """`roll` has AKS reimage a pool that has the newest image already."""
    before = node_ids(trial)
    trial.azkctl("roll", "work", "--yes")
    expect(not node_ids(trial) & before, "a node was not reimaged")


def stops_and_starts(trial: Trial) -> None:
    """A stopped cluster differs from its file in nothing, and starts again."""
    trial.azkctl("stop", "--yes")
    expect(status_of(trial)["state"] == "Stopped", "the cluster has not stopped")
    trial.azkctl("plan", "--exit-code", "--infra-only")
    trial.azkctl("start", "--yes")


def keeps_pods_from_the_machines_services(trial: Trial) -> None:
    """Beside Calico, only a pod on the host's network reaches the metadata service and the WireServer."""
    if os.environ.get("AZKCTL_CLOUD") == "local":
        addresses = [os.environ["AZKCTL_LOCAL_METADATA"], os.environ["AZKCTL_LOCAL_WIRE_SERVER"]]
    else:
        addresses = ["169.254.169.254", "168.63.129.16"]
    trial.kubectl("apply", "-f", str(FILES / "probes.yaml"))
    trial.kubectl("wait", "pod/plain", "pod/on-host", "--for=condition=Ready", "--timeout=10m")
    for pod in ("on-host", "plain"):
        for address in addresses:
            ask = f"timeout 5 wget -S -O /dev/null http://{address}/ 2>&1 | grep -c HTTP/; true"
            answered = trial.kubectl("exec", pod, "--", "sh", "-c", ask).strip() != "0"
            expect(answered == (pod == "on-host"), f"{address} {'answers' if answered else 'ignores'} the pod {pod}")
    trial.kubectl("delete", "-f", str(FILES / "probes.yaml"))


def lets_a_person_in(trial: Trial) -> None:
    """`kubeconfig --user` gives a certificate that Kubernetes accepts, and `logs` reads a machine's logs."""
    trial.on_cluster("kubeconfig", "--user", "smoke", "--file", "personal")
    expect("smoke" in trial.run("kubectl", "--kubeconfig", "personal", "auth", "whoami"), "the user has another name")
    node = trial.objects("nodes", "-l", "smoke")[0]["metadata"]["name"]
    expect(json.loads(trial.on_cluster("logs", node, "-o", "json"))["logs"]["kubelet"], "the kubelet's log is empty")


def grows_from_zero(trial: Trial) -> None:
    """The autoscaler, with roles on the cluster's group alone, adds the first machine of a scale set."""
    trial.kubectl("apply", "-f", str(FILES / "spare-workload.yaml"))
    trial.kubectl("wait", "pod/spare", "--for=condition=Ready", "--timeout=20m")
    trial.kubectl("delete", "pod/spare")


def keeps_the_disk_of_a_deleted_machine(trial: Trial) -> None:
    """A volume's disk survives when the machine that holds it is deleted without a drain."""
    before = nodes_with_a_ready_pod(trial)
    expect(before, "no pod holds a disk")
    trial.on_cluster("roll", "work", "--yes", "--drain", "skip")
    trial.wait_for("the pod to get its disk again", lambda: nodes_with_a_ready_pod(trial) - before, minutes=15)


def goes_back_in_time(trial: Trial) -> None:
    """A backup is taken, is listed through Resource Manager, and is restored."""
    trial.kubectl("create", "configmap", "before")
    trial.on_cluster("backup")
    backups = json.loads(trial.on_cluster("backup", "list", "-o", "json"))["backups"]
    taken = [backup["taken"] for backup in backups if backup["kind"] == "manual"]
    expect(taken, "`backup list` does not show the backup")
    trial.kubectl("delete", "configmap", "before")
    trial.kubectl("create", "configmap", "after")
    trial.on_cluster("restore", "--yes", "--at", taken[0])
    found = {each["metadata"]["name"] for each in trial.objects("configmaps")} & {"before", "after"}
    expect(found == {"before"}, f"after the restore, the ConfigMaps are {sorted(found)}")


def is_destroyed(trial: Trial) -> None:
    """`destroy` knows all that Azure and the controllers have made, and needs no --delete-data."""
    trial.azkctl("destroy", "--yes")
    left = json.loads(trial.azkctl("destroy", "--yes", "-o", "json"))
    expect(not left["changes"] and not left["notes"], f"it left something: {json.dumps(left)}")
    listed = [each["name"] for each in json.loads(trial.azkctl("list", "-o", "json"))["clusters"]]
    expect(not any(name.startswith(trial.name) for name in listed), "`list` still shows the cluster")


def is_destroyed_but_for_its_data(trial: Trial) -> None:
    """`destroy` keeps a storage account of `resources`, and names its container."""
    notes = " ".join(json.loads(trial.azkctl("destroy", "--yes", "-o", "json"))["notes"])
    expect("receipts" in notes, f"its notes do not name the container: {notes}")


@dataclass
class Kind:
    template: str
    checks: list[Check]  # If the first fails, the others cannot run.
    operator: str = "Steward"


FIRST_CHECKS = [is_created, runs_a_pod_with_a_disk, has_an_empty_plan]
MACHINE_CHECKS = [keeps_pods_from_the_machines_services, lets_a_person_in, goes_back_in_time]
KINDS = {
    "scale-sets": Kind(
        "scale-sets.yaml",
        [*FIRST_CHECKS, *MACHINE_CHECKS, keeps_the_disk_of_a_deleted_machine, grows_from_zero, grows, is_destroyed],
    ),
    "pools": Kind(
        "pools.yaml",
        [*FIRST_CHECKS, is_read_without_a_file, keeps_its_nodes_for_a_new_tag, is_reimaged, grows, is_destroyed],
    ),
    "hosted": Kind("hosted.yaml", [*FIRST_CHECKS, *MACHINE_CHECKS, grows, is_destroyed]),
    "settings": Kind("settings.yaml", [is_created, has_an_empty_plan, stops_and_starts, is_destroyed_but_for_its_data]),
    "windows-spot": Kind("windows-spot.yaml", [is_created, runs_a_windows_pod, has_an_empty_plan, is_destroyed]),
    "kamaji": Kind("hosted.yaml", [is_created, has_an_empty_plan, goes_back_in_time, is_destroyed], operator="Kamaji"),
    # Behind a bastion, kubectl does not reach the API.
    "bastion": Kind("bastion.yaml", [is_created, has_an_empty_plan, grows, is_destroyed]),
}
