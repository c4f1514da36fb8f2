#include "local/addons/balancer.h"

#include "local/addons/site_test.h"

namespace azkctl::local::addons {
namespace {

class Balancers : public SiteTest {
 protected:
  static inline const std::string balancer = networking + "/loadBalancers/shop";
  static constexpr auto internal =
      R"({"metadata": {"annotations": {"service.beta.kubernetes.io/azure-load-balancer-internal": "true"}}})";

  // On port 80, with this merge patch. Its uid is that digit throughout.
  static Json service(char digit, std::string_view patch = "{}") {
    Json made = Json::parse(R"({"metadata": {"namespace": "default", "name": "web"},
                                "spec": {"ports": [{"protocol": "TCP", "port": 80, "nodePort": 30080}]}})");
    made["metadata"]["uid"] = std::string(32, digit);
    made.merge_patch(Json::parse(patch));
    return made;
  }

  void grant_all() {
    grant(network_contributor);
    grant(machine_contributor);
  }

  Result<std::string> ensure(const Json& wanted, std::string_view config_patch = "{}") {
    const std::vector<Backend> backends{
        {machine("control"), true}, {machine("flex")}, {machine("plain")}, {machine("uniform")}};
    return ensure_balancer(provider(config_patch), wanted, backends);
  }

  // Machines by their host names' first letters, then scale sets' models by their names'.
  std::string members_of(const std::string& pool) {
    std::string members;
    for (const std::string name : {"control", "flex", "plain", "uniform"}) {
      if (core::contains_ignoring_case(core::join(machine(name).backend_pools, " "), pool)) members += name[0];
    }
    for (const std::string name : {"flex", "uniform"}) {
      if (core::contains_ignoring_case(cloud->get(machine(name).scale_set)->dump(), pool)) members += " " + name;
    }
    return members;
  }

  Json security_rules() { return core::list_at(*cloud->get(security_group), "/properties/securityRules"); }
};

TEST_F(Balancers, APublicServiceGetsAnAddressAFloatingRuleAProbeAndAnOpening) {
  grant_all();
  const Result<std::string> address = ensure(service('1'), R"({"tags": "team=web", "tagsMap": {"owner": "a=b"}})");
  ASSERT_EQ(failure_of(address), "");

  const std::string name = "a" + std::string(31, '1');
  const core::Document made = cloud->get(networking + "/publicIPAddresses/shop-" + name);
  EXPECT_EQ(core::text_at(*made, "/properties/ipAddress"), *address);
  EXPECT_EQ(core::at(*made, "/tags"), Json({{"k8s-azure-cluster-name", "shop"},
                                            {"k8s-azure-service", "default/web"},
                                            {"owner", "a=b"},
                                            {"team", "web"}}));
  const core::Document rule = cloud->get(balancer + "/loadBalancingRules/" + name + "-TCP-80");
  EXPECT_TRUE(core::flag_at(*rule, "/properties/enableFloatingIP"));
  EXPECT_EQ(core::integer_at(*rule, "/properties/backendPort"), 80);
  EXPECT_EQ(core::integer_at(*cloud->get(core::text_at(*rule, "/properties/probe/id")), "/properties/port"), 30080);
  EXPECT_EQ(members_of(balancer + "/backendAddressPools/shop"), "fpu flex uniform");
  EXPECT_EQ(core::text_at(security_rules(), "/0/name"), "k8s-azure-lb_allow_IPv4_d39272f7f57ed937951650d93992ad77");
  EXPECT_EQ(core::text_at(security_rules(), "/0/properties/destinationAddressPrefix"), *address);
  EXPECT_EQ(core::text_at(*cloud->get(security_group), "/tags/team"), "web");
  EXPECT_EQ(machine("uniform").custom_data, "#cloud-config");
}

TEST_F(Balancers, ServicesShareASecurityRuleAndTheLastTakesEverythingWithIt) {
  grant_all();
  const std::size_t before = cloud->resources().size();
  ASSERT_EQ(failure_of(ensure(service('1'))), "");
  const Result<std::string> second = ensure(service('2'));
  ASSERT_EQ(security_rules().size(), 1);
  EXPECT_EQ(core::list_at(security_rules(), "/0/properties/destinationAddressPrefixes").size(), 2);

  ASSERT_EQ(failure_of(delete_balancer(provider(), service('1'))), "");
  EXPECT_EQ(core::text_at(security_rules(), "/0/properties/destinationAddressPrefix"), second.value());
  ASSERT_EQ(failure_of(delete_balancer(provider(), service('2'))), "");
  EXPECT_EQ(members_of(balancer), "");
  EXPECT_EQ(cloud->resources().size(), before);
}

TEST_F(Balancers, AServiceThatTurnsInternalLeavesThePublicOneAndThenKeepsItsAddress) {
  grant_all();
  ASSERT_EQ(failure_of(ensure(service('1'))), "");
  const Result<std::string> address = ensure(service('1', internal));
  ASSERT_EQ(failure_of(address), "");
  EXPECT_TRUE(address->starts_with("10.1.0."));
  EXPECT_TRUE(cloud->get(balancer)->is_null());
  EXPECT_TRUE(cloud->resources("Microsoft.Network/publicIPAddresses").empty());
  EXPECT_TRUE(security_rules().empty());
  EXPECT_EQ(members_of(balancer + "-internal/"), "fpu flex uniform");
  EXPECT_EQ(ensure(service('1', internal)).value(), *address);
}

TEST_F(Balancers, ALocalTrafficPolicyIsProbedOverHttp) {
  grant_all();
  ASSERT_EQ(failure_of(ensure(service('1', R"({"spec": {"healthCheckNodePort": 31000}})"))), "");
  const Json probe = core::at(*cloud->get(balancer), "/properties/probes/0/properties");
  EXPECT_EQ(core::integer_at(probe, "/port"), 31000);
  EXPECT_EQ(core::text_at(probe, "/requestPath"), "/healthz");
}

TEST_F(Balancers, MembersOfAnotherLoadBalancerAreSkippedWithoutAnError) {
  grant_all();
  ASSERT_EQ(failure_of(ensure(service('1'), R"({"loadBalancerName": "other"})")), "");
  ASSERT_EQ(failure_of(ensure(service('2'))), "");
  EXPECT_EQ(members_of(balancer + "/"), "");
}

TEST_F(Balancers, EachMissingRoleIsNamedByTheActionThatItWouldAllow) {
  EXPECT_TRUE(failure_of(ensure(service('1'))).contains("Microsoft.Network/loadBalancers/read"));
  grant(network_contributor);
  EXPECT_TRUE(failure_of(ensure(service('1'))).contains("Microsoft.Compute/virtualMachines/read"));
  grant(machine_contributor);
  EXPECT_EQ(failure_of(ensure(service('1'))), "");
}

TEST_F(Balancers, WrongNamesAndAWrongVmTypeLeaveAServiceWithoutItsAddress) {
  grant_all();
  EXPECT_TRUE(failure_of(ensure(service('1'), R"({"vmType": "standard"})")).starts_with("instance not found"));
  EXPECT_TRUE(failure_of(ensure(service('1'), R"({"securityGroupName": "none"})")).starts_with("ResourceNotFound"));
  EXPECT_TRUE(failure_of(ensure(service('2', internal), R"({"subnetName": "none"})")).starts_with("ResourceNotFound"));
}

}  // namespace
}  // namespace azkctl::local::addons
