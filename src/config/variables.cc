#include "config/variables.h"

#include <ranges>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/yaml/parse.h"
#include "config/shape.h"

namespace azkctl::config {
namespace {

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

struct Placeholder {
  std::size_t start = 0;  // Of its '$'.
  std::string_view name;
  bool is_escaped = false;

  std::size_t end() const { return start + name.size() + 3; }
};

std::vector<Placeholder> placeholders_in(std::string_view text) {
  std::vector<Placeholder> found;
  for (std::size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${", start + 2)) {
    const std::string_view rest = text.substr(start + 2);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
    if (is_variable_name(name) && rest.substr(name.size()).starts_with('}'))
      found.push_back({start, name, start > 0 && text[start - 1] == '$'});
  }
  return found;
}

struct Filler {
  const Variables& variables;
  Purpose purpose;
  Filled& result;
  std::size_t added = 0;  // In bytes.

  std::string filled_in(const std::string& written, core::Position position) {
    std::string text;
    std::size_t copied = 0;
    for (const Placeholder& each : placeholders_in(written)) {
      if (added > yaml::most_text) break;
      const std::string value = each.is_escaped ? fmt::format("{{{}}}", each.name) : variables.find(each.name)->second;
      text.append(written, copied, each.start - copied).append(value);
      copied = each.end();
      added += value.size();
      if (added <= yaml::most_text) continue;
      result.diagnostics.push_back(
          {.rule = "file-limit",
           .position = position,
           .message = fmt::format("with its variables filled in, the file exceeds the limit of {} MiB",
                                  yaml::most_text >> 20U)});
    }
    text.append(written, copied);
    return purpose == Purpose::Use ? text : escape_placeholders(text);
  }

  void fill_text(yaml::Node& node, bool is_opaque) {
    const std::vector<Placeholder> found = placeholders_in(node.text);
    if (found.empty()) return;
    for (const Placeholder& each : found) {
      if (each.is_escaped) continue;
      if (is_opaque) result.secret.emplace(each.name);
      node.filling =
          std::max(node.filling, variables.contains(each.name) ? yaml::Filling::Filled : yaml::Filling::Undeclared);
    }
    // A value that starts outside ASCII is text anyway, and stays unquoted for the check of typographic quotes.
    node.quoted = node.quoted || static_cast<unsigned char>(node.text.front()) < 0x80;
    if (node.filling != yaml::Filling::Undeclared && (!is_opaque || purpose != Purpose::Print))
      node.text = filled_in(node.text, node.position);
  }

  void fill_key(yaml::Entry& entry) {
    const std::vector<Placeholder> found = placeholders_in(entry.key);
    const auto variable = std::ranges::find(found, false, &Placeholder::is_escaped);
    if (variable == found.end()) {
      if (!found.empty()) entry.key = filled_in(entry.key, entry.position);
    } else if (result.diagnostics.size() <= most_findings) {
      result.diagnostics.push_back({.rule = "variable-in-key",
                                    .position = entry.position,
                                    .message = fmt::format("the variable {} is used in a key", variable->name),
                                    .help = fmt::format("variables work only in values; write the key itself, in an "
                                                        "overlay if it varies, or write $${{{}}} for the literal text",
                                                        variable->name)});
    }
  }

  // What lies under a misspelt key counts as opaque too.
  void fill(yaml::Node& node, const Shape* shape) {
    const bool is_opaque = is_free_form(shape) || shape->is_command;
    if (node.kind == yaml::Kind::Scalar) fill_text(node, is_opaque);
    if (node.kind == yaml::Kind::Scalar && !is_opaque) result.open_text += node.text + "\n";
    for (yaml::Node& item : node.items) fill(item, shape_within(shape));
    for (yaml::Entry& entry : node.entries) {
      fill(entry.value, shape_within(shape, entry.key));
      fill_key(entry);
    }
  }
};

struct UndeclaredFinder {
  const Source& source;
  const Variables& variables;
  std::vector<core::Diagnostic> found;

  void search(const yaml::Node& node, const std::string& path) {
    if (found.size() > most_findings) return;
    for (std::size_t i = 0; i < node.items.size(); ++i) search(node.items[i], item_path(path, i));
    for (const yaml::Entry& entry : node.entries) search(entry.value, key_path(path, entry.key));
    if (node.filling != yaml::Filling::Undeclared) return;
    const std::vector<Placeholder> all = placeholders_in(node.text);
    const auto missing = std::ranges::find_if(
        all, [&](const Placeholder& each) { return !each.is_escaped && !variables.contains(each.name); });
    if (missing == all.end()) return;
    const std::string_view name = missing->name;
    const auto meant = core::nearest(name, variables | std::views::keys | std::ranges::to<std::vector>());
    found.push_back({.rule = undeclared_rule,
                     .file = source.file_of(node.position),
                     .position = node.position,
                     .path = path,
                     .message = fmt::format("no --var declares ${{{}}}", name),
                     .help = meant ? fmt::format("did you mean ${{{}}}?", *meant)
                                   : fmt::format("pass --var {0}=VALUE, or --var {0} to take it from the environment; "
                                                 "for the literal text, write $${{{0}}}",
                                                 name)});
  }
};

}  // namespace

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, is_name_character);
}

void fill_variables(std::vector<yaml::Node>& documents, const Variables& variables, Purpose purpose, Filled& filled) {
  Filler filler{variables, purpose, filled};
  for (yaml::Node& document : documents) filler.fill(document, &cluster_shape());
}

std::vector<core::Diagnostic> undeclared_variables(const yaml::Node& document, const Cluster& cluster,
                                                   const Variables& variables) {
  UndeclaredFinder finder{cluster.source, variables};
  finder.search(document, "");
  return std::move(finder.found);
}

std::string with_placeholders_as(std::string_view text, std::string_view filler) {
  std::string result;
  std::size_t copied = 0;
  for (const Placeholder& each : placeholders_in(text)) {
    result.append(text.substr(copied, each.start - copied)).append(filler);
    copied = each.end();
  }
  return result.append(text.substr(copied));
}

std::string escape_placeholders(std::string_view text) {
  std::string escaped;
  std::size_t copied = 0;
  for (const Placeholder& each : placeholders_in(text)) {
    escaped.append(text.substr(copied, each.start - copied)).append("$");
    copied = each.start;
  }
  return escaped.append(text.substr(copied));
}

}  // namespace azkctl::config
