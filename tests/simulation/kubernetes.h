// A working fake of one cluster's Kubernetes, for the thousands of runs that real ones are too slow for. It has nodes
// that follow the cloud, one Deployment with a disruption budget, and a plain store for every other object.
#pragma once

#include <map>
#include <set>
#include <string>

#include <nlohmann/json.hpp>

#include "local/azure/cloud.h"

namespace azkctl::simulation {

class Kubernetes {
 public:
  Kubernetes(local::azure::Cloud& cloud, core::Clock& clock) : cloud_(cloud), clock_(clock) {}

  Result<http::Response> serve(const http::Request& request);

  // Brings AKS's nodes into line with their pools, and lets the pods of machines that are gone be lost.
  void follow_cloud();

  // What a machine's kubelet does.
  void register_node(const std::string& name, const std::string& machine_uid, const Json& labels,
                     const std::string& version);
  void silence(const std::string& name);

  Json& node(const std::string& name) { return objects.at("/api/v1/nodes/" + name); }
  Json list(const std::string& collection, const std::string& label_selector = {}) const;

  bool is_up = false;
  bool is_hosted = false;                    // A tenant: its control plane runs in AKS, and its nodes are VMs.
  std::map<std::string, Json> objects;       // By path.
  std::map<std::string, std::string> pods;   // The Deployment's, with their nodes; "" while one is Pending.
  std::map<std::string, Json> pod_patches;   // By pod: what it has beyond its name, owner and node.
  std::set<std::string> emptied;             // The nodes whose machines have gone, with all that was on them.
  std::string metrics;                       // The API server's answer to /metrics.
  bool budget_allows = true;                 // Whether the budget lets one pod be unavailable, or none.
  int lost_pods = 0;                         // Pods that were on a machine when it was deleted or silenced.
  int stranded_pods = 0;                     // Pods that were evicted while no node could take them.
  std::chrono::seconds registering_takes{};  // A new Node is listed this long after its join has ended.

 private:
  Json list_pods(const std::string& field_selector) const;
  http::Response remove(const std::string& path);
  http::Response evict(const std::string& pod, bool heeds_budget);
  http::Response write(const http::Request& request, const std::string& path, Json object);
  void schedule();
  std::set<std::string> follow_agent_pools(const Json& cluster);

  local::azure::Cloud& cloud_;
  core::Clock& clock_;
  std::map<std::string, std::string> machine_of_;  // By node, while its kubelet runs.
  std::uint64_t seen_revision_ = 0;
  int revision_ = 0;
};

}  // namespace azkctl::simulation
