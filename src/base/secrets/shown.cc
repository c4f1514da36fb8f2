#include "base/secrets/shown.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "base/core/text.h"

namespace azkctl::secrets {
namespace {

constexpr auto plain_words = std::to_array<std::string_view>(
    {"", "allow", "deny", "disabled", "enabled", "false", "no", "none", "off", "on", "true", "yes"});

constexpr auto size_units =
    std::to_array<std::string_view>({"%", "m", "s", "h", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"});

// A name's last word.
constexpr auto plain_endings = std::to_array<std::string_view>(
    {"action", "family", "image", "kind", "location", "mode", "policy", "protocol", "registry", "repository", "size",
     "sku", "state", "status", "tag", "tier", "type", "version"});

bool has_plain_name(const std::string& pointer, std::string_view text) {
  constexpr std::size_t longest = 200;
  const std::vector<std::string> words = core::words_of(pointer);
  if (words.empty() || text.size() > longest || text.find_first_of(" \t\n=") != std::string_view::npos) return false;
  if (words.back() == "version") return text.substr(0, 2).find_first_of("0123456789") != std::string_view::npos;
  return std::ranges::contains(plain_endings, words.back()) ||
         (words.back() == "name" && words.size() > 1 && std::ranges::contains(plain_endings, words[words.size() - 2]));
}

Json with_masks(const Json& value, const std::string& pointer,
                const std::function<bool(const std::string&, const Json&)>& is_hidden) {
  Json result = value;
  for_each_leaf(value, "", [&](const std::string& inner, const Json& leaf) {
    if (is_hidden(pointer + inner, leaf)) result[Json::json_pointer(inner)] = masked;
  });
  return result;
}

}  // namespace

Json without_secrets(const Json& value, const std::string& pointer, const Places& places) {
  if (places.empty()) return value;
  return with_masks(value, pointer, [&](const std::string& place, const Json&) { return places.contains(place); });
}

Json without_free_text(const Json& live, const std::string& pointer, const Places& places) {
  return without_free_text(live, pointer, places, nullptr);
}

Json without_free_text(const Json& live, const std::string& pointer, const Places& places, const Json& written) {
  const Places caught = detected_in(live, pointer);
  Places secret_kinds;
  for (const std::string& place : places) secret_kinds.insert(in_any_order(place));
  std::set<std::pair<std::string, Json>> known;
  for_each_leaf(written, pointer, [&](const std::string& place, const Json& leaf) {
    if (!places.contains(place)) known.emplace(in_any_order(place), leaf);
  });
  return with_masks(live, pointer, [&](const std::string& place, const Json& leaf) {
    const std::string kind = in_any_order(place);
    if (known.contains({kind, leaf})) return false;
    if (caught.contains(place) || secret_kinds.contains(kind)) return true;
    const std::string text = core::text_at(leaf, "");
    return leaf.is_string() && !is_plain_text(text) && !has_plain_name(place, text);
  });
}

bool is_plain_text(std::string_view text) {
  constexpr std::size_t shortest_pin = 4;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const bool is_amount =
      digits > 0 &&
      (digits == text.size() ? digits < shortest_pin
                             : digits <= shortest_pin && std::ranges::contains(size_units, text.substr(digits)));
  const std::string word = core::lower(text);
  return is_amount || core::parse_cidr(text).has_value() || std::ranges::contains(plain_words, word) ||
         (word.starts_with("/subscriptions/") && word.find_first_of(" ?=") == std::string::npos);
}

std::string in_any_order(std::string_view pointer) {
  std::string result;
  for (const std::string_view key : core::split(pointer, '/'))
    result.append(core::parse_integer(key) ? "*" : key).append("/");
  return result;
}

void for_each_leaf(const Json& value, const std::string& pointer,
                   const std::function<void(const std::string&, const Json&)>& visit) {
  if (!value.is_structured()) return value.is_null() ? void() : visit(pointer, value);
  for (const auto& [key, item] : value.items()) for_each_leaf(item, core::child_pointer(pointer, key), visit);
}

}  // namespace azkctl::secrets
