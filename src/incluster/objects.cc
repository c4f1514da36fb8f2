#include "incluster/objects.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "base/secrets/redactor.h"
#include "clients/kube/contents.h"
#include "incluster/object_diff.h"
#include "incluster/object_losses.h"
#include "incluster/steps.h"

namespace azkctl::incluster {
namespace {

// Where the server refuses a value it quotes it, and of a pod's spec all that differs.
std::string refusal_of(const kube::Manifest& manifest, const Json& live, const std::string& message) {
  const auto quote = manifest.name.kind == "Secret" ? message.find(", got ") : std::string::npos;
  secrets::Redactor redact;
  redact.allow(fmt::format("{} {}", manifest.place, manifest.name));
  for (const Json* object : {&*manifest.object, &live}) redact.learn(*object, hidden_in(*object));
  return fmt::format("{}: {}", manifest.place, redact(message.substr(0, quote)));
}

// A Job with a time to live is absent once it has run, and must not be run again for that. Empty for other objects.
std::string run_hash(const kube::Manifest& manifest) {
  if (manifest.name.kind != "Job" || core::at(*manifest.object, "/spec/ttlSecondsAfterFinished").is_null()) return {};
  return pki::short_hash(core::dump(*manifest.object), 8);
}

}  // namespace

Result<PlannedAction> Objects::examine(const kube::Manifest& manifest) {
  return compare(manifest, TRY(look_up(manifest.name)));
}

Result<bool> Objects::has_kind(const kube::ObjectName& name) {
  return TRY(discovery_.locate(TRY(connect()), name)).has_value();
}

Result<core::Time> Objects::applied_at(const kube::ObjectName& name) {
  const Lookup lookup = TRY(look_up(name));
  for (const Json& entry : core::list_at(*lookup.live, "/metadata/managedFields")) {
    if (core::text_at(entry, "/manager") == marks::field_manager)
      return core::parse_timestamp(core::text_at(entry, "/time")).value_or(core::Time());
  }
  return core::Time();
}

Result<std::string> Objects::apply(const kube::Manifest& manifest, const engine::Pass& pass) {
  const Lookup lookup = TRY(look_up(manifest.name));
  const PlannedAction planned = TRY(compare(manifest, lookup));
  if (planned.action == engine::Action::Keep) return "";
  if (planned.action == engine::Action::Refuse) return fail(planned.reason);
  TRY(pass.admit(planned.losses));
  const auto& [client, location, live] = lookup;
  if (kube::is_terminating(*live)) return fmt::format("{} is still being deleted; see its finalizers", manifest.name);
  if (!location)
    return fmt::format("{}: the cluster has no kind {} in {}", manifest.place, manifest.name.kind,
                       manifest.name.api_version);

  if (listing_ == Listing::Listed)
    TRY(inventory_->put(client, {.name = location->name, .is_implied = manifest.is_implied}));
  const Result<Json> applied = client.apply(location->path, labelled(manifest), marks::field_manager);
  if (!applied) {
    if (applied.error().code == kube::no_default_account) return applied.error().message;
    return fail(refusal_of(manifest, *live, applied.error().message), {}, applied.error().code);
  }
  if (const std::string ran = run_hash(manifest); !ran.empty()) TRY(inventory_->put(client, {location->name, ran}));
  return "";
}

Result<std::vector<Inventory::Entry>> Objects::listed() {
  TRY(connect());
  return inventory_->entries() | std::views::values | std::ranges::to<std::vector>();
}

Result<kube::ClaimsByOwner> Objects::claims() { return kube::claims_by_owner(TRY(connect())); }

Result<engine::Effects> Objects::losses(const kube::ObjectName& name, const kube::ClaimsByOwner& claims) {
  const Lookup lookup = TRY(look_up(name));
  if (!owns(*lookup.live)) return engine::Effects();
  return object_losses(lookup.client, *lookup.live, claims, std::bind_front(&Objects::owns, this));
}

Result<std::string> Objects::release_within(const kube::ObjectName& name) {
  if (name.kind != "Namespace") return "";
  const Json secrets = TRY(TRY(connect()).list(
      fmt::format("/api/v1/namespaces/{}/secrets?labelSelector=owner%3Dhelm", http::escape(name.name))));
  return secrets.empty() ? "" : "the release " + core::text_at(secrets, "/0/metadata/labels/name");
}

Result<> Objects::remove(const kube::ObjectName& name, engine::Permit permit) {
  const Lookup lookup = TRY(look_up(name));
  if (owns(*lookup.live))
    TRY(lookup.client.permitted(permit).remove(lookup.location->path + "?propagationPolicy=Background"));
  return inventory_->remove(lookup.client, name);
}

Result<Objects::Lookup> Objects::look_up(const kube::ObjectName& name) {
  Lookup lookup{TRY(connect())};
  lookup.location = TRY(discovery_.locate(lookup.client, name));
  if (!lookup.location) return lookup;
  lookup.live = TRY(lookup.client.find(lookup.location->path));
  return lookup;
}

Result<PlannedAction> Objects::compare(const kube::Manifest& manifest, const Lookup& lookup) {
  using enum engine::Action;
  const auto& [client, location, live] = lookup;
  const Inventory::Entry* entry = location ? inventory_->find(location->name) : nullptr;
  const std::string ran = run_hash(manifest);
  const bool is_listed = listing_ == Listing::Unlisted ||
                         (entry != nullptr && entry->ran == ran && entry->is_implied == manifest.is_implied);
  if (live->is_null()) return is_listed && !ran.empty() ? PlannedAction{} : PlannedAction{Create, "it does not exist"};

  if (kube::is_terminating(*live))
    return PlannedAction{Create, "it is being deleted, and is created again once it is gone"};

  const bool ours = owns(*live);
  const Result<Json> applied =
      client.apply(location->path, ours ? labelled(manifest) : *manifest.object, marks::field_manager, true);
  if (!applied && (applied.error().code == core::codes::interrupted || is_transient(applied.error()) ||
                   kube::is_denied(applied.error())))
    return std::unexpected(applied.error());
  if (!applied) return PlannedAction{Refuse, refusal_of(manifest, *live, applied.error().message)};

  std::vector<engine::FieldChange> changes = object_changes(*live, *applied);
  if (changes.empty())
    return ours && !is_listed ? PlannedAction{Update, "it is missing from azkctl's list of applied objects"}
                              : PlannedAction{};
  if (ours) {
    engine::Effects losses = TRY(scale_down_losses(client, *live, *applied));
    return PlannedAction{Update, "it differs from " + manifest.place, std::move(changes), std::move(losses)};
  }
  return PlannedAction{
      Refuse,
      fmt::format("{}: an object of this name exists that azkctl did not create; to hand it over, label it {}={}",
                  manifest.place, marks::owner_label, owner_)};
}

Result<kube::Client> Objects::connect() {
  kube::Client client = TRY(api_->client());
  if (!inventory_) inventory_ = TRY(Inventory::read(client));
  return client;
}

bool Objects::owns(const Json& live) const { return owner_label_of(live) == owner_; }

Json Objects::labelled(const kube::Manifest& manifest) const {
  Json object = *manifest.object;
  core::put(object, core::child_pointer("/metadata/labels", marks::owner_label), owner_);
  return object;
}

}  // namespace azkctl::incluster
