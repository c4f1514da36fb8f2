// The functions of text.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/printf.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"
#include "terraform/hcl/pattern.h"

namespace azkctl::hcl {
namespace {

Result<> append_within_limit(std::string& result, std::string_view more) {
  if (result.size() + more.size() > heaviest_value) return exceed("the size of this text");
  result += more;
  return {};
}

std::vector<std::string_view> pieces_between(std::string_view whole_text, std::string_view separator) {
  if (separator.empty()) return characters_of(whole_text);
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = whole_text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(whole_text.substr(0, end));
    whole_text.remove_prefix(end + separator.size());
  }
  pieces.push_back(whole_text);
  return pieces;
}

Result<Value> joined_by(std::span<const std::string_view> pieces, std::string_view separator) {
  std::string result;
  for (const std::string_view& piece : pieces) {
    if (&piece != pieces.data()) TRY(append_within_limit(result, separator));
    result += piece;
  }
  return text(std::move(result));
}

Result<Value> replaced(std::string_view subject, std::string_view part, std::string_view other) {
  std::vector<std::string_view> pieces = pieces_between(subject, part);
  if (part.empty()) {
    pieces.insert(pieces.begin(), "");
    pieces.emplace_back();
  }
  return joined_by(pieces, other);
}

// One item alone is handed on: join("", a.b[*].id) is the old way to say one(a.b[*].id).
Result<Value> join_lists(const Items& a) {
  Items parts;
  for (const Value& each : std::span(a).subspan(1)) {
    if (each.items().size() * a[0].text.size() > heaviest_value / a.size()) return exceed("the size of this text");
    for (const Value& item : each.items()) parts.append_range(parts.empty() ? Items{item} : Items{a[0], item});
  }
  return parts.size() == 1 ? convert(parts[0], Kind::Text) : joined(list(std::move(parts)));
}

Result<Value> split_text(const Items& a) {
  const std::vector<std::string_view> pieces = pieces_between(a[1].text, a[0].text);
  if (pieces.size() > heaviest_value / sizeof(Value)) return exceed("the size of this list");
  Items items;
  for (const std::string_view piece : pieces) items.push_back(text(std::string(piece)));
  return list(std::move(items));
}

Result<Value> substring(const Items& a) {
  const std::vector<std::string_view> all = characters_of(a[0].text);
  const std::int64_t size = std::ssize(all);
  const std::int64_t start = std::clamp<std::int64_t>(whole(a[1]) + (a[1].number < 0 ? size : 0), 0, size);
  // Terraform takes a length of 0 for all the rest too, if the offset is from the end.
  const bool to_the_end = a[2].number < 0 || (a[2].number == 0 && a[1].number < 0);
  return joined_by(std::span(all).subspan(start, to_the_end ? size - start : std::min(whole(a[2]), size - start)), "");
}

Result<Value> trimmed(std::string_view subject, std::string_view unwanted, bool at_start) {
  const std::vector<std::string_view> all = characters_of(subject);
  std::span rest(all);
  while (at_start && !rest.empty() && unwanted.contains(rest.front())) rest = rest.subspan(1);
  while (!rest.empty() && unwanted.contains(rest.back())) rest = rest.first(rest.size() - 1);
  return joined_by(rest, "");
}

// `change` is told whether the letter starts a word.
Result<Value> recased(std::string subject, int (*change)(int letter, bool starts_word)) {
  for (bool starts_word = true; char& c : subject) {
    if (static_cast<unsigned char>(c) >= 0x80) return unknown("the letter case of text that is not ASCII");
    c = static_cast<char>(change(c, starts_word));
    starts_word = std::isalnum(c) == 0 && c != '_';
  }
  return text(std::move(subject));
}

// Go's encoder also escapes what HTML would take for markup.
Result<Value> json_text(const Value& value) {
  Value result = text(core::dump(to_json(value)));
  for (const char* sign : {"<", ">", "&"})
    result = TRY(replaced(result.text, sign, fmt::format("\\u{:04x}", static_cast<int>(*sign))));
  return result;
}

Result<Value> encoded_as_json(const Items& a) {
  Value result = a[0].first_unknown() != nullptr ? derived_from(*a[0].first_unknown()) : TRY(json_text(a[0]));
  result.secret = a[0].holds_secret();
  result.encoded = std::make_shared<const Value>(a[0]);
  return result;
}

Result<Value> decoded_from_json(const Items& a) {
  // Before azapi 2, a resource's output was JSON text.
  if (a[0].is(Kind::Unknown))
    return a[0].encoded ? *a[0].encoded : a[0].text.ends_with(".output") ? a[0] : derived_from(a[0]);
  return from_json(TRY(core::parse_json(TRY(convert(a[0], Kind::Text)).text)));
}

// `options` is the flags, the width and the precision.
Result<std::string> formatted(const Value& value, char verb, const std::string& options) {
  try {
    if (std::string_view("dxXo").contains(verb)) {
      const double amount = TRY(convert(value, Kind::Number)).number;
      if (amount != std::trunc(amount) || std::abs(amount) > 9e15) return fail("a whole number is needed");
      return fmt::sprintf("%" + options + verb, static_cast<std::int64_t>(amount));
    }
    if (std::string_view("feE").contains(verb))
      return fmt::sprintf("%" + options + verb, TRY(convert(value, Kind::Number)).number);
    if (!std::string_view("svqt").contains(verb)) return fail("the format has an unknown verb");
    const bool as_json = verb == 'v' && (options.contains('#') || value.contents || value.is(Kind::Null));
    Value shown = verb == 't' ? TRY(convert(value, Kind::Bool)) : value;
    shown = TRY(as_json ? json_text(shown) : convert(shown, Kind::Text));
    if (verb == 'q') shown = TRY(json_text(shown));
    return fmt::sprintf("%" + options.substr(options.starts_with('#') ? 1 : 0) + "s", shown.text);
  } catch (const fmt::format_error&) {
    return fail("the format is malformed");
  }
}

Result<Value> format_text(const Items& a) {
  std::string result;
  std::size_t next = 1;
  std::size_t used = 1;
  for (std::string_view rest = a[0].text; !rest.empty();) {
    const std::size_t start = std::min(rest.find('%'), rest.size());
    result += rest.substr(0, start);
    if (start == rest.size()) break;
    const std::size_t end = rest.find_first_not_of("+-# 0123456789.[]", start + 1);
    if (end == std::string_view::npos) return fail("the format ends within a verb");
    std::string options(rest.substr(start + 1, end - start - 1));
    const char verb = rest[end];
    rest.remove_prefix(end + 1);
    if (const std::size_t open = options.find('['); open != std::string::npos) {
      next = core::parse_integer(options.substr(open + 1, options.size() - open - 2)).value_or(0);
      options.erase(open);
    }
    if (options.size() > 6) return exceed("the width of this format");
    if (verb != '%' && (next == 0 || next >= a.size())) return fail("the format needs more arguments");
    TRY(append_within_limit(result, verb == '%' ? "%" : TRY(formatted(a[next++], verb, options))));
    used = std::max(used, next);
  }
  if (used < a.size()) return fail("the format needs fewer arguments");
  return text(std::move(result));
}

// A format that only puts text in its places is a template, whose unknown parts leave an outline.
Result<Value> format_any(const Items& a) {
  const Value all = list(a);
  if (all.first_unknown() == nullptr) {
    Value result = TRY(format_text(a));
    result.secret = all.holds_secret();
    return result;
  }
  const std::vector<std::string_view> pieces = pieces_between(a[0].text, "%s");
  if (pieces.size() != a.size() || std::ranges::count(a[0].text, '%') + 1 != std::ssize(a))
    return derived_from(*all.first_unknown());
  Items parts{text(std::string(pieces[0]))};
  parts[0].secret = a[0].secret;
  for (std::size_t i = 1; i < a.size(); ++i) parts.append_range(Items{a[i], text(std::string(pieces[i]))});
  return joined(list(std::move(parts)));
}

Result<Value> format_each(const Items& a) {
  const auto first = std::ranges::find_if(a, &Value::is_sequence);
  const std::size_t count = first == a.end() ? 1 : first->items().size();
  if (count * list(a).weight() > most_work) return exceed("the work of this format");
  Items results;
  for (std::size_t weight = 0; results.size() < count; weight += results.back().weight()) {
    Items row;
    for (const Value& each : a) {
      if (each.is_sequence() && each.items().size() != count) return fail("the lists differ in length");
      row.push_back(each.is_sequence() ? each.items()[results.size()] : each);
    }
    if (weight > heaviest_value) return exceed("the size of this list");
    results.push_back(TRY(format_text(row)));
  }
  return list(std::move(results));
}

Value unknown_pattern() { return unknown("a regular expression that azkctl cannot read"); }

Result<Value> all_matches(const Items& a) {
  const std::optional<Matches> found = TRY(find_matches(a[0].text, a[1].text));
  if (!found) return unknown_pattern();
  const std::vector<std::string>& names = found->names;
  Items results;
  for (const Match& match : found->all) {
    Items groups;
    Entries named;
    for (std::size_t i = 0; i < names.size(); ++i) {
      groups.push_back(match[i + 1] ? text(std::string(*match[i + 1])) : Value());
      if (!names[i].empty()) named[names[i]] = groups.back();
    }
    results.push_back(names.empty() ? text(std::string(*match[0])) : named.empty() ? list(groups) : object(named));
  }
  return list(std::move(results));
}

Result<Value> first_match(const Items& a) {
  Value all = TRY(all_matches(a));
  if (all.is(Kind::Unknown)) return all;
  if (all.items().empty()) return fail("the pattern does not match");
  return all.items()[0];
}

// $1, ${1} and $name stand for groups, and $$ for itself.
Result<> append_expansion(std::string& result, std::string_view rest, const Match& match, const Matches& found) {
  for (std::size_t sign = 0; (sign = rest.find('$')) != std::string_view::npos;) {
    TRY(append_within_limit(result, rest.substr(0, sign)));
    rest.remove_prefix(sign + 1);
    const bool braced = rest.starts_with('{') && rest.contains('}');
    const auto* end = std::ranges::find_if(rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string_view name = braced ? rest.substr(1, rest.find('}') - 1) : std::string_view(rest.begin(), end);
    const auto group = static_cast<std::size_t>(
        core::parse_integer(name).value_or(std::ranges::find(found.names, name) - found.names.begin() + 1));
    TRY(append_within_limit(result, name.empty() ? "$" : group < match.size() ? match[group].value_or("") : ""));
    rest.remove_prefix(braced ? name.size() + 2 : rest.starts_with('$') ? 1 : name.size());
  }
  return append_within_limit(result, rest);
}

Result<Value> replace_text(const Items& a) {
  const std::string_view subject = a[0].text;
  const std::string_view part = a[1].text;
  if (part.size() < 2 || !part.starts_with('/') || !part.ends_with('/')) return replaced(subject, part, a[2].text);
  const std::optional<Matches> found = TRY(find_matches(part.substr(1, part.size() - 2), subject));
  if (!found) return unknown_pattern();
  std::string result;
  const char* done = subject.begin();
  for (const Match& match : found->all) {
    result.append(done, match[0]->begin());
    TRY(append_expansion(result, a[2].text, match, *found));
    done = match[0]->end();
  }
  return text(result.append(done, subject.end()));
}

Result<Value> reversed_text(const Items& a) {
  std::vector<std::string_view> all = characters_of(a[0].text);
  std::ranges::reverse(all);
  return joined_by(all, "");
}

Result<Value> base_name(const Items& a) {
  const std::string path = TRY(trimmed(a[0].text, "/", false)).text;
  return text(a[0].text.empty() ? "." : path.empty() ? "/" : path.substr(path.rfind('/') + 1));
}

Result<Value> folder_name(const Items& a) {
  const std::string folder = std::filesystem::path(a[0].text.substr(0, a[0].text.rfind('/') + 1)).lexically_normal();
  return folder.size() > 1 ? trimmed(folder, "/", false) : text(folder.empty() ? "." : folder);
}

Result<Value> encoded_for_url(const Items& a) {
  std::string result;
  for (const unsigned char c : a[0].text) {
    const bool is_plain = std::isalnum(c) != 0 || std::string_view("-_.~").contains(static_cast<char>(c));
    result += is_plain ? std::string(1, static_cast<char>(c)) : c == ' ' ? "+" : fmt::format("%{:02X}", c);
  }
  return text(std::move(result));
}

using T = Result<Value>;
constexpr auto all_text_functions = std::to_array<Function>({
    {"lower", "t", [](const Items& a) { return recased(a[0].text, [](int c, bool) { return std::tolower(c); }); }},
    {"upper", "t", [](const Items& a) { return recased(a[0].text, [](int c, bool) { return std::toupper(c); }); }},
    {"title", "t",
     [](const Items& a) { return recased(a[0].text, [](int c, bool first) { return first ? std::toupper(c) : c; }); }},
    {"trim", "tt", [](const Items& a) { return trimmed(a[0].text, a[1].text, true); }},
    {"trimspace", "t", [](const Items& a) { return trimmed(a[0].text, " \t\r\n\v\f", true); }},
    {"chomp", "t", [](const Items& a) { return trimmed(a[0].text, "\r\n", false); }},
    {"trimprefix", "tt",
     [](const Items& a) -> T {
       return text(a[0].text.substr(a[0].text.starts_with(a[1].text) ? a[1].text.size() : 0));
     }},
    {"trimsuffix", "tt",
     [](const Items& a) -> T {
       return a[0].text.ends_with(a[1].text) ? text(a[0].text.substr(0, a[0].text.size() - a[1].text.size())) : a[0];
     }},
    {"startswith", "tt", [](const Items& a) -> T { return boolean(a[0].text.starts_with(a[1].text)); }},
    {"endswith", "tt", [](const Items& a) -> T { return boolean(a[0].text.ends_with(a[1].text)); }},
    {"strcontains", "tt", [](const Items& a) -> T { return boolean(a[0].text.contains(a[1].text)); }},
    {"indent", "nt",
     [](const Items& a) {
       return replaced(a[1].text, "\n",
                       "\n" + std::string(std::clamp<std::int64_t>(whole(a[0]), 0, heaviest_value), ' '));
     }},
    {"jsonencode", "a", encoded_as_json, true},
    {"jsondecode", "a", decoded_from_json, true},
    {"urlencode", "t", encoded_for_url},
    {"dirname", "t", folder_name},
    {"basename", "t", base_name},
    {"strrev", "t", reversed_text},
    {"substr", "tnn", substring},
    {"join", "tl*", join_lists, true},
    {"split", "tt", split_text},
    {"replace", "ttt", replace_text},
    {"format", "t|a*", format_any, true},
    {"formatlist", "t|a*", format_each},
    {"regex", "tt", first_match},
    {"regexall", "tt", all_matches},
});

}  // namespace

std::span<const Function> text_functions() { return all_text_functions; }

}  // namespace azkctl::hcl
