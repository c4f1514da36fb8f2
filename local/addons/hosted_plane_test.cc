#include "local/addons/hosted_plane.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::local::addons {
namespace {

TEST(HostedPlane, ArgumentsThatNameAFileOrAHostAreLeftOut) {
  const Json arguments = {"--audit-log-path=audit.log",
                          "--event-ttl=2h",
                          "--oidc-issuer-url=https://example.com",
                          "--etcd-servers=example.com:2379",
                          "--bind-address=0.0.0.0",
                          "--master=example.com",
                          "--etcd-cafile=/etc/ca.crt",
                          "--runtime-config=api/all=true"};

  EXPECT_EQ(harmless_arguments(arguments),
            (std::vector<std::string>{"--event-ttl=2h", "--runtime-config=api/all=true"}));
}

}  // namespace
}  // namespace azkctl::local::addons
