"""Self-managed clusters on sandboxes that run the real bootstrap. Each class shares one cluster, in order."""

import base64
import json
import re
import shutil

import pytest
from conftest import CloudUser, User, eventually, fetch, is_ready, soak_only
from networks import lay_network

HOSTILE = "$(touch /owned)`touch /owned`';touch /owned;'\"\\"


class Operator(CloudUser):
    """Has a scenario's folder as the home folder. All that azkctl prints is kept, to be searched for secrets."""

    def __init__(self, home, scenario):
        shutil.copytree(scenario, home, dirs_exist_ok=True, copy_function=shutil.copyfile)
        self.printed = []
        super().__init__(home)

    def azkctl(self, *arguments, **options):
        done = super().azkctl(*arguments, **options)
        if arguments[0] != "local":
            self.printed += [done.stdout, done.stderr]
        return done

    def edit(self, old, new):
        text = (self.home / "cluster.yaml").read_text()
        assert text.count(old) == 1
        self.write("cluster.yaml", text.replace(old, new))

    def converge(self, *flags):
        self.azkctl("apply", "--yes", *flags)
        assert self.changes() == []

    def nodes(self, pool):
        return {node["metadata"]["name"]: node for node in self.objects("nodes", "-l", f"azkctl/pool={pool}")}

    def tokens(self, pool):
        secrets = self.objects("secrets", "-n", "kube-system", "-l", f"azkctl/pool={pool}")
        return [{key: base64.b64decode(text).decode() for key, text in each["data"].items()} for each in secrets]

    def address(self, namespace, service):
        path = "-o=jsonpath={.status.loadBalancer.ingress[0].ip}"
        return eventually(lambda: self.kubectl("get", "service", "-n", namespace, service, path))

    def listed(self, kind):
        version = {"disks": "2024-03-02"}.get(kind, "2024-07-01")
        return self.arm(f"/providers/Microsoft.Compute/{kind}?api-version={version}")

    def first_boots(self):
        encoded = re.findall(r'"customData": ?"([^"]+)"', self.log.read_text())
        return {base64.b64decode(text).decode() for text in encoded}


def operating(tmp_path_factory, scenario):
    with Operator(tmp_path_factory.mktemp("cluster"), scenario) as user:
        user.require_sandboxes()
        yield user


@pytest.fixture(scope="class")
def flex(tmp_path_factory, shared):
    yield from operating(tmp_path_factory, shared / "scenarios" / "000-flex")


@pytest.fixture(scope="class")
def konvoy(tmp_path_factory, shared):
    yield from operating(tmp_path_factory, shared / "scenarios" / "004-konvoy")


class TestFlex:
    def test_one_apply_makes_a_cluster(self, flex):
        flex.azkctl("plan", "--exit-code", "-o", "json", expect=3)
        flex.converge()

        nodes = flex.objects("nodes")
        assert [is_ready(node) for node in nodes] == [True] * 3
        assert all(node["spec"]["providerID"].startswith("azure:///") for node in nodes)
        assert [vm["name"] for vm in flex.listed("virtualMachines") if "identity" in vm] == ["flex-control-plane-0"]

    def test_the_workload_gets_a_load_balancer_and_disks(self, flex):
        flex.kubectl("apply", "-f", "workload.yaml")
        flex.kubectl("rollout", "status", "statefulset/nginx-statefulset", "--timeout=4m")
        address, answers = flex.address("default", "elb"), set()
        eventually(lambda: answers.update((fetch(address) or [])[:1]) or len(answers) == 2)
        assert answers == {"nginx-statefulset-0", "nginx-statefulset-1"}

        volumes = {claim["spec"]["volumeName"] for claim in flex.objects("pvc") if claim["status"]["phase"] == "Bound"}
        holders = [disk["managedBy"] for disk in flex.listed("disks") if disk["name"] in volumes]
        assert len(holders) == 2 and all("/virtualMachines/flex-workers_" in holder for holder in holders)
        assert flex.changes() == []

    def test_no_pod_reaches_azures_services_for_machines_also_on_an_older_machine(self, flex):
        pod = ["kubectl", "exec", "nginx-statefulset-0", "--"]
        node = flex.kubectl("get", "pod", "nginx-statefulset-0", "-o=jsonpath={.spec.nodeName}")
        everything = ["dns", "host-plugin", "identity", "wire-server"]
        assert flex.services_reached(*pod) == ["dns"]
        assert flex.services_reached(flex.programs / "azkctl", "local", "exec", node, "--") == everything
        rules = flex.inside(node, "iptables", "-t", "mangle", "-S", "AZKCTL-GUARD")
        assert re.search(
            r"-d 168.63.129.16/32 .*--dports 80,32526 .*DROP\n(.*\n)*.*-d 169.254.169.254/32 .*DROP", rules
        )

        # The rules are lost at a restart, and come back before the kubelet.
        forget = "iptables -t mangle -F FORWARD"
        flex.inside(node, "sh", "-c", f"{forget} && systemctl restart kubelet")
        eventually(lambda: flex.run([*pod, "true"], expect=None).returncode == 0)
        assert flex.services_reached(*pod) == ["dns"]

        flex.inside(
            node, "sh", "-c", f"{forget} && rm /opt/azkctl/guard* /etc/systemd/system/kubelet.service.d/*guard*"
        )
        flex.kubectl("label", "node", node, "azkctl/guard-")
        assert flex.services_reached(*pod) == everything
        assert "the pod firewall is not as the file says on 1 node" in flex.azkctl("status", expect=1).stdout
        assert flex.changes() == [("update", "guard")]
        flex.converge()
        assert flex.services_reached(*pod) == ["dns"]

    def test_a_node_outlives_its_minors_key_and_is_not_upgraded_under_its_pods(self, flex):
        plane = "flex-control-plane-0"
        assert "key of 1.34 has expired, so that of 1.36 is tried" in flex.inside(plane, "cat", "/var/log/azkctl.log")
        assert {"containerd", "runc", "kubelet"} <= set(flex.inside(plane, "apt-mark", "showhold").split())
        assert flex.inside(plane, "apt-config", "dump", "APT::Periodic::Enable") == 'APT::Periodic::Enable "0";\n'

    def test_another_machine_needs_only_azure_rights(self, flex, tmp_path):
        other = User(tmp_path)
        other.env = flex.env | other.env
        file = ["-f", flex.home / "cluster.yaml"]
        written = len(flex.writes())
        assert {action for action, name in other.changes(*file)} == {"unknown"}
        assert len(flex.writes()) == written

        other.azkctl("kubeconfig", *file)
        assert len(other.objects("nodes")) == 3
        assert other.changes(*file) == []

    def test_a_uniform_pool_joins_with_its_labels_and_taints(self, flex):
        flex.edit(
            "  nodePools:\n",
            "  tags: {team: web}\n  nodePools:\n"
            "    - {name: batch, compute: Uniform, vmSize: Standard_D2s_v3, count: 1, imageDisk: {sizeGiB: 32},\n"
            "       labels: {kind: batch, node-role.kubernetes.io/batch: ''}, taints: [only=batch:NoSchedule]}\n",
        )
        flex.converge()

        ((name, node),) = flex.nodes("batch").items()
        assert node["metadata"]["labels"].items() >= {"kind": "batch", "node-role.kubernetes.io/batch": ""}.items()
        assert {"key": "only", "value": "batch", "effect": "NoSchedule"} in node["spec"]["taints"]
        assert flex.inside(name, "findmnt", "-no", "FSTYPE", "/var/lib/containerd").split()[-1] == "ext4"
        # The new tag was written to the load balancer's neighbours, the machines and the security groups.
        eventually(lambda: fetch(flex.address("default", "elb")))
        assert sum("managedBy" in disk and disk["name"].startswith("pvc-") for disk in flex.listed("disks")) == 2

    def test_a_machine_joins_by_itself_after_the_first_token_has_expired(self, flex):
        (first,) = flex.tokens("batch")
        flex.secrets = [first["token-secret"]]
        expired = json.dumps({"stringData": {"expiration": "2020-01-01T00:00:00Z"}})
        flex.kubectl("patch", "secret", "-n", "kube-system", f"bootstrap-token-{first['token-id']}", "-p", expired)
        eventually(lambda: not flex.tokens("batch"))
        assert "pool batch has no join token" in flex.azkctl("status", expect=1).stdout

        written = len(flex.writes())
        flex.edit("count: 1, imageDisk", "count: 2, imageDisk")
        flex.edit("kind: batch, ", "")
        flex.converge()

        assert [
            is_ready(node) and "kind" not in node["metadata"]["labels"] for node in flex.nodes("batch").values()
        ] == [True] * 2
        assert not any("/runCommands/" in request["url"] for request in flex.writes()[written:])
        (status,) = json.loads(flex.azkctl("status", "-o", "json").stdout)["clusters"]
        ends = {each["what"]: each["ends"] for each in status["expiries"]}
        assert ends["the join token of pool batch"] == flex.tokens("batch")[0]["expiration"]
        assert "the API server's certificate" in ends

    def test_a_token_near_its_end_is_replaced_and_a_machine_that_goes_is_drained(self, flex):
        (old,) = flex.tokens("batch")
        soon = flex.run(["date", "-u", "-d", "+10 days", "+%FT%TZ"]).stdout.strip()
        patch = json.dumps({"stringData": {"expiration": soon}})
        flex.kubectl("patch", "secret", "-n", "kube-system", f"bootstrap-token-{old['token-id']}", "-p", patch)
        flex.edit("count: 2, imageDisk", "count: 1, imageDisk")
        flex.converge()

        (new,) = flex.tokens("batch")
        assert new["token-id"] != old["token-id"] and new["expiration"] > soon
        assert len(flex.nodes("batch")) == 1
        assert any("draining flex-batch" in text for text in flex.printed)

    def test_an_entry_overrides_a_built_in_addon_also_where_its_operator_has_written(self, flex):
        pools = [{"op": "add", "path": "/spec/calicoNetwork/ipPools/0/blockSize", "value": 26}]
        flex.kubectl("patch", "installation", "default", "--type=json", "-p", json.dumps(pools))
        entry = "{name: calico, values: {installation: {calicoNetwork: {mtu: 1300}}}}"
        flex.edit("  nodePools:\n", f"  addons: [{entry}]\n  nodePools:\n")
        assert flex.changes() == [("update", "calico")]
        flex.converge()

        network = flex.objects("installations")[0]["spec"]["calicoNetwork"]
        assert (network["mtu"], network["ipPools"][0]["encapsulation"]) == (1300, "VXLAN")

    def test_cloud_init_takes_every_file(self, flex):
        files = flex.first_boots()
        assert len(files) == 2
        for text in files:
            check = "cat >/tmp/file && cloud-init schema --config-file /tmp/file"
            assert "Valid" in flex.inside("flex-control-plane-0", "sh", "-c", check, stdin=text)

    def test_hostile_text_reaches_a_node_as_text_and_a_failure_shows_its_log(self, flex):
        mirror = "https://192.0.2.10/" + HOSTILE.replace(" ", "${IFS}")
        before = (flex.home / "cluster.yaml").read_text()
        pool = {"name": "odd", "vmSize": "Standard_D2s_v3", "count": 1, "labels": {"note": HOSTILE}}
        flex.edit("  nodePools:\n", f"  waive: [label-syntax]\n  nodePools:\n    - {json.dumps(pool)}\n")
        failed = flex.azkctl("apply", "--yes", expect=1, env={"AZKCTL_MIRROR_PACKAGES": mirror})

        assert re.search(r"the join script on flex-odd\w+ ended as Failed", failed.stderr)
        assert f"cannot fetch {mirror}/core:" in failed.stderr
        (machine,) = [vm["name"] for vm in flex.listed("virtualMachines") if vm["name"].startswith("flex-odd")]
        assert "owned" not in flex.inside(machine, "ls", "/")
        assert re.search(rf"the VM {machine} \(flex-odd\w+\) has no node", flex.azkctl("status", expect=1).stdout)

        flex.write("cluster.yaml", before)
        flex.converge("--prune")
        assert not flex.tokens("odd") and not any("odd" in name for name in flex.everything())

    def test_a_lost_workers_pod_moves_with_its_disk(self, flex):
        node = flex.kubectl("get", "pod", "nginx-statefulset-0", "-o=jsonpath={.spec.nodeName}")
        machine = flex.kubectl("get", "node", node, "-o=jsonpath={.spec.providerID}").removeprefix("azure://")
        flex.wait(flex.send("DELETE", f"{machine}?api-version=2024-07-01")[1])
        assert ("delete", "lost-nodes") in flex.changes()

        flex.converge()
        flex.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "pod/nginx-statefulset-0")
        assert node not in flex.kubectl("get", "nodes,volumeattachments,pods", "-o=wide")

    def test_no_secret_is_in_a_tag_a_script_a_plan_or_a_log(self, flex):
        secrets = flex.secrets + [token["token-secret"] for pool in ("workers", "batch") for token in flex.tokens(pool)]
        admin = flex.kubectl("config", "view", "--raw", "-o=jsonpath={.users[0].user.client-key-data}")
        keys = [
            base64.b64decode(admin).decode(),
            flex.inside("flex-control-plane-0", "cat", "/etc/kubernetes/pki/ca.key"),
        ]
        secrets += [key.splitlines()[1] for key in keys] + [flex.env["AZURE_CLIENT_SECRET"]]

        texts = [*flex.printed, *flex.first_boots(), flex.log.read_text(), json.dumps(flex.resources())]
        for name in ("flex-control-plane-0", *flex.nodes("workers"), *flex.nodes("batch")):
            texts.append(flex.inside(name, "cat", "/var/log/azkctl.log", "/var/log/cloud-init-output.log"))
        texts += [decoded(word) for text in texts for word in re.findall(r"[\w+/]{40,}={0,2}", text)]
        assert len(secrets) == 6
        assert [secret for secret in secrets if any(secret in text for text in texts)] == []
        assert not any("PRIVATE KEY" in text for text in texts)

    def test_destroy_leaves_nothing(self, flex):
        flex.azkctl("destroy", "--yes")
        assert flex.everything() == []


def decoded(word):
    return base64.b64decode(word.rstrip("=")[: len(word.rstrip("=")) // 4 * 4].replace("_", "/")).decode(
        errors="replace"
    )


def test_the_machines_on_an_existing_network_need_no_root(records, shared):
    scenario = shared / "scenarios" / "004-konvoy"
    look = lay_network(records, scenario)
    before, laid, file = look(), len(records.writes()), ["-f", scenario / "cluster.yaml"]

    records.azkctl("apply", "--yes", "--infra-only", *file)
    records.azkctl("plan", "--exit-code", "--infra-only", *file)
    assert sum(each["type"].endswith("/virtualMachines") for each in records.resources()) == 10
    tagged = (scenario / "cluster.yaml").read_text().replace("  controlPlane:", "  tags: {new: tag}\n  controlPlane:")
    shutil.copyfile(scenario / "ssh.pub", records.home / "ssh.pub")
    records.azkctl("apply", "--yes", "--infra-only", "-f", records.write("tagged.yaml", tagged))
    assert "records" in records.azkctl("apply", "--yes", *file, expect=1).stderr

    records.azkctl("destroy", "--yes", *file)
    assert look() == before
    elsewhere = [each["url"] for each in records.writes()[laid:] if "existing-resource-group" in each["url"]]
    assert elsewhere and all("/roleAssignments/" in url for url in elsewhere)


@soak_only
class TestKonvoy:
    def kubectl(self, user, *arguments, via="konvoy-control-plane-1"):
        return user.inside(via, "kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", *arguments)

    def test_without_a_way_in_it_stops_once_the_machines_exist(self, konvoy):
        konvoy.look = lay_network(konvoy, konvoy.home)
        konvoy.before = konvoy.look()
        konvoy.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "my 100% key"])
        konvoy.edit("publicKeyFile: ssh.pub", "publicKeyFile: my 100% key.pub")

        stopped = konvoy.azkctl("apply", "--yes", expect=1)
        assert "run the same command from a machine in or peered with the VNet existing-vnet" in stopped.stderr
        assert len(konvoy.listed("virtualMachines")) == 10

    def test_it_goes_on_through_the_bastion(self, konvoy):
        konvoy.edit("    user: azureuser\n", "    user: azureuser\n    privateKeyFile: my 100% key\n")
        progress = konvoy.azkctl("apply", "--yes").stderr
        assert progress.index("Secret default/my-secret: created") < progress.index("add-on traefik/traefik: creating")
        assert konvoy.changes() == []

        nodes = json.loads(self.kubectl(konvoy, "get", "nodes", "-o=json"))["items"]
        assert [is_ready(node) for node in nodes] == [True] * 9
        for node in nodes:
            assert (
                konvoy.inside(node["metadata"]["name"], "findmnt", "-no", "FSTYPE", "/var/lib/containerd").split()[-1]
                == "ext4"
            )
        for namespace, service in (("traefik", "traefik"), ("istio-system", "istio-gateway")):
            path = "-o=jsonpath={.status.loadBalancer.ingress[0].ip}"
            assert self.kubectl(konvoy, "get", "service", "-n", namespace, service, path).startswith("10.0.64.")

    def test_a_join_that_was_cut_short_keeps_etcds_data_and_a_silent_worker_is_mended(self, konvoy):
        konvoy.inside("konvoy-control-plane-2", "sh", "-c", "rm /var/lib/azkctl/joined; touch /var/lib/etcd/witness")
        self.kubectl(konvoy, "label", "node", "konvoy-control-plane-2", "node-role.kubernetes.io/control-plane-")
        konvoy.inside("konvoy-worker-3", "systemctl", "stop", "kubelet")
        eventually(lambda: konvoy.changes() == [("update", "join-control-plane"), ("update", "join-worker")], 180)

        konvoy.converge()
        assert "witness" in konvoy.inside("konvoy-control-plane-2", "ls", "/var/lib/etcd")

    def test_the_api_outlives_a_control_plane(self, konvoy):
        konvoy.azkctl("local", "kill", "konvoy-control-plane-0")

        def nodes():
            (status,) = json.loads(konvoy.azkctl("status", "-o", "json", expect=None).stdout or '{"clusters": [{}]}')[
                "clusters"
            ]
            return {node["name"]: node["ready"] for node in status.get("nodes", [])}

        # Only a cluster that still takes writes can mark the node.
        eventually(lambda: nodes().get("konvoy-control-plane-0") is False, 240)

    def test_destroy_leaves_the_network_as_it_was(self, konvoy):
        konvoy.azkctl("destroy", "--yes")
        assert konvoy.look() == konvoy.before
