// Quoted text, heredocs and template files.
#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "terraform/hcl/parser.h"

namespace azkctl::hcl {

// Literal text up to the end of a line, an interpolation, or a directive. `~` and `<<-` work on these.
struct Parser::Piece {
  std::string word;  // Empty for literal text, `$` for an interpolation, else the directive's.
  std::string text;
  Expression expression;
  bool strips_before = false;
  bool strips_after = false;
};

namespace {

constexpr std::string_view blanks = " \t\r\n";

}  // namespace

void Parser::escape(std::string& text) {
  const std::size_t simple = std::string_view("nrt\"\\").find(peek(1));
  const std::size_t size = peek(1) == 'u' ? 4 : peek(1) == 'U' ? 8 : 0;
  const std::string_view digits = source_.substr(std::min(at_ + 2, source_.size()), size);
  std::uint32_t code = 0;
  if (simple != std::string_view::npos) {
    text += "\n\r\t\"\\"[simple];
  } else if (size > 0 && digits.size() == size &&
             std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end() && code <= 0x10FFFF &&
             (code < 0xD800 || code > 0xDFFF)) {
    core::append_character(text, code);
  } else {
    return reject("this is not a valid escape; write a backslash as two");
  }
  at_ += 2 + size;
}

Parser::Piece Parser::sequence() {
  const int start = line();
  Piece piece{.word = peek() == '$' ? "$" : "", .strips_before = peek(2) == '~'};
  at_ += piece.strips_before ? 3 : 2;
  const bool outer = std::exchange(enclosed_, true);
  if (piece.word.empty()) piece.word = identifier();
  if (piece.word == "$" || piece.word == "if") {
    piece.expression = expression();
  } else if (piece.word == "for") {
    piece.expression = loop_head();
  } else if (piece.word != "else" && piece.word != "endif" && piece.word != "endfor") {
    reject("expected if, else, endif, for or endfor");
  }
  piece.strips_after = take("~");
  expect("}", start);
  enclosed_ = outer;
  return piece;
}

void Parser::read_piece(Pieces& pieces, bool is_quoted) {
  const auto opens = [&] { return sees("${") || sees("%{"); };
  if (opens()) return pieces.push_back(sequence());
  const int start = line();
  std::string& text = pieces.emplace_back().text;
  for (bool ends_line = false;
       !ends_line && !at_end() && !opens() && (!is_quoted || (peek() != '"' && peek() != '\n'));) {
    if (is_quoted && peek() == '\\') {
      escape(text);
    } else if (sees("$${") || sees("%%{")) {
      text += source_.substr(at_ + 1, 2);
      at_ += 3;
    } else {
      text += source_[at_++];
      ends_line = text.back() == '\n';
    }
  }
  require_utf8(text, start);
}

Expression Parser::quoted() {
  Pieces pieces;
  while (!at_end() && peek() != '"' && peek() != '\n') read_piece(pieces, true);
  if (peek() != '"') reject("this line's quote is never closed");
  expect("\"");
  return assemble(std::move(pieces), false);
}

Expression Parser::heredoc() {
  const int start = line();
  const bool flush = sees("-") && take("-");
  const std::string marker = identifier();
  if (sees("\r")) ++at_;
  if (!sees("\n")) reject(fmt::format("nothing may follow <<{} on its line, not even a space", marker));
  Pieces pieces;
  for (at_ += error_ ? 0 : 1; !at_end(); read_piece(pieces, false)) {
    if (source_[at_ - 1] != '\n') continue;
    const std::string_view row = source_.substr(at_, source_.find('\n', at_) - at_);
    if (core::trim(row) != marker) continue;
    token_end_ = at_ += row.size();
    return assemble(std::move(pieces), flush);
  }
  reject(fmt::format("no line {} ends this heredoc", marker), start);
  return {};
}

Expression Parser::bare_template() {
  Pieces pieces;
  while (!at_end()) read_piece(pieces, false);
  return assemble(std::move(pieces), false);
}

Expression Parser::assemble(Pieces pieces, bool flush) {
  // A lone interpolation keeps its type.
  if (pieces.size() == 1 && pieces[0].word == "$") return std::move(pieces[0].expression);
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    std::string& before = pieces[i - 1].text;
    if (pieces[i].strips_before) before.erase(before.find_last_not_of(blanks) + 1);
    if (pieces[i - 1].strips_after) pieces[i].text.erase(0, pieces[i].text.find_first_not_of(blanks));
  }
  // The least indentation of the lines that are not blank goes from each of them.
  std::vector<Piece*> starts;
  std::size_t least = std::string::npos;
  for (std::size_t i = 0; flush && i < pieces.size(); ++i) {
    const std::string& text = pieces[i].text;
    if ((i > 0 && !pieces[i - 1].text.ends_with('\n')) || (core::trim(text).empty() && text.ends_with('\n'))) continue;
    least = std::min({least, text.find_first_not_of(blanks), text.size()});
    starts.push_back(&pieces[i]);
  }
  for (Piece* piece : starts) piece->text.erase(0, least);

  std::size_t next = 0;
  Expression result = nest(pieces, next);
  if (next < pieces.size()) reject(fmt::format("this template's '{}' has no start", pieces[next].word));
  return result;
}

// Up to the next directive that ends something.
Expression Parser::nest(Pieces& pieces, std::size_t& next) {
  const auto takes = [&](std::string_view word) {
    const bool is_next = next < pieces.size() && pieces[next].word == word;
    next += is_next ? 1 : 0;
    return is_next;
  };
  std::vector<Expression> parts;
  for (descend(); !error_ && next < pieces.size();) {
    Piece& piece = pieces[next];
    if (takes("")) {
      parts.push_back({.line = line(), .value = text(std::move(piece.text))});
    } else if (takes("$")) {
      parts.push_back(std::move(piece.expression));
    } else if (takes("if")) {
      Expression yes = nest(pieces, next);
      Expression no = takes("else") ? nest(pieces, next) : Expression{.value = text("")};
      if (!takes("endif")) reject("this template's 'if' has no 'endif'");
      parts.push_back(
          node(Form::Conditional, {}, parts_of(std::move(piece.expression), std::move(yes), std::move(no))));
    } else if (takes("for")) {
      piece.expression.parts.push_back(nest(pieces, next));
      if (!takes("endfor")) reject("this template's 'for' has no 'endfor'");
      Expression each = node(Form::For, piece.expression.name, std::move(piece.expression.parts));
      each.key_name = piece.expression.key_name;
      parts.push_back(node(Form::Join, {}, parts_of(std::move(each))));
    } else {
      break;
    }
  }
  --depth_;
  if (parts.empty()) return {.value = text("")};
  return parts.size() == 1 && parts[0].value.is(Kind::Text) ? std::move(parts[0])
                                                            : node(Form::Template, {}, std::move(parts));
}

}  // namespace azkctl::hcl
