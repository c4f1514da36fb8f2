// Follows PodRequests in k8s.io/component-helpers/resource, and the LimitRanger admission plugin.
#include "fit/workload/requests.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::workload {
namespace {

enum class ContainerKind { Main, Init, Sidecar };

struct Container {
  std::string name;
  ContainerKind kind = ContainerKind::Main;
  Amounts requests;
  Amounts limits;
};

void add_to(Amounts& total, const Amounts& more) {
  constexpr std::int64_t ceiling = std::int64_t{1} << 52U;
  for (const auto& [resource, amount] : more) total[resource] = std::min(total[resource] + amount, ceiling);
}

void raise_to(Amounts& total, const Amounts& floor) {
  for (const auto& [resource, amount] : floor) total[resource] = std::max(total[resource], amount);
}

void fill_from(Amounts& amounts, const Amounts& defaults) { amounts.insert(defaults.begin(), defaults.end()); }

// Init containers come first. Each runs beside the sidecars before it, and all sidecars run beside the main ones.
Amounts total_of(std::span<const Container> containers, const Amounts& defaults) {
  Amounts running;
  Amounts peak;
  for (const Container& container : containers) {
    Amounts requests = container.requests;
    fill_from(requests, defaults);
    if (container.kind == ContainerKind::Init) {
      add_to(requests, running);
      raise_to(peak, requests);
    } else {
      add_to(running, requests);
    }
  }
  raise_to(running, peak);
  return running;
}

Amounts read_amounts(const Reader& field) {
  for (const Reader& entry : field.entries()) {
    const std::string_view name = entry.key();
    const std::vector<std::string> usual{"cpu", "memory", "ephemeral-storage"};
    const bool is_gpu = name == "nvidia.com/gpu" || name == "amd.com/gpu" || name.starts_with("nvidia.com/mig-");
    if (is_gpu || std::ranges::contains(usual, name)) continue;
    if (name.contains('/') || name.starts_with("hugepages-")) {
      entry.not_modelled(fmt::format("the resource {}", name), "no node offers it");
    } else {
      const std::string meant = name == "gpu" ? "nvidia.com/gpu" : core::nearest(name, usual).value_or("");
      entry.refuse(fmt::format("a container cannot ask for '{}'", name),
                   meant.empty() ? "use cpu, memory or ephemeral-storage" : fmt::format("did you mean '{}'?", meant));
    }
  }
  return field.amounts();
}

// The first resource of `amounts` that lies above its bound.
const Amounts::value_type* first_above(const Amounts& amounts, const Amounts& bounds) {
  for (const auto& entry : amounts) {
    const auto bound = bounds.find(entry.first);
    if (bound != bounds.end() && entry.second > bound->second) return &entry;
  }
  return nullptr;
}

Container read_resources(const Reader& resources) {
  resources.shaped("resources");
  Container container{.requests = read_amounts(resources["requests"]), .limits = read_amounts(resources["limits"])};
  if (const auto* excess = first_above(container.requests, container.limits)) {
    resources["requests"][excess->first].refuse(fmt::format(
        "the request for {} is above its limit of {}", excess->first, resources["limits"][excess->first].written()));
  }
  for (const auto& [resource, amount] : container.requests) {
    if (is_extended(resource) && amount != amount_of(container.limits, resource))
      resources["requests"][resource].refuse(fmt::format("{} needs a limit that equals its request", resource));
  }
  return container;
}

// Why the LimitRange refuses the container, or "".
std::string refusal_by(const Limits& range, const Container& container) {
  const auto words = [&](std::string_view what, const std::string& resource, const Amounts& own, std::string_view side,
                         const Amounts& bounds) {
    return fmt::format("the LimitRange {} refuses the pods: the container {} has a {} {} of {}, {} {}", range.name,
                       container.name, resource, what, amount_text(resource, amount_of(own, resource)), side,
                       amount_text(resource, amount_of(bounds, resource)));
  };
  if (const auto* bad = first_above(container.requests, container.limits);
      bad && range.default_limits.contains(bad->first))
    return words("request", bad->first, container.requests, "above the default limit of", container.limits);
  if (const auto* bad = first_above(container.limits, range.most))
    return words("limit", bad->first, container.limits, "above the maximum of", range.most);
  if (const auto* bad = first_above(range.least, container.requests))
    return words("request", bad->first, container.requests, "below the minimum of", range.least);
  return {};
}

void read_ports(const Reader& ports, bool host_network, std::vector<HostPort>& taken) {
  constexpr int highest = 65535;
  for (const Reader& port : ports.items()) {
    const int inner = port.shaped("port")["containerPort"].required().integer(0, 1, highest);
    const int outer = port["hostPort"].integer(0, 0, highest);
    const std::string protocol = port["protocol"].word({"TCP", "UDP", "SCTP"}, "TCP");
    const std::string address = port["hostIP"].text();
    if (outer != 0 || host_network)
      taken.push_back({outer != 0 ? outer : inner, protocol, address == "0.0.0.0" ? "" : address});
  }
}

// A pod-level limit without a request is taken as the request only if no container requests that resource.
Amounts pod_level_requests(const Reader& resources, const Amounts& of_containers) {
  Container whole = read_resources(resources);
  for (const auto& [resource, limit] : whole.limits)
    whole.requests.emplace(resource, of_containers.contains(resource) ? of_containers.at(resource) : limit);
  if (const auto* excess = first_above(of_containers, whole.requests)) {
    resources["requests"][excess->first].refuse(
        fmt::format("the pod's request for {} is below the {} of its containers", excess->first,
                    amount_text(excess->first, excess->second)));
  }
  return whole.requests;
}

Scored scored_with(Amounts requests, const Amounts& overhead) {
  add_to(requests, overhead);
  return {.cpu = amount_of(requests, "cpu"), .memory = amount_of(requests, "memory")};
}

void set_requests(const Reader& spec, std::span<const Container> containers, const Amounts& overhead, Pod& pod) {
  pod.requests = total_of(containers, {});
  Amounts unstated{{"cpu", unstated_request.cpu}, {"memory", unstated_request.memory}};
  pod.on_arrival = scored_with(total_of(containers, unstated), overhead);
  const Amounts whole = pod_level_requests(spec["resources"], pod.requests);
  if (!whole.empty()) std::erase_if(unstated, [&](const auto& each) { return pod.requests.contains(each.first); });
  Amounts scored = total_of(containers, unstated);
  for (const auto& [resource, amount] : whole) pod.requests[resource] = scored[resource] = amount;
  pod.on_node = scored_with(std::move(scored), overhead);
  add_to(pod.requests, overhead);
  std::erase_if(pod.requests, [](const auto& each) { return each.second == 0; });
}

}  // namespace

bool is_extended(std::string_view resource) { return resource.contains('/') && !resource.contains("kubernetes.io/"); }

std::vector<Limits> read_limits(const Object& range) {
  std::vector<Limits> all;
  for (const Reader& item : range.field["spec"]["limits"].items()) {
    const std::string type = item.shaped("limit")["type"].required().text();
    if (type == "Pod")
      item["type"].not_modelled("a LimitRange for whole pods", "no pod is checked against these limits");
    if (type != "Container") continue;
    if (const Reader ratio = item["maxLimitRequestRatio"])
      ratio.not_modelled(ratio.key(), "no pod is checked against the ratio");
    Limits limits{range.name, item["default"].amounts(), item["defaultRequest"].amounts(), item["min"].amounts(),
                  item["max"].amounts()};
    fill_from(limits.default_limits, limits.most);
    fill_from(limits.default_requests, limits.default_limits);
    fill_from(limits.default_requests, limits.least);
    all.push_back(std::move(limits));
  }
  return all;
}

void read_containers(const Reader& spec, std::span<const Limits> ranges, const Amounts& overhead, Pod& pod) {
  const bool host_network = spec["hostNetwork"].flag();
  std::vector<Container> containers;
  const auto read = [&](const Reader& field, ContainerKind kind) {
    Container container = read_resources(field.shaped("container")["resources"]);
    container.name = field["name"].required().text();
    container.kind =
        kind == ContainerKind::Init && field["restartPolicy"].text() == "Always" ? ContainerKind::Sidecar : kind;
    fill_from(container.requests, container.limits);
    for (const Limits& range : ranges) {
      fill_from(container.limits, range.default_limits);
      fill_from(container.requests, range.default_requests);
    }
    for (const Limits& range : ranges) pod.hold_for(refusal_by(range, container));
    if (container.kind != ContainerKind::Init) read_ports(field["ports"], host_network, pod.host_ports);
    containers.push_back(std::move(container));
  };
  for (const Reader& field : spec["initContainers"].items()) read(field, ContainerKind::Init);
  for (const Reader& field : spec["containers"].required().items()) read(field, ContainerKind::Main);
  set_requests(spec, containers, overhead, pod);
}

}  // namespace azkctl::workload
