// X.509 certificates with P-256 keys, which take no time to make. All text is PEM.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/core/clock.h"
#include "base/core/result.h"
#include "base/core/secret.h"

namespace azkctl::pki {

struct Identity {
  std::string certificate;
  core::Secret key;
};

struct Subject {
  std::string name;
  std::string organization;        // Kubernetes reads it as the user's group.
  std::vector<std::string> hosts;  // Names and IPv4 addresses. With any, it is a server certificate too.
};

// Valid from a day ago for ten years. The name has 1 to 64 characters.
Identity make_authority(std::string_view name);

// Valid from a day ago for a year.
Result<Identity> issue(const Identity& authority, const Subject& subject);

// For an authority elsewhere to sign, so that the key never leaves this machine. The subject's hosts are not in it.
struct Request {
  std::string text;
  core::Secret key;
};
Result<Request> make_request(const Subject& subject);

// Whether the certificate is for this key.
bool key_matches(const Identity& identity);

Result<core::Time> expiry(const std::string& certificate);

// The SHA-256 of its public key, in hex: how kubeadm pins an authority.
Result<std::string> key_hash(const std::string& certificate);

}  // namespace azkctl::pki
