#include "job/cluster_api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl {
namespace {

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

Result<kube::Credentials> ClusterApi::personal_credentials(const Person& /*person*/) {
  return fail(fmt::format("{} is an AKS cluster, where people sign in through Microsoft Entra ID", cluster_.name()),
              "set controlPlane.aks.entra, or choose another cluster of the file with --cluster");
}

Result<std::string> ClusterApi::open_tunnel() {
  return fail(fmt::format("{} is an AKS cluster, for which azkctl creates no bastion", cluster_.name()),
              "reach a private AKS cluster from inside its network, or through HTTPS_PROXY");
}

void ClusterApi::forget() {
  const std::scoped_lock lock(mutex_);
  credentials_.reset();
  route_.reset();
}

Result<kube::Client> ClusterApi::client() { return TRY(route()).client; }
Result<kube::Client> ClusterApi::probed_client() {
  kube::Client usual = TRY(client());
  TRY(usual.certificate(probe_timeout));
  return usual;
}

Result<core::Secret> ClusterApi::kubeconfig() { return TRY(route()).kubeconfig; }

Result<ClusterApi::Route> ClusterApi::route() {
  if (const std::scoped_lock lock(mutex_); route_) return *route_;
  const kube::Credentials handed_out = TRY(credentials());
  const core::Secret usable = TRY(find_route(handed_out.kubeconfig));
  const std::scoped_lock lock(mutex_);
  if (!route_) route_ = {usable, TRY(client_for(session_, usable))};
  return *route_;
}

kube::Credentials named_after(const ResourceId& cluster, core::Secret kubeconfig, const std::string& suffix) {
  const std::string with_group = fmt::format("{}-{}", cluster.name(), cluster.group().name());
  return {.kubeconfig = std::move(kubeconfig),
          .id = cluster.text() + (suffix.empty() ? "" : "/" + suffix.substr(1)),
          .names = {cluster.name() + suffix, with_group + suffix,
                    fmt::format("{}-{}{}", with_group, cluster.subscription().name(), suffix)}};
}

bool is_out_of_reach(const Error& error) {
  return error.code == core::codes::unreachable || error.code == kube::needs_plugin;
}

bool is_transient(const Error& error) {
  return std::ranges::contains(config::words(core::codes::unreachable, "ServiceUnavailable", "InternalError", "Timeout",
                                             "ServerTimeout", "TooManyRequests", "Conflict"),
                               error.code);
}

}  // namespace azkctl
