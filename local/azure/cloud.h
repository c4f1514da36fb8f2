// Azure as far as a cluster needs it, in this process: the login service and Resource Manager of one subscription.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "base/core/secret.h"
#include "base/http/transport.h"
#include "local/azure/compute/guest.h"
#include "local/azure/faults.h"

namespace azkctl::local::azure {

// The one login: a service principal that owns the subscription. These guard nothing real.
inline constexpr auto tenant_id = "10ca1000-0000-4000-8000-000000000001";
inline constexpr auto subscription_id = "10ca1000-0000-4000-8000-000000000002";
inline constexpr auto client_id = "10ca1000-0000-4000-8000-000000000003";
inline constexpr auto principal_id = "10ca1000-0000-4000-8000-000000000004";
inline constexpr auto client_secret = "local-cloud~client-secret";
inline constexpr auto subscription_name = "Local cloud";

// The callbacks run one at a time with the cloud locked, so they must not call it.
struct Options {
  std::string url = "https://azure.invalid";            // Of both services. The token's scope is this and "/.default".
  std::string blob_url = "https://azure.invalid/blob";  // Where accounts say that the cloud's /blob is.
  double time_scale = 0;                                // 1 is Azure's pace. At 0 an operation ends at its first poll.
  std::int64_t quota = 100'000;                         // vCPUs: of each region, of each family in it, and of Spot.
  std::vector<Fault> faults;
  bool two_subscriptions = false;  // The hub's is listed too, and keeps records of AKS clusters.

  // Whether a cluster's operations wait for `Cloud::attach`, and for `Cloud::end_rollout` if they take nodes away or
  // reimage them. Otherwise its credentials name a host that is nowhere.
  bool real_kubernetes = false;

  // Whether operations that make machines wait for `Cloud::booted`. Otherwise machines are records, and a run command
  // or an extension on one fails.
  bool real_machines = false;
  std::string why_records = "Virtual machines are only records here.";  // For that failure: why, and what to do.

  // Gets {"method", "url", "body", "status"} for each Resource Manager request, with secrets masked.
  std::function<void(const Json&)> on_request;

  // Gets each change as an object of keys and their new values, null for removed. Laid over each other in order,
  // these give the `state` from which another Cloud goes on.
  std::function<void(const Json&)> on_change;
  core::Document state;
};

// A Kubernetes API server on loopback, and an administrator's credentials for it. Certificates and keys are PEM.
struct ApiServer {
  int port = 0;
  std::string authority;
  std::string client_certificate;
  core::Secret client_key;
  core::Secret token;
};

// Safe to use from many threads. It never sleeps and has no thread or file of its own: an operation whose time has
// come ends at the next call.
class Cloud final : public http::Transport {
 public:
  explicit Cloud(core::Clock& clock, Options options = {});
  ~Cloud() override;

  // A request for another host than the cloud's is `unreachable`. A fault may put `break_header` on a reply.
  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override;

  void add_fault(Fault fault);

  // Every group, resource, child resource and role assignment as a GET shows it, in the order of their ids.
  // With a type, as "Microsoft.ContainerService/managedClusters", only those.
  std::vector<core::Document> resources(const std::string& type = {});

  // For Azure's own controllers. These act at once, need no token, and are neither logged nor throttled.
  core::Document get(const std::string& id);  // Null if absent.
  Result<core::Document> put(const std::string& id, const Json& body);
  Result<> remove(const std::string& id);

  // Tells that the cluster with this resourceUID serves, or why it cannot; and that it has stopped.
  void attach(const std::string& cluster_uid, Result<ApiServer> server);
  void detach(const std::string& cluster_uid);

  // The instance numbers that were deleted one by one. An AKS pool has the lowest numbers that are not among them.
  std::vector<int> deleted_instances(const std::string& pool_id);

  // For whoever runs an AKS pool's nodes: its rollout as aks/rollout.h describes it, or null, and the reports on that.
  core::Document rollout(const std::string& pool_id);
  void finish_instance(const std::string& pool_id, int instance);
  void end_rollout(const std::string& pool_id, const Result<>& outcome);

  // For whoever runs the machines, in the order of their ids. `booted` tells that one runs, or why it cannot.
  std::vector<Machine> machines();
  void booted(const std::string& machine_uid, Result<> outcome);

  // The uids of the machines that are powered off, so that Azure no longer hears from their agents.
  void set_powerless(std::set<std::string> machine_uids);

  // What the metadata service answers when this machine asks for a token.
  http::Response token_for(const Machine& machine, const http::Request& request);

  // The scripts that are due on machines that have booted. Each stays listed until `finish`, or until its
  // machine or its resource is deleted. Telling of a machine or a job that is no longer listed does nothing.
  std::vector<GuestJob> guest_jobs();
  void finish(const std::string& job_uid, GuestOutcome outcome);

  // Grows with every change, so that a poller can skip its work.
  std::uint64_t revision();

  // Whether the principal's role assignments allow an action, as "Microsoft.Network/loadBalancers/write", on an id.
  bool permits(const std::string& principal, const std::string& action, const std::string& scope);

 private:
  class Gateway;
  std::unique_ptr<Gateway> gateway_;
};

}  // namespace azkctl::local::azure
