#include "terraform/hcl/write.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "terraform/hcl/value.h"

namespace azkctl::hcl {
namespace {

std::string indented(std::string_view lines) {
  std::string result;
  for (const std::string_view line : core::split(lines.substr(0, lines.size() - 1), '\n'))
    result += fmt::format("{}{}\n", line.empty() ? "" : "  ", line);
  return result;
}

// The equals signs of neighbouring lines stand in one column. What takes several lines comes after them.
std::vector<std::string> paragraphs_of(const std::vector<std::pair<std::string, std::string>>& attributes) {
  std::size_t widest = 0;
  for (const auto& [name, expression] : attributes)
    widest = std::max(widest, expression.contains('\n') ? 0 : name.size());
  std::vector<std::string> paragraphs(1);
  for (const auto& [name, expression] : attributes) {
    const bool is_long = expression.contains('\n');
    (is_long ? paragraphs.emplace_back() : paragraphs[0]) +=
        fmt::format("{:<{}} = {}\n", name, is_long ? 0 : widest, expression);
  }
  std::erase(paragraphs, "");
  return paragraphs;
}

// A key is made ASCII, so that its bytes count its columns.
std::string write_key(const std::string& key) {
  const bool is_bare =
      !key.empty() && std::isalpha(static_cast<unsigned char>(key[0])) != 0 && key != "for" && key != "null" &&
      std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
  if (is_bare) return key;
  std::string result;
  for (const std::string whole_key = quote(key); const std::string_view character : characters_of(whole_key)) {
    const std::uint32_t code = core::first_character(character);
    result += character.size() == 1 ? std::string(character) : fmt::format("\\U{:08x}", code);
  }
  return result;
}

}  // namespace

std::string quote(std::string_view characters) {
  std::string result = "\"";
  for (std::size_t i = 0; i < characters.size(); ++i) {
    const char c = characters[i];
    const bool opens = c == '{' && (result.back() == '$' || result.back() == '%');
    // Doubling the sign would be ambiguous where it is already doubled.
    if (static_cast<unsigned char>(c) < ' ' || (opens && i > 1 && characters[i - 2] == result.back())) {
      result += c == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (opens || c == '"' || c == '\\') result += opens ? result.back() : '\\';
    result += c;
  }
  return result + "\"";
}

std::string write_list(const std::vector<std::string>& items) {
  constexpr std::size_t widest = 80;
  const std::string line = core::join(items, ", ");
  if (items.size() == 1 || (line.size() <= widest && !line.contains('\n'))) return "[" + line + "]";
  return "[\n" + indented(core::join(items, ",\n") + ",\n") + "]";
}

std::string write_map(const std::vector<std::pair<std::string, std::string>>& entries) {
  auto keyed = entries;
  for (auto& [key, expression] : keyed) key = write_key(key);
  return entries.empty() ? "{}" : "{\n" + indented(core::join(paragraphs_of(keyed), "\n")) + "}";
}

Section& Section::inner(std::string_view name) {
  const auto found = std::ranges::find(sections, name, &Section::header);
  return found != sections.end() ? *found : sections.emplace_back(std::string(name));
}

bool Section::has(std::string_view attribute) const {
  return std::ranges::any_of(attributes, [&](const auto& each) { return each.first == attribute; });
}

void Section::set(std::string_view path, std::string expression) {
  if (const std::size_t dot = path.find('.'); dot != std::string_view::npos)
    return inner(path.substr(0, dot)).set(path.substr(dot + 1), std::move(expression));
  std::erase_if(attributes, [&](const auto& attribute) { return attribute.first == path; });
  attributes.emplace_back(path, std::move(expression));
}

std::string write(const Section& section) {
  std::string result;
  for (const std::string& comment : section.comments) result += fmt::format("# {}\n", core::printable(comment));
  std::vector<std::string> paragraphs = paragraphs_of(section.attributes);
  for (const Section& each : section.sections) paragraphs.push_back(write(each));
  const std::string body = core::join(paragraphs, "\n");
  if (section.header.empty()) return result + (result.empty() ? "" : "\n") + body;
  return result + section.header + (body.empty() ? " {}\n" : " {\n" + indented(body) + "}\n");
}

}  // namespace azkctl::hcl
