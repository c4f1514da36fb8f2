// What passes between a module and those that it calls: their outputs, and its providers.
#include <fmt/format.h>

#include "convert/terraform/module.h"
#include "terraform/hcl/limits.h"

namespace azkctl::convert {
namespace {

// Terraform 0.11 wrote these names in quotes.
std::string dotted_name(const hcl::Expression& name) {
  if (name.form == hcl::Form::Attribute) return fmt::format("{}.{}", dotted_name(name.parts[0]), name.name);
  return name.form == hcl::Form::Name ? name.name : name.value.text;
}

// Such a block only declares that the module is given a provider.
bool is_placeholder(const hcl::Block& provider) {
  return provider.blocks.empty() && std::ranges::all_of(provider.attributes, [](const hcl::Attribute& each) {
           return each.name == "alias" || each.name == "version";
         });
}

}  // namespace

std::string provider_name(const hcl::Block& provider) {
  const hcl::Attribute* alias = provider.find("alias");
  return provider.labels[0] + (alias != nullptr ? "." + alias->expression.value.text : "");
}

// The value of a call is the callee's number, which `read_module` turns into its outputs.
Result<hcl::Value> Module::call(const std::string& address, const Declaration& declaration, hcl::Scope& scope) {
  const hcl::Block& block = declaration.block;
  const std::string& name = block.labels[0];
  const Place place{scope.file, block.line, 1, block.span};
  if (std::ssize(call_.places) >= hcl::deepest_module)
    return hcl::exceed(fmt::format("{}:{}: the nesting of modules", place.file, place.line));
  Call call{this, &declaration, scope.bound, address + ".", call_.key.empty() ? name : call_.key + "." + name,
            {},   call_.places};
  call.places.push_back(place);

  const hcl::Attribute* written = block.find("source");
  const hcl::Value source =
      written != nullptr ? TRY(or_unknown(hcl::evaluate(written->expression, scope))) : hcl::Value();
  if (source.text.starts_with("./") || source.text.starts_with("../")) {
    call.folder = (call_.folder / source.text).lexically_normal();
  } else if (evaluation_.fetched.contains(call.key)) {
    call.folder = evaluation_.fetched.at(call.key);
  }
  if (std::error_code ignored;
      call.folder.empty() || !std::filesystem::is_directory(evaluation_.root / call.folder, ignored)) {
    evaluation_.result.left_out.push_back({address, name, "its source, which `terraform init` fetches"});
    evaluation_.into.leave_out(place, address, name, "its source is not on this machine",
                               call.folder.empty() ? "`terraform init` fetches it; then import again"
                                                   : "there is no folder " + call.folder.string());
    return hcl::reference(address);
  }
  if (const Result<> loaded = callees_.emplace_back(std::make_unique<Module>(evaluation_, std::move(call)))->load();
      !loaded)
    return core::fail_in(fmt::format("{}:{}: {}", place.file, place.line, address), loaded.error());
  return hcl::number(static_cast<double>(callees_.size() - 1));
}

// `callees` is the value of one call, or a list or a map of such.
Result<hcl::Value> Module::outputs_of(const hcl::Value& callees) {
  if (callees.is(hcl::Kind::Unknown)) return callees;
  TRY(evaluation_.budget.spend(callees.weight()));
  hcl::Items items;
  hcl::Entries entries;
  for (const hcl::Value& each : callees.items()) items.push_back(TRY(outputs_of(each)));
  for (const auto& [key, each] : callees.entries()) entries[key] = TRY(outputs_of(each));
  if (callees.is(hcl::Kind::Number)) {
    Module& callee = *callees_.at(static_cast<std::size_t>(callees.number));
    TRY(evaluation_.budget.spend(callee.declared_.size() * sizeof(hcl::Value)));
    for (const auto& [name, declared] : callee.declared_) {
      const hcl::Block& block = declared.declaration->block;
      if (block.type == "output") entries[block.labels[0]] = TRY(callee.value_of(name));
    }
  }
  return callees.is_sequence() ? hcl::list(std::move(items)) : hcl::object(std::move(entries));
}

// Computes no other output than the one that is named.
Result<hcl::Value> Module::read_module(const std::string& name, std::span<const hcl::Value> steps) {
  hcl::Value callees = TRY(value_of(name));
  if (steps.empty()) {
    const std::string whole = name + ".*";
    if (!values_.contains(whole)) values_.emplace(whole, outputs_of(callees));
    return values_.at(whole);
  }
  if (callees.contents) {
    callees = TRY(hcl::index_into(callees, steps[0]));
    steps = steps.subspan(1);
  }
  if (!callees.is(hcl::Kind::Number) || steps.empty() || !steps[0].is(hcl::Kind::Text) || steps[0].secret)
    return hcl::traverse(TRY(outputs_of(callees)), steps);
  Module& callee = *callees_.at(static_cast<std::size_t>(callees.number));
  return hcl::traverse(TRY(callee.value_of("output." + steps[0].text)), steps.subspan(1));
}

// In OpenTofu a provider may have `for_each`, and its name a key.
Result<hcl::Value> Module::subscription_of(const hcl::Expression& provider, hcl::Scope& scope) {
  if (provider.form != hcl::Form::Index) return subscription_of(dotted_name(provider), hcl::Value());
  const hcl::Value key = TRY(hcl::evaluate(provider.parts[1], scope));
  return subscription_of(dotted_name(provider.parts[0]), key);
}

// A module's provider is the one that its call passes, or its own, or else the caller's if it has no alias:
// developer.hashicorp.com/terraform/language/modules/develop/providers.
Result<hcl::Value> Module::subscription_of(const std::string& provider, const hcl::Value& key) {
  const hcl::Attribute* passed = call_.caller != nullptr ? call_.declaration->block.find("providers") : nullptr;
  for (std::size_t i = 0; passed != nullptr && i + 1 < passed->expression.parts.size(); i += 2) {
    if (dotted_name(passed->expression.parts[i]) != provider) continue;
    hcl::Scope scope = callers_scope();
    return call_.caller->subscription_of(passed->expression.parts[i + 1], scope);
  }
  const Declaration* own = declaration("provider." + provider);
  if (own == nullptr || (call_.caller != nullptr && is_placeholder(own->block))) {
    if (provider.contains('.') && call_.caller != nullptr)
      return hcl::unknown(fmt::format("the provider {}{}, which is not passed in", call_.prefix, provider));
    if (provider.contains('.')) return hcl::unknown(fmt::format("the provider {}, which is not configured", provider));
    if (call_.caller != nullptr) return call_.caller->subscription_of(provider, key);
  }
  hcl::Value subscription;
  if (const hcl::Attribute* written = own != nullptr ? own->block.find("subscription_id") : nullptr) {
    hcl::Scope scope = scope_in(own->file);
    if (const hcl::Attribute* repeat = own->block.find("for_each")) {
      const hcl::Value over = TRY(hcl::evaluate(repeat->expression, scope));
      const hcl::Value item = over.is(hcl::Kind::Set) ? key : TRY(hcl::index_into(over, key));
      scope.bound = {{"each", hcl::object({{"key", key}, {"value", item}})}};
    }
    subscription = TRY(hcl::evaluate(written->expression, scope));
  }
  if (!subscription.text.empty()) return subscription;
  return evaluation_.variables.subscription.empty() ? hcl::Value() : hcl::text(evaluation_.variables.subscription);
}

}  // namespace azkctl::convert
