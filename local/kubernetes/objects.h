// Reading and changing Kubernetes objects, for the stand-ins of AKS and of add-ons alike.
#pragma once

#include <string>
#include <string_view>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "clients/kube/client.h"

namespace azkctl::local::kubernetes {

// As Kubernetes writes times.
std::string time_text(core::Time time);

// The path of a core object of the kind `plural`.
std::string path_of(std::string_view plural, const Json& object);

// The items of a list with a query, from the API server's cache. That costs it far less, and may lag a little.
Result<Json> list_cached(const kube::Client& api, const std::string& path);

bool is_being_deleted(const Json& object);

// The entry of status.conditions that has this type, or null.
const Json& condition_of(const Json& object, std::string_view type);

// Of a node or a pod.
bool is_ready(const Json& object);

bool is_of_daemon_set(const Json& pod);

// Whether the scheduler has found no node for the pod. False if it waits for its claim, since no new node helps then.
bool lacks_node(const Json& pod);

// A pod whose program the local cloud runs or acts for has this readiness gate, which says whether that could start.
inline constexpr auto start_gate = "local.azkctl.io/started";
std::string start_gate_of(const Json& pod);  // "True", "False", or empty while it is not set.
Result<> set_start_gate(const kube::Client& api, core::Clock& clock, const Json& pod, const Result<>& started);

// A Warning event, unless the object has one with these words.
void warn(const kube::Client& api, core::Clock& clock, const Json& object, const std::string& reason,
          const std::string& message);

// Adds or removes a finalizer, unless the object has changed since it was read.
Result<> set_finalizer(const kube::Client& api, const std::string& path, const Json& object, std::string_view name,
                       bool present);
bool has_finalizer(const Json& object, std::string_view name);

}  // namespace azkctl::local::kubernetes
