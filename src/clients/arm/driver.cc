#include "clients/arm/driver.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/discarded.h"
#include "clients/arm/api.h"
#include "clients/arm/failure.h"
#include "clients/arm/spare_marks.h"
#include "engine/ownership.h"
#include "engine/receipt.h"

namespace azkctl::arm {
namespace {

// Calls `attempt` until it reports that it has finished. It starts over when the resource changed under it.
Result<> until_finished(Channel& channel, const ResourceId& id, const std::function<Result<bool>()>& attempt) {
  constexpr int most_rounds = 15;  // An update of an AKS cluster may take several.
  for (int round = 0; round < most_rounds; ++round) {
    const Result<bool> finished = attempt();
    if (finished && *finished) return {};
    if (!finished && finished.error().code != changed_meanwhile) return std::unexpected(finished.error());
    TRY(channel.pause(std::chrono::seconds(round)));
  }
  return fail(fmt::format("{} keeps changing while azkctl writes it", id), "is someone else applying changes to it?");
}

// How long a read may show a resource as it was before a write.
constexpr auto longest_lag = std::chrono::seconds(10);

// An entry of `resources` may be a machine too. Its body is the user's alone, so it gets no copy of the marks.
bool has_spare_marks(const engine::Resource& resource) {
  return resource.api_version.empty() && may_have_spare_marks(resource.id);
}

// Some children are only settings, as a storage account's blobServices/default, and have no DELETE.
bool is_part_of_its_parent(const engine::Resource& resource, const Error& error) {
  return !resource.api_version.empty() && resource.mark == engine::Mark::Claim && error.status == 405;
}

Json body_with_secrets(const engine::Resource& resource) {
  Json body = engine::creation_body(resource);
  for (const engine::Field& field : resource.fields) {
    if (field.generated == engine::Generated::Password)
      core::put(body, field.pointer, pki::discarded_password().reveal());
    if (field.generated == engine::Generated::SshKeyData)
      core::put(body, field.pointer, pki::discarded_ssh_key().append(pki::discarded_comment));
    if (field.generated == engine::Generated::SshPublicKeys) {
      core::put(body, field.pointer, Json::array({{{"keyData", pki::discarded_ssh_key()}}}));
    }
  }
  return body;
}

// A new cluster shows its pools. Reading each of a hundred again would take a minute of AKS's allowance.
engine::State pools_shown_by(const ResourceId& cluster, const Json& body) {
  engine::State pools;
  for (const Json& profile : core::list_at(body, "/properties/agentPoolProfiles"))
    pools[cluster.child("agentPools", core::text_at(profile, "/name"))] = Json{{"properties", profile}};
  return pools;
}

// Only a body from `pools_shown_by` has no id. It may lack fields too, as those of Spot, and then the pool itself is
// read.
bool came_with_its_cluster(const engine::Resource& pool, const Json& shown) {
  return pool.id.is_a(types::agent_pool) && pool.references.empty() && !shown.contains("id") &&
         core::text_at(shown, "/properties/provisioningState") == "Succeeded" &&
         engine::diff(pool, shown).fields.empty();
}

// Whether `now` shows each value in which the body that was sent differs from the one that it was made from.
bool has_arrived(const Json& sent, const Json& before, const Json& now) {
  const Json places = sent.flatten();
  bool differs = false;
  for (const auto& place : places.items()) {
    const Json& value = core::at(sent, place.key());
    if (value == core::at(before, place.key())) continue;
    if (value != core::at(now, place.key())) return false;
    differs = true;
  }
  return differs;
}

}  // namespace

Result<> Driver::carry_out(const engine::Step& step) {
  if (step.action == engine::Action::Create && came_with_its_cluster(step.resource, *known(step.id))) return {};
  Result<> result = converge(step.resource);
  // What Azure refused to make is not ours, and someone else may now make it by hand.
  if (!result && !step.resource.holder.empty()) {
    const Result<core::Document> live = read_settled(step.resource);
    if (live && (*live)->is_null()) std::ignore = release(step.resource);
  }
  return result;
}

Result<core::Document> Driver::amend(const engine::Resource& resource, const Json& patch) {
  TRY(until_finished(client_.channel(), resource.id, [&]() -> Result<bool> {
    const core::Document live = TRY(read_settled(resource));
    Json body = *live;
    body.merge_patch(patch);
    if (!live->is_null() && body != *live) TRY(sightings_.check_undisturbed(resource, *live));
    if (live->is_null() || (body == *live && engine::status_of(*live) != engine::Status::Failed)) return true;
    if (const std::string refusal = ownership_conflict(resource, *live); !refusal.empty())
      return fail(fmt::format("{}: {}", resource.id, refusal));
    for (const std::string& pointer : resource.not_resent) core::erase(body, pointer);
    // Compute takes a PATCH, which spares what it never returns. AKS takes one only for tags.
    const bool patches = resource.id.is_a(types::scale_set) || resource.id.is_a(types::availability_set);
    if (patches)
      std::erase_if(body.get_ref<Json::object_t&>(), [&](const auto& part) { return !patch.contains(part.first); });
    const bool shows = body != *live;
    TRY(send(resource, {.method = patches ? "PATCH" : "PUT", .body = std::move(body)}, live, shows));
    return true;
  }));
  return known(resource.id);
}

Result<> Driver::check_undisturbed(const engine::Resource& resource) {
  return sightings_.check_undisturbed(resource, *TRY(read_settled(resource)));
}

Result<> Driver::look_again(const engine::Resource& resource) {
  sightings_.accept(resource.id, TRY(read_settled(resource)));
  return {};
}

core::Document Driver::known(const ResourceId& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = state_.find(id);
  return found != state_.end() ? found->second : core::Document();
}

Result<> Driver::converge(const engine::Resource& declared) {
  std::unique_lock lock(mutex_);
  std::optional<engine::Resource> resource = engine::resolve(declared, state_);
  lock.unlock();
  if (!resource)
    return fail(fmt::format("{} reports no {}", declared.references[0].target,
                            engine::dotted(declared.references[0].sources[0])));

  TRY(until_finished(client_.channel(), resource->id, [&]() -> Result<bool> {
    const core::Document live = TRY(read_settled(*resource));
    const Result<Progress> progress = write(*resource, live);
    // Someone has granted the same role under another name, which serves as well.
    if (!progress && progress.error().code == "RoleAssignmentExists") return true;
    return TRY(progress) == Progress::Finished;
  }));
  if (!resource->sent_whole) return note_write(*resource, nullptr);
  // A write's reply may spell a value otherwise than a read does.
  if (engine::status_of(*known(resource->id)) == engine::Status::Running)
    resource->noted.resting_state = engine::state_of(*known(resource->id));
  return note_write(*resource, *TRY(read_settled(*resource)));
}

Result<> Driver::note_write(const engine::Resource& claimed, const Json& live) {
  const engine::Claim claim = engine::claim_after_write(claimed, live);
  if (const std::scoped_lock lock(mutex_); engine::claim_on(claimed, state_).value_or(claim) == claim) return {};
  return edit_holder(claimed.holder, [&](Json& body) { engine::replace_claim(body, claimed, claim); });
}

Result<Driver::Progress> Driver::write(const engine::Resource& resource, const core::Document& live) {
  if (live->is_null()) {
    TRY(sightings_.check_undisturbed(resource, *live));
    // The claim goes first. Otherwise, after a kill right after the write, the new resource would look like someone
    // else's.
    if (!resource.noted.creation_stamp.empty()) TRY(note_write(resource, nullptr));
    TRY(put(resource, body_with_secrets(resource), live));
    for (const auto& [id, pool] : pools_shown_by(resource.id, *known(resource.id))) remember(id, pool);
    return Progress::Finished;
  }
  if (const std::string refusal = ownership_conflict(resource, *live); !refusal.empty()) {
    if (resource.ownership == engine::Ownership::Owned) return fail(fmt::format("{}: {}", resource.id, refusal));
    return Progress::Finished;
  }
  const engine::Diff difference = engine::diff(resource, *live);
  TRY(sightings_.check_undisturbed(resource, *live, difference));
  if (!difference.refusals.empty()) return fail(core::join(difference.refusals, "; "));
  if (difference.node_impact == engine::NodeImpact::Replace)
    return fail(fmt::format("{} has changed since the plan, and now needs replacing", resource.id));
  const bool failed = engine::status_of(*live) == engine::Status::Failed;
  if (difference.fields.empty() && difference.resent.empty() && !failed) {
    sightings_.accept(resource.id, live);
    return Progress::Finished;
  }

  Json body = *difference.update;
  // After a failure the parts may never have been made, so then they go along.
  for (const std::string& pointer : resource.not_resent) {
    if (!failed) core::erase(body, pointer);
  }
  const bool shows = std::ranges::any_of(difference.fields, [&](const engine::FieldChange& change) {
    return !change.pointer.empty() || (!resource.sent_whole && resource.mark != engine::Mark::Claim);
  });
  TRY(put(resource, std::move(body), live, shows));
  return difference.partial ? Progress::MoreToWrite : Progress::Finished;
}

Result<> Driver::remove(const engine::Resource& resource, engine::Permit permit) {
  // A cluster that has gone since the plan has taken its tags off what it was given.
  const core::Document planned = known(resource.id);
  const std::string creation_stamp =
      ownership_conflict(resource, *planned).empty()
          ? engine::creation_stamp_of({.api_version = resource.api_version, .may_be_given_to_aks = true}, *planned)
          : "";
  TRY(until_finished(client_.channel(), resource.id, [&]() -> Result<bool> {
    const core::Document live = TRY(read_settled(resource));
    if (live->is_null()) return true;
    const bool is_the_same = !creation_stamp.empty() &&
                             engine::creation_stamp_like(creation_stamp, *live) == creation_stamp &&
                             engine::owner_of(*live, resource.mark, resource.id).identity.empty();
    if (const std::string refusal = ownership_conflict(resource, *live); !refusal.empty() && !is_the_same)
      return fail(fmt::format("{}: {}", resource.id, refusal));
    TRY(sightings_.check_undisturbed(resource, *live));
    Call call{.method = "DELETE", .path = path_of(resource)};
    // After a wait for someone else's operation, the name may belong to a new resource.
    if (is_aks_cluster_or_pool(resource.id)) call.made_from = live;
    const Result<core::Document> deleted = client_.run(call, permit);
    if (!deleted && !is_part_of_its_parent(resource, deleted.error())) return std::unexpected(deleted.error());
    if (deleted) sightings_.supersede(resource.id, live);
    return true;
  }));
  sightings_.accept(resource.id, {});
  remember(resource.id, {});
  std::unique_lock lock(mutex_);
  sent_without_etag_.erase(resource.id);
  lock.unlock();
  return resource.holder.empty() ? Result<>() : release(resource);
}

// A claim is removed only after its resource. If it stayed, a resource that someone else later makes under that name
// would count as ours.
Result<> Driver::release(const engine::Resource& claimed) {
  return edit_holder(claimed.holder, [&](Json& body) { engine::replace_claim(body, claimed, std::nullopt); });
}

// An identity has no ETag, so the steps that edit one holder take turns.
Result<> Driver::edit_holder(const ResourceId& holder, const std::function<void(Json&)>& edit) {
  const auto try_to_lock = [&] {
    const std::scoped_lock lock(mutex_);
    return busy_holders_.insert(holder).second;
  };
  while (!try_to_lock()) TRY(client_.channel().pause(std::chrono::milliseconds(50)));
  Result<> result = until_finished(client_.channel(), holder, [&]() -> Result<bool> {
    const core::Document live = TRY(read_holder(holder));
    Json body = *live;
    edit(body);
    if (body != *live) TRY(put({.id = holder}, std::move(body), live));
    return true;
  });
  const std::scoped_lock lock(mutex_);
  busy_holders_.erase(holder);
  return result;
}

// A read may be older than our last write, and without an ETag nothing would keep it from undoing that.
Result<core::Document> Driver::read_holder(const ResourceId& holder) {
  Json body = *TRY(client_.settle(path_of(engine::Resource{.id = holder})));
  std::unique_lock lock(mutex_);
  const Json sent = engine::body_in(sent_without_etag_, holder);
  lock.unlock();
  if (body.is_null()) body = sent;
  if (!sent.is_null())
    engine::write_record(body, engine::Mark::TopTags, holder, engine::read_record(sent, engine::Mark::TopTags, holder));
  core::Document live = std::move(body);
  remember(holder, live);
  return live;
}

Result<core::Document> Driver::read_settled(const engine::Resource& resource) {
  const std::string path = has_spare_marks(resource) ? path_with_spare_marks(resource.id) : path_of(resource);
  for (auto lag = std::chrono::seconds(0);; ++lag) {
    core::Document live = TRY(client_.settle(path, resource.noted.resting_state));
    if (lag == longest_lag || !sightings_.is_superseded(resource.id, *live)) {
      remember(resource.id, live);
      return live;
    }
    TRY(client_.channel().pause(std::chrono::seconds(1)));
  }
}

Result<> Driver::put(const engine::Resource& resource, Json body, const core::Document& live, bool shows) {
  return send(resource, {.method = "PUT", .body = std::move(body)}, live, shows);
}

// `live` is what the body was made from. `shows`: a read after the write will differ from `live`.
Result<> Driver::send(const engine::Resource& resource, Call call, const core::Document& live, bool shows) {
  const ResourceId& id = resource.id;
  Json body = writable(id, *call.body);
  if (has_spare_marks(resource)) add_spare_marks(body, id, *live);
  call.body = std::move(body);
  call.path = path_of(resource);
  if (resource.sent_whole) call.resting_state = resource.noted.resting_state;
  // Even a request that gets no answer may have arrived.
  if (!core::at(*call.body, "/properties/agentPoolProfiles").is_null()) sightings_.trust_pools_of(id);
  const Result<core::Document> outcome = client_.run(guarded(call, id, live));
  // What came between may be this very write, if its reply was lost. The caller reads again in any case.
  if (!outcome && outcome.error().code == changed_meanwhile && !has_etags(id)) {
    sightings_.supersede(id, live);
    if (const core::Document now = TRY(read_settled(resource)); has_arrived(*call.body, *live, *now))
      sightings_.accept(id, now);
  }
  core::Document result = TRY(outcome);
  if (shows && !has_etags(id)) sightings_.supersede(id, live);
  if (shows && !has_etags(id) && *result == *live) result = TRY(read_settled(resource));
  sightings_.accept(id, result);
  remember(id, result);
  const std::scoped_lock lock(mutex_);
  if (!has_etags(id) && call.body->contains("tags")) sent_without_etag_[id] = call.body;
  return {};
}

std::string Driver::ownership_conflict(const engine::Resource& resource, const Json& live) const {
  const std::scoped_lock lock(mutex_);
  return engine::ownership_conflict(resource, live, state_);
}

void Driver::remember(const ResourceId& id, const core::Document& body) {
  const std::scoped_lock lock(mutex_);
  if (body->is_null()) {
    state_.erase(id);
  } else {
    state_[id] = body;
  }
}

}  // namespace azkctl::arm
