"""Real clusters, as Azure once described them, go through `import aks`, `apply --adopt` and `plan`."""

import collections
import http.client
import http.server
import json
import re
import ssl

import pytest
from servers import http_server, serving

# A refusal must name one of these, and say that it is retired or not supported.
FEATURES = re.compile(r"(availability sets|Basic load balancer) ended|(VirtualMachines), which azkctl does not support")
KEYED = re.compile(
    "(?i)tags|drainTimeout|nodeSoak|maxUnavailable|kubelet(Disk|Config)|Encryption|FIPS|VTPM|SecureBoot|NodePublicIP"
    "|Ultra|linuxOS|gpu[ip]|supportPlan|imageCleaner|azureMonitor|defender|costAnalysis|storageProfile|Kms"
    "|ipFamilies|Cidrs|IPv6|VnetIntegration|httpProxy|gatewayAPI|meshProfile|verticalPod|nodeProvisioning|Automatic"
)
NOBODY = "00000000-0000-0000-0000-000000000001"


class Front(http.server.BaseHTTPRequestHandler):
    """Answers for the recorded resources, and leaves all else to the local cloud behind it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = self.recorded(self.path.partition("?")[0].lower(), sent) or self.forward(sent)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_PATCH = do_POST = do_DELETE = serve

    def recorded(self, path, sent):
        resources = self.server.resources
        if path in resources and self.command != "GET":
            body, live = json.loads(sent), resources[path]
            # Adoption may write nothing but tags.
            if self.command == "PATCH":
                live["tags"] = body.pop("tags")
                self.server.overwritten += body
            else:
                live["properties"]["tags"] = body["properties"]["tags"]
                changed = body["properties"].items()
                self.server.overwritten += [key for key, value in changed if live["properties"].get(key) != value]
        if path in resources:
            return 200, resources[path]
        if "/managedclusters/" in path or path.endswith("/managedclusters"):
            return 200, {"value": [body for key, body in resources.items() if key.rpartition("/")[0] == path]}
        return None

    def forward(self, sent):
        server = self.server
        connection = http.client.HTTPSConnection("127.0.0.1", server.behind, context=server.trust)
        own, behind = str(server.server_port).encode(), str(server.behind).encode()
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type") if name in self.headers}
        connection.request(self.command, self.path, re.sub(rb"(?<=:|A)" + own, behind, sent), headers)
        reply = connection.getresponse()
        return reply.status, reply.read().replace(b"127.0.0.1:" + behind, b"127.0.0.1:" + own)

    def log_message(self, *_):
        pass


@pytest.fixture
def front(records):
    key, certificate = records.home / "front.key", records.home / "front.crt"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=front -addext subjectAltName=IP:127.0.0.1"
    records.run([*make.split(), "-keyout", key, "-out", certificate])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = http_server(Front)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.behind = int(records.env["AZKCTL_LOCAL_URL"].rpartition(":")[2])
    server.trust = ssl.create_default_context(cafile=records.env["AZKCTL_LOCAL_CA"])
    server.env = {"AZKCTL_LOCAL_URL": f"https://127.0.0.1:{server.server_port}", "AZKCTL_LOCAL_CA": certificate}
    with serving(server):
        yield server


def resources_of(cluster):
    """The cluster, and what must have been around it."""
    found = [cluster, {"id": cluster["id"].partition("/providers/")[0], "location": cluster["location"]}]
    subnets = set()
    for profile in cluster["properties"]["agentPoolProfiles"]:
        properties = {key: value for key, value in profile.items() if key != "name"}
        found.append({"id": f"{cluster['id']}/agentPools/{profile['name']}", "properties": properties})
        subnets |= {profile[key] for key in ("vnetSubnetID", "podSubnetID") if key in profile}
    for number, subnet in enumerate(sorted(subnets)):
        found.append({"id": subnet, "properties": {"addressPrefix": f"172.20.{16 * number}.0/20"}})
    for network in {subnet.partition("/subnets/")[0] for subnet in subnets}:
        inner = [each for each in found if each["id"].startswith(network + "/")]
        space = {"addressSpace": {"addressPrefixes": ["172.20.0.0/16"]}, "subnets": inner}
        found.append({"id": network, "location": cluster["location"], "properties": space})
    for identity, properties in cluster.get("identity", {}).get("userAssignedIdentities", {}).items():
        found.append({"id": identity, "properties": properties})
    named = re.findall(r'"(/subscriptions/[^"]*/providers/[^"]*)"', json.dumps(cluster))
    found = [{"id": each, "properties": {"clientId": NOBODY, "principalId": NOBODY}} for each in named] + found
    for each in found:
        each.setdefault("location", cluster["location"])
        each["name"] = each["id"].rpartition("/")[2]
    return {each["id"].lower(): each for each in found}


def outcome_for(user, front, cluster):
    front.resources, front.overwritten = resources_of(cluster), []
    name = f"{cluster['id'].split('/')[4]}/{cluster['name']}"
    for command in (["import", "aks", name], ["apply", "--adopt", "--yes"], ["plan", "--exit-code", "--infra-only"]):
        done = user.azkctl(*command, env=front.env, expect=None)
        if done.returncode != 0:
            named = FEATURES.search(done.stderr)
            return f"refused: {named[1] or named[2]}" if named else f"{command[0]}: {done.stdout}{done.stderr}"
        if command[0] == "import":
            # The import copies nothing that looks like PEM, so the user fills in a proxy's certificate.
            authority = cluster["properties"].get("httpProxyConfig", {}).get("trustedCa", "")
            user.write("cluster.yaml", done.stdout.replace("trustedCa: FILL_IN", f"trustedCa: {authority}"))
            patches = [patch for _, patch in re.findall(r"^( +)arm:\n((?:\1 .*\n)+)", done.stdout, re.M)]
            if keyed := KEYED.search("".join(patches)):
                return f"arm: has {keyed[0]}"
    return f"adoption wrote {front.overwritten}" if front.overwritten else "empty plan"


def test_none_is_refused_by_check_but_for_what_has_retired(user, shared):
    errors = collections.Counter()
    for line in map(json.loads, (shared / "azure" / "clusters.jsonl").read_text().splitlines()):
        done = user.azkctl("check", "--aks", "-", "-o", "json", stdin=json.dumps(line["body"]), expect=None)
        found = json.loads(done.stdout)["diagnostics"]
        errors.update(each["message"] for each in found if each["severity"] == "error")
    assert errors and all(FEATURES.search(message) for message in errors), errors


def test_each_ends_in_an_empty_plan_or_a_refusal_that_names_a_feature(records, front, shared):
    text = (shared / "azure" / "clusters.jsonl").read_text()
    text = re.sub("/subscriptions/[0-]{36}", records.subscription, text)
    outcomes = collections.Counter()
    for line in map(json.loads, text.splitlines()):
        outcome = outcome_for(records, front, line["body"])
        is_sound = outcome == "empty plan" or outcome.startswith("refused: ")
        outcomes[outcome if is_sound else f"{line['recording']}: {outcome}"] += 1
    print(*(f"{count} {outcome}" for outcome, count in outcomes.items()), sep="\n")

    assert {outcome.partition(":")[0] for outcome in outcomes} == {"empty plan", "refused"}
    assert outcomes["empty plan"] > 0.9 * outcomes.total()
