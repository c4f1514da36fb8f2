#include "local/azure/identity/access.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/identity/roles.h"

namespace azkctl::local::azure {
namespace {

std::string scope_of_call(const ResourceId& id) {
  if (!id.name.empty()) return id.text;
  return id.provider() != id.type && !id.is_child() ? id.scope : id.parent();
}

bool is_filtered_by_role(const Call& call) {
  const ResourceId& id = call.id;
  return call.method == "GET" && id.group.empty() && id.name.empty() &&
         (id.is("resourceGroups") || id.is("resources") || find_type(id.type) != nullptr);
}

// An operation's URL is signed in its parameter c, and the signature authorizes the poll.
bool needs_no_role(const Call& call) {
  const ResourceId& id = call.id;
  return call.method == "GET" && (call.query.contains("c") || id.is("subscriptions") || id.is("providers") ||
                                  id.is("locations") || id.is("Microsoft.Authorization/permissions") ||
                                  id.is("Microsoft.Authorization/roleDefinitions") || is_filtered_by_role(call));
}

struct Link {
  std::string action;
  std::string scope;
};

// To put an identity on a resource, or a resource into a subnet, takes a right on that too.
void find_links(const Json& value, std::vector<Link>& links) {
  if (!value.is_structured()) return;
  for (const auto& [key, item] : value.items()) {
    const std::string target = core::text_at(item, key == "subnet" ? "/id" : "");
    if (parse_id(key).is(identity_type)) {
      links.push_back({identity_type + std::string("/assign/action"), key});
    } else if ((key == "subnet" || key.ends_with("SubnetID")) && parse_id(target).is(subnet_type)) {
      links.push_back({subnet_type + std::string("/join/action"), target});
    }
    find_links(item, links);
  }
}

// As "Microsoft.Network/virtualNetworks/subnets/write".
std::string action_of(const Call& call) {
  const ResourceId& id = call.id;
  const std::string_view verb = call.method == "POST"                           ? "action"
                                : call.method == "DELETE"                       ? "delete"
                                : call.method == "GET" || call.method == "HEAD" ? "read"
                                                                                : "write";
  if (id.provider() != id.type) return fmt::format("{}/{}", id.type, verb);
  const bool lies_in_group = !id.group.empty() && !id.is("resourceGroups");
  return fmt::format("Microsoft.Resources/subscriptions/{}{}/{}", lies_in_group ? "resourceGroups/" : "", id.type,
                     verb);
}

}  // namespace

Answer<> authorize(const Subscription& subscription, const Call& call) {
  if (call.caller == principal_id || needs_no_role(call)) return {};
  const std::string action = action_of(call);
  const std::string scope = scope_of_call(call.id);
  if (!is_permitted(subscription.store, call.caller, action, scope)) {
    return refuse_at_gateway(403, "AuthorizationFailed",
                             fmt::format("The client with object id '{}' has no role that allows '{}' on '{}'.",
                                         call.caller, action, scope));
  }
  std::vector<Link> links;
  find_links(*call.body, links);
  for (const Link& link : links) {
    if (is_permitted(subscription.store, call.caller, link.action, link.scope)) continue;
    return refuse_at_gateway(
        403, "LinkedAuthorizationFailed",
        fmt::format("The client with object id '{}' may take '{}', but not '{}' on the linked '{}'.", call.caller,
                    action, link.action, link.scope));
  }
  return {};
}

void leave_out_unreadable(const Subscription& subscription, const Call& call, Reply& reply) {
  if (call.caller == principal_id || !is_filtered_by_role(call) || !core::at(*reply.body, "/value").is_array()) return;
  Json page = *reply.body;
  std::erase_if(page["value"].get_ref<Json::array_t&>(), [&](const Json& item) {
    const Call read{.method = "GET", .id = parse_id(core::text_at(item, "/id"))};
    return !is_permitted(subscription.store, call.caller, action_of(read), read.id.text);
  });
  reply.body = std::move(page);
}

}  // namespace azkctl::local::azure
