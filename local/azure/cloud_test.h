// A logged-in caller of a cloud on a simulated clock, for this folder's tests.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/core/simulated_clock.h"
#include "base/http/url.h"
#include "local/azure/cloud.h"
#include "local/azure/resource_id.h"

namespace azkctl::local::azure {

struct Exchange {
  int status = 0;
  http::Headers headers;
  Json body;

  const Json& at(std::string_view pointer) const { return core::at(body, pointer); }
  std::string header(std::string_view name) const { return http::header(headers, name); }
  std::string code() const { return core::text_at(body, body.contains("error") ? "/error/code" : "/code"); }
};

class CloudTest : public testing::Test {
 protected:
  static inline const std::string url = Options().url;
  static inline const std::string group = group_path("Shop");
  static inline const std::string network = group + "/providers/Microsoft.Network/virtualNetworks/net";
  static inline const std::string subnet = network + "/subnets/nodes";
  static inline const std::string cluster = group + "/providers/Microsoft.ContainerService/managedClusters/shop";

  void SetUp() override { start({}); }

  // A new cloud, with one empty group.
  void start(Options options) {
    cloud.emplace(clock, std::move(options));
    token = core::text_at(log_in().body, "/access_token");
    send("PUT", group, R"({"location": "East US"})");
  }

  Exchange exchange(const http::Request& request) {
    const http::Response response = cloud->send(request, {}).value();
    return {response.status, response.headers, core::parse_json(response.body).value_or(nullptr)};
  }

  Exchange log_in(const std::string& credential = std::string("client_secret=") + client_secret) {
    return exchange({.method = "POST",
                     .url = url + "/" + tenant_id + "/oauth2/v2.0/token",
                     .body = "grant_type=client_credentials&scope=" + http::escape(url + "/.default") +
                             "&client_id=" + client_id + "&" + credential});
  }

  // The target is a path, or a URL that the cloud handed out.
  Exchange send(const std::string& method, std::string target, std::string body = {}, http::Headers headers = {}) {
    if (target.starts_with('/')) target = url + target + (target.contains('?') ? "&" : "?") + "api-version=2025-07-01";
    headers.insert({{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}});
    return exchange({.method = method, .url = target, .headers = std::move(headers), .body = std::move(body)});
  }

  Exchange get(const std::string& target) { return send("GET", target); }

  // Polls once.
  Exchange poll(const Exchange& started) {
    return get(started.header(started.headers.contains("Azure-AsyncOperation") ? "Azure-AsyncOperation" : "Location"));
  }

  // Sends a write, and polls if it was accepted. Returns Azure's code for what went wrong, or "".
  std::string finish(const std::string& method, const std::string& path, const std::string& body = {}) {
    const Exchange started = send(method, path, body);
    if (started.status != 202 && !started.headers.contains("Azure-AsyncOperation")) return started.code();
    const Exchange ended = poll(started);
    return ended.at("/status") == "Succeeded" ? "" : ended.code();
  }

  void pass(core::Duration time) { ASSERT_TRUE(clock.sleep_for(time, {})); }

  std::string make_network(const std::string& subnet_range = "10.1.0.0/24") {
    return finish("PUT", network,
                  R"({"location": "eastus", "properties": {
      "addressSpace": {"addressPrefixes": ["10.0.0.0/8"]},
      "subnets": [{"name": "nodes", "properties": {"addressPrefix": ")" +
                      subnet_range + R"("}}]}})");
  }

  // A cluster of one System pool, with these merge patches on its properties and on the pool's.
  static std::string cluster_body(std::string_view properties = "{}", std::string_view pool = "{}") {
    Json body = Json::parse(R"({"location": "eastus", "identity": {"type": "SystemAssigned"}, "tags": {"team": "web"},
      "properties": {"dnsPrefix": "shop",
                     "agentPoolProfiles": [{"name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D2s_v3"}]}})");
    body["properties"]["agentPoolProfiles"][0].merge_patch(Json::parse(pool));
    body["properties"].merge_patch(Json::parse(properties));
    return body.dump();
  }

  static std::string pool_body(std::string_view properties = "{}") {
    Json body = {{"properties", {{"count", 1}, {"vmSize", "Standard_DS3_v2"}}}};
    body["properties"].merge_patch(Json::parse(properties));
    return body.dump();
  }

  core::SimulatedClock clock;
  std::optional<Cloud> cloud;
  std::string token;
};

}  // namespace azkctl::local::azure
