// Identities, Entra sign-in, and logins that have fewer rights than an owner.

#include "base/pki/web_token.h"
#include "engine/ownership.h"
#include "tests/simulation/identity_files.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string shop_identities = shop_group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/shop-";

// Each as "ROLE'S-FIRST-DIGITS on NAME", sorted.
Lines roles_held_by(World& world, const Json& principal) {
  Lines lines;
  for (const core::Document& each : world.all(types::role_assignment)) {
    if (core::at(*each, "/properties/principalId") != principal) continue;
    lines.push_back(fmt::format("{:.8} on {}", ResourceId(core::text_at(*each, "/properties/roleDefinitionId")).name(),
                                ResourceId(core::text_at(*each, "/properties/scope")).name()));
  }
  std::ranges::sort(lines);
  return lines;
}

Json principal_at(World& world, const std::string& identity) { return world.get(identity, "/properties/principalId"); }

// As an administrator would, with the commands that a plan shows.
void grant_as_told(World& world, const Attempt& planned) {
  int number = static_cast<int>(world.all(types::role_assignment).size());
  for (const std::string& warning : planned.plan.warnings.texts()) {
    if (!warning.contains("az role assignment create")) continue;
    const std::vector<std::string_view> words = core::split(warning, ' ');
    const auto after = [&](std::string_view flag) { return std::string(*(std::ranges::find(words, flag) + 1)); };
    const std::string scope(core::split(warning, '\'').rbegin()[1]);
    world.put(fmt::format("{}/providers/{}/00000000-0000-4000-8000-{:012}", scope.substr(whole_id("").size()),
                          types::role_assignment, ++number),
              fmt::format("{{properties: {{principalId: {}, principalType: {}, roleDefinitionId: /providers/{}/{}}}}}",
                          after("--assignee-object-id"), after("--assignee-principal-type"), types::role_definition,
                          after("--role")));
  }
}

TEST_F(Simulation, EveryIdentityKeyReachesAzureAndTheClustersRolesComeFirst) {
  lay_platform(*this);
  converge(file_with_identities());

  const Json kubelet = principal_at(*this, shop_identities + "kubelet");
  EXPECT_EQ(get(shop_cluster, "/properties/identityProfile/kubeletidentity/objectId"), kubelet);
  EXPECT_EQ(roles_held_by(*this, kubelet), Lines{"7f951dda on corp"});
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, shop_identities + "identity")), Lines{"f1a07417 on shop-kubelet"});
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, shop_identities + "web")), Lines{"acdd72a7 on shop"});
  EXPECT_EQ(roles_held_by(*this, local::azure::admin_group_id), Lines{"7f6c6a51 on shop"});
  for (const char* scope : {"shop-kubelet/providers", "corp/providers"})
    EXPECT_LT(first_write_to(*this, scope), first_write_to(*this, "/managedClusters/shop?"));
  EXPECT_EQ(get(shop_cluster, "/properties/disableLocalAccounts"), true);

  std::set<std::string> subjects;
  for (const core::Document& credential : all(types::federated_credential)) {
    subjects.insert(core::text_at(*credential, "/properties/subject"));
    EXPECT_EQ(core::at(*credential, "/properties/issuer"),
              get(shop_cluster, "/properties/oidcIssuerProfile/issuerURL"));
  }
  EXPECT_EQ(subjects, (std::set<std::string>{"system:serviceaccount:default:jobs", "system:serviceaccount:default:mail",
                                             "system:serviceaccount:shop:web"}));
}

TEST_F(Simulation, CredentialsOfOneIdentityAreWrittenInTurnAndOthersAreLeftAlone) {
  lay_platform(*this);
  const std::string theirs = platform_identity + "/federatedIdentityCredentials/github";
  put(theirs, "{properties: {issuer: 'https://ci.invalid', subject: main, audiences: ['api://AzureADTokenExchange']}}");
  const Lines before = ids();
  const Attempt applied = converge(file_with_identities());
  for (const char* label : {"federated credential for default/mail", "federated credential for default/jobs"})
    EXPECT_EQ(applied.step(label).resource.exclusion, whole_id(platform_identity));

  EXPECT_EQ(destroy(file_with_identities()).error(), "");
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, AClusterMovesToAnotherIdentityWhichGetsItsRolesFirst) {
  lay_platform(*this);
  converge(shop("network: {vnet: {}}"));
  const Json system_assigned = get(shop_cluster, "/identity/principalId");
  converge(shop("network: {vnet: {}}, identity: {cluster: Create}"));
  EXPECT_LT(first_write_to(*this, "/roleAssignments/"), first_write_to(*this, "/managedClusters/shop?"));
  EXPECT_FALSE(std::ranges::contains(roles_held_by(*this, system_assigned), "4d97b98b on nodes"));
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, shop_identities + "identity")), Lines{"4d97b98b on nodes"});

  const std::string moved = shop("network: {vnet: {}}, identity: {cluster: " + whole_id(platform_identity) + "}");
  EXPECT_TRUE(
      core::join(converge(moved, true).plan.warnings.texts(), "").contains("may use the old identity for some hours"));
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, platform_identity)), Lines{"4d97b98b on nodes"});
  EXPECT_TRUE(get(shop_identities + "identity").is_null());
  EXPECT_EQ(destroy(moved).error(), "");
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, platform_identity)), Lines());
}

TEST_F(Simulation, ARoleStaysWhileAnotherClusterUsesTheSameIdentity) {
  lay_platform(*this);
  const std::string role = fmt::format("role: AcrPull, scope: {}", whole_id(platform_registry));
  const std::string identity = whole_id(platform_identity);
  const auto held = [&] { return roles_held_by(*this, principal_at(*this, platform_identity)).size(); };
  for (const std::string& keys :
       {fmt::format("identity: {{cluster: {}}}, roleAssignments: [{{identity: Cluster, {}}}]", identity, role),
        fmt::format("workloadIdentities: [{{name: web, namespace: shop, identity: {}, roles: [{{{}}}]}}]", identity,
                    role)}) {
    const std::string first = shop(keys);
    const std::string second = renamed_to_other(first);
    converge(first);
    converge(second);

    EXPECT_TRUE(destroy(first).says("uses the same identity")) << keys;
    EXPECT_EQ(held(), 1);
    EXPECT_EQ(plan(second).changes(), Lines());

    EXPECT_EQ(destroy(second).error(), "");
    EXPECT_EQ(destroy(first).error(), "");
    EXPECT_EQ(held(), 0);
  }
}

const std::string with_own_identities = shop("identity: {cluster: Create, kubelet: Create}");

std::string borrowing_them() {
  return fmt::format(
      "{{metadata: {{name: other}}, spec: {{location: eastus2, nodePools: [{{name: system, vmSize: "
      "Standard_D4ds_v5}}], "
      "identity: {{cluster: {0}identity, kubelet: {0}kubelet}}}}}}",
      whole_id(shop_identities));
}

TEST_F(Simulation, AnIdentityStaysWithItsRolesWhileAnotherClusterSignsInWithIt) {
  converge(with_own_identities);
  converge(borrowing_them());

  const Attempt destroyed = destroy(with_own_identities);
  EXPECT_EQ(destroyed.error(), "");
  EXPECT_TRUE(
      destroyed.says("identity shop-kubelet stays without --delete-data: it holds the sign-in of the cluster other"));
  EXPECT_TRUE(get(shop_cluster).is_null());
  EXPECT_EQ(plan(borrowing_them()).changes(), Lines());

  EXPECT_EQ(destroy(borrowing_them()).error(), "");
  EXPECT_EQ(destroy(with_own_identities).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, AnIdentityGoesWithAllTheClustersThatSignInWithIt) {
  converge(with_own_identities);
  converge(borrowing_them());
  EXPECT_EQ(destroy(with_own_identities + "---\n" + borrowing_them()).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, AnIdentityIsNotPrunedOnceAnotherClusterHasTakenItDuringThePrompt) {
  lay_platform(*this);
  converge(shop("identity: {cluster: Create}"));
  at_the_prompt = [&] {
    put(shop_cluster + "2",
        fmt::format(
            "{{location: eastus2, identity: {{type: UserAssigned, userAssignedIdentities: {{{}identity: {{}}}}}}, "
            "properties: {{dnsPrefix: theirs, agentPoolProfiles: [{{name: system, mode: System, count: 1, "
            "vmSize: Standard_D4ds_v5}}]}}}}",
            whole_id(shop_identities)));
  };
  const std::string moved = shop(fmt::format("identity: {{cluster: {}}}", whole_id(platform_identity)));
  EXPECT_TRUE(apply(moved, true).error().contains("would delete the sign-in of the cluster shop2"));
  EXPECT_EQ(apply(moved, true).error(), "");
  EXPECT_FALSE(get(shop_identities + "identity").is_null());
}

TEST_F(Simulation, ARoleThatMovesToAnotherClusterOfTheFileStaysEvenWithDeleteData) {
  lay_platform(*this);
  const std::string identity = fmt::format("identity: {{cluster: {}}}", whole_id(platform_identity));
  const std::string with_role = shop(fmt::format(
      "{}, roleAssignments: [{{identity: Cluster, role: AcrPull, scope: {}}}]", identity, whole_id(platform_registry)));
  converge(with_role);
  options.delete_data = true;
  converge(shop(identity) + "---\n" + renamed_to_other(with_role));
  EXPECT_EQ(roles_held_by(*this, principal_at(*this, platform_identity)).size(), 1);
}

TEST_F(Simulation, TheRolesOfANamesakeInAnotherSubscriptionAreLeftAlone) {
  lay_platform(*this);
  const std::string theirs =
      fmt::format("{}/providers/{}/00000000-0000-5000-8000-000000000001", platform_registry, types::role_assignment);
  Json body = json_of(fmt::format(
      "{{properties: {{principalId: {}, roleDefinitionId: /providers/{}/7f951dda-4ed3-4680-a7ca-43fe172d538d}}}}",
      local::azure::applications.back().principal, types::role_definition));
  engine::mark_as_owned(body,
                        {.id = ResourceId(whole_id(theirs)), .owner = "shop/shop", .mark = engine::Mark::Description});
  put(theirs, body.dump());
  const Lines before = ids();

  const std::string file = shop("registries: [" + whole_id(platform_registry) + "]");
  converge(file, true);
  EXPECT_FALSE(get(theirs).is_null());
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, DeletingTheLinesKeepsTheIdentitiesAndTheirRolesEvenWithPruning) {
  converge(shop("network: {vnet: {}}, identity: {cluster: Create, kubelet: Create}"));
  EXPECT_EQ(plan(shop("network: {vnet: {}}"), true).changes(), Lines());

  lay_platform(*this);
  EXPECT_TRUE(
      plan(shop("network: {vnet: {}}, identity: {cluster: Create, kubelet: " + whole_id(platform_identity) + "}"))
          .error()
          .contains("spec.identity.kubelet cannot change"));
}

TEST_F(Simulation, AnAdoptedClusterGetsAWorkloadsIdentity) {
  converge(shop());
  edit(shop_cluster, "{tags: {azkctl-adopted: v1}}");
  converge(shop("workloadIdentities: [{name: web}]"));
  EXPECT_EQ(all(types::federated_credential).size(), 1);
}

TEST_F(Simulation, AnAdoptedClustersNewIdentityGetsItsRoles) {
  lay_platform(*this);
  converge(shop("network: {vnet: {}}"));
  edit(shop_cluster, "{tags: {azkctl-adopted: v1}}");
  for (const std::string& identity : {platform_identity, shop_identities + "identity"}) {
    converge(shop(fmt::format("network: {{vnet: {{}}}}, identity: {{cluster: {}}}",
                              identity == platform_identity ? whole_id(identity) : "Create")));
    EXPECT_EQ(roles_held_by(*this, principal_at(*this, identity)), Lines{"4d97b98b on nodes"}) << identity;
  }
}

TEST_F(Simulation, AnIdentityThatIsSaidToExistMust) {
  EXPECT_EQ(apply(shop("identity: {cluster: " + whole_id(platform_identity) + "}")).error(),
            "the file lists this resource as existing, but it is not found in Azure");
  EXPECT_TRUE(writes.empty());
}

TEST_F(Simulation, EntraIsTurnedOnInPlaceAndItsLinesAreUndoneButNotItself) {
  const auto with_entra = [](const std::string& keys) { return shop("controlPlane: {aks: {entra: {" + keys + "}}}"); };
  converge(shop());
  converge(with_entra(
      fmt::format("adminGroups: [{}], azureRbac: true, disableLocalAccounts: true", local::azure::admin_group_id)));
  converge(with_entra("disableLocalAccounts: false"));
  EXPECT_EQ(get(shop_cluster, "/properties/aadProfile/adminGroupObjectIDs"), Json::array());
  EXPECT_EQ(get(shop_cluster, "/properties/aadProfile/enableAzureRBAC"), false);
  EXPECT_EQ(get(shop_cluster, "/properties/disableLocalAccounts"), false);
  EXPECT_TRUE(plan(shop()).error().contains("AKS cannot stop using Microsoft Entra ID"));
}

TEST_F(Simulation, ADroppedWorkloadLosesItsAccessAtOnceAndItsIdentityWithPruning) {
  converge(shop("workloadIdentities: [{name: web, roles: [{role: Reader, scope: ResourceGroup}]}]"));
  const Json web = principal_at(*this, shop_identities + "web");
  converge(shop());
  EXPECT_TRUE(all(types::federated_credential).empty());
  EXPECT_EQ(roles_held_by(*this, web), Lines());
  EXPECT_EQ(principal_at(*this, shop_identities + "web"), web);
  converge(shop(), true);
  EXPECT_TRUE(get(shop_identities + "web").is_null());
}

TEST_F(Simulation, ACredentialFollowsTheIssuerOfAClusterThatIsMadeAnew) {
  const std::string file = shop("workloadIdentities: [{name: web}]");
  converge(file);
  remove(shop_cluster);
  converge(file);
  EXPECT_EQ(core::at(*all(types::federated_credential).at(0), "/properties/issuer"),
            get(shop_cluster, "/properties/oidcIssuerProfile/issuerURL"));
}

TEST(Identities, AReadersPlanSeesAzureAndSaysThatKubernetesIsUnknown) {
  World world(Reach::Kubernetes);
  const std::string spec = "network: {vnet: {}}, workloadIdentities: [{name: web}]";
  ASSERT_EQ(world.apply(shop(spec)).error(), "");
  EXPECT_EQ(world.kubernetes.objects.at(
                "/api/v1/namespaces/default/serviceaccounts/web")["metadata"]["annotations"]
                                                                 ["azure.workload.identity/client-id"],
            world.get(shop_identities + "web", "/properties/clientId"));

  world.login = "reader";
  const std::string edited = shop(spec, "{name: system, vmSize: Standard_D4ds_v5, count: 1}");
  const Attempt planned = world.plan(edited, true);
  EXPECT_EQ(planned.error(), "");
  EXPECT_EQ(planned.changes(), Lines({"update pool system", "unknown ServiceAccount default/web"}));
  EXPECT_TRUE(world.apply(edited).error().contains("AuthorizationFailed"));
  EXPECT_EQ(world.get(shop_pool("system"), "/properties/count"), 2);
}

TEST(Identities, AReaderWithoutCredentialsPlansAClusterOutsideAksToo) {
  const std::string keys = "count: 1, vmSize: Standard_D4ds_v5";
  for (const std::string& file : {kubeadm_file(keys), tenant_file(keys)}) {
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(file).error(), "");
    world.kill();  // The administrator's certificate goes with it.
    world.login = "reader";
    const Attempt planned = world.plan(file);
    EXPECT_EQ(planned.error(), "");
    EXPECT_FALSE(planned.changes().empty());
    for (const std::string& change : planned.changes()) EXPECT_TRUE(change.starts_with("unknown ")) << change;
  }
}

TEST_F(Simulation, AContributorOfOneGroupBuildsThere) {
  put(shop_group, "{location: eastus2}");
  put(fmt::format("{}/providers/{}/00000000-0000-4000-8000-000000000001", shop_group, types::role_assignment),
      fmt::format(
          "{{properties: {{principalId: {}, roleDefinitionId: /providers/{}/b24988ac-6180-42a0-ab88-20f7382dd24c}}}}",
          local::azure::applications.back().principal, types::role_definition));
  login = "guest";
  const std::string file = shop("manageRoles: false, identity: {cluster: Create}, workloadIdentities: [{name: web}]");
  converge(file);
  EXPECT_EQ(all(types::federated_credential).size(), 1);
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_TRUE(all(types::identity).empty());
}

TEST(Identities, KubernetesIsAskedWithAFreshTokenAndANewRoleIsWaitedFor) {
  World world(Reach::Kubernetes);
  std::optional<core::Time> first_asked;
  std::set<std::string> tokens;
  world.kubernetes_wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    const std::string token = http::header(request.headers, "Authorization");
    const Json claims = pki::token_claims(token);
    EXPECT_EQ(core::text_at(claims, "/aud"), arm::aks_audience);
    EXPECT_GT(core::Time(std::chrono::seconds(core::integer_at(claims, "/exp"))), world.clock.now());
    tokens.insert(token);
    if (!first_asked) first_asked = world.clock.now();
    if (request.url.ends_with("/version") || world.clock.now() > *first_asked + std::chrono::minutes(4))
      return deliver();
    return http::Response{
        403, {}, R"({"reason": "Forbidden", "message": "User \"x\" cannot list resource \"nodes\""})"};
  };
  world.cloud.add_fault(local::azure::parse_fault("token:lifetime=60").value());
  EXPECT_EQ(world.apply(shop("controlPlane: {aks: {entra: {azureRbac: true}}}")).error(), "");
  EXPECT_GT(tokens.size(), 4);

  first_asked.reset();
  EXPECT_TRUE(world.apply(shop("controlPlane: {aks: {entra: {azureRbac: true}}}"))
                  .error()
                  .starts_with("Kubernetes does not let this login in"));
}

TEST_F(Simulation, AContributorIsToldOfManageRoles) {
  login = "contributor";
  EXPECT_TRUE(apply(shop("network: {vnet: {}}")).error().contains("roleAssignments/write"));
}

TEST_F(Simulation, AContributorsClusterWaitsForItsRolesAndIsBuiltOnceTheyAreGranted) {
  login = "contributor";
  const std::string file = shop(
      "manageRoles: false, network: {vnet: {}}, identity: {cluster: Create, kubelet: Create}, "
      "workloadIdentities: [{name: web, roles: [{role: Reader, scope: ResourceGroup}]}]");
  EXPECT_EQ(apply(file).errors, Lines(3, "the role assignment is missing, and manageRoles is false"));
  EXPECT_TRUE(get(shop_cluster).is_null());

  grant_as_told(*this, plan(file));
  EXPECT_EQ(converge(file).plan.warnings.texts(), Lines());
  EXPECT_EQ(first_write_to(*this, "/roleAssignments/"), writes.size());
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, WaivingMissingGrantInAnyLetterCaseLetsTheClusterBeBuilt) {
  login = "contributor";
  apply(shop("manageRoles: false, network: {vnet: {}}, identity: {cluster: Create}, waive: [Missing-Grant]"));
  EXPECT_FALSE(get(shop_cluster).is_null());
}

TEST_F(Simulation, ARoleThatCanComeLaterHoldsNothingUpAndAWiderOneDoesAsWell) {
  login = "contributor";
  const std::string file = shop_with_work("count: 1", "manageRoles: false, network: {vnet: {}}");
  EXPECT_EQ(apply(file).errors, Lines{"the role assignment is missing, and manageRoles is false"});
  EXPECT_EQ(plan(file).changes(), Lines());
  EXPECT_EQ(plan(file).plan.warnings.texts().size(), 1);

  put(fmt::format("{}/providers/{}/00000000-0000-4000-8000-000000000001", shop_group, types::role_assignment),
      fmt::format(
          "{{properties: {{principalId: {}, roleDefinitionId: /providers/{}/b24988ac-6180-42a0-ab88-20f7382dd24c}}}}",
          get(shop_cluster, "/identity/principalId").dump(), types::role_definition));
  EXPECT_EQ(converge(file).plan.warnings.texts(), Lines());
}

TEST_F(Simulation, WithoutManageRolesADroppedRoleStaysAndMachinesWaitForTheirs) {
  converge(shop("roleAssignments: [{identity: Kubelet, role: Reader, scope: ResourceGroup}]"));
  const Attempt planned = plan(shop("manageRoles: false"));
  EXPECT_EQ(planned.changes(), Lines());
  EXPECT_TRUE(planned.plan.notes.texts().at(0).contains("az role assignment delete --ids"));

  World other;
  other.login = "contributor";
  EXPECT_EQ(other.apply(shop("manageRoles: false, controlPlane: {kubeadm: {count: 1}}")).errors.size(), 4);
  EXPECT_TRUE(other.all(types::scale_set).empty());
}

TEST_F(Simulation, AVmAmongTheResourcesDoesNotWaitForTheRolesOfTheClustersMachines) {
  const Attempt planned = plan(shop(R"(manageRoles: false, controlPlane: {kubeadm: {count: 1}}, resources: [
    {name: jump, type: Microsoft.Compute/virtualMachines, apiVersion: 2024-07-01, body: {properties: {}}}])"));
  EXPECT_EQ(planned.error(), "");
  EXPECT_TRUE(std::ranges::contains(planned.changes(), "create virtualMachines jump"));
}

}  // namespace
}  // namespace azkctl::simulation
