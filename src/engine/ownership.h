// Azure is the state: whose a resource is, and what we declared on it, are written on the resource itself.
// docs/state.md gives the format, which every later release must be able to read.
#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/resource.h"

namespace azkctl::engine {

// What the last write declared, so that a later one can tell what was dropped from the file.
struct Record {
  std::set<std::string, core::LessIgnoringCase> tag_keys;
  std::set<std::string> written;               // Pointers of Undoable fields.
  std::map<std::string, std::string> patched;  // Pointers of Patched fields, with their values' hashes.
  Claims claims;

  bool operator==(const Record&) const = default;
};

Record record_of(const Resource& resource);

// `id` is the marked resource's: claims of its own children are stored short.
Record read_record(const Json& body, Mark mark, const ResourceId& id);
void write_record(Json& body, Mark mark, const ResourceId& id, const Record& record);

std::string tags_pointer(Mark mark);
Tags tags_of(const Json& body, Mark mark);

struct Owner {
  std::string identity;       // Empty: no cluster of azkctl's.
  bool later_format = false;  // Marked by a later release, so we cannot tell what it recorded.
};

// Tags that Azure copied from another resource, as AKS does into its node group, name no owner.
Owner owner_of(const Json& body, Mark mark, const ResourceId& id);

// The same for any kind of mark: a claim is looked up on its holder in `state`.
Owner owner_of(const Resource& resource, const Json& live, const State& state);

// Sets the resource's tags, its owner and its record in a new or live body, and removes the tags that we set before
// and no longer declare. Other people's tags stay, and so do earlier claims, which `release_claim` ends.
void mark_as_owned(Json& body, const Resource& resource);

// Blanks the hashes that may have been taken over secrets. Returns whether there were any.
bool drop_bare_hashes(Record& record);

Claims claims_of(const Json& holder_body, const ResourceId& holder);
void release_claim(Json& holder_body, const ResourceId& holder, const ResourceId& claimed);

// Stands in for the record that an untagged resource cannot have, and names its Undoable fields. Of a resource that is
// sent whole, it is a hash of all fields with secrets masked.
std::string receipt_for(const Field& field);
std::string receipt_for(const Resource& resource);

// From what Azure fixes when it makes a resource, such as the time. Empty if it shows nothing of the kind, or if this
// resource needs no birthmark.
std::string birthmark_of(const Resource& resource, const Json& live);

// The one that its claim has; empty if none.
std::string noted_birthmark(const Resource& resource, const State& state);

// Notes the receipt and the birthmark. `live` is null if it is about to be made.
void note_write(Json& holder_body, const Resource& claimed, const Json& live);

}  // namespace azkctl::engine
