#include "resources/peerings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/spoke.h"
#include "clients/arm/api.h"
#include "config/defaults.h"

namespace azkctl::resources {
namespace {

bool is_declared_peering(const engine::Step& step, const blueprint::Site& site) {
  return step.id.is_a(types::peering) && step.resource.owner == site.owner && !step.resource.sent_whole &&
         step.action != engine::Action::Delete;
}

ResourceId remote_vnet(const Json& peering) {
  return ResourceId(core::text_at(peering, blueprint::remote_vnet_pointer));
}

bool is_disconnected(const Json& peering) {
  return core::text_at(peering, "/properties/peeringState") == "Disconnected";
}
bool is_out_of_sync(const Json& peering) {
  return core::text_at(peering, "/properties/peeringSyncLevel").starts_with("Local");
}

// The step of the same peering's other side; null if there is none.
engine::Step* other_side(Job& job, const engine::Step& side) {
  const ResourceId remote = remote_vnet(engine::creation_body(side.resource));
  for (engine::Step& step : job.steps) {
    if (!step.id.is_a(types::peering) || step.id.parent() != remote || step.resource.owner != side.resource.owner)
      continue;
    const bool goes = step.action == engine::Action::Delete;
    if (remote_vnet(goes ? body_in(job.state, step.id) : engine::creation_body(step.resource)) == side.id.parent())
      return &step;
  }
  return nullptr;
}

// A disconnected side never connects again, and keeps the other from being made:
// learn.microsoft.com/azure/virtual-network/virtual-network-troubleshoot-peering-issues. Its claim stays meanwhile.
Result<> write_peering(const Work& work, const std::vector<ResourceId>& sides) {
  arm::Client& client = work.session.arm;
  for (const ResourceId& side : sides) {
    if (is_disconnected(*TRY(client.settle(arm::path_of(side)))))
      TRY(client.run({.method = "DELETE", .path = arm::path_of(side)}, TRY(work.pass.permit(side))));
  }
  TRY(work.driver.carry_out(work.step));
  const core::Document live = work.driver.known(work.step.id);
  if (!is_out_of_sync(*live)) return {};
  TRY(client.run({.method = "PUT",
                  .path = arm::path_of(work.step.id) + "&syncRemoteAddressSpace=true",
                  .body = arm::writable(work.step.id, *live)}));
  return {};
}

void renew_peering(engine::Step& step, std::string reason) {
  if (step.action != engine::Action::Keep) return;
  step.action = engine::Action::Update;
  step.reason = std::move(reason);
}

bool changes_its_range(Job& job, const ResourceId& vnet) {
  const engine::Step* step = job.steps.find(vnet);
  return step != nullptr && step->changes_within("/properties/addressSpace/addressPrefixes");
}

std::optional<core::Cidr> overlap_within(const Json& prefixes, core::Cidr range) {
  for (const Json& prefix : prefixes) {
    if (const auto other = core::parse_cidr(core::text_at(prefix, "")); other && other->overlaps(range)) return *other;
  }
  return std::nullopt;
}

// Why Azure would not make this side, as the VNet that is to hold it shows; empty if it would.
std::string obstacle_to(const engine::Step& side, const blueprint::Site& site, const Json& vnet) {
  const ResourceId remote = remote_vnet(engine::creation_body(side.resource));
  const bool is_in_hub = remote == site.vnet;
  const core::Cidr range = *config::vnet(site.cluster)->cidr;
  for (const Json& other : core::list_at(vnet, "/properties/virtualNetworkPeerings")) {
    const std::string name = core::text_at(other, "/name");
    if (remote_vnet(other) == remote) {
      return fmt::format(
          "the peering {} already leads to {}; {}", name, remote.name(),
          is_in_hub ? "to use that peering, write bothSides: false" : "keep that name, or remove that peering first");
    }
    const auto taken = overlap_within(core::list_at(other, "/properties/remoteAddressSpace/addressPrefixes"), range);
    if (is_in_hub && taken)
      return fmt::format("{} overlaps {}, behind the other VNet's peering {}; choose another network.vnet.cidr", range,
                         *taken, name);
  }
  const auto own = overlap_within(core::list_at(vnet, "/properties/addressSpace/addressPrefixes"), range);
  return is_in_hub && own
             ? fmt::format("{} overlaps the other VNet's range {}; choose another network.vnet.cidr", range, *own)
             : "";
}

void warn_of_hidden_ranges(Job& job, const blueprint::Site& site, const ResourceId& hub) {
  const Json& prefixes = core::list_at(body_in(job.state, hub), "/properties/addressSpace/addressPrefixes");
  for (const auto& [key, range] : {std::pair{"serviceCidr", std::optional(config::service_cidr(site.cluster))},
                                   {"podCidr", config::pod_cidr(site.cluster)}}) {
    if (const auto hidden = range ? overlap_within(prefixes, *range) : std::nullopt) {
      job.warnings.add(fmt::format("network.{} is {}, so pods of {} cannot reach those addresses of {} ({})", key,
                                   *range, site.cluster.name, hub.name(), *hidden));
    }
  }
}

}  // namespace

void check_peerings(Job& job, const blueprint::Site& site) {
  for (engine::Step& step : job.steps) {
    if (step.action != engine::Action::Create || !is_declared_peering(step, site)) continue;
    const ResourceId vnet = step.id.parent();
    if (std::string obstacle = obstacle_to(step, site, body_in(job.state, vnet)); !obstacle.empty())
      engine::refuse(step, std::move(obstacle));
    if (vnet != site.vnet) warn_of_hidden_ranges(job, site, vnet);
  }
}

void add_peering_repairs(Job& job, const blueprint::Site& site) {
  for (engine::Step& step : job.steps) {
    if (!is_declared_peering(step, site)) continue;
    const Json& live = body_in(job.state, step.id);
    std::vector<ResourceId> sides{step.id};
    engine::Step* other = other_side(job, step);
    if (other != nullptr && other->action == engine::Action::Delete) {
      other->phase = Phase::Resources;
      job.steps.order(job.steps.planned({other->resource.holder}), other->key());
      job.steps.order({other->key()}, step.key());
      renew_peering(step, "the peering is recreated, to wait for the side that the other VNet's owner creates");
    } else if (other != nullptr) {
      sides.push_back(other->id);
    }
    if (is_disconnected(live)) renew_peering(step, "the peering is disconnected, so it is recreated");
    if (is_out_of_sync(live) || changes_its_range(job, remote_vnet(live)))
      renew_peering(step, "the peering is synced with the other VNet's new range");
    if (!step.is_change()) continue;
    for (const ResourceId& side : sides)
      step.effects.push_back({.what = "a disconnected side of the peering", .id = side});
    step.task = std::bind_back(write_peering, sides);
  }
}

}  // namespace azkctl::resources
