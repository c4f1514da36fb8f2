#include "incluster/deployment_health.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "clients/kube/contents.h"
#include "config/choices.h"

namespace azkctl::incluster {
namespace {

using enum DeploymentProblem::Kind;

constexpr core::Duration least_uptime = std::chrono::seconds(15);
constexpr core::Duration short_life = std::chrono::minutes(2);
constexpr core::Duration longest_between_renewals = std::chrono::minutes(1);

// Each ends the name of its holder's Deployment.
constexpr auto leader_leases = config::words("cloud-controller-manager", "cluster-autoscaler");

core::Time time_at(const Json& object, std::string_view pointer) {
  return core::parse_timestamp(core::text_at(object, pointer)).value_or(core::Time());
}

// Kubernetes' own parts renew theirs every few seconds, so the latest tells the cluster's time.
struct Leases {
  std::map<std::string, core::Time> renewals;
  core::Time now;
};

Result<Leases> read_leases(const kube::Client& client) {
  Leases leases;
  for (const Json& lease : TRY(client.list("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"))) {
    const std::string name = core::text_at(lease, "/metadata/name");
    if (name == marks::lease_name) continue;
    leases.now = std::max(leases.now, leases.renewals[name] = time_at(lease, "/spec/renewTime"));
  }
  return leases;
}

// A container whose last run was short counts as steady only after it has run twice as long.
std::optional<DeploymentProblem> problem_of_container(const Json& pod, const Json& container, core::Time now) {
  const Json& last = core::at(
      container, container.contains("/state/terminated"_json_pointer) ? "/state/terminated" : "/lastState/terminated");
  const core::Duration last_life = time_at(last, "/finishedAt") - time_at(last, "/startedAt");
  const bool exited_early = !last.is_null() && last_life < short_life;
  const bool runs = container.contains("/state/running"_json_pointer);
  const core::Duration age = now - time_at(container, "/state/running/startedAt");
  if (runs && age >= std::max(least_uptime, exited_early ? 2 * last_life : core::Duration())) return std::nullopt;

  const std::int64_t restarts = core::integer_at(container, "/restartCount");
  if (core::text_at(container, "/state/waiting/reason") != "CrashLoopBackOff" && (!exited_early || restarts < 2))
    return runs || exited_early ? std::optional(DeploymentProblem{Young, "has only just started"}) : std::nullopt;
  return DeploymentProblem{
      Failing,
      fmt::format("crashes in a loop, with exit code {} after {}; `kubectl logs -n {} {} -c {} --previous` says why",
                  core::integer_at(last, "/exitCode"), core::counted(restarts, "restart"),
                  core::text_at(pod, "/metadata/namespace"), core::text_at(pod, "/metadata/name"),
                  core::text_at(container, "/name"))};
}

// Nothing if one of them is ready.
std::optional<DeploymentProblem> unreadiness_of(const Json& pods) {
  std::string problem = "it has no pod";
  for (const Json& pod : pods) {
    problem = "its pod is " + core::text_at(pod, "/status/phase");
    for (const Json& condition : core::list_at(pod, "/status/conditions") | std::views::reverse) {
      const bool holds = core::text_at(condition, "/status") == "True";
      if (holds && core::text_at(condition, "/type") == "Ready") return std::nullopt;
      if (!holds && condition.contains("message")) problem = core::printable(core::text_at(condition, "/message"));
    }
  }
  return DeploymentProblem{Down, "is not ready: " + problem};
}

// Empty if it has none that we know.
std::string lease_of(const Json& deployment) {
  const std::string name = core::text_at(deployment, "/metadata/name");
  const std::string containers = core::dump(core::at(deployment, "/spec/template/spec/containers"));
  if (core::at(deployment, "/metadata/namespace") != "kube-system" || containers.contains("--leader-elect=false") ||
      containers.contains("--leader-elect-resource-"))
    return {};
  const auto* lease = std::ranges::find_if(leader_leases, [&](std::string_view each) { return name.ends_with(each); });
  return lease == leader_leases.end() ? "" : std::string(*lease);
}

std::optional<DeploymentProblem> problem_of_lease(const std::string& lease, const Json& pods, const Leases& leases) {
  core::Time started = core::Time::max();
  for (const Json& pod : pods) {
    const core::Time its = time_at(pod, "/status/containerStatuses/0/state/running/startedAt");
    if (its != core::Time()) started = std::min(started, its);
  }
  if (lease.empty() || started == core::Time::max()) return std::nullopt;
  const DeploymentProblem::Kind kind = leases.now - started < longest_between_renewals ? Young : Failing;
  if (!leases.renewals.contains(lease)) return DeploymentProblem{kind, "has not taken its Lease"};
  const core::Time renewed = leases.renewals.at(lease);
  if (renewed >= started && leases.now - renewed < longest_between_renewals) return std::nullopt;
  return DeploymentProblem{kind, fmt::format("has not renewed its Lease since {}", core::timestamp(renewed))};
}

Result<Json> pods_of(const kube::Client& client, const Json& deployment) {
  std::vector<std::string> terms;
  for (const auto& [key, value] : core::at(deployment, "/spec/selector/matchLabels").items())
    terms.push_back(fmt::format("{}={}", key, core::text_at(value, "")));
  Json::array_t pods = TRY(
      client.list(fmt::format("/api/v1/namespaces/{}/pods?labelSelector={}",
                              core::text_at(deployment, "/metadata/namespace"), http::escape(core::join(terms, ",")))));
  std::erase_if(
      pods, [](const Json& pod) { return kube::is_terminating(pod) || core::at(pod, "/status/phase") == "Failed"; });
  return pods;
}

}  // namespace

Result<std::vector<DeploymentProblem>> deployment_problems(const kube::Client& client,
                                                           std::span<const std::string> releases) {
  std::vector<DeploymentProblem> problems;
  if (releases.empty()) return problems;
  const Leases leases = TRY(read_leases(client));
  for (const Json& deployment : TRY(client.list("/apis/apps/v1/deployments"))) {
    const std::string release = core::text_at(deployment, "/metadata/annotations/meta.helm.sh~1release-name");
    if (!std::ranges::contains(releases, release) || core::at(deployment, "/spec/replicas") == 0 ||
        core::at(deployment, "/spec/selector/matchLabels").empty())
      continue;
    const std::string name = core::text_at(deployment, "/metadata/name");
    const auto add = [&](const std::optional<DeploymentProblem>& found) {
      if (found) problems.push_back({found->kind, fmt::format("add-on {}: {} {}", release, name, found->words)});
    };
    const Json pods = TRY(pods_of(client, deployment));
    for (const Json& pod : pods) {
      for (const Json& container : core::list_at(pod, "/status/containerStatuses"))
        add(problem_of_container(pod, container, leases.now));
    }
    add(unreadiness_of(pods));
    add(problem_of_lease(lease_of(deployment), pods, leases));
  }
  std::ranges::stable_sort(problems, std::greater(), &DeploymentProblem::kind);
  return problems;
}

}  // namespace azkctl::incluster
