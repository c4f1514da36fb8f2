// What AKS does for a running cluster: maintenance, monitoring, its own add-ons and the autoscaler's profile.
// keys/feature_format.cc says what each field means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/choices.h"

namespace azkctl::config {

enum class NodeOsChannel { NodeImage, SecurityPatch, Unmanaged, None };
constexpr auto spellings(NodeOsChannel) { return words("NodeImage", "SecurityPatch", "Unmanaged", "None"); }

enum class Weekday { Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday };
constexpr auto spellings(Weekday) {
  return words("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday");
}

enum class Week { First, Second, Third, Fourth, Last };
constexpr auto spellings(Week) { return words("First", "Second", "Third", "Fourth", "Last"); }

enum class Nginx { AnnotationControlled, External, Internal, None };
constexpr auto spellings(Nginx) { return words("AnnotationControlled", "External", "Internal", "None"); }

// Dates are as 2027-01-31.
struct DateSpan {
  std::string from;
  std::string to;
};

// Daily without a day, weekly with one, and monthly with a week or a day of the month.
struct Window {
  std::optional<Weekday> day;
  std::optional<Week> week;
  std::optional<int> day_of_month;
  int every = 1;
  std::string start;  // As 02:00.
  int hours = 4;
  std::string utc_offset = "+00:00";
  std::vector<DateSpan> except;
};

struct Maintenance {
  std::optional<Window> node_os;
  std::optional<Window> upgrades;
  std::optional<Window> releases;
};

struct Monitoring {
  std::string workspace;  // An Azure id.
  bool container_insights = true;
  std::vector<std::string> logs;
};

struct KeyVaultSecrets {
  std::optional<std::string> rotation;  // As 2m.
};

struct AppRouting {
  std::optional<Nginx> nginx;
  std::vector<std::string> dns_zones;  // Azure ids.
};

struct AksFeatures {
  std::optional<NodeOsChannel> node_os_channel;
  Maintenance maintenance;
  std::optional<Monitoring> monitoring;
  std::optional<KeyVaultSecrets> key_vault_secrets;
  std::optional<bool> azure_policy;
  std::optional<AppRouting> app_routing;
  std::optional<bool> keda;
  std::map<std::string, std::string> autoscaler;  // By Azure's names, as scan-interval.
};

}  // namespace azkctl::config
