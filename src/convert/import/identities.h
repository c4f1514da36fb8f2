// An imported cluster's identities, Entra sign-in and workloads as the keys of our file.
#pragma once

#include <string>

#include "convert/draft.h"

namespace azkctl::convert {

// Takes them out of a body as aks_file.h describes it, once the draft has its network.
void describe_identities(Draft& draft, Json& body);

// Adds the entry for a federated credential's subject, and returns its pointer; empty if that is no service account.
// `identity` is null for one that azkctl is to make, and `name` may be empty.
std::string describe_workload(Draft& draft, const std::string& subject, const Json& identity, std::string name);

// `type` may be null.
void describe_role_of(Draft& draft, const std::string& principal, const Json& type, const Json& role,
                      const Json& scope);

}  // namespace azkctl::convert
