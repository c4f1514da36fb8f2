// What a running plan is doing.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/executor.h"
#include "report/step.h"

namespace azkctl::report {

struct Screen {
  int columns = 80;
  int rows = 24;
};

// With a screen, each running step has a line that is redrawn, below the lines of those that have ended. Without
// one, there is a plain line for each thing that happens.
class Progress : public engine::Events {
 public:
  Progress(std::function<void(std::string_view)> write, core::Clock& clock, Style style,
           std::function<Screen()> screen = {}, ClusterNames names = {});

  void started(const engine::Step& step) override;
  void progressed(const engine::Step& step, const std::string& detail) override;
  void ended(const engine::Step& step, const engine::Outcome& outcome) override;

 private:
  struct Running {
    const engine::Step* step;
    core::Time start;
    std::string detail;
  };

  void show(const std::string& lasting);

  std::function<void(std::string_view)> write_;
  core::Clock& clock_;
  Style style_;
  std::function<Screen()> screen_;
  ClusterNames names_;
  std::mutex mutex_;
  std::vector<Running> running_;
  int drawn_lines_ = 0;
  std::jthread ticker_;
};

}  // namespace azkctl::report
