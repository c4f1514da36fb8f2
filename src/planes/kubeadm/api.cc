#include "planes/kubeadm/api.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/load_balancers.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "planes/health.h"
#include "planes/machines/groups.h"

namespace azkctl::planes {
namespace {

constexpr auto no_certificate = "NoCertificate";

// A cluster that was made again under the same name has another authority.
bool serves(const http::Connection& kept, const KubeadmApi::Facts& cluster, core::Time until) {
  return pki::key_hash(kept.ca_pem) == cluster.authority_hash &&
         pki::key_matches({kept.client_certificate_pem, kept.client_key_pem}) &&
         pki::expiry(kept.client_certificate_pem).value_or(core::Time()) > until;
}

}  // namespace

Result<KubeadmApi::Facts> KubeadmApi::read_facts() {
  const blueprint::Site written = target().site();
  engine::State sets;
  for (const std::string_view type : {types::scale_set, types::availability_set}) {
    const ResourceId id = written.named(type, config::control_plane_pool);
    sets[id] = TRY(session().arm.get(arm::path_of(id)));
  }
  const Json& set = blueprint::live_set(written, config::control_plane_pool, sets);
  if (set.is_null())
    return fail(fmt::format("the cluster {} does not exist", written.cluster.name), {}, "ResourceNotFound");
  Facts found{.authority_hash = core::text_at(set, marks::authority_tag),
              .version = core::text_at(
                  set, core::at(set, marks::upgrading_tag).is_null() ? marks::running_tag : marks::upgrading_tag),
              .control_plane = ResourceId(core::text_at(set, "/id"))};
  if (found.authority_hash.empty())
    return fail("the cluster's control plane has not been initialised", "`azkctl apply` initialises it");

  const Target live{blueprint::with_creation_settings(written, sets), target().subscription};
  found.endpoint = TRY(read_endpoint(session(), live.site()));
  found.is_private = config::is_private(live.cluster);
  return found;
}

Result<kube::Credentials> KubeadmApi::sign_in() {
  if (session().credentials.empty())
    return fail("there is no folder to keep the cluster's credentials in", "set AZKCTL_HOME");
  const Facts cluster = TRY(facts());
  const Result<kube::Access> kept = fetch_kubeconfig().and_then(kube::read_access);
  if (!kept || !serves(kept->connection, cluster, session().clock.now() + renewal_margin)) {
    const core::Secret fresh = TRY(have_signed({"azkctl-admin", administrators, std::chrono::days(365)}));
    TRY(core::replace_file(kept_file(), fresh.reveal()));
    forget();
  }
  return credentials();
}

Result<kube::Credentials> KubeadmApi::personal_credentials(const Person& person) {
  return named_after(target().site().id, TRY(have_signed(person)), "-" + person.name);
}

Result<core::Secret> KubeadmApi::fetch_kubeconfig() {
  const Facts cluster = TRY(facts());
  Result<kube::Access> kept = core::read_file(kept_file()).and_then([](const std::string& text) {
    return kube::read_access(core::Secret(text));
  });
  if (!kept || !serves(kept->connection, cluster, session().clock.now()))
    return fail(
        "this machine has no certificate for the cluster; `azkctl kubeconfig` or `azkctl apply` gets a certificate", {},
        no_certificate);
  kept->server = server_at(cluster.endpoint.address, cluster.endpoint.port);
  return kube::write_kubeconfig(*kept);
}

// Any control plane can sign, and one may be down.
Result<core::Secret> KubeadmApi::have_signed(const Person& person) {
  const Facts cluster = TRY(facts());
  const pki::Request request = TRY(pki::make_request({.name = person.name, .organization = person.group}));
  const engine::State state = TRY(read_machines(session(), cluster.control_plane));
  Error last{"the cluster has no control-plane machine",
             "`azkctl restore` brings the control plane back from a backup"};
  const std::vector<Machine> machines = machines_in(state, cluster.control_plane);
  for (const Machine& machine : machines) {
    if (&machine != &machines.back() && !TRY(takes_scripts(session(), machine))) continue;
    const Result<std::string> output = run_script(session(), machine, bootstrap::sign(request.text, person.lifetime));
    if (!output && output.error().code == core::codes::interrupted) return std::unexpected(output.error());
    const std::string both = output.value_or("");
    const std::size_t second = std::min(both.rfind("-----BEGIN"), both.size());
    const http::Connection answer{
        .ca_pem = both.substr(second), .client_certificate_pem = both.substr(0, second), .client_key_pem = request.key};
    if (serves(answer, cluster, session().clock.now()))
      return kube::write_kubeconfig(
          {.server = server_at(cluster.endpoint.address, cluster.endpoint.port), .connection = answer});
    last = output ? Error{machine.host + " answered with a certificate for another key or cluster",
                          "someone else may be signing in right now; try again"}
                  : output.error();
  }
  return std::unexpected(last);
}

std::filesystem::path KubeadmApi::kept_file() const {
  const std::string hash = pki::short_hash(core::lower(target().site().id.text()), 8);
  return session().credentials / fmt::format("v1-{}.kubeconfig", hash);
}

Result<bootstrap::Endpoint> read_endpoint(const Session& session, const blueprint::Site& site) {
  const engine::Reference place = blueprint::api_address(site);
  const core::Document holder = TRY(session.arm.get(arm::path_of(place.target)));
  const std::string address = core::text_at(*holder, place.sources[0]);
  if (!core::parse_ipv4(address)) return fail(fmt::format("{} has no address for the API", place.target));
  return bootstrap::Endpoint{.name = "api.azkctl.internal", .address = address};
}

}  // namespace azkctl::planes
