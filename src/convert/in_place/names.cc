#include "convert/in_place/names.h"

#include <unordered_map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/cidr.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "terraform/hcl/write.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view names_table =
#include "convert/in_place/names.txt.inc"
    ;

std::vector<std::string> alternatives(std::string_view cell) {
  if (cell == "-") return {};
  return core::split(cell, '|') | std::ranges::to<std::vector<std::string>>();
}

std::string with_dots(std::string_view pointer) {
  std::string path(pointer.substr(1));
  std::ranges::replace(path, '/', '.');
  return path;
}

// The terms in the order of their tables, with an index by key.
class TermTable {
 public:
  TermTable() {
    add_listed_terms();
    add_terms_of_rows("cluster", "", "controlPlane.aks.arm.");
    add_terms_of_rows("pool", "nodePools[].", "nodePools[].arm.");
    term_for("controlPlane.aks.arm").azure = {""};
    term_for("nodePools[].arm").azure = {""};
  }

  std::span<const Term> all() const { return terms_; }

  // Null if there is none.
  const Term* find(const std::string& key) const {
    const auto found = positions_.find(key);
    return found != positions_.end() ? &terms_[found->second] : nullptr;
  }

 private:
  Term& term_for(std::string key) {
    const auto [position, is_new] = positions_.try_emplace(key, terms_.size());
    return is_new ? terms_.emplace_back(std::move(key)) : terms_[position->second];
  }

  void add_listed_terms() {
    for (const std::string_view line : core::split(names_table, '\n')) {
      const std::vector<std::string_view> cells = cells_of(line);
      if (cells.empty() || cells[0].starts_with('#')) continue;
      Term& term = term_for(std::string(cells[0]));
      term.azurerm = alternatives(cells[1]);
      term.azure = alternatives(cells[2]);
      if (cells.size() > 3) term.form = cells[3];
    }
  }

  // Every setting can be written under `arm`, by Azure's name. Some also have a key of their own.
  void add_terms_of_rows(std::string_view table, const std::string& key_prefix, const std::string& patch_prefix) {
    for (const Row& row : rows_of(table)) {
      if (!row.is_setting()) continue;
      const std::string azure = with_dots(row.pointer);
      const auto add = [&](std::string key, const config::ArmKey* declared) {
        Term& term = term_for(std::move(key));
        if (!row.argument.empty()) term.azurerm.emplace_back(row.argument);
        term.azure.assign(1, azure);
        if (!row.is_old) term.form = row.form;
        term.declared = declared;
      };
      add(patch_prefix + azure, nullptr);
      if (row.key != nullptr) add(key_prefix + with_dots(row.key->place), row.key);
    }
  }

  std::vector<Term> terms_;
  std::unordered_map<std::string, std::size_t> positions_;  // In `terms_`.
};

const TermTable& term_table() {
  static const TermTable table;
  return table;
}

std::string written_in_hcl(const Json& value) {
  if (!value.is_array()) return value.is_string() ? hcl::quote(value.get<std::string>()) : core::dump(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(written_in_hcl(item));
  return fmt::format("[{}]", core::join(items, ", "));
}

// Null if the key has no such value.
Json in_azures_words(const config::ArmKey& key, const yaml::Node& node) {
  using enum config::Shape::Kind;
  const config::Shape& shape = *key.key->shape;
  if (!shape.judge) {
    const yaml::Kind wanted = shape.kind == List ? yaml::Kind::Sequence : yaml::Kind::Mapping;
    return node.kind == wanted ? key.to_arm(yaml::to_json(node)) : Json();
  }
  const bool is_chosen = shape.kind != Choice || std::ranges::contains(shape.choices, node.text);
  if (node.kind != yaml::Kind::Scalar || !is_chosen || !shape.judge(node.text)) return {};
  return key.to_arm(shape.kind == Text || shape.kind == Choice ? Json(node.text) : yaml::to_json(node));
}

// Azure names the network plugin in two fields: the plugin and its mode.
std::vector<Assignment> plugin_assignments(const std::string& name, bool is_overlay, Language language) {
  return {{name, R"("azure")"},
          {name + (language == Language::Azurerm ? "_mode" : "Mode"), is_overlay ? R"("overlay")" : "null"}};
}

}  // namespace

std::span<const Term> terms() { return term_table().all(); }

Named named_at(std::string_view path) {
  if (path.starts_with("spec.")) path.remove_prefix(std::string_view("spec.").size());
  Named best{.rest = path};
  std::string key;  // The path so far, without its indexes.
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
    path.remove_prefix(step.size());
    key += step.starts_with('[') ? "[]" : step;
    if (const Term* term = term_table().find(key)) best = {term, path};
  }
  return best;
}

std::string as_hcl(std::string_view yaml) {
  const auto documents = yaml::parse(yaml, "");
  return written_in_hcl(documents && !documents->empty() ? yaml::to_json(documents->front()) : Json());
}

std::vector<Assignment> assignments(const Term& term, std::string_view value, Language language) {
  const auto documents = yaml::parse(value, "");
  if (term.names_in(language).empty() || !documents || documents->size() != 1) return {};
  const yaml::Node& node = documents->front();
  const std::string& name = term.names_in(language).front();
  if (term.key.starts_with("identity.") && node.text == "Create") return {};
  if (term.key == "network.plugin" && node.text.starts_with("Azure"))
    return plugin_assignments(name, node.text == "AzureOverlay", language);

  // The provider takes service_cidr and dns_service_ip only together.
  if (const auto range = core::parse_cidr(node.text);
      range && term.key == "network.serviceCidr" && language == Language::Azurerm)
    return {{name, hcl::quote(node.text)},
            {"network_profile.dns_service_ip", hcl::quote(fmt::to_string(range->at(10)))}};

  Json said = term.declared != nullptr ? in_azures_words(*term.declared, node) : yaml::to_json(node);
  if (said.is_null()) return {};
  if (said.is_object() || (language == Language::Azurerm && term.form == "block")) return {{name, ""}};
  if (language == Language::Azure) return {{name, written_in_hcl(said)}};
  if (term.form == "list" && !said.is_array()) said = Json::array({said});
  if (term.form == "negated") said = said == false;
  // azurerm has no word for a channel or a policy that is off.
  return {{name, said == "none" && term.key != "network.plugin" ? "null" : written_in_hcl(said)}};
}

}  // namespace azkctl::convert
