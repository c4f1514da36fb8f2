// The values of Terraform's language, with one more: a value that cannot be known here, which remembers why.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "base/core/result.h"
#include "terraform/hcl/span.h"

namespace azkctl::hcl {

// A tuple is a List too, and a map an Object.
enum class Kind { Null, Unknown, Bool, Number, Text, List, Set, Object };

struct Value;
struct Contents;
using Items = std::vector<Value>;
using Entries = std::map<std::string, Value, std::less<>>;

// Cheap to copy, as what a collection holds is shared.
struct Value {
  Kind kind = Kind::Null;
  bool secret = false;        // It is `sensitive`, or was made from something that is.
  bool is_reference = false;  // Unknown, and just the variable or the resource's attribute that `text` names.
  bool is_filled = false;     // Unknown, but neither null nor empty, as an id that a provider is to give.
  double number = 0;          // A Bool's is 0 or 1.

  // Of an Unknown, its source. An Object that has one is the resource at that address: what it lacks is unknown.
  std::string text;
  std::shared_ptr<const Contents> contents;

  // Where it was written or computed. To hand it on, as a variable, a lookup or a module's argument does, keeps that.
  Span origin;

  // Of unknown text, what is known of it. See `outline_of`.
  std::shared_ptr<const std::string> outline;

  // Of what `jsonencode` gave, its argument, whose parts have their origins and are unknown each for itself.
  std::shared_ptr<const Value> encoded;

  bool is(Kind other) const { return kind == other; }
  bool is_sequence() const { return is(Kind::List) || is(Kind::Set); }
  bool is_true() const { return is(Kind::Bool) && number != 0; }

  const Items& items() const;
  const Entries& entries() const;
  const Value& operator[](std::string_view key) const;  // Null if absent.

  // These look into collections, in constant time. The weight is about the bytes that a deep copy would take.
  std::size_t weight() const;
  int depth() const;
  bool holds_secret() const;
  const Value* first_unknown() const;
};

Value unknown(std::string source);
Value reference(std::string address);
Value derived_from(const Value& unknown);  // No longer a reference.
Value boolean(bool flag);
Value number(double amount);
Value text(std::string characters);
Value list(Items items);
Value set(Items items);  // Sorted, without repeats.
Value object(Entries entries, std::string address = {});

// Text, with a blank for each part that cannot be known: "${var.prefix}-vnet". Values with one outline are the same,
// whatever they turn out to be. Empty if there is none, as for a secret. It may quote any text, so it is never shown.
std::string outline_of(const Value& value);
std::string blank_for(std::string source);
bool has_blank(std::string_view outline);
Value outlined(Value unknown, std::string outline);

// The text itself if the outline has no blank, as that of an id whose parts are all written. Else the same value.
Value settled(const Value& value);

std::weak_ordering compare(const Value& a, const Value& b);

// To Bool, Number or Text, as an operator or a function's parameter converts. Errors never quote a value.
Result<Value> convert(const Value& value, Kind kind);

// If one is text, numbers and booleans become text, as they do in a list, a set or a map.
Items unified(Items items);

// "a number", "a list".
std::string_view noun_of(Kind kind);

// What is unknown becomes null.
Json to_json(const Value& value);
Value from_json(const Json& value);

bool is_utf8(std::string_view bytes);

// UTF-8, a code point to each piece.
std::vector<std::string_view> characters_of(std::string_view characters);

}  // namespace azkctl::hcl
