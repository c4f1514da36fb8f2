// The four programs of a control plane.
#pragma once

#include <filesystem>
#include <span>

#include "base/core/result.h"

namespace azkctl::local::kubernetes {

struct Programs {
  std::filesystem::path etcd;
  std::filesystem::path api_server;
  std::filesystem::path controller_manager;
  std::filesystem::path scheduler;
  int shared_descriptor = -1;  // Each holds this open for as long as it runs.
};

// Takes each from the first folder that has it.
Result<Programs> find_programs(std::span<const std::filesystem::path> folders);

}  // namespace azkctl::local::kubernetes
