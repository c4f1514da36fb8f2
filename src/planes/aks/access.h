// Getting into an AKS cluster with the run's own login, also through Microsoft Entra ID, and waiting for its nodes.
#pragma once

#include "job/job.h"

namespace azkctl::planes {

bool uses_entra(const Json& cluster);

// Why a plan cannot look at the cluster's objects with this login; empty if it can.
Result<std::string> why_not_admitted(const kube::Client& client);

// Makes the steps that talk to Kubernetes follow the roles that open it, and the identities that its pods need.
void order_after_access(Job& job, const blueprint::Site& site);

// New admin groups and roles take minutes to hold. With `is_new` a refusal is waited out.
Result<> await_admittance(const Work& work, const kube::Client& client, bool is_new);

// Whether the file gives anyone a role in Kubernetes.
bool grants_kubernetes_roles(const blueprint::Site& site);

// Lifts our cordons from one pool, and waits for all of its nodes.
Result<> await_agent_pool(const Work& work, ClusterApi& api, const ResourceId& pool);

// Waits for the nodes of all the cluster's pools in `state`, and gives its API time to come up.
Result<> await_agent_pools(const Work& work, ClusterApi& api, const ResourceId& cluster, const engine::State& state);

}  // namespace azkctl::planes
