// Writes the manual's reference pages from the tables that the program itself goes by.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/arm_keys.h"
#include "config/schema.h"
#include "engine/diff.h"
#include "rules/rule_book.h"
#include "tests/support/files.h"

namespace azkctl::rules {
namespace {

constexpr std::string_view generated = "<!-- Generated: AZKCTL_UPDATE_GOLDEN=1 ./dev test rewrites this page. -->\n";

constexpr std::string_view file_preface = R"(# The file

Every key of `cluster.yaml`. Only the keys in bold are required, and only where their parent is written. An unknown key is
an error. Words from a fixed list, VM sizes and regions ignore letter case. A value is typed by its key, so `1.30` stays a
version. A file may hold several clusters, separated by `---`, and its paths are relative to it. A default is what a new
cluster gets; it never changes a running cluster. `azkctl schema` prints the same for editors.
)";

constexpr std::string_view rules_preface = R"(# The rules

Everything that [`check`](../tasks/check.md), [`review`](../tasks/review.md) and [`fit`](../tasks/fit.md) can report. `azkctl explain RULE` prints one entry. An error stops
`plan` and `apply`, a warning does not, and a note says that something was not checked. To silence a rule for one cluster, list its id
under `spec.waive`. Only the rules for reading a file, and the errors under "Workloads", cannot be waived. The rules under
"Workloads" belong to `fit`. Those under "Your subscription" and "Existing networks" need `--live`, and `apply` runs them
before its first write. A rule without a source is azkctl's own, or follows from how
networks and Kubernetes work.
)";

std::string form_of(const config::Shape& shape) {
  if (!shape.choices.empty()) return fmt::format("`{}`", fmt::join(shape.choices, "`, `"));
  if (shape.element) return fmt::format("{}, each {}", shape.noun, form_of(*shape.element));
  if (shape.most && *shape.most != 1'000'000 && *shape.most != std::numeric_limits<int>::max())
    return fmt::format("{} to {}", *shape.least, *shape.most);
  return shape.least ? fmt::format("{} or more", *shape.least) : shape.noun;
}

std::string sections_of(const config::Shape& shape, const std::string& path) {
  if (shape.element) return sections_of(*shape.element, path + "[]");
  if (shape.fields.empty()) return {};
  std::string own = fmt::format("\n## {}\n\n| Key | Value | Meaning |\n|---|---|---|\n",
                                path.empty() ? "The top level" : "`" + path + "`");
  std::string inner;
  for (const config::Key& field : shape.fields) {
    own += fmt::format("| {0}`{1}`{0} | {2} | {3} |\n", field.about.required ? "**" : "", field.key,
                       form_of(*field.shape), config::describe(field.about));
    inner += sections_of(*field.shape, path.empty() ? field.key : path + "." + field.key);
  }
  return own + inner;
}

TEST(Manual, HasTheCurrentFileFormat) {
  support::expect_golden("docs/reference/file.md",
                         fmt::format("{}{}{}", generated, file_preface, sections_of(config::cluster_shape(), "")));
}

TEST(Manual, HasTheCurrentNamesOfAzureAndTerraform) {
  std::string page = fmt::format(
      "{}# Azure's and Terraform's names\n\nThe key for each field of an AKS cluster and pool, and for each argument "
      "of the azurerm provider. "
      "For a mapping, these are\nthe switch that turns it on. What is not here goes into "
      "[`arm:`](../tasks/aks-features.md#set-a-field-that-has-no-key).\n",
      generated);
  for (const auto& [body, noun] : {std::pair{config::ArmBody::Cluster, "cluster"}, {config::ArmBody::Pool, "pool"}}) {
    page += fmt::format("\n## A {}\n\n| Key | Azure's field | azurerm's argument |\n|---|---|---|\n", noun);
    for (const config::ArmKey& key : config::arm_keys(body)) {
      const std::string_view argument = core::split(key.key->about.arm.azurerm, ' ')[0];
      page += fmt::format("| `{}` | `{}` | {} |\n", key.path_from("").substr(1), engine::dotted(key.pointer),
                          argument.empty() ? "none" : fmt::format("`{}`", argument));
    }
  }
  support::expect_golden("docs/reference/azure-names.md", page);
}

TEST(Manual, HasTheCurrentRules) {
  constexpr auto severities = config::words("error", "warning", "note");
  std::string page = fmt::format("{}{}", generated, rules_preface);
  std::string_view topic;
  for (const Rule& rule : rule_book()) {
    EXPECT_EQ(severity_of(rule.id), rule.severity) << rule.id;
    if (std::exchange(topic, rule.topic) != rule.topic)
      page += fmt::format("\n## {}\n\n| Rule | Severity | What it asks |\n|---|---|---|\n", topic);
    page += fmt::format("| `{}` | {} | {}{}{} |\n", rule.id, severities.at(std::to_underlying(rule.severity)),
                        rule.summary, rule.detail.empty() ? "" : " " + rule.detail,
                        rule.source.empty() ? "" : fmt::format(" [Source]({})", rule.source));
  }
  support::expect_golden("docs/reference/rules.md", page);
}

}  // namespace
}  // namespace azkctl::rules
