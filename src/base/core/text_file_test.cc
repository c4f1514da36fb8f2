#include "base/core/text_file.h"

#include "base/core/utf8.h"
#include "tests/support/files.h"

namespace azkctl::core {
namespace {

TEST(TextFile, GoesByItsByteOrderMarkAndGuessesNothing) {
  using namespace std::string_literals;
  const support::ScratchFolder folder;
  const auto read = [&](const std::string& bytes) {
    EXPECT_TRUE(replace_file(folder.path() / "text", bytes));
    return read_text(folder.path() / "text").value();
  };
  for (const std::string& bytes : {"\xFF\xFEx\0\x3D\xD8\x80\xDE"s, "\xFE\xFF\0x\xD8\x3D\xDE\x80"s, "\xEF\xBB\xBFx🚀"s})
    EXPECT_EQ(read(bytes), "x🚀");
  EXPECT_EQ(read("x\0"s), "x\0"s);
  EXPECT_EQ(read("\xFF\xFEx\0\x3D\xD8"s), "x\xFF");
  EXPECT_EQ(first_non_ascii("x🚀"), U'🚀');
}

}  // namespace
}  // namespace azkctl::core
