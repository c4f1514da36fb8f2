#include "planes/hosted/endpoint.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "clients/arm/api.h"
#include "incluster/steps.h"
#include "planes/hosted/ranges.h"
#include "planes/plane.h"

namespace azkctl::planes {
namespace {

kube::Manifest tenant_manifest(const Json& object) {
  return {.name = kube::name_of(object), .object = object, .place = "spec.controlPlane.hosted"};
}

Result<PlannedAction> examine_namespace(const Hosting& hosting) {
  const Json live = TRY(TRY(hosting.api->client()).find(hosting.home.namespace_path()));
  if (live.is_null()) return PlannedAction{engine::Action::Create, "it does not exist"};
  const bool is_going = core::text_at(live, "/status/phase") == "Terminating";
  return is_going ? PlannedAction{engine::Action::Create, "it is being deleted, which is awaited"} : PlannedAction();
}

// One that exists is used as it is.
Result<std::string> make_namespace(const Work& /*work*/, const Hosting& hosting) {
  if (TRY(examine_namespace(hosting)).action == engine::Action::Keep) return "";
  const Json metadata{{"name", hosting.home.namespace_name},
                      {"labels", {{marks::owner_label, marks::shared_by_tenants}}}};
  const Result<Json> made =
      TRY(hosting.api->client())
          .create("/api/v1/namespaces", {{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", metadata}});
  if (!made && made.error().code == "AlreadyExists") return made.error().message;
  return made.transform([](const Json&) { return std::string(); });
}

Result<PlannedAction> examine_public_service(const Hosting& hosting) {
  const blueprint::Site& site = hosting.cluster->site;
  if (!config::is_private(site.cluster)) return hosting.examine(blueprint::public_service(site));
  const Json live = TRY(TRY(hosting.api->client()).find(hosting.home.public_service_path()));
  return hosting.owns(live) ? PlannedAction{engine::Action::Delete, "the cluster is private"} : PlannedAction();
}

Result<std::string> converge_public_service(const Work& work, const Hosting& hosting) {
  TRY(admit_tenant_ranges(work, TRY(hosting.api->client()), hosting.cluster->site));
  const blueprint::Site& site = hosting.cluster->site;
  if (!config::is_private(site.cluster)) return hosting.apply(work, blueprint::public_service(site));
  if (TRY(examine_public_service(hosting)).action == engine::Action::Keep) return "";
  TRY(TRY(work.deleting_client(*hosting.api)).remove(hosting.home.public_service_path()));
  return "its address is being released";
}

}  // namespace

Hosting::Hosting(Job& job, SharedCluster tenant)
    : cluster(std::move(tenant)),
      home(cluster->site),
      api(api_of(job, cluster->session, home.management.site())),
      objects(std::make_shared<incluster::Objects>(api, incluster::owner_label_value(cluster->site),
                                                   incluster::Objects::Listing::Unlisted)) {}

Result<> Hosting::await(const Work& work, core::Duration timeout,
                        const std::function<Result<std::string>()>& attempt) const {
  // Until then it is normal not to be ready, so no cause is looked for.
  const core::Time overdue = work.session.clock.now() + std::chrono::seconds(15);
  std::vector<std::string> problems;
  Result<> result = work.wait_until(timeout, [&]() -> Result<std::string> {
    std::string waiting = TRY(attempt());
    if (waiting.empty() || work.session.clock.now() < overdue) return waiting;
    problems = TRY(plane_problems(TRY(api->client()), home));
    return problems.empty() ? waiting : fmt::format("{}; {}", waiting, problems.back());
  });
  if (result || result.error().code == core::codes::interrupted) return result;
  result.error().excerpt = core::join(problems, "\n");
  if (result.error().help.empty() && result.error().code.empty()) {
    result.error().help =
        fmt::format("in {}, see `kubectl describe pods,services --namespace {}` and the log of {}'s own pod",
                    home.management.cluster.name, home.namespace_name, home.kind);
  }
  return result;
}

bool Hosting::owns(const Json& object) const {
  return incluster::owner_label_of(object) == incluster::owner_label_value(cluster->site);
}

Result<PlannedAction> Hosting::examine(const Json& object) const {
  Result<PlannedAction> planned = objects->examine(tenant_manifest(object));
  if (!planned && is_transient(planned.error())) return PlannedAction{engine::Action::Unknown, planned.error().message};
  return planned;
}

Result<std::string> Hosting::apply(const Work& work, const Json& object) const {
  return objects->apply(tenant_manifest(object), work.pass);
}

Result<StepId> add_tenant_endpoint(Job& job, const std::shared_ptr<const Hosting>& hosting) {
  const SelfManaged& cluster = *hosting->cluster;
  const Home& home = hosting->home;
  const auto retrying = [&](Result<std::string> (*attempt)(const Work&, const Hosting&)) -> Task {
    return [hosting, attempt](const Work& work) {
      return work.wait_until(std::chrono::minutes(10), [&] { return attempt(work, *hosting); });
    };
  };
  // The identity says where these are, so it comes first.
  job.steps.add(
      cluster.step("namespace", fmt::format("namespace {} in {}", home.namespace_name, home.management.cluster.name),
                   hosting->api_unreachable ? *hosting->api_unreachable : TRY(examine_namespace(*hosting))),
      job.steps.planned({readiness_id(home.management.site()), cluster.site.identity}), retrying(make_namespace));

  PlannedAction planned = hosting->api_unreachable ? *hosting->api_unreachable : TRY(examine_public_service(*hosting));
  if (config::is_private(cluster.site.cluster) && planned.action == engine::Action::Create) planned = {};
  planned.losses.push_back({.what = "its public address", .id = cluster.step_id("public-service").path()});
  job.steps.add(
      cluster.step("public-service", fmt::format("Service {}/{}", home.namespace_name, home.public_service), planned),
      {cluster.step_id("namespace")}, retrying(converge_public_service));
  return cluster.step_id("public-service");
}

// The name's ending differs between clouds, and only Azure's record of the address has it.
Result<bool> read_public_endpoint(const Hosting& hosting, const Json& management, blueprint::PlaneInputs& inputs) {
  const blueprint::Site& site = hosting.cluster->site;
  const Json service = TRY(TRY(hosting.api->client()).find(hosting.home.public_service_path()));
  inputs.public_address = core::text_at(service, "/status/loadBalancer/ingress/0/ip");
  if (inputs.public_address.empty()) return false;
  const ResourceId group =
      site.subscription.child(types::group, core::text_at(management, "/properties/nodeResourceGroup"));
  const std::vector<core::Document> addresses =
      TRY(hosting.cluster->session.arm.list(arm::list_path(group, types::public_ip)));
  for (const core::Document& address : addresses) {
    if (core::text_at(*address, "/properties/ipAddress") == inputs.public_address)
      inputs.public_name = core::text_at(*address, "/properties/dnsSettings/fqdn");
  }
  return inputs.public_name.starts_with(blueprint::dns_label(site) + ".");
}

}  // namespace azkctl::planes
