// A network namespace that has no name and no process, so that it ends with this process however that ends.
#pragma once

#include <string>
#include <string_view>

#include "base/core/file.h"
#include "base/process/child.h"

namespace azkctl::local::sandbox {

class NetworkNamespace {
 public:
  // With loopback up, and without IPv6.
  static Result<NetworkNamespace> make();

  // By which another process can open it.
  std::string path() const;

  // A TCP socket that never blocks. It stays in this namespace whoever uses it.
  Result<core::Descriptor> socket() const;

  Result<process::Child> start(const process::Command& command, process::Role role) const;

  Result<> ip(std::string_view lines) const;                            // As `ip -batch` reads them.
  Result<> nft(std::string_view ruleset) const;                         // Takes effect whole or not at all.
  Result<> set(std::string_view sysctl, std::string_view value) const;  // Beneath /proc/sys/net.

 private:
  explicit NetworkNamespace(core::Descriptor handle) : handle_(std::move(handle)) {}

  core::Descriptor handle_;
};

}  // namespace azkctl::local::sandbox
