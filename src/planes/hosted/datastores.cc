#include "planes/hosted/datastores.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "blueprint/machines/tenant_objects.h"

namespace azkctl::planes {
namespace {

// The labels of the first endpoint's host before "svc": perhaps a pod, then a Service and its namespace.
std::vector<std::string> inner_host(const Json& store) {
  const std::string endpoint = core::text_at(store, "/spec/endpoints/0");
  std::vector<std::string> labels;
  for (const std::string_view label : core::split(core::split(endpoint, ':')[0], '.')) {
    if (label == "svc" && labels.size() >= 2) return labels;
    labels.emplace_back(label);
  }
  return {};
}

// Null if there is none. The operators' charts name the Service for clients NAME-client.
Result<Json> members_behind(const kube::Client& client, const std::vector<std::string>& host) {
  const std::string& service = host[host.size() - 2];
  for (Json& set :
       TRY(client.list(fmt::format("/apis/apps/v1/namespaces/{}/statefulsets", http::escape(host.back()))))) {
    const std::string name = core::text_at(set, "/metadata/name");
    if (service == name || service == name + "-client" || service == core::text_at(set, "/spec/serviceName"))
      return std::move(set);
  }
  return Json();
}

// `whose` completes "the datastore NAME".
Result<> examine_store(const kube::Client& client, config::Operator kind, const std::string& name,
                       const std::string& whose, Health& health) {
  const Json store = TRY(find_store(client, kind, name));
  const std::vector<std::string> host = inner_host(store);
  if (core::text_at(store, "/spec/driver") != "etcd" || host.empty()) return {};
  const Json set = TRY(members_behind(client, host));
  const std::string subject = fmt::format("the datastore {} {}", name, whose);
  const bool names_pods = host.size() > 2;
  if (set.is_null()) {
    (names_pods ? health.problems : health.notes)
        .push_back(fmt::format("{} has no StatefulSet of etcd in the namespace {}", subject, host.back()));
    return {};
  }
  // Fewer replicas take no member out of etcd.
  const std::int64_t members = std::max<std::int64_t>(
      core::integer_at(set, "/spec/replicas"), names_pods ? std::ssize(core::list_at(store, "/spec/endpoints")) : 1);
  const std::int64_t ready = core::integer_at(set, "/status/readyReplicas");
  const std::string count = fmt::format("StatefulSet {}/{} has {} of {} ready", host.back(),
                                        core::text_at(set, "/metadata/name"), ready, core::counted(members, "member"));
  if (2 * ready <= members) {
    health.problems.push_back(fmt::format("{} has no majority, so nothing can be stored: {}", subject, count));
  } else if (ready < members) {
    health.notes.push_back(fmt::format("{} still has a majority: {}", subject, count));
  }
  return {};
}

Result<> examine_stores_of(const kube::Client& client, config::Operator kind, Health& health) {
  const Result<Json> planes = client.list(blueprint::operator_root(kind) + "/tenantcontrolplanes");
  if (!planes) return planes.error().code == "NotFound" ? Result<>() : std::unexpected(planes.error());
  std::map<std::string, std::vector<std::string>> tenants;
  for (const Json& plane : *planes) {
    if (const std::string store = core::text_at(plane, "/spec/dataStore"); !store.empty())
      tenants[store].push_back(core::text_at(plane, "/metadata/name"));
  }
  for (const auto& [store, names] : tenants) {
    const std::string whose = names.size() == 1 ? "the tenant " + names[0] : core::counted(std::ssize(names), "tenant");
    TRY(examine_store(client, kind, store, "of " + whose, health));
  }
  return {};
}

Result<> unless_denied(Result<> examined, std::string_view what, Health& health) {
  if (examined || !kube::is_denied(examined.error())) return examined;
  health.notes.push_back(fmt::format("{} cannot be checked: {}", what, examined.error().message));
  return {};
}

}  // namespace

Result<Json> find_store(const kube::Client& management, config::Operator kind, const std::string& name) {
  return management.find(blueprint::operator_root(kind) + "/datastores/" + http::escape(name));
}

Result<Json> datastore_members(const kube::Client& management, config::Operator kind, const std::string& name) {
  const std::vector<std::string> host = inner_host(TRY(find_store(management, kind, name)));
  return host.empty() ? Json() : members_behind(management, host);
}

Result<> examine_datastore_of(const kube::Client& management, const Home& home, const Json& plane, Health& health) {
  const std::string store = core::text_at(plane, "/spec/dataStore");
  if (store.empty()) return {};
  return unless_denied(examine_store(management, home.kind, store, "in " + home.management.cluster.name, health),
                       "the tenant's datastore", health);
}

Result<> examine_datastores(const kube::Client& management, Health& health) {
  // Without the right to list a kind, only discovery tells whether there is any.
  const Json served = TRY(management.get("/apis"));
  for (const config::Operator kind : {config::Operator::Steward, config::Operator::Kamaji}) {
    const auto is_its = [&](const Json& group) { return core::text_at(group, "/name") == blueprint::api_group(kind); };
    if (std::ranges::any_of(core::list_at(served, "/groups"), is_its))
      TRY(unless_denied(examine_stores_of(management, kind, health), "the tenants' datastores", health));
  }
  return {};
}

}  // namespace azkctl::planes
