#include "base/pki/digest.h"
#include "local/azure/cloud_test.h"

namespace azkctl::local::azure {
namespace {

using Groups = CloudTest;

TEST_F(Groups, AListOfResourcesEndsWithAnEmptyPage) {
  ASSERT_EQ(make_network(), "");
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  std::vector<std::size_t> sizes;
  for (std::string link = group + "/resources?$top=1"; !link.empty();) {
    const Exchange page = get(link);
    sizes.push_back(page.at("/value").size());
    link = core::text_at(page.body, "/nextLink");
  }
  EXPECT_EQ(sizes, (std::vector<std::size_t>{1, 1, 0}));
}

TEST_F(Groups, ListsAreFiltered) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  const auto found = [&](const std::string& filter) {
    return get(subscription_path() + "/resources?$filter=" + http::escape(filter));
  };
  EXPECT_EQ(found("tagName eq 'TEAM' and (resourceGroup eq 'shop' or name eq 'x')").at("/value").size(), 1U);
  EXPECT_EQ(found("tagName eq 'other'").at("/value").size(), 0U);
  EXPECT_EQ(found("colour eq 'red'").status, 400);
}

TEST_F(Groups, TagsAreMergedAndDeletedWithoutCase) {
  const std::string tags = group + "/providers/Microsoft.Resources/tags/default";
  send("PATCH", tags, R"({"operation": "Merge", "properties": {"tags": {"a": "1", "b": "2"}}})");
  send("PATCH", tags, R"({"operation": "Merge", "properties": {"tags": {"A": "3"}}})");
  send("PATCH", tags, R"({"operation": "Delete", "properties": {"tags": {"B": "2", "a": "other"}}})");
  EXPECT_EQ(get(group).at("/tags"), Json({{"A", "3"}}));
  EXPECT_EQ(send("PATCH", group, R"({"tags": {"a/b": "1"}})").code(), "InvalidTagNameCharacters");
}

TEST_F(Groups, DeletionTakesClustersWithTheirNodeGroups) {
  ASSERT_EQ(make_network(), "");
  ASSERT_EQ(finish("PUT", cluster, cluster_body("{}", R"({"vnetSubnetID": ")" + subnet + R"("})")), "");
  const Exchange started = send("DELETE", group);
  EXPECT_EQ(make_network(), "ResourceGroupBeingDeleted");
  EXPECT_EQ(poll(started).status, 200);
  EXPECT_TRUE(cloud->resources().empty());
}

TEST_F(Groups, DeletionFailsWhileAnotherGroupUsesSomethingInIt) {
  const std::string elsewhere = group_path("other");
  ASSERT_EQ(make_network(), "");
  send("PUT", elsewhere, R"({"location": "eastus"})");
  ASSERT_EQ(finish("PUT", elsewhere + cluster.substr(group.size()),
                   cluster_body("{}", R"({"vnetSubnetID": ")" + subnet + R"("})")),
            "");
  EXPECT_EQ(finish("DELETE", group), "ResourceGroupDeletionBlocked");
  EXPECT_EQ(get(subnet).status, 200);
}

class Roles : public CloudTest {
 protected:
  static inline const std::string assignments = "/providers/Microsoft.Authorization/roleAssignments";

  std::string make_principal() {
    return core::text_at(send("PUT", identity, R"({"location": "eastus"})").body, "/properties/principalId");
  }

  Exchange assign(const std::string& scope, const std::string& name, Json properties) {
    properties["roleDefinitionId"] =
        get(scope + "/providers/Microsoft.Authorization/roleDefinitions?$filter=roleName+eq+'Network Contributor'")
            .at("/value/0/id");
    return send("PUT", scope + assignments + "/" + pki::name_uuid(name), Json{{"properties", properties}}.dump());
  }

  std::string identity = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/me";
};

TEST_F(Roles, ANewPrincipalIsNotFoundUnlessItsTypeIsGiven) {
  const std::string principal = make_principal();
  EXPECT_EQ(assign(group, "a", {{"principalId", principal}}).code(), "PrincipalNotFound");
  EXPECT_EQ(assign(group, "a", {{"principalId", principal}, {"principalType", "ServicePrincipal"}}).status, 201);
  pass(std::chrono::minutes(1));
  EXPECT_EQ(assign(identity, "b", {{"principalId", principal}}).status, 201);
}

TEST_F(Roles, AnAssignmentIsUniqueAndKeepsItsPrincipal) {
  EXPECT_EQ(assign(group, "a", {{"principalId", principal_id}, {"description", "ours"}}).at("/properties/description"),
            "ours");
  EXPECT_EQ(assign(group, "a", {{"principalId", principal_id}}).status, 200);
  EXPECT_EQ(assign(group, "b", {{"principalId", principal_id}}).code(), "RoleAssignmentExists");
  EXPECT_EQ(assign(group, "a", {{"principalId", make_principal()}, {"principalType", "ServicePrincipal"}}).code(),
            "RoleAssignmentUpdateNotPermitted");
}

TEST_F(Roles, AssignmentsOutliveTheirPrincipalButNotTheirScope) {
  ASSERT_EQ(make_network(), "");
  const std::string principal = make_principal();
  for (const std::string& scope : {group, network}) {
    ASSERT_EQ(assign(scope, scope, {{"principalId", principal}, {"principalType", "ServicePrincipal"}}).status, 201);
  }
  send("DELETE", identity);
  const std::string of_principal = subscription_path() + assignments + "?$filter=principalId+eq+'" + principal + "'";
  EXPECT_EQ(get(of_principal).at("/value").size(), 2U);
  EXPECT_EQ(get(group + assignments + "?$filter=atScope()").at("/value").size(), 1U);
  ASSERT_EQ(finish("DELETE", network), "");
  EXPECT_EQ(get(of_principal).at("/value").size(), 1U);
}

}  // namespace
}  // namespace azkctl::local::azure
