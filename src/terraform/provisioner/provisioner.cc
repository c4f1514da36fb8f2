#include "terraform/provisioner/provisioner.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/core/text_file.h"
#include "base/pki/digest.h"
#include "planes/plane.h"
#include "resources/data_types.h"
#include "resources/owned.h"
#include "terraform/hcl/syntax.h"
#include "terraform/hcl/write.h"
#include "terraform/provisioner/workspace.h"

namespace azkctl::provisioner {
namespace {

// Hidden entries are the program's own. A link to a folder is not followed, since it may lead in a circle.
Result<> gather_sources(const std::filesystem::path& folder, const std::filesystem::path& within,
                        std::map<std::string, std::string>& sources) {
  for (const std::filesystem::path& path : folder_entries(folder / within)) {
    const std::string name = path.filename();
    if (name.starts_with('.') || name.contains(".tfstate")) continue;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) {
      sources[within / name] = pki::hex(pki::sha256(TRY(core::read_file(path, 16 * core::largest_file))));
    } else if (!std::filesystem::is_symlink(path, ignored)) {
      TRY(gather_sources(folder, within / name, sources));
    }
  }
  return {};
}

// What the user's files declare. One that we cannot read is left for the program to judge.
struct UserTerraform {
  std::set<std::string> locals;
  bool uses_azurerm = false;
  bool configures_azurerm = false;
  bool has_backend = false;
  std::string computed_backend;  // The place of a backend's argument that is no plain value.

  void read(const hcl::Block& block, const std::filesystem::path& file) {
    const std::string label = block.labels.empty() ? "" : block.labels[0];
    uses_azurerm |= label.starts_with("azurerm_");
    configures_azurerm |= block.type == "provider" && label == "azurerm" && block.find("alias") == nullptr;
    has_backend |= block.type == "backend" || block.type == "cloud";
    for (const hcl::Attribute& attribute : block.attributes) {
      if (block.type == "locals") locals.insert(attribute.name);
      if (block.type == "backend" && refers(attribute.expression))
        computed_backend = fmt::format("{}:{}", file.string(), attribute.line);
    }
    for (const hcl::Block& inner : block.blocks) {
      if (block.type.empty() || block.type == "terraform") read(inner, file);
    }
  }

  static bool refers(const hcl::Expression& expression) {
    return expression.form == hcl::Form::Name || std::ranges::any_of(expression.parts, refers);
  }
};

std::string provisioner_locals(const Job& job, const blueprint::Site& site, const UserTerraform& user) {
  const auto id_or_null = [](const ResourceId& id) { return id.empty() ? "null" : hcl::quote(id.text()); };
  std::map<std::string, std::string> subnets;
  ResourceId vnet = site.vnet;
  for (const config::Subnet& subnet : vnet.empty() ? std::vector<config::Subnet>() : config::subnets(site.cluster))
    subnets[subnet.name] = id_or_null(site.subnet(subnet.name));
  // A new tenant's network is settled only in the plan.
  for (const engine::Step& step : job.steps) {
    if (step.action != engine::Action::Create || !step.id.is_a(types::subnet) || step.resource.owner != site.owner)
      continue;
    subnets[step.id.name()] = id_or_null(step.id);
    vnet = step.id.parent();
  }
  const planes::Footprint footprint = planes::plane_of(site.cluster).footprint(site);
  hcl::Section file{.comments = {"Written by azkctl before each run."}};
  file.inner("locals").attributes = {{"cluster_name", hcl::quote(site.cluster.name)},
                                     {"cluster_id", id_or_null(footprint.cluster)},
                                     {"subscription_id", hcl::quote(site.subscription.name())},
                                     {"resource_group_name", hcl::quote(site.group.name())},
                                     {"node_resource_group_name", hcl::quote(footprint.node_group.name())},
                                     {"location", hcl::quote(site.cluster.location)},
                                     {"vnet_id", id_or_null(vnet)},
                                     {"subnet_ids", hcl::write_map({subnets.begin(), subnets.end()})}};
  std::erase_if(file.inner("locals").attributes, [&](const auto& local) { return user.locals.contains(local.first); });
  if (user.uses_azurerm && !user.configures_azurerm) file.inner(R"(provider "azurerm")").inner("features");
  file.inner(fmt::format(R"(output "{}")", marks::state_mark)).attributes = {
      {"value", hcl::quote(state_mark_of(site))}};
  return hcl::write(file);
}

Result<UserTerraform> read_user_terraform(const std::filesystem::path& source, const process::Program& program) {
  UserTerraform user;
  for (const std::filesystem::path& path : folder_entries(source)) {
    if (path.extension() == ".tf")
      user.read(hcl::parse_file(TRY(core::read_text(path)), path).value_or(hcl::Block()), path);
  }
  if (!user.computed_backend.empty() && program.path.filename() == "terraform") {
    return fail(user.computed_backend +
                    ": the backend uses a local or a variable, which OpenTofu allows and Terraform does not",
                "install tofu, or write the value out");
  }
  return user;
}

engine::Effects terraform_losses(const TerraformPlan& plan, const TerraformRun& run) {
  engine::Effects effects;
  for (const TerraformPlan::Change& change : plan.changes) {
    if (change.action != "delete" && change.action != "replace") continue;
    effects.push_back(
        {.harm = resources::terraform_type_holds_no_data(change.type) ? engine::Harm::None : engine::Harm::Data,
         .what = change.address,
         .remedy = fmt::format("to keep a resource, remove it from the Terraform state (`{} -chdir={} state rm`)",
                               run.program.path.filename().string(), run.workspace.string())});
  }
  return effects;
}

// Its data sources may not exist before our own changes are made. Then `plan` is empty, and it is planned later.
engine::Step provisioner_step(engine::Step step, const std::optional<TerraformPlan>& plan, const TerraformRun& run,
                              bool destroys) {
  if (plan) {
    for (const TerraformPlan::Change& change : plan->changes)
      step.fields.push_back({change.address, {}, Json(change.action)});
    step.effects = terraform_losses(*plan, run);
  } else {
    step.effects = {{engine::Harm::Unseen, "whatever its Terraform plan will delete"}};
  }
  step.action = destroys              ? engine::Action::Delete
                : step.fields.empty() ? engine::Action::Unknown
                                      : engine::Action::Update;
  step.reason = step.fields.empty() ? "it is planned after the infrastructure is ready"
                                    : fmt::format("by {}", run.program.path.filename().string());
  return step;
}

Result<> check_unmarked_state(const TerraformRun& run) {
  if (const Result<TerraformPlan> plan = run.plan(false); plan && plan->only_creates()) return {};
  if (run.session.stop.stop_requested()) return core::interrupted();
  return fail(fmt::format("{}: its state does not name its cluster, and does not match this cluster", provisioner_name),
              fmt::format("if the state is this cluster's, run `azkctl apply` first; if not, {}", own_state_advice));
}

// Our deletions wait for the provisioner's, also those of other clusters, whose network it may use. So what it manages
// in a node group is not lost with the cluster.
void destroy_first(Job& job, const StepId& provisioner, const TerraformPlan& plan) {
  for (engine::Step& other : job.steps) {
    if (other.action == engine::Action::Delete && other.phase == Phase::Cleanup)
      job.steps.order({provisioner}, other.key());
    if (!other.id.is_a(types::managed_cluster)) continue;
    std::erase_if(other.effects, [&](const engine::Effect& effect) {
      return effect.loses_data() && !effect.id.empty() && plan.managed.contains(effect.id);
    });
  }
}

Result<> add_provisioner(Job& job, const Session& session, const Target& target, process::Program program) {
  const bool destroys = job.consent.destroys;
  const Target live = planes::live_target(target, job.state);
  const blueprint::Site site = live.site();
  const std::filesystem::path source = provisioner_folder(target.cluster);
  const UserTerraform user = TRY(read_user_terraform(source, program));
  const bool exists = !TRY(resources::owned_resources(job.state, site.owner)).empty();
  const Result<TerraformRun> run =
      open_workspace(session, site, std::move(program), source, provisioner_locals(job, site, user), exists);
  if (!run) return core::fail_in(std::string(provisioner_name), run.error());

  engine::Step step = task_step(site, {site.id, "extras", "provisioner"}, Phase::Aside, std::string(provisioner_name));
  StepIds after;
  for (const engine::Step& other : job.steps) {
    if (!destroys && other.is_change() && !other.only_resends && other.action != engine::Action::Delete &&
        resources::has_a_place_in_order(other.resource))
      after.push_back(other.key());
  }
  // What it reads of ours may change with this run, so then it runs even with nothing to do so far.
  const bool follows_changes = !after.empty();
  const Result<TerraformPlan> plan = run->plan(destroys);
  if (!plan && (!follows_changes || session.stop.stop_requested()))
    return core::fail_in(step.resource.label, plan.error());
  if (const auto shared = shared_workspace(site, source); exists && plan && plan->managed.empty() && !shared.empty()) {
    job.warnings.add(
        fmt::format("the state in {} seems to belong to another cluster of the same name, so {} starts without it; if "
                    "it is this cluster's, put that "
                    "folder in the place of {}",
                    shared.string(), provisioner_name, run->workspace.string()));
  }
  // A backend may be shared, so its state may be another cluster's until it has our output.
  const bool lacks_mark =
      user.has_backend && plan && !plan->managed.empty() && TRY(run->output(marks::state_mark)).empty();
  if (lacks_mark && destroys) TRY(check_unmarked_state(*run));
  if (!follows_changes && !lacks_mark && plan->changes.empty()) return {};
  if (lacks_mark && !destroys) step.fields.push_back({fmt::format("output.{}", marks::state_mark), {}, Json("create")});

  if (!user.has_backend && !destroys)
    job.notes.add(
        fmt::format("{} has no backend block, so its state is only in {}", provisioner_name, run->workspace.string()));
  if (destroys) destroy_first(job, step.key(), *plan);
  job.steps.add(provisioner_step(std::move(step), plan ? std::optional(*plan) : std::nullopt, *run, destroys), after,
                [run = *run, destroys](const Work& work) -> Result<> {
                  TRY(work.pass.admit(terraform_losses(TRY(run.plan(destroys)), run)));
                  return run.apply(destroys);
                });
  return {};
}

}  // namespace

std::filesystem::path provisioner_folder(const config::Cluster& cluster) {
  const std::filesystem::path folder = cluster.source.folder / provisioner_name;
  return std::ranges::contains(folder_entries(folder), ".tf", &std::filesystem::path::extension) ? folder : "";
}

Result<std::map<std::string, std::string>> provisioner_sources(const config::Cluster& cluster) {
  std::map<std::string, std::string> sources;
  if (const std::filesystem::path folder = provisioner_folder(cluster); !folder.empty())
    TRY(gather_sources(folder, {}, sources));
  return sources;
}

Result<> add_provisioners(Job& job, const Session& session, std::span<const Target> targets) {
  for (const Target& target : targets) {
    const engine::ClusterScope scope(job, target.site().owner);
    if (!provisioner_folder(target.cluster).empty())
      TRY(add_provisioner(job, session, target, TRY(session.terraform(target))));
  }
  return {};
}

}  // namespace azkctl::provisioner
