// The output of `status`.
#pragma once

#include <string>

#include "planes/health.h"
#include "report/style.h"

namespace azkctl::report {

std::string health_text(const planes::Health& health, const Style& style);
Json health_json(const planes::Health& health);

}  // namespace azkctl::report
