#include "tests/simulation/world.h"

#include <cstdlib>
#include <stdexcept>

#include <fmt/format.h>

#include "base/core/file.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "clients/arm/api.h"
#include "clients/kube/client.h"
#include "config/layers.h"
#include "local/azure/identity/directory.h"
#include "ops/backups.h"
#include "ops/destroy.h"
#include "ops/power.h"
#include "ops/preflight.h"
#include "ops/status.h"
#include "planes/guards.h"
#include "tests/simulation/helm.h"
#include "tests/support/permit.h"

namespace azkctl::simulation {
namespace {

namespace azure = local::azure;

class FunctionTransport final : public http::Transport {
 public:
  explicit FunctionTransport(std::function<Result<http::Response>(const http::Request&)> send)
      : send_(std::move(send)) {}
  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override {
    return stop.stop_requested() ? core::interrupted() : send_(request);
  }

 private:
  std::function<Result<http::Response>(const http::Request&)> send_;
};

// The real login and ARM code, over any transport.
struct Connection {
  Connection(http::Transport& transport, core::Clock& clock, const std::stop_token& stop,
             std::string_view who = "owner")
      : login(arm::SecretLogin{
            {azure::tenant_id, std::string(azure::find_application(&azure::Application::name, who)->client)},
            core::Secret(azure::client_secret)}),
        channel(
            cloud, transport, [this, &transport, stop] { return arm::sign_in(login, cloud, transport, stop); }, clock,
            stop),
        client(channel) {}

  arm::Cloud cloud{"the local cloud", azure::Options().url, azure::Options().url};
  arm::Login login;
  arm::Channel channel;
  arm::Client client;
};

bool is_change(const http::Request& request) {
  return request.method != "GET" &&
         std::ranges::none_of(config::words("/oauth2/", "Credential?", "/leases", "dryRun", "accessreviews"),
                              [&](std::string_view part) { return request.url.contains(part); });
}

// Runs the job. Adds to `errors` each step that fails or, if there is no other error, the first change that is skipped.
void execute(const Session& session, const Job& job, Lines& errors) {
  engine::Events events;
  const auto outcomes = run_job(session, job, events);
  if (!outcomes) errors.push_back(outcomes.error().message);
  for (const engine::Outcome& outcome : outcomes.value_or(std::vector<engine::Outcome>())) {
    if (!outcome.error.message.empty()) errors.push_back(outcome.error.message + outcome.error.excerpt);
  }
  for (std::size_t i = 0; outcomes && errors.empty() && i < outcomes->size(); ++i) {
    if (const engine::Step& step = job.steps[i]; step.is_change() && (*outcomes)[i].fate != engine::Fate::Done)
      errors.push_back(step.resource.label + " was skipped");
  }
}

}  // namespace

Lines Attempt::changes() const {
  Lines lines;
  for (const engine::Step& step : plan.steps) {
    if (step.is_change()) lines.push_back(fmt::format("{} {}", step.action, step.resource.label));
  }
  return lines;
}

bool Attempt::says(std::string_view words) const {
  Lines said = errors;
  said.append_range(plan.notes.texts());
  said.append_range(plan.warnings.texts());
  for (const engine::Step& each : plan.steps)
    said.append_range(each.effects | std::views::transform(&engine::Effect::what));
  return std::ranges::any_of(said, [&](const std::string& line) { return line.contains(words); });
}

const engine::Step& Attempt::step(const std::string& label) const {
  const auto found = std::ranges::find_if(
      plan.steps, [&](const engine::Step& each) { return each.is_change() && each.resource.label == label; });
  if (found == plan.steps.end())
    throw std::out_of_range(fmt::format("no change is labelled '{}' among: {}", label, core::join(changes(), ", ")));
  return *found;
}

Wire no_route() {
  return [](const http::Request& /*request*/, const auto& /*deliver*/) -> Result<http::Response> {
    return fail("no route", {}, core::codes::unreachable);
  };
}

World::World(Reach reach, unsigned seed)
    : randomness(seed), cloud(clock, {.time_scale = 1, .real_machines = reach == Reach::Kubernetes}), reach_(reach) {
  options.infra_only = reach == Reach::Azure;
}

void World::kill() {
  is_killed_ = true;
  stop_.request_stop();
  if (loses_home) std::filesystem::remove_all(home_.path() / "credentials");
}

void World::host_a_tenant() {
  if (!management && reach_ == Reach::Kubernetes) management.emplace(cloud, clock, kubernetes, guests);
}

Result<Job> World::plan_apply(const Session& session, std::span<const Target> targets, bool prune) const {
  std::vector<incluster::LocalFiles> files(targets.size());
  for (std::size_t i = 0; reach_ == Reach::Kubernetes && i < targets.size(); ++i) {
    files[i] = TRY(incluster::read_local_files(targets[i].cluster, home_.path()));
    for (helm::Release& release : files[i].releases) release.enabled = release.enabled && has_helm;
  }
  ApplyOptions asked = options;
  asked.prune = prune;
  return ops::plan_apply(session, targets, files, asked);
}

Result<http::Response> World::deliver(const http::Request& request, bool to_kubernetes) {
  if (to_kubernetes && reach_ == Reach::Azure) return fail("no Kubernetes runs here", {}, core::codes::unreachable);
  if (reach_ == Reach::Kubernetes) guests.step();
  if (to_kubernetes && management) management->step();
  Result<http::Response> response = !to_kubernetes                                    ? cloud.send(request, {})
                                    : management && Management::is_addressee(request) ? management->serve(request)
                                                                                      : kubernetes.serve(request);
  if (reach_ == Reach::Kubernetes) guests.step();
  if (response && response->headers.contains(azure::break_header))
    return fail("connection reset", {}, core::codes::unreachable);
  if (!is_change(request) || ++changes_sent != kill_after) return response;
  kill();
  return core::interrupted();
}

Attempt World::plan(const std::string& file, bool prune) {
  return run(file, [&](const auto& session, auto targets) { return plan_apply(session, targets, prune); }, false);
}
Attempt World::apply(const std::string& file, bool prune) {
  return run(file, [&](const auto& session, auto targets) { return plan_apply(session, targets, prune); }, true);
}
Attempt World::destroy(const std::string& file, bool delete_data) {
  return run(file, std::bind_back(ops::plan_destroy, RemovalOptions{delete_data, skips_lease}), true);
}

Attempt World::stop_cluster(const std::string& file) {
  return run(
      file,
      std::bind_back(ops::plan_stop, RemovalOptions{options.delete_data, options.infra_only, options.allow_outage}),
      true);
}
Attempt World::start_cluster(const std::string& file) {
  return run(file, std::bind_back(ops::plan_start, !options.infra_only), true);
}

Attempt World::back_up(const std::string& file) { return run(file, ops::plan_backup, true); }

Attempt World::restore(const std::string& file, std::optional<core::Time> at) {
  const auto planner = [&](const Session& session, std::span<const Target> targets) -> Result<Job> {
    const incluster::LocalFiles files = TRY(incluster::read_machine_files(targets.back().cluster, home_.path()));
    return ops::plan_restore(session, targets.back(), files, {at, options.delete_data, options.catalog});
  };
  return run(file, planner, true);
}

std::vector<planes::Backup> World::backups(const std::string& file) {
  std::vector<planes::Backup> found;
  const auto list = [&](const Session& session, std::span<const Target> targets) -> Result<Job> {
    found = TRY(ops::list_backups(session, targets)).back().backups;
    return Job();
  };
  EXPECT_EQ(run(file, list, false).error(), "");
  return found;
}

void World::write(const std::string& name, const std::string& content) const { home_.write(name, content); }

std::string World::problems(const std::string& file) {
  Lines found;
  const auto examine = [&](const Session& session, std::span<const Target> targets) -> Result<Job> {
    found = TRY(ops::examine_health(session, targets.back(), options.catalog)).problems;
    return Job();
  };
  const std::string error = run(file, examine, false).error();
  return error + core::join(found, "\n");
}

std::vector<Target> World::targets_of(const config::File& file) const {
  std::vector<Target> targets;
  targets.reserve(file.clusters.size());
  for (const config::Cluster& cluster : file.clusters) {
    targets.push_back({cluster, cluster.subscription.value_or(azure::subscription_id)});
    targets.back().cluster.mirrors.newest_kubernetes = newest_packages;
  }
  return targets;
}

std::shared_ptr<http::Transport> World::transport_over(const Wire& its_wire, bool to_kubernetes) {
  return std::make_shared<FunctionTransport>(
      [=, this, &its_wire](const http::Request& request) -> Result<http::Response> {
        const std::scoped_lock lock(mutex_);
        if (is_killed_) return core::interrupted();
        requests += request.url.contains("/subscriptions") ? 1 : 0;
        if (!to_kubernetes && (request.method == "PUT" || request.method == "DELETE")) writes.push_back(request);
        const auto delivery = [&] { return deliver(request, to_kubernetes); };
        return its_wire ? its_wire(request, delivery) : delivery();
      });
}

Attempt World::run(const std::string& file, const Planner& planner, bool carry_out) {
  const config::File decoded = config::decode({{"cluster.yaml", file}}, variables);
  if (!decoded.diagnostics.empty()) return {.errors = {decoded.diagnostics[0].message}};
  const std::vector<Target> targets = targets_of(decoded);
  if (hosts_tenants && std::ranges::contains(decoded.clusters, config::Plane::Hosted, &config::Cluster::plane))
    host_a_tenant();

  writes.clear();
  requests = changes_sent = 0;
  stop_ = {};
  is_killed_ = false;
  const auto to_azure = transport_over(wire, false);
  Connection connection(*to_azure, clock, stop_.get_token(), login);
  const auto token = [&] {
    return arm::sign_in(connection.login, connection.cloud, *to_azure, stop_.get_token(), arm::aks_audience);
  };
  const auto connect = [&](const kube::Access& access) {
    return kube::Client(kube::with_retries(transport_over(kubernetes_wire, true), clock), access.server, {},
                        stop_.get_token());
  };
  const auto helm = [&](const process::Command& command, std::string_view input, auto&&...) -> Result<process::Output> {
    process::Output output = run_helm(command, input, connect);
    if (stop_.stop_requested()) return core::interrupted();
    return output;
  };
  const Session session{connection.client, clock,
                        stop_.get_token(), connect,
                        {{"helm"}, helm},  {},
                        home_.path(),      home_.path() / "credentials",
                        "tester",          {token, {"azkctl", "token"}}};

  Result<Job> job = planner(session, targets);
  if (is_killed_) kill_after = 0;
  if (!job) return {.errors = {job.error().message}};
  if (amend_job) amend_job(*job);
  if (const Result<> sealed = job->seal(); !sealed) return {.errors = {sealed.error().message}};
  Attempt result{.plan = {job->steps, job->notes, job->warnings}};
  for (const engine::Step& step : job->steps) {
    if (step.action == engine::Action::Refuse) result.errors.push_back(step.reason);
  }
  if (checks_live) {
    for (const core::Diagnostic& found :
         ops::preflight(session, decoded.clusters, targets, options.catalog, &*job).value()) {
      if (found.severity == core::Severity::Error) return {.errors = {found.message}};
    }
  }
  if (!carry_out) return result;
  if (!result.errors.empty()) job = planes::lifts_alone(*job);
  if (at_the_prompt) std::exchange(at_the_prompt, {})();
  execute(session, *job, result.errors);
  kill_after = 0;
  return result;
}

void World::put(const std::string& id, const std::string& yaml) { as_someone_else("PUT", id, json_of(yaml)); }
void World::remove(const std::string& id) { as_someone_else("DELETE", id, nullptr); }

void World::edit(const std::string& id, const std::string& merge_patch_yaml) {
  Json body = get(id);
  body.merge_patch(json_of(merge_patch_yaml));
  as_someone_else("PUT", id, body);
}

void World::as_someone_else(const std::string& method, const std::string& id, const Json& body) {
  FunctionTransport transport([this](const http::Request& request) { return deliver(request, false); });
  Connection connection(transport, clock, {});
  const Result<core::Document> result =
      connection.client.run({method, whole_id(id) + "?api-version=2024-03-01", body}, support::permit());
  ASSERT_TRUE(result) << result.error().message;
}

Json World::get(const std::string& id, std::string_view pointer) { return core::at(*cloud.get(whole_id(id)), pointer); }

Lines World::ids() {
  Lines lines;
  for (const core::Document& resource : all())
    lines.push_back(core::lower(core::text_at(*resource, "/id")).substr(whole_id("").size()));
  std::ranges::sort(lines);
  return lines;
}

void World::lay_existing_network() {
  put("/resourceGroups/corp-network", "{location: eastus2}");
  put(corp_route_table,
      "{location: eastus2, properties: {routes: [{name: out, properties: "
      "{addressPrefix: 0.0.0.0/0, nextHopType: VirtualAppliance, nextHopIpAddress: 10.80.0.4}}]}}");
  put(corp_vnet, "{location: eastus2, properties: {addressSpace: {addressPrefixes: [10.80.0.0/16]}}}");
  put(corp_vnet + "/subnets/shared",
      "{properties: {addressPrefix: 10.80.4.0/24, routeTable: {id: " + whole_id(corp_route_table) + "}}}");
}

Attempt Simulation::converge(const std::string& file, bool prune) {
  Attempt applied = apply(file, prune);
  EXPECT_EQ(applied.error(), "") << file;
  const std::vector<http::Request> applied_writes = writes;
  const Attempt planned = plan(file, prune);
  EXPECT_EQ(planned.error(), "") << file;
  EXPECT_EQ(planned.changes(), Lines()) << file;
  writes = applied_writes;
  return applied;
}

std::string whole_id(const std::string& id) {
  return id.starts_with("/subscriptions/") ? id : fmt::format("/subscriptions/{}{}", azure::subscription_id, id);
}

std::size_t first_write_to(const World& world, std::string_view part) {
  return std::ranges::find_if(world.writes, [&](const http::Request& each) { return each.url.contains(part); }) -
         world.writes.begin();
}

std::string shop(const std::string& spec, const std::string& pools) {
  return fmt::format("{{metadata: {{name: shop}}, spec: {{location: eastus2, nodePools: [{}], {}}}}}\n", pools, spec);
}

std::string renamed_to_other(const std::string& file) {
  return "{metadata: {name: other}" + file.substr(file.find(','));
}

std::string shop_with_work(const std::string& keys, const std::string& spec) {
  return shop(spec, fmt::format("{}, {{name: work, vmSize: Standard_D4ds_v5, {}}}", system_pool, keys));
}

std::string shop_with_aks(const std::string& keys, const std::string& spec) {
  return shop(fmt::format("controlPlane: {{aks: {{{}}}}}, {}", keys, spec));
}

Json json_of(const std::string& yaml) { return yaml::to_json(yaml::parse(yaml, "test").value().at(0)); }

std::string example(const std::string& name) {
  return core::read_file(fmt::format("{}/examples/{}/cluster.yaml", AZKCTL_SOURCE_DIR, name)).value();
}

int rounds(int usual, int thorough) { return std::getenv("AZKCTL_SOAK") != nullptr ? thorough : usual; }

}  // namespace azkctl::simulation
