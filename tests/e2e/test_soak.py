"""How `./dev soak` reports its parts and goes on, in a small project of the test's own."""

import signal
import subprocess
import sys

import pytest
from conftest import ROOT, eventually

SOAK = [sys.executable, ROOT / "tools/soak.py"]
PARTS = """
# The first.
part_good_one() {
  echo good >>ran
  pytest tests/e2e/test_good.py
}

# The second.
part_other() {
  echo other >>ran
  pytest tests/e2e/test_other.py
}
"""


@pytest.fixture
def project(user):
    user.run(["git", "init", "--quiet"])
    user.write(".gitignore", "build\nran\nwaiting\n__pycache__\n.pytest_cache\n")
    user.write("tools/soak_parts.sh", PARTS)
    user.write("tests/e2e/test_shared.py", "TWO = 2\n")
    user.write("tests/e2e/test_good.py", "from test_shared import TWO\ndef test_a(): assert TWO\ndef test_b(): pass\n")
    user.write("tests/e2e/test_other.py", "def test_a(): pass\n")
    return user


def parts_run_by(user, *arguments, expect=0):
    ran = user.write("ran", "")
    user.run([*SOAK, *arguments], expect=expect)
    return sorted(ran.read_text().split())


@pytest.mark.parametrize(
    ("test", "line"),
    [
        ("def test_a(): assert False", "FAILED      0 passed, 1 failed, 0 skipped"),
        ("import pytest\ndef test_a(): pytest.skip('needs root')", "incomplete  0 passed, 0 failed, 1 skipped"),
        ("", "FAILED      0 passed, 0 failed, 0 skipped"),
    ],
)
def test_a_part_that_does_not_pass_stops_no_other_and_runs_again(project, test, line):
    project.write("tests/e2e/test_other.py", test)
    other, good = project.run([*SOAK, "--jobs", "1", "other", "good-one"], expect=1).stdout.splitlines()
    assert line in other and other.endswith("see build/soak/other/log")
    assert "passed      2 passed, 0 failed, 0 skipped" in good
    assert parts_run_by(project, expect=1) == ["other"]


def test_a_pass_holds_until_a_file_changes_on_which_the_part_depends(project):
    assert project.run([*SOAK, "--list"]).stdout.count("not run") == 2
    assert parts_run_by(project) == ["good", "other"]
    project.write("README.md", "No part reads this.")
    assert parts_run_by(project) == []
    project.write("tests/e2e/test_shared.py", "TWO = 1 + 1\n")
    assert parts_run_by(project) == ["good"]
    project.write("src/main.cc", "")
    assert parts_run_by(project) == ["good", "other"]
    assert parts_run_by(project, "--again", "other") == ["other"]


def test_after_an_interruption_it_goes_on_with_the_part_that_was_cut_off(project):
    waits = (
        "import os, time\ndef test_a():\n if not os.path.exists('waiting'):\n  open('waiting', 'w')\n  time.sleep(99)"
    )
    project.write("tests/e2e/test_other.py", waits)
    with subprocess.Popen([*SOAK, "--jobs", "1"], cwd=project.home, env=project.env, stderr=subprocess.PIPE) as soak:
        eventually((project.home / "waiting").exists)
        soak.send_signal(signal.SIGTERM)
        assert soak.wait(30) == 1 and b"the same command goes on" in soak.stderr.read()
    assert parts_run_by(project) == ["other"]
