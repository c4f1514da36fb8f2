#include "local/addons/calico.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::local::addons {
namespace {

Result<PodNetwork> network_with(std::string_view settings) {
  return pod_network_of({{"calicoNetwork", Json::parse(settings)}}, "10.244.0.0/16");
}

TEST(PodNetworks, OnlyVxlanCrossesAzuresNetwork) {
  const azure::Machine here{.subnet = "a"};
  const azure::Machine there{.subnet = "b"};
  EXPECT_TRUE(network_with(R"({"ipPools": [{"encapsulation": "VXLAN"}]})").value().connects(here, here));
  EXPECT_FALSE(network_with("{}").value().connects(here, there));
  EXPECT_FALSE(network_with(R"({"ipPools": [{"encapsulation": "None"}]})").value().connects(here, there));

  const PodNetwork partial = network_with(R"({"ipPools": [{"encapsulation": "VXLANCrossSubnet"}]})").value();
  EXPECT_TRUE(partial.connects(here, there));
  EXPECT_FALSE(partial.connects(here, here));
}

TEST(PodNetworks, WhatTheOperatorRefusesIsRefused) {
  EXPECT_FALSE(network_with(R"({"bgp": "Disabled"})"));
  EXPECT_FALSE(network_with(R"({"ipPools": [{"cidr": "192.168.0.0/16", "encapsulation": "VXLAN"}]})"));
  EXPECT_FALSE(network_with(R"({"ipPools": [{"encapsulation": "vxlan"}]})"));
}

}  // namespace
}  // namespace azkctl::local::addons
