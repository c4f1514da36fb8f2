#include "planes/health.h"

#include <gtest/gtest.h>

namespace azkctl::planes {
namespace {

// The versions with a day are from Azure's recordings.
TEST(ImageAge, IsCountedFromTheDayInAVersion) {
  const core::Time now = core::parse_timestamp("2026-01-10T12:00:00Z").value_or(core::Time());
  const auto days = [&](std::string_view version) {
    return age_of_image(version, now).value_or(std::chrono::days(-1)).count();
  };
  EXPECT_EQ(days("AKSUbuntu-2204gen2containerd-202601.07.0"), 3);
  EXPECT_EQ(days("AKSUbuntu-1804gen2containerd-2021.09.11"), 1582);
  EXPECT_EQ(days("AKSUbuntu:1604:2020.03.11"), 2131);
  EXPECT_EQ(days("AKSWindows-2022-containerd-20348.1787.230614"), 941);
  EXPECT_EQ(days("18.04.202401161"), 725);
  EXPECT_EQ(days("0.20240430.1733"), 620);
  for (const char* version : {"", "1.34.3", "latest", "1.0.202401", "2099.01.01"}) EXPECT_EQ(days(version), -1);
}

}  // namespace
}  // namespace azkctl::planes
