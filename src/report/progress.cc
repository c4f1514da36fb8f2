#include "report/progress.h"

#include <fmt/format.h>

#include "job/work.h"

namespace azkctl::report {
namespace {

struct Verb {
  std::string_view during;
  std::string_view after;
};

Verb verb_of(const engine::Step& step) {
  if (step.id.is_a("azkctl/clusters/bootstrap") && step.action != engine::Action::Confirm) return {"running", "done"};
  switch (step.action) {
    case engine::Action::Create: return {"creating", "created"};
    case engine::Action::Update: return {"updating", "updated"};
    case engine::Action::Roll: return {"rolling", "rolled"};
    case engine::Action::Replace: return {"replacing", "replaced"};
    case engine::Action::Delete: return {"deleting", "deleted"};
    case engine::Action::Confirm: return {"waiting", "ready"};
    default: return {"applying", "applied"};
  }
}

std::string usual_text(const engine::Step& step) {
  return step.usual > std::chrono::seconds(1) ? fmt::format(" (usually {})", brief(step.usual)) : "";
}

std::string ending_text(const engine::Step& step, const engine::Outcome& outcome, const Style& style) {
  if (outcome.fate == engine::Fate::Done)
    return fmt::format("{} in {}", style(Tone::Good, verb_of(step).after), brief(outcome.elapsed));
  if (outcome.fate == engine::Fate::Interrupted) return style(Tone::Caution, "no longer watched");
  if (outcome.error.code == left_undone) return style(Tone::Caution, "left undone");
  return fmt::format("{} after {}", style(Tone::Bad, "failed"), brief(outcome.elapsed));
}

}  // namespace

Progress::Progress(std::function<void(std::string_view)> write, core::Clock& clock, Style style,
                   std::function<Screen()> screen, ClusterNames names)
    : write_(std::move(write)), clock_(clock), style_(style), screen_(std::move(screen)), names_(names) {
  if (!screen_) return;
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    while (clock_.sleep_for(std::chrono::milliseconds(250), stop)) {
      const std::scoped_lock lock(mutex_);
      show({});
    }
  });
}

void Progress::started(const engine::Step& step) {
  const std::scoped_lock lock(mutex_);
  running_.push_back({.step = &step, .start = clock_.now()});
  show(screen_ ? "" : fmt::format("{}: {}{}\n", names_.label_of(step), verb_of(step).during, usual_text(step)));
}

void Progress::progressed(const engine::Step& step, const std::string& detail) {
  const std::scoped_lock lock(mutex_);
  std::ranges::find(running_, &step, &Running::step)->detail = core::printable(detail);
  show(screen_ ? "" : fmt::format("{}: {}\n", names_.label_of(step), core::printable(detail)));
}

void Progress::ended(const engine::Step& step, const engine::Outcome& outcome) {
  const std::scoped_lock lock(mutex_);
  running_.erase(std::ranges::find(running_, &step, &Running::step));
  show(fmt::format("{}: {}\n", names_.label_of(step), ending_text(step, outcome, style_)));
}

// Live lines are cut to the screen, because the cursor cannot go back over one that wrapped or scrolled away.
void Progress::show(const std::string& lasting) {
  std::string text = drawn_lines_ > 0 ? fmt::format("\r\x1b[{}A\x1b[J{}", drawn_lines_, lasting) : lasting;
  drawn_lines_ = 0;
  const Screen screen = screen_ ? screen_() : Screen{.rows = 0};
  for (const auto& [step, start, detail] : running_) {
    if (drawn_lines_ >= screen.rows - 1) break;
    const bool is_last_room = drawn_lines_ == screen.rows - 2 && std::ssize(running_) > drawn_lines_ + 1;
    const std::string line =
        is_last_room ? fmt::format("and {} more", std::ssize(running_) - drawn_lines_)
                     : fmt::format("{}: {} {}{}{}{}", names_.label_of(*step), verb_of(*step).during,
                                   brief(clock_.now() - start), usual_text(*step), detail.empty() ? "" : ": ", detail);
    text += fmt::format("{:.{}}\n", line, std::max(screen.columns - 1, 1));
    ++drawn_lines_;
  }
  if (!text.empty()) write_(text);
}

}  // namespace azkctl::report
