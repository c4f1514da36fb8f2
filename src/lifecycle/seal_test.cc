#include "lifecycle/seal.h"

#include <gtest/gtest.h>

namespace azkctl::lifecycle {
namespace {

Seal seal_with(const std::vector<std::pair<std::string, std::string>>& actions_and_names) {
  Seal sealed;
  for (const auto& [action, name] : actions_and_names) sealed.changes.push_back({action, ResourceId(name), name});
  return sealed;
}

TEST(Seal, LetsWhatWasUnknownTurnOutAsItWill) {
  const Seal api_unreachable = seal_with({{"unknown", "a"}, {"unknown", "b"}, {"create", "c"}});
  EXPECT_TRUE(movements(api_unreachable, seal_with({{"create", "C"}, {"update", "a"}})).empty());
}

TEST(Seal, AdmitsNothingThatThePlanDidNotName) {
  using Lines = std::vector<std::string>;
  EXPECT_EQ(movements(seal_with({{"unknown", "a"}}), seal_with({{"delete", "b"}})),
            Lines{"b: planned was nothing; needed now is delete"});
  EXPECT_EQ(movements(seal_with({{"update", "a"}}), seal_with({{"unknown", "a"}})),
            Lines{"a: planned was update; needed now is unknown"});
  EXPECT_EQ(movements(seal_with({{"update", "a"}}), seal_with({{"update", "a"}, {"roll", "a"}})),
            Lines{"a: planned was update; needed now is update and roll"});
}

}  // namespace
}  // namespace azkctl::lifecycle
