#include "ops/status.h"

#include <gtest/gtest.h>

namespace azkctl::ops {
namespace {

// An API server that holds nothing but a CoreDNS without a ready pod.
class WithoutDns final : public http::Transport {
 public:
  Result<http::Response> send(const http::Request& request, const std::stop_token& /*stop*/) override {
    if (request.url.contains("/leases/")) return http::Response{.status = 404};
    if (!request.url.contains("/deployments")) return http::Response{.status = 200, .body = R"({"items": []})"};
    return http::Response{.status = 200, .body = R"({"items": [{"spec": {"replicas": 2}, "metadata":
        {"namespace": "kube-system", "name": "coredns", "creationTimestamp": "2026-01-01T12:00:00Z"}}]})"};
  }
};

TEST(Problems, ASystemWorkloadHasFiveMinutesToStart) {
  const kube::Client client(std::make_shared<WithoutDns>(), "https://api.invalid", {}, {});
  const config::Cluster cluster{.name = "shop", .resource_group = "shop"};
  const std::vector<std::string> planned{"Deployment kube-system/coredns has 0 of 2 pods ready"};

  planes::Health early;
  ASSERT_TRUE(add_problems(client, {cluster, "s"}, *core::parse_timestamp("2026-01-01T12:04:59Z"), early));
  EXPECT_EQ(early.notes, planned);
  EXPECT_TRUE(early.problems.empty());

  planes::Health late;
  ASSERT_TRUE(add_problems(client, {cluster, "s"}, *core::parse_timestamp("2026-01-01T12:05:00Z"), late));
  EXPECT_EQ(late.problems, planned);
}

}  // namespace
}  // namespace azkctl::ops
