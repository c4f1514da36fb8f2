#include <fmt/format.h>

#include "base/pki/certificate.h"
#include "cli/credentials.h"
#include "cli/prepare.h"
#include "planes/plane.h"

namespace azkctl::cli {
namespace {

struct TunnelFlags {
  std::string destination;
  PersonFlags person;
};

// The cluster's usual context stays as it is, for where the API answers directly.
Result<kube::Credentials> tunnelled(const Session& session, const Target& target, ClusterApi& api,
                                    const std::optional<Person>& person) {
  const std::string server = TRY(api.open_tunnel());
  const kube::Credentials direct = TRY(person ? api.personal_credentials(*person) : api.sign_in());
  kube::Access access = TRY(kube::read_access(direct.kubeconfig));
  access.server = server;
  if (const Result<std::string> answer = session.connect(access).certificate(std::chrono::seconds(20)); !answer)
    return core::fail_in("the API does not answer behind the bastion", answer.error());
  return named_after(target.site().id, kube::write_kubeconfig(access), (person ? "-" + person->name : "") + "-tunnel");
}

Result<Exit> run_tunnel(Context& context, const TunnelFlags& flags) {
  const std::optional<Person> person = TRY(person_of(flags.person));
  const Prepared prepared = TRY(open_one_cluster(context));
  const Session& session = prepared.azure->session();
  const Target& target = prepared.targets.front();
  const std::shared_ptr<ClusterApi> api = planes::plane_of(target.cluster).open_api(session, target.site());
  const kube::Credentials credentials =
      TRY(tunnelled(session, target, *api, person)
              .transform_error(std::bind_front(explain_missing_cluster, std::cref(target))));
  TRY(save_credentials(context, flags.destination, std::span(&credentials, 1)));
  const core::Time end =
      TRY(pki::expiry(TRY(kube::read_access(credentials.kubeconfig)).connection.client_certificate_pem));
  context.console.say("The tunnel is open. Ctrl-C closes it.\n");
  if (person) print_certificate_expiry(context, *person, end);
  if (session.clock.sleep_for(end - session.clock.now(), session.stop))
    return fail("the certificate has expired, so the tunnel is closed", "run `azkctl tunnel` again");
  // Switching back to an earlier context would send the next command to another cluster, unnoticed.
  context.console.say("The tunnel is closed. Its context is still the current one.\n");
  return Exit::Done;
}

}  // namespace

Command tunnel_command() {
  const auto flags = std::make_shared<TunnelFlags>();
  std::vector<Option> options{
      {"--file", "The kubeconfig to merge into [$KUBECONFIG, else ~/.kube/config]", &flags->destination, "PATH"}};
  options.append_range(person_options(flags->person));
  return {.name = "tunnel",
          .summary = "Let kubectl reach a private API through the bastion, until Ctrl-C",
          .examples = R"(azkctl tunnel
azkctl tunnel --user kim    # with a personal certificate)",
          .reads_file = true,
          .connects = true,
          .options = options,
          .run = [flags](Context& context) { return run_tunnel(context, *flags); }};
}

}  // namespace azkctl::cli
