#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "config/choices.h"
#include "convert/terraform/configuration.h"
#include "terraform/hcl/functions.h"
#include "terraform/hcl/limits.h"
#include "terraform/hcl/write.h"

namespace azkctl::convert {
namespace {

namespace fs = std::filesystem;
using hcl::Kind;
using hcl::Value;

// What the modules of one configuration share.
struct Evaluation {
  fs::path root;
  Imported& into;
  hcl::Budget budget;
  Configuration result;
  std::size_t instances = 0;
  std::map<fs::path, std::vector<Declaration>> folders;
};

// Terraform would stop at such an error. Here it matters only if the value is one that the cluster needs.
Result<Value> or_unknown(Result<Value> value) {
  if (value || value.error().code == hcl::over_limit) return value;
  return hcl::unknown(fmt::format("an expression that fails ({})", value.error().message));
}

bool is_set(const hcl::Block& block, std::string_view name, bool to) {
  const hcl::Attribute* attribute = block.find(name);
  return attribute != nullptr && attribute->expression.value.is(Kind::Bool) &&
         attribute->expression.value.is_true() == to;
}

void gather_texts(const Value& value, std::vector<std::string>& texts) {
  if (value.is(Kind::Text)) texts.push_back(value.text);
  for (const Value& item : value.items()) gather_texts(item, texts);
  for (const auto& [key, item] : value.entries()) gather_texts(item, texts);
}

// Each value is computed when it is first asked for, and once.
class Module {
 public:
  // `key` is as Terraform's list of fetched modules has it, and `folder` is relative to the root module's.
  Module(Evaluation& evaluation, std::string prefix, std::string key, fs::path folder, hcl::Entries inputs,
         std::vector<Place> calls = {})
      : evaluation_(evaluation),
        prefix_(std::move(prefix)),
        key_(std::move(key)),
        folder_(std::move(folder)),
        inputs_(std::move(inputs)),
        calls_(std::move(calls)) {}

  Result<> load() {
    const fs::path path = (evaluation_.root / folder_).lexically_normal();
    if (!evaluation_.folders.contains(path)) evaluation_.folders[path] = TRY(read_declarations(path));
    for (const Declaration& each : evaluation_.folders.at(path)) {
      const hcl::Block& block = each.block;
      TRY(evaluation_.budget.spend(sizeof(Value) * (1 + block.attributes.size())));
      if (block.type == "locals") {
        for (const hcl::Attribute& local : block.attributes) declared_["local." + local.name] = &each;
      }
      if (prefix_.empty() && block.type == "provider" && block.labels == std::vector<std::string>{"azurerm"} &&
          block.find("alias") == nullptr)
        declared_["provider.subscription_id"] = &each;
      const bool is_resource = block.type == "resource" || block.type == "data";
      if (!is_resource && block.type != "variable" && block.type != "module" && block.type != "output") continue;
      if (block.labels.size() != (is_resource ? 2U : 1U))
        return fail(fmt::format("{}:{}: a {} block has {}", each.file, block.line, block.type,
                                is_resource ? "a type and a name" : "one name"));
      const std::string start = block.type == "variable" ? "var." : block.type == "resource" ? "" : block.type + ".";
      if (!declared_.emplace(start + core::join(block.labels, "."), &each).second)
        return fail(
            fmt::format("{}:{}: {}{} is declared twice", each.file, block.line, start, core::join(block.labels, ".")));
    }
    return {};
  }

  // Null if there is none.
  const Declaration* declaration(const std::string& name) const {
    return declared_.contains(name) ? declared_.at(name) : nullptr;
  }
  hcl::Entries& inputs() { return inputs_; }

  // Makes every resource, and returns the outputs.
  Result<Value> run() {
    hcl::Entries outputs;
    for (const auto& [name, each] : declared_) {
      if (name.starts_with("var.") || name.starts_with("local.") || (name.starts_with("output.") && prefix_.empty()))
        continue;
      const Value value = TRY(value_of(name));
      if (name.starts_with("output.")) outputs[each->block.labels[0]] = value;
      if (name.starts_with("provider.")) evaluation_.result.subscription = value;
    }
    return hcl::object(std::move(outputs));
  }

 private:
  hcl::Scope scope_in(const std::string& file) {
    return {evaluation_.budget, file,
            [this](const std::string& root, const std::string& name) { return value_of(root + "." + name); },
            [this](const std::string& name, const hcl::Items& arguments) {
              return call_outside(name, arguments, evaluation_.root, evaluation_.budget, evaluation_.result);
            }};
  }

  Result<Value> value_of(const std::string& name) {
    if (name == "path.module") return hcl::text(folder_.string());
    if (name == "path.root" || name == "path.cwd") return hcl::text(".");
    if (name == "terraform.workspace")
      return hcl::text(
          std::string(core::trim(read_source(evaluation_.root / ".terraform/environment").value_or("default"))));
    if (!declared_.contains(name)) return fail(name + " is not declared");
    const auto [known, is_new] =
        values_.emplace(name, hcl::unknown(fmt::format("{}{}, which depends on itself", prefix_, name)));
    if (is_new) known->second = TRY(compute(name, *declared_.at(name)));
    return known->second;
  }

  Result<Value> compute(const std::string& name, const Declaration& declaration) {
    const hcl::Block& block = declaration.block;
    hcl::Scope scope = scope_in(declaration.file);
    if (block.type == "variable") return variable(block, scope);
    if (block.type == "resource" || block.type == "data" || block.type == "module")
      return expand(prefix_ + name, block, scope);
    const hcl::Attribute* attribute = block.find(block.type == "output" ? "value" : name.substr(name.find('.') + 1));
    return attribute != nullptr ? or_unknown(hcl::evaluate(attribute->expression, scope)) : Value();
  }

  Result<Value> variable(const hcl::Block& block, hcl::Scope& scope) {
    const std::string& name = block.labels[0];
    const hcl::Attribute* fallback = block.find("default");
    const bool is_given = inputs_.contains(name) && !(inputs_[name].is(Kind::Null) && is_set(block, "nullable", false));
    if (!is_given && fallback == nullptr)
      return prefix_.empty() ? hcl::reference("var." + name)
                             : hcl::unknown(fmt::format("the missing argument {}{}", prefix_, name));
    Result<Value> value = is_given ? inputs_[name] : hcl::evaluate(fallback->expression, scope);
    if (const hcl::Attribute* type = block.find("type"); value && type != nullptr) {
      value = hcl::conform(*value, type->expression, scope);
      if (!value) value = core::fail_in(fmt::format("{}:{}: var.{}", scope.file, type->line, name), value.error());
    }
    if (value && (is_set(block, "sensitive", true) || is_set(block, "ephemeral", true))) {
      value->secret = true;
      gather_texts(*value, evaluation_.result.secrets);
    }
    return or_unknown(value);
  }

  Result<Value> make(const std::string& address, const hcl::Block& block, hcl::Scope& scope) {
    if (++evaluation_.instances > hcl::most_instances)
      return hcl::exceed(fmt::format("{}:{}: the number of resources", scope.file, block.line));
    Instance instance{address, block.labels[0], block.type == "data", {scope.file, block.line, 1, block.span}, calls_};
    instance.written = TRY(body_of(block, address, scope, instance));
    if (block.type == "module") return call(instance, block.labels[0]);
    return evaluation_.result.instances.emplace_back(std::move(instance)).seen();
  }

  // A list for `count`, and a map for `for_each`.
  Result<Value> expand(const std::string& address, const hcl::Block& block, hcl::Scope& scope) {
    const hcl::Attribute* count = block.find("count");
    const hcl::Attribute* repeat = count != nullptr ? count : block.find("for_each");
    if (repeat == nullptr) return make(address, block, scope);
    Value over = TRY(or_unknown(hcl::evaluate(repeat->expression, scope)));
    over = TRY(or_unknown(count != nullptr                                ? hcl::convert(over, Kind::Number)
                          : hcl::pairs_of(over) || over.is(Kind::Unknown) ? Result<Value>(over)
                                                                          : fail("it is no map or set")));
    if (const Value* open = over.is(Kind::Object) ? nullptr : over.first_unknown()) {
      evaluation_.result.left_out.push_back({address, block.labels[0], open->text});
      evaluation_.into.ask({scope.file, repeat->line},
                           fmt::format("{} is left out: its {} comes from {}", address, repeat->name, open->text),
                           open->text.starts_with("var.") ? "pass --var NAME=VALUE or --var-file FILE" : "");
      return hcl::derived_from(*open);
    }
    hcl::Items items;
    for (std::int64_t i = 0; count != nullptr && i < hcl::whole(over); ++i) {
      scope.bound = {{"count", hcl::object({{"index", hcl::number(static_cast<double>(i))}})}};
      items.push_back(TRY(make(fmt::format("{}[{}]", address, i), block, scope)));
    }
    if (count != nullptr) return hcl::list(std::move(items));
    hcl::Entries entries;
    for (auto& [key, item] : TRY(hcl::pairs_of(over))) {
      key = hcl::convert(key, Kind::Text).value_or(key);
      item.secret |= over.secret;
      scope.bound = {{"each", hcl::object({{"key", key}, {"value", item}})}};
      entries[key.text] = TRY(make(fmt::format("{}[{}]", address, hcl::quote(key.text)), block, scope));
    }
    return hcl::object(std::move(entries));
  }

  // Adds a `dynamic` block's bodies to `blocks`. Returns what it runs over, which may be unknown.
  Result<Value> unroll(const hcl::Block& dynamic, const std::string& address, hcl::Scope& scope, Instance& instance,
                       hcl::Items& blocks) {
    const hcl::Attribute* repeat = dynamic.find("for_each");
    const hcl::Attribute* iterator = dynamic.find("iterator");
    const auto content = std::ranges::find(dynamic.blocks, "content", &hcl::Block::type);
    if (repeat == nullptr || content == dynamic.blocks.end())
      return fail(fmt::format("{}:{}: a dynamic block needs for_each and content", scope.file, dynamic.line));
    Value over = TRY(or_unknown(hcl::evaluate(repeat->expression, scope)));
    const auto pairs = hcl::pairs_of(over);
    if (!pairs)
      return over.is(Kind::Unknown) || over.is(Kind::Null) ? over : hcl::unknown("a for_each that is no collection");
    for (auto [key, item] : *pairs) {
      item.secret |= over.secret;
      scope.bound.emplace_back(iterator != nullptr ? iterator->expression.name : dynamic.labels[0],
                               hcl::object({{"key", key}, {"value", item}}));
      blocks.push_back(TRY(body_of(*content, fmt::format("{}[{}]", address, blocks.size()), scope, instance)));
      scope.bound.pop_back();
    }
    return over;
  }

  Result<Value> body_of(const hcl::Block& block, const std::string& address, hcl::Scope& scope, Instance& instance) {
    TRY(evaluation_.budget.spend(4 * (sizeof(Value) + address.size()) *
                                 (1 + block.attributes.size() + block.blocks.size())));
    const bool is_top = address == instance.address;
    hcl::Entries entries;
    for (const hcl::Attribute& attribute : block.attributes) {
      if (is_top && std::ranges::contains(config::words("count", "for_each", "depends_on", "provider", "providers"),
                                          attribute.name))
        continue;
      const Value value = TRY(or_unknown(hcl::evaluate(attribute.expression, scope)));
      if (!value.is(Kind::Null) || block.type == "module") entries[attribute.name] = value;
      instance.places[address + "." + attribute.name] = {scope.file, attribute.line, 1, attribute.span};
    }
    std::map<std::string, hcl::Items> blocks;
    for (const hcl::Block& inner : block.blocks) {
      const bool is_dynamic = inner.type == "dynamic" && inner.labels.size() == 1;
      const std::string& type = is_dynamic ? inner.labels[0] : inner.type;
      const std::string below = fmt::format("{}.{}", address, type);
      hcl::Items& alike = blocks[type];
      if (alike.empty()) instance.places[below] = {scope.file, inner.line, 1, inner.span};
      if (const hcl::Attribute* ignored = type == "lifecycle" ? inner.find("ignore_changes") : nullptr) {
        for (const hcl::Expression& path : ignored->expression.parts) instance.ignored.insert(path.name);
      }
      if (const hcl::Attribute* guard = type == "lifecycle" ? inner.find("prevent_destroy") : nullptr)
        instance.prevents_destroy = TRY(or_unknown(hcl::evaluate(guard->expression, scope))).is_true();
      if (is_dynamic) {
        if (const Value over = TRY(unroll(inner, below, scope, instance, alike)); over.is(Kind::Unknown))
          entries[type] = hcl::derived_from(over);
      } else if (type != "lifecycle") {
        alike.push_back(type == "provisioner"
                            ? hcl::object({})
                            : TRY(body_of(inner, fmt::format("{}[{}]", below, alike.size()), scope, instance)));
      }
    }
    for (auto& [type, alike] : blocks) {
      if (!alike.empty()) entries.emplace(type, hcl::list(std::move(alike)));
    }
    return hcl::object(std::move(entries), address);
  }

  // Of a local module, or of one that `terraform init` has fetched. Empty if it is neither.
  fs::path folder_of(const std::string& source, const std::string& key) const {
    if (source.starts_with("./") || source.starts_with("../")) return (folder_ / source).lexically_normal();
    const Json fetched =
        read_source(evaluation_.root / ".terraform/modules/modules.json").and_then(core::parse_json).value_or(Json());
    for (const Json& each : core::list_at(fetched, "/Modules")) {
      if (core::text_at(each, "/Key") == key) return core::text_at(each, "/Dir");
    }
    return {};
  }

  Result<Value> call(const Instance& call, const std::string& name) {
    const std::string key = key_.empty() ? name : key_ + "." + name;
    if (std::ranges::count(key, '.') >= hcl::deepest_module)
      return hcl::exceed(fmt::format("{}:{}: the nesting of modules", call.place.file, call.place.line));
    const fs::path folder = folder_of(call.written["source"].text, key);
    if (std::error_code ignored; folder.empty() || !fs::is_directory(evaluation_.root / folder, ignored)) {
      evaluation_.result.left_out.push_back({call.address, name, "its source, which `terraform init` fetches"});
      evaluation_.into.drop(
          call.place, call.address + " is left out: its source is not on this machine",
          folder.empty() ? "`terraform init` fetches it; then import again" : "there is no folder " + folder.string());
      return hcl::reference(call.address);
    }
    std::vector<Place> calls = calls_;
    calls.push_back(call.place);
    Module inner(evaluation_, call.address + ".", key, folder, call.written.entries(), std::move(calls));
    if (const Result<> loaded = inner.load(); !loaded)
      return core::fail_in(fmt::format("{}:{}: {}", call.place.file, call.place.line, call.address), loaded.error());
    return inner.run();
  }

  Evaluation& evaluation_;
  std::string prefix_;
  std::string key_;
  fs::path folder_;
  hcl::Entries inputs_;
  std::vector<Place> calls_;
  std::map<std::string, const Declaration*> declared_;  // By the name that expressions use.
  std::map<std::string, Value> values_;
};

Result<> read_variable_file(const fs::path& path, hcl::Entries& values, hcl::Budget& budget) {
  const std::string source = TRY(read_source(path));
  if (path.extension() == ".json") {
    const Result<Json> parsed = core::parse_json(source);
    if (!parsed) return core::fail_in(path, parsed.error());
    for (const Value all = hcl::from_json(*parsed); const auto& [name, value] : all.entries()) values[name] = value;
    return {};
  }
  hcl::Scope scope{budget, path};
  for (const hcl::Block file = TRY(hcl::parse_file(source, path)); const hcl::Attribute& attribute : file.attributes)
    values[attribute.name] = TRY(hcl::evaluate(attribute.expression, scope));
  return {};
}

// In Terraform's order.
std::vector<std::string> variable_files(const fs::path& folder, const Variables& variables) {
  std::set<std::pair<bool, std::string>> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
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
Result<> set_variable(Module& root, const std::string& setting, hcl::Budget& budget) {
  const std::string name = setting.substr(0, setting.find('='));
  const Declaration* declaration = root.declaration("var." + name);
  if (name == setting) return fail("--var takes NAME=VALUE");
  if (declaration == nullptr) return fail(fmt::format("--var: the configuration has no variable '{}'", name));
  const hcl::Attribute* type = declaration->block.find("type");
  const bool is_plain =
      type == nullptr || std::ranges::contains(config::words("string", "number", "bool", ""), type->expression.name);
  const std::string written = setting.substr(name.size() + 1);
  hcl::Scope scope{budget, "--var " + name};
  const Value value =
      is_plain ? hcl::text(written) : TRY(hcl::evaluate(TRY(hcl::parse_expression(written, scope.file)), scope));
  if (const Result<Value> fits = type != nullptr ? hcl::conform(value, type->expression, scope) : value; !fits)
    return core::fail_in(scope.file, fits.error());
  root.inputs()[name] = value;
  return {};
}

}  // namespace

hcl::Value Instance::seen() const {
  hcl::Entries entries = written.entries();
  std::erase_if(entries,
                [](const auto& entry) { return entry.second.is(Kind::Unknown) && !entry.second.is_reference; });
  return hcl::object(std::move(entries), address);
}

Result<Configuration> read_terraform_folder(const fs::path& folder, const Variables& variables, Imported& into) {
  Evaluation evaluation{folder, into};
  Module root(evaluation, "", "", ".", {});
  TRY(root.load());
  for (const std::string& setting : variables.environment) {
    if (root.declaration("var." + setting.substr(0, setting.find('='))) != nullptr)
      TRY(set_variable(root, setting, evaluation.budget));
  }
  for (const std::string& file : variable_files(folder, variables))
    TRY(read_variable_file(file, root.inputs(), evaluation.budget));
  for (const std::string& setting : variables.settings) TRY(set_variable(root, setting, evaluation.budget));
  TRY(root.run());
  return std::move(evaluation.result);
}

}  // namespace azkctl::convert
