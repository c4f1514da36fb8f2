// A World with Kubernetes, for what happens to a cluster while it runs.
#pragma once

#include "tests/simulation/world.h"

namespace azkctl::simulation {

inline const std::string lease_object = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/azkctl";

// The files of a cluster named shop with the pool `work`. The arguments are further keys, in flow style.
std::string aks_file(const std::string& work, const std::string& spec = {});
std::string kubeadm_file(const std::string& work, const std::string& spec = {},
                         const std::string& kubeadm = "count: 1");

// `hub_file` describes the AKS cluster hub. `tenant_file` describes hub and then its tenant shop.
std::string hub_file();
std::string tenant_file(const std::string& work, const std::string& spec = {}, const std::string& hosted = {});

// Applies the file, and starts four pods that must never be lost or left without a node.
void start_serving(World& world, const std::string& file);

// Deletes the VMs of the control planes with these numbers, as someone else.
void lose_control_planes(World& world, std::initializer_list<int> numbers);

// Makes a kubeadm cluster look as release 1124eff made it: without encryption, audit log and setup files.
void make_as_released(World& world);

// Binds a local volume with this reclaim policy to the node.
void add_local_volume(World& world, const std::string& node, const std::string& policy = "Retain");

// The state that must be equal in two worlds with the same file. It omits the names and times that Azure makes up.
Json comparable_state(World& world);

// The JSON of all Azure resources and of the management cluster's objects, as one text to search.
std::string everything_in(World& world);

// Expects an empty plan, no pod that was lost or left without a node, and every node Ready and not cordoned.
void expect_at_rest(World& world, const std::string& file);

class DayTwo : public testing::Test, public World {
 protected:
  DayTwo() : World(Reach::Kubernetes) {}

  // Applies the file, and expects that to succeed and to leave the world at rest.
  Attempt change_to(const std::string& file, bool prune = false);

  // Gives the lease to another run, which renews it until `kubernetes_wire` is reset.
  void give_lease_to(const std::string& holder);

  // Each as "POOL VERSION", sorted.
  Lines nodes();
  Lines node_names(const std::string& selector = {});
};

}  // namespace azkctl::simulation
