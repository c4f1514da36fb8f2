// What stands for the internet: a namespace without an uplink that joins the virtual networks and holds the mirrors.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <thread>

#include "base/core/cidr.h"
#include "local/sandbox/image.h"
#include "local/sandbox/network_namespace.h"

namespace azkctl::local::sandbox {

// The daemon's own namespace gets a route for the public addresses. It ends in a dead-end namespace, where a relay
// accepts each TCP connection and dials the same address here. So no packet passes between a machine and the host.
class Internet {
 public:
  // The calling thread must outlive it. The mirrors' server works in `folder`, and holds `shared_descriptor` open.
  static Result<std::unique_ptr<Internet>> start(const Image& image, const std::filesystem::path& folder,
                                                 int shared_descriptor, int cloud_port);

  Internet(NetworkNamespace network, NetworkNamespace relay_network)
      : network_(std::move(network)), relay_network_(std::move(relay_network)) {}
  ~Internet();

  // Gives the router a link named `internet` and its default route. The number tells routers apart.
  Result<> connect(const NetworkNamespace& router, int number) const;
  Result<> route(std::span<const core::Ipv4> addresses, int number) const;

 private:
  Result<> connect_host();
  Result<> serve_mirrors(const Image& image, const std::filesystem::path& folder, int shared_descriptor);

  NetworkNamespace network_;
  NetworkNamespace relay_network_;
  std::optional<process::Child> mirrors_;
  std::jthread relay_;
  std::jthread to_cloud_;
};

}  // namespace azkctl::local::sandbox
