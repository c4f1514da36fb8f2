#include "local/azure/cloud_test.h"

#include <thread>

#include "base/pki/digest.h"

namespace azkctl::local::azure {
namespace {

using namespace std::chrono_literals;

std::string assertion_of(const Json& header, const Json& claims) {
  return "client_assertion_type=urn:ietf:params:oauth:client-assertion-type:jwt-bearer&client_assertion=" +
         http::escape(pki::base64(header.dump()) + "." + pki::base64(claims.dump()) + ".signature");
}

TEST_F(CloudTest, LoginRefusesAWrongSecretAsEntraDoes) {
  const Exchange refused = log_in("client_secret=wrong");
  EXPECT_EQ(refused.status, 401);
  EXPECT_EQ(refused.at("/error"), "invalid_client");
  EXPECT_TRUE(core::text_at(refused.body, "/error_description").starts_with("AADSTS7000215: "));
}

TEST_F(CloudTest, LoginTakesAnAssertionOnlyForItsOwnAudienceAndTime) {
  const Json by_certificate = {{"alg", "RS256"}, {"x5t", "thumbprint"}};
  Json claims = {{"aud", url + "/" + tenant_id + "/oauth2/v2.0/token"},
                 {"iss", client_id},
                 {"sub", client_id},
                 {"exp", 4'000'000'000}};
  EXPECT_EQ(log_in(assertion_of(by_certificate, claims)).status, 200);
  EXPECT_EQ(log_in(assertion_of({{"alg", "RS256"}}, claims)).at("/error_codes/0"), 700212);
  claims["aud"] = Json::array({"api://AzureADTokenExchange"});
  EXPECT_EQ(log_in(assertion_of({{"alg", "RS256"}}, claims)).status, 200);
  claims["exp"] = 1;
  EXPECT_EQ(log_in(assertion_of({{"alg", "RS256"}}, claims)).at("/error_codes/0"), 700024);
}

TEST_F(CloudTest, TokensMustBePresentOursAndFresh) {
  EXPECT_EQ(send("GET", group, "", {{"Authorization", ""}}).code(), "AuthenticationFailed");
  const std::string of_another_cloud = token;
  start({.faults = {*parse_fault("token:lifetime=30")}});
  EXPECT_EQ(send("GET", group, "", {{"Authorization", "Bearer " + of_another_cloud}}).code(),
            "InvalidAuthenticationToken");
  pass(29s);
  EXPECT_EQ(get(group).status, 200);
  pass(1s);
  EXPECT_EQ(get(group).code(), "ExpiredAuthenticationToken");
}

TEST_F(CloudTest, NoOtherHostIsReachable) {
  EXPECT_EQ(cloud->send({.url = url + ".example/subscriptions"}, {}).error().code, core::codes::unreachable);
}

TEST_F(CloudTest, AnOperationTakesItsScaledTime) {
  start({.time_scale = 0.5});
  const Exchange started = send("PUT", cluster, cluster_body());
  EXPECT_GT(started.header("Azure-AsyncOperation").size(), 3000U);
  pass(151s);
  EXPECT_EQ(poll(started).at("/status"), "InProgress");
  pass(1s);
  EXPECT_EQ(get(cluster).at("/properties/provisioningState"), "Succeeded");
  EXPECT_EQ(poll(started).at("/status"), "Succeeded");
  EXPECT_EQ(get(started.header("Azure-AsyncOperation").substr(0, 2048)).status, 400);
}

TEST_F(CloudTest, AFailedOperationLeavesAFailedResourceThatCanBeSentAgain) {
  cloud->add_fault(*parse_fault("fail:match=MANAGEDCLUSTERS/shop,code=AllocationFailed"));
  EXPECT_EQ(make_network(), "");
  EXPECT_EQ(finish("PUT", cluster, cluster_body()), "AllocationFailed");
  EXPECT_EQ(get(cluster).at("/properties/provisioningState"), "Failed");
  EXPECT_EQ(finish("PUT", cluster, cluster_body()), "");
  EXPECT_TRUE(get(cluster).at("/properties/identityProfile/kubeletidentity/objectId").is_string());
}

TEST_F(CloudTest, ARefusalFaultHitsOnlyItsShareOfMatches) {
  cloud->add_fault(*parse_fault("refuse:method=get,match=shop,skip=1,count=2,status=429,code=Busy,retry-after=7"));
  EXPECT_EQ(get(group).status, 200);
  EXPECT_EQ(send("HEAD", group).status, 204);
  EXPECT_EQ(get(group).code(), "Busy");
  EXPECT_EQ(get(group).header("Retry-After"), "7");
  EXPECT_EQ(get(group).status, 200);
}

TEST(Faults, AMistakeNamesWhatIsWrong) {
  EXPECT_EQ(parse_fault("explode").error().message, "'explode' is not a kind of fault");
  EXPECT_EQ(parse_fault("fail:status=500").error().message, "'status=500' is not a setting of the fault 'fail'");
  EXPECT_EQ(parse_fault("refuse:status=200").error().message,
            "a fault's status must be a number from 400 to 599, not '200'");
}

TEST_F(CloudTest, AnEmptyBucketThrottlesUntilItRefills) {
  start({.time_scale = 1});
  for (int left = 249; left >= 0; --left) {
    ASSERT_EQ(get(group).header("x-ms-ratelimit-remaining-subscription-reads"), std::to_string(left));
  }
  const Exchange throttled = get(group);
  EXPECT_EQ(throttled.status, 429);
  EXPECT_EQ(throttled.header("Retry-After"), "1");
  pass(1s);
  EXPECT_EQ(get(group).status, 200);
}

TEST_F(CloudTest, NeitherTheLogNorTheStoreHoldsAPassword) {
  Json log = Json::array();
  start({.on_request = [&](const Json& entry) { log.push_back(entry); }});
  ASSERT_EQ(finish("PUT", cluster,
                   cluster_body(R"({"windowsProfile": {"adminUsername": "a", "adminPassword": "Correct-Horse-42"}})")),
            "");
  ASSERT_EQ(log.size(), 3U);  // The group, the cluster and a poll; not the login.
  EXPECT_EQ(log[1]["status"], 201);
  EXPECT_TRUE(log[1]["body"]["properties"]["windowsProfile"]["adminPassword"].is_string());
  EXPECT_FALSE(log.dump().contains("Correct-Horse"));
  for (const core::Document& resource : cloud->resources()) EXPECT_FALSE(resource->dump().contains("Correct-Horse"));
}

TEST_F(CloudTest, TheLogHoldsNoProtectedSettingOfAClusterExtension) {
  Json log = Json::array();
  start({.on_request = [&](const Json& entry) { log.push_back(entry); }});
  send("PUT", cluster + "/providers/Microsoft.KubernetesConfiguration/extensions/flux",
       R"({"properties": {"configurationProtectedSettings": {"sshPrivateKey": "Correct-Horse-42"}}})");
  EXPECT_TRUE(core::at(log.back(), "/body/properties/configurationProtectedSettings").is_object());
  EXPECT_FALSE(log.dump().contains("Correct-Horse"));
}

TEST_F(CloudTest, AnotherCloudGoesOnFromTheChangesWithTokensAndRunningOperations) {
  Json state = Json::object();
  start({.time_scale = 1, .on_change = [&](const Json& changes) { state.update(changes); }});
  const Exchange started = send("PUT", cluster, cluster_body());
  cloud.emplace(clock, Options{.state = state});
  EXPECT_EQ(poll(started).at("/status"), "InProgress");
  pass(6min);
  EXPECT_EQ(poll(started).at("/status"), "Succeeded");
}

TEST_F(CloudTest, ARefusedWriteChangesNothing) {
  int changes = 0;
  start({.on_change = [&](const Json&) { ++changes; }});
  changes = 0;
  EXPECT_EQ(finish("PUT", cluster, cluster_body("{}", R"({"mode": "User"})")), "MustDefineAtLeastOneSystemPool");
  EXPECT_EQ(changes, 0);
  EXPECT_EQ(cloud->resources().size(), 1U);
}

TEST_F(CloudTest, AFieldOfAnyWrongTypeIsRefusedOrIgnored) {
  ASSERT_EQ(send("PUT", cluster, cluster_body()).status, 201);
  pass(1min);
  const Json whole = get(cluster).body;
  const Json leaves = whole.flatten();
  for (const auto& [leaf, original] : leaves.items()) {
    for (const std::string& pointer : {leaf, leaf.substr(0, leaf.rfind('/'))}) {
      Json body = whole;
      core::put(body, pointer, original.is_string() ? Json::array({7}) : Json("text"));
      const int status = send("PUT", cluster, body.dump()).status;
      EXPECT_TRUE(status == 200 || status == 400) << pointer << ": " << status;
      pass(2s);
    }
  }
}

TEST_F(CloudTest, CallersOnManyThreadsEachGetTheirResource) {
  {
    std::vector<std::jthread> callers;
    callers.reserve(8);
    for (int i = 0; i < 8; ++i) {
      callers.emplace_back([this, i] { EXPECT_EQ(finish("PUT", cluster + std::to_string(i), cluster_body()), ""); });
    }
  }
  EXPECT_EQ(cloud->resources("Microsoft.ContainerService/managedClusters").size(), 8U);
}

}  // namespace
}  // namespace azkctl::local::azure
