#include "ops/outputs.h"

#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "cli/prepare.h"

namespace azkctl::cli {
namespace {

// YAML, with the name first and without what is empty.
std::string outputs_text(const Json& outputs) {
  yaml::Node tree = yaml::from_json(outputs);
  std::erase_if(tree.entries, [&](const yaml::Entry& entry) { return outputs[entry.key].empty(); });
  std::ranges::stable_partition(tree.entries, [](const yaml::Entry& entry) { return entry.key == "name"; });
  return yaml::emit(tree);
}

Result<Exit> run_outputs(Context& context) {
  const Prepared prepared = TRY(open_clusters(context));
  Json results = Json::array();
  std::vector<std::string> texts;
  for (const Target& target : prepared.targets) {
    results.push_back(TRY(ops::read_outputs(prepared.azure->session(), target)));
    texts.push_back(outputs_text(results.back()));
  }
  if (context.wants_json()) {
    context.console.result_json({{"clusters", results}});
  } else {
    context.console.result(core::join(texts, "---\n"));
  }
  return Exit::Done;
}

}  // namespace

Command outputs_command() {
  return {.name = "outputs",
          .summary = "Show the cluster's OIDC issuer, client ids and egress addresses. Only reads",
          .examples = R"(azkctl outputs
azkctl outputs -o json | jq -r '.clusters[0].egressAddresses[]')",
          .reads_file = true,
          .connects = true,
          .run = run_outputs};
}

}  // namespace azkctl::cli
