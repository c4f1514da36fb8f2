// The record in a resource's tags: what we last declared on it, and what it claims. docs/internals/state.md gives the
// format, which every later release must be able to read.
#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/resource.h"

namespace azkctl::engine {

// What the last write declared, so that a later one can tell what was dropped from the file.
struct Record {
  std::set<std::string, core::LessIgnoringCase> tag_keys;
  std::set<std::string, core::LessIgnoringCase> written;  // Pointers of Undoable fields.
  std::map<std::string, std::string> patched;             // Pointers of Patched fields, with their values' hashes.
  Claims claims;

  bool operator==(const Record&) const = default;
};

Record record_of(const Resource& resource);

// `id` is the marked resource's: claims of its own children are stored short.
Record read_record(const Json& body, Mark mark, const ResourceId& id);
void write_record(Json& body, Mark mark, const ResourceId& id, const Record& record);

std::string tags_pointer(Mark mark);
Tags tags_of(const Json& body, Mark mark);

// How a record holds a value, once that is without its secrets.
std::string safe_hash(const Json& without_secrets);

// Whether an earlier release wrote it, which did not mask secrets before hashing.
bool is_bare_hash(const std::string& hash);

// Blanks the bare hashes. Returns whether there were any.
bool drop_bare_hashes(Record& record);

Claims claims_of(const Json& holder_body, const ResourceId& holder);

// The one that its holder has in `state`.
std::optional<Claim> claim_on(const Resource& resource, const State& state);

// Writes over a claim that the holder has, or with nothing releases it.
void replace_claim(Json& holder_body, const Resource& claimed, const std::optional<Claim>& claim);

}  // namespace azkctl::engine
