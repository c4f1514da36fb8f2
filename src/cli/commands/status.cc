#include "ops/status.h"

#include <nlohmann/json.hpp>

#include "cli/catalog_cache.h"
#include "cli/prepare.h"
#include "report/health.h"

namespace azkctl::cli {
namespace {

Result<Exit> run_status(Context& context) {
  const Prepared prepared = TRY(open_clusters(context));
  const catalog::Catalog catalog = open_catalog(context);

  Json results = Json::array();
  std::vector<std::string> texts;
  bool healthy = true;
  for (const Target& target : prepared.targets) {
    const planes::Health health = TRY(ops::examine_health(prepared.azure->session(), target, catalog));
    healthy = healthy && health.problems.empty();
    results.push_back(report::health_json(health));
    texts.push_back(report::health_text(health, context.console.result_style()));
  }
  if (context.wants_json()) {
    context.console.result_json({{"clusters", results}});
  } else {
    context.console.result(core::join(texts, "\n"));
  }
  return healthy ? Exit::Done : Exit::Failed;
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show the cluster's health, pools and nodes",
          .examples = R"(azkctl status
azkctl status -o json)",
          .reads_file = true,
          .connects = true,
          .run = run_status};
}

}  // namespace azkctl::cli
