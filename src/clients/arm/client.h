// ARM operations, each run to its end: reads, paged lists and long-running writes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/core/json.h"
#include "clients/arm/channel.h"
#include "engine/gate.h"

namespace azkctl::arm {

struct Call {
  std::string method;
  std::string path;
  core::Document body;
  http::Headers headers;

  // In place of If-Match: what a read showed when the body was made. A request that is late, as after a wait for
  // another's operation, is sent only if a read still shows that. Otherwise it fails as `changed_meanwhile`.
  std::optional<core::Document> made_from;

  // For a type that we do not know. A finished operation then counts whatever state it leaves, and this state, which
  // may be empty, is never waited out.
  std::optional<std::string> resting_state;
};

// A path is escaped and holds its query, as "/subscriptions/ID?api-version=2022-12-01"; api.h makes them.
// An error's code is Azure's innermost, as `AuthorizationFailed`. Safe to use from many threads.
class Client {
 public:
  explicit Client(Channel& channel) : channel_(channel) {}

  // Null if it does not exist. Here and in lists, a machine or a set shows the marks that it has lost: see
  // spare_marks.h.
  Result<core::Document> get(const std::string& path);

  // The items of every page. Empty if what holds them does not exist.
  Result<std::vector<core::Document>> list(const std::string& path);

  // Returns the resource once the operation has succeeded, or a POST's result. It sends nothing that deletes.
  Result<core::Document> run(const Call& call);

  // The same for a DELETE, which returns null, or a POST that deletes machines. Deleting what is absent succeeds.
  Result<core::Document> run(const Call& call, engine::Permit permit);

  // Like `get`, once no operation is running on the resource.
  Result<core::Document> settle(const std::string& path, std::string_view resting_state = {});

  Channel& channel() const { return channel_; }

 private:
  Result<core::Document> send(const Call& call);
  Result<core::Document> get_as_it_is(const std::string& path);
  Result<core::Document> with_lost_marks(const core::Document& body);

  Channel& channel_;
};

}  // namespace azkctl::arm
