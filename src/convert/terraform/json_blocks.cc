// A *.tf.json file as the blocks that it stands for: developer.hashicorp.com/terraform/language/syntax/json.
#include <fmt/format.h>

#include "config/choices.h"
#include "convert/terraform/module.h"

namespace azkctl::convert {
namespace {

using hcl::Expression;
using hcl::Form;

bool is_text(const Expression& json) { return json.form == Form::Literal && json.value.is(hcl::Kind::Text); }

// Parses each text within it, as a template or as an expression.
Result<> parse_texts(Expression& json, Result<Expression> (*parse)(std::string_view, const std::string&)) {
  for (Expression& part : json.parts) TRY(parse_texts(part, parse));
  if (!is_text(json)) return {};
  Expression parsed =
      TRY(parse(json.value.text, fmt::format("{}:{}: in the text at line", json.span.file->name, json.line)));
  hcl::relocate(parsed, json.line, json.span);
  json = std::move(parsed);
  return {};
}

// JSON does not say whether an object is a block or a map, and only the provider knows. Of azurerm's arguments that
// azkctl reads, all but a few are blocks.
bool is_inner_block(const hcl::Block& top, const std::string& name, const Expression& json) {
  constexpr auto blocks =
      config::words("lifecycle", "dynamic", "content", "provisioner", "connection", "timeouts", "identity");
  constexpr auto maps = config::words("tags", "node_labels", "for_each", "configuration_settings", "app_settings");
  const Expression& first = json.form == Form::Tuple && !json.parts.empty() ? json.parts[0] : json;
  if (first.form != Form::Object) return false;
  if (top.type == "provider") return true;
  if (top.type != "resource" && top.type != "data") return false;
  return std::ranges::contains(blocks, name) ||
         (top.labels[0].starts_with("azurerm_") && !std::ranges::contains(maps, name));
}

Result<> read_argument(const hcl::Block& top, const hcl::Block& block, hcl::Attribute& argument) {
  if (top.type == "variable")
    return argument.name == "type" ? parse_texts(argument.expression, hcl::parse_expression) : Result<>();
  const bool names_things =
      block.type != "locals" &&
      std::ranges::contains(config::words("provider", "providers", "ignore_changes", "iterator"), argument.name);
  return parse_texts(argument.expression, names_things ? hcl::parse_expression : hcl::parse_template);
}

// `block` has its type, and gets so many more labels from the keys around its body. `top` is null at the top.
Result<> add_blocks(hcl::Block block, std::size_t labels, Expression& json, const hcl::Block* top,
                    std::vector<hcl::Block>& into) {
  if (json.form == Form::Tuple) {
    for (Expression& each : json.parts) TRY(add_blocks(block, labels, each, top, into));
    return {};
  }
  if (json.form != Form::Object)
    return fail(fmt::format("{}:{}: a {} block must be an object", json.span.file->name, json.line, block.type));
  const hcl::Block& outermost = top != nullptr ? *top : block;
  for (std::size_t i = 0; i < json.parts.size(); i += 2) {
    const Expression& key = json.parts[i];
    const std::string& name = key.value.text;
    Expression& value = json.parts[i + 1];
    if (name == "//") continue;  // A comment.
    if (labels > 0) {
      hcl::Block labelled{.type = block.type, .labels = block.labels, .line = key.line, .span = key.span};
      labelled.labels.push_back(name);
      TRY(add_blocks(std::move(labelled), labels - 1, value, top, into));
    } else if (is_inner_block(outermost, name, value)) {
      TRY(add_blocks({.type = name, .line = key.line, .span = key.span},
                     name == "dynamic" || name == "provisioner" ? 1 : 0, value, &outermost, block.blocks));
    } else {
      TRY(read_argument(outermost, block, block.attributes.emplace_back(name, key.line, std::move(value), key.span)));
    }
  }
  if (labels == 0) into.push_back(std::move(block));
  return {};
}

}  // namespace

Result<hcl::Block> parse_json_blocks(std::string_view source, const std::string& file) {
  static const std::map<std::string, std::size_t> label_counts{{"locals", 0}, {"variable", 1}, {"output", 1},
                                                               {"module", 1}, {"provider", 1}, {"resource", 2},
                                                               {"data", 2},   {"ephemeral", 2}};
  Expression json = TRY(hcl::parse_json(source, file));
  if (json.form != Form::Object) return fail(fmt::format("{}:{}: the file must hold an object", file, json.line));
  hcl::Block whole;
  for (std::size_t i = 0; i < json.parts.size(); i += 2) {
    const Expression& key = json.parts[i];
    if (const auto known = label_counts.find(key.value.text); known != label_counts.end())
      TRY(add_blocks({.type = known->first, .line = key.line, .span = key.span}, known->second, json.parts[i + 1],
                     nullptr, whole.blocks));
  }
  return whole;
}

}  // namespace azkctl::convert
