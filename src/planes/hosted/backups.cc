#include "planes/hosted/backups.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/tenant_backups.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "planes/hosted/datastores.h"
#include "planes/hosted/jobs.h"
#include "planes/hosted/plane.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

constexpr auto issuer_pointer = "/properties/oidcIssuerProfile/issuerURL";

std::string credential_path(const blueprint::Site& site) {
  return arm::path_of(blueprint::backup_identity(site).child("federatedIdentityCredentials", marks::backup_credential));
}

Result<Json> store_of(const Hosting& hosting) {
  return find_store(TRY(hosting.api->client()), hosting.home.kind,
                    hosting.cluster->site.cluster.control_plane.hosted->data_store);
}

// Empty while the account, the identity or the DataStore does not exist.
Result<std::vector<Json>> wanted_objects(const Hosting& hosting, const Json& identity) {
  const SelfManaged& cluster = *hosting.cluster;
  blueprint::BackupInputs inputs{.client_id = core::text_at(identity, "/properties/clientId")};
  inputs.place = TRY(backup_place(cluster.session, cluster.site));
  inputs.token_url = fmt::format("{}/{}/oauth2/v2.0/token", cluster.session.arm.channel().cloud().authority,
                                 core::text_at(identity, "/properties/tenantId"));
  const Json store = TRY(store_of(hosting));
  for (const Json& endpoint : core::list_at(store, "/spec/endpoints"))
    inputs.endpoints.push_back(core::text_at(endpoint, ""));
  if (inputs.client_id.empty() || inputs.place.container.empty() || inputs.endpoints.empty())
    return std::vector<Json>();
  return blueprint::backup_objects(cluster.site, inputs);
}

// Null if Azure has it already.
Result<Json> missing_credential(const Hosting& hosting, const Json& management) {
  const SelfManaged& cluster = *hosting.cluster;
  const Json wanted = blueprint::backup_credential(cluster.site.cluster, core::text_at(management, issuer_pointer));
  const core::Document live = TRY(cluster.session.arm.get(credential_path(cluster.site)));
  const bool is_there = std::ranges::all_of(wanted["properties"].items(), [&](const auto& each) {
    return core::at(*live, "/properties/" + each.key()) == each.value();
  });
  return is_there ? Json() : wanted;
}

Result<PlannedAction> examine_schedule(const Hosting& hosting, const engine::State& state) {
  using enum engine::Action;
  PlannedAction fresh{Create, "it takes a backup every hour"};
  if (hosting.api_unreachable) return hosting.api_unreachable->action == Create ? fresh : *hosting.api_unreachable;
  const std::vector<Json> objects =
      TRY(wanted_objects(hosting, body_in(state, blueprint::backup_identity(hosting.cluster->site))));
  if (objects.empty()) return fresh;
  for (const Json& object : objects) {
    PlannedAction planned = TRY(hosting.examine(object));
    if (planned.action == Create) return fresh;
    if (planned.action == Update) return PlannedAction{Update, "its " + core::text_at(object, "/kind") + " differs"};
    if (planned.action != Keep) return planned;
  }
  const bool is_trusted = TRY(missing_credential(hosting, body_in(state, hosting.home.management.site().id))).is_null();
  return is_trusted
             ? PlannedAction()
             : PlannedAction{Update, "the backup identity needs a federated credential for the management cluster"};
}

Result<> converge_schedule(const Work& work, const Hosting& hosting) {
  const blueprint::Site& site = hosting.cluster->site;
  const core::Document management = TRY(work.session.arm.settle(arm::path_of(hosting.home.management.site().id)));
  if (const Json body = TRY(missing_credential(hosting, *management)); !body.is_null())
    TRY(work.session.arm.run({.method = "PUT", .path = credential_path(site), .body = body}));
  return work.wait_until(std::chrono::minutes(5), [&]() -> Result<std::string> {
    const std::vector<Json> objects =
        TRY(wanted_objects(hosting, *work.driver.known(blueprint::backup_identity(site))));
    for (const Json& object : objects) {
      if (std::string waiting = TRY(hosting.apply(work, object)); !waiting.empty()) return waiting;
    }
    return objects.empty() ? "the tenant's DataStore or backup storage account does not exist" : "";
  });
}

engine::Step schedule_step(const Hosting& hosting, PlannedAction planned) {
  const SelfManaged& cluster = *hosting.cluster;
  return cluster.step(
      "backups",
      fmt::format("CronJob {}/{}", hosting.home.namespace_name, blueprint::backup_name(cluster.site.cluster)),
      std::move(planned));
}

Result<> add_end_of_backups(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after) {
  if (hosting->api_unreachable || TRY(backup_remains(TRY(hosting->api->client()), hosting->cluster->site)).empty())
    return {};
  engine::Step step = schedule_step(*hosting, {engine::Action::Delete, "the file turns backups off"});
  step.effects.push_back({.what = step.resource.label, .id = step.id});
  job.steps.add(std::move(step), after, [hosting](const Work& work) {
    return work.retry([&]() -> Result<> {
      const kube::Client client = TRY(work.deleting_client(*hosting->api));
      for (const std::string& path : TRY(backup_remains(client, hosting->cluster->site))) TRY(client.remove(path));
      return {};
    });
  });
  return {};
}

}  // namespace

TakeBackup backups_of(const std::shared_ptr<const Hosting>& hosting) {
  return [hosting](const Work& work, const std::string& kind) -> Result<> {
    Result<std::string> name = run_backup_job(work, *hosting, "backup", kind);
    if (!name && name.error().help.empty())
      name.error().help =
          fmt::format("if the Job could not connect: pods in {} must reach the datastore, Entra and Blob storage",
                      hosting->home.management.cluster.name);
    work.tell("the Job has uploaded " + TRY(name));
    return {};
  };
}

Result<std::string> why_no_backups(const Job& job, const Hosting& hosting) {
  const blueprint::Site management = hosting.home.management.site();
  const engine::Step* own = job.steps.find(management.id);
  if (core::text_at(body_in(job.state, management.id), issuer_pointer).empty() &&
      (own == nullptr || !core::flag_at(engine::creation_body(own->resource), "/properties/oidcIssuerProfile/enabled")))
    return fmt::format(
        "{} has no OIDC issuer, which backup pods need to sign in; turn the issuer on with `workloadIdentities: []` in "
        "that cluster's file",
        management.cluster.name);
  const Json store = hosting.api_unreachable ? Json() : TRY(store_of(hosting));
  const bool can_be_read = core::at(store, "/spec/driver") == "etcd" && !core::at(store, "/spec/tlsConfig").is_null();
  return store.is_null() || can_be_read ? ""
                                        : "azkctl backs up only an etcd with certificates, and the tenant has another "
                                          "datastore; back up the datastore yourself";
}

Result<StepId> add_backup_schedule(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after) {
  const blueprint::Site& site = hosting->cluster->site;
  const engine::Step step = schedule_step(*hosting, TRY(examine_schedule(*hosting, job.state)));
  job.steps.add(step, after, [hosting](const Work& work) { return converge_schedule(work, *hosting); });
  job.steps.order(job.steps.planned({blueprint::backup_identity(site), blueprint::backup_scope(site)}), step.key());
  job.steps.order(role_steps(job, site), step.key());
  return step.key();
}

Result<> add_tenant_backups(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after,
                            const StepId& encryption) {
  const SelfManaged& cluster = *hosting->cluster;
  if (!config::has_backups(cluster.site.cluster)) return add_end_of_backups(job, hosting, after);
  if (const std::string reason = TRY(why_no_backups(job, *hosting)); !reason.empty()) {
    job.warnings.add(
        fmt::format("{} gets no backups: {}. To end this warning, write `backup: {{enabled: false}}` for the tenant",
                    cluster.site.cluster.name, reason));
    return {};
  }
  const bool saves_first = cluster.is_upgraded && !job.steps.at(encryption).is_change() &&
                           !RestoreMark::on(body_in(job.state, cluster.record())).has_begun();
  const StepId schedule = TRY(add_backup_schedule(job, hosting, saves_first ? after : StepIds{encryption}));
  if (saves_first)
    add_backup_before(job, cluster, backups_of(hosting), {schedule}, tenant_plane_id(cluster.site), "upgrade");
  add_first_backup(job, cluster, backups_of(hosting), {schedule});
  return {};
}

Result<> HostedPlane::plan_backup(Job& job, const Session& session, const Target& live) const {
  const auto cluster = std::make_shared<SelfManaged>(session, live, open_machine_api(session, live.site()));
  return add_manual_backup(job, *cluster, backups_of(std::make_shared<const Hosting>(job, cluster)));
}

}  // namespace azkctl::planes
