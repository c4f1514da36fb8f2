#include "local/kubernetes/loopback.h"

#include "base/core/file.h"
#include "base/core/text.h"
#include "base/http/loopback.h"

namespace azkctl::local::kubernetes {

Result<pki::Identity> keep_authority(const std::filesystem::path& folder, std::string_view name) {
  const auto certificate = core::read_file(folder / "ca.crt");
  const auto key = core::read_file(folder / "ca.key");
  if (certificate && key) return pki::Identity{*certificate, core::Secret(*key)};

  pki::Identity authority = pki::make_authority(name);
  TRY(core::replace_file(folder / "ca.key", authority.key.reveal()));
  TRY(core::replace_file(folder / "ca.crt", authority.certificate));
  return authority;
}

Result<int> keep_port(const std::filesystem::path& folder) {
  const auto kept = core::parse_integer(core::trim(core::read_file(folder / "port").value_or("")));
  if (kept && http::is_free_port(static_cast<int>(*kept))) return static_cast<int>(*kept);
  const int port = TRY(http::free_port());
  TRY(core::replace_file(folder / "port", std::to_string(port) + "\n"));
  return port;
}

}  // namespace azkctl::local::kubernetes
