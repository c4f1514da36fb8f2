"""Real Terraform plans and applies each edit against the local cloud, and `review` must have foretold what happened."""

import json
import re

from peers import Terraform, needs_peers
from terraform_edits import EDITS, configuration

pytestmark = needs_peers

WRITTEN = re.compile(r"/managedClusters/(\w+)(?:/agentPools/(\w+))?\?", re.IGNORECASE)
TAKES_NODES = {"rotate", "replace", "delete"}


def edit_of(address):
    return re.match(r"\w+\.(\w+)", address)[1]


def pools_in(user):
    """Each pool by its cluster and name."""
    clusters = user.arm("/providers/Microsoft.ContainerService/managedClusters?api-version=2025-07-01")
    return {(each["name"], pool["name"]): pool for each in clusters for pool in each["properties"]["agentPoolProfiles"]}


def deleted_among(pools, requests):
    """Those that Azure agreed to delete, alone or with their cluster."""
    accepted = [WRITTEN.search(each["url"]) for each in requests if each["method"] == "DELETE" and each["status"] < 300]
    gone = {match.groups() for match in accepted if match}
    return {(cluster, pool) for cluster, pool in pools if {(cluster, pool), (cluster, None)} & gone}


def apply_edits(user):
    """Returns the review, the pools before, and the edits that ended in an error."""
    user.write("infra/main.tf.json", json.dumps(configuration({name: first for name, (first, _) in EDITS.items()})))
    terraform = Terraform(user, "infra")
    terraform("apply", "-auto-approve", "-parallelism=200")
    before = pools_in(user)

    edited = configuration({name: first | edit for name, (first, edit) in EDITS.items()})
    user.write("infra/main.tf.json", json.dumps(edited, indent=2))
    terraform("plan", "-out=saved", "-parallelism=200")
    user.write("infra/plan.json", terraform("show", "-json", "saved"))
    review = user.azkctl("review", "infra/plan.json", "-o", "json", expect=None).stdout

    user.forget_requests()
    log = terraform("apply", "-json", "-parallelism=200", "saved", expect=1)
    user.write("apply.jsonl", log)
    lines = [json.loads(line) for line in log.splitlines()]
    errors = {edit_of(line["hook"]["resource"]["addr"]) for line in lines if line["type"] == "apply_errored"}
    return review, before, errors


def test_review_foretells_each_lost_pool_and_each_refusal(records):
    review, before, errors = apply_edits(records)
    deleted, after = deleted_among(before, records.requests()), pools_in(records)
    records.forget_requests()
    review = json.loads(review)
    pools = {(each["name"], pool["name"]): pool for each in review["clusters"] for pool in each["pools"]}
    carried_out = {key: pool for key, pool in pools.items() if not pool["refused"]}

    lost = {
        (key[0], pool.get("formerName", key[1])) for key, pool in carried_out.items() if pool["action"] in TAKES_NODES
    }
    assert lost == deleted
    refused = {edit_of(each["path"]) for each in review["diagnostics"] if each["severity"] == "error"}
    assert refused == errors | {"others_name"}  # The provider loses that pool without a word.

    for key, pool in carried_out.items():
        assert key[0] in errors or pool["nodesAfter"] == after.get(key, {"count": 0})["count"], key
    image = ("currentOrchestratorVersion", "osSKU")
    reimaged = {key for key in before.keys() - deleted if any(before[key][each] != after[key][each] for each in image)}
    assert reimaged == {key for key, pool in carried_out.items() if pool["action"] == "reimage" and key[0] != "policy"}
    print(f"{len(EDITS)} edits: {len(deleted)} pools deleted, {len(reimaged)} reimaged, {len(errors)} refusals")
