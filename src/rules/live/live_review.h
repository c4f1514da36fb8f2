// What the files of live rules share.
#pragma once

#include "rules/live/facts.h"
#include "rules/review.h"

namespace azkctl::rules {

void report_unread(Review& review, const std::string& path, std::string_view what, const Error& error);

// Null if the fact was not needed or could not be read. The latter is reported.
template <typename Value>
const Value* known(Review& review, const Fact<Value>& fact, const std::string& path, std::string_view what) {
  if (fact && !*fact) report_unread(review, path, what, fact->error());
  return fact && *fact ? &**fact : nullptr;
}

void check_subscription(Review& review, const Facts& facts);
void check_existing_network(Review& review, const Facts& facts);

}  // namespace azkctl::rules
