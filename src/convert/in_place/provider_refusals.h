// What azurerm refuses only during the apply, though `terraform validate` and `plan` have passed it. From its source,
// at github.com/hashicorp/terraform-provider-azurerm, in internal/services/containers/.
#pragma once

#include <vector>

#include "config/source.h"
#include "convert/terraform/reader.h"

namespace azkctl::convert {

std::vector<core::Diagnostic> provider_refusals(const DraftedCluster& cluster, const Configuration& configuration,
                                                const config::Source& source);

}  // namespace azkctl::convert
