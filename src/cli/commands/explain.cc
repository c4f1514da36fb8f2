#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "report/rules.h"

namespace azkctl::cli {
namespace {

Result<Exit> run_explain(Context& context, const std::string& id) {
  Console& console = context.console;
  if (id.empty() && context.wants_json()) {
    Json all = Json::array();
    for (const rules::Rule& rule : rules::rule_book()) all.push_back(report::rule_json(rule));
    console.result_json({{"rules", all}});
  } else if (id.empty()) {
    console.result(report::rule_list_text(console.result_style()));
  } else if (const rules::Rule* rule = rules::find_rule(id); rule == nullptr) {
    const auto meant = rules::nearest_rule(id);
    return fail(fmt::format("there is no rule '{}'", id),
                meant ? fmt::format("did you mean '{}'?", *meant) : "`azkctl explain` lists the rules", wrong_usage);
  } else if (context.wants_json()) {
    console.result_json(report::rule_json(*rule));
  } else {
    console.result(report::rule_text(*rule, console.result_style()));
  }
  return Exit::Done;
}

}  // namespace

Command explain_command() {
  const auto id = std::make_shared<std::string>();
  return {.name = "explain",
          .summary = "Give a rule's reason and its source, or list the rules",
          .examples = R"(azkctl explain ephemeral-disk-size
azkctl explain)",
          .options = {{"rule", "The rule's id, which a finding shows in square brackets", id.get(), "RULE"}},
          .run = [id](Context& context) { return run_explain(context, *id); }};
}

}  // namespace azkctl::cli
