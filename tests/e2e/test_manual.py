"""The manual's commands work, and print what it says.

A page's `console` blocks are one shell session, beside a copy of examples/. Each command must succeed, unless it ends
in `# exits N`, and must print the lines below it in that order. There, `...` stands for any text. The `azkctl` commands
of other code, which have no such setting, must at least be ones that azkctl takes.
"""

import functools
import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, IMAGES, ROOT, skip_outside_ci, soak_only

PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
END = "-- the command ended with"


def name_of(page):
    return str(page.relative_to(ROOT))


def session_of(page):
    """Each command, with the lines below it."""
    text = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.S | re.M))
    return [(lines[0], lines[1:]) for lines in map(str.splitlines, re.split(r"^\$ ", text, flags=re.M)[1:])]


def boots_machines(page):
    return any(command.startswith("azkctl local image") for command, _ in session_of(page))


def first_missing(shown, printed):
    rest = iter(line.rstrip() for line in printed.splitlines())
    for line in shown:
        pattern = re.compile(".*".join(map(re.escape, line.split("..."))))
        if line.strip() not in ("", "...") and not any(map(pattern.fullmatch, rest)):
            return line
    return None


def test_output_that_differs_is_noticed():
    assert first_missing(["a ... c", "...", "d"], "a b c\nx\nd\n") is None
    assert first_missing(["d", "a b c"], "a b c\nd\n") == "a b c"
    assert first_missing(["a"], "a b\n") == "a"


@pytest.mark.parametrize(
    "page", [pytest.param(p, id=name_of(p), marks=[soak_only] * boots_machines(p)) for p in PAGES if session_of(p)]
)
def test_a_pages_session_goes_as_shown(user, page):
    if boots_machines(page) and os.geteuid() != 0:
        skip_outside_ci("sandboxes need root")
    if "extras/provisioner" in "".join(command for command, _ in session_of(page)):
        user.env["AZKCTL_TERRAFORM"] = os.environ.get("AZKCTL_TOFU") or skip_outside_ci(
            "needs OpenTofu: run ./dev test"
        )
    shutil.copytree(ROOT / "examples", user.home / "examples")
    session = session_of(page)
    script = "exec 2>&1\n" + "".join(f'{command}\necho "{END} $?"\n' for command, _ in session)
    try:
        env = {"PATH": f"{BUILD}:{user.env['PATH']}", "AZKCTL_IMAGES": str(IMAGES)}
        parts = re.split(rf"{END} (\d+)\n", user.run(["bash", "-c", script], env=env).stdout)
    finally:
        user.azkctl("local", "down")
    for (command, shown), printed, status in zip(session, parts[:-1:2], parts[1::2], strict=True):
        assert status == (re.findall(r"# exits (\d+)", command) or ["0"])[0], f"{command}\n{printed}"
        assert first_missing(shown, printed) is None, f"{command}\n{printed}"


@functools.cache
def help_of(*words):
    return subprocess.run([BUILD / "azkctl", *words, "--help"], capture_output=True, text=True, check=True).stdout


def unknown_in(command):
    words, path = command.split(), ()
    while words and re.search("COMMANDS:", help_of(*path), re.I) and re.fullmatch("[a-z]+", words[0]):
        if not re.search(rf"^  {words[0]} ", help_of(*path), re.M):
            return [words[0]]
        path += (words.pop(0),)
    flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words).split(" -- ")[0])
    return [flag for flag in flags if not re.search(rf"(?<![\w-]){flag}(?![\w-])", help_of(*path))]


def test_every_command_and_flag_exists():
    assert unknown_in("aply") == ["aply"] and unknown_in("local up --log x --yes") == ["--yes"]
    for page in PAGES:
        for command in re.findall(r"(?:^|`|\$ |\$\(|\| |run: )azkctl ([^`|#)\n>\\&;]*)", code_in(page), re.M):
            assert unknown_in(command) == [], f"{name_of(page)}: azkctl {command}"


def code_in(page):
    return "\n".join(re.findall(r"^```(?:sh|console|yaml)\n.*?^```|`[^`\n]+`", page.read_text(), re.S | re.M))


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{name_of(page)}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{name_of(page)}: {path}#{anchor}"


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {(index.parent / path).resolve() for path in re.findall(r"\]\(([^)#]+\.md)", index.read_text())}
    assert set(PAGES) - listed == {ROOT / "README.md", index}


def test_every_task_has_commands_that_a_test_runs():
    without_session = [page.name for page in (ROOT / "docs/tasks").glob("*.md") if not session_of(page)]
    assert without_session == ["other-clients.md"]  # test_other_clients.py runs those.
