// One resource against its live body. `plan` prints this, and the driver writes from it.
#pragma once

#include <string>
#include <vector>

#include "base/core/diagnostic.h"
#include "engine/resource.h"

namespace azkctl::engine {

// The key of the user's file from which a field has its value.
struct Cause {
  std::string key;       // As `nodePools[batch].vmSize`. Empty if there is none.
  bool is_whole = true;  // Else the field is one of several that the key decides.
  std::string file;      // Empty if the key is not written.
  core::Position position;
  core::Document value;  // As written. Null for a default, and within `arm`, `body` and `values`.
};

// As shown to people, so a secret's value is already masked.
struct FieldChange {
  std::string path;  // For people, as `properties.count`.
  core::Document from;
  core::Document to;
  std::string pointer;  // For code, as `/properties/count`. Empty if it is no place in a body.
  std::string origin;   // As a Field's.
  Cause cause;          // ops/causes.h finds it, once the plan is made.
  std::string tag;      // The tag's name, for a change of a resource's tag. That may have no pointer.

  // Whether it is one of azkctl's own marks.
  bool is_mark() const;
};

struct Diff {
  std::vector<FieldChange> fields;    // Empty: nothing differs.
  std::vector<std::string> refusals;  // Each names a field that cannot change.
  std::vector<std::string> remarks;
  std::vector<std::string> resent;     // The paths of secrets that cannot be compared. `update` has them.
  std::vector<std::string> respelled;  // The paths that differ just as they did right after the last write.
  std::vector<ResourceId> needs;

  NodeImpact node_impact = NodeImpact::None;  // The highest among the changed fields,
  std::vector<std::string> causes;            // and the origins of those that have it.

  // The live body with the changes made. If fields must be written alone it holds only those of the first turn, and is
  // `partial`.
  core::Document update;
  bool partial = false;
};

Diff diff(const Resource& resource, const Json& live);

// Of a resource that is sent whole: a hash of what Azure shows in the places where that is not what the file has. Empty
// if there are none.
std::string answer_in(const Resource& resource, const Json& live);

// As people may see it.
FieldChange change_of(const Resource& resource, const Field& field, const Json& live);

// The fields of a new resource.
std::vector<FieldChange> initial_fields(const Resource& resource);

// "/properties/count" as "properties.count".
std::string dotted(std::string_view pointer);

}  // namespace azkctl::engine
