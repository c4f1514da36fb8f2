// The federated credentials of managed identities.
// https://learn.microsoft.com/entra/workload-id/workload-identity-federation-considerations
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto credential_type = "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials";

Answer<> shape_credential(Subscription& subscription, const Draft& draft);

Answer<Reply> put_credential(Subscription& subscription, const Call& call);
Answer<Reply> delete_credential(Subscription& subscription, const Call& call);

// Whether one of the identity's credentials has these claims' issuer, subject and audience.
bool trusts(const Store& store, const Json& identity, const Json& claims);

}  // namespace azkctl::local::azure
