#include "planes/hosted/ranges.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "config/defaults.h"
#include "planes/hosted/home.h"
#include "planes/plane.h"

namespace azkctl::planes {
namespace {

Result<Ranges> tenant_ranges(const kube::Client& management, const blueprint::Site& tenant) {
  const Home home(tenant);
  const Json service = TRY(management.find(home.public_service_path()));
  const Json plane = service.is_null() ? TRY(management.find(home.plane_path())) : Json();
  return ranges_in(service, plane, tenant.cluster);
}

}  // namespace

// A public tenant has them on its Service, and a private one on its control plane, beside those of its own workers.
Ranges ranges_in(const Json& service, const Json& plane, const config::Cluster& tenant) {
  if (!service.is_null()) return ranges_among(core::list_at(service, "/spec/loadBalancerSourceRanges"));
  Ranges ranges = ranges_among(core::list_at(plane, "/spec/networkProfile/loadBalancerSourceRanges"));
  const std::string own = core::text_at(plane, marks::own_ranges_pointer);
  std::erase_if(ranges,
                [&](core::Cidr range) { return std::ranges::contains(core::split(own, ','), fmt::to_string(range)); });
  if (!core::at(plane, marks::own_ranges_pointer).is_null()) return ranges;
  for (const config::Subnet& subnet : config::subnets(tenant)) {
    if (subnet.cidr && ranges.size() > 1) std::erase(ranges, *subnet.cidr);
  }
  return ranges;
}

Result<> keep_tenant_ranges(Job& job, const Session& session, Target& live) {
  const blueprint::Site site = live.site();
  if (!omits_ranges(live.cluster) || blueprint::creation_record(site, job.state).is_null()) return {};
  const Home home(site);
  Result<Ranges> ranges =
      api_of(job, session, home.management.site())->client().and_then([&](const kube::Client& client) {
        return tenant_ranges(client, site);
      });
  if (session.stop.stop_requested()) return core::interrupted();
  if (!ranges || ranges->empty()) return {};
  live.cluster.control_plane.authorized_ranges = *ranges;
  job.notes.add(ranges_note(live.cluster, fmt::to_string(fmt::join(*ranges, ", "))));
  return {};
}

Result<> admit_tenant_ranges(const Work& work, const kube::Client& management, const blueprint::Site& tenant) {
  if (!omits_ranges(tenant.cluster) || TRY(tenant_ranges(management, tenant)).empty()) return {};
  return work.pass.admit(std::array{
      engine::Effect{.harm = engine::Harm::Guard,
                     .what = "the tenant has authorizedRanges that the plan could not see",
                     .remedy = "run this again to keep them, or write `authorizedRanges: []` to lift them"}});
}

}  // namespace azkctl::planes
