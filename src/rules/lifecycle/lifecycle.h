// Rules for what retires, by the table catalog/retirements.txt. They review a file's
// cluster and a running one alike.
#pragma once

#include <string>

#include "catalog/retirements.h"
#include "rules/review.h"

namespace azkctl::rules {

// A version is reported if its support ends before `horizon`.
void check_retirements_until(Review& review, Date horizon);
inline void check_retirements(Review& review) { check_retirements_until(review, review.context.today); }

// Its parts, a file each.
void check_support(Review& review, Date horizon);
void check_retiring_size(Review& review, const Machines& machines);
void check_retiring_os(Review& review, const Machines& pool);
void check_retiring_image(Review& review, const Machines& machines);
void check_retiring_features(Review& review);

// "ended on 2026-09-30", or "ends in 2027-03".
std::string ending(const catalog::LastDay& day, Date today);

// When this cluster's support for the version ends. Null if the table does not have it.
const catalog::LastDay* support_of(const config::Cluster& cluster, const core::Version& version);

// Each returns whether it reported something: an unknown size of a series that the catalog knows, or an image on
// which Kubernetes cannot be installed.
bool report_gap_in_series(Review& review, const Machines& machines);
bool report_image_without_apt(Review& review, const Machines& machines);

}  // namespace azkctl::rules
