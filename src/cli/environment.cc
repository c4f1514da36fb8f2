#include "cli/environment.h"

#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "base/core/text_file.h"
#include "cli/command.h"
#include "cli/pipeline_login.h"
#include "config/scalars.h"

namespace azkctl::cli {
namespace {

http::Proxy proxy_settings() {
  return {.url = first_variable({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}),
          .bypass = first_variable({"no_proxy", "NO_PROXY"})};
}

std::string without_final_slash(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  return url;
}

// The libcurl that we link trusts a bundle of its own, which lacks what an administrator has added to the system's.
std::string trusted_certificates() {
  if (std::string named = first_variable({"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}); !named.empty())
    return named;
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(bundle, ignored)) return bundle;
  }
  return {};
}

http::Connection to_the_internet() { return {.ca_file = trusted_certificates(), .proxy = proxy_settings()}; }

Result<Endpoint> local_endpoint() {
  const std::string url = without_final_slash(variable("AZKCTL_LOCAL_URL"));
  if (!url.starts_with("https://") || variable("AZKCTL_LOCAL_CA").empty()) {
    return fail("the local cloud needs AZKCTL_LOCAL_URL (https) and AZKCTL_LOCAL_CA",
                R"-(run `azkctl local up`, then `eval "$(azkctl local env)"`)-");
  }
  const auto address = [](const char* name) {
    const Result<core::Ipv4> parsed = core::parse_ipv4(variable(name));
    return parsed ? std::optional(*parsed) : std::nullopt;
  };
  return Endpoint{{"the local cloud", url, url, address("AZKCTL_LOCAL_WIRE_SERVER"), address("AZKCTL_LOCAL_METADATA")},
                  {.ca_file = variable("AZKCTL_LOCAL_CA"), .proxy = proxy_settings()},
                  url + "/api/retail/prices"};
}

Result<arm::Application> application_for(const char* credential) {
  for (const char* name : {"AZURE_TENANT_ID", "AZURE_CLIENT_ID"}) {
    if (variable(name).empty())
      return fail(fmt::format("{} is set, but {} is not", credential, name),
                  fmt::format("set {} too, or unset {} to sign in with the Azure CLI", name, credential));
  }
  return arm::Application{variable("AZURE_TENANT_ID"), variable("AZURE_CLIENT_ID")};
}

Result<arm::Login> cli_login() {
  // Azure's SDK looks for `az` in these two folders as well.
  if (process::find_program("az", process::search_folders(variable("PATH") + ":/usr/bin:/usr/local/bin")))
    return arm::CliLogin{variable("AZURE_TENANT_ID")};
  return fail("there is no Azure login: no service principal is set, and the Azure CLI is not installed",
              arm::how_to_sign_in);
}

std::optional<std::string> cli_subscription() {
  const std::string folder = variable("AZURE_CONFIG_DIR");
  const std::filesystem::path profile =
      std::filesystem::path(folder.empty() ? variable("HOME") + "/.azure" : folder) / "azureProfile.json";
  const Json accounts = core::read_text(profile).and_then(core::parse_json).value_or(nullptr);
  for (const Json& subscription : core::list_at(accounts, "/subscriptions")) {
    const std::string id = core::text_at(subscription, "/id");
    if (core::flag_at(subscription, "/isDefault") && config::is_guid(id)) return core::lower(id);
  }
  return std::nullopt;
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = variable(name); !value.empty()) return value;
  }
  return {};
}

std::vector<std::string_view> environment_entries() {
  std::vector<std::string_view> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string cloud_name(const std::string& flag) {
  const std::string name = flag.empty() ? variable("AZKCTL_CLOUD") : flag;
  return name.empty() ? "AzureCloud" : name;
}

Result<Endpoint> choose_endpoint(const std::string& flag) {
  const std::string name = cloud_name(flag);
  if (core::equals_ignoring_case(name, "local")) return local_endpoint();

  Result<arm::Cloud> cloud = arm::public_cloud(name);
  if (!cloud) return fail(cloud.error().message, cloud.error().help, wrong_usage);
  if (const std::string authority = variable("AZURE_AUTHORITY_HOST"); !authority.empty()) {
    cloud->authority = without_final_slash(authority.contains("://") ? authority : "https://" + authority);
    if (!cloud->authority.starts_with("https://")) return fail("AZURE_AUTHORITY_HOST must be an https URL");
  }
  return Endpoint{*cloud, to_the_internet()};
}

Result<arm::Login> choose_login(std::string method) {
  if (method.empty()) method = core::lower(variable("AZKCTL_LOGIN"));
  if (method == "managed-identity") return arm::ManagedIdentityLogin{variable("AZURE_CLIENT_ID")};
  if (method == "cli") return cli_login();
  if (method == "pipeline") return pipeline_login(to_the_internet());
  if (!method.empty() && method != "auto")
    return fail(fmt::format("AZKCTL_LOGIN is '{}', which is not a login method", method),
                "use auto, cli, pipeline or managed-identity", wrong_usage);

  if (const std::string secret = variable("AZURE_CLIENT_SECRET"); !secret.empty()) {
    return arm::SecretLogin{TRY(application_for("AZURE_CLIENT_SECRET")), core::Secret(secret)};
  }
  if (const std::string file = variable("AZURE_CLIENT_CERTIFICATE_PATH"); !file.empty()) {
    return arm::CertificateLogin{TRY(application_for("AZURE_CLIENT_CERTIFICATE_PATH")), file};
  }
  if (const std::string file = variable("AZURE_FEDERATED_TOKEN_FILE"); !file.empty()) {
    return arm::WorkloadLogin{TRY(application_for("AZURE_FEDERATED_TOKEN_FILE")), file};
  }
  return has_pipeline_login() ? pipeline_login(to_the_internet()) : cli_login();
}

Result<std::optional<std::string>> configured_subscription(const arm::Login& login) {
  const std::string named = variable("AZURE_SUBSCRIPTION_ID");
  if (named.empty()) return std::holds_alternative<arm::CliLogin>(login) ? cli_subscription() : std::nullopt;
  if (!config::is_guid(named)) return fail(fmt::format("AZURE_SUBSCRIPTION_ID is '{}', which is not a GUID", named));
  return core::lower(named);
}

process::Program find_tool(std::string_view name) {
  std::vector<std::filesystem::path> folders = process::search_folders(variable("PATH"));
  folders.push_back(process::own_path().parent_path());
  folders.append_range(process::search_folders(AZKCTL_KUBERNETES_FOLDER));
  process::Program program{.path = process::find_program(name, folders).value_or("")};
  constexpr auto withheld = config::words("AZURE_", "HELM_KUBE", "HELM_DRIVER", "HELM_DEBUG",
                                          "KUBECONFIG=", "ACTIONS_ID_TOKEN_", "SYSTEM_ACCESSTOKEN=");
  for (const std::string_view entry : environment_entries()) {
    if (std::ranges::none_of(withheld, [&](std::string_view prefix) { return entry.starts_with(prefix); }))
      program.environment.emplace_back(entry);
  }
  return program;
}

Result<> add_mirrors_of_environment(config::Mirrors& mirrors) {
  for (const auto& [name, field] : {std::pair{"AZKCTL_MIRROR_CHARTS", &mirrors.default_charts},
                                    {"AZKCTL_MIRROR_IMAGES", &mirrors.images},
                                    {"AZKCTL_MIRROR_PACKAGES", &mirrors.packages}}) {
    if (!*field && !variable(name).empty()) *field = variable(name);
  }
  const std::string newest = variable("AZKCTL_MIRROR_KUBERNETES");
  if (newest.empty() || mirrors.packages != variable("AZKCTL_MIRROR_PACKAGES")) return {};
  const Result<core::Version> version = core::parse_version(newest);
  if (!version) return core::fail_in("AZKCTL_MIRROR_KUBERNETES", version.error());
  mirrors.newest_kubernetes = *version;
  return {};
}

std::string who_runs_this() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::string user = variable("USER");
  return fmt::format("{}@{}", user.empty() ? fmt::format("user-{}", ::getuid()) : user, host.data());
}

std::filesystem::path state_folder() {
  for (const auto& [name, beneath] :
       {std::pair{"AZKCTL_HOME", ""}, {"XDG_STATE_HOME", "azkctl"}, {"HOME", ".local/state/azkctl"}}) {
    if (const std::filesystem::path folder = variable(name); !folder.empty()) return folder / beneath;
  }
  return {};
}

Result<std::filesystem::path> usual_kubeconfig() {
  const std::string listed = variable("KUBECONFIG");
  for (const std::string_view file : core::split(listed, ':')) {
    if (!file.empty()) return file;
  }
  if (variable("HOME").empty())
    return fail("neither KUBECONFIG nor HOME is set", "set one of them, or use `azkctl kubeconfig --file PATH`");
  return std::filesystem::path(variable("HOME")) / ".kube" / "config";
}

}  // namespace azkctl::cli
