// Credentials that Azure demands and no one is meant to hold.
#pragma once

#include <string>

#include "base/core/secret.h"

namespace azkctl::pki {

// Meets Windows' rules: at least 14 characters, of all four kinds.
core::Secret discarded_password();

// An OpenSSH RSA public key whose private half is gone on return. Making one is slow, so one serves a whole run.
std::string discarded_ssh_key();

// The SSH comment that tells such a key on a VM from a key of the user's.
inline constexpr std::string_view discarded_comment = " discarded-by-azkctl";

}  // namespace azkctl::pki
