// What `kubeconfig` and `tunnel` share: whose credentials they get, and where those go.
#pragma once

#include "cli/command.h"
#include "job/cluster_api.h"

namespace azkctl::cli {

struct PersonFlags {
  std::string name;
  std::string group;
  std::string lifetime;
};
std::vector<Option> person_options(PersonFlags& flags);

// None without --user.
Result<std::optional<Person>> person_of(const PersonFlags& flags);

void print_certificate_expiry(const Context& context, const Person& person, core::Time end);

// Turns a "not found" error into one which says that the cluster does not exist.
Error explain_missing_cluster(const Target& target, Error error);

// Merges the credentials into `destination`, or else the usual kubeconfig, and makes the last the current context.
Result<> save_credentials(Context& context, const std::string& destination, std::span<const kube::Credentials> all);

}  // namespace azkctl::cli
