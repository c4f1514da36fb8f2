#include "terraform/hcl/functions.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::hcl {
namespace {

Result<Value> as_parameter(const Value& argument, char letter) {
  if (letter == 'a' || argument.is(Kind::Unknown)) return letter == 't' ? settled(argument) : argument;
  if (letter == 'l' ? argument.is_sequence() : letter == 'm' && argument.is(Kind::Object)) return argument;
  if (letter == 'l' || letter == 'm')
    return fail(fmt::format("{} is needed, not {}", letter == 'l' ? "a list" : "a map", noun_of(argument.kind)));
  return convert(argument, letter == 't' ? Kind::Text : letter == 'n' ? Kind::Number : Kind::Bool);
}

}  // namespace

Result<Value> finite_number(double amount) {
  if (!std::isfinite(amount)) return fail("the result is not a finite number");
  return number(amount);
}

bool is_null_or_empty_text(const Value& value) {
  return value.is(Kind::Null) || (value.is(Kind::Text) && value.text.empty());
}

std::int64_t whole(const Value& value) { return static_cast<std::int64_t>(std::clamp(value.number, -1e9, 1e9)); }

Result<Value> invoke(const Function& function, Items arguments) {
  std::string letters(function.parameters);
  const bool repeats = std::erase(letters, '*') > 0;
  const std::size_t least = std::min(letters.find('|'), letters.size());
  std::erase(letters, '|');
  if (arguments.size() < least || (arguments.size() > letters.size() && !repeats))
    return fail(fmt::format("it does not take {}", core::counted(std::ssize(arguments), "argument")));

  bool secret = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char letter = letters[std::min(i, letters.size() - 1)];
    const Value& argument = arguments[i] = TRY(as_parameter(arguments[i], letter));
    const bool may_be_unknown = function.rearranges && (letter == 'a' || !argument.is(Kind::Unknown));
    if (argument.first_unknown() != nullptr && !may_be_unknown) return derived_from(*argument.first_unknown());
    secret |= function.rearranges ? argument.secret : argument.holds_secret();
  }
  Value result = TRY(function.run(arguments));
  result.secret |= secret;
  return result;
}

Result<Value> joined(const Value& parts) {
  constexpr std::size_t longest_sources = 300;
  if (parts.is(Kind::Unknown)) return derived_from(parts);
  std::string outline;
  Value open = unknown("");
  bool is_outlined = !parts.holds_secret();
  for (const Value& part : parts.items()) {
    const Value piece = TRY(convert(settled(part), Kind::Text));
    outline += piece.is(Kind::Text) ? piece.text : outline_of(piece);
    open.is_filled |= piece.is(Kind::Text) ? !piece.text.empty() : piece.is_filled;
    if (piece.is(Kind::Text)) continue;
    is_outlined &= piece.outline || piece.is_reference;
    if (open.text.size() < longest_sources && !open.text.contains(piece.text))
      open.text += (open.text.empty() ? "" : " and ") + piece.text;
  }
  if (!open.text.empty()) return outlined(std::move(open), is_outlined ? std::move(outline) : "");
  Value result = text(std::move(outline));
  result.secret = parts.holds_secret();
  return result;
}

std::optional<Result<Value>> call_function(std::string_view name, const Items& arguments) {
  if (name == "nonsensitive" && arguments.size() == 1) {
    Value plain = arguments[0];
    plain.secret = false;
    return plain;
  }
  for (const auto table : {number_functions(), address_functions(), text_functions(), collection_functions()}) {
    if (const auto found = std::ranges::find(table, name, &Function::name); found != table.end())
      return invoke(*found, arguments);
  }
  return std::nullopt;
}

}  // namespace azkctl::hcl
