#include "local/addons/hosted_plane.h"

#include <nlohmann/json.hpp>

#include "local/addons/konnectivity.h"
#include "local/addons/passes.h"
#include "local/addons/tenant_keys.h"
#include "local/addons/tenant_setup.h"
#include "local/sandbox/topology.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_plane_checks = std::chrono::milliseconds(200);
constexpr core::Duration between_plane_starts = std::chrono::seconds(10);

// The arguments that name mounted files which hold no address. They are pointed at the operator's copies in `folder`.
std::vector<std::string> mounted_arguments(const Json& plan, const std::filesystem::path& folder) {
  std::vector<std::string> kept;
  for (const Json& each : core::list_at(plan, "/apiServer")) {
    const std::string text = core::text_at(each, "");
    if (text == "--audit-log-path=-") kept.push_back(text);
    for (const std::string_view flag : {"--encryption-provider-config=", "--audit-policy-file="}) {
      if (!text.starts_with(flag)) continue;
      const std::filesystem::path inside = text.substr(flag.size());
      const std::filesystem::path secret =
          core::text_at(plan, core::child_pointer("/mounts", inside.parent_path().string()));
      kept.push_back(std::string(flag) + (folder / "secrets" / secret.filename() / inside.filename()).string());
    }
  }
  return kept;
}

kubernetes::Setup setup_of(const Json& plan, const std::filesystem::path& folder) {
  kubernetes::Setup setup{.api_server = harmless_arguments(core::at(plan, "/apiServer")),
                          .controller_manager = harmless_arguments(core::at(plan, "/controllerManager")),
                          .scheduler = harmless_arguments(core::at(plan, "/scheduler"))};
  for (const Json& host : core::list_at(plan, "/hosts")) setup.hosts.push_back(core::text_at(host, ""));
  setup.api_server.append_range(mounted_arguments(plan, folder));
  setup.api_server.emplace_back("--service-account-issuer=https://kubernetes.default.svc.cluster.local");
  return setup;
}

// A tenant has no control-plane machine, so the one given to `run_passes` only names its nodes' subnet.
std::jthread serve_addons(const Management& management, const kube::Access& access) {
  return std::jthread([&management, access](const std::stop_token& stop) {
    do {
      Cluster cluster{.cloud = management.cloud,
                      .guests = *management.guests,
                      .clock = management.clock,
                      .api = kube::connect(access, stop),
                      .stop = stop};
      run_passes(cluster, access, {.subnet = management.subnet});
    } while (management.clock.sleep_for(std::chrono::seconds(1), stop));
  });
}

}  // namespace

std::vector<std::string> harmless_arguments(const Json& arguments) {
  std::vector<std::string> kept;
  for (const Json& each : arguments) {
    const std::string text = core::text_at(each, "");
    const std::string flag = text.substr(0, text.find('='));
    const auto ends_flag = [&](std::string_view word) { return flag.ends_with(word); };
    const bool is_elsewhere =
        text.contains("=/") || text.contains("://") || text.contains("..") || flag.starts_with("--oidc-") ||
        std::ranges::any_of(std::array{"-file", "-path", "-dir", "config", "-servers", "-overrides", "-master",
                                       "-address", "-port", "authorization-mode"},
                            ends_flag);
    if (!is_elsewhere || flag == "--runtime-config") kept.push_back(text);
  }
  return kept;
}

HostedPlane::HostedPlane(const Management& management, const std::string& uid)
    : management_(management),
      folder_(management.folder / uid),
      thread_([this](const std::stop_token& stop) { keep_running(stop); }) {}

void HostedPlane::offer(std::vector<std::string> plans) {
  const std::scoped_lock lock(mutex_);
  plans_ = std::move(plans);
  std::erase_if(failures_, [&](const auto& failure) { return !std::ranges::contains(plans_, failure.first); });
}

std::optional<Result<>> HostedPlane::outcome(const std::string& plan) {
  const std::scoped_lock lock(mutex_);
  if (plan == serving_) return Result<>();
  if (failures_.contains(plan)) return std::unexpected(failures_.at(plan));
  return std::nullopt;
}

int HostedPlane::port() {
  const std::scoped_lock lock(mutex_);
  return port_;
}

// A plan that has failed is tried again only if no other works, since trying would stop that one.
std::string HostedPlane::choose() {
  const std::scoped_lock lock(mutex_);
  const auto working = std::ranges::find_if(plans_, [&](const std::string& plan) { return !failures_.contains(plan); });
  if (working != plans_.end()) return *working;
  return !plans_.empty() && management_.clock.now() >= retry_due_ ? plans_.front() : "";
}

void HostedPlane::keep_running(const std::stop_token& stop) {
  while (management_.clock.sleep_for(between_plane_checks, stop)) {
    const std::string plan = choose();
    if (plan.empty()) continue;
    const Result<> ended = run(plan, stop);
    const std::scoped_lock lock(mutex_);
    serving_.clear();
    if (ended) continue;
    failures_.insert_or_assign(plan, ended.error());
    retry_due_ = management_.clock.now() + between_plane_starts;
  }
}

Result<> HostedPlane::keep_serving(kubernetes::ControlPlane& plane, const std::string& plan,
                                   const std::stop_token& stop) {
  while (management_.clock.sleep_for(between_plane_checks, stop) && choose() == plan) TRY(plane.check());
  return {};
}

Result<> HostedPlane::run(const std::string& plan, const std::stop_token& stop) {
  const Json settings = plan == asleep ? Json() : TRY(core::parse_json(plan));
  kubernetes::Setup setup = setup_of(settings, folder_);
  setup.storage_authority = TRY(datastore_authority(folder_));
  if (plan == asleep) {
    auto storage = TRY(kubernetes::ControlPlane::start_storage(management_.programs, folder_, setup));
    return keep_serving(storage, plan, stop);
  }
  core::Clock& clock = management_.clock;
  auto plane = TRY(kubernetes::ControlPlane::start(management_.programs, folder_, setup, clock, stop));
  TRY(set_up_tenant({management_.programs.api_server.parent_path() / "kubeadm", folder_, plane.access(), clock, stop},
                    settings));
  TRY(plane.check());
  std::vector<std::jthread> helpers;
  if (sandbox::Guests* guests = management_.guests) {
    helpers.push_back(TRY(serve_konnectivity(folder_, kube::connect(plane.access(), stop), *guests,
                                             sandbox::virtual_network_of({.subnet = management_.subnet}))));
    helpers.push_back(serve_addons(management_, plane.access()));
  }
  {
    const std::scoped_lock lock(mutex_);
    serving_ = plan;
    port_ = plane.server().port;
    failures_.erase(plan);
  }
  return keep_serving(plane, plan, stop);
}

}  // namespace azkctl::local::addons
