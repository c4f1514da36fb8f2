#include "planes/backups.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/machines/backups.h"
#include "clients/arm/api.h"

namespace azkctl::planes {
namespace {

std::string list_prefix(const blueprint::Site& site) {
  return fmt::format("{}{}_", marks::backup_list_prefix, pki::short_hash(site.owner, 4));
}

// From TIME-KIND-VERSION:BYTES.
std::optional<Backup> parse_backup(std::string_view entry, const std::string& authority, std::string_view identity) {
  constexpr std::size_t kind_start = std::string_view("20270102T035100Z-").size();
  const std::string_view name = entry.substr(0, entry.find(':'));
  const std::size_t kind_end = name.rfind('-');
  if (kind_end == std::string_view::npos || kind_end <= kind_start || name == entry || name != core::printable(name))
    return std::nullopt;
  const auto taken = core::parse_timestamp(fmt::format("{}-{}-{}:{}:{}", name.substr(0, 4), name.substr(4, 2),
                                                       name.substr(6, 5), name.substr(11, 2), name.substr(13, 3)));
  const Result<core::Version> version = core::parse_version(name.substr(kind_end + 1));
  if (!taken || !version) return std::nullopt;
  return Backup{.name = fmt::format("{}/{}", authority, name),
                .authority = authority,
                .identity = std::string(identity),
                .taken = *taken,
                .kind = std::string(name.substr(kind_start, kind_end - kind_start)),
                .kubernetes = *version,
                .bytes = core::parse_integer(entry.substr(name.size() + 1)).value_or(0)};
}

}  // namespace

std::vector<Backup> backups_in(const engine::State& state, const blueprint::Site& site, std::string_view authority) {
  const std::string prefix = list_prefix(site);
  std::vector<Backup> backups;
  for (const auto& list : core::at(body_in(state, blueprint::backup_container(site)), "/properties/metadata").items()) {
    const std::string key = core::lower(list.key());
    if (!key.starts_with(prefix) || (!authority.empty() && !authority.starts_with(key.substr(prefix.size())))) continue;
    const std::string text = core::text_at(list.value(), "");
    const std::vector<std::string_view> words = core::split(text, ' ');
    for (const std::string_view entry : words | std::views::drop(1)) {
      if (auto backup = parse_backup(entry, key.substr(prefix.size()), words[0])) backups.push_back(*std::move(backup));
    }
  }
  std::ranges::stable_sort(backups, std::greater(), &Backup::taken);
  return backups;
}

bool has_others_backups(const engine::State& state, const blueprint::Site& site) {
  const ResourceId container = blueprint::backup_container(site);
  const Json& lists = core::at(body_in(state, container), "/properties/metadata");
  return std::ranges::any_of(lists.items(), [&](const auto& list) {
    const std::string key = core::lower(list.key());
    return key.starts_with(marks::backup_list_prefix) && !key.starts_with(list_prefix(site));
  });
}

// Only the account knows its host, which differs among clouds and DNS zones.
Result<bootstrap::BackupPlace> backup_place(const Session& session, const blueprint::Site& site) {
  const ResourceId container = blueprint::backup_container(site);
  const core::Document account = TRY(session.arm.get(arm::path_of(blueprint::account_of(container))));
  const std::string endpoint = core::text_at(*account, "/properties/primaryEndpoints/blob");
  const std::optional<core::Ipv4> metadata = session.arm.channel().cloud().metadata;
  return bootstrap::BackupPlace{.container = endpoint.empty() ? "" : endpoint + container.name(),
                                .folder = fmt::format("{}-{}", site.short_name, pki::short_hash(site.owner, 4)),
                                .lists = list_prefix(site),
                                .identity = site.identity.text(),
                                .metadata = "http://" + (metadata ? fmt::to_string(*metadata) : "169.254.169.254")};
}

std::string age_in_words(core::Duration age) {
  using namespace std::chrono_literals;
  if (age < 2h) return core::counted(std::max<std::int64_t>(age / 1min, 0), "minute");
  return age < 48h ? core::counted(age / 1h, "hour") : core::counted(age / 24h, "day");
}

}  // namespace azkctl::planes
