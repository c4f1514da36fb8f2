// The one driver for every ARM resource.
#pragma once

#include <mutex>
#include <set>

#include "clients/arm/client.h"
#include "clients/arm/sightings.h"

namespace azkctl::arm {

// Time passes between a plan and its steps, so each step reads again, checks again whose the resource is, awaits what
// is running, and writes only the difference that is left. That is also why a killed run can simply be run again.
// No write undoes what someone else has done since that read: see `guarded` in api.h, and sightings.h.
class Driver {
 public:
  Driver(Client& client, engine::State state) : client_(client), sightings_(state), state_(std::move(state)) {}

  // Creates or updates.
  Result<> carry_out(const engine::Step& step);

  Result<> remove(const engine::Resource& resource, engine::Permit permit);

  // Lays a merge patch over a resource of ours, and leaves its record alone. Returns its body, or null if it is absent.
  Result<core::Document> amend(const engine::Resource& resource, const Json& patch);

  // Fails if someone else has changed an AKS pool or cluster since this run last saw it.
  Result<> check_undisturbed(const engine::Resource& resource);

  // After a request of the caller's own has changed it.
  Result<> look_again(const engine::Resource& resource);

  // The body as last seen; null if absent.
  core::Document known(const ResourceId& id) const;

 private:
  enum class Progress { Finished, MoreToWrite };

  Result<> converge(const engine::Resource& declared);
  Result<Progress> write(const engine::Resource& resource, const core::Document& live);
  Result<> note_write(const engine::Resource& claimed, const Json& live);
  Result<> release(const engine::Resource& claimed);

  Result<> edit_holder(const ResourceId& holder, const std::function<void(Json&)>& edit);

  Result<core::Document> read_holder(const ResourceId& holder);
  Result<core::Document> read_settled(const engine::Resource& resource);
  Result<> send(const engine::Resource& resource, Call call, const core::Document& live, bool shows);
  Result<> put(const engine::Resource& resource, Json body, const core::Document& live, bool shows = true);
  std::string ownership_conflict(const engine::Resource& resource, const Json& live) const;
  void remember(const ResourceId& id, const core::Document& body);

  Client& client_;
  Sightings sightings_;
  mutable std::mutex mutex_;
  engine::State state_;
  std::set<ResourceId> busy_holders_;
  engine::State sent_without_etag_;  // The last body of each that this run has written.
};

}  // namespace azkctl::arm
