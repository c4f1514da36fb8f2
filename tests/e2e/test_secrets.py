"""Marked values in every place that takes one, through every command and form of output, also when those fail."""

import base64
import json
import os
import random
import shutil
import urllib.parse

import pytest
from test_provisioner import install

THING = "/resourceGroups/shop/providers/Microsoft.Unheard/ofThings/thing?api-version=2024-03-01"
CLUSTER = "/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/shop"

# Values as people have them. Each holds a mark, which no escape changes.
FORMS = ["{}", "p@ss {}&=/+", 'it\'s "{}"\\', "é {} ☂", "first line\n{}", "{}" + "x" * 400, "x" * 190 + "{}"]

FILE = """
metadata: {{name: shop}}
spec:
  location: eastus2
  controlPlane:
    aks:
      arm: {{properties: {{addonProfiles: {{gitops: {{enabled: true, config: {{motto: "${{CLUSTER}}"}}}}}}}}}}
  nodePools:
    - {{name: system, vmSize: Standard_D4ds_v5, count: 1, arm: {{properties: {{messageOfTheDay: "${{POOL}}"}}}}}}
  addons:
    - {{name: app, chart: ./app, values: {{image: "web:{round}", motto: "${{CHART}}", auth: {{password: {chart}}}}}}}
  resources:
    - name: thing
      type: Microsoft.Unheard/ofThings
      apiVersion: 2024-03-01
      body:
        sku: {{name: Size_{round}}}
        properties:
          motto: "a ${{BODY}} z"
          text: "$${{KEPT}}"
          items: [{{name: colour, value: "${{ITEM}}"}}, {{name: DB_PASSWORD, value: {pair}}}]
          storage: "AccountName=a;AccountKey={connection}"
          package: "https://a.invalid/p.zip?sv=1&sig={sas}"
          repository: "https://bot:{url}@git.invalid/r"
          protectedSettings: {{anything: {protected}}}
          pin: {pin}
"""
MANIFESTS = """
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}, data: {{motto: {data}}}}}
---
{{apiVersion: v1, kind: Secret, metadata: {{name: keys}}, stringData: {{motto: {secret}}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  replicas: {round}
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}}}
    spec: {{containers: [{{name: main, image: "web:{round}", args: [{args}], env: [{{name: MOTTO, value: {env}}}]}}]}}
"""
VARIABLES = ["CLUSTER", "POOL", "CHART", "BODY", "ITEM"]
WRITTEN = ["chart", "pair", "connection", "sas", "url", "protected", "data", "secret", "args", "env"]

# It plans nothing, and when told to it fails with all that it was given.
TOFU = """#!/bin/sh
echo "$@" >>"$HOME/command-lines"
[ ! -e "$HOME/fail" ] || { echo "bad value: $TF_VAR_motto, $(cat ./*.tfvars)" >&2; exit 1; }
"""


class Keeper:
    """A user with secrets, who reads all that azkctl prints."""

    def __init__(self, user, seed):
        self.user, self.random, self.marks, self.now = user, random.Random(seed), [], {}
        self.flags = [word for name in VARIABLES for word in ("--var", name)]
        user.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
        user.write(
            "app/templates/a.yaml",
            "{apiVersion: v1, kind: Secret, metadata: {name: app}, data: {all: {{ toJson .Values | b64enc }} }}",
        )
        user.write("extras/provisioner/main.tf", "")
        install(user, "helm", f'#!/bin/sh\necho "$@" >>"$HOME/command-lines"\nexec {shutil.which("helm")} "$@"')
        install(user, "tofu", TOFU)

    def mark(self):
        self.marks.append("Mk" + "".join(self.random.choices("bcdfghjk", k=10)))
        return self.marks[-1]

    def rotate(self, number):
        self.now = {name: self.random.choice(FORMS).format(self.mark()) for name in VARIABLES}
        self.user.env |= self.now | {"TF_VAR_motto": self.mark()}
        self.marks.append(str(self.random.randrange(10**7, 10**8)))
        self.now |= {"pin": int(self.marks[-1])} | {name: self.mark() for name in WRITTEN}
        self.user.write("cluster.yaml", FILE.format(round=number, **self.now))
        self.user.write("extras/kubernetes/all.yaml", MANIFESTS.format(round=number, **self.now))
        self.user.write("extras/provisioner/terraform.tfvars", f'other = "{self.mark()}"\n')

    def check(self, text, where):
        for mark in self.marks:
            shifted = [base64.b64encode(b" " * shift + mark.encode()).decode()[4:-4] for shift in range(3)]
            for spelling in [mark, urllib.parse.quote(mark), *shifted]:
                assert spelling not in text, f"{where} shows {mark}:\n{text}"

    def run(self, *arguments, expect=0, flags=None):
        done = self.user.azkctl(*arguments, *(self.flags if flags is None else flags), expect=expect)
        self.check(done.stdout + done.stderr, arguments)
        return done.stdout + done.stderr

    def in_every_form(self, expect=0):
        said = [self.run("plan", "--debug", "-o", form, expect=expect) for form in ("text", "json", "markdown")]
        return said + [self.run("apply", "--yes", "--debug", "-o", form, expect=expect) for form in ("json", "text")]

    def read(self, path):
        return self.user.send("GET", f"{self.user.subscription}{path}")[0]

    def see_that_all_arrived(self):
        thing = self.read(THING)["properties"]
        assert (thing["motto"], thing["text"], thing["pin"]) == (f"a {self.now['BODY']} z", "${KEPT}", self.now["pin"])
        assert [item["value"] for item in thing["items"]] == [self.now["ITEM"], self.now["pair"]]
        assert all(self.now[name] in json.dumps(thing) for name in ("connection", "sas", "url", "protected"))
        cluster = self.read(CLUSTER + "?api-version=2025-07-01")["properties"]
        assert cluster["addonProfiles"]["gitops"]["config"]["motto"] == self.now["CLUSTER"]
        assert cluster["agentPoolProfiles"][0]["messageOfTheDay"] == self.now["POOL"]
        values = json.loads(
            base64.b64decode(self.user.kubectl("get", "secret", "app", "-n", "app", "-o", "jsonpath={.data.all}"))
        )
        assert (values["motto"], values["auth"]["password"]) == (self.now["CHART"], self.now["chart"])
        objects = self.user.kubectl("get", "configmap/settings", "deployment/web", "-o", "json")
        assert all(self.now[name] in objects for name in ("data", "args", "env"))

    def edit(self, name, old, new):
        text = (self.user.home / name).read_text()
        assert old in text
        self.user.write(name, text.replace(old, new))
        return lambda: self.user.write(name, text)


def offline_commands(keeper):
    for form in ("text", "json", "sarif"):
        keeper.run("check", "-o", form)
    for form in ("text", "json"):
        keeper.run("render", "-o", form)
        keeper.run("fit", "extras/kubernetes", "-o", form, "--html", "out/fit.html", expect=None)
    for tool in ("terraform", "arm"):
        keeper.run("export", tool, "--out", f"out/{tool}", "--force")


def failures(keeper):
    user = keeper.user
    for old, new in [
        ("chart: ./app,", "chart: ./app, verison: 1,"),
        ("values: {", "valeus: {"),
        ("Settings: {", "Settings: {{"),
        ("Settings: {anything: ", "Settings: {anything: *"),
        ("pin: ", "pin: a: "),
    ]:
        undo = keeper.edit("cluster.yaml", old, new)
        for form in ("text", "json", "sarif"):
            keeper.run("check", "-o", form, expect=1)
        keeper.run("plan", "-o", "markdown", expect=1)
        undo()

    undo = keeper.edit("extras/kubernetes/all.yaml", "{name: MOTTO, value", "{name: MOTTO, valueFrom")
    assert "refused" in keeper.in_every_form(expect=1)[0]
    undo()

    user.write("fail", "")
    assert "bad value: (secret)" in keeper.in_every_form(expect=1)[0]
    (user.home / "fail").unlink()

    group = f"{user.subscription}/resourceGroups/shop/providers/Microsoft.Unheard/ofThings"
    undo = keeper.edit("cluster.yaml", "          pin:", f'          link: {{id: "{group}/${{BODY}}"}}\n          pin:')
    schema = user.write("app/values.schema.json", '{"properties": {"motto": {"pattern": "^$"}}}')
    for form in ("text", "json"):
        said = keeper.run("apply", "--yes", "--debug", "-o", form, expect=1)
        assert "which does not exist" in said
    undo()
    for form in ("text", "json"):
        assert "does not match pattern" in keeper.run("apply", "--yes", "--debug", "-o", form, expect=1)
    schema.unlink()


@pytest.mark.parametrize("seed", range(20 if os.environ.get("AZKCTL_SOAK") else 1))
def test_no_secret_is_shown_and_each_arrives(start_cloud, seed):
    user = start_cloud()
    keeper = Keeper(user, seed)
    (user.home / "out").mkdir()
    for number in (1, 2):
        keeper.rotate(number)
        offline_commands(keeper)
        keeper.run("plan", "--out", "out/saved.plan")
        plan = keeper.in_every_form()[0]
        keeper.see_that_all_arrived()
        keeper.run("plan", "--exit-code")
    for needed in ("Size_1 -> Size_2", "values.image: web:1 -> web:2", "image: web:1 -> web:2", "replicas: 1 -> 2"):
        assert needed in plan

    # What others have put there is not known to the run.
    thing = keeper.read(THING)
    thing["properties"] |= {
        "text": keeper.mark(),
        "other": keeper.mark(),
        "items": [{"name": "x", "value": keeper.mark()}],
    }
    user.send("PUT", f"{user.subscription}{THING}", thing)
    user.kubectl("set", "env", "deployment/web", f"MOTTO={keeper.mark()}")
    user.kubectl("patch", "configmap", "settings", "-p", json.dumps({"data": {"motto": keeper.mark()}}))
    keeper.in_every_form()
    keeper.see_that_all_arrived()
    keeper.run("export", "terraform", "--import-blocks", "--out", "out/live")
    failures(keeper)

    before = len(user.writes())
    assert "no --var declares ${BODY}" in keeper.run("apply", "--yes", flags=[], expect=1)
    assert len(user.writes()) == before
    keeper.check(json.dumps([each.get("tags") for each in user.resources()]), "a tag")
    for command in (["status"], ["outputs"], ["kubeconfig"], ["destroy", "--yes", "--delete-data"]):
        keeper.run(*command, "--debug", flags=[])
    for path in [user.home / "command-lines", *user.home.glob("out/**/*")]:
        keeper.check(path.read_text() if path.is_file() else "", path)
    user.forget_requests()  # Azure's specs lack the made-up resource type.


def test_what_render_prints_reads_as_the_files_did(user):
    keeper = Keeper(user, 0)
    keeper.rotate(1)
    keeper.edit("cluster.yaml", "  location:", '  tags: {a: "${TAG}", b: "$${TAG}"}\n  location:')
    flags = [*keeper.flags, "--var", "TAG=${OTHER}"]
    whole = user.azkctl("render", "--show-secrets", *flags).stdout
    assert user.azkctl("render", "--show-secrets", "-f", "-", stdin=whole).stdout == whole

    hidden = user.azkctl("render", "--var", "TAG=${OTHER}")
    assert (
        "a ${BODY} z" in hidden.stdout
        and "properties.pin is a secret, and is printed as ${SECRET_PIN}" in hidden.stderr
    )
    assert user.azkctl("render", "-f", "-", stdin=hidden.stdout).stdout == hidden.stdout


def test_render_hides_a_secret_that_is_written_beside_a_variable(user):
    hidden = ["postgres://app:MkA@db-${ENV}/x", "Server=${ENV};Password=MkB"]
    kept = ["postgres://app:${PW}@db/x", "Server=db;Password=${PW}"]
    values = {"list": hidden + kept, "password": "MkC-${ENV}", "connectionString": kept[1]}
    user.describe(f"addons: [{{name: cert-manager, values: {json.dumps(values)}}}]")
    (cluster,) = json.loads(user.azkctl("render", "-o", "json").stdout)["clusters"]
    assert cluster["spec"]["addons"][0]["values"] == values | {
        "list": ["${SECRET_LIST}", "${SECRET_LIST_2}", *kept],
        "password": "${SECRET_PASSWORD}",
    }
    assert "MkD" not in user.azkctl("render", "--var", "MkD", expect=2).stderr


@pytest.mark.parametrize("command", ["check", "fit", "import terraform"])
@pytest.mark.parametrize("variable", ["--var A=1", "--var=A=1"])
def test_a_variable_without_its_flag_is_not_printed(user, command, variable):
    user.describe("")
    said = user.azkctl(*command.split(), *variable.split(), "TOKEN=MkE-correct-horse", expect=2).stderr
    assert "--var takes one word" in said
    assert "MkE" not in said


def test_a_secret_that_is_an_ordinary_word_garbles_no_plan(records):
    records.describe("addons: [{name: cert-manager, values: {a: '${A}'}}]")
    assert "(secret)" not in records.azkctl("plan", "--var", "A=create", "-o", "json").stdout


def test_an_import_copies_no_secret_and_escapes_placeholders(user):
    cluster = """
      name                = "shop"
      resource_group_name = "shop"
      location            = "eastus2"
      tags                = { owner = var.owner, db_password = "MkTag", note = "$${HOME}" }
      default_node_pool {
        name    = "system"
        vm_size = "Standard_D4ds_v5"
      }
      http_proxy_config { https_proxy = "http://bot:MkUrl@proxy.invalid" }
    """
    entry = """
      type      = "Microsoft.Web/sites@2023-12-01"
      name      = "web"
      parent_id = azurerm_kubernetes_cluster.shop.id
      body      = {
        properties = { pin = 48291300, motto = var.owner, settings = [{ name = "API_TOKEN", value = "MkPair" }] }
      }
    """
    user.write(
        "infra/main.tf",
        f'variable "owner" {{\n  sensitive = true\n  default = "MkDefault"\n}}\n'
        f'resource "azurerm_kubernetes_cluster" "shop" {{{cluster}}}\nresource "azapi_resource" "web" {{{entry}}}\n',
    )
    for form in ("json", "text"):
        done = user.azkctl("import", "terraform", "infra", "-o", form)
        assert "Mk" not in done.stdout + done.stderr and "48291300" not in done.stdout + done.stderr
    assert "API_TOKEN" in done.stdout and "$${HOME}" in done.stdout
