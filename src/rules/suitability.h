// What machines ask of their VM size. The rules report each unmet need; a suggested size meets them all.
#pragma once

#include <optional>
#include <string_view>

#include "rules/review.h"

namespace azkctl::rules {

// What an image's URN tells. Absent: it does not say.
struct ImageTraits {
  bool ubuntu = false;
  std::optional<bool> arm64;
  std::optional<int> generation;

  bool boots_on(const catalog::Size& size) const;
};
ImageTraits traits_of(std::string_view image);

inline constexpr int ubuntu_image_gib = 30;

// The OS disk's size if it is to be ephemeral.
int ephemeral_gib(const Review& review, const Machines& machines);

// What Trusted Launch keeps of the local store.
int reserved_gib(const Machines& machines);

bool is_premium(const config::Disk& disk);

// A size in the region that suits the machines and is no smaller than theirs: the one with the fewest vCPUs, then the
// most like theirs, then the cheapest. For an ephemeral disk, likeness comes first. None if there is none. It is never
// of a series that retires.
Remedy use_other_size(Review& review, const Machines& machines, int least_vcpus = 2);

// The same for a size that retires or has too few vCPUs. Its twin comes first: in its own series, or in v5 if that
// retires.
Remedy use_twin_or_other_size(Review& review, const Machines& machines, int least_vcpus = 2);

// The same, but `machines.size` itself if it suits them.
Remedy use_this_size_or_other(Review& review, const Machines& machines);

}  // namespace azkctl::rules
