// Expressions to values.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "terraform/hcl/syntax.h"

namespace azkctl::hcl {

// What the evaluations of one configuration have used between them, against limits.h.
struct Budget {
  std::size_t work = 0;
  int chain = 0;

  Result<> spend(std::size_t weight);
};

// What an expression can see.
struct Scope {
  Budget& budget;
  std::string file;

  // The value of a name that is not bound, after these attributes and indexes: `var`, and `location`.
  std::function<Result<Value>(const std::string& root, std::span<const Value> steps)> resolve;

  // A function that functions.h does not have; nothing if there is none.
  std::function<std::optional<Result<Value>>(const std::string& name, const Items& arguments)> call;

  std::vector<std::pair<std::string, Value>> bound;  // As `each`, or a loop's names. The innermost is last.
};

// An error starts with FILE:LINE. A function that no one has gives an unknown value.
Result<Value> evaluate(const Expression& expression, Scope& scope);

// The item or attribute.
Result<Value> index_into(const Value& collection, const Value& key);
Result<Value> traverse(Value value, std::span<const Value> steps);

// What a loop over it sees. A set's keys are its items.
Result<std::vector<std::pair<Value, Value>>> pairs_of(const Value& collection);

// The value as a variable of this type holds it, with the defaults of its optional attributes.
Result<Value> conform(const Value& value, const Expression& type, Scope& scope);

}  // namespace azkctl::hcl
