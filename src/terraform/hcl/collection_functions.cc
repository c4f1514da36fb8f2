// The functions of lists, sets and maps.
#include <algorithm>
#include <array>
#include <set>

#include "base/core/utf8.h"
#include "terraform/hcl/evaluate.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"

namespace azkctl::hcl {
namespace {

struct Before {
  bool operator()(const Value& a, const Value& b) const { return compare(a, b) < 0; }
};
using Distinct = std::set<Value, Before>;

Value count_of(std::size_t count) { return number(static_cast<double>(count)); }

Result<Value> length_of(const Items& a) {
  if (a[0].is(Kind::Unknown)) return derived_from(a[0]);
  if (a[0].is(Kind::Text)) return count_of(core::count_characters(a[0].text));
  if (!a[0].contents) return fail("text or a collection is needed");
  return count_of(a[0].items().size() + a[0].entries().size());
}

Result<Value> concatenation(const Items& a) {
  Items all;
  for (const Value& each : a) all.append_range(each.items());
  return list(std::move(all));
}

Result<Value> flattened(const Items& a) {
  Items all;
  for (const Value& item : a[0].items()) {
    if (item.is(Kind::Unknown) && (!item.is_filled || outline_of(item).empty())) return derived_from(item);
    Value inner = item.is_sequence() ? TRY(flattened({item})) : list({item});
    if (inner.is(Kind::Unknown)) return inner;
    for (const Value& each : inner.items()) all.emplace_back(each).secret |= item.secret;
  }
  return list(std::move(all));
}

Result<Value> merged(const Items& a) {
  Entries all;
  for (const Value& each : a) {
    if (each.is(Kind::Unknown)) return derived_from(each);
    if (!each.is(Kind::Object) && !each.is(Kind::Null)) return fail("only maps can be merged");
    for (const auto& [key, item] : each.entries()) all[key] = item;
  }
  return object(std::move(all));
}

Result<Value> looked_up(const Items& a) {
  if (!a[0].is(Kind::Object) && !a[0].is(Kind::Unknown)) return fail("a map is needed");
  return a.size() > 2 && !a[0].entries().contains(a[1].text) && a[0].text.empty() ? a[2] : index_into(a[0], a[1]);
}

Result<Value> element_of(const Items& a) {
  if (a[0].is(Kind::Unknown)) return a[1].number == 0 ? index_into(a[0], a[1]) : derived_from(a[0]);
  const std::int64_t size = std::ssize(a[0].items());
  if (size == 0 || !a[0].is(Kind::List)) return fail("a list with an item is needed");
  return a[0].items()[((whole(a[1]) % size) + size) % size];
}

Result<Value> first_filled(const Items& a) {
  for (const Value& each : unified(a)) {
    if (is_null_or_empty_text(each)) continue;
    if (!each.is(Kind::Unknown) || each.is_filled) return each;
    Value either = derived_from(each);
    either.is_filled = true;
    return either;
  }
  return fail("every argument is null or empty");
}

Result<Value> first_list(const Items& a) {
  for (const Value& each : a) {
    if (each.is(Kind::Unknown) || !each.items().empty()) return each.is(Kind::Unknown) ? derived_from(each) : each;
  }
  return fail("every list is empty");
}

// What is unknown might be dropped, unless it is sure to be filled.
Result<Value> filtered(const Value& all, const std::function<bool(const Value&)>& keeps) {
  Items kept;
  for (const Value& item : all.items()) {
    if (item.first_unknown() != nullptr && !item.is_filled) return derived_from(*item.first_unknown());
    if (keeps(item)) kept.push_back(item);
  }
  return list(unified(std::move(kept)));
}

Result<Value> distinct_items(const Items& a) {
  Distinct seen;
  const Value all = list(unified(a[0].items()));
  for (const Value& item : all.items()) {
    if (item.is(Kind::Unknown) && !item.is_reference) return derived_from(item);  // It may be any of the others.
  }
  return filtered(all, [&](const Value& item) { return seen.insert(item).second; });
}

Result<Value> as_texts(const Value& all) {
  Items items;
  for (const Value& item : all.items()) items.push_back(TRY(convert(item, Kind::Text)));
  return all.is(Kind::Unknown) ? all : list(std::move(items));
}

Result<Value> sorted_texts(const Items& a) {
  Items items = TRY(as_texts(a[0])).items();
  std::ranges::sort(items, Before());
  return list(std::move(items));
}

Result<Value> column_of(const Value& map, bool wants_keys) {
  Items items;
  for (const auto& [key, item] : map.entries()) items.push_back(wants_keys ? text(key) : item);
  return list(std::move(items));
}

Result<Value> zipped(const Items& a) {
  if (a[0].first_unknown() != nullptr) return derived_from(*a[0].first_unknown());
  if (a[0].items().size() != a[1].items().size()) return fail("the lists differ in length");
  Entries entries;
  for (std::size_t i = 0; i < a[0].items().size(); ++i)
    entries[TRY(convert(a[0].items()[i], Kind::Text)).text] = a[1].items()[i];
  Value result = object(std::move(entries));
  result.secret = a[0].holds_secret();
  return result;
}

Result<Value> sliced(const Items& a) {
  const Items& all = a[0].items();
  if (a[1].number < 0 || a[1].number > a[2].number || whole(a[2]) > std::ssize(all))
    return fail("the list has no such part");
  return list({all.begin() + whole(a[1]), all.begin() + whole(a[2])});
}

Result<Value> chunks_of(const Items& a) {
  const Items& all = a[0].items();
  if (a[1].number < 0) return fail("the size cannot be negative");
  const std::int64_t size = whole(a[1]) == 0 ? std::ssize(all) : whole(a[1]);
  Items chunks;
  for (std::int64_t i = 0; i < std::ssize(all); i += size)
    chunks.push_back(list({all.begin() + i, all.begin() + std::min(i + size, std::ssize(all))}));
  return list(std::move(chunks));
}

Result<Value> numbers_between(const Items& a) {
  constexpr std::size_t most = 1024;  // Terraform's own limit.
  const double start = a.size() > 1 ? a[0].number : 0;
  const double end = a[a.size() > 1 ? 1 : 0].number;
  const double step = a.size() > 2 ? a[2].number : end < start ? -1 : 1;
  if (step == 0 || (end - start) * step < 0) return fail("the step does not lead to the end");
  Items items;
  Value each = number(start);
  while (step > 0 ? each.number < end : each.number > end) {
    if (items.size() == most) return fail("the list would have more than 1024 items");
    items.push_back(each);
    each.number += step;
  }
  return list(std::move(items));
}

Result<Value> position_of(const Items& a) {
  const auto found = std::ranges::find_if(a[0].items(), [&](const Value& item) { return compare(item, a[1]) == 0; });
  if (found == a[0].items().end()) return fail("the list has no such item");
  return count_of(found - a[0].items().begin());
}

Result<Value> only_item(const Items& a) {
  if (a[0].is(Kind::Unknown)) return index_into(a[0], number(0));
  if (!a[0].is_sequence() || a[0].items().size() > 1) return fail("a list of at most one item is needed");
  return a[0].items().empty() ? Value() : a[0].items()[0];
}

Result<Value> total_of(const Items& a) {
  if (a[0].items().empty()) return fail("the list is empty");
  double total = 0;
  for (const Value& item : a[0].items()) total += TRY(convert(item, Kind::Number)).number;
  return finite_number(total);
}

// Whether an item is `wanted`.
Result<bool> any_is(const Value& all, bool wanted) {
  for (const Value& item : all.items()) {
    if ((!item.is(Kind::Null) && TRY(convert(item, Kind::Bool)).is_true()) == wanted) return true;
  }
  return false;
}

// The first set's items that are in all the others, or that are not.
Result<Value> sifted(const Items& a, bool wants_shared) {
  Items items = a[0].items();
  for (const Value& other : std::span(a).subspan(1)) {
    const Distinct members(other.items().begin(), other.items().end());
    std::erase_if(items, [&](const Value& item) { return members.contains(item) != wants_shared; });
  }
  return set(std::move(items));
}

Result<Value> product_of(const Items& a) {
  Items rows{list({})};
  for (const Value& each : a) {
    Items longer;
    for (std::size_t weight = 0; const Value& row : rows) {
      for (const Value& item : unified(each.items())) {
        Items cells = row.items();
        cells.push_back(item);
        weight += longer.emplace_back(list(std::move(cells))).weight();
        if (weight > heaviest_value) return exceed("the size of this product");
      }
    }
    rows = std::move(longer);
  }
  return std::ranges::contains(a, Kind::Set, &Value::kind) ? set(std::move(rows)) : list(std::move(rows));
}

Result<Value> transposed(const Items& a) {
  std::map<std::string, Items> groups;
  for (const auto& [key, items] : a[0].entries()) {
    if (key.size() * items.items().size() > heaviest_value) return exceed("the size of this map");
    for (const Value& item : items.items()) groups[TRY(convert(item, Kind::Text)).text].push_back(text(key));
  }
  Entries entries;
  for (auto& [key, group] : groups) entries[key] = list(std::move(group));
  return object(std::move(entries));
}

Result<Value> as_collection(const Value& value, Kind kind) {
  if (value.is(Kind::Null) || value.is(Kind::Unknown)) return value;
  if (kind == Kind::Object ? !value.is(kind) : !value.is_sequence()) return fail("the value cannot be converted");
  Value result = kind == Kind::Set ? set(value.items())
                 : kind == Kind::List
                     ? list(unified(value.items()))
                     : TRY(zipped({*column_of(value, true), list(unified(column_of(value, false)->items()))}));
  result.origin = value.origin;
  return result;
}

// The items of the first list for which the second has one of the third's.
Result<Value> matched(const Items& a) {
  if (a[0].items().size() != a[1].items().size()) return fail("the lists differ in length");
  const Distinct wanted(a[2].items().begin(), a[2].items().end());
  Items kept;
  for (std::size_t i = 0; i < a[0].items().size(); ++i) {
    if (wanted.contains(a[1].items()[i])) kept.push_back(a[0].items()[i]);
  }
  return list(std::move(kept));
}

using C = Result<Value>;
constexpr auto all_collection_functions = std::to_array<Function>({
    {"length", "a", length_of, true},
    {"concat", "l*", concatenation, true},
    {"flatten", "l", flattened, true},
    {"merge", "|a*", merged, true},
    {"lookup", "at|a", looked_up, true},
    {"element", "an", element_of, true},
    {"coalesce", "a*", first_filled, true},
    {"coalescelist", "a*", first_list, true},
    {"distinct", "l", distinct_items, true},
    {"zipmap", "ll", zipped, true},
    {"slice", "lnn", sliced, true},
    {"chunklist", "ln", chunks_of, true},
    {"one", "a", only_item, true},
    {"setproduct", "ll*", product_of, true},
    {"compact", "l",
     [](const Items& a) { return filtered(a[0], std::not_fn(is_null_or_empty_text)).and_then(as_texts); }, true},
    {"keys", "m", [](const Items& a) { return column_of(a[0], true); }, true},
    {"values", "m", [](const Items& a) { return column_of(a[0], false); }, true},
    {"reverse", "l", [](const Items& a) -> C { return list({a[0].items().rbegin(), a[0].items().rend()}); }, true},
    {"tolist", "a", [](const Items& a) { return as_collection(a[0], Kind::List); }, true},
    {"toset", "a", [](const Items& a) { return as_collection(a[0], Kind::Set); }, true},
    {"tomap", "a", [](const Items& a) { return as_collection(a[0], Kind::Object); }, true},
    {"list", "|a*", [](const Items& a) -> C { return list(unified(a)); }, true},  // Until Terraform 0.14.
    {"sort", "l", sorted_texts},
    {"range", "n|nn", numbers_between},
    {"index", "la", position_of},
    {"matchkeys", "lll", matched},
    {"sum", "l", total_of},
    {"transpose", "m", transposed},
    {"contains", "la", [](const Items& a) -> C { return boolean(position_of(a).has_value()); }},
    {"alltrue", "l", [](const Items& a) -> C { return boolean(!TRY(any_is(a[0], false))); }},
    {"anytrue", "l", [](const Items& a) -> C { return boolean(TRY(any_is(a[0], true))); }},
    {"setunion", "l*", [](const Items& a) -> C { return set(TRY(concatenation(a)).items()); }},
    {"setintersection", "l*", [](const Items& a) { return sifted(a, true); }},
    {"setsubtract", "ll", [](const Items& a) { return sifted(a, false); }},
});

}  // namespace

std::span<const Function> collection_functions() { return all_collection_functions; }

}  // namespace azkctl::hcl
