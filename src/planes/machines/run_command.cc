// Running a script on a machine through Azure's agent, so that no SSH is needed.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "clients/arm/api.h"
#include "planes/machines/groups.h"

namespace azkctl::planes {
namespace {

constexpr auto script_timeout = std::chrono::minutes(30);
constexpr std::size_t most_at_once = 50;

// On Linux, named parameters become environment variables:
// learn.microsoft.com/azure/virtual-machines/linux/run-command-managed.
Json command_body(const Machine& machine, const bootstrap::Script& script) {
  // A command that is sent again unchanged is not run again.
  Json settings = Json::array({{{"name", "RUN"}, {"value", pki::random_uuid()}}});
  for (const auto& [name, value] : script.settings) settings.push_back({{"name", name}, {"value", value}});
  Json secrets = Json::array();
  for (const auto& [name, value] : script.secrets) secrets.push_back({{"name", name}, {"value", value.reveal()}});
  return {{"location", machine.location},
          {"properties",
           {{"source", {{"script", script.text}}},
            {"parameters", settings},
            {"protectedParameters", secrets},
            {"asyncExecution", false},
            {"timeoutInSeconds", script_timeout / std::chrono::seconds(1)}}}};
}

std::unexpected<Error> script_failure(const Machine& machine, const bootstrap::Script& script, const Json& view) {
  const std::string message =
      fmt::format("the {} script on {} ended as {} with exit code {}", script.purpose, machine.host,
                  core::printable(core::text_at(view, "/executionState")), core::integer_at(view, "/exitCode"));
  const std::string errors = core::text_at(view, "/error");
  if (core::trim(errors).empty())
    return fail(fmt::format("{}: {}", message, core::printable(core::text_at(view, "/executionMessage"))));
  return std::unexpected(
      Error{.message = message, .help = "the whole log is /var/log/azkctl.log on that machine", .excerpt = errors});
}

}  // namespace

// Each purpose has one command on a machine, which is written over: a machine holds only 25.
Result<std::string> run_script(const Session& session, const Machine& machine, const bootstrap::Script& script) {
  const std::string path = arm::path_of(machine.id.child("runCommands", "azkctl-" + script.purpose));
  TRY(session.arm.settle(path));  // A killed run may have left it running.
  TRY(session.arm.run({.method = "PUT", .path = path, .body = command_body(machine, script)}));

  // The operation succeeds whatever the script did, and its report may lag behind it.
  for (const core::Time start = session.clock.now();;) {
    const core::Document command = TRY(session.arm.get(path + "&$expand=instanceView"));
    const Json& view = core::at(*command, "/properties/instanceView");
    const std::string state = core::text_at(view, "/executionState");
    if (state == "Succeeded" && core::integer_at(view, "/exitCode") == 0) return core::text_at(view, "/output");
    const bool has_ended = std::ranges::contains(config::words("Succeeded", "Failed", "TimedOut", "Canceled"), state);
    if (has_ended || command->is_null() || session.clock.now() - start > script_timeout)
      return script_failure(machine, script, view);
    TRY(session.arm.channel().pause(std::chrono::seconds(5)));
  }
}

Result<bool> takes_scripts(const Session& session, const Machine& machine) {
  if (!machine.is_settled()) TRY(session.arm.settle(arm::path_of(machine.id)));
  const core::Document view = TRY(session.arm.get(arm::path_of(machine.id, "/instanceView")));
  return core::text_at(*view, "/vmAgent/statuses/0/displayStatus") == "Ready";
}

Result<> label_node(const Work& work, const SelfManaged& cluster, const Machine& machine, const char* label,
                    const Json& value) {
  const Json patch{{"metadata", {{"labels", {{label, value}}}}}};
  return work.retry([&]() -> Result<> { return kube::patch_node(TRY(cluster.api->client()), machine.host, patch); });
}

Result<bool> is_gone(const Work& work, const Machine& machine) {
  return TRY(work.session.arm.settle(arm::path_of(machine.id)))->is_null();
}

Result<> on_each_machine(const Work& work, std::span<const Machine> machines,
                         const std::function<Result<>(const Machine&)>& act) {
  std::vector<Result<>> results(machines.size());
  core::for_each_index(work.session.clock, machines.size(), most_at_once,
                       [&](std::size_t i) { results[i] = act(machines[i]); });

  std::erase_if(results, [](const Result<>& result) { return result.has_value(); });
  if (results.size() > 1)
    return core::fail_in(fmt::format("{} machines failed; the first", results.size()), results[0].error());
  return results.empty() ? Result<>() : results[0];
}

}  // namespace azkctl::planes
