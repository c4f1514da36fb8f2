// Konvoy 1's cluster.yaml as ours.

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "base/core/text.h"
#include "base/yaml/parse.h"
#include "bootstrap/kubeadm.h"
#include "config/consistency.h"
#include "config/defaults.h"
#include "config/scalars.h"
#include "convert/import/import.h"
#include "convert/import/konvoy_reader.h"

namespace azkctl::convert {
namespace {

using yaml::Node;

// Manuals shorten their examples with "...". The lines stay, so that every other keeps its number.
std::string without_ellipses(const std::string& text, KonvoyReader& reader) {
  std::string kept;
  for (int number = 1; const std::string_view line : core::split(text, '\n')) {
    const bool is_ellipsis = core::trim(line) == "...";
    if (is_ellipsis && !line.starts_with('.'))
      reader.result.drop({reader.file, number}, "'...' stands for lines that this file lacks");
    kept.append(is_ellipsis ? "" : line) += '\n';
    ++number;
  }
  return kept;
}

class KonvoyCluster {
 public:
  KonvoyCluster(KonvoyReader& reader, const Node& machines, const Node& software)
      : reader_(reader), draft_(reader.draft), machines_(machines), software_(software) {}

  void import_all(const std::string& name, const catalog::Catalog& catalog) {
    const std::string written = reader_.text(machines_, "azure.location", "eastus2");
    const std::string region = config::parse_region(written).value_or(written);
    draft_.set("/location", region);
    Json tags;
    for (const yaml::Entry& tag : reader_.find(machines_, "azure.tags").entries)
      tags[tag.key] = reader_.text(tag.value, "");
    if (!tags.empty()) draft_.set("/tags", tags);
    const int most = catalog.region(region).value_or(catalog::Region()).fault_domains.value_or(3);
    fault_domains_ = reader_.number(machines_, "azure.availabilitySet.faultDomainCount", 3);
    update_domains_ = reader_.number(machines_, "azure.availabilitySet.updateDomainCount", 3);
    if (fault_domains_ > most) {
      fault_domains_ = most;
      reader_.result.replace(place_of(machines_, "azure.availabilitySet.faultDomainCount"),
                             fmt::format("{} has only {} fault domains", region, most));
    }
    import_network();
    import_pools();
    import_version();
    import_api_server();
    import_ssh(name);
    import_mirror();
    import_konvoy_addons(reader_, reader_.find(software_, "addons"));
  }

 private:
  // Of the value, or else of what would hold it.
  Place place_of(const Node& from, std::string_view path) {
    for (const Node* node : {&reader_.find(from, path), &from, &machines_}) {
      if (node->position.line > 0) return reader_.place(*node);
    }
    return {reader_.file};
  }

  void replace(const Place& place, const std::string& pointer, const std::string& words) {
    draft_.comment(pointer, words + ".");
    reader_.result.replace(place, words);
  }

  void import_network() {
    if (const std::string name = reader_.text(machines_, "azure.vnet.name"); !name.empty()) {
      draft_.set("/network/vnet", {{"name", name}, {"existing", true}});
      for (const std::string key : {"resourceGroup", "routeTable"}) {
        if (const std::string value = reader_.text(machines_, "azure.vnet." + key); !value.empty())
          draft_.set("/network/vnet/" + key, value);
      }
    }
    vnet_range_ = reader_.text(machines_, "azure.vnet.cidr", "10.0.0.0/16");
    if (draft_.at("/network/vnet").is_null()) draft_.set("/network/vnet/cidr", vnet_range_);
    draft_.set("/network/podCidr", reader_.text(software_, "kubernetes.networking.podSubnet", "10.0.128.0/18"));
    if (reader_.find(software_, "kubernetes.networking.podSubnet").text.empty())
      draft_.comment("/network/podCidr", "Konvoy's default on Azure; elsewhere it was 192.168.0.0/16.");
    draft_.set("/network/serviceCidr", reader_.text(software_, "kubernetes.networking.serviceSubnet", "10.0.0.0/18"));
    constexpr auto encapsulation = "containerNetworking.calico.encapsulation";
    if (const std::string mode = core::lower(reader_.text(software_, encapsulation, "ipip")); mode != "vxlan") {
      replace(place_of(software_, encapsulation), "/network/plugin",
              mode == "ipip" ? "Calico uses VXLAN in place of IP-in-IP, which Azure drops"
                             : "Calico uses VXLAN, as Azure routes no pod addresses");
    }
  }

  // Konvoy made one subnet for the pools that name none: the second quarter of its VNet.
  std::string subnet_of(const Node& pool) {
    const std::vector<std::string> written = reader_.texts(pool, "machine.azure.subnetIDs");
    const Place place = place_of(pool, "machine.azure.subnetIDs");
    if (written.size() > 1)
      reader_.result.drop(place, "all but the first of these subnets are left out: a pool has one");
    Json subnet{{"name", written.empty() ? "nodes" : ResourceId("/" + written[0]).name()}};
    if (!written.empty() && draft_.at("/network/vnet/existing").is_null()) {
      const ResourceId id(written[0]);
      const Json unnamed = gap(place, "the VNet that holds " + id.name());
      draft_.set("/network/vnet",
                 {{"name", id.is_a(types::subnet) ? Json(id.parent().name()) : unnamed}, {"existing", true}});
      if (id.is_a(types::subnet)) draft_.set("/network/vnet/resourceGroup", id.group().name());
    }
    if (written.empty()) {
      const Result<core::Cidr> range = core::parse_cidr(vnet_range_);
      if (!range) reader_.reject(reader_.find(machines_, "azure.vnet.cidr"), range.error().message, range.error().help);
      const core::Cidr whole = range.value_or(core::Cidr());
      subnet["cidr"] = fmt::to_string(core::Cidr{whole.at(whole.size() / 4), std::min(whole.prefix + 2, 32)});
    }
    if (!std::ranges::contains(draft_.at("/network/subnets"), subnet))
      draft_.set(draft_.next_item("/network/subnets"), subnet);
    return subnet["name"];
  }

  void import_image(const Node& pool, const std::string& at) {
    const std::string image = reader_.text(pool, "machine.imageID", "Konvoy's CentOS 7");
    const std::string urn = core::lower(image);
    if (urn.starts_with("canonical:") && (urn.contains("22_04") || urn.contains("24_04")) && at != "/bastion") {
      draft_.set(at + "/image", image);
    } else {
      replace(place_of(pool, "machine.imageID"), at + (at == "/bastion" ? "/vmSize" : "/image"),
              "Ubuntu 24.04 takes the place of " + image);
    }
  }

  void import_machines(const Node& pool, const std::string& at, std::string_view usual_size) {
    draft_.set(at + "/vmSize", reader_.text(pool, "machine.type", usual_size));
    draft_.set(at + "/compute", "AvailabilitySet");
    draft_.set(at + "/faultDomains", fault_domains_);
    draft_.set(at + "/updateDomains", update_domains_);
    draft_.set(at + "/osDisk", {{"type", reader_.text(pool, "machine.rootVolumeType", "StandardSSD_LRS")},
                                {"sizeGiB", reader_.number(pool, "machine.rootVolumeSize", 80)}});
    const Json disk{{"type", reader_.text(pool, "machine.imagefsVolumeType", "Standard_LRS")},
                    {"sizeGiB", reader_.number(pool, "machine.imagefsVolumeSize", 160)}};
    if (reader_.flag(pool, "machine.imagefsVolumeEnabled", true)) draft_.set(at + "/imageDisk", disk);
    draft_.set(at + "/subnet", subnet_of(pool));
    import_image(pool, at);
  }

  void import_labels_and_taints(const std::string& name, const std::string& at) {
    Json labels{{"konvoy.mesosphere.com/node_pool", name}};
    for (const Node& pool : reader_.items(software_, "nodePools")) {
      if (reader_.text(pool, "name") != name) continue;
      for (const Node& label : reader_.items(pool, "labels"))
        labels[reader_.text(label, "key")] = reader_.text(label, "value");
      for (const Node& taint : reader_.items(pool, "taints")) {
        const std::string value = reader_.text(taint, "value");
        draft_.set(draft_.next_item(at + "/taints"),
                   fmt::format("{}{}{}:{}", reader_.text(taint, "key"), value.empty() ? "" : "=", value,
                               reader_.text(taint, "effect", "NoSchedule")));
      }
    }
    draft_.set(at + "/labels", labels);
  }

  void import_workers(const Node& pool, const std::string& name) {
    const std::string at = draft_.next_item("/nodePools");
    draft_.set(at + "/name", name);
    draft_.set(at + "/count", reader_.number(pool, "count", 6));
    import_machines(pool, at, "Standard_D8s_v5");
    import_labels_and_taints(name, at);
    if (reader_.find(pool, "autoscaling").kind == yaml::Kind::Null) return;
    Json scaled = draft_.at(at);
    for (const char* key : {"compute", "faultDomains", "updateDomains"}) scaled.erase(key);
    const int least = reader_.number(pool, "autoscaling.minSize", 1);
    const int most = reader_.number(pool, "autoscaling.maxSize", 10);
    scaled["autoscale"] = {{"min", least}, {"max", most}};
    scaled["count"] = std::max(least, std::min(most, scaled["count"].get<int>()));
    draft_.set(at, std::move(scaled));
    replace(place_of(pool, "autoscaling"), at + "/compute",
            "A scale set takes the place of the availability set, which cannot autoscale");
  }

  // It keeps azkctl's small disk unless the file names another.
  void import_bastion(const Node& pool) {
    const int count = reader_.number(pool, "count", 1);
    if (count == 0) return void(reader_.used.insert(&pool));
    if (count > 1)
      reader_.result.replace(place_of(pool, "count"), "azkctl makes only one bastion, not " + std::to_string(count));
    draft_.set("/bastion", {{"vmSize", reader_.text(pool, "machine.type", config::Bastion().vm_size)},
                            {"subnet", subnet_of(pool)},
                            {"allowedRanges", Json::array()}});
    if (const std::string type = reader_.text(pool, "machine.rootVolumeType"); !type.empty())
      draft_.set("/bastion/osDisk/type", type);
    if (const int size = reader_.number(pool, "machine.rootVolumeSize", 0); size > 0)
      draft_.set("/bastion/osDisk/sizeGiB", std::max(size, 30));
    if (!reader_.find(pool, "machine.imageID").text.empty()) import_image(pool, "/bastion");
    draft_.comment("/bastion/allowedRanges", "Needs a value: until your addresses are listed, no one can reach it.");
    reader_.result.ask(reader_.place(pool),
                       "spec.bastion.allowedRanges needs your addresses: Konvoy's file has none, and the bastion "
                       "admits only listed addresses");
  }

  void import_pools() {
    const std::string control_plane = "/controlPlane/kubeadm";
    const auto import_control_plane = [&](const Node& pool) {
      if (!draft_.at(control_plane).is_null()) reader_.reject(pool, "a second pool has controlPlane: true");
      draft_.set(control_plane + "/count", reader_.number(pool, "count", 3));
      import_machines(pool, control_plane, "Standard_D4s_v5");
    };
    for (const Node& pool : reader_.items(machines_, "nodePools")) {
      const std::string name = reader_.text(pool, "name");
      if (name.empty()) reader_.reject(pool, "this pool has no name");
      reader_.text(pool, "indexType");
      const bool is_bastion = reader_.flag(pool, "bastion");
      if (is_bastion && !draft_.at("/bastion").is_null()) reader_.reject(pool, "a second pool has bastion: true");
      if (reader_.flag(pool, "controlPlane")) {
        import_control_plane(pool);
      } else if (is_bastion) {
        import_bastion(pool);
      } else {
        import_workers(pool, name);
      }
    }
    if (draft_.at("/nodePools").is_null()) {
      import_workers({}, "worker");
      replace(place_of(machines_, "nodePools"), "/nodePools",
              "The file has no workers, so these are Konvoy's defaults");
    }
    if (draft_.at(control_plane).is_null()) {
      import_control_plane({});
      replace(place_of(machines_, "nodePools"), control_plane,
              "The file has no control plane, so this is Konvoy's default");
    }
  }

  void import_version() {
    const std::string written = reader_.text(software_, "kubernetes.version", "1.20");
    const Result<core::Version> version = core::parse_version(written);
    const bool serves = version && *version >= bootstrap::oldest_kubernetes;
    const std::string chosen = fmt::to_string(serves ? *version : config::kubeadm_version({}));
    draft_.set("/kubernetesVersion", chosen);
    if (serves) return;
    draft_.comment("/kubernetesVersion",
                   fmt::format("Needs a value: {} is out of support. This is azkctl's default.", written));
    reader_.result.ask(
        place_of(software_, "kubernetes.version"),
        fmt::format("spec.kubernetesVersion needs a value: {} is out of support", written),
        fmt::format("the file has {} for now; check your workloads for APIs that were removed since", chosen));
  }

  void import_api_server() {
    for (const std::string key : {"azure.loadbalancer", "azure.lb"}) {
      if (reader_.flag(machines_, key + ".internal")) draft_.set("/controlPlane/private", true);
      if (reader_.number(machines_, key + ".apiServerPort", bootstrap::api_port) != bootstrap::api_port)
        reader_.result.replace(place_of(machines_, key + ".apiServerPort"), "the API's port is always 6443");
    }
    std::vector<std::string> names =
        reader_.texts(software_, "kubernetes.controlPlane.certificate.subjectAlternativeNames");
    constexpr auto endpoint = "kubernetes.controlPlane.controlPlaneEndpointOverride";
    if (const std::string address = reader_.text(software_, endpoint); !address.empty()) {
      names.push_back(address.substr(0, address.find(':')));
      reader_.result.replace(place_of(software_, endpoint),
                             "the API's endpoint is its load balancer; this name is only added to certSANs");
    }
    if (!names.empty()) draft_.set("/controlPlane/kubeadm/certSANs", names);
    const std::vector<std::string> plugins = reader_.texts(software_, "kubernetes.admissionPlugins.enabled");
    if (plugins.empty()) {
      replace(place_of(software_, "kubernetes"), "/controlPlane/kubeadm/admissionPlugins",
              "AlwaysPullImages, which Konvoy enabled by default, is off unless admissionPlugins lists it");
    } else {
      draft_.set("/controlPlane/kubeadm/admissionPlugins", plugins);
    }
  }

  void import_ssh(const std::string& name) {
    const bool is_written = reader_.find(machines_, "sshCredentials").kind != yaml::Kind::Null;
    const std::string stem = name.empty() ? "konvoy" : name;
    draft_.set("/ssh/user", reader_.text(machines_, "sshCredentials.user", "centos"));
    draft_.set("/ssh/publicKeyFile", reader_.text(machines_, "sshCredentials.publicKeyFile", stem + "-ssh.pub"));
    const std::string key =
        reader_.text(machines_, "sshCredentials.privateKeyFile", is_written ? "" : stem + "-ssh.pem");
    if (!key.empty()) draft_.set("/ssh/privateKeyFile", key);
  }

  void import_mirror() {
    std::string mirror = reader_.text(software_, "kubernetes.imageRepository");
    if (mirror == "k8s.gcr.io" || mirror == "registry.k8s.io") mirror.clear();
    Place place = place_of(software_, "kubernetes.imageRepository");
    for (const Node& registry : reader_.items(software_, "imageRegistries")) {
      if (!reader_.flag(registry, "default")) continue;
      mirror = reader_.text(registry, "server");
      place = reader_.place(registry);
    }
    if (mirror.starts_with("https://")) mirror.erase(0, mirror.find("//") + 2);
    mirror.erase(mirror.find_last_not_of('/') + 1);
    if (mirror.empty()) return;
    if (config::check_image_mirror(mirror)) return draft_.set("/mirrors/images", mirror);
    reader_.result.drop(place,
                        "this registry is left out: mirrors.images takes the host of a registry that uses HTTPS");
  }

  KonvoyReader& reader_;
  Draft& draft_;
  const Node& machines_;  // The two documents' `spec`.
  const Node& software_;
  std::string vnet_range_;
  int fault_domains_ = 0;
  int update_domains_ = 0;
};

// The ClusterProvisioner and the ClusterConfiguration. One that is absent is Null.
std::array<Node, 2> konvoy_documents(KonvoyReader& reader, std::vector<Node> documents) {
  std::array<Node, 2> found;
  for (Node& document : documents) {
    const std::string kind = document.text_of("kind");
    Node& slot = found[kind == "ClusterProvisioner" ? 0 : 1];
    if (kind != "ClusterProvisioner" && kind != "ClusterConfiguration") {
      reader.result.drop(reader.place(document),
                         "this document is left out: it is neither a ClusterProvisioner nor a ClusterConfiguration");
    } else if (slot.kind != yaml::Kind::Null) {
      reader.reject(document, fmt::format("this is a second {}", kind), "import one cluster's file at a time");
    } else {
      slot = std::move(document);
    }
  }
  if (found[0].kind == yaml::Kind::Null) {
    const bool is_konvoys = found[1].kind != yaml::Kind::Null;
    reader.reject(
        is_konvoys ? found[1] : Node{.position = {1, 1}},
        "the file has no ClusterProvisioner, so it describes no machines on Azure",
        is_konvoys ? "`azkctl init NAME --type kubeadm` writes a starting file" : "name the cluster.yaml of Konvoy 1");
  }
  return found;
}

}  // namespace

std::expected<Imported, core::Diagnostic> import_konvoy(std::string_view content, const std::string& file,
                                                        const catalog::Catalog& catalog) {
  KonvoyReader reader{.file = file};
  const std::array<Node, 2> documents =
      konvoy_documents(reader, TRY(yaml::parse(without_ellipses(std::string(content), reader), file)));
  const Node& machines = reader.find(documents[0], "spec");
  const bool names_azure = reader.find(machines, "azure").kind != yaml::Kind::Null;
  if (const std::string provider = reader.text(machines, "provider", names_azure ? "azure" : "aws");
      core::lower(provider) != "azure") {
    reader.reject(machines.find("provider") != nullptr ? *machines.find("provider") : documents[0],
                  fmt::format("this cluster's provider is {}, and azkctl builds only on Azure", provider),
                  "`azkctl init NAME --type kubeadm` writes a starting file");
  }
  std::string name;
  for (const Node& document : documents) {
    for (const char* unneeded :
         {"kind", "apiVersion", "metadata.creationTimestamp", "spec.version", "spec.kubernetes.cloudProvider.provider"})
      reader.text(document, unneeded);
    const std::string own = reader.text(document, "metadata.name");
    if (name.empty()) name = own;
  }
  reader.draft.set_name(name.empty() ? gap(reader.place(documents[0]), "the missing metadata.name") : Json(name));
  KonvoyCluster(reader, machines, reader.find(documents[1], "spec")).import_all(name, catalog);
  if (reader.error) return std::unexpected(*reader.error);
  for (const Node& document : documents) reader.list_rest(document, "");
  reader.draft.print(reader.result, "Imported from Konvoy. Save it beside that file, where the keys and extras/ are.");
  return std::move(reader.result);
}

}  // namespace azkctl::convert
