// Client certificates from a cluster's own signer.
#pragma once

#include "clients/kube/client.h"

namespace azkctl::kube {

// Asks for one and approves that. Returns the path of the request, which Kubernetes deletes after an hour.
Result<std::string> order_certificate(const Client& client, const std::string& request_pem, core::Duration lifetime);

// In PEM; empty until it is signed.
Result<std::string> ordered_certificate(const Client& client, const std::string& path);

}  // namespace azkctl::kube
