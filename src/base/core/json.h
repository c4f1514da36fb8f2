// JSON, and reading it without exceptions: a server's reply may have any shape.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "base/core/result.h"

namespace azkctl::core {

using Json = nlohmann::json;

Result<Json> parse_json(std::string_view text);

// Invalid UTF-8 is replaced. A negative indent gives one line.
std::string dump(const Json& value, int indent = -1);

// A string as it is, without quotes, and any other value as JSON.
std::string unquoted(const Json& value);

// The value at a JSON pointer such as "/properties/agentPoolProfiles/0", or null when there is none.
const Json& at(const Json& value, std::string_view pointer);

// The value there if it has that type; otherwise "", the fallback, false or an empty array.
std::string text_at(const Json& value, std::string_view pointer);
std::int64_t integer_at(const Json& value, std::string_view pointer, std::int64_t fallback = 0);
bool flag_at(const Json& value, std::string_view pointer);
const Json& list_at(const Json& value, std::string_view pointer);

// Sets the value at a pointer. Whatever is in the way and is no object becomes one.
void put(Json& value, std::string_view pointer, Json item);
void erase(Json& value, std::string_view pointer);

// A pointer one key deeper, with the key escaped.
std::string child_pointer(std::string_view pointer, std::string_view key);

// A JSON value that never changes and is cheap to copy. Structs hold these, so that headers need only json_fwd.hpp.
class Document {
 public:
  Document();  // Null.
  Document(Json value);

  const Json& operator*() const { return *value_; }
  const Json* operator->() const { return value_.get(); }

 private:
  std::shared_ptr<const Json> value_;
};

}  // namespace azkctl::core

namespace azkctl {
using core::Json;
}  // namespace azkctl
