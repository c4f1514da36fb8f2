#include "engine/diff.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/secrets/shown.h"
#include "engine/compare.h"
#include "engine/ownership.h"
#include "engine/receipt.h"
#include "engine/secret_fields.h"

namespace azkctl::engine {
namespace {

struct Shares {
  Json ours;
  Json azures;
};

bool is_foreign(const Field& field, const std::string& key, const Json& item) {
  if (!field.own_prefix.empty()) {
    const std::string name = core::text_at(item, item.contains("name") ? "/name" : "/id");
    return !core::lower(name.substr(name.rfind('/') + 1)).starts_with(field.own_prefix);
  }
  if (field.value->is_object()) {
    bool is_declared = false;
    for (const auto& ours : field.value->items()) is_declared |= core::equals_ignoring_case(ours.key(), key);
    return key.starts_with(field.foreign_prefix) && !is_declared;
  }
  return core::text_at(item, "").starts_with(field.foreign_prefix) && !std::ranges::contains(*field.value, item);
}

// Splits a live list or mapping by the field's prefix.
Shares split_shares(const Field& field, const Json& live) {
  if ((field.foreign_prefix.empty() && field.own_prefix.empty()) || !live.is_structured()) return {.ours = live};
  Shares shares{.ours = Json(live.type()), .azures = Json(live.type())};
  for (const auto& [key, value] : live.items()) {
    Json& share = is_foreign(field, key, value) ? shares.azures : shares.ours;
    if (live.is_object()) {
      share[key] = value;
    } else {
      share.push_back(value);
    }
  }
  return shares;
}

Shares live_value(const Field& field, const Json& live) {
  const Json* value = &core::at(live, field.read_from.empty() ? field.pointer : field.read_from);
  if (value->is_null()) value = &core::at(live, field.pointer);
  return split_shares(field, value->is_null() ? *field.absent_means : *value);
}

void write_field(Json& body, const Field& field, const Json& azures) {
  Json value = *field.value;
  if (value.is_object() && azures.is_object()) value.update(azures);
  if (value.is_array() && azures.is_array()) value.insert(value.end(), azures.begin(), azures.end());
  if (value.is_null()) {
    core::erase(body, field.pointer);
  } else {
    core::put(body, field.pointer, std::move(value));
  }
}

Verdict compare_field(const Field& field, const SecretComparison& compared, const Json& live, const Record& before,
                      const Record& now) {
  // Azure does not return some fields, and puts its default back where a patch says null.
  if (field.update_policy == UpdatePolicy::Patched && (live.is_null() || field.value->is_null())) {
    if (!now.patched.contains(field.pointer)) return {true};  // The receipt for the whole body covers it.
    const bool is_costly = field.node_impact != NodeImpact::None || !field.remedy.empty();
    if (is_costly && is_blank(live) && is_blank(*field.value)) return {true};
    const auto sent = before.patched.find(field.pointer);
    return {sent != before.patched.end() && sent->second == now.patched.at(field.pointer)};
  }
  const Json& wanted = *compared.comparable;
  Verdict verdict = compared.is_hidden && wanted.is_null() ? Verdict()
                    : field.compare                        ? field.compare(wanted, live)
                                                           : ignoring_case(wanted, live);
  verdict.same = verdict.same && !compared.differs;
  return verdict;
}

Verdict judge(const Field& field, const SecretComparison& compared, const Json& live, const Record& before,
              const Record& now) {
  if (field.update_policy == UpdatePolicy::AtCreation || field.update_policy == UpdatePolicy::WriteOnly) return {true};
  const bool undoes = field.update_policy == UpdatePolicy::Fallback || field.update_policy == UpdatePolicy::Undo;
  if (undoes && !before.written.contains(field.pointer)) return {true};
  Verdict verdict = compare_field(field, compared, live, before, now);
  const bool is_fixed = field.update_policy == UpdatePolicy::Fixed ||
                        (field.update_policy == UpdatePolicy::Patched && !field.remedy.empty());
  if (!verdict.same && is_fixed && field.node_impact == NodeImpact::None && verdict.refusal.empty())
    verdict.refusal = field.remedy.empty()
                          ? "the resource would have to be deleted and created again, which azkctl never does by itself"
                          : field.remedy;
  return verdict;
}

std::string in_words(const Json& value) {
  return is_blank(value) && !value.is_boolean() ? "nothing" : core::unquoted(value);
}

void note_node_impact(Diff& result, const Field& field) {
  if (field.node_impact == NodeImpact::None || field.node_impact < result.node_impact) return;
  if (std::exchange(result.node_impact, field.node_impact) != field.node_impact) result.causes.clear();
  if (!std::ranges::contains(result.causes, field.origin)) result.causes.push_back(field.origin);
}

void diff_tags(const Resource& resource, const Json& live, const Record& last, const Json& update,
               std::vector<FieldChange>& changes) {
  if (resource.mark != Mark::TopTags && resource.mark != Mark::PropertyTags) return;
  const Tags before = tags_of(live, resource.mark);
  const Tags after = tags_of(update, resource.mark);
  Tags either = before;
  either.insert_range(after);

  secrets::Places secret_tags = secrets::detected_in(before, tags_pointer(resource.mark));
  secret_tags.insert_range(resource.secrets);

  // Our record follows from the other changes, so it is shown only when it is the one thing to write.
  std::vector<FieldChange> record;
  for (const auto& [key, ignored] : either) {
    const auto value_in = [&](const Tags& tags) { return tags.contains(key) ? Json(tags.at(key)) : Json(); };
    const std::string pointer = core::child_pointer(tags_pointer(resource.mark), key);
    const std::string path = dotted(tags_pointer(resource.mark)) + "." + key;
    if (value_in(before) == value_in(after) || std::ranges::contains(changes, pointer, &FieldChange::pointer)) continue;
    // An old value may have been a variable's.
    if ((resource.sent_whole || !after.contains(key) || last.patched.contains(pointer)) &&
        !secrets::is_plain_text(core::text_at(value_in(before), "")))
      secret_tags.insert(pointer);
    (key.starts_with(marks::record_tag) ? record : changes)
        .push_back({.path = path,
                    .from = secrets::without_secrets(value_in(before), pointer, secret_tags),
                    .to = secrets::without_secrets(value_in(after), pointer, resource.secrets),
                    .pointer = pointer,
                    .tag = key});
  }
  // An old record may have the hash of a secret.
  for (FieldChange& change : record)
    change = {.path = change.path, .from = Json("as last written"), .to = Json("as of this file"), .tag = change.tag};
  if (changes.empty()) changes = std::move(record);
}

Record record_before(const Resource& resource, const Json& live) {
  Record record = read_record(live, resource.mark, resource.id);
  for (const Field& field : resource.fields) {
    if (!resource.noted.receipt.empty() && resource.noted.receipt.contains(receipt_for(field)))
      record.written.insert(field.pointer);
  }
  return record;
}

void remark_on_dropped_paths(const Resource& resource, const Record& before, Diff& result) {
  std::map<std::string, std::string> dropped = before.patched;
  for (const Field& field : resource.fields) {
    if (field.update_policy != UpdatePolicy::AtCreation || !field.value->is_null()) dropped.erase(field.pointer);
  }
  for (const auto& [pointer, hash] : dropped) {
    if (pointer.starts_with(tags_pointer(resource.mark) + "/")) continue;  // A tag goes with its line.
    result.remarks.push_back(
        fmt::format("arm: no longer sets {}; Azure keeps the current value until you write another", dotted(pointer)));
  }
}

// The declared body, with what a PUT without it would delete: other people's tags, and child resources.
Json whole_body(const Resource& resource, const Json& live) {
  Json body = Json::object();
  if (core::at(live, "/tags").is_object()) body["tags"] = live["tags"];
  for (const Field& field : resource.fields) write_field(body, field, {});
  for (const auto& [key, value] : core::at(live, "/properties").items()) {
    if (core::at(body, "/properties").contains(key)) continue;
    const ResourceId first(core::text_at(value, "/0/id"));
    if (first.parent() == resource.id && core::equals_ignoring_case(first.type(), resource.id.type() + "/" + key))
      body["properties"][key] = value;
  }
  return body;
}

// Without the keys that only Azure has, which may change by themselves, and without the order of lists.
Json projected(const Json& live, const Json& wanted) {
  Json result(live.type());
  if (live.is_object() && wanted.is_object()) {
    for (const auto& [key, value] : wanted.items()) result[key] = projected(live.value(key, Json()), value);
    return result;
  }
  if (!live.is_array() || !wanted.is_array()) return live;
  Json any_item;
  for (const Json& item : wanted) any_item.merge_patch(item);
  for (const Json& item : live) result.push_back(projected(item, any_item));
  std::ranges::sort(result.get_ref<Json::array_t&>());
  return result;
}

bool holds_a_secret(const Resource& resource, const Field& field) {
  return secrets::without_secrets(*field.value, field.pointer, resource.secrets) != *field.value;
}

// Whether the body and Azure's reply are both as at the last write. Sending it again would then change nothing.
bool is_as_last_answered(const Resource& resource, const Json& live) {
  const Claim& noted = resource.noted;
  return !noted.answer.empty() && noted.receipt == receipt_for(resource) && noted.answer == answer_in(resource, live);
}

// What must be written though no field differs.
void add_unseen_changes(const Resource& resource, const Json& live, Diff& result) {
  if (const std::string& receipt = resource.noted.receipt; result.fields.empty() && receipt != receipt_for(resource)) {
    result.fields.push_back({"body", Json("as last sent"), Json("as in the file")});
    result.remarks.emplace_back(!resource.sent_whole || !is_bare_hash(receipt)
                                    ? "the file has changed in a way that Azure does not show"
                                    : "azkctl's record of it has a hash that may be of a secret, and is rewritten");
  }
  if (live.contains(recovered_key)) {
    result.fields.push_back({"tags", Json("without azkctl's"), Json("with them")});
    result.remarks.emplace_back("another write has removed its ownership tags, which azkctl puts back");
  }
}

}  // namespace

bool FieldChange::is_mark() const {
  constexpr std::array places{"/tags/azkctl-", "/labels/azkctl~1", "/annotations/azkctl~1"};
  return tag.starts_with(marks::tag_prefix) ||
         std::ranges::any_of(places, [&](const char* place) { return pointer.contains(place); });
}

std::string answer_in(const Resource& resource, const Json& live) {
  if (!resource.sent_whole) return {};
  Json answer;
  for (const Field& field : resource.fields) {
    const Json value = live_value(field, live).ours;
    if (field.update_policy != UpdatePolicy::Patched ||
        judge(field, compare_secrets(field, value, resource.secrets), value, {}, {}).same)
      continue;
    answer[field.pointer] = holds_a_secret(resource, field) ? Json() : projected(value, *field.value);
  }
  return answer.is_null() ? "" : safe_hash(answer);
}

Diff diff(const Resource& resource, const Json& live) {
  const Record before = record_before(resource, live);
  const Record now = record_of(resource);
  const bool has_answered = is_as_last_answered(resource, live);
  Diff result;
  Json update = live;
  std::map<int, Json> by_turn;
  for (const Field& field : resource.fields) {
    const Shares value = live_value(field, live);
    const SecretComparison compared = compare_secrets(field, value.ours, resource.secrets);
    const Verdict verdict = judge(field, compared, value.ours, before, now);
    if (verdict.same && compared.is_hidden) {
      result.resent.push_back(dotted(field.pointer));
      write_field(update, field, value.azures);
    }
    if (verdict.same) continue;
    if (has_answered && field.update_policy == UpdatePolicy::Patched) {
      (holds_a_secret(resource, field) ? result.resent : result.respelled).push_back(dotted(field.pointer));
      continue;
    }
    FieldChange change = change_of(resource, field, value.ours);
    // What a patch wrote may have been a variable's.
    if (before.patched.contains(field.pointer))
      change.from = secrets::without_free_text(value.ours, field.pointer, resource.secrets, *field.value);
    if (!verdict.refusal.empty()) {
      result.refusals.push_back(fmt::format("{} cannot change from {} to {}: {}",
                                            field.origin.empty() ? change.path : field.origin, in_words(*change.from),
                                            in_words(*change.to), verdict.refusal));
    }
    result.fields.push_back(change);
    result.needs.append_range(field.needs);
    note_node_impact(result, field);
    write_field(update, field, value.azures);
    if (field.turn != 0) write_field(by_turn.try_emplace(field.turn, live).first->second, field, value.azures);
  }
  remark_on_dropped_paths(resource, before, result);

  result.partial = !by_turn.empty() && by_turn.begin()->second != update;
  for (const Field& field : resource.fields) {
    if (field.update_policy == UpdatePolicy::WriteOnly) write_field(update, field, {});
  }
  if (resource.sent_whole) update = whole_body(resource, live);
  add_unseen_changes(resource, live, result);
  if (!has_copied_tags(resource, live)) mark_as_owned(update, resource);
  diff_tags(resource, live, before, update, result.fields);
  result.update = result.partial ? std::move(by_turn.begin()->second) : std::move(update);
  return result;
}

FieldChange change_of(const Resource& resource, const Field& field, const Json& live) {
  const bool is_opaque = field.update_policy == UpdatePolicy::Patched;
  return {dotted(field.pointer),
          is_opaque ? secrets::without_free_text(live, field.pointer, resource.secrets, *field.value)
                    : secrets::without_secrets(live, field.pointer, resource.secrets),
          secrets::without_secrets(*field.value, field.pointer, resource.secrets), field.pointer, field.origin};
}

std::vector<FieldChange> initial_fields(const Resource& resource) {
  std::vector<FieldChange> changes;
  for (const Field& field : resource.fields) {
    if (is_blank(*field.value) || field.routine || !field.is_sent_at_creation()) continue;
    if (std::ranges::contains(resource.not_resent, field.pointer)) continue;
    changes.push_back({.path = dotted(field.pointer),
                       .to = field.shown.empty() ? *change_of(resource, field, nullptr).to : Json(field.shown),
                       .pointer = field.pointer,
                       .origin = field.origin});
  }
  for (const auto& [key, value] : resource.tags) {
    const std::string pointer = core::child_pointer(tags_pointer(resource.mark), key);
    changes.push_back(
        {.path = dotted(pointer), .to = secrets::without_secrets(value, pointer, resource.secrets), .tag = key});
  }
  return changes;
}

std::string dotted(std::string_view pointer) {
  std::string path;
  for (std::size_t i = 1; i < pointer.size(); ++i) {
    const bool escape = pointer[i] == '~' && i + 1 < pointer.size();
    path += escape ? (pointer[++i] == '1' ? '/' : '~') : pointer[i] == '/' ? '.' : pointer[i];
  }
  return path;
}

}  // namespace azkctl::engine
