// What a Terraform configuration reads from the disk.
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "convert/terraform/configuration.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"

namespace azkctl::convert {
namespace {

// Its arguments take the place of the original's, and so do its inner blocks, type by type.
void override_block(hcl::Block& original, const hcl::Block& other) {
  for (const hcl::Attribute& attribute : other.attributes)
    std::erase_if(original.attributes, [&](const hcl::Attribute& each) { return each.name == attribute.name; });
  const auto type_of = [](const hcl::Block& block) { return block.labels.empty() ? block.type : block.labels[0]; };
  for (const hcl::Block& inner : other.blocks)
    std::erase_if(original.blocks, [&](const hcl::Block& each) { return type_of(each) == type_of(inner); });
  original.attributes.append_range(other.attributes);
  original.blocks.append_range(other.blocks);
}

Result<hcl::Value> decoded_yaml(const hcl::Items& a) {
  const auto documents = yaml::parse(a[0].text, "");
  if (!documents) return fail(documents.error().message);
  return documents->empty() ? hcl::Value() : hcl::from_json(yaml::to_json(documents->front()));
}

constexpr auto encoding_functions = std::to_array<hcl::Function>({
    {"base64encode", "t", [](const hcl::Items& a) -> Result<hcl::Value> { return hcl::text(pki::base64(a[0].text)); }},
    {"base64decode", "t", [](const hcl::Items& a) { return pki::from_base64(a[0].text).transform(hcl::text); }},
    {"sha256", "t",
     [](const hcl::Items& a) -> Result<hcl::Value> { return hcl::text(pki::hex(pki::sha256(a[0].text))); }},
    {"yamldecode", "t", decoded_yaml},
    // Our own file understands "~/" too.
    {"pathexpand", "t", [](const hcl::Items& a) -> Result<hcl::Value> { return a[0]; }},
});

}  // namespace

Result<std::string> read_source(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    return fail(path.string() + " is no regular file");
  return core::read_text(path, hcl::largest_source);
}

Result<std::vector<Declaration>> read_declarations(const std::filesystem::path& folder) {
  std::set<std::pair<bool, std::filesystem::path>> files;  // Overrides come last.
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.ends_with(".tf.json"))
      return fail(entry->path().string() + " is in Terraform's JSON syntax, which azkctl does not read",
                  "import the output of `terraform show -json` instead");
    if (name.ends_with(".tf") && !name.starts_with('.'))
      files.emplace(name == "override.tf" || name.ends_with("_override.tf"), entry->path().lexically_normal());
  }
  if (error) return fail(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  if (files.empty()) return fail(fmt::format("{} holds no .tf file", folder.string()));

  std::vector<Declaration> all;
  std::size_t size = 0;
  for (const auto& [overrides, path] : files) {
    const std::string source = TRY(read_source(path));
    size += source.size();
    if (size > hcl::largest_source) return hcl::exceed("the size of the .tf files in " + folder.string());
    hcl::Block file = TRY(hcl::parse_file(source, path));
    if (!file.attributes.empty())
      return fail(fmt::format("{}:{}: '{}' stands outside any block", path.string(), file.attributes[0].line,
                              file.attributes[0].name));
    for (hcl::Block& block : file.blocks) {
      const auto is_it = [&](const Declaration& each) {
        return each.block.type == block.type && each.block.labels == block.labels;
      };
      if (const auto original = overrides && !block.labels.empty() ? std::ranges::find_if(all, is_it) : all.end();
          original != all.end()) {
        override_block(original->block, block);
      } else {
        all.push_back({std::move(block), path});
      }
    }
  }
  return all;
}

std::optional<Result<hcl::Value>> call_outside(const std::string& name, const hcl::Items& arguments,
                                               const std::filesystem::path& root, hcl::Budget& budget,
                                               Configuration& configuration) {
  if (const auto* found = std::ranges::find(encoding_functions, name, &hcl::Function::name);
      found != encoding_functions.end())
    return hcl::invoke(*found, arguments);
  if (name != "file" && name != "filebase64" && name != "fileexists" && name != "templatefile") return std::nullopt;
  if (arguments.size() != (name == "templatefile" ? 2U : 1U)) return fail("it takes another number of arguments");
  if (arguments[0].is(hcl::Kind::Unknown)) return hcl::derived_from(arguments[0]);
  if (!arguments[0].is(hcl::Kind::Text)) return fail("it needs a path");
  if (arguments[0].secret) return hcl::unknown("a sensitive value");
  if (arguments.back().is(hcl::Kind::Unknown)) return hcl::derived_from(arguments.back());

  const std::string path = std::filesystem::path(arguments[0].text).lexically_normal();
  const Result<std::string> content = read_source(root / path);
  if (name == "fileexists" && !path.starts_with('~')) return hcl::boolean(content.has_value());
  if (!content) return hcl::unknown(fmt::format("{}{}", unread_file, path));
  if (name == "filebase64") return hcl::text(pki::base64(core::read_file(root / path).value_or("")));
  if (content->starts_with("ssh-")) configuration.paths[std::string(core::trim(*content))] = path;
  if (name == "file") return hcl::text(*content);

  hcl::Scope scope{
      .budget = budget, .file = path, .bound = {arguments[1].entries().begin(), arguments[1].entries().end()}};
  scope.call = [&](const std::string& inner, const hcl::Items& given) {
    return call_outside(inner, given, root, budget, configuration);
  };
  TRY(budget.spend(content->size() * 16));
  hcl::Value result = TRY(hcl::evaluate(TRY(hcl::parse_template(*content, path)), scope));
  result.secret |= arguments[1].secret;
  return result;
}

}  // namespace azkctl::convert
