#include "rules/spelling.h"

#include <cctype>

#include "base/core/text.h"

namespace azkctl::rules {

std::string Spelling::mend(std::string_view name) const {
  std::string mended;
  for (const char c : lower_case ? core::lower(name) : std::string(name)) {
    if (mended.size() == longest) break;
    const auto byte = static_cast<unsigned char>(c);
    if (mended.empty()) {
      if ((letter_first ? std::isalpha(byte) : std::isalnum(byte)) != 0) mended += c;
    } else if (std::isalnum(byte) != 0 || inner.contains(c)) {
      mended += c;
    } else if (!inner.empty() && mended.back() != inner.front()) {
      mended += inner.front();
    }
  }
  mended.erase(mended.find_last_not_of(inner) + 1);
  return mended.empty() ? "main" : mended;
}

}  // namespace azkctl::rules
