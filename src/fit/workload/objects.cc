#include "fit/workload/objects.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/workload/operators.h"

namespace azkctl::workload {
namespace {

struct KnownKind {
  std::string_view name;
  std::string_view version;
  bool is_namespaced = true;
  std::string_view older_version;  // One that is still served.
};

constexpr auto known_kinds = std::to_array<KnownKind>({
    {"Pod", "v1"},
    {"ReplicationController", "v1"},
    {"PodTemplate", "v1"},
    {"Deployment", "apps/v1"},
    {"ReplicaSet", "apps/v1"},
    {"StatefulSet", "apps/v1"},
    {"DaemonSet", "apps/v1"},
    {"Job", "batch/v1"},
    {"CronJob", "batch/v1"},
    {"HorizontalPodAutoscaler", "autoscaling/v2", true, "autoscaling/v1"},
    {"PodDisruptionBudget", "policy/v1"},
    {"LimitRange", "v1"},
    {"ResourceQuota", "v1"},
    {"Service", "v1"},
    {"PersistentVolumeClaim", "v1"},
    {"PersistentVolume", "v1", false},
    {"Namespace", "v1", false},
    {"StorageClass", "storage.k8s.io/v1", false},
    {"PriorityClass", "scheduling.k8s.io/v1", false},
    {"RuntimeClass", "node.k8s.io/v1", false},
});

// Other groups have kinds of the same names, as Volcano's Job.
bool is_built_in(std::string_view version) {
  const std::string_view group = version.substr(0, version.find('/'));
  return !group.contains('.') || group == "storage.k8s.io" || group == "scheduling.k8s.io" || group == "node.k8s.io";
}

void check_spelling(const Reader& field, const std::string& kind, std::string_view version) {
  std::vector<std::string> names;
  for (const KnownKind& each : known_kinds) {
    if (each.version == version) names.emplace_back(each.name);
  }
  const auto meant = core::nearest(kind, names);
  // The kinds of these two groups are all known. The core group has many more.
  const bool is_closed = (version == "apps/v1" && kind != "ControllerRevision") || version == "batch/v1";
  if (!is_closed && !(meant && core::equals_ignoring_case(*meant, kind))) return;
  field.refuse(fmt::format("{} has no kind '{}'", version, kind),
               meant ? fmt::format("did you mean '{}'?", *meant) : "its kinds are " + core::join(names, ", "));
}

// A group has other kinds beside those that are counted, so only two things are refused: a counted kind in the wrong
// letter case, and characters that no kind can have.
void check_custom_spelling(const Reader& field, const std::string& kind, const std::string& group) {
  const std::vector<std::string> names = counted_kinds_of(group);
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0; };
  if (names.empty() || (std::ranges::none_of(kind, is_odd) &&
                        std::ranges::none_of(names, std::bind_front(core::equals_ignoring_case, kind))))
    return;
  field.refuse(fmt::format("{} has no kind '{}'", group, kind),
               fmt::format("did you mean '{}'?", core::nearest(kind, names).value_or(names.front())));
}

}  // namespace

Objects::Objects(std::span<const Document> documents, const std::string& default_namespace,
                 std::vector<core::Diagnostic>& findings)
    : default_namespace_(default_namespace) {
  for (const Document& document : documents) take(Reader(document.root, document.file, findings), document, {}, {});
}

const std::string& Objects::namespace_of(const Document& document) const {
  return document.namespace_name.empty() ? default_namespace_ : document.namespace_name;
}

void Objects::take(const Reader& field, const Document& document, std::string_view implied_kind,
                   std::string_view implied_version) {
  if (!field.is_mapping()) {
    field.refuse("this is not a Kubernetes object", "an object is a mapping with apiVersion, kind and metadata");
    return;
  }
  const std::string kind = field["kind"].text(implied_kind);
  const std::string version = field["apiVersion"].text(implied_version);
  if (kind == "Kustomization" && (version.empty() || version.starts_with("kustomize.config.k8s.io/"))) {
    field["kind"].warn("not-modelled", "a Kustomization is not built: its files are read as they are",
                       "install kubectl, and name the kustomization's folder");
  } else if (kind.empty() || version.empty()) {
    field.refuse(
        fmt::format("this is not a Kubernetes object: it has no {}", !kind.empty()     ? "apiVersion"
                                                                     : version.empty() ? "apiVersion and no kind"
                                                                                       : "kind"),
        "give whole objects, as `kubectl apply` takes them; for a chart, the output of `helm template`");
  } else if (kind.ends_with("List") && field["items"]) {
    // The items of an API server's PodList do not repeat their kind.
    for (const Reader& item : field["items"].items()) take(item, document, kind.substr(0, kind.size() - 4), version);
  } else if (!is_built_in(version)) {
    take_custom(field, document, kind, version);
  } else if (const auto* known = std::ranges::find(known_kinds, kind, &KnownKind::name); known == known_kinds.end()) {
    check_spelling(field["kind"], kind, version);
  } else if (version != known->version && version != known->older_version) {
    field["apiVersion"].refuse(fmt::format("Kubernetes has no {} in {}", kind, version),
                               fmt::format("use apiVersion: {}", known->version));
  } else {
    const Reader metadata = field["metadata"].required().shaped("metadata");
    const std::string prefix = metadata["name"] ? "" : metadata["generateName"].text();
    const std::string namespace_name = metadata["namespace"].text();
    Object object{kind,
                  !known->is_namespaced    ? ""
                  : namespace_name.empty() ? namespace_of(document)
                                           : namespace_name,
                  prefix.empty() ? metadata["name"].required().text() : prefix,
                  field,
                  "",
                  document.is_fallback};
    if (prefix.empty()) {
      add(std::move(object));
    } else {
      objects_.push_back(std::move(object));
    }
  }
}

void Objects::take_custom(const Reader& field, const Document& document, const std::string& kind,
                          std::string_view version) {
  const Reader metadata = field["metadata"];
  const std::string group(version.substr(0, version.find('/')));
  if (!is_counted_kind(group, kind)) {
    check_custom_spelling(field["kind"], kind, group);
  } else if (!metadata.required()["generateName"]) {
    std::ignore = metadata["name"].required().text();
  }
  if (!metadata.is_mapping()) return;
  const std::string namespace_name(metadata["namespace"].written());
  add({kind, namespace_name.empty() ? namespace_of(document) : namespace_name,
       std::string(metadata[metadata["name"] ? "name" : "generateName"].written()), field, group,
       document.is_fallback});
}

void Objects::add(Object object) {
  if (object.name.empty()) return;
  const bool is_custom = !object.group.empty();
  std::vector<Object>& list = is_custom ? custom_ : objects_;
  const auto [entry, is_new] = index_.try_emplace(
      {is_custom ? object.group + "/" + object.kind : object.kind, object.namespace_name, object.name}, list.size());
  if (is_new) {
    list.push_back(std::move(object));
    return;
  }
  Object& earlier = list[entry->second];
  if (object.is_fallback && !earlier.is_fallback) return;
  // Charts and folders often each bring their namespace.
  const bool matters = is_custom ? is_counted_kind(object.group, object.kind) : object.kind != "Namespace";
  if (matters && object.is_fallback == earlier.is_fallback) {
    object.field["metadata"]["name"].warn("given-twice",
                                          fmt::format("this {} {} replaces the one at {}:{}", object.kind, object.name,
                                                      earlier.field.file(), earlier.field.position().line));
  }
  earlier = std::move(object);
}

std::vector<const Object*> Objects::of_kind(const std::string& kind, const std::string& namespace_name) const {
  std::vector<const Object*> found;
  for (auto entry = index_.lower_bound({kind, namespace_name, ""});
       entry != index_.end() && std::get<0>(entry->first) == kind && std::get<1>(entry->first) == namespace_name;
       ++entry) {
    found.push_back(&objects_[entry->second]);
  }
  return found;
}

const Object* Objects::find(const std::string& kind, const std::string& namespace_name, const std::string& name) const {
  const auto found = index_.find({kind, namespace_name, name});
  return found == index_.end() || kind.contains('/') ? nullptr : &objects_[found->second];
}

const Object* Objects::find_custom(const std::string& group, const std::string& kind, const std::string& namespace_name,
                                   const std::string& name) const {
  const auto found = index_.find({group + "/" + kind, namespace_name, name});
  return found == index_.end() ? nullptr : &custom_[found->second];
}

bool makes_pods(std::string_view kind) {
  return kind == "Pod" || kind == "Deployment" || kind == "ReplicationController" || kind.ends_with("Set") ||
         kind.ends_with("Job");
}

Owner controller_of(const Object& object) {
  for (const Reader& owner : object.field["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return {owner["kind"].text(), owner["name"].text()};
  }
  return {};
}

bool has_listed_owner(const Object& object, const Objects& objects) {
  const auto [kind, name] = controller_of(object);
  if (objects.find(kind, object.namespace_name, name) != nullptr) return true;
  // A ReplicaSet is named for its Deployment and a hash, and a Job for its CronJob and a time.
  const std::string maker = kind == "ReplicaSet" ? "Deployment" : kind == "Job" ? "CronJob" : "";
  return name.contains('-') && objects.find(maker, object.namespace_name, name.substr(0, name.rfind('-'))) != nullptr;
}

bool has_ended(const Object& object) {
  const Reader status = object.field["status"];
  if (object.field["metadata"]["deletionTimestamp"]) return true;
  if (object.kind == "Pod") return status["phase"].written() == "Succeeded" || status["phase"].written() == "Failed";
  return object.kind == "Job" && std::ranges::any_of(status["conditions"].items(), [](const Reader& condition) {
           const std::string_view type = condition["type"].written();
           return (type == "Complete" || type == "Failed") && condition["status"].written() == "True";
         });
}

}  // namespace azkctl::workload
