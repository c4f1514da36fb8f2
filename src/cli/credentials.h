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

void tell_of_certificate(const Context& context, const Person& person, core::Time end);

// Says so in plain words if the cluster does not exist.
Error for_cluster(const Target& target, Error error);

// Merges them into the file, or into the usual one, selects the last, and tells that.
Result<> save_credentials(Context& context, const std::string& destination, std::span<const kube::Credentials> all);

}  // namespace azkctl::cli
