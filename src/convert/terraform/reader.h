// Follows the references between a configuration's resources, and reads their arguments into ARM bodies.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "convert/azurerm.h"
#include "convert/terraform/configuration.h"

namespace azkctl::convert {

// An argument or a block, with the resource that it is written in.
struct Setting {
  const Instance* instance = nullptr;
  hcl::Value value;
  std::string address;

  explicit Setting(const Instance& whole) : instance(&whole), value(whole.written), address(whole.address) {}
  Setting operator[](std::string_view name) const;  // Of a list of blocks, the first one's. Null if absent.
  std::vector<Setting> items() const;
  bool is_absent() const;
  Place place() const;
};

// Whether they are sure to be the same. Letter case does not count, as in Azure's names and ids.
bool is_same(const hcl::Value& a, const hcl::Value& b);

// The attribute as other resources see it. `path` is dotted, and a number in it an index.
hcl::Value attribute_of(const Instance& instance, std::string_view path);

// An import describes what azkctl would build. A check describes what Terraform builds, also where azkctl could not:
// then a VNet is new if the configuration makes it, whatever its group and its route tables.
enum class Purpose { Import, Check };

// What a part of the file was made from.
struct Origin {
  Setting setting;
  bool is_arm = false;  // It has Azure's own names, as azapi's `body` and an item of `agentPoolProfiles` do.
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

// Why there is none. `read` has the findings of reading the configuration.
std::unexpected<Error> no_cluster(const std::string& path, const Imported& read);

struct TerraformReader {
  const Configuration& configuration;
  Imported& into;
  Purpose purpose = Purpose::Import;
  std::set<const Instance*> used;
  Origins origins;                                                           // Of the cluster at hand.
  mutable std::map<std::string_view, std::vector<const Instance*>> by_type;  // Filled by the first call of `all`.

  void trace(const std::string& pointer, const Setting& setting) { origins.emplace(pointer, Origin{setting}); }

  std::vector<const Instance*> all(std::string_view type) const;

  // The resource of that type whose attribute this value is; null if there is none.
  const Instance* find(std::string_view type, std::string_view attribute, const hcl::Value& value) const;

  // With gaps for what is unknown or sensitive, and its scalars converted to `kind`.
  Json json_of(const Setting& setting, hcl::Kind kind = hcl::Kind::Text) const;

  // Lists what the rows do not know.
  Json body_of(const Setting& block, const std::vector<Row>& rows) const;

  // Counts the resource as imported, and lists its arguments but for these.
  void use(const Instance* instance, std::initializer_list<std::string_view> arguments);
};

// The VNet and the subnets of one cluster.
class TerraformNetwork {
 public:
  TerraformNetwork(TerraformReader& reader, const Instance& cluster, Draft& draft)
      : reader_(reader), cluster_(cluster), draft_(draft) {}

  // `granted` are the scopes on which the cluster has a role. They tell which other subnets are meant for it.
  void describe(const std::vector<Setting>& pools, const std::vector<hcl::Value>& granted);

  // What azapi makes, and the cluster's keys that name those. Call it once the cluster is described.
  void describe_entries();

  Json word_for(const hcl::Value& id) const;
  Json subnet_named(const hcl::Value& id) const;  // Null unless it is one of the file's.
  bool is_vnet(const hcl::Value& id) const;

 private:
  struct Subnet {
    hcl::Value id;
    std::optional<Setting> block;  // None if only its id is known.
  };

  void add(const Setting& id);
  const Instance* attached(std::string_view kind, std::string_view type) const;
  void describe_vnet(const Setting& first_id, bool stays);
  bool describe_subnets(const Setting& first_id, bool stays);
  void describe_gateway();

  Json link_to(const Setting& id) const;
  const Instance* nameable(std::string_view kind, const hcl::Value& subnet) const;
  void describe_attachments(const std::string& at, const hcl::Value& subnet);
  void describe_peerings();
  Json entry_body(const Setting& setting) const;
  void describe_entry(const Instance& resource);

  TerraformReader& reader_;
  const Instance& cluster_;
  Draft& draft_;
  const Instance* vnet_ = nullptr;
  std::vector<Subnet> subnets_;
};

}  // namespace azkctl::convert
