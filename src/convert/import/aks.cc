// A live AKS cluster as a short file.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/version.h"
#include "blueprint/aks/authorized_ranges.h"
#include "blueprint/aks/settings.h"
#include "blueprint/guards.h"
#include "blueprint/network.h"
#include "blueprint/roles.h"
#include "catalog/node.h"
#include "convert/azurerm.h"
#include "convert/import/aks_file.h"
#include "convert/import/import.h"
#include "engine/diff.h"
#include "engine/ownership.h"

namespace azkctl::convert {
namespace {

// AKS refuses labels and taints of this domain from users, so any that a pool has came from AKS.
void forget_what_aks_adds(Json& pool) {
  constexpr std::string_view domain = "kubernetes.azure.com/";
  for (const char* pointer : {"/properties/nodeLabels", "/properties/nodeTaints"}) {
    const Json all = take(pool, pointer);
    Json kept;
    for (const auto& [key, item] : all.items()) {
      if (!core::lower(all.is_object() ? key : core::text_at(item, "")).starts_with(domain))
        (all.is_object() ? kept[key] : kept.emplace_back()) = item;
    }
    if (!kept.is_null()) core::put(pool, pointer, std::move(kept));
  }
}

class LiveCluster {
 public:
  LiveCluster(const ResourceId& id, const engine::State& state, const catalog::Catalog& catalog, Imported& into)
      : id_(id),
        state_(state),
        catalog_(catalog),
        live_(engine::body_in(state, id)),
        place_{id.group().name() + "/" + id.name()},
        result_(into) {}

  Draft draft(bool names_subscription) {
    std::vector<ResourceId> pools;
    for (const auto& [id, body] : state_) {
      if (id.is_a(types::agent_pool) && id.parent() == id_) pools.push_back(id);
    }
    std::ranges::stable_partition(pools, [&](const ResourceId& id) { return property_of(id, "mode") == "System"; });
    for (const char* key : {"vnetSubnetID", "podSubnetID"}) {
      for (const ResourceId& pool : pools) add_subnet(ResourceId(property_of(pool, key)));
    }
    add_subnet(ResourceId(property_of(id_, "apiServerAccessProfile/subnetId")));
    add_what_is_claimed();
    describe_cluster(draft_, cluster_settings(), place_, result_);
    describe_live_features(draft_, id_, state_, place_, result_);
    if (is_ours(kubelet_identity())) draft_.set("/identity/kubelet", "Create");
    if (names_subscription) draft_.set("/subscription", id_.subscription().name());
    for (const ResourceId& pool : pools) {
      const ResourceId subnet(property_of(pool, "vnetSubnetID"));
      describe_pool(draft_, pool_settings(pool),
                    std::ranges::contains(subnets_, subnet) ? Json(subnet.name()) : Json());
    }
    for (const auto& [id, body] : state_) {
      if (id.is_a(types::federated_credential)) add_workload(id);
    }
    for (const auto& [id, body] : state_) {
      if (id.is_a(types::role_assignment)) add_role(id);
    }
    return draft_;
  }

  std::string_view heading() const {
    return is_ours(id_) ? "Imported from Azure."
                        : "Imported from Azure. `azkctl apply --adopt` takes the cluster over.";
  }

 private:
  std::string property_of(const ResourceId& id, std::string_view key) const {
    return core::text_at(engine::body_in(state_, id), fmt::format("/properties/{}", key));
  }

  bool is_ours(const ResourceId& id) const {
    return engine::owner_of(engine::body_in(state_, id), engine::Mark::TopTags, id).identity ==
           core::lower(place_.file);
  }

  bool is_claimed(const ResourceId& subnet) const {
    return std::ranges::any_of(state_, [&](const auto& entry) {
      return is_ours(entry.first) &&
             engine::read_record(*entry.second, engine::Mark::TopTags, entry.first).claims.contains(subnet);
    });
  }

  // What differs from Azure's defaults, as far as the table knows it. An update keeps all the rest as it is.
  Json settings_of(Json body, std::string_view table, const std::string& label) {
    const std::vector<Row>& rows = rows_of(table);
    Json settings = Json::object();
    for (const Row& row : rows) {
      if (!row.is_setting()) continue;
      const Json value = take(body, row.pointer);
      if (!row.is_default(value) && (value != 0 || (row.key != nullptr && row.key->from_arm(value))))
        put_deep(settings, row.pointer, value);
    }
    for (const std::string& pointer : unmapped(body, rows)) {
      if (pointer.contains("/identity/")) continue;  // An add-on's, which AKS makes.
      result_.drop(place_, fmt::format("{} of {} is not in the file", engine::dotted(pointer), label),
                   "the live cluster keeps it; for a new cluster, write it under arm:");
    }
    return settings;
  }

  Json cluster_settings() {
    Json settings = settings_of(live_, "cluster", "the cluster");
    settings["name"] = id_.name();
    settings["resourceGroup"] = id_.group().name();
    if (settings.contains("identity") && settings["identity"].contains("userAssignedIdentities")) {
      for (Json& identity : settings["identity"]["userAssignedIdentities"]) identity = Json::object();
      if (is_ours(ResourceId(settings["identity"]["userAssignedIdentities"].begin().key())))
        settings["identity"] = nullptr;
    }
    take(settings, "/properties/aadProfile/tenantID");  // Azure fills it in.
    leave_out_own_gateway(settings);
    if (ResourceId(property_of(id_, "apiServerAccessProfile/subnetId")).lies_within(node_group()))
      take(settings, "/properties/apiServerAccessProfile/subnetId");
    constexpr auto no_proxy = "/properties/httpProxyConfig/noProxy";
    if (const Json own = blueprint::own_no_proxy(live_, take(settings, no_proxy)); !own.empty())
      core::put(settings, no_proxy, own);
    if (core::at(live_, "/properties/httpProxyConfig/enabled") == false) take(settings, "/properties/httpProxyConfig");
    // From 1.34 AKS turns it on by itself, and it cannot be turned off.
    if (core::parse_version(property_of(id_, "currentKubernetesVersion")).value_or(core::Version()) >=
        core::Version{1, 34})
      take(settings, "/properties/oidcIssuerProfile/enabled");
    // With a channel the version moves by itself, and the file's is a floor.
    if (const std::string running = property_of(id_, "currentKubernetesVersion");
        !covers(property_of(id_, "kubernetesVersion"), running))
      core::put(settings, "/properties/kubernetesVersion", running);

    return settings;
  }

  // `apply` adds the addresses of azkctl's NAT gateway to the authorized ranges by itself.
  void leave_out_own_gateway(Json& settings) const {
    const config::Cluster named{.name = id_.name(), .resource_group = id_.group().name()};
    const blueprint::Site site(named, id_.subscription().name());
    if (is_ours(blueprint::gateway_id(site)) && !core::list_at(settings, blueprint::ranges_pointer).empty())
      core::put(settings, blueprint::ranges_pointer, blueprint::ranges_without_gateway(site, live_, state_));
  }

  static bool covers(const std::string& wanted, const std::string& running) {
    const Result<core::Version> one = core::parse_version(wanted);
    const Result<core::Version> other = core::parse_version(running);
    return !other || (one && one->covers(*other));
  }

  Json pool_settings(const ResourceId& id) {
    Json settings = settings_of(engine::body_in(state_, id), "pool", "the pool " + id.name());
    settings["name"] = id.name();
    const auto forget_if = [&](const char* key, bool is_usual) {
      if (is_usual) take(settings, fmt::format("/properties/{}", key));
    };
    forget_what_aks_adds(settings);
    const std::string version = core::text_at(draft_.at("/kubernetesVersion"), "");
    forget_if("orchestratorVersion", covers(version, property_of(id, "currentOrchestratorVersion")));
    forget_if("osSKU", property_of(id, "osSKU") == "Ubuntu");
    forget_if("count", core::flag_at(settings, "/properties/enableAutoScaling"));
    if (const std::optional<catalog::Size> size = catalog_.size(property_of(id, "vmSize"))) {
      const bool is_ephemeral = property_of(id, "osDiskType") == "Ephemeral";
      const auto gib = static_cast<int>(core::integer_at(settings, "/properties/osDiskSizeGB"));
      const bool has_usual_size = catalog::aks_os_disk(*size, is_ephemeral, {}).gib == gib;
      forget_if("osDiskSizeGB", has_usual_size);
      forget_if("osDiskType",
                catalog::aks_os_disk(*size, {}, has_usual_size ? std::nullopt : std::optional(gib)).ephemeral ==
                    is_ephemeral);
    }
    return settings;
  }

  // A network that AKS made lies in the node group, and stays AKS's.
  void add_subnet(const ResourceId& subnet) {
    if (subnet.empty() || subnet.lies_within(node_group()) || std::ranges::contains(subnets_, subnet)) return;
    const ResourceId vnet = subnet.parent();
    if (subnets_.empty()) {
      draft_.set("/network/vnet/name", vnet.name());
      if (is_ours(vnet)) {
        describe_ranges("/network/vnet",
                        core::list_at(engine::body_in(state_, vnet), "/properties/addressSpace/addressPrefixes"));
      } else {
        draft_.set("/network/vnet/existing", true);
      }
      if (vnet.group() != id_.group()) draft_.set("/network/vnet/resourceGroup", vnet.group().name());
    }
    const std::string entry = draft_.next_item("/network/subnets");
    draft_.set(entry + "/name", subnet.name());
    const Json& ranges = core::list_at(engine::body_in(state_, subnet), "/properties/addressPrefixes");
    if (is_claimed(subnet))
      describe_ranges(entry, ranges.empty() ? Json::array({property_of(subnet, "addressPrefix")}) : ranges);
    subnets_.push_back(subnet);
  }

  void describe_ranges(const std::string& base, const Json& ranges) {
    for (const Json& range : ranges) {
      const std::string place = base + (core::text_at(range, "").contains(':') ? "/ipv6Cidr" : "/cidr");
      if (draft_.at(place).is_null()) draft_.set(place, range);
    }
  }

  void add_what_is_claimed() {
    engine::Claims claims;
    for (const auto& [id, body] : state_) {
      if (is_ours(id)) claims.merge(engine::claims_of(*body, id));
    }
    if (!subnets_.empty()) describe_own_network(draft_, subnets_[0].parent(), state_, claims);
    for (const auto& [id, body] : state_) {
      if (!id.is_a(types::nat_gateway) || !is_ours(id) || claims.contains(id)) continue;
      int own = 0;
      for (const char* list : {"/properties/publicIpAddresses", "/properties/publicIpPrefixes"}) {
        for (const Json& link : core::list_at(*body, list)) {
          const ResourceId address(core::text_at(link, "/id"));
          if (is_ours(address) && !claims.contains(address)) {
            ++own;
          } else {
            draft_.set(draft_.next_item("/network/outbound/addresses"), address.text());
          }
        }
      }
      if (own > 1) draft_.set("/network/outbound/ips", own);
    }
    for (const auto& [id, claim] : claims) {
      if (claim.api_version.empty()) continue;
      result_.drop(place_,
                   fmt::format("{} ({}) is not in the file: Azure does not record which of its fields you wrote",
                               id.name(), id.type()),
                   "list it under resources again; until then it stays, unless you pass --prune");
    }
  }

  ResourceId node_group() const {
    return id_.subscription().child(types::group, property_of(id_, "nodeResourceGroup"));
  }

  ResourceId kubelet_identity() const {
    return ResourceId(property_of(id_, "identityProfile/kubeletidentity/resourceId"));
  }

  void add_workload(const ResourceId& credential) {
    if (property_of(credential, "issuer") != property_of(id_, "oidcIssuerProfile/issuerURL")) return;
    const ResourceId identity = credential.parent();
    const bool is_made = is_ours(identity) && core::lower(identity.name()).starts_with(core::lower(id_.name()) + "-");
    const std::string entry =
        describe_workload(draft_, property_of(credential, "subject"), is_made ? Json() : Json(identity.text()),
                          is_made ? identity.name().substr(id_.name().size() + 1) : "");
    if (is_made && !entry.empty()) workloads_[core::lower(property_of(identity, "principalId"))] = entry;
  }

  std::string scope_named(const ResourceId& scope) const {
    const bool is_vnet = !subnets_.empty() && scope == subnets_[0].parent();
    return scope == id_.group()    ? "ResourceGroup"
           : scope == node_group() ? "NodeResourceGroup"
           : scope == id_          ? "Cluster"
           : is_vnet               ? "VNet"
                                   : scope.text();
  }

  // Of other principals' roles, those on the cluster itself and those that azkctl has given.
  void add_role_of_another(const ResourceId& id, const std::string& principal, const std::string& role) {
    const std::string owner = engine::owner_of(engine::body_in(state_, id), engine::Mark::Description, id).identity;
    if (workloads_.contains(principal)) {
      draft_.set(draft_.next_item(workloads_.at(principal) + "/roles"),
                 {{"role", role}, {"scope", scope_named(id.parent())}});
    } else if (id.lies_within(id_) || owner == core::lower(place_.file)) {
      describe_role_of(draft_, principal, property_of(id, "principalType"), role, scope_named(id.parent()));
    }
  }

  void add_role(const ResourceId& id) {
    const std::string principal = core::lower(property_of(id, "principalId"));
    const bool is_kubelet = principal == core::lower(property_of(id_, "identityProfile/kubeletidentity/objectId"));
    const bool is_cluster =
        core::lower(core::dump(core::at(live_, "/identity"))).contains(fmt::format(R"("principalid":"{}")", principal));
    const std::string role = blueprint::role_name(ResourceId(property_of(id, "roleDefinitionId")).name());
    const ResourceId scope = id.parent();
    if (principal.empty()) return;
    if (!is_kubelet && !is_cluster) return add_role_of_another(id, principal, role);
    // AKS itself gives the cluster its node group, and azkctl gives it the kubelet's identity.
    const bool is_automatic = (scope == node_group() && role == "Contributor") ||
                              (scope == kubelet_identity() && role == "Managed Identity Operator");
    if (is_kubelet || !is_automatic)
      describe_role(draft_, is_kubelet, role, scope_named(scope), std::ranges::contains(subnets_, scope));
  }

  const ResourceId& id_;
  const engine::State& state_;
  const catalog::Catalog& catalog_;
  const Json& live_;
  Place place_;
  Imported& result_;
  Draft draft_;
  std::vector<ResourceId> subnets_;
  std::map<std::string, std::string> workloads_;  // Their entries' pointers, by their principals.
};

}  // namespace

Result<Imported> import_aks(const ResourceId& cluster, bool names_subscription, const engine::State& state,
                            const catalog::Catalog& catalog) {
  if (!state.contains(cluster)) return no_such_cluster(cluster);
  for (const Json& pool : core::list_at(engine::body_in(state, cluster), "/properties/agentPoolProfiles")) {
    if (core::at(pool, "/type") != "VirtualMachines") continue;
    return fail(fmt::format("the pool {} is of the type VirtualMachines, which azkctl does not support",
                            core::text_at(pool, "/name")),
                "move its workloads to a pool of the type VirtualMachineScaleSets, and delete it");
  }
  Imported result;
  LiveCluster live(cluster, state, catalog, result);
  live.draft(names_subscription).print(result, live.heading());
  return result;
}

Draft draft_aks(const ResourceId& cluster, bool names_subscription, const engine::State& state,
                const catalog::Catalog& catalog, Imported& into) {
  return LiveCluster(cluster, state, catalog, into).draft(names_subscription);
}

std::unexpected<Error> no_such_cluster(const ResourceId& cluster) {
  return fail(fmt::format("the subscription {} has no AKS cluster {} in the group {}", cluster.subscription().name(),
                          cluster.name(), cluster.group().name()),
              "pass --subscription to look in another subscription");
}

}  // namespace azkctl::convert
