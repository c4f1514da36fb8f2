#include "fit/workload/inventory.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/workload/admission.h"
#include "fit/workload/constraints.h"
#include "fit/workload/operators.h"

namespace azkctl::workload {
namespace {

Origin origin_of(const Object& object) { return {object.field.file(), object.field["metadata"]["name"].position()}; }

int replicas_of(const Object& object, const Reader& spec) {
  if (!object.kind.ends_with("Job")) return spec["replicas"].integer(1);
  if (object.field["spec"]["suspend"].flag() || spec["suspend"].flag()) return 0;
  const int at_once = spec["parallelism"].integer(1);
  return std::min(at_once, spec["completions"].integer(at_once));
}

// The name is used in place of hashes and ids, which need only differ between workloads.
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
  field.refuse(fmt::format("'{}' is not a percentage from 0 to 100", text));
  return std::nullopt;
}

// `object` is the budget, or what an operator makes it for.
Budget read_budget(const Object& object, const std::string& name, const Reader& spec) {
  spec.shaped("PodDisruptionBudget");
  if (spec["minAvailable"] && spec["maxUnavailable"])
    spec.refuse("a budget has minAvailable or maxUnavailable, not both");
  return {.name = object.namespace_name + "/" + name,
          .origin = origin_of(object),
          .pods = {.selector = read_selector(spec["selector"]), .namespaces = {object.namespace_name}},
          .min_available = read_share(spec["minAvailable"]),
          .max_unavailable = read_share(spec["maxUnavailable"])};
}

// A budget that is in the files counts in place of the budget that an operator would make.
std::vector<Budget> budgets_of(const Objects& objects, const Operators& operators) {
  std::vector<Budget> budgets;
  for (const Object& object : objects.all()) {
    if (object.kind == "PodDisruptionBudget") budgets.push_back(read_budget(object, object.name, object.field["spec"]));
  }
  for (const auto& [object, row] : operators.counted()) {
    for (const Reader& budget : row["budgets"].items()) {
      const std::string name = budget["name"].text();
      if (objects.find("PodDisruptionBudget", object->namespace_name, name) == nullptr)
        budgets.push_back(read_budget(*object, name, budget["spec"]));
    }
  }
  return budgets;
}

// What an autoscaler sets, where that is not the number of pods.
struct Scale {
  int replicas = 1;
  int times = 1;

  int pods(int count) const {
    return static_cast<int>(std::min<std::int64_t>(std::int64_t{count} * times, std::numeric_limits<int>::max()));
  }
};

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
    // A HorizontalPodAutoscaler leaves alone a workload that is scaled to zero.
    if (const auto number = target_of(object, target); number && workloads_[*number].replicas > 0)
      set_range(*number, range);
  }

  // `scales` is that of a row of operators.yaml. Unlike a HorizontalPodAutoscaler, it also starts from zero.
  void add_scaler(const Object& object, const Reader& scales) {
    const int least = scales["min"].integer(0);
    const Range range{least, std::max(least, scales["max"].integer(least, least))};
    const std::optional<std::size_t> number = target_of(object, scales);
    if (!number) return;
    if (const auto fixed = core::parse_integer(scales["fixed"].written()); fixed && *fixed >= 0) {
      const int count = static_cast<int>(std::min<std::int64_t>(*fixed, std::numeric_limits<int>::max()));
      set_range(*number, {count, count});
    } else if (scales["paused"].written() != "true") {
      set_range(*number, range);
    }
  }

  // `pods` is an item of that name in a row of operators.yaml.
  void add_operated(const Object& object, const Reader& pods) {
    const int at_once = pods["times"].integer(1);
    const int most = pods["most"].integer(std::numeric_limits<int>::max());
    const Scale scale{std::min(pods["replicas"].integer(1), most),
                      std::min(at_once, pods["mostTimes"].integer(at_once))};
    Workload workload{
        .kind = object.kind,
        .name = pods["name"].text(object.name),
        .origin = origin_of(object),
        .replicas = scale.pods(scale.replicas),
        .ordered = bool(pods["ordered"]),
        .pod = admission_.admit(pods["pod"], object.namespace_name, pods["labels"].labels(), pods["claims"].items()),
        .on_each_node = bool(pods["onEachNode"])};
    if (pods["most"]) workload.range = {workload.replicas, scale.pods(most)};
    if (const Reader label = pods["nodeLabel"])
      workload.pod.node_selector.push_back({label.text(), Operator::Exists, {}, label.position()});
    scales_[workloads_.size()] = scale;
    keep(std::move(workload), pods["selector"] ? read_selector(pods["selector"]) : Selector{});
  }

  // A controller that only lends its template to `replacement`.
  void add_replaced(const Object& object, const Object& replacement) {
    object.field.shaped("workload");
    add_controller(object);
    const bool is_left_running = replacement.field["spec"]["workloadRef"]["scaleDown"].text("never") == "never";
    if (std::exchange(workloads_.back().replicas, 0) > 0 && is_left_running) {
      object.field["spec"]["replicas"].warn(
          "not-modelled",
          fmt::format("the pods of {} are not counted, though they run beside those of {} {} until it is scaled down",
                      workloads_.back(), replacement.kind, replacement.name),
          "set replicas: 0 here, or give the workloadRef scaleDown: progressively");
    }
  }

  std::vector<Workload> workloads() && { return std::move(workloads_); }

 private:
  std::optional<std::size_t> target_of(const Object& scaler, const Reader& target) const {
    const std::string kind = target["kind"].required().text();
    const std::string name = target["name"].required().text();
    if (const auto found = numbers_.find({kind, scaler.namespace_name, name}); found != numbers_.end())
      return found->second;
    if (makes_pods(kind) || kind == "Rollout") {
      target["name"].warn("idle-autoscaler",
                          fmt::format("the files have no {} {}/{} to scale", kind, scaler.namespace_name, name));
    }
    return std::nullopt;
  }

  void set_range(std::size_t number, Range range) {
    Workload& workload = workloads_[number];
    const Scale scale = scales_.contains(number) ? scales_.at(number) : Scale{workload.replicas};
    workload.range = {scale.pods(range.min), scale.pods(range.max)};
    workload.replicas = scale.pods(std::clamp(scale.replicas, range.min, range.max));
  }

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
                                  spec["volumeClaimTemplates"].items()),
          .disk_zones = disk_zones_of(object, objects_)},
         siblings);
  }

  // Pods whose controller is not in the files count as one workload under its name. Those of a StatefulSet or a
  // StrimziPodSet stay separate, because their claims differ.
  void add_pod(const Object& object) {
    const Owner owner = controller_of(object);
    if (owner.kind == "Node") return;
    const bool counts_as_owner = makes_pods(owner.kind) && owner.kind != "StatefulSet" && owner.kind != "StrimziPodSet";
    if (const auto found = numbers_.find({owner.kind, object.namespace_name, owner.name});
        counts_as_owner && found != numbers_.end()) {
      ++workloads_[found->second].replicas;
      return;
    }
    Pod pod =
        admission_.admit(object.field["spec"], object.namespace_name, object.field["metadata"]["labels"].labels(), {});
    // A running pod's nodeName, and a DaemonSet pod's node affinity, name a node of the cluster that it was read from.
    if (object.field["status"]["phase"]) pod.node_name.clear();
    if (owner.kind == "DaemonSet") {
      for (Selector& term : pod.node_terms)
        std::erase_if(term, [](const Requirement& each) { return each.key == host_label; });
    }
    const Selector siblings = owner.kind.starts_with("Replica") ? selector_of(pod.labels) : Selector{};
    keep({.kind = counts_as_owner ? owner.kind : object.kind,
          .name = counts_as_owner ? owner.name : object.name,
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
  std::map<std::size_t, Scale> scales_;  // By the number of a custom object's workload.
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
  const Operators operators(objects);
  Collector collector(objects, platform);
  for (const Object& object : objects.all()) {
    if (makes_pods(object.kind) && operators.replacement_of(object) == nullptr && !operators.has_made(object))
      collector.add(object);
  }
  for (const auto& [object, row] : operators.counted()) {
    for (const Reader& pods : row["pods"].items()) collector.add_operated(*object, pods);
  }
  for (const Object& object : objects.all()) {
    if (const Object* replacement = operators.replacement_of(object); replacement != nullptr && makes_pods(object.kind))
      collector.add_replaced(object, *replacement);
  }
  for (const Object& object : objects.all()) {
    if (object.kind == "HorizontalPodAutoscaler" && !operators.has_made(object)) collector.add_autoscaler(object);
  }
  for (const auto& [object, row] : operators.counted()) {
    if (const Reader scales = row["scales"]) collector.add_scaler(*object, scales);
  }
  inventory.budgets = budgets_of(objects, operators);
  inventory.uncounted = operators.name_uncounted();
  if (platform.provisions_nodes) inventory.node_pools = read_node_pools(objects);
  inventory.workloads = std::move(collector).workloads();
  return inventory;
}

}  // namespace azkctl::workload
