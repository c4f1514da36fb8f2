#include "blueprint/machines/backups.h"

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/declare.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

// An account's name has 24 characters at most, and is unique in all of Azure.
constexpr std::size_t account_hash_bytes = 9;

engine::Resource backup_account(const Site& site, const ResourceId& id, const Inputs& inputs) {
  const auto zones = inputs.catalog.region(site.cluster.location).value_or(catalog::Region()).zones;
  engine::Resource account = located(site, id, "backup account");
  account.fields.append_range(
      std::array{creation_field("/kind", "StorageV2"),
                 creation_field("/sku/name", zones && zones->size() >= 3 ? "Standard_ZRS" : "Standard_LRS"),
                 mutable_field("/properties/allowSharedKeyAccess", false),
                 mutable_field("/properties/allowBlobPublicAccess", false),
                 creation_field("/properties/supportsHttpsTrafficOnly", true),
                 creation_field("/properties/minimumTlsVersion", "TLS1_2")});
  return account;
}

}  // namespace

ResourceId backup_container(const Site& site) {
  if (!config::has_backups(site.cluster)) return {};
  if (site.cluster.backup.container) return ResourceId(*site.cluster.backup.container);
  const std::string name =
      std::string(marks::backup_account_prefix) + pki::short_hash(core::lower(site.id.text()), account_hash_bytes);
  return site.group.provided(types::storage_account, name)
      .child("blobServices", "default")
      .child("containers", marks::backup_container);
}

ResourceId backup_identity(const Site& site) {
  return site.cluster.plane == config::Plane::Hosted ? site.named(types::identity, "backup") : site.identity;
}

ResourceId backup_scope(const Site& site) {
  return site.cluster.backup.container ? backup_container(site) : account_of(backup_container(site));
}

bool is_backup_account(const ResourceId& id) {
  const std::string name = id.name();
  const std::size_t start = marks::backup_account_prefix.size();
  return id.is_a(types::storage_account) && name.starts_with(marks::backup_account_prefix) &&
         name.size() == start + (2 * account_hash_bytes) &&
         name.find_first_not_of("0123456789abcdef", start) == std::string::npos;
}

engine::Graph backup_resources(const Site& site, const Inputs& inputs) {
  const ResourceId container = backup_container(site);
  if (container.empty()) return {};
  engine::Graph graph{site.cluster.backup.container ? borrowed(site, container, "container")
                                                    : backup_account(site, account_of(container), inputs)};
  if (backup_identity(site) != site.identity) graph.push_back(located(site, backup_identity(site), "identity"));
  return graph;
}

}  // namespace azkctl::blueprint
