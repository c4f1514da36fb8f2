// From Terraform: identities, federated credentials and role assignments.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "blueprint/roles.h"
#include "config/scalars.h"
#include "convert/import/aks_file.h"
#include "convert/terraform/azapi.h"
#include "convert/terraform/cluster.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view grant_type = "azurerm_role_assignment";

Setting scope_in(const Instance& grant) { return Setting(grant)[grant.type == grant_type ? "scope" : "parent_id"]; }

// The role assignments of both providers that have this value there.
std::set<const Instance*> grants_with(const InstanceIndex& index, std::string_view argument, std::string_view of_azapi,
                                      const hcl::Value& value) {
  std::set<const Instance*> grants(std::from_range, index.with("azapi_resource", of_azapi, value));
  std::erase_if(grants,
                [](const Instance* each) { return each->is_data || !is_of_type(*each, types::role_assignment); });
  grants.insert_range(index.with(grant_type, argument, value));
  return grants;
}

// azurerm and azapi both have the `identity` block.
Setting assigned_identity(const Instance& cluster) {
  const Setting block = Setting(cluster)["identity"];
  Setting ids = block["identity_ids"];
  if (core::equals_ignoring_case(block["type"].value.text, "SystemAssigned")) ids.value = {};
  return ids.is_absent() ? block["user_assigned_identity_id"] : ids.value.is_sequence() ? ids.items()[0] : ids;
}

}  // namespace

TerraformAccess::TerraformAccess(CurrentCluster& cluster, const TerraformNetwork& network)
    : cluster_(cluster),
      reader_(cluster.reader),
      draft_(cluster.draft),
      network_(network),
      own_identity_(assigned_identity(cluster.instance)),
      kubelet_identity_(cluster.written.at("kubelet_identity.user_assigned_identity_id",
                                           "identityProfile.kubeletidentity.resourceId")),
      own_grants_(grants_of(own_identity_, {"identity.0.principal_id", "output.identity.principalId"})),
      kubelet_grants_(grants_of(kubelet_identity_, {"kubelet_identity.0.object_id",
                                                    "output.properties.identityProfile.kubeletidentity.objectId"})) {}

// `attributes` are the cluster's attributes that hold the same principal id.
std::vector<const Instance*> TerraformAccess::grants_of(const Setting& identity,
                                                        std::initializer_list<std::string_view> attributes) const {
  std::vector<hcl::Value> principals;
  for (const Instance* cluster : reader_.index.all_named_by(cluster_.id)) {
    if (cluster != &cluster_.instance && !cluster->is_data) continue;
    for (const std::string_view each : attributes) principals.push_back(attribute_of(*cluster, each));
  }
  for (const Instance* assigned : reader_.index.all_named_by(reader_.index.id_in(identity.value))) {
    const bool is_azapis = assigned->type == "azapi_resource";
    principals.push_back(attribute_of(*assigned, is_azapis ? "output.properties.principalId" : "principal_id"));
  }
  std::set<const Instance*> grants;
  for (const hcl::Value& principal : principals)
    grants.insert_range(grants_with(reader_.index, "principal_id", "body.properties.principalId", principal));
  return {grants.begin(), grants.end()};
}

std::vector<hcl::Value> TerraformAccess::scopes_of_cluster() const {
  std::vector<hcl::Value> scopes;
  scopes.reserve(own_grants_.size());
  for (const Instance* grant : own_grants_) scopes.push_back(scope_in(*grant).value);
  return scopes;
}

// The identity's resource if Terraform has yet to create it. Else null.
const Instance* TerraformAccess::made_identity(const Setting& id) const {
  const Instance* identity = reader_.index.named_by(id.value);
  return identity != nullptr && !identity->is_data && !id.value.is(hcl::Kind::Text) ? identity : nullptr;
}

// azkctl makes an identity in the cluster's group, as CLUSTER-SUFFIX. Empty for one that it would not name so.
std::string TerraformAccess::suffix_of(const Instance& identity) const {
  const ResourceId id = reader_.index.id_of(identity);
  const std::string name = core::lower(id.name());
  const std::string prefix = core::lower(cluster_.id.name()) + "-";
  const std::string suffix = name.starts_with(prefix) ? name.substr(prefix.size()) : "";
  return is_same(id.parent(), cluster_.group()) && !suffix.contains('.') && !hcl::has_blank(suffix) ? suffix : "";
}

// Create, or the id. An identity keeps its name, unless nothing says in which subscription it would be.
Json TerraformAccess::word_for_identity(const Setting& id, const std::string& suffix) {
  const Instance* made = made_identity(id);
  if (made == nullptr || reader_.purpose == Purpose::Check) return reader_.json_of(id);
  const bool is_alike = suffix_of(*made) == suffix;
  const bool stays = !is_alike && !reader_.index.id_of(*made).text().contains(logins_subscription);
  if (stays && reader_.used.insert(made).second) {
    reader_.into.drop(made->place,
                      made->address + " is taken as existing, as azkctl would give it another name or group",
                      "keep it in Terraform, or write Create in place of its id");
  }
  if (stays) return reader_.json_of(id);
  reader_.use(made, {});
  if (!is_alike) {
    reader_.into.replace(
        made->place,
        fmt::format("{} is replaced by an identity named CLUSTER-{} in the cluster's group, which gets its roles",
                    made->address, suffix),
        "to keep the old identity, set ARM_SUBSCRIPTION_ID and import again, or write its id in the file");
  }
  return "Create";
}

void TerraformAccess::settle_identities(Json& body) {
  const Setting block = Setting(cluster_.instance)["identity"];
  if (block["identity_ids"].value.items().size() > 1) return;  // Only `arm` can say that.
  if (!own_identity_.is_absent()) {
    const Json word = word_for_identity(own_identity_, "identity");
    body["identity"] =
        word == "Create"
            ? Json()
            : Json{{"userAssignedIdentities", is_gap(word) ? word : Json{{core::text_at(word, ""), Json::object()}}}};
  }
  if (!kubelet_identity_.is_absent() && !own_identity_.is_absent())
    core::put(body, "/properties/identityProfile/kubeletidentity/resourceId",
              word_for_identity(kubelet_identity_, "kubelet"));
}

Json TerraformAccess::scope_of(const Setting& scope) const {
  const ResourceId id = reader_.index.id_in(scope.value);
  const Instance& cluster = cluster_.instance;
  const auto is_node_group = [&](const hcl::Value& name) {
    return is_same(id, cluster_.id.subscription().child(types::group, hcl::outline_of(name)));
  };
  if (is_same(id, cluster_.group())) return "ResourceGroup";
  if (is_node_group(attribute_of(cluster, "node_resource_group")) ||
      is_node_group(attribute_of(cluster, "output.properties.nodeResourceGroup")) ||
      is_same(scope.value, attribute_of(cluster, "node_resource_group_id")))
    return "NodeResourceGroup";
  if (is_same(id, cluster_.id)) return "Cluster";
  return network_.is_vnet(scope.value) ? "VNet" : reader_.json_of(scope);
}

// Counts the assignment as imported.
Json TerraformAccess::take_role(const Instance& grant) {
  const Setting name = Setting(grant)["role_definition_name"];
  const Setting id = origin_of(grant).at("role_definition_id", "roleDefinitionId");
  Json role = reader_.json_of(name.is_absent() ? id : name);
  // Its last part names the role, whatever the subscription before that.
  if (const std::string guid = reader_.index.id_in(id.value).name(); name.is_absent() && config::is_guid(guid))
    role = blueprint::role_name(guid);
  for (const char* attribute : {"id", "role_definition_resource_id"}) {
    const Instance* definition = reader_.find("azurerm_role_definition", attribute, id.value);
    if (definition != nullptr && !Setting(*definition)["name"].is_absent())
      role = reader_.json_of(Setting(*definition)["name"]);
  }
  if (const Setting condition = origin_of(grant).at("condition", "condition");
      grant.type != grant_type && !condition.is_absent())
    reader_.leave_out(condition, "the file has no key for it");
  reader_.use(&grant, {"scope", "principal_id", "principal_type", "role_definition_name", "role_definition_id",
                       "skip_service_principal_aad_check"});
  return role.is_null() ? gap(grant.place, "the missing role") : role;
}

void TerraformAccess::describe_own_role(const Instance& grant, bool is_kubelet) {
  const Setting scope = scope_in(grant);
  const Json role = take_role(grant);
  if (role == "Managed Identity Operator" && !is_kubelet && is_same(scope.value, kubelet_identity_.value)) return;
  // The cluster gets by itself what it needs on its route table, and on an entry that its keys name.
  const Instance* target = reader_.index.named_by(scope.value);
  const bool is_on_routes = target != nullptr && is_of_type(*target, types::route_table) &&
                            draft_.at("/network/plugin") == "Kubenet" &&
                            draft_.at("/network/vnet/routeTable") == reader_.json_of(Setting(*target)["name"]);
  const bool is_on_entry =
      network_.is_entry(target) && (core::dump(draft_.at("/network")) + core::dump(draft_.at("/controlPlane")))
                                       .contains(core::dump(network_.word_for(scope.value)));
  const std::array items{draft_.next_item("/registries"), draft_.next_item("/roleAssignments")};
  if (is_kubelet && role == "AcrPull" && reader_.index.id_in(scope.value).is_a(types::registry)) {
    draft_.set(items[0], reader_.json_of(scope));
  } else {
    describe_role(draft_, is_kubelet, role, scope_of(scope),
                  is_on_routes || is_on_entry || !network_.subnet_named(scope).is_null());
  }
  for (const std::string& item : items) {
    if (!draft_.at(item).is_null()) reader_.origins.emplace(item, origin_of(grant));
  }
}

// An assignment whose principal is known only after `terraform apply` is not imported.
void TerraformAccess::describe_role_on_cluster(const Instance& grant) {
  const Origin origin = origin_of(grant);
  const hcl::Value principal = origin.at("principal_id", "principalId").value;
  if (reader_.used.contains(&grant) || principal.secret || !config::is_guid(principal.text)) return;
  reader_.origins.emplace(draft_.next_item("/roleAssignments"), origin);
  describe_role_of(draft_, principal.text, reader_.json_of(origin.at("principal_type", "principalType")),
                   take_role(grant), "Cluster");
}

void TerraformAccess::describe_roles() {
  std::set<const Instance*> grants(own_grants_.begin(), own_grants_.end());
  grants.insert_range(kubelet_grants_);
  for (const Instance* grant : grants) describe_own_role(*grant, std::ranges::binary_search(kubelet_grants_, grant));
  for (const Instance* grant : grants_with(reader_.index, "scope", "parent_id", attribute_of(cluster_.instance, "id")))
    describe_role_on_cluster(*grant);
}

void TerraformAccess::describe_credential(const Instance& credential) {
  const Setting whole(credential);
  const Setting subject = whole["subject"];
  const Setting parent = whole[whole["parent_id"].is_absent() ? "user_assigned_identity_id" : "parent_id"];
  const Instance* made = made_identity(parent);
  const std::string entry =
      describe_workload(draft_, hcl::outline_of(subject.value), Json(), made != nullptr ? suffix_of(*made) : "");
  if (entry.empty()) return;
  for (const char* key : {"/name", "/namespace", "/serviceAccount"}) {
    if (subject.value.is(hcl::Kind::Unknown) && hcl::has_blank(core::text_at(draft_.at(entry), key)))
      draft_.set(entry + key, reader_.gap_for(subject, subject.value, "a part of " + subject.address));
  }
  const Json& name = draft_.at(entry + "/name");
  const Json word = word_for_identity(parent, is_gap(name) ? "NAME" : core::text_at(name, ""));
  if (word != "Create")
    draft_.set(entry + "/identity", word.is_null() ? gap(credential.place, "the missing identity") : word);
  reader_.trace(entry, whole);
  reader_.use(&credential, {"audience", "issuer", "subject", "parent_id", "user_assigned_identity_id"});
  for (const Instance* grant : grants_of(parent, {})) {
    // Service accounts that share an identity need its roles once.
    if (!granted_.emplace(grant, word == "Create" ? entry : reader_.index.id_in(parent.value).text()).second) continue;
    reader_.origins.emplace(draft_.next_item(entry + "/roles"), origin_of(*grant));
    draft_.set(draft_.next_item(entry + "/roles"),
               {{"role", take_role(*grant)}, {"scope", scope_of(scope_in(*grant))}});
  }
}

void TerraformAccess::describe_workloads() {
  for (const char* issuer : {"oidc_issuer_url", "output.properties.oidcIssuerProfile.issuerURL"}) {
    for (const Instance* credential :
         reader_.index.with("azurerm_federated_identity_credential", "issuer", attribute_of(cluster_.instance, issuer)))
      describe_credential(*credential);
  }
}

}  // namespace azkctl::convert
