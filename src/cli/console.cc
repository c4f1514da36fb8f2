#include "cli/console.h"

#include <array>
#include <cerrno>
#include <cstdio>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/core/file.h"
#include "cli/environment.h"
#include "report/diagnostics.h"

namespace azkctl::cli {
namespace {

bool is_capable_terminal(int descriptor) { return ::isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

bool write_to(std::FILE* stream, std::string_view text) {
  return text.empty() || (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0);
}

}  // namespace

Console::Console() {
  const bool allowed = variable("NO_COLOR").empty();
  result_style_.colour = allowed && is_capable_terminal(STDOUT_FILENO);
  style_.colour = allowed && is_capable_terminal(STDERR_FILENO);
}

void Console::result(std::string_view text) { result_unredacted(redactor()(text, secrets::Words::Own)); }

void Console::result_unredacted(std::string_view text) {
  // A reader that closes the pipe early, as `head` does, is not an error.
  if (write_to(stdout, text) || errno == EPIPE || std::exchange(lost_results_, true)) return;
  complain(core::fail_with_errno("write", "the result").error());
}

void Console::result_json(const Json& value) {
  result_unredacted(core::dump(redactor().within(value, secrets::Words::Own), 2) + "\n");
}
void Console::say(std::string_view text) const { write_to(stderr, redactor()(text, secrets::Words::Own)); }
void Console::complain(const Error& error) const { say(report::error_text(redacted(error), style_)); }

void Console::warn(const Error& warning) const { say(report::error_text(warning, style_, core::Severity::Warning)); }

void Console::note(std::string text) const { say(report::error_text({std::move(text)}, style_, core::Severity::Note)); }

Error Console::redacted(Error error) const {
  error.message = redactor()(error.message);
  error.excerpt = redactor()(error.excerpt);
  return error;
}

std::function<report::Screen()> Console::screen() const {
  if (!is_capable_terminal(STDERR_FILENO)) return {};
  return [] {
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? report::Screen{size.ws_col, size.ws_row}
                                                                             : report::Screen{};
  };
}

bool Console::can_ask() const { return ::isatty(STDIN_FILENO) != 0; }

Result<bool> Console::ask(std::string_view question, const std::stop_token& stop) const {
  say(fmt::format("{} [y/N] ", style_(report::Tone::Strong, question)));
  for (pollfd input{.fd = STDIN_FILENO, .events = POLLIN}; ::poll(&input, 1, 50) <= 0;) {
    if (!stop.stop_requested()) continue;
    say("\n");
    return core::interrupted();
  }
  std::array<char, 256> line{};
  const ssize_t size = ::read(STDIN_FILENO, line.data(), line.size());
  const std::string answer =
      core::lower(core::trim({line.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}));
  return answer == "y" || answer == "yes";
}

}  // namespace azkctl::cli
