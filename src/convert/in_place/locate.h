// From a path in a drafted cluster to where its value is written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "convert/in_place/names.h"
#include "convert/terraform/reader.h"

namespace azkctl::convert {

struct Located {
  std::string address;          // As `module.aks.azurerm_kubernetes_cluster.main.default_node_pool[0].vm_size`.
  std::string part;             // The address of the cluster, the pool or the subnet that this is within.
  bool is_one_of_many = false;  // By `count`, `for_each`, or as a module may be called again.
  Language language = Language::Azurerm;
  Place place;                    // Of the argument, or of the nearest block if that is not written.
  hcl::Span value;                // Where the value comes from, if that is the user's to change. Else as `place`.
  std::vector<hcl::Span> around;  // The resource's first line, and those of the module calls that lead to it.
};

// `written` is the configuration of which the cluster's is a plan or a state, or null. It has the lines that those
// lack.
Located locate(const DraftedCluster& cluster, std::string_view path, const Configuration* written);

// As a draft has it: `/nodePools/1/osDisk` for `spec.nodePools[1].osDisk`.
std::string pointer_of_path(std::string_view path);

}  // namespace azkctl::convert
