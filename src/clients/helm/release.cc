#include "clients/helm/release.h"

#include <array>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/secrets/shown.h"
#include "config/defaults.h"

namespace azkctl::helm {
namespace {

namespace fs = std::filesystem;

struct KnownChart {
  std::string_view addon;
  std::string_view release;
  std::string_view chart;
  std::string_view repository;
  std::string_view version;
  std::string_view namespace_name;
  std::string_view values = "{}";
  std::string_view first_values = "{}";
};

// By default a Job makes etcd's certificates once, for a year. etcd's disk is only as large as its quota, beside which
// it keeps logs and snapshots. For the DataStore, see `groundwork_for`.
constexpr std::string_view stewards_first_values = R"({"steward-etcd": {
    "certManager": {"enabled": true, "issuerRef": {"name": "steward-selfsigned-issuer", "kind": "Issuer"}},
    "selfSignedCertificates": {"enabled": false},
    "persistentVolumeClaim": {"size": "16Gi"},
    "datastore": {"enabled": false}}})";
constexpr auto datastore_switch = "/steward-etcd/datastore/enabled";
constexpr auto own_certificates_switch = "/steward-etcd/selfSignedCertificates/enabled";

// The versions are the projects' newest in August 2026. Istio's three charts go in this order.
// Velero's own default locations have no provider, so Kubernetes refuses them.
// Istio's earlier chart repository, and the registry that its 1.30 charts name, close in December 2026:
// istio.io/latest/blog/2026/retirement-of-gcp.
constexpr std::string_view istio_charts = "https://blob.istio.io/istio-release/charts";
constexpr auto known_charts = std::to_array<KnownChart>({
    {"cert-manager", "cert-manager", "cert-manager", "https://charts.jetstack.io", "v1.21.1", "cert-manager",
     R"({"crds": {"enabled": true}})"},
    {"traefik", "traefik", "traefik", "https://traefik.github.io/charts", "41.3.0", "traefik"},
    {"velero", "velero", "velero", "https://vmware-tanzu.github.io/helm-charts", "12.1.0", "velero",
     R"({"initContainers": [{"name": "velero-plugin-for-microsoft-azure", "image": "velero/velero-plugin-for-microsoft-azure:v1.14.0",
                             "volumeMounts": [{"name": "plugins", "mountPath": "/target"}]}],
         "configuration": {"backupStorageLocation": [], "volumeSnapshotLocation": [{"name": "default", "provider": "azure"}]}})"},
    {"steward", "steward", "steward", "oci://ghcr.io/butlerdotdev/charts", "0.4.0", "steward-system",
     R"({"telemetry": {"disabled": true},
         "steward-etcd": {"jobs": {"kubectl": {"image": "alpine/kubectl", "tag": "1.34.1"}}}})",
     stewards_first_values},
    {"kamaji", "kamaji", "kamaji", "https://clastix.github.io/charts", "0.0.0+latest", "kamaji-system",
     R"({"telemetry": {"disabled": true}})"},
    {"istio", "istio-base", "base", istio_charts, "1.30.3", "istio-system"},
    {"istio", "istiod", "istiod", istio_charts, "1.30.3", "istio-system", R"({"global": {"hub": "docker.io/istio"}})"},
    {"istio", "istio-gateway", "gateway", istio_charts, "1.30.3", "istio-system"},
});

// Only outside AKS. An entry of the file with one's name, or its chart's, changes it.
constexpr auto built_in_charts = std::to_array<KnownChart>({
    {"cloud-provider-azure", "cloud-provider-azure", "cloud-provider-azure",
     "https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo", "1.36.0",
     "kube-system"},
    {"calico", "calico", "tigera-operator", "https://docs.tigera.io/calico/charts", "v3.32.1", "tigera-operator"},
    {"azuredisk-csi-driver", "azuredisk-csi-driver", "azuredisk-csi-driver",
     "https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/master/charts", "1.34.5", "kube-system"},
    {"cluster-autoscaler", "cluster-autoscaler", "cluster-autoscaler", "https://kubernetes.github.io/autoscaler",
     "9.59.0", "kube-system"},
});

const KnownChart* built_in_named(const config::Cluster& cluster, std::string_view name) {
  const auto* found = std::ranges::find_if(
      built_in_charts, [&](const KnownChart& each) { return each.addon == name || each.chart == name; });
  return cluster.plane != config::Plane::Aks && found != built_in_charts.end() ? found : nullptr;
}

// The autoscaler cannot grow an availability set.
bool is_needed(const config::Cluster& cluster, const KnownChart& built_in) {
  if (built_in.addon == "calico") return config::plugin(cluster) == config::Plugin::Calico;
  return built_in.addon != "cluster-autoscaler" ||
         std::ranges::any_of(cluster.node_pools, [](const config::NodePool& pool) {
           return pool.autoscale && pool.compute != config::Compute::AvailabilitySet;
         });
}

std::string source_hash(std::string_view text) { return pki::short_hash(text, 8); }

Result<std::string> content_hash(const fs::path& chart) {
  std::error_code error;
  if (!fs::is_directory(chart, error)) return core::read_file(chart).transform(source_hash);
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator entry(chart, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.insert(entry->path());
  }
  if (error) return fail(fmt::format("cannot read {}: {}", chart.string(), error.message()));
  std::string listing;
  for (const fs::path& file : files)
    listing += fmt::format("{} {}\n", source_hash(TRY(core::read_file(file))), file.lexically_relative(chart).string());
  return source_hash(listing);
}

// Puts the chart and the repository into the form that helm takes.
Result<> locate_chart(Release& release, const config::Addon& addon, const config::Cluster& cluster) {
  if (release.chart.starts_with('.') || release.chart.starts_with('/')) {
    std::error_code ignored;
    release.chart = fs::absolute(cluster.source.folder / release.chart, ignored).lexically_normal();
    release.repository.clear();
    release.source = TRY(content_hash(release.chart));
    return {};
  }
  const std::string name = release.chart.substr(release.chart.rfind('/') + 1);
  release.source = source_hash(name);
  if (cluster.mirrors.default_charts && !addon.repository && !release.chart.contains('/'))
    release.repository = *cluster.mirrors.default_charts;
  if (cluster.mirrors.charts) std::tie(release.chart, release.repository) = std::pair(name, *cluster.mirrors.charts);
  if (release.repository.empty() && !release.chart.contains('/'))
    return fail("the chart needs 'repository'",
                "add that key, or give a chart that is a path, ALIAS/NAME or oci://...");

  const std::string address = release.repository.empty() ? release.chart : release.repository;
  if (const auto parts = core::split(address, '/'); parts.size() > 2 && parts[2].contains('@')) {
    return fail("a password in the chart's URL would show on helm's command line",
                "use `helm repo add` and chart: ALIAS/NAME, or `helm registry login`");
  }
  if (release.repository.starts_with("oci://")) {
    release.chart =
        fmt::format("{}/{}", release.repository.substr(0, release.repository.find_last_not_of('/') + 1), release.chart);
    release.repository.clear();
  }
  return {};
}

// With a range of versions, a plan could not tell whether the installed one has drifted.
bool is_exact(std::string_view version) {
  const auto parts =
      core::split(version.substr(0, version.find_first_of("-+")).substr(version.starts_with('v') ? 1 : 0), '.');
  return parts.size() == 3 &&
         std::ranges::all_of(parts, [](std::string_view part) { return core::parse_integer(part).has_value(); });
}

// An etcd member's disk keeps it in the zone where it first ran, so the members must be spread from the start.
void spread_members(Json& values, const std::string& chart) {
  for (const char* key : {"topology.kubernetes.io/zone", "kubernetes.io/hostname"}) {
    values[chart]["topologySpreadConstraints"].push_back(
        {{"maxSkew", 1},
         {"topologyKey", key},
         {"whenUnsatisfiable", "ScheduleAnyway"},
         {"labelSelector", {{"matchLabels", {{"app.kubernetes.io/name", chart}}}}}});
  }
}

Result<std::vector<Release>> parts_of(const config::Addon& addon, const KnownChart* built_in,
                                      const secrets::Places& places) {
  const std::string chart = addon.chart.value_or(addon.name);
  std::vector<KnownChart> charts;
  std::ranges::copy_if(known_charts, std::back_inserter(charts),
                       [&](const KnownChart& known) { return known.addon == addon.name && chart == addon.name; });
  if (built_in != nullptr) {
    charts.push_back(*built_in);
    if (addon.chart) charts[0].chart = chart;
  }
  if (charts.empty()) charts.push_back({.release = addon.name, .chart = chart, .namespace_name = addon.name});

  const bool has_parts = charts.size() > 1;
  for (const auto& [key, ignored] : addon.values->items()) {
    if (has_parts && !std::ranges::contains(charts, key, &KnownChart::chart)) {
      return fail(fmt::format("the add-on has no chart '{}'", key),
                  "put each chart's values under its name: base, istiod or gateway");
    }
  }
  std::vector<Release> releases;
  for (const KnownChart& known : charts) {
    Json values = Json::parse(known.values);
    const std::string part = has_parts ? core::child_pointer("", known.chart) : "";
    const Json& written = core::at(*addon.values, part);
    if (written.is_object()) values.update(written, true);
    Json first_values = Json::parse(known.first_values);
    if (known.addon == "steward" || known.addon == "kamaji")
      spread_members(first_values, fmt::format("{}-etcd", known.addon));
    releases.push_back(
        {.name = std::string(known.release),
         .namespace_name = addon.namespace_name.value_or(std::string(known.namespace_name)),
         .enabled = addon.enabled,
         .chart = std::string(known.chart),
         .repository = addon.repository.value_or(std::string(known.repository)),
         .version = addon.version,
         .first_version = known.version.empty() ? std::nullopt : std::optional(std::string(known.version)),
         .values = std::move(values),
         .first_values = std::move(first_values),
         .follows_previous = !releases.empty(),
         .built_in = std::string(built_in != nullptr ? built_in->chart : "")});
    for (const std::string& place : places) {
      if (place.starts_with(part + "/")) releases.back().secrets.insert(place.substr(part.size()));
    }
  }
  return releases;
}

// Helm's own limit for a release, and Kubernetes' alphabet for both a release and a namespace.
bool is_release_name(std::string_view name) {
  return name.size() <= 53 && !name.starts_with('-') && !name.ends_with('-') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

Result<std::vector<Release>> releases_of_addon(const config::Addon& addon, const config::Cluster& cluster,
                                               const secrets::Places& places = {}) {
  if (addon.version && !is_exact(*addon.version))
    return fail(fmt::format("'{}' is not an exact version", *addon.version), "write it as 1.2.3");
  const KnownChart* built_in = built_in_named(cluster, addon.name);
  std::vector<Release> releases = TRY(parts_of(addon, built_in, places));
  if (built_in != nullptr && !is_needed(cluster, *built_in)) releases[0].enabled = false;
  for (Release& release : releases) {
    if (!is_release_name(release.name) || !is_release_name(release.namespace_name)) {
      return fail("the name or namespace is not valid for a Helm release",
                  "use up to 53 lower-case letters, digits and inner dashes");
    }
    if (release.enabled) TRY(locate_chart(release, addon, cluster));
  }
  return releases;
}

// By their pointers. As for Helm, a list is one value.
std::map<std::string, Json> settings_within(const Json& values, const std::string& pointer = {}) {
  if (!values.is_object()) return {{pointer, values}};
  std::map<std::string, Json> settings;
  for (const auto& [key, value] : values.items())
    settings.merge(settings_within(value, core::child_pointer(pointer, key)));
  return settings;
}

}  // namespace

Release with_first_values(Release release, const Json* installed) {
  if (release.first_values->empty()) return release;
  const bool has_own_certificates = installed != nullptr
                                        ? core::at(*installed, own_certificates_switch) != false
                                        : core::at(*release.values, "/steward-etcd/certManager/enabled") == false ||
                                              core::at(*release.values, own_certificates_switch) == true;
  Json first = Json::object();
  for (const auto& [pointer, usual] : settings_within(*release.first_values)) {
    // The certificates' values go together.
    const bool is_of_certificates = core::lower(pointer).contains("cert");
    if ((is_of_certificates && has_own_certificates) || !core::at(*release.values, pointer).is_null()) continue;
    const Json& value = installed == nullptr || is_of_certificates ? usual : core::at(*installed, pointer);
    if (!value.is_null()) core::put(first, pointer, value);
  }
  release.first_values = first;
  first.update(*release.values, true);
  release.values = std::move(first);
  return release;
}

// Steward's webhook must admit its DataStore, yet Steward does not start without one, and Helm 4 makes the webhook
// first: github.com/clastix/kamaji/issues/1024. From 3.32 Calico's definitions are a chart of their own, which is too
// large to be a release: github.com/projectcalico/calico/blob/v3.32.1/charts/tigera-operator/README.md.
std::optional<Release> groundwork_for(const Release& release, std::string_view version) {
  Release groundwork = release;
  if (core::at(*release.first_values, datastore_switch) == false) {
    Json values = *release.values;
    core::put(values, datastore_switch, true);
    groundwork.values = std::move(values);
    return groundwork;
  }
  constexpr std::string_view calico = "tigera-operator";
  const Result<core::Version> number = core::parse_version(version);
  if (release.built_in != calico || !release.chart.ends_with(calico) || (number && *number < core::Version{3, 32}))
    return std::nullopt;
  groundwork.chart = release.chart.substr(0, release.chart.size() - calico.size()) + "crd.projectcalico.org.v1";
  groundwork.values = Json::object();
  return groundwork;
}

Result<std::vector<Release>> releases_of_entry(const config::Cluster& cluster, std::size_t index) {
  return releases_of_addon(cluster.addons[index], cluster,
                           cluster.source.secrets_at(config::item_path("spec.addons", index) + ".values"));
}

Result<std::vector<Release>> releases_of(const config::Cluster& cluster) {
  std::vector<Release> all;
  for (const KnownChart& built_in : built_in_charts) {
    const auto written = std::ranges::count_if(
        cluster.addons, [&](const config::Addon& addon) { return built_in_named(cluster, addon.name) == &built_in; });
    if (written > 1)
      return fail(fmt::format("{}: the add-ons {} and {} are the same add-on", cluster.source.file, built_in.addon,
                              built_in.chart),
                  "keep only one of the two entries");
    if (written == 0 && cluster.plane != config::Plane::Aks)
      all.append_range(TRY(releases_of_addon({.name = std::string(built_in.addon)}, cluster)));
  }
  for (std::size_t i = 0; i < cluster.addons.size(); ++i) {
    const Result<std::vector<Release>> releases = releases_of_entry(cluster, i);
    if (!releases) {
      const core::Diagnostic place = cluster.source.diagnose({}, config::item_path("spec.addons", i), {});
      return core::fail_in(fmt::format("{}:{}: add-on {}", place.file, place.position.line, cluster.addons[i].name),
                           releases.error());
    }
    all.append_range(*releases);
  }
  return all;
}

}  // namespace azkctl::helm
