#include "ops/fingerprint.h"

#include <gtest/gtest.h>

namespace azkctl::ops {
namespace {

Fingerprint fingerprint_with(const std::vector<std::pair<std::string, std::string>>& actions_and_names) {
  Fingerprint fingerprint;
  for (const auto& [action, name] : actions_and_names) fingerprint.changes.push_back({action, ResourceId(name), name});
  return fingerprint;
}

TEST(Fingerprint, LetsWhatWasUnknownTurnOutAsItWill) {
  const Fingerprint api_unreachable = fingerprint_with({{"unknown", "a"}, {"unknown", "b"}, {"create", "c"}});
  EXPECT_TRUE(differences_between(api_unreachable, fingerprint_with({{"create", "C"}, {"update", "a"}})).empty());
}

TEST(Fingerprint, AdmitsNothingThatThePlanDidNotName) {
  using Lines = std::vector<std::string>;
  EXPECT_EQ(differences_between(fingerprint_with({{"unknown", "a"}}), fingerprint_with({{"delete", "b"}})),
            Lines{"b: planned: nothing; needed now: delete"});
  EXPECT_EQ(differences_between(fingerprint_with({{"update", "a"}}), fingerprint_with({{"unknown", "a"}})),
            Lines{"a: planned: update; needed now: unknown"});
  EXPECT_EQ(
      differences_between(fingerprint_with({{"update", "a"}}), fingerprint_with({{"update", "a"}, {"roll", "a"}})),
      Lines{"a: planned: update; needed now: update and roll"});
}

}  // namespace
}  // namespace azkctl::ops
