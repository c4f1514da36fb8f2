"""Signing in as a CI job, against a stand-in for the provider on loopback."""

import http.server
import json
import re
import shutil
import time
import urllib.parse

import pytest
from conftest import BUILD, ROOT
from servers import serving, unsigned_token
from test_identity import login
from test_provisioner import install

JOB_TOKEN = "token-of-this-job"


class Provider(http.server.HTTPServer):
    """Gives assertions as GitHub Actions and Azure Pipelines do."""

    def __init__(self, lifetime):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lifetime = lifetime
        self.issued = []  # Each assertion's expiry time and text.
        self.fails_once_after = set()  # With so many issued, one request gets a 503.

    def issue(self, audience):
        claims = {"iss": "https://ci.invalid", "sub": "the job", "aud": audience, "jti": len(self.issued)}
        claims["exp"] = int(time.time()) + self.lifetime
        text = unsigned_token(claims)
        self.issued.append((claims["exp"], text))
        return text

    def env(self, system):
        url = f"http://127.0.0.1:{self.server_port}"
        own = {
            "github": {
                "ACTIONS_ID_TOKEN_REQUEST_URL": url + "/github?run=7",
                "ACTIONS_ID_TOKEN_REQUEST_TOKEN": JOB_TOKEN,
            },
            "pipelines": {
                "SYSTEM_OIDCREQUESTURI": url + "/pipelines",
                "SYSTEM_ACCESSTOKEN": JOB_TOKEN,
                "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID": "the connection",
            },
        }
        return own[system] | {"AZURE_CLIENT_SECRET": None}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        self.answer(url.path == "/github" and query["run"] == "7", "value", query.get("audience", "the repository"))

    def do_POST(self):
        is_known = self.path == "/pipelines?api-version=7.1&serviceConnectionId=the%20connection"
        self.answer(is_known and self.headers["Content-Length"] == "0", "oidcToken", "api://AzureADTokenExchange")

    def answer(self, is_known, key, audience):
        if self.headers["Authorization"] != f"Bearer {JOB_TOKEN}" or not is_known:
            status, body = 401, {"message": "not this job's"}
        elif len(self.server.issued) in self.server.fails_once_after:
            self.server.fails_once_after.remove(len(self.server.issued))
            status, body = 503, {}
        else:
            status, body = 200, {key: self.server.issue(audience)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def provider(lifetime=300):
    return serving(Provider(lifetime))


@pytest.mark.parametrize("system", ["github", "pipelines"])
def test_an_apply_outlasts_its_first_assertion(start_cloud, system):
    user = start_cloud("--no-kubernetes", "--time-scale", "0.02", "--fault", "token:lifetime=3")
    user.describe()
    with provider(lifetime=4) as ci:
        ci.fails_once_after = {0, 2}
        done = user.azkctl("apply", "--yes", "--infra-only", "--debug", env=ci.env(system))
    (first_end, first), (last_end, last) = ci.issued[0], ci.issued[-1]
    assert last_end - ci.lifetime >= first_end, "the last was fetched when the first had expired"
    assert not any(secret in done.stdout + done.stderr for secret in (JOB_TOKEN, first, last))
    assert user.changes() == []

    kept = {"AZURE_CLIENT_SECRET": None, "AZURE_FEDERATED_TOKEN_FILE": str(user.write("assertion", first))}
    assert "AADSTS700024" in user.azkctl("plan", env=kept, expect=1).stderr


def test_a_job_that_is_set_up_wrongly_hears_what_it_lacks(records):
    records.describe()
    with provider() as ci:
        github, pipelines = ci.env("github"), ci.env("pipelines")
        for env, words in [
            ({}, "id-token: write"),
            (github | {"ACTIONS_ID_TOKEN_REQUEST_TOKEN": "another"}, "HTTP 401: not this job's"),
            (github | {"ACTIONS_ID_TOKEN_REQUEST_TOKEN": "a\r\nHost: b"}, "holds a line break"),
            (github | {"ACTIONS_ID_TOKEN_REQUEST_URL": "http://ci.invalid/"}, "must be an https URL"),
            (github | {"AZURE_CLIENT_ID": None}, "needs AZURE_CLIENT_ID"),
            (pipelines | {"SYSTEM_ACCESSTOKEN": None}, "$(System.AccessToken)"),
            (pipelines | {"AZURESUBSCRIPTION_SERVICE_CONNECTION_ID": None}, "needs AZURE_SERVICE_CONNECTION_ID"),
        ]:
            message = records.azkctl("plan", "--login", "pipeline", env=env, expect=1).stderr
            assert message.count("error:") == 1 and words in message
        assert ci.issued == [] and records.requests() == []

        for name in ("CLIENT_ID", "TENANT_ID"):
            pipelines |= {f"AZURE_{name}": None, f"AZURESUBSCRIPTION_{name}": records.env[f"AZURE_{name}"]}
        assert records.changes(env=pipelines)
        assert json.loads(records.azkctl("token", env=github).stdout)["status"]["token"]


def test_the_manuals_workflow_plans_and_applies(records):
    user = records
    shutil.copytree(ROOT / "examples/environments", user.home / "clusters")
    workflow = (ROOT / "docs/tasks/ci.md").read_text().split("```yaml")[1].split("```")[0]
    steps = re.findall(r"run: (azkctl .*)", workflow)
    assert [step.split()[1] for step in steps] == ["plan", "apply", "outputs"]
    steps[0] += " --infra-only"  # The saved plan passes it on.
    with provider() as ci:
        env = ci.env("github") | {"AZKCTL_LOGIN": "pipeline", "STAGE": "dev", "PATH": f"{BUILD}:{user.env['PATH']}"}
        for step in steps:
            user.run(["bash", "-ec", step], env=env | login(user, "reader" if " plan " in step else "contributor"))
    assert (user.home / "plan.md").read_text().startswith("### `shop-dev`: 4 to create\n")
    assert json.loads((user.home / "outputs.json").read_text())["clusters"][0]["egressAddresses"]


def test_terraform_gets_the_jobs_identity_and_its_files_are_part_of_a_saved_plan(records):
    install(records, "tofu", '#!/bin/sh\nenv >"$HOME/seen"\n')
    records.describe()
    records.write("extras/provisioner/main.tf", 'module "m" { source = "./m" }\n')
    records.write("extras/provisioner/m/main.tf", "")
    with provider() as ci:
        records.azkctl("plan", "--out", "saved.plan", env=ci.env("pipelines"))
    seen = set((records.home / "seen").read_text().splitlines())
    assert {"ARM_USE_OIDC=true", f"ARM_CLIENT_ID={records.env['AZURE_CLIENT_ID']}"} <= seen
    assert {f"SYSTEM_ACCESSTOKEN={JOB_TOKEN}", "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=the connection"} <= seen

    records.write("extras/provisioner/m/main.tf", 'resource "x" "y" {}\n')
    assert "the file has changed" in records.azkctl("apply", "--yes", "--plan", "saved.plan", expect=1).stderr
