// Rules for kubeadm and hosted control planes.
#include <fmt/format.h>

#include "blueprint/machines/backups.h"
#include "config/defaults.h"
#include "config/tenants.h"
#include "rules/review.h"
#include "rules/spelling.h"

namespace azkctl::rules {
namespace {

constexpr Spelling namespace_spelling{.inner = "-", .lower_case = true};

std::string in_hosted(std::string_view key) { return fmt::format("spec.controlPlane.hosted.{}", key); }

void check_members(Review& review, int count) {
  const std::string path = "spec.controlPlane.kubeadm.count";
  if (count == 1 || count == 3 || count == 5) return;
  review.add("control-plane-count", path, fmt::format("a control plane must have 1, 3 or 5 machines, not {}", count),
             {use(path, count < 5 ? 3 : 5)},
             count % 2 == 0 ? fmt::format("etcd needs a majority, so {} members survive no more failures than {}",
                                          count, count - 1)
                            : "");
}

void check_management(Review& review, const config::Cluster& management) {
  const config::Cluster& tenant = review.cluster;
  if (management.plane != config::Plane::Aks) {
    review.add(
        "management-cluster", in_hosted("managementCluster"),
        fmt::format("the management cluster must be an AKS cluster, and {} is {}", management.name, management.plane),
        {advise("name an AKS cluster")});
    return;
  }
  if (tenant.subscription && management.subscription &&
      !core::equals_ignoring_case(*tenant.subscription, *management.subscription)) {
    review.add("management-cluster", "spec.subscription",
               fmt::format("a tenant must be in the subscription of its management cluster, {}", management.name),
               {drop("spec.subscription")});
  }
  if (tenant.wave < management.wave && review.is_sound("spec.wave")) {
    review.add("management-cluster", "spec.wave",
               fmt::format("a tenant cannot come before its management cluster, and {} is in wave {}", management.name,
                           management.wave),
               {use("spec.wave", management.wave)});
  }
  if (!tenant.network.vnet && tenant.location != management.location && !management.source.is_broken("spec.location")) {
    review.add(
        "management-cluster", "spec.location",
        fmt::format("the tenant's workers are in the VNet of {}, which is in {}", management.name, management.location),
        {use("spec.location", management.location)});
  }
}

// A tenant's identity gets roles on its group and its subnets.
void check_isolation(Review& review) {
  const config::Cluster& tenant = review.cluster;
  const config::Cluster management = config::management_of(tenant);
  const config::Cluster* sharer =
      core::equals_ignoring_case(tenant.resource_group, management.resource_group)
          ? &management
          : review.context.neighbours.claim(tenant, "tenant-group/" + tenant.resource_group);
  if (sharer != nullptr && !tenant.source.is_broken("spec.controlPlane") &&
      !core::equals_ignoring_case(sharer->name, tenant.name)) {
    review.add(
        "tenant-group", "spec.resourceGroup",
        fmt::format("the tenant shares the resource group of {}, so any of the tenant's pods could act on that group",
                    sharer->name),
        {use("spec.resourceGroup", tenant.name + "-tenant")});
  }
  const config::Cluster* listed = review.context.neighbours.management_of(tenant);
  if (listed == nullptr || tenant.network.vnet) return;
  for (std::size_t i = 0; i < tenant.network.subnets.size(); ++i) {
    const std::string& name = tenant.network.subnets[i].name;
    const bool is_managements = std::ranges::any_of(config::subnets(*listed), [&](const config::Subnet& each) {
      return core::equals_ignoring_case(each.name, name);
    });
    const config::Cluster* other =
        is_managements ? listed
                       : review.context.neighbours.claim(tenant, fmt::format("subnet/{}/{}", listed->name, name));
    if (other == nullptr) continue;
    review.add(tenant.network.subnets[i].cidr ? "shared-name" : "tenant-group",
               config::item_path("spec.network.subnets", i) + ".name",
               fmt::format("cluster {} also has a subnet {} in this VNet", other->name, name),
               {advise("give the tenant a subnet of its own, with another name and a cidr")});
  }
}

void check_dns_label(Review& review, const std::string& label) {
  const std::string path = in_hosted("dnsLabel");
  const std::string& region = review.cluster.location;
  if (!dns_label_spelling.allows(label) || label.size() < 3) {
    const std::string mended = dns_label_spelling.mend(label);
    review.add(
        "dns-label", path,
        fmt::format(
            "the DNS label '{}' must be 3 to 63 lower-case letters, digits and inner '-', and start with a letter",
            label),
        {use(path, mended.size() < 3 ? mended + "-api" : mended)});
  } else if (const auto* other =
                 review.context.neighbours.claim(review.cluster, fmt::format("dns/{}/{}", region, label))) {
    review.add("shared-name", path,
               fmt::format("cluster {} also has the DNS label {} in {}", other->name, label, region),
               {use(path, dns_label_spelling.mend(review.cluster.name + "-api"))});
  }
}

void check_resources(Review& review, const config::Resources& resources, std::string_view component) {
  for (const auto& [name, limit] : resources.limits) {
    const std::string path = in_hosted(fmt::format("resources.{}.limits.{}", component, name));
    const auto request = resources.requests.find(name);
    if (request == resources.requests.end() || request->second <= limit) continue;
    review.add("resource-limit", path,
               fmt::format("the {} limit {} is below the request {}", name, limit, request->second),
               {use(path, request->second)});
  }
}

// The operators' definitions list the names that they take. These are the ones that Kubernetes still has.
void check_admission_plugins(Review& review, const config::Hosted& hosted) {
  static const std::vector<std::string> known{"AlwaysAdmit",
                                              "AlwaysDeny",
                                              "AlwaysPullImages",
                                              "CertificateApproval",
                                              "CertificateSigning",
                                              "CertificateSubjectRestriction",
                                              "DefaultIngressClass",
                                              "DefaultStorageClass",
                                              "DefaultTolerationSeconds",
                                              "DenyServiceExternalIPs",
                                              "EventRateLimit",
                                              "ExtendedResourceToleration",
                                              "ImagePolicyWebhook",
                                              "LimitPodHardAntiAffinityTopology",
                                              "LimitRanger",
                                              "MutatingAdmissionWebhook",
                                              "NamespaceAutoProvision",
                                              "NamespaceExists",
                                              "NamespaceLifecycle",
                                              "NodeRestriction",
                                              "OwnerReferencesPermissionEnforcement",
                                              "PersistentVolumeClaimResize",
                                              "PodNodeSelector",
                                              "PodSecurity",
                                              "PodTolerationRestriction",
                                              "Priority",
                                              "ResourceQuota",
                                              "RuntimeClass",
                                              "ServiceAccount",
                                              "StorageObjectInUseProtection",
                                              "TaintNodesByCondition",
                                              "ValidatingAdmissionWebhook"};
  for (std::size_t i = 0; i < hosted.settings.admission_plugins.size(); ++i) {
    const std::string& name = hosted.settings.admission_plugins[i];
    if (std::ranges::contains(known, name)) continue;
    const std::string path = config::item_path(in_hosted("admissionPlugins"), i);
    const auto meant = review.context.guesses_left-- > 0 ? core::nearest(name, known) : std::nullopt;
    review.add("admission-plugin", path,
               fmt::format("{} cannot enable an admission plugin '{}'", hosted.operator_kind, name),
               {meant ? use(path, *meant) : drop(path)});
  }
}

// Empty if the flag may be given. An extra argument takes the place of kubeadm's or the operator's own.
std::string flag_objection(const Review& review, std::string_view argument) {
  const std::string_view flag = argument.substr(0, argument.find('='));
  if (flag == "--cloud-provider" && config::kubeadm_version(review.cluster) >= core::Version{1, 33})
    return "from Kubernetes 1.33 the API server exits when given --cloud-provider";
  if (flag == "--enable-admission-plugins")
    return "this flag would replace the list from admissionPlugins, including NodeRestriction";
  if (flag == "--disable-admission-plugins" && argument.contains("NodeRestriction"))
    return "NodeRestriction is always enabled";
  if (review.cluster.plane == config::Plane::Kubeadm) {
    if (argument == "--anonymous-auth=false") return "the probes of the load balancer and the kubelet are anonymous";
    if (argument == "--enable-bootstrap-token-auth=false") return "machines join with bootstrap tokens";
    if (flag == "--bind-address") return "the API must answer on loopback and on the machine's address";
  }
  if (flag != "--secure-port") return "";
  return review.cluster.plane == config::Plane::Hosted
             ? "this flag would not change the Services' port; the key port sets both"
             : "this flag would not change the load balancer's port";
}

// Empty unless the argument names one of `files` that is not listed.
std::string missing_file(const Review& review, std::string_view argument) {
  constexpr std::string_view folder = "=/etc/kubernetes/files/";
  const std::size_t start = argument.find(folder);
  if (start == std::string_view::npos) return {};
  std::string name(core::split(argument.substr(start + folder.size()), ',')[0]);
  return config::plane_settings(review.cluster).files.contains(name) ? "" : name;
}

void check_arguments(Review& review, const std::vector<std::string>& arguments, std::string_view component) {
  const char* plane = review.cluster.plane == config::Plane::Hosted ? "hosted" : "kubeadm";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string path = config::item_path(fmt::format("spec.controlPlane.{}.extraArgs.{}", plane, component), i);
    if (!arguments[i].starts_with('-') || arguments[i].substr(0, arguments[i].find('=')).contains(' ')) {
      review.add("extra-argument", path, fmt::format("'{}' is not of the form --FLAG=VALUE", arguments[i]),
                 {drop(path)}, "the arguments are sorted, so a value cannot follow its flag as a separate argument");
    } else if (const std::string name = missing_file(review, arguments[i]); !name.empty()) {
      review.add("extra-argument", path, fmt::format("the file '{}' is not listed under files", name),
                 {advise(fmt::format("write files: {{{}: PATH}} beside extraArgs", name))});
    } else if (const std::string objection = flag_objection(review, arguments[i]);
               component == "apiServer" && !objection.empty()) {
      review.add("api-server-flag", path, objection, {drop(path)});
    }
  }
}

void check_hosted(Review& review, const config::Hosted& hosted) {
  if (const auto* management = review.context.neighbours.management_of(review.cluster)) {
    check_management(review, *management);
  }
  if (hosted.dns_label) check_dns_label(review, *hosted.dns_label);
  if (hosted.port == hosted.konnectivity_port) {
    review.add("hosted-ports", review.written_or(in_hosted("konnectivityPort"), in_hosted("port")),
               fmt::format("the API server and konnectivity cannot both listen on port {}", hosted.port),
               {use(in_hosted("konnectivityPort"), hosted.port == 8132 ? 8133 : 8132)});
  }
  check_isolation(review);
  if (const std::string namespace_name = hosted.namespace_name.value_or("a");
      !namespace_spelling.allows(namespace_name)) {
    review.add(
        "tenant-namespace", in_hosted("namespace"),
        fmt::format("the namespace '{}' must be up to 63 lower-case letters, digits and inner '-'", namespace_name),
        {use(in_hosted("namespace"), namespace_spelling.mend(namespace_name))});
  }
  check_admission_plugins(review, hosted);
  check_resources(review, hosted.resources.api_server, "apiServer");
  check_resources(review, hosted.resources.controller_manager, "controllerManager");
  check_resources(review, hosted.resources.scheduler, "scheduler");
  check_resources(review, hosted.resources.konnectivity, "konnectivity");
}

void check_backup_container(Review& review, const ResourceId& container) {
  const std::string path = "spec.backup.container";
  if (blueprint::is_backup_account(blueprint::account_of(container))) {
    review.add("backup-container", path, "this storage account is azkctl's own, and is deleted with its cluster",
               {advise("name a container in an account of yours, or delete the line")});
  } else if (const config::Cluster* other = review.context.neighbours.claim(review.cluster, container.text())) {
    review.add("backup-container", path,
               fmt::format("cluster {} uses this container too, and could read this cluster's keys", other->name),
               {advise("give each cluster a container of its own")});
  }
}

}  // namespace

void check_control_plane(Review& review) {
  if (const auto& container = review.cluster.backup.container) check_backup_container(review, ResourceId(*container));
  const config::ControlPlane& plane = review.cluster.control_plane;
  if (plane.kubeadm) check_members(review, plane.kubeadm->count);
  if (plane.hosted) check_hosted(review, *plane.hosted);
  const config::PlaneArguments& arguments = config::plane_settings(review.cluster).extra_args;
  check_arguments(review, arguments.api_server, "apiServer");
  check_arguments(review, arguments.controller_manager, "controllerManager");
  check_arguments(review, arguments.scheduler, "scheduler");
}

}  // namespace azkctl::rules
