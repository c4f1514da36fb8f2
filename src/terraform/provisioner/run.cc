#include "terraform/provisioner/run.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::provisioner {
namespace {

// The program writes its state for all to read, and a state holds secrets.
void hide_state(const std::filesystem::path& workspace) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(workspace, error); !error && entry != end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().string().contains(".tfstate") && entry->is_regular_file(ignored))
      fs::permissions(entry->path(), fs::perms::owner_read | fs::perms::owner_write, ignored);
  }
}

Result<process::Output> call_terraform(const TerraformRun& run, std::vector<std::string> arguments) {
  if (run.session.stop.stop_requested()) return core::interrupted();
  Result<process::Output> output =
      process::run({.program = run.program.path,
                    .arguments = std::move(arguments),
                    .folder = run.workspace,
                    .environment = run.program.environment},
                   "", std::chrono::hours(3), run.session.clock, run.session.stop, process::Role::GracefulWorker);
  hide_state(run.workspace);
  return output;
}

// Terraform quotes source lines as "  12: TEXT". A line that it cannot parse may hold a secret that our redactor lacks.
std::string without_source_lines(std::string_view errors) {
  std::vector<std::string> kept;
  for (const std::string_view line : core::split(errors, '\n')) {
    if (!line.contains(':') || !core::parse_integer(core::trim(line.substr(0, line.find(':')))))
      kept.emplace_back(line);
  }
  return core::join(kept, "\n");
}

// Its output as JSON lines, which hold no values.
Result<std::vector<Json>> terraform_lines(const TerraformRun& run, std::vector<std::string> arguments) {
  const std::string verb = arguments[0];
  arguments.append_range(std::array<std::string, 2>{"-input=false", verb == "init" ? "-no-color" : "-json"});
  const process::Output output = TRY(call_terraform(run, std::move(arguments)));
  Error error{.message = fmt::format("`{} {}` failed", run.program.path.filename().string(), verb),
              .excerpt = without_source_lines(output.errors)};
  std::vector<Json> lines;
  for (const std::string_view text : core::split(output.text, '\n')) {
    const Json& line = lines.emplace_back(core::parse_json(text).value_or(Json()));
    if (core::text_at(line, "/diagnostic/severity") != "error") continue;
    const std::string file = core::text_at(line, "/diagnostic/range/filename");
    if (!file.empty())
      error.excerpt +=
          fmt::format("{}/{}:{}: ", provisioner_name, file, core::integer_at(line, "/diagnostic/range/start/line"));
    error.excerpt +=
        fmt::format("{}\n{}\n", core::text_at(line, "/diagnostic/summary"), core::text_at(line, "/diagnostic/detail"));
  }
  if (!output.succeeded) return std::unexpected(std::move(error));
  return lines;
}

}  // namespace

bool TerraformPlan::only_creates() const {
  return std::ranges::all_of(changes, [](const Change& change) { return change.action == "create"; });
}

Result<> TerraformRun::init() const {
  TRY(terraform_lines(*this, {"init"}));
  return {};
}

Result<TerraformPlan> TerraformRun::plan(bool destroys) const {
  TerraformPlan plan;
  for (const Json& line :
       TRY(terraform_lines(*this, {"plan", "-lock=false", destroys ? "-destroy" : "-refresh=true"}))) {
    const std::string kind = core::text_at(line, "/type");
    const std::string action = core::text_at(line, "/change/action");
    if (kind == "refresh_complete" && !core::text_at(line, "/hook/resource/resource").starts_with("data."))
      plan.managed.emplace(core::text_at(line, "/hook/id_value"));
    if (kind != "planned_change" || action == "read") continue;
    plan.changes.push_back(
        {core::text_at(line, "/change/resource/addr"), core::text_at(line, "/change/resource/resource_type"), action});
  }
  return plan;
}

Result<> TerraformRun::apply(bool destroys) const {
  TRY(terraform_lines(*this, {destroys ? "destroy" : "apply", "-auto-approve"}));
  return {};
}

Result<std::string> TerraformRun::output(const std::string& name) const {
  const process::Output printed = TRY(call_terraform(*this, {"output", "-json"}));
  if (!printed.succeeded)
    return fail("the outputs of its state cannot be read: " + without_source_lines(core::trim(printed.errors)));
  return core::text_at(core::parse_json(printed.text).value_or(Json()), core::child_pointer("", name) + "/value");
}

}  // namespace azkctl::provisioner
