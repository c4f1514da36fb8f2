#include "terraform/hcl/value.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/utf8.h"

namespace azkctl::hcl {

struct Contents {
  Items items;
  Entries entries;
  std::size_t weight = 0;
  int depth = 0;
  bool holds_secret = false;
  const Value* first_unknown = nullptr;
};

namespace {

const Contents& contents_of(const Value& value) {
  static const Contents none;
  return value.contents ? *value.contents : none;
}

Value collection(Kind kind, Items items, Entries entries) {
  const auto contents = std::make_shared<Contents>(std::move(items), std::move(entries));
  const auto count = [&](const Value& part) {
    contents->weight += part.weight();
    contents->depth = std::max(contents->depth, part.depth() + 1);
    contents->holds_secret |= part.holds_secret();
    if (contents->first_unknown == nullptr) contents->first_unknown = part.first_unknown();
  };
  for (const Value& item : contents->items) count(item);
  for (const auto& [key, item] : contents->entries) {
    contents->weight += key.size();
    count(item);
  }
  return {.kind = kind, .contents = contents};
}

std::string without_exponent(double amount) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), amount + 0.0, std::chars_format::fixed).ptr};
}

}  // namespace

const Items& Value::items() const { return contents_of(*this).items; }
const Entries& Value::entries() const { return contents_of(*this).entries; }
std::size_t Value::weight() const { return sizeof(Value) + text.size() + contents_of(*this).weight; }
int Value::depth() const { return encoded ? encoded->depth() + 1 : contents_of(*this).depth; }
bool Value::holds_secret() const { return secret || contents_of(*this).holds_secret; }
const Value* Value::first_unknown() const { return is(Kind::Unknown) ? this : contents_of(*this).first_unknown; }

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  const auto found = entries().find(key);
  return found != entries().end() ? found->second : null;
}

Value unknown(std::string source) { return {.kind = Kind::Unknown, .text = std::move(source)}; }

Value reference(std::string address) {
  static constexpr auto always_given =
      std::to_array<std::string_view>({".id", "_id", ".name", ".location", ".result", ".hex", ".name_unique"});
  const bool is_filled = !address.starts_with("var.") && std::ranges::any_of(always_given, [&](std::string_view end) {
    return address.ends_with(end);
  });
  return {.kind = Kind::Unknown, .is_reference = true, .is_filled = is_filled, .text = std::move(address)};
}

Value derived_from(const Value& unknown) { return hcl::unknown(unknown.text); }
Value boolean(bool flag) { return {.kind = Kind::Bool, .number = flag ? 1.0 : 0.0}; }
Value number(double amount) { return {.kind = Kind::Number, .number = amount}; }
Value text(std::string characters) { return {.kind = Kind::Text, .text = std::move(characters)}; }
Value list(Items items) { return collection(Kind::List, std::move(items), {}); }

Value set(Items items) {
  items = unified(std::move(items));
  std::ranges::sort(items, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  const auto same = [](const Value& a, const Value& b) { return compare(a, b) == 0 && a.first_unknown() == nullptr; };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
  return collection(Kind::Set, std::move(items), {});
}

Value object(Entries entries, std::string address) {
  Value value = collection(Kind::Object, {}, std::move(entries));
  value.text = std::move(address);
  return value;
}

std::string outline_of(const Value& value) {
  if (value.secret) return {};
  if (value.outline) return *value.outline;
  if (value.is(Kind::Unknown)) return value.is_reference ? blank_for(value.text) : "";
  return convert(value, Kind::Text).value_or(Value()).text;
}

// Without slashes and colons, so that the outline of an id or of a service account's name has the same parts.
std::string blank_for(std::string source) {
  std::ranges::replace(source, '/', '|');
  std::ranges::replace(source, ':', ';');
  return fmt::format("${{{}}}", source);
}

bool has_blank(std::string_view outline) { return outline.contains("${"); }

Value outlined(Value unknown, std::string outline) {
  constexpr std::size_t longest = 2048;
  if (!outline.empty() && outline.size() <= longest)
    unknown.outline = std::make_shared<const std::string>(std::move(outline));
  return unknown;
}

Value settled(const Value& value) {
  if (!value.outline || has_blank(*value.outline)) return value;
  return {.kind = Kind::Text, .secret = value.secret, .text = *value.outline, .origin = value.origin};
}

std::weak_ordering compare(const Value& a, const Value& b) {
  if (a.kind != b.kind) return a.kind <=> b.kind;
  if (a.number != b.number) return std::weak_order(a.number, b.number);
  if (a.text != b.text) return a.text <=> b.text;
  if (a.is_sequence()) {
    return std::lexicographical_compare_three_way(a.items().begin(), a.items().end(), b.items().begin(),
                                                  b.items().end(), compare);
  }
  return std::lexicographical_compare_three_way(
      a.entries().begin(), a.entries().end(), b.entries().begin(), b.entries().end(),
      [](const auto& one, const auto& other) -> std::weak_ordering {
        return one.first != other.first ? one.first <=> other.first : compare(one.second, other.second);
      });
}

Result<Value> convert(const Value& value, Kind kind) {
  if (value.is(kind) || value.is(Kind::Unknown)) return value;
  Value result;
  if (kind == Kind::Text && value.is(Kind::Bool)) result = text(value.is_true() ? "true" : "false");
  if (kind == Kind::Text && value.is(Kind::Number)) result = text(without_exponent(value.number));
  if (value.is(Kind::Text)) {
    if (const auto amount = core::parse_number(value.text); amount && kind == Kind::Number) result = number(*amount);
    const bool is_yes = value.text == "true" || value.text == "1";
    if (kind == Kind::Bool && (is_yes || value.text == "false" || value.text == "0")) result = boolean(is_yes);
  }
  if (result.is(Kind::Null)) return fail(fmt::format("{} is needed, not {}", noun_of(kind), noun_of(value.kind)));
  result.secret = value.secret;
  result.origin = value.origin;
  return result;
}

Items unified(Items items) {
  if (!std::ranges::contains(items, Kind::Text, &Value::kind)) return items;
  for (Value& item : items) item = convert(item, Kind::Text).value_or(item);
  return items;
}

std::string_view noun_of(Kind kind) {
  static constexpr auto nouns = std::to_array<std::string_view>(
      {"null", "an unknown value", "true or false", "a number", "text", "a list", "a set", "a map"});
  return nouns.at(std::to_underlying(kind));
}

Json to_json(const Value& value) {
  constexpr double most_exact = 9e15;
  if (value.is(Kind::Null) || value.is(Kind::Unknown)) return nullptr;
  if (value.is(Kind::Bool)) return value.is_true();
  if (value.is(Kind::Text)) return value.text;
  if (value.is(Kind::Number)) {
    const bool is_whole = std::abs(value.number) < most_exact && value.number == std::trunc(value.number);
    return is_whole ? Json(static_cast<std::int64_t>(value.number)) : Json(value.number);
  }
  Json result = value.is_sequence() ? Json::array() : Json::object();
  for (const Value& item : value.items()) result.push_back(to_json(item));
  for (const auto& [key, item] : value.entries()) result[key] = to_json(item);
  return result;
}

Value from_json(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_boolean()) return boolean(value.get<bool>());
  if (value.is_number()) return number(value.get<double>());
  if (value.is_string()) return text(value.get<std::string>());
  Items items;
  Entries entries;
  for (auto item = value.begin(); item != value.end(); ++item) {
    (value.is_array() ? items.emplace_back() : entries[item.key()]) = from_json(*item);
  }
  return value.is_array() ? list(std::move(items)) : object(std::move(entries));
}

bool is_utf8(std::string_view bytes) {
  const bool is_ascii = std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
  return is_ascii || core::parse_json(core::dump(bytes)).value_or(Json()) == bytes;
}

std::vector<std::string_view> characters_of(std::string_view characters) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0, end = 1; start < characters.size(); start = end++) {
    while (end < characters.size() && core::continues_character(characters[end])) ++end;
    pieces.push_back(characters.substr(start, end - start));
  }
  return pieces;
}

}  // namespace azkctl::hcl
