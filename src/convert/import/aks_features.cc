// Maintenance windows, logs, metrics, Flux and the add-ons' settings, from ARM bodies to our file.

#include "config/aks_features.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/features.h"
#include "blueprint/guards.h"
#include "convert/import/aks_file.h"

namespace azkctl::convert {
namespace {

void set_under_aks(Draft& draft, std::string_view key, const Json& value, const Json& usual = {}) {
  if (!value.is_null() && value != usual) draft.set(fmt::format("/controlPlane/aks/{}", key), value);
}

void describe_live_extensions(Draft& draft, const ResourceId& cluster, const engine::State& state, const Place& place,
                              Imported& into) {
  const ResourceId association = cluster.provided(types::collection_association, blueprint::metrics_association);
  const ResourceId rule(core::text_at(engine::body_in(state, association), "/properties/dataCollectionRuleId"));
  if (draft.at("/controlPlane/aks/prometheus").is_object())
    set_under_aks(
        draft, "prometheus/workspace",
        core::at(engine::body_in(state, rule), "/properties/destinations/monitoringAccounts/0/accountResourceId"));
  if (state.contains(cluster.provided(types::cluster_extension, "flux"))) set_under_aks(draft, "flux", Json::object());
  for (const auto& [id, body] : state) {
    const bool is_extension = id.is_a(types::cluster_extension) && id.name() != "flux";
    if (id.parent() == cluster &&
        (is_extension || (id.is_a(types::flux_configuration) &&
                          !describe_flux_source(draft, id.name(), core::at(*body, "/properties"))))) {
      into.drop(place,
                fmt::format("the {} {} is not in the file", is_extension ? "extension" : "Flux configuration",
                            core::printable(id.name())),
                "the live cluster keeps it; for a new cluster, list it under resources");
    }
  }
}

}  // namespace

void describe_features(Draft& draft, Json& body) {
  const Json vault = take(body, "/properties/addonProfiles/azureKeyvaultSecretsProvider/config");
  if (draft.at("/controlPlane/aks/keyVaultSecrets").is_object()) {
    const Json& rotates = core::at(vault, "/enableSecretRotation");
    const Json& interval = core::at(vault, "/rotationPollInterval");
    if (rotates == "true") set_under_aks(draft, "keyVaultSecrets/rotation", interval.is_null() ? Json("2m") : interval);
    if (is_gap(rotates)) set_under_aks(draft, "keyVaultSecrets/rotation", rotates);
  }
  // An agent that signs in with the workspace's key has no key in our file, and stays under `arm:`.
  const std::string agent = "/properties/addonProfiles/omsagent";
  const Json workspace = core::at(body, agent + "/config/logAnalyticsWorkspaceResourceID");
  if (core::lower(core::text_at(body, agent + "/config/useAADAuth")) == "true" && !workspace.is_null() &&
      core::flag_at(body, agent + "/enabled")) {
    set_under_aks(draft, "monitoring/workspace", workspace);
    take(body, agent);
  }
}

bool describe_flux_source(Draft& draft, const Json& name, const Json& properties) {
  const Json& git = core::at(properties, "/gitRepository");
  const Json& folders = core::at(properties, "/kustomizations");
  const bool has_reference =
      !core::at(git, "/repositoryRef/branch").is_null() || !core::at(git, "/repositoryRef/tag").is_null();
  if (draft.at("/controlPlane/aks/flux").is_null() || !has_reference || folders.size() != 1) return false;
  const config::FluxSource usual;
  const std::string item =
      draft.next_item("/controlPlane/aks/flux/sources").substr(std::string_view("/controlPlane/aks/").size());
  const auto set = [&](const char* key, const Json& value, const Json& by_default = "") {
    set_under_aks(draft, fmt::format("{}/{}", item, key), value, by_default);
  };
  set("name", name);
  set("url", core::at(git, "/url"));
  set("branch", core::at(git, "/repositoryRef/branch"), "main");
  set("tag", core::at(git, "/repositoryRef/tag"));
  set("secret", core::at(git, "/localAuthRef"));
  set("intervalSeconds", core::at(git, "/syncIntervalInSeconds"), usual.interval_seconds);
  set("namespace", core::at(properties, "/namespace"), usual.namespace_name);
  set("path", core::at(folders.front(), "/path"));
  set("prune", core::at(folders.front(), "/prune"), usual.prune);
  return true;
}

void describe_window(Draft& draft, std::string_view key, const Json& window) {
  const auto set = [&](std::string_view inner, const Json& value, const Json& usual = {}) {
    set_under_aks(draft, fmt::format("maintenance/{}/{}", key, inner), value, usual);
  };
  for (const config::Cadence& cadence : config::cadences) {
    const Json& when = core::at(window, fmt::format("/schedule/{}", cadence.schedule));
    set("day", core::at(when, "/dayOfWeek"));
    set("week", core::at(when, "/weekIndex"));
    set("dayOfMonth", core::at(when, "/dayOfMonth"));
    set("every", core::at(when, core::child_pointer("", cadence.interval)), 1);
  }
  set("start", core::at(window, "/startTime"));
  set("hours", core::at(window, "/durationHours"), 4);
  set("utcOffset", core::at(window, "/utcOffset"), "+00:00");
  // Terraform writes a date as a timestamp.
  const auto day_of = [](const Json& date) {
    return is_gap(date) ? date : Json(core::text_at(date, "").substr(0, 10));
  };
  Json spans;
  for (const Json& span : core::list_at(window, "/notAllowedDates"))
    spans.push_back({{"from", day_of(core::at(span, "/start"))}, {"to", day_of(core::at(span, "/end"))}});
  set("except", spans);
}

Json window_of_slots(const Json& time_in_week) {
  std::set<std::int64_t> hours;
  for (const Json& hour : core::list_at(time_in_week, "/0/hourSlots")) hours.insert(core::integer_at(hour, "", -1));
  if (time_in_week.size() != 1 || hours.size() < 4 || *hours.begin() < 0 || *hours.rbegin() > 23 ||
      *hours.rbegin() - *hours.begin() + 1 != std::ssize(hours))
    return nullptr;
  Json window{{"startTime", fmt::format("{:02}:00", *hours.begin())}, {"durationHours", hours.size()}};
  core::put(window, "/schedule/weekly/dayOfWeek", core::at(time_in_week, "/0/day"));
  return window;
}

bool describe_logs(Draft& draft, const Json& workspace, const Json& categories) {
  const Json present = draft.at("/controlPlane/aks/monitoring/workspace");
  if (present.is_null()) {
    set_under_aks(draft, "monitoring/workspace", workspace);
    set_under_aks(draft, "monitoring/containerInsights", false);
  } else if (!core::equals_ignoring_case(core::text_at(present, ""), core::text_at(workspace, ""))) {
    return false;
  }
  set_under_aks(draft, "monitoring/logs", categories);
  return true;
}

void describe_live_features(Draft& draft, const ResourceId& cluster, const engine::State& state, const Place& place,
                            Imported& into) {
  if (blueprint::is_protected(engine::body_in(state, cluster))) draft.set("/deletionProtection", true);
  if (core::text_at(engine::body_in(state, cluster), "/properties/powerState/code") == "Stopped")
    into.drop(place, "the cluster is stopped, so its pools' counts may be wrong",
              "start the cluster, and import again");
  describe_live_extensions(draft, cluster, state, place, into);
  for (const config::WindowKind& kind : config::window_kinds) {
    const ResourceId id = cluster.child("maintenanceConfigurations", kind.name);
    const Json& live = engine::body_in(state, id);
    const Json& window = core::at(live, "/properties/maintenanceWindow");
    if (!window.is_null()) {
      describe_window(draft, kind.key, window);
    } else if (!live.is_null()) {
      into.drop(
          place,
          fmt::format("the maintenance configuration {} is not in the file: it has Azure's older format", kind.name),
          "the live cluster keeps it");
    }
  }
  for (const auto& [id, body] : state) {
    if (!id.is_a(types::diagnostic_setting) || id.parent() != cluster) continue;
    Json categories;
    for (const Json& log : core::list_at(*body, "/properties/logs")) {
      if (core::flag_at(log, "/enabled")) categories.push_back(core::at(log, "/category"));
    }
    // Azure would refuse a second setting, ours, that sends the same logs to the same workspace.
    if (id != blueprint::diagnostic_setting_id(cluster) ||
        !describe_logs(draft, core::at(*body, "/properties/workspaceId"), categories)) {
      into.drop(place, fmt::format("the diagnostic setting {} is not in the file", core::printable(id.name())),
                "the live cluster keeps it; for a new cluster, write controlPlane.aks.monitoring.logs");
    }
  }
}

}  // namespace azkctl::convert
