"""Virtual machines as sandboxes, made by plain Resource Manager requests. The tests share three machines, in order."""

import base64
import os
import signal
import socket
import urllib.error
from pathlib import Path

import pytest
from conftest import CloudUser, eventually, fetch

NETWORK = "Microsoft.Network/"
MACHINES = "Microsoft.Compute/virtualMachines/"

# Answers on port 80 with its name, the address that was dialled and the client's. /healthy is a file's presence.
CUSTOM_DATA = """#cloud-config
write_files:
  - path: /srv/healthy
  - path: /var/lib/cloud/scripts/per-boot/serve
    permissions: "0755"
    content: |
      #!/bin/sh
      systemd-run python3 -c '
      import http.server as h, os, socket
      class Web(h.BaseHTTPRequestHandler):
          def do_GET(self):
              self.send_response(200 if self.path == "/" or os.path.exists("/srv" + self.path) else 503)
              self.end_headers()
              words = socket.gethostname(), self.connection.getsockname()[0], self.client_address[0]
              self.wfile.write(" ".join(words).encode())
      h.HTTPServer(("", 80), Web).serve_forever()'
"""


class Site(CloudUser):
    """`a` and `b` are behind load balancers, and `c` has a public address. Only `c` has egress."""

    def __init__(self, home, **options):
        super().__init__(home, **options)
        self.group = f"{self.subscription}/resourceGroups/site"
        self.run(["ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", "key"])
        self.wait(self.send("PUT", self.group + "?api-version=2024-11-01", {"location": "eastus2"})[1])
        subnet = {"name": "nodes", "properties": {"addressPrefix": "10.1.0.0/24"}}
        self.put(NETWORK + "virtualNetworks/net", addressSpace={"addressPrefixes": ["10.1.0.0/16"]}, subnets=[subnet])
        self.subnet = self.id(NETWORK + "virtualNetworks/net/subnets/nodes")

    def id(self, path):
        return {"id": f"{self.group}/providers/{path}"}

    def url(self, path):
        version = "2024-03-01" if path.startswith(NETWORK) else "2024-03-02" if "/disks/" in path else "2024-07-01"
        return f"{self.id(path)['id']}?api-version={version}"

    def begin(self, path, top=None, **properties):
        return self.send("PUT", self.url(path), {"location": "eastus2", "properties": properties} | (top or {}))[1]

    def put(self, path, top=None, **properties):
        status = self.wait(self.begin(path, top, **properties))
        assert not status or status["status"] == "Succeeded", status
        return self.send("GET", self.url(path))[0]["properties"]

    def public_address(self, name):
        path = f"{NETWORK}publicIPAddresses/{name}"
        return self.put(path, {"sku": {"name": "Standard"}}, publicIPAllocationMethod="Static")["ipAddress"]

    def secure(self, *rules):
        """Each rule is (access, source, port), in the order of their priorities."""
        common = {"direction": "Inbound", "protocol": "Tcp", "sourcePortRange": "*", "destinationAddressPrefix": "*"}
        keys = ("access", "sourceAddressPrefix", "destinationPortRange")
        listed = [
            {"name": f"rule{index}", "properties": common | dict(zip(keys, rule, strict=True), priority=100 + index)}
            for index, rule in enumerate(rules)
        ]
        self.put(NETWORK + "networkSecurityGroups/nsg", securityRules=listed)

    def balancer(self, name, frontend):
        """Leads to the backends' port 80: from 80 if it is the floating one, else from 8080. Returns the pool."""
        path = f"{NETWORK}loadBalancers/{name}"
        pool = self.id(path + "/backendAddressPools/pool")
        rule = {"frontendIPConfiguration": self.id(path + "/frontendIPConfigurations/front"), "protocol": "Tcp"}
        rule |= {"backendAddressPool": pool, "probe": self.id(path + "/probes/probe"), "disableOutboundSnat": True}
        probe = {"protocol": "Http", "port": 80, "requestPath": "/healthy", "intervalInSeconds": 5}
        floating = name == "floating"
        rule |= {"frontendPort": 80 if floating else 8080, "backendPort": 80, "enableFloatingIP": floating}
        self.put(
            path,
            {"sku": {"name": "Standard"}},
            frontendIPConfigurations=[{"name": "front", "properties": frontend}],
            backendAddressPools=[{"name": "pool"}],
            probes=[{"name": "probe", "properties": probe}],
            loadBalancingRules=[{"name": "web", "properties": rule}],
        )
        return pool

    def begin_machine(self, name, address, **configuration):
        nic = f"{NETWORK}networkInterfaces/{name}"
        configuration |= {"subnet": self.subnet, "privateIPAllocationMethod": "Static", "privateIPAddress": address}
        self.put(
            nic,
            ipConfigurations=[{"name": "primary", "properties": configuration}],
            networkSecurityGroup=self.id(NETWORK + "networkSecurityGroups/nsg"),
        )
        key = {"path": "/home/keeper/.ssh/authorized_keys", "keyData": (self.home / "key.pub").read_text().strip()}
        system = {"computerName": name, "adminUsername": "keeper"}
        system["customData"] = base64.b64encode(CUSTOM_DATA.encode()).decode()
        system["linuxConfiguration"] = {"disablePasswordAuthentication": True, "ssh": {"publicKeys": [key]}}
        image = {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest"}
        return self.begin(
            MACHINES + name,
            hardwareProfile={"vmSize": "Standard_D2s_v3"},
            storageProfile={"imageReference": image, "osDisk": {"createOption": "FromImage", "deleteOption": "Delete"}},
            osProfile=system,
            networkProfile={"networkInterfaces": [self.id(nic)]},
        )

    def attach(self, machine, *disks):
        listed = [
            {"lun": 3, "createOption": "Attach", "managedDisk": self.id("Microsoft.Compute/disks/" + disk)}
            for disk in disks
        ]
        body = {"properties": {"storageProfile": {"dataDisks": listed}}}
        assert self.wait(self.send("PATCH", self.url(MACHINES + machine), body)[1])["status"] == "Succeeded"

    def run_command(self, machine, script, **properties):
        path = f"{MACHINES}{machine}/runCommands/test"
        status = self.wait(self.begin(path, source={"script": script}, **properties))
        return status, self.send("GET", self.url(path) + "&$expand=instanceView")[0]["properties"].get("instanceView")

    def shell(self, machine, line, expect=0):
        return self.azkctl("local", "exec", machine, "--", "sh", "-ec", line, expect=expect)

    def fetch_from(self, machine, url):
        """The words of the answer, or None."""
        return self.shell(machine, f"curl -s -m 1 {url}", expect=None).stdout.split() or None


def answering(fetch_once):
    return {answer and answer[0] for answer in (fetch_once() for _ in range(20))}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.require_sandboxes()
        site.front, site.own = site.public_address("front"), site.public_address("own")
        site.secure(("Allow", "Internet", "80"), ("Allow", "203.0.113.10", "22"))
        pools = [
            site.balancer("floating", {"publicIPAddress": site.id(NETWORK + "publicIPAddresses/front")}),
            site.balancer(
                "inner", {"subnet": site.subnet, "privateIPAllocationMethod": "Static", "privateIPAddress": "10.1.0.99"}
            ),
        ]
        for operation in [
            site.begin_machine("a", "10.1.0.10", loadBalancerBackendAddressPools=pools),
            site.begin_machine("b", "10.1.0.11", loadBalancerBackendAddressPools=pools),
            site.begin_machine("c", "10.1.0.12", publicIPAddress=site.id(NETWORK + "publicIPAddresses/own")),
        ]:
            assert site.wait(operation)["status"] == "Succeeded"
        for name in "abc":
            site.shell(name, f"cloud-init status --wait; ip address add {site.front} dev lo" if name != "c" else "true")
            eventually(lambda name=name: site.fetch_from(name, "localhost"))
        yield site


def test_a_machine_boots_from_its_custom_data_and_lets_its_administrator_in(site):
    assert site.shell("a", "cat /var/lib/cloud/instance/user-data.txt").stdout == CUSTOM_DATA
    ssh = ["ssh", "-F", "none", "-i", "key", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null"]
    said = site.run([*ssh, f"keeper@{site.own}", "hostname; sudo cat /proc/1/comm; echo $SSH_CLIENT"]).stdout
    assert said.split()[:3] == ["c", "systemd", "203.0.113.10"]
    assert "use one of site/a, site/b, site/c" in site.shell("d", "true", expect=1).stderr


def test_another_user_of_the_host_is_turned_away(site):
    opener, url = site.opener(), site.env["AZKCTL_LOCAL_URL"] + "/metadata/endpoints?api-version=2022-09-01"
    assert opener.open(url).status == 200
    os.seteuid(65534)
    try:
        with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
            opener.open(url)
    finally:
        os.seteuid(0)
    assert b"serves only root" in refusal.value.read()


def test_a_run_command_runs_and_its_protected_values_leave_no_trace(site):
    secret = "it's $(hidden)\n-4f9a"
    script = """#!/bin/bash
        printf %s "$PLAIN ${#SECRET} $(hostname)"
        grep -ls '(hidde[n])' /proc/*/cmdline
        echo oops >&2; exit 7"""
    values = {"parameters": [{"name": "PLAIN", "value": "a b"}]}
    view = site.run_command("a", script, protectedParameters=[{"name": "SECRET", "value": secret}], **values)[1]
    assert (view["exitCode"], view["output"], view["error"].strip()) == (7, f"a b {len(secret)} a", "oops")
    machines = site.home / "state/local/sandboxes"
    site.run(["grep", "-rF", "-D", "skip", "(hidden)", machines, site.log, machines / "../daemon.log"], expect=1)
    assert site.run_command("a", "sleep 60", timeoutInSeconds=1)[1]["executionState"] == "TimedOut"


def test_only_a_machine_with_egress_reaches_the_mirrors_and_public_addresses(site):
    key = site.env["AZKCTL_MIRROR_PACKAGES"] + "/core:/stable:/v1.34/deb/Release.key"
    assert "PGP" in site.fetch_from("c", key)
    assert eventually(lambda: site.fetch_from("c", site.front))[1:] == [site.front, site.own]
    assert site.fetch_from("a", key) is None
    assert site.fetch_from("a", site.own) is None


def test_no_packet_passes_between_the_host_and_a_private_address(site):
    assert site.fetch_from("c", "10.1.0.10") == ["a", "10.1.0.10", "10.1.0.12"]
    assert fetch("10.1.0.10") is None
    with socket.create_server(("203.0.113.10", 0)) as server:
        site.shell("c", f"curl -s -m 1 203.0.113.10:{server.getsockname()[1]}", expect=7)


def test_a_packet_from_an_address_that_is_no_interfaces_is_dropped(site):
    count = "iptables -L INPUT -vxn | awk '/10.1.0./ {print $1}'"
    site.shell("a", "for from in 12 77; do iptables -A INPUT -s 10.1.0.$from -p tcp --dport 9; done")
    site.shell("c", "ip address add 10.1.0.77 dev eth0")
    site.shell("c", "for from in 77 12; do curl -s -m 0.5 --interface 10.1.0.$from 10.1.0.10:9 || :; done")
    assert site.shell("a", count).stdout.split() == ["1", "0"]


def test_ip_in_ip_and_gre_are_dropped(site):
    site.shell("b", "for protocol in 4 47 253; do iptables -A INPUT -p $protocol; done")
    send = "import socket as s; [s.socket(2, s.SOCK_RAW, p).sendto(bytes(40), ('10.1.0.11', 0)) for p in (4, 47, 253)]"
    site.azkctl("local", "exec", "c", "--", "python3", "-c", send)
    assert site.shell("b", "iptables -L INPUT -vxn | awk 'NR > 2 {print $1}'").stdout.split() == ["0", "0", "1"]


def test_security_groups_decide_by_priority(site):
    assert fetch(site.own) == ["c", "10.1.0.12", "203.0.113.10"]
    site.secure(("Deny", "10.1.0.12/32", "70-90"), ("Allow", "VirtualNetwork", "80"))
    eventually(lambda: fetch(site.own) is None)
    assert site.fetch_from("c", "10.1.0.10") is None
    assert site.fetch_from("b", "10.1.0.10")
    site.secure(("Deny", "AzureLoadBalancer", "*"), ("Allow", "Internet", "80"))
    eventually(lambda: fetch(site.own) and not fetch(site.front))
    site.secure(("Allow", "Internet", "80"))
    eventually(lambda: fetch(site.front))


def test_a_load_balancer_spreads_over_the_backends_that_pass_their_probe(site):
    eventually(lambda: answering(lambda: fetch(site.front)) == {"a", "b"})
    assert fetch(site.front)[1:] == [site.front, "203.0.113.10"]
    site.shell("b", "rm /srv/healthy")
    eventually(lambda: answering(lambda: fetch(site.front)) == {"a"})


def test_a_backend_cannot_reach_itself_through_an_internal_load_balancer(site):
    site.shell("b", "rm -f /srv/healthy")
    eventually(lambda: answering(lambda: fetch(site.front)) == {"a"})
    eventually(lambda: site.fetch_from("b", "10.1.0.99:8080") == ["a", "10.1.0.10", "10.1.0.11"])
    assert site.fetch_from("a", "10.1.0.99:8080") is None


def test_a_killed_machine_leaves_its_load_balancer_until_it_is_started(site):
    site.shell("b", "touch /srv/healthy")
    site.azkctl("local", "kill", "a")
    assert "not running" in site.shell("a", "true", expect=1).stderr
    assert site.fetch_from("c", "10.1.0.10") is None
    eventually(lambda: all(fetch(site.front) for _ in range(20)))
    site.azkctl("local", "start", "a")
    assert eventually(lambda: site.fetch_from("c", "10.1.0.10"))[0] == "a"


def traces_of(site, cgroups):
    loops = [file.read_text() for file in Path("/sys/block").glob("loop*/loop/backing_file")]
    return (
        [path for path in cgroups if path.exists()]
        + [line for line in loops + Path("/proc/mounts").read_text().splitlines() if str(site.home) in line]
        + [name for _, name in socket.if_nameindex() if name.startswith("azkctl")]
    )


def test_a_disk_follows_its_attachment_and_outlives_the_daemon_which_leaves_nothing_behind(site):
    lun = "/dev/disk/azure/scsi1/lun3"
    disk = "Microsoft.Compute/disks/data"
    site.put(disk, creationData={"createOption": "Empty"}, diskSizeGB=4)
    site.attach("a", "data")
    eventually(lambda: site.shell("a", f"test -b {lun}", expect=None).returncode == 0)
    site.shell("a", f"mkfs.ext4 -q -L data {lun}; mount {lun} /mnt; echo kept >/mnt/note; umount /mnt")
    site.attach("a")
    site.attach("b", "data")
    eventually(lambda: site.shell("a", f"test -e {lun}", expect=None).returncode == 1)
    eventually(lambda: site.shell("b", f"test -b {lun}", expect=None).returncode == 0)
    site.shell("b", "echo LABEL=data /mnt ext4 nofail >>/etc/fstab; mount /mnt")

    first = [file.read_text().strip() for file in site.home.glob("state/local/sandboxes/machines/*/pid")]
    names = {Path(f"/proc/{pid}/cgroup").read_text().split("/")[-3] for pid in first}
    cgroups = [path for name in names for path in Path("/sys/fs/cgroup").rglob(name)]
    assert len(names) == 3 and len(traces_of(site, cgroups)) >= 5
    os.kill(site.cloud_status()["pid"], signal.SIGKILL)
    eventually(lambda: not traces_of(site, cgroups))

    site.restart()
    assert site.shell("b", "cat /mnt/note").stdout == "kept\n"
    for path in (MACHINES + "b", disk):
        site.wait(site.send("DELETE", site.url(path))[1])
    eventually(lambda: len(list(site.home.glob("state/local/sandboxes/*/*-*"))) == 2)
    eventually(lambda: not list(site.home.glob("state/local/sandboxes/disks/*")))
    site.azkctl("local", "down")
    assert not traces_of(site, cgroups)


def test_without_an_image_machines_are_records_and_no_script_is_faked(tmp_path):
    with Site(tmp_path, images=tmp_path / "none") as site:
        site.secure()
        assert site.wait(site.begin_machine("a", "10.1.0.10"))["status"] == "Succeeded"
        status = site.run_command("a", "true")[0]
        assert status["status"] == "Failed" and "`azkctl local image`" in status["error"]["message"]
        assert not (tmp_path / "state/local/sandboxes").exists()
