// What should exist, as data.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/core/json.h"
#include "base/core/resource_id.h"
#include "base/core/text.h"
#include "base/secrets/detection.h"

namespace azkctl::engine {

using Tags = std::map<std::string, std::string, core::LessIgnoringCase>;

// How a field is kept true once its resource exists.
enum class UpdatePolicy {
  Always,         // A difference is written.
  Undoable,       // A difference is written. The record notes the field, so that a later run sees its line deleted.
  Fallback,       // The default of a key with no line. Sent at creation, and once if the record still notes the field.
  Undo,           // A default that is not sent at creation, but only once, if the record still notes the field.
  AfterCreation,  // Not sent at creation. From then on, a difference is written.
  Fixed,          // A difference is refused, unless the field has a NodeImpact.
  AtCreation,     // Never compared.
  WriteOnly,      // Azure never returns it. It is not compared, and goes along with every write.
  Patched,        // The user's own ARM path. Azure may never return it, so a hash of its value is recorded too.
};

// What it takes for running nodes to get a field's new value.
enum class NodeImpact { None, Roll, Replace };

struct Verdict {
  bool same = true;
  std::string refusal;  // Why this difference cannot be written.
};

// Compares a wanted value with the live one, which is null when absent. compare.h has the usual ones.
using Comparison = std::function<Verdict(const Json& wanted, const Json& live)>;

// A secret that is made for the creation and then discarded.
enum class Generated { No, Password, SshPublicKeys, SshKeyData };

// One declared part of a resource's body. The diff sees nothing else.
struct Field {
  std::string pointer;
  core::Document value;  // Null: left out at creation, removed in an update.
  UpdatePolicy update_policy = UpdatePolicy::Always;
  Comparison compare;  // Empty: `ignoring_case`.
  std::string origin;  // The path in the user's file.
  NodeImpact node_impact = NodeImpact::None;
  std::string_view remedy;  // What a refusal advises. With one, a Patched field cannot change.

  std::string read_from;        // Where the live value is, if not at `pointer`.
  core::Document absent_means;  // Azure's default, where Azure leaves it out of replies.
  std::string foreign_prefix;   // Keys or items that start so are Azure's: not compared, and kept.
  std::string own_prefix;       // In a list that others add to, only the items whose names start so are ours.
  std::string shown;            // What a plan shows in place of a value that is too long to read.
  bool routine = false;         // The same on every such resource, so a plan does not list it at creation.
  int turn = 0;                 // If set, Azure takes this change only in a request of its own. Lower turns go first.
  Generated generated = Generated::No;
  std::function<Json(const Json&)> finish;  // Gives the value its last form, once the references are filled in.
  std::vector<ResourceId> needs;            // What must be done first when this field changes.

  bool is_sent_at_creation() const {
    return update_policy != UpdatePolicy::AfterCreation && update_policy != UpdatePolicy::Undo;
  }
};

// A value that another resource has only once it exists.
struct Reference {
  ResourceId target;
  std::vector<std::string> sources;  // Pointers into it; the first with a value counts. A key `*` is any key.
  std::string pointer;               // Where the value goes, as a field that never changes;
  std::string placeholder;           // or else the text that stands for it within other fields' values.
};

enum class Ownership {
  Owned,          // One of this name that is not ours is refused.
  OwnedIfAbsent,  // One that is not ours is used as it is.
  Borrowed,       // Must exist, and is never written.
};

// Where a resource says whose it is.
enum class Mark { TopTags, PropertyTags, Description, Claim };

// What a holder's tags keep about a resource, so that it can be found and deleted when the file no longer names it.
struct Claim {
  std::string api_version;  // Empty: the one that azkctl has for its type.
  int rank = 0;             // Of two claimed resources, the one of higher rank is deleted first.
  bool tagged = false;      // Its own tags say whose it is.

  // Of one that is sent whole, noted after each write.
  std::string receipt;         // A hash of what was sent.
  std::string creation_stamp;  // For one without tags: a hash of its creation time or unique id, if Azure shows one.
  std::string answer;          // A hash of what Azure showed where that was not as sent.
  std::string resting_state;   // Its provisioningState, if that reads like an operation in progress.

  bool operator==(const Claim&) const = default;
};
using Claims = std::map<ResourceId, Claim>;

struct Resource {
  ResourceId id;
  std::string label;   // For people, as "pool batch".
  std::string owner;   // The cluster's identity.
  std::string origin;  // The part of the user's file that describes it, if one does.
  Ownership ownership = Ownership::Owned;
  Mark mark = Mark::TopTags;

  std::vector<Field> fields;
  Tags tags;
  std::vector<Reference> references;
  secrets::Places secrets;  // In its body. They are never shown and never hashed.

  // If set, the id's name is a placeholder. The real one is the UUIDv5 of this text and the references' values.
  std::string name_seed;

  ResourceId holder;  // The resource whose tags claim this one. Mark::Claim needs one.
  Claims claims;      // The resources that this one's tags claim.
  int rank = 0;       // For its claim.

  std::vector<ResourceId> needs;  // What must exist first. A run that does not make one takes it for granted.
  std::string exclusion;          // Resources with the same key lock one parent, and are written in turn.

  // Parts of the live body that an update leaves out, because they have requests of their own.
  std::vector<std::string> not_resent;

  std::string api_version;  // Empty: the one that azkctl has for its type.

  // An update sends the declared body in place of the live one, so that what was dropped from it is undone.
  bool sent_whole = false;
  bool may_be_given_to_aks = false;  // By any cluster. AKS then writes that one's tags over its own.
  Claim noted;                       // Its claim, which `resolve` fills in.
};

// Each resource comes after those that it depends on.
using Graph = std::vector<Resource>;

// What exists: each resource's body as Azure returned it.
using State = std::map<ResourceId, core::Document>;

// Null if absent.
const Json& body_in(const State& state, const ResourceId& id);

// The resource with its references filled in and its real name; nothing while a value is not known.
std::optional<Resource> resolve(const Resource& resource, const State& state);

// The body that creates it, with its ownership mark. Generated fields are left for the driver.
Json creation_body(const Resource& resource);

enum class Status { Absent, Running, Deleting, Failed, Succeeded };

// Its `provisioningState`.
std::string state_of(const Json& live);

// A resource without a provisioningState counts as Succeeded, and so does one in another final state, such as Ready.
Status status_of(const Json& live);

// From `powerState`. A resource that is still stopping counts as stopped.
bool is_stopped(const Json& live);

}  // namespace azkctl::engine
