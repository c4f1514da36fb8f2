#include "cli/subject.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text_file.h"
#include "cli/azure.h"
#include "cli/catalog_cache.h"
#include "cli/redaction.h"
#include "cli/terraform_variables.h"
#include "clients/arm/api.h"
#include "config/scalars.h"
#include "convert/import/import.h"
#include "convert/terraform/reader.h"

namespace azkctl::cli {
namespace {

namespace fs = std::filesystem;

Result<> check_subject_flags(const Context& context, const SubjectFlags& flags) {
  const auto refuse = [](const char* message, const char* help) { return fail(message, help, wrong_usage); };
  if (!flags.terraform.empty() && !flags.aks.empty())
    return refuse("--terraform and --aks both name clusters", "give only one of them");
  if (!flags.names_file() && !context.files.empty())
    return refuse("-f names a cluster's file, and --terraform and --aks take its place", "give only one of them");
  if (flags.terraform.empty() && !flags.variable_files.empty())
    return refuse("--var-file is for Terraform's variables", "add --terraform PATH");
  if (!flags.names_file() && !context.selectors.empty())
    return refuse("-l chooses by the labels in a cluster's file", "choose with --cluster");
  if (!flags.aks.empty() && !context.variables.empty())
    return refuse("a live cluster has no variables", "leave out --var");
  if (flags.names_file() && !flags.subscription.empty())
    return refuse("--subscription is for --aks and --terraform", "in a cluster's file, write spec.subscription");
  if (!flags.subscription.empty()) TRY(parse_subscription(flags.subscription));
  return {};
}

Result<convert::InPlace> read_terraform_subject(const Context& context, const SubjectFlags& flags) {
  const convert::Variables variables = TRY(terraform_variables(flags.variable_files, context.variables));
  convert::Imported reading;
  const auto configuration =
      std::make_shared<const convert::Configuration>(TRY(convert::read_terraform(flags.terraform, variables, reading)));
  convert::InPlace clusters = convert::terraform_in_place(configuration);
  clusters.file.name = flags.terraform == "-" ? "<stdin>" : flags.terraform;
  if (clusters.file.clusters.empty() && clusters.unknown.empty())
    return convert::no_cluster(clusters.file.name, reading);
  learn_secrets(context, clusters, configuration.get());
  for (config::Cluster& cluster : clusters.file.clusters) {
    if (!cluster.subscription && !flags.subscription.empty()) cluster.subscription = core::lower(flags.subscription);
  }
  return clusters;
}

// Two requests, which a Reader of the cluster alone may send.
Result<engine::State> read_live_aks(const Context& context, const SubjectFlags& flags) {
  const config::Cluster named = TRY(named_aks(flags.aks, flags.subscription));
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const ResourceId id = TRY(azure->targets({&named, 1})).front().site().id;
  arm::Client& client = azure->session().arm;
  const core::Document body = TRY(client.get(arm::path_of(id)));
  if (body->is_null()) return convert::no_such_cluster(id);
  engine::State state;
  convert::add_with_pools(state, id, *body);
  for (const core::Document& window : TRY(client.list(arm::list_path(id, types::maintenance_window))))
    state[ResourceId(core::text_at(*window, "/id"))] = window;
  return state;
}

Result<convert::InPlace> read_aks_subject(const Context& context, const SubjectFlags& flags,
                                          const catalog::Catalog& catalog) {
  const std::optional<engine::State> saved = TRY(saved_aks(flags.aks));
  convert::InPlace clusters =
      convert::aks_in_place(saved ? *saved : TRY(read_live_aks(context, flags)), !saved, catalog);
  clusters.file.name = flags.aks == "-" ? "<stdin>" : flags.aks;
  learn_secrets(context, clusters, nullptr);
  return clusters;
}

bool is_about(const core::Diagnostic& finding, const config::Cluster& cluster) {
  std::vector<std::string> parts{"spec", "spec.network.vnet"};
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) parts.push_back(config::item_path("spec.nodePools", i));
  for (std::size_t i = 0; i < cluster.network.subnets.size(); ++i)
    parts.push_back(config::item_path("spec.network.subnets", i));
  return std::ranges::any_of(parts, [&](const std::string& part) {
    return (finding.path + ".").starts_with(cluster.source.translation->address_of(part) + ".");
  });
}

// By its name, or by its address where several have one name.
Result<> keep_chosen(convert::InPlace& clusters, std::span<const std::string> words) {
  std::set<std::string> addresses;
  for (const std::string& word : words) {
    bool is_known = false;
    for (const auto& [address, cluster] : std::views::zip(clusters.addresses, clusters.file.clusters)) {
      if (word != address && !core::equals_ignoring_case(word, cluster.name)) continue;
      addresses.insert(address);
      is_known = true;
    }
    if (!is_known)
      return fail(fmt::format("{} has no cluster '{}'", clusters.file.name, word),
                  clusters.addresses.empty() ? "" : "its clusters are " + core::join(clusters.addresses, ", "),
                  wrong_usage);
  }
  std::vector<config::Cluster> chosen;
  for (const auto& [address, cluster] : std::views::zip(clusters.addresses, clusters.file.clusters)) {
    if (addresses.contains(address)) chosen.push_back(cluster);
  }
  clusters.file.clusters = std::move(chosen);
  const auto is_of_another = [&](const core::Diagnostic& finding) {
    return !finding.path.empty() &&
           !std::ranges::any_of(clusters.file.clusters, std::bind_front(is_about, std::cref(finding)));
  };
  std::erase_if(clusters.refusals, is_of_another);
  std::erase_if(clusters.file.diagnostics, is_of_another);
  std::erase_if(clusters.unknown,
                [&](const auto& each) { return !each.cluster.empty() && !addresses.contains(each.cluster); });
  return {};
}

}  // namespace

std::vector<Option> SubjectFlags::options() {
  return {
      {"--terraform",
       "Read this in place of cluster.yaml: a Terraform folder, or the JSON of a plan or a state; - is standard input",
       &terraform, "PATH"},
      {.names = "--var-file",
       .help = "With --terraform, a .tfvars file to read in addition to those that Terraform loads automatically",
       .target = &variable_files,
       .value_name = "FILE",
       .takes_one = true},
      {"--aks",
       "Read this in place of cluster.yaml: a live cluster as GROUP/NAME, or the saved output of `az aks show`", &aks,
       "CLUSTER"},
      {"--subscription", "With --aks or --terraform, the subscription's id [the login's subscription]", &subscription,
       "GUID"}};
}

Result<Subject> check_subject(Context& context, const SubjectFlags& flags) {
  TRY(check_subject_flags(context, flags));
  if (flags.names_file()) return Subject{TRY(check_cluster_file(context))};
  const catalog::Catalog catalog = open_catalog(context);
  convert::InPlace clusters =
      TRY(flags.aks.empty() ? read_terraform_subject(context, flags) : read_aks_subject(context, flags, catalog));
  if (chooses(context)) TRY(keep_chosen(clusters, std::exchange(context.clusters, {})));
  std::optional<core::Diagnostic> note = convert::unknown_values_note(clusters);
  std::vector<core::Diagnostic> diagnostics = rules::check(clusters.file, catalog, today());
  diagnostics.append_range(clusters.refusals);
  return Subject{
      {std::move(clusters.file), catalog, std::move(diagnostics)}, std::move(clusters.unknown), std::move(note)};
}

Result<> require_identities(const Subject& subject) {
  for (const convert::UnknownValue& each : subject.unknown) {
    if (std::ranges::contains(
            config::words("spec", "metadata.name", "spec.resourceGroup", "spec.location", "spec.subscription"),
            each.path))
      return fail(fmt::format("--live needs {}, which comes from {}", each.address, each.source), each.remedy());
  }
  std::set<std::string> names;
  for (const config::Cluster& cluster : subject.file.clusters) {
    if (cluster.source.translation && !names.insert(core::lower(cluster.name)).second)
      return fail(fmt::format("several clusters are named '{}'", cluster.name),
                  "pick one at a time, as with --cluster " + cluster.source.translation->address_of("spec"),
                  wrong_usage);
  }
  return {};
}

void learn_secrets(const Context& context, const convert::InPlace& clusters,
                   const convert::Configuration* configuration) {
  secrets::Redactor& redactor = context.console.redactor();
  learn_secrets(clusters.file, redactor);
  if (configuration == nullptr) return;
  for (const auto& secret : configuration->secrets) redactor.learn(secret);
}

Result<std::string> parse_subscription(const std::string& word) {
  if (std::string id = core::lower(word); config::is_guid(id)) return id;
  return fail(fmt::format("--subscription: '{}' is not a GUID", word), "use the subscription's id, not its name",
              wrong_usage);
}

Result<config::Cluster> named_aks(const std::string& word, const std::string& subscription) {
  if (const ResourceId id(word); id.is_a(types::managed_cluster))
    return config::Cluster{
        .name = id.name(), .resource_group = id.group().name(), .subscription = id.subscription().name()};
  const auto parts = core::split(word, '/');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty())
    return fail(
        fmt::format("'{}' is not GROUP/NAME", word),
        "write the resource group, a slash and the cluster's name, or name a file with the output of `az aks show`",
        wrong_usage);
  config::Cluster cluster{.name = std::string(parts[1]), .resource_group = std::string(parts[0])};
  if (!subscription.empty()) cluster.subscription = TRY(parse_subscription(subscription));
  return cluster;
}

// A cluster's name has no dot, so a word with an extension is a file.
Result<std::optional<engine::State>> saved_aks(const std::string& word) {
  if (word == "-") return convert::read_saved_aks(TRY(core::read_standard_input()), "<stdin>");
  std::error_code ignored;
  const bool is_file =
      fs::path(word).has_extension() || (fs::exists(word, ignored) && !fs::is_directory(word, ignored));
  if (!is_file) return std::nullopt;
  return convert::read_saved_aks(TRY(core::read_text(word)), word);
}

}  // namespace azkctl::cli
