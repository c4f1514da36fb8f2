#include "convert/in_place/assembly.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "config/shape.h"

namespace azkctl::convert {
namespace {

void find_gaps(const Json& value, const std::string& path, std::map<std::string, std::string>& sources) {
  if (is_gap(value)) sources[path] = source_of_gap(value);
  for (std::size_t i = 0; value.is_array() && i < value.size(); ++i)
    find_gaps(value[i], config::item_path(path, i), sources);
  for (auto item = value.begin(); value.is_object() && item != value.end(); ++item)
    find_gaps(*item, config::key_path(path, item.key()), sources);
}

// A key that names a subnet has the same gap as that subnet's name.
void name_subnet_in_keys(Draft& draft, const Json& gap, const std::string& name,
                         std::map<std::string, std::string>& gaps) {
  std::vector<std::string> paths{"spec.controlPlane.aks.vnetIntegration.subnet"};
  for (std::size_t i = 0; i < draft.at("/nodePools").size(); ++i) {
    for (const char* key : {".subnet", ".podSubnet"}) paths.push_back(config::item_path("spec.nodePools", i) + key);
  }
  for (const std::string& path : paths) {
    if (draft.at(pointer_of_path(path)) != gap) continue;
    draft.set(pointer_of_path(path), name);
    gaps.erase(path);
  }
}

// Where a name is unknown, the resource's address takes its place, because messages and other keys refer to names.
void name_the_unnamed(DraftedCluster& cluster, std::map<std::string, std::string>& gaps) {
  if (is_gap(core::at(cluster.draft.whole(), "/metadata/name"))) cluster.draft.set_name(cluster.instance->address);
  for (const auto& [pointer, origin] : cluster.origins) {
    const Json name = cluster.draft.at(pointer + "/name");
    if (pointer.empty() || !is_gap(name)) continue;
    cluster.draft.set(pointer + "/name", origin.setting.address);
    if (pointer.starts_with("/network/subnets/"))
      name_subnet_in_keys(cluster.draft, name, origin.setting.address, gaps);
  }
}

// A value that its key cannot hold stays under `arm`, where it is checked against Azure's types. The key then counts as
// unknown, so that no rule assumes its default.
void forget_keys_left_in(const Json& patch, config::ArmBody kind, const std::string& base, config::Source& source) {
  for (const config::ArmKey& key : config::arm_keys(kind)) {
    const Json& value = core::at(patch, key.pointer);
    if (!value.is_null() && !key.from_arm(value)) source.broken.insert(key.path_from(base));
  }
}

}  // namespace

void add_cluster(InPlace& into, const std::shared_ptr<const TranslationContext>& context, DraftedCluster drafted,
                 const std::vector<std::string>& unread) {
  std::map<std::string, std::string> gaps;
  find_gaps(drafted.draft.whole(), "", gaps);
  name_the_unnamed(drafted, gaps);
  Imported printed;
  drafted.draft.print(printed, "");
  config::File decoded = config::decode(printed.text, drafted.instance->place.file);
  const std::string& address = drafted.instance->address;
  if (decoded.clusters.empty()) {
    into.unknown.push_back({address, "a size over the limit of a cluster's file"});
    return;
  }

  config::Cluster& cluster = into.file.clusters.emplace_back(std::move(decoded.clusters.front()));
  into.addresses.push_back(address);
  into.file.secrets.append_range(decoded.secrets);
  into.file.open_text += decoded.open_text;
  const auto translation = std::make_shared<const ClusterTranslation>(context, drafted);
  cluster.source.translation = translation;
  cluster.manage_roles = false;  // So that no check asks Azure for the right to assign roles.

  config::PathSet unknown;
  const auto forget = [&](const std::string& path) {
    unknown.insert(path);
    cluster.source.broken.insert(path);
  };
  std::ranges::for_each(unread, forget);
  for (const auto& [path, source] : gaps) {
    if (!unknown.covers(path)) into.unknown.push_back({translation->address_of(path), source, address, path});
    forget(path);
  }

  forget_keys_left_in(drafted.draft.at("/controlPlane/aks/arm"), config::ArmBody::Cluster, "spec", cluster.source);
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    forget_keys_left_in(drafted.draft.at(fmt::format("/nodePools/{}/arm", i)), config::ArmBody::Pool,
                        config::item_path("spec.nodePools", i), cluster.source);
  }
  for (core::Diagnostic& finding : decoded.diagnostics) {
    if (unknown.touches(finding.path) || translation->excuses(finding.rule, finding.path)) continue;
    translation->translate(finding);
    into.file.diagnostics.push_back(std::move(finding));
  }
}

}  // namespace azkctl::convert
