// The parts in which one cluster of a configuration becomes a draft.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "convert/terraform/reader.h"

namespace azkctl::convert {

// A cluster or a pool as azurerm or azapi has it.
struct Written {
  Origin origin;
  std::optional<Setting> patch;  // What azapi changes of azurerm's resource.

  Setting at(std::string_view argument, std::string_view field) const;  // As `Origin::at`.
};

struct CurrentCluster {
  TerraformReader& reader;
  const Instance& instance;
  Written written;
  ResourceId id;  // An outline.
  bool is_alone = false;
  Draft draft;

  // The cluster's group. Where azapi's `parent_id` is unknown, that is just a blank.
  ResourceId group() const;
};

// The VNet and the subnets of one cluster, and the entries of `resources`.
class TerraformNetwork {
 public:
  explicit TerraformNetwork(CurrentCluster& cluster)
      : cluster_(cluster), reader_(cluster.reader), draft_(cluster.draft) {}

  // `granted` are the scopes on which the cluster has a role. They tell which other subnets are meant for it.
  void describe(const std::vector<Written>& pools, const std::vector<hcl::Value>& granted);

  // What azapi makes, and the cluster's keys that name those. Call it once the cluster is described.
  void describe_entries();

  Json word_for(const hcl::Value& id) const;   // Null unless the file has one, as an entry's name or VNet.
  Json subnet_named(const Setting& id) const;  // Null unless it is one of the file's.
  bool is_vnet(const hcl::Value& id) const;
  bool is_entry(const Instance* instance) const;

 private:
  struct Subnet {
    Setting id;  // Where it is first named.
    ResourceId path;
    std::optional<Origin> block;  // None if only its id is known.

    bool is_made() const { return block && !block->setting.instance->is_data; }
  };

  // A route table, a security group or a NAT gateway, as a subnet has it.
  struct Attachment {
    Setting id;
    const Instance* association = nullptr;  // Null if the subnet's own block names it.
  };

  // In network.cc.
  std::string key_for(const Setting& id) const;
  void add(const Setting& id);
  void add_granted(const std::vector<hcl::Value>& granted);
  const Instance* vnet_of(const Subnet& subnet) const;
  std::optional<Origin> inline_block(const ResourceId& subnet) const;
  std::string why_kept_in_terraform() const;
  void describe_ranges(const Setting& ranges, const std::string& inner, const std::string& base);
  bool is_first_to_use(const std::string& address);
  void name_vnet();
  void describe_new_vnet();
  void describe_existing_vnet();
  void describe_subnet(const Subnet& subnet, bool stays);

  // In attachments.cc.
  std::optional<Attachment> attachment(const Subnet& subnet, std::string_view kind) const;
  bool has_foreign_gateway() const;
  bool needs_route_table() const;
  void describe_attachments(const Subnet& subnet, const std::string& at);
  void describe_shared_routes(const std::vector<hcl::Value>& granted, bool stays);
  void describe_gateway();

  // In spoke.cc.
  Json link_to(const Setting& id) const;
  void describe_peerings();
  Json entry_body(const Setting& setting) const;
  void describe_entry(const Instance& resource);

  CurrentCluster& cluster_;
  TerraformReader& reader_;
  Draft& draft_;
  const Instance* vnet_ = nullptr;
  std::vector<Subnet> subnets_;
  std::map<std::string, std::size_t> positions_;  // In `subnets_`, by `key_for`.
  std::set<const Instance*> entries_;
};

// The identities of one cluster and of its workloads, and their roles.
class TerraformAccess {
 public:
  TerraformAccess(CurrentCluster& cluster, const TerraformNetwork& network);

  std::vector<hcl::Value> scopes_of_cluster() const;

  void settle_identities(Json& body);  // In the cluster's body, before that is described.
  void describe_workloads();
  void describe_roles();  // Last.

 private:
  std::vector<const Instance*> grants_of(const Setting& identity,
                                         std::initializer_list<std::string_view> attributes) const;
  const Instance* made_identity(const Setting& id) const;
  std::string suffix_of(const Instance& identity) const;
  Json word_for_identity(const Setting& id, const std::string& suffix);
  Json scope_of(const Setting& scope) const;
  Json take_role(const Instance& grant);
  void describe_own_role(const Instance& grant, bool is_kubelet);
  void describe_role_on_cluster(const Instance& grant);
  void describe_credential(const Instance& credential);

  CurrentCluster& cluster_;
  TerraformReader& reader_;
  Draft& draft_;
  const TerraformNetwork& network_;
  Setting own_identity_;  // The ids of user-assigned ones. Absent if there is none.
  Setting kubelet_identity_;
  std::vector<const Instance*> own_grants_;
  std::vector<const Instance*> kubelet_grants_;
  std::set<std::pair<const Instance*, std::string>> granted_;  // Each role of a workload, with its identity's id.
};

}  // namespace azkctl::convert
