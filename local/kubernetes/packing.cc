#include "local/kubernetes/packing.h"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "base/core/quantity.h"
#include "base/core/text.h"

namespace azkctl::local::kubernetes {
namespace {

bool meets(const Json& labels, const Json& requirement) {
  const std::string key = core::text_at(requirement, "/key");
  const std::string relation = core::text_at(requirement, "/operator");
  const Json& values = core::list_at(requirement, "/values");
  const bool is_listed = labels.contains(key) && std::ranges::contains(values, labels.at(key));
  if (relation == "In" || relation == "NotIn") return is_listed == (relation == "In");
  if (relation == "Exists" || relation == "DoesNotExist") return labels.contains(key) == (relation == "Exists");
  const auto number = core::parse_integer(labels.value(key, ""));
  const auto bound = core::parse_integer(core::text_at(values, "/0"));
  return number && bound && (relation == "Gt" ? number > bound : number < bound);
}

bool tolerates(const Json& toleration, const Json& taint) {
  const auto agrees = [&](std::string_view pointer) {
    return core::text_at(toleration, pointer) == core::text_at(taint, pointer);
  };
  return (agrees("/effect") || core::text_at(toleration, "/effect").empty()) &&
         (agrees("/key") || core::text_at(toleration, "/key").empty()) &&
         (agrees("/value") || core::text_at(toleration, "/operator") == "Exists");
}

// In thousandths, by the resource's name.
using Amounts = std::map<std::string, std::int64_t>;

Amounts plus(Amounts amounts, const Json& resources) {
  for (const auto& [name, amount] : resources.items())
    amounts[name] += core::parse_quantity(core::text_at(amount, "")).value_or(core::Quantity{}).thousandths;
  return amounts;
}

Amounts requests_of(const Json& pod) {
  Amounts running;
  Amounts most{{"pods", 1000}};
  for (const char* list : {"/spec/initContainers", "/spec/containers"}) {
    for (const Json& container : core::list_at(pod, list)) {
      const Amounts now = plus(running, core::at(container, "/resources/requests"));
      for (const auto& [name, amount] : now) most[name] = std::max(most[name], amount);
      if (std::string_view(list) == "/spec/containers" || container.contains("restartPolicy")) running = now;
    }
  }
  for (const auto& [name, amount] : plus({}, core::at(pod, "/spec/resources/requests"))) most[name] = amount;
  return plus(most, core::at(pod, "/spec/overhead"));
}

bool needs_node_per_replica(const Json& pod) {
  const auto is_by_host = [](const Json& term) {
    return core::text_at(term, "/topologyKey") == "kubernetes.io/hostname";
  };
  const auto has_host_port = [](const Json& container) {
    return std::ranges::any_of(core::list_at(container, "/ports"),
                               [](const Json& port) { return port.contains("hostPort"); });
  };
  return std::ranges::any_of(core::list_at(pod, "/spec/containers"), has_host_port) ||
         std::ranges::any_of(
             core::list_at(pod, "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution"),
             is_by_host);
}

struct Bin {
  Amounts free;
  std::set<std::string> owners;

  // A template need not list what every node has, as pod slots. It must list a device.
  bool take(const Json& pod, const Amounts& requests) {
    const std::string owner = core::text_at(pod, "/metadata/ownerReferences/0/uid");
    const auto is_short = [&](const Amounts::value_type& each) {
      return free.contains(each.first) ? free.at(each.first) < each.second : each.first.contains('/');
    };
    if (std::ranges::any_of(requests, is_short) || (owners.contains(owner) && needs_node_per_replica(pod)))
      return false;
    for (auto& [name, amount] : free) amount -= requests.contains(name) ? requests.at(name) : 0;
    owners.insert(owner);
    return true;
  }
};

}  // namespace

bool admits(const Json& node, const Json& pod) {
  const Json& labels = core::at(node, "/metadata/labels");
  for (const auto& [key, value] : core::at(pod, "/spec/nodeSelector").items()) {
    if (!labels.contains(key) || labels.at(key) != value) return false;
  }
  const Json& terms = core::list_at(
      pod, "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
  const auto is_met = [&](const Json& term) {
    // Fields name a node that exists, as in a DaemonSet's pod.
    return !term.contains("matchFields") && std::ranges::all_of(core::list_at(term, "/matchExpressions"),
                                                                [&](const Json& each) { return meets(labels, each); });
  };
  if (!terms.empty() && std::ranges::none_of(terms, is_met)) return false;
  return std::ranges::all_of(core::list_at(node, "/spec/taints"), [&](const Json& taint) {
    return core::text_at(taint, "/effect") == "PreferNoSchedule" ||
           std::ranges::any_of(core::list_at(pod, "/spec/tolerations"),
                               [&](const Json& each) { return tolerates(each, taint); });
  });
}

std::int64_t nodes_needed(const Json& node, std::span<const core::Document> pods,
                          std::span<const core::Document> daemons) {
  Bin fresh{plus({}, core::at(node, "/status/allocatable"))};
  for (const core::Document& daemon : daemons) {
    const Json& pod = core::at(*daemon, "/spec/template");
    if (admits(node, pod)) fresh.take(pod, requests_of(pod));
  }
  fresh.owners.clear();
  std::vector<Bin> bins;
  for (const core::Document& pod : pods) {
    const Amounts requests = requests_of(*pod);
    if (!admits(node, *pod) || std::ranges::any_of(bins, [&](Bin& bin) { return bin.take(*pod, requests); })) continue;
    if (Bin next = fresh; next.take(*pod, requests)) bins.push_back(std::move(next));
  }
  return std::ssize(bins);
}

}  // namespace azkctl::local::kubernetes
