// Objects from a running cluster: which are counted through their controller, and which have ended.
#pragma once

#include "fit/workload/objects.h"

namespace azkctl::workload {

struct Owner {
  std::string kind;  // Empty: there is none.
  std::string name;
};
Owner controller_of(const Object& object);

// Whether its controller is among the objects, or that controller's own.
bool has_listed_owner(const Object& object, const Objects& objects);

// A pod or a Job that needs no node any more.
bool has_ended(const Object& object);

}  // namespace azkctl::workload
