#include "cli/redaction.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "report/plan.h"

namespace azkctl::cli {
namespace {

TEST(Redaction, HidesASecretThatThePlanWouldCutInTwo) {
  const std::string secret = "s3cr3t-" + std::string(40, 'x') + "-9";
  secrets::Redactor redactor;
  redactor.learn(secret);
  const ResourceId id("/subscriptions/s/resourceGroups/shop");
  Job job;
  job.steps.add({.action = engine::Action::Update,
                 .resource = {.id = id, .label = "group shop"},
                 .id = id,
                 .fields = {{"note", Json(), Json(std::string(180, '.') + " " + secret)}}});

  ASSERT_TRUE(redact_and_seal(job, redactor));
  const std::string text = report::plan_text(job, report::Detail::Fields, {});
  EXPECT_TRUE(text.contains("note: ") && !text.contains("s3cr3t")) << text;
}

}  // namespace
}  // namespace azkctl::cli
