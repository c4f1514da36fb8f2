# Each line of `cases` is an expression. tests/golden/expressions.json has what `terraform console` makes of it.
variable "pools" {
  type = map(object({ size = string, count = optional(number, 2), zones = optional(set(string)), os = optional(object({ sku = optional(string, "Ubuntu") }), {}) }))
  default = {
    b = { size = 4, count = "7", zones = [3, 1, 3], extra = true }
    a = { size = "small" }
  }
}

variable "pair" {
  type    = tuple([string, bool])
  default = [1, "true"]
}

locals {
  names = ["web", "db", "cache"]
  rows  = [{ n = "a", v = [1, 2] }, { n = "b", v = [3] }, { n = "a", v = [] }]

  plain = <<EOT
  two spaces ${local.names[0]}
\n stays, and $${so} does %%{this}
EOT
  flush = <<-EOT
      deep
    ${local.names[1]} first

    last
    EOT
  loop  = <<-EOT
    %{for i, name in local.names~}
    ${i}: ${name}%{if i < 2},%{else}.%{endif}
    %{endfor~}
  EOT
  spread = {
    // Keys of each kind, /* comments */ and line breaks.
    bare = 1, "quo ted" : 2
    (local.names[0]) = 3 # three
    "${local.names[1]}-x" = [
      4, /* five */
    ]
    sum = (1 +
    2)
  }

  cases = [
    local.plain,
    local.flush,
    local.loop,
    local.spread,
    var.pools,
    var.pair,
    1 + 2 * 3 - 4 / 2 % 3,
    10 - 2 - 3,
    -2 * -(3 + 1),
    7 / 2,
    -7 % 3,
    1e3 + 2.5E-1,
    "5" + 1,
    !true || 1 < 2 && 2 >= 2 == true,
    1 == "1",
    [1, { a = null }] == [1, { a = null }],
    null != "",
    true ? 1 : "a",
    false ? local.names[9] : "safe",
    1 > 2 ? "a" : 2 > 1 ? "b" : "c",
    "\t\"\\\u00e9\U0001F600",
    "${1 + 1}",
    "n${1.50}${true}",
    "a ${~"b"~} c",
    "${"in ${"side"}"}",
    "$$ $${a} 100% $",
    "%{for k, v in { b = 1, a = 2 } }${k}=${v};%{endfor}",
    local.rows[*].n,
    local.rows.*.v[0],
    local.rows[*].v[0],
    local.rows.0.v.1,
    "lone"[*],
    null[*],
    local.names["1"],
    local.spread["quo ted"],
    [for i, name in local.names : "${i}${upper(name)}" if name != "db"],
    { for row in local.rows : row.n => row.v... },
    { for row in local.rows : row.n => 1 },
    [for k, v in toset(["b", "a"]) : k == v ? k : "no"],
    [for row in local.rows : [for v in row.v : v * 2]],
    try(local.spread.none, local.names[5], "third"),
    [can(local.spread.bare), can(tonumber("x"))],
    [abs(-1.5), ceil(1.2), floor(-1.2), signum(-9), pow(2, 10), log(8, 2), min(3, 1), max([4, 9]...)],
    [parseint("ff", 16), parseint("-101", 2), tonumber("1.50"), tobool("false"), tostring(12), tostring(null)],
    cidrsubnet("10.1.2.3/16", 8, 255),
    cidrsubnet("10.0.0.0/30", 3, 0),
    cidrsubnets("10.0.0.0/16", 4, 8, 2, 8),
    [cidrhost("10.0.0.0/16", 10), cidrhost("10.0.0.0/24", -2), cidrnetmask("10.0.0.0/12")],
    [lower("AbC"), upper("aBc"), title("a b-c d_e"), strrev("héj"), length("héj")],
    [trim("?!a?!", "!?"), trimspace(" a\n"), trimprefix("aab", "a"), trimsuffix("abb", "b"), chomp("a\r\n\n")],
    [startswith("abc", "ab"), endswith("abc", "b"), strcontains("abc", "bc")],
    [substr("héllo", 1, 3), substr("hello", -3, -1), substr("hello", 3, 9), substr("ab", 5, 1)],
    [indent(2, "a\nb"), basename("a/b/"), basename("/x/y.tf")],
    [join("-", ["a", 1], ["b"]), join(",", [])],
    join(",", ["a", null]),
    [split(",", "a,,b"), split(",", ""), split("", "ab")],
    [replace("a.b.c", ".", "-"), replace("ab", "", "-"), replace("a/b", "/", "")],
    [replace("aks-Prod_01", "/[^a-z0-9]/", ""), replace("ab cd", "/(\\w)(?P<x>\\w)/", "$${x}$1$$"), replace("abc", "/x*/", "-")],
    [regex("a|ab", "ab"), regex("(\\d+)\\.(\\d+)(z)?", "v1.34"), regex("(?P<a>.+?)-(?P<b>.*)", "x-y-z")],
    [regexall("[[:alpha:]]{2,3}", "abcde1fg"), regexall("(?i)^A\\b", "a b"), regexall("\\s", "ab"), regexall("[^,]+", "é,ü")],
    regex("^b", "ab"),
    [regex("(?<n>a+)", "baa"), regex("[(?<]+", "P(?<"), regex("\\(?<", "(<"), regexall("\\pL", "é1"), regexall("", "é")],
    length(replace(join("\n", [for i in range(1000) : "some words on line ${i} of a text"]), "/\\s+/", " ")),
    format("%s-%03d-%5.2f|%-4s|%x|%t|%q|%%|%v", "a", 7, 3.14159, "l", 255, true, "q\"", 1.5),
    [format("%[2]s%[1]s", "a", "b"), format("%v", { a = [1] }), format("%.2s", "abc"), format("%d", "12")],
    format("%d", 1.5),
    format("%s"),
    formatlist("%s:%s", local.names, "x"),
    [jsonencode({ b = "<&>", a = [1.5, null] }), jsondecode("{\"a\": [true, 1e2]}")],
    yamldecode("a: [1, two]\nb: {c: true}"),
    [base64encode("é"), base64decode("YWI="), sha256("a")],
    [length([]), length({ a = 1 }), concat(["a"], [], ["b"]), flatten([[1, [2]], [], 3])],
    merge({ a = 1, b = 1 }, null, { b = null }, [{ c = 3 }]...),
    [lookup({ a = 1 }, "a", 2), lookup({ a = 1 }, "b", 2), lookup({ a = 1 }, "b", null)],
    lookup({ a = 1 }, "b"),
    [element(local.names, 4), element(local.names, -1), index(local.names, "db"), contains(local.names, "x")],
    [coalesce("", null, "a"), coalesce(null, 0), coalesce(1, "a"), coalescelist([], [1]), compact(["a", "", null, 1])],
    coalesce("", null),
    [distinct(["b", "a", "b"]), sort(["10", 9, "a", "B"]), reverse([1, 2]), slice(local.names, 1, 3)],
    slice(local.names, 2, 4),
    [keys({ b = 1, a = 2 }), values({ b = 1, a = 2 }), zipmap(["a", "b"], [1, 2]), transpose({ a = ["x", "y"], b = ["x"] })],
    [range(3), range(1, 7, 2), range(2, 0), chunklist([1, 2, 3], 2), sum([1, "2.5"])],
    range(2000),
    [one([]), one(["a"]), alltrue([]), alltrue([true, "false"]), anytrue([false, true])],
    one([1, 2]),
    [tolist(["a", 1]), toset([10, 9, 9]), toset(["b", 1]), tomap({ a = 1, b = "x" })],
    [setunion(["b"], ["a", "b"]), setintersection(["a", "b"], ["b", "c"]), setsubtract(["a", "b"], ["a"])],
    setproduct(["b", "a"], [1, 2]),
    nonsensitive(sensitive("told")),
    upper("a", "b"),
    md5("a"),
    sha1("a"),
    sha512(""),
    base64sha256("a"),
    urlencode("a b/é~*"),
    [dirname("a/b/"), dirname("a"), dirname("/a"), dirname("a//b/c")],
    matchkeys(["a", "b"], ["x", "y"], ["y"]),
    cidrsubnet("fd00:10::/48", 16, 10),
    cidrsubnets("fd00:10::/48", 16, 8, 16),
    [cidrhost("fd00::/64", 5), cidrhost("fd00::/120", -1)],
    core::upper("a"),
    [for data in [{ a = { b = 1 } }] : data.a.b],
    [for resource in [{ id = 2 }] : resource.id],
    [join("-", [1]), join("-", [], ["a"], ["b"])],
    [terraform.workspace, path.root],
  ]
}
