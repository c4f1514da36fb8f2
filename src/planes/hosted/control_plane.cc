#include "planes/hosted/control_plane.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "clients/arm/api.h"
#include "clients/kube/contents.h"
#include "incluster/steps.h"
#include "planes/hosted/backups.h"
#include "planes/hosted/datastore_care.h"
#include "planes/hosted/endpoint.h"
#include "planes/hosted/plane.h"
#include "planes/hosted/ranges.h"
#include "planes/hosted/secrets.h"
#include "planes/machines/setup.h"
#include "rules/live/replies.h"

namespace azkctl::planes {
namespace {

std::string why_gone(const SelfManaged& cluster) {
  return config::has_backups(cluster.site.cluster)
             ? "it is gone, and the cluster's data and keys with it; `azkctl restore` brings them back from a backup"
             : "it is gone, and the cluster's data and keys with it; if the cluster ever had backups, turn them on and "
               "run `azkctl restore`; if not, run `azkctl destroy` and create a new cluster";
}

// The body of an Azure resource, as the plan or the run has seen it.
using Known = std::function<core::Document(const ResourceId&)>;

// The operator goes one minor at a time.
core::Version next_version(const SelfManaged& cluster, const Json& live) {
  const core::Version asked = config::kubeadm_version(cluster.site.cluster);
  const auto running = core::parse_version(core::text_at(live, "/status/kubernetesResources/version/version"));
  return running && asked.minor > running->minor + 1 ? core::Version{running->major, running->minor + 1} : asked;
}

// The operator wants a patch. Without one in the file, it stays what it is, or is the newest that AKS knows.
Result<core::Version> plane_version(const SelfManaged& cluster, const Json& live) {
  const core::Version asked = next_version(cluster, live);
  if (asked.patch) return asked;
  const Result<core::Version> present = core::parse_version(core::text_at(live, "/spec/kubernetes/version"));
  if (present && asked.covers(*present)) return present;
  const core::Document offer =
      TRY(cluster.session.arm.get(arm::versions_path(cluster.site.subscription, cluster.site.cluster.location)));
  core::Version newest{asked.major, asked.minor, 0};
  for (const rules::OfferedVersion& each : rules::versions_from(*offer)) {
    if (asked.covers(each.version) && !each.long_term_only) newest = std::max(newest, each.version);
  }
  return newest;
}

// Empty if the operator can go there. It does not go back even from an upgrade that has not ended.
std::string version_objection(const SelfManaged& cluster, const Json& live) {
  const core::Version asked = config::kubeadm_version(cluster.site.cluster);
  const auto begun = core::parse_version(core::text_at(live, "/spec/kubernetes/version"));
  if (!begun || asked.minor >= begun->minor) return {};
  return fmt::format("spec.kubernetesVersion cannot change from {} to {}: Kubernetes cannot be downgraded", *begun,
                     asked);
}

// Null while the public address is not known.
Result<Json> wanted_plane(const Hosting& hosting, const Json& live, const Known& known, blueprint::PlaneInputs inputs,
                          const PlaneOverrides& overrides = {}) {
  const blueprint::Site& site = hosting.cluster->site;
  inputs.present_arguments = blueprint::api_server_arguments(live);
  if (!config::is_private(site.cluster) &&
      !TRY(read_public_endpoint(hosting, *known(hosting.home.management.site().id), inputs)))
    return Json();
  inputs.version = overrides.version ? *overrides.version : TRY(plane_version(*hosting.cluster, live));
  inputs.internal_address =
      live.is_null() ? overrides.internal_address : core::text_at(live, blueprint::internal_address_pointer);
  for (const config::Subnet& subnet : config::subnets(site.cluster)) {
    const std::vector<core::Cidr> ranges =
        subnet.cidr ? std::vector{*subnet.cidr}
                    : rules::live_vnet_from(*known(site.vnet), {}).subnets[subnet.name].ranges;
    for (const core::Cidr range : ranges) inputs.worker_ranges.push_back(fmt::to_string(range));
  }
  Json plane = blueprint::tenant_control_plane(site, inputs);
  if (overrides.is_stopped) core::put(plane, "/spec/controlPlane/deployment/replicas", 0);
  return plane;
}

// Empty if it is there. The operator's own refusal would not name those that are.
Result<std::string> missing_datastore(const Hosting& hosting) {
  const std::string& wanted = hosting.cluster->site.cluster.control_plane.hosted->data_store;
  const Json stores = TRY(TRY(hosting.api->client()).find(blueprint::operator_root(hosting.home.kind) + "/datastores"));
  std::vector<std::string> names;
  for (const Json& store : core::list_at(stores, "/items")) names.push_back(core::text_at(store, "/metadata/name"));
  if (std::ranges::contains(names, wanted)) return "";
  return fmt::format("spec.controlPlane.hosted.dataStore: {} has no DataStore '{}'{}", hosting.home.kind, wanted,
                     names.empty() ? "" : ", only " + core::join(names, ", "));
}

Result<PlannedAction> examine_plane(const Hosting& hosting, const engine::State& state) {
  using enum engine::Action;
  const Json& record = blueprint::creation_record(hosting.cluster->site, state);
  const bool has_run = !core::text_at(record, marks::authority_tag).empty();
  if (hosting.api_unreachable)
    return has_run && hosting.api_unreachable->action == Create ? PlannedAction{Refuse, why_gone(*hosting.cluster)}
                                                                : *hosting.api_unreachable;
  const kube::Client client = TRY(hosting.api->client());
  const Json live = TRY(client.find(hosting.home.plane_path()));
  if (live.is_null())
    return has_run ? PlannedAction{Refuse, why_gone(*hosting.cluster)} : PlannedAction{Create, "it does not exist"};
  if (!hosting.owns(live))
    return PlannedAction{
        Refuse,
        "a TenantControlPlane of this name exists that is not this cluster's; choose another name or namespace"};
  if (kube::is_terminating(live))
    return PlannedAction{Refuse, "it is being deleted; `azkctl destroy` finishes the deletion"};
  if (std::string objection = version_objection(*hosting.cluster, live); !objection.empty())
    return PlannedAction{Refuse, std::move(objection)};
  if (std::string objection = TRY(key_objection(hosting, live)); !objection.empty())
    return PlannedAction{Refuse, std::move(objection)};

  blueprint::PlaneInputs inputs;
  const bool has_secrets = TRY(read_secrets(hosting, live, inputs));
  const Json wanted =
      TRY(wanted_plane(hosting, live, [&](const ResourceId& id) { return body_in(state, id); }, inputs));
  if (wanted.is_null()) return PlannedAction{Update, "its certificate is to cover a new public address"};
  PlannedAction planned = TRY(hosting.examine(wanted));
  std::erase_if(planned.fields, [](const engine::FieldChange& each) {
    return each.pointer.ends_with(core::child_pointer("", marks::spec_annotation));
  });
  if (const core::Version asked = config::kubeadm_version(hosting.cluster->site.cluster);
      planned.action == Update && next_version(*hosting.cluster, live) != asked)
    planned.reason = fmt::format("it is upgraded to {}, one minor version at a time", asked);
  if (planned.action != Keep) return planned;
  if (!has_secrets) return PlannedAction{Update, "a Secret with files of its pods is gone"};
  if (!TRY(is_rolled_out(client, hosting.home, live)))
    return PlannedAction{Update, "its rollout is awaited: " + plane_summary(hosting.home, live)};
  const bool is_recorded =
      "v" + core::text_at(record, marks::running_tag) == core::text_at(live, "/spec/kubernetes/version");
  return is_recorded ? PlannedAction() : PlannedAction{Update, "its version is yet to be recorded"};
}

// Fails if the DNS label is taken, since Azure's cloud controller would retry for ever.
Result<std::string> why_no_address(const Hosting& hosting) {
  const blueprint::Site& site = hosting.cluster->site;
  const std::string label = blueprint::dns_label(site);
  const std::vector<std::string> problems = TRY(plane_problems(TRY(hosting.api->client()), hosting.home));
  if (std::ranges::any_of(problems, [&](const std::string& line) {
        return line.contains("DnsRecordInUse") && line.contains(fmt::format(" {}.", label));
      }))
    return fail(fmt::format("another address in {} has the DNS label {}", site.cluster.location, label),
                "choose another spec.controlPlane.hosted.dnsLabel, or leave it out");
  return "its public Service has no address with its DNS label";
}

// The tags say that no other control plane may ever take its place.
Result<> converge_plane(const Work& work, const Hosting& hosting, engine::Step identity) {
  const bool has_run = !core::text_at(*work.driver.known(identity.id), marks::authority_tag).empty();
  const core::Version asked = config::kubeadm_version(hosting.cluster->site.cluster);
  Rollout rollout;
  do {
    TRY(write_plane(work, hosting, has_run));
    rollout = TRY(await_rollout(work, hosting));
  } while (TRY(core::parse_version(rollout.facts.version)).minor < asked.minor ||
           rollout.encryption != bootstrap::Encryption::Writes);
  const MachineApi::Facts& facts = rollout.facts;
  identity.resource.fields.push_back({.pointer = marks::running_tag, .value = Json(facts.version)});
  identity.resource.fields.push_back({.pointer = marks::authority_tag, .value = Json(facts.authority_hash)});
  return work.driver.carry_out(identity);
}

// Only once it is Ready does the operator give the administrator its rights, and upload what `kubeadm join` reads.
Result<> reach_tenant(const Work& work, const Hosting& hosting, bool has_changed) {
  const SelfManaged& cluster = *hosting.cluster;
  if (Result<> reached = reach_api(work, cluster, has_changed); !reached && !kube::is_denied(reached.error()))
    return reached;
  // Which address answers was not known before.
  if (has_changed) cluster.api->refresh();
  TRY(hosting.await(work, std::chrono::minutes(5), [&]() -> Result<std::string> {
    const kube::Client client = TRY(cluster.api->client());
    for (const char* name : {"kube-system/configmaps/kubeadm-config", "kube-system/configmaps/kubelet-config",
                             "kube-public/configmaps/cluster-info"}) {
      const Result<Json> found = client.get(fmt::format("/api/v1/namespaces/{}", name));
      if (found) continue;
      if (found.error().code != "NotFound" && found.error().status != 403) return std::unexpected(found.error());
      return fmt::format("{} has yet to set up {}", hosting.home.kind, name);
    }
    return "";
  }));
  return work.take_lease(*cluster.api);
}

}  // namespace

Result<> write_plane(const Work& work, const Hosting& hosting, bool must_exist, const PlaneOverrides& overrides) {
  const core::Time start = work.session.clock.now();
  return hosting.await(work, plane_timeout, [&]() -> Result<std::string> {
    const Json live = TRY(TRY(hosting.api->client()).find(hosting.home.plane_path()));
    if (live.is_null() && must_exist) return fail(why_gone(*hosting.cluster));
    TRY(admit_tenant_ranges(work, TRY(hosting.api->client()), hosting.cluster->site));
    if (const std::string objection = version_objection(*hosting.cluster, live);
        !objection.empty() && !overrides.version)
      return fail(objection);
    // An event may be an earlier run's, and a definition is served a moment after it is made.
    const bool is_early = work.session.clock.now() - start < std::chrono::seconds(10);
    if (std::string missing = TRY(missing_datastore(hosting)); !missing.empty())
      return is_early ? Result<std::string>(missing) : fail(missing, "create the DataStore, or name another one");
    TRY(make_secrets(hosting, live));
    blueprint::PlaneInputs inputs;
    if (!TRY(read_secrets(hosting, live, inputs))) return "its Secrets are being made";
    const Known known = [&](const ResourceId& id) { return work.driver.known(id); };
    const Json wanted = TRY(wanted_plane(hosting, live, known, inputs, overrides));
    if (wanted.is_null()) return is_early ? "its public Service is getting its address" : why_no_address(hosting);
    return hosting.apply(work, wanted);
  });
}

Result<Rollout> await_rollout(const Work& work, const Hosting& hosting) {
  MachineApi& api = *hosting.cluster->api;
  Rollout rollout;
  TRY(hosting.await(work, plane_timeout, [&]() -> Result<std::string> {
    const kube::Client client = TRY(hosting.api->client());
    const Json live = TRY(client.get(hosting.home.plane_path()));
    if (!TRY(is_rolled_out(client, hosting.home, live))) return "rolling out: " + plane_summary(hosting.home, live);
    for (const std::string& path : TRY(unused_secrets(client, hosting.home, incluster::owner_label_of(live), live)))
      TRY(TRY(work.deleting_client(*hosting.api)).remove(path));
    api.refresh();
    rollout = {TRY(api.facts()), blueprint::encryption_of(live)};
    return "";
  }));
  return rollout;
}

void add_tenant_sign_in(Job& job, const std::shared_ptr<const Hosting>& hosting, const StepIds& after,
                        bool has_changed) {
  const SelfManaged& cluster = *hosting->cluster;
  job.steps.add(cluster.step("sign-in", "API of " + cluster.site.cluster.name), after,
                [hosting, has_changed](const Work& work) { return reach_tenant(work, *hosting, has_changed); });
}

Result<StepId> HostedPlane::add_control_plane(Job& job, const SharedCluster& cluster,
                                              const incluster::LocalFiles& /*files*/) const {
  const blueprint::Site& site = cluster->site;
  const auto hosting = std::make_shared<Hosting>(job, cluster);
  hosting->api_unreachable = TRY(action_if_api_unreachable(job, cluster->session, hosting->home.management.site()));
  const StepIds after{TRY(add_operator(job, cluster->session, site, hosting->api_unreachable)),
                      TRY(add_tenant_endpoint(job, hosting))};

  engine::Step plane = task_step(site, tenant_plane_id(site), Phase::Setup, hosting->home.plane_label(),
                                 TRY(examine_plane(*hosting, job.state)));
  plane.resource.origin = "spec.controlPlane.hosted";
  for (engine::FieldChange& field : plane.fields) {
    if (field.pointer == "/spec/kubernetes/version") field.origin = "spec.kubernetesVersion";
  }
  plane.effects.push_back({.what = "the earlier files of its pods", .id = plane.id});
  job.steps.add(plane, after, [hosting, identity = job.steps.at(site.identity)](const Work& work) {
    return converge_plane(work, *hosting, identity);
  });

  const bool has_changed = plane.is_change() || job.steps.at(after.back()).is_change();
  StepIds route = add_bastion_key(job, cluster);
  route.push_back(plane.key());
  add_tenant_sign_in(job, hosting, route, has_changed);
  const engine::Step settled =
      task_step(site, control_plane_id(*cluster), Phase::Setup, "control plane of " + site.cluster.name, {});
  TRY(add_datastore_care(job, hosting, plane.key()));
  const StepId encryption = TRY(add_encryption(job, hosting, {sign_in_id(site)}));
  TRY(add_tenant_backups(job, hosting, after, encryption));
  return job.steps.add(settled, {encryption}).key();
}

}  // namespace azkctl::planes
