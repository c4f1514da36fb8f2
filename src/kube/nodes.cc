#include "kube/nodes.h"

#include <nlohmann/json.hpp>

#include "http/url.h"

namespace azkctl::kube {
namespace {

constexpr auto cordon_mark = "azkctl/cordoned";

Node node_of(const Json& object) {
  Node node{
      .name = core::text_at(object, "/metadata/name"),
      .pool = core::text_at(object, "/metadata/labels/kubernetes.azure.com~1agentpool"),
      .version = core::text_at(object, "/status/nodeInfo/kubeletVersion"),
      .cordoned = core::flag_at(object, "/spec/unschedulable"),
      .cordoned_by_us = core::at(object, "/metadata/annotations").contains(cordon_mark),
      .is_control_plane = core::at(object, "/metadata/labels").contains("node-role.kubernetes.io/control-plane"),
      .created = core::parse_timestamp(core::text_at(object, "/metadata/creationTimestamp")).value_or(core::Time())};
  if (node.pool.empty()) node.pool = core::text_at(object, core::child_pointer("/metadata/labels", pool_label));
  for (const Json& taint : core::list_at(object, "/spec/taints"))
    node.awaits_cloud |= core::text_at(taint, "/key") == "node.cloudprovider.kubernetes.io/uninitialized";
  for (const Json& condition : core::list_at(object, "/status/conditions")) {
    if (core::text_at(condition, "/type") != "Ready") continue;
    node.ready = core::text_at(condition, "/status") == "True";
    node.is_silent = core::text_at(condition, "/status") == "Unknown";
    if (!node.ready) node.trouble = core::printable(core::text_at(condition, "/message"));
  }
  return node;
}

// Null removes both keys.
Result<> set_cordon(const Client& client, const std::string& node, const Json& mark, const Json& unschedulable) {
  TRY(client.merge_patch("/api/v1/nodes/" + http::escape(node), {{"metadata", {{"annotations", {{cordon_mark, mark}}}}},
                                                                 {"spec", {{"unschedulable", unschedulable}}}}));
  return {};
}

}  // namespace

Result<std::vector<Node>> list_nodes(const Client& client) {
  const Json objects = TRY(client.list("/api/v1/nodes"));
  std::vector<Node> nodes;
  nodes.reserve(objects.size());
  for (const Json& object : objects) nodes.push_back(node_of(object));
  return nodes;
}

Result<Node> get_node(const Client& client, const std::string& node) {
  return client.get("/api/v1/nodes/" + http::escape(node)).transform(node_of);
}

Result<> delete_node(const Client& client, const std::string& node) {
  return client.remove("/api/v1/nodes/" + http::escape(node));
}

Result<> cordon(const Client& client, const std::string& node) { return set_cordon(client, node, "v1", true); }
Result<> uncordon(const Client& client, const std::string& node) { return set_cordon(client, node, nullptr, nullptr); }

}  // namespace azkctl::kube
