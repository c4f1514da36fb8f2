// The files of a module's folder.
#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "convert/terraform/module.h"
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

// What an override is matched by.
std::string identity_of(const hcl::Block& block) {
  return fmt::format("{} {}", block.type,
                     block.type == "provider" ? provider_name(block) : core::join(block.labels, " "));
}

// With whether each is an override, and those last. As for OpenTofu, NAME.tofu takes the place of NAME.tf.
Result<std::set<std::pair<bool, std::filesystem::path>>> source_files(const std::filesystem::path& folder) {
  std::set<std::pair<bool, std::filesystem::path>> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string json = entry->path().extension() == ".json" ? ".json" : "";
    const std::filesystem::path name = json.empty() ? entry->path().filename() : entry->path().stem();
    const std::string stem = name.stem();
    std::error_code ignored;
    if (stem.starts_with('.') || entry->is_directory(ignored)) continue;
    if (name.extension() == ".tofu" ||
        (name.extension() == ".tf" && !std::filesystem::exists(folder / fmt::format("{}.tofu{}", stem, json), ignored)))
      files.emplace(stem == "override" || stem.ends_with("_override"), entry->path().lexically_normal());
  }
  if (error) return fail(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  if (files.empty()) return fail(fmt::format("{} holds no .tf file", folder.string()));
  return files;
}

}  // namespace

Result<std::string> read_source(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    return fail(path.string() + " is not a regular file");
  return core::read_text(path, hcl::largest_source);
}

Result<std::vector<Declaration>> read_declarations(const std::filesystem::path& folder) {
  std::vector<Declaration> all;
  std::map<std::string, std::size_t> positions;  // In `all`, by identity.
  std::size_t size = 0;
  for (const auto& [overrides, path] : TRY(source_files(folder))) {
    const std::string source = TRY(read_source(path));
    size += source.size();
    if (size > hcl::largest_source) return hcl::exceed("the size of the .tf files in " + folder.string());
    hcl::Block file =
        TRY(path.extension() == ".json" ? parse_json_blocks(source, path) : hcl::parse_file(source, path));
    if (!file.attributes.empty())
      return fail(fmt::format("{}:{}: '{}' stands outside any block", path.string(), file.attributes[0].line,
                              file.attributes[0].name));
    for (hcl::Block& block : file.blocks) {
      if (overrides && !block.labels.empty() && positions.contains(identity_of(block))) {
        override_block(all[positions.at(identity_of(block))].block, block);
      } else {
        if (!block.labels.empty()) positions.emplace(identity_of(block), all.size());
        all.push_back({std::move(block), path});
      }
    }
  }
  return all;
}

}  // namespace azkctl::convert
