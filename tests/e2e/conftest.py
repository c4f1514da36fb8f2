"""The built programs as a user runs them, against a local cloud. `./dev test` runs these with only loopback."""

import contextlib
import http.client
import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
import sys
import time
import urllib.parse
import urllib.request
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AZKCTL_BUILD", ROOT / "build"))
SHARED = ROOT.parent / "shared"
IMAGES = os.environ.get("AZKCTL_IMAGES") or Path(
    os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "azkctl/images"
)

soak_only = pytest.mark.skipif(not os.environ.get("AZKCTL_SOAK"), reason="takes minutes: run ./dev soak")


def pytest_sessionstart():
    has_routes = len(Path("/proc/net/route").read_text().splitlines()) > 1
    if has_routes and os.environ.get("HTTPS_PROXY") != "http://127.0.0.1:9":
        pytest.exit("azkctl's default is real Azure: run the tests through ./dev test or tools/isolated.py", 2)


# These take longest. They start first, so that the parallel run does not end by waiting for one of them.
LONGEST = [
    "TestOneControlPlane",
    "TestFlex",
    "TestScenario",
    "test_rehearsal_differential",
    "test_day_two",
    "test_secrets",
    "test_addons",
    "test_losses",
    "test_scenarios",
]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: next((i for i, name in enumerate(LONGEST) if name in item.parent.name), len(LONGEST)))


def skip_outside_ci(reason):
    """CI must have all that the tests need, so there the test fails instead."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """Other people's material, which is no part of the project."""
    if not SHARED.is_dir():
        skip_outside_ci("needs ../shared")
    return SHARED


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return result


def fetch(address, port=80, seconds=1):
    """The words of a web server's answer, or None."""
    connection = http.client.HTTPConnection(address, port, timeout=seconds)
    try:
        connection.request("GET", "/")
        return connection.getresponse().read().decode().split()
    except OSError:
        return None
    finally:
        connection.close()


def is_ready(node):
    return any(each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"])


def expect_golden(name, text):
    """Compares the text with tests/golden/NAME. With AZKCTL_UPDATE_GOLDEN=1 it first writes that file."""
    golden = ROOT / "tests" / "golden" / name
    if os.environ.get("AZKCTL_UPDATE_GOLDEN"):
        golden.write_text(text)
    assert text == golden.read_text()


def answer(user, *arguments, **options):
    """What azkctl prints with `-o json`."""
    return json.loads(user.azkctl(*arguments, "-o", "json", **options).stdout)


class User:
    """Someone with an empty home folder and no login."""

    programs = BUILD

    def __init__(self, home):
        self.home = home
        inherited = ("PATH", "HTTPS_PROXY", "NO_PROXY", "TSAN_OPTIONS")
        self.env = {name: os.environ[name] for name in inherited if name in os.environ}
        self.env |= {"HOME": str(home), "AZKCTL_HOME": str(home / "state")}

    def run(self, command, expect=0, env=None, stdin=""):
        merged = {name: value for name, value in (self.env | (env or {})).items() if value is not None}
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.home,
            env=merged,
            input=stdin,
            text=True,
            capture_output=True,
            timeout=900,
        )
        assert expect is None or done.returncode == expect, f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def azkctl(self, *arguments, **options):
        return self.run([self.programs / "azkctl", *arguments], **options)

    @contextlib.contextmanager
    def start(self, *arguments, **streams):
        """azkctl in the background. It is killed if it outlives the block."""
        streams = streams or {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            [self.programs / "azkctl", *arguments], cwd=self.home, env=self.env, text=True, **streams
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def kubectl(self, *arguments, **options):
        return self.run(["kubectl", *arguments], **options).stdout

    def objects(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "-o", "json"))["items"]

    def changes(self, *arguments, **options):
        plan = json.loads(self.azkctl("plan", "-o", "json", *arguments, **options).stdout)
        return [(change["action"], change["id"].rsplit("/", 1)[1]) for change in plan["changes"]]

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def describe(self, spec="", pools="", name="shop"):
        """Writes cluster.yaml: one small System pool, and these further keys and pools in flow style."""
        system = "{name: system, vmSize: Standard_D4ds_v5, count: 2}"
        self.write(
            "cluster.yaml",
            f"metadata: {{name: {name}}}\nspec: {{location: eastus2, nodePools: [{system}, {pools}], {spec}}}\n",
        )


class CloudUser(User):
    """A user who has started a local cloud and selected it. In a `with` block, it closes at the end."""

    def __init__(self, home, *flags, images=IMAGES, env=None, up=True):
        super().__init__(home)
        self.env |= {"AZKCTL_IMAGES": str(images)} | (env or {})
        self.log = home / "requests.jsonl"
        self.log.touch()
        if up:
            self.restart(*flags)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.close()

    @property
    def subscription(self):
        """Its resource id."""
        return "/subscriptions/" + self.env["AZURE_SUBSCRIPTION_ID"]

    def restart(self, *flags):
        self.azkctl("local", "up", "--log", self.log, *flags)
        self.select()

    def select(self):
        for line in self.azkctl("local", "env").stdout.splitlines():
            if line.startswith("export "):
                name, _, value = shlex.split(line)[1].partition("=")
                self.env[name] = value

    def requests(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def writes(self):
        return [request for request in self.requests() if request["method"] in ("PUT", "PATCH", "DELETE")]

    def forget_requests(self):
        """Empties the log, so that `close` does not check another client's requests against Azure's specs."""
        self.log.write_text("")

    def opener(self):
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.env["AZKCTL_LOCAL_CA"]))
        return urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)

    def token_for(self, audience):
        env = self.env
        form = {"grant_type": "client_credentials", "scope": f"{audience}/.default"}
        form |= {"client_id": env["AZURE_CLIENT_ID"], "client_secret": env["AZURE_CLIENT_SECRET"]}
        login = f"{env['AZKCTL_LOCAL_URL']}/{env['AZURE_TENANT_ID']}/oauth2/v2.0/token"
        with self.opener().open(login, urllib.parse.urlencode(form).encode()) as reply:
            return json.load(reply)["access_token"]

    def arm_token(self):
        return self.token_for(self.env["AZKCTL_LOCAL_URL"])

    def send(self, method, url, body=None):
        """A request without azkctl. Returns the reply, and the URL of its operation if it has one."""
        headers = {"Authorization": f"Bearer {self.arm_token()}", "Content-Type": "application/json"}
        url = url if url.startswith("https:") else self.env["AZKCTL_LOCAL_URL"] + url
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
        with self.opener().open(request, timeout=60) as reply:
            return json.loads(reply.read() or "null"), reply.headers["Azure-AsyncOperation"]

    def wait(self, operation):
        return operation and eventually(lambda: (s := self.send("GET", operation)[0])["status"] != "InProgress" and s)

    def arm(self, path):
        """The items of a list in the subscription."""
        items, link = [], f"{self.subscription}{path}"
        while link:
            page = self.send("GET", link)[0]
            items, link = items + page["value"], page.get("nextLink")
        return items

    def cloud_status(self, **options):
        return json.loads(self.azkctl("local", "status", "-o", "json", **options).stdout)

    def require_sandboxes(self):
        status = self.cloud_status()
        if not status["sandboxes"]:
            skip_outside_ci(status["whyRecords"])

    def inside(self, machine, *command, **options):
        return self.azkctl("local", "exec", machine, "--", *command, **options).stdout

    def services_reached(self, *runner):
        """The names of the local cloud's services for VMs that answer a shell which `runner` starts."""
        wire_server, metadata = self.env["AZKCTL_LOCAL_WIRE_SERVER"], self.env["AZKCTL_LOCAL_METADATA"]
        places = {"dns": f"{wire_server}:53", "identity": metadata}
        places |= {"wire-server": wire_server, "host-plugin": f"{wire_server}:32526"}
        ask = "timeout 2 $(command -v curl || echo wget -O-)"
        script = "".join(f"({ask} http://{place}/ >/dev/null 2>&1 && echo {name}) & " for name, place in places.items())
        return sorted(self.run([*runner, "sh", "-c", script + "wait"]).stdout.split())

    def resources(self):
        return self.arm("/resources?api-version=2024-11-01")

    def everything(self):
        roles = self.arm("/providers/Microsoft.Authorization/roleAssignments?api-version=2022-04-01")
        return [item["id"] for item in self.arm("/resourcegroups?api-version=2024-11-01") + self.resources() + roles]

    def close(self):
        self.azkctl("local", "down")
        for log in self.home.glob("state/local/daemon.log*"):  # Nobody sees the daemon's exit code.
            assert not any(word in log.read_text() for word in ("Sanitizer", "runtime error")), log.read_text()
        if self.requests() and (SHARED.is_dir() or os.environ.get("CI")):
            check_against_azures_specs(self)
        elif self.requests():
            warnings.warn("skipped the check of requests against Azure's specs: it needs ../shared", stacklevel=1)


# The types that the shared specs lack.
UNSPECIFIED = re.compile(
    r"/providers/Microsoft\.(Insights|OperationalInsights|Monitor|KubernetesConfiguration|ContainerRegistry"
    r"|Network/privateDnsZones|Storage)/"
    r"(?!.*/roleAssignments)",
    re.IGNORECASE,
)


def check_against_azures_specs(user):
    """Every request must be valid. Only an update may echo read-only fields, so a create is checked apart."""
    checker = [sys.executable, SHARED / "azure" / "check-arm-body", "--log"]
    requests = [request for request in user.requests() if not UNSPECIFIED.search(request["url"])]
    user.run([*checker, "--allow", "read-only", "-"], stdin="\n".join(map(json.dumps, requests)))
    seen, creates = set(), []
    for request in requests:
        if request["method"] == "PUT" and request["status"] == 201 and request["url"] not in seen:
            creates.append(json.dumps(request))
        seen.add(request["url"])
    if creates:
        user.run([*checker, "-"], stdin="\n".join(creates))


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def start_cloud(tmp_path):
    """Starts a local cloud with these flags. At the end it is stopped, and its log is checked."""
    started = []

    def start(*flags):
        started.append(CloudUser(tmp_path, *flags))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def records(start_cloud):
    """A user of a cloud that only keeps records of Azure's resources, and runs no Kubernetes."""
    return start_cloud("--no-kubernetes")


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with CloudUser(tmp_path_factory.mktemp("cluster")) as user:
        user.describe()
        user.azkctl("apply", "--yes")
        yield user


@pytest.fixture
def cluster(running):
    """A user of the one running cluster that a file's tests share. What a test adds is pruned after it."""
    yield running
    shutil.rmtree(running.home / "extras", ignore_errors=True)
    running.describe("manifests: []")
    running.azkctl("apply", "--yes", "--prune", "--delete-data")
    running.describe()
