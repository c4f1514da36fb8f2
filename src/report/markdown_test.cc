#include "report/markdown.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::report {
namespace {

using engine::Action;

engine::Step step_to(Action action, std::string label, std::string reason,
                     std::vector<engine::FieldChange> fields = {}) {
  return {.action = action,
          .resource = {.label = std::move(label)},
          .reason = std::move(reason),
          .fields = std::move(fields)};
}

TEST(Markdown, KeepsOthersTextInCodeThatItCannotClose) {
  const std::string hostile = "``` @all <b>\n# [x](y)";
  Job plan;
  plan.warnings.add("`");
  plan.steps.add(step_to(Action::Update, "pool a", hostile, {{"tags.a", Json(), Json(hostile)}}));
  EXPECT_EQ(plan_markdown(plan, {"shop"}, "Subscription *x*\n", "Cost: $1 ($2)\n"), R"-(### `shop`: 1 to update

`Subscription *x*`

`Cost: $1 ($2)`

- **update** `pool a`: ```` ``` @all <b> # [x](y) ````

#### Warnings and notes

- **warning** `` ` ``

<details><summary>Field by field</summary>

````diff
~ pool a: ``` @all <b> # [x](y)
    tags.a: (none) -> ``` @all <b> # [x](y)
````

</details>
)-");
  EXPECT_FALSE(errors_markdown(std::string(300, '`')).contains(std::string(18, '`')));
}

TEST(Markdown, FitsACommentAndStillShowsWhatIsDeleted) {
  Job plan;
  plan.notes.add_all(std::vector(100, std::string(5000, 'n')));
  for (int i = 0; i < 2000; ++i)
    plan.steps.add(step_to(Action::Create, "pool new", "", {{"tags.a", Json(), Json(std::string(150, 'x'))}}));
  plan.steps.add(step_to(Action::Delete, "pool old", "it is no longer in the file"));
  const std::string text = plan_markdown(plan, {"shop"}, "", "");
  EXPECT_LT(text.size(), 65'536U);
  EXPECT_TRUE(text.starts_with("### `shop`: 2000 to create, 1 to delete\n\n- **delete** `pool old`"));
  EXPECT_TRUE(text.ends_with(" lines more: see `azkctl plan`.*\n\n</details>\n"));
}

}  // namespace
}  // namespace azkctl::report
