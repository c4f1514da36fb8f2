"""Tenants whose workers are sandboxes. Each class shares one management cluster, in order."""

import base64
import hashlib
import io
import json
import signal
import tarfile
import time

import pytest
from conftest import ROOT, eventually, fetch, is_ready, soak_only
from test_disaster import back_up, backups, blob_request, expect_all_as_before, start_workload, timed
from test_getting_in import lasts, who
from test_machine_programs import allow_blobs
from test_self_managed import operating

GROUPS = {"Steward": "steward.butlerlabs.dev", "Kamaji": "kamaji.clastix.io"}


@pytest.fixture(scope="class")
def hub(tmp_path_factory, shared):
    yield from operating(tmp_path_factory, shared / "scenarios" / "003-hosted")


def tenant_file(user, name, hosted="", plane="", spec="", pool="count: 1"):
    """Writes a file with one tenant of the cluster steward. Returns the flags that name it."""
    plane = f"hosted: {{managementCluster: steward, replicas: 1, {hosted}}}, {plane}"
    pools = f"[{{name: work, vmSize: Standard_D2s_v3, {pool}}}]"
    spec = f"location: westeurope, controlPlane: {{{plane}}}, nodePools: {pools}, {spec}"
    return "-f", user.write(f"{name}.yaml", f"metadata: {{name: {name}}}\nspec: {{{spec}}}\n")


def managed(user, *arguments):
    return user.objects("--context=steward", *arguments)


def server_of(user, context):
    view = ["config", "view", "--minify", f"--context={context}", "-o=jsonpath={.clusters[0].cluster.server}"]
    return user.kubectl(*view)


def ready_nodes(user, context):
    return sum(is_ready(node) for node in user.objects("nodes", f"--context={context}"))


def plane_pods(user, name):
    return managed(user, "pods", "-n", name, "-l", "app.kubernetes.io/name!=azkctl-backup")


def assert_public_service_selects_the_pods(user, name, replicas):
    pods = {pod["status"]["podIP"] for pod in plane_pods(user, name)}
    slices = managed(user, "endpointslices", "-n", name, "-l", f"kubernetes.io/service-name={name}-public")
    assert {endpoint["addresses"][0] for each in slices for endpoint in each["endpoints"]} == pods
    assert len(pods) == replicas


def reaches(user, context, url):
    """Whether a pod of that tenant gets any answer."""
    ask = f"timeout 3 $(command -v curl || echo wget -O-) {url} 2>&1"
    said = user.run(["kubectl", f"--context={context}", "exec", "web", "--", "sh", "-c", ask], expect=None)
    return said.returncode == 0 or "400" in said.stdout


def serve_on_a_node_port(user, context):
    """Returns the URL of the node port, and that of the tenant's internal endpoint."""
    user.kubectl(f"--context={context}", "run", "web", "--image=nginx", "--port=80")
    user.kubectl(f"--context={context}", "expose", "pod", "web", "--type=NodePort")
    user.kubectl(f"--context={context}", "wait", "--for=condition=Ready", "--timeout=2m", "pod/web")
    node = user.kubectl(f"--context={context}", "get", "pod", "web", "-o=jsonpath={.status.hostIP}")
    port = user.kubectl(f"--context={context}", "get", "service", "web", "-o=jsonpath={.spec.ports[0].nodePort}")
    (service,) = managed(user, "services", "-n", context, f"--field-selector=metadata.name={context}")
    endpoint = f"{service['status']['loadBalancer']['ingress'][0]['ip']}:{service['spec']['ports'][0]['port']}"
    return f"http://{node}:{port}", f"http://{endpoint}"


def tenants_files(user, pattern):
    return b"".join(path.read_bytes() for path in user.home.glob(f"state/**/tenants/*/{pattern}") if path.is_file())


class TestScenario:
    def test_one_apply_makes_the_management_cluster_and_its_tenant(self, hub):
        hub.before = hub.everything()
        hub.converge()

        assert hub.kubectl("config", "current-context").strip() == "tenant-00"
        (public,) = managed(hub, "services", "-n", "tenant-00", "--field-selector=metadata.name=tenant-00-public")
        assert server_of(hub, "tenant-00") == f"https://{public['status']['loadBalancer']['ingress'][0]['ip']}:443"
        hub.kubectl("get", "--raw=/version", "--tls-server-name=tenant-00.westeurope.cloudapp.azure.invalid")
        nodes = hub.objects("nodes")
        assert [is_ready(node) for node in nodes] == [True] * 3
        assert all("/virtualMachineScaleSets/tenant-00-workers/" in node["spec"]["providerID"] for node in nodes)
        assert "server: https://10.224." in hub.inside(
            nodes[0]["metadata"]["name"], "cat", "/etc/kubernetes/kubelet.conf"
        )
        assert_public_service_selects_the_pods(hub, "tenant-00", 3)
        assert hub.kubectl("logs", "-n", "kube-system", "daemonset/kube-proxy")
        assert "Steward reports Ready, with 3 of 3 pods ready" in hub.azkctl("status", expect=None).stdout
        eventually(lambda: hub.azkctl("status", expect=None).returncode == 0)

    def test_the_datastore_has_authentication_and_certificates_that_renew(self, hub):
        names = [each["metadata"]["name"] for each in managed(hub, "configmaps,certificates", "-n", "steward-system")]
        assert {"steward-etcd-authentication", "steward-etcd-certs"} <= set(names)

    def test_the_datastore_is_spread_has_a_budget_and_keeps_its_disks(self, hub):
        members, budget = managed(hub, "statefulsets,poddisruptionbudgets", "-n", "steward-system")
        spreads = members["spec"]["template"]["spec"]["topologySpreadConstraints"]
        assert spreads[0]["topologyKey"] == "topology.kubernetes.io/zone"
        assert spreads[0]["labelSelector"] == budget["spec"]["selector"] == members["spec"]["selector"]
        assert [each["spec"]["persistentVolumeReclaimPolicy"] for each in managed(hub, "pv")] == ["Retain"] * 3

    def test_a_secret_is_encrypted_and_its_making_is_audited(self, hub):
        hub.kubectl("create", "secret", "generic", "password", "--from-literal=value=hunter2-in-plain-sight")
        hub.kubectl("create", "configmap", "note", "--from-literal=text=as-plain-as-it-is")
        stored = tenants_files(hub, "etcd/**/*")
        assert b"as-plain-as-it-is" in stored and b"hunter2-in-plain-sight" not in stored
        eventually(
            lambda: b'"resource":"secrets","namespace":"default","name":"password"' in tenants_files(hub, "*.log")
        )

    def test_its_backup_has_its_data_and_keys_and_no_secret_as_plain_text(self, hub):
        hub.kubectl(
            "label", "--context=steward", "namespace", "tenant-00", "pod-security.kubernetes.io/warn=restricted"
        )
        (schedule,) = [each["metadata"]["name"] for each in managed(hub, "cronjobs", "-n", "tenant-00")]
        on_the_hour = ["kubectl", "--context=steward", "-n", "tenant-00", "create", "job", f"--from=cronjob/{schedule}"]
        assert hub.run([*on_the_hour, "now"]).stderr == ""
        name = eventually(lambda: {each["kind"]: each["name"] for each in backups(hub)}.get("hourly"))

        (account,) = [each for each in hub.resources() if each["type"].endswith("/storageAccounts")]
        allow_blobs(hub, account["id"])
        (programs,) = managed(hub, "configmaps", "-n", "tenant-00", f"--field-selector=metadata.name={schedule}")
        folder = json.loads(programs["data"]["settings.json"])["folder"]
        with tarfile.open(fileobj=io.BytesIO(blob_request(hub, "GET", f"{folder}/{name}"))) as archive:
            stored = b"".join(base64.b64decode(json.loads(line)["value"]) for line in archive.extractfile("data.jsonl"))
            secrets = [each["metadata"]["name"] for each in json.load(archive.extractfile("objects.json"))["secrets"]]
        assert b"as-plain-as-it-is" in stored and b"hunter2-in-plain-sight" not in stored
        assert len(secrets) == 4 and not any("datastore" in name for name in secrets)

    def test_a_datastore_without_a_majority_fails_both_clusters_status(self, hub):
        scale = ["scale", "--context=steward", "-n", "steward-system", "statefulset/steward-etcd"]
        hub.kubectl(*scale, "--replicas=1")
        eventually(lambda: hub.azkctl("status", expect=None).stdout.count("has no majority") == 2)
        hub.kubectl(*scale, "--replicas=3")
        eventually(lambda: hub.azkctl("status", expect=None).returncode == 0)

    def test_a_tenants_pod_gets_neither_the_join_token_nor_the_clusters_identity(self, hub):
        hub.kubectl("run", "guest", "--image=nginx")
        hub.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "pod/guest")
        assert hub.services_reached("kubectl", "exec", "guest", "--") == ["dns"]
        hub.kubectl("delete", "pod", "guest", "--wait=false")

    def test_a_person_gets_a_certificate_from_the_tenants_own_signer(self, hub):
        assert "needs no tunnel" in hub.azkctl("tunnel", "--cluster", "tenant-00", expect=1).stderr
        assert "--cluster" in hub.azkctl("logs", "any", expect=2).stderr
        hub.azkctl("kubeconfig", "--cluster", "tenant-00", "--user", "kim", "--ttl", "1h")
        assert who(hub) == ("kim", "kubeadm:cluster-admins") and lasts(hub, 0.9) and not lasts(hub, 1.01)
        node = hub.objects("nodes")[0]["metadata"]["name"]
        assert "kubeadm join" in hub.azkctl("logs", "--cluster", "tenant-00", node).stdout
        hub.kubectl("config", "use-context", "tenant-00")

    def test_the_operators_own_definitions_accept_the_objects(self, hub, shared):
        take_over = ["--context=steward", "apply", "--server-side", "--force-conflicts", "-f"]
        hub.kubectl(*take_over, shared / "samples" / "crds")
        strictly = ["--context=steward", "create", "--dry-run=server", "--validate=strict", "-f", "-"]
        golden = (ROOT / "tests" / "golden" / "hosted" / "objects.json").read_text()

        def refusals(text):
            return hub.run(["kubectl", *strictly], stdin=text, expect=None).stderr

        # Once both are in force, each refuses a misspelt key.
        eventually(lambda: refusals(golden.replace('"podCidr"', '"podCIDR"')).count("unknown field") == 2)
        assert hub.kubectl(*strictly, stdin=golden).count("created") == 4
        assert hub.changes() == []

    def test_a_second_tenant_comes_and_goes_while_the_first_serves(self, hub):
        before = hub.everything()
        # Someone has installed this operator by hand, and it keeps its real definitions.
        chart = ["kamaji", "--repo", hub.env["AZKCTL_MIRROR_CHARTS"], "--version=0.0.0+latest", "--skip-crds"]
        hub.run(["helm", "--kube-context=steward", "install", "theirs", *chart, "--set=kamaji-etcd.replicas=0"])
        rules = [{"level": "Request", "resources": [{"resources": ["configmaps"]}], "namespaces": ["default"]}]
        hub.write("audit.json", json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
        audit = "files: {a: audit.json}, extraArgs: {apiServer: [--audit-policy-file=/etc/kubernetes/files/a]}"
        file = tenant_file(hub, "blue", f"operator: Kamaji, port: 7443, {audit}")
        hub.azkctl("apply", "--yes", *file)
        assert ready_nodes(hub, "blue") == 1 and hub.changes(*file) == []
        assert_public_service_selects_the_pods(hub, "blue", 1)
        # Only the real definition has this default.
        (plane,) = managed(hub, f"tenantcontrolplanes.{GROUPS['Kamaji']}", "-A")
        assert plane["spec"]["networkProfile"]["clusterDomain"] == "cluster.local"
        releases = managed(hub, "secrets", "-A", "-l", "owner=helm")
        assert sorted(each["metadata"]["labels"]["name"] for each in releases) == ["cert-manager", "steward", "theirs"]

        hub.kubectl("--context=blue", "create", "configmap", "note", "--from-literal=text=seen-by-its-own-policy")
        eventually(lambda: b"seen-by-its-own-policy" in tenants_files(hub, "*.log"))

        urls = {name: serve_on_a_node_port(hub, name) for name in ("blue", "tenant-00")}
        for own, other in (("blue", "tenant-00"), ("tenant-00", "blue")):
            eventually(lambda own=own: all(reaches(hub, own, url) for url in urls[own]))
            assert [reaches(hub, own, url) for url in urls[other]] == [False, False]

        refusal = hub.azkctl("destroy", "--yes", "--cluster", "steward", expect=1).stderr
        assert "it runs the control plane of blue (group blue), tenant-00 (group tenant-00)" in refusal

        with hub.start("destroy", "--yes", *file) as destroying:
            while destroying.poll() is None:
                hub.kubectl("--context=tenant-00", "get", "--raw=/readyz")
                time.sleep(0.5)
            assert destroying.returncode == 0, destroying.stderr.read()
        assert ready_nodes(hub, "tenant-00") == 3
        assert managed(hub, f"tenantcontrolplanes.{GROUPS['Kamaji']}", "-A") == []
        assert hub.everything() == before

    def test_the_management_clusters_addons_take_the_operator_over_and_never_remove_it(self, hub):
        before = (hub.home / "cluster.yaml").read_text()
        addons = "  addons: [{name: steward, values: {replicaCount: 2}}]\n  nodePools:\n"
        hub.write("cluster.yaml", before.replace("  nodePools:\n", addons, 1))
        hub.azkctl("apply", "--yes", "--cluster", "steward")
        assert managed(hub, "deployments", "-n", "steward-system")[0]["spec"]["replicas"] == 2
        hub.write("cluster.yaml", before)
        assert hub.changes("--prune") == []

    def test_the_operator_stays_while_it_has_tenants(self, hub):
        (secret,) = managed(hub, "secrets", "-A", "-l", "owner=helm,name=steward,status=deployed")
        label = ["label", "--context=steward", "--overwrite", "-n", secret["metadata"]["namespace"], "secret"]
        label.append(secret["metadata"]["name"])
        # As if the management cluster's own file had had it as an add-on.
        hub.kubectl(*label, "azkctl/owner=v1-" + hashlib.sha256(b"steward/steward").hexdigest()[:16])
        refused = hub.azkctl("plan", "--cluster", "steward", "--prune", "--delete-data", expect=1).stdout
        hub.kubectl(*label, "azkctl/owner=" + secret["metadata"]["labels"]["azkctl/owner"])
        assert "this step would delete the control plane of the tenant tenant-00" in refused

    def test_no_secret_was_shown(self, hub):
        hub.kubectl("config", "use-context", "tenant-00")
        shown = "".join([*hub.printed, *hub.first_boots(), hub.log.read_text()])
        assert hub.tokens("workers")[0]["token-secret"] not in shown
        assert "PRIVATE KEY" not in shown and "client-key-data" not in shown

    def test_destroy_leaves_nothing(self, hub):
        hub.azkctl("destroy", "--yes")
        assert hub.everything() == hub.before


@soak_only
class TestRestore:
    """A second tenant, blue, must keep answering while the first is restored."""

    def restore(self, hub, what, *arguments):
        start = time.monotonic()
        with hub.start("restore", "--yes", "--cluster", "tenant-00", *arguments) as restoring:
            while restoring.poll() is None:
                hub.kubectl("--context=blue", "get", "configmap", "theirs")
                time.sleep(1)
            assert restoring.returncode == 0, restoring.stderr.read()
        print(f"{what} took {time.monotonic() - start:.0f} s")
        expect_all_as_before(hub)

    def test_a_deleted_control_plane_comes_back(self, hub, shared):
        hub.edit("Standard_D2s_v3\n      count: 3", "Standard_D2s_v3\n      count: 2")
        hub.edit("replicas: 3", "replicas: 1")
        hub.azkctl("apply", "--yes", "--cluster", "steward")
        timed(hub, "creating", "apply", "--yes")
        hub.azkctl("apply", "--yes", *tenant_file(hub, "blue"))
        hub.kubectl("--context=blue", "create", "configmap", "theirs")
        hub.kubectl("config", "use-context", "tenant-00")
        hub.write("workload.yaml", (shared / "scenarios" / "000-flex" / "workload.yaml").read_text())
        start_workload(hub)
        back_up(hub)
        hub.kubectl(
            "--context=steward", "delete", f"tenantcontrolplanes.{GROUPS['Steward']}", "-n", "tenant-00", "--all"
        )
        assert "`azkctl restore`" in hub.azkctl("apply", "--yes", expect=1).stderr
        self.restore(hub, "restoring")

    def test_it_goes_back_in_time_though_the_run_is_killed(self, hub):
        taken = back_up(hub)["taken"]
        hub.kubectl("delete", "configmap", "note")
        hub.kubectl("create", "configmap", "later")
        with hub.start("restore", "--yes", "--cluster", "tenant-00", "--at", taken) as run:
            assert any("data of tenant-00" in line for line in run.stderr)
        assert "a restore has begun" in hub.azkctl("apply", "--yes", expect=1).stderr
        self.restore(hub, "going back", "--at", taken)
        hub.kubectl("get", "configmap", "later", expect=1)

    def test_it_comes_back_in_a_management_cluster_that_is_made_again(self, hub):
        version = "?api-version=2026-05-01"
        (lost,) = hub.arm("/providers/Microsoft.ContainerService/managedClusters" + version)
        hub.wait(hub.send("DELETE", lost["id"] + version)[1])
        hub.azkctl("apply", "--yes", "--cluster", "steward")
        timed(hub, "restoring", "restore", "--yes", "--cluster", "tenant-00")
        hub.azkctl("kubeconfig", "--cluster", "tenant-00")  # Here the kubeconfig has the address, and no name.
        assert hub.changes() == [("update", "steward-default")]  # The new datastore's disks are yet to be retained.
        hub.converge()
        expect_all_as_before(hub)


@soak_only
class TestDayTwo:
    def test_a_missing_management_cluster_is_named(self, hub):
        message = hub.azkctl("apply", "--yes", "--cluster", "tenant-00", expect=1).stderr
        assert "the management cluster steward of tenant-00 is not an AKS cluster in the group steward" in message
        assert hub.writes() == []

    def test_someone_elses_cert_manager_is_left_alone(self, hub):
        hub.azkctl("apply", "--yes", "--cluster", "steward")
        chart = ["cert-manager", "--repo", hub.env["AZKCTL_MIRROR_CHARTS"], "--set=crds.enabled=true"]
        hub.run(["helm", "install", "theirs", *chart])
        planned = [name for action, name in hub.changes()]
        assert "steward" in planned and "cert-manager" not in planned

    def test_killed_again_and_again_it_still_finishes(self, hub):
        hub.edit("Standard_D2s_v3\n      count: 3", "Standard_D2s_v3\n      count: 2")
        for seconds in (0.5, 1, 1.5, 2, 3, 4, 6, 8, 10):
            with hub.start("apply", "--yes"):
                time.sleep(seconds)
        hub.converge()
        hub.azkctl("kubeconfig", "--cluster", "tenant-00")
        assert ready_nodes(hub, "tenant-00") == 2
        assert len(hub.tokens("workers")) == 1

    def test_workloads_get_load_balancers_and_disks(self, hub, shared):
        hub.kubectl("apply", "-f", shared / "scenarios" / "000-flex" / "workload.yaml")
        hub.kubectl("rollout", "status", "statefulset/nginx-statefulset", "--timeout=4m")
        address, answers = hub.address("default", "elb"), set()
        eventually(lambda: answers.update((fetch(address) or [])[:1]) or len(answers) == 2)
        assert sum("/resourcegroups/tenant-00/" in disk["id"].lower() for disk in hub.listed("disks")) == 2
        assert hub.kubectl("exec", "nginx-statefulset-0", "--", "hostname").strip() == "nginx-statefulset-0"
        assert hub.changes() == []

    def test_an_instance_added_later_joins_by_itself(self, hub):
        (scale_set,) = [each for each in hub.listed("virtualMachineScaleSets") if each["name"] == "tenant-00-workers"]
        hub.wait(hub.send("PATCH", scale_set["id"] + "?api-version=2024-07-01", {"sku": {"capacity": 3}})[1])
        eventually(lambda: ready_nodes(hub, "tenant-00") == 3, 180)
        hub.converge()
        assert ready_nodes(hub, "tenant-00") == 2

    def test_replicas_and_the_dns_label_change_in_place(self, hub):
        hub.edit("replicas: 3", "replicas: 2")
        (change,) = json.loads(hub.azkctl("plan", "-o", "json").stdout)["changes"]
        assert [(each["key"], each["from"], each["to"]) for each in change["fields"]] == [
            ("controlPlane.hosted.replicas", 3, 2)
        ]
        hub.edit("dnsLabel: tenant-00", "dnsLabel: renamed")
        hub.converge()
        eventually(lambda: len(plane_pods(hub, "tenant-00")) == 2)
        hub.kubectl("get", "--raw=/version", "--tls-server-name=renamed.westeurope.cloudapp.azure.invalid")

    def test_a_rollout_that_fails_is_told_and_the_old_pods_serve(self, hub):
        hub.edit("      replicas: 2\n", "      replicas: 2\n      extraArgs: {apiServer: [--no-such-flag=1]}\n")
        with hub.start("apply", "--yes") as applying:
            assert any("unknown flag: --no-such-flag" in line for line in applying.stderr)
            applying.send_signal(signal.SIGINT)
            applying.wait()
        eventually(lambda: hub.run(["kubectl", "get", "nodes"], expect=None).returncode == 0)
        assert "unknown flag: --no-such-flag" in hub.azkctl("status", expect=1).stdout
        hub.edit("      extraArgs: {apiServer: [--no-such-flag=1]}\n", "")
        hub.converge()

    def test_a_taken_dns_label_and_a_missing_datastore_are_named(self, hub):
        before = hub.everything()
        for hosted, words in [
            ("dnsLabel: renamed", "another address in westeurope has the DNS label renamed"),
            ("dataStore: fast", "Steward has no DataStore 'fast', only default"),
        ]:
            file = tenant_file(hub, "green", hosted, pool="count: 0")
            assert words in hub.azkctl("apply", "--yes", *file, expect=1).stderr
            hub.azkctl("destroy", "--yes", *file)
        assert hub.everything() == before

    def test_a_private_tenant_is_reached_through_its_bastion(self, hub):
        hub.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"])
        spec = "bastion: {allowedRanges: [203.0.113.0/24]}, ssh: {publicKeyFile: key.pub, privateKeyFile: key}"
        file = tenant_file(
            hub, "black", "operator: Kamaji", plane="private: true, authorizedRanges: [10.9.0.0/16]", spec=spec
        )
        hub.azkctl("apply", "--yes", *file)
        assert server_of(hub, "black").startswith("https://10.224.") and hub.changes(*file) == []
        assert [each["metadata"]["name"] for each in managed(hub, "services", "-n", "black")] == ["black"]

        file = tenant_file(hub, "black", plane="private: false, authorizedRanges: []", spec=spec)
        hub.azkctl("apply", "--yes", *file)
        assert ready_nodes(hub, "black") == 1
        hub.azkctl("destroy", "--yes", *file)
        hub.kubectl("config", "use-context", "tenant-00")

    def test_the_tenant_outlives_a_restart_of_the_cloud(self, hub):
        hub.azkctl("local", "down")
        hub.restart()
        eventually(lambda: hub.azkctl("status", expect=None).returncode == 0 and hub.changes() == [], 180)

    def test_the_control_plane_is_upgraded_and_never_downgraded(self, hub):
        # The mirrors hold one version, so the workers stay.
        hub.edit("    - name: workers\n", "    - name: workers\n      kubernetesVersion: 1.34.3\n")
        hub.edit("  kubernetesVersion: 1.34.3\n  controlPlane", "  kubernetesVersion: 1.35.0\n  controlPlane")
        hub.converge()
        (plane,) = managed(hub, f"tenantcontrolplanes.{GROUPS['Steward']}", "-A")
        assert plane["status"]["kubernetesResources"]["version"] == {"status": "Ready", "version": "v1.35.0"}
        hub.edit("kubernetesVersion: 1.35.0", "kubernetesVersion: 1.34.3")
        assert "cannot change from 1.35.0 to 1.34.3" in hub.azkctl("apply", "--yes", expect=1).stderr
        hub.edit("  kubernetesVersion: 1.34.3\n  controlPlane", "  controlPlane")
        assert hub.changes() == []

    def test_a_deleted_control_plane_is_not_made_anew(self, hub):
        hub.kubectl(
            "--context=steward", "delete", f"tenantcontrolplanes.{GROUPS['Steward']}", "-n", "tenant-00", "tenant-00"
        )
        assert "it is gone, and the cluster's data and keys with it" in hub.azkctl("apply", "--yes", expect=1).stderr
        hub.azkctl("destroy", "--yes", "--delete-data", "--cluster", "tenant-00")
        assert not any("tenant-00" in each for each in hub.everything())
        hub.azkctl("destroy", "--yes")
        assert hub.everything() == []
