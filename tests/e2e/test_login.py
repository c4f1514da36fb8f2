"""Each way to sign in, and where requests may go."""

import http.server
import json
import time

import pytest
from proxy import proxy
from servers import http_server, serving, unsigned_token

NO_SECRET = {"AZURE_CLIENT_SECRET": None}


@pytest.fixture
def user(records):
    records.describe()
    return records


def openssl_certificate(user, name):
    path = user.home / name
    user.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-keyout", path, "-out", path]
    )
    return str(path)


def fake_az(user, script):
    user.write("bin/az", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return NO_SECRET | {"PATH": f"{user.home / 'bin'}:{user.env['PATH']}"}


def test_a_certificate_signs_in(user):
    env = NO_SECRET | {"AZURE_CLIENT_CERTIFICATE_PATH": openssl_certificate(user, "principal.pem")}
    assert user.changes(env=env)


def test_a_workload_identity_signs_in(user):
    claims = {"iss": "https://issuer.invalid", "sub": "system:serviceaccount:ci:azkctl"}
    claims |= {"aud": "api://AzureADTokenExchange", "exp": int(time.time()) + 600}
    assertion = unsigned_token(claims)
    assert user.changes(env=NO_SECRET | {"AZURE_FEDERATED_TOKEN_FILE": str(user.write("token", assertion + "\n"))})


def test_the_azure_cli_gives_the_token_and_the_subscription(user):
    token = json.dumps({"accessToken": user.arm_token(), "expires_on": int(time.time()) + 3000})
    env = fake_az(user, f'echo "$@" >"{user.home}/asked"; echo \'{token}\'') | {"AZURE_SUBSCRIPTION_ID": None}
    assert user.changes(env=env)
    assert f"--scope {user.env['AZKCTL_LOCAL_URL']}/.default" in (user.home / "asked").read_text()

    other = "99999999-9999-4999-8999-999999999999"
    user.write(".azure/azureProfile.json", "\ufeff" + json.dumps({"subscriptions": [{"id": other, "isDefault": True}]}))
    assert other in user.azkctl("plan", env=env, expect=1).stderr


def test_a_managed_identity_is_asked_only_on_request(user):
    token, asked = user.arm_token(), []

    class Identity(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.headers["Metadata"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": token, "expires_in": 3000}).encode())

    with serving(http_server(Identity)) as server:
        env = fake_az(user, "exit 1") | {"AZURE_POD_IDENTITY_AUTHORITY_HOST": f"http://127.0.0.1:{server.server_port}"}
        user.azkctl("plan", env=env, expect=1)
        assert asked == []
        assert user.changes("--login", "managed-identity", env=env)
        assert asked == ["true"]


def test_a_missing_or_wrong_login_is_one_message(user):
    cases = [
        (fake_az(user, "echo \"ERROR: Please run 'az login' to setup account.\" >&2; exit 1"), "az login"),
        (NO_SECRET | {"PATH": ""}, "Azure CLI"),
        ({"AZURE_CLIENT_SECRET": "wrong-secret"}, "AADSTS7000215"),
        ({"AZURE_TENANT_ID": None}, "AZURE_TENANT_ID is not"),
        (NO_SECRET | {"AZURE_CLIENT_CERTIFICATE_PATH": "absent.pem"}, "cannot read absent.pem"),
        (NO_SECRET | {"AZURE_CLIENT_CERTIFICATE_PATH": str(user.write("empty.pem", ""))}, "client certificate"),
        ({"AZKCTL_LOCAL_URL": None}, "azkctl local env"),
    ]
    for env, words in cases:
        message = user.azkctl("apply", "--yes", env=env, expect=1).stderr
        assert message.count("error:") == 1 and words in message and "wrong-secret" not in message
    assert user.requests() == []


def test_an_unknown_certificate_is_never_trusted(user):
    message = user.azkctl("plan", env={"AZKCTL_LOCAL_CA": openssl_certificate(user, "other.pem")}, expect=1).stderr
    assert "cannot verify the connection" in message


def test_a_proxy_is_used_unless_the_host_bypasses_it(user):
    with proxy() as (env, asked):
        user.azkctl("plan", env=env | {"NO_PROXY": "127.0.0.1"})
        assert asked == []
        user.azkctl("plan", env=env)
        assert set(asked) == {user.env["AZKCTL_LOCAL_URL"].removeprefix("https://")}


@pytest.mark.parametrize(
    ("cloud", "login", "manager"),
    [
        (None, "login.microsoftonline.com", "management.azure.com"),
        ("AzureUSGovernment", "login.microsoftonline.us", "management.usgovcloudapi.net"),
        ("azurechinacloud", "login.chinacloudapi.cn", "management.chinacloudapi.cn"),
    ],
)
def test_each_cloud_has_its_own_hosts(user, cloud, login, manager):
    """The proxy notes the name and refuses it."""
    token = json.dumps({"accessToken": "made-up", "expires_on": int(time.time()) + 3000})
    with proxy() as (env, asked):
        env |= {"AZKCTL_CLOUD": cloud}
        user.azkctl("status", env=env, expect=1)
        user.azkctl("status", env=env | fake_az(user, f"echo '{token}'"), expect=1)
    assert set(asked) == {f"{login}:443", f"{manager}:443"}
