// Files of JSON lines: the request log, and the journal of changes from which the cloud's state is rebuilt.
#pragma once

#include <filesystem>
#include <utility>

#include "base/core/file.h"
#include "base/core/json.h"

namespace azkctl::local::server {

class LineFile {
 public:
  // To append to it. It is made if absent, for its owner alone.
  static Result<LineFile> open(const std::filesystem::path& path);

  // Once this returns, the line survives the death of the process.
  Result<> append(const Json& line) const;

 private:
  LineFile(std::filesystem::path path, core::Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  std::filesystem::path path_;
  core::Descriptor file_;
};

// The journal's changes, laid over each other. A last line that was cut short was never acknowledged, and is ignored.
Result<core::Document> read_journal(const std::filesystem::path& path);

}  // namespace azkctl::local::server
