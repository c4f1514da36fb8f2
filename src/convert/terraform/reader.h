// Follows the references between a configuration's resources, and reads their arguments into ARM bodies.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "convert/azurerm.h"
#include "convert/terraform/index.h"

namespace azkctl::convert {

// An argument or a block, with the resource that it is written in.
struct Setting {
  const Instance* instance = nullptr;
  hcl::Value value;
  std::string address;

  explicit Setting(const Instance& whole) : instance(&whole), value(whole.written), address(whole.address) {}

  // Of a list of blocks, the first one's. Null if absent, and unknown if this is.
  Setting operator[](std::string_view name) const;
  std::vector<Setting> items() const;
  bool is_absent() const;
  Place place() const;
};

// Whether it is null, "" or an empty collection. With `is_exact`, 0 and false count too, because the output of
// `terraform show` has them for an argument that was not written.
bool is_unset(const hcl::Value& value, bool is_exact);

// An import describes what azkctl would build. A check describes what Terraform builds, also where azkctl could not:
// then a VNet is new if the configuration makes it, whatever its group and its route tables.
enum class Purpose { Import, Check };

// What a check writes in an id for the login's subscription, on which no rule depends.
inline constexpr std::string_view some_subscription = "00000000-0000-0000-0000-000000000000";

// What a part of the file was made from.
struct Origin {
  Setting setting;
  bool is_arm = false;  // It has Azure's own names, as azapi's `body` and an item of `agentPoolProfiles` do.

  // The setting with azurerm's name `argument`, or with Azure's name `field` below `properties`. Both are dotted.
  Setting at(std::string_view argument, std::string_view field) const;

  Setting name() const;  // azapi has a resource's name beside its body.
};

// By pointers from `spec`: "" for the cluster, and each pool, subnet or other part that has a block of its own.
using Origins = std::map<std::string, Origin>;

struct DraftedCluster {
  const Instance* instance = nullptr;
  Draft draft;
  Origins origins;
};

// They refer to the configuration. `into` gets the findings, and no text.
std::vector<DraftedCluster> draft_clusters(const Configuration& configuration, Purpose purpose, Imported& into);

// The error for a configuration without a cluster. `read` has the findings of reading the configuration.
std::unexpected<Error> no_cluster(const std::string& path, const Imported& read);

struct TerraformReader {
  const Configuration& configuration;
  Imported& into;
  Purpose purpose = Purpose::Import;
  std::set<const Instance*> used;
  Origins origins;                 // Of the cluster at hand.
  std::set<std::string> networks;  // The addresses of the VNets and subnets that a cluster of the file makes.
  InstanceIndex index{configuration};

  void trace(const std::string& pointer, const Setting& setting) { origins.emplace(pointer, Origin{setting}); }

  const std::vector<const Instance*>& all(std::string_view type) const { return index.all(type); }

  // The resource of that type whose attribute this value is, or else such a data source; null if there is none.
  const Instance* find(std::string_view type, std::string_view attribute, const hcl::Value& value) const;

  // With gaps for what is unknown or sensitive, and its scalars converted to `kind`. With Kind::Null they stay as they
  // are.
  Json json_of(const Setting& setting, hcl::Kind kind = hcl::Kind::Text) const;
  Json json_or_null(const Setting& setting, hcl::Kind kind = hcl::Kind::Text) const;  // Null if it is absent.

  // For a value that is made from the unknown one. `which` says what it is, where its key does not.
  Json gap_for(const Setting& setting, const hcl::Value& unknown, const std::string& which = {}) const;

  // The name that follows `kind` in the id. `noun` is what that names, as "VNet".
  Json part_of(const Setting& id, std::string_view kind, std::string_view noun) const;

  // The ARM body of a block. Adds a finding for each argument that has no row.
  Json body_of(const Setting& block, const std::vector<Row>& rows) const;

  // Of a block that cannot be known: whether this row of it becomes a gap, and the finding that the rest is left out.
  bool needs_gap(const Row& row) const;
  void report_unknown(const Setting& block) const;

  // The finding for an argument or a whole resource that has no place in the file.
  void leave_out(const Setting& setting, std::string_view reason, std::string help = {}) const;

  // Counts the resource as imported, and reports all its arguments except these as left out.
  void use(const Instance* instance, std::initializer_list<std::string_view> arguments);
};

}  // namespace azkctl::convert
