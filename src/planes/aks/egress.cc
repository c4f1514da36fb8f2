// Changing the addresses by which an AKS cluster's nodes leave, without shutting them out of their API meanwhile.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/authorized_ranges.h"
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
  work.tell("the cluster's API is to admit the new addresses first");
  Json patch{{"properties", {{"agentPoolProfiles", nullptr}}}};
  core::put(patch, blueprint::ranges_pointer, ranges);
  TRY(work.driver.amend(cluster, patch));
  return {};
}

}  // namespace

void admit_before_leaving(Job& job, const blueprint::Site& site) {
  engine::Step* gateway = job.steps.find(blueprint::gateway_id(site));
  const engine::Step& cluster = job.steps.at(site.id);
  if (gateway == nullptr || gateway->action != engine::Action::Update || !cluster.is_change() ||
      core::list_at(body_in(job.state, site.id), blueprint::ranges_pointer).empty())
    return;
  precede(*gateway, std::bind_back(admit, cluster.resource, blueprint::gateway_addresses(site)));
}

}  // namespace azkctl::planes
