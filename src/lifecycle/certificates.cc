#include "lifecycle/certificates.h"

#include <nlohmann/json.hpp>

#include "core/marks.h"
#include "lifecycle/machine_growth.h"
#include "lifecycle/run_command.h"
#include "pki/certificate.h"

namespace azkctl::lifecycle {
namespace {

// Each machine decides for itself, since one that joined later or was upgraded has newer ones. One that cannot be asked
// must not keep the others from theirs, nor the next steps from replacing it.
Result<> renew_certificates(const Work& work, const SelfManaged& cluster) {
  const ResourceId& set = cluster.control_plane().set;
  const std::vector<Machine> machines = TRY(settled_machines(work, set));
  core::Time earliest = work.session.clock.now() + certificate_lifetime;
  std::vector<Error> failures;
  for (const Machine& machine : machines) {
    work.tell("on " + machine.host);
    const Result<std::string> certificate =
        run_script(work.session, machine, bootstrap::renew_certificates(static_cast<int>(renewal_margin.count()) + 1));
    // A script that ran and failed may have harmed its machine.
    if (!certificate && !certificate.error().excerpt.empty()) return std::unexpected(certificate.error());
    if (!certificate) failures.push_back(certificate.error());
    earliest = std::min(earliest, certificate.and_then(pki::expiry).value_or(earliest));
  }
  if (work.session.stop.stop_requested()) return core::interrupted();
  if (!failures.empty()) return 2 * failures.size() < machines.size() ? Result<>() : std::unexpected(failures[0]);
  Json patch;
  core::put(patch, marks::certificates_tag, core::timestamp(earliest));
  TRY(work.driver.amend({.id = set, .owner = cluster.site.owner}, patch));
  return {};
}

}  // namespace

ResourceId add_certificate_renewal(Job& job, const SharedCluster& cluster, std::vector<ResourceId> after) {
  const Json& set = body_in(job.state, cluster->control_plane().set);
  core::Time end = core::parse_timestamp(core::text_at(set, marks::certificates_tag)).value_or(core::Time::max());
  if (!cluster->api_unreachable) {
    const auto served = [](const kube::Client& client) { return client.certificate(std::chrono::seconds(15)); };
    end = std::min(end, cluster->api->client().and_then(served).and_then(pki::expiry).value_or(end));
  }
  PlannedAction planned;
  if (end < cluster->session.clock.now() + renewal_margin)
    planned = {engine::Action::Update, "they end at " + core::timestamp(end) + "; each control plane restarts in turn"};
  const engine::Step step =
      cluster->step("certificates", "certificates of the control plane", planned, std::move(after));
  job.add(step, [cluster](const Work& work) { return renew_certificates(work, *cluster); });
  return step.id;
}

}  // namespace azkctl::lifecycle
