"""The benchmark of `list`, for 50 and for 500 clusters in two subscriptions, and beside `az aks list`."""

import http.client
import json
import shutil
import ssl
import time
import urllib.parse
from pathlib import Path

import peer_clients
from bench_site import AZKCTL, Cost, Report, Site, Target, cost_table, site_with_cloud, total
from real_scheduler import Json

HUB = "10ca1000-0000-4000-8000-0000000000f2"
PAGE = 100  # Of the local cloud.


class Builder:
    """Makes clusters by requests of its own, since azkctl keeps to the pace that real Azure allows."""

    def __init__(self, site: Site) -> None:
        env = site.env
        tls = ssl.create_default_context(cafile=env["AZKCTL_LOCAL_CA"])
        self.connection = http.client.HTTPSConnection(env["AZKCTL_LOCAL_URL"].removeprefix("https://"), context=tls)
        form = {"grant_type": "client_credentials", "scope": f"{env['AZKCTL_LOCAL_URL']}/.default"}
        form |= {"client_id": env["AZURE_CLIENT_ID"], "client_secret": env["AZURE_CLIENT_SECRET"]}
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        login = f"/{env['AZURE_TENANT_ID']}/oauth2/v2.0/token"
        self.connection.request("POST", login, urllib.parse.urlencode(form), headers)
        token = json.load(self.connection.getresponse())["access_token"]
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def put(self, path: str, body: Json) -> None:
        while True:
            self.connection.request("PUT", path, json.dumps({"location": "eastus2"} | body), self.headers)
            reply = self.connection.getresponse()
            text = reply.read()
            if reply.status < 300:
                return
            if reply.status != 429:
                raise RuntimeError(f"PUT {path}: {text!r}")
            time.sleep(0.1)

    def add_cluster(self, subscription: str, name: str) -> None:
        group = f"/subscriptions/{subscription}/resourceGroups/{name}"
        self.put(f"{group}?api-version=2024-11-01", {})
        pool = {"name": "system", "mode": "System", "count": 1, "vmSize": "Standard_D4s_v3"}
        body = {"identity": {"type": "SystemAssigned"}, "properties": {"dnsPrefix": name, "agentPoolProfiles": [pool]}}
        self.put(f"{group}/providers/Microsoft.ContainerService/managedClusters/{name}?api-version=2026-05-01", body)


def measure_list(site: Site, clusters: int) -> tuple[Cost, int]:
    """Returns the cost of `list`, and how many of its requests were throttled."""
    time.sleep(3)  # The clusters are made by then, and the buckets full again.
    sent = len(site.log.read_text().splitlines())
    rows = json.loads(site.run(AZKCTL, "list", "-o", "json"))["clusters"]
    if [row["state"] for row in rows] != ["Succeeded"] * clusters:
        raise RuntimeError(f"`list` did not show {clusters} running clusters")
    cost = site.measure(3, AZKCTL, "list")
    return cost, sum(json.loads(line)["status"] == 429 for line in site.log.read_text().splitlines()[sent:])


def beside_az(peers: Path) -> Report:
    costs: dict[str, Cost] = {}
    throttled = 0
    with site_with_cloud(peers, "--two-subscriptions") as site:
        subscriptions = site.env["AZURE_SUBSCRIPTION_ID"], HUB
        for first, last in ((0, 50), (50, 500)):
            builder = Builder(site)
            for number in range(first, last):
                builder.add_cluster(subscriptions[number % 2], f"cluster{number}")
            costs[f"`azkctl list`, {last} clusters"], refused = measure_list(site, last)
            throttled += refused
        few, many = costs.values()
        if shutil.which("az"):
            peer_clients.point_az(site.folder, site.env)
            lists = [site.measure_once("az", "aks", "list", "--subscription", each) for each in subscriptions]
            costs["`az aks list` for each subscription, 500 clusters"] = total(lists)
    # In each subscription two lists grow: that of the clusters, and that of the identities that AKS makes for them.
    more_pages = 2 * 2 * (250 // PAGE - 25 // PAGE)
    return Report(
        [cost_table(costs)],
        [
            Target(
                "`list`: further requests for each further page", (many.requests - few.requests) / more_pages, most=1
            ),
            Target("`list`: requests throttled", throttled, most=0),
        ],
    )
