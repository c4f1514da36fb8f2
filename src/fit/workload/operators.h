// What operators make of custom objects, as operators.yaml has it.
#pragma once

#include <deque>
#include <set>

#include "fit/workload/objects.h"

namespace azkctl::workload {

bool is_counted_kind(const std::string& group, const std::string& kind);
std::vector<std::string> counted_kinds_of(const std::string& group);

// An object, and its kind's row as filled from it.
struct Operated {
  const Object* object = nullptr;
  Reader row;
};

// The objects must outlive it.
class Operators {
 public:
  explicit Operators(const Objects& objects);

  const std::vector<Operated>& counted() const { return counted_; }

  // Whether an operator made the object for one of `counted`, as happens in a running cluster.
  bool has_made(const Object& object) const;

  // The custom object that runs this one's pods in its place, or null.
  const Object* replacement_of(const Object& object) const;

  // Warns of each object that may make pods that are not counted, and returns their names.
  std::vector<std::string> name_uncounted() const;

 private:
  const Object* parent_of(const Object& object, const yaml::Node& pattern) const;
  void add(const Object& object, const yaml::Node& pattern, const Object* parent, bool has_children);
  std::vector<const Object*> custom_owners_of(const Object& object) const;
  std::set<const Object*> owners_of_listed_pods() const;

  const Objects& objects_;
  std::deque<yaml::Node> rows_;
  std::vector<Operated> counted_;
  std::set<const Object*> makers_;  // Those of `counted_` that make or scale something.
  std::map<const Object*, const Object*> replacements_;
  std::set<std::pair<std::string, std::string>> controllers_;  // Each namespace with an entry of `through`.
};

}  // namespace azkctl::workload
