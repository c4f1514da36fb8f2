// Terraform's functions, as far as they need nothing but their arguments.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "terraform/hcl/value.h"

namespace azkctl::hcl {

struct Function {
  std::string_view name;

  // A letter for each: t text, n number, b boolean, l list or set, m map, a anything. After `|` they are optional, and
  // `*` repeats the last. `run` gets them converted and known.
  std::string_view parameters;
  Result<Value> (*run)(const Items& arguments);

  // It only rearranges its arguments' parts, so each part may be unknown or secret without affecting the others.
  bool rearranges = false;
};

std::span<const Function> number_functions();
std::span<const Function> address_functions();
std::span<const Function> text_functions();
std::span<const Function> collection_functions();

// Checks and converts the arguments, and passes on what is unknown or secret.
Result<Value> invoke(const Function& function, Items arguments);

// Nothing if there is no function of that name.
std::optional<Result<Value>> call_function(std::string_view name, const Items& arguments);

// A list's items as one text. If that is unknown it names each source, so that the user learns all that is missing at
// once.
Result<Value> joined(const Value& parts);

// Fails for an infinity or NaN.
Result<Value> finite_number(double amount);

bool is_null_or_empty_text(const Value& value);

// The number without its fraction, clamped to plus or minus a billion.
std::int64_t whole(const Value& value);

}  // namespace azkctl::hcl
