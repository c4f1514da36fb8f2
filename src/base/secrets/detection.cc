#include "base/secrets/detection.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::secrets {
namespace {

// Anywhere in a name, also run together with other words, as in PGPASSWORD.
constexpr auto secret_parts =
    std::to_array<std::string_view>({"password", "passwd", "passphrase", "secret", "connectionstring", "securevalue",
                                     "apikey", "accesskey", "privatekey"});

// A name's last word, or last two. With the above, these cover all that Azure's API specs mark as secret.
constexpr auto secret_endings = std::to_array<std::string_view>(
    {"cert", "certificate", "credential", "credentials", "customdata", "dsn",      "pass",      "passcode",
     "pat",  "pem",         "pfx",        "pin",         "pincode",    "psk",      "pwd",       "salt",
     "sas",  "sasuri",      "sasurl",     "serviceuri",  "token",      "userdata", "webhookurl"});

// A name with such an ending describes a secret, as secretName does, and holds none.
constexpr auto harmless_endings = std::to_array<std::string_view>(
    {"authentication", "disabled", "enabled",  "file",      "id",   "identifier",  "interval",
     "length",         "name",     "names",    "namespace", "path", "permissions", "policy",
     "provider",       "ref",      "rotation", "type",      "uri",  "url",         "version"});

// After one of these words, "key" names no secret.
constexpr auto public_keys = std::to_array<std::string_view>(
    {"cache", "label", "partition", "public", "row", "shard", "sort", "tag", "taint", "topology"});

// Every value under one of these keys is secret, except a `name`.
constexpr auto secret_holders = std::to_array<std::string_view>(
    {"connectionstrings", "customheaders", "protectedparameters", "protectedsettings", "secureparameters"});

// In a URL's query or a connection string.
constexpr auto secret_settings =
    std::to_array<std::string_view>({"accesskey=", "accountkey=", "api_key=", "apikey=", "password=", "pwd=", "secret=",
                                     "sig=", "signature=", "token=", "?code=", "&code="});

bool is_switch_or_id(std::string_view text) {
  const std::string word = core::lower(text);
  return word.empty() || word == "true" || word == "false" || word == "enabled" || word == "disabled" ||
         word.starts_with("/subscriptions/") || word.starts_with("$id(");
}

// For a value that holds a whole configuration file.
bool has_secret_line(std::string_view text) {
  return text.contains('\n') && std::ranges::any_of(core::split(text, '\n'), [](std::string_view line) {
           const std::size_t sign = line.find_first_of(":=");
           return sign != std::string_view::npos && is_secret_name(line.substr(0, sign)) &&
                  !is_switch_or_id(core::trim(line.substr(sign + 1)));
         });
}

// Also a certificate or a key in base64, a JSON web token, and a chat's webhook.
bool has_secret_shape(std::string_view text) {
  constexpr std::size_t shortest_key = 100;
  return without_secret_shapes(text) != text || has_secret_line(text) || text.contains("://hooks.slack.com/") ||
         text.starts_with("LS0tLS1CRUdJTi") || (text.starts_with("MII") && text.size() > shortest_key) ||
         (text.starts_with("eyJ") && std::ranges::count(text, '.') == 2);
}

void mask_url_passwords(std::string& text) {
  for (std::size_t start = 0; (start = text.find("://", start)) != std::string::npos;) {
    const bool is_web = text.substr(start < 5 ? 0 : start - 5, 5).contains("http");
    start += 3;
    const std::string_view authority =
        std::string_view(text).substr(start, text.find_first_of("/ \t\n\"'", start) - start);
    const std::size_t end = authority.rfind('@');
    if (end == std::string_view::npos) continue;
    // A user without a password is a token in an HTTP URL, and in other URLs only a name, such as git.
    const std::size_t colon = authority.substr(0, end).find(':');
    const std::size_t from = colon == std::string_view::npos ? 0 : colon + 1;
    if (from < end && (from > 0 || is_web)) text.replace(start + from, end - from, masked);
  }
}

void mask_settings(std::string& text) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t sign = 0; (sign = text.find('=', sign)) != std::string::npos;) {
    constexpr std::size_t longest = 12;
    const std::size_t start = ++sign;
    const std::string before = core::lower(text.substr(start - std::min(start, longest), std::min(start, longest)));
    if (std::ranges::none_of(secret_settings, [&](std::string_view key) { return before.ends_with(key); })) continue;
    sign = std::min(text.find_first_of(";& \t\n\"'", start), text.size());
    const std::string_view value = std::string_view(text).substr(start, sign - start);
    if (is_switch_or_id(value) || value == "VALUE" || value.starts_with('$')) continue;
    result.append(text, copied, start - copied).append(masked);
    copied = sign;
  }
  text = result.append(text, copied);
}

void mask_pem_blocks(std::string& text) {
  for (std::size_t start = 0; (start = text.find("-----BEGIN ", start)) != std::string::npos;) {
    const std::size_t ending = text.find("-----END ", start);
    const std::size_t last = ending == std::string::npos ? ending : text.find("-----", ending + 5);
    text.replace(start, last == std::string::npos ? last : last + 5 - start, masked);
  }
}

struct Detector {
  Places places;

  // `name` is what the value goes by: its key, or that of its list, or the name beside it in a pair.
  void search(const Json& value, const std::string& pointer, const std::string& name, bool is_held) {
    if (value.is_string() || value.is_number()) {
      const std::string text = core::text_at(value, "");
      const bool is_named = (is_held && name != "name") || is_secret_name(name);
      if ((is_named && (value.is_number() || !is_switch_or_id(text))) || has_secret_shape(text)) places.insert(pointer);
    }
    if (!value.is_structured()) return;
    const std::string lowered = core::lower(name);
    is_held =
        is_held || std::ranges::any_of(secret_holders, [&](std::string_view each) { return lowered.ends_with(each); });
    std::string flag;  // In a list of arguments, it names the next one.
    for (const auto& [key, item] : value.items()) {
      const std::string inner = !value.is_array() ? name_of(value, key, name, pointer) : flag.empty() ? name : flag;
      search(item, core::child_pointer(pointer, key), inner, is_held);
      const std::string text = core::text_at(item, "");
      flag = text.starts_with('-') && text.find_first_of("= ") == std::string::npos && is_secret_name(text) ? text : "";
    }
  }

  static std::string name_of(const Json& object, const std::string& key, const std::string& outer,
                             const std::string& pointer) {
    if (outer == "permissions") return outer;
    if (key == "data" && core::contains_ignoring_case(pointer, "certificate")) return "certificate";
    if (key != "value" && key != "defaultValue") return key;
    for (const char* label : {"/name", "/key"}) {
      if (const std::string name = core::text_at(object, label); is_secret_name(name)) return name;
    }
    return core::contains_ignoring_case(core::text_at(object, "/type"), "secure") ? "secret" : outer;
  }
};

}  // namespace

bool is_secret_name(std::string_view name) {
  const std::vector<std::string> words = core::words_of(name);
  if (words.empty() || std::ranges::contains(secret_endings, words.back())) return !words.empty();
  const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
  if (std::ranges::contains(secret_endings, before + words.back())) return true;
  if (std::ranges::contains(harmless_endings, words.back()) || words.front() == "existing" || before == "pull")
    return false;
  if (words.back() == "key" && !before.empty()) return !std::ranges::contains(public_keys, before);
  const std::string whole = core::join(words, "");
  return whole.ends_with("token") ||
         std::ranges::any_of(secret_parts, [&](std::string_view part) { return whole.contains(part); });
}

std::string without_secret_shapes(std::string_view text) {
  std::string result(text);
  mask_pem_blocks(result);
  mask_url_passwords(result);
  mask_settings(result);
  return result;
}

Places detected_in(const Json& value, const std::string& pointer) {
  Detector detector;
  detector.search(value, pointer, pointer.substr(pointer.rfind('/') + 1),
                  core::contains_ignoring_case(pointer, "protectedSettings/"));
  return std::move(detector.places);
}

}  // namespace azkctl::secrets
