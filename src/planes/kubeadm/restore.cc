#include "planes/kubeadm/restore.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "config/defaults.h"
#include "planes/kubeadm/api.h"
#include "planes/kubeadm/plane.h"
#include "planes/kubeadm/settings.h"
#include "planes/machines/groups.h"
#include "planes/machines/steps.h"
#include "planes/restoring.h"

namespace azkctl::planes {
namespace {

// What a machine has of etcd. The best comes last.
enum class EtcdState { Unknown, Nothing, Data, Majority };

struct Restoring : Restoration {
  std::vector<Machine> answering;  // The one that is to get the data comes first.
  std::vector<Machine> silent;
  EtcdState best = EtcdState::Unknown;

  const blueprint::MachineGroup& group() const { return cluster->control_plane(); }
};

// Only a script can tell: the API may merely be out of this machine's reach.
Result<> examine_machines(const Job& job, Restoring& restoring) {
  const Session& session = restoring.cluster->session;
  for (const Machine& machine : machines_in(job.state, restoring.group().set)) {
    if (!TRY(takes_scripts(session, machine))) {
      restoring.silent.push_back(machine);
      continue;
    }
    const std::string word(core::trim(TRY(run_script(session, machine, bootstrap::examine()))));
    const EtcdState etcd = word == "majority" ? EtcdState::Majority
                           : word == "data"   ? EtcdState::Data
                                              : EtcdState::Nothing;
    restoring.answering.insert(etcd > restoring.best ? restoring.answering.begin() : restoring.answering.end(),
                               machine);
    restoring.best = std::max(restoring.best, etcd);
  }
  return {};
}

Result<Machine> first_machine(const Work& work, const Restoring& restoring) {
  if (!restoring.answering.empty()) return restoring.answering.front();
  for (const Machine& machine : TRY(settled_machines(work, restoring.group().set))) {
    if (!std::ranges::contains(restoring.silent, machine.id, &Machine::id)) return machine;
  }
  return fail("Azure does not list the new machine yet");
}

Result<bootstrap::Node> first_node(const Restoring& restoring) {
  const SelfManaged& cluster = *restoring.cluster;
  const bootstrap::Endpoint endpoint = TRY(read_endpoint(cluster.session, cluster.site));
  bootstrap::Node node = TRY(describe_node(cluster, restoring.group(), endpoint, {})).node;
  node.installation.kubernetes = restoring.version;
  return node;
}

// A machine without data must not pass for a control plane, so if it is the only one, the tag comes before it.
Result<> make_machine(const Work& work, const Restoring& restoring) {
  const SelfManaged& cluster = *restoring.cluster;
  if (restoring.silent.empty() && !restoring.authority.empty()) TRY(restoring.mark_begun(work));
  return add_one_machine(work, cluster, restoring.group());
}

Result<> fetch_backup(const Work& work, Restoring& restoring) {
  const Machine machine = TRY(first_machine(work, restoring));
  const bootstrap::Script script = bootstrap::fetch(TRY(first_node(restoring)), restoring.backup.name);
  return restoring.accept_authority(TRY(run_script(work.session, machine, script)));
}

// Two old members that came back would be a majority, and answer at the same address with other data.
Result<> remove_other_members(const Work& work, const Restoring& restoring) {
  TRY(restoring.mark_begun(work));
  if (!restoring.silent.empty()) TRY(delete_machines(work, *restoring.cluster, restoring.group(), restoring.silent));
  const auto others = std::span(restoring.answering).subspan(restoring.answering.empty() ? 0 : 1);
  return on_each_machine(work, others, [&](const Machine& machine) {
    return run_script(work.session, machine, bootstrap::leave()).transform([](const auto&) {});
  });
}

Result<> restore_data(const Work& work, const Restoring& restoring) {
  const Machine machine = TRY(first_machine(work, restoring));
  TRY(run_script(work.session, machine, bootstrap::restore(TRY(first_node(restoring)))));
  return restoring.mark_data_in_place(
      work, {{marks::certificates_tag, core::timestamp(work.session.clock.now() + certificate_lifetime)}});
}

Result<> rejoin_control_planes(const Work& work, const Restoring& restoring) {
  const SelfManaged& cluster = *restoring.cluster;
  TRY(reach_api(work, cluster, true));
  TRY(set_up_machines(work, cluster, std::span(cluster.groups).first(1)));
  TRY(converge_settings(work, cluster, restoring.version));
  TRY(grow(work, cluster, restoring.group(), *restoring.group().pool.count));
  return shrink_group(work, cluster, restoring.group(), *restoring.group().pool.count);
}

engine::Effects silent_losses(const Restoring& restoring) {
  engine::Effects losses;
  for (const Machine& machine : restoring.silent) {
    losses.push_back({engine::Harm::Data, machine.host + ", which does not answer, so its data cannot be saved",
                      restoring.group().set, "start that machine, which may bring back etcd's majority"});
  }
  return losses;
}

Task task_of(const std::shared_ptr<Restoring>& restoring, std::function<Result<>(const Work&, Restoring&)> task) {
  return [restoring, task = std::move(task)](const Work& work) { return task(work, *restoring); };
}

void add_data_steps(Job& job, RestoreSteps& steps, const std::shared_ptr<Restoring>& restoring) {
  using enum engine::Action;
  if (restoring->answering.empty())
    steps.add("machine", "control-plane machine", {Create, "no existing machine answers"},
              task_of(restoring, make_machine));
  steps.add_fetching(task_of(restoring, fetch_backup));
  if (restoring->best >= EtcdState::Data && !restoring->has_saved()) {
    steps.add_saving([cluster = restoring->cluster](const Work& work, const std::string& kind) {
      return take_backup(work, *cluster, kind, true);
    });
  }
  const bool has_others = restoring->answering.size() > 1 || !restoring->silent.empty();
  steps.add("dismiss", "other control planes",
            {has_others ? Update : Confirm, "they stop, and join again afterwards", {}, silent_losses(*restoring)},
            task_of(restoring, remove_other_members));
  steps.add_replacing(task_of(restoring, restore_data));
  if (restoring->best == EtcdState::Data && !restoring->has_saved())
    job.notes.add(
        fmt::format("{} still has newer data; to lose less, run `azkctl backup` first", restoring->answering[0].host));
}

void add_joining_steps(RestoreSteps& steps, const std::shared_ptr<Restoring>& restoring) {
  const SharedCluster cluster = restoring->cluster;
  const blueprint::MachineGroup& group = restoring->group();
  steps.add(
      "members", "control plane",
      {engine::Action::Update,
       fmt::format("it gets the file's settings, and {}", core::counted(*group.pool.count, "machine")),
       {},
       {{.what = "a spare machine", .id = group.set}, {.what = "its pods", .id = cluster->step_id("members").path()}}},
      task_of(restoring, rejoin_control_planes));
  steps.add_last([cluster](const Work& work, const std::string& kind) -> Result<> {
    TRY(await_machines(work, *cluster, cluster->control_plane(), [](const Machine&) { return true; }));
    return take_backup(work, *cluster, kind, false);
  });
}

}  // namespace

std::string why_only_a_restore_helps(const engine::State& state, const blueprint::Site& site) {
  const Json& set = blueprint::creation_record(site, state);
  if (std::string objection = RestoreMark::on(set).objection_to_apply(); !objection.empty()) return objection;
  const std::string client = core::text_at(body_in(state, site.identity), "/properties/clientId");
  const bool is_lost = core::text_at(set, marks::authority_tag).empty()
                           ? std::ranges::any_of(backups_in(state, site),
                                                 [&](const Backup& each) {
                                                   return !client.empty() && client.starts_with(each.identity);
                                                 })
                           : machines_in(state, ResourceId(core::text_at(set, "/id"))).empty();
  if (!is_lost) return {};
  if (!backups_in(state, site).empty())
    return "every control-plane machine is gone; `azkctl restore` brings the cluster back from a backup";
  return "every control-plane machine is gone, and the container that the file names has no backup; write spec.backup "
         "as it was or, if there never were backups, run `azkctl destroy` and create a new cluster";
}

Result<> KubeadmPlane::plan_restore(Job& job, const Session& session, const Target& live,
                                    const blueprint::Inputs& inputs, const RestoreOptions& options) const {
  const auto cluster = std::make_shared<SelfManaged>(session, live, open_machine_api(session, live.site()));
  cluster->inputs = inputs;
  const Json& set = body_in(job.state, cluster->control_plane().set);
  if (ResourceId(core::text_at(blueprint::creation_record(cluster->site, job.state), "/id")) !=
      ResourceId(core::text_at(set, "/id")))
    return fail("the control plane's scale set or availability set is not the one that the file describes",
                "`azkctl plan` tells how it differs");

  const Restoration chosen = TRY(Restoration::of(cluster, job.state, options.at));
  const auto restoring = std::make_shared<Restoring>(chosen);
  TRY(examine_machines(job, *restoring));
  const bool works = restoring->best == EtcdState::Majority;
  if (works && !chosen.mark.has_begun() && !options.at && !chosen.authority.empty()) {
    job.notes.add(fmt::format(
        "etcd of {} has its majority, so nothing is restored; to go back to an earlier backup, pass --at TIME",
        live.cluster.name));
    return {};
  }
  if (works && !chosen.mark.has_begun()) TRY(check_no_run_is_active(*cluster));
  if (!works && !options.at) restoring->take_newest_since_mark(job.state);
  RestoreSteps steps(job, restoring);
  if (!chosen.goes_on() || !works || !chosen.mark.has_data) add_data_steps(job, steps, restoring);
  add_joining_steps(steps, restoring);
  return {};
}

}  // namespace azkctl::planes
