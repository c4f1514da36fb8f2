#include "local/azure/aks/maintenance.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/power.h"
#include "local/azure/draft.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto maintenance_type = "Microsoft.ContainerService/managedClusters/maintenanceConfigurations";

struct ScheduleKind {
  std::string_view name;
  std::string_view interval;
  std::int64_t longest;
  std::string_view required;  // Separated by spaces.
};

constexpr auto schedule_kinds = std::to_array<ScheduleKind>({
    {"daily", "intervalDays", 7, "intervalDays"},
    {"weekly", "intervalWeeks", 4, "dayOfWeek"},
    {"absoluteMonthly", "intervalMonths", 6, "dayOfMonth"},
    {"relativeMonthly", "intervalMonths", 6, "dayOfWeek weekIndex"},
});

std::unexpected<Refusal> bad_window(std::string_view reason) {
  return refuse("InvalidParameter", fmt::format("The maintenance window is refused: {}.", reason));
}

Answer<> check_window_schedule(const Json& schedule, bool is_default) {
  std::vector<ScheduleKind> given;
  std::ranges::copy_if(schedule_kinds, std::back_inserter(given), [&](const ScheduleKind& kind) {
    return !core::at(schedule, core::child_pointer("", kind.name)).is_null();
  });
  if (given.size() != 1) return bad_window("it needs exactly one kind of schedule");
  const ScheduleKind& kind = given[0];
  if (is_default && kind.name != "weekly") return bad_window("the configuration 'default' is weekly");
  const Json& when = schedule.at(kind.name);
  if (const auto every = core::integer_at(when, core::child_pointer("", kind.interval));
      every < 1 || every > kind.longest)
    return bad_window(fmt::format("{} must be from 1 to {}", kind.interval, kind.longest));
  for (const std::string_view key : core::split(kind.required, ' ')) {
    if (core::at(when, core::child_pointer("", key)).is_null()) return bad_window(fmt::format("{} is required", key));
  }
  return {};
}

// A start date in the past is refused, also the one that AKS itself once filled in:
// https://github.com/hashicorp/terraform-provider-azurerm/pull/23985
Answer<> shape_window(Json& window, bool is_default, const std::string& today) {
  TRY(check_window_schedule(core::at(window, "/schedule"), is_default));
  if (const auto hours = core::integer_at(window, "/durationHours"); hours < 4 || hours > 24)
    return bad_window("durationHours must be from 4 to 24");
  if (const std::string start = core::text_at(window, "/startTime");
      start.size() != 5 || start[2] != ':' || start > "23:59")
    return bad_window("startTime must be from 00:00 to 23:59");
  put_default(window, "/utcOffset", "+00:00");
  put_default(window, "/startDate", today);
  if (core::text_at(window, "/startDate") < today) return bad_window("its startDate is in the past");
  for (const Json& span : core::list_at(window, "/notAllowedDates")) {
    if (core::text_at(span, "/end") < core::text_at(span, "/start")) return bad_window("a span ends before it starts");
  }
  if (window["notAllowedDates"].empty()) window.erase("notAllowedDates");
  return {};
}

// The recordings show neither a type nor a provisioning state, and 200 for a new one too.
core::Document without_type(Json configuration) {
  configuration.erase("type");
  return configuration;
}

Answer<Reply> put_maintenance(Subscription& subscription, const Call& call) {
  const std::string& id = call.id.text;
  constexpr std::array names{"default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"};
  if (std::ranges::none_of(names, [&](const char* name) { return core::equals_ignoring_case(name, call.id.name); }))
    return refuse("InvalidParameter",
                  fmt::format("'{}' is not the name of a maintenance configuration.", call.id.name));
  const bool is_default = core::equals_ignoring_case(call.id.name, names[0]);
  Json properties = Json::object();
  for (const std::string key : {"maintenanceWindow", "timeInWeek", "notAllowedTime"}) {
    if (const Json& value = core::at(*call.body, "/properties/" + key); !value.empty()) properties[key] = value;
  }
  if (properties.contains("maintenanceWindow") || !is_default)
    TRY(shape_window(properties["maintenanceWindow"], is_default, timestamp(subscription.now).substr(0, 10)));
  subscription.store.put(id,
                         {{"id", id}, {"name", call.id.name}, {"type", maintenance_type}, {"properties", properties}});
  return Reply{.body = without_type(*subscription.store.find(id))};
}

}  // namespace

Answer<Reply> serve_maintenance(Subscription& subscription, const Call& call) {
  const core::Document cluster = TRY(require(subscription, parse_id(call.id.parent())));
  if (call.id.name.empty()) {
    Json all = Json::array();
    for (const core::Document& each : subscription.store.below(call.id.parent(), maintenance_type))
      all.push_back(*without_type(*each));
    return Reply{.body = Json{{"value", all}}};
  }
  if (call.method == "GET") {
    const core::Document found = TRY(require(subscription, call.id));
    return Reply{.body = without_type(*found)};
  }
  if (const std::string state = core::text_at(*cluster, state_pointer); state.ends_with("ing"))
    return refuse("OperationNotAllowed", fmt::format("Another operation ({}) is in progress.", state), 409);
  TRY(check_not_stopped(subscription, call.id, call.method));
  if (call.method == "PUT") return put_maintenance(subscription, call);
  const bool existed = subscription.store.contains(call.id.text);
  subscription.store.erase(call.id.text);
  return Reply{.status = existed ? 200 : 204};
}

}  // namespace azkctl::local::azure
