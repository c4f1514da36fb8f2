#include "base/core/file.h"

#include "tests/support/files.h"

namespace azkctl::core {
namespace {

namespace fs = std::filesystem;

TEST(File, IsReplacedThroughALinkAndForItsOwnerAlone) {
  const support::ScratchFolder folder;
  ASSERT_TRUE(create_file(folder.path() / "real", "old"));
  fs::create_symlink("real", folder.path() / "link");

  ASSERT_TRUE(replace_file(folder.path() / "link", "new"));

  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(read_file(folder.path() / "real").value(), "new");
  EXPECT_EQ(fs::status(folder.path() / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(File, ErrorsNameThePathAndTheCause) {
  const support::ScratchFolder folder;
  EXPECT_TRUE(read_file(folder.path()).error().message.ends_with(folder.path().string() + ": Is a directory"));
  EXPECT_TRUE(create_file(folder.write("there", "kept"), "lost").error().message.ends_with("File exists"));
  EXPECT_TRUE(read_file("/dev/zero").error().message.contains("limit of 16 MiB"));
}

}  // namespace
}  // namespace azkctl::core
