#include "lifecycle/cluster_api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "lifecycle/kubeadm_api.h"
#include "lifecycle/tenant_api.h"
#include "pki/digest.h"

namespace azkctl::lifecycle {
namespace {

kube::Credentials named_after(const ResourceId& cluster, core::Secret kubeconfig, const std::string& suffix = {}) {
  const std::string with_group = fmt::format("{}-{}", cluster.name(), cluster.group().name());
  return {.kubeconfig = std::move(kubeconfig),
          .id = cluster.text() + (suffix.empty() ? "" : "/" + suffix.substr(1)),
          .names = {cluster.name() + suffix, with_group + suffix,
                    fmt::format("{}-{}{}", with_group, cluster.subscription().name(), suffix)}};
}

class AksApi final : public ClusterApi {
 public:
  AksApi(const Session& session, const ResourceId& cluster) : ClusterApi(session, cluster), cluster_(cluster) {}

  Result<kube::Credentials> admin_credentials() override {
    Result<core::Secret> kubeconfig = hand_out("/listClusterAdminCredential");
    if (!kubeconfig && kubeconfig.error().code == "BadRequest")
      kubeconfig.error().help =
          "with entra.disableLocalAccounts there is no administrator's certificate; leave out --admin";
    return named_after(cluster_, TRY(std::move(kubeconfig)), "-admin");
  }

 private:
  Result<core::Secret> fetch_kubeconfig() override {
    return kube::with_own_plugin(TRY(hand_out("/listClusterUserCredential")), arm::aks_audience, session().entra.plugin,
                                 {});
  }

  // A program gets the login for its plugin in here, and so in memory, and not in its own environment.
  Result<core::Secret> find_way(const core::Secret& kubeconfig) override {
    return kube::with_own_plugin(kubeconfig, arm::aks_audience, session().entra.plugin, session().entra.environment);
  }

  Result<core::Secret> hand_out(std::string_view action) const {
    const core::Document reply = TRY(session().arm.run({.method = "POST", .path = arm::path_of(cluster_, action)}));
    const Result<std::string> text = pki::from_base64(core::text_at(*reply, "/kubeconfigs/0/value"));
    if (!text || text->empty()) return fail(fmt::format("Azure returned no kubeconfig for {}", cluster_));
    return core::Secret(*text);
  }

  ResourceId cluster_;
};

Result<kube::Client> client_for(const Session& session, const core::Secret& kubeconfig) {
  const kube::Access access = TRY(kube::read_access(kubeconfig));
  kube::Client client = session.connect(access).guarded();
  if (!access.token.empty() || !access.connection.client_key_pem.empty()) return client;
  return client.with_tokens(
      [tokens = std::make_shared<arm::TokenCache>(session.entra.token, session.clock)](const core::Secret& refused) {
        if (!refused.empty()) tokens->discard(refused);
        return tokens->get();
      });
}

}  // namespace

Result<kube::Credentials> ClusterApi::credentials() {
  if (const std::scoped_lock lock(mutex_); credentials_) return *credentials_;
  core::Secret fetched = TRY(fetch_kubeconfig());
  const std::scoped_lock lock(mutex_);
  credentials_ = named_after(cluster_, std::move(fetched));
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
  if (!route_) route_ = {usable, TRY(client_for(session_, usable))};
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

bool is_transient(const Error& error) {
  return std::ranges::contains(config::words(core::codes::unreachable, "ServiceUnavailable", "InternalError", "Timeout",
                                             "ServerTimeout", "TooManyRequests", "Conflict"),
                               error.code);
}

}  // namespace azkctl::lifecycle
