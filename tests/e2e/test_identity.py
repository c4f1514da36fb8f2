"""Microsoft Entra ID with a real API server, workload identity, and logins that have fewer rights than an owner."""

import json
import re
import shlex
import uuid

import pytest
from conftest import CloudUser, eventually, soak_only
from test_addons import chart_server

ADMINS = "10ca1000-0000-4000-8000-0000000000a0"
GUEST = "10ca1000-0000-4000-8000-00000000000a"
ROLES = "/providers/Microsoft.Authorization"
WEB = "workloadIdentities: [{name: web, namespace: shop, roles: [{role: Reader, scope: ResourceGroup}]}]"
ENTRA = f"""controlPlane: {{aks: {{entra: {{adminGroups: [{ADMINS}], azureRbac: true, disableLocalAccounts: true}}}}}},
  identity: {{cluster: Create, kubelet: Create}}, {WEB},
  roleAssignments: [{{principal: {GUEST}, principalType: ServicePrincipal, role: Azure Kubernetes Service RBAC Reader,
                     scope: Cluster}}]"""


def login(user, who):
    exports = user.azkctl("local", "env", "--as", who).stdout
    return {"AZURE_CLIENT_ID": re.search(r"AZURE_CLIENT_ID='?([\w-]+)", exports)[1]}


@pytest.fixture(scope="module")
def entra(tmp_path_factory):
    with CloudUser(tmp_path_factory.mktemp("entra")) as user:
        user.describe(ENTRA)
        user.azkctl("apply", "--yes")
        yield user


def test_kubectl_signs_in_through_azkctl_and_the_kubeconfig_holds_no_secret(entra):
    assert entra.changes() == []
    assert ADMINS in entra.kubectl("auth", "whoami")
    assert len(entra.objects("nodes")) == 2
    kubeconfig = (entra.home / ".kube/config").read_text()
    assert not re.search("kubelogin|client-key|token:|" + entra.env["AZURE_CLIENT_SECRET"], kubeconfig)
    assert "leave out --admin" in entra.azkctl("kubeconfig", "--admin", expect=1).stderr


def test_kubernetes_heeds_azures_roles(entra):
    guest, reader = login(entra, "guest"), login(entra, "reader")
    eventually(lambda: entra.run(["kubectl", "get", "pods"], env=guest, expect=None).returncode == 0)
    assert "Forbidden" in entra.run(["kubectl", "get", "secrets"], env=guest, expect=1).stderr
    assert "Forbidden" in entra.run(["kubectl", "get", "pods"], env=reader, expect=1).stderr


def test_a_service_accounts_token_signs_in_as_its_identity_with_its_roles_alone(entra):
    account = json.loads(entra.kubectl("get", "serviceaccount", "web", "-n", "shop", "-o", "json"))

    def as_pod(name):
        token = entra.kubectl("create", "token", name, "-n", "shop", "--audience", "api://AzureADTokenExchange")
        return {
            "AZURE_CLIENT_ID": account["metadata"]["annotations"]["azure.workload.identity/client-id"],
            "AZURE_CLIENT_SECRET": None,
            "AZURE_FEDERATED_TOKEN_FILE": str(entra.write("token", token)),
        }

    assert "name: shop" in entra.azkctl("import", "aks", "shop/shop", env=as_pod("web")).stdout
    assert "AuthorizationFailed" in entra.azkctl("import", "aks", "other/shop", env=as_pod("web"), expect=1).stderr
    assert "AADSTS70021" in entra.azkctl("import", "aks", "shop/shop", env=as_pod("default"), expect=1).stderr


def test_a_reader_plans_and_what_lies_in_kubernetes_is_unknown(entra):
    entra.write("more.yaml", (entra.home / "cluster.yaml").read_text().replace("count: 2", "count: 3"))
    changes = entra.changes("-f", "more.yaml", env=login(entra, "reader"))
    assert changes == [("update", "system"), ("unknown", "shop"), ("unknown", "web")]
    entra.azkctl("check", "--live", env=login(entra, "reader"))


def test_helm_signs_in_too(entra):
    with chart_server(entra) as repository:
        entra.describe(f"{ENTRA}, addons: [{{name: web, repository: '{repository}'}}]")
        entra.azkctl("apply", "--yes")
    entra.describe(ENTRA)
    assert "1.0.0" in entra.kubectl("get", "configmap", "web", "-n", "web", "-o", "json")


def test_the_cluster_comes_back_from_import_and_from_its_terraform(entra):
    entra.write("imported.yaml", entra.azkctl("import", "aks", "shop/shop").stdout)
    assert "arm:" not in (entra.home / "imported.yaml").read_text()
    assert entra.changes("-f", "imported.yaml") == []

    assert "azkctl knows no" not in entra.azkctl("export", "terraform", "--out", "terraform").stderr
    back = entra.azkctl("import", "terraform", "terraform").stdout
    assert all(part in back for part in (ADMINS, GUEST, "namespace: shop", "scope: ResourceGroup", "kubelet: Create"))
    entra.azkctl("check", "-f", entra.write("back.yaml", back))
    entra.azkctl("export", "arm", "--out", "arm")
    assert "oidcIssuerProfile.issuerURL" in (entra.home / "arm/template.json").read_text()


def test_whoever_could_not_get_in_is_told_before_anything_is_made(records):
    records.describe("controlPlane: {aks: {entra: {azureRbac: true}}}")
    told = records.azkctl("apply", "--yes", expect=1).stderr
    assert "[locked-out]" in told and records.writes() == []

    remedy = re.search(r"add (\{.*?\}) to roleAssignments", told, re.DOTALL)[1]
    records.describe(f"controlPlane: {{aks: {{entra: {{azureRbac: true}}}}}}, roleAssignments: [{remedy}]")
    assert "locked-out" not in records.azkctl("check", "--live").stdout


def test_a_contributor_applies_once_someone_has_run_what_it_printed(records):
    contributor = login(records, "contributor")
    records.describe("manageRoles: false, identity: {cluster: Create}, network: {vnet: {}}")
    stopped = records.azkctl("apply", "--yes", "--infra-only", env=contributor, expect=1).stderr
    words = shlex.split(re.search("az role assignment create (.*)", stopped)[1])
    flags = dict(zip(words[::2], words[1::2], strict=True))
    properties = {"principalId": flags["--assignee-object-id"], "principalType": flags["--assignee-principal-type"]}
    properties["roleDefinitionId"] = f"{ROLES}/roleDefinitions/{flags['--role']}"
    url = f"{flags['--scope']}{ROLES}/roleAssignments/{uuid.uuid4()}?api-version=2022-04-01"
    records.send("PUT", url, {"properties": properties})

    assert "warning" not in records.azkctl("apply", "--yes", "--infra-only", env=contributor).stdout
    assert records.changes(env=contributor) == []
    assert all(request["status"] != 403 for request in records.requests())

    records.describe("identity: {cluster: Create}, network: {vnet: {}}, " + WEB)
    assert "manageRoles: false" in records.azkctl("apply", "--yes", "--infra-only", env=contributor, expect=1).stderr


@soak_only
def test_entra_is_turned_on_in_a_running_cluster_and_the_administrator_stays(start_cloud):
    user = start_cloud()
    user.describe()
    user.azkctl("apply", "--yes")
    user.describe(f"controlPlane: {{aks: {{entra: {{adminGroups: [{ADMINS}]}}}}}}")
    user.azkctl("apply", "--yes")
    assert ADMINS in user.kubectl("auth", "whoami")
    assert "shop-admin" in user.azkctl("kubeconfig", "--admin").stdout
    assert "system:masters" in user.kubectl("auth", "whoami")
