#include "local/azure/faults.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"

namespace azkctl::local::azure {
namespace {

constexpr std::int64_t always = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t seconds_a_day = 86'400;

struct FaultForm {
  std::string_view name;
  Fault::Kind kind;
  std::string_view keys;      // Beside those of every kind.
  std::string_view defaults;  // As they would be written.
};

constexpr std::string_view keys_of_every_fault = "match method skip count rate seed";

constexpr std::array fault_forms{
    FaultForm{"fail", Fault::Kind::Fail, "code message", ""},
    FaultForm{"allocation", Fault::Kind::Fail, "code message",
              "method=PUT,match=managedClusters virtualMachine,code=AllocationFailed"},
    FaultForm{"refuse", Fault::Kind::Refuse, "code message status retry-after", ""},
    FaultForm{"throttle", Fault::Kind::Refuse, "retry-after", "status=429,code=TooManyRequests"},
    FaultForm{"busy", Fault::Kind::Refuse, "", "method=PUT PATCH DELETE,status=409,code=AnotherOperationInProgress"},
    FaultForm{"expire", Fault::Kind::Refuse, "", "status=401,code=ExpiredAuthenticationToken"},
    FaultForm{"slow-identity", Fault::Kind::Refuse, "",
              "method=PUT,match=roleAssignments,count=5,status=400,code=PrincipalNotFound"},
    FaultForm{"gateway", Fault::Kind::Gateway, "status", "status=503"},
    FaultForm{"drop", Fault::Kind::Drop, "", ""},
    FaultForm{"stall", Fault::Kind::Stall, "lifetime", "lifetime=150"},
    FaultForm{"lose", Fault::Kind::Lose, "", "method=PUT PATCH POST DELETE"},
    FaultForm{"stale", Fault::Kind::Stale, "lifetime", "method=GET,lifetime=5"},
    FaultForm{"flaky", Fault::Kind::Flaky, "", "rate=20"},
    FaultForm{"token", Fault::Kind::Token, "lifetime", "rate=100"},
    FaultForm{"evict", Fault::Kind::Evict, "", ""},
    FaultForm{"no-join", Fault::Kind::NoJoin, "", ""},
    FaultForm{"drop-tags", Fault::Kind::DropTags, "", "rate=100"},
};

// What `flaky` draws from, until it has one that suits the request. Its stalls are short, or a run would take days.
constexpr std::array transient_faults{"throttle",
                                      "throttle:retry-after=2",
                                      "throttle:retry-after=1",
                                      "gateway",
                                      "gateway:status=502",
                                      "gateway:status=504",
                                      "refuse",
                                      "drop",
                                      "drop",
                                      "stall:lifetime=2",
                                      "lose",
                                      "lose",
                                      "lose",
                                      "busy",
                                      "stale",
                                      "stale",
                                      "expire",
                                      "slow-identity"};

struct FaultKey {
  std::string_view name;
  std::string Fault::* text = nullptr;
  std::int64_t Fault::* number = nullptr;
  std::int64_t least = 0;
  std::int64_t most = 1'000'000'000;
};

constexpr std::array fault_keys{
    FaultKey{.name = "match", .text = &Fault::match},
    FaultKey{.name = "method", .text = &Fault::method},
    FaultKey{.name = "code", .text = &Fault::code},
    FaultKey{.name = "message", .text = &Fault::message},
    FaultKey{.name = "skip", .number = &Fault::skip},
    FaultKey{.name = "count", .number = &Fault::count, .least = 1},
    FaultKey{.name = "rate", .number = &Fault::rate, .least = 1, .most = 100},
    FaultKey{.name = "seed", .number = &Fault::seed},
    FaultKey{.name = "status", .number = &Fault::status, .least = 400, .most = 599},
    FaultKey{.name = "retry-after", .number = &Fault::retry_after, .most = seconds_a_day},
    FaultKey{.name = "lifetime", .number = &Fault::lifetime, .least = 1, .most = seconds_a_day},
};

Result<> set_key(Fault& fault, std::string_view setting) {
  const std::string_view name = setting.substr(0, setting.find('='));
  const std::string_view value = setting.substr(name.size() + 1);
  const FaultKey& key = *std::ranges::find(fault_keys, name, &FaultKey::name);
  if (key.text != nullptr) {
    fault.*key.text = value;
    return {};
  }
  const auto number = core::parse_integer(value);
  if (!number || *number < key.least || *number > key.most) {
    return fail(fmt::format("a fault's {} must be a number from {} to {}, not '{}'", name, key.least, key.most, value));
  }
  fault.*key.number = *number;
  return {};
}

// SplitMix64, whose whole state is one number.
std::uint64_t draw_number(Fault& fault, std::uint64_t sides) {
  std::uint64_t mixed = static_cast<std::uint64_t>(fault.seed) + 0x9E3779B97F4A7C15U;
  fault.seed = static_cast<std::int64_t>(mixed);
  mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
  return (mixed ^ (mixed >> 31U)) % sides;
}

bool applies_to(const Fault& fault, std::string_view method, std::string_view path) {
  const auto holds_one_of = [](std::string_view text, std::string_view parts) {
    return parts.empty() ||
           std::ranges::any_of(core::split(parts, ' '), std::bind_front(core::contains_ignoring_case, text));
  };
  return holds_one_of(path, fault.match) && holds_one_of(method, fault.method);
}

bool hits(Fault& fault, std::string_view method, std::string_view path) {
  if (fault.count == 0 || !applies_to(fault, method, path)) return false;
  if (fault.skip > 0) {
    --fault.skip;
    return false;
  }
  if (std::cmp_greater_equal(draw_number(fault, 100), fault.rate)) return false;
  --fault.count;
  return true;
}

}  // namespace

Result<Fault> parse_fault(std::string_view spec) {
  const std::string_view name = spec.substr(0, spec.find(':'));
  const auto* form = std::ranges::find(fault_forms, name, &FaultForm::name);
  if (form == fault_forms.end()) {
    return fail(fmt::format("'{}' is not a kind of fault", name),
                fmt::format("use one of {}, as in flaky:seed=7",
                            fmt::join(fault_forms | std::views::transform(&FaultForm::name), ", ")));
  }
  const std::string keys = fmt::format("{} {}", keys_of_every_fault, form->keys);
  std::vector<std::string_view> settings;
  if (name != spec) settings = core::split(spec.substr(name.size() + 1), ',');
  for (const std::string_view setting : settings) {
    const std::string_view key = setting.substr(0, setting.find('='));
    if (!key.empty() && key != setting && std::ranges::contains(core::split(keys, ' '), key)) continue;
    return fail(fmt::format("'{}' is not a setting of the fault '{}'", setting, name),
                fmt::format("write KEY=VALUE, with one of these keys: {}", core::trim(keys)));
  }
  if (!form->defaults.empty()) settings.insert_range(settings.begin(), core::split(form->defaults, ','));

  const bool has_rate = std::ranges::any_of(settings, [](std::string_view each) { return each.starts_with("rate="); });
  Fault fault{.kind = form->kind, .count = has_rate ? always : 1};
  for (const std::string_view setting : settings) TRY(set_key(fault, setting));
  return fault;
}

std::optional<Fault> trigger_fault(std::vector<Fault>& faults, Fault::Kind kind, std::string_view method,
                                   std::string_view path) {
  for (Fault& fault : faults) {
    if (fault.kind == kind && hits(fault, method, path)) return fault;
  }
  return std::nullopt;
}

std::optional<Fault> trigger_request_fault(std::vector<Fault>& faults, std::string_view method, std::string_view path) {
  for (Fault& fault : faults) {
    if (fault.kind < Fault::Kind::Refuse || fault.kind > Fault::Kind::Flaky || !hits(fault, method, path)) continue;
    if (fault.kind != Fault::Kind::Flaky) return fault;
    while (true) {
      Fault drawn = parse_fault(transient_faults.at(draw_number(fault, transient_faults.size()))).value();
      if (applies_to(drawn, method, path)) return drawn;
    }
  }
  return std::nullopt;
}

}  // namespace azkctl::local::azure
