"""`./dev azure-smoke`, aimed at the local cloud."""

import re
import signal
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT, eventually, soak_only

SMOKE = [sys.executable, ROOT / "tools" / "azure_smoke.py", "--out", "out"]


def with_azkctl(user):
    user.env["PATH"] = f"{BUILD}:{user.env['PATH']}"
    return user


def test_it_states_the_cost_and_builds_nothing_unasked(records):
    said = with_azkctl(records).run([*SMOKE, "--ssh-from", "198.51.100.7"], expect=2).stdout
    costs = [float(cost) for cost in re.findall(r"\$([\d.]+)", said)]
    assert said.startswith("Subscription ")
    for cost, machines in zip(costs[:3], (4, 4, 5), strict=True):
        assert machines * 0.096 < cost < machines * 0.096 + 0.2  # Disks and the network add to the machines.
    assert costs[7] == pytest.approx(sum(costs[:7]), abs=0.04)
    assert "They run side by side." in said and records.writes() == []


def test_a_small_quota_has_the_kinds_run_in_turn(start_cloud):
    user = with_azkctl(start_cloud("--no-kubernetes", "--quota", "12"))
    assert "so they run one at a time" in user.run(SMOKE, expect=2).stdout


LONG = ("windows-spot settings", "scale-sets", "hosted", "kamaji", "bastion")
ADMINISTRATORS = "10ca1000-0000-4000-8000-0000000000a0"


@pytest.mark.parametrize("kinds", ["pools", *(pytest.param(kinds, marks=soak_only) for kinds in LONG)])
def test_each_kind_passes_and_leaves_nothing(start_cloud, kinds):
    user = with_azkctl(start_cloud())
    assert user.env["AZKCTL_CLOUD"] == "local"  # So the probes go to its stand-ins for the machines' services.
    if kinds not in ("pools", "windows-spot settings"):
        user.require_sandboxes()
    before = user.everything()

    flags = ["--yes", "--ssh-from", "0.0.0.0/0", "--admin-group", ADMINISTRATORS]
    assert "All passed" in user.run([*SMOKE, *kinds.split(), *flags]).stdout
    assert user.everything() == before and not (user.home / ".kube" / "config").exists()
    log = "".join(path.read_text() for path in user.home.glob("out/*/*/log"))
    assert re.search(r"^debug: .* PUT https://.* -> 201$", log, re.M) and "/api/v1/nodes" in log
    # A token starts so, as does PEM in base64 (but for a signing request, which is public). The last is a join token.
    pem = "LS0tLS1CRUdJT(?!iBDRVJUSUZJQ0FURSBSRVFVRVNU)"
    secrets = (re.escape(user.env["AZURE_CLIENT_SECRET"]), "eyJ", pem, "PRIVATE KEY", r"\b\w{6}\.\w{16}\b")
    assert [found for secret in secrets for found in re.findall(secret, log)] == []


def test_it_cleans_up_after_a_failure(start_cloud):
    user = with_azkctl(start_cloud("--no-kubernetes", "--fault", "allocation"))
    before = user.everything()
    assert "FAILED: `azkctl apply" in user.run([*SMOKE, "pools", "--yes"], expect=1).stdout
    assert user.writes() and user.everything() == before
    (report,) = [path.read_text() for path in user.home.glob("out/*/report.md")]
    assert (report.count("FAILED"), report.count("not reached"), report.count("confirmed")) == (1, 7, 0)


def test_it_says_what_it_could_not_remove_and_builds_no_more(start_cloud):
    refusal = "refuse:method=DELETE,status=403,code=AuthorizationFailed,count=99"
    user = with_azkctl(start_cloud("--no-kubernetes", "--fault", "allocation", "--fault", refusal))
    said = user.run([*SMOKE, "pools", "windows-spot", "--one-at-a-time", "--yes"], expect=1).stdout
    (report,) = [path.read_text() for path in user.home.glob("out/*/report.md")]
    assert all(f"MAY STILL COST MONEY. Run: {BUILD}/azkctl destroy" in text for text in (said, report))
    assert "windows-spot:" not in said and "in the local cloud" in report


def test_it_cleans_up_when_it_is_told_to_stop(start_cloud):
    user = with_azkctl(start_cloud("--no-kubernetes", "--time-scale", "0.005"))
    before = user.everything()
    with subprocess.Popen([*SMOKE, "pools", "--yes"], cwd=user.home, env=user.env, stdout=subprocess.DEVNULL) as smoke:
        eventually(lambda: any("managedClusters" in write["url"] for write in user.writes()))
        smoke.send_signal(signal.SIGTERM)
        eventually(lambda: any(write["method"] == "DELETE" for write in user.writes()))
        smoke.send_signal(signal.SIGINT)  # An impatient second one does not stop the clean-up.
        assert smoke.wait(120) == 1
    assert user.everything() == before
