#include "incluster/release_losses.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/tenant_objects.h"
#include "clients/kube/manifest.h"

namespace azkctl::incluster {
namespace {

// With the owners of claims, these are all that can take data along. Definitions are large, and Helm deletes none that
// is a hook.
constexpr auto kinds_with_data = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PersistentVolumeClaim", "/api/v1/persistentvolumeclaims"},
    {"PersistentVolume", "/api/v1/persistentvolumes"},
    {"VolumeSnapshot", "/apis/snapshot.storage.k8s.io/v1/volumesnapshots"},
    {"Namespace", "/api/v1/namespaces"},
    {"CustomResourceDefinition",
     "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?labelSelector=app.kubernetes.io%2Fmanaged-by%3DHelm"},
});

std::string annotation_of(const Json& object, std::string_view key) {
  return core::text_at(object, core::child_pointer("/metadata/annotations", key));
}

// Helm marks all that it applies so, but for hooks and the definitions of crds/.
bool is_of_release(const helm::Release& release, const Json& object) {
  return annotation_of(object, "meta.helm.sh/release-name") == release.name &&
         annotation_of(object, "meta.helm.sh/release-namespace") == release.namespace_name;
}

bool asks_to_be_kept(const Json& object) { return annotation_of(object, "helm.sh/resource-policy") == "keep"; }

// As "pre-install,pre-upgrade". Helm deletes a hook's object whenever it runs the hook, whatever its resource policy.
std::string hook_events(const Json& object) { return annotation_of(object, "helm.sh/hook"); }

// Null if the chart lacks it.
const Json* rendering_of(const helm::Release& release, const std::vector<Json>& chart, const Json& object) {
  const kube::ObjectName live = kube::name_of(object);
  const auto found = std::ranges::find_if(chart, [&](const Json& each) {
    const kube::ObjectName name = kube::name_of(each);
    return name.kind == live.kind && name.name == live.name &&
           (live.namespace_name.empty() ||
            live.namespace_name == (name.namespace_name.empty() ? release.namespace_name : name.namespace_name));
  });
  return found == chart.end() ? nullptr : &*found;
}

struct ObjectAtRisk {
  Json object;
  engine::Effects losses;
};

// The release's objects, and any hooks, whose deletion would lose something.
Result<std::vector<ObjectAtRisk>> objects_at_risk(const ReleaseLosses& of) {
  const kube::ClaimsByOwner claims = TRY(kube::claims_by_owner(of.client));
  std::map<std::string, Json> objects;
  for (const auto& [uid, owned] : claims) objects[uid] = *owned.owner;
  for (const auto& [kind, path] : kinds_with_data) {
    const Result<Json> listed = of.client.list(std::string(path));
    if (!listed && listed.error().code != "NotFound") return std::unexpected(listed.error());
    for (const Json& object : listed.value_or(Json()))
      (objects[core::text_at(object, "/metadata/uid")] = object)["kind"] = kind;
  }
  const auto is_its = [&](const Json& inner) {
    if (of.is_pruned && of.is_pruned(inner)) return true;
    return is_of_release(of.release, inner) || (core::text_at(inner, "/metadata/labels/owner") == "helm" &&
                                                core::text_at(inner, "/metadata/labels/name") == of.release.name);
  };
  std::vector<ObjectAtRisk> at_risk;
  for (const auto& [uid, object] : objects) {
    if (!is_of_release(of.release, object) && hook_events(object).empty()) continue;
    engine::Effects losses = TRY(object_losses(of.client, object, claims, is_its));
    if (losses.empty()) continue;
    if (core::text_at(object, "/kind") == "CustomResourceDefinition")
      losses.insert(losses.begin(), engine::Effect{engine::Harm::Data, in_words(object)});
    at_risk.push_back({object, std::move(losses)});
  }
  std::ranges::sort(at_risk, {}, [](const ObjectAtRisk& risked) { return in_words(risked.object); });
  return at_risk;
}

// `is_removed` is asked of the release's own objects, with their rendering in `chart` unless that is a hook.
engine::Effects losses_at(std::string_view event, const helm::Release& release,
                          const std::vector<ObjectAtRisk>& at_risk, const std::vector<Json>& chart,
                          const auto& is_removed, std::string_view remedy) {
  engine::Effects effects;
  for (const ObjectAtRisk& risked : at_risk) {
    const Json* rendered = rendering_of(release, chart, risked.object);
    const std::string events = rendered == nullptr ? "" : hook_events(*rendered);
    const bool is_made_anew = events.contains(event);
    if (!is_made_anew &&
        !(is_of_release(release, risked.object) && is_removed(risked.object, events.empty() ? rendered : nullptr)))
      continue;
    for (engine::Effect effect : risked.losses) {
      effect.remedy = is_made_anew ? "Helm deletes a hook's object whenever it runs the hook, so make the hook an "
                                     "ordinary object of the chart"
                                   : remedy;
      effects.push_back(std::move(effect));
    }
  }
  drop_repeats(effects);
  return effects;
}

Result<std::vector<Json>> next_objects(const ReleaseLosses& of, const std::optional<std::string>& version) {
  return kube::parse_rendered(TRY(of.helm.upgraded_objects(of.release, version)), of.release.name);
}

Result<std::vector<Json>> installed_objects(const ReleaseLosses& of) {
  return kube::parse_rendered(TRY(of.helm.installed_objects(of.release)), of.release.name);
}

Result<std::vector<Json>> sets_with_claims(const ReleaseLosses& of) {
  Json::array_t sets = TRY(of.client.list("/apis/apps/v1/statefulsets"));
  std::erase_if(sets, [&](const Json& set) {
    return !is_of_release(of.release, set) || core::list_at(set, "/spec/volumeClaimTemplates").empty();
  });
  for (Json& set : sets) set["kind"] = "StatefulSet";
  return sets;
}

// A count that the chart has never had is an autoscaler's, and stays. One that it drops becomes 1.
Result<engine::Effects> shrinking_losses(const ReleaseLosses& of, const Json& set, const Json& wanted) {
  if (core::at(wanted, "/spec/replicas").is_null()) {
    const std::vector<Json> installed = TRY(installed_objects(of));
    const Json* before = rendering_of(of.release, installed, set);
    if (before == nullptr || core::at(*before, "/spec/replicas").is_null()) return engine::Effects();
  }
  return scale_down_losses(of.client, set, wanted);
}

// An operator's release has its tenants' datastore too.
Result<engine::Effects> tenant_losses(const ReleaseLosses& of) {
  engine::Effects effects;
  for (const config::Operator kind : {config::Operator::Steward, config::Operator::Kamaji}) {
    const Result<Json> planes = of.client.list(blueprint::operator_root(kind) + "/tenantcontrolplanes");
    if (!planes && planes.error().code != "NotFound") return std::unexpected(planes.error());
    if (!planes || planes->empty() ||
        std::ranges::none_of(TRY(deployments_of(of.client, core::lower(format_as(kind)))),
                             std::bind_front(is_of_release, std::cref(of.release))))
      continue;
    for (const Json& plane : *planes) {
      effects.push_back({.harm = engine::Harm::Cluster,
                         .what = "the control plane of the tenant " + core::text_at(plane, "/metadata/name"),
                         .remedy = "keep the add-on, or destroy its tenants first"});
    }
  }
  return effects;
}

bool runs_program(const Json& deployment, std::string_view chart) {
  const Json& pod = core::at(deployment, "/spec/template");
  const std::string image = core::text_at(pod, "/spec/containers/0/image");
  const std::string last_part = image.substr(image.rfind('/') + 1);
  const std::string program = last_part.substr(0, last_part.find_first_of(":@"));
  return core::text_at(pod, "/metadata/labels/app.kubernetes.io~1name") == chart || program == chart ||
         program == fmt::format("{}-controller", chart);
}

}  // namespace

// An uninstall leaves hooks behind, for the next install to delete.
Result<engine::Effects> ReleaseLosses::of_install(const std::optional<std::string>& version) const {
  const std::vector<ObjectAtRisk> at_risk = TRY(objects_at_risk(*this));
  if (at_risk.empty()) return engine::Effects();
  return losses_at("install", release, at_risk, TRY(next_objects(*this, version)), [](auto&&...) { return false; }, "");
}

// It heeds `keep` where the live object has it.
Result<engine::Effects> ReleaseLosses::of_upgrade(const std::optional<std::string>& version) const {
  const std::vector<ObjectAtRisk> at_risk = TRY(objects_at_risk(*this));
  const std::vector<Json> sets = TRY(sets_with_claims(*this));
  if (at_risk.empty() && sets.empty()) return engine::Effects();
  const std::vector<Json> chart = TRY(next_objects(*this, version));
  const auto is_removed = [](const Json& live, const Json* next) { return next == nullptr && !asks_to_be_kept(live); };
  engine::Effects effects = losses_at("upgrade", release, at_risk, chart, is_removed,
                                      "go back to the values or the chart version that include these objects");
  for (const Json& set : sets) {
    if (const Json* wanted = rendering_of(release, chart, set))
      effects.append_range(TRY(shrinking_losses(*this, set, *wanted)));
  }
  return effects;
}

// It heeds `keep` only where the chart has it.
Result<engine::Effects> ReleaseLosses::of_uninstall() const {
  engine::Effects effects = TRY(tenant_losses(*this));
  const std::vector<ObjectAtRisk> at_risk = TRY(objects_at_risk(*this));
  if (at_risk.empty()) return effects;
  const auto is_removed = [](const Json& /*live*/, const Json* had) {
    return had == nullptr || !asks_to_be_kept(*had);
  };
  effects.append_range(
      losses_at("delete", release, at_risk, TRY(installed_objects(*this)), is_removed, "keep the add-on enabled"));
  return effects;
}

Result<std::vector<Json>> deployments_of(const kube::Client& management, std::string_view chart) {
  Json::array_t deployments = TRY(management.list("/apis/apps/v1/deployments"));
  std::erase_if(deployments, [&](const Json& each) { return !runs_program(each, chart); });
  return deployments;
}

}  // namespace azkctl::incluster
