// azkctl and the local cloud in one process, at Azure's recorded pace on a simulated clock.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/core/simulated_clock.h"
#include "config/decode.h"
#include "config/variables.h"
#include "local/azure/cloud.h"
#include "ops/apply.h"
#include "planes/backups.h"
#include "tests/simulation/deterministic_random.h"
#include "tests/simulation/management.h"
#include "tests/support/files.h"

namespace azkctl::simulation {

// How one run of azkctl ended.
struct Attempt {
  engine::Plan plan;
  std::vector<std::string> errors;  // A refusal's reason counts as one.

  // Each change as "ACTION LABEL".
  std::vector<std::string> changes() const;

  const engine::Step& step(
      const std::string& label) const;  // The first change with this label. Throws if there is none.

  // Whether an error, a note, a warning or an effect has these words.
  bool says(std::string_view words) const;

  std::string error() const { return core::join(errors, "\n"); }
};

using Lines = std::vector<std::string>;

// Stands between azkctl and the cloud. `deliver` gets the cloud's answer; the wire may also drop or replace it.
using Wire = std::function<Result<http::Response>(const http::Request& request,
                                                  const std::function<Result<http::Response>()>& deliver)>;

// A wire on which no request arrives.
Wire no_route();

// With only Azure, every run is `--infra-only`.
enum class Reach { Azure, Kubernetes };

// Each call of `plan`, `apply` or `destroy` is a new azkctl that knows nothing but the file. The same seed and the
// same calls give the same requests, in the same order and at the same times.
class World {
 public:
  explicit World(Reach reach = Reach::Azure, unsigned seed = 0);

  Attempt plan(const std::string& file, bool prune = false);
  Attempt apply(const std::string& file, bool prune = false);
  Attempt destroy(const std::string& file, bool delete_data = false);
  Attempt stop_cluster(const std::string& file);
  Attempt start_cluster(const std::string& file);
  Attempt back_up(const std::string& file);
  Attempt restore(const std::string& file, std::optional<core::Time> at = {});
  std::vector<planes::Backup> backups(const std::string& file);

  // Writes a file into the home folder. A cluster's file names it as "~/NAME".
  void write(const std::string& name, const std::string& content) const;

  // The problems that `status` finds in the file's last cluster, a line each, or its error.
  std::string problems(const std::string& file);

  // Ends the current run as a kill would: nothing more of it reaches the cloud.
  void kill();

  // Ctrl-C: the run may still send what does not heed its stop token.
  void interrupt() { stop_.request_stop(); }

  // From now on `kubernetes` fakes the tenant, and `management` fakes the AKS cluster that hosts it.
  void host_a_tenant();

  // Requests of another person. Each waits for its operation. An id may omit the subscription: "/resourceGroups/shop".
  void put(const std::string& id, const std::string& yaml);
  void edit(const std::string& id, const std::string& merge_patch_yaml);
  void remove(const std::string& id);

  Json get(const std::string& id, std::string_view pointer = "");
  std::vector<core::Document> all(std::string_view type = {}) { return cloud.resources(std::string(type)); }

  // The ids of all that exists, sorted and in lower case.
  Lines ids();

  // A VNet, a subnet and a route table in the group corp-network, as examples/existing-network expects them.
  void lay_existing_network();

  DeterministicRandom randomness;
  core::SimulatedClock clock;
  local::azure::Cloud cloud;
  Kubernetes kubernetes{cloud, clock};
  Guests guests{cloud, kubernetes, clock};
  std::optional<Management> management;
  Wire wire;
  Wire kubernetes_wire;
  ApplyOptions options;
  config::Variables variables;
  std::optional<core::Version> newest_packages = core::Version{1, 34};  // As the local cloud's mirror has.
  std::function<void(Job&)> amend_job;                                  // Edits the job before the gate judges it.
  std::function<void()> at_the_prompt;  // Called once, between the next plan and its steps.
  bool hosts_tenants = true;            // A file with a tenant calls `host_a_tenant`.
  bool has_helm = false;                // Without it, every add-on is disabled.
  bool checks_live = false;             // Runs the preflight checks, as `apply` does before its first write.
  bool skips_lease = false;             // `destroy --infra-only`.
  std::string login = "owner";          // The local cloud's service principal that azkctl signs in as.
  bool loses_home = true;               // A kill also deletes the cached credentials.
  int kill_after = 0;                   // The next run is killed once so many of its changes have arrived.
  std::vector<http::Request> writes;    // The last run's PUTs and DELETEs to ARM.
  int changes_sent = 0;                 // The last run's writes to Azure and Kubernetes, except to the lease.
  int requests = 0;                     // The last run's requests to ARM.

 private:
  using Planner = std::function<Result<Job>(const Session&, std::span<const Target>)>;

  Attempt run(const std::string& file, const Planner& planner, bool carry_out);
  std::vector<Target> targets_of(const config::File& file) const;
  std::shared_ptr<http::Transport> transport_over(const Wire& its_wire, bool to_kubernetes);
  Result<Job> plan_apply(const Session& session, std::span<const Target> targets, bool prune) const;
  Result<http::Response> deliver(const http::Request& request, bool to_kubernetes);
  void as_someone_else(const std::string& method, const std::string& id, const Json& body);

  Reach reach_;
  support::ScratchFolder home_;
  std::mutex mutex_;
  std::stop_source stop_;
  bool is_killed_ = false;
};

class Simulation : public testing::Test, public World {
 protected:
  // Applies the file, and expects that to succeed and to leave nothing to do.
  Attempt converge(const std::string& file, bool prune = false);
};

inline const std::string shop_group = "/resourceGroups/shop";
inline const std::string shop_cluster = shop_group + "/providers/Microsoft.ContainerService/managedClusters/shop";
inline const std::string shop_vnet = shop_group + "/providers/Microsoft.Network/virtualNetworks/shop-vnet";
inline const std::string shop_claims =
    shop_group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/shop-azkctl-claims";
inline const std::string shop_node_group = "/resourceGroups/MC_shop_shop_eastus2";
inline const std::string corp_route_table =
    "/resourceGroups/corp-network/providers/Microsoft.Network/routeTables/to-firewall";
inline const std::string corp_vnet =
    "/resourceGroups/corp-network/providers/Microsoft.Network/virtualNetworks/corp-net";
inline const std::string system_pool = "{name: system, vmSize: Standard_D4ds_v5, count: 2}";

inline std::string shop_pool(const std::string& name) { return shop_cluster + "/agentPools/" + name; }

// Puts the local cloud's subscription before an id that has none.
std::string whole_id(const std::string& id);

// The index in `writes` of the first request whose URL contains `part`, or `writes.size()` if none does.
std::size_t first_write_to(const World& world, std::string_view part);

// The file of a cluster named shop. Both arguments are YAML in flow style, without the outer brackets.
std::string shop(const std::string& spec = {}, const std::string& pools = system_pool);

// Such a file, for a cluster named other.
std::string renamed_to_other(const std::string& file);

// The file of `shop` with a second pool, named work, that has these keys.
std::string shop_with_work(const std::string& keys, const std::string& spec = {});

// The file of `shop` with these keys under controlPlane.aks.
std::string shop_with_aks(const std::string& keys, const std::string& spec = {});

Json json_of(const std::string& yaml);
std::string example(const std::string& name);

// `usual` in CI, and `thorough` under ./dev soak.
int rounds(int usual, int thorough);

}  // namespace azkctl::simulation
