// HCL's JSON syntax: github.com/hashicorp/hcl/blob/main/json/spec.md. A JSON library would not say where a value
// stands.
#include <nlohmann/json.hpp>

#include "terraform/hcl/parser.h"

namespace azkctl::hcl {

Expression Parser::json_value() {
  skip(true);
  enclosed_ = true;
  const int first_line = line();
  const std::size_t start = at_;
  Expression result;
  if (take("{")) {
    result = json_members(Form::Object, "}");
  } else if (take("[")) {
    result = json_members(Form::Tuple, "]");
  } else {
    result.value = json_scalar();
  }
  result.line = first_line;
  result.span = span_from(start);
  return result;
}

Expression Parser::json_members(Form form, std::string_view closer) {
  const int start = line();
  std::vector<Expression> parts;
  skip(true);
  for (bool has_more = descend() && !sees(closer); has_more; has_more = take(",")) {
    if (form == Form::Object) {
      skip(true);
      if (peek() != '"') reject("expected a name in double quotes");
      parts.push_back(json_value());
      expect(":");
    }
    parts.push_back(json_value());
  }
  --depth_;
  expect(closer, start);
  return node(form, {}, std::move(parts));
}

Value Parser::json_scalar() {
  std::size_t end = at_ + 1;
  if (peek() == '"') {
    while (end < source_.size() && source_[end] != '"' && source_[end] != '\n') end += source_[end] == '\\' ? 2 : 1;
    ++end;
  } else {
    end = source_.find_first_of(",:]} \t\r\n", at_);
  }
  const std::string_view token = source_.substr(at_, end - at_);
  require_utf8(token, line());
  const Result<Json> scalar = core::parse_json(token);
  if (!scalar || error_) {
    reject("expected a JSON value");
    return {};
  }
  token_end_ = at_ += token.size();
  return from_json(*scalar);
}

Result<Expression> parse_json(std::string_view source, const std::string& file) {
  Parser parser(source, file);
  Expression result = parser.json_value();
  TRY(parser.finish());
  return result;
}

void relocate(Expression& expression, int line, const Span& span) {
  expression.line = line;
  expression.span = span;
  for (Expression& part : expression.parts) relocate(part, line, span);
}

}  // namespace azkctl::hcl
