// The recursive descent behind syntax.h. parser.cc has bodies and expressions, templates.cc all that is quoted, and
// json_syntax.cc JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "terraform/hcl/syntax.h"

namespace azkctl::hcl {

// The first error is kept and moves the cursor to the end, so that every loop ends and no caller has to check.
class Parser {
 public:
  Parser(std::string_view source, std::string file);

  void body(Block& block, bool is_file);
  Expression enclosed_expression();  // One in which line breaks mean nothing.
  Expression bare_template();
  Expression json_value();
  Result<> finish();

 private:
  struct Piece;
  using Pieces = std::vector<Piece>;

  char peek(std::size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  bool at_end() const { return at_ >= source_.size(); }
  bool sees(std::string_view token) const { return source_.substr(at_).starts_with(token); }
  int line() const;
  Span span_from(std::size_t start) const;
  void reject(const std::string& message, int on_line = 0);
  void skip(bool line_breaks);
  bool take(std::string_view token);
  bool take_word(std::string_view word);
  void expect(std::string_view token, int opened_on = 0);
  std::string identifier();
  void require_utf8(std::string_view bytes, int on_line);
  bool descend();
  Expression node(Form form, std::string name, std::vector<Expression> parts);

  void item(Block& block);
  Expression expression();
  Expression binary(std::size_t level);
  Expression unary();
  Expression postfix(Expression subject, bool only_attributes);
  Expression primary();
  Expression numeral();
  Expression named();
  void arguments(Expression& list, std::string_view closer);
  Expression mapping();
  Expression loop_head();
  Expression loop(bool makes_object);

  Expression quoted();
  Expression heredoc();
  void escape(std::string& text);
  void read_piece(Pieces& pieces, bool is_quoted);
  Piece sequence();
  Expression assemble(Pieces pieces, bool flush);
  Expression nest(Pieces& pieces, std::size_t& next);

  Expression json_members(Form form, std::string_view closer);
  Value json_scalar();

  std::shared_ptr<const SourceFile> file_;
  std::string_view source_;
  std::vector<std::size_t> line_starts_{0};
  std::size_t at_ = 0;
  std::size_t token_end_ = 0;  // Of the last one taken. The cursor may be past blanks and comments.
  int depth_ = 0;
  bool enclosed_ = false;
  std::optional<Error> error_;
};

// Moves the expressions, where an initializer list would copy each tree.
template <typename... Parts>
std::vector<Expression> parts_of(Parts... parts) {
  std::vector<Expression> all;
  (all.push_back(std::move(parts)), ...);
  return all;
}

}  // namespace azkctl::hcl
