#include "config/codec.h"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "base/yaml/convert.h"
#include "config/decode.h"
#include "config/hints.h"

namespace azkctl::config {
namespace {

std::string_view last_key(std::string_view path) {
  return path.empty() ? "the document" : path.substr(path.rfind('.') + 1);
}

bool has_typographic_quote(std::string_view text) {
  return std::ranges::any_of(words("‘", "’", "“", "”", "„", "«"),
                             [&](std::string_view quote) { return text.starts_with(quote); });
}

// Pasted text may hold characters that are invisible, or that only look like letters.
std::string note_on_characters(std::string_view text) {
  const auto code = core::first_non_ascii(text);
  return code ? fmt::format("the text contains the character U+{:04X}, which is not ASCII",
                            static_cast<std::uint32_t>(*code))
              : "";
}

std::vector<std::string> keys_of(const Shape& shape) {
  std::vector<std::string> keys;
  keys.reserve(shape.fields.size());
  for (const Key& field : shape.fields) keys.push_back(field.key);
  return keys;
}

// Returns the field that was probably meant.
std::optional<std::string> reject_unknown_key(const Cursor& parent, const Shape& shape, const yaml::Entry& entry) {
  const std::vector<std::string> keys = keys_of(shape);
  const auto meant = core::nearest(entry.key, keys);
  const std::string hint =
      parent.reading.is_full() ? "" : hint_for_key(entry.key, parent.path, parent.reading.plane == Plane::Aks);

  std::string help = fmt::format("the keys here are {}", fmt::join(keys, ", "));
  if (entry.key.contains("\u00a0")) {
    help = "the key contains a no-break space; retype the line's spaces";
  } else if (entry.key == "$patch") {
    help = "$patch works only in an overlay, so name the base file first: -f BASE -f OVERLAY";
  } else if (entry.key.contains(':')) {
    help = "put a space after the colon";
  } else if (!hint.empty()) {
    help = hint;
  } else if (meant) {
    help = fmt::format("did you mean '{}'?", *meant);
  }
  Source& source = parent.reading.source;
  parent.reading.diagnostics.push_back({.rule = "unknown-key",
                                        .file = source.file_of(entry.position),
                                        .position = entry.position,
                                        .path = key_path(parent.path, entry.key),
                                        .message = fmt::format("unknown key '{}'", entry.key),
                                        .note = note_on_characters(entry.key),
                                        .help = help});
  if (meant) source.broken.insert(key_path(parent.path, *meant));
  return meant;
}

}  // namespace

std::string key_path(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

const Shape* shape_within(const Shape* outer, std::string_view key) {
  static const Shape anything{.kind = Shape::Kind::Free};
  if (is_free_form(outer)) return &anything;
  const auto field = std::ranges::find(outer->fields, key, &Key::key);
  return (field != outer->fields.end() ? field->shape : outer->element).get();
}

Cursor Cursor::enter(const yaml::Entry& entry) const {
  Cursor inner{entry.value, key_path(path, entry.key), reading};
  reading.source.positions[inner.path] = entry.value.kind == yaml::Kind::Scalar ? entry.value.position : entry.position;
  return inner;
}

Cursor Cursor::enter(std::size_t index) const {
  Cursor inner{node.items[index], item_path(path, index), reading};
  reading.source.positions[inner.path] = inner.node.position;
  return inner;
}

void Cursor::reject(std::string rule, std::string message, std::string help) const {
  if (reading.is_full()) return;
  reading.diagnostics.push_back(reading.source.diagnose(std::move(rule), path, std::move(message), std::move(help)));
  reading.diagnostics.back().note = note_on_characters(node.text);
  reading.source.broken.insert(path);
}

bool Cursor::is_as_meant() const {
  if (!node.quoted && node.text == fill_in) {
    reject("fill-in", "the import could not know this value", "replace FILL_IN with the real value");
    return false;
  }
  if (node.quoted || !has_typographic_quote(node.text)) return true;
  reject("typographic-quote", "YAML reads typographic quotes as part of the text", "retype them as straight quotes");
  return false;
}

bool Cursor::fits(const Shape& shape) const {
  using enum Shape::Kind;
  const bool is_mapping = shape.kind == Map || shape.kind == Object || shape.kind == Free;
  const yaml::Kind wanted = is_mapping           ? yaml::Kind::Mapping
                            : shape.kind == List ? yaml::Kind::Sequence
                                                 : yaml::Kind::Scalar;
  const std::string_view key = last_key(path);
  const auto is_long = [](const std::string& text) { return text.size() > longest_value; };
  if (!is_as_meant()) return false;
  if ((is_long(node.text) && !shape.is_long) || std::ranges::any_of(node.entries, is_long, &yaml::Entry::key)) {
    reject("file-limit", fmt::format("{} holds text longer than the limit of {} bytes", key, longest_value));
  } else if (node.kind == wanted && shape.kind != Free && node.items.size() + node.entries.size() > most_items) {
    reject("file-limit", fmt::format("{} has more entries than the limit of {}", key, most_items));
  } else if (node.kind == wanted) {
    return true;
  } else if (node.kind == yaml::Kind::Null) {
    reject("wrong-type", fmt::format("{} has no value", key),
           is_mapping ? "indent its keys under it, or write {} for the defaults"
                      : "write a value, or \"\" for empty text");
  } else {
    const std::string found = node.kind == yaml::Kind::Scalar    ? fmt::format("'{}'", node.text)
                              : node.kind == yaml::Kind::Mapping ? "a mapping"
                                                                 : "a list";
    reject("wrong-type", fmt::format("{} must be {}, not {}", key, shape.noun, found),
           shape.kind == List ? "start each item with '- ', or write [a, b]"
           : is_mapping       ? "write 'key: value' lines, with a space after each colon"
                              : "");
  }
  return false;
}

std::shared_ptr<const Shape> share(Shape shape) { return std::make_shared<const Shape>(std::move(shape)); }

yaml::Node node_of(bool value) { return {.kind = yaml::Kind::Scalar, .text = fmt::to_string(value)}; }
yaml::Node node_of(int value) { return {.kind = yaml::Kind::Scalar, .text = fmt::to_string(value)}; }
yaml::Node node_of(double value) {
  return yaml::from_json(std::trunc(value) == value && std::abs(value) < 1e9 ? Json(static_cast<int>(value))
                                                                             : Json(value));
}

Result<std::size_t> parse_choice(std::string_view text, std::span<const std::string_view> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (core::equals_ignoring_case(text, words[i])) return i;
  }
  const auto meant = core::nearest(text, std::vector<std::string>(words.begin(), words.end()));
  return fail(fmt::format("'{}' is not one of {}", text, fmt::join(words, ", ")),
              meant ? fmt::format("did you mean '{}'?", *meant) : "");
}

bool read_fields(const Cursor& cursor, const Shape& shape,
                 const std::function<void(std::size_t, const Cursor&)>& read) {
  if (cursor.reading.is_full() || !cursor.fits(shape)) return false;
  std::set<std::string> accounted;
  for (const yaml::Entry& entry : cursor.node.entries) {
    const auto field = std::ranges::find(shape.fields, entry.key, &Key::key);
    if (field == shape.fields.end()) {
      accounted.insert(reject_unknown_key(cursor, shape, entry).value_or(""));
    } else if (!field->about.planes.has(cursor.reading.plane)) {
      cursor.enter(entry).reject(
          "wrong-control-plane",
          fmt::format("{} does not apply with the {} control plane", entry.key, cursor.reading.plane), "remove it");
    } else if (entry.value.kind != yaml::Kind::Null || !field->about.required) {
      read(field - shape.fields.begin(), cursor.enter(entry));
      accounted.insert(entry.key);
    }
  }
  for (const Key& field : shape.fields) {
    if (!field.about.required || accounted.contains(field.key)) continue;
    Cursor{cursor.node, key_path(cursor.path, field.key), cursor.reading}.reject(
        "missing-key", fmt::format("{} needs '{}'", last_key(cursor.path), field.key),
        std::string(field.about.meaning));
  }
  return true;
}

}  // namespace azkctl::config
