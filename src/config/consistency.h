// What must hold between the fields of a cluster for it to mean anything. Unlike `rules`, none of it can be waived.
#pragma once

#include <string_view>
#include <vector>

#include "base/core/result.h"
#include "config/cluster.h"

namespace azkctl::config {

std::vector<core::Diagnostic> check_consistency(const Cluster& cluster);

// The forms of `mirrors`, whose text ends up in the machines' apt and containerd settings.
Result<> check_package_mirror(std::string_view url);
Result<> check_image_mirror(std::string_view host);

}  // namespace azkctl::config
