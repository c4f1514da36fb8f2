#include "engine/ownership.h"

#include <array>
#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "base/secrets/shown.h"

namespace azkctl::engine {
namespace {

constexpr std::string_view format_version = "v1";
constexpr std::string_view description_pointer = "/properties/description";

// Azure allows 256 characters in a tag's value, so a longer record goes on in azkctl-record-2 and so forth.
constexpr std::size_t longest_tag_value = 256;

// Where Azure's recorded replies tell one resource from a later one of its name. A birthmark starts with its place in
// this list, so the list only ever grows at its end.
constexpr auto birth_pointers = std::to_array<std::string_view>(
    {"/properties/resourceGuid", "/properties/uniqueId", "/systemData/createdAt", "/properties/createdAt",
     "/properties/createdDate", "/properties/createdOn", "/properties/createdTime", "/properties/creationDate",
     "/properties/creationTime", "/properties/timeCreated"});

std::string short_hash(std::string_view text) { return pki::short_hash(text, 4); }
std::string checksum_of(const ResourceId& id) { return short_hash(core::lower(id.text())); }

std::string birthmark_at(std::size_t place, const Json& live) {
  const std::string value = place < birth_pointers.size() ? core::text_at(live, birth_pointers.at(place)) : "";
  // Some providers send year 1 for a time that they do not keep.
  return value.empty() || value.starts_with("0001-") ? "" : fmt::format("{}.{}", place, short_hash(value));
}

bool is_a_namesake(const std::string& noted, const Json& live) {
  const std::optional<std::int64_t> place = core::parse_integer(noted.substr(0, noted.find('.')));
  const std::string shown = place ? birthmark_at(*place, live) : "";
  return !shown.empty() && shown != noted;
}

// The letter tells it from a bare hash, which may have been taken over secrets.
constexpr char safe_hash_sign = 'h';
std::string safe_hash(const Json& without_secrets) {
  return safe_hash_sign + short_hash("2" + core::dump(without_secrets));
}
bool is_bare_hash(const std::string& hash) { return !hash.empty() && hash.front() != safe_hash_sign; }

std::string record_tag_name(std::size_t index) {
  return index == 0 ? std::string(marks::record_tag) : fmt::format("{}-{}", marks::record_tag, index + 1);
}

// Leaves only ASCII without spaces, so that the record can be cut anywhere. It has no ',' or '=' either, because the
// cloud controller, which copies a cluster's tags, may be given them as key=value,key=value.
std::string escape_entry(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    const bool plain = c > ' ' && c < 0x7F && !std::string_view(",=;@%").contains(static_cast<char>(c));
    escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02x}", c);
  }
  return escaped;
}

std::string unescape_entry(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '%' && i + 2 < text.size()) {
      std::from_chars(text.begin() + i + 1, text.begin() + i + 3, byte, 16);
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

// A claim is stored short: within its holder, within the holder's group, or else in full.
std::string claim_entry(const ResourceId& claimed, const Claim& claim, const ResourceId& holder) {
  const std::string_view text = claimed.text();
  if (claim == Claim())
    return "c:" + escape_entry(text.substr(claimed.lies_within(holder) ? holder.text().size() + 1 : 0));
  const ResourceId providers(holder.group().text() + "/providers");
  return fmt::format("r:{}@{}@{}@{}@{}{}",
                     escape_entry(text.substr(claimed.lies_within(providers) ? providers.text().size() + 1 : 0)),
                     escape_entry(claim.api_version), claim.rank, claim.tagged ? "t" : "", claim.receipt,
                     claim.birthmark.empty() ? "" : "@" + claim.birthmark);
}

Claim claim_in(const std::vector<std::string_view>& parts) {
  return {.api_version = unescape_entry(parts[1]),
          .rank = static_cast<int>(core::parse_integer(parts[2]).value_or(0)),
          .tagged = parts[3] == "t",
          .receipt = std::string(parts[4]),
          .birthmark = std::string(parts.size() > 5 ? parts[5] : "")};
}

std::string record_text(const Record& record, const ResourceId& id) {
  std::vector<std::string> entries;
  entries.reserve(record.tag_keys.size());
  for (const std::string& key : record.tag_keys) entries.push_back("t:" + escape_entry(core::lower(key)));
  for (const std::string& pointer : record.written) entries.push_back("w:" + escape_entry(pointer));
  for (const auto& [pointer, hash] : record.patched)
    entries.push_back(fmt::format("a:{}@{}", escape_entry(pointer), hash));
  for (const auto& [claimed, claim] : record.claims) entries.push_back(claim_entry(claimed, claim, id));
  return core::join(entries, ";");
}

}  // namespace

Record record_of(const Resource& resource) {
  Record record{.claims = resource.claims};
  for (const auto& [key, value] : resource.tags) record.tag_keys.insert(key);
  for (const Field& field : resource.fields) {
    if (field.update_policy == UpdatePolicy::Undoable) record.written.insert(field.pointer);
    if (field.update_policy == UpdatePolicy::Patched && !resource.sent_whole) {
      record.patched[field.pointer] =
          safe_hash(secrets::without_secrets(*field.value, field.pointer, resource.secrets));
    }
  }
  return record;
}

Record read_record(const Json& body, Mark mark, const ResourceId& id) {
  const Tags tags = tags_of(body, mark);
  std::string text;
  for (std::size_t i = 0; tags.contains(record_tag_name(i)); ++i) text += tags.at(record_tag_name(i));

  Record record;
  for (const std::string_view entry : core::split(text, ';')) {
    if (entry.size() < 3) continue;
    const auto parts = core::split(entry.substr(2), '@');
    const std::string name = unescape_entry(parts[0]);
    if (entry.starts_with("t:")) record.tag_keys.insert(name);
    if (entry.starts_with("w:")) record.written.insert(name);
    if (entry.starts_with("a:")) record.patched[name] = parts.back();
    if (entry.starts_with("c:")) record.claims[ResourceId(name.starts_with('/') ? name : id.text() + "/" + name)] = {};
    if (entry.starts_with("r:") && parts.size() >= 5)
      record.claims[ResourceId(name.starts_with('/') ? name : id.group().text() + "/providers/" + name)] =
          claim_in(parts);
  }
  return record;
}

void write_record(Json& body, Mark mark, const ResourceId& id, const Record& record) {
  Tags tags = tags_of(body, mark);
  std::erase_if(tags, [](const auto& tag) { return core::lower(tag.first).starts_with(marks::record_tag); });
  const std::string text = record_text(record, id);
  for (std::size_t i = 0; i * longest_tag_value < text.size(); ++i) {
    tags[record_tag_name(i)] = text.substr(i * longest_tag_value, longest_tag_value);
  }
  core::put(body, tags_pointer(mark), tags);
}

std::string tags_pointer(Mark mark) { return mark == Mark::PropertyTags ? "/properties/tags" : "/tags"; }

Tags tags_of(const Json& body, Mark mark) {
  Tags tags;
  const Json& written = core::at(body, tags_pointer(mark));
  for (const auto& [key, value] : written.items()) {
    if (written.is_object() && value.is_string()) tags[key] = value.get<std::string>();
  }
  return tags;
}

Owner owner_of(const Json& body, Mark mark, const ResourceId& id) {
  std::string text = tags_of(body, mark)[std::string(marks::owner_tag)];
  if (const std::string description = core::text_at(body, description_pointer);
      mark == Mark::Description && description.starts_with(marks::description_prefix)) {
    text = description.substr(marks::description_prefix.size());
  }
  const auto parts = core::split(text, ':');
  if (parts.size() < 2) return {};
  if (parts[0] != format_version) return {.identity = std::string(parts[1]), .later_format = true};
  return parts.back() == checksum_of(id) ? Owner{.identity = std::string(parts[1])} : Owner{};
}

Owner owner_of(const Resource& resource, const Json& live, const State& state) {
  // Beyond our own group, a tag may be that of a namesake in another subscription, and so needs our claim too.
  const bool is_away = !resource.holder.empty() && !resource.id.lies_within(resource.holder.group());
  if (resource.mark != Mark::Claim && !is_away) return owner_of(live, resource.mark, resource.id);
  const auto holder = state.find(resource.holder);
  if (holder == state.end() ||
      !read_record(*holder->second, Mark::TopTags, resource.holder).claims.contains(resource.id))
    return {};
  if (resource.mark != Mark::Claim) return owner_of(live, resource.mark, resource.id);
  if (is_a_namesake(noted_birthmark(resource, state), live)) return {};
  return owner_of(*holder->second, Mark::TopTags, resource.holder);
}

void mark_as_owned(Json& body, const Resource& resource) {
  if (resource.mark == Mark::Claim) return;
  const std::string owner = fmt::format("{}:{}:{}", format_version, resource.owner, checksum_of(resource.id));
  if (resource.mark == Mark::Description) {
    core::put(body, description_pointer, std::string(marks::description_prefix) + owner);
    return;
  }
  const Record before = read_record(body, resource.mark, resource.id);
  Tags tags = tags_of(body, resource.mark);
  for (const std::string& key : before.tag_keys) tags.erase(key);
  for (const auto& [key, value] : resource.tags) tags[key] = value;
  tags[std::string(marks::owner_tag)] = owner;
  core::put(body, tags_pointer(resource.mark), tags);

  Record record = record_of(resource);
  for (const auto& [claimed, claim] : before.claims) {
    Claim& kept = record.claims.try_emplace(claimed, claim).first->second;
    kept.receipt = claim.receipt;
    kept.birthmark = claim.birthmark;
  }
  drop_bare_hashes(record);
  write_record(body, resource.mark, resource.id, record);
}

bool drop_bare_hashes(Record& record) {
  const Record before = record;
  for (auto& [pointer, hash] : record.patched) {
    if (is_bare_hash(hash)) hash.clear();
  }
  for (auto& [id, claim] : record.claims) {
    if (!claim.api_version.empty() && is_bare_hash(claim.receipt)) claim.receipt.clear();
  }
  return record != before;
}

Claims claims_of(const Json& holder_body, const ResourceId& holder) {
  return read_record(holder_body, Mark::TopTags, holder).claims;
}

void release_claim(Json& holder_body, const ResourceId& holder, const ResourceId& claimed) {
  Record record = read_record(holder_body, Mark::TopTags, holder);
  if (record.claims.erase(claimed) > 0) write_record(holder_body, Mark::TopTags, holder, record);
}

std::string receipt_for(const Field& field) { return short_hash(field.pointer) + "."; }

std::string receipt_for(const Resource& resource) {
  if (!resource.sent_whole) {
    std::string written;
    for (const Field& field : resource.fields) {
      if (resource.mark == Mark::Claim && field.update_policy == UpdatePolicy::Undoable) written += receipt_for(field);
    }
    return written;
  }
  Json fields = Json::object();
  for (const Field& field : resource.fields)
    fields[field.pointer] = secrets::without_secrets(*field.value, field.pointer, resource.secrets);
  return safe_hash(fields);
}

std::string birthmark_of(const Resource& resource, const Json& live) {
  if (resource.mark != Mark::Claim || resource.api_version.empty()) return {};
  for (std::size_t place = 0; place < birth_pointers.size(); ++place) {
    if (std::string birthmark = birthmark_at(place, live); !birthmark.empty()) return birthmark;
  }
  return {};
}

std::string noted_birthmark(const Resource& resource, const State& state) {
  if (resource.api_version.empty()) return {};
  return claims_of(body_in(state, resource.holder), resource.holder)[resource.id].birthmark;
}

void note_write(Json& holder_body, const Resource& claimed, const Json& live) {
  Record record = read_record(holder_body, Mark::TopTags, claimed.holder);
  const auto claim = record.claims.find(claimed.id);
  if (claim == record.claims.end()) return;
  claim->second.receipt = receipt_for(claimed);
  claim->second.birthmark = birthmark_of(claimed, live);
  write_record(holder_body, Mark::TopTags, claimed.holder, record);
}

}  // namespace azkctl::engine
