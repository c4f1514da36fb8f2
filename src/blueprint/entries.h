// The entries of `resources`: ARM resources of any type, and the words by which the file refers to them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "blueprint/claims.h"
#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// A mistake in an entry, or in a reference to an entry.
struct Flaw {
  std::string path;
  std::string message;
  std::string help;
};

struct Entries {
  engine::Graph graph;  // By rank. Empty if there is a flaw.
  std::vector<Flaw> flaws;

  engine::Graph of(Stage stage) const;
};

Entries entries_of(const Site& site);

// What a key such as a subnet's `routeTable` names: an id, or an entry. Empty if that is a flaw.
ResourceId linked(const Site& site, const std::string& word);

// Whether an entry makes it.
bool is_entry(const Site& site, const ResourceId& id);

// The value with each `$id(WORD)` that starts a text or a key replaced.
Result<Json> with_ids(const Json& value, const std::function<Result<ResourceId>(const std::string& word)>& id_of);
Result<Json> with_ids(const Site& site, const Json& value);

// The ids among its texts and keys.
std::vector<ResourceId> ids_within(const Json& value);

// Gives the resource its fields, and the cluster's tags if it takes any. `path` is the body's in the file.
Result<> declare_body(engine::Resource& resource, const Site& site, Json body, const std::string& path);

}  // namespace azkctl::blueprint
