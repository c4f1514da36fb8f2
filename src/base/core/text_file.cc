#include "base/core/text_file.h"

#include <memory>

#include <iconv.h>
#include <unistd.h>

namespace azkctl::core {
namespace {

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &input, &unread, &output, &room);
  text.resize(text.size() - room);
  return unread == 0 ? text : text + '\xFF';
}

}  // namespace

Result<std::string> read_text(const std::filesystem::path& path, std::size_t limit) {
  return read_file(path, limit).transform(to_utf8);
}

Result<std::string> read_standard_input(std::size_t limit) {
  return read_to_end(STDIN_FILENO, "standard input", limit).transform(to_utf8);
}

}  // namespace azkctl::core
