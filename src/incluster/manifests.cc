#include "incluster/manifests.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "incluster/addons.h"
#include "incluster/kinds.h"
#include "incluster/objects.h"
#include "incluster/service_accounts.h"

namespace azkctl::incluster {
namespace {

using engine::Action;

// Enough for a new definition to be served, or a new webhook to answer.
constexpr auto object_timeout = std::chrono::minutes(2);

// Whether `holder`, a namespace or a definition, takes the other object along when it goes.
bool holds(const kube::ObjectName& holder, const kube::ObjectName& other) {
  if (holder.kind == "Namespace") return holder.name == other.namespace_name;
  return holder.kind == "CustomResourceDefinition" && holder.name.substr(holder.name.find('.') + 1) == other.group();
}

bool is_definition_of(const kube::Manifest& manifest, const kube::ObjectName& other) {
  return manifest.name.kind != "Namespace" && holds(manifest.name, other);
}

bool describes(const kube::Manifest& manifest, const kube::ObjectName& listed) {
  const kube::ObjectName& name = manifest.name;
  return name.group() == listed.group() && name.kind == listed.kind && name.name == listed.name &&
         (listed.namespace_name.empty() ||
          listed.namespace_name == (name.namespace_name.empty() ? "default" : name.namespace_name));
}

ObjectChoice dropped_from(const std::vector<kube::Manifest>& manifests, const blueprint::Site& site) {
  return [manifests, owner = owner_label_value(site)](const Json& object) {
    return owner_label_of(object) == owner &&
           std::ranges::none_of(manifests, std::bind_back(describes, kube::name_of(object)));
  };
}

struct ManifestPlanner {
  Job& job;
  const Cluster& cluster;
  const LocalFiles& files;
  std::shared_ptr<Objects> objects;
  const blueprint::Site& site = cluster.site;
  const std::vector<kube::Manifest>& manifests = files.manifests;
  std::vector<kube::Manifest> changed;
  std::optional<bool> gains_kinds;  // Once it has been asked.

  bool is_defined(const kube::ObjectName& name) const {
    return std::ranges::any_of(manifests, std::bind_back(serves, name));
  }

  bool is_known_to_be_served(const kube::ObjectName& name) const {
    return !cluster.api_unreachable && objects->has_kind(name).value_or(true);
  }

  // Whether it is worth waiting for, should the cluster lack it. What cannot be read may bring it.
  bool may_get_kind(const kube::ObjectName& name) {
    if (is_built_in(name)) return false;
    if (is_known_to_be_served(name) || is_defined(name) || may_come_with_aks(job, site, name)) return true;
    if (!gains_kinds) gains_kinds = may_gain_kinds(job, cluster, files, *objects).value_or(true);
    return *gains_kinds;
  }

  Result<> add(const kube::Manifest& manifest, const StepIds& after) {
    const std::optional<PlannedAction>& api_unreachable = cluster.api_unreachable;
    const ResourceId identity = identity_behind(site, manifest.name);
    const auto completed = [manifest, identity](const Json& body) {
      return identity.empty() ? manifest : with_client_id(manifest, body);
    };
    Result<PlannedAction> planned =
        api_unreachable ? *api_unreachable : objects->examine(completed(body_in(job.state, identity)));
    if (!planned && !is_transient(planned.error()) && !kube::is_denied(planned.error()))
      return core::fail_in(manifest.place, planned.error());
    if (!planned) planned = PlannedAction{Action::Unknown, planned.error().message};
    // The dry run went by a schema that is about to change, and the new one takes a moment to hold.
    const bool by_old_schema = planned->action == Action::Refuse &&
                               std::ranges::any_of(changed, std::bind_back(is_definition_of, manifest.name));
    if (by_old_schema) planned = PlannedAction{Action::Unknown, "its CustomResourceDefinition changes first"};
    const bool awaits_kind = may_get_kind(manifest.name);
    if (!awaits_kind && !api_unreachable && planned->action == Action::Create &&
        !(cluster.is_upgraded && is_built_in(manifest.name)) && !is_known_to_be_served(manifest.name))
      planned = PlannedAction{Action::Refuse, missing_kind(manifest)};
    if (planned->action != Action::Keep) changed.push_back(manifest);

    job.steps.add(object_step(site, manifest.name, *std::move(planned)), after,
                  [objects = objects, completed, identity, by_old_schema, awaits_kind](const Work& work) {
                    return work.wait_until(object_timeout, [&]() -> Result<std::string> {
                      const kube::Manifest whole = completed(*work.driver.known(identity));
                      if (!awaits_kind && !TRY(objects->has_kind(whole.name))) return fail(missing_kind(whole));
                      Result<std::string> waiting = objects->apply(whole, work.pass);
                      return !waiting && by_old_schema && waiting.error().code.empty() ? waiting.error().message
                                                                                       : std::move(waiting);
                    });
                  });
    return {};
  }

  // What keeps a dropped namespace or definition whatever the flags; empty if nothing.
  Result<std::string> occupant_of(const kube::ObjectName& name) const {
    const auto wanted =
        std::ranges::find_if(manifests, [&](const kube::Manifest& each) { return holds(name, each.name); });
    return wanted != manifests.end() ? format_as(wanted->name) : objects->release_within(name);
  }

  void note_staying(const kube::ObjectName& name, const std::string& why) const {
    job.notes.add(fmt::format("{} is no longer in the manifests; it stays {}", name, why));
  }

  Result<> add_deletion(const kube::ObjectName& name, const kube::ClaimsByOwner& claims, const StepIds& after) const {
    engine::Step step = object_step(site, name, {Action::Delete, "it is no longer in the manifests"});
    step.effects = TRY(objects->losses(name, claims));
    std::string occupant = TRY(occupant_of(name));
    // Other people's objects only keep it standing, as they keep a resource group. Data is refused by the gate.
    if (occupant.empty() && !job.consent.deletes_data && !step.effects.empty() &&
        !std::ranges::contains(step.effects, engine::Harm::Data, &engine::Effect::harm))
      occupant = core::join(
          step.effects | std::views::transform(&engine::Effect::what) | std::ranges::to<std::vector>(), ", ");
    if (!occupant.empty()) {
      note_staying(name, "while it holds " + occupant);
      return {};
    }
    for (engine::Effect& effect : step.effects) effect.remedy = "put the object back into the manifests";
    step.effects.push_back({.what = step.resource.label, .id = step.id});
    job.steps.add(std::move(step), after, [objects = objects, name](const Work& work) {
      return work.retry([&]() -> Result<> {
        TRY(work.pass.admit(TRY(objects->losses(name, TRY(objects->claims())))));
        return objects->remove(name, TRY(work.pass.permit(work.step.id)));
      });
    });
    return {};
  }

  Result<> add_dropped(bool prune, bool were_read) const {
    const StepIds applied = in_cluster_steps(job, site);
    std::vector<Inventory::Entry> listed = TRY(objects->listed());
    std::ranges::stable_partition(listed,
                                  [](const Inventory::Entry& entry) { return !entry.name.namespace_name.empty(); });
    std::optional<kube::ClaimsByOwner> claims;
    int unread = 0;
    for (const Inventory::Entry& entry : listed) {
      if (std::ranges::any_of(manifests, std::bind_back(describes, entry.name))) continue;
      // Manifests that were not read may have anything in such a namespace.
      const auto keeps_it = [&](const Inventory::Entry& other) {
        return !other.is_implied && holds(entry.name, other.name);
      };
      if (!were_read && (!entry.is_implied || std::ranges::any_of(listed, keeps_it))) {
        ++unread;
      } else if (!prune) {
        note_staying(entry.name, "until `apply --prune`");
      } else {
        if (!claims) claims = TRY(objects->claims());
        TRY(add_deletion(entry.name, *claims, applied));
      }
    }
    if (unread > 0) {
      job.notes.add(
          fmt::format("there is no {} beside the file, so the objects of earlier manifests stay ({}); to prune them, "
                      "write `manifests: []`",
                      usual_manifests, core::counted(unread, "object")));
    }
    return {};
  }
};

}  // namespace

Result<> add_manifests_and_addons(Job& job, const Cluster& cluster, const LocalFiles& files, bool prune) {
  const auto& [session, site, api, api_unreachable, is_upgraded] = cluster;
  if (!files.releases.empty()) TRY(helm::require(session.helm));
  ManifestPlanner planner{job, cluster, files,
                          std::make_shared<Objects>(api, owner_label_value(site), Objects::Listing::Listed)};

  // A custom kind that no manifest defines may be an add-on's, as cert-manager's issuers are, or an operator's.
  std::vector<kube::Manifest> late;
  for (const kube::Manifest& manifest : files.manifests) {
    if (is_built_in(manifest.name) || planner.is_defined(manifest.name)) {
      TRY(planner.add(manifest, {}));
    } else {
      late.push_back(manifest);
    }
  }
  const StepIds early = in_cluster_steps(job, site);
  TRY(add_addons(job, cluster, files.releases, prune,
                 prune && files.has_manifests ? dropped_from(files.manifests, site) : ObjectChoice()));
  // One that can be applied now may bring the kinds of the rest.
  std::ranges::stable_partition(late,
                                [&](const kube::Manifest& each) { return planner.is_known_to_be_served(each.name); });
  for (const kube::Manifest& manifest : late) TRY(planner.add(manifest, early));

  if (!api_unreachable) return planner.add_dropped(prune, files.has_manifests);
  if (prune && api_unreachable->action == Action::Unknown) {
    job.notes.add(fmt::format("dropped manifests and add-ons of {} cannot be pruned now: {}", site.cluster.name,
                              api_unreachable->reason));
  }
  return {};
}

}  // namespace azkctl::incluster
