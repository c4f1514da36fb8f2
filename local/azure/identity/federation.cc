#include "local/azure/identity/federation.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/groups.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr std::size_t most_credentials = 20;

bool is_credential_name(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0; };
  return name.size() >= 3 && name.size() <= 120 && plain(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return plain(c) || c == '-' || c == '_'; });
}

bool has_issuer_and_subject(const Json& credential, const Json& issuer, const Json& subject) {
  return core::at(credential, "/properties/issuer") == issuer && core::at(credential, "/properties/subject") == subject;
}

// A request takes no time here, so two never overlap. Instead, a write keeps its identity busy for a second.
Answer<> lock_identity(Subscription& subscription, const ResourceId& id) {
  const std::string key = "/tenant/writing" + id.parent();
  const std::int64_t now = subscription.now.time_since_epoch().count();
  if (now < core::integer_at(*subscription.store.find(key), "/until")) {
    return refuse("ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity",
                  fmt::format("Another federated credential of {} is being written.", id.parent()), 409);
  }
  subscription.store.put(key, {{"until", now + std::llround(1000 * subscription.options.time_scale)}});
  return {};
}

}  // namespace

Answer<> shape_credential(Subscription& subscription, const Draft& draft) {
  core::erase(draft.body, state_pointer);
  if (!is_credential_name(draft.id.name))
    return refuse("BadRequest", "A federated credential's name is 3 to 120 letters, digits, - and _.");
  if (core::list_at(draft.body, "/properties/audiences").size() != 1)
    return refuse("BadRequest", "A federated credential has exactly one audience.");
  const std::vector<core::Document> siblings = subscription.store.below(draft.id.parent(), credential_type);
  if (draft.is_new() && siblings.size() >= most_credentials)
    return refuse("BadRequest", fmt::format("An identity has at most {} federated credentials.", most_credentials));
  for (const core::Document& other : siblings) {
    if (!core::equals_ignoring_case(core::text_at(*other, "/name"), draft.id.name) &&
        has_issuer_and_subject(*other, core::at(draft.body, "/properties/issuer"),
                               core::at(draft.body, "/properties/subject")))
      return refuse("Conflict", "The identity has a credential for this issuer and subject already.", 409);
  }
  return {};
}

Answer<Reply> put_credential(Subscription& subscription, const Call& call) {
  TRY(check_group_open(subscription, call.id));
  TRY(require(subscription, parse_id(call.id.parent())));
  TRY(lock_identity(subscription, call.id));
  const bool is_new = !subscription.store.contains(call.id.text);
  const core::Document stored = TRY(write(subscription, call.id, *call.body));
  return Reply{.status = is_new ? 201 : 200, .body = view(subscription, *stored)};
}

Answer<Reply> delete_credential(Subscription& subscription, const Call& call) {
  TRY(require(subscription, parse_id(call.id.parent())));
  if (!subscription.store.contains(call.id.text)) return Reply{.status = 204};
  TRY(lock_identity(subscription, call.id));
  discard(subscription, call.id);
  return Reply{};
}

bool trusts(const Store& store, const Json& identity, const Json& claims) {
  const Json& audience = core::at(claims, "/aud");
  const Json audiences = audience.is_array() ? audience : Json::array({audience});
  return std::ranges::any_of(store.below(core::text_at(identity, "/id"), credential_type), [&](const auto& each) {
    return has_issuer_and_subject(*each, core::at(claims, "/iss"), core::at(claims, "/sub")) &&
           std::ranges::contains(audiences, core::at(*each, "/properties/audiences/0"));
  });
}

}  // namespace azkctl::local::azure
