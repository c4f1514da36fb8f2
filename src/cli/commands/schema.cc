#include "config/schema.h"

#include <nlohmann/json.hpp>

#include "cli/command.h"

namespace azkctl::cli {

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the file's JSON Schema, for editors",
          .examples = R"(azkctl schema > cluster.schema.json
# then, as the first line of cluster.yaml:
# yaml-language-server: $schema=cluster.schema.json)",
          .run = [](Context& context) {
            context.console.result_json(config::json_schema());
            return Exit::Done;
          }};
}

}  // namespace azkctl::cli
