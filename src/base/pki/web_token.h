// JSON web tokens (RFC 7519), signed with the P-256 keys of certificate.h.
#pragma once

#include <string>
#include <string_view>

#include "base/core/json.h"
#include "base/core/secret.h"

namespace azkctl::pki {

std::string base64_url(std::string_view bytes);

// Null if it is no such token. Neither checks the signature.
Json token_header(std::string_view token);
Json token_claims(std::string_view token);

Result<std::string> sign_token(const Json& claims, const core::Secret& key);

// The key's public half as a JSON web key (RFC 7517).
Result<Json> web_key(const core::Secret& key);

}  // namespace azkctl::pki
