#include "convert/terraform/module.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "config/choices.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"
#include "terraform/hcl/write.h"

namespace azkctl::convert {
namespace {

namespace fs = std::filesystem;
using hcl::Kind;
using hcl::Value;

bool is_set(const hcl::Block& block, std::string_view name, bool to) {
  const hcl::Attribute* attribute = block.find(name);
  const Value flag =
      attribute != nullptr ? hcl::convert(attribute->expression.value, Kind::Bool).value_or(Value()) : Value();
  return flag.is(Kind::Bool) && flag.is_true() == to;
}

bool is_sensitive(const hcl::Block& block) {
  return is_set(block, "sensitive", true) || is_set(block, "ephemeral", true);
}

bool is_resource_kind(std::string_view word) { return word == "resource" || word == "data" || word == "ephemeral"; }

void gather_texts(const Value& value, std::vector<std::string>& texts) {
  if (value.is(Kind::Text)) texts.push_back(value.text);
  for (const Value& item : value.items()) gather_texts(item, texts);
  for (const auto& [key, item] : value.entries()) gather_texts(item, texts);
}

std::string workspace_of(const Evaluation& evaluation) {
  if (!evaluation.variables.workspace.empty()) return evaluation.variables.workspace;
  return std::string(core::trim(read_source(evaluation.root / ".terraform/environment").value_or("default")));
}

std::map<std::string, fs::path> fetched_modules(const fs::path& root) {
  const Json list = read_source(root / ".terraform/modules/modules.json").and_then(core::parse_json).value_or(Json());
  std::map<std::string, fs::path> folders;
  for (const Json& each : core::list_at(list, "/Modules")) {
    std::string folder = core::text_at(each, "/Dir");
    std::ranges::replace(folder, '\\', '/');  // As it is written on Windows.
    folders[core::text_at(each, "/Key")] = folder;
  }
  return folders;
}

// As "4.74.0" or "~> 4.0". Empty if the folder does not say.
std::string azurerm_version(const fs::path& root, const std::vector<Declaration>& declarations) {
  const Result<hcl::Block> lock =
      read_source(root / ".terraform.lock.hcl").and_then(std::bind_back(hcl::parse_file, ""));
  for (const hcl::Block& provider : lock.value_or(hcl::Block()).blocks) {
    const hcl::Attribute* version = provider.find("version");
    if (version != nullptr && core::join(provider.labels, "").ends_with("/azurerm"))
      return version->expression.value.text;
  }
  hcl::Budget budget;
  hcl::Scope scope{budget};
  for (const Declaration& each : declarations) {
    for (const hcl::Block& inner : each.block.blocks) {
      if (const hcl::Attribute* wanted = inner.type == "required_providers" ? inner.find("azurerm") : nullptr)
        return hcl::evaluate(wanted->expression, scope).value_or(Value())["version"].text;
    }
  }
  return {};
}

bool rules_out_azurerm5(std::string constraint) {
  std::erase(constraint, ' ');
  return std::ranges::any_of(core::split(constraint, ','), [](std::string_view part) {
    const std::string_view version = part.substr(std::min(part.find_first_not_of("~>=<"), part.size()));
    const std::int64_t major = core::parse_integer(version.substr(0, version.find('.'))).value_or(99);
    return !part.starts_with('>') && (major < 5 || std::ranges::contains(config::words("<5", "<5.0", "<5.0.0"), part));
  });
}

}  // namespace

Result<Value> or_unknown(Result<Value> value) {
  if (value || value.error().code == hcl::over_limit) return value;
  return hcl::unknown(fmt::format("an expression that fails ({})", value.error().message));
}

Result<> Module::load() {
  const fs::path path = (evaluation_.root / call_.folder).lexically_normal();
  if (!evaluation_.folders.contains(path)) {
    std::vector<Declaration> read = TRY(read_declarations(path));
    evaluation_.folders[path] = std::move(read);
  }
  for (const Declaration& each : evaluation_.folders.at(path)) TRY(declare(each));
  return {};
}

Result<> Module::declare(const Declaration& declaration) {
  const hcl::Block& block = declaration.block;
  TRY(evaluation_.budget.spend(sizeof(Value) * (block.type == "locals" ? block.attributes.size() : 1)));
  if (block.type == "locals") {
    for (const hcl::Attribute& local : block.attributes) declared_["local." + local.name] = {&declaration, &local};
  }
  const bool is_resource = is_resource_kind(block.type);
  if (!is_resource && !std::ranges::contains(config::words("variable", "module", "output", "provider"), block.type))
    return {};
  if (block.labels.size() != (is_resource ? 2U : 1U))
    return fail(fmt::format("{}:{}: a {} block must have {}", declaration.file, block.line, block.type,
                            is_resource ? "a type and a name" : "one name"));
  const std::string start = block.type == "variable" ? "var." : block.type == "resource" ? "" : block.type + ".";
  const std::string name = start + (block.type == "provider" ? provider_name(block) : core::join(block.labels, "."));
  if (!declared_.emplace(name, Declared{&declaration, block.find("value")}).second)
    return fail(fmt::format("{}:{}: {} is declared twice", declaration.file, block.line, name));
  return {};
}

const Declaration* Module::declaration(const std::string& name) const {
  return declared_.contains(name) ? declared_.at(name).declaration : nullptr;
}

std::vector<std::string> Module::variable_names() const {
  std::vector<std::string> names;
  for (const auto& [name, declared] : declared_) {
    if (name.starts_with("var.")) names.push_back(declared.declaration->block.labels[0]);
  }
  return names;
}

Result<> Module::run() {
  for (const auto& [name, declared] : declared_) {
    const hcl::Block& block = declared.declaration->block;
    // A sensitive variable is evaluated even if unused, so that its value is redacted from quoted lines.
    if (block.type == "resource" || block.type == "data" || block.type == "module" ||
        (block.type == "variable" && is_sensitive(block)))
      TRY(value_of(name));
  }
  for (const std::unique_ptr<Module>& callee : callees_) TRY(callee->run());
  return {};
}

hcl::Scope Module::scope_in(const std::string& file) {
  return {evaluation_.budget, file, std::bind_front(&Module::resolve, this),
          [this](const std::string& name, const hcl::Items& arguments) {
            return call_outside(name, arguments, evaluation_.root, evaluation_.budget, evaluation_.result);
          }};
}

hcl::Scope Module::callers_scope() const {
  hcl::Scope scope = call_.caller->scope_in(call_.declaration->file);
  scope.bound = call_.bound;
  return scope;
}

Result<Value> Module::resolve(const std::string& root, std::span<const Value> steps) {
  const std::size_t length = is_resource_kind(root) ? 2 : 1;
  std::string name = root;
  for (std::size_t i = 0; i < length; ++i) {
    if (i == steps.size() || !steps[i].is(Kind::Text) || steps[i].secret) return fail("a name must follow " + name);
    name = i == 0 && root == "resource" ? steps[i].text : fmt::format("{}.{}", name, steps[i].text);
  }
  if (root == "module") return read_module(name, steps.subspan(length));
  return hcl::traverse(TRY(value_of(name)), steps.subspan(length));
}

Result<Value> Module::value_of(const std::string& name) {
  if (name == "path.module") return hcl::text(call_.folder.string());
  if (name == "path.root") return hcl::text(".");
  if (name == "path.cwd") return absolute_path(evaluation_.root);
  if (name == "terraform.workspace" || name == "tofu.workspace" || name == "terraform.env")
    return hcl::text(workspace_of(evaluation_));
  if (const auto known = values_.find(name); known != values_.end()) return known->second;
  if (!declared_.contains(name)) return fail(name + " is not declared");
  Result<Value>& value = values_[name] = hcl::unknown(fmt::format("{}{}, which depends on itself", call_.prefix, name));
  value = compute(name, declared_.at(name));
  // Whatever it turns out to be, it is the same wherever it is used.
  if (value && value->is(Kind::Unknown) && hcl::outline_of(*value).empty())
    value = hcl::outlined(*value, hcl::blank_for(call_.prefix + name));
  return value;
}

Result<Value> Module::compute(const std::string& name, const Declared& declared) {
  const hcl::Block& block = declared.declaration->block;
  hcl::Scope scope = scope_in(declared.declaration->file);
  if (block.type == "variable") return variable(block, scope);
  if (block.type == "ephemeral") return hcl::unknown(call_.prefix + name);
  if (is_resource_kind(block.type) || block.type == "module")
    return expand(call_.prefix + name, *declared.declaration, scope);
  if (declared.value == nullptr) return Value();
  Value value = TRY(or_unknown(hcl::evaluate(declared.value->expression, scope)));
  value.secret |= block.type == "output" && value.is(Kind::Text) && is_sensitive(block);
  return value;
}

Result<std::optional<Value>> Module::input(const std::string& name) const {
  if (call_.caller == nullptr)
    return evaluation_.inputs.contains(name) ? std::optional(evaluation_.inputs.at(name)) : std::nullopt;
  TRY(evaluation_.budget.spend(call_.declaration->block.attributes.size()));
  const hcl::Attribute* argument = call_.declaration->block.find(name);
  if (argument == nullptr) return std::nullopt;
  hcl::Scope scope = callers_scope();
  return TRY(or_unknown(hcl::evaluate(argument->expression, scope)));
}

Result<Value> Module::variable(const hcl::Block& block, hcl::Scope& scope) {
  const std::string& name = block.labels[0];
  const hcl::Attribute* fallback = block.find("default");
  const std::optional<Value> given = TRY(input(name));
  const bool is_given = given && !(given->is(Kind::Null) && is_set(block, "nullable", false));
  if (!is_given && fallback == nullptr)
    return call_.caller == nullptr ? hcl::reference("var." + name)
                                   : hcl::unknown(fmt::format("the missing argument {}{}", call_.prefix, name));
  Result<Value> value = is_given ? *given : hcl::evaluate(fallback->expression, scope);
  if (value && is_sensitive(block)) {
    value->secret = true;
    value->encoded = nullptr;
    gather_texts(*value, evaluation_.result.secrets);
  }
  if (const hcl::Attribute* type = block.find("type"); value && type != nullptr) {
    value = hcl::conform(*value, type->expression, scope);
    if (!value) value = core::fail_in(fmt::format("{}:{}: var.{}", scope.file, type->line, name), value.error());
  }
  return or_unknown(value);
}

// A list for `count`, and a map for `for_each`.
Result<Value> Module::expand(const std::string& address, const Declaration& declaration, hcl::Scope& scope) {
  const hcl::Attribute* count = declaration.block.find("count");
  const hcl::Attribute* repeat = count != nullptr ? count : declaration.block.find("for_each");
  if (repeat == nullptr) return make(address, declaration, scope);
  Value over = TRY(or_unknown(hcl::evaluate(repeat->expression, scope)));
  over = TRY(or_unknown(count != nullptr                          ? hcl::convert(over, Kind::Number)
                        : over.contents || over.is(Kind::Unknown) ? Result<Value>(over)
                                                                  : fail("for_each is not a map or a set")));
  if (over.is(Kind::Unknown)) return leave_out(address, declaration, *repeat, over);
  // A set of ids has as many items as it shows, known or not.
  for (const Value& item : over.items()) {
    if (item.first_unknown() != nullptr && !(item.is_reference && item.is_filled))
      return leave_out(address, declaration, *repeat, *item.first_unknown());
  }
  hcl::Items items;
  for (std::int64_t i = 0; count != nullptr && i < hcl::whole(over); ++i) {
    scope.bound = {{"count", hcl::object({{"index", hcl::number(static_cast<double>(i))}})}};
    items.push_back(TRY(make(fmt::format("{}[{}]", address, i), declaration, scope)));
  }
  if (count != nullptr) return hcl::list(std::move(items));
  hcl::Entries entries;
  for (auto& [key, item] : TRY(hcl::pairs_of(over))) {
    key = hcl::convert(key, Kind::Text).value_or(key);
    item.secret |= over.secret;
    scope.bound = {{"each", hcl::object({{"key", key}, {"value", item}})}};
    const std::string name = hcl::settled(key).text;
    if (!entries.contains(name))
      entries[name] = TRY(make(fmt::format("{}[{}]", address, hcl::quote(name)), declaration, scope));
  }
  return hcl::object(std::move(entries));
}

Value Module::leave_out(const std::string& address, const Declaration& declaration, const hcl::Attribute& repeat,
                        const Value& unknown) {
  const hcl::Block& block = declaration.block;
  if (block.type == "data") return hcl::derived_from(unknown);
  evaluation_.result.left_out.push_back({address, block.labels[0], unknown.text});
  evaluation_.into.ask({declaration.file, repeat.line},
                       fmt::format("{} is left out: its {} comes from {}", address, repeat.name, unknown.text),
                       unknown.text.starts_with("var.") ? variables_advice : "");
  evaluation_.into.group_last("instances from " + unknown.text, block.labels[0]);
  return hcl::derived_from(unknown);
}

Result<Value> Module::make(const std::string& address, const Declaration& declaration, hcl::Scope& scope) {
  const hcl::Block& block = declaration.block;
  if (++evaluation_.instances > hcl::most_instances)
    return hcl::exceed(fmt::format("{}:{}: the number of resources", scope.file, block.line));
  if (block.type == "module") return call(address, declaration, scope);
  Instance instance{
      address, block.labels[0], block.type == "data", {scope.file, block.line, 1, block.span}, call_.places};
  TRY(read_arguments(block, scope, instance));
  if (const std::string kind = instance.type.substr(0, instance.type.find('_')); kind == "azurerm" || kind == "azapi") {
    const hcl::Attribute* provider = block.find("provider");
    instance.subscription = TRY(or_unknown(provider != nullptr ? subscription_of(provider->expression, scope)
                                                               : subscription_of(kind, Value())));
  }
  return evaluation_.result.instances.emplace_back(std::move(instance)).seen();
}

Result<Configuration> read_terraform_folder(const fs::path& folder, const Variables& variables, Imported& into) {
  Evaluation evaluation{.root = folder, .variables = variables, .into = into, .fetched = fetched_modules(folder)};
  Module root(evaluation, {});
  TRY(root.load());
  evaluation.inputs = TRY(read_inputs(root, evaluation));
  TRY(root.run());
  evaluation.result.is_before_azurerm5 =
      rules_out_azurerm5(azurerm_version(folder, evaluation.folders.at((folder / ".").lexically_normal())));
  return std::move(evaluation.result);
}

}  // namespace azkctl::convert
