#include "local/azure/store.h"

#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "base/core/text.h"
#include "local/azure/resource_id.h"

namespace azkctl::local::azure {
namespace {

void collect_references(const Json& value, std::vector<std::string>& ids) {
  if (!value.is_structured()) return;
  if (std::string id = core::text_at(value, "/id"); !id.empty()) ids.push_back(std::move(id));
  for (const Json& item : value) collect_references(item, ids);
}

}  // namespace

std::vector<std::string> references_of(const Json& resource) {
  std::vector<std::string> ids;
  collect_references(core::at(resource, "/properties"), ids);
  return ids;
}

core::Document Store::find(std::string_view key) const {
  const auto found = records_.find(core::lower(key));
  return found == records_.end() ? core::Document() : found->second;
}

bool Store::contains(std::string_view key) const { return records_.contains(core::lower(key)); }

std::vector<core::Document> Store::below(std::string_view key, std::string_view type) const {
  const std::string prefix = core::lower(key) + "/";
  std::vector<core::Document> found;
  if (type.empty()) {
    for (auto at = records_.lower_bound(prefix); at != records_.end() && at->first.starts_with(prefix); ++at) {
      found.push_back(at->second);
    }
    return found;
  }
  const std::string wanted = core::lower(type);
  for (auto at = types_.lower_bound({wanted, prefix});
       at != types_.end() && at->first == wanted && at->second.starts_with(prefix); ++at) {
    found.push_back(records_.at(at->second));
  }
  return found;
}

std::vector<std::string> Store::users_of(std::string_view id) const {
  const std::string key = core::lower(id);
  std::vector<std::string> users;
  std::set<std::string_view> seen;
  for (auto at = references_.lower_bound({key, ""}); at != references_.end() && at->first.starts_with(key); ++at) {
    if (!is_within(at->first, key) || is_within(at->second, key) || !seen.insert(at->second).second) continue;
    users.push_back(core::text_at(*records_.at(at->second), "/id"));
  }
  return users;
}

const std::multiset<std::uint32_t>& Store::addresses_in(std::string_view subnet) const {
  static const std::multiset<std::uint32_t> none;
  const auto found = addresses_.find(core::lower(subnet));
  return found == addresses_.end() ? none : found->second;
}

std::int64_t Store::total(std::string_view name) const {
  const auto found = totals_.find(core::lower(name));
  return found == totals_.end() ? 0 : found->second;
}

void Store::put(std::string_view key, Json record) { change(core::lower(key), std::move(record)); }

void Store::set(std::string_view key, std::string_view pointer, Json value) {
  const core::Document old = find(key);
  if (old->is_null() || core::at(*old, pointer) == value) return;
  Json record = *old;
  core::put(record, pointer, std::move(value));
  put(key, std::move(record));
}

void Store::unset(std::string_view key, std::string_view pointer) {
  Json record = *find(key);
  if (core::at(record, pointer).is_null()) return;
  core::erase(record, pointer);
  put(key, std::move(record));
}

void Store::erase(std::string_view key) {
  const std::string prefix = core::lower(key) + "/";
  for (auto at = records_.lower_bound(prefix); at != records_.end() && at->first.starts_with(prefix);) {
    change(std::string((at++)->first), {});
  }
  if (contains(key)) change(core::lower(key), {});
}

Json Store::commit() {
  Json changes = Json::object();
  for (const auto& [key, original] : std::exchange(originals_, {})) changes[key] = *find(key);
  return changes;
}

void Store::roll_back() {
  for (const auto& [key, original] : std::exchange(originals_, {})) place(key, original);
}

void Store::change(const std::string& key, const core::Document& record) {
  originals_.try_emplace(key, find(key));
  place(key, record);
}

void Store::place(const std::string& key, const core::Document& record) {
  index(key, *find(key), false);
  index(key, *record, true);
  if (record->is_null()) {
    records_.erase(key);
  } else {
    records_[key] = record;
  }
}

void Store::index(const std::string& key, const Json& record, bool present) {
  const auto note = [&](auto& pairs, std::string_view what) {
    if (present) {
      pairs.emplace(core::lower(what), key);
    } else {
      pairs.erase({core::lower(what), key});
    }
  };
  for (const std::string& id : references_of(record)) note(references_, id);
  if (const std::string type = core::text_at(record, "/type"); !type.empty()) note(types_, type);
  for (const auto& [name, count] : core::at(record, "/private/counts").items()) {
    totals_[core::lower(name)] += core::integer_at(count, "") * (present ? 1 : -1);
  }
  const std::string text = core::text_at(record, "/properties/privateIPAddress");
  if (text.empty()) return;
  const auto address = core::parse_ipv4(text);
  if (!address) return;
  auto& held = addresses_[core::lower(core::text_at(record, "/properties/subnet/id"))];
  if (present) {
    held.insert(address->bits);
  } else {
    held.erase(held.find(address->bits));
  }
}

}  // namespace azkctl::local::azure
