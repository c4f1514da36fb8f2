// Bootstrap tokens, with which a machine joins a cluster. Each is a Secret there, and belongs to one pool.
#pragma once

#include <string>
#include <vector>

#include "clients/kube/client.h"

namespace azkctl::planes {

struct JoinToken {
  std::string id;     // Its public half.
  core::Secret text;  // As kubeadm takes it.
  std::string pool;
  core::Time expires;
};

// Ours, from the one that lasts longest.
Result<std::vector<JoinToken>> list_tokens(const kube::Client& client);

Result<JoinToken> make_token(const kube::Client& client, const std::string& pool, core::Time expires);

// All of the pool's but the one with the id `kept`.
Result<> delete_tokens(const kube::Client& client, const std::string& pool, const std::string& kept = {});

}  // namespace azkctl::planes
