// A tenant's objects in its management cluster.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "blueprint/site.h"
#include "bootstrap/api_server.h"

namespace azkctl::blueprint {

// Workers use the operator's own Service, on an internal load balancer. People use a second one, on this port.
inline constexpr int public_api_port = 443;
std::string public_service_name(const config::Cluster& tenant);

// What starts the names of azkctl's own Secrets, and the one with the key that encrypts the tenant's.
std::string own_secret_prefix(const config::Cluster& tenant);
inline std::string key_secret(const config::Cluster& tenant) { return own_secret_prefix(tenant) + "key"; }

std::string_view api_group(config::Operator kind);
std::string operator_root(config::Operator kind);  // As /apis/GROUP/VERSION.

// A label is unique in its region, so the default has a part that comes from the tenant's id.
std::string dns_label(const Site& site);

Json public_service(const Site& site);

// What only the live clusters can tell.
struct PlaneInputs {
  core::Version version;  // With its patch.
  std::string public_name;
  std::string public_address;
  std::string internal_address;  // Empty if any will do.
  std::vector<std::string> worker_ranges;
  bootstrap::Encryption encryption = bootstrap::Encryption::Writes;
  std::map<std::string, std::string> secrets;  // Their names, by the folder at which each is mounted.
  std::vector<std::string> present_arguments;  // The API server's.
};

// Where a TenantControlPlane asks for that internal address.
inline constexpr auto internal_address_pointer =
    "/spec/controlPlane/service/additionalMetadata/annotations/service.beta.kubernetes.io~1azure-load-balancer-ipv4";

std::vector<std::string> api_server_arguments(const Json& plane);
bootstrap::Encryption encryption_of(const Json& plane);

Json tenant_control_plane(const Site& site, const PlaneInputs& inputs);

}  // namespace azkctl::blueprint
