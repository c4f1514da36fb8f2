// A tenant's TenantControlPlane: making it, and changing it.
#pragma once

#include <optional>
#include <string>

#include "planes/hosted/endpoint.h"

namespace azkctl::planes {

// A new operator's etcd gets its disks meanwhile.
inline constexpr auto plane_timeout = std::chrono::minutes(15);

// How a restore departs from the file.
struct PlaneOverrides {
  std::optional<core::Version> version;
  std::string internal_address;  // For a new one. A live one keeps asking for what it does.
  bool is_stopped = false;
};

// With `must_exist`, none is made.
Result<> write_plane(const Work& work, const Hosting& hosting, bool must_exist, const PlaneOverrides& overrides = {});

struct Rollout {
  MachineApi::Facts facts;
  bootstrap::Encryption encryption = bootstrap::Encryption::None;
};

// It then deletes the Secrets that no pod needs, so the step must declare its own id.
Result<Rollout> await_rollout(const Work& work, const Hosting& hosting);

// The step `sign_in_id`. `has_changed`: the API may be new, or have moved.
void add_tenant_sign_in(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after,
                        bool has_changed);

}  // namespace azkctl::planes
