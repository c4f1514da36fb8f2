#include "local/addons/data_disks.h"

#include "local/addons/site_test.h"

namespace azkctl::local::addons {
namespace {

class DataDisks : public SiteTest {
 protected:
  std::string make_disk(const std::string& name) {
    std::string id = compute + "/disks/" + name;
    make(id, {{"properties", {{"creationData", {{"createOption", "Empty"}}}, {"diskSizeGB", 1}}}});
    return id;
  }

  Result<std::int64_t> attach(std::string_view host, const std::string& disk) {
    return attach_disk(provider().caller, config(), machine(host), disk, "ReadOnly");
  }
};

TEST_F(DataDisks, ADiskGetsTheLowestFreeLunOnEveryKindOfMachine) {
  grant(machine_contributor);
  for (const std::string host : {"plain", "flex", "uniform"}) {
    const std::string first = make_disk(host + "-first");
    const std::string second = make_disk(host + "-second");
    EXPECT_EQ(attach(host, first).value_or(-1), 0) << host;
    EXPECT_EQ(attach(host, second).value_or(-1), 1) << host;
    EXPECT_EQ(attach(host, second).value_or(-1), 1) << host;
    EXPECT_EQ(failure_of(detach_disk(provider().caller, machine(host).id, first)), "");
    ASSERT_EQ(machine(host).disks.size(), 1) << host;
    EXPECT_EQ(attach(host, make_disk(host + "-third")).value_or(-1), 0) << host;
  }
}

TEST_F(DataDisks, ADiskMovesOnlyWithARoleAndOnceItIsFree) {
  const std::string disk = make_disk("data");
  EXPECT_TRUE(failure_of(attach("flex", disk)).starts_with("AuthorizationFailed"));
  grant(machine_contributor);
  ASSERT_EQ(failure_of(attach("flex", disk)), "");
  EXPECT_FALSE(attach("plain", disk));
  ASSERT_EQ(failure_of(detach_disk(provider().caller, machine("flex").id, disk)), "");
  EXPECT_EQ(failure_of(attach("plain", disk)), "");
}

}  // namespace
}  // namespace azkctl::local::addons
