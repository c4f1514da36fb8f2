// The values of the root module's variables.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "config/choices.h"
#include "convert/terraform/module.h"

namespace azkctl::convert {
namespace {

Result<> read_variable_file(const std::filesystem::path& path, hcl::Entries& values, hcl::Budget& budget) {
  const std::string source = TRY(read_source(path));
  hcl::Scope scope{budget, path};
  if (path.extension() == ".json") {
    const hcl::Value all = TRY(hcl::evaluate(TRY(hcl::parse_json(source, path)), scope));
    if (!all.is(hcl::Kind::Object)) return fail(path.string() + " must hold an object");
    for (const auto& [name, value] : all.entries()) values[name] = value;
    return {};
  }
  const hcl::Block file = TRY(hcl::parse_file(source, path));
  if (!file.blocks.empty())
    return fail(fmt::format("{}:{}: a file of variables cannot have blocks", path.string(), file.blocks[0].line),
                "write each variable as NAME = VALUE");
  for (const hcl::Attribute& attribute : file.attributes)
    values[attribute.name] = TRY(hcl::evaluate(attribute.expression, scope));
  return {};
}

std::vector<std::string> variable_files(const std::filesystem::path& folder, const Variables& variables) {
  std::set<std::pair<bool, std::string>> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().extension() == ".json" ? entry->path().stem() : entry->path().filename();
    if (name == "terraform.tfvars" || name.ends_with(".auto.tfvars"))
      found.emplace(name != "terraform.tfvars", entry->path().lexically_normal());
  }
  std::vector<std::string> files;
  files.reserve(found.size());
  for (const auto& each : found) files.push_back(each.second);
  files.append_range(variables.files);
  return files;
}

// As for Terraform's own -var, the value is text unless the variable's type is a collection.
Result<hcl::Value> value_of_setting(const hcl::Block& variable, const std::string& setting, hcl::Scope& scope) {
  const hcl::Attribute* type = variable.find("type");
  const std::string written = setting.substr(setting.find('=') + 1);
  if (type == nullptr || std::ranges::contains(config::words("string", "number", "bool"),
                                               type->expression.name + type->expression.value.text))
    return hcl::text(written);
  hcl::Expression expression = TRY(hcl::parse_expression(written, scope.file));
  hcl::relocate(expression, 1, {});
  return hcl::evaluate(expression, scope);
}

// Folders may share a file of variables, so only a likely misspelling is reported.
std::vector<UndeclaredValue> undeclared_among(const hcl::Entries& values, const Module& root) {
  constexpr int most_guesses = 100;
  std::vector<std::string> unset = root.variable_names();
  std::erase_if(unset, [&](const std::string& name) { return values.contains(name); });
  std::vector<UndeclaredValue> undeclared;
  for (int guesses = 0; const auto& [name, value] : values) {
    if (root.declaration("var." + name) != nullptr || ++guesses > most_guesses) continue;
    if (const std::optional<std::string> meant = core::nearest(name, unset))
      undeclared.push_back({value.origin, name, *meant});
  }
  return undeclared;
}

// Where the files have the plan's value, theirs is kept, because it knows its line.
void add_planned(const Module& root, Evaluation& evaluation, hcl::Entries& values) {
  for (const auto& [name, planned] : evaluation.variables.planned) {
    const Declaration* variable = root.declaration("var." + name);
    const hcl::Attribute* fallback = variable != nullptr ? variable->block.find("default") : nullptr;
    hcl::Scope scope{evaluation.budget, "var." + name};
    const hcl::Value own = values.contains(name) ? values[name]
                           : fallback != nullptr ? hcl::evaluate(fallback->expression, scope).value_or(hcl::Value())
                                                 : hcl::Value();
    if (hcl::to_json(own) != hcl::to_json(planned)) values[name] = hcl::from_json(hcl::to_json(planned));
  }
}

}  // namespace

Result<hcl::Entries> read_inputs(const Module& root, Evaluation& evaluation) {
  hcl::Entries values;
  for (const std::string& setting : evaluation.variables.environment) {
    const std::string name = setting.substr(0, setting.find('='));
    hcl::Scope scope{evaluation.budget, "TF_VAR_" + name};
    if (const Declaration* variable = root.declaration("var." + name))
      values[name] = TRY(value_of_setting(variable->block, setting, scope));
  }
  for (const std::string& file : variable_files(evaluation.root, evaluation.variables))
    TRY(read_variable_file(file, values, evaluation.budget));
  for (const std::string& setting : evaluation.variables.settings) {
    const std::string name = setting.substr(0, setting.find('='));
    const Declaration* variable = root.declaration("var." + name);
    if (name == setting) return fail("--var takes NAME=VALUE");
    if (variable == nullptr) return fail(fmt::format("--var: the configuration has no variable '{}'", name));
    hcl::Scope scope{evaluation.budget, "--var " + name};
    const hcl::Value& value = values[name] = TRY(value_of_setting(variable->block, setting, scope));
    const hcl::Attribute* type = variable->block.find("type");
    if (const Result<hcl::Value> fits = type != nullptr ? hcl::conform(value, type->expression, scope) : value; !fits)
      return core::fail_in(scope.file, fits.error());
  }
  evaluation.result.undeclared = undeclared_among(values, root);
  for (const auto& [span, name, meant] : evaluation.result.undeclared)
    evaluation.into.drop({span.file ? span.file->name : ""}, fmt::format("there is no variable '{}'", name),
                         fmt::format("did you mean '{}'?", meant));
  add_planned(root, evaluation, values);
  return values;
}

}  // namespace azkctl::convert
