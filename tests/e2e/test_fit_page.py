"""The page of `fit --html`, in a real browser."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import skip_outside_ci
from test_fit import deployment

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        skip_outside_ci("needs chromium on PATH")
    return [found, "--headless", *QUIET, *(["--no-sandbox"] if os.geteuid() == 0 else [])]


def look_at(user, browser, expect=0):
    user.azkctl("fit", "work.yaml", "--html", "fit.html", expect=expect)
    probe = Path(__file__).with_name("fit_page_probe.js").read_text()
    page = user.write("probed.html", f"{(user.home / 'fit.html').read_text()}<script>{probe}</script>")
    flags = [f"--user-data-dir={user.home / 'profile'}", "--window-size=1400,1000", "--dump-dom"]
    body = re.search(r'<body[^>]* data-seen="([^"]*)"', user.run([*browser, *flags, page.as_uri()]).stdout)
    assert body, "the page was not drawn"
    seen = json.loads(html.unescape(body[1]))
    assert not seen["overflows"]
    assert seen["foreign"] == 0
    return seen


def test_it_draws_pools_zones_nodes_and_pods_and_shows_names_as_text(user, browser):
    markup = "</script><img src=x><!--"
    user.describe(pools="{name: work, vmSize: Standard_DS2_v2, zones: [1, 2], autoscale: {min: 1, max: 3}}")
    user.write("work.yaml", deployment("web", 3, cpu=1) + "---\n" + deployment(json.dumps(markup), cpu=2))
    seen = look_at(user, browser, expect=1)

    assert re.search(r"3\s+pods placed\s+1\s+pending\s+5\s+nodes, 2 from the autoscaler\s+\$\d", seen["summary"])
    assert f"Deployment default/{markup}: 1 of 1 pod" in seen["pending"]
    assert "Standard_D4s_v5 fits" in seen["pending"]
    assert seen["pools"][1].startswith("work Standard_DS2_v2 · 1 → 3 nodes · $")
    assert seen["zones"] == ["No zone 2 nodes", "Zone 1 2 nodes", "Zone 2 1 node"]
    assert [seen[key] for key in ("nodes", "added", "dots", "lit", "found")] == [5, 2, 3, 3, 1]
    assert "aks-work-00000000-vmss000001" in seen["detail"]
    assert "default/web" in seen["detail"]


def test_it_stays_readable_at_5000_nodes(user, browser):
    counts = {"work": 998, "a": 1000, "b": 1000, "c": 1000, "d": 1000}
    size = "vmSize: Standard_D4ds_v5, zones: [1, 2, 3]"
    user.describe(pools=", ".join(f"{{name: {name}, {size}, count: {count}}}" for name, count in counts.items()))
    user.write("work.yaml", "---\n".join(deployment(f"app-{number}", 20) for number in range(200)))
    seen = look_at(user, browser)

    assert (seen["nodes"], seen["lit"]) == (5000, 20)
    assert seen["smallest"] >= 10
    assert seen["screens"] < 3
    assert "aks-d-00000000-vmss" in seen["detail"]
