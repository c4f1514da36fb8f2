// What Azure chose for a cluster, and other systems must be told: its issuer, its identities and its addresses.
#pragma once

#include "job/session.h"

namespace azkctl::ops {

// One element of `outputs -o json`. It reads only Resource Manager, and needs only the Reader role.
Result<Json> read_outputs(const Session& session, const Target& target);

}  // namespace azkctl::ops
