#include "planes/hosted/home.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "blueprint/machines/tenant_objects.h"
#include "config/tenants.h"
#include "incluster/release_losses.h"

namespace azkctl::planes {
namespace {

constexpr std::size_t most_events = 8;

// The tenant's pods, replica sets and Services have names that start with its own.
Result<std::vector<std::string>> warnings_of(const kube::Client& client, const Home& home) {
  Json::array_t events = TRY(client.list(home.namespace_path() + "/events?fieldSelector=type%3DWarning"));
  std::ranges::stable_sort(events, {}, [](const Json& event) {
    return std::max(core::text_at(event, "/lastTimestamp"), core::text_at(event, "/eventTime"));
  });
  std::vector<std::string> lines;
  std::set<std::string> said;
  for (const Json& event : events | std::views::reverse) {
    const std::string object = core::text_at(event, "/involvedObject/name");
    const std::string words = fmt::format("{}: {}", core::text_at(event, "/reason"), core::text_at(event, "/message"));
    const bool is_its = object == home.name || object == home.public_service || object.starts_with(home.name + "-");
    if (!is_its || lines.size() == most_events || !said.insert(words).second) continue;
    lines.insert(lines.begin(), fmt::format("{} {}: {}", core::text_at(event, "/involvedObject/kind"), object, words));
  }
  return lines;
}

Result<Json> plane_pods(const kube::Client& client, const Home& home) {
  const std::string selector = fmt::format("{}/name={}", blueprint::api_group(home.kind), home.name);
  return client.list(home.namespace_path() + "/pods?labelSelector=" + http::escape(selector));
}

Result<Json> plane_deployment(const kube::Client& client, const Home& home) {
  return client.find(
      fmt::format("/apis/apps/v1/namespaces/{}/deployments/{}", http::escape(home.namespace_name), home.name));
}

Result<std::set<std::string>> failing_containers(const kube::Client& client, const Home& home) {
  const Json pods = TRY(plane_pods(client, home));
  std::set<std::string> lines;
  for (const Json& pod : pods) {
    for (const Json& container : core::list_at(pod, "/status/containerStatuses")) {
      const std::string reason = core::text_at(container, "/state/waiting/reason");
      if (reason.empty() || reason == "ContainerCreating" || reason == "PodInitializing") continue;
      const Json& end = core::at(container, "/lastState/terminated");
      lines.insert(fmt::format("container {}: {}{}", core::text_at(container, "/name"), reason,
                               end.is_null()
                                   ? ""
                                   : fmt::format(", after {} with exit code {}", core::text_at(end, "/reason"),
                                                 core::integer_at(end, "/exitCode"))));
    }
  }
  return lines;
}

}  // namespace

Home::Home(const blueprint::Site& tenant)
    : management{config::management_of(tenant.cluster), tenant.subscription.name()},
      kind(tenant.cluster.control_plane.hosted->operator_kind),
      namespace_name(config::tenant_namespace(tenant.cluster)),
      name(tenant.cluster.name),
      public_service(blueprint::public_service_name(tenant.cluster)),
      secret_prefix(blueprint::own_secret_prefix(tenant.cluster)),
      key_secret(blueprint::key_secret(tenant.cluster)) {}

std::string Home::namespace_path() const { return "/api/v1/namespaces/" + http::escape(namespace_name); }
std::string Home::public_service_path() const { return namespace_path() + "/services/" + http::escape(public_service); }
std::string Home::secret_path(const std::string& secret) const {
  return namespace_path() + "/secrets/" + http::escape(secret);
}
std::string Home::jobs_path() const {
  return fmt::format("/apis/batch/v1/namespaces/{}/jobs", http::escape(namespace_name));
}
std::string Home::plane_path() const {
  return fmt::format("{}/namespaces/{}/tenantcontrolplanes/{}", blueprint::operator_root(kind),
                     http::escape(namespace_name), http::escape(name));
}

// A TenantControlPlane has no status conditions.
std::string plane_summary(const Home& home, const Json& plane) {
  const std::string state = core::text_at(plane, "/status/kubernetesResources/version/status");
  return fmt::format("{} reports {}, with {} of {} ready", home.kind,
                     state.empty() ? "nothing yet" : core::printable(state),
                     core::integer_at(plane, "/status/kubernetesResources/deployment/readyReplicas"),
                     core::counted(core::integer_at(plane, "/spec/controlPlane/deployment/replicas"), "pod"));
}

// The operator makes the Deployment once the datastore admits the tenant. An evicted pod may stay listed.
Result<bool> has_stopped(const kube::Client& management, const Home& home) {
  const auto has_failed = [](const Json& pod) { return core::at(pod, "/status/phase") == "Failed"; };
  return core::integer_at(TRY(plane_deployment(management, home)), "/spec/replicas", 1) == 0 &&
         std::ranges::all_of(TRY(plane_pods(management, home)), has_failed);
}

// Steward's status does not say which spec it is about, so right after a change it still says Ready.
Result<bool> is_rolled_out(const kube::Client& management, const Home& home, const Json& plane) {
  const Json& version = core::at(plane, "/status/kubernetesResources/version");
  if (core::text_at(version, "/status") != "Ready" ||
      core::text_at(version, "/version") != core::text_at(plane, "/spec/kubernetes/version"))
    return false;
  const Json& wanted = core::at(plane, "/spec/controlPlane/deployment");
  const Json deployment = TRY(plane_deployment(management, home));
  const std::string hash = core::child_pointer("/annotations", marks::spec_annotation);
  return core::text_at(deployment, "/metadata" + hash) == core::text_at(wanted, "/additionalMetadata" + hash) &&
         core::at(deployment, "/status/observedGeneration") == core::at(deployment, "/metadata/generation") &&
         std::ranges::all_of(std::array{"/status/replicas", "/status/updatedReplicas", "/status/readyReplicas"},
                             [&](const char* count) {
                               return core::integer_at(deployment, count) == core::integer_at(wanted, "/replicas");
                             });
}

Result<core::Time> end_of_unrenewed_certificate(const kube::Client& management, const Home& home, const Json& plane) {
  const Json store = TRY(management.get(fmt::format("{}/datastores/{}", blueprint::operator_root(home.kind),
                                                    http::escape(core::text_at(plane, "/spec/dataStore")))));
  const auto part = [&](const char* key) {
    return core::text_at(store, fmt::format("/spec/tlsConfig/clientCertificate/certificate/secretReference/{}", key));
  };
  const Json secret = TRY(management.get(
      fmt::format("/api/v1/namespaces/{}/secrets/{}", http::escape(part("namespace")), http::escape(part("name")))));
  if (core::at(secret, "/metadata/annotations").contains("cert-manager.io/certificate-name"))
    return fail("cert-manager renews it");
  return pki::from_base64(core::text_at(secret, core::child_pointer("/data", part("keyPath")))).and_then(pki::expiry);
}

Result<std::vector<std::string>> plane_problems(const kube::Client& management, const Home& home) {
  std::vector<std::string> lines = TRY(warnings_of(management, home));
  lines.append_range(TRY(failing_containers(management, home)));
  const std::vector<Json> operators = TRY(incluster::deployments_of(management, core::lower(format_as(home.kind))));
  if (std::ranges::none_of(operators,
                           [](const Json& each) { return core::integer_at(each, "/status/readyReplicas") > 0; }))
    lines.push_back(fmt::format("{} itself has no pod that is ready", home.kind));
  for (std::string& line : lines) line = core::printable(line);
  return lines;
}

}  // namespace azkctl::planes
