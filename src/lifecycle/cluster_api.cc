#include "lifecycle/cluster_api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "lifecycle/kubeadm_api.h"
#include "lifecycle/tenant_api.h"
#include "pki/digest.h"

namespace azkctl::lifecycle {
namespace {

class AksApi final : public ClusterApi {
 public:
  AksApi(const Session& session, const ResourceId& cluster) : ClusterApi(session, cluster), cluster_(cluster) {}

 private:
  Result<core::Secret> fetch_kubeconfig() override {
    const core::Document reply =
        TRY(session().arm.run({.method = "POST", .path = arm::path_of(cluster_, "/listClusterUserCredential")}));
    const Result<std::string> text = pki::from_base64(core::text_at(*reply, "/kubeconfigs/0/value"));
    if (!text || text->empty()) return fail(fmt::format("Azure returned no kubeconfig for {}", cluster_));
    return core::Secret(*text);
  }

  ResourceId cluster_;
};

}  // namespace

Result<kube::Credentials> ClusterApi::credentials() {
  if (const std::scoped_lock lock(mutex_); credentials_) return *credentials_;
  core::Secret fetched = TRY(fetch_kubeconfig());
  const std::string with_group = fmt::format("{}-{}", cluster_.name(), cluster_.group().name());
  const std::scoped_lock lock(mutex_);
  credentials_ = {
      .kubeconfig = std::move(fetched),
      .id = cluster_.text(),
      .names = {cluster_.name(), with_group, fmt::format("{}-{}", with_group, cluster_.subscription().name())}};
  return *credentials_;
}

void ClusterApi::forget() {
  const std::scoped_lock lock(mutex_);
  credentials_.reset();
  route_.reset();
}

Result<kube::Client> ClusterApi::client() { return TRY(route()).client; }
Result<core::Secret> ClusterApi::kubeconfig() { return TRY(route()).kubeconfig; }

Result<ClusterApi::Route> ClusterApi::route() {
  if (const std::scoped_lock lock(mutex_); route_) return *route_;
  const kube::Credentials handed_out = TRY(credentials());
  const core::Secret usable = TRY(find_way(handed_out.kubeconfig));
  const std::scoped_lock lock(mutex_);
  if (!route_) route_ = {usable, session_.connect(TRY(kube::read_access(usable)))};
  return *route_;
}

std::shared_ptr<ClusterApi> open_api(const Session& session, const blueprint::Site& site) {
  if (site.cluster.plane == config::Plane::Aks) return std::make_shared<AksApi>(session, site.id);
  if (site.cluster.plane == config::Plane::Hosted) return std::make_shared<TenantApi>(session, site);
  return std::make_shared<KubeadmApi>(session, site);
}

bool is_out_of_reach(const Error& error) {
  return error.code == core::codes::unreachable || error.code == kube::needs_plugin;
}

bool is_passing(const Error& error) {
  return std::ranges::contains(config::words(core::codes::unreachable, "ServiceUnavailable", "InternalError", "Timeout",
                                             "ServerTimeout", "TooManyRequests", "Conflict"),
                               error.code);
}

}  // namespace azkctl::lifecycle
