#include "clients/kube/nodes.h"

#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"

namespace azkctl::kube {
namespace {

constexpr auto attachments_path = "/apis/storage.k8s.io/v1/volumeattachments";

constexpr auto exclusion_label = "node.kubernetes.io/exclude-from-external-load-balancers";

std::string node_path(const std::string& node) { return "/api/v1/nodes/" + http::escape(node); }

// Null removes the keys. The label is ours only with our value: a control plane has it anyway.
Result<> set_cordon(const Client& client, const std::string& node, bool cordoned) {
  const auto or_null = [&](const Json& value) { return cordoned ? value : Json(); };
  const std::string path = node_path(node);
  const Json live = TRY(client.find(path));
  if (live.is_null()) return {};
  Json patch{{"metadata", {{"annotations", {{marks::cordon_mark, or_null("v1")}}}}},
             {"spec", {{"unschedulable", or_null(true)}}}};
  if (const Json& label = core::at(live, core::child_pointer("/metadata/labels", exclusion_label));
      label.is_null() || label == "azkctl")
    patch["metadata"]["labels"][exclusion_label] = or_null("azkctl");
  TRY(client.merge_patch(path, patch));
  return {};
}

}  // namespace

Node node_from(const Json& object) {
  Node node{
      .name = core::text_at(object, "/metadata/name"),
      .pool = core::text_at(object, "/metadata/labels/kubernetes.azure.com~1agentpool"),
      .guard = core::text_at(object, core::child_pointer("/metadata/labels", marks::guard_label)),
      .setup = core::text_at(object, core::child_pointer("/metadata/labels", marks::setup_label)),
      .settings = core::text_at(object, core::child_pointer("/metadata/labels", marks::settings_label)),
      .version = core::text_at(object, "/status/nodeInfo/kubeletVersion"),
      .provider_id = core::text_at(object, "/spec/providerID"),
      .cordoned = core::flag_at(object, "/spec/unschedulable"),
      .cordoned_by_us = core::at(object, "/metadata/annotations").contains(marks::cordon_mark),
      .is_control_plane = core::at(object, "/metadata/labels").contains("node-role.kubernetes.io/control-plane"),
      .created = core::parse_timestamp(core::text_at(object, "/metadata/creationTimestamp")).value_or(core::Time())};
  if (node.pool.empty()) node.pool = core::text_at(object, core::child_pointer("/metadata/labels", marks::pool_label));
  for (const Json& taint : core::list_at(object, "/spec/taints"))
    node.awaits_cloud |= core::text_at(taint, "/key") == "node.cloudprovider.kubernetes.io/uninitialized";
  for (const Json& condition : core::list_at(object, "/status/conditions")) {
    if (core::text_at(condition, "/type") != "Ready") continue;
    node.ready = core::text_at(condition, "/status") == "True";
    node.is_silent = core::text_at(condition, "/status") == "Unknown";
    node.changed = core::parse_timestamp(core::text_at(condition, "/lastTransitionTime")).value_or(node.created);
    if (!node.ready) node.problem = core::printable(core::text_at(condition, "/message"));
  }
  return node;
}

Result<std::vector<Node>> list_nodes(const Client& client) {
  const Json objects = TRY(client.list("/api/v1/nodes"));
  std::vector<Node> nodes;
  nodes.reserve(objects.size());
  for (const Json& object : objects) nodes.push_back(node_from(object));
  return nodes;
}

Result<Node> get_node(const Client& client, const std::string& node) {
  return client.get(node_path(node)).transform(node_from);
}

Result<> delete_node(const Client& client, const std::string& node) { return client.remove(node_path(node)); }

Result<Json> list_volume_attachments(const Client& client) { return client.list(attachments_path); }

// The Node goes last, so that a run that is killed finds it again.
Result<> free_node(const Client& client, const std::string& name, const Json& attachments) {
  TRY(cordon(client, name));
  for (const Json& pod : TRY(client.list("/api/v1/pods?fieldSelector=" + http::escape("spec.nodeName=" + name)))) {
    TRY(client.remove(fmt::format("/api/v1/namespaces/{}/pods/{}?gracePeriodSeconds=0",
                                  http::escape(core::text_at(pod, "/metadata/namespace")),
                                  http::escape(core::text_at(pod, "/metadata/name")))));
  }
  // Kubernetes waits six minutes for a volume that the Node calls in use, before it attaches that elsewhere:
  // kubernetes.io/docs/concepts/cluster-administration/node-shutdown.
  const Result<Json> unmounted =
      client.merge_patch(node_path(name) + "/status", {{"status", {{"volumesInUse", nullptr}}}});
  if (!unmounted && unmounted.error().code != "NotFound") return std::unexpected(unmounted.error());
  for (const Json& attachment : attachments) {
    if (core::text_at(attachment, "/spec/nodeName") != name) continue;
    TRY(client.remove(
        fmt::format("{}/{}", attachments_path, http::escape(core::text_at(attachment, "/metadata/name")))));
  }
  return delete_node(client, name);
}

Result<> patch_node(const Client& client, const std::string& node, const Json& patch) {
  const Result<Json> patched = client.merge_patch(node_path(node), patch);
  if (!patched && patched.error().code != "NotFound") return core::fail_in("node " + node, patched.error());
  return {};
}

Result<> cordon(const Client& client, const std::string& node) { return set_cordon(client, node, true); }
Result<> uncordon(const Client& client, const std::string& node) { return set_cordon(client, node, false); }

}  // namespace azkctl::kube
