// What a machine's properties and a scale set's virtualMachineProfile have in common.
#pragma once

#include <string>

#include "local/azure/catalog.h"
#include "local/azure/types.h"

namespace azkctl::local::azure {

// Whose profile it is. A Uniform scale set's instances count as Uniform, and a Flexible one's as Plain.
enum class ProfileOf { Plain, Flexible, Uniform };

// Refuses a size that the resource's region or one of its zones lacks.
Answer<const Size*> offered_size(const std::string& name, const Json& resource);

// Completes and judges the image, the disks as such, the login and Spot.
Answer<> shape_profile(Json& profile, const Size& size, ProfileOf holder, bool has_password);

Answer<> check_custom_data(const Json& custom_data);

// Of a network interface, or of its configuration in a scale set's model.
Answer<> check_accelerated_networking(const Json& interface, const Size& size);

// Of a machine or a scale set.
Answer<> shape_assigned_identities(Subscription& subscription, const Draft& draft);

// The version that an imageReference comes to.
std::string exact_version(const Json& image);

// "1" or "2". Empty if that is not known.
std::string generation_of(const Json& image);

bool is_spot(const Json& profile);

// Compute's answer to a value that it does not take.
std::unexpected<Refusal> invalid_parameter(std::string message);

}  // namespace azkctl::local::azure
