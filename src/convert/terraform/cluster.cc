// The AKS clusters of a Terraform configuration as our file.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "base/core/text_file.h"
#include "blueprint/roles.h"
#include "config/scalars.h"
#include "convert/import/aks_file.h"
#include "convert/import/import.h"
#include "convert/terraform/reader.h"
#include "convert/terraform/shown.h"
#include "convert/terraform_features.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view identity_type = "azurerm_user_assigned_identity";

class TerraformCluster {
 public:
  TerraformCluster(TerraformReader& reader, const Instance& cluster, bool is_alone)
      : reader_(reader), cluster_(cluster), network_(reader, cluster, draft_), is_alone_(is_alone) {}

  DraftedCluster draft() {
    reader_.used.insert(&cluster_);
    reader_.trace("", Setting(cluster_));
    reader_.use(reader_.find("azurerm_resource_group", "name", cluster_.written["resource_group_name"]), {});
    const std::vector<Setting> pools = find_pools();
    std::vector<const Instance*> grants;
    std::vector<hcl::Value> scopes;
    for (const Instance* grant : reader_.all("azurerm_role_assignment")) {
      if (!holds(*grant, "kubelet_identity.0") && !holds(*grant, "identity.0")) continue;
      grants.push_back(grant);
      if (holds(*grant, "identity.0")) scopes.push_back(grant->written["scope"]);
    }
    network_.describe(pools, scopes);
    describe_cluster(draft_, cluster_body(), cluster_.place, reader_.into);
    import_features(reader_, cluster_, draft_);
    if (is_alone_) network_.describe_entries();
    const hcl::Value& subscription = reader_.configuration.subscription;
    const std::string guid = subscription.is(hcl::Kind::Text) && !subscription.secret
                                 ? subscription.text
                                 : ResourceId(cluster_.written["id"].text).subscription().name();
    if (config::is_guid(guid)) draft_.set("/subscription", guid);
    const std::vector<Row> rows = rows_of("pool");
    for (const Setting& pool : pools) {
      reader_.trace(draft_.next_item("/nodePools"), pool);
      describe_pool(draft_, pool_body(pool, rows), network_.subnet_named(pool["vnet_subnet_id"].value));
    }
    if (pools.empty())
      draft_.set("/nodePools", gap(cluster_.place, Setting(cluster_)["default_node_pool"].is_absent()
                                                       ? "the missing default_node_pool"
                                                       : cluster_.written["default_node_pool"].text));
    for (const Instance* grant : grants) import_role(*grant);
    for (const Instance* credential : reader_.all("azurerm_federated_identity_credential"))
      import_workload(*credential);
    for (const Instance* grant : reader_.all("azurerm_role_assignment")) import_role_on_cluster(*grant);
    return {&cluster_, draft_, std::exchange(reader_.origins, {})};
  }

 private:
  std::vector<Setting> find_pools() {
    std::vector<Setting> pools = Setting(cluster_)["default_node_pool"].items();
    if (pools.empty()) pools = Setting(cluster_)["agent_pool_profile"].items();
    for (const Instance* pool : reader_.all("azurerm_kubernetes_cluster_node_pool")) {
      const hcl::Value& owner = pool->written["kubernetes_cluster_id"];
      // A plan does not say what a local value refers to.
      const bool is_untold = is_alone_ && reader_.configuration.is_exact && owner.is(hcl::Kind::Unknown);
      if (pool->is_data || (!is_same(owner, attribute_of(cluster_, "id")) && !is_untold)) continue;
      pools.emplace_back(*pool);
      reader_.used.insert(pool);
    }
    return pools;
  }

  // The resource that the cluster's or the kubelet's identity is; null if there is none.
  const Instance* assigned_identity(const std::string& block) const {
    for (const char* path : {".identity_ids.0", ".identity_ids", ".user_assigned_identity_id"}) {
      const hcl::Value id = attribute_of(cluster_, block + path);
      if (const Instance* found = reader_.find(identity_type, "id", id)) return found;
      if (id.is(hcl::Kind::Text)) return reader_.find(identity_type, "name", hcl::text(ResourceId(id.text).name()));
    }
    return nullptr;
  }

  bool holds(const Instance& grant, const std::string& block) const {
    const hcl::Value& principal = grant.written["principal_id"];
    const Instance* assigned = assigned_identity(block);
    return is_same(principal,
                   attribute_of(cluster_, block + (block == "identity.0" ? ".principal_id" : ".object_id"))) ||
           (assigned != nullptr && is_same(principal, attribute_of(*assigned, "principal_id")));
  }

  // An identity that Terraform has yet to make has no id to write.
  void settle_identities(Json& body) {
    const Instance* assigned = assigned_identity("identity.0");
    const Setting block = Setting(cluster_)["identity"];
    const bool is_azkctls = assigned != nullptr && !assigned->is_data && draft_.at("/network/vnet/existing") == true &&
                            core::text_at(body, "/properties/networkProfile/networkPlugin") == "kubenet" &&
                            assigned->written["name"].text == cluster_.written["name"].text + "-identity";
    const bool needs_one = !Setting(cluster_)["key_management_service"].is_absent() ||
                           !Setting(cluster_)["api_server_access_profile"]["subnet_id"].is_absent();
    if (is_azkctls) {
      body["identity"] = nullptr;
      reader_.used.insert(assigned);
    } else if (is_gap(core::at(body, "/identity/userAssignedIdentities")) && assigned != nullptr &&
               !assigned->is_data) {
      body.erase("identity");
      if (needs_one) body["identity"] = nullptr;
      reader_.used.insert(assigned);
      reader_.into.replace(block.place(),
                           fmt::format("a new cluster gets an identity from azkctl or AKS, and {}'s roles go to that",
                                       assigned->address),
                           "to keep this one, write its id as identity.cluster");
    }
  }

  void settle_kubelet_identity(Json& body) {
    constexpr auto id = "/properties/identityProfile/kubeletidentity/resourceId";
    const Instance* assigned = assigned_identity("kubelet_identity.0");
    if (assigned == nullptr || assigned->is_data || !is_gap(core::at(body, id)) ||
        !core::at(body, "/identity/type").is_null())
      return;
    core::put(body, id, "Create");
    reader_.used.insert(assigned);
    reader_.into.replace(assigned->place,
                         fmt::format("azkctl makes a new cluster's kubelet identity in place of {}", assigned->address),
                         "to keep this one, write its id as identity.kubelet");
  }

  void settle_ssh_key(Json& body) {
    constexpr auto keys = "/properties/linuxProfile/ssh";
    const Setting key = Setting(cluster_)["linux_profile"]["ssh_key"]["key_data"];
    const auto read = reader_.configuration.paths.find(std::string(core::trim(key.value.text)));
    const bool is_unread = key.value.is(hcl::Kind::Unknown) && key.value.text.starts_with(unread_file);
    if (is_unread || read != reader_.configuration.paths.end()) {
      draft_.set("/ssh/publicKeyFile", is_unread ? key.value.text.substr(unread_file.size()) : read->second);
    } else if (key.value.is(hcl::Kind::Unknown) || key.value.secret) {
      const std::string source = key.value.is(hcl::Kind::Unknown) ? key.value.text : "a sensitive value";
      draft_.comment("/ssh/publicKeyFile", fmt::format("Needs a value: publicKeyFile, for the key from {}.", source));
      reader_.into.ask(key.place(), fmt::format("spec.ssh.publicKeyFile must name a file with the key from {}", source),
                       "without it, no one can log in to a new cluster's nodes");
    } else {
      return;
    }
    take(body, keys);
  }

  void name_subnet(Json& body, std::string_view pointer, const Setting& id) const {
    if (const Json name = network_.subnet_named(id.value); !id.is_absent() && name.is_string() && !is_gap(name))
      core::put(body, pointer, name);
  }

  Json cluster_body() {
    const Setting whole(cluster_);
    Json body = reader_.body_of(whole, rows_of("cluster"));
    for (const auto& [argument, key] : {std::pair{"resource_group_name", "resourceGroup"}, {"location", "location"}})
      body[key] = whole[argument].is_absent() ? gap(cluster_.place, fmt::format("the missing argument {}", argument))
                                              : reader_.json_of(whole[argument]);
    settle_identities(body);
    settle_kubelet_identity(body);
    settle_ssh_key(body);
    name_subnet(body, "/properties/apiServerAccessProfile/subnetId", whole["api_server_access_profile"]["subnet_id"]);
    if (whole["network_profile"].is_absent()) {
      draft_.comment("/network", "No plugin is named: a new cluster gets AzureOverlay, and a live one keeps its own.");
      reader_.into.replace(
          cluster_.place,
          "without network_profile, a new cluster gets the plugin AzureOverlay; older ones got kubenet");
    }
    return body;
  }

  // Where the provider's defaults are not Azure's, they are written out.
  Json pool_body(const Setting& pool, const std::vector<Row>& rows) const {
    Json body = reader_.body_of(pool, rows);
    const auto fall_back = [&](const char* key, const Json& value) {
      if (!body["properties"].contains(key)) body["properties"][key] = value;
    };
    if (!pool.instance->ignored.contains("os_disk_type")) fall_back("osDiskType", "Managed");
    fall_back("mode", pool.instance == &cluster_ && draft_.at("/nodePools").empty() ? "System" : "User");
    name_subnet(body, "/properties/podSubnetID", pool["pod_subnet_id"]);
    if (!core::at(body, "/properties/linuxOSConfig/swapFileSizeMB").is_null())
      core::put(body, "/properties/kubeletConfig/failSwapOn", false);
    fall_back("vmSize", gap(pool.place(), "AKS's own choice"));
    if (!body["properties"].contains("enableAutoScaling")) fall_back("count", pool.instance == &cluster_ ? 1 : 0);
    const Json is_critical = reader_.json_of(pool["only_critical_addons_enabled"], hcl::Kind::Bool);
    if (is_critical == true || is_gap(is_critical)) {
      put_deep(body, fmt::format("/properties/nodeTaints/{}", core::list_at(body, "/properties/nodeTaints").size()),
               is_critical == true ? Json("CriticalAddonsOnly=true:NoSchedule") : is_critical);
    }
    return body;
  }

  Json scope_of(const Setting& scope) {
    const ResourceId literal(scope.value.is(hcl::Kind::Text) ? scope.value.text : "");
    const Instance* group = reader_.find("azurerm_resource_group", "id", scope.value);
    const hcl::Value name = group != nullptr             ? attribute_of(*group, "name")
                            : literal.is_a(types::group) ? hcl::text(literal.name())
                                                         : hcl::Value();
    if (is_same(name, cluster_.written["resource_group_name"])) return "ResourceGroup";
    if (is_same(name, attribute_of(cluster_, "node_resource_group")) ||
        is_same(scope.value, attribute_of(cluster_, "node_resource_group_id")))
      return "NodeResourceGroup";
    if (is_same(scope.value, attribute_of(cluster_, "id"))) return "Cluster";
    return network_.is_vnet(scope.value) ? "VNet" : reader_.json_of(scope);
  }

  // Counts the assignment as imported.
  Json take_role(const Instance& grant) {
    const Setting whole(grant);
    Json role = reader_.json_of(
        whole[whole["role_definition_name"].is_absent() ? "role_definition_id" : "role_definition_name"]);
    if (core::text_at(role, "").starts_with('/'))
      role = blueprint::role_name(ResourceId(role.get<std::string>()).name());
    if (const Instance* definition = reader_.find("azurerm_role_definition", "id", whole["role_definition_id"].value))
      role = reader_.json_of(Setting(*definition)["name"]);
    reader_.use(&grant, {"scope", "principal_id", "principal_type", "role_definition_name", "role_definition_id",
                         "skip_service_principal_aad_check"});
    return role.is_null() ? gap(grant.place, "the missing role") : role;
  }

  void import_role(const Instance& grant) {
    const Setting whole(grant);
    const Instance* routes = reader_.find("azurerm_route_table", "id", whole["scope"].value);
    const bool is_on_routes = routes != nullptr && draft_.at("/network/plugin") == "Kubenet" &&
                              draft_.at("/network/vnet/routeTable") == reader_.json_of(Setting(*routes)["name"]);
    const Json role = take_role(grant);
    const Instance* kubelet = assigned_identity("kubelet_identity.0");
    if (role == "Managed Identity Operator" && holds(grant, "identity.0") && kubelet != nullptr &&
        is_same(whole["scope"].value, attribute_of(*kubelet, "id")))
      return;
    // The cluster gets by itself what it needs on an entry that its keys name.
    const bool is_on_entry = reader_.find("azapi_resource", "id", whole["scope"].value) != nullptr &&
                             (core::dump(draft_.at("/network")) + core::dump(draft_.at("/controlPlane")))
                                 .contains(core::dump(network_.word_for(whole["scope"].value)));
    const std::array items{draft_.next_item("/registries"), draft_.next_item("/roleAssignments")};
    describe_role(draft_, holds(grant, "kubelet_identity.0"), role, scope_of(whole["scope"]),
                  is_on_routes || is_on_entry || !network_.subnet_named(whole["scope"].value).is_null());
    for (const std::string& item : items) {
      if (!draft_.at(item).is_null()) reader_.trace(item, whole);
    }
  }

  // One whose principal only a run of Terraform could tell stays with Terraform.
  void import_role_on_cluster(const Instance& grant) {
    const Setting whole(grant);
    const hcl::Value principal = whole["principal_id"].value;
    if (reader_.used.contains(&grant) || !is_same(whole["scope"].value, attribute_of(cluster_, "id")) ||
        principal.secret || !config::is_guid(principal.text))
      return;
    reader_.trace(draft_.next_item("/roleAssignments"), whole);
    describe_role_of(draft_, principal.text, reader_.json_of(whole["principal_type"]), take_role(grant), "Cluster");
  }

  void import_workload(const Instance& credential) {
    const Setting whole(credential);
    const hcl::Value subject = whole["subject"].value;
    if (!is_same(whole["issuer"].value, attribute_of(cluster_, "oidc_issuer_url")) || !subject.is(hcl::Kind::Text) ||
        subject.secret)
      return;
    const Setting parent = whole[whole["parent_id"].is_absent() ? "user_assigned_identity_id" : "parent_id"];
    const Instance* identity = reader_.find(identity_type, "id", parent.value);
    const bool is_new = identity != nullptr && !identity->is_data && !parent.value.is(hcl::Kind::Text);
    const std::string prefix = core::lower(cluster_.written["name"].text) + "-";
    const std::string name = is_new ? core::lower(identity->written["name"].text) : "";
    const std::string entry = describe_workload(draft_, subject.text, is_new ? Json() : reader_.json_of(parent),
                                                name.starts_with(prefix) ? name.substr(prefix.size()) : "");
    if (entry.empty()) return;
    reader_.trace(entry, whole);
    reader_.use(&credential, {"audience", "issuer", "subject", "parent_id", "user_assigned_identity_id"});
    if (identity == nullptr) return;
    if (is_new) reader_.use(identity, {});
    for (const Instance* grant : reader_.all("azurerm_role_assignment")) {
      if (!is_same(grant->written["principal_id"], attribute_of(*identity, "principal_id"))) continue;
      reader_.trace(draft_.next_item(entry + "/roles"), Setting(*grant));
      draft_.set(draft_.next_item(entry + "/roles"),
                 {{"role", take_role(*grant)}, {"scope", scope_of(Setting(*grant)["scope"])}});
    }
  }

  TerraformReader& reader_;
  const Instance& cluster_;
  Draft draft_;
  TerraformNetwork network_;
  bool is_alone_;
};

Result<Imported> import_clusters(const Configuration& configuration, const std::string& path, Imported& result) {
  const std::vector<DraftedCluster> clusters = draft_clusters(configuration, Purpose::Import, result);
  if (clusters.empty()) return no_cluster(path, result);
  for (const DraftedCluster& each : clusters) {
    each.draft.print(
        result, fmt::format("Imported from {}. Paths are as they are in Terraform's folder.", each.instance->address));
  }
  return std::move(result);
}

}  // namespace

std::vector<DraftedCluster> draft_clusters(const Configuration& configuration, Purpose purpose, Imported& into) {
  TerraformReader reader{configuration, into, purpose};
  std::vector<const Instance*> clusters = reader.all("azurerm_kubernetes_cluster");
  std::erase_if(clusters, [](const Instance* each) { return each->is_data; });
  std::vector<DraftedCluster> drafted;
  drafted.reserve(clusters.size());
  for (const Instance* cluster : clusters)
    drafted.push_back(TerraformCluster(reader, *cluster, clusters.size() == 1).draft());
  for (const Instance& instance : configuration.instances) {
    if (clusters.empty() || instance.is_data || reader.used.contains(&instance)) continue;
    into.drop(instance.place, fmt::format("{} is left out: the file has no key for it", instance.address),
              "keep it in Terraform, or move it to extras/provisioner/");
  }
  return drafted;
}

// What kept the configuration from being read whole may be why it has no cluster.
std::unexpected<Error> no_cluster(const std::string& path, const Imported& read) {
  Error error{fmt::format("{} makes no azurerm_kubernetes_cluster", path),
              "azkctl reads AKS clusters; name the root module's folder"};
  for (const core::Diagnostic& each : read.findings) {
    error.excerpt += fmt::format("{}:{}: {}\n", each.file, each.position.line, each.message);
    if (!each.help.empty()) error.help = each.help;
  }
  return std::unexpected(error);
}

Result<Imported> import_terraform_json(std::string_view content, const std::string& file) {
  Imported result;
  return import_clusters(TRY(read_terraform_json(content, file)), file, result);
}

Result<Imported> import_terraform(const std::filesystem::path& path, const Variables& variables) {
  std::error_code ignored;
  const bool is_one_file = path.extension() == ".tf" && std::filesystem::is_regular_file(path, ignored);
  if (!is_one_file && !std::filesystem::is_directory(path, ignored))
    return import_terraform_json(TRY(core::read_text(path, largest_shown)), path);
  // Terraform never reads one file without the rest of its folder.
  const std::filesystem::path folder = !is_one_file ? path : path.has_parent_path() ? path.parent_path() : ".";
  Imported result;
  return import_clusters(TRY(read_terraform_folder(folder, variables, result)), folder, result);
}

}  // namespace azkctl::convert
