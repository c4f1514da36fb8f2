#include "local/addons/cluster.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/addons/caller.h"
#include "local/kubernetes/site.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_attempts = std::chrono::seconds(2);

}  // namespace

std::string Worker::flag(std::string_view name) const {
  const std::string start = fmt::format("--{}=", name);
  for (const Json& argument : core::list_at(*pod, "/spec/containers/0/args")) {
    if (const std::string text = core::text_at(argument, ""); text.starts_with(start)) return text.substr(start.size());
  }
  return "";
}

std::string Worker::variable(std::string_view name) const {
  for (const Json& each : core::list_at(*pod, "/spec/containers/0/env")) {
    if (core::text_at(each, "/name") == name) return core::text_at(each, "/value");
  }
  return "";
}

std::string Worker::life() const { return core::text_at(*pod, "/status/containerStatuses/0/containerID"); }

std::vector<Worker> Cluster::workers(std::string_view program) const {
  std::vector<Worker> found;
  for (const auto& [name, pod] : pods) {
    if (core::text_at(*pod, "/spec/containers/0/command/3") != program || is_going(*pod)) continue;
    const auto machine = machines.find(core::text_at(*pod, "/spec/nodeName"));
    if (machine != machines.end() && core::at(*pod, "/status/containerStatuses/0/state").contains("running"))
      found.push_back({.pod = pod, .node = machine->first, .host = machine->second});
  }
  return found;
}

void Cluster::settle(const Json& object, const std::string& reason, const std::string& state,
                     const std::function<Result<>()>& act) {
  const auto [entry, is_new] = attempts.try_emplace(core::text_at(object, "/metadata/uid") + reason);
  Attempt& last = entry->second;
  last.is_current = true;
  if (!is_new && last.state == state && (last.failure.empty() || clock.now() < last.time + between_attempts)) return;

  const Result<> done = act();
  const std::string failure = done ? "" : done.error().message;
  const bool passes =
      done || std::ranges::contains(std::array<std::string_view, 3>{"Conflict", "NotFound", busy}, done.error().code);
  if (!passes && failure != last.failure) kubernetes::warn(api, clock, object, reason, failure);
  last = {.state = state, .failure = failure, .time = clock.now()};
}

void Cluster::end_pass() {
  std::erase_if(attempts, [](const auto& entry) { return !entry.second.is_current; });
  for (auto& [key, attempt] : attempts) attempt.is_current = false;
}

Result<> Cluster::set_gate(const Worker& worker, const Result<>& started) const {
  return kubernetes::set_start_gate(api, clock, *worker.pod, started);
}

void Cluster::report_start(const Worker& worker, const Result<>& started) {
  settle(*worker.pod, "FailedToReport", started ? "" : started.error().message,
         [&] { return set_gate(worker, started); });
}

Result<std::string> Cluster::read_secret(const std::string& namespace_name, const std::string& name) const {
  const Json secret = TRY(api.get(fmt::format("/api/v1/namespaces/{}/secrets/{}", namespace_name, name)));
  const std::string encoded = core::text_at(secret, "/data/cloud-config");
  if (encoded.empty()) return fail(fmt::format("the Secret {}/{} has no key cloud-config", namespace_name, name));
  return pki::from_base64(encoded);
}

Result<std::string> Cluster::read_file(const Worker& worker, const std::string& path) const {
  const process::Output output = TRY(guests.run(worker.host.uid, {"cat", "--", path}, "", stop));
  if (!output.succeeded) return fail(fmt::format("cannot read {} on {}", path, worker.node));
  return output.text;
}

Result<> Cluster::run_script(const Worker& worker, std::string_view script, std::vector<std::string> arguments,
                             std::string_view input) const {
  arguments.insert(arguments.begin(), {"bash", "-c", std::string(script), "stand-in"});
  const process::Output output = TRY(guests.run(worker.host.uid, std::move(arguments), input, stop));
  if (output.succeeded) return {};
  return fail(fmt::format("on {}: {}", worker.node, core::printable(core::trim(output.errors))));
}

bool is_going(const Json& object) { return !core::at(object, "/metadata/deletionTimestamp").is_null(); }

std::string zone_of(const azure::Machine& machine) {
  return machine.zone.empty() ? "" : core::lower(machine.location) + "-" + machine.zone;
}

}  // namespace azkctl::local::addons
