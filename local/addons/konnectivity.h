// Stands in for konnectivity, by which a hosted API server reaches its kubelets for logs and exec.
#pragma once

#include <filesystem>
#include <string>
#include <thread>

#include "clients/kube/client.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::addons {

// Serves the socket in a control plane's folder. It leads only to the machines of that virtual network, and only
// while one of the agent's pods is ready.
Result<std::jthread> serve_konnectivity(const std::filesystem::path& folder, const kube::Client& tenant,
                                        sandbox::Guests& guests, const std::string& network);

}  // namespace azkctl::local::addons
