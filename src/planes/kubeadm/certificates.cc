// A kubeadm control plane's certificates last a year. A tag has their end, so that it shows also once the API is down.

#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/certificate.h"
#include "planes/kubeadm/plane.h"
#include "planes/machines/groups.h"

namespace azkctl::planes {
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

StepId add_certificate_renewal(Job& job, const SharedCluster& cluster, const StepIds& after) {
  const Json& set = body_in(job.state, cluster->control_plane().set);
  core::Time end = core::parse_timestamp(core::text_at(set, marks::certificates_tag)).value_or(core::Time::max());
  if (!cluster->api_unreachable) {
    const auto served = [](const kube::Client& client) { return client.certificate(std::chrono::seconds(15)); };
    end = std::min(end, cluster->api->client().and_then(served).and_then(pki::expiry).value_or(end));
  }
  PlannedAction planned;
  if (end < cluster->session.clock.now() + renewal_margin)
    planned = {engine::Action::Update,
               "they expire at " + core::timestamp(end) + "; the control plane restarts, one machine at a time"};
  const engine::Step step = cluster->step("certificates", "certificates of the control plane", planned);
  job.steps.add(step, after, [cluster](const Work& work) { return renew_certificates(work, *cluster); });
  return step.key();
}

void KubeadmPlane::add_certificates(const kube::Client& client, const kube::Access& access, core::Time now,
                                    Health& health) const {
  note_expiry("the API server's certificate", client.certificate(std::chrono::seconds(15)).and_then(pki::expiry), now,
              "`azkctl apply` renews it", health);
  note_expiry("the certificate authority", pki::expiry(access.connection.ca_pem), now, "kubeadm cannot renew it",
              health);
  note_expiry("this machine's certificate", pki::expiry(access.connection.client_certificate_pem), now,
              "`azkctl kubeconfig` renews it", health);
}

}  // namespace azkctl::planes
