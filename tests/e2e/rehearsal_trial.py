"""What really happens to one case of rehearsal_cases.py, as seen through watches on the cluster."""

import base64
import collections
import contextlib
import http.client
import json
import ssl
import threading
import time

from conftest import eventually
from fit_cases import HOST, PREFERRED, collection_of, named
from rehearsal_cases import TAINT

# Kubernetes never says that it has finished. So a case counts as settled after a brief quiet if it stands as foretold,
# and otherwise only after a long one, which outlasts the scheduler's and the autoscaler's slowest retries. A busy
# machine can thus make a run slower, but cannot fail it.
BRIEF_QUIET, AUTOSCALER_QUIET, LONG_QUIET = 1, 7, 45
DEADLINE = 800

WATCHED = {"pods": "/api/v1", "nodes": "/api/v1", "poddisruptionbudgets": "/apis/policy/v1"}


class Cluster:
    """Requests to the API server, and a copy of each case's pods, nodes and budgets that watches keep up to date."""

    def __init__(self, user):
        config = json.loads(user.kubectl("config", "view", "--raw", "--minify", "-o", "json"))
        cluster, login = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self.host = cluster["server"].removeprefix("https://")
        self.trust = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self.trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.headers = {"Authorization": f"Bearer {login['token']}", "Content-Type": "application/json"}
        self.trials = {}
        for plural, group in WATCHED.items():
            threading.Thread(target=self.watch, args=(plural, group), daemon=True).start()

    @contextlib.contextmanager
    def request(self, method, path, body=None):
        with contextlib.closing(http.client.HTTPSConnection(self.host, context=self.trust)) as connection:
            connection.request(method, path, body and json.dumps(body), self.headers)
            yield connection.getresponse()

    def send(self, method, path, body=None):
        with self.request(method, path, body) as reply:
            answer = json.load(reply)
        assert reply.status < 300 or (method, reply.status) == ("DELETE", 404), answer
        return answer

    def create(self, item):
        return self.send("POST", collection_of(item), item)

    def watch(self, plural, group):
        """Runs until the API server stops."""
        version = "0"
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                query = f"watch=true&timeoutSeconds=86400&labelSelector=case&resourceVersion={version}"
                with self.request("GET", f"{group}/{plural}?{query}") as reply:
                    for event in map(json.loads, reply):
                        assert event["type"] != "ERROR", event
                        metadata = event["object"]["metadata"]
                        version = metadata["resourceVersion"]
                        if trial := self.trials.get(metadata["labels"]["case"]):
                            trial.note(plural, event)


def app_of(pod):
    return pod["metadata"]["labels"]["app"]


def condition(item, kind):
    return next((each for each in item.get("status", {}).get("conditions", []) if each["type"] == kind), {})


def is_running(pod):
    return condition(pod, "Ready").get("status") == "True" and "deletionTimestamp" not in pod["metadata"]


def has_no_place(pod):
    """Whether the pod is unschedulable, and not just waiting for its claim or for pods that it has preempted."""
    verdict = condition(pod, "PodScheduled")
    is_waiting = "persistentvolumeclaim" in verdict.get("message", "").lower() or "nominatedNodeName" in pod["status"]
    return verdict.get("reason") == "Unschedulable" and not is_waiting and "deletionTimestamp" not in pod["metadata"]


def copy_of(pod):
    """The copy has no owner, and prefers the node of the original."""
    own_node = {"matchExpressions": [{"key": HOST, "operator": "In", "values": [pod["spec"]["nodeName"]]}]}
    spec = {key: value for key, value in pod["spec"].items() if key != "nodeName"}
    spec["affinity"] = spec.get("affinity", {}) | {
        "nodeAffinity": {PREFERRED: [{"weight": 100, "preference": own_node}]}
    }
    metadata = pod["metadata"]
    return named(
        "v1", "Pod", metadata["name"], metadata["namespace"], spec=spec, metadata={"labels": metadata["labels"]}
    )


class Trial:
    """One case. The test calls deploy, expect, follow, observe, restart_pods and remove, for many cases at once."""

    def __init__(self, cluster, case):
        self.cluster, self.case = cluster, case
        self.lock = threading.Lock()
        self.objects = {plural: {} for plural in WATCHED}
        self.changed = time.monotonic()
        self.autoscale = {}
        self.findings = {}  # The outages that are foretold, by workload.
        self.before = collections.Counter()  # Running pods, by workload.
        self.first_pods = set()
        self.holders, self.short, self.short_at_restart, self.waited = set(), set(), set(), set()
        cluster.trials[case.name] = self

    def note(self, plural, event):
        item = event["object"]
        with self.lock:
            self.objects[plural][item["metadata"]["uid"]] = item
            if event["type"] == "DELETED":
                del self.objects[plural][item["metadata"]["uid"]]
            self.changed = time.monotonic()
        if plural == "pods" and (running := self.running()[app_of(item)]) < self.before[app_of(item)]:
            self.waited |= {app_of(item)} if running == 0 or has_no_place(item) else set()

    def all(self, plural):
        with self.lock:
            return list(self.objects[plural].values())

    def nodes_of(self, pool):
        return [node for node in self.all("nodes") if node["metadata"]["labels"]["agentpool"] == pool["name"]]

    def running(self):
        return collections.Counter(app_of(pod) for pod in self.all("pods") if is_running(pod))

    def pools(self, edited=False):
        """The pools as cluster.yaml has them."""
        return [
            pool | ({"autoscale": self.autoscale[pool["name"]]} if pool["name"] in self.autoscale else {})
            for pool in (self.case.edited_pools if edited else self.case.pools)
        ]

    def wait(self, is_reached):
        deadline = time.monotonic() + DEADLINE
        while not is_reached():
            assert time.monotonic() < deadline, f"{self.case.name} does not settle:\n{self.describe()}"
            time.sleep(0.1)

    def are_pods_judged(self):
        return all(is_running(pod) or has_no_place(pod) for pod in self.all("pods"))

    def are_pods_made(self):
        """An ordered StatefulSet makes none after one that does not run."""
        for workload in self.case.workloads:
            pods = [pod for pod in self.all("pods") if app_of(pod) == workload["metadata"]["name"]]
            is_held_up = workload["spec"].get("podManagementPolicy") == "OrderedReady" and any(map(has_no_place, pods))
            if len(pods) != workload["spec"]["replicas"] and not is_held_up:
                return False
        return True

    def is_quiet(self, is_as_foretold):
        growing = [pool for pool in self.pools(edited=True) if "autoscale" in pool]
        may_grow = any(len(self.nodes_of(pool)) < pool["autoscale"]["max"] for pool in growing)
        brief = AUTOSCALER_QUIET if may_grow and any(map(has_no_place, self.all("pods"))) else BRIEF_QUIET
        return self.are_pods_judged() and time.monotonic() - self.changed > (brief if is_as_foretold else LONG_QUIET)

    def are_nodes_as_in(self, pools):
        """Whether the nodes match these pools, and no pod is left that a taint is about to evict."""
        for pool in pools:
            if len(self.nodes_of(pool)) < pool["count"]:
                return False
            for node in self.nodes_of(pool):
                taints = [
                    f"{each['key']}={each.get('value')}:{each['effect']}" for each in node["spec"].get("taints", [])
                ]
                if taints != pool.get("taints", []) or node["metadata"]["labels"].get("tier") != pool["labels"].get(
                    "tier"
                ):
                    return False
                pods = self.pods_on(node) if f"{TAINT}=yes:NoExecute" in taints else []
                if any(TAINT not in [each.get("key") for each in pod["spec"]["tolerations"]] for pod in pods):
                    return False
        return len(self.all("nodes")) == sum(len(self.nodes_of(pool)) for pool in pools)

    def pods_on(self, node):
        return [pod for pod in self.all("pods") if pod["spec"].get("nodeName") == node["metadata"]["name"]]

    def are_budgets_current(self):
        running = self.running()
        return all(
            "observedGeneration" in each["status"]
            and each["status"]["currentHealthy"] == running[each["metadata"]["name"]]
            for each in self.all("poddisruptionbudgets")
        )

    def deploy(self):
        case, cluster = self.case, self.cluster
        cluster.create(named("v1", "Namespace", case.name))
        self.wait(lambda: self.are_nodes_as_in(case.pools))
        self.wait(lambda: cluster.send("GET", f"/api/v1/namespaces/{case.name}/serviceaccounts")["items"])
        volumes, claims = case.local_volumes(sorted(node["metadata"]["name"] for node in self.nodes_of(case.pools[0])))
        for volume in volumes:
            cluster.create(volume)
        path = f"/api/v1/persistentvolumes?labelSelector=case%3D{case.name}"
        eventually(lambda: all(each["status"]["phase"] == "Available" for each in cluster.send("GET", path)["items"]))
        for item in claims + case.budgets + case.workloads:
            cluster.create(item)
        self.wait(lambda: self.are_pods_made() and self.are_budgets_current() and self.is_quiet(True))
        # Otherwise the autoscaler would still be at work when the plan is made.
        self.autoscale = {} if any(map(has_no_place, self.all("pods"))) else case.autoscale

    def expect(self, findings):
        self.findings = {each["name"]: each for each in findings}
        self.before = self.running()
        self.first_pods = {pod["metadata"]["uid"] for pod in self.all("pods")}
        self.start = self.describe()

    def foretold(self, *verdicts, certain=False):
        chosen = [each for each in self.findings.values() if not verdicts or each["verdict"] in verdicts]
        return {each["name"] for each in chosen if each["certain"] or not certain}

    def holding_a_drain(self):
        """The workloads on each cordoned node from which budgets let no pod go."""
        budgets = self.all("poddisruptionbudgets")
        held = {each["metadata"]["name"] for each in budgets if each["status"]["disruptionsAllowed"] == 0}
        cordoned = [node for node in self.all("nodes") if node["spec"].get("unschedulable")]
        return set().union(*(apps for node in cordoned if (apps := set(map(app_of, self.pods_on(node)))) <= held))

    def follow(self, applied):
        """A drain that sticks is noted and then set free, so that the other cases need not wait for its timeout."""

        def is_stuck():
            self.holders = self.holding_a_drain()
            is_foretold = bool(self.holders & self.foretold("stuck"))
            return self.holders and self.are_pods_made() and self.are_budgets_current() and self.is_quiet(is_foretold)

        self.wait(lambda: is_stuck() or applied.is_set())
        self.end = self.describe()
        if self.holders:
            self.cluster.send("DELETE", f"/apis/policy/v1/namespaces/{self.case.name}/poddisruptionbudgets")

    def observe(self):
        def has_ended():
            self.short = set(self.before - self.running())
            is_foretold = self.foretold("no-place", certain=True) <= self.short <= self.foretold()
            return self.are_nodes_as_in(self.case.edited_pools) and self.are_pods_made() and self.is_quiet(is_foretold)

        if not self.holders:
            self.wait(has_ended)
            self.end = self.describe()

    def restart_pods(self):
        """Each pod that has stayed is deleted and made again, one at a time. This does the controllers' work, and drops
        each pod that has no place: it would take the room of the next, which is no doing of the change."""
        wanted = {pod["metadata"]["name"]: pod for pod in self.all("pods") if is_running(pod)}
        stayed = sorted(name for name, pod in wanted.items() if pod["metadata"]["uid"] in self.first_pods)
        if self.holders or not stayed:
            return
        for plural in ("deployments", "replicasets", "statefulsets"):
            path = f"/apis/apps/v1/namespaces/{self.case.name}/{plural}"
            self.cluster.send("DELETE", path + "?propagationPolicy=Orphan")
            self.wait(lambda path=path: not self.cluster.send("GET", path)["items"])
        self.delete_pods(self.pod_names() - set(wanted))
        for name in stayed:
            self.delete_pods({name})
            self.replace_pods(wanted)
        self.short_at_restart = set(self.before - self.running()) - self.short

    def pod_names(self):
        return {pod["metadata"]["name"] for pod in self.all("pods")}

    def delete_pods(self, names):
        for name in names:
            self.cluster.send("DELETE", f"/api/v1/namespaces/{self.case.name}/pods/{name}?gracePeriodSeconds=0")
        self.wait(lambda: not names & self.pod_names())

    def replace_pods(self, wanted):
        """Makes each missing pod of `wanted` again, also one that a new pod preempts."""

        def has_settled():
            pending = {app_of(pod) for pod in self.all("pods") if not is_running(pod)}
            return not pending or self.is_quiet(pending <= self.foretold())

        while missing := sorted(set(wanted) - self.pod_names()):
            made = self.cluster.create(copy_of(wanted[missing[0]]))["metadata"]["uid"]
            self.wait(lambda made=made: made in self.objects["pods"] and has_settled())
            unplaced = {pod["metadata"]["name"] for pod in self.all("pods") if not is_running(pod)}
            self.end += "".join(f"\n  {name} has no place at its restart" for name in unplaced)
            self.delete_pods(unplaced)
            for name in unplaced:
                del wanted[name]

    def remove(self):
        del self.cluster.trials[self.case.name]
        space = f"namespaces/{self.case.name}"
        for path in (
            *(f"/apis/apps/v1/{space}/{plural}" for plural in ("deployments", "replicasets", "statefulsets")),
            f"/apis/policy/v1/{space}/poddisruptionbudgets",
            f"/api/v1/{space}/pods?gracePeriodSeconds=0",
            f"/api/v1/{space}/persistentvolumeclaims",
            f"/api/v1/persistentvolumes?labelSelector=case%3D{self.case.name}",
        ):
            self.cluster.send("DELETE", path)

    def describe(self):
        lines = [
            f"  {node['metadata']['name']} {node['metadata']['labels']['topology.kubernetes.io/zone']}"
            f"{' cordoned' * node['spec'].get('unschedulable', False)}:"
            f" {' '.join(pod['metadata']['name'] for pod in self.pods_on(node))}"
            for node in self.all("nodes")
        ]
        pending = [pod for pod in self.all("pods") if "nodeName" not in pod["spec"]]
        lines += [f"  {pod['metadata']['name']}: {condition(pod, 'PodScheduled').get('message')}" for pod in pending]
        return "\n".join(sorted(lines))
