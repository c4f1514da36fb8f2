// `azkctl token` as the login plugin of a kubeconfig.

#include <nlohmann/json.hpp>

#include "cli/azure.h"

namespace azkctl::cli {
namespace {

// kubernetes.io/docs/reference/config-api/client-authentication.v1.
Result<Exit> run_token(Context& context) {
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const core::Time asked = azure->session().clock.now();
  const arm::Token token = TRY(azure->session().entra.token());
  const Json credential{
      {"apiVersion", "client.authentication.k8s.io/v1"},
      {"kind", "ExecCredential"},
      {"status", {{"token", token.text.reveal()}, {"expirationTimestamp", core::timestamp(asked + token.lifetime)}}}};
  context.console.result_unredacted(core::dump(credential, 2) + "\n");
  return Exit::Done;
}

}  // namespace

Command token_command() {
  return {.name = "token",
          .summary = "Print a token for a cluster that uses Microsoft Entra ID. kubectl runs this command for you",
          .examples = "azkctl token | jq -r .status.expirationTimestamp",
          .connects = true,
          .formats = {},
          .run = run_token};
}

}  // namespace azkctl::cli
