#include "base/pki/digest.h"

#include <gtest/gtest.h>

namespace azkctl::pki {
namespace {

TEST(Digest, MatchesThePublishedValues) {
  EXPECT_EQ(hex(sha256("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  // Python's uuid.uuid5(uuid.NAMESPACE_URL, "azkctl").
  EXPECT_EQ(name_uuid("azkctl"), "1411449e-ed66-5a1a-8236-80744e7bf917");
}

TEST(Digest, Base64ReturnsEveryLength) {
  for (std::size_t size = 0; size < 8; ++size) {
    const std::string bytes = random_bytes(size) + std::string(size % 2, '\0');
    EXPECT_EQ(from_base64(base64(bytes)).value(), bytes);
  }
  EXPECT_EQ(base64("fooba"), "Zm9vYmE=");
  EXPECT_FALSE(from_base64("not base64!"));
}

}  // namespace
}  // namespace azkctl::pki
