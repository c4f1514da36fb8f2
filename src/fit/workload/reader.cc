#include "fit/workload/reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/quantity.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"

namespace azkctl::workload {
namespace {

constexpr std::string_view shapes_table =
#include "fit/workload/shapes.yaml.inc"
    ;

using Shapes = std::map<std::string, std::vector<std::string>, std::less<>>;

const Shapes& shapes() {
  static const Shapes table = [] {
    Shapes rows;
    const std::vector<yaml::Node> documents = yaml::parse(shapes_table, "").value();
    for (const yaml::Entry& row : documents.front().entries) {
      for (const std::string_view key : core::split(row.value.text, ' ')) rows[row.key].emplace_back(key);
    }
    return rows;
  }();
  return table;
}

std::string help_for_key(const std::string& key, const std::vector<std::string>& known) {
  if (const auto meant = core::nearest(key, known)) return fmt::format("did you mean '{}'?", *meant);
  if (std::ranges::contains(shapes().at("pod"), key))
    return "this key belongs beside `containers`: check its indentation";
  if (key == "requests" || key == "limits") return "this key belongs under a container's `resources`";
  if (std::ranges::contains(shapes().at("container"), key))
    return "this key belongs in a container: check its indentation";
  return "check its indentation; the keys here are " + core::join(known, ", ");
}

// Far above any machine, and low enough that sums of them cannot overflow.
constexpr std::int64_t largest_amount = std::int64_t{1} << 50U;

// Past this, a file is not a manifest at all.
constexpr std::size_t most_errors = 200;

}  // namespace

Reader::Reader(const yaml::Node& root, const std::string& file, std::vector<core::Diagnostic>& findings)
    : node_(&root), file_(&file), findings_(&findings), position_(root.position) {}

Reader Reader::child(const yaml::Node* node, std::string path, core::Position position) const {
  Reader field(*this);
  field.node_ = node;
  field.path_ = std::move(path);
  field.key_ = {};
  field.position_ = node != nullptr && node->kind == yaml::Kind::Scalar ? node->position : position;
  return field;
}

Reader Reader::child(const yaml::Entry& entry) const {
  Reader field = child(&entry.value, path_.empty() ? entry.key : path_ + "." + entry.key, entry.position);
  field.key_ = entry.key;
  return field;
}

Reader Reader::operator[](std::string_view key) const {
  const bool has_keys = has_kind(yaml::Kind::Mapping);
  if (has_keys) {
    const auto found = std::ranges::find(node_->entries, key, &yaml::Entry::key);
    if (found != node_->entries.end()) return child(*found);
  }
  Reader field =
      child(nullptr, path_.empty() ? std::string(key) : std::string(path_).append(".").append(key), position_);
  field.lacks_parent_ = !has_keys;
  return field;
}

std::vector<Reader> Reader::items() const {
  std::vector<Reader> fields;
  if (!has_kind(yaml::Kind::Sequence)) return fields;
  for (const yaml::Node& item : node_->items)
    fields.push_back(child(&item, fmt::format("{}[{}]", path_, fields.size()), item.position));
  return fields;
}

std::vector<Reader> Reader::entries() const {
  std::vector<Reader> fields;
  if (!has_kind(yaml::Kind::Mapping)) return fields;
  for (const yaml::Entry& entry : node_->entries) fields.push_back(child(entry));
  return fields;
}

Reader Reader::required() const {
  const bool is_empty = !*this || (node_->kind == yaml::Kind::Scalar && node_->text.empty()) ||
                        (node_->kind == yaml::Kind::Sequence && node_->items.empty());
  if (is_empty && !lacks_parent_) {
    refuse(fmt::format("{} is {}", name(), node_ == nullptr ? "missing" : "empty"),
           node_ == nullptr ? "" : "if its content is on the next lines, indent them");
  }
  return *this;
}

Reader Reader::shaped(std::string_view shape) const {
  if (!has_kind(yaml::Kind::Mapping)) return *this;
  const std::vector<std::string>& known = shapes().find(shape)->second;
  for (const yaml::Entry& entry : node_->entries) {
    if (std::ranges::contains(known, entry.key)) continue;
    Reader unknown = child(entry);
    unknown.position_ = entry.position;
    unknown.refuse(fmt::format("{} has no key '{}'", name(), entry.key), help_for_key(entry.key, known));
  }
  return *this;
}

std::string Reader::text(std::string_view fallback) const {
  if (!has_kind(yaml::Kind::Scalar)) return std::string(fallback);
  if (!yaml::is_text(*node_)) {
    refuse(fmt::format("{} must be text, and YAML reads {} as a number or a boolean", name(), node_->text),
           fmt::format("write \"{}\"", node_->text));
  }
  return node_->text;
}

std::string Reader::word(std::initializer_list<std::string_view> words, std::string_view fallback) const {
  std::string value = text(fallback);
  if (value.empty() || value == fallback) return std::string(fallback);
  if (std::ranges::contains(words, value)) return value;
  const std::vector<std::string> known(words.begin(), words.end());
  const auto meant = core::nearest(value, known);
  refuse(fmt::format("{} cannot be '{}'", name(), value),
         meant ? fmt::format("did you mean '{}'?", *meant) : "use one of " + core::join(known, ", "));
  return std::string(fallback);
}

int Reader::integer(int fallback, int least, int most) const {
  if (!has_kind(yaml::Kind::Scalar)) return fallback;
  const auto value = yaml::integer_of(*node_);
  if (!value) {
    refuse(fmt::format("{} must be a whole number, not '{}'", name(), node_->text),
           core::parse_integer(node_->text) ? "remove the quotes" : "");
  } else if (*value < least || *value > most) {
    refuse(
        fmt::format("{} must be at {} {}", name(), *value < least ? "least" : "most", *value < least ? least : most));
  } else {
    return static_cast<int>(*value);
  }
  return fallback;
}

bool Reader::flag() const {
  if (!has_kind(yaml::Kind::Scalar)) return false;
  const auto value = node_->quoted ? std::nullopt : yaml::parse_boolean(node_->text);
  if (!value) refuse(fmt::format("{} must be true or false, without quotes", name()));
  return value.value_or(false);
}

std::vector<std::string> Reader::texts() const {
  std::vector<std::string> values;
  for (const Reader& item : items()) values.push_back(item.text());
  return values;
}

Labels Reader::labels() const {
  Labels values;
  for (const Reader& entry : entries()) values.emplace(entry.key(), entry.text());
  return values;
}

Amounts Reader::amounts() const {
  Amounts values;
  for (const Reader& entry : entries()) {
    if (entry && !entry.has_kind(yaml::Kind::Scalar)) continue;
    const Result<core::Quantity> quantity = core::parse_quantity(entry ? core::trim(entry.written()) : "0");
    if (!quantity) {
      entry.refuse(quantity.error().message, quantity.error().help);
      continue;
    }
    values.emplace(entry.key(),
                   std::min(entry.key() == "cpu" ? quantity->thousandths : quantity->whole(), largest_amount));
  }
  return values;
}

void Reader::refuse(std::string message, std::string help) const {
  if (findings_->size() >= most_errors && core::has_errors(*findings_)) return;
  report(core::Severity::Error, "manifest", std::move(message), std::move(help));
}

void Reader::warn(std::string rule, std::string message, std::string help) const {
  report(core::Severity::Warning, std::move(rule), std::move(message), std::move(help));
}

void Reader::not_modelled(std::string_view feature, std::string_view assumption) const {
  warn("not-modelled", fmt::format("{} is not modelled: {}", feature, assumption));
}

std::string Reader::name() const { return path_.empty() ? "the document" : path_; }

bool Reader::has_kind(yaml::Kind kind) const {
  if (!*this) return false;
  if (node_->kind == kind) return true;
  const bool lacks_dash = kind == yaml::Kind::Sequence && is_mapping();
  refuse(fmt::format("{} must be {}", name(),
                     kind == yaml::Kind::Mapping    ? "a mapping"
                     : kind == yaml::Kind::Sequence ? "a list"
                                                    : "a single value"),
         lacks_dash ? "start each item with '- '" : "");
  return false;
}

void Reader::report(core::Severity severity, std::string rule, std::string message, std::string help) const {
  // A broken mapping is asked for several keys, and must be reported only once.
  constexpr std::size_t most_compared = 20;
  for (std::size_t i = findings_->size() - std::min(findings_->size(), most_compared); i < findings_->size(); ++i) {
    const core::Diagnostic& earlier = (*findings_)[i];
    if (earlier.position == position_ && earlier.message == message && earlier.file == *file_) return;
  }
  findings_->push_back({.severity = severity,
                        .rule = std::move(rule),
                        .file = *file_,
                        .position = position_,
                        .path = path_,
                        .message = std::move(message),
                        .help = std::move(help)});
}

}  // namespace azkctl::workload
