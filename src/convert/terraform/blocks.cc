// A resource's block as a value. Inner blocks, dynamic or not, become lists of objects.
#include <fmt/format.h>

#include "config/choices.h"
#include "convert/terraform/module.h"

namespace azkctl::convert {
namespace {

Result<hcl::Value> value_of_block(const hcl::Block& block, const std::string& address, hcl::Scope& scope,
                                  Instance& instance);

Result<> read_lifecycle(const hcl::Block& lifecycle, hcl::Scope& scope, Instance& instance) {
  if (const hcl::Attribute* ignored = lifecycle.find("ignore_changes")) {
    for (const hcl::Expression& path : ignored->expression.parts) instance.ignored.insert(path.name);
  }
  if (const hcl::Attribute* guard = lifecycle.find("prevent_destroy"))
    instance.prevents_destroy = TRY(or_unknown(hcl::evaluate(guard->expression, scope))).is_true();
  return {};
}

// Adds a `dynamic` block's bodies to `blocks`. Returns what it runs over, which may be unknown.
Result<hcl::Value> unroll(const hcl::Block& dynamic, const std::string& address, hcl::Scope& scope, Instance& instance,
                          hcl::Items& blocks) {
  const hcl::Attribute* repeat = dynamic.find("for_each");
  const hcl::Attribute* iterator = dynamic.find("iterator");
  const auto content = std::ranges::find(dynamic.blocks, "content", &hcl::Block::type);
  if (repeat == nullptr || content == dynamic.blocks.end())
    return fail(fmt::format("{}:{}: a dynamic block needs for_each and content", scope.file, dynamic.line));
  hcl::Value over = TRY(or_unknown(hcl::evaluate(repeat->expression, scope)));
  const auto pairs = hcl::pairs_of(over);
  if (!pairs)
    return over.is(hcl::Kind::Unknown) || over.is(hcl::Kind::Null)
               ? over
               : hcl::unknown("a for_each that is not a collection");
  for (auto [key, item] : *pairs) {
    item.secret |= over.secret;
    scope.bound.emplace_back(iterator != nullptr ? iterator->expression.name : dynamic.labels[0],
                             hcl::object({{"key", key}, {"value", item}}));
    blocks.push_back(TRY(value_of_block(*content, fmt::format("{}[{}]", address, blocks.size()), scope, instance)));
    scope.bound.pop_back();
  }
  return over;
}

Result<hcl::Value> value_of_block(const hcl::Block& block, const std::string& address, hcl::Scope& scope,
                                  Instance& instance) {
  TRY(scope.budget.spend(4 * (sizeof(hcl::Value) + address.size()) *
                         (1 + block.attributes.size() + block.blocks.size())));
  const bool is_top = address == instance.address;
  hcl::Entries entries;
  for (const hcl::Attribute& attribute : block.attributes) {
    if (is_top && std::ranges::contains(config::words("count", "for_each", "depends_on", "provider"), attribute.name))
      continue;
    const hcl::Value value = TRY(or_unknown(hcl::evaluate(attribute.expression, scope)));
    if (!value.is(hcl::Kind::Null)) entries[attribute.name] = value;
    instance.places[address + "." + attribute.name] = {scope.file, attribute.line, 1, attribute.span};
  }
  std::map<std::string, hcl::Items> blocks;
  for (const hcl::Block& inner : block.blocks) {
    const bool is_dynamic = inner.type == "dynamic" && inner.labels.size() == 1;
    const std::string& type = is_dynamic ? inner.labels[0] : inner.type;
    const std::string below = fmt::format("{}.{}", address, type);
    hcl::Items& alike = blocks[type];
    if (alike.empty()) instance.places[below] = {scope.file, inner.line, 1, inner.span};
    if (type == "lifecycle") {
      TRY(read_lifecycle(inner, scope, instance));
    } else if (is_dynamic) {
      if (const hcl::Value over = TRY(unroll(inner, below, scope, instance, alike)); over.is(hcl::Kind::Unknown))
        entries[type] = hcl::derived_from(over);
    } else {
      alike.push_back(type == "provisioner" || type == "connection"
                          ? hcl::object({})
                          : TRY(value_of_block(inner, fmt::format("{}[{}]", below, alike.size()), scope, instance)));
    }
  }
  for (auto& [type, alike] : blocks) {
    if (!alike.empty()) entries.emplace(type, hcl::list(std::move(alike)));
  }
  return hcl::object(std::move(entries), address);
}

}  // namespace

Result<> read_arguments(const hcl::Block& block, hcl::Scope& scope, Instance& instance) {
  instance.written = TRY(value_of_block(block, instance.address, scope, instance));
  return {};
}

}  // namespace azkctl::convert
