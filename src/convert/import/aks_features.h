// Maintenance windows, monitoring, AKS's add-ons and the autoscaler's profile, between ARM bodies and our file.
#pragma once

#include <string_view>

#include "convert/draft.h"
#include "engine/resource.h"

namespace azkctl::convert {

// Moves what has a key from the cluster's body, as `describe_cluster` takes it, into the draft.
void describe_features(Draft& draft, Json& body);

// `key` is nodeOs, upgrades or releases. `window` is as Azure's maintenanceWindow, and may hold gaps.
void describe_window(Draft& draft, std::string_view key, const Json& window);

// The window that Azure's older `timeInWeek` means; null unless that is four hours or more on end, on one day.
Json window_of_slots(const Json& time_in_week);

// After `describe_features`. False if the logs go to another workspace than the one for Container Insights.
bool describe_logs(Draft& draft, const Json& workspace, const Json& categories);

// The windows and diagnostic settings of a live cluster, which `state` must hold.
void describe_live_features(Draft& draft, const ResourceId& cluster, const engine::State& state, const Place& place,
                            Imported& into);

}  // namespace azkctl::convert
