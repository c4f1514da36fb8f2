#include "incluster/addons.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "clients/kube/discovery.h"
#include "incluster/object_diff.h"
#include "incluster/release_losses.h"

namespace azkctl::incluster {
namespace {

// Helm keeps each revision of a release in a Secret, whose labels tell its state.
struct Revision {
  std::string release;
  std::string namespace_name;
  std::string secret;
  std::int64_t number = 0;
  std::string status;
  std::string owner;
  std::string chart;
  std::string rendered_for;
};

// From the oldest. An empty namespace is all of them.
Result<std::vector<Revision>> list_revisions(const kube::Client& client, const std::string& namespace_name,
                                             const std::string& selector) {
  const Json secrets =
      TRY(client.list(fmt::format("/api/v1{}{}/secrets?labelSelector={}", namespace_name.empty() ? "" : "/namespaces/",
                                  http::escape(namespace_name), http::escape("owner=helm," + selector))));
  std::vector<Revision> revisions;
  for (const Json& secret : secrets) {
    const auto label = [&](std::string_view key) {
      return core::text_at(secret, core::child_pointer("/metadata/labels", key));
    };
    revisions.push_back({label("name"), core::text_at(secret, "/metadata/namespace"),
                         core::text_at(secret, "/metadata/name"), core::parse_integer(label("version")).value_or(0),
                         label("status"), label(marks::owner_label), label(marks::chart_label),
                         label(marks::minor_label)});
  }
  std::ranges::sort(revisions, {}, &Revision::number);
  return revisions;
}

Result<helm::Helm> helm_for(const Releases& releases) {
  const Session& session = releases.session;
  return helm::Helm{session.helm, TRY(releases.api->kubeconfig()), session.clock, session.stop};
}

Result<std::optional<Revision>> latest_revision(const Releases& releases, const helm::Release& release) {
  const kube::Client client = TRY(releases.api->client());
  const std::vector<Revision> revisions = TRY(list_revisions(client, release.namespace_name, "name=" + release.name));
  return revisions.empty() ? std::nullopt : std::optional(revisions.back());
}

std::string_view without_v(std::string_view version) { return version.substr(version.starts_with('v') ? 1 : 0); }

Result<PlannedAction> examine_release(const Releases& releases, const helm::Release& release,
                                      const std::optional<Revision>& latest) {
  using enum engine::Action;
  const bool ours = latest && latest->owner == releases.owner;
  if (!release.enabled) return ours ? PlannedAction{Delete, "it is no longer enabled"} : PlannedAction{};
  if (!latest) return PlannedAction{Create, "it is not installed"};
  if (!ours)
    return PlannedAction{Refuse,
                         "a release of this name exists that azkctl did not install; choose another name or namespace"};
  if (latest->status != "deployed")
    return PlannedAction{Update, fmt::format("its release was left as {}, so it is applied again", latest->status)};

  const helm::Helm helm = TRY(helm_for(releases));
  PlannedAction planned{Update, "it differs from the file"};
  if (latest->chart != release.source) planned.fields.push_back({"chart", Json(latest->chart), Json(release.source)});
  if (latest->rendered_for != release.rendered_for)
    planned.fields.push_back({"kubernetes", Json(latest->rendered_for), Json(release.rendered_for)});
  if (release.version) {
    const std::string installed = TRY(helm.installed_version(release));
    if (without_v(installed) != without_v(*release.version))
      planned.fields.push_back({"version", Json(installed), Json(*release.version)});
  }
  planned.fields.append_range(value_changes(TRY(helm.installed_values(release)), *release.values, release.secrets));
  return planned.fields.empty() ? PlannedAction{} : planned;
}

// They are left behind when the release goes, as Helm leaves a chart's own.
Result<> apply_definitions(const Releases& releases, const helm::Helm& helm, const helm::Release& chart,
                           const std::optional<std::string>& version) {
  const kube::Client client = TRY(releases.api->client());
  const std::string text = TRY(helm.render(chart, version));
  const std::vector<kube::Manifest> manifests = TRY(kube::parse_manifests(text, chart.chart));
  kube::Discovery discovery;
  for (const kube::Manifest& manifest : manifests) {
    const std::optional<kube::Location> location = TRY(discovery.locate(client, manifest.name));
    if (!location) return fail(fmt::format("{}: the cluster has no kind {}", manifest.place, manifest.name.kind));
    TRY(client.apply(location->path, *manifest.object, marks::field_manager));
  }
  return {};
}

// The disk controller holds a port of its host, and its chart has no word for a strategy. By default its successor
// would wait for that port for ever: github.com/kubernetes-sigs/azurefile-csi-driver/issues/742.
Result<> let_disk_controller_make_way(const Releases& releases, const helm::Release& release) {
  if (!release.chart.ends_with("azuredisk-csi-driver")) return {};
  const Json strategy{{"rollingUpdate", {{"maxSurge", 0}, {"maxUnavailable", 1}}}};
  const kube::Client client = TRY(releases.api->client());
  const Result<Json> patched =
      client.merge_patch(fmt::format("/apis/apps/v1/namespaces/{}/deployments/csi-azuredisk-controller",
                                     http::escape(release.namespace_name)),
                         {{"spec", {{"strategy", strategy}}}});
  if (!patched && patched.error().code != "NotFound") return std::unexpected(patched.error());
  return {};
}

// An omitted version keeps the live one.
Result<std::optional<std::string>> version_for(const helm::Helm& helm, const helm::Release& release,
                                               const std::optional<Revision>& latest) {
  if (release.version) return release.version;
  if (latest && latest->chart == release.source) return TRY(helm.installed_version(release));
  return release.first_version;
}

bool is_uninstalled_first(const helm::Release& release, const Revision& latest) {
  return !release.enabled || latest.status.starts_with("uninstall");
}

Result<engine::Effects> losses_of_change(const Releases& releases, const helm::Release& release,
                                         const std::optional<Revision>& latest) {
  const kube::Client client = TRY(releases.api->client());
  const helm::Helm helm = TRY(helm_for(releases));
  const ReleaseLosses losses{client, helm, release, releases.is_pruned};
  if (!release.enabled) return losses.of_uninstall();
  const std::optional<std::string> version = TRY(version_for(helm, release, latest));
  if (latest && !is_uninstalled_first(release, *latest)) return losses.of_upgrade(version);
  engine::Effects effects = TRY(losses.of_install(version));
  if (latest) effects.append_range(TRY(losses.of_uninstall()));
  return effects;
}

// As disabled releases.
Result<std::vector<helm::Release>> dropped_releases(const Releases& releases,
                                                    const std::vector<helm::Release>& wanted) {
  const kube::Client client = TRY(releases.api->client());
  std::vector<helm::Release> dropped;
  for (const InstalledRelease& live : TRY(installed_releases(client, releases.owner))) {
    const auto is_it = [&](const helm::Release& each) {
      return each.name == live.name && each.namespace_name == live.namespace_name;
    };
    if (std::ranges::none_of(wanted, is_it))
      dropped.push_back({.name = live.name, .namespace_name = live.namespace_name, .enabled = false});
  }
  return dropped;
}

}  // namespace

Result<engine::Step> release_step(const Releases& releases, const blueprint::Site& site, const helm::Release& release,
                                  const std::optional<PlannedAction>& api_unreachable) {
  PlannedAction planned;
  if (!api_unreachable) {
    const std::optional<Revision> latest = TRY(latest_revision(releases, release));
    planned = TRY(examine_release(releases, release, latest));
    if (planned.action != engine::Action::Keep && planned.action != engine::Action::Refuse)
      planned.losses = TRY(losses_of_change(releases, release, latest));
  } else if (release.enabled || api_unreachable->action == engine::Action::Unknown) {
    planned = *api_unreachable;
  }
  if (planned.action == engine::Action::Unknown)
    planned.losses.push_back({engine::Harm::Unseen, "any data of its chart"});
  engine::Step step = in_cluster_step(site, "add-on", release.namespace_name, release.name, std::move(planned));
  step.effects.push_back({.what = "its chart's objects", .id = step.id});
  return step;
}

Result<> converge_release(const Work& work, const Releases& releases, const helm::Release& release) {
  const std::optional<Revision> latest = TRY(latest_revision(releases, release));
  const PlannedAction planned = TRY(examine_release(releases, release, latest));
  if (planned.action == engine::Action::Keep) return {};
  if (planned.action == engine::Action::Refuse) return fail(planned.reason);
  const engine::Permit permit = TRY(work.pass.permit(work.step.id));
  TRY(work.pass.admit(TRY(losses_of_change(releases, release, latest))));
  const helm::Helm helm = TRY(helm_for(releases));
  if (planned.action == engine::Action::Delete) return helm.uninstall(release, permit);

  const std::optional<std::string> version = TRY(version_for(helm, release, latest));
  if (latest && is_uninstalled_first(release, *latest)) TRY(helm.uninstall(release, permit));
  // A killed helm leaves a pending revision, which blocks every later one. Without it, helm takes the objects over
  // again.
  if (latest && latest->status.starts_with("pending")) {
    const kube::Client client = TRY(work.deleting_client(*releases.api));
    TRY(client.remove(fmt::format("/api/v1/namespaces/{}/secrets/{}", http::escape(latest->namespace_name),
                                  http::escape(latest->secret))));
  }
  if (latest) TRY(let_disk_controller_make_way(releases, release));
  if (const auto definitions = helm::definitions_for(release, version.value_or("")))
    TRY(apply_definitions(releases, helm, *definitions, version));
  std::string labels =
      fmt::format("{}={},{}={}", marks::owner_label, releases.owner, marks::chart_label, release.source);
  if (!release.rendered_for.empty()) labels += fmt::format(",{}={}", marks::minor_label, release.rendered_for);
  return helm.upgrade(release, version, labels, permit);
}

Result<std::vector<InstalledRelease>> installed_releases(const kube::Client& client, const std::string& owner) {
  std::map<std::pair<std::string, std::string>, InstalledRelease> latest;
  for (const Revision& each : TRY(list_revisions(client, "", fmt::format("{}={}", marks::owner_label, owner))))
    latest[{each.namespace_name, each.release}] = {each.release, each.namespace_name, each.status};
  return latest | std::views::values | std::ranges::to<std::vector>();
}

Result<> add_addons(Job& job, const Cluster& cluster, const std::vector<helm::Release>& wanted, bool prune,
                    ObjectChoice is_pruned) {
  const Releases releases{cluster.session, cluster.api, owner_label_value(cluster.site), std::move(is_pruned)};
  const StepIds manifests = in_cluster_steps(job, cluster.site);
  const auto add = [&](const helm::Release& release) -> Result<engine::Step*> {
    StepIds after = manifests;
    if (release.follows_previous) after.push_back(std::prev(job.steps.end())->key());
    return &job.steps.add(TRY(release_step(releases, cluster.site, release, cluster.api_unreachable)), after,
                          std::bind_back(converge_release, releases, release));
  };
  for (const helm::Release& release : wanted) {
    if (release.built_in.empty()) std::ignore = TRY(add(release));
  }
  if (cluster.api_unreachable) return {};
  for (const helm::Release& release : TRY(dropped_releases(releases, wanted))) {
    if (prune) {
      TRY(add(release))->reason = "it is no longer in the file";
    } else {
      job.notes.push_back(fmt::format("add-on {}/{} is no longer in the file; it stays until `apply --prune`",
                                      release.namespace_name, release.name));
    }
  }
  return {};
}

}  // namespace azkctl::incluster
