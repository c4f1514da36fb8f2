#include "cli/azure.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "report/request_log.h"

namespace azkctl::cli {
namespace {

Result<arm::Token> sign_in_directly_or_by_proxy(const arm::Login& login, const arm::Cloud& cloud,
                                                http::Transport& transport, const std::stop_token& stop,
                                                std::string_view audience = {}) {
  if (!std::holds_alternative<arm::ManagedIdentityLogin>(login))
    return arm::sign_in(login, cloud, transport, stop, audience);
  // The metadata service is the machine's own: a proxy would answer with its own identity, or not at all.
  return arm::sign_in(login, cloud, *http::make_curl_transport({}), stop, audience);
}

std::unique_ptr<http::Transport> transport_to(const http::Connection& connection, const Context& context,
                                              const arm::Cloud& cloud, core::Clock& clock) {
  std::unique_ptr<http::Transport> transport = http::make_curl_transport(connection);
  if (!context.debug) return transport;
  return report::with_log(std::move(transport), cloud.resource_manager, context.console.redactor(), clock,
                          [&context](std::string_view text) { context.console.say(text); });
}

// For a kubeconfig. The bare name is preferred, because it still works after an upgrade and on another machine.
std::string own_command() {
  const auto found = process::find_program("azkctl", process::search_folders(variable("PATH")));
  std::error_code ignored;
  return found && std::filesystem::equivalent(*found, process::own_path(), ignored) ? "azkctl"
                                                                                    : process::own_path().string();
}

// How helm runs `azkctl token` with this run's cloud and login. The caller sets `token`.
EntraLogin token_plugin(const Context& context, const process::Program& helm) {
  EntraLogin login{.plugin = {own_command(), "token", "--cloud", cloud_name(context.cloud)}};
  if (!context.login.empty()) login.plugin.insert(login.plugin.end(), {"--login", context.login});
  for (const std::string_view setting : environment_entries()) {
    if (!std::ranges::contains(helm.environment, setting) && !setting.starts_with("HELM_") &&
        !setting.starts_with("KUBECONFIG="))
      login.environment.emplace_back(setting);
  }
  return login;
}

Result<std::string> only_subscription(const std::vector<Subscription>& visible) {
  std::vector<std::string> ids;
  std::vector<std::string> described;
  for (const auto& [id, name, state] : visible) {
    if (state != "Enabled") continue;
    ids.push_back(id);
    described.push_back(fmt::format("{} ({})", name, id));
  }
  if (ids.size() == 1) return ids[0];
  if (ids.empty()) return fail("the login can see no enabled subscription", "give the login a role in a subscription");
  return fail(fmt::format("the login can see several subscriptions: {}", core::join(described, ", ")),
              "set spec.subscription or AZURE_SUBSCRIPTION_ID");
}

}  // namespace

Result<std::unique_ptr<Azure>> Azure::open(const Context& context) {
  const Endpoint endpoint = TRY(choose_endpoint(context.cloud));
  return std::make_unique<Azure>(context, endpoint, TRY(choose_login(context.login)));
}

Azure::Azure(const Context& context, const Endpoint& endpoint, arm::Login login)
    : login_(std::move(login)),
      transport_(transport_to(endpoint.connection, context, endpoint.cloud, clock_)),
      channel_(
          endpoint.cloud, *transport_,
          [this] { return sign_in_directly_or_by_proxy(login_, channel_.cloud(), *transport_, session_.stop); }, clock_,
          interruption_.token()),
      client_(channel_),
      session_{client_,
               clock_,
               interruption_.token(),
               [this, &context, proxy = endpoint.connection.proxy](kube::Access access) {
                 // The local end of a tunnel must not go through a proxy.
                 if (!access.server.starts_with("https://127.0.0.1:")) access.connection.proxy = proxy;
                 auto transport = transport_to(access.connection, context, channel_.cloud(), clock_);
                 return kube::Client(kube::with_retries(std::move(transport), clock_), access.server, access.token,
                                     session_.stop);
               },
               {find_tool("helm")},
               find_tool("ssh"),
               variable("HOME"),
               state_folder().empty() ? "" : state_folder() / "credentials",
               who_runs_this()} {
  session_.entra = token_plugin(context, session_.helm);
  session_.terraform = std::bind_front(terraform_for, std::cref(context));
  session_.entra.token = [this] {
    return sign_in_directly_or_by_proxy(login_, channel_.cloud(), *transport_, session_.stop, arm::aks_audience);
  };
}

Result<std::vector<Subscription>> Azure::visible_subscriptions() {
  std::vector<Subscription> visible;
  for (const core::Document& each : TRY(client_.list(arm::list_path({}, types::subscription)))) {
    visible.push_back({core::text_at(*each, "/subscriptionId"), core::text_at(*each, "/displayName"),
                       core::text_at(*each, "/state")});
  }
  return visible;
}

Result<std::string> Azure::default_subscription() {
  if (!default_subscription_) default_subscription_ = TRY(configured_subscription(login_));
  if (!default_subscription_) default_subscription_ = TRY(only_subscription(TRY(visible_subscriptions())));
  return *default_subscription_;
}

Result<std::vector<Target>> Azure::targets(std::span<const config::Cluster> clusters) {
  std::vector<Target> targets;
  for (const config::Cluster& cluster : clusters) {
    std::string subscription = cluster.subscription ? *cluster.subscription : TRY(default_subscription());
    targets.push_back({cluster, std::move(subscription)});
  }
  return targets;
}

Result<std::string> Azure::subscription_heading(std::span<const Target> targets) {
  std::set<std::string> seen;
  std::string heading;
  for (const Target& target : targets) {
    if (!seen.insert(target.subscription).second) continue;
    if (!subscription_names_.contains(target.subscription)) {
      const Result<core::Document> body = client_.get(arm::path_of(ResourceId::of_subscription(target.subscription)));
      if (!body && body.error().code != "AuthorizationFailed") return std::unexpected(body.error());
      subscription_names_[target.subscription] = body ? core::text_at(**body, "/displayName") : "";
    }
    const std::string& name = subscription_names_[target.subscription];
    heading +=
        fmt::format("Subscription {}({}) in {}\n", name.empty() ? "" : fmt::format("\"{}\" ", core::printable(name)),
                    target.subscription, channel_.cloud().name);
  }
  return heading;
}

}  // namespace azkctl::cli
