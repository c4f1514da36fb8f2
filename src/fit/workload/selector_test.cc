#include "fit/workload/selector.h"

#include <gtest/gtest.h>

namespace azkctl::workload {
namespace {

TEST(Selector, ReadsEachOfKubectlsForms) {
  for (const auto& [text, meaning] : {std::pair{"env=prod", "env=prod"},
                                      {" env == prod , example.com/team!=a ", "env=prod and example.com/team!=a"},
                                      {"env in (dev, stage),canary", "env in (dev, stage) and a label canary"},
                                      {"env notin(dev,stage), ! canary", "env notin (dev, stage) and no label canary"},
                                      {"ring>1,ring<4", "ring>1 and ring<4"},
                                      {"in in (in),env=", "in=in and env="}}) {
    EXPECT_EQ(parse_selector(text).transform(describe).value_or("an error"), meaning) << text;
  }
}

TEST(Selector, RefusesWhatWouldChooseByAGuess) {
  for (const char* text : {"", " ", "env=prod,", ",env", "=prod", "env:prod", "env prod", "env=prod stage", "env=a=b",
                           "!env=prod", "env in prod", "env in (prod", "env IN (prod)", "ring>one", "env=prod*"})
    EXPECT_FALSE(parse_selector(text)) << text;
}

}  // namespace
}  // namespace azkctl::workload
