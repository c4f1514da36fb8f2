// Terraform's functions that need more than the language has: files, hashes and YAML.
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "base/pki/checksum.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "convert/terraform/configuration.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"
#include "terraform/hcl/pattern.h"

namespace azkctl::convert {
namespace {

Result<hcl::Value> decoded_yaml(const hcl::Items& a) {
  const auto documents = yaml::parse(a[0].text, "");
  if (!documents) return fail(documents.error().message);
  return documents->empty() ? hcl::Value() : hcl::from_json(yaml::to_json(documents->front()));
}

Result<hcl::Value> hashed(const char* algorithm, const hcl::Value& text, std::string (*encode)(std::string_view)) {
  return hcl::text(encode(TRY(pki::checksum(algorithm, text.text))));
}

constexpr auto encoding_functions = std::to_array<hcl::Function>({
    {"base64encode", "t", [](const hcl::Items& a) -> Result<hcl::Value> { return hcl::text(pki::base64(a[0].text)); }},
    {"base64decode", "t", [](const hcl::Items& a) { return pki::from_base64(a[0].text).transform(hcl::text); }},
    {"md5", "t", [](const hcl::Items& a) { return hashed("md5", a[0], pki::hex); }},
    {"sha1", "t", [](const hcl::Items& a) { return hashed("sha1", a[0], pki::hex); }},
    {"sha256", "t", [](const hcl::Items& a) { return hashed("sha256", a[0], pki::hex); }},
    {"sha512", "t", [](const hcl::Items& a) { return hashed("sha512", a[0], pki::hex); }},
    {"base64sha256", "t", [](const hcl::Items& a) { return hashed("sha256", a[0], pki::base64); }},
    {"base64sha512", "t", [](const hcl::Items& a) { return hashed("sha512", a[0], pki::base64); }},
    {"yamldecode", "t", decoded_yaml},
    // Our own file understands "~/" too.
    {"pathexpand", "t", [](const hcl::Items& a) -> Result<hcl::Value> { return a[0]; }},
});

std::string glob_as_pattern(std::string_view glob) {
  static constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>({{"**/", "(?:.*/)?"},
                                                                                              {"**", ".*"},
                                                                                              {"*", "[^/]*"},
                                                                                              {"?", "[^/]"},
                                                                                              {"{", "(?:"},
                                                                                              {"}", ")"},
                                                                                              {".", "\\."},
                                                                                              {"+", "\\+"},
                                                                                              {"(", "\\("},
                                                                                              {")", "\\)"},
                                                                                              {"$", "\\$"},
                                                                                              {"|", "\\|"}});
  std::string pattern = "^";
  for (int braces = 0; !glob.empty();) {
    braces += static_cast<int>(glob[0] == '{') - static_cast<int>(glob[0] == '}');
    const auto* sign = std::ranges::find_if(signs, [&](const auto& each) { return glob.starts_with(each.first); });
    pattern += sign != signs.end() ? sign->second : glob[0] == ',' && braces > 0 ? "|" : glob.substr(0, 1);
    glob.remove_prefix(sign != signs.end() ? sign->first.size() : 1);
  }
  return pattern + "$";
}

Result<hcl::Value> files_matching(const std::filesystem::path& folder, const hcl::Value& glob, hcl::Budget& budget) {
  if (!glob.is(hcl::Kind::Text) || glob.secret) return fail("it needs a pattern");
  // Only what lies below the pattern's own folders is searched, and no deeper than it reaches.
  const std::string fixed = glob.text.substr(0, glob.text.rfind('/', glob.text.find_first_of("*?[{")) + 1);
  const std::string_view rest = std::string_view(glob.text).substr(fixed.size());
  const std::string pattern = glob_as_pattern(rest);
  hcl::Items names;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder / fixed, error); !error && entry != end(entry);
       entry.increment(error)) {
    TRY(budget.spend(4096));
    if (!rest.contains("**") && entry.depth() >= std::ranges::count(rest, '/')) entry.disable_recursion_pending();
    const std::string name = entry->path().lexically_relative(folder / fixed);
    const std::optional<hcl::Matches> found = TRY(hcl::find_matches(pattern, name));
    if (std::error_code ignored; found && !found->all.empty() && entry->is_regular_file(ignored))
      names.push_back(hcl::text(std::filesystem::path(fixed + name).lexically_normal()));
  }
  return hcl::set(std::move(names));
}

Result<hcl::Value> rendered(const std::string& content, const hcl::Value& names, hcl::Scope scope) {
  scope.bound.assign(names.entries().begin(), names.entries().end());
  TRY(scope.budget.spend(content.size() * 16));
  hcl::Value result = TRY(hcl::evaluate(TRY(hcl::parse_template(content, scope.file)), scope));
  result.secret |= names.secret;
  return result;
}

}  // namespace

hcl::Value absolute_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return hcl::text((std::filesystem::absolute(path, ignored) / "").lexically_normal().parent_path());
}

std::optional<Result<hcl::Value>> call_outside(const std::string& name, const hcl::Items& arguments,
                                               const std::filesystem::path& root, hcl::Budget& budget,
                                               Configuration& configuration) {
  if (const auto* found = std::ranges::find(encoding_functions, name, &hcl::Function::name);
      found != encoding_functions.end())
    return hcl::invoke(*found, arguments);
  const bool takes_two = name == "templatefile" || name == "fileset";
  if (!takes_two && name != "file" && name != "filebase64" && name != "fileexists" && name != "abspath")
    return std::nullopt;
  if (arguments.size() != (takes_two ? 2U : 1U)) return fail("the number of arguments is wrong");
  if (arguments[0].is(hcl::Kind::Unknown)) return hcl::derived_from(arguments[0]);
  if (!arguments[0].is(hcl::Kind::Text)) return fail("it needs a path");
  if (arguments[0].secret) return hcl::unknown("a sensitive value");
  if (arguments.back().is(hcl::Kind::Unknown)) return hcl::derived_from(arguments.back());

  const std::string path = std::filesystem::path(arguments[0].text).lexically_normal();
  if (name == "abspath") return absolute_path(root / path);
  if (name == "fileset") return files_matching(root / path, arguments[1], budget);
  if (std::error_code ignored; name == "fileexists" && !path.starts_with('~'))
    return hcl::boolean(std::filesystem::is_regular_file(root / path, ignored));
  const Result<std::string> content = read_source(root / path);
  if (!content) {
    hcl::Value unread = hcl::unknown(fmt::format("{}{}", unread_file, path));
    unread.is_filled = true;
    return unread;
  }
  if (name == "filebase64") return hcl::text(pki::base64(core::read_file(root / path).value_or("")));
  if (content->starts_with("ssh-")) configuration.paths[std::string(core::trim(*content))] = path;
  if (name == "file") return hcl::text(*content);
  const auto call = [&](const std::string& inner, const hcl::Items& given) {
    return call_outside(inner, given, root, budget, configuration);
  };
  return rendered(*content, arguments[1], {.budget = budget, .file = (root / path).lexically_normal(), .call = call});
}

}  // namespace azkctl::convert
