#include "clients/kube/drain.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::kube {
namespace {

// One node with one pod, whose successor comes back to that node whenever it is evicted.
struct ReturningPod final : http::Transport {
  Result<http::Response> send(const http::Request& request, const std::stop_token& /*stop*/) override {
    if (request.url.ends_with("/eviction")) {
      evictions += eviction.ok() ? 1 : 0;
      return eviction;
    }
    const Json owners = Json::array({{{"kind", "ReplicaSet"}, {"controller", true}}});
    const Json metadata{{"name", "a"}, {"uid", std::to_string(evictions)}, {"ownerReferences", owners}};
    const Json item{{"metadata", metadata}, {"spec", {{"tolerations", Json::array({*toleration})}}}};
    return http::Response{200, {}, Json{{"items", Json::array({item})}}.dump()};
  }

  core::Document toleration;
  http::Response eviction{201, {}, "{}"};
  int evictions = 0;
};

// What is left after the second round.
Result<std::vector<std::string>> drain_twice(const std::shared_ptr<ReturningPod>& server) {
  const Client client(server, "https://api.invalid", {}, {});
  const auto all = [](const Node&) { return true; };
  Residents residents;
  TRY(drain_once(client, all, false, residents));
  return drain_once(client, all, false, residents);
}

TEST(Drain, OnlyAPodThatToleratesTheCordonMayComeBack) {
  for (const auto& [toleration, evictions] :
       {std::pair{R"({"operator": "Exists"})", 1},
        {R"({"operator": "Exists", "effect": "NoSchedule"})", 1},
        {R"({"operator": "Exists", "key": "node.kubernetes.io/unschedulable"})", 1},
        {R"({"operator": "Exists", "effect": "NoExecute"})", 2},
        {R"({"operator": "Exists", "key": "CriticalAddonsOnly"})", 2}}) {
    const auto server = std::make_shared<ReturningPod>();
    server->toleration = Json::parse(toleration);
    EXPECT_EQ(drain_twice(server).value().empty(), evictions == 1) << toleration;
    EXPECT_EQ(server->evictions, evictions) << toleration;
  }
}

TEST(Drain, APodWhoseNamespaceIsBeingDeletedIsAwaited) {
  const auto server = std::make_shared<ReturningPod>();
  const auto forbid = [&](const char* cause) {
    server->eviction = {
        403, {}, Json{{"reason", "Forbidden"}, {"details", {{"causes", {{{"reason", cause}}}}}}}.dump()};
    return drain_twice(server);
  };
  EXPECT_EQ(forbid("NamespaceTerminating").value().size(), 1);
  EXPECT_FALSE(forbid(""));
}

}  // namespace
}  // namespace azkctl::kube
