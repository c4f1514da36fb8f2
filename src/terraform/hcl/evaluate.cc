#include "terraform/hcl/evaluate.h"

#include <cmath>

#include <fmt/format.h>

#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"

namespace azkctl::hcl {
namespace {

constexpr auto placed = "Placed";  // The code of an error that already names its line.

Value with_secrecy(Value value, bool secret) {
  value.secret |= secret;
  return value;
}

// A collection that was converted keeps the origin and the secrecy of the original.
Value in_place_of(const Value& original, Value value) {
  value.origin = original.origin;
  return with_secrecy(std::move(value), original.secret);
}

Result<Value> evaluate_as(const Expression& expression, Scope& scope, Kind kind) {
  return convert(TRY(evaluate(expression, scope)), kind);
}

// Gives a name a value for as long as it lives.
class Binding {
 public:
  Binding(Scope& scope, const std::string& name, Value value) : scope_(scope) {
    scope.bound.emplace_back(name, std::move(value));
  }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() { scope_.bound.pop_back(); }

 private:
  Scope& scope_;
};

const Value* bound_value(const Scope& scope, const std::string& name) {
  for (std::size_t i = scope.bound.size(); i-- > 0;) {
    if (scope.bound[i].first == name) return &scope.bound[i].second;
  }
  return nullptr;
}

Result<Value> evaluate_access(const Expression& access, Scope& scope) {
  Items steps;
  const Expression* subject = &access;
  for (; subject->form == Form::Attribute || subject->form == Form::Index; subject = subject->parts.data())
    steps.push_back(subject->form == Form::Index ? TRY(evaluate(subject->parts[1], scope)) : text(subject->name));
  std::ranges::reverse(steps);
  if (subject->form == Form::Name && bound_value(scope, subject->name) == nullptr && scope.resolve)
    return scope.resolve(subject->name, steps);
  return traverse(TRY(evaluate(*subject, scope)), steps);
}

Result<Value> evaluate_splat(const Expression& expression, Scope& scope) {
  Value source = TRY(evaluate(expression.parts[0], scope));
  if (source.is(Kind::Unknown) && !source.is_reference) return derived_from(source);
  Items results;
  // What a provider fills in as a list of blocks, as a cluster's kubelet identity, has one.
  const Items lone =
      source.is(Kind::Null) ? Items() : Items{source.is_reference ? reference(source.text + "[0]") : source};
  for (const Value& item : source.is_sequence() ? source.items() : lone) {
    const Binding each(scope, "*", item);
    results.push_back(TRY(evaluate(expression.parts[1], scope)));
  }
  if (source.is_reference && !source.text.ends_with("identity")) return derived_from(source);
  return with_secrecy(list(std::move(results)), source.secret);
}

Result<Value> evaluate_attempts(const Expression& call, Scope& scope) {
  for (const Expression& attempt : call.parts) {
    Result<Value> value = evaluate(attempt, scope);
    if (!value && value.error().code == over_limit) return value;
    if (call.name == "can")
      return value && value->is(Kind::Unknown) ? derived_from(*value) : boolean(value.has_value());
    if (value) return value;
  }
  return fail(fmt::format("no argument of {} has a value", call.name));
}

Result<Value> evaluate_call(const Expression& call, Scope& scope) {
  if (call.name == "try" || call.name == "can") return evaluate_attempts(call, scope);
  Items arguments;
  for (const Expression& part : call.parts) arguments.push_back(TRY(evaluate(part, scope)));
  if (call.has_dots) {
    const Value spread = arguments.back();
    if (spread.is(Kind::Unknown)) return derived_from(spread);
    if (!spread.is_sequence()) return fail("only a list can be spread with '...'");
    arguments.pop_back();
    for (const Value& item : spread.items()) arguments.push_back(with_secrecy(item, spread.secret));
  }
  const std::string name = call.name.substr(call.name.starts_with("core::") ? std::string_view("core::").size() : 0);
  const bool takes_constant_time = name == "lookup" || name == "element" || name == "length";
  for (const Value& argument : arguments) TRY(scope.budget.spend(takes_constant_time ? 0 : argument.weight()));
  std::optional<Result<Value>> result = call_function(name, arguments);
  if (!result && scope.call) result = scope.call(name, arguments);
  if (!result) return unknown(fmt::format("the function {}", call.name));
  if (!*result) return core::fail_in(call.name, result->error());
  TRY(scope.budget.spend((*result)->weight()));
  return *result;
}

Value equality(const Value& a, const Value& b, bool wants_same) {
  const auto surely_differs = [](const Value& one, const Value& other) {
    return (one.is_filled && is_null_or_empty_text(other)) ||
           (one.is(Kind::Null) && !other.is(Kind::Null) && !other.is(Kind::Unknown));
  };
  if (surely_differs(a, b) || surely_differs(b, a)) return boolean(!wants_same);
  for (const Value* open : {a.first_unknown(), b.first_unknown()}) {
    if (open != nullptr) return derived_from(*open);
  }
  return with_secrecy(boolean((compare(a, b) == 0) == wants_same), a.holds_secret() || b.holds_secret());
}

Result<Value> arithmetic(const std::string& sign, double a, double b) {
  if (sign[0] == '<') return boolean(a < b || (sign == "<=" && a == b));
  if (sign[0] == '>') return boolean(a > b || (sign == ">=" && a == b));
  if (sign == "%") return number(b == 0 ? a : std::fmod(a, b));
  return finite_number(sign == "+" ? a + b : sign == "-" ? a - b : sign == "*" ? a * b : a / b);
}

// One side that decides it is enough, though the other is unknown.
Result<Value> evaluate_logic(const Expression& expression, Scope& scope) {
  const auto decides = [&](const Value& side) {
    return side.is(Kind::Bool) && side.is_true() == (expression.name == "||");
  };
  Value left = TRY(evaluate_as(expression.parts[0], scope, Kind::Bool));
  if (decides(left)) return left;
  const Value right = TRY(evaluate_as(expression.parts[1], scope, Kind::Bool));
  if (left.is(Kind::Unknown) && !decides(right)) return derived_from(left);
  return right.is(Kind::Unknown) ? derived_from(right) : with_secrecy(right, left.secret);
}

Result<Value> evaluate_operator(const Expression& expression, Scope& scope) {
  const std::string& sign = expression.name;
  if (sign == "&&" || sign == "||") return evaluate_logic(expression, scope);
  Value a = expression.parts.size() == 1 ? number(0) : TRY(evaluate(expression.parts[0], scope));
  Value b = TRY(evaluate(expression.parts.back(), scope));
  if (sign == "==" || sign == "!=") return equality(settled(a), settled(b), sign == "==");
  a = TRY(convert(a, Kind::Number));
  b = TRY(convert(b, sign == "!" ? Kind::Bool : Kind::Number));
  if (a.is(Kind::Unknown) || b.is(Kind::Unknown)) return derived_from(a.is(Kind::Unknown) ? a : b);
  return with_secrecy(sign == "!" ? boolean(!b.is_true()) : TRY(arithmetic(sign, a.number, b.number)),
                      a.secret || b.secret);
}

Result<Value> evaluate_conditional(const Expression& expression, Scope& scope) {
  const Value condition = TRY(evaluate_as(expression.parts[0], scope, Kind::Bool));
  if (condition.is(Kind::Unknown)) return derived_from(condition);
  Value chosen = with_secrecy(TRY(evaluate(expression.parts[condition.is_true() ? 1 : 2], scope)), condition.secret);
  if (!chosen.is(Kind::Number) && !chosen.is(Kind::Bool)) return chosen;
  // Both sides have one type, so a number beside text is text.
  const Result<Value> other = evaluate(expression.parts[condition.is_true() ? 2 : 1], scope);
  if (!other && other.error().code == over_limit) return other;
  return other && other->is(Kind::Text) ? convert(chosen, Kind::Text) : chosen;
}

Result<Value> evaluate_object(const Expression& expression, Scope& scope) {
  Entries entries;
  bool secret = false;
  for (std::size_t i = 0; i < expression.parts.size(); i += 2) {
    const Value key = settled(TRY(evaluate_as(expression.parts[i], scope, Kind::Text)));
    if (key.is(Kind::Unknown)) return derived_from(key);
    secret |= key.secret;
    entries[key.text] = TRY(evaluate(expression.parts[i + 1], scope));
  }
  return with_secrecy(object(std::move(entries)), secret);
}

Result<Value> evaluate_loop(const Expression& loop, Scope& scope) {
  const Value source = TRY(evaluate(loop.parts[0], scope));
  if (source.is(Kind::Unknown)) return derived_from(source);
  const bool makes_object = loop.parts.size() > 3;
  bool secret = source.secret;
  std::map<std::string, Items> groups;
  for (const auto& [each_key, each_value] : TRY(pairs_of(source))) {
    TRY(scope.budget.spend(sizeof(Value) + each_key.text.size() + each_value.text.size()));
    const Binding first(scope, loop.key_name, each_key);
    const Binding second(scope, loop.name, each_value);
    const Value wanted = TRY(evaluate_as(loop.parts[1], scope, Kind::Bool));
    // In `key => value if value != null`, an entry that may be missing is as good as one whose value is unknown.
    const bool is_open = wanted.is(Kind::Unknown) && makes_object && each_value.is(Kind::Unknown);
    if (wanted.is(Kind::Unknown) && !is_open) return derived_from(wanted);
    if (!wanted.is_true() && !is_open) continue;
    const Value key = makes_object ? settled(TRY(evaluate_as(loop.parts[3], scope, Kind::Text))) : text("");
    if (key.is(Kind::Unknown)) return derived_from(key);
    if (makes_object && !loop.has_dots && groups.contains(key.text))
      return fail("two items of this loop have the same key");
    secret |= key.secret;
    const Value& item = groups[key.text].emplace_back(TRY(evaluate(loop.parts[2], scope)));
    if (is_open && !item.is(Kind::Unknown)) return derived_from(wanted);
  }
  if (!makes_object) return with_secrecy(list(std::move(groups[""])), secret);
  Entries entries;
  for (auto& [key, group] : groups) entries[key] = loop.has_dots ? list(std::move(group)) : group[0];
  return with_secrecy(object(std::move(entries)), secret);
}

Result<Value> evaluate_form(const Expression& expression, Scope& scope) {
  switch (expression.form) {
    case Form::Literal: return expression.value;
    case Form::Name:
      if (const Value* value = bound_value(scope, expression.name)) return *value;
      // Where nothing can be referred to, as in a file of variables, it may be a secret without its quotes.
      return fail(scope.resolve ? fmt::format("'{}' means nothing here", expression.name) : "a name means nothing here",
                  "text goes in double quotes, and ${ within it is written $${");
    case Form::Attribute:
    case Form::Index: return evaluate_access(expression, scope);
    case Form::Splat: return evaluate_splat(expression, scope);
    case Form::Call: return evaluate_call(expression, scope);
    case Form::Operator: return evaluate_operator(expression, scope);
    case Form::Conditional: return evaluate_conditional(expression, scope);
    case Form::Object: return evaluate_object(expression, scope);
    case Form::For: return evaluate_loop(expression, scope);
    case Form::Join: return joined(TRY(evaluate(expression.parts[0], scope)));
    case Form::Tuple:
    case Form::Template: break;
  }
  Items items;
  for (const Expression& part : expression.parts) items.push_back(TRY(evaluate(part, scope)));
  return expression.form == Form::Tuple ? list(std::move(items)) : joined(list(std::move(items)));
}

Result<Value> evaluate_within_limits(const Expression& expression, Scope& scope) {
  if (scope.budget.chain > longest_chain) return exceed("the chain of expressions and references");
  Value value = TRY(evaluate_form(expression, scope));
  if (!value.origin.file) value.origin = expression.span;
  if (value.weight() > heaviest_value) return exceed("the size of this value");
  if (value.depth() > deepest_nesting) return exceed("the nesting of this value");
  TRY(scope.budget.spend(sizeof(Value) + value.text.size()));
  return value;
}

Result<Value> conform_object(const Value& value, const Expression& shape, Scope& scope) {
  Entries entries;
  for (std::size_t i = 0; i < shape.parts.size() && shape.form == Form::Object; i += 2) {
    const std::string& key = shape.parts[i].value.text;
    const Expression& type = shape.parts[i + 1];
    const bool is_optional = type.form == Form::Call && type.name == "optional" && !type.parts.empty();
    const bool is_absent = !value.entries().contains(key) && value.text.empty();
    if (is_absent && !is_optional) return fail(fmt::format("the attribute '{}' is required", key));
    Value item = is_absent ? Value() : TRY(index_into(value, text(key)));
    if (is_optional && item.is(Kind::Null) && type.parts.size() > 1) item = TRY(evaluate(type.parts[1], scope));
    entries[key] = TRY(conform(item, is_optional ? type.parts[0] : type, scope));
  }
  return in_place_of(value, object(std::move(entries)));
}

}  // namespace

Result<> Budget::spend(std::size_t weight) {
  work += weight;
  return work > most_work ? Result<>(exceed("the work of evaluating this configuration")) : Result<>();
}

Result<Value> evaluate(const Expression& expression, Scope& scope) {
  ++scope.budget.chain;
  Result<Value> value = evaluate_within_limits(expression, scope);
  --scope.budget.chain;
  if (value || !value.error().excerpt.empty() || value.error().code == placed) return value;
  Error& error = value.error();
  // A limit keeps its code, so there the excerpt says where it was met.
  if (error.code == over_limit) {
    error.excerpt = fmt::format("at {}:{}", scope.file, expression.line);
    return value;
  }
  error.code = placed;
  return core::fail_in(fmt::format("{}:{}", scope.file, expression.line), error);
}

Result<Value> index_into(const Value& collection, const Value& key) {
  if (key.outline && !has_blank(*key.outline)) return index_into(collection, settled(key));
  if (key.is(Kind::Unknown)) return derived_from(key);
  const bool secret = collection.secret || key.secret;
  if (collection.is(Kind::List)) {
    const double index = TRY(convert(key, Kind::Number)).number;
    if (index < 0 || index >= static_cast<double>(collection.items().size()) || index != std::trunc(index))
      return fail("the list has no item at this index");
    return with_secrecy(collection.items()[static_cast<std::size_t>(index)], secret);
  }
  const std::string name = key.secret && !collection.is(Kind::Object) ? "?" : TRY(convert(key, Kind::Text)).text;
  if (collection.entries().contains(name)) return with_secrecy(collection[name], secret);
  if (collection.is_reference || (collection.is(Kind::Object) && !collection.text.empty() && !key.secret))
    return reference(collection.text + (key.is(Kind::Number) ? "[" + name + "]" : "." + name));
  if (collection.is(Kind::Unknown)) {
    const std::string outline = key.secret ? "" : outline_of(collection);
    return outlined(derived_from(collection), outline.empty() ? "" : blank_for(fmt::format("{}[{}]", outline, name)));
  }
  return fail(fmt::format("{} has no '{}'", noun_of(collection.kind), key.secret ? "(secret)" : name));
}

Result<Value> traverse(Value value, std::span<const Value> steps) {
  for (const Value& step : steps) value = TRY(index_into(value, step));
  return value;
}

Result<std::vector<std::pair<Value, Value>>> pairs_of(const Value& collection) {
  if (!collection.is_sequence() && !collection.is(Kind::Object))
    return fail(fmt::format("a list, a set or a map is needed, not {}", noun_of(collection.kind)));
  std::vector<std::pair<Value, Value>> pairs;
  for (const Value& item : collection.items())
    pairs.emplace_back(collection.is(Kind::Set) ? item : number(static_cast<double>(pairs.size())), item);
  for (const auto& [key, item] : collection.entries()) pairs.emplace_back(text(key), item);
  return pairs;
}

Result<Value> conform(const Value& value, const Expression& type, Scope& scope) {
  TRY(scope.budget.spend(sizeof(Value) + value.text.size()));
  const std::string& name = type.form == Form::Literal ? type.value.text : type.name;
  if (value.is(Kind::Null) || value.is(Kind::Unknown)) return value;
  if (name == "string" || name == "number" || name == "bool")
    return convert(value, name == "string" ? Kind::Text : name == "number" ? Kind::Number : Kind::Bool);
  if (type.form != Form::Call || type.parts.empty()) return value;

  const bool has_keys = name == "map" || name == "object";
  if (has_keys ? !value.is(Kind::Object) : !value.is_sequence())
    return fail(fmt::format("{} is needed, not {}", has_keys ? "a map" : "a list", noun_of(value.kind)));
  const Expression& inner = type.parts[0];
  if (name == "object") return conform_object(value, inner, scope);
  if (name == "tuple" && inner.parts.size() != value.items().size()) return fail("the tuple has another length");
  Items items;
  Entries entries;
  for (const Value& item : value.items())
    items.push_back(TRY(conform(item, name == "tuple" ? inner.parts[items.size()] : inner, scope)));
  for (const auto& [key, item] : value.entries()) entries[key] = TRY(conform(item, inner, scope));
  return in_place_of(value, has_keys        ? object(std::move(entries))
                            : name == "set" ? set(std::move(items))
                                            : list(std::move(items)));
}

}  // namespace azkctl::hcl
