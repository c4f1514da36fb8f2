#include "engine/ownership.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck/gtest.h>

namespace azkctl::engine {
namespace {

const ResourceId a_vnet("/subscriptions/s/resourceGroups/shop/providers/Microsoft.Network/virtualNetworks/net");

// Released marks must stay readable, so this text never changes.
TEST(Ownership, ReadsAndWritesFormatVersionOne) {
  const Json released = Json::parse(R"({"tags": {
    "azkctl-owner": "v1:shop/shop:27ed9c8f",
    "azkctl-record": "t:cost%20centre;w:/properties/count;a:/properties/x@74234e98;c:subnets/nodes",
    "Cost centre": "42"}})");
  const Resource resource{.id = a_vnet,
                          .owner = "shop/shop",
                          .fields = {{.pointer = "/properties/count", .update_policy = UpdatePolicy::Undoable},
                                     {.pointer = "/properties/x", .update_policy = UpdatePolicy::Patched}},
                          .tags = {{"Cost centre", "42"}},
                          .claims = {{a_vnet.child("subnets", "nodes"), {}}}};

  // A hash that is known to cover no secret starts with h.
  Json written = released;
  written["tags"]["azkctl-record"] = "t:cost%20centre;w:/properties/count;a:/properties/x@h6d103bbb;c:subnets/nodes";
  EXPECT_EQ(creation_body(resource), written);
  EXPECT_EQ(owner_of(released, Mark::TopTags, ResourceId(core::lower(a_vnet.text()))).identity, "shop/shop");
  EXPECT_EQ(read_record(released, Mark::TopTags, a_vnet).claims, record_of(resource).claims);
}

TEST(Ownership, AMarkCopiedToAnotherResourceNamesNoOwner) {
  EXPECT_EQ(owner_of(creation_body({.id = a_vnet, .owner = "shop/shop"}), Mark::TopTags, a_vnet.parent()).identity, "");
}

TEST(Ownership, BeyondItsHoldersGroupATagCountsOnlyWithTheClaim) {
  const ResourceId holder("/subscriptions/t/resourceGroups/shop/providers/Microsoft.ManagedIdentity/identities/claims");
  const Resource resource{.id = a_vnet, .owner = "shop/shop", .holder = holder};
  const Json live = creation_body(resource);
  State state{{holder, creation_body({.id = holder, .owner = "shop/shop"})}};
  EXPECT_EQ(owner_of(resource, live, state).identity, "");

  state[holder] =
      creation_body({.id = holder, .owner = "shop/shop", .claims = {{a_vnet, {.rank = 1, .tagged = true}}}});
  EXPECT_EQ(owner_of(resource, live, state).identity, "shop/shop");
  EXPECT_EQ(owner_of(resource, Json::object(), state).identity, "");
}

RC_GTEST_PROP(Ownership, AnyRecordFitsAzuresTagsAndReadsBack, (const std::set<std::string>& pointers)) {
  Record record;
  for (const std::string& pointer : pointers) {
    record.written.insert("/" + pointer);
    record.patched["/" + pointer] = "0123abcd";
  }
  Json body;
  write_record(body, Mark::PropertyTags, a_vnet, record);

  for (const auto& [key, value] : tags_of(body, Mark::PropertyTags)) RC_ASSERT(value.size() <= 256U);
  RC_ASSERT(read_record(Json::parse(body.dump()), Mark::PropertyTags, a_vnet) == record);
}

}  // namespace
}  // namespace azkctl::engine
