// The real transport: libcurl, with TLS always verified.
#pragma once

#include <memory>
#include <string>

#include "base/core/secret.h"
#include "base/http/transport.h"

namespace azkctl::http {

// The environment is never consulted: the caller passes what it says.
struct Proxy {
  std::string url;     // Empty for none.
  std::string bypass;  // As NO_PROXY.
};

struct Connection {
  // Whom to trust: these certificates, else that file, else libcurl's own bundle.
  std::string ca_pem;
  std::string ca_file;

  std::string client_certificate_pem;
  core::Secret client_key_pem;
  Proxy proxy;

  // As 127.0.0.1:8443: where every connection goes, while the certificate must still be for the URL's host.
  std::string tunnel;
};

// All requests share one thread, one pool of connections and one parsed set of trusted certificates.
std::unique_ptr<Transport> make_curl_transport(Connection connection);

}  // namespace azkctl::http
