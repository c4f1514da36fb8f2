#include "config/opaque.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "config/layers.h"

namespace azkctl::config {
namespace {

File with_opaque(const std::string& content, const Variables& variables = {}) {
  const std::string text =
      "{metadata: {name: shop}, spec: {location: eastus2, addons: [{name: traefik, values: " + content +
      "}], nodePools: [{name: a, vmSize: b, arm: " + content + "}]}}";
  return decode({{"cluster.yaml", text}}, variables);
}

TEST(Opaque, YesAndNoAreTextForAzureUnlessItTakesASwitch) {
  const File file = with_opaque(
      "{country: NO, mode: off, axis: y, zip: 01234, tlsVersion: 1.10, tags: {enabled: yes}, "
      "enableFips: yes, httpsOnly: on, zoneRedundant: no, other: false, count: 10, share: 0.50}");
  EXPECT_EQ(*file.clusters.at(0).node_pools.at(0).arm, Json::parse(R"({
    "country": "NO", "mode": "off", "axis": "y", "zip": "01234", "tlsVersion": "1.10", "tags": {"enabled": "yes"},
    "enableFips": true, "httpsOnly": true, "zoneRedundant": false, "other": false, "count": 10, "share": 0.5})"));
  EXPECT_EQ(core::at(*file.clusters.at(0).addons.at(0).values, "/country"), false);  // As for Helm itself.
}

TEST(Opaque, WhatAVariableFillsIsSecretAndAnUndeclaredOneIsAnError) {
  const std::string content = "{a: [x, 'y${V}'], b: '$${V}', '$${K}': 1, pin: 1234}";
  const File file = with_opaque(content, {{"V", "z"}});
  EXPECT_TRUE(file.diagnostics.empty());
  EXPECT_EQ(*file.clusters.at(0).node_pools.at(0).arm,
            Json::parse(R"({"a": ["x", "yz"], "b": "${V}", "${K}": 1, "pin": 1234})"));
  EXPECT_EQ(file.clusters.at(0).source.secrets_at("spec.addons[0].values"), (secrets::Places{"/a/1", "/pin"}));

  const File forgetful = with_opaque(content);
  ASSERT_EQ(forgetful.diagnostics.size(), 2);
  EXPECT_EQ(forgetful.diagnostics[1].path, "spec.nodePools[0].arm.a[1]");
  EXPECT_TRUE(core::has_errors(forgetful.diagnostics));
}

TEST(Opaque, AnUndeclaredVariableInANumberIsTheOnlyFinding) {
  const File file =
      decode("{metadata: {name: shop}, spec: {location: eastus2, nodePools: [{name: a, vmSize: b, count: '${N}'}]}}",
             "cluster.yaml", {});
  ASSERT_EQ(file.diagnostics.size(), 1);
  EXPECT_EQ(file.diagnostics[0].rule, "undeclared-variable");
}

}  // namespace
}  // namespace azkctl::config
