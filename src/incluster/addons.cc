#include "incluster/addons.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "incluster/groundwork.h"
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
  core::Time changed;
  bool was_deployed = false;  // It, or one before it.
};

// The oldest first.
Result<std::vector<Revision>> list_revisions(const kube::Client& client, const std::string& namespace_name,
                                             const std::string& selector) {
  const Json secrets = TRY(list_release_secrets(client, namespace_name, selector));
  std::vector<Revision> revisions;
  for (const Json& secret : secrets) {
    const auto label = [&](std::string_view key) {
      return core::text_at(secret, core::child_pointer("/metadata/labels", key));
    };
    revisions.push_back({label("name"), core::text_at(secret, "/metadata/namespace"),
                         core::text_at(secret, "/metadata/name"), core::parse_integer(label("version")).value_or(0),
                         label("status"), label(marks::owner_label), label(marks::chart_label),
                         label(marks::minor_label),
                         core::Time(std::chrono::seconds(core::parse_integer(label("modifiedAt")).value_or(0)))});
  }
  std::ranges::sort(revisions, {}, &Revision::number);
  return revisions;
}

Result<std::vector<InstalledRelease>> latest_among(const kube::Client& client, const std::string& selector) {
  std::map<std::pair<std::string, std::string>, InstalledRelease> latest;
  for (const Revision& each : TRY(list_revisions(client, "", selector)))
    latest[{each.namespace_name, each.release}] = {each.release, each.namespace_name, each.status, each.number,
                                                   each.changed};
  return latest | std::views::values | std::ranges::to<std::vector>();
}

Result<helm::Helm> helm_for(const Releases& releases) {
  const Session& session = releases.session;
  return helm::Helm{session.helm, TRY(releases.api->kubeconfig()), session.clock, session.stop};
}

Result<std::optional<Revision>> latest_revision(const Releases& releases, const helm::Release& release) {
  const kube::Client client = TRY(releases.api->client());
  const std::vector<Revision> revisions = TRY(list_revisions(client, release.namespace_name, "name=" + release.name));
  if (revisions.empty()) return std::nullopt;
  Revision latest = revisions.back();
  latest.was_deployed = std::ranges::any_of(revisions, [](const Revision& each) {
    return each.status == "deployed" || each.status == "superseded" || each.status.starts_with("uninstall");
  });
  return latest;
}

std::string_view without_v(std::string_view version) { return version.substr(version.starts_with('v') ? 1 : 0); }

Result<PlannedAction> examine_release(const Releases& releases, const helm::Release& release,
                                      const std::optional<Revision>& latest) {
  using enum engine::Action;
  const bool ours = latest && latest->owner == releases.owner;
  if (!release.enabled) return ours ? PlannedAction{Delete, "it is no longer enabled"} : PlannedAction{};
  if (!latest) return PlannedAction{Create, "it is not installed"};
  if (!ours && latest->owner != marks::shared_by_tenants)
    return PlannedAction{Refuse,
                         "a release of this name exists that azkctl did not install; choose another name or namespace"};
  if (!latest->was_deployed)
    return PlannedAction{
        Update,
        fmt::format("its release was left as {} and never deployed, so it is installed from scratch", latest->status)};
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
  const Json values = TRY(helm.installed_values(release));
  const helm::Release whole = helm::with_first_values(release, &values);
  planned.fields.append_range(value_changes(values, *whole.values, release.secrets));
  if (planned.fields.empty() && TRY(lacks_datastore(TRY(releases.api->client()), whole)))
    return PlannedAction{Update, "its DataStore is gone"};
  return planned.fields.empty() ? PlannedAction{} : planned;
}

// An omitted version keeps the live one.
Result<std::optional<std::string>> version_for(const helm::Helm& helm, const helm::Release& release,
                                               const std::optional<Revision>& latest) {
  if (release.version) return release.version;
  if (latest && latest->chart == release.source) return TRY(helm.installed_version(release));
  return release.first_version;
}

// How a release gets to be as the file says.
struct Change {
  helm::Release release;  // With all its values.
  std::optional<std::string> version;
  bool uninstalls_first = false;
  engine::Effects losses;
};

// An upgrade skips the hooks of an installation, such as the one that turns on etcd's authentication. So a release that
// never deployed is installed afresh: after an uninstall, unless that would lose something or stop the cluster's
// network.
Result<Change> change_of(const Releases& releases, const helm::Release& release,
                         const std::optional<Revision>& latest) {
  const kube::Client client = TRY(releases.api->client());
  const helm::Helm helm = TRY(helm_for(releases));
  Change change{.release = release};
  const ReleaseLosses losses{client, helm, change.release, releases.is_pruned};
  if (latest) {
    const bool must_go = !release.enabled || latest->status.starts_with("uninstall");
    const bool may_go = !latest->was_deployed && release.built_in.empty();
    engine::Effects lost = must_go || may_go ? TRY(losses.of_uninstall()) : engine::Effects();
    change.uninstalls_first = must_go || (may_go && lost.empty());
    if (must_go) change.losses = std::move(lost);
  }
  if (!release.enabled) return change;

  const bool stays = latest && !change.uninstalls_first;
  const Json installed = stays && !release.first_values->empty() ? TRY(helm.installed_values(release)) : Json();
  change.release = helm::with_first_values(release, stays ? &installed : nullptr);
  change.version = TRY(version_for(helm, release, latest));
  change.losses.append_range(
      TRY(stays && latest->was_deployed ? losses.of_upgrade(change.version) : losses.of_install(change.version)));
  return change;
}

// A killed helm leaves a pending revision, which blocks every later one. Without it, helm takes the objects over again.
Result<> drop_revision(const Work& work, const Releases& releases, const Revision& pending) {
  return TRY(work.deleting_client(*releases.api))
      .remove(fmt::format("/api/v1/namespaces/{}/secrets/{}", http::escape(pending.namespace_name),
                          http::escape(pending.secret)));
}

// Our releases that the file no longer has, as disabled ones.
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
      planned.losses = TRY(change_of(releases, release, latest)).losses;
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
  const Change change = TRY(change_of(releases, release, latest));
  TRY(work.pass.admit(change.losses));
  const helm::Helm helm = TRY(helm_for(releases));
  if (change.uninstalls_first) TRY(helm.uninstall(release, latest->was_deployed || !release.enabled, permit));
  if (!release.enabled) return {};

  const kube::Client client = TRY(releases.api->client());
  const bool stays = latest && !change.uninstalls_first;
  if (stays && latest->status.starts_with("pending")) TRY(drop_revision(work, releases, *latest));
  if (stays) TRY(let_disk_controller_make_way(client, release));
  if (const auto groundwork = helm::groundwork_for(change.release, change.version.value_or("")))
    TRY(lay_groundwork(work, client, helm, *groundwork, change.version));
  // What a tenant has installed stays the tenants', so that it is not pruned when its entry leaves the file again.
  std::string labels = fmt::format("{}={},{}={}", marks::owner_label, latest ? latest->owner : releases.owner,
                                   marks::chart_label, release.source);
  if (!release.rendered_for.empty()) labels += fmt::format(",{}={}", marks::minor_label, release.rendered_for);
  return helm.upgrade(change.release, change.version, labels, stays && !latest->was_deployed, permit);
}

Result<Json> list_release_secrets(const kube::Client& client, const std::string& namespace_name,
                                  const std::string& selector) {
  return client.list(fmt::format("/api/v1{}{}/secrets?labelSelector={}", namespace_name.empty() ? "" : "/namespaces/",
                                 http::escape(namespace_name), http::escape("owner=helm," + selector)));
}

Result<std::vector<InstalledRelease>> installed_releases(const kube::Client& client, const std::string& owner) {
  return latest_among(client, fmt::format("{}={}", marks::owner_label, owner));
}

Result<std::vector<InstalledRelease>> deployed_releases(const kube::Client& client) {
  return latest_among(client, "status=deployed");
}

Result<> add_addons(Job& job, const Cluster& cluster, const std::vector<helm::Release>& wanted, bool prune,
                    ObjectChoice is_pruned) {
  const Releases releases{cluster.session, cluster.api, owner_label_value(cluster.site), std::move(is_pruned)};
  const StepIds manifests = in_cluster_steps(job, cluster.site);
  const auto add = [&](const helm::Release& release) -> Result<engine::Step*> {
    StepIds after = manifests;
    if (release.follows_previous) after.push_back(std::prev(job.steps.end())->key());
    engine::Step step = TRY(release_step(releases, cluster.site, release, cluster.api_unreachable));
    const std::vector<config::Addon>& written = cluster.site.cluster.addons;
    if (const auto entry = std::ranges::find(written, release.name, &config::Addon::name); entry != written.end())
      step.resource.origin = config::item_path("spec.addons", entry - written.begin());
    return &job.steps.add(std::move(step), after, std::bind_back(converge_release, releases, release));
  };
  for (const helm::Release& release : wanted) {
    if (release.built_in.empty()) std::ignore = TRY(add(release));
  }
  if (cluster.api_unreachable) return {};
  for (const helm::Release& release : TRY(dropped_releases(releases, wanted))) {
    if (prune) {
      TRY(add(release))->reason = "it is no longer in the file";
    } else {
      job.notes.add(fmt::format("add-on {}/{} is no longer in the file; it stays until `apply --prune`",
                                release.namespace_name, release.name));
    }
  }
  return {};
}

}  // namespace azkctl::incluster
