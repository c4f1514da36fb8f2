// What a claim notes of a write, for a resource that has no record of its own or cannot be compared with the file
// alone.
#pragma once

#include <string>

#include "engine/resource.h"

namespace azkctl::engine {

// Stands in for the record that an untagged resource cannot have, and names its Undoable fields. Of a resource that is
// sent whole, it is a hash of all fields with secrets masked.
std::string receipt_for(const Field& field);
std::string receipt_for(const Resource& resource);

// From what Azure fixes when it makes a resource, such as the time. Empty if it shows nothing of the kind, or if this
// resource needs no creation stamp.
std::string creation_stamp_of(const Resource& resource, const Json& live);

// The one that `live` has in the same place as this one; empty if none.
std::string creation_stamp_like(const std::string& other, const Json& live);

// The claim of a resolved resource, as it is to be once Azure has answered its write with `live`. That is null if it is
// about to be made.
Claim claim_after_write(Resource resource, const Json& live);

}  // namespace azkctl::engine
