#include "job/batch_reader.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "base/core/task_group.h"

namespace azkctl {

void BatchReader::get(const std::string& path, std::function<void(const Result<core::Document>&)> use) {
  uses_.push_back({path, false, [use = std::move(use)](const Result<Documents>& answer) {
                     use(answer.transform([](const Documents& one) { return one.front(); }));
                   }});
}

void BatchReader::list(const std::string& path, std::function<void(const Result<Documents>&)> use) {
  uses_.push_back({path, true, std::move(use)});
}

Result<> BatchReader::finish() {
  while (!uses_.empty()) {
    const std::vector<Use> round = std::exchange(uses_, {});
    core::TaskGroup tasks(session_.clock);
    for (const Use& use : round) {
      if (const auto [answer, is_new] = answers_.try_emplace(use.path); is_new)
        tasks.spawn([this, &use, answer] { answer->second = fetch(use); });
    }
    tasks.wait();
    if (session_.stop.stop_requested()) return core::interrupted();
    for (const Use& use : round) use.run(answers_.at(use.path));
  }
  return {};
}

Result<Documents> BatchReader::fetch(const Use& use) const {
  if (use.is_list) return session_.arm.list(use.path);
  return Documents{TRY(session_.arm.get(use.path))};
}

}  // namespace azkctl
