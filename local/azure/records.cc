#include "local/azure/records.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/aks/cluster_links.h"
#include "local/azure/draft.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

// The id as Azure will spell it: each name as it was first written, and the type in its own case. AKS and the
// identity service write "resourcegroups".
ResourceId spelled(const Store& store, const ResourceId& id, const Type& type) {
  if (store.contains(id.text)) return parse_id(core::text_at(*store.find(id.text), "/id"));
  if (id.is_child()) {
    return parse_id(fmt::format("{}{}/{}", core::text_at(*store.find(id.parent()), "/id"),
                                type.name.substr(type.name.rfind('/')), id.name));
  }
  if (type.has("extends")) return parse_id(fmt::format("{}/providers/{}/{}", id.scope, type.name, id.name));
  const bool in_lower_case = type.name == cluster_type || type.name.starts_with("Microsoft.ManagedIdentity/");
  return parse_id(fmt::format("{}/{}/{}/providers/{}/{}", subscription_of(id),
                              in_lower_case ? "resourcegroups" : "resourceGroups",
                              core::text_at(*store.find(id.scope), "/name"), type.name, id.name));
}

// A PUT of a virtual network deletes the subnets that it leaves out, and the other Network types do likewise.
Answer<> write_children(Subscription& subscription, const ResourceId& parent, const Type& type,
                        const std::string& collection, const Json& children) {
  std::set<std::string> listed;
  for (const Json& child : children) {
    const std::string name = core::text_at(child, "/name");
    if (name.empty() || name.contains('/') || !listed.insert(core::lower(name)).second) {
      return refuse("InvalidRequestFormat", fmt::format("Each of the {} needs a name of its own.", collection));
    }
    TRY(write(subscription, parse_id(fmt::format("{}/{}/{}", parent.text, collection, name)), child));
  }
  if (core::flag_at(*type.table, "/merges")) return {};
  for (const core::Document& child : subscription.store.below(parent.text, type.name + "/" + collection)) {
    if (listed.contains(core::lower(core::text_at(*child, "/name")))) continue;
    TRY(check_unused(subscription, *child));
    subscription.store.erase(core::text_at(*child, "/id"));
  }
  return {};
}

std::unexpected<Refusal> not_found(const ResourceId& id) {
  const Type* type = find_type(id.type);
  const bool is_tracked = type != nullptr && type->has("tracked") && !id.type.starts_with(scale_set_type);
  if (id.is_child() && !is_tracked) return refuse("NotFound", fmt::format("There is no {}.", id.text), 404);
  return refuse_at_gateway(404, "ResourceNotFound",
                           fmt::format("There is no '{}/{}' in the resource group '{}'.", id.type, id.name, id.group));
}

}  // namespace

Answer<core::Document> write(Subscription& subscription, const ResourceId& given, const Json& request) {
  Store& store = subscription.store;
  const Type& type = *find_type(given.type);
  const ResourceId id = spelled(store, given, type);
  const core::Document before = store.find(id.text);
  Json body;
  const Draft draft{.id = id, .request = request, .before = *before, .body = body};
  TRY(complete(subscription, type, draft));

  std::vector<std::pair<std::string, core::Document>> children;
  for (const Json& collection : core::list_at(*type.table, "/children")) {
    const std::string pointer = "/properties/" + collection.get<std::string>();
    children.emplace_back(collection, core::list_at(body, pointer));
    core::erase(body, pointer);
  }
  store.put(id.text, body);
  if (id.provider() == "Microsoft.Network" || id.type.contains("/networkInterfaces")) {
    TRY(check_references(store, id, body));
  }
  for (const auto& [collection, listed] : children) TRY(write_children(subscription, id, type, collection, *listed));
  if (type.steps.realize != nullptr) TRY(type.steps.realize(subscription, draft));
  return store.find(id.text);
}

Answer<> check_references(const Store& store, const ResourceId& id, const Json& body) {
  for (const std::string& reference : references_of(body)) {
    if (is_within(reference, id.root)) continue;
    const core::Document target = store.find(reference);
    const core::Document region = store.find(parse_id(reference).root);
    const bool may_be_remote = id.type.ends_with("/virtualNetworkPeerings");
    if (target->is_null() ||
        (!may_be_remote && core::at(*region, "/location") != core::at(*store.find(id.root), "/location"))) {
      return refuse("InvalidResourceReference",
                    fmt::format("{} refers to {}, which does not exist in its region.", id.text, reference));
    }
    if (const std::string state = core::text_at(*target, state_pointer); state != "Succeeded") {
      return std::unexpected(Refusal{.status = 429,
                                     .code = "RetryableError",
                                     .message = fmt::format("{} needs {}, which is {}.", id.text, reference, state),
                                     .cause = "ReferencedResourceNotProvisioned"});
    }
  }
  return {};
}

Answer<> check_root(const Subscription& subscription, const ResourceId& id) {
  const auto check = type_of(*subscription.store.find(id.root)).steps.check;
  return check != nullptr ? check(subscription, id.root) : Answer<>();
}

void follow_root(Subscription& subscription, const ResourceId& id) {
  const auto follow = type_of(*subscription.store.find(id.root)).steps.follow;
  if (follow != nullptr) follow(subscription, id.root);
}

void touch(Store& store, const ResourceId& id) {
  if (core::equals_ignoring_case(id.provider(), "Microsoft.Network")) {
    store.set(id.root, "/etag", fmt::format("W/\"{}\"", pki::random_uuid()));
    return;
  }
  const core::Document resource = store.find(id.text);
  const Type& type = type_of(*resource);
  const std::string pointer = core::text_at(*type.table, "/etag");
  if (type.has("counted")) {
    std::string count = core::text_at(*resource, pointer);
    std::erase(count, '"');
    store.set(id.text, pointer, fmt::format("\"{}\"", core::parse_integer(count).value_or(0) + 1));
  } else if (!pointer.empty()) {
    store.set(id.text, pointer, pki::random_uuid());
  }
}

void set_state(Subscription& subscription, const ResourceId& id, std::string_view state) {
  Store& store = subscription.store;
  const core::Document resource = store.find(id.text);
  if (!core::at(*resource, state_pointer).is_null()) store.set(id.text, state_pointer, state);
  touch(store, id);
  const Type& type = type_of(*resource);
  for (const Json& collection : core::list_at(*type.table, "/children")) {
    for (const core::Document& child : store.below(id.text, type.name + "/" + collection.get<std::string>())) {
      set_state(subscription, parse_id(core::text_at(*child, "/id")), state);
    }
  }
}

Answer<core::Document> write_at_once(Subscription& subscription, std::string_view path, const Json& request) {
  const ResourceId id = parse_id(path);
  if (find_type(id.type) == nullptr || id.root.empty() || id.name.empty()) return not_found(id);
  TRY(require(subscription, parse_id(id.is_child() ? id.parent() : id.scope)));
  // A Compute resource keeps the state of its running operation.
  const std::string state = core::text_at(*subscription.store.find(id.text), state_pointer);
  const bool is_busy = id.provider() == "Microsoft.Compute" && state.ends_with("ing");
  TRY(write(subscription, id, request));
  set_state(subscription, id, is_busy ? state : "Succeeded");
  return subscription.store.find(id.text);
}

std::vector<core::Document> children_of(const Store& store, const Json& resource, std::string_view collection) {
  return store.below(core::text_at(resource, "/id"),
                     fmt::format("{}/{}", core::text_at(resource, "/type"), collection));
}

bool is_in_node_group(const Store& store, const ResourceId& id) {
  return parse_id(core::text_at(*store.find(group_of(id)), "/managedBy")).is(cluster_type);
}

Answer<> check_unused(const Subscription& subscription, const Json& resource) {
  const std::string id = core::text_at(resource, "/id");
  std::string code = core::text_at(*type_of(resource).table, "/inUse");
  // A scale set that can make machines takes its machines with it.
  if (code.empty() || !core::at(resource, "/properties/virtualMachineProfile").is_null()) return {};
  const ResourceId own = parse_id(id);
  if (!core::list_at(resource, "/properties/serviceAssociationLinks").empty())
    return refuse(code, fmt::format("{} cannot be deleted: a service is linked to it.", id));
  for (const std::string& user : subscription.store.users_of(id)) {
    // A cluster only reports its outbound addresses, and a peering or a zone's link holds no network.
    const ResourceId holder = parse_id(user);
    if (holder.is(cluster_type) || holder.type.ends_with("/virtualNetworkPeerings") || holder.is(zone_link_type))
      continue;
    if (is_within(user, own.root)) continue;  // The root's own `check` judges its parts together.
    if (holder.provider() != "Microsoft.Compute") code = code.substr(0, code.find("ByVirtualMachineScaleSet"));
    return refuse(code, fmt::format("{} cannot be deleted: it is in use by {}.", id, user),
                  own.provider() == "Microsoft.Compute" ? 409 : 400);
  }
  return {};
}

void discard(Subscription& subscription, const ResourceId& id) {
  const core::Document resource = subscription.store.find(id.text);
  for (const Json& collection : core::list_at(*type_of(*resource).table, "/parts")) {
    for (const core::Document& part : children_of(subscription.store, *resource, collection.get<std::string>())) {
      discard(subscription, parse_id(core::text_at(*part, "/id")));
    }
  }
  subscription.store.erase(id.text);
  if (const auto release = type_of(*resource).steps.release; release != nullptr) release(subscription, *resource);
  if (id.is_child()) touch(subscription.store, id);
}

Json view(const Subscription& subscription, Json resource) {
  const Type& type = type_of(resource);
  const ResourceId id = parse_id(core::text_at(resource, "/id"));
  if (id.is_child() && id.provider() == "Microsoft.Network") {
    resource["etag"] = core::at(*subscription.store.find(id.root), "/etag");
  }
  for (const Json& item : core::list_at(*type.table, "/children")) {
    const auto& collection = item.get_ref<const std::string&>();
    Json& list = resource["properties"][collection] = Json::array();
    for (const core::Document& child : subscription.store.below(id.text, type.name + "/" + collection)) {
      list.push_back(view(subscription, *child));
    }
  }
  if (type.steps.show != nullptr) type.steps.show(subscription, resource);
  core::erase(resource, "/private");
  return resource;
}

Answer<core::Document> require(const Subscription& subscription, const ResourceId& id) {
  const Store& store = subscription.store;
  if (store.contains(id.text)) return store.find(id.text);
  if (!id.group.empty() && !store.contains(group_of(id))) {
    return refuse_at_gateway(404, "ResourceGroupNotFound", fmt::format("There is no resource group '{}'.", id.group));
  }
  if (id.is_child() && !store.contains(id.root)) {
    // Resource Manager tracks only the outermost resource, and names that one as missing.
    auto refusal = not_found(parse_id(id.root));
    if (id.is(pool_type) || core::equals_ignoring_case(id.provider(), "Microsoft.Compute"))
      refusal.error().code = "ParentResourceNotFound";
    return refusal;
  }
  return not_found(id);
}

}  // namespace azkctl::local::azure
