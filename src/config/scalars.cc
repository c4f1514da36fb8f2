#include "config/scalars.h"

#include <cctype>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/resource_id.h"
#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "config/opaque.h"

namespace azkctl::config {
namespace {

bool has_invisible(std::string_view text) {
  return std::ranges::any_of(
      words("\u00a0", "\u00ad", "\u200b", "\u200e", "\u200f", "\u202f", "\u2060", "\u3000", "\ufeff"),
      [&](std::string_view each) { return text.contains(each); });
}

// A finding has the path of the whole, which is broken with it.
void check_scalars_within(const Cursor& cursor, const yaml::Node& node) {
  for (const yaml::Node& item : node.items) check_scalars_within(cursor, item);
  for (const yaml::Entry& entry : node.entries) check_scalars_within(cursor, entry.value);
  if (node.kind != yaml::Kind::Scalar || cursor.reading.is_full()) return;
  if (!Cursor{node, cursor.path, cursor.reading}.is_as_meant())
    cursor.reading.diagnostics.back().position = node.position;
}

// For the findings in a body. One whose path is longer than any of Azure's gets the position of what is around it.
void note_positions(const Cursor& cursor) {
  constexpr std::size_t longest_path = 300;
  for (const yaml::Entry& entry : cursor.node.entries) {
    if (cursor.path.size() + entry.key.size() >= longest_path) continue;
    const Cursor inner{entry.value, key_path(cursor.path, entry.key), cursor.reading};
    cursor.reading.source.positions[inner.path] = entry.position;
    note_positions(inner);
  }
  for (std::size_t i = 0; i < cursor.node.items.size() && cursor.path.size() < longest_path; ++i)
    note_positions(cursor.enter(i));
}

// In the short form, which is Azure's too.
Result<std::string> parse_ipv6_cidr(std::string_view written) {
  const auto parts = core::split(written, '/');
  const std::int64_t prefix = parts.size() == 2 ? core::parse_integer(parts[1]).value_or(-1) : -1;
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  if (prefix < 1 || prefix > 128 || inet_pton(AF_INET6, std::string(parts[0]).c_str(), bytes.data()) != 1)
    return fail(fmt::format("'{}' is not an IPv6 range", written), "write it as fd12:3456:789a::/64");
  std::array<char, INET6_ADDRSTRLEN> text{};
  return fmt::format("{}/{}", inet_ntop(AF_INET6, bytes.data(), text.data(), text.size()), prefix);
}

Result<std::string> parse_name(std::string_view written) {
  if (written.empty()) return fail("a name cannot be empty");
  if (written.find_first_of(R"(/\?#%&<>:"' )") != std::string_view::npos || written.ends_with('.') ||
      written != core::printable(written) || has_invisible(written)) {
    return fail(fmt::format("'{}' cannot be part of an Azure id", written),
                "use letters, digits, '-', '_' and inner dots");
  }
  return std::string(written);
}

Result<Scope> parse_scope(std::string_view written) {
  if (!written.starts_with('/')) return TRY(parse_choice<ScopeKind>(written));
  const auto segments = core::split(written.substr(1), '/');
  const bool is_id = segments.size() % 2 == 0 && core::equals_ignoring_case(segments[0], "subscriptions") &&
                     is_guid(segments[1]) &&
                     std::ranges::all_of(segments, [](std::string_view each) { return parse_name(each).has_value(); });
  if (!is_id)
    return fail(fmt::format("'{}' is not an Azure id", written), "write /subscriptions/GUID/resourceGroups/NAME/...");
  return std::string(written);
}

}  // namespace

Result<std::string> parse_id_of(std::string_view written, std::string_view type) {
  const ResourceId id{std::string(written)};
  if (written.starts_with('/') && parse_scope(written) && id.is_a(type) && id.parent().is_a("resourceGroups"))
    return id.text();
  return fail(fmt::format("'{}' is not the id of a resource of the type {}", written, type),
              fmt::format("write /subscriptions/GUID/resourceGroups/GROUP/providers/{}/NAME", type));
}

std::string format_as(const Scope& scope) {
  const auto* id = std::get_if<std::string>(&scope);
  return id != nullptr ? *id : std::string(format_as(std::get<ScopeKind>(scope)));
}

Codec<std::string> text() {
  return scalar<std::string>({.noun = "text"}, [](std::string_view written) { return std::string(written); });
}

Codec<std::string> command() {
  return scalar<std::string>({.noun = "text", .is_command = true},
                             [](std::string_view written) { return std::string(written); });
}

Codec<std::string> name() { return scalar<std::string>({.noun = "a name"}, parse_name); }
Codec<std::string> region() { return scalar<std::string>({.noun = "a region"}, parse_region); }
Codec<core::Cidr> cidr() { return scalar<core::Cidr>({.noun = "an IPv4 range"}, core::parse_cidr); }
Codec<std::string> ipv6_cidr() { return scalar<std::string>({.noun = "an IPv6 range"}, parse_ipv6_cidr); }
Codec<core::Ipv4> address() { return scalar<core::Ipv4>({.noun = "an IPv4 address"}, core::parse_ipv4); }
Codec<core::Version> version() { return scalar<core::Version>({.noun = "a version"}, core::parse_version); }
Codec<core::Quantity> quantity() { return scalar<core::Quantity>({.noun = "a quantity"}, core::parse_quantity); }

Result<Surge> parse_surge(std::string_view written) {
  const bool percent = written.ends_with('%');
  const auto amount = core::parse_integer(core::trim(written.substr(0, written.size() - (percent ? 1 : 0))));
  if (!amount || *amount < 0 || *amount > (percent ? 100 : 1000)) {
    return fail(fmt::format("'{}' is neither a number of nodes nor a percentage", written), "write it as 1 or 33%");
  }
  return Surge{.amount = static_cast<int>(*amount), .percent = percent};
}

Result<Taint> parse_taint(std::string_view written) {
  const auto parts = core::split(written, ':');
  const auto pair = core::split(parts[0], '=');
  if (parts.size() != 2 || pair.size() > 2 || pair[0].empty()) {
    return fail(fmt::format("'{}' is not a taint", written), "write key=value:Effect, as sku=gpu:NoSchedule");
  }
  Taint result{.key = std::string(pair[0]), .effect = TRY(parse_choice<TaintEffect>(parts[1]))};
  if (pair.size() == 2) result.value = pair[1];
  return result;
}

Codec<Surge> surge() { return scalar<Surge>({.noun = "a number or a percentage"}, parse_surge); }
Codec<Taint> taint() { return scalar<Taint>({.noun = "a taint"}, parse_taint); }
Codec<Scope> scope() { return scalar<Scope>({.noun = "a scope"}, parse_scope); }

Codec<std::string> azure_id(std::string_view type) {
  return scalar<std::string>({.noun = "an Azure id"},
                             [type](std::string_view written) { return parse_id_of(written, type); });
}

Codec<std::string> name_or_id() {
  return scalar<std::string>({.noun = "a name or an Azure id"}, [](std::string_view written) -> Result<std::string> {
    if (written.starts_with('/')) return std::get<std::string>(TRY(parse_scope(written)));
    for (const std::string_view each : core::split(written, '/')) TRY(parse_name(each));
    return std::string(written);
  });
}

Codec<std::string> link(std::string_view type) {
  Codec<std::string> codec =
      scalar<std::string>({.noun = "a name or an Azure id", .resource_type = type}, [type](std::string_view written) {
        return written.contains('/') ? parse_id_of(written, type) : parse_name(written);
      });
  codec.read = [type, read = std::move(codec.read)](const Cursor& cursor, std::string& target) {
    if (!read(cursor, target)) return false;
    cursor.reading.source.links.push_back({cursor.path, target, type});
    return true;
  };
  return codec;
}

// The messages do not quote it, since it may hold a password.
Codec<std::string> plain_url(std::vector<std::string_view> schemes) {
  return scalar<std::string>(
      {.noun = "a URL"}, [schemes = std::move(schemes)](std::string_view written) -> Result<std::string> {
        const std::size_t colon = std::min(written.find("://"), written.size());
        const auto parts = core::split(written, '/');
        if (!std::ranges::contains(schemes, written.substr(0, colon)) || parts.size() < 3 || parts[2].empty() ||
            written.contains(' '))
          return fail(fmt::format("this is not a URL that starts with {}://", fmt::join(schemes, ":// or ")));
        if (parts[2].contains('@') && (parts[0] != "ssh:" || parts[2].substr(0, parts[2].find('@')).contains(':')))
          return fail("this URL contains a login, which anyone with read access to the cluster would see",
                      "remove the login from the URL");
        return std::string(written);
      });
}

Codec<std::string> certificate() {
  return scalar<std::string>(
      {.noun = "a certificate", .is_long = true}, [](std::string_view written) -> Result<std::string> {
        const std::string pem = pki::from_base64(core::trim(written)).value_or(std::string(written));
        if (pem.contains("-----BEGIN CERTIFICATE-----") && !pem.contains("PRIVATE KEY")) return pki::base64(pem);
        return fail("this is not a certificate", "write its PEM text after '|', or that text in base64");
      });
}

Codec<std::string> one_of(std::vector<std::string_view> choices) {
  Shape shape{.kind = Shape::Kind::Choice, .noun = "one word", .choices = {choices.begin(), choices.end()}};
  return scalar<std::string>(std::move(shape),
                             [choices = std::move(choices)](std::string_view written) -> Result<std::string> {
                               return std::string(choices.at(TRY(parse_choice(written, choices))));
                             });
}

Codec<std::string> guid() {
  return scalar<std::string>({.noun = "a GUID"}, [](std::string_view written) -> Result<std::string> {
    if (!is_guid(written)) return fail(fmt::format("'{}' is not a GUID", written), "use the id, not the name");
    return core::lower(written);
  });
}

Codec<int> integer(int least, int most) {
  return scalar<int>(
      {.kind = Shape::Kind::Integer, .noun = "a whole number", .least = least, .most = most},
      [least, most](std::string_view written) -> Result<int> {
        const auto value = core::parse_integer(written);
        if (!value) return fail(fmt::format("'{}' is not a whole number", written), "write only digits, with no unit");
        if (*value < least) {
          return fail(fmt::format("{} is below the minimum, {}", written, least),
                      fmt::format("write {} or more", least));
        }
        if (*value > most) {
          return fail(fmt::format("{} is above the maximum, {}", written, most), fmt::format("write {} or less", most));
        }
        return static_cast<int>(*value);
      });
}

Codec<double> number() {
  return scalar<double>(
      {.kind = Shape::Kind::Number, .noun = "a number"}, [](std::string_view written) -> Result<double> {
        if (const auto value = core::parse_number(written)) return *value;
        return fail(fmt::format("'{}' is not a number", written), "write it with a decimal point and no unit, as 0.25");
      });
}

Codec<bool> boolean() {
  return scalar<bool>({.kind = Shape::Kind::Boolean, .noun = "true or false"},
                      [](std::string_view written) -> Result<bool> {
                        if (const auto value = yaml::parse_boolean(written)) return *value;
                        return fail(fmt::format("'{}' is neither true nor false", written));
                      });
}

Codec<core::Document> free_form(std::string_view type) {
  const auto shape = share({.kind = Shape::Kind::Free, .noun = "a mapping", .resource_type = type});
  return {shape,
          [shape](const Cursor& cursor, core::Document& target) {
            if (!cursor.fits(*shape)) return false;
            check_scalars_within(cursor, cursor.node);
            if (!cursor.path.ends_with(".values")) note_positions(cursor);
            target = yaml::to_json(cursor.node);
            cursor.reading.source.secrets[cursor.path] = secrets_within(cursor.node);
            return true;
          },
          // It may hold secrets, and no key follows from it.
          [](const core::Document&) { return yaml::Node(); }};
}

Codec<Cluster> constant(std::string_view word) {
  const Codec<std::string> only = one_of({word});
  return {only.shape,
          [only](const Cursor& cursor, Cluster& /*unchanged*/) {
            std::string read;
            return only.read(cursor, read);
          },
          [word](const Cluster&) { return yaml::text_node(std::string(word)); }};
}

Result<std::string> parse_region(std::string_view written) {
  std::string region = core::region_name(written);
  if (region.empty() || !std::ranges::all_of(region, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    return fail(fmt::format("'{}' is not a region", written), "write it as westeurope or West Europe");
  }
  return region;
}

bool is_guid(std::string_view text) {
  constexpr std::string_view pattern = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(
      text, pattern, [](unsigned char c, char wanted) { return wanted == '-' ? c == '-' : std::isxdigit(c) != 0; });
}

bool is_host(std::string_view text) {
  return !text.empty() &&
         core::lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-:") == std::string::npos;
}

std::string format_as(const Surge& surge) { return fmt::format("{}{}", surge.amount, surge.percent ? "%" : ""); }

std::string format_as(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value ? "=" : "", taint.value.value_or(""), taint.effect);
}

}  // namespace azkctl::config
