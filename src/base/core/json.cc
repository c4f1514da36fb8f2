#include "base/core/json.h"

#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::core {
namespace {

// Copying and printing recurse, so a hostile reply must not choose the depth.
constexpr int deepest_json = 200;

// Removes the pointer's first key and returns it, unescaped.
std::string take_key(std::string_view& pointer) {
  const std::string_view escaped = pointer.substr(1, pointer.find('/', 1) - 1);
  pointer.remove_prefix(escaped.size() + 1);
  std::string key;
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    const bool escape = escaped[i] == '~' && i + 1 < escaped.size();
    key += !escape ? escaped[i] : escaped[++i] == '1' ? '/' : '~';
  }
  return key;
}

template <typename Value>
Value* child_of(Value& parent, const std::string& key) {
  if (parent.is_object()) {
    const auto found = parent.find(key);
    return found == parent.end() ? nullptr : &*found;
  }
  const auto index = parent.is_array() ? parse_integer(key) : std::nullopt;
  return index && *index >= 0 && std::cmp_less(*index, parent.size()) ? &parent[*index] : nullptr;
}

template <typename Value>
Value* descend(Value& root, std::string_view pointer) {
  Value* value = &root;
  while (value != nullptr && !pointer.empty()) value = child_of(*value, take_key(pointer));
  return value;
}

int nesting_of(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) deepest = std::max(deepest, ++depth);
    if (!quoted && (c == ']' || c == '}')) --depth;
  }
  return deepest;
}

}  // namespace

Result<Json> parse_json(std::string_view text) {
  if (nesting_of(text) > deepest_json) return fail("JSON is nested too deeply");
  try {
    return Json::parse(text);
  } catch (const Json::exception&) {
    return fail("not valid JSON");  // The library's message quotes the text, which may hold a secret.
  }
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string unquoted(const Json& value) { return value.is_string() ? value.get<std::string>() : dump(value); }

const Json& at(const Json& value, std::string_view pointer) {
  static const Json null;
  const Json* found = descend(value, pointer);
  return found != nullptr ? *found : null;
}

std::string text_at(const Json& value, std::string_view pointer) {
  const Json& found = at(value, pointer);
  return found.is_string() ? found.get<std::string>() : "";
}

std::int64_t integer_at(const Json& value, std::string_view pointer, std::int64_t fallback) {
  const Json& found = at(value, pointer);
  return found.is_number_integer() ? found.get<std::int64_t>() : fallback;
}

bool flag_at(const Json& value, std::string_view pointer) { return at(value, pointer) == true; }

const Json& list_at(const Json& value, std::string_view pointer) {
  static const Json empty = Json::array();
  const Json& found = at(value, pointer);
  return found.is_array() ? found : empty;
}

void put(Json& value, std::string_view pointer, Json item) {
  Json* place = &value;
  while (!pointer.empty()) {
    const std::string key = take_key(pointer);
    Json* child = child_of(*place, key);
    if (child == nullptr && !place->is_object()) *place = Json::object();
    place = child != nullptr ? child : &(*place)[key];
  }
  *place = std::move(item);
}

void erase(Json& value, std::string_view pointer) {
  const auto last = pointer.rfind('/');
  if (last == std::string_view::npos) return;
  Json* parent = descend(value, pointer.substr(0, last));
  pointer.remove_prefix(last);
  if (parent != nullptr && parent->is_object()) parent->erase(take_key(pointer));
}

std::string child_pointer(std::string_view pointer, std::string_view key) {
  std::string result(pointer);
  result += '/';
  for (const char c : key) {
    if (c == '~' || c == '/') result += '~';
    result += c == '~' ? '0' : c == '/' ? '1' : c;
  }
  return result;
}

Document::Document() {
  static const auto null = std::make_shared<const Json>();
  value_ = null;
}

Document::Document(Json value) : value_(std::make_shared<const Json>(std::move(value))) {}

}  // namespace azkctl::core
