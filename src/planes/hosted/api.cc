#include "planes/hosted/api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/tenant.h"
#include "blueprint/machines/tenant_objects.h"
#include "clients/arm/api.h"
#include "clients/kube/signing.h"
#include "planes/hosted/datastores.h"
#include "planes/plane.h"

namespace azkctl::planes {
namespace {

// Empty for a private tenant.
std::string public_server(const Json& plane, const char* pointer) {
  const std::string host = core::text_at(plane, pointer);
  return host.empty() ? "" : server_at(host, blueprint::public_api_port);
}

Error in_management(const Home& home, Error error) {
  const config::Cluster& management = home.management.cluster;
  if (error.code == "ResourceNotFound" || error.code == "ResourceGroupNotFound")
    return {
        fmt::format("the management cluster {} is not in the group {}", management.name, management.resource_group)};
  return core::fail_in("the management cluster " + management.name, std::move(error)).error();
}

}  // namespace

void TenantApi::refresh() {
  forget();
  forget_facts();
  const std::scoped_lock lock(mutex_);
  admin_access_.reset();
}

Result<kube::Credentials> TenantApi::personal_credentials(const Person& person) {
  kube::Access access = TRY(kube::read_access(TRY(credentials()).kubeconfig));
  const pki::Request request = TRY(pki::make_request({.name = person.name, .organization = person.group}));
  const kube::Client administrator = TRY(client());
  const std::string order = TRY(kube::order_certificate(administrator, request.text, person.lifetime));
  for (const core::Time start = session().clock.now(); session().clock.now() - start < std::chrono::minutes(1);) {
    access.connection.client_certificate_pem = TRY(kube::ordered_certificate(administrator, order));
    access.connection.client_key_pem = request.key;
    if (!access.connection.client_certificate_pem.empty())
      return named_after(target().site().id, kube::write_kubeconfig(access), "-" + person.name);
    if (!session().clock.sleep_for(std::chrono::milliseconds(250), session().stop)) return core::interrupted();
  }
  return fail("the tenant's controller manager has not signed the certificate within a minute",
              "`azkctl status` may tell why");
}

Result<TenantApi::Management> TenantApi::management() {
  if (const std::scoped_lock lock(mutex_); management_) return *management_;
  const blueprint::Site site = target().site();
  const engine::State state{{site.identity, TRY(session().arm.get(arm::path_of(site.identity)))}};
  const Json& identity = blueprint::creation_record(site, state);
  if (identity.is_null())
    return fail(fmt::format("the cluster {} does not exist", site.cluster.name), {}, "ResourceNotFound");
  const Target recorded{blueprint::as_recorded(site, identity), target().subscription};
  const Home home(recorded.site());
  const Result<kube::Client> client =
      plane_of(home.management.cluster).open_api(session(), home.management.site())->client();
  if (!client) return std::unexpected(in_management(home, client.error()));
  const std::scoped_lock lock(mutex_);
  return management_.emplace(home, *client);
}

Result<TenantApi::AdminAccess> TenantApi::admin_access() {
  if (const std::scoped_lock lock(mutex_); admin_access_) return *admin_access_;
  const auto [home, client] = TRY(management());
  const Result<Json> plane = client.find(home.plane_path());
  if (!plane) return std::unexpected(in_management(home, plane.error()));
  if (plane->is_null()) {
    return fail(
        fmt::format("{} has no TenantControlPlane {}/{}", home.management.cluster.name, home.namespace_name, home.name),
        "`azkctl plan` tells what is to be done");
  }
  const std::string name = core::text_at(*plane, "/status/kubeconfig/admin/secretName");
  const Json secret = name.empty() ? Json() : TRY(client.find(home.secret_path(name)));
  const core::Secret kubeconfig(pki::from_base64(core::text_at(secret, "/data/admin.conf")).value_or(""));
  if (kubeconfig.empty())
    return fail("the tenant has no credentials yet: " + plane_summary(home, *plane), {}, "ServiceUnavailable");
  AdminAccess found{*plane, TRY(kube::read_access(kubeconfig))};
  found.internal.server = "https://" + core::text_at(*plane, "/status/controlPlaneEndpoint");
  const std::scoped_lock lock(mutex_);
  return *(admin_access_ = std::move(found));
}

Result<TenantApi::Facts> TenantApi::read_facts() {
  const auto [plane, internal] = TRY(admin_access());
  const std::string endpoint = core::text_at(*plane, "/status/controlPlaneEndpoint");
  const auto parts = core::split(endpoint, ':');
  const std::optional<std::int64_t> port = core::parse_integer(parts.back());
  if (parts.size() != 2 || !core::parse_ipv4(parts[0]) || !port)
    return fail(fmt::format(
        "the tenant's operator reports '{}' as the address to join, which is not an IPv4 address with a port",
        core::printable(endpoint)));
  const std::string address(parts[0]);
  const auto version = core::parse_version(core::text_at(*plane, "/status/kubernetesResources/version/version"));
  return Facts{.endpoint = {address, address, static_cast<int>(*port)},
               .authority_hash = TRY(pki::key_hash(internal.connection.ca_pem)),
               .version = version ? fmt::to_string(*version) : "",
               .is_private = public_server(*plane, marks::public_address_pointer).empty()};
}

// A public tenant goes by its DNS name, unless from here only its address answers.
Result<core::Secret> TenantApi::fetch_kubeconfig() {
  const auto [plane, internal] = TRY(admin_access());
  kube::Access named = internal;
  kube::Access numbered = internal;
  named.server = public_server(*plane, marks::public_name_pointer);
  numbered.server = public_server(*plane, marks::public_address_pointer);
  if (numbered.server.empty()) return kube::write_kubeconfig(internal);
  const auto answers = [&](const kube::Access& access) {
    return session().connect(access).certificate(probe_timeout).has_value();
  };
  return kube::write_kubeconfig(named.server.empty() || (!answers(named) && answers(numbered)) ? numbered : named);
}

// A name may take longer to resolve than a run takes.
Result<core::Secret> TenantApi::find_route(const core::Secret& kubeconfig) {
  auto [plane, access] = TRY(admin_access());
  access.server = public_server(*plane, marks::public_address_pointer);
  return access.server.empty() ? MachineApi::find_route(kubeconfig) : kube::write_kubeconfig(access);
}

Result<> TenantApi::describe(Health& health) {
  const auto [home, client] = TRY(management());
  const Json plane = TRY(client.find(home.plane_path()));
  const std::string place = fmt::format("{}/{} in {}", home.namespace_name, home.name, home.management.cluster.name);
  if (plane.is_null())
    return fail(
        fmt::format("there is no TenantControlPlane {}; `azkctl restore` brings the tenant back from a backup", place));
  health.endpoint = core::text_at(plane, marks::public_name_pointer);
  if (health.endpoint.empty()) health.endpoint = core::text_at(plane, "/status/controlPlaneEndpoint");
  // It takes rights that a tenant's owner need not have.
  if (const Result<core::Time> end = end_of_unrenewed_certificate(client, home, plane))
    note_expiry("the datastore's certificate", end, session().clock.now(),
                "nothing renews it; see docs/tasks/hosted.md", health);
  TRY(examine_datastore_of(client, home, plane, health));
  const std::string summary = fmt::format("the control plane is {}: {}", place, plane_summary(home, plane));
  if (TRY(is_rolled_out(client, home, plane))) {
    health.notes.push_back(summary);
    return {};
  }
  health.problems.push_back(summary + ", and its rollout is not finished");
  health.problems.append_range(TRY(plane_problems(client, home)));
  return {};
}

}  // namespace azkctl::planes
