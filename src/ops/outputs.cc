#include "ops/outputs.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

class OutputReader {
 public:
  explicit OutputReader(const Session& session) : session_(session) {}

  Result<Json> read(const Target& target) && {
    const blueprint::Site site = target.site();
    outputs_ = {{"name", target.cluster.name},
                {"id", site.id.text()},
                {"subscriptionId", target.subscription},
                {"resourceGroup", site.group.name()},
                {"nodeResourceGroup", site.group.name()},
                {"endpoint", nullptr},
                {"bastionAddress", nullptr},
                {"oidcIssuer", nullptr},
                {"addonIdentities", Json::object()},
                {"workloadIdentities", Json::object()},
                {"notes", Json::array()}};
    const std::optional<planes::Outputs> known = TRY(planes::plane_of(target.cluster).read_outputs(session_, target));
    if (!known)
      return fail(fmt::format("the cluster {} does not exist", site.cluster.name), "`azkctl apply` creates it");
    if (!known->values->is_null()) outputs_.update(*known->values);
    if (known->endpoint != "") outputs_["endpoint"] = TRY(or_noted("the endpoint", known->endpoint));
    if (!known->identity.empty()) {
      const ResourceId& kubelet = known->kubelet_identity;
      const Json own = TRY(identity_at(known->identity));
      outputs_["identities"] = {{"cluster", own},
                                {"kubelet", kubelet == known->identity ? own
                                            : kubelet.empty()          ? Json()
                                                                       : TRY(identity_at(kubelet))}};
    }
    outputs_["egressAddresses"] = TRY(or_noted("the egress addresses", egress_of(known->egress)));
    if (!known->bastion.empty())
      outputs_["bastionAddress"] = TRY(or_noted("the bastion's address", address_at(known->bastion)));
    if (!target.cluster.workload_identities) return std::move(outputs_);
    for (const config::WorkloadIdentity& workload : *target.cluster.workload_identities) {
      Json identity = TRY(identity_at(site.identity_of(workload)));
      if (!identity.is_null()) {
        identity["namespace"] = workload.namespace_name;
        identity["serviceAccount"] = workload.service_account.value_or(workload.name);
      }
      outputs_["workloadIdentities"][workload.name] = std::move(identity);
    }
    return std::move(outputs_);
  }

 private:
  // All or nothing, since a part would make a wrong allow list.
  Result<Json> egress_of(planes::Egress egress) const {
    if (egress.is_routed) return fail("traffic follows your own routes, and leaves from your firewall's addresses");
    for (const ResourceId& id : egress.subnets) {
      const ResourceId gateway(core::text_at(*TRY(existing(id)), "/properties/natGateway/id"));
      if (gateway.empty()) continue;
      const core::Document body = TRY(existing(gateway));
      egress.add_addresses(core::list_at(*body, "/properties/publicIpAddresses"));
      egress.add_addresses(core::list_at(*body, "/properties/publicIpPrefixes"));
    }
    std::set<Json> addresses;
    for (const ResourceId& id : egress.addresses) addresses.insert(TRY(address_at(id)));
    if (addresses.empty()) return fail("Azure lists none");
    return Json(addresses);
  }

  Result<Json> address_at(const ResourceId& id) const {
    const std::string address = core::text_at(
        *TRY(existing(id)), id.is_a(types::public_ip_prefix) ? "/properties/ipPrefix" : "/properties/ipAddress");
    if (address.empty()) return fail(fmt::format("{} has no address yet", id));
    return Json(address);
  }

  Result<Json> identity_at(const ResourceId& id) {
    return or_noted("the identity " + id.name(), existing(id).transform([&](const core::Document& body) {
      return Json{{"id", id.text()},
                  {"clientId", planes::text_or_null(*body, "/properties/clientId")},
                  {"principalId", planes::text_or_null(*body, "/properties/principalId")}};
    }));
  }

  Result<core::Document> existing(const ResourceId& id) const {
    core::Document body = TRY(session_.arm.get(arm::path_of(id)));
    if (body->is_null()) return fail(fmt::format("{} does not exist", id));
    return body;
  }

  // A value that does not exist, or that this login may not read, becomes null with a note. Other errors are passed on.
  Result<Json> or_noted(const std::string& what, Result<Json> value) {
    if (value || (!value.error().code.empty() && value.error().code != "AuthorizationFailed")) return value;
    outputs_["notes"].push_back(fmt::format("{} cannot be shown: {}", what, value.error().message));
    return Json();
  }

  const Session& session_;
  Json outputs_;
};

}  // namespace

Result<Json> read_outputs(const Session& session, const Target& target) { return OutputReader(session).read(target); }

}  // namespace azkctl::ops
