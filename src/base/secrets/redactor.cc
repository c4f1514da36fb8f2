#include "base/secrets/redactor.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/http/url.h"
#include "base/pki/digest.h"

namespace azkctl::secrets {
namespace {

constexpr std::size_t shortest_secret = 4;

// A shorter one counts only as a word of its own.
constexpr std::size_t shortest_within_a_word = 6;

bool is_ordinary(std::string_view text) {
  constexpr std::size_t longest_word = 12;
  if (core::parse_integer(text)) return text.size() < shortest_within_a_word;
  return text.size() <= longest_word && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text.substr(1), [](unsigned char c) { return std::islower(c) != 0; });
}

// Within longer base64 it has one of three spellings, less the letters at its ends that it shares with its neighbours.
std::vector<std::string> base64_spellings(std::string_view secret) {
  std::vector<std::string> spellings{pki::base64(secret)};
  for (std::size_t shift = 0; shift < 3 && secret.size() >= shortest_within_a_word; ++shift) {
    const std::size_t first = ((shift * 4) + 2) / 3;
    const std::size_t end = (shift + secret.size()) * 4 / 3;
    spellings.push_back(pki::base64(std::string(shift, ' ').append(secret)).substr(first, end - first));
  }
  return spellings;
}

std::string with_replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// As nlohmann, Go's JSON and Go's %q write it; then in a URL's path and query.
std::vector<std::string> escaped_spellings(std::string_view secret) {
  const std::string quoted = core::dump(Json(secret));
  const std::string json = quoted.substr(1, quoted.size() - 2);
  const std::string in_url = http::escape(secret);
  return {json,
          with_replaced(with_replaced(with_replaced(json, "&", "\\u0026"), "<", "\\u003c"), ">", "\\u003e"),
          with_replaced(json, "\\\"", "\""),
          with_replaced(with_replaced(json, "\\\"", "\""), "'", "\\'"),
          with_replaced(std::string(secret), "'", "''"),
          core::printable(secret),
          in_url,
          with_replaced(in_url, "%20", "+")};
}

}  // namespace

void Redactor::allow(std::string_view text) { allowed_.append(text).append("\n"); }

void Redactor::learn(std::string_view secret) {
  const auto is_worth_it = [&](std::string_view text) {
    return text.size() >= shortest_secret && !allowed_.contains(text);
  };
  if (!is_worth_it(secret) || std::ranges::contains(std::array{"true", "false"}, core::lower(secret))) return;
  spellings_.emplace(secret);
  spellings_.insert_range(escaped_spellings(secret));
  // Helm's schema check drops a last backslash when it changes the quotes around a value.
  const std::string_view front = secret.substr(0, secret.find_last_not_of('\\') + 1);
  if (front != secret && is_worth_it(front)) spellings_.insert_range(escaped_spellings(front));
  spellings_.insert_range(base64_spellings(secret));
  for (const std::string_view line : core::split(secret, '\n')) {
    if (is_worth_it(core::trim(line))) spellings_.emplace(core::trim(line));
  }
}

void Redactor::learn(const Json& document, const Places& places) {
  for (const std::string& place : places) {
    const Json& value = core::at(document, place);
    if (value.is_string() || value.is_number()) learn(core::unquoted(value));
  }
}

// Secrets may overlap, so all are found before any is replaced.
std::string Redactor::operator()(std::string_view text, Words words) const {
  const auto is_in_a_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::vector<bool> hidden(text.size());
  for (const std::string& spelling : spellings_) {
    if (words == Words::Own && is_ordinary(spelling)) continue;
    for (std::size_t at = 0; (at = text.find(spelling, at)) != std::string_view::npos; ++at) {
      if (spelling.size() < shortest_within_a_word && (is_in_a_word(at - 1) || is_in_a_word(at + spelling.size())))
        continue;
      std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), spelling.size(), true);
    }
  }
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!hidden[at]) result += text[at];
    if (hidden[at] && (at == 0 || !hidden[at - 1])) result += masked;
  }
  return without_secret_shapes(result);
}

Json Redactor::within(Json value, Words words) const {
  if (value.is_string()) return (*this)(value.get<std::string>(), words);
  if (!value.is_structured()) return value;
  for (Json& item : value) item = within(std::move(item), words);
  return value;
}

}  // namespace azkctl::secrets
