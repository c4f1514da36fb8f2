"""Azure's real controllers against the local cloud, for a cluster in sandboxes with every kind of compute.

AZKCTL_REAL_CCM, AZKCTL_REAL_DISK_DRIVER and AZKCTL_REAL_AUTOSCALER each name a program. It runs here and not in a pod,
with azkctl's settings and a token of the cluster's own identity. Only its way to Azure and to that token is changed.
"""

import base64
import contextlib
import http.server
import json
import os
import re
import ssl
import struct
import subprocess
import time
import urllib.parse
import urllib.request

import pytest
from conftest import CloudUser, eventually, fetch
from servers import http_server, serving, unsigned_token

CLUSTER = """
metadata: {name: shop}
spec:
  location: eastus2
  controlPlane: {kubeadm: {count: 1}}
  nodePools:
    - {name: flex, compute: Flex, vmSize: Standard_D2s_v5, autoscale: {min: 1, max: 2}}
    - {name: uniform, compute: Uniform, vmSize: Standard_D2s_v5, autoscale: {min: 1, max: 2}}
    - {name: classic, compute: AvailabilitySet, vmSize: Standard_D2s_v5, count: 1}
  addons:
    - {name: cloud-provider-azure, values: {cloudControllerManager: {enabled: false}}}
    - {name: azuredisk-csi-driver, values: {controller: {replicas: 0}}}
    - {name: cluster-autoscaler, values: {replicaCount: 0}}
"""
POOLS = ["flex", "uniform", "classic"]


def needs(variable):
    return pytest.mark.skipif(not os.environ.get(variable), reason=f"needs the real program in {variable}")


def token_of_identity(user):
    """A token of the control plane's identity, through a federated credential that is deleted again at once."""
    (identity,) = [each["id"] for each in user.resources() if each["id"].endswith("Identities/shop-control-plane")]
    client = user.send("GET", f"{identity}?api-version=2023-01-31")[0]["properties"]["clientId"]
    credential = f"{identity}/federatedIdentityCredentials/test?api-version=2023-01-31"
    trust = {"issuer": "https://test.invalid", "subject": "test", "audiences": ["api://AzureADTokenExchange"]}
    user.send("PUT", credential, {"properties": trust})
    claims = {"iss": trust["issuer"], "sub": "test", "aud": trust["audiences"][0], "exp": int(time.time()) + 60}
    cloud = user.env["AZKCTL_LOCAL_URL"]
    form = {"grant_type": "client_credentials", "scope": f"{cloud}/.default", "client_id": client}
    form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    form["client_assertion"] = unsigned_token(claims)
    login, tls = f"{cloud}/{user.env['AZURE_TENANT_ID']}/oauth2/v2.0/token", user.env["AZKCTL_LOCAL_CA"]
    sent = urllib.parse.urlencode(form).encode()
    with urllib.request.urlopen(login, sent, context=ssl.create_default_context(cafile=tls)) as reply:
        token = json.load(reply)["access_token"]
    user.send("DELETE", credential)
    return token


class Tokens(http.server.BaseHTTPRequestHandler):
    """Hands out tokens as a login does, and as App Service does, which two programs prefer to the metadata service."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        ends = str(int(time.time()) + 3000)
        self.wfile.write(json.dumps({"access_token": self.server.token, "expires_on": ends}).encode())

    do_POST = do_GET


class Owner(CloudUser):
    def point_at_local_cloud(self, tokens):
        cloud = self.env["AZKCTL_LOCAL_URL"]
        places = {"name": "AzureStackCloud", "tokenAudience": cloud}
        places |= dict.fromkeys([f"{kind}Endpoint" for kind in ("resourceManager", "serviceManagement")], cloud + "/")
        places["activeDirectoryEndpoint"] = tokens + "/"
        stored = self.kubectl("get", "secret/azure-cloud-provider", "-n", "kube-system", "-o=jsonpath={.data.*}")
        config = json.loads(base64.b64decode(stored))
        config |= {"cloud": "AzureStackCloud", "disableAzureStackCloud": True, "useInstanceMetadata": False}
        file = f"--from-file=cloud-config={self.write('azure.json', json.dumps(config))}"
        self.kubectl("create", "secret", "generic", "local-azure", "--namespace=kube-system", file)
        self.kubeconfig = f"--kubeconfig={self.home / '.kube/config'}"
        self.pointers = {
            # A program that has not taken the other pointers gets no further than this closed port.
            **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], "http://127.0.0.1:9"),
            "NO_PROXY": "198.18.0.0/15",
            "AZURE_ENVIRONMENT_FILEPATH": str(self.write("environment.json", json.dumps(places))),
            "SSL_CERT_FILE": self.env["AZKCTL_LOCAL_CA"],
            "IDENTITY_ENDPOINT": tokens,
            "IDENTITY_HEADER": "test",
        }

    @contextlib.contextmanager
    def real(self, variable, *arguments, env=None):
        """Its requests are kept from the check against the specs, which are of other versions."""
        command, log = [os.environ[variable], self.kubeconfig, *arguments], self.home / f"{variable}.log"
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=self.pointers | (env or {}), stderr=output) as child,
        ):
            try:
                yield child
            finally:
                child.kill()
        assert not re.search(r"169\.254\.169\.254|management\.azure\.com", log.read_text())
        # The sizes are listed for a whole subscription. Refused that, the autoscaler uses its built-in table.
        refused = [each["url"] for each in super().requests() if each["status"] == 403]
        assert [url for url in refused if "/Microsoft.Compute/skus?" not in url] == []

    def requests(self):
        return []

    def node_in(self, pool):
        return self.objects("nodes", f"--selector=azkctl/pool={pool}")[0]["metadata"]["name"]

    def start_pod(self, name, pool, **more):
        container = {"name": "main", "image": "nginx", **more}
        spec = {"containers": [container], "nodeSelector": {"azkctl/pool": pool}, "terminationGracePeriodSeconds": 1}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec}
        self.kubectl("create", "-f", "-", stdin=json.dumps(pod))

    def expect_true_to_file(self):
        """Where Azure drops the tags that a write lacks, they are all that `apply` has to put back."""
        if self.drops_tags:
            for change in json.loads(self.azkctl("plan", "-o", "json").stdout)["changes"]:
                assert "removed its ownership tags" in change["reason"], change
            self.azkctl("apply", "--yes")
        assert self.changes() == []


@pytest.fixture(scope="module", params=["keeping tags", "dropping tags"])
def owner(request, tmp_path_factory):
    drops_tags = request.param == "dropping tags"
    user = Owner(tmp_path_factory.mktemp("real"), *["--fault=drop-tags:rate=100"] * drops_tags)
    with user, serving(http_server(Tokens)) as tokens:
        user.require_sandboxes()
        user.drops_tags = drops_tags
        user.write("cluster.yaml", CLUSTER)
        user.azkctl("apply", "--yes")
        tokens.token = token_of_identity(user)
        user.point_at_local_cloud(f"http://127.0.0.1:{tokens.server_port}")
        yield user
        user.azkctl("destroy", "--yes", "--delete-data")
        assert user.everything() == []


@needs("AZKCTL_REAL_CCM")
def test_the_cloud_controller_balances_over_every_kind_of_compute(owner):
    def address_of(service):
        return owner.kubectl("get", "service", service, "-o=jsonpath={.status.loadBalancer.ingress[0].ip}")

    flags = "--cloud-provider=azure --cloud-config=azure.json --cluster-name=shop --controllers=*,-cloud-node"
    flags += " --allocate-node-cidrs=false --configure-cloud-routes=false --secure-port=0"
    with contextlib.chdir(owner.home), owner.real("AZKCTL_REAL_CCM", *flags.split()):
        for pool in POOLS:
            owner.start_pod(pool, pool)
            # Only that pod's own machine answers.
            local = json.dumps({"spec": {"externalTrafficPolicy": "Local"}})
            owner.kubectl("expose", "pod", pool, "--type=LoadBalancer", "--port=80", f"--overrides={local}")
        internal = {"metadata": {"annotations": {"service.beta.kubernetes.io/azure-load-balancer-internal": "true"}}}
        expose = ["expose", "pod", "flex", "--name=inner", "--type=LoadBalancer", "--port=80"]
        owner.kubectl(*expose, f"--overrides={json.dumps(internal)}")

        for pool in POOLS:
            address = eventually(lambda pool=pool: address_of(pool), 180)
            eventually(lambda pool=pool, address=address: fetch(address) == [pool])
        inner = eventually(lambda: address_of("inner"), 180)
        assert inner.startswith("10.224.")
        ask = ["shop-control-plane-0", "curl", "--silent", "--max-time", "2", inner]
        eventually(lambda: owner.inside(*ask, expect=None).strip() == "flex")
        assert owner.kubectl("get", "lease", "-n", "kube-system", "cloud-controller-manager", "-o=name")
        owner.expect_true_to_file()


def field(number, value):
    """Encodes a field of a protocol buffer. The value must be shorter than 16 KiB."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    value = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(value) & 127 | 128, len(value) >> 7]) + value


def call_driver(user, method, *fields):
    """One request of the Container Storage Interface, as the driver's sidecars make them."""
    message, reply = b"".join(fields), user.home / "reply"
    (user.home / "request").write_bytes(struct.pack(">BI", 0, len(message)) + message)
    curl = "curl --silent --http2-prior-knowledge --retry 20 --retry-connrefused --dump-header - --data-binary @request"
    url = f"http://127.0.0.1:29600/csi.v1.Controller/{method}"
    headers = user.run([*curl.split(), "-H", "Content-Type: application/grpc", "--output", reply, url]).stdout
    assert "grpc-status: 0" in headers, headers
    return reply.read_bytes()


@needs("AZKCTL_REAL_DISK_DRIVER")
def test_the_disk_driver_moves_a_disk_over_every_kind_of_compute(owner):
    tags = owner.kubectl("get", "storageclass", "managed-csi", "-o=jsonpath={.parameters.tags}")
    mounted_by_one = field(2, b"") + field(3, field(1, 1))
    flags = [
        "--endpoint=tcp://127.0.0.1:29600",
        "--cloud-config-secret-name=local-azure",
        "--disable-avset-nodes=false",
    ]
    with owner.real("AZKCTL_REAL_DISK_DRIVER", *flags):
        given = {"tags": tags, "csi.storage.k8s.io/pv/name": "pvc-1"}
        parameters = [field(4, field(1, key) + field(2, value)) for key, value in given.items()]
        made = call_driver(owner, "CreateVolume", field(1, "pvc-1"), field(3, mounted_by_one), *parameters)
        disk = re.search(rb"/subscriptions/[\w./-]+/pvc-1", made)[0].decode()
        for pool in POOLS:
            node = owner.node_in(pool)
            call_driver(owner, "ControllerPublishVolume", field(1, disk), field(2, node), field(3, mounted_by_one))
            eventually(lambda node=node: owner.inside(node, "ls", "/dev/disk/azure/scsi1", expect=None) == "lun0\n")
            owner.expect_true_to_file()
            call_driver(owner, "ControllerUnpublishVolume", field(1, disk), field(2, node))
            assert "managedBy" not in owner.send("GET", f"{disk}?api-version=2024-03-02")[0]


@needs("AZKCTL_REAL_AUTOSCALER")
def test_the_autoscaler_grows_both_kinds_of_scale_set(owner):
    (deployment,) = [each for each in owner.objects("deployments", "-A") if "autoscaler" in each["metadata"]["name"]]
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    env = {each["name"]: each["value"] for each in container["env"]} | {"ARM_CLOUD": "AzureStackCloud"}
    # With a managed identity it would dial the real metadata address, whatever its environment says.
    env |= {"ARM_USE_MANAGED_IDENTITY_EXTENSION": "false", "ARM_TENANT_ID": owner.env["AZURE_TENANT_ID"]}
    env |= {"ARM_CLIENT_ID": env.pop("ARM_USER_ASSIGNED_IDENTITY_ID"), "ARM_CLIENT_SECRET": "test"}
    with owner.real("AZKCTL_REAL_AUTOSCALER", *container["args"], "--scan-interval=2s", env=env) as autoscaler:
        # Two pods with one port of the host need two machines.
        for pool in POOLS[:2]:
            for number in (1, 2):
                owner.start_pod(f"{pool}-{number}", pool, ports=[{"containerPort": 80, "hostPort": 8080}])
        pending = ["pods", "--field-selector=status.phase!=Running"]
        eventually(lambda: autoscaler.poll() is not None or not owner.objects(*pending), 150)
        assert autoscaler.poll() is None
    assert len(owner.objects("nodes", "--selector=azkctl/guard=v1")) == 6
    owner.expect_true_to_file()
