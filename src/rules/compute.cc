// Rules for the scale sets and availability sets that hold machines outside AKS.
#include <fmt/format.h>

#include "bootstrap/kubeadm.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

constexpr int largest_group = 200;

void check_scale_set_domains(Review& review, const Machines& machines, int domains) {
  const std::string path = machines.at("faultDomains");
  const bool flex = machines.compute == config::Compute::Flex;
  if (machines.zones.empty() && domains > 5 && !flex) {
    review.add("fault-domains", path, fmt::format("a Uniform scale set has 1 to 5 fault domains, not {}", domains),
               {use(path, 5)});
  } else if (!machines.zones.empty() && domains != 1 && (flex || domains != 5)) {
    review.add("zonal-fault-domains", path,
               fmt::format("with zones, a {} scale set has {}, not {}", machines.compute,
                           flex ? "1 fault domain" : "1 or 5 fault domains", domains),
               {use(path, 1)});
  }
}

void check_regional_domains(Review& review, const Machines& machines, int domains) {
  const std::string path = machines.at("faultDomains");
  const auto known = review.region ? review.region->fault_domains : std::nullopt;
  if (domains > known.value_or(3)) {
    review.add("fault-domains", path,
               fmt::format("{} has {}, not {}", known ? review.region->name : "a region",
                           known ? core::counted(*known, "fault domain") : "2 or 3 fault domains", domains),
               {use(path, known.value_or(2))});
  } else if (!known && domains == 3 && review.region) {
    review.add("unknown-fault-domains", path,
               fmt::format("not checked: whether {} has 2 fault domains or 3", review.region->name),
               {use(path, 2, "every region has at least 2"), advise("run `azkctl catalog update`")});
  }
}

void check_update_domains(Review& review, const Machines& machines, int domains) {
  const std::string path = machines.at("updateDomains");
  if (machines.compute != config::Compute::AvailabilitySet) {
    review.add("update-domains-unused", path,
               fmt::format("a {} scale set has no update domains to set", machines.compute), {drop(path)});
  } else if (domains > 20) {
    review.add("update-domains", path, fmt::format("an availability set has up to 20 update domains, not {}", domains),
               {use(path, 20)});
  } else if (domains > 1 && machines.fault_domains == 1) {
    review.add("single-fault-domain", path, "with one fault domain, Azure may allow only one update domain",
               {use(path, 1)});
  }
}

void check_availability_set(Review& review, const Machines& machines) {
  const auto refuse = [&](const std::string& path, std::string_view what, const Remedy& remedy) {
    review.add("availability-set", path, fmt::format("an availability set {}", what),
               {remedy, advise("choose compute: Flex")});
  };
  if (!machines.zones.empty()) refuse(machines.at("zones"), "takes no zones", drop(machines.at("zones")));
  if (machines.spot) refuse(machines.at("spot"), "takes no Spot VMs", drop(machines.at("spot")));
  if (machines.pool == nullptr || !review.has_sound_count(machines)) return;
  if (machines.most > largest_group) {
    refuse(machines.most_path(), fmt::format("holds up to {} VMs, not {}", largest_group, machines.most),
           use(machines.most_path(), largest_group));
  } else if (machines.pool->autoscale && machines.least == 0) {
    refuse(machines.at("autoscale.min"), "cannot scale to zero", use(machines.at("autoscale.min"), 1));
  } else if (machines.pool->autoscale) {
    review.add("availability-set-autoscale", machines.at("autoscale"),
               "Azure does not scale an availability set, so this pool may stay at its initial size",
               {advise("choose compute: Flex")});
  }
}

void check_flex(Review& review, const Machines& machines) {
  const bool is_specialised =
      machines.size && std::string_view("GHLMN").contains(machines.size->name[machines.size->name.find('_') + 1]);
  if (is_specialised && machines.fault_domains > 1 && machines.most > largest_group &&
      review.has_sound_count(machines) && review.is_sound(machines.at("faultDomains"))) {
    review.add("flex-size", machines.most_path(),
               fmt::format("spread over fixed fault domains, a Flex scale set holds up to {} VMs of {}, not {}",
                           largest_group, machines.size->name, machines.most),
               {use(machines.at("faultDomains"), 1), use(machines.most_path(), largest_group)});
  }
}

void check_node_version(Review& review, const Machines& machines) {
  const bool has_own = machines.pool != nullptr && machines.pool->kubernetes_version;
  const auto& version = has_own ? machines.pool->kubernetes_version : review.cluster.kubernetes_version;
  const std::string path = has_own ? machines.at("kubernetesVersion") : "spec.kubernetesVersion";
  if (!version || !review.is_sound(path)) return;
  if (machines.compute == config::Compute::Flex && *version < core::Version{1, 26}) {
    review.add("flex-version", path, fmt::format("Flex scale sets need Kubernetes 1.26 or later, not {}", *version),
               {use(path, "\"1.26\""), advise("choose compute: Uniform")});
  } else if (*version < bootstrap::oldest_kubernetes && (has_own || &machines == review.machines.data())) {
    review.add("bootstrap-version", path,
               fmt::format("`apply` builds self-managed machines from Kubernetes {} on, not {}",
                           bootstrap::oldest_kubernetes, *version),
               {use(path, fmt::format("\"{}\"", bootstrap::oldest_kubernetes))});
  }
}

}  // namespace

void check_compute(Review& review) {
  if (review.on_aks) return;
  for (const Machines& each : review.machines) {
    if (!each.is_node || !review.is_sound(each.at("compute"))) continue;
    const bool in_set = each.compute == config::Compute::AvailabilitySet;
    const bool flex = each.compute == config::Compute::Flex;
    if (each.fault_domains && review.is_sound(each.at("zones"))) {
      const bool by_region = in_set || (flex && each.zones.empty());
      (by_region ? check_regional_domains : check_scale_set_domains)(review, each, *each.fault_domains);
    }
    if (each.update_domains) check_update_domains(review, each, *each.update_domains);
    if (in_set) check_availability_set(review, each);
    if (flex) check_flex(review, each);
    check_node_version(review, each);
  }
}

}  // namespace azkctl::rules
