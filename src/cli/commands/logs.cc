#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/prepare.h"
#include "planes/plane.h"

namespace azkctl::cli {
namespace {

struct LogsFlags {
  std::string node;
  std::vector<std::string> logs;
};

Result<Exit> run_logs(Context& context, const LogsFlags& flags) {
  const Prepared prepared = TRY(open_one_cluster(context));
  const Target& target = prepared.targets.front();
  Json logs;
  for (const std::string& log : flags.logs.empty() ? std::vector<std::string>{"bootstrap", "kubelet"} : flags.logs) {
    const std::string text =
        TRY(planes::plane_of(target.cluster).read_log(prepared.azure->session(), target, flags.node, log));
    std::vector<std::string> lines;
    for (const std::string_view line : core::split(text, '\n')) lines.push_back(core::printable(line));
    if (!lines.empty() && lines.back().empty()) lines.pop_back();
    logs[log] = lines;
    if (!context.wants_json())
      context.console.result(fmt::format("==> {} <==\n{}\n", log, lines.empty() ? "(empty)" : core::join(lines, "\n")));
  }
  if (context.wants_json()) context.console.result_json({{"node", flags.node}, {"logs", logs}});
  return Exit::Done;
}

}  // namespace

Command logs_command() {
  const auto flags = std::make_shared<LogsFlags>();
  return {.name = "logs",
          .summary = "Show the end of a machine's bootstrap and kubelet logs, with no SSH",
          .examples = R"(azkctl logs shop-control-plane-0
azkctl logs shop-control-plane-0 --log containerd)",
          .reads_file = true,
          .connects = true,
          .options = {{.names = "node",
                       .help = "The name of a node, or of its VM",
                       .target = &flags->node,
                       .value_name = "NODE",
                       .required = true},
                      {.names = "--log",
                       .help = "The log to show; may be repeated [bootstrap and kubelet]",
                       .target = &flags->logs,
                       .choices = {"bootstrap", "kubelet", "containerd", "cloud-init"},
                       .takes_one = true}},
          .run = [flags](Context& context) { return run_logs(context, *flags); }};
}

}  // namespace azkctl::cli
