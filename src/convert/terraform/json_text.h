// JSON that stays text until a part of it is asked for. A tree of a large document takes ten times its size.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "base/core/json.h"

namespace azkctl::convert {

// It points into the text. Each of its functions goes over that once.
class JsonText {
 public:
  JsonText() = default;  // Null.

  // None unless the text is one valid value.
  static std::optional<JsonText> of(std::string_view text);

  std::string_view text() const { return text_; }
  bool is_null() const { return text_ == "null"; }

  // Null unless this is an object that has the key, written without escapes.
  JsonText operator[](std::string_view key) const;

  // For each item, if this is an array. The first failure ends it.
  Result<> for_each(const std::function<Result<>(JsonText)>& visit) const;

  // No fewer than a tree of it would have.
  std::size_t count_values() const;

 private:
  explicit JsonText(std::string_view text) : text_(text) {}

  std::string_view text_ = "null";
};

}  // namespace azkctl::convert
