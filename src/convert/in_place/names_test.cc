#include "convert/in_place/names.h"

#include <gtest/gtest.h>

namespace azkctl::convert {
namespace {

std::string key_and_rest(std::string_view path) {
  const auto [term, rest] = named_at(path);
  return (term != nullptr ? term->key : "none") + "|" + std::string(rest);
}

TEST(NamedAt, FindsTheLongestKeyThatStartsThePath) {
  EXPECT_EQ(key_and_rest("spec.nodePools[12].osDisk.sizeGiB"), "nodePools[].osDisk.sizeGiB|");
  EXPECT_EQ(key_and_rest("spec.workloadIdentities[0].roles[1].scope"), "workloadIdentities[].roles[].scope|");
  EXPECT_EQ(key_and_rest("spec.controlPlane.authorizedRanges[2]"), "controlPlane.authorizedRanges|[2]");
  EXPECT_EQ(key_and_rest("spec.tags.example.com/team"), "tags|.example.com/team");
  EXPECT_EQ(key_and_rest("spec.locations"), "none|locations");
}

}  // namespace
}  // namespace azkctl::convert
