"""Networks that someone else has made before azkctl runs, as the examples and scenarios expect them."""

import json

from conftest import ROOT

HUB = json.loads((ROOT / "tests" / "support" / "hub.json").read_text())


def without_etags(value):
    if isinstance(value, dict):
        return {key: without_etags(item) for key, item in value.items() if key != "etag"}
    return [without_etags(item) for item in value] if isinstance(value, list) else value


def lay_network(user, scenario):
    """The scenario's existing network. Returns a function that reads its present state."""
    for line in (scenario / "existing-network.jsonl").read_text().splitlines():
        request = json.loads(line.replace("SUBSCRIPTION", user.env["AZURE_SUBSCRIPTION_ID"]))
        user.wait(user.send(request["method"], request["url"], request["body"])[1])
    paths = [
        f"/providers/Microsoft.Network/{kind}?api-version=2024-03-01" for kind in ("virtualNetworks", "routeTables")
    ]
    return lambda: without_etags([user.everything(), *map(user.arm, paths)])


def lay_hub(user):
    """The hub of examples/baseline. Returns the URLs of its resources and its role assignments."""
    urls = [f"{HUB['group']}{path}?api-version={version}" for path, version, _ in HUB["resources"]]
    for url, (_, _, body) in zip(urls, HUB["resources"], strict=True):
        user.wait(user.send("PUT", url, body)[1])
    user.forget_requests()
    return [*urls, f"{HUB['group']}/providers/Microsoft.Authorization/roleAssignments?api-version=2022-04-01"]


def lay_corporate_network(user):
    """The network of examples/existing-network."""
    group = f"{user.subscription}/resourceGroups/corp-network"
    network, region = f"{group}/providers/Microsoft.Network", {"location": "eastus2"}
    routes = {"id": f"{network}/routeTables/to-firewall"}
    subnet = {"name": "shared", "properties": {"addressPrefix": "10.80.0.0/24", "routeTable": routes}}
    vnet = {"properties": {"addressSpace": {"addressPrefixes": ["10.80.0.0/16"]}, "subnets": [subnet]}}
    user.send("PUT", f"{group}?api-version=2024-11-01", region)
    for url, body in ((routes["id"], region), (f"{network}/virtualNetworks/corp-net", region | vnet)):
        user.wait(user.send("PUT", f"{url}?api-version=2024-03-01", body)[1])
