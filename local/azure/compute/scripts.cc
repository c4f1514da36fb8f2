#include "local/azure/compute/scripts.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/compute/guest_tasks.h"
#include "local/azure/compute/machine_profile.h"
#include "local/azure/conflicts.h"
#include "local/azure/draft.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr core::Duration default_script_timeout = std::chrono::minutes(90);
constexpr auto protected_parameters_pointer = "/properties/protectedParameters";

// The Linux handler leaves out a parameter whose value is empty: github.com/Azure/run-command-handler-linux.
void add_to_environment(Json& task, const Json& parameters) {
  for (const Json& parameter : parameters) {
    const std::string value = core::text_at(parameter, "/value");
    if (!value.empty()) task["environment"][core::text_at(parameter, "/name")] = value;
  }
}

Answer<> check_parameters(const Json& parameters) {
  const auto is_whole = [](const Json& parameter) {
    const std::string name = core::text_at(parameter, "/name");
    return !name.empty() && !name.contains('=') && core::at(parameter, "/value").is_string();
  };
  if (parameters.is_null() || (parameters.is_array() && std::ranges::all_of(parameters, is_whole))) return {};
  return invalid_parameter("Each parameter needs a name and a value.");
}

void start_unless_done(Subscription& subscription, const Draft& draft, Json task, bool in_background) {
  const Json& last = core::at(draft.before, "/private/run");
  const std::string digest = script_digest(draft.body);
  if (core::text_at(last, "/digest") == digest) {
    if (last.contains("failure")) {
      subscription.effects.failure = Refusal{.code = "VMExtensionProvisioningError", .message = last.at("failure")};
    }
    return;
  }
  stop_script(subscription, draft.before);
  task["owner"] = draft.id.text;
  const std::string key =
      assign_script(subscription, *subscription.store.find(draft.id.parent()), std::move(task), in_background);
  subscription.store.set(draft.id.text, "/private/run",
                         {{"digest", digest}, {"task", key}, {"startTime", timestamp(subscription.now)}});
}

Result<std::string> custom_script_of(const Json& extension) {
  if (!core::equals_ignoring_case(core::text_at(extension, "/properties/publisher"), "Microsoft.Azure.Extensions") ||
      !core::equals_ignoring_case(core::text_at(extension, "/properties/type"), "CustomScript")) {
    return fail("Of all extensions, the local cloud runs only CustomScript of Microsoft.Azure.Extensions.");
  }
  std::vector<std::string> scripts;
  for (const Json* settings :
       {&core::at(extension, "/properties/settings"), &written_at(extension, "/properties/protectedSettings")}) {
    if (!core::list_at(*settings, "/fileUris").empty()) return fail("The local cloud downloads no fileUris.");
    if (const std::string command = core::text_at(*settings, "/commandToExecute"); !command.empty()) {
      scripts.push_back("#!/bin/sh\n" + command + "\n");
    }
    if (const std::string encoded = core::text_at(*settings, "/script"); !encoded.empty()) {
      scripts.push_back(TRY(pki::from_base64(encoded)));
    }
  }
  if (scripts.size() != 1) return fail("The settings must have one of commandToExecute and script, once.");
  if (scripts.front().starts_with("\x1f\x8b")) return fail("The local cloud unpacks no gzipped script.");
  return scripts.front();
}

// The action's parameters are its script's arguments.
std::string script_of_action(const Json& body) {
  std::string script;
  for (const Json& parameter : core::list_at(body, "/parameters")) {
    script += script.empty() ? "#!/bin/bash\nset -- '" : " '";
    for (const char c : core::text_at(parameter, "/value")) script += c == '\'' ? R"('\'')" : std::string(1, c);
    script += '\'';
  }
  if (!script.empty()) script += '\n';
  for (const Json& line : core::list_at(body, "/script")) script += core::text_at(line, "") + "\n";
  return script;
}

}  // namespace

// https://learn.microsoft.com/azure/virtual-machines/linux/run-command-managed
Answer<> shape_run_command(Subscription& subscription, const Draft& draft) {
  const core::Document machine = subscription.store.find(draft.id.parent());
  if (draft.body["location"] != machine->at("location"))
    return invalid_parameter("A run command lies in its machine's region.");
  const Json& source = draft.body["properties"]["source"];
  if (std::ranges::count_if(std::array{"/script", "/scriptUri", "/commandId"},
                            [&](const char* kind) { return !core::text_at(source, kind).empty(); }) != 1) {
    return invalid_parameter("source takes one of script, scriptUri and commandId.");
  }
  if (const auto seconds = core::integer_at(draft.body, "/properties/timeoutInSeconds", -1);
      seconds < 0 || seconds > INT32_MAX) {
    return invalid_parameter("timeoutInSeconds must be a whole number, and not negative.");
  }
  if (draft.is_new() && children_of(subscription.store, *machine, "runCommands").size() >= 25) {
    return refuse("BadRequest", "A machine has 25 managed run commands at most.");
  }
  TRY(check_parameters(core::at(draft.body, "/properties/parameters")));
  return check_parameters(written_at(draft.body, protected_parameters_pointer));
}

Answer<> shape_extension(Subscription& subscription, const Draft& draft) {
  const auto handler_of = [](const Json& extension) {
    return core::lower(core::text_at(extension, "/properties/publisher") + "." +
                       core::text_at(extension, "/properties/type"));
  };
  for (const core::Document& other :
       children_of(subscription.store, *subscription.store.find(draft.id.parent()), "extensions")) {
    if (other->at("id") == draft.id.text || handler_of(*other) != handler_of(draft.body)) continue;
    return refuse("BadRequest", fmt::format("A handler takes one extension, and {} has '{}' already.",
                                            handler_of(*other), core::text_at(*other, "/name")));
  }
  return {};
}

Answer<> start_run_command(Subscription& subscription, const Draft& draft) {
  const Json& properties = draft.body.at("properties");
  const core::Duration asked = std::chrono::seconds(core::integer_at(properties, "/timeoutInSeconds"));
  Json task = {{"kind", "command"},
               {"script", core::text_at(properties, "/source/script")},
               {"patience", (asked.count() > 0 ? asked : default_script_timeout).count()},
               {"strict", core::flag_at(properties, "/treatFailureAsDeploymentFailure")}};
  add_to_environment(task, core::at(properties, "/parameters"));
  add_to_environment(task, written_at(draft.body, protected_parameters_pointer));
  if (core::text_at(task, "/script").empty() || !core::text_at(properties, "/runAsUser").empty()) {
    task["refusal"] = "The local cloud runs only source.script, and only as root.";
  }
  start_unless_done(subscription, draft, std::move(task), core::flag_at(properties, "/asyncExecution"));
  return {};
}

Answer<> start_extension(Subscription& subscription, const Draft& draft) {
  Json task = {{"kind", "extension"}, {"patience", default_script_timeout.count()}, {"strict", true}};
  if (const Result<std::string> script = custom_script_of(draft.body)) {
    task["script"] = *script;
  } else {
    task["refusal"] = script.error().message;
  }
  start_unless_done(subscription, draft, std::move(task), false);
  return {};
}

void stop_script(Subscription& subscription, const Json& resource) {
  if (const std::string task = core::text_at(resource, "/private/run/task"); !task.empty())
    subscription.store.erase(task);
}

std::string script_digest(const Json& resource) {
  Json properties = resource.at("properties");
  properties.erase("provisioningState");
  properties["protected"] = core::at(resource, "/private/written");
  return pki::hex(pki::sha256(core::dump(properties)));
}

Answer<Reply> run_command_action(Subscription& subscription, const Call& call) {
  const ResourceId id = parse_id(call.id.parent());
  const core::Document machine = TRY(require(subscription, id));
  TRY(check_idle(subscription, id, call.method));
  if (core::text_at(*call.body, "/commandId") != "RunShellScript") {
    return refuse("NotFound", "Of the built-in commands, the local cloud has only RunShellScript.", 404);
  }
  TRY(check_parameters(core::at(*call.body, "/parameters")));
  Json task = {
      {"kind", "action"}, {"script", script_of_action(*call.body)}, {"patience", default_script_timeout.count()}};
  add_to_environment(task, core::at(*call.body, "/parameters"));
  assign_script(subscription, *machine, std::move(task), false);
  return Reply{.status = 202, .headers = start_operation(subscription, call, "Commanding")};
}

}  // namespace azkctl::local::azure
