// What a server on loopback keeps from one start to the next, so that its clients' settings stay valid.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/core/result.h"
#include "base/pki/certificate.h"

namespace azkctl::local::kubernetes {

// The authority in the folder's ca.crt and ca.key, which are made if absent.
Result<pki::Identity> keep_authority(const std::filesystem::path& folder, std::string_view name);

// The port in the folder's file `port` if it is free; otherwise another, which is written there.
Result<int> keep_port(const std::filesystem::path& folder);

}  // namespace azkctl::local::kubernetes
