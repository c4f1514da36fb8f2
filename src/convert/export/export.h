// A cluster's graph for another tool. It is the graph that `apply` runs, less azkctl's marks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "blueprint/blueprint.h"
#include "engine/plan.h"

namespace azkctl::convert {

// Stands in ids for the subscription while it is not known.
inline constexpr std::string_view any_subscription = "{subscription}";

struct Subject {
  config::Cluster cluster;
  std::string subscription;
  std::optional<std::string> ssh_public_key;
  engine::Graph graph;
  std::map<std::string, std::string> role_names;  // By the GUIDs that stand for roles which only Azure could name.
  engine::State live;                             // By the graph's ids. Empty unless the cluster is handed over.
};

// Gives the file's tenants and their management clusters the networks that a first `apply` would.
void settle_tenant_networks(std::vector<config::Cluster>& clusters);

// Offline. What an earlier subject makes, such as a shared group, this one only refers to.
Result<Subject> subject_of(const config::Cluster& cluster, blueprint::Inputs inputs,
                           const std::vector<Subject>& earlier);

// Gives a subject that has none the graph of a plan that has nothing to do, with live values in place of omitted ones.
void take_live(Subject& subject, const engine::Plan& plan, const engine::State& state);

struct Exported {
  std::map<std::string, std::string> files;
  std::vector<std::string> notes;  // What the files do not include.
};

Exported export_terraform(const Subject& subject);
Exported export_arm(const Subject& subject);

// Notes on what azkctl does for this cluster that an export does not include.
std::vector<std::string> export_notes(const config::Cluster& cluster);

// Whether it is worth exporting: an Azure resource, and more than a place for azkctl's marks.
bool is_exported(const engine::Resource& resource);

// The body that creates it, without azkctl's marks.
Json plain_body(const engine::Resource& resource);

// If the reference asks for the principal of a resource with a user-assigned identity, that identity. Else empty.
ResourceId principal_identity_of(const Subject& subject, const engine::Reference& reference);

// What the user has to supply.
struct Input {
  std::string pointer;
  std::string name;                                     // In snake_case.
  engine::Generated generated = engine::Generated::No;  // No: the file has it, and it is a secret.
  bool is_number = false;

  bool is_key() const {
    return generated == engine::Generated::SshKeyData || generated == engine::Generated::SshPublicKeys;
  }
};
std::vector<Input> inputs_of(const engine::Resource& resource);

// Lower-case letters, digits and underscores, starting with a letter.
std::string identifier_from(std::string_view name);

}  // namespace azkctl::convert
