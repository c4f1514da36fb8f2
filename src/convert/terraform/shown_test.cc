#include "convert/terraform/shown.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "convert/terraform/json_text.h"

namespace azkctl::convert {
namespace {

Shown shown_of(std::string_view members) {
  Result<Shown> shown = parse_shown(fmt::format(R"({{"format_version": "1.2", {}}})", members), "plan.json");
  EXPECT_TRUE(shown) << shown.error().message;
  return shown.value_or(Shown());
}

std::string failure_of(std::string_view text) {
  const Result<Shown> shown = parse_shown(text, "plan.json");
  return shown ? "" : shown.error().message;
}

std::vector<std::string> addresses_in(const Configuration& side) {
  return {std::from_range, side.instances | std::views::transform(&Instance::address)};
}

TEST(JsonText, FindsPartsBesideStringsThatLookLikeStructure) {
  const JsonText whole = *JsonText::of(R"( {"a": "\\", "b,": "\"}]:,", "c" : [ 1 , {"d": [2]} , [] ] } )");
  std::vector<std::string_view> items;
  EXPECT_TRUE(whole["c"].for_each([&](JsonText item) {
    items.push_back(item.text());
    return Result<>();
  }));
  EXPECT_EQ(items, (std::vector<std::string_view>{"1", R"({"d": [2]})", "[]"}));
  EXPECT_TRUE(whole["d"].is_null() && whole["a"]["a"].is_null());
  EXPECT_FALSE(JsonText::of(std::string_view("{}\0\"", 4)));
}

TEST(Shown, HasEachResourceOnTheSidesWhereItExists) {
  const Shown shown = shown_of(R"("complete": false, "resource_changes": [
    {"address": "azurerm_a.new", "type": "azurerm_a", "change": {"actions": ["create"], "after": {}}},
    {"address": "azurerm_a.gone", "type": "azurerm_a", "change": {"actions": ["delete"], "before": {}}},
    {"address": "azurerm_a.forgotten", "type": "azurerm_a", "change": {"actions": ["forget"], "before": {"x": 3}}},
    {"address": "azurerm_a.both", "type": "azurerm_a", "action_reason": "replace_because_cannot_update", "change":
      {"actions": ["create", "delete"], "before": {"x": 1}, "after": {"x": 2}, "replace_paths": [["b", 0, "c"]]}}],
    "prior_state": {"values": {"root_module": {"resources": [{"address": "azurerm_a.gone"}], "child_modules": [
      {"resources": [{"address": "module.m.azurerm_a.untargeted"}]}]}}})");
  using Names = std::vector<std::string>;
  EXPECT_EQ(addresses_in(shown.before),
            (Names{"azurerm_a.gone", "azurerm_a.forgotten", "azurerm_a.both", "module.m.azurerm_a.untargeted"}));
  EXPECT_EQ(addresses_in(shown.after),
            (Names{"azurerm_a.new", "azurerm_a.forgotten", "azurerm_a.both", "module.m.azurerm_a.untargeted"}));
  EXPECT_EQ(shown.after.instances[1].written["x"].number, 3);
  EXPECT_EQ(shown.before.instances[2].written["x"].number, 1);
  EXPECT_EQ(shown.after.instances[2].place.line, 5);
  EXPECT_EQ(shown.changes[3].action, Action::CreateThenDelete);
  EXPECT_EQ(shown.changes[3].replace_paths, Names{"b[0].c"});
  EXPECT_TRUE(shown.is_plan && !shown.is_complete);
}

TEST(Shown, TellsWhatTheProviderComputesFromWhatIsWrittenAndUnknown) {
  const Shown shown = shown_of(R"("resource_changes": [
    {"address": "module.m[\"a.b\"].azurerm_a.b[0]", "type": "azurerm_a", "change": {"actions": ["create"], "after": {},
      "after_unknown": {"computed": true, "null": true, "linked": true, "mixed": true, "random": true}}}],
    "configuration": {"root_module": {"module_calls": {"m": {
      "expressions": {"id": {"references": ["azurerm_c.d.id", "azurerm_c.d"]}, "pods": {"references": ["var.pods"]}},
      "module": {"resources": [{"address": "azurerm_a.b", "expressions": {
        "null": {"references": ["var.pods", "var.unset"]}, "linked": {"references": ["var.id"]},
        "mixed": {"references": ["var.pods", "var.id"]}, "random": {}}}]}}}}})");
  const hcl::Value& written = shown.after.instances.at(0).written;
  EXPECT_TRUE(written["computed"].is(hcl::Kind::Null) && written["null"].is(hcl::Kind::Null));
  EXPECT_TRUE(written["linked"].is_reference);
  EXPECT_EQ(written["linked"].text, "azurerm_c.d.id");
  EXPECT_TRUE(written["mixed"].is(hcl::Kind::Unknown) && !written["mixed"].is_reference);
  EXPECT_TRUE(written["random"].is(hcl::Kind::Unknown));
}

TEST(Shown, MarksWhatIsSensitiveAndReadsTheProvider) {
  const Shown shown = shown_of(R"("variables": {"key": {"value": "hunter2"}, "id": {"value": "1234"}},
    "resource_changes": [{"address": "azurerm_a.b", "type": "azurerm_a", "change":
      {"actions": ["create"], "after": {"block": [{"x": "y"}]}, "after_sensitive": {"block": true}}}],
    "configuration": {"root_module": {"variables": {"key": {"sensitive": true}}}, "provider_config": {"azurerm":
      {"expressions": {"subscription_id": {"references": ["var.id"]}}}}})");
  EXPECT_TRUE(shown.after.instances.at(0).written["block"].items().at(0)["x"].secret);
  EXPECT_EQ(shown.after.secrets, std::vector<std::string>{"hunter2"});
  EXPECT_EQ(shown.after.instances.at(0).subscription.text, "1234");
}

TEST(Shown, GivesEachResourceTheSubscriptionOfItsOwnProvider) {
  const Shown shown = shown_of(R"("resource_changes": [
      {"address": "azurerm_a.b", "type": "azurerm_a", "change": {"actions": ["create"], "after": {}}},
      {"address": "azurerm_a.c", "type": "azurerm_a", "change": {"actions": ["create"], "after": {}}}],
    "configuration": {
      "root_module": {"resources": [{"address": "azurerm_a.b", "provider_config_key": "azurerm.prod"},
                                    {"address": "azurerm_a.c", "provider_config_key": "azurerm.login"}]},
      "provider_config": {"azurerm": {"expressions": {"subscription_id": {"constant_value": "1"}}}, "azurerm.login": {},
                          "azurerm.prod": {"expressions": {"subscription_id": {"constant_value": "2"}}}}})");
  EXPECT_EQ(shown.after.instances.at(0).subscription.text, "2");
  EXPECT_TRUE(shown.after.instances.at(1).subscription.is(hcl::Kind::Null));
}

TEST(Shown, PutsAPoolThatNamesALocalValueIntoTheOnlyNewClusterOfItsModule) {
  const Shown shown = shown_of(R"("resource_changes": [
    {"address": "module.m.azurerm_kubernetes_cluster.a", "type": "azurerm_kubernetes_cluster",
     "change": {"actions": ["create"], "after": {}}},
    {"address": "module.m.azurerm_pool.b", "type": "azurerm_pool",
     "change": {"actions": ["create"], "after": {}, "after_unknown": {"kubernetes_cluster_id": true}}}],
    "configuration": {"root_module": {"module_calls": {"m": {"module": {"resources": [
      {"address": "azurerm_pool.b", "expressions": {"kubernetes_cluster_id": {"references": ["local.id"]}}}]}}}}})");
  EXPECT_EQ(shown.after.instances.at(1).written["kubernetes_cluster_id"].text,
            "module.m.azurerm_kubernetes_cluster.a.id");
}

TEST(Shown, NamesWhatItWasGivenInstead) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {"PK\x03\x04...", "a binary plan"},
           {"{\"@level\":\"info\"}\n{\"@level\":\"info\"}", "the log of `terraform plan -json`"},
           {"[command]/bin/terraform show -json\n{}", "setup-terraform"},
           {R"({"version": 4, "terraform_version": "1.9.0", "serial": 3})", "a raw state file"},
           {R"({"format_version": "1.2", "planned_)", "cut-off"},
           {R"({"format_version": "1.2", "errored": true})", "ended in an error"}})
    EXPECT_TRUE(failure_of(text).contains(cause)) << failure_of(text);
}

TEST(Shown, RefusesWhatIsPastALimit) {
  std::string resources;
  for (std::size_t i = 0; i < most_shown_resources; ++i) resources += fmt::format(R"({{"address":"a.b{}"}},)", i);
  const auto state = [](std::string_view list) {
    return fmt::format(R"({{"format_version":"1","values":{{"root_module":{{"resources":[{}]}}}}}})", list);
  };
  EXPECT_TRUE(failure_of(state(resources + "{}")).contains("limit of 50000 resources"));
  const Json wide{{"type", "azurerm_a"}, {"values", {{std::string(100'000, 'k'), std::vector<int>(10'000)}}}};
  EXPECT_TRUE(failure_of(state(wide.dump())).contains("limit of 256 MiB"));
}

}  // namespace
}  // namespace azkctl::convert
