#include "local/addons/cluster.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "local/addons/caller.h"
#include "local/kubernetes/objects.h"
#include "local/sandbox/image.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_attempts = std::chrono::seconds(2);

// Each takes a container's id.
constexpr auto reach_script = R"sh(
  pid=$(ctr --namespace k8s.io tasks list | awk -v id="$1" '$1 == id { print $2 }')
  nsenter --target "$pid" --net curl --fail --silent --max-time 3 "http://$2/")sh";
constexpr auto exit_script = R"(ctr --namespace k8s.io tasks kill --signal USR1 "$1")";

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

std::string Worker::container_id() const { return core::text_at(*pod, "/status/containerStatuses/0/containerID"); }

std::vector<Worker> Cluster::workers(std::string_view program) const {
  std::vector<Worker> found;
  for (const auto& [name, pod] : pods) {
    if (core::text_at(*pod, "/spec/containers/0/command/3") != program || kubernetes::is_being_deleted(*pod)) continue;
    const auto machine = machines.find(core::text_at(*pod, "/spec/nodeName"));
    if (machine != machines.end() && core::at(*pod, "/status/containerStatuses/0/state").contains("running"))
      found.push_back({.pod = pod, .node = machine->first, .host = machine->second});
  }
  return found;
}

void Cluster::reconcile(const Json& object, const std::string& reason, const std::string& state,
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

bool Cluster::stays_running(const Worker& worker, const Result<>& started) {
  const std::string container_id = worker.container_id();
  const std::string container = container_id.substr(container_id.rfind('/') + 1);
  const auto start = [&]() -> Result<> {
    Result<> outcome = started;
    if (outcome && !run_script(worker, reach_script, {container, sandbox::metadata_address}))
      outcome = fail("no token: the metadata service cannot be reached from this pod");
    if (!outcome) std::ignore = run_script(worker, exit_script, {container});
    return outcome;
  };
  reconcile(*worker.pod, "FailedToStart", container_id + (started ? "" : started.error().message), start);
  return attempts.at(core::text_at(*worker.pod, "/metadata/uid") + "FailedToStart").failure.empty();
}

void Cluster::renew_lease(const Worker& leader, const std::string& name) {
  const auto round = clock.now().time_since_epoch() / std::chrono::seconds(5);
  reconcile(*leader.pod, "FailedToRenewLease", std::to_string(round), [&]() -> Result<> {
    const std::string now = kubernetes::time_text(clock.now());
    const Json lease{{"apiVersion", "coordination.k8s.io/v1"},
                     {"kind", "Lease"},
                     {"metadata", {{"name", name}}},
                     {"spec", {{"holderIdentity", leader.node}, {"leaseDurationSeconds", 15}, {"renewTime", now}}}};
    TRY(api.apply("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/" + name, lease, name));
    return {};
  });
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

Json first_document(std::string_view text, const std::string& file_name) {
  const auto documents = yaml::parse(text, file_name);
  return documents && !documents->empty() ? yaml::to_json(documents->front()) : Json();
}

std::string zone_of(const azure::Machine& machine) {
  return machine.zone.empty() ? "" : core::lower(machine.location) + "-" + machine.zone;
}

}  // namespace azkctl::local::addons
