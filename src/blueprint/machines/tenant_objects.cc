#include "blueprint/machines/tenant_objects.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/core/text.h"
#include "base/pki/digest.h"
#include "config/defaults.h"
#include "config/tenants.h"

namespace azkctl::blueprint {
namespace {

Json tenant_metadata(const Site& site, const std::string& name) {
  Json metadata{{"name", name}, {"namespace", config::tenant_namespace(site.cluster)}};
  if (const auto& labels = site.cluster.control_plane.hosted->labels; !labels.empty()) metadata["labels"] = labels;
  return metadata;
}

std::set<std::string> authorized_ranges(const Site& site) {
  std::set<std::string> ranges;
  for (const core::Cidr range : site.cluster.control_plane.authorized_ranges) ranges.insert(fmt::to_string(range));
  return ranges;
}

Json resources_json(const config::Resources& resources) {
  Json written = Json::object();
  for (const auto& [name, amount] : resources.requests) written["requests"][name] = fmt::to_string(amount);
  for (const auto& [name, amount] : resources.limits) written["limits"][name] = fmt::to_string(amount);
  return written;
}

// Of two arguments with one name, the operator takes the later. It clears the earlier ones only when their number
// changes (resetKubeAPIServerFlags in Steward's builders/controlplane/deployment.go), so one may be written twice.
std::vector<std::string> wanted_arguments(const config::Cluster& cluster, const PlaneInputs& inputs) {
  std::vector<std::string> wanted{"--audit-log-path=-"};
  for (const auto& [name, value] : bootstrap::api_server_flags(cluster, inputs.encryption))
    wanted.push_back(fmt::format("--{}={}", name, value));
  wanted.append_range(config::plane_settings(cluster).extra_args.api_server);
  std::vector<std::string> padded = wanted;
  padded.insert(padded.begin(), wanted[0]);
  const std::vector<std::string>& present = inputs.present_arguments;
  const auto name_of = [](const std::string& argument) { return argument.substr(0, argument.find('=')); };
  const auto are_present = [&](const auto& arguments) {
    return std::ranges::equal(arguments, present, {}, name_of, name_of);
  };
  return are_present(padded) || (wanted.size() == present.size() && !are_present(wanted)) ? padded : wanted;
}

Json extra_arguments(const config::Cluster& cluster, const PlaneInputs& inputs) {
  const config::PlaneArguments& written = config::plane_settings(cluster).extra_args;
  std::vector<std::string> of_controller_manager{"--cloud-provider=external"};
  of_controller_manager.append_range(written.controller_manager);
  Json arguments{{"apiServer", wanted_arguments(cluster, inputs)}, {"controllerManager", of_controller_manager}};
  if (!written.scheduler.empty()) arguments["scheduler"] = written.scheduler;
  return arguments;
}

void mount_secrets(Json& deployment, const PlaneInputs& inputs) {
  for (const auto& [folder, secret] : inputs.secrets) {
    const bool is_own = folder == bootstrap::own_folder;
    const char* name = is_own ? "azkctl" : "azkctl-files";
    deployment["additionalVolumes"].push_back({{"name", name}, {"secret", {{"secretName", secret}}}});
    for (const std::string_view program : {"apiServer", "controllerManager", "scheduler"}) {
      if (!is_own || program == "apiServer")
        deployment["additionalVolumeMounts"][program].push_back(
            {{"name", name}, {"mountPath", folder}, {"readOnly", true}});
    }
  }
}

Json plane_deployment(const Site& site, const PlaneInputs& inputs) {
  const config::Hosted& hosted = *site.cluster.control_plane.hosted;
  const config::PlaneResources resources = config::plane_resources(site.cluster);
  Json deployment{{"replicas", hosted.replicas},
                  {"extraArgs", extra_arguments(site.cluster, inputs)},
                  {"resources",
                   {{"apiServer", resources_json(resources.api_server)},
                    {"controllerManager", resources_json(resources.controller_manager)},
                    {"scheduler", resources_json(resources.scheduler)}}}};
  mount_secrets(deployment, inputs);
  // The operator adds the pods' selector.
  for (const char* key : {"topology.kubernetes.io/zone", "kubernetes.io/hostname"}) {
    deployment["topologySpreadConstraints"].push_back(
        {{"maxSkew", 1}, {"topologyKey", key}, {"whenUnsatisfiable", "ScheduleAnyway"}});
  }
  if (!hosted.labels.empty()) {
    for (const char* key : {"additionalMetadata", "podAdditionalMetadata"}) deployment[key]["labels"] = hosted.labels;
  }
  if (const auto& mirror = site.cluster.mirrors.images) deployment["registrySettings"]["registry"] = *mirror;
  return deployment;
}

Json internal_service(const config::Hosted& hosted) {
  Json metadata{{"annotations",
                 {{"service.beta.kubernetes.io/azure-load-balancer-internal", "true"},
                  {"service.beta.kubernetes.io/azure-deny-all-except-load-balancer-source-ranges", "true"}}}};
  if (!hosted.labels.empty()) metadata["labels"] = hosted.labels;
  return {{"serviceType", "LoadBalancer"}, {"additionalMetadata", metadata}};
}

// The list adds to the API server's own defaults.
Json plane_kubernetes(const config::Hosted& hosted, const core::Version& version) {
  std::set<std::string> plugins(hosted.settings.admission_plugins.begin(), hosted.settings.admission_plugins.end());
  plugins.insert("NodeRestriction");
  return {{"version", fmt::format("v{}", version)},
          {"kubelet", {{"cgroupfs", "systemd"}}},
          {"admissionControllers", plugins}};
}

// The ranges that the internal endpoint admits, except for `authorizedRanges`.
std::set<std::string> own_ranges(const Site& site, const PlaneInputs& inputs) {
  std::set<std::string> ranges(inputs.worker_ranges.begin(), inputs.worker_ranges.end());
  for (const core::Cidr range : site.cluster.control_plane.hosted->neighbours) ranges.insert(fmt::to_string(range));
  if (config::is_private(site.cluster)) {
    for (const std::string& range : authorized_ranges(site)) ranges.erase(range);
  }
  return ranges;
}

Json plane_network(const Site& site, const PlaneInputs& inputs) {
  const config::Cluster& cluster = site.cluster;
  std::set<std::string> sources = own_ranges(site, inputs);
  if (config::is_private(cluster)) sources.merge(authorized_ranges(site));
  Json network{{"port", cluster.control_plane.hosted->port},
               {"podCidr", fmt::to_string(*config::pod_cidr(cluster))},
               {"serviceCidr", fmt::to_string(config::service_cidr(cluster))},
               {"dnsServiceIPs", Json::array({fmt::to_string(config::dns_service_ip(cluster))})},
               {"loadBalancerSourceRanges", sources}};
  std::set<std::string> names{inputs.public_name, inputs.public_address};
  names.insert_range(cluster.control_plane.hosted->settings.cert_sans);
  names.erase("");
  if (!names.empty()) network["certSANs"] = names;
  return network;
}

// Konnectivity's default tag has the tenant's minor, and may not exist yet. 0.34 is the last that Kamaji's manual
// names.
Json plane_addons(const Site& site, const core::Version& version) {
  const std::string tag = fmt::format("v0.{}.0", std::min(version.minor, 34));
  Json server{{"port", site.cluster.control_plane.hosted->konnectivity_port}, {"version", tag}};
  if (const auto& mirror = site.cluster.mirrors.images) server["image"] = *mirror + "/kas-network-proxy/proxy-server";
  if (Json resources = resources_json(config::plane_resources(site.cluster).konnectivity); !resources.empty())
    server["resources"] = std::move(resources);
  const Json agent{{"version", tag}, {"tolerations", Json::array({{{"operator", "Exists"}}})}};
  return {{"coreDNS", Json::object()},
          {"kubeProxy", Json::object()},
          {"konnectivity", {{"server", server}, {"agent", agent}}}};
}

}  // namespace

std::string public_service_name(const config::Cluster& tenant) {
  constexpr std::size_t room = 63 - std::string_view("-public").size();
  const std::string& name = tenant.name;
  return (name.size() <= room ? name : name.substr(0, room - 8) + pki::short_hash(name, 4)) + "-public";
}

// No tenant's name has a dot, so neither the operator's Secrets nor another tenant's start so.
std::string own_secret_prefix(const config::Cluster& tenant) { return tenant.name + ".azkctl-"; }

// Steward's own Azure guide says .io, which its code never had.
std::string_view api_group(config::Operator kind) {
  return kind == config::Operator::Kamaji ? "kamaji.clastix.io" : "steward.butlerlabs.dev";
}

std::string dns_label(const Site& site) {
  return site.cluster.control_plane.hosted->dns_label.value_or(
      fmt::format("{}-{}", site.short_name.substr(0, 54), pki::short_hash(core::lower(site.id.text()), 4)));
}

Json public_service(const Site& site) {
  const config::Hosted& hosted = *site.cluster.control_plane.hosted;
  Json metadata = tenant_metadata(site, public_service_name(site.cluster));
  metadata["annotations"]["service.beta.kubernetes.io/azure-dns-label-name"] = dns_label(site);
  const Json port{
      {"name", "kube-apiserver"}, {"protocol", "TCP"}, {"port", public_api_port}, {"targetPort", hosted.port}};
  Json spec{{"type", "LoadBalancer"},
            {"selector", {{fmt::format("{}/name", api_group(hosted.operator_kind)), site.cluster.name}}},
            {"ports", Json::array({port})}};
  if (const std::set<std::string> ranges = authorized_ranges(site); !ranges.empty())
    spec["loadBalancerSourceRanges"] = ranges;
  return {{"apiVersion", "v1"}, {"kind", "Service"}, {"metadata", metadata}, {"spec", spec}};
}

Json tenant_control_plane(const Site& site, const PlaneInputs& inputs) {
  const config::Hosted& hosted = *site.cluster.control_plane.hosted;
  // By default a-b/c and a/b-c would share their data, which the operator does not check.
  const std::string schema =
      "tenant_" + pki::short_hash(fmt::format("{}/{}", config::tenant_namespace(site.cluster), site.cluster.name), 8);
  Json spec{{"dataStore", hosted.data_store},
            {"dataStoreSchema", schema},
            {"dataStoreUsername", schema},
            {"controlPlane", {{"deployment", plane_deployment(site, inputs)}, {"service", internal_service(hosted)}}},
            {"kubernetes", plane_kubernetes(hosted, inputs.version)},
            {"networkProfile", plane_network(site, inputs)},
            {"addons", plane_addons(site, inputs.version)}};
  const std::string hash = pki::short_hash(core::dump(spec), 8);
  spec["controlPlane"]["deployment"]["additionalMetadata"]["annotations"][marks::spec_annotation] = hash;

  Json plane{{"apiVersion", fmt::format("{}/v1alpha1", api_group(hosted.operator_kind))},
             {"kind", "TenantControlPlane"},
             {"metadata", tenant_metadata(site, site.cluster.name)},
             {"spec", spec}};
  if (!inputs.internal_address.empty()) core::put(plane, internal_address_pointer, inputs.internal_address);
  core::put(plane, marks::own_ranges_pointer, fmt::to_string(fmt::join(own_ranges(site, inputs), ",")));
  if (!inputs.public_address.empty()) {
    core::put(plane, marks::public_name_pointer, inputs.public_name);
    core::put(plane, marks::public_address_pointer, inputs.public_address);
  }
  return plane;
}

std::vector<std::string> api_server_arguments(const Json& plane) {
  std::vector<std::string> arguments;
  for (const Json& each : core::list_at(plane, "/spec/controlPlane/deployment/extraArgs/apiServer"))
    arguments.push_back(core::text_at(each, ""));
  return arguments;
}

bootstrap::Encryption encryption_of(const Json& plane) {
  using enum bootstrap::Encryption;
  for (const bootstrap::Encryption stage : {Reads, Writes}) {
    const std::string argument =
        fmt::format("--encryption-provider-config={}/{}", bootstrap::own_folder, bootstrap::encryption_file(stage));
    if (std::ranges::contains(api_server_arguments(plane), argument)) return stage;
  }
  return None;
}

std::string operator_root(config::Operator kind) { return fmt::format("/apis/{}/v1alpha1", api_group(kind)); }

}  // namespace azkctl::blueprint
