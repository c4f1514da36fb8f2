#include "engine/diff.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "engine/ownership.h"

namespace azkctl::engine {
namespace {

Resource declaring(std::vector<Field> fields) {
  return {.id = ResourceId("/subscriptions/s/resourceGroups/g"), .owner = "g/c", .fields = std::move(fields)};
}

// As Azure returns what this resource created, with that laid over it.
Json created(const Resource& resource, const char* returned = "{}") {
  Json live = creation_body(resource);
  live.merge_patch(Json::parse(returned));
  return live;
}

TEST(Diff, SeesOnlyWhatIsDeclaredAndWritesTheRestBack) {
  const Resource resource = declaring({{"/sku", Json("standard")}, {"/labels", Json::object()}, {"/count", Json(2)}});
  const Diff result =
      diff(resource, created(resource, R"({"sku": "Standard", "labels": null, "count": 1, "theirs": 7})"));

  ASSERT_EQ(result.fields.size(), 1);
  EXPECT_EQ(result.fields[0].path, "count");
  EXPECT_EQ(*result.update, created(resource, R"({"sku": "Standard", "labels": null, "theirs": 7})"));
}

TEST(Diff, ZeroIsNotAbsence) {
  const Resource resource = declaring({{"/min", Json(0)}});
  EXPECT_EQ(diff(resource, created(resource, R"({"min": null})")).fields.size(), 1);
}

TEST(Diff, ADefaultComesBackOnlyWhenItsLineIsDropped) {
  const Resource written = declaring({{"/count", Json(5), UpdatePolicy::Undoable}});
  const Resource omitted = declaring({{"/count", Json(3), UpdatePolicy::Fallback}});

  EXPECT_EQ(core::at(*diff(omitted, created(written)).update, "/count"), 3);
  EXPECT_TRUE(diff(omitted, created(omitted, R"({"count": 5})")).fields.empty());
}

TEST(Diff, AFieldThatAzureNeverReturnsComparesByItsTaggedHash) {
  const Resource before = declaring({{"/motd", Json("hello"), UpdatePolicy::Patched}});
  const Json live = created(before, R"({"motd": null})");

  EXPECT_TRUE(diff(before, live).fields.empty());
  EXPECT_EQ(diff(declaring({{"/motd", Json("goodbye"), UpdatePolicy::Patched}}), live).fields.at(0).path, "motd");
}

TEST(Diff, ASecretIsMaskedAtAnyDepth) {
  const auto with_secret = [](const char* secret) {
    Resource resource =
        declaring({{"/logins", Json::array({{{"user", "u"}, {"word", secret}}}), UpdatePolicy::Patched}});
    resource.secrets = {"/logins/0/word"};
    return resource;
  };

  EXPECT_EQ(initial_fields(with_secret("s3")).at(0).to->dump(), R"-([{"user":"u","word":"(secret)"}])-");
  EXPECT_EQ(record_of(with_secret("s3")), record_of(with_secret("s4")));
}

}  // namespace
}  // namespace azkctl::engine
