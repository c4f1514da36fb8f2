"""Terraform's expressions, as `import terraform` evaluates them, against `terraform console`."""

import base64
import json
import os
import random
import re
from pathlib import Path

from conftest import ROOT
from peers import Terraform, needs_peers

HEAD, _, REST = Path(__file__).with_name("expressions.tf").read_text().partition("  cases = [\n")
CASES = [line.strip().removesuffix(",") for line in REST.splitlines()[:-2]]
GOLDEN = ROOT / "tests" / "golden" / "expressions.json"
CLUSTER = """resource "azurerm_kubernetes_cluster" "c" {
  tags = { for i, answer in local.answers : "case${i}" => "is-${answer}" }
}"""


def write_cases(user, cases):
    """Each answer is base64, which passes unchanged through YAML and the console alike."""
    answers = "".join(f'base64encode(try(jsonencode({case}), "\\"(error)\\"")),\n' for case in cases)
    user.write("cases/cases.tf", f"{HEAD}answers = [\n{answers}]\n}}\n")


def decoded(cases, answers):
    return {case: json.loads(base64.b64decode(answer)) for case, answer in zip(cases, answers, strict=True)}


def ours(user, cases):
    write_cases(user, cases)
    user.write("cases/cluster.tf", CLUSTER)
    text = user.azkctl("import", "terraform", "cases").stdout
    assert not re.findall(r"(?:case\d+|tags): FILL_IN.*", text)
    found = dict(re.findall(r"case(\d+): is-(\S+)", text))
    return decoded(cases, [found[str(number)] for number in range(len(cases))])


def terraforms(user, cases):
    write_cases(user, cases)
    (user.home / "cases" / "cluster.tf").unlink(missing_ok=True)
    printed = Terraform(user, "cases")("console", stdin='join(" ", local.answers)\n')
    return decoded(cases, re.search(r'^"(.*)"$', printed, re.MULTILINE)[1].split())


def test_each_expression_has_the_value_that_terraform_gave(user):
    assert ours(user, CASES) == json.loads(GOLDEN.read_text())


@needs_peers
def test_terraform_still_gives_those_values(user):
    answers = terraforms(user, CASES)
    if os.environ.get("AZKCTL_UPDATE_GOLDEN"):
        rows = ",\n".join(f"  {json.dumps(case)}: {json.dumps(answer)}" for case, answer in answers.items())
        GOLDEN.write_text(f"{{\n{rows}\n}}\n")
    assert answers == json.loads(GOLDEN.read_text())


# A capital stands for an expression: N a number, B a boolean, T text, L a list of text, M a map, R a pattern's part.
GRAMMAR = {
    "N": ["0", "1", "2", "7", "-3", "N + N", "N * N - N", "(N)", "N % 5", "length(L)", "length(T)", "max(N, N)"],
    "B": ["true", "false", "!(B)", "B && B || B", "(N < N)", "(T == T)", "contains(L, T)", 'can(regex("R", T))'],
    "T": [
        '""',
        '"a"',
        '"ab-ba"',
        '" x,y "',
        '"12"',
        '"${T}-${N}"',
        "(B ? T : T)",
        "upper(T)",
        "title(T)",
        "trimspace(T)",
    ]
    + ["substr(T, N, N)", "join(T, L)", "replace(T, T, T)", 'replace(T, "/R/", "<$1>")', 'format("%3s|%02d", T, N)']
    + [
        "lookup(M, T, T)",
        "element(L, N)",
        "coalesce(T, T)",
        "trim(T, T)",
        '"%{for x in L}${x} %{~if B} ! %{endif}%{endfor}"',
    ],
    "L": ['["b", "a", "b"]', "[T, T]", "split(T, T)", "concat(L, L)", "distinct(L)", "sort(L)", "compact(L)", "keys(M)"]
    + [
        '[for x in L : "${x}${T}" if B]',
        "tolist(toset(L))",
        "reverse(L)",
        "values(M)",
        'flatten(regexall("(?:R)", T))',
    ],
    "M": ['{ a = "x" }', "{ (T) = T }", "merge(M, M)", '{ for i, x in L : "${i}${x}" => x }'],
    "R": ["a", "b", ".", "[a-x]", "[^a]", "\\\\w", "RR", "(R|R)", "(?:R)+", "(R)?", "(?:a|b)*?", "^R", "R$", "b{1,2}"],
}


def random_expression(rng, kind, depth):
    forms = GRAMMAR[kind] if depth else [form for form in GRAMMAR[kind] if not re.search("[A-Z]", form)]
    return re.sub("[NBTLMR]", lambda found: random_expression(rng, found[0], depth - 1), rng.choice(forms))


@needs_peers
def test_random_expressions_have_terraforms_values(user):
    seed = int(os.environ.get("AZKCTL_FUZZ_SEED", 1))
    rng = random.Random(seed)
    cases = list(dict.fromkeys(random_expression(rng, rng.choice("NBTTLM"), rng.randint(1, 4)) for _ in range(3000)))
    expected, found = terraforms(user, cases), ours(user, cases)
    assert sum(answer != "(error)" for answer in expected.values()) > len(cases) * 0.8
    # Where Terraform has no value there is no cluster to import, so ours does not matter.
    wrong = {case: (found[case], answer) for case, answer in expected.items() if answer not in ("(error)", found[case])}
    assert not sorted(wrong.items(), key=lambda each: len(each[0]))[:5]
