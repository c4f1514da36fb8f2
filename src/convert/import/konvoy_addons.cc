// Konvoy's add-ons were Mesosphere's own charts. Four have successors that azkctl knows by name.
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "config/choices.h"
#include "convert/import/konvoy_reader.h"

namespace azkctl::convert {
namespace {

// Only what is listed here is copied, so no credential is.
struct Translation {
  std::string_view addon;
  std::string_view from;  // Dotted.
  std::string_view to;    // A pointer.
};

constexpr auto translations = std::to_array<Translation>({
    {"traefik", "service.annotations", "/service/annotations"},
    {"traefik", "service.labels", "/service/labels"},
    {"traefik", "serviceType", "/service/spec/type"},
    {"traefik", "loadBalancerIP", "/service/spec/loadBalancerIP"},
    {"traefik", "loadBalancerSourceRanges", "/service/spec/loadBalancerSourceRanges"},
    {"traefik", "externalTrafficPolicy", "/service/spec/externalTrafficPolicy"},
    {"traefik", "replicas", "/deployment/replicas"},
    {"traefik", "deployment.podAnnotations", "/deployment/podAnnotations"},
    {"traefik", "deployment.podLabels", "/deployment/podLabels"},
    {"traefik", "resources", "/resources"},
    {"traefik", "nodeSelector", "/nodeSelector"},
    {"traefik", "tolerations", "/tolerations"},
    {"traefik", "affinity", "/affinity"},
    {"istio", "gateways.istio-ingressgateway.serviceAnnotations", "/gateway/service/annotations"},
    {"istio", "gateways.istio-ingressgateway.type", "/gateway/service/type"},
    {"istio", "gateways.istio-ingressgateway.loadBalancerIP", "/gateway/service/loadBalancerIP"},
    {"istio", "gateways.istio-ingressgateway.loadBalancerSourceRanges", "/gateway/service/loadBalancerSourceRanges"},
    {"istio", "gateways.istio-ingressgateway.externalTrafficPolicy", "/gateway/service/externalTrafficPolicy"},
    {"istio", "gateways.istio-ingressgateway.autoscaleMin", "/gateway/autoscaling/minReplicas"},
    {"istio", "gateways.istio-ingressgateway.autoscaleMax", "/gateway/autoscaling/maxReplicas"},
    {"istio", "gateways.istio-ingressgateway.resources", "/gateway/resources"},
    {"istio", "gateways.istio-ingressgateway.nodeSelector", "/gateway/nodeSelector"},
    {"istio", "gateways.istio-ingressgateway.tolerations", "/gateway/tolerations"},
    {"istio", "pilot.resources", "/istiod/resources"},
    {"istio", "pilot.autoscaleMin", "/istiod/autoscaleMin"},
    {"istio", "pilot.autoscaleMax", "/istiod/autoscaleMax"},
    {"velero", "resources", "/resources"},
    {"velero", "nodeSelector", "/nodeSelector"},
    {"velero", "tolerations", "/tolerations"},
    {"velero", "schedules", "/schedules"},
    {"cert-manager", "resources", "/resources"},
    {"cert-manager", "replicaCount", "/replicaCount"},
    {"cert-manager", "nodeSelector", "/nodeSelector"},
    {"cert-manager", "tolerations", "/tolerations"},
});

void shift_lines(yaml::Node& node, int lines) {
  node.position = {node.position.line + lines, 1};
  for (yaml::Node& item : node.items) shift_lines(item, lines);
  for (yaml::Entry& entry : node.entries) {
    entry.position = {entry.position.line + lines, 1};
    shift_lines(entry.value, lines);
  }
}

// They are a string of YAML, whose lines are made those of the file.
yaml::Node values_of(KonvoyReader& reader, const yaml::Node& written) {
  if (written.kind != yaml::Kind::Scalar) return written;
  auto documents = yaml::parse(written.text, reader.file);
  const int lines = written.position.line - (written.text.contains('\n') ? 0 : 1);
  if (!documents) {
    reader.reject({.position = {documents.error().position.line + lines, 1}},
                  "in these values, " + documents.error().message, documents.error().help);
  }
  if (!documents || documents->empty()) return {};
  shift_lines(documents->front(), lines);
  return documents->front();
}

void import_backup_storage(KonvoyReader& reader, const yaml::Node& addon, const yaml::Node& values,
                           const std::string& item) {
  const yaml::Node& storage = reader.find(values, "configuration.backupStorageLocation");
  if (storage.kind != yaml::Kind::Mapping || reader.find(storage, "config.storageAccount").text.empty()) {
    reader.draft.comment(item + "/values",
                         "Needs a value: configuration.backupStorageLocation, a blob container of yours.");
    reader.result.ask(reader.place(addon), "velero needs storage: today's chart has no MinIO",
                      "under its values.configuration write backupStorageLocation: [{name: default, provider: azure, "
                      "bucket: CONTAINER, config: {resourceGroup: GROUP, storageAccount: ACCOUNT}}]");
    return;
  }
  const std::string location = item + "/values/configuration/backupStorageLocation/0";
  reader.text(storage, "name");
  reader.text(values, "configuration.provider");
  reader.draft.set(location, {{"name", "default"}, {"provider", "azure"}, {"bucket", reader.text(storage, "bucket")}});
  for (const char* key : {"resourceGroup", "storageAccount"})
    reader.draft.set(fmt::format("{}/config/{}", location, key), reader.text(storage, fmt::format("config.{}", key)));
}

void import_addon(KonvoyReader& reader, const yaml::Node& addon) {
  const std::string name = reader.text(addon, "name");
  reader.used.insert(&addon);
  if (!reader.flag(addon, "enabled")) return;
  if (std::ranges::contains(config::words("azuredisk-csi-driver", "azurediskprovisioner"), name))
    return reader.result.replace(
        reader.place(addon),
        fmt::format("the add-on {} is replaced by the built-in disk driver and its class managed-csi", name));
  if (!std::ranges::contains(translations, name, &Translation::addon))
    return reader.result.drop(
        reader.place(addon),
        fmt::format("the add-on {} is left out: azkctl knows no successor to Mesosphere's chart", name));

  const std::string item = reader.draft.next_item("/addons");
  reader.draft.set(item + "/name", name);
  const yaml::Node values = values_of(reader, reader.find(addon, "values"));
  std::set<const yaml::Node*> outer = std::exchange(reader.used, {});
  for (const Translation& each : translations) {
    const yaml::Node& value = reader.find(values, each.addon == name ? each.from : "");
    if (each.addon != name || value.kind == yaml::Kind::Null) continue;
    reader.used.insert(&value);
    reader.draft.set(fmt::format("{}/values{}", item, each.to), yaml::to_json(value));
  }
  if (name == "velero") import_backup_storage(reader, addon, values, item);
  reader.list_rest(values, name + "'s values");
  reader.used = std::move(outer);
}

}  // namespace

void import_konvoy_addons(KonvoyReader& reader, const yaml::Node& addons) {
  for (const yaml::Node& repository :
       addons.kind == yaml::Kind::Sequence ? std::span(addons.items) : std::span(&addons, 1)) {
    for (const yaml::Node& addon : reader.items(repository, "addonsList")) import_addon(reader, addon);
  }
}

}  // namespace azkctl::convert
