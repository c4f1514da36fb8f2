// Rules for a cluster's identities, and for signing in to it through Microsoft Entra ID.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rules/live/live_review.h"
#include "rules/review.h"
#include "rules/spelling.h"

namespace azkctl::rules {
namespace {

constexpr auto entra_path = "spec.controlPlane.aks.entra";
constexpr std::string_view kubernetes_role_prefix = "azure kubernetes service rbac ";

void check_own_identities(Review& review) {
  const auto& [cluster, kubelet] = review.cluster.identity;
  const std::string patch_path = "spec.controlPlane.aks.arm.identity";
  if (!review.is_sound("spec.identity")) return;
  if ((cluster || kubelet) && review.cluster.control_plane.aks.arm->contains("identity")) {
    review.add("arm-conflict", patch_path, "the cluster's identity is given here and in spec.identity",
               {cluster ? drop(patch_path) : advise("move the identity to identity.cluster")});
  } else if (kubelet && !cluster) {
    review.add("kubelet-identity", "spec.identity.kubelet",
               "AKS takes a kubelet identity only from a cluster with a user-assigned identity",
               {use("spec.identity.cluster", "Create"), drop("spec.identity.kubelet")});
  } else if (kubelet && !kubelet->id.empty() && core::equals_ignoring_case(kubelet->id, cluster->id)) {
    review.add("shared-identity", "spec.identity.kubelet",
               "any pod can use the kubelet's identity, and so would have all of the cluster's rights",
               {use("spec.identity.kubelet", "Create")});
  }
}

void check_entra(Review& review) {
  const std::optional<config::Entra>& entra = review.cluster.control_plane.aks.entra;
  if (!review.is_sound(entra_path)) return;
  const bool heeds_roles = entra && entra->azure_rbac;
  const std::string rbac_path = fmt::format("{}.azureRbac", entra_path);
  if (entra && entra->disable_local_accounts && entra->admin_groups.empty() && !heeds_roles) {
    review.add("no-administrator", fmt::format("{}.disableLocalAccounts", entra_path),
               "with no local account, no admin group and no Azure roles, nobody can get into the cluster",
               {advise("list a group in adminGroups"), use(rbac_path, "true")});
  }
  if (heeds_roles) return;
  for (std::size_t i = 0; i < review.cluster.role_assignments.size(); ++i) {
    const config::RoleAssignment& assignment = review.cluster.role_assignments[i];
    if (!core::lower(assignment.role).starts_with(kubernetes_role_prefix) ||
        assignment.scope != config::Scope(config::ScopeKind::Cluster))
      continue;
    review.add("idle-kubernetes-role", config::item_path("spec.roleAssignments", i) + ".role",
               fmt::format("{} grants nothing in a cluster without entra.azureRbac", assignment.role),
               {use(rbac_path, "true")});
  }
}

void check_workload_names(Review& review, const config::WorkloadIdentity& workload, const std::string& path) {
  const auto check = [&](const char* key, const std::string& name, const Spelling& spelling) {
    const std::string at = fmt::format("{}.{}", path, key);
    if (spelling.allows(name) || !review.is_sound(at)) return;
    review.add("workload-name", at,
               fmt::format("'{}' must be up to {} lower-case letters and digits, with '{}' between them", name,
                           spelling.longest, spelling.inner),
               {use(at, spelling.mend(name))});
  };
  check("name", workload.name, {.inner = "-", .lower_case = true});
  check("namespace", workload.namespace_name, {.inner = "-", .lower_case = true});
  if (workload.service_account)
    check("serviceAccount", *workload.service_account, {.longest = 253, .inner = "-.", .lower_case = true});

  const bool is_taken = workload.name == "identity" || workload.name == "kubelet" || workload.name.ends_with("-claims");
  if (is_taken && workload.identity.id.empty()) {
    review.add(
        "workload-name", path + ".name",
        fmt::format("azkctl reserves the name {}-{} for an identity of its own", review.cluster.name, workload.name),
        {use(path + ".name", workload.name + "-app")});
  }
  if (workload.service_account.value_or(workload.name) == "default") {
    review.add("workload-name", review.written_or(path + ".serviceAccount", path + ".name"),
               "the service account default is Kubernetes' own, and azkctl never overwrites it",
               {advise("give the workload a service account of its own")});
  }
}

void check_workloads(Review& review, const std::vector<config::WorkloadIdentity>& workloads) {
  constexpr int most_credentials = 20;
  std::map<std::string, std::string> accounts;
  ByName<int> credentials;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const config::WorkloadIdentity& workload = workloads[i];
    const std::string path = config::item_path("spec.workloadIdentities", i);
    check_workload_names(review, workload, path);
    if (!review.is_sound(path)) continue;
    const std::string account = workload.namespace_name + "/" + workload.service_account.value_or(workload.name);
    if (const auto [first, is_new] = accounts.emplace(account, workload.name); !is_new) {
      review.add("shared-service-account", review.written_or(path + ".serviceAccount", path + ".name"),
                 fmt::format("the service account {} is also used by the workload {}", account, first->second),
                 {advise("give each workload its own service account, or merge the two entries and their roles")});
    }
    if (!workload.identity.id.empty() && ++credentials[workload.identity.id] == most_credentials + 1) {
      review.add(
          "federated-credentials", path + ".identity",
          fmt::format("an identity can serve up to {} service accounts, and this is one too many", most_credentials),
          {drop(path + ".identity")});
    }
  }
}

}  // namespace

void check_identities(Review& review) {
  if (!review.on_aks) return;
  check_own_identities(review);
  check_entra(review);
  if (review.cluster.workload_identities) check_workloads(review, *review.cluster.workload_identities);
}

void check_admittance(Review& review, const Facts& facts) {
  const Admittance* found = known(review, facts.admittance, entra_path, "whether Kubernetes will let you in");
  if (found == nullptr || found->admitted) return;
  review.add("locked-out", entra_path,
             fmt::format("Kubernetes would not let you ({}) in, to wait for the nodes and apply the manifests",
                         core::printable(found->caller)),
             {advise("list one of your groups in adminGroups"),
              advise(fmt::format("{}add {{principal: {}, role: Azure Kubernetes Service RBAC Cluster Admin, scope: "
                                 "Cluster}} to roleAssignments",
                                 review.cluster.control_plane.aks.entra->azure_rbac ? "" : "set azureRbac and ",
                                 core::printable(found->caller))),
              advise("pass --infra-only")});
}

}  // namespace azkctl::rules
