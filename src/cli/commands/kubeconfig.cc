#include "cli/credentials.h"
#include "cli/prepare.h"
#include "planes/plane.h"

namespace azkctl::cli {
namespace {

struct KubeconfigFlags {
  std::string destination;
  bool admin = false;
  PersonFlags person;
};

Result<Exit> run_kubeconfig(Context& context, const KubeconfigFlags& flags) {
  const std::optional<Person> person = TRY(person_of(flags.person));
  if (person && flags.admin)
    return fail("--admin and --user ask for different credentials", "give only one of them", wrong_usage);
  const Prepared prepared = TRY(open_clusters(context));
  const core::Time start = prepared.azure->session().clock.now();
  std::vector<kube::Credentials> all;
  for (const Target& target : prepared.targets) {
    const std::shared_ptr<ClusterApi> api =
        planes::plane_of(target.cluster).open_api(prepared.azure->session(), target.site());
    Result<kube::Credentials> credentials = person        ? api->personal_credentials(*person)
                                            : flags.admin ? api->admin_credentials()
                                                          : api->sign_in();
    if (!credentials) return std::unexpected(explain_missing_cluster(target, credentials.error()));
    all.push_back(*std::move(credentials));
  }
  TRY(save_credentials(context, flags.destination, all));
  if (person) print_certificate_expiry(context, *person, start + person->lifetime);
  return Exit::Done;
}

}  // namespace

Command kubeconfig_command() {
  const auto flags = std::make_shared<KubeconfigFlags>();
  std::vector<Option> options{
      {"--file", "The kubeconfig to merge into; - prints the kubeconfig [$KUBECONFIG, else ~/.kube/config]",
       &flags->destination, "PATH"},
      {"--admin", "On AKS, get the local administrator's certificate, as the context NAME-admin", &flags->admin}};
  options.append_range(person_options(flags->person));
  return {.name = "kubeconfig",
          .summary = "Merge the cluster's credentials into your kubeconfig, and make its context the current one",
          .examples = R"(azkctl kubeconfig
azkctl kubeconfig --file ./shop.kubeconfig
azkctl kubeconfig --file -               # print it
azkctl kubeconfig --user kim --ttl 8h    # a personal certificate)",
          .reads_file = true,
          .connects = true,
          .options = options,
          .run = [flags](Context& context) { return run_kubeconfig(context, *flags); }};
}

}  // namespace azkctl::cli
