#include "local/addons/controllers.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/addons/passes.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_searches = std::chrono::seconds(1);
constexpr core::Duration between_inspections = std::chrono::minutes(1);

http::Connection connection_in(std::string_view kubeconfig) {
  const Json config = first_document(kubeconfig, "admin.conf");
  const auto pem = [&](std::string_view pointer) {
    return pki::from_base64(core::text_at(config, pointer)).value_or("");
  };
  return {.ca_pem = pem("/clusters/0/cluster/certificate-authority-data"),
          .client_certificate_pem = pem("/users/0/user/client-certificate-data"),
          .client_key_pem = core::Secret(pem("/users/0/user/client-key-data"))};
}

}  // namespace

Controllers::Controllers(azure::Cloud& cloud, sandbox::Guests& guests, core::Clock& clock)
    : cloud_(cloud), guests_(guests), clock_(clock), searcher_([this](const std::stop_token& stop) {
        while (clock_.sleep_for(between_searches, stop)) search(stop);
      }) {}

// kubeadm writes admin.conf before kubelet.conf, so a machine that has only the second is a worker.
void Controllers::inspect(InspectedMachine& inspected, const std::stop_token& stop) {
  const Result<process::Output> output =
      guests_.run(inspected.machine.uid,
                  {"sh", "-c", "cd /etc/kubernetes && test -e kubelet.conf && { cat admin.conf || true; }"}, "", stop);
  if (!output || !output->succeeded) return;
  inspected.admin = connection_in(output->text);
  inspected.due = clock_.now() + between_inspections;
}

void Controllers::search(const std::stop_token& stop) {
  std::map<std::string, InspectedMachine> found;
  std::set<std::string> authorities;
  for (const azure::Machine& machine : guests_.running()) {
    const auto known = inspected_.find(machine.uid);
    InspectedMachine& inspected = found[machine.uid] =
        known == inspected_.end() ? InspectedMachine{.machine = machine} : known->second;
    if (inspected.due <= clock_.now()) inspect(inspected, stop);
    if (!inspected.admin.ca_pem.empty()) authorities.insert(inspected.admin.ca_pem);
  }
  {
    const std::scoped_lock lock(mutex_);
    inspected_ = std::move(found);
  }
  std::erase_if(clusters_, [&](const auto& cluster) { return !authorities.contains(cluster.first); });
  for (const std::string& authority : authorities)
    clusters_.try_emplace(authority,
                          [this, authority](const std::stop_token& own_stop) { serve(authority, own_stop); });
}

// Takes the control planes in turn, each for as long as it answers.
void Controllers::serve(const std::string& authority, const std::stop_token& stop) {
  for (std::size_t turn = 0; turn == 0 || clock_.sleep_for(between_searches, stop); ++turn) {
    std::vector<InspectedMachine> planes;
    {
      const std::scoped_lock lock(mutex_);
      for (const auto& [uid, inspected] : inspected_) {
        if (inspected.admin.ca_pem == authority) planes.push_back(inspected);
      }
    }
    if (planes.empty()) continue;
    const InspectedMachine& plane = planes[turn % planes.size()];
    const Result<int> port = guests_.forward(plane.machine.uid, 6443);
    if (!port) continue;
    // Every API server's certificate has this name. It is never looked up.
    kube::Access access{.server = "https://kubernetes", .connection = plane.admin};
    access.connection.tunnel = fmt::format("127.0.0.1:{}", *port);
    Cluster cluster{
        .cloud = cloud_, .guests = guests_, .clock = clock_, .api = kube::connect(access, stop), .stop = stop};
    run_passes(cluster, access, plane.machine);
  }
}

}  // namespace azkctl::local::addons
