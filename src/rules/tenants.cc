// Rules for a management cluster and the tenants that the file gives it.
#include "config/tenants.h"

#include <fmt/format.h>

#include "config/defaults.h"
#include "fit/placement/layout.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

using scheduler::Room;

constexpr std::array counted_resources{scheduler::Cpu, scheduler::Memory, scheduler::Pods};

// Pods that are alike, or nodes.
struct Batch {
  Room each{};
  std::int64_t count = 0;
};

Room pod_of(std::int64_t millicores, std::int64_t bytes) {
  Room room{};
  room[scheduler::Cpu] = millicores;
  room[scheduler::Memory] = bytes;
  room[scheduler::Pods] = 1;
  return room;
}

Room system_pod(const workload::Workload& system) {
  workload::Amounts requests = system.pod.requests;
  return pod_of(requests["cpu"], requests["memory"]);
}

// Kubernetes takes a limit for the request that is not written. The bound keeps sums within range.
Room plane_pod(const config::Cluster& tenant) {
  const auto [api_server, controller_manager, scheduler, konnectivity] = config::plane_resources(tenant);
  std::map<std::string, std::int64_t> sum;
  for (config::Resources part : {api_server, controller_manager, scheduler, konnectivity}) {
    part.requests.insert_range(part.limits);
    for (const auto& [name, amount] : part.requests) sum[name] += std::min(amount.thousandths, std::int64_t{1} << 60U);
  }
  return pod_of(sum["cpu"], core::Quantity{sum["memory"]}.whole());
}

bool takes_any_pod(const config::NodePool& pool) {
  return config::os(pool) == config::Os::Linux && std::ranges::all_of(pool.taints, [](const config::Taint& taint) {
           return taint.effect == config::TaintEffect::PreferNoSchedule;
         });
}

// AKS taints its Spot nodes.
bool takes_planes(const Machines& each) { return each.pool != nullptr && !each.spot && takes_any_pod(*each.pool); }

// Each pool's nodes at its largest, with what the DaemonSets leave of them.
std::vector<Batch> open_nodes(const Review& review, std::span<const workload::Workload> system) {
  std::vector<Batch> nodes;
  for (const Machines& each : review.machines | std::views::filter(takes_planes)) {
    Batch& batch = nodes.emplace_back(placement::room_of(review.cluster, *each.pool, *each.size), each.most);
    for (const workload::Workload& workload : system) {
      for (const auto resource : counted_resources)
        batch.each[resource] -= workload.kind == "DaemonSet" ? system_pod(workload)[resource] : 0;
    }
  }
  return nodes;
}

// Besides the tenants: AKS's own Deployments, unless a tainted System pool takes them, cert-manager's three pods,
// and each operator with its three of etcd. The requests are their charts' defaults.
std::vector<Batch> other_pods(const Review& review, std::span<const workload::Workload> system, std::size_t operators) {
  const auto count = static_cast<std::int64_t>(operators);
  std::vector<Batch> pods{{pod_of(100, std::int64_t{128} << 20U), count}, {pod_of(0, 0), 3 + (3 * count)}};
  if (std::ranges::any_of(review.machines, [](const Machines& each) { return each.system && !takes_planes(each); }))
    return pods;
  for (const workload::Workload& workload : system) pods.push_back({system_pod(workload), workload.replicas});
  return pods;
}

// Takes as many of the pods as the nodes hold. Nodes that are then no longer alike become batches of their own.
void fill(std::vector<Batch>& nodes, Batch& pods) {
  for (std::size_t i = 0; i < nodes.size() && pods.count > 0; ++i) {
    std::int64_t on_each = pods.count;
    for (const auto resource : counted_resources) {
      if (pods.each[resource] > 0) on_each = std::min(on_each, nodes[i].each[resource] / pods.each[resource]);
    }
    if (on_each <= 0 || nodes[i].count == 0) continue;
    const std::int64_t filled = std::min(nodes[i].count, pods.count / on_each);
    if (filled < nodes[i].count) nodes.push_back({nodes[i].each, nodes[i].count - filled});
    nodes[i].count = filled;
    for (const auto resource : counted_resources) nodes[i].each[resource] -= on_each * pods.each[resource];
    pods.count -= filled * on_each;
  }
}

// The largest go first, by one measure and then by the other.
bool all_fit(const std::vector<Batch>& nodes, const std::vector<Batch>& pods) {
  return std::ranges::any_of(std::array{scheduler::Memory, scheduler::Cpu}, [&](scheduler::Resource measure) {
    std::vector<Batch> left = nodes;
    std::vector<Batch> waiting = pods;
    std::ranges::stable_sort(waiting, std::greater(), [&](const Batch& batch) { return batch.each[measure]; });
    for (Batch& batch : waiting) fill(left, batch);
    return std::ranges::all_of(waiting, [](const Batch& batch) { return batch.count == 0; });
  });
}

// The least that the first open pool must have, if its size will do at all.
Remedy more_nodes(const Machines& pool, std::vector<Batch> nodes, const std::vector<Batch>& pods) {
  const auto counts = std::views::iota(pool.most, std::max(pool.most, placement::most_nodes_in_pool) + 1);
  const auto enough = std::ranges::partition_point(counts, [&](int count) {
    nodes[0].count = count;
    return !all_fit(nodes, pods);
  });
  return enough != counts.end() ? use(pool.most_path(), *enough) : advise("choose a larger vmSize");
}

std::string sum_of(std::span<const Batch> batches) {
  double cores = 0;
  double gib = 0;
  for (const auto& [each, count] : batches) {
    cores += static_cast<double>(each[scheduler::Cpu]) * static_cast<double>(count) / 1000;
    gib += static_cast<double>(each[scheduler::Memory]) * static_cast<double>(count) / (1U << 30U);
  }
  return fmt::format("{:.1f} cores and {:.1f} GiB", cores, gib);
}

void check_room(Review& review, std::span<const config::Cluster* const> tenants) {
  const auto first = std::ranges::find_if(review.machines, takes_planes);
  if (first == review.machines.end()) {
    review.add(
        "management-room", "spec.nodePools",
        fmt::format("no pool can run the control plane of {}: each pool is tainted, Spot or Windows", tenants[0]->name),
        {advise("add a Linux pool without taints")});
    return;
  }
  std::vector<Batch> planes;
  std::set<config::Operator> operators;
  for (const config::Cluster* tenant : tenants) {
    planes.push_back({plane_pod(*tenant), tenant->control_plane.hosted->replicas});
    operators.insert(tenant->control_plane.hosted->operator_kind);
  }
  const std::vector<workload::Workload> system = placement::system_workloads(review.cluster);
  const std::vector<Batch> nodes = open_nodes(review, system);
  const std::vector<Batch> others = other_pods(review, system, operators.size());
  const auto is_short = [&](std::string_view rule, std::string_view when) {
    std::vector<Batch> pods = planes;
    pods.append_range(others);
    if (all_fit(nodes, pods)) return false;
    review.add(rule, first->most_path(),
               fmt::format("the pools have no room for the control {}{}",
                           tenants.size() == 1 ? "plane of " + tenants[0]->name
                                               : fmt::format("planes of {} tenants", tenants.size()),
                           when),
               {more_nodes(*first, nodes, pods), advise("lower the tenants' replicas or resources")},
               fmt::format("the control planes request {}, and other pods {}; the nodes without taints offer {}, and "
                           "each pod must fit on one node",
                           sum_of(planes), sum_of(others), sum_of(nodes)));
    return true;
  };
  if (is_short("management-room", "")) return;
  for (Batch& batch : planes) batch.count *= 2;
  is_short("management-rollout-room", " during a rollout, which doubles the pods");
}

// CoreDNS, the cloud controller and the disk controller have nowhere else to go.
void check_workers(Review& review) {
  const auto is_open = [](const Machines& each) {
    return each.pool != nullptr && each.least > 0 && takes_any_pod(*each.pool);
  };
  if (!review.is_sound("spec.nodePools") || std::ranges::any_of(review.machines, is_open)) return;
  review.add("tenant-workers", "spec.nodePools",
             "no pool always has a node without taints, which CoreDNS and Azure's controllers need in a tenant",
             {advise("add a small pool without taints")});
}

}  // namespace

void check_tenants(Review& review) {
  if (review.cluster.plane == config::Plane::Hosted) check_workers(review);
  const std::vector<const config::Cluster*> tenants = review.context.neighbours.tenants_of(review.cluster);
  if (!review.on_aks || tenants.empty() || !review.is_sound("spec.nodePools")) return;
  const auto is_known = [](const Machines& each) { return each.size.has_value(); };
  const auto is_read = [](const config::Cluster* each) { return !each->source.is_broken("spec.controlPlane"); };
  if (std::ranges::all_of(review.machines, is_known) && std::ranges::all_of(tenants, is_read))
    check_room(review, tenants);
}

}  // namespace azkctl::rules
