#include "fit/workload/inventory.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/workload/admission.h"
#include "fit/workload/constraints.h"
#include "fit/workload/objects.h"

namespace azkctl::workload {
namespace {

bool makes_pods(std::string_view kind) {
  return kind == "Pod" || kind == "Deployment" || kind == "ReplicationController" || kind.ends_with("Set") ||
         kind.ends_with("Job");
}

Origin origin_of(const Object& object) { return {object.field.file(), object.field["metadata"]["name"].position()}; }

int replicas_of(const Object& object, const Reader& spec) {
  if (!object.kind.ends_with("Job")) return spec["replicas"].integer(1);
  if (object.field["spec"]["suspend"].flag() || spec["suspend"].flag()) return 0;
  const int at_once = spec["parallelism"].integer(1);
  return std::min(at_once, spec["completions"].integer(at_once));
}

// The name stands in for hashes and ids, which need only differ between workloads.
Labels with_controllers_labels(const Object& object, Labels labels) {
  if (object.kind == "Deployment") labels["pod-template-hash"] = object.name;
  if (object.kind == "StatefulSet" || object.kind == "DaemonSet") labels["controller-revision-hash"] = object.name;
  if (object.kind.ends_with("Job")) {
    for (const char* key :
         {"job-name", "batch.kubernetes.io/job-name", "controller-uid", "batch.kubernetes.io/controller-uid"})
      labels[key] = object.name;
  }
  return labels;
}

Selector own_selector(const Object& object, const Reader& spec, const Labels& labels) {
  if (object.kind.ends_with("Job")) return {};
  if (object.kind == "ReplicationController")
    return spec["selector"] ? read_label_map(spec["selector"]) : selector_of(labels);
  Selector selector = read_selector(spec["selector"].required());
  if (spec["selector"] && spec["template"] && !matches(selector, labels) && !selector.front().key.empty()) {
    spec["selector"].refuse(fmt::format("the selector ({}) does not match the template's labels", describe(selector)),
                            "give spec.template.metadata.labels the same labels");
  }
  if (object.kind == "Deployment") selector.push_back({.key = "pod-template-hash", .values = {object.name}});
  return object.kind == "DaemonSet" ? Selector{} : selector;
}

std::optional<Share> read_share(const Reader& field) {
  if (!field) return std::nullopt;
  const std::string_view text = field.written();
  if (!text.ends_with('%')) return Share{field.integer(0)};
  const std::int64_t percent = core::parse_integer(text.substr(0, text.size() - 1)).value_or(-1);
  if (percent >= 0 && percent <= 100) return Share{static_cast<int>(percent), true};
  field.refuse(fmt::format("'{}' is no percentage from 0 to 100", text));
  return std::nullopt;
}

Budget read_budget(const Object& object) {
  const Reader spec = object.field["spec"].shaped(object.kind);
  if (spec["minAvailable"] && spec["maxUnavailable"])
    spec.refuse("a budget has minAvailable or maxUnavailable, not both");
  return {.name = object.namespace_name + "/" + object.name,
          .origin = origin_of(object),
          .pods = {.selector = read_selector(spec["selector"]), .namespaces = {object.namespace_name}},
          .min_available = read_share(spec["minAvailable"]),
          .max_unavailable = read_share(spec["maxUnavailable"])};
}

class Collector {
 public:
  Collector(const Objects& objects, const Platform& platform) : objects_(objects), admission_(objects, platform) {}

  void add(const Object& object) {
    object.field.shaped("workload");
    if (has_ended(object) || has_listed_owner(object, objects_)) return;
    if (object.kind == "Pod") {
      add_pod(object);
    } else {
      add_controller(object);
    }
  }

  void add_autoscaler(const Object& object) {
    const Reader spec = object.field["spec"].required().shaped(object.kind);
    const Reader target = spec["scaleTargetRef"].required();
    const int least = spec["minReplicas"].integer(1);
    const Range range{least, spec["maxReplicas"].required().integer(least, least)};
    const std::string kind = target["kind"].required().text();
    const auto found = numbers_.find({kind, object.namespace_name, target["name"].required().text()});
    if (found == numbers_.end()) {
      if (!makes_pods(kind)) return;
      target["name"].warn("idle-autoscaler", fmt::format("the files have no {} {}/{} to scale", kind,
                                                         object.namespace_name, target["name"].text()));
      return;
    }
    // It leaves alone what has been scaled to zero.
    Workload& workload = workloads_[found->second];
    if (workload.replicas == 0) return;
    workload.range = range;
    workload.replicas = std::clamp(workload.replicas, range.min, range.max);
  }

  std::vector<Workload> workloads() && { return std::move(workloads_); }

 private:
  void add_controller(const Object& object) {
    Reader spec = object.field["spec"].required().shaped(object.kind);
    if (object.kind == "CronJob")
      spec = spec["jobTemplate"].required().shaped("template")["spec"].required().shaped("Job");
    const Reader pattern = spec["template"].required().shaped("template");
    const Labels labels = pattern["metadata"].shaped("metadata")["labels"].labels();
    const Selector siblings = own_selector(object, spec, labels);
    keep({.kind = object.kind,
          .name = object.name,
          .origin = origin_of(object),
          .replicas = replicas_of(object, spec),
          .ordered = object.kind == "StatefulSet" &&
                     spec["podManagementPolicy"].word({"OrderedReady", "Parallel"}) != "Parallel",
          .pod = admission_.admit(pattern["spec"], object.namespace_name, with_controllers_labels(object, labels),
                                  spec["volumeClaimTemplates"].items())},
         siblings);
  }

  // The pods of one controller that is not listed stand in for it. A StatefulSet's differ in their claims.
  void add_pod(const Object& object) {
    const Owner owner = controller_of(object);
    if (owner.kind == "Node") return;
    const bool stands_in = makes_pods(owner.kind) && owner.kind != "StatefulSet";
    if (const auto found = numbers_.find({owner.kind, object.namespace_name, owner.name});
        stands_in && found != numbers_.end()) {
      ++workloads_[found->second].replicas;
      return;
    }
    Pod pod =
        admission_.admit(object.field["spec"], object.namespace_name, object.field["metadata"]["labels"].labels(), {});
    // In a running pod, these are where it was sent, on nodes of another cluster.
    if (object.field["status"]["phase"]) pod.node_name.clear();
    if (owner.kind == "DaemonSet") {
      for (Selector& term : pod.node_terms)
        std::erase_if(term, [](const Requirement& each) { return each.key == host_label; });
    }
    const Selector siblings = owner.kind.starts_with("Replica") ? selector_of(pod.labels) : Selector{};
    keep({.kind = stands_in ? owner.kind : object.kind,
          .name = stands_in ? owner.name : object.name,
          .origin = origin_of(object),
          .pod = std::move(pod)},
         siblings);
  }

  void keep(Workload workload, Selector siblings) {
    Pod& pod = workload.pod;
    if (workload.is_daemon()) {
      // Each pod is tied to one node, and so has no other domain to be compared with.
      for (Spread& spread : pod.spreads) spread.selector = nothing();
    } else if (pod.spreads.empty() && siblings.empty()) {
      for (const Selector& selector : services_of(pod.namespace_name)) {
        if (matches(selector, pod.labels)) siblings.append_range(selector);
      }
    }
    if (pod.spreads.empty() && !siblings.empty()) pod.spreads = default_spreads(siblings);
    numbers_[{workload.kind, pod.namespace_name, workload.name}] = workloads_.size();
    workloads_.push_back(std::move(workload));
  }

  const std::vector<Selector>& services_of(const std::string& namespace_name) {
    const auto [entry, is_new] = services_.try_emplace(namespace_name);
    if (!is_new) return entry->second;
    for (const Object* service : objects_.of_kind("Service", namespace_name))
      entry->second.push_back(read_label_map(service->field["spec"]["selector"]));
    return entry->second;
  }

  const Objects& objects_;
  Admission admission_;
  std::vector<Workload> workloads_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> numbers_;  // By kind, namespace and name.
  std::map<std::string, std::vector<Selector>> services_;
};

}  // namespace

std::string format_as(const Workload& workload) {
  return fmt::format("{} {}/{}", workload.kind, workload.pod.namespace_name, workload.name);
}

std::vector<Spread> default_spreads(const Selector& siblings) {
  return {{.selector = siblings, .topology_key = std::string(host_label), .max_skew = 3},
          {.selector = siblings, .topology_key = std::string(zone_label), .max_skew = 5}};
}

Inventory take_inventory(std::span<const Document> documents, const Platform& platform) {
  Inventory inventory;
  const Objects objects(documents, platform.default_namespace, inventory.diagnostics);
  Collector collector(objects, platform);
  for (const Object& object : objects.all()) {
    if (makes_pods(object.kind)) collector.add(object);
  }
  for (const Object& object : objects.all()) {
    if (object.kind == "HorizontalPodAutoscaler") collector.add_autoscaler(object);
    if (object.kind == "PodDisruptionBudget") inventory.budgets.push_back(read_budget(object));
  }
  inventory.workloads = std::move(collector).workloads();
  return inventory;
}

}  // namespace azkctl::workload
