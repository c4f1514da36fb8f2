#include "planes/machines/access/api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "config/defaults.h"
#include "incluster/local_files.h"

namespace azkctl::planes {

MachineApi::MachineApi(const Session& session, const blueprint::Site& site)
    : ClusterApi(session, site.id), target_{site.cluster, site.subscription.name()} {}

Result<MachineApi::Facts> MachineApi::facts() {
  if (const std::scoped_lock lock(mutex_); facts_) return *facts_;
  Facts found = TRY(read_facts());
  const std::scoped_lock lock(mutex_);
  return *(facts_ = std::move(found));
}

void MachineApi::forget_facts() {
  const std::scoped_lock lock(mutex_);
  facts_.reset();
}

Result<core::Secret> MachineApi::find_route(const core::Secret& kubeconfig) {
  const Facts cluster = TRY(facts());
  if (!cluster.is_private) return kubeconfig;
  kube::Access access = TRY(kube::read_access(kubeconfig));
  const Result<std::string> direct = session().connect(access).certificate(probe_timeout);
  if (direct) return kubeconfig;
  if (direct.error().code == core::codes::interrupted) return std::unexpected(direct.error());
  // A certificate that does not fit is some other host's, on a network of the same range.
  if (!target_.cluster.bastion) return fail(direct.error().message, {}, core::codes::unreachable);

  access.server = TRY(open_tunnel());
  return kube::write_kubeconfig(access);
}

Result<std::string> MachineApi::open_tunnel() {
  const Facts cluster = TRY(facts());
  if (!cluster.is_private)
    return fail(fmt::format("the API of {} is public, and needs no tunnel", target_.cluster.name),
                "`azkctl kubeconfig` is enough");
  if (!target_.cluster.bastion)
    return fail(fmt::format("the cluster {} has no bastion", target_.cluster.name),
                "add a bastion and an ssh key to the file, and run `azkctl apply`");
  const Hop hop = TRY(bastion());
  std::unique_ptr<Tunnel> tunnel = TRY(Tunnel::open(session(), hop, cluster.endpoint.address, cluster.endpoint.port));
  const std::scoped_lock lock(mutex_);
  return server_at("127.0.0.1", tunnels_.emplace_back(std::move(tunnel))->port());
}

bool MachineApi::has_tunnel() {
  const std::scoped_lock lock(mutex_);
  return !tunnels_.empty();
}

Result<Hop> MachineApi::bastion() {
  const blueprint::Site site = target_.site();
  const core::Document vm = TRY(session().arm.get(arm::path_of(site.named(types::vm, config::bastion_pool))));
  const core::Document address =
      TRY(session().arm.get(arm::path_of(site.named(types::public_ip, config::bastion_pool))));
  const std::optional<std::string>& key = site.cluster.ssh.private_key_file;
  Hop hop{.user = core::text_at(*vm, "/properties/osProfile/adminUsername"),
          .address = core::text_at(*address, "/properties/ipAddress"),
          .machine_uid = core::text_at(*vm, "/properties/vmId"),
          .key = key ? incluster::locate(*key, site.cluster, session().home) : std::filesystem::path()};
  if (hop.user.empty() || hop.address.empty())
    return fail("the bastion does not exist yet", {}, core::codes::unreachable);
  return hop;
}

std::string server_at(const std::string& address, int port) { return fmt::format("https://{}:{}", address, port); }

}  // namespace azkctl::planes
