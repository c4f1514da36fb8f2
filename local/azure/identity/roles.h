// Managed identities, built-in roles and their assignments. access.h checks requests against them.
#pragma once

#include <string>
#include <string_view>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// The object id of a new identity, which takes a while to become known throughout the directory.
std::string new_principal(Subscription& subscription);

Answer<> shape_identity(Subscription& subscription, const Draft& draft);

// A record and no more, for roles to be assigned on.
Answer<> shape_registry(Subscription& subscription, const Draft& draft);

Answer<Reply> get_role_definitions(Subscription& subscription, const Call& call);  // One, or the list.
Answer<Reply> list_permissions(Subscription& subscription, const Call& call);
Answer<Reply> list_assignments(Subscription& subscription, const Call& call);
Answer<Reply> get_assignment(Subscription& subscription, const Call& call);
Answer<Reply> put_assignment(Subscription& subscription, const Call& call);
Answer<Reply> delete_assignment(Subscription& subscription, const Call& call);

// By role_actions.json. A role that is not in there permits nothing.
bool is_permitted(const Store& store, std::string_view principal, std::string_view action, std::string_view scope);

enum class ActionKind { Control, Data };

// The same for a managed identity, whose roles take a while to work when it is new.
bool is_permitted_yet(const Subscription& subscription, const std::string& principal, std::string_view action,
                      std::string_view scope, ActionKind kind = ActionKind::Control);

// An assignment that a service makes for itself, of a built-in role by its name.
void grant(Subscription& subscription, const std::string& scope, const std::string& role, const std::string& principal);

}  // namespace azkctl::local::azure
