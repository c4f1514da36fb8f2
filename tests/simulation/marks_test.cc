// Others write over our tags: AKS on what it is given, and Azure's controllers on machines. What was ours stays ours.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string given_table = shop_group + "/providers/Microsoft.Network/routeTables/routes";
const std::string given_address = shop_group + "/providers/Microsoft.Network/publicIPAddresses/out";

std::string with_given(const std::string& spec = {}, const std::string& of_table = {}) {
  return shop(
      fmt::format("identity: {{cluster: Create}}, network: {{plugin: Kubenet, outbound: {{addresses: [out]}}, "
                  "subnets: [{{name: nodes, cidr: 10.224.0.0/22, routeTable: routes}}]}}, resources: ["
                  "{{name: routes, type: Microsoft.Network/routeTables, apiVersion: 2024-03-01, body: {{tags: {{own: "
                  "tag}}, {}}}}}, "
                  "{{name: out, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01}}], {}",
                  of_table, spec));
}

using CopiedTags = Simulation;

TEST_F(CopiedTags, LeaveARouteTableAndAnAddressOurs) {
  converge(with_given("tags: {team: web}"));
  for (const std::string& id : {given_table, given_address}) ASSERT_EQ(get(id, "/tags"), get(shop_cluster, "/tags"));

  converge(with_given("tags: {team: data}", "properties: {disableBgpRoutePropagation: true}"));
  EXPECT_EQ(get(given_table, "/properties/disableBgpRoutePropagation"), true);
  EXPECT_EQ(destroy(with_given()).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(CopiedTags, ThatGoWithTheClusterDoNotStopAKilledDestroy) {
  for (int point = 1; !HasFailure(); ++point) {
    converge(with_given());
    kill_after = point;
    const bool has_ended = destroy(with_given()).errors.empty();
    EXPECT_EQ(destroy(with_given()).error(), "") << point;
    EXPECT_EQ(ids(), Lines()) << point;
    if (has_ended) break;
  }
}

// Release 1124eff's claim on an entry with tags has nothing that tells it from a later resource of the same name.
TEST_F(CopiedTags, CountForAClaimWithoutACreationStamp) {
  converge(with_given());
  Json body = get(shop_claims);
  body["tags"] = {{"azkctl-owner", body["tags"]["azkctl-owner"]},
                  {"azkctl-record",
                   "r:Microsoft.Network/publicIPAddresses/out@2024-03-01@100@t@;"
                   "r:Microsoft.Network/routeTables/routes@2024-03-01@100@t@"}};
  put(shop_claims, body.dump());

  EXPECT_EQ(plan(with_given()).error(), "");
  EXPECT_EQ(destroy(with_given()).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(CopiedTags, OnANamesakeDoNotMakeItOurs) {
  converge(with_given());
  const Json copied = get(given_address, "/tags");
  edit(shop_cluster,
       "{properties: {networkProfile: {loadBalancerProfile: {outboundIPs: null, managedOutboundIPs: {count: 1}}}}}");
  remove(given_address);
  put(given_address, fmt::format("{{location: eastus2, tags: {}}}", copied.dump()));

  EXPECT_TRUE(plan(with_given()).says("azkctl did not create"));
  EXPECT_EQ(destroy(with_given()).error(), "");
  EXPECT_FALSE(get(given_address).is_null());
}

TEST_F(CopiedTags, AreRefusedWhereTheyWouldReplaceSomeoneElses) {
  lay_existing_network();
  EXPECT_FALSE(plan(example("existing-network")).says("AKS replaces"));
  edit(corp_route_table, "{tags: {cost: network}}");

  EXPECT_TRUE(apply(example("existing-network")).error().contains("delete the tags of route table to-firewall (cost)"));
  EXPECT_EQ(changes_sent, 0);
  EXPECT_EQ(plan(example("existing-network") + "  tags: {cost: network}\n").error(), "");

  options.delete_data = true;
  converge(example("existing-network"));
  EXPECT_TRUE(get(corp_route_table, "/tags/cost").is_null());
}

TEST_F(CopiedTags, AreRefusedAlsoOnAnAddressThatOnlyAPatchNames) {
  put(shop_group, "{location: eastus2}");
  put(given_address,
      "{location: eastus2, sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}, tags: {cost: it}}");
  const std::string patch =
      "arm: {properties: {networkProfile: {loadBalancerProfile: {outboundIPs: {publicIPs: [{id: " +
      whole_id(given_address) + "}]}}}}}";

  const Attempt refused = apply(shop_with_aks(patch));
  EXPECT_TRUE(refused.error().contains("delete the tags of address out (cost)"));
  EXPECT_TRUE(refused.step("cluster shop").fields.empty());
  EXPECT_EQ(changes_sent, 0);
  EXPECT_EQ(plan(shop_with_aks(patch, "tags: {cost: it}")).error(), "");
}

TEST_F(Simulation, TheFilesTagsReachTheScaleSetsOfAks) {
  const auto teams = [&] {
    Lines found;
    for (const core::Document& set : all(types::scale_set)) found.push_back(core::text_at(*set, "/tags/team"));
    return found;
  };
  converge(shop_with_work("count: 1", "tags: {team: web}"));
  EXPECT_EQ(teams(), Lines({"web", "web"}));
  converge(shop_with_work("count: 1, arm: {properties: {tags: {team: data}}}", "tags: {team: web}"));
  EXPECT_EQ(teams(), Lines({"web", "data"}));

  options.draining.manner = Drain::Skip;
  converge(shop_with_work("count: 1, maxPods: 50"));
  EXPECT_EQ(teams(), Lines({"", ""}));
}

class DroppedTags : public DayTwo, public testing::WithParamInterface<const char*> {
 protected:
  DroppedTags() { cloud.add_fault(*local::azure::parse_fault("drop-tags")); }

  static std::string file(const std::string& keys = "count: 2", const std::string& spec = {}) {
    return kubeadm_file(fmt::format("vmSize: Standard_D4ds_v5, compute: {}, {}", GetParam(), keys),
                        "tags: {team: web}, " + spec, fmt::format("count: 1, compute: {}", GetParam()));
  }

  // As the cloud controller writes a set, and the disk driver a machine. Returns how many have lost their tags.
  int write_as_the_controllers_do() {
    int written = 0;
    for (const auto& [type, part] : {std::pair{types::scale_set, "/properties/virtualMachineProfile/networkProfile"},
                                     {types::vm, "/properties/storageProfile/dataDisks"}}) {
      for (const core::Document& each : all(type)) {
        if (core::at(*each, part).is_null() || !each->contains("tags")) continue;
        Json body{{"location", each->at("location")}};
        core::put(body, part, core::at(*each, part));
        written += cloud.put(each->at("id"), body).value()->contains("tags") ? 0 : 1;
      }
    }
    return written;
  }
};

TEST_P(DroppedTags, ArePutBackAndNothingElseChanges) {
  start_serving(*this, file("count: 2, maxPods: 40", "kubernetesVersion: '1.33'"));
  const Json before = comparable_state(*this);
  const Lines names = node_names();
  ASSERT_GT(write_as_the_controllers_do(), 0);

  const Attempt mended = change_to(file("count: 2"));
  for (const std::string& change : mended.changes()) EXPECT_TRUE(change.starts_with("update ")) << change;
  EXPECT_FALSE(mended.changes().empty());
  EXPECT_EQ(node_names(), names);
  EXPECT_EQ(comparable_state(*this), before);
}

TEST_P(DroppedTags, DoNotStopADestroy) {
  change_to(file());
  ASSERT_GT(write_as_the_controllers_do(), 0);
  EXPECT_EQ(destroy(file()).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_P(DroppedTags, InTheMiddleOfAReplacementLoseNoPod) {
  start_serving(*this, file());
  const std::string replaced = file("count: 2, imageDisk: {sizeGiB: 32}");
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
    if (request.url.ends_with("/eviction")) write_as_the_controllers_do();
    return deliver();
  };
  const Attempt applied = apply(replaced);
  EXPECT_EQ(applied.error(), "");
  EXPECT_TRUE(std::ranges::contains(applied.plan.steps, engine::Action::Replace, &engine::Step::action));
  kubernetes_wire = {};
  change_to(replaced);
}

INSTANTIATE_TEST_SUITE_P(Compute, DroppedTags, testing::Values("Flex", "Uniform", "AvailabilitySet"));

TEST_F(Simulation, ACopyOfOurSetIsNotOursAndUserDataThatIsNotOursStays) {
  const std::string sets = shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/";
  constexpr auto user_data = "/properties/virtualMachineProfile/userData";
  const auto file = [](const char* spec) { return kubeadm_file("vmSize: Standard_D4ds_v5, count: 0", spec); };
  converge(file(""));
  const auto written_set = [&] { return Json::parse(writes.at(first_write_to(*this, "/shop-work?")).body); };
  Json copy = written_set();
  ASSERT_TRUE(core::at(copy, user_data).is_string());
  copy.erase("tags");
  put(sets + "shop-copy", copy.dump());
  EXPECT_EQ(plan(file(""), true).changes(), Lines());

  Json theirs;
  core::put(theirs, user_data, pki::base64("theirs"));
  edit(sets + "shop-work", theirs.dump());
  converge(file("tags: {a: b}"));
  EXPECT_EQ(core::at(written_set(), user_data), pki::base64("theirs"));
}

}  // namespace
}  // namespace azkctl::simulation
