// HCL's syntax as trees: github.com/hashicorp/hcl/blob/main/hclsyntax/spec.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "terraform/hcl/value.h"

namespace azkctl::hcl {

enum class Form {
  Literal,      // `value`.
  Name,         // `name`.
  Attribute,    // parts[0].name
  Index,        // parts[0][parts[1]]
  Splat,        // parts[1] for each item of parts[0], which it knows by the name `*`.
  Call,         // name(parts), the last spread out if `has_dots`.
  Operator,     // `name` on one part or two.
  Conditional,  // parts[0] ? parts[1] : parts[2]
  Tuple,
  Object,    // Keys and values in turn.
  For,       // for key_name, name in parts[0] : parts[3] => parts[2] if parts[1]. A tuple's has no parts[3].
  Template,  // The parts as one text.
  Join,      // The items of parts[0] as one text.
};

struct Expression {
  Form form = Form::Literal;
  int line = 0;
  int height = 1;
  bool has_dots = false;
  std::string name;
  std::string key_name;
  Value value;
  std::vector<Expression> parts;
  Span span;
};

struct Attribute {
  std::string name;
  int line = 0;
  Expression expression;
  Span span;  // Of its name.
};

// A file is a block without a type.
struct Block {
  std::string type;
  std::vector<std::string> labels;
  int line = 0;
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;
  Span span;  // Of its type and labels.

  const Attribute* find(std::string_view name) const;  // Null if absent.
};

// The text is UTF-8. An error starts with FILE:LINE:COLUMN.
Result<Block> parse_file(std::string_view source, const std::string& file);
Result<Expression> parse_expression(std::string_view source, const std::string& file);
Result<Expression> parse_template(std::string_view source, const std::string& file);

// As literals, tuples and objects. Which of them are blocks or templates is for the reader to say.
Result<Expression> parse_json(std::string_view source, const std::string& file);

// Gives the whole tree one position. It is for an expression that was parsed from a string within JSON.
void relocate(Expression& expression, int line, const Span& span);

}  // namespace azkctl::hcl
