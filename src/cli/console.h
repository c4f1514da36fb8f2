// Standard output for results, standard error for everything else, and the user's answer. All output is redacted.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "base/core/json.h"
#include "base/secrets/redactor.h"
#include "report/progress.h"
#include "report/style.h"

namespace azkctl::cli {

class Console {
 public:
  Console();

  secrets::Redactor& redactor() const { return *redactor_; }

  void result(std::string_view text);
  void result_unredacted(std::string_view text);  // For what must work as it is: a kubeconfig, a token, a file.
  void result_json(const Json& value);
  void say(std::string_view text) const;
  void complain(const Error& error) const;
  void warn(const Error& warning) const;
  void note(std::string text) const;

  Error redacted(Error error) const;  // An error may quote another program.

  // Whether a result could not be written, as to a full disk.
  bool lost_results() const { return lost_results_; }

  // Colour needs a terminal, and obeys NO_COLOR.
  const report::Style& result_style() const { return result_style_; }
  const report::Style& style() const { return style_; }

  // Empty unless standard error is a terminal that can redraw.
  std::function<report::Screen()> screen() const;

  bool can_ask() const;

  // True only for "y" or "yes".
  Result<bool> ask(std::string_view question, const std::stop_token& stop) const;

 private:
  std::unique_ptr<secrets::Redactor> redactor_ = std::make_unique<secrets::Redactor>();
  report::Style result_style_;
  report::Style style_;
  bool lost_results_ = false;
};

}  // namespace azkctl::cli
