// Changing an AKS cluster's egress addresses, without cutting its nodes off from the API meanwhile.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/authorized_ranges.h"
#include "blueprint/aks/network_changes.h"
#include "blueprint/guards.h"
#include "blueprint/network.h"
#include "planes/aks/plane.h"

namespace azkctl::planes {
namespace {

Result<> admit(const Work& work, const engine::Resource& cluster, const std::vector<ResourceId>& addresses) {
  const Json before = core::list_at(*work.driver.known(cluster.id), blueprint::ranges_pointer);
  Json ranges = before;
  for (const ResourceId& address : addresses) {
    const core::Cidr range = TRY(
        blueprint::range_in(core::at(*work.driver.known(address), blueprint::address_reference(address).sources[0])));
    const auto covers = [&](const Json& each) {
      const Result<core::Cidr> admitted = blueprint::range_in(each);
      return admitted && admitted->contains(range);
    };
    if (std::ranges::none_of(ranges, covers)) ranges.push_back(fmt::to_string(range));
  }
  if (ranges == before) return {};
  work.tell("adding the new egress addresses to the API's authorized ranges first");
  Json patch{{"properties", {{"agentPoolProfiles", nullptr}}}};
  core::put(patch, blueprint::ranges_pointer, ranges);
  TRY(work.driver.amend(cluster, patch));
  return {};
}

Result<> get_balancer(const Work& work, const engine::Resource& cluster) {
  Json patch{{"properties", {{"agentPoolProfiles", nullptr}}}};
  for (const engine::Field& field : cluster.fields) {
    if (field.turn == std::to_underlying(blueprint::Turn::Outbound)) core::put(patch, field.pointer, *field.value);
  }
  TRY(work.driver.amend(cluster, patch));
  return {};
}

}  // namespace

void keep_nodes_connected(Job& job, const blueprint::Site& site) {
  const engine::Step& cluster = job.steps.at(site.id);
  if (cluster.action != engine::Action::Update) return;
  const bool has_ranges = !core::list_at(body_in(job.state, site.id), blueprint::ranges_pointer).empty();
  const Task admit_gateway = std::bind_back(admit, cluster.resource, blueprint::gateway_addresses(site));
  const engine::FieldChange* type = cluster.change_at("/properties/networkProfile/outboundType");
  for (engine::Step& step : job.steps) {
    if (step.action != engine::Action::Update || step.resource.owner != site.owner) continue;
    const engine::FieldChange* gateway = step.change_at(blueprint::gateway_pointer);
    const bool is_attached = gateway != nullptr && !gateway->to->is_null();
    if (has_ranges && (step.id == blueprint::gateway_id(site) || is_attached)) precede(step, admit_gateway);
    if (step.id.is_a(types::subnet) && type != nullptr && *type->to == "loadBalancer")
      precede(step, std::bind_back(get_balancer, cluster.resource));
  }
}

}  // namespace azkctl::planes
