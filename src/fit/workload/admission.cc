#include "fit/workload/admission.h"

#include <algorithm>

#include <fmt/format.h>

#include "fit/workload/constraints.h"

namespace azkctl::workload {
namespace {

int priority_value(const Object& priority_class) {
  return priority_class.field["value"].required().integer(0, std::numeric_limits<int>::min());
}

// These keep a pod Pending until a program acts that no manifest describes.
void read_external_waits(const Reader& spec, Pod& pod) {
  constexpr std::string_view pending = "the workload's pods count as pending";
  if (const std::string name = spec["schedulerName"].text(); !name.empty() && name != "default-scheduler") {
    spec["schedulerName"].not_modelled("the scheduler " + name, pending);
    pod.hold_for(fmt::format("the pod's schedulerName is {}, and only the default scheduler is modelled", name));
  }
  for (const Reader& gate : spec["schedulingGates"].items()) {
    spec["schedulingGates"].not_modelled("the removal of schedulingGates", pending);
    pod.hold_for(
        fmt::format("the pod waits until something removes its scheduling gate {}", gate["name"].required().text()));
  }
  if (!spec["resourceClaims"].items().empty()) {
    spec["resourceClaims"].not_modelled("dynamic resource allocation", pending);
    pod.hold_for("the pod's resourceClaims need a driver's devices, which are not modelled");
  }
  if (const Reader gang = spec["workloadRef"]) gang.not_modelled("gang scheduling", "the pods are placed one by one");
}

Os os_of(const Reader& spec) {
  const std::string named = spec["os"]["name"].word({"linux", "windows"});
  if (!named.empty()) return named == "linux" ? Os::Linux : Os::Windows;
  if (spec["securityContext"]["windowsOptions"]) return Os::Windows;
  for (const Reader& container : spec["containers"].items()) {
    const std::string_view image = container["image"].written();
    for (const std::string_view sign : {"windows", "servercore", "nanoserver", "dotnet/framework", "ltsc20"}) {
      if (image.contains(sign)) return Os::Windows;
    }
  }
  return Os::Unknown;
}

}  // namespace

Admission::Admission(const Objects& objects, const Platform& platform)
    : objects_(objects), platform_(platform), storage_(objects, platform) {
  for (const Object& object : objects.all()) {
    if (object.kind == "LimitRange") limits_[object.namespace_name].append_range(read_limits(object));
    if (object.kind == "Namespace") read_namespace(object);
    if (object.kind == "ResourceQuota")
      object.field["kind"].not_modelled("a ResourceQuota", "no pod is checked against the quota");
    if (object.kind != "PriorityClass") continue;
    const int value = priority_value(object);
    if (object.field["globalDefault"].flag()) default_priority_ = std::min(default_priority_.value_or(value), value);
  }
}

void Admission::read_namespace(const Object& object) {
  const Reader metadata = object.field["metadata"];
  namespace_labels_[object.name] = metadata["labels"].labels();
  for (const Reader& annotation : metadata["annotations"].entries()) {
    if (annotation.key().starts_with("scheduler.alpha.kubernetes.io/"))
      annotation.not_modelled(annotation.key(), "pods keep their own selectors and tolerations");
  }
  for (const Reader& injection : {metadata["labels"]["istio-injection"], metadata["labels"]["istio.io/rev"],
                                  metadata["annotations"]["linkerd.io/inject"]}) {
    if (injection && injection.written() != "disabled")
      injection.not_modelled("sidecar injection", "pods ask only for what their manifests say");
  }
}

void Admission::read_priority(const Reader& spec, Pod& pod) const {
  const std::string name = spec["priorityClassName"].text();
  const Object* named = objects_.find("PriorityClass", "", name);
  const Reader policy = named != nullptr ? named->field["preemptionPolicy"] : spec["preemptionPolicy"];
  if (policy.word({"Never", "PreemptLowerPriority"}) == "Never")
    policy.not_modelled("preemptionPolicy: Never", "the pods are taken to arrive before those of lower priority");
  if (spec["priority"]) {
    pod.priority = spec["priority"].integer(0, std::numeric_limits<int>::min());
  } else if (named != nullptr) {
    pod.priority = priority_value(*named);
  } else if (name == "system-cluster-critical" || name == "system-node-critical") {
    pod.priority = name == "system-node-critical" ? node_critical_priority : cluster_critical_priority;
  } else if (name.empty()) {
    pod.priority = default_priority_.value_or(0);
  } else {
    pod.hold_for(fmt::format("the API server refuses the pods: the PriorityClass {} is not in the files", name));
  }
}

// Returns the overhead.
Amounts Admission::read_runtime(const Reader& spec, Pod& pod) const {
  const std::string name = spec["runtimeClassName"].text();
  const Object* runtime = objects_.find("RuntimeClass", "", name);
  if (runtime == nullptr) {
    if (!name.empty() && !spec["overhead"] && !std::ranges::contains(platform_.runtime_classes, name))
      pod.hold_for(fmt::format("the API server refuses the pods: the RuntimeClass {} is not in the files", name));
    return spec["overhead"].amounts();
  }
  for (Requirement& each : read_label_map(runtime->field["scheduling"]["nodeSelector"])) {
    each.position = spec["runtimeClassName"].position();
    pod.node_selector.push_back(std::move(each));
  }
  pod.tolerations.append_range(read_tolerations(runtime->field["scheduling"]["tolerations"]));
  return runtime->field["overhead"]["podFixed"].amounts();
}

Pod Admission::admit(const Reader& spec, const std::string& namespace_name, Labels labels,
                     std::span<const Reader> claims) {
  spec.required().shaped("pod");
  Pod pod{.namespace_name = namespace_name,
          .namespace_labels = namespace_labels_[namespace_name],
          .labels = std::move(labels),
          .os = os_of(spec)};
  pod.namespace_labels["kubernetes.io/metadata.name"] = namespace_name;
  read_constraints(spec, pod);
  read_priority(spec, pod);
  const Amounts overhead = read_runtime(spec, pod);
  read_containers(spec, limits_[namespace_name], overhead, pod);
  for (const auto& [resource, amount] : pod.requests) {
    if (platform_.tolerates_extended_resources && is_extended(resource))
      pod.tolerations.push_back({.key = resource, .effect = "NoSchedule"});
  }
  std::set<std::string> replaced;
  for (const Reader& claim : claims) {
    storage_.read_template(claim, pod);
    replaced.insert(claim["metadata"]["name"].text());
  }
  for (const Reader& volume : spec["volumes"].items()) {
    if (!replaced.contains(volume["name"].required().text())) storage_.read_volume(volume, pod);
  }
  read_external_waits(spec, pod);
  return pod;
}

}  // namespace azkctl::workload
