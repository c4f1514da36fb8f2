#include "local/kubernetes/fleet.h"

#include <algorithm>
#include <set>
#include <system_error>

#include <nlohmann/json.hpp>

#include "local/azure/aks/power.h"
#include "local/azure/types.h"
#include "local/kubernetes/control_plane.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr core::Duration between_steps = std::chrono::milliseconds(50);
constexpr core::Duration between_starts = std::chrono::seconds(3);

std::string uid_of(const Json& cluster) { return core::text_at(cluster, "/properties/resourceUID"); }

}  // namespace

Fleet::Fleet(azure::Cloud& cloud, LoginService login, core::Clock& clock, Programs programs,
             std::filesystem::path folder, ReportError report_error, Companion companion)
    : cloud_(cloud),
      login_(std::move(login)),
      clock_(clock),
      programs_(std::move(programs)),
      folder_(std::move(folder)),
      report_error_(std::move(report_error)),
      companion_(std::move(companion)) {}

Fleet::~Fleet() {
  members_.clear();
  sweep(cloud_.resources(azure::cluster_type));
}

void Fleet::sync() {
  const std::vector<core::Document> clusters = cloud_.resources(azure::cluster_type);
  std::set<std::string> wanted;
  for (const core::Document& cluster : clusters) {
    if (core::text_at(*cluster, azure::state_pointer) == "Deleting" || azure::is_stopped(*cluster)) continue;
    wanted.insert(uid_of(*cluster));
    Member& member = members_[uid_of(*cluster)];
    if (member.thread.joinable()) continue;
    member.thread =
        std::jthread([this, cluster, &member](const std::stop_token& stop) { keep_running(cluster, member, stop); });
  }
  std::erase_if(members_, [&](const auto& member) { return !wanted.contains(member.first); });
  sweep(clusters);
}

void Fleet::sweep(std::span<const core::Document> clusters) const {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const auto owns = [&](const core::Document& cluster) { return uid_of(*cluster) == entry.path().filename(); };
    if (std::ranges::none_of(clusters, owns)) std::filesystem::remove_all(entry.path(), ignored);
  }
}

bool Fleet::is_starting() const {
  return std::ranges::any_of(members_, [](const auto& member) { return member.second.starting.load(); });
}

void Fleet::keep_running(const core::Document& cluster, Member& member, const std::stop_token& stop) {
  do {
    cloud_.detach(uid_of(*cluster));
    const Result<> ended = run(cluster, member, stop);
    if (ended || stop.stop_requested()) break;
    report_error_(core::fail_in(core::text_at(*cluster, "/name"), ended.error()).error());
    cloud_.attach(uid_of(*cluster), std::unexpected(ended.error()));
    member.starting = false;
  } while (clock_.sleep_for(between_starts, stop));
  cloud_.detach(uid_of(*cluster));
}

Result<> Fleet::run(const core::Document& cluster, Member& member, const std::stop_token& stop) {
  const std::filesystem::path folder = folder_ / uid_of(*cluster);
  Entra entra(cloud_, login_, folder, core::text_at(*cluster, "/id"));
  Setup setup = aks_setup(*cluster);
  setup.api_server.push_back(TRY(entra.prepare()));
  ControlPlane plane = TRY(ControlPlane::start(programs_, folder, setup, clock_, stop));
  const kube::Client api = kube::connect(plane.access(), stop);
  const auto report_error = [&](const Error& error) {
    if (!stop.stop_requested()) report_error_(core::fail_in(core::text_at(*cluster, "/name"), error).error());
  };
  StandIns stand_ins({.cloud = cloud_, .clock = clock_, .api = api, .cluster = cluster}, plane.access(), report_error);
  TRY(stand_ins.prepare());
  TRY(entra.step(api, clock_.now()));
  const Running running{cloud_, clock_, programs_, folder, cluster, plane.access(), login_};
  const std::jthread companion([&](const std::stop_token& own_stop) { companion_(running, own_stop); });
  cloud_.attach(uid_of(*cluster), plane.server());
  member.starting = false;
  do {
    TRY(plane.check());
    stand_ins.step();
    if (const Result<> followed = entra.step(api, clock_.now()); !followed) report_error(followed.error());
  } while (clock_.sleep_for(between_steps, stop));
  return {};
}

}  // namespace azkctl::local::kubernetes
