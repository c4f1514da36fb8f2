// The AKS clusters of a Terraform configuration as drafts.

#include "convert/terraform/cluster.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/scalars.h"
#include "convert/import/aks_file.h"
#include "convert/terraform/azapi.h"
#include "convert/terraform_features.h"

namespace azkctl::convert {
namespace {

// `origin` with what `azapi_update_resource` changes of the resource with that id.
Written as_updated(TerraformReader& reader, const Origin& origin, const ResourceId& id) {
  if (!origin.is_arm) return {origin, with_updates(reader, std::nullopt, id)};
  const bool is_pool = !name_within(id, "agentPools").empty();
  return {{*with_updates(reader, in_azures_case(origin.setting, is_pool), id), true}};
}

Written as_updated(TerraformReader& reader, const Instance& resource) {
  return as_updated(reader, origin_of(resource), reader.index.id_of(resource));
}

class TerraformCluster {
 public:
  TerraformCluster(TerraformReader& reader, const Instance& instance, bool is_alone)
      : reader_(reader),
        cluster_{reader, instance, as_updated(reader, instance), reader.index.id_of(instance), is_alone} {}

  DraftedCluster draft() {
    const Instance& instance = cluster_.instance;
    reader_.origins.emplace("", cluster_.written.origin);
    take_whole(instance);
    reader_.use(reader_.index.named_by(cluster_.group()), {});
    const std::vector<Written> pools = find_pools();
    network_.describe(pools, access_.scopes_of_cluster());
    describe_cluster(draft_, cluster_body(), instance.place, reader_.into);
    trace_patch("", cluster_.written, config::ArmBody::Cluster);
    import_features(reader_, instance, draft_);
    describe_subscription();
    for (const Written& pool : pools) {
      const std::string at = draft_.next_item("/nodePools");
      reader_.origins.emplace(at, pool.origin);
      describe_pool(draft_, pool_body(pool), network_.subnet_named(pool.at("vnet_subnet_id", "vnetSubnetID")));
      trace_patch(at, pool, config::ArmBody::Pool);
    }
    if (pools.empty()) draft_.set("/nodePools", gap(instance.place, "the missing default_node_pool"));
    access_.describe_workloads();
    network_.describe_entries();
    access_.describe_roles();
    return {&instance, draft_, std::exchange(reader_.origins, {})};
  }

 private:
  // The rows tell which of azurerm's arguments are left out.
  void take_whole(const Instance& resource) {
    if (resource.type == "azapi_resource") reader_.use(&resource, {"tags", "identity"});
    reader_.used.insert(&resource);
  }

  std::vector<Written> find_pools() {
    const Instance& instance = cluster_.instance;
    Setting first = cluster_.written.origin.at("default_node_pool", "agentPoolProfiles");
    if (first.is_absent()) first = cluster_.written.origin.setting["agent_pool_profile"];
    std::vector<Written> pools;
    for (const Setting& pool : first.value.is(hcl::Kind::Unknown) ? std::vector{first} : first.items()) {
      pools.push_back(as_updated(reader_, {pool, cluster_.written.origin.is_arm},
                                 cluster_.id.child("agentPools", hcl::outline_of(pool["name"].value))));
    }
    constexpr std::string_view type = "azurerm_kubernetes_cluster_node_pool";
    std::set<const Instance*> others(std::from_range,
                                     reader_.index.with(type, "kubernetes_cluster_id", attribute_of(instance, "id")));
    others.insert_range(azapi_children(reader_, instance, types::agent_pool));
    // A plan does not say what a local value refers to.
    for (const Instance* pool : reader_.all(cluster_.is_alone && reader_.configuration.is_exact ? type : "")) {
      if (pool->written["kubernetes_cluster_id"].is(hcl::Kind::Unknown)) others.insert(pool);
    }
    for (const Instance* pool : others) {
      pools.push_back(as_updated(reader_, *pool));
      take_whole(*pool);
    }
    return pools;
  }

  Json body_of(const Written& written, const std::vector<Row>& rows) const {
    const auto& [setting, is_arm] = written.origin;
    Json body = is_arm ? Json::object() : reader_.body_of(setting, rows);
    if (is_arm || written.patch) add_azapi_body(reader_, is_arm ? setting : *written.patch, rows, body);
    if (is_arm) body["name"] = required(written.origin.name());
    return body;
  }

  Json required(const Setting& argument) const {
    return argument.is_absent() ? gap(argument.place(), "the missing argument " + argument.address)
                                : reader_.json_of(argument);
  }

  void trace_patch(const std::string& base, const Written& written, config::ArmBody kind) {
    if (!written.patch) return;
    const Json patch = reader_.json_of(*written.patch);
    for (const config::ArmKey& key : config::arm_keys(kind)) {
      if (!key.is_switch() && !core::at(patch, key.pointer).is_null())
        reader_.origins.emplace(base + key.place, Origin{*written.patch, true});
    }
  }

  // The file has none for the login's own.
  void describe_subscription() {
    const Instance* group = cluster_.written.origin.is_arm ? reader_.index.named_by(cluster_.group()) : nullptr;
    Setting told = Setting(cluster_.instance)["parent_id"];
    if (!cluster_.written.origin.is_arm || (group != nullptr && group->type != "azapi_resource"))
      told.value = (group != nullptr ? *group : cluster_.instance).subscription;
    const std::string name = name_within(cluster_.id, types::subscription);
    if (name == logins_subscription) return;
    if (config::is_guid(name)) return draft_.set("/subscription", name);
    const bool is_text = told.value.is(hcl::Kind::Text) && !told.value.secret;
    draft_.set("/subscription",
               is_text ? gap(told.place(), "a subscription_id that is not a GUID") : reader_.gap_for(told, told.value));
  }

  void settle_ssh_key(Json& body) {
    const Setting key = cluster_.written.at("linux_profile.ssh_key.key_data", "linuxProfile.ssh.publicKeys.keyData");
    const auto read = reader_.configuration.paths.find(std::string(core::trim(key.value.text)));
    const bool is_unread = key.value.is(hcl::Kind::Unknown) && key.value.text.starts_with(unread_file);
    if (is_unread || read != reader_.configuration.paths.end()) {
      draft_.set("/ssh/publicKeyFile", is_unread ? key.value.text.substr(unread_file.size()) : read->second);
    } else if (key.value.is(hcl::Kind::Unknown) || key.value.secret) {
      const std::string source = key.value.is(hcl::Kind::Unknown) ? key.value.text : "a sensitive value";
      draft_.comment("/ssh", fmt::format("Needs a value: ssh.publicKeyFile, for the key from {}.", source));
      reader_.into.ask(key.place(), fmt::format("spec.ssh.publicKeyFile must name a file with the key from {}", source),
                       "without the key, no one can log in to a new cluster's nodes");
    } else {
      return;
    }
    take(body, is_gap(core::at(body, "/properties/linuxProfile")) ? "/properties/linuxProfile"
                                                                  : "/properties/linuxProfile/ssh");
  }

  // The file names the API server's subnet within `vnetIntegration`, and a gap there stands for the name too.
  void settle_api_subnet(Json& body) const {
    constexpr auto pointer = "/properties/apiServerAccessProfile/subnetId";
    const Json name = network_.subnet_named(
        cluster_.written.at("api_server_access_profile.subnet_id", "apiServerAccessProfile.subnetId"));
    const Json& is_on = core::at(body, "/properties/apiServerAccessProfile/enableVnetIntegration");
    if (name.is_null()) return;
    if (is_gap(is_on)) take(body, pointer);
    if (is_on == true) core::put(body, pointer, name);
  }

  // What azapi has beside its body.
  void add_azapi_arguments(Json& body) const {
    const Setting whole(cluster_.instance);
    const Instance* group = reader_.index.named_by(cluster_.group());
    body["resourceGroup"] = group != nullptr && !Setting(*group)["name"].is_absent()
                                ? reader_.json_of(Setting(*group)["name"])
                                : reader_.part_of(whole["parent_id"], types::group, "group");
    if (!whole["tags"].is_absent()) body["tags"] = reader_.json_of(whole["tags"]);
    if (whole["identity"].value.is(hcl::Kind::Unknown)) return;
    Json beside = Json::object();
    if (!whole["identity"].is_absent()) beside["identity"]["type"] = reader_.json_of(whole["identity"]["type"]);
    for (const Json& id : reader_.json_of(whole["identity"]["identity_ids"])) {
      if (id.is_string() && !is_gap(id))
        beside["identity"]["userAssignedIdentities"][id.get<std::string>()] = Json::object();
    }
    body.merge_patch(beside);
  }

  Json cluster_body() {
    const Setting whole(cluster_.instance);
    Json body = body_of(cluster_.written, rows_of("cluster"));
    if (!whole["location"].is_absent() || !body.contains("location")) body["location"] = required(whole["location"]);
    if (cluster_.written.origin.is_arm) {
      add_azapi_arguments(body);
    } else {
      body["resourceGroup"] = required(whole["resource_group_name"]);
    }
    access_.settle_identities(body);
    settle_ssh_key(body);
    settle_api_subnet(body);
    if (cluster_.written.at("network_profile", "networkProfile").is_absent()) {
      draft_.comment("/network", "No plugin is named: a new cluster gets AzureOverlay, and a live one keeps its own.");
      reader_.into.replace(
          whole.place(),
          "without network_profile, a new cluster gets the plugin AzureOverlay; older clusters got kubenet");
    }
    return body;
  }

  // Where the provider's defaults are not azkctl's, they are written out.
  Json pool_body(const Written& written) const {
    const auto& [pool, is_arm] = written.origin;
    Json body = body_of(written, rows_of("pool"));
    const auto fall_back = [&](const char* key, const Json& value) {
      if (!body["properties"].contains(key)) body["properties"][key] = value;
    };
    const Setting size = written.at("vm_size", "vmSize");
    const bool is_default_pool = pool.instance == &cluster_.instance;
    fall_back("mode", is_default_pool && draft_.at("/nodePools").empty() ? "System" : "User");
    if (size.value.is(hcl::Kind::Unknown)) fall_back("vmSize", reader_.json_of(size));
    fall_back("vmSize", gap(pool.place(), "AKS's own choice"));
    if (pool.value.is(hcl::Kind::Unknown) || (is_arm && pool["properties"].value.is(hcl::Kind::Unknown))) {
      fall_back("count", reader_.json_of(size));
      return body;
    }
    const Json scales = core::at(body, "/properties/enableAutoScaling");
    if (scales.is_null()) fall_back("count", is_default_pool || is_arm ? 1 : 0);
    if (is_gap(scales) && reader_.purpose == Purpose::Check) fall_back("count", scales);
    if (const Json name = network_.subnet_named(written.at("pod_subnet_id", "podSubnetID")); !name.is_null())
      core::put(body, "/properties/podSubnetID", name);
    if (!is_arm) add_what_azurerm_adds(pool, body);
    return body;
  }

  void add_what_azurerm_adds(const Setting& pool, Json& body) const {
    if (!pool.instance->ignored.contains("os_disk_type")) body["properties"].emplace("osDiskType", "Managed");
    if (!core::at(body, "/properties/linuxOSConfig/swapFileSizeMB").is_null())
      core::put(body, "/properties/kubeletConfig/failSwapOn", false);
    constexpr auto taint = "CriticalAddonsOnly=true:NoSchedule";
    const Setting critical = pool["only_critical_addons_enabled"];
    const Json is_critical = reader_.json_of(critical, hcl::Kind::Bool);
    const Json& taints = core::at(body, "/properties/nodeTaints");
    if (is_gap(taints) || (is_critical != true && !is_gap(is_critical))) return;
    put_deep(body, fmt::format("/properties/nodeTaints/{}", taints.size()),
             is_critical == true ? Json(taint)
                                 : reader_.gap_for(critical, critical.value, fmt::format("{} or nothing", taint)));
  }

  TerraformReader& reader_;
  CurrentCluster cluster_;
  Draft& draft_ = cluster_.draft;
  TerraformNetwork network_{cluster_};
  TerraformAccess access_{cluster_, network_};
};

}  // namespace

Setting Written::at(std::string_view argument, std::string_view field) const {
  const std::optional<Setting> changed = patch ? std::optional(Origin{*patch, true}.at(argument, field)) : std::nullopt;
  return changed && !changed->is_absent() ? *changed : origin.at(argument, field);
}

ResourceId CurrentCluster::group() const {
  return written.origin.is_arm && !id.is_a(types::managed_cluster) ? reader.index.id_in(instance.written["parent_id"])
                                                                   : id.parent();
}

std::vector<DraftedCluster> draft_clusters(const Configuration& configuration, Purpose purpose, Imported& into) {
  TerraformReader reader{configuration, into, purpose};
  std::vector<const Instance*> clusters = reader.all("azurerm_kubernetes_cluster");
  clusters.append_range(reader.all("azapi_resource"));
  std::erase_if(clusters,
                [](const Instance* each) { return each->is_data || !is_of_type(*each, types::managed_cluster); });
  std::vector<DraftedCluster> drafted;
  drafted.reserve(clusters.size());
  for (const Instance* cluster : clusters)
    drafted.push_back(TerraformCluster(reader, *cluster, clusters.size() == 1).draft());
  for (const Instance& instance : configuration.instances) {
    if (clusters.empty() || instance.is_data || reader.used.contains(&instance)) continue;
    if (is_of_type(instance, types::agent_pool) || is_of_type(instance, types::managed_cluster)) {
      reader.leave_out(Setting(instance), "azkctl cannot tell which of the clusters it is for, or what it changes");
    } else {
      reader.leave_out(Setting(instance), "the file has no key for it",
                       "keep it in Terraform, or move it to extras/provisioner/");
    }
  }
  return drafted;
}

}  // namespace azkctl::convert
