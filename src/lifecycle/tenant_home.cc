#include "lifecycle/tenant_home.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/tenant_objects.h"
#include "config/tenants.h"
#include "core/marks.h"
#include "http/url.h"

namespace azkctl::lifecycle {
namespace {

constexpr std::size_t most_events = 8;

bool runs_program(const Json& deployment, std::string_view chart) {
  const Json& pod = core::at(deployment, "/spec/template");
  const std::string image = core::text_at(pod, "/spec/containers/0/image");
  const std::string last_part = image.substr(image.rfind('/') + 1);
  const std::string program = last_part.substr(0, last_part.find_first_of(":@"));
  return core::text_at(pod, "/metadata/labels/app.kubernetes.io~1name") == chart || program == chart ||
         program == fmt::format("{}-controller", chart);
}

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

Result<std::set<std::string>> failing_containers(const kube::Client& client, const Home& home) {
  const std::string selector = fmt::format("{}/name={}", blueprint::api_group(home.kind), home.name);
  const Json pods = TRY(client.list(home.namespace_path() + "/pods?labelSelector=" + http::escape(selector)));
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
      space(config::tenant_namespace(tenant.cluster)),
      name(tenant.cluster.name),
      public_service(blueprint::public_service_name(tenant.cluster)) {}

std::string Home::namespace_path() const { return "/api/v1/namespaces/" + http::escape(space); }
std::string Home::public_service_path() const { return namespace_path() + "/services/" + http::escape(public_service); }
std::string Home::plane_path() const {
  return fmt::format("{}/namespaces/{}/tenantcontrolplanes/{}", operator_root(kind), http::escape(space),
                     http::escape(name));
}

std::string operator_root(config::Operator kind) {
  return fmt::format("/apis/{}/v1alpha1", blueprint::api_group(kind));
}

Result<Json> find_object(const kube::Client& client, const std::string& path) {
  Result<Json> found = client.get(path);
  return !found && found.error().code == "NotFound" ? Json() : found;
}

Result<std::vector<Json>> deployments_of(const kube::Client& management, std::string_view chart) {
  Json::array_t deployments = TRY(management.list("/apis/apps/v1/deployments"));
  std::erase_if(deployments, [&](const Json& each) { return !runs_program(each, chart); });
  return deployments;
}

// It has no conditions.
std::string plane_summary(const Home& home, const Json& plane) {
  const std::string state = core::text_at(plane, "/status/kubernetesResources/version/status");
  return fmt::format("{} reports {}, with {} of {} ready", home.kind,
                     state.empty() ? "nothing yet" : core::printable(state),
                     core::integer_at(plane, "/status/kubernetesResources/deployment/readyReplicas"),
                     core::counted(core::integer_at(plane, "/spec/controlPlane/deployment/replicas"), "pod"));
}

// Steward's status does not say which spec it is about, so right after a change it still says Ready.
Result<bool> is_rolled_out(const kube::Client& management, const Home& home, const Json& plane) {
  const Json& version = core::at(plane, "/status/kubernetesResources/version");
  if (core::text_at(version, "/status") != "Ready" ||
      core::text_at(version, "/version") != core::text_at(plane, "/spec/kubernetes/version"))
    return false;
  const Json& wanted = core::at(plane, "/spec/controlPlane/deployment");
  const Json deployment = TRY(find_object(
      management, fmt::format("/apis/apps/v1/namespaces/{}/deployments/{}", http::escape(home.space), home.name)));
  const std::string hash = core::child_pointer("/annotations", marks::spec_annotation);
  return core::text_at(deployment, "/metadata" + hash) == core::text_at(wanted, "/additionalMetadata" + hash) &&
         core::at(deployment, "/status/observedGeneration") == core::at(deployment, "/metadata/generation") &&
         std::ranges::all_of(std::array{"/status/replicas", "/status/updatedReplicas", "/status/readyReplicas"},
                             [&](const char* count) {
                               return core::integer_at(deployment, count) == core::integer_at(wanted, "/replicas");
                             });
}

Result<std::vector<std::string>> plane_problems(const kube::Client& management, const Home& home) {
  std::vector<std::string> lines = TRY(warnings_of(management, home));
  lines.append_range(TRY(failing_containers(management, home)));
  const std::vector<Json> operators = TRY(deployments_of(management, core::lower(format_as(home.kind))));
  if (std::ranges::none_of(operators,
                           [](const Json& each) { return core::integer_at(each, "/status/readyReplicas") > 0; }))
    lines.push_back(fmt::format("{} itself has no pod that is ready", home.kind));
  for (std::string& line : lines) line = core::printable(line);
  return lines;
}

}  // namespace azkctl::lifecycle
