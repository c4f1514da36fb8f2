#include "incluster/service_accounts.h"

#include <nlohmann/json.hpp>

namespace azkctl::incluster {
namespace {

bool is_account_of(const config::WorkloadIdentity& workload, const kube::ObjectName& name) {
  return name.api_version == "v1" && name.kind == "ServiceAccount" &&
         name.name == workload.service_account.value_or(workload.name) &&
         (name.namespace_name.empty() ? "default" : name.namespace_name) == workload.namespace_name;
}

kube::Manifest bare_manifest(const char* kind, Json metadata, const std::string& place) {
  const Json object{{"apiVersion", "v1"}, {"kind", kind}, {"metadata", std::move(metadata)}};
  return {kube::name_of(object), object, place, true};
}

}  // namespace

std::vector<kube::Manifest> with_service_accounts(const config::Cluster& cluster,
                                                  std::vector<kube::Manifest> manifests) {
  if (!cluster.workload_identities) return manifests;
  for (std::size_t i = 0; i < cluster.workload_identities->size(); ++i) {
    const config::WorkloadIdentity& workload = (*cluster.workload_identities)[i];
    const std::string& namespace_name = workload.namespace_name;
    const std::string place = config::item_path("spec.workloadIdentities", i);
    const auto is_its_namespace = [&](const kube::Manifest& each) {
      return each.name.kind == "Namespace" && each.name.name == namespace_name;
    };
    if (namespace_name != "default" && !namespace_name.starts_with("kube-") &&
        std::ranges::none_of(manifests, is_its_namespace))
      manifests.insert(manifests.begin(), bare_manifest("Namespace", {{"name", namespace_name}}, place));
    if (std::ranges::any_of(manifests, std::bind_front(is_account_of, workload), &kube::Manifest::name)) continue;
    const auto after_namespaces = std::ranges::find_if(manifests, [](const kube::Manifest& each) {
      return each.name.kind != "Namespace" && each.name.kind != "CustomResourceDefinition";
    });
    manifests.insert(after_namespaces, bare_manifest("ServiceAccount",
                                                     {{"name", workload.service_account.value_or(workload.name)},
                                                      {"namespace", namespace_name}},
                                                     place));
  }
  return manifests;
}

ResourceId identity_behind(const blueprint::Site& site, const kube::ObjectName& name) {
  if (!site.cluster.workload_identities) return {};
  for (const config::WorkloadIdentity& workload : *site.cluster.workload_identities) {
    if (is_account_of(workload, name)) return site.identity_of(workload);
  }
  return {};
}

// azure.github.io/azure-workload-identity/docs/topics/service-account-labels-and-annotations.html.
kube::Manifest with_client_id(kube::Manifest account, const Json& identity) {
  Json object = *account.object;
  core::put(object, core::child_pointer("/metadata/annotations", "azure.workload.identity/client-id"),
            identity.is_null() ? "{the new identity's}" : core::text_at(identity, "/properties/clientId"));
  account.object = std::move(object);
  return account;
}

}  // namespace azkctl::incluster
