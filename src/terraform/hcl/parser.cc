#include "terraform/hcl/parser.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "base/core/text.h"
#include "terraform/hcl/limits.h"

namespace azkctl::hcl {
namespace {

// From the loosest to the tightest. Of two that start alike, the longer comes first.
constexpr std::array<std::array<std::string_view, 4>, 6> operators{
    {{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Beyond ASCII, all but the no-break space and the punctuation that word processors put in.
bool is_in_name(std::string_view rest) {
  const unsigned char c = rest.empty() ? 0 : rest[0];
  return std::isalnum(c) != 0 || c == '_' || c == '-' || (c >= 0x80 && c != 0xC2 && c != 0xE2);
}

}  // namespace

Parser::Parser(std::string_view source, std::string file)
    : file_(std::make_shared<const SourceFile>(std::move(file), std::string(source))), source_(file_->text) {
  if (source.size() > largest_source) reject("the text is over the limit of 4 MiB");
  for (std::size_t i = at_; i < source.size(); ++i) {
    if (source[i] == '\n') line_starts_.push_back(i + 1);
  }
}

int Parser::line() const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, at_) - line_starts_.begin());
}

Span Parser::span_from(std::size_t start) const {
  return {file_, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(std::max(start, token_end_))};
}

void Parser::reject(const std::string& message, int on_line) {
  if (!error_) {
    const std::size_t start = line_starts_[line() - 1];
    const std::size_t column = on_line > 0 ? 1 : characters_of(source_.substr(start, at_ - start)).size() + 1;
    error_ = Error{fmt::format("{}:{}:{}: {}", file_->name, on_line > 0 ? on_line : line(), column, message)};
    if (sees("\u00a0")) error_->help = "this is a no-break space; retype it";
    if (sees("“") || sees("”") || sees("‘") || sees("'")) error_->help = "text goes in straight double quotes";
    if (sees("```")) error_->help = "this is a Markdown code fence; remove both fences";
  }
  at_ = source_.size();
}

void Parser::skip(bool line_breaks) {
  while (!at_end()) {
    if (peek() == ' ' || peek() == '\t' || peek() == '\r' || (line_breaks && peek() == '\n')) {
      ++at_;
    } else if (peek() == '#' || sees("//")) {
      at_ = std::min(source_.find('\n', at_), source_.size());
    } else if (!sees("/*")) {
      return;
    } else if (const std::size_t end = source_.find("*/", at_ + 2); end != std::string_view::npos) {
      at_ = end + 2;
    } else {
      reject("this comment is never closed");
    }
  }
}

bool Parser::take(std::string_view token) {
  skip(enclosed_);
  if (!sees(token)) return false;
  token_end_ = at_ += token.size();
  return true;
}

bool Parser::take_word(std::string_view word) {
  skip(enclosed_);
  return sees(word) && !is_in_name(source_.substr(at_ + word.size())) && take(word);
}

void Parser::expect(std::string_view token, int opened_on) {
  if (take(token)) return;
  if (at_end() && opened_on > 0)
    return reject(fmt::format("no '{}' closes what starts on this line", token), opened_on);
  reject(fmt::format("expected '{}'", token));
}

std::string Parser::identifier() {
  skip(enclosed_);
  const std::size_t start = at_;
  if (is_digit(peek()) || peek() == '-' || !is_in_name(source_.substr(at_))) reject("expected a name");
  while (is_in_name(source_.substr(at_))) ++at_;
  token_end_ = at_;
  if (!error_) require_utf8(source_.substr(start, at_ - start), line());
  return error_ ? "" : std::string(source_.substr(start, at_ - start));
}

// A comment may be in any encoding, as for Terraform.
void Parser::require_utf8(std::string_view bytes, int on_line) {
  if (!is_utf8(bytes)) reject("this line is not UTF-8; save the file as UTF-8", on_line);
}

// The caller counts `depth_` down again.
bool Parser::descend() {
  if (++depth_ > deepest_nesting) reject(fmt::format("this is nested deeper than the limit of {}", deepest_nesting));
  return !error_;
}

Expression Parser::node(Form form, std::string name, std::vector<Expression> parts) {
  Expression result{.form = form, .line = parts.empty() ? line() : parts[0].line, .name = std::move(name)};
  for (const Expression& part : parts) result.height = std::max(result.height, part.height + 1);
  if (result.height > longest_chain) reject(fmt::format("this chain is longer than the limit of {}", longest_chain));
  if (!error_) result.parts = std::move(parts);
  return result;
}

Result<> Parser::finish() {
  skip(true);
  if (!at_end()) reject("expected the end of the text");
  return error_ ? Result<>(std::unexpected(*error_)) : Result<>();
}

void Parser::body(Block& block, bool is_file) {
  std::set<std::string> seen;
  for (skip(true); !at_end() && (is_file || peek() != '}'); skip(true)) {
    const std::size_t before = block.attributes.size();
    item(block);
    if (block.attributes.size() > before && !seen.insert(block.attributes.back().name).second)
      reject(fmt::format("'{}' is set twice", block.attributes.back().name), block.attributes.back().line);
    skip(false);
    if (!at_end() && peek() != '\n' && peek() != '}') reject("expected the end of the line");
  }
}

void Parser::item(Block& block) {
  const int start = line();
  const std::size_t first = at_;
  std::string name = identifier();
  const Span of_name = span_from(first);
  if (take("=")) {
    block.attributes.push_back({std::move(name), start, expression(), of_name});
    return;
  }
  Block inner{.type = std::move(name), .line = start, .span = of_name};
  while (!error_ && !take("{")) {
    if (peek() != '"' && !is_in_name(source_.substr(at_))) reject("expected '=' or '{'");
    const Expression label = take("\"") ? quoted() : Expression{.value = text(identifier())};
    if (label.form != Form::Literal) reject("a block's label must be plain text");
    inner.labels.push_back(label.value.text);
    inner.span = span_from(first);
  }
  if (descend()) body(inner, false);
  --depth_;
  expect("}", start);
  block.blocks.push_back(std::move(inner));
}

Expression Parser::enclosed_expression() {
  const bool outer = std::exchange(enclosed_, true);
  Expression result = expression();
  skip(true);
  enclosed_ = outer;
  return result;
}

Expression Parser::expression() {
  skip(enclosed_);
  const std::size_t start = at_;
  Expression result = descend() ? binary(0) : Expression();
  if (take("?")) {
    Expression yes = expression();
    expect(":");
    result = node(Form::Conditional, {}, parts_of(std::move(result), std::move(yes), expression()));
  }
  --depth_;
  result.span = span_from(start);
  return result;
}

// All the operators from this level on.
Expression Parser::binary(std::size_t level) {
  Expression left = unary();
  for (std::size_t each = operators.size(); each-- > level;) {
    const auto* found =
        std::ranges::find_if(operators[each], [&](std::string_view sign) { return !sign.empty() && take(sign); });
    if (found == operators[each].end()) continue;
    left = node(Form::Operator, std::string(*found), parts_of(std::move(left), binary(each + 1)));
    ++each;
  }
  return left;
}

Expression Parser::unary() {
  for (const char* sign : {"-", "!"}) {
    if (!take(sign)) continue;
    Expression operand = descend() ? unary() : Expression();
    --depth_;
    return node(Form::Operator, sign, parts_of(std::move(operand)));
  }
  return postfix(primary(), false);
}

// The older splat, `.*`, takes only the attributes after it into its loop.
Expression Parser::postfix(Expression subject, bool only_attributes) {
  const auto splat = [&](bool is_older) {
    Expression each = descend() ? postfix(node(Form::Name, "*", {}), is_older) : Expression();
    --depth_;
    subject = node(Form::Splat, {}, parts_of(std::move(subject), std::move(each)));
  };
  for (skip(enclosed_); !sees("..."); skip(enclosed_)) {
    if (take(".*")) {
      splat(true);
    } else if (peek() == '.' && is_digit(peek(1))) {
      Expression index{.value = number(0)};
      for (++at_; is_digit(peek()); ++at_) index.value.number = std::min(index.value.number * 10, 1e9) + (peek() - '0');
      subject = node(Form::Index, {}, parts_of(std::move(subject), std::move(index)));
    } else if (take(".")) {
      subject = node(Form::Attribute, identifier(), parts_of(std::move(subject)));
    } else if (only_attributes || !take("[")) {
      break;
    } else if (take("*")) {
      expect("]");
      splat(false);
    } else {
      subject = node(Form::Index, {}, parts_of(std::move(subject), enclosed_expression()));
      expect("]", subject.line);
    }
  }
  return subject;
}

Expression Parser::primary() {
  skip(enclosed_);
  const int start = line();
  Expression result;
  if (take("\"")) {
    result = quoted();
  } else if (take("<<")) {
    result = heredoc();
  } else if (take("(")) {
    result = enclosed_expression();
    expect(")", start);
  } else if (take("{")) {
    result = mapping();
    expect("}", start);
  } else if (take("[")) {
    result.form = Form::Tuple;
    arguments(result, "]");
  } else if (is_digit(peek())) {
    result = numeral();
  } else if (is_in_name(source_.substr(at_))) {
    result = named();
  } else {
    reject("expected a value");
  }
  result.line = start;
  return result;
}

Expression Parser::numeral() {
  const std::size_t start = at_;
  const auto digits_after = [&](std::size_t skipped) {
    if (is_digit(peek(skipped))) at_ += skipped;
    while (is_digit(peek())) ++at_;
  };
  digits_after(0);
  if (peek() == '.') digits_after(1);
  if (peek() == 'e' || peek() == 'E') digits_after(peek(1) == '+' || peek(1) == '-' ? 2 : 1);
  token_end_ = at_;
  const auto amount = core::parse_number(source_.substr(start, at_ - start));
  if (!amount) reject("this number is out of range");
  if (peek() == '.' && is_digit(peek(1))) reject("a number has only one point; put a version or an address in quotes");
  return {.value = number(amount.value_or(0))};
}

Expression Parser::named() {
  std::string name = identifier();
  if (name == "true" || name == "false") return {.value = boolean(name == "true")};
  if (name == "null") return {};
  while (sees("::") && take("::")) name += "::" + identifier();
  if (!take("(")) return {.form = Form::Name, .name = std::move(name)};
  Expression call{.form = Form::Call, .name = std::move(name)};
  arguments(call, ")");
  return call;
}

// Of a call or a tuple.
void Parser::arguments(Expression& list, std::string_view closer) {
  const int start = line();
  const bool outer = std::exchange(enclosed_, true);
  if (list.form == Form::Tuple && take_word("for")) {
    list = loop(false);
  } else {
    std::vector<Expression> parts;
    for (skip(true); !at_end() && !sees(closer); skip(true)) {
      parts.push_back(expression());
      if (!take(",")) break;
    }
    list = node(list.form, list.name, std::move(parts));
    list.has_dots = list.form == Form::Call && !list.parts.empty() && take("...");
  }
  expect(closer, start);
  enclosed_ = outer;
}

Expression Parser::mapping() {
  const bool outer = std::exchange(enclosed_, true);
  const bool is_loop = take_word("for");
  enclosed_ = is_loop;
  std::vector<Expression> parts;
  for (skip(true); !is_loop && !at_end() && peek() != '}'; skip(true)) {
    const bool is_bare = peek() != '(' && peek() != '"';
    Expression key = expression();
    if (is_bare && key.form == Form::Name) key = {.line = key.line, .value = text(key.name)};
    if (!take(":")) expect("=");
    parts.push_back(std::move(key));
    parts.push_back(expression());
    if (!take(",") && !at_end() && peek() != '\n' && peek() != '}') reject("expected ',' or the end of the line");
  }
  Expression result = is_loop ? loop(true) : node(Form::Object, {}, std::move(parts));
  skip(true);
  enclosed_ = outer;
  return result;
}

Expression Parser::loop_head() {
  Expression head{.form = Form::For, .line = line(), .name = identifier()};
  if (take(",")) head.key_name = std::exchange(head.name, identifier());
  if (!take_word("in")) reject("expected 'in'");
  head.parts = parts_of(expression(), Expression{.value = boolean(true)});
  return head;
}

Expression Parser::loop(bool makes_object) {
  Expression head = loop_head();
  expect(":");
  head.parts.push_back(expression());
  if (makes_object) {
    expect("=>");
    head.parts.insert(head.parts.begin() + 2, expression());
  }
  const bool groups = makes_object && take("...");
  if (take_word("if")) head.parts[1] = expression();
  Expression result = node(Form::For, head.name, std::move(head.parts));
  result.key_name = head.key_name;
  result.has_dots = groups;
  return result;
}

const Attribute* Block::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

Result<Block> parse_file(std::string_view source, const std::string& file) {
  Parser parser(source, file);
  Block block;
  parser.body(block, true);
  TRY(parser.finish());
  return block;
}

Result<Expression> parse_expression(std::string_view source, const std::string& file) {
  Parser parser(source, file);
  Expression result = parser.enclosed_expression();
  TRY(parser.finish());
  return result;
}

Result<Expression> parse_template(std::string_view source, const std::string& file) {
  Parser parser(source, file);
  Expression result = parser.bare_template();
  TRY(parser.finish());
  return result;
}

}  // namespace azkctl::hcl
