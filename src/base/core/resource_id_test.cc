#include "base/core/resource_id.h"

#include <gtest/gtest.h>

#include "base/core/azure_types.h"

namespace azkctl::core {
namespace {

const ResourceId a_group = ResourceId::of_subscription("s").child(types::group, "Shop");
const ResourceId a_subnet = a_group.provided(types::vnet, "net").child("subnets", "providers");

TEST(ResourceId, IgnoresLetterCase) {
  EXPECT_EQ(a_group, ResourceId("/subscriptions/s/resourcegroups/SHOP"));
  EXPECT_TRUE(ResourceId("/subscriptions/s/resourcegroups/SHOP").is_a(types::group));
}

TEST(ResourceId, KnowsItsTypeAndWhatHoldsIt) {
  const ResourceId role = a_subnet.provided(types::role_assignment, "r");
  EXPECT_EQ(a_subnet.type(), types::subnet);
  EXPECT_EQ(role.type(), types::role_assignment);
  EXPECT_EQ(role.parent(), a_subnet);
  EXPECT_EQ(a_subnet.parent().parent(), a_group);
  EXPECT_EQ(role.group(), a_group);
  EXPECT_TRUE(a_group.subscription().provided(types::role_assignment, "r").group().empty());
}

TEST(ResourceId, LiesWithinOnlyWholeNames) {
  EXPECT_TRUE(a_subnet.lies_within(a_group));
  EXPECT_FALSE(a_subnet.lies_within(a_group.subscription().child(types::group, "Sho")));
}

}  // namespace
}  // namespace azkctl::core
