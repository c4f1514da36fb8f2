// Bringing a tenant back from a backup, while the others in its datastore go on:
//
//   operator, namespace, CronJob -> fetch and check -> save the current data -> restore the keys and stop the pods
//     -> load the data -> start the pods -> workers

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "blueprint/machines/tenant_backups.h"
#include "clients/arm/api.h"
#include "clients/kube/contents.h"
#include "incluster/steps.h"
#include "planes/hosted/backups.h"
#include "planes/hosted/control_plane.h"
#include "planes/hosted/jobs.h"
#include "planes/hosted/plane.h"
#include "planes/hosted/ranges.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

struct TenantRestore : Restoration {
  std::shared_ptr<const Hosting> hosting;
  bool has_workers = false;      // Workers exist that know the API's internal address.
  bool has_lost_ranges = false;  // The objects that would show them are gone.
  Json objects;                  // The backup's, once it has been fetched.

  const config::Cluster& tenant() const { return cluster->site.cluster; }

  // Null if the backup lacks it.
  const Json& saved_secret(const std::string& name) const {
    for (const Json& secret : core::list_at(objects, "/secrets")) {
      if (core::at(secret, "/metadata/name") == name) return secret;
    }
    return *core::Document();
  }

  // As this tenant's, and with nothing of the management cluster that it came from.
  Json secret_like(const Json& saved, const std::string& name) const {
    Json secret{{"apiVersion", "v1"}, {"kind", "Secret"}, {"metadata", {{"name", name}}}};
    for (const char* pointer : {"/metadata/labels", "/metadata/annotations", "/immutable", "/data"}) {
      if (const Json& part = core::at(saved, pointer); !part.is_null()) core::put(secret, pointer, part);
    }
    secret["metadata"]["labels"][marks::owner_label] = incluster::owner_label_value(cluster->site);
    return secret;
  }
};

Result<> fetch_objects(const Work& work, TenantRestore& restore) {
  const Hosting& hosting = *restore.hosting;
  const std::string handover = blueprint::handover_secret(restore.tenant());
  TRY(work.retry([&]() -> Result<> {
    return TRY(hosting.api->client())
        .create_once(hosting.home.namespace_path() + "/secrets", restore.secret_like({}, handover));
  }));
  TRY(run_backup_job(work, hosting, "fetch", restore.backup.name));
  restore.objects = TRY(work.retry([&]() -> Result<Json> {
    const Json secret = TRY(TRY(hosting.api->client()).get(hosting.home.secret_path(handover)));
    return core::parse_json(TRY(pki::from_base64(core::text_at(secret, "/data/objects"))));
  }));

  const Ranges ranges =
      ranges_in(core::at(restore.objects, "/service"), core::at(restore.objects, "/plane"), restore.tenant());
  if (restore.has_lost_ranges && omits_ranges(restore.tenant()) && !ranges.empty())
    return fail("the backup has authorizedRanges that the file omits, so the API would be open to all",
                fmt::format("write `authorizedRanges: [{}]`, or `[]` to lift them", fmt::join(ranges, ", ")));
  // What was saved before a restore may lack a key, which is then the one that the tenant has now.
  std::vector<Json> keys;
  for (const std::string& name : blueprint::identity_secrets(restore.tenant())) {
    Json& key = keys.emplace_back(restore.saved_secret(name));
    TRY(work.retry([&]() -> Result<> {
      if (key.is_null()) key = TRY(TRY(hosting.api->client()).find(hosting.home.secret_path(name)));
      return {};
    }));
    if (key.is_null())
      return fail(fmt::format("the backup lacks the Secret {}, and so does the tenant", name),
                  "choose another backup with --at", rerun_cannot_help);
  }
  return restore.accept_authority(TRY(pki::from_base64(core::text_at(keys.front(), "/data/ca.crt"))));
}

// A Secret is patched where possible: the operator would at once make a new one in place of one that is deleted.
Result<> put_keys_back(const Work& work, const TenantRestore& restore) {
  const Home& home = restore.hosting->home;
  const kube::Client client = TRY(work.deleting_client(*restore.hosting->api));
  for (const std::string& name : blueprint::identity_secrets(restore.tenant())) {
    const Json& saved = restore.saved_secret(name);
    const Json live = TRY(client.find(home.secret_path(name)));
    if (saved.is_null() || core::at(live, "/data") == core::at(saved, "/data")) continue;
    if (live.is_null() || core::flag_at(live, "/immutable")) {
      TRY(client.remove(home.secret_path(name)));
      TRY(client.create_once(home.namespace_path() + "/secrets", restore.secret_like(saved, name)));
    } else {
      TRY(client.merge_patch(home.secret_path(name), restore.secret_like(saved, name)));
    }
  }
  return {};
}

// The kubelets have the internal address in their kubeconfig.
Result<> stop_plane(const Work& work, const TenantRestore& restore) {
  const Hosting& hosting = *restore.hosting;
  TRY(restore.mark_begun(work));
  TRY(work.retry([&] { return put_keys_back(work, restore); }));
  const std::string endpoint = core::text_at(restore.objects, "/plane/status/controlPlaneEndpoint");
  const std::string address = restore.has_workers ? endpoint.substr(0, endpoint.find(':')) : "";
  TRY(write_plane(work, hosting, false, {restore.version, address, true}));
  return hosting.await(work, plane_timeout, [&]() -> Result<std::string> {
    return TRY(has_stopped(TRY(hosting.api->client()), hosting.home))
               ? ""
               : fmt::format("waiting for {} to stop the control plane's pods, so that the data can be loaded",
                             hosting.home.kind);
  });
}

Result<> load_data(const Work& work, const TenantRestore& restore) {
  TRY(end_backup_jobs(work, *restore.hosting, "load"));
  const bool has_moved = TRY(run_backup_job(work, *restore.hosting, "load", restore.backup.name)) == "moved";
  return restore.mark_data_in_place(work, {{marks::running_tag, fmt::to_string(restore.version)}},
                                    restore.has_workers && has_moved);
}

Result<> start_plane(const Work& work, const TenantRestore& restore) {
  TRY(write_plane(work, *restore.hosting, true, {restore.version}));
  return await_rollout(work, *restore.hosting).transform([](const Rollout&) {});
}

PlannedAction deleting(const SelfManaged& cluster, const char* step, PlannedAction planned, std::string what) {
  planned.losses.push_back({.what = std::move(what), .id = cluster.step_id(step).path()});
  return planned;
}

// `plane` is the live TenantControlPlane, or null. The public Service comes once the backup has shown its ranges.
Result<> add_tenant_restore(Job& job, const std::shared_ptr<TenantRestore>& restore, const Json& plane) {
  using enum engine::Action;
  const SelfManaged& cluster = *restore->cluster;
  const std::shared_ptr<const Hosting>& hosting = restore->hosting;
  const auto task = [&](auto* function) -> Task {
    return [restore, function](const Work& work) { return function(work, *restore); };
  };
  const StepId installed = TRY(add_operator(job, cluster.session, cluster.site, std::nullopt));
  const StepId service = TRY(add_tenant_endpoint(job, hosting));
  RestoreSteps steps(job, restore, {TRY(add_backup_schedule(job, hosting, {installed, cluster.step_id("namespace")}))});

  if (plane.is_null() || !restore->goes_on() || !restore->mark.has_data) {
    job.steps.order({steps.add_fetching(task(fetch_objects))}, service);
    if (core::integer_at(plane, "/spec/controlPlane/deployment/replicas") > 0 && !restore->has_saved())
      steps.add_saving([restore](const Work& work, const std::string& kind) {
        return backups_of(restore->hosting)(work, fmt::format("{}@{}", kind, restore->backup.authority));
      });
    steps.await(service);
    const PlannedAction stopping = plane.is_null() ? PlannedAction{Create, "it is gone, and gets the backup's keys"}
                                                   : PlannedAction{Update, "its API stops until the data is in place"};
    steps.add("stop", hosting->home.plane_label(), deleting(cluster, "stop", stopping, "keys that are newer"),
              task(stop_plane));
    steps.add_replacing(task(load_data));
  }
  steps.await(service);
  const StepId started = steps.add(
      "start", "control plane",
      deleting(cluster, "start", {Update, "it starts with the file's settings"}, "the earlier files of its pods"),
      task(start_plane));
  add_tenant_sign_in(job, hosting, {started}, true);
  steps.await(sign_in_id(cluster.site));
  steps.add_last(backups_of(hosting));
  job.notes.add("if the datastore is not the one that was backed up, the containers that watch the API restart");
  return {};
}

// Null if there is none.
Result<Json> plane_to_restore(Job& job, const Hosting& hosting) {
  const blueprint::Site management = hosting.home.management.site();
  if (const auto unreachable = TRY(action_if_api_unreachable(job, hosting.cluster->session, management)))
    return fail(fmt::format("a restore needs the API of the management cluster {}: {}", management.cluster.name,
                            unreachable->reason));
  if (const std::string reason = TRY(why_no_backups(job, hosting)); !reason.empty())
    return fail("the tenant's backups cannot be read: " + reason);
  Json plane = TRY(TRY(hosting.api->client()).find(hosting.home.plane_path()));
  if (!plane.is_null() && !hosting.owns(plane))
    return fail(fmt::format("the {} is not this cluster's", hosting.home.plane_label()));
  if (kube::is_terminating(plane))
    return fail(fmt::format("the {} is being deleted", hosting.home.plane_label()), "run this again once it is gone");
  return plane;
}

}  // namespace

Result<> HostedPlane::plan_restore(Job& job, const Session& session, const Target& live,
                                   const blueprint::Inputs& inputs, const RestoreOptions& options) const {
  Target guarded = live;
  TRY(keep_tenant_ranges(job, session, guarded));
  const auto cluster = std::make_shared<SelfManaged>(session, guarded, open_machine_api(session, guarded.site()));
  cluster->inputs = inputs;
  const Restoration chosen = TRY(Restoration::of(cluster, job.state, options.at));
  const auto hosting = std::make_shared<const Hosting>(job, cluster);
  const Json plane = TRY(plane_to_restore(job, *hosting));
  if (!plane.is_null() && !chosen.mark.has_begun()) {
    if (!options.at && !chosen.authority.empty()) {
      job.notes.add(
          fmt::format("the {} exists, so nothing is restored; to go back to an earlier backup, pass --at TIME",
                      hosting->home.plane_label()));
      return {};
    }
    TRY(check_no_run_is_active(*cluster));
  }

  job.state[cluster->site.vnet] = TRY(session.arm.get(arm::path_of(cluster->site.vnet)));
  const bool has_service = !TRY(TRY(hosting->api->client()).find(hosting->home.public_service_path())).is_null();
  const auto restore =
      std::make_shared<TenantRestore>(chosen, hosting, !chosen.authority.empty(), plane.is_null() && !has_service);
  if (plane.is_null() && !options.at) restore->take_newest_since_mark(job.state);
  // The operator does not go back from an upgrade that it has begun.
  restore->version = std::max(
      chosen.version, core::parse_version(core::text_at(plane, "/spec/kubernetes/version")).value_or(chosen.version));
  return add_tenant_restore(job, restore, plane);
}

}  // namespace azkctl::planes
