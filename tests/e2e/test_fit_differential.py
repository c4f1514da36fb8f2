"""`fit` beside the real kube-scheduler, on seeded cases: 100 of them, or 2,000 with AZKCTL_SOAK.

Each case runs twice. First the scheduler gets the pods one by one in fit's order, and an extender sees which nodes
passed its filters. The extender also breaks ties, and only ties, in fit's favour, so both must choose the same node
every time. Then the scheduler gets the pods all at once and chooses freely, and the counts are compared.
"""

import collections
import copy
import http.server
import itertools
import json
import os
import re
import subprocess
import time

import pytest
from conftest import User
from fit_cases import (
    COMMON_OBJECTS,
    DRIVER,
    MOST_REPLICAS,
    NAMES,
    NAMESPACES,
    REQUIRED,
    Generator,
    bound_claim,
    collection_of,
    named,
)
from real_scheduler import UNSCHEDULABLE, RealScheduler, Refused, node_of
from servers import http_server, serving

CASES = 2000 if os.environ.get("AZKCTL_SOAK") else 100
FIRST_SEED = int(os.environ.get("AZKCTL_SEED", "0"))
RARE_SEEDS = {457, 1124, 1939}  # Here the best node depends on how pod-level requests are scored.


class Extender(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        pod, nodes = asked["Pod"]["metadata"], asked["NodeNames"]
        self.server.feasible[pod["name"]] = nodes
        favourite = pod.get("annotations", {}).get("favourite")
        scores = [{"Host": node, "Score": int(node == favourite)} for node in nodes]
        body = json.dumps({"NodeNames": nodes} if self.path == "/filter" else scores).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def default_weights(folder):
    """The score plugins' default weights. The scheduler writes its defaults and exits, without connecting."""
    command = ["kube-scheduler", "--write-config-to=defaults.yaml", "--master=https://127.0.0.1:1", "--secure-port=0"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    return re.findall(
        r"- name: (\w+)\n +weight: ([1-9]\d*)", (folder / "defaults.yaml").read_text().split("plugins:")[1]
    )


def create(real, item):
    real.create(collection_of(item), item)


def create_common_objects(real):
    """Also what controllers would make: the owners by whose selectors pods are spread, and StatefulSets' claims."""
    for item in COMMON_OBJECTS:
        create(real, item)
    for name, space, kind in itertools.product(NAMES, NAMESPACES, ("ReplicaSet", "StatefulSet")):
        template = {"metadata": {"labels": {"id": name}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
        spec = {"selector": {"matchLabels": {"id": name}}, "template": template}
        create(real, named("apps/v1", kind, name, space, spec=spec))
    for volume, name, index in itertools.product(("data", "log"), NAMES, range(MOST_REPLICAS)):
        for item in bound_claim(f"{volume}-{name}-{index}"):
            create(real, item)


@pytest.fixture
def real(tmp_path):
    with serving(http_server(Extender)) as extender:
        extender.feasible = {}

        def configure(settings):
            # One point of an extender counts as ten of a plugin.
            heavier = [{"name": name, "weight": int(weight) * 20} for name, weight in default_weights(tmp_path)]
            plugins = {"multiPoint": {"enabled": heavier, "disabled": [{"name": "DefaultPreemption"}]}}
            verbs = {"filterVerb": "filter", "prioritizeVerb": "prioritize", "weight": 1, "nodeCacheCapable": True}
            settings["profiles"] = [{"plugins": plugins}]
            settings["extenders"] = [{"urlPrefix": f"http://127.0.0.1:{extender.server_port}"} | verbs]

        with RealScheduler(tmp_path, configure) as scheduler:
            scheduler.feasible = extender.feasible
            create_common_objects(scheduler)
            yield scheduler


def title_of(workload):
    return "{kind} {metadata[namespace]}/{metadata[name]}".format(**workload)


class Replay:
    """One case in the real cluster."""

    serials = itertools.count()

    def __init__(self, real, case, answer):
        self.real, self.case, self.answer = real, case, answer
        self.workloads = {title_of(each): each for each in case.workloads}
        self.spaces = {each["metadata"]["namespace"] for each in case.workloads}

    def set_up(self):
        """A node's system pods become one pod of as many containers, which saves most of the requests."""
        system = {"{kind} {namespace}/{name}".format(**each): each for each in self.answer["systemWorkloads"]}
        has_disks = "persistentVolumeClaim" in str(self.workloads) or "volumeClaimTemplates" in str(self.workloads)
        pods = []
        for described in self.answer["nodes"]:
            own = [system[title] for title, count in described["pods"].items() if title in system for _ in range(count)]
            node, name = node_of(described), described["name"]
            node["status"]["allocatable"]["pods"] -= max(len(own) - 1, 0)
            self.real.create("/api/v1/nodes", node)
            if has_disks:
                driver = {
                    "name": DRIVER,
                    "nodeID": name,
                    "allocatable": {"count": described["allocatable"]["dataDisks"]},
                }
                create(self.real, named("storage.k8s.io/v1", "CSINode", name, spec={"drivers": [driver]}))
            containers = [container_for(each, number) for number, each in enumerate(own)]
            spec = {"nodeName": name, "containers": containers, "terminationGracePeriodSeconds": 0}
            pods += [named("v1", "Pod", name, "kube-system", spec=spec)] * bool(own)
        for pod in pods:
            self.real.create_pod(pod)

    def remove_pods(self, spaces):
        for space in spaces:
            self.real.send("DELETE", f"/api/v1/namespaces/{space}/pods")

    def tear_down(self):
        self.real.send("DELETE", "/api/v1/nodes")
        self.real.send("DELETE", "/apis/storage.k8s.io/v1/csinodes")
        self.remove_pods([*self.spaces, "kube-system"])

    def submit(self, workload, index, tied_to=None, favourite=None):
        """Makes a pod as the workload's controller would, and returns its name."""
        pod = copy.deepcopy(workload["spec"]["template"])
        metadata, spec, name = pod["metadata"], pod["spec"], workload["metadata"]["name"]
        metadata |= {"name": f"{name}-{next(self.serials)}", "namespace": workload["metadata"]["namespace"]}
        metadata["annotations"] = {"favourite": favourite or ""}
        spec["terminationGracePeriodSeconds"] = 0
        if owner := {"Deployment": "ReplicaSet", "StatefulSet": "StatefulSet"}.get(workload["kind"]):
            reference = {"apiVersion": "apps/v1", "kind": owner, "name": name, "uid": "any", "controller": True}
            metadata["ownerReferences"] = [reference]
        for volume in (each["metadata"]["name"] for each in workload["spec"].get("volumeClaimTemplates", [])):
            claim = {"claimName": f"{volume}-{name}-{index}"}
            spec.setdefault("volumes", []).append({"name": volume, "persistentVolumeClaim": claim})
        if tied_to:
            term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [tied_to]}]}
            spec["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}
        self.real.create_pod(pod)
        return metadata["name"]

    def withdraw(self, workload, pod):
        self.real.send("DELETE", f"/api/v1/namespaces/{workload['metadata']['namespace']}/pods/{pod}")

    def turns(self):
        """The steps of fit's trace, and one more for each node to which fit gives no pod of a DaemonSet."""
        steps = [step for step in self.answer["trace"] if step["workload"] in self.workloads]
        for title in {step["workload"] for step in steps if "tiedTo" in step}:
            tied = {step["tiedTo"] for step in steps if step["workload"] == title}
            others = [node["name"] for node in self.answer["nodes"] if node["name"] not in tied]
            steps = [{"workload": title, "tiedTo": node, "node": None, "feasible": []} for node in others] + steps
        return steps

    def first_disagreement(self):
        placed = collections.Counter()
        for number, step in enumerate(self.turns()):
            workload = self.workloads[step["workload"]]
            pod = self.submit(workload, placed[step["workload"]], step.get("tiedTo"), step["node"])
            node = self.real.verdict(pod) or None
            feasible = sorted(self.real.feasible.pop(pod, []))
            if (node, feasible) != (step["node"], sorted(step["feasible"])):
                return f"turn {number}: fit has {step}, the scheduler chose {node} of {feasible}"
            if node:
                placed[step["workload"]] += 1
            else:
                self.withdraw(workload, pod)
        return None

    def place_freely(self, workload, wanted):
        """`wanted` holds each pod's index and node. Returns those that stay pending, and withdraws them."""
        try:
            pods = {self.submit(workload, *each): each for each in wanted}
        except Refused:
            return wanted
        left = [pod for pod in pods if self.real.verdict(pod) == UNSCHEDULABLE]
        for pod in left:
            self.withdraw(workload, pod)
        return [pods[pod] for pod in left]

    def counts_of_a_free_run(self):
        """DaemonSets go first, and then the higher priority. What is pending tries again while any pod finds a node."""
        self.remove_pods(self.spaces)
        waiting = {}
        for title, workload in sorted(self.workloads.items(), key=lambda each: rank_of(each[1])):
            spec = workload["spec"]
            nodes = [node["name"] for node in self.answer["nodes"]]
            count = spec.get("replicas", spec.get("parallelism"))
            waiting[title] = list(enumerate(nodes if count is None else [None] * count))
        wanted = {title: len(pods) for title, pods in waiting.items()}
        before = None
        while waiting != before:
            before = waiting
            waiting = {title: self.place_freely(self.workloads[title], pods) for title, pods in before.items()}
        return {title: wanted[title] - len(pods) for title, pods in waiting.items()}


def container_for(workload, number):
    amounts = {"cpu": f"{workload['millicores']}m", "memory": str(workload["memoryBytes"])}
    requests = {name: amount for name, amount in amounts.items() if amount not in ("0m", "0")}
    return {"name": f"c{number}", "image": "system", "resources": {"requests": requests}}


def rank_of(workload):
    return workload["kind"] != "DaemonSet", "priorityClassName" not in workload["spec"]["template"]["spec"]


def ask_fit(user, case):
    user.write("cluster.yaml", json.dumps(case.cluster))
    user.write("work.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": COMMON_OBJECTS + case.workloads}))
    done = user.azkctl("fit", "work.json", "--nodes", "--trace", "-o", "json", expect=None)
    assert not done.stderr, f"seed {case.seed}: {done.stderr}"
    return json.loads(done.stdout)


def compare(real, case, answer, tally):
    """Returns what differs, if anything. The scheduler hears of nodes and of pods by separate watches, so a pod can
    overtake a node. A difference therefore counts only if it is still there after a pause."""
    for pause in (0, 2):
        replay = Replay(real, case, answer)
        replay.set_up()
        time.sleep(pause)
        problem = replay.first_disagreement()
        theirs = None if problem else replay.counts_of_a_free_run()
        replay.tear_down()
        ours = {"{kind} {namespace}/{name}".format(**each): each["placed"] for each in answer["workloads"]}
        if not problem and case.is_settled and theirs != ours:
            problem = f"fit places {ours}, the scheduler {theirs}"
        if not problem:
            kind = "settled" if case.is_settled else "other"
            tally.update({kind: 1, f"{kind} agreed": theirs == ours, "turns": len(replay.turns()), "paused": pause > 0})
            tally.update(
                {"placed": sum(ours.values()), "pending": sum(each["pending"] for each in answer["workloads"])}
            )
            return None
    return f"seed {case.seed}, {problem}"


def test_fit_agrees_with_the_real_scheduler(real, tmp_path, capsys):
    user, tally, problems = User(tmp_path / "user"), collections.Counter(), []
    for seed in sorted(RARE_SEEDS.union(range(FIRST_SEED, FIRST_SEED + CASES))):
        case = Generator(seed).case()
        if problem := compare(real, case, ask_fit(user, case), tally):
            problems.append(problem)
        if len(problems) == 5:
            break
    with capsys.disabled():
        print(
            f"\nfit and kube-scheduler agree on {tally['turns']} turns ({tally['placed']} pods placed,"
            f" {tally['pending']} pending), and on the counts of {tally['settled agreed']} settled cases."
            f" Where order and ties matter, the counts agree in {tally['other agreed']} of {tally['other']} cases."
            f" {tally['paused']} cases were run again after a pause."
        )
    assert not problems, "\n".join(problems)
    assert min(tally["settled"], tally["other"]) > CASES / 5
    assert min(tally["placed"], tally["pending"]) > CASES
