// Getting into a cluster that uses Microsoft Entra ID, with the run's own login.
#pragma once

#include "lifecycle/job.h"
#include "rules/facts.h"

namespace azkctl::lifecycle {

bool uses_entra(const Json& cluster);

// Whether the caller will be an administrator once the job has run, or without one once the file is applied. Nothing
// if the file has no `entra`, or the job leaves Kubernetes alone.
rules::Fact<rules::Admittance> foresee_admittance(const Session& session, const blueprint::Site& site, const Job* job);

// Why a plan cannot look at the cluster's objects with this login; empty if it can.
Result<std::string> why_not_admitted(const kube::Client& client);

// Whether the step is that of a role in this cluster's Kubernetes.
bool opens_kubernetes(const engine::Step& step, const blueprint::Site& site);

// Makes the steps that talk to Kubernetes follow the roles that open it, and the identities that its pods need.
void order_after_access(Job& job, const blueprint::Site& site);

// New admin groups and roles take minutes to hold. With `is_new` a refusal is waited out.
Result<> await_admittance(const Work& work, const kube::Client& client, bool is_new);

// Whether the file gives anyone a role in Kubernetes.
bool grants_kubernetes_roles(const blueprint::Site& site);

}  // namespace azkctl::lifecycle
