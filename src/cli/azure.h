// The wiring of a command that talks to a cloud.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cli/command.h"
#include "cli/environment.h"
#include "cli/interruption.h"
#include "job/session.h"

namespace azkctl::cli {

struct Subscription {
  std::string id;
  std::string name;
  std::string state;
};

class Azure {
 public:
  // Sends nothing yet.
  static Result<std::unique_ptr<Azure>> open(const Context& context);

  Azure(const Context& context, const Endpoint& endpoint, arm::Login login);

  const Session& session() const { return session_; }

  // For requests that need no token.
  http::Transport& transport() const { return *transport_; }

  Result<std::vector<Subscription>> visible_subscriptions();

  // The configured subscription, or else the only one that the login can see.
  Result<std::string> default_subscription();

  Result<std::vector<Target>> targets(std::span<const config::Cluster> clusters);

  // A line for each of the targets' subscriptions, with its name.
  Result<std::string> subscription_heading(std::span<const Target> targets);

 private:
  Interruption interruption_;
  core::SystemClock clock_;
  arm::Login login_;
  std::unique_ptr<http::Transport> transport_;
  arm::Channel channel_;
  arm::Client client_;
  Session session_;
  std::optional<std::string> default_subscription_;
  std::map<std::string, std::string> subscription_names_;
};

// tofu or terraform, set up with this run's cloud and login. Defined in provisioner.cc.
Result<process::Program> terraform_for(const Context& context, const Target& target);

}  // namespace azkctl::cli
