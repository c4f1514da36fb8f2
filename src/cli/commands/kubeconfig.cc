#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/carry_out.h"
#include "planes/plane.h"

namespace azkctl::cli {
namespace {

struct KubeconfigFlags {
  std::string destination;
  bool admin = false;
};

Result<std::vector<kube::Credentials>> fetch_credentials(Context& context, bool admin) {
  const Prepared prepared = TRY(open_clusters(context));
  std::vector<kube::Credentials> all;
  for (const Target& target : prepared.targets) {
    const std::shared_ptr<ClusterApi> api =
        planes::plane_of(target.cluster).open_api(prepared.azure->session(), target.site());
    Result<kube::Credentials> credentials = admin ? api->admin_credentials() : api->sign_in();
    if (!credentials && std::ranges::contains(config::words("ResourceNotFound", "ResourceGroupNotFound", "NotFound"),
                                              credentials.error().code)) {
      return fail(fmt::format("the cluster {} does not exist in the group {}", target.cluster.name,
                              target.cluster.resource_group),
                  "`azkctl apply` creates it");
    }
    all.push_back(TRY(std::move(credentials)));
  }
  return all;
}

Result<Exit> run_kubeconfig(Context& context, const KubeconfigFlags& flags) {
  const std::string& destination = flags.destination;
  const std::vector<kube::Credentials> all = TRY(fetch_credentials(context, flags.admin));
  if (destination == "-") {
    core::Secret text;
    for (const kube::Credentials& credentials : all)
      text = TRY(kube::merge(text, "the output", credentials, kube::Selection::Always)).text;
    context.console.result_unredacted(text.reveal());
    return Exit::Done;
  }

  const std::filesystem::path file = destination.empty() ? TRY(usual_kubeconfig()) : std::filesystem::path(destination);
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const kube::Credentials& credentials : all)
    names.push_back(TRY(kube::merge_into(file, credentials, kube::Selection::Always)));
  if (context.wants_json()) {
    context.console.result_json({{"file", file.string()}, {"contexts", names}, {"currentContext", names.back()}});
  } else {
    context.console.result(fmt::format("The current context of {} is now {}.\n", file.string(), names.back()));
  }
  return Exit::Done;
}

}  // namespace

Command kubeconfig_command() {
  const auto flags = std::make_shared<KubeconfigFlags>();
  return {.name = "kubeconfig",
          .summary = "Merge the cluster's credentials into your kubeconfig, and select it",
          .examples = R"(azkctl kubeconfig
azkctl kubeconfig --file ./shop.kubeconfig
azkctl kubeconfig --file -    # print it)",
          .reads_file = true,
          .connects = true,
          .options = {{"--file", "The kubeconfig to merge into; - prints one [$KUBECONFIG, else ~/.kube/config]",
                       &flags->destination, "PATH"},
                      {"--admin", "On AKS, the local administrator's certificate, as the context NAME-admin",
                       &flags->admin}},
          .run = [flags](Context& context) { return run_kubeconfig(context, *flags); }};
}

}  // namespace azkctl::cli
