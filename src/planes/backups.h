// A cluster's backups, as its machines list them in their container's metadata. So azkctl itself needs no right to the
// blobs, which hold the cluster's keys.
#pragma once

#include <string>
#include <vector>

#include "bootstrap/setup.h"
#include "job/session.h"

namespace azkctl::planes {

// One is taken every hour, so by then two have failed.
inline constexpr auto backup_overdue = std::chrono::minutes(150);

struct Backup {
  std::string name;       // As AUTHORITY/20270102T035100Z-hourly-1.34.3.
  std::string authority;  // The start of its key's hash. A cluster that is made again has another,
  std::string identity;   // and another client id, of which this is the start.
  core::Time taken;
  std::string kind;
  core::Version kubernetes;
  std::int64_t bytes = 0;
};

// The newest first. With the hash of an authority's key, only that one's.
std::vector<Backup> backups_in(const engine::State& state, const blueprint::Site& site,
                               std::string_view authority = {});

// Whether its container also lists those of a cluster with another name or group.
bool has_others_backups(const engine::State& state, const blueprint::Site& site);

// Its URL is empty while the account does not exist.
Result<bootstrap::BackupPlace> backup_place(const Session& session, const blueprint::Site& site);

// As "2 hours".
std::string age_in_words(core::Duration age);

}  // namespace azkctl::planes
