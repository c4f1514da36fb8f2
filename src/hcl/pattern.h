// Regular expressions in the syntax of RE2, as Terraform's functions take them.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.h"

namespace azkctl::hcl {

// The whole match, then each group; nothing for a group that took no part.
using Match = std::vector<std::optional<std::string_view>>;

// POSIX's matcher prefers the longest alternative where RE2 prefers the first, so it would give other answers.
class Pattern {
 public:
  // Nothing for a pattern that is wrong, or that needs Unicode's classes.
  static std::optional<Pattern> compile(std::string_view source);

  // Those that do not overlap, from the left.
  Result<std::vector<Match>> matches(std::string_view text) const;

  // Of the groups, from the first. Empty for one without a name.
  const std::vector<std::string>& names() const { return names_; }

 private:
  enum class Code { Byte, Fork, Jump, Save, Start, End, Boundary };
  struct Instruction {
    Code code = Code::Byte;
    int first = 0;  // Relative to this instruction; for Save, the slot.
    int second = 0;
    std::bitset<256> bytes;
  };
  using Program = std::vector<Instruction>;

  bool take(std::string_view token);
  Program alternatives(int depth);
  Program atom(int depth);
  Program repeated(const Program& part);
  std::bitset<256> member();
  std::bitset<256> bracket();
  std::vector<int> run(std::string_view text, int start, std::vector<bool>& tried) const;

  std::string_view rest_;
  bool failed_ = false;
  bool ignores_case_ = false;
  Program program_;
  std::vector<std::string> names_;
};

}  // namespace azkctl::hcl
