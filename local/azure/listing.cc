#include "local/azure/listing.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"

namespace azkctl::local::azure {

class Filter::Parser {
 public:
  Parser(std::string_view text, std::string_view fields) : rest_(text), fields_(core::split(fields, ' ')) {}

  bool read_all() { return read_alternatives(0) && core::trim(rest_).empty(); }
  std::vector<Step> steps;

 private:
  bool read_alternatives(int depth) { return read_chain("or", Step::Kind::Or, &Parser::read_conditions, depth); }
  bool read_conditions(int depth) { return read_chain("and", Step::Kind::And, &Parser::read_condition, depth); }

  bool read_chain(std::string_view word, Step::Kind kind, bool (Parser::*read_part)(int), int depth) {
    if (!(this->*read_part)(depth)) return false;
    while (take(word)) {
      if (!(this->*read_part)(depth)) return false;
      steps.push_back({.kind = kind});
    }
    return true;
  }

  bool read_condition(int depth) {
    constexpr int deepest = 20;
    if (take("(")) return depth < deepest && read_alternatives(depth + 1) && take(")");
    Step step{.kind = Step::Kind::Equal, .field = core::lower(take_until(" ("))};
    if (!std::ranges::contains(fields_, step.field)) return false;
    if (!take("()")) {
      if (take("ne")) {
        step.kind = Step::Kind::Unequal;
      } else if (!take("eq")) {
        return false;
      }
      if (!take("'")) return false;
      step.value = take_until("'");
      for (; rest_.starts_with("''"); step.value += take_until("'")) {  // A quote within a string is doubled.
        rest_.remove_prefix(2);
        step.value += '\'';
      }

      if (!take("'")) return false;
    }
    steps.push_back(std::move(step));
    return true;
  }

  bool take(std::string_view word) {
    rest_ = core::trim(rest_);
    if (!core::equals_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view take_until(std::string_view ends) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  std::vector<std::string_view> fields_;
};

Answer<Filter> Filter::parse(std::string_view text, std::string_view fields) {
  Parser parser(text, fields);
  if (!text.empty() && !parser.read_all()) {
    return refuse_at_gateway(400, "InvalidFilter",
                             fmt::format("Cannot read the filter \"{}\". Fields here: {}.", text, fields));
  }
  Filter filter;
  filter.steps_ = std::move(parser.steps);
  return filter;
}

bool Filter::accepts(const Comparison& has) const {
  return evaluate([&](const Step& step) { return has(step.field, step.value) == (step.kind == Step::Kind::Equal); });
}

bool Filter::rules_out(std::string_view field, std::string_view value) const {
  return !evaluate([&](const Step& step) {
    return step.field != field || (step.value == value) == (step.kind == Step::Kind::Equal);
  });
}

bool Filter::evaluate(const std::function<bool(const Step&)>& holds) const {
  std::vector<bool> results{true};
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::Equal || step.kind == Step::Kind::Unequal) {
      results.push_back(holds(step));
      continue;
    }
    const bool right = results.back();
    results.pop_back();
    results.back() = step.kind == Step::Kind::And ? results.back() && right : results.back() || right;
  }
  return results.back();
}

// The token is the last id that was sent, so a deletion between two pages skips nothing.
Reply page_of(const Subscription& subscription, const Call& call, const std::vector<core::Document>& items,
              LastPage last) {
  constexpr std::int64_t largest_page = 100;
  const auto size = std::clamp(core::parse_integer(call.parameter("$top")).value_or(largest_page), 1L, largest_page);
  const std::string after = call.parameter("$skipToken");
  const auto id_of = [](const core::Document& item) { return core::lower(core::text_at(*item, "/id")); };

  const auto first = std::ranges::upper_bound(items, after, {}, id_of);
  const auto end = std::ranges::next(first, size, items.end());
  Json page = {{"value", Json::array()}};
  for (auto item = first; item != end; ++item) page["value"].push_back(**item);
  if (end != items.end() || (last == LastPage::Empty && first != end)) {
    page["nextLink"] = link_with(subscription, call, "$skipToken", id_of(*std::prev(end)));
  }
  return {.body = page};
}

std::string link_with(const Subscription& subscription, const Call& call, const std::string& name,
                      const std::string& value) {
  Fields query = call.query;
  query[name] = value;
  std::vector<std::string> fields;
  for (const auto& [key, text] : query) fields.push_back(http::escape(key) + "=" + http::escape(text));
  return fmt::format("{}{}?{}", subscription.options.url, http::escape_path(call.id.text), core::join(fields, "&"));
}

}  // namespace azkctl::local::azure
