#include "local/azure/compute/guest_tasks.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/operations.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto guests_key = "/guests";
constexpr core::Duration boot_timeout = std::chrono::minutes(40);

std::string guest_key(std::string_view machine_uid) { return fmt::format("{}/{}", guests_key, machine_uid); }
std::string uid_of_machine(const Json& machine) { return core::text_at(machine, "/properties/vmId"); }
std::string boot_key(std::string_view machine_uid) { return guest_key(machine_uid) + "/boot"; }

// A job's uid is its machine's, a dot, and its own name.
std::string key_of_job(std::string uid) {
  std::ranges::replace(uid, '.', '/');
  return guest_key(uid);
}

std::string add_task(Subscription& subscription, const Json& machine, std::string_view name, Json task) {
  const core::Duration timeout(core::integer_at(task, "/patience"));
  task["uid"] = fmt::format("{}.{}", uid_of_machine(machine), name);
  task["machine"] = machine.at("id");
  task["deadline"] = (subscription.now + boot_timeout + timeout).time_since_epoch().count();
  std::string key = key_of_job(task["uid"]);
  subscription.store.put(key, std::move(task));
  return key;
}

std::string machine_uid_of(const Json& task) {
  const std::string uid = core::text_at(task, "/uid");
  return uid.substr(0, uid.find('.'));
}

// A machine or an extension that a scale set made has no operation of its own, and gets its state here.
void close_task(Subscription& subscription, const Json& task, const std::optional<Refusal>& failure) {
  Store& store = subscription.store;
  store.erase(key_of_job(task.at("uid")));
  const Json error = failure ? Json{{"code", failure->code}, {"message", failure->message}} : Json();
  if (failure) note_in_operation(store, core::text_at(task, "/operation"), "error", error);

  const std::string owner = core::text_at(task, "/owner");
  const bool from_model = !core::at(*store.find(owner), "/private/fromModel").is_null();
  if (from_model) set_state(subscription, parse_id(owner), failure ? "Failed" : "Succeeded");
  const ResourceId id = parse_id(core::text_at(task, "/machine"));
  const core::Document machine = store.find(id.text);
  const std::string state = core::text_at(*machine, state_pointer);
  if (!core::flag_at(*machine, "/private/made") || state == "Deleting") return;
  if (failure && (from_model || task.at("kind") == "boot")) {
    set_state(subscription, id, "Failed");
  } else if (state == "Creating" && store.below(guest_key(machine_uid_of(task))).empty()) {
    set_state(subscription, id, "Succeeded");
  }
}

Refusal script_failure(const Json& task, std::string_view what) {
  const std::string name = parse_id(core::text_at(task, "/owner")).name;
  return {.code = "VMExtensionProvisioningError",
          .message = fmt::format("VM has reported a failure when processing extension '{}' on {}. Error message: '{}'",
                                 name.empty() ? "RunCommandLinux" : name, core::text_at(task, "/machine"), what)};
}

// Notes the end in the task's run command or extension.
void close_script(Subscription& subscription, const Json& task, Json result, std::optional<Refusal> failure) {
  const std::string owner = core::text_at(task, "/owner");
  if (core::flag_at(*subscription.store.find(owner), "/properties/suppressFailures")) failure.reset();
  result["endTime"] = timestamp(subscription.now);
  subscription.store.set(owner, "/private/run/result", std::move(result));
  if (failure) subscription.store.set(owner, "/private/run/failure", failure->message);
  close_task(subscription, task, failure);
}

// Records the script as not run, so that the same request starts it again.
void abandon_script(Subscription& subscription, const Json& task, const std::string& reason) {
  subscription.store.unset(core::text_at(task, "/owner"), "/private/run/digest");
  close_script(subscription, task, {{"executionState", "Failed"}, {"executionMessage", reason}},
               script_failure(task, reason));
}

void fail_boot(Subscription& subscription, const Json& boot, const std::string& code, const std::string& reason) {
  const std::string machine = core::text_at(boot, "/machine");
  subscription.store.set(machine, "/private/bootError", reason.empty() ? code : reason);
  close_task(subscription, boot,
             Refusal{.code = code, .message = fmt::format("{} did not come up: {}", parse_id(machine).name, reason)});
  for (const core::Document& task : subscription.store.below(guest_key(machine_uid_of(boot)))) {
    abandon_script(subscription, *task, "The machine did not come up.");
  }
}

// https://learn.microsoft.com/azure/virtual-machines/linux/run-command-managed
std::string last_4_kib(std::string text) {
  constexpr std::size_t kept = 4096;
  return text.size() > kept ? text.substr(text.size() - kept) : std::move(text);
}

// Returns whether it is still open.
bool advance_task(Subscription& subscription, const Json& task) {
  const bool is_boot = task.at("kind") == "boot";
  const bool overdue = core::integer_at(task, "/deadline") < subscription.now.time_since_epoch().count();
  if (!subscription.options.real_machines && is_boot) {
    close_task(subscription, task, std::nullopt);
  } else if (!subscription.options.real_machines || task.contains("refusal")) {
    abandon_script(subscription, task, task.value("refusal", "No script can run. " + subscription.options.why_records));
  } else if (!overdue) {
    return true;
  } else if (is_boot) {
    fail_boot(subscription, task, "OSProvisioningTimedOut", "it did not report in the allotted time");
  } else {
    abandon_script(subscription, task, "The machine has not reported the script's status.");
  }
  return false;
}

}  // namespace

void await_boot(Subscription& subscription, const Json& machine) {
  const std::string id = core::text_at(machine, "/id");
  if (trigger_fault(subscription.options.faults, Fault::Kind::NoJoin, "PUT", id))
    subscription.store.set(id, "/private/mute", true);
  subscription.effects.tasks.push_back(add_task(subscription, machine, "boot", {{"kind", "boot"}}));
}

std::string assign_script(Subscription& subscription, const Json& machine, Json task, bool in_background) {
  if (!core::at(machine, "/private/bootError").is_null()) task["refusal"] = "The machine did not come up.";
  if (core::flag_at(*subscription.store.find(core::text_at(machine, "/id")), "/private/mute"))
    task["refusal"] = "The machine's agent has never reported.";
  const bool will_run = subscription.options.real_machines && !task.contains("refusal");
  std::string key = add_task(subscription, machine, pki::hex(pki::random_bytes(6)), std::move(task));
  if (!in_background || !will_run) subscription.effects.tasks.push_back(key);
  return key;
}

void drop_tasks(Store& store, const Json& machine) { store.erase(guest_key(uid_of_machine(machine))); }

bool awaits_guests(Subscription& subscription, const Json& keys) {
  bool awaits = false;
  for (const Json& key : keys) {
    const core::Document task = subscription.store.find(key.get_ref<const std::string&>());
    if (!task->is_null() && advance_task(subscription, *task)) awaits = true;
  }
  return awaits;
}

bool is_booting(const Store& store, const Json& machine) { return store.contains(boot_key(uid_of_machine(machine))); }

std::vector<GuestJob> due_jobs(const Store& store) {
  std::vector<GuestJob> jobs;
  for (const core::Document& task : store.below(guests_key)) {
    const std::string machine_uid = machine_uid_of(*task);
    if (task->contains("refusal") || store.contains(boot_key(machine_uid))) continue;
    const core::Document machine = store.find(core::text_at(*task, "/machine"));
    if (machine->is_null() || core::text_at(*machine, state_pointer) == "Deleting") continue;
    GuestJob job{.uid = task->at("uid"),
                 .machine_uid = machine_uid,
                 .script = core::text_at(*task, "/script"),
                 .timeout = core::Duration(core::integer_at(*task, "/patience"))};
    for (const auto& [name, value] : core::at(*task, "/environment").items()) job.environment[name] = value;
    jobs.push_back(std::move(job));
  }
  return jobs;
}

void note_boot(Subscription& subscription, const std::string& machine_uid, Result<> outcome) {
  const core::Document boot = subscription.store.find(boot_key(machine_uid));
  if (boot->is_null()) return;
  if (outcome) {
    close_task(subscription, *boot, std::nullopt);
    return;
  }
  fail_boot(subscription, *boot, "OSProvisioningInternalError", message_with_help(outcome.error()));
}

void note_outcome(Subscription& subscription, const std::string& job_uid, GuestOutcome outcome) {
  const core::Document task = subscription.store.find(key_of_job(job_uid));
  if (task->is_null() || task->at("kind") == "boot") return;
  const bool failed = outcome.timed_out || outcome.exit_code != 0;
  const std::string message =
      outcome.timed_out ? "Execution timed out"
      : failed ? fmt::format("Execution failed: failed to execute command: command terminated with exit status={}",
                             outcome.exit_code)
               : "Execution completed";
  const std::string output = last_4_kib(std::move(outcome.output));
  const std::string errors = last_4_kib(std::move(outcome.errors));
  const std::string streams = fmt::format("\n[stdout]\n{}\n[stderr]\n{}", output, errors);
  if (task->at("kind") == "action") {
    const Json status = {{"code", "ProvisioningState/succeeded"},
                         {"level", "Info"},
                         {"displayStatus", "Provisioning succeeded"},
                         {"message", "Enable succeeded: " + streams}};
    note_in_operation(subscription.store, core::text_at(*task, "/operation"), "output",
                      {{"value", Json::array({status})}});
  }
  std::optional<Refusal> failure;
  if ((failed && core::flag_at(*task, "/strict")) || (outcome.timed_out && task->at("kind") == "action")) {
    failure = script_failure(*task, message + streams);
  }
  close_script(subscription, *task,
               {{"executionState", outcome.timed_out ? "TimedOut"
                                   : failed          ? "Failed"
                                                     : "Succeeded"},
                {"executionMessage", message},
                {"exitCode", outcome.exit_code},
                {"output", output},
                {"error", errors}},
               std::move(failure));
}

}  // namespace azkctl::local::azure
