#include "cli/credentials.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/job_flags.h"
#include "job/session.h"

namespace azkctl::cli {
namespace {

constexpr std::size_t longest_subject_name = 64;  // RFC 5280.

// Kubernetes gives `system:` names rights that no binding can remove, and a certificate cannot be revoked.
Result<> check_subject_name(std::string_view flag, const std::string& name) {
  if (name.size() > longest_subject_name || name != core::printable(name) || name != core::trim(name))
    return fail(fmt::format("{} takes up to {} characters, with no space around them", flag, longest_subject_name), {},
                wrong_usage);
  if (name.starts_with("system:"))
    return fail(fmt::format("{}: names that start with system: are reserved for Kubernetes", flag), {}, wrong_usage);
  return {};
}

}  // namespace

std::vector<Option> person_options(PersonFlags& flags) {
  return {
      {"--user", "Get a personal certificate for this user, in its own context. Not on AKS", &flags.name, "NAME"},
      {"--ttl", "How long the personal certificate is valid, from 10m to 365d [8h]", &flags.lifetime, "TIME"},
      {"--group", "The Kubernetes group of the personal certificate [kubeadm:cluster-admins]", &flags.group, "NAME"}};
}

Result<std::optional<Person>> person_of(const PersonFlags& flags) {
  if (flags.name.empty() && flags.group.empty() && flags.lifetime.empty()) return std::nullopt;
  if (flags.name.empty())
    return fail("--ttl and --group are for a personal certificate", "add --user NAME", wrong_usage);
  TRY(check_subject_name("--user", flags.name));
  TRY(check_subject_name("--group", flags.group));
  const core::Duration lifetime = TRY(length_of_time("--ttl", flags.lifetime.empty() ? "8h" : flags.lifetime));
  if (lifetime < std::chrono::minutes(10) || lifetime > std::chrono::days(365))
    return fail("--ttl must be from 10m to 365d", {}, wrong_usage);
  return Person{flags.name, flags.group.empty() ? administrators : flags.group, lifetime};
}

void print_certificate_expiry(const Context& context, const Person& person, core::Time end) {
  context.console.say(fmt::format("The certificate of {}, in the group {}, lasts until {}.\n", person.name,
                                  person.group, core::timestamp(end)));
}

Error explain_missing_cluster(const Target& target, Error error) {
  if (!std::ranges::contains(config::words("ResourceNotFound", "ResourceGroupNotFound", "NotFound"), error.code))
    return error;
  return {
      fmt::format("the cluster {} does not exist in the group {}", target.cluster.name, target.cluster.resource_group),
      "`azkctl apply` creates it"};
}

Result<> save_credentials(Context& context, const std::string& destination, std::span<const kube::Credentials> all) {
  if (destination == "-") {
    core::Secret text;
    for (const kube::Credentials& credentials : all)
      text = TRY(kube::merge(text, "the output", credentials, kube::Selection::Always)).text;
    context.console.result_unredacted(text.reveal());
    return {};
  }

  const std::filesystem::path file = destination.empty() ? TRY(usual_kubeconfig()) : std::filesystem::path(destination);
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const kube::Credentials& credentials : all)
    names.push_back(TRY(kube::merge_into(file, credentials, kube::Selection::Always)).context);
  if (context.wants_json()) {
    context.console.result_json({{"file", file.string()}, {"contexts", names}, {"currentContext", names.back()}});
  } else {
    context.console.result(fmt::format("The current context of {} is now {}.\n", file.string(), names.back()));
  }
  return {};
}

}  // namespace azkctl::cli
