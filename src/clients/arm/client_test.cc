// What ARM's contract says but no recording shows. replay_test.cc has the real traffic.

#include "clients/arm/client_test.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "clients/arm/failure.h"

namespace azkctl::arm {
namespace {

using namespace std::chrono_literals;

const std::string arm_host = "https://management.azure.com";
const Call a_write{"PUT", "/thing?api-version=1", Json::object()};
const http::Response a_thing{200, {}, R"({"properties": {"provisioningState": "Succeeded"}})"};

// Gives these answers in turn, and the last one from then on.
TestClient::Server in_turn(std::vector<Result<http::Response>> answers) {
  return [answers = std::move(answers), next = std::size_t{0}](const http::Request&) mutable {
    return answers[std::min(next++, answers.size() - 1)];
  };
}

http::Response refusal(int status, const std::string& code, const std::string& message = "No.") {
  return {status, {}, Json{{"code", code}, {"message", message}}.dump()};
}

TEST(Client, SendsATokenToNoOtherOriginWhateverALinkSays) {
  for (const std::string link :
       {"https://other.invalid/x", "http://management.azure.com/x", "https://management.azure.com:8443/x",
        "https://management.azure.com.other.invalid/x", "https://management.azure.com@other.invalid/x"}) {
    TestClient paged(in_turn({http::Response{200, {}, Json{{"nextLink", link}}.dump()}}));
    TestClient by_status(in_turn({http::Response{201, {{"Azure-AsyncOperation", link}}}}));
    TestClient by_location(in_turn({http::Response{202, {{"Location", link}}}}));

    EXPECT_FALSE(paged.client.list("/things"));
    EXPECT_FALSE(by_status.client.run(a_write));
    EXPECT_FALSE(by_location.client.run(a_write));
    EXPECT_EQ(paged.requests.size() + by_status.requests.size() + by_location.requests.size(), 3) << link;
  }
}

TEST(Client, WaitsAsLongAsRetryAfterSaysAndUsesALongPollUrlVerbatim) {
  const std::string poll = arm_host + "/operations/1?c=" + std::string(4096, 'A') + "%2B+/..";
  TestClient test(in_turn({http::Response{429, {{"Retry-After", "17"}}},
                           http::Response{200, {{"azure-asyncoperation", poll}, {"retry-after", "10"}}},
                           http::Response{200, {{"Retry-After", "3"}}, R"({"status": "ReconcilingDNS"})"},
                           http::Response{200, {}, R"({"status": "succeeded"})"}, a_thing}));

  ASSERT_TRUE(test.client.run(a_write));
  EXPECT_EQ(test.times, (std::vector<core::Duration>{0s, 17s, 27s, 30s, 30s}));
  EXPECT_EQ(test.requests[2].url, poll);
}

TEST(Client, RetriesAFailedPollAndNotTheWrite) {
  TestClient test(in_turn({http::Response{201, {{"Azure-AsyncOperation", arm_host + "/operations/1"}}},
                           http::Response{503, {}, "<html>"}, fail("reset", {}, core::codes::unreachable),
                           http::Response{200, {}, R"({"status": "Succeeded"})"}, a_thing}));

  ASSERT_TRUE(test.client.run(a_write));
  EXPECT_EQ(std::ranges::count(test.requests, "PUT", &http::Request::method), 1);
}

TEST(Client, WatchesTheResourceWhenItMayNotPollOrIsGivenNoLink) {
  const http::Response updating{200, {}, R"({"properties": {"provisioningState": "Updating"}})"};
  TestClient forbidden(in_turn({http::Response{201, {{"Azure-AsyncOperation", arm_host + "/operations/1"}}},
                                refusal(403, "AuthorizationFailed"), updating, a_thing}));
  TestClient linkless(
      in_turn({updating, updating, http::Response{200, {}, R"({"properties": {"provisioningState": "Failed"}})"}}));

  EXPECT_TRUE(forbidden.client.run(a_write));
  EXPECT_EQ(forbidden.requests.size(), 4);
  EXPECT_EQ(linkless.client.run(a_write).error().message, "PUT /thing: the resource is Failed after the operation");
}

TEST(Client, TellsABusyClusterFromAnExceededQuota) {
  TestClient busy(in_turn(
      {refusal(409, "OperationNotAllowed", "Operation is not allowed because there's an in progress create operation"),
       a_thing}));
  TestClient quota(in_turn(
      {refusal(409, "OperationNotAllowed", "It results in exceeding approved Total Regional Cores quota"), a_thing}));
  TestClient stale(in_turn({refusal(409, "EtagMismatch"), a_thing}));

  EXPECT_TRUE(busy.client.run(a_write));
  EXPECT_EQ(quota.client.run(a_write).error().code, "OperationNotAllowed");
  EXPECT_EQ(stale.client.run(a_write).error().code, changed_meanwhile);
}

TEST(Client, SendsAWriteAgainWhoseOperationLostToALock) {
  const http::Response accepted{201, {{"Azure-AsyncOperation", arm_host + "/operations/1"}}};
  TestClient test(in_turn(
      {accepted, http::Response{200, {}, R"({"status": "Failed", "error": {"code": "RetryableError"}})"}, a_thing}));

  EXPECT_TRUE(test.client.run(a_write));
  EXPECT_EQ(test.requests.back().method, "PUT");
}

TEST(Client, RenewsARefusedTokenAndGivesUpOnOneThatIsNeverAccepted) {
  TestClient once(in_turn({refusal(401, "ExpiredAuthenticationToken"), a_thing}));
  TestClient always(in_turn({refusal(401, "InvalidAuthenticationTokenTenant")}));

  EXPECT_TRUE(once.client.get("/thing"));
  EXPECT_EQ(once.requests[1].headers["Authorization"], "Bearer token-2");
  EXPECT_EQ(always.client.get("/thing").error().code, "InvalidAuthenticationTokenTenant");
}

TEST(Client, OutlastsASignInThatFailsOnceButTriesAWrongLoginOnlyOnce) {
  for (const int failing : {1, 2}) {
    TestClient test(in_turn({a_thing}));
    int sign_ins = 0;
    const auto sign_in = [&]() -> Result<Token> {
      if (++sign_ins == failing) return fail("az failed");
      return Token{core::Secret("token"), std::chrono::hours(1)};
    };
    Channel channel(public_cloud("AzureCloud").value(), test, sign_in, test.clock, {});
    Client client(channel);
    EXPECT_EQ(client.get("/thing").has_value(), failing == 2);
    ASSERT_TRUE(test.clock.sleep_for(std::chrono::hours(2), {}));
    EXPECT_EQ(client.get("/thing").has_value(), failing == 2);
    EXPECT_EQ(sign_ins, failing == 2 ? 3 : 1);
  }
}

TEST(Client, TransientErrorsAddUpOnlyInARow) {
  int sent = 0;
  TestClient busy([&](const http::Request& /*request*/) {
    return ++sent == 40 ? a_thing : sent % 2 == 0 ? http::Response{503} : refusal(409, "AnotherOperationInProgress");
  });
  TestClient broken(in_turn({http::Response{503}}));

  EXPECT_TRUE(busy.client.run(a_write));
  EXPECT_FALSE(broken.client.run(a_write));
  EXPECT_EQ(broken.requests.size(), 10);
}

TEST(Client, EveryWaitEnds) {
  TestClient offline(in_turn({fail("no route", {}, core::codes::unreachable)}));
  TestClient throttled(in_turn({http::Response{429}}));
  TestClient endless(
      in_turn({http::Response{202, {{"Location", arm_host + "/operations/1"}, {"Retry-After", "600"}}}}));
  TestClient circular(in_turn({http::Response{200, {}, Json{{"nextLink", arm_host + "/things?page=2"}}.dump()}}));

  EXPECT_FALSE(offline.client.get("/thing"));
  EXPECT_LT(offline.times.back(), 3s);
  EXPECT_TRUE(throttled.client.get("/thing").error().message.contains("HTTP 429"));
  EXPECT_TRUE(endless.client.run(a_write).error().message.contains("still running"));
  EXPECT_TRUE(circular.client.list("/things").error().message.contains("circle"));
}

TEST(Client, AWriteOutwaitsTheReplicationOfItsNewGroup) {
  const http::Response unknown = refusal(404, "ResourceGroupNotFound");
  TestClient lagging(in_turn({unknown, unknown, a_thing}));
  TestClient absent(in_turn({unknown}));

  EXPECT_TRUE(lagging.client.run(a_write));
  EXPECT_EQ(absent.client.run(a_write).error().code, "ResourceGroupNotFound");
  EXPECT_EQ(absent.times.back(), 45s);
}

TEST(Client, AChallengeForASecondFactorBecomesTheCommandThatMeetsIt) {
  const auto help_for = [](const std::string& claims) {
    http::Response challenge = refusal(401, "RequestDisallowedByAzure");
    challenge.headers["www-authenticate"] = R"(Bearer realm="", error="insufficient_claims", claims=")" + claims + '"';
    return TestClient(in_turn({challenge})).client.run(a_write).error().help;
  };
  EXPECT_TRUE(help_for("eyJhIjoxfQ==").ends_with("`az login --claims-challenge eyJhIjoxfQ==`"));
  EXPECT_EQ(help_for("$(reboot)"), "");
}

TEST(Api, NoVersionBelowTheRunningOneIsSentBack) {
  const ResourceId cluster("/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c");
  for (const auto& [asked, sent] :
       {std::pair{"1.33", "1.34.5"}, {"1.34.2", "1.34.5"}, {"1.34", "1.34"}, {"1.35", "1.35"}}) {
    const Json plane{{"properties", {{"kubernetesVersion", asked}, {"currentKubernetesVersion", "1.34.5"}}}};
    const Json pool{{"properties", {{"orchestratorVersion", asked}, {"currentOrchestratorVersion", "1.34.5"}}}};
    EXPECT_EQ(writable(cluster, plane)["properties"]["kubernetesVersion"], sent);
    EXPECT_EQ(writable(cluster.child("agentPools", "p"), pool)["properties"]["orchestratorVersion"], sent);
  }
}

TEST(Client, AMissingSubscriptionOrAProxysPageIsNotAnAbsentResource) {
  EXPECT_EQ(TestClient(in_turn({refusal(404, "SubscriptionNotFound")})).client.get("/thing").error().code,
            "SubscriptionNotFound");
  EXPECT_FALSE(TestClient(in_turn({http::Response{200, {}, "<html>Please sign in to the hotel's network"}}))
                   .client.get("/thing"));
}

}  // namespace
}  // namespace azkctl::arm
