#include "convert/terraform/configuration.h"
#include "terraform/hcl/limits.h"
#include "tests/support/files.h"

namespace azkctl::convert {
namespace {

TEST(FileExists, IsTrueForAFileThatIsTooLargeToRead) {
  const support::ScratchFolder folder;
  std::filesystem::resize_file(folder.write("chart.tgz", ""), hcl::largest_source + 1);
  const auto exists = [&](const char* name) {
    hcl::Budget budget;
    Configuration configuration;
    const auto result = call_outside("fileexists", {hcl::text(name)}, folder.path(), budget, configuration);
    return result && *result && (*result)->is_true();
  };
  EXPECT_TRUE(exists("chart.tgz"));
  EXPECT_FALSE(exists("missing.tgz"));
}

}  // namespace
}  // namespace azkctl::convert
