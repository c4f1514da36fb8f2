#include "engine/record.h"

#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "base/secrets/shown.h"

namespace azkctl::engine {
namespace {

// Azure allows 256 characters in a tag's value, so a longer record goes on in azkctl-record-2 and so forth.
constexpr std::size_t longest_tag_value = 256;

// Starts every `safe_hash`, which tells that from a bare hash.
constexpr char safe_hash_sign = 'h';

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
  std::string optional =
      fmt::format("@{}@{}@{}", claim.creation_stamp, claim.answer, escape_entry(claim.resting_state));
  optional.erase(optional.find_last_not_of('@') + 1);
  return fmt::format("r:{}@{}@{}@{}@{}{}",
                     escape_entry(text.substr(claimed.lies_within(providers) ? providers.text().size() + 1 : 0)),
                     escape_entry(claim.api_version), claim.rank, claim.tagged ? "t" : "", claim.receipt, optional);
}

Claim claim_in(const std::vector<std::string_view>& parts) {
  const auto part = [&](std::size_t index) { return index < parts.size() ? unescape_entry(parts[index]) : ""; };
  return {.api_version = part(1),
          .rank = static_cast<int>(core::parse_integer(part(2)).value_or(0)),
          .tagged = part(3) == "t",
          .receipt = part(4),
          .creation_stamp = part(5),
          .answer = part(6),
          .resting_state = part(7)};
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

std::string safe_hash(const Json& without_secrets) {
  return safe_hash_sign + pki::short_hash("2" + core::dump(without_secrets), 4);
}

bool is_bare_hash(const std::string& hash) { return !hash.empty() && hash.front() != safe_hash_sign; }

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

std::optional<Claim> claim_on(const Resource& resource, const State& state) {
  const Claims claims = claims_of(body_in(state, resource.holder), resource.holder);
  const auto found = claims.find(resource.id);
  return found == claims.end() ? std::nullopt : std::optional(found->second);
}

void replace_claim(Json& holder_body, const Resource& claimed, const std::optional<Claim>& claim) {
  Record record = read_record(holder_body, Mark::TopTags, claimed.holder);
  if (record.claims.erase(claimed.id) == 0) return;
  if (claim) record.claims[claimed.id] = *claim;
  write_record(holder_body, Mark::TopTags, claimed.holder, record);
}

}  // namespace azkctl::engine
