#include "local/azure/network/peering.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "base/pki/digest.h"
#include "local/azure/network/ipv6.h"
#include "local/azure/resources.h"

namespace azkctl::local::azure {
namespace {

constexpr auto known_space_pointer = "/properties/remoteAddressSpace";

std::string remote_of(const Json& peering) { return core::text_at(peering, "/properties/remoteVirtualNetwork/id"); }

Json space_of(const Store& store, const std::string& network) {
  return core::at(*store.find(network), "/properties/addressSpace");
}

// Null if there is none.
core::Document peering_between(const Store& store, const std::string& from, const std::string& to) {
  for (const core::Document& each : store.below(from, peering_type)) {
    if (core::equals_ignoring_case(remote_of(*each), to)) return each;
  }
  return {};
}

core::Document counterpart_of(const Store& store, const Json& peering) {
  return peering_between(store, remote_of(peering), parse_id(core::text_at(peering, "/id")).root);
}

// A side that has lost its partner takes no other.
std::string state_of(const Store& store, const Json& peering) {
  const std::string partner = core::text_at(peering, "/private/partner");
  if (partner.empty()) return "Initiated";
  return core::text_at(*counterpart_of(store, peering), "/private/uid") == partner ? "Connected" : "Disconnected";
}

bool spaces_overlap(const Json& one, const Json& other) {
  for (const Json& a : core::list_at(one, "/addressPrefixes")) {
    for (const Json& b : core::list_at(other, "/addressPrefixes")) {
      const auto first = core::parse_cidr(core::text_at(a, ""));
      const auto second = core::parse_cidr(core::text_at(b, ""));
      if (first && second && first->overlaps(*second)) return true;
      const auto first6 = parse_ipv6_range(core::text_at(a, ""));
      const auto second6 = parse_ipv6_range(core::text_at(b, ""));
      if (first6 && second6 && first6->overlaps(*second6)) return true;
    }
  }
  return false;
}

// The codes are those of github.com/hashicorp/terraform/issues/18091 and github.com/Azure/ResourceModules/issues/731.
Answer<> check_new_peering(const Store& store, const Draft& draft) {
  const std::string& own = draft.id.root;
  const std::string remote = remote_of(draft.body);
  if (!peering_between(store, own, remote)->is_null())
    return refuse("AnotherPeeringAlreadyReferencesRemoteVnet",
                  fmt::format("{} is peered with {} already.", own, remote));
  if (spaces_overlap(space_of(store, own), space_of(store, remote)))
    return refuse("VnetAddressSpacesOverlap", fmt::format("The address spaces of {} and {} overlap.", own, remote));
  for (const auto& [near, far] : {std::pair{own, remote}, {remote, own}}) {
    for (const core::Document& other : store.below(near, peering_type)) {
      if (core::equals_ignoring_case(remote_of(*other), far) ||
          !spaces_overlap(core::at(*other, known_space_pointer), space_of(store, far)))
        continue;
      return refuse("VnetAddressSpaceOverlapsWithAlreadyPeeredVnet",
                    fmt::format("{} overlaps {}, which is peered with {}.", far, remote_of(*other), near));
    }
  }
  if (state_of(store, *counterpart_of(store, draft.body)) == "Disconnected")
    return refuse("RemotePeeringIsDisconnected",
                  fmt::format("The side in {} is Disconnected, and must be made anew.", remote));
  return {};
}

}  // namespace

Answer<> shape_peering(Subscription& subscription, const Draft& draft) {
  const Store& store = subscription.store;
  const std::string remote = remote_of(draft.body);
  if (draft.is_new()) TRY(check_new_peering(store, draft));
  // github.com/hashicorp/terraform/issues/30569
  if (core::flag_at(draft.body, "/properties/useRemoteGateways") &&
      store.users_of(remote + "/subnets/GatewaySubnet").empty())
    return refuse("RemoteVnetHasNoGateways", fmt::format("useRemoteGateways needs a gateway in {}.", remote));
  draft.body["private"] = draft.is_new() ? Json{{"uid", pki::random_uuid()}} : core::at(draft.before, "/private");
  if (core::at(draft.body, known_space_pointer).is_null())
    core::put(draft.body, known_space_pointer, space_of(store, remote));
  return {};
}

Answer<> connect_peering(Subscription& subscription, const Draft& draft) {
  Store& store = subscription.store;
  const core::Document other = counterpart_of(store, draft.body);
  if (!draft.is_new() || other->is_null()) return {};
  store.set(draft.id.text, "/private/partner", core::at(*other, "/private/uid"));
  store.set(core::text_at(*other, "/id"), "/private/partner", core::at(draft.body, "/private/uid"));
  return {};
}

void show_peering(const Subscription& subscription, Json& peering) {
  const Store& store = subscription.store;
  const auto lags = [&](const Json& side) {
    return !side.is_null() && core::at(side, known_space_pointer) != space_of(store, remote_of(side));
  };
  const bool here = lags(peering);
  const bool there = lags(*counterpart_of(store, peering));
  core::put(peering, "/properties/peeringState", state_of(store, peering));
  core::put(peering, "/properties/peeringSyncLevel",
            here && there ? "LocalAndRemoteNotInSync"
            : here        ? "LocalNotInSync"
            : there       ? "RemoteNotInSync"
                          : "FullyInSync");
}

Answer<Reply> put_peering(Subscription& subscription, const Call& call) {
  if (call.parameter("syncRemoteAddressSpace") == "true" && subscription.store.contains(call.id.text))
    subscription.store.unset(call.id.text, known_space_pointer);
  return put_resource(subscription, call);
}

}  // namespace azkctl::local::azure
