#include "convert/draft.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/secrets/detection.h"
#include "base/yaml/convert.h"
#include "config/choices.h"
#include "config/decode.h"
#include "config/shape.h"
#include "config/variables.h"
#include "engine/compare.h"

namespace azkctl::convert {
namespace {

constexpr char gap_sign = '\0';

core::Diagnostic finding_at(const Place& place, const char* rule, std::string message, std::string help) {
  return {.severity = std::string_view(rule) == "replaced" ? core::Severity::Note : core::Severity::Warning,
          .rule = rule,
          .file = place.file,
          .position = {place.line, place.line > 0 ? place.column : 0},
          .message = std::move(message),
          .help = std::move(help)};
}

std::string scalar_text(const Json& value) {
  if (!value.is_string() || value == config::fill_in) return core::dump(value);
  const std::string text = core::text_at(core::parse_json(core::dump(value)).value_or(Json()), "");  // As UTF-8.
  const auto emitted = [](const std::string& each) {
    return std::string(core::trim(yaml::emit(yaml::text_node(each))));
  };
  std::string plain = emitted(text);
  if (std::ranges::none_of(config::words("\n", "\u2028", "\u2029"),
                           [&](std::string_view end) { return plain.contains(end); }))
    return plain;
  // A control character makes the emitter keep to one line, in double quotes.
  return emitted("\x01" + text).erase(1, std::string_view("\\x01").size());
}

// YAML knows more line breaks than ASCII does.
std::string comment_text(std::string_view text) {
  std::string result = core::printable(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c >= 0x80; }, '?');
  return result;
}

// As ": 30 azurerm_dns_a_record, 2 random_id".
std::string most_frequent(const std::map<std::string, int>& counts) {
  constexpr std::size_t most_named = 8;
  std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  std::string text;
  for (const auto& [subject, count] : std::span(ranked).first(std::min(ranked.size(), most_named)))
    text += fmt::format("{} {} {}", text.empty() ? ":" : ",", count, subject);
  return ranked.size() > most_named ? text + " and others" : text;
}

struct Printer {
  const std::map<std::string, std::string>& comments;
  Imported& into;

  void print_gap(const Json& value, const std::string& path) {
    const auto parts = core::split(value.get_ref<const std::string&>(), gap_sign);
    const std::string source = core::printable(parts[3]);
    const std::string which = parts[4].empty() ? "" : fmt::format(", as {}", parts[4]);
    into.text += fmt::format(" {}  # from {}\n", config::fill_in, comment_text(source + which));
    into.ask({std::string(parts[1]), static_cast<int>(core::parse_integer(parts[2]).value_or(0))},
             fmt::format("{} comes from {}, which cannot be known here", path, source),
             source.starts_with("var.")                    ? std::string(variables_advice) + ", or fill it in"
             : parts[4].starts_with("/subscriptions/GUID") ? "set ARM_SUBSCRIPTION_ID and import again, or fill it in"
                                                           : "write it in place of FILL_IN");
    into.group_last("value from " + source, path.substr(path.rfind('.') + 1));
    into.findings.back().path = path;
  }

  // `lead` starts the first key's line, and spaces as wide start the others.
  void print_mapping(const Json& value, const config::Shape* shape, std::string lead, const std::string& pointer,
                     const std::string& path) {
    std::vector<std::pair<std::string, const config::Shape*>> keys;
    if (shape != nullptr && shape->kind == config::Shape::Kind::Object) {
      for (const config::Key& field : shape->fields) keys.emplace_back(field.key, field.shape.get());
    } else {
      for (auto item = value.begin(); item != value.end(); ++item) keys.emplace_back(item.key(), nullptr);
    }
    for (const auto& [key, inner] : keys) {
      const std::string below = core::child_pointer(pointer, key);
      const std::string spaces(lead.size(), ' ');
      if (comments.contains(below)) into.text += fmt::format("{}# {}\n", spaces, comment_text(comments.at(below)));
      if (!value.contains(key)) continue;
      into.text += fmt::format("{}{}:", std::exchange(lead, spaces), config::escape_placeholders(scalar_text(key)));
      print(value[key], inner, spaces.size() + 2, below, path.empty() ? key : fmt::format("{}.{}", path, key));
    }
  }

  // From just after a key's colon or an item's dash.
  void print(const Json& value, const config::Shape* shape, std::size_t indent, const std::string& pointer,
             const std::string& path) {
    if (is_gap(value)) return print_gap(value, path);
    if (!value.is_structured() || value.empty() || (value.is_array() && std::ranges::all_of(value, &Json::is_number))) {
      std::string text = config::escape_placeholders(scalar_text(value));
      for (std::size_t comma = 0; value.is_array() && (comma = text.find(',', comma + 1)) != std::string::npos;)
        text.insert(comma + 1, " ");
      into.text += fmt::format(" {}\n", text);
      return;
    }
    into.text += "\n";
    if (value.is_object()) return print_mapping(value, shape, std::string(indent, ' '), pointer, path);
    const config::Shape* element = shape != nullptr ? shape->element.get() : nullptr;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const std::string dash = std::string(indent, ' ') + "-";
      const std::string below = fmt::format("{}/{}", pointer, i);
      if (value[i].is_object() && !value[i].empty()) {
        print_mapping(value[i], element, dash + " ", below, config::item_path(path, i));
      } else {
        into.text += dash;
        print(value[i], element, indent + 2, below, config::item_path(path, i));
      }
    }
  }
};

}  // namespace

void Imported::drop(const Place& place, std::string message, std::string help) {
  findings.push_back(finding_at(place, "not-imported", std::move(message), std::move(help)));
}

void Imported::replace(const Place& place, std::string message, std::string help) {
  findings.push_back(finding_at(place, "replaced", std::move(message), std::move(help)));
}

void Imported::ask(const Place& place, std::string message, std::string help) {
  findings.push_back(finding_at(place, "needs-value", std::move(message), std::move(help)));
}

void Imported::leave_out(const Place& place, const std::string& what, std::string subject, std::string_view reason,
                         std::string help) {
  std::string kind = fmt::format("{}; {}", reason, help);
  drop(place, fmt::format("{} is left out: {}", what, reason), std::move(help));
  group_last(std::move(kind), std::move(subject));
}

void Imported::group_last(std::string kind, std::string subject) {
  groupings[findings.size() - 1] = {std::move(kind), std::move(subject)};
}

std::vector<core::Diagnostic> Imported::summary() const {
  constexpr std::size_t most_alike = 5;
  std::map<std::string, std::vector<std::size_t>> kinds;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const core::Diagnostic& each = findings[i];
    // Those at one line are of one block, which has many instances.
    const std::string line =
        each.position.line > 0 ? fmt::format("{}:{}", each.file, each.position.line) : fmt::to_string(i);
    kinds[groupings.contains(i) ? groupings.at(i).kind : fmt::format("{} {} {}", line, each.rule, each.help)].push_back(
        i);
  }
  std::vector<core::Diagnostic> told;
  for (const auto& [kind, members] : kinds) {
    const bool are_many = members.size() > most_alike;
    for (const std::size_t i : std::span(members).first(are_many ? 1 : members.size())) told.push_back(findings[i]);
    if (!are_many) continue;
    std::map<std::string, int> subjects;
    for (const std::size_t i : std::span(members).subspan(1)) {
      if (groupings.contains(i)) ++subjects[groupings.at(i).subject];
    }
    told.back().note =
        fmt::format("the same applies to {} more{}; -o json lists each", members.size() - 1, most_frequent(subjects));
  }
  return told;
}

Json gap(const Place& place, const std::string& source, const std::string& which) {
  return fmt::format("{0}{1}{0}{2}{0}{3}{0}{4}", gap_sign, place.file, place.line, core::printable(source),
                     core::printable(which));
}

bool is_gap(const Json& value) {
  const auto* written = value.get_ptr<const std::string*>();
  return written != nullptr && written->starts_with(gap_sign) && std::ranges::count(*written, gap_sign) == 4;
}

Json first_gap_in(const Json& value) {
  if (!value.is_structured()) return is_gap(value) ? value : Json();
  for (const Json& item : value) {
    if (Json found = first_gap_in(item); !found.is_null()) return found;
  }
  return nullptr;
}

std::string source_of_gap(const Json& value) {
  return std::string(core::split(value.get_ref<const std::string&>(), gap_sign).at(3));
}

Draft::Draft() : document_(std::make_shared<Json>(Json{{"apiVersion", "azkctl/v1"}, {"kind", "Cluster"}})) {}

void Draft::set(std::string_view pointer, Json value) { put_deep((*document_)["spec"], pointer, std::move(value)); }
const Json& Draft::at(std::string_view pointer) const { return core::at(core::at(*document_, "/spec"), pointer); }
std::string Draft::next_item(std::string_view list) const { return fmt::format("{}/{}", list, at(list).size()); }
void Draft::set_name(Json name) { core::put(*document_, "/metadata/name", std::move(name)); }
void Draft::comment(std::string_view pointer, std::string text) {
  comments_[fmt::format("/spec{}", pointer)] = std::move(text);
}

void Draft::print(Imported& into, std::string_view heading) const {
  into.text += fmt::format("{}# {}\n", into.text.empty() ? "" : "---\n", comment_text(heading));
  Json document = *document_;
  for (const std::string& pointer : secrets::detected_in(document)) {
    const Json& value = core::at(document, pointer);
    // The format's own keys take no secret, whatever their names, but a URL among them may have one.
    const bool is_free = std::ranges::any_of(config::words("/arm/", "/body/", "/values/", "/tags/"),
                                             [&](std::string_view key) { return pointer.contains(key); });
    if (!is_gap(value) && (is_free || !secrets::detected_in(value).empty()))
      core::put(document, pointer, gap({"import"}, "a secret"));
  }
  Printer{comments_, into}.print_mapping(document, &config::cluster_shape(), "", "", "");
}

void put_deep(Json& value, std::string_view pointer, Json item) {
  for (std::size_t end = 0; end < pointer.size();) {
    const std::size_t start = std::exchange(end, std::min(pointer.find('/', end + 1), pointer.size()));
    const std::string_view outer = pointer.substr(0, start);
    const Json& present = core::at(value, outer);
    if (present.is_object() || core::parse_integer(pointer.substr(start + 1, end - start - 1)) != std::ssize(present))
      continue;
    if (!present.is_array()) core::put(value, outer, Json::array());
    value.at(Json::json_pointer(std::string(outer))).emplace_back();
  }
  core::put(value, pointer, std::move(item));
}

Json take(Json& value, std::string_view pointer) {
  Json taken = core::at(value, pointer);
  core::erase(value, pointer);
  const std::string_view outer = pointer.substr(0, pointer.rfind('/'));
  if (!outer.empty() && core::at(value, outer).empty()) take(value, outer);
  return taken;
}

std::vector<std::string> leaves_of(const Json& value, const std::string& pointer) {
  if (engine::is_blank(value) || value == 0) return {};
  if (!value.is_structured() || (value.is_array() && !value[0].is_object())) return {pointer};
  std::vector<std::string> leaves;
  for (const auto& [key, item] : value.items()) leaves.append_range(leaves_of(item, core::child_pointer(pointer, key)));
  return leaves;
}

}  // namespace azkctl::convert
