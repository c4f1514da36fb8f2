// The steps of scale sets, Flexible and Uniform, and of the extensions in their models.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto model_pointer = "/properties/virtualMachineProfile";

Answer<> shape_scale_set(Subscription& subscription, const Draft& draft);
Answer<> realize_scale_set(Subscription& subscription, const Draft& draft);
void release_scale_set(Subscription& subscription, const Json& set);
void show_scale_set(const Subscription& subscription, Json& set);

Answer<> realize_model_extension(Subscription& subscription, const Draft& draft);
void release_model_extension(Subscription& subscription, const Json& extension);

bool is_flexible(const Json& set);

}  // namespace azkctl::local::azure
