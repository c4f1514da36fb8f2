#include "blueprint/entries.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

// Their claims must fit the tags of one identity, and their depths one stage.
constexpr std::size_t most_entries = 64;

// The types that cannot be entries, each with what to do instead.
constexpr auto refused_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {types::managed_cluster, "describe the AKS cluster as another cluster of the file"},
    {types::agent_pool, "list the pool under nodePools"},
    {types::role_assignment, "list the assignment under roleAssignments"},
    {"Microsoft.Resources/resourceGroups",
     "create the group first, and give its id as the parent of the resources in it"},
    {"Microsoft.KeyVault/vaults/secrets",
     "set the secret with `az keyvault secret set`, to keep its value out of the file"},
});

std::string entry_path(std::size_t index, std::string_view key) {
  return fmt::format("{}.{}", config::item_path("spec.resources", index), key);
}

Result<ResourceId> id_of_word(const Site& site, const std::string& word, std::size_t depth);

Result<ResourceId> id_of_entry(const Site& site, const config::ArmResource& entry, std::size_t depth = 0) {
  if (depth > most_entries) return fail(fmt::format("'{}' lies within itself", entry.name), "correct its parent");
  const ResourceId parent = entry.parent ? TRY(id_of_word(site, *entry.parent, depth + 1)) : site.group;
  if (std::ranges::count(entry.type, '/') == 1) return parent.provided(entry.type, entry.name);
  const std::size_t last = entry.type.rfind('/');
  if (parent.is_a(entry.type.substr(0, last))) return parent.child(entry.type.substr(last + 1), entry.name);
  return fail(fmt::format("the parent of '{}' must be a {}", entry.name, entry.type.substr(0, last)),
              "set parent to the name of such an entry, or to the id of such a resource");
}

// Nothing if the word is none of the cluster's own places, and an empty id if the cluster lacks that one.
std::optional<ResourceId> own_place(const Site& site, const std::string& word) {
  const bool on_aks = site.cluster.plane == config::Plane::Aks;
  if (word == "Cluster") return on_aks ? site.managed_cluster : ResourceId();
  if (word == "NodeResourceGroup") return on_aks ? site.node_group : ResourceId();
  if (word == "ResourceGroup") return site.group;
  if (word == "VNet") return site.vnet;
  if (!word.starts_with("VNet/")) return std::nullopt;
  const std::string name = word.substr(word.find('/') + 1);
  if (!std::ranges::contains(config::subnets(site.cluster), name, &config::Subnet::name)) return std::nullopt;
  return site.vnet.empty() ? ResourceId() : site.subnet(name);
}

Result<ResourceId> id_of_word(const Site& site, const std::string& word, std::size_t depth = 0) {
  if (word.starts_with('/')) return ResourceId(word);
  if (const std::optional<ResourceId> own = own_place(site, word)) {
    if (own->empty())
      return fail(fmt::format("this cluster has no {} to refer to", word), "give a resource id instead");
    return *own;
  }
  std::vector<const config::ArmResource*> found;
  std::vector<std::string> names{"Cluster", "NodeResourceGroup", "ResourceGroup", "VNet"};
  for (const config::ArmResource& entry : site.cluster.resources) {
    if (entry.name == word || (entry.parent && *entry.parent + "/" + entry.name == word)) found.push_back(&entry);
    names.push_back(entry.name);
  }
  if (found.size() == 1) return id_of_entry(site, *found[0], depth);
  if (!found.empty())
    return fail(fmt::format("several entries of resources are named '{}'", word),
                "write PARENT/NAME, or rename one of the entries");
  const std::optional<std::string> meant = core::nearest(word, names);
  return fail(fmt::format("no entry of resources is named '{}'", word),
              meant ? fmt::format("did you mean {}?", *meant)
                    : "add such an entry under resources, or give the id of an existing resource");
}

// A key or a patch that names a resource which must be there first.
struct Link {
  std::string path;
  std::string word;
  std::vector<std::string_view> types;  // Empty: any.
  Stage latest = Stage::BeforeNetwork;
};

std::vector<Link> links_of(const config::Cluster& cluster) {
  const config::Network& network = cluster.network;
  std::vector<Link> links;
  for (std::size_t i = 0; i < network.subnets.size(); ++i) {
    const config::Subnet& subnet = network.subnets[i];
    const std::string path = config::item_path("spec.network.subnets", i);
    if (subnet.route_table) links.push_back({path + ".routeTable", *subnet.route_table, {types::route_table}});
    if (subnet.security_group)
      links.push_back({path + ".securityGroup", *subnet.security_group, {types::security_group}});
  }
  for (std::size_t i = 0; i < network.outbound.addresses.size(); ++i) {
    links.push_back({config::item_path("spec.network.outbound.addresses", i),
                     network.outbound.addresses[i],
                     {types::public_ip, types::public_ip_prefix}});
  }
  if (const std::optional<std::string> zone = config::own_dns_zone(cluster))
    links.push_back({"spec.network.privateDnsZone", *zone, {types::private_dns_zone}, Stage::BeforeCluster});
  for (const config::Link& link : cluster.source.links)
    links.push_back({link.path, link.word, {link.type}, Stage::BeforeCluster});
  return links;
}

class EntryReader {
 public:
  explicit EntryReader(const Site& site) : site_(site) {}

  Entries read() {
    const std::vector<config::ArmResource>& written = site_.cluster.resources;
    if (written.size() > most_entries) {
      return {.flaws = {{"spec.resources",
                         fmt::format("resources can have up to {} entries, not {}", most_entries, written.size()),
                         "move some entries to extras/provisioner"}}};
    }
    for (std::size_t i = 0; i < written.size(); ++i) add(written[i], i);
    if (result_.flaws.empty()) rank();
    if (result_.flaws.empty()) {
      for (const Link& link : links_of(site_.cluster)) check(link);
      check_patch(*site_.cluster.control_plane.aks.arm, std::string(config::cluster_patch_path));
      for (std::size_t i = 0; i < site_.cluster.node_pools.size(); ++i)
        check_patch(*site_.cluster.node_pools[i].arm, config::item_path("spec.nodePools", i) + ".arm");
    }
    if (!result_.flaws.empty()) result_.graph.clear();
    std::ranges::stable_sort(result_.graph, {}, &engine::Resource::rank);
    return std::move(result_);
  }

 private:
  void report(std::string path, const Error& error) {
    result_.flaws.push_back({std::move(path), error.message, error.help});
  }

  void add(const config::ArmResource& entry, std::size_t index) {
    const auto* refused = std::ranges::find_if(
        refused_types, [&](const auto& each) { return core::equals_ignoring_case(each.first, entry.type); });
    if (refused != refused_types.end())
      return report(entry_path(index, "type"),
                    {fmt::format("{} cannot be an entry of resources", refused->first), std::string(refused->second)});
    const Result<ResourceId> id = id_of_entry(site_, entry);
    if (!id) return report(entry_path(index, "parent"), id.error());
    if (std::ranges::contains(result_.graph, *id, &engine::Resource::id))
      return report(entry_path(index, "name"),
                    {"an earlier entry is the same resource", "remove one of the two entries"});

    engine::Resource resource = claimed(site_, *id, entry.type.substr(entry.type.rfind('/') + 1));
    resource.api_version = entry.api_version;
    resource.sent_whole = true;
    resource.may_be_given_to_aks =
        id->is_a(types::route_table) || id->is_a(types::public_ip) || id->is_a(types::public_ip_prefix);
    if (id->parent() != id->group()) resource.exclusion = id->parent().text();
    const std::string path = entry_path(index, "body");
    const Result<Json> body = with_ids(site_, *entry.body);
    if (!body) return report(path, body.error());
    if (const Result<> declared = declare_body(resource, site_, *body, path); !declared)
      return report(path, declared.error());

    std::vector<ResourceId> named = ids_within(*body);
    std::erase_if(named, [&](const ResourceId& each) { return each.lies_within(*id); });
    named.push_back(id->parent());
    for (const ResourceId& each : named) {
      for (ResourceId outer = each; !outer.empty(); outer = outer.parent()) {
        if (!std::ranges::contains(resource.needs, outer)) resource.needs.push_back(outer);
      }
    }
    result_.graph.push_back(std::move(resource));
  }

  Stage stage_needed_by(const ResourceId& id) const {
    if (std::ranges::contains(result_.graph, id, &engine::Resource::id)) return Stage::BeforeNetwork;
    if (id == site_.vnet) return Stage::BeforeCluster;
    const bool is_self_managed = site_.cluster.plane != config::Plane::Aks && id.parent() == site_.group &&
                                 core::lower(id.name()).starts_with(site_.short_name) && !only_holds_claims(id);
    return id == site_.managed_cluster || id == site_.node_group || is_self_managed ? Stage::AfterCluster
                                                                                    : Stage::BeforeNetwork;
  }

  // Each comes after all that it names. A lock comes last, so that it is the first to go.
  void rank() {
    engine::Graph& graph = result_.graph;
    for (engine::Resource& resource : graph) {
      const bool locks = resource.id.is_a("Microsoft.Authorization/locks");
      resource.rank = locks ? rank_of(Stage::AfterCluster, ranks_per_stage - 1) : 0;
      for (const ResourceId& id : resource.needs) resource.rank = std::max(resource.rank, rank_of(stage_needed_by(id)));
    }
    std::optional<std::size_t> raised;
    for (std::size_t round = 0; round == 0 || (raised && round <= graph.size()); ++round) {
      raised.reset();
      for (std::size_t i = 0; i < graph.size(); ++i) {
        for (const engine::Resource& other : graph) {
          if (graph[i].rank > other.rank || !std::ranges::contains(graph[i].needs, other.id)) continue;
          graph[i].rank = other.rank + 1;
          raised = raised.value_or(i);
        }
      }
    }
    if (raised) {
      report(entry_path(*raised, "body"),
             {fmt::format("'{}' depends on entries that refer to each other", graph[*raised].id.name()),
              "move one of the references into an entry for a child resource"});
    }
  }

  void check_patch(const Json& patch, const std::string& path) {
    const Result<Json> filled = with_ids(patch, [&](const std::string& word) {
      check({path, word, {}, Stage::BeforeCluster});
      return Result<ResourceId>();
    });
    if (!filled) report(path, filled.error());
  }

  void check(const Link& link) {
    const Result<ResourceId> id = id_of_word(site_, link.word);
    if (!id) return report(link.path, id.error());
    if (!link.types.empty() && std::ranges::none_of(link.types, [&](std::string_view type) { return id->is_a(type); }))
      return report(link.path,
                    {fmt::format("'{}' is a {}", link.word, id->type()), fmt::format("name a {}", link.types[0])});
    const auto entry = std::ranges::find(result_.graph, *id, &engine::Resource::id);
    if (entry == result_.graph.end()) return;
    if (entry->rank <= rank_of(link.latest, ranks_per_stage - 1)) return;
    report(link.path,
           {fmt::format("'{}' must exist first, but it refers to a resource that is created later", link.word),
            "move that reference into an entry for a child resource, such as a route"});
  }

  const Site& site_;
  Entries result_;
};

}  // namespace

engine::Graph Entries::of(Stage stage) const {
  engine::Graph part = graph;
  std::erase_if(part, [&](const engine::Resource& each) {
    return std::min(each.rank / ranks_per_stage, static_cast<int>(Stage::AfterCluster)) != static_cast<int>(stage);
  });
  return part;
}

Entries entries_of(const Site& site) { return EntryReader(site).read(); }

ResourceId linked(const Site& site, const std::string& word) { return id_of_word(site, word).value_or(ResourceId()); }

Result<Json> with_ids(const Site& site, const Json& value) {
  return with_ids(value, [&](const std::string& word) { return id_of_word(site, word); });
}

bool is_entry(const Site& site, const ResourceId& id) {
  return std::ranges::any_of(site.cluster.resources,
                             [&](const config::ArmResource& entry) { return id_of_entry(site, entry) == id; });
}

}  // namespace azkctl::blueprint
