// The forms of `mirrors`, whose text ends up in the machines' apt and containerd settings.
#pragma once

#include <string_view>

#include "base/core/result.h"

namespace azkctl::config {

Result<> check_package_mirror(std::string_view url);
Result<> check_image_mirror(std::string_view host);

}  // namespace azkctl::config
