// A cluster's nodes.
#pragma once

#include <string>
#include <vector>

#include "clients/kube/client.h"

namespace azkctl::kube {

struct Node {
  std::string name;
  std::string pool;
  std::string guard;  // This, `setup` and `settings` are the values of azkctl's labels of those names.
  std::string setup;
  std::string settings;
  std::string version;
  std::string provider_id;
  bool ready = false;
  std::string problem;     // The kubelet's words for why it is not ready.
  bool is_silent = false;  // Its kubelet has stopped reporting.
  bool cordoned = false;
  bool cordoned_by_us = false;
  bool is_control_plane = false;
  bool awaits_cloud = false;  // The cloud's node manager has yet to describe it, so nothing is scheduled on it.
  core::Time created;
  core::Time changed;  // When it last turned Ready, or ceased to be.
};

Node node_from(const Json& object);

Result<std::vector<Node>> list_nodes(const Client& client);

Result<Node> get_node(const Client& client, const std::string& node);
Result<> delete_node(const Client& client, const std::string& node);

Result<Json> list_volume_attachments(const Client& client);

// Deletes a Node whose machine is gone, with its pods and those of `attachments` that are its own. No kubelet would
// ever release them.
Result<> free_node(const Client& client, const std::string& name, const Json& attachments);

// One that is gone is no error.
Result<> patch_node(const Client& client, const std::string& node, const Json& patch);

// Our cordons are marked, so that we lift only our own. They also take the node out of the load balancers.
Result<> cordon(const Client& client, const std::string& node);
Result<> uncordon(const Client& client, const std::string& node);

}  // namespace azkctl::kube
