#include "base/pki/digest.h"
#include "base/pki/web_token.h"
#include "local/azure/cloud_test.h"
#include "local/azure/identity/directory.h"

namespace azkctl::local::azure {
namespace {

class Access : public CloudTest {
 protected:
  static inline const std::string identity = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/me";
  static constexpr auto contributor_role = "b24988ac-6180-42a0-ab88-20f7382dd24c";

  Exchange ask_for_token(std::string_view client, const std::string& credential, const std::string& audience = url) {
    return exchange({.method = "POST",
                     .url = url + "/" + tenant_id + "/oauth2/v2.0/token",
                     .body = "grant_type=client_credentials&scope=" + http::escape(audience + "/.default") +
                             "&client_id=" + std::string(client) + "&" + credential});
  }

  void become(std::string_view name, const std::string& audience = url) {
    const Exchange reply = ask_for_token(find_application(&Application::name, name)->client,
                                         std::string("client_secret=") + client_secret, audience);
    token = core::text_at(reply.body, "/access_token");
  }

  Exchange give(const std::string& scope, std::string_view principal, const std::string& role) {
    const Json properties = {{"principalId", principal},
                             {"principalType", "ServicePrincipal"},
                             {"roleDefinitionId", "/providers/Microsoft.Authorization/roleDefinitions/" + role}};
    return send("PUT", scope + "/providers/Microsoft.Authorization/roleAssignments/" + pki::random_uuid(),
                Json{{"properties", properties}}.dump());
  }

  Exchange trust(const std::string& name, const std::string& subject) {
    const Json properties = {
        {"issuer", "https://issuer.invalid/"}, {"subject", subject}, {"audiences", {"api://AzureADTokenExchange"}}};
    return send("PUT", identity + "/federatedIdentityCredentials/" + name, Json{{"properties", properties}}.dump());
  }
};

TEST_F(Access, AReaderReadsAndGetsNoCredentials) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  become("reader");
  EXPECT_EQ(get(cluster).status, 200);
  for (const auto& [method, path] :
       {std::pair{"PUT", cluster}, {"DELETE", group}, {"POST", cluster + "/listClusterUserCredential"}}) {
    const Exchange refused = send(method, path, "{}");
    EXPECT_EQ(refused.status, 403) << method;
    EXPECT_EQ(refused.code(), "AuthorizationFailed");
  }
}

TEST_F(Access, AContributorDoesAllButAssignRoles) {
  become("contributor");
  EXPECT_EQ(finish("PUT", cluster, cluster_body()), "");
  EXPECT_EQ(give(group, principal_id, contributor_role).code(), "AuthorizationFailed");
  EXPECT_TRUE(
      std::ranges::contains(get(group + "/providers/Microsoft.Authorization/permissions").at("/value/0/notActions"),
                            Json("Microsoft.Authorization/*/Write")));
}

TEST_F(Access, ARoleEndsAtItsScopeAndASubnetElsewhereTakesOneOfItsOwn) {
  ASSERT_EQ(make_network(), "");
  const std::string own = group_path("own");
  send("PUT", own, R"({"location": "eastus"})");
  ASSERT_EQ(give(own, find_application(&Application::name, "guest")->principal, contributor_role).status, 201);
  become("guest");
  EXPECT_EQ(get(network).code(), "AuthorizationFailed");
  EXPECT_EQ(get(subscription_path() + "/resourcegroups").at("/value").size(), 1U);
  const std::string inside = own + "/providers/Microsoft.ContainerService/managedClusters/shop";
  EXPECT_EQ(finish("PUT", inside, cluster_body("{}", Json{{"vnetSubnetID", subnet}}.dump())),
            "LinkedAuthorizationFailed");
  EXPECT_EQ(finish("PUT", inside, cluster_body()), "");
}

TEST_F(Access, ATokenForKubernetesListsGroupsAndIsNoneForResourceManager) {
  become("contributor", aks_server_id);
  EXPECT_EQ(pki::token_claims(token)["groups"], Json::array({admin_group_id}));
  EXPECT_EQ(get(group).status, 401);
}

TEST_F(Access, AnIdentitysCredentialsDifferAndAreWrittenOneAtATime) {
  start({.time_scale = 1});
  send("PUT", identity, R"({"location": "eastus"})");
  EXPECT_EQ(trust("one", "a").status, 201);
  EXPECT_EQ(trust("two", "b").code(), "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity");
  pass(std::chrono::seconds(1));
  EXPECT_EQ(trust("two", "a").code(), "Conflict");
  for (int i = 2; i <= 21; ++i, pass(std::chrono::seconds(1)))
    EXPECT_EQ(trust("more-" + std::to_string(i), std::to_string(i)).status, i <= 20 ? 201 : 400);
}

TEST_F(Access, AManagedIdentitySignsInOnlyAsASubjectThatItTrusts) {
  const std::string client = send("PUT", identity, R"({"location": "eastus"})").at("/properties/clientId");
  trust("one", "web");
  const auto as = [&](const char* subject) {
    const Json claims = {{"iss", "https://issuer.invalid/"},
                         {"sub", subject},
                         {"aud", {"api://AzureADTokenExchange"}},
                         {"exp", 1LL << 40}};
    return ask_for_token(
        client, "client_assertion_type=urn:ietf:params:oauth:client-assertion-type:jwt-bearer&client_assertion=e30." +
                    pki::base64_url(claims.dump()) + ".x");
  };
  EXPECT_EQ(as("web").status, 200);
  EXPECT_EQ(as("other").at("/error_codes/0"), 70021);
  EXPECT_EQ(ask_for_token(client, std::string("client_secret=") + client_secret).status, 401);
}

TEST_F(Access, EntraAndTheIssuerStayOnAndWithoutLocalAccountsThereIsNoCertificate) {
  EXPECT_EQ(finish("PUT", cluster, cluster_body(R"({"disableLocalAccounts": true})")), "BadRequest");
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"disableLocalAccounts": true, "aadProfile": {"managed": true},
                                                    "oidcIssuerProfile": {"enabled": true}})")),
            "");
  EXPECT_EQ(send("POST", cluster + "/listClusterAdminCredential").code(), "BadRequest");
  const std::string kubeconfig = *pki::from_base64(
      core::text_at(send("POST", cluster + "/listClusterUserCredential").body, "/kubeconfigs/0/value"));
  EXPECT_TRUE(kubeconfig.contains("kubelogin") && !kubeconfig.contains("client-key-data"));
  EXPECT_EQ(finish("PUT", cluster, cluster_body(R"({"aadProfile": {"managed": false}})")), "BadRequest");
  EXPECT_EQ(finish("PUT", cluster, cluster_body(R"({"oidcIssuerProfile": {"enabled": false}})")),
            "OIDCIssuerFeatureCannotBeDisabled");
}

TEST_F(Access, AKubeletIdentityNeedsAClusterIdentityThatMayAssignIt) {
  const Json kubelet = send("PUT", identity, R"({"location": "eastus"})").at("/properties");
  const std::string principal = send("PUT", identity + "2", R"({"location": "eastus"})").at("/properties/principalId");
  Json body = Json::parse(cluster_body());
  body["properties"]["identityProfile"]["kubeletidentity"] = {
      {"resourceId", identity}, {"clientId", kubelet["clientId"]}, {"objectId", kubelet["principalId"]}};
  EXPECT_EQ(finish("PUT", cluster, body.dump()), "CustomKubeletIdentityOnlySupportedOnUserAssignedMSICluster");
  body["identity"] = {{"type", "UserAssigned"}, {"userAssignedIdentities", {{identity + "2", Json::object()}}}};
  EXPECT_EQ(finish("PUT", cluster, body.dump()), "CustomKubeletIdentityMissingPermissionError");
  give(identity, principal, "f1a07417-d97a-45cb-824c-7a7467783830");
  EXPECT_EQ(finish("PUT", cluster, body.dump()), "");
}

}  // namespace
}  // namespace azkctl::local::azure
