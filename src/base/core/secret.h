// Text that must not reach a log, a plan or a message.
#pragma once

#include <string>
#include <utility>

namespace azkctl::core {

// It has no formatter and no conversion, so each use of the text is a `reveal` that can be searched for.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  const std::string& reveal() const { return text_; }
  bool empty() const { return text_.empty(); }

 private:
  std::string text_;
};

}  // namespace azkctl::core
