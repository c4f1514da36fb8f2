#include "local/addons/caller.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"
#include "local/azure/types.h"

namespace azkctl::local::addons {
namespace {

// The metadata service picks the identity by client id or resource id, and needs neither if the machine has only one.
Result<std::string> principal_on(azure::Cloud& cloud, const azure::Machine& host, const CloudConfig& config) {
  if (!config.uses_managed_identity) return fail("no credentials: the local cloud's add-ons need a managed identity");
  for (const std::string& id : host.identities) {
    const core::Document identity = cloud.get(id);
    const bool is_meant = core::equals_ignoring_case(config.identity, id) ||
                          core::equals_ignoring_case(config.identity, core::text_at(*identity, "/properties/clientId"));
    if (!identity->is_null() && (is_meant || (config.identity.empty() && host.identities.size() == 1)))
      return core::text_at(*identity, "/properties/principalId");
  }
  return fail(fmt::format("identity not found: this pod runs on {}, which has no managed identity '{}'",
                          host.computer_name, config.identity));
}

}  // namespace

Caller::Caller(azure::Cloud& cloud, const azure::Machine& host, const CloudConfig& config)
    : cloud_(cloud), principal_(principal_on(cloud, host, config)) {}

Result<> Caller::check_token() const {
  TRY(principal_);
  return {};
}

Result<> Caller::check_action(const std::string& action, const std::string& scope) const {
  const std::string principal = TRY(principal_);
  if (cloud_.permits(principal, action, scope)) return {};
  return fail(fmt::format("AuthorizationFailed: no role of the identity {} allows {} on {}", principal, action, scope));
}

Result<> Caller::check_may(std::string_view verb, const std::string& id) const {
  const azure::ResourceId parsed = azure::parse_id(id);
  if (parsed.name.empty()) return fail("a name is missing from the configuration: " + id);
  return check_action(fmt::format("{}/{}", parsed.type, verb), id);
}

Result<core::Document> Caller::find(const std::string& id) const {
  TRY(check_may("read", id));
  return cloud_.get(id);
}

Result<core::Document> Caller::get(const std::string& id) const {
  core::Document found = TRY(find(id));
  if (found->is_null()) return fail("ResourceNotFound: there is no " + id);
  return found;
}

Result<std::vector<core::Document>> Caller::list(const std::string& type, const std::string& group) const {
  TRY(check_action(type + "/read", group));
  std::vector<core::Document> resources = cloud_.resources(type);
  std::erase_if(resources, [&](const auto& each) { return !azure::is_within(core::text_at(*each, "/id"), group); });
  return resources;
}

Result<core::Document> Caller::put(const std::string& id, const Json& body) const {
  TRY(check_may("write", id));
  if (core::text_at(*cloud_.get(id), azure::state_pointer).ends_with("ing")) return fail(id + " is busy", {}, busy);
  return cloud_.put(id, body);
}

Result<> Caller::remove(const std::string& id) const {
  TRY(check_may("delete", id));
  return cloud_.remove(id);
}

}  // namespace azkctl::local::addons
