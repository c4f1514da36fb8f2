// Reading much from Azure at once.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "job/session.h"

namespace azkctl {

using Documents = std::vector<core::Document>;

// Makes each request once, and all that are open at the same time. What to do with an answer is said when it is asked
// for, and runs on the caller's thread, in `finish`; it may ask for more.
class BatchReader {
 public:
  explicit BatchReader(const Session& session) : session_(session) {}

  void get(const std::string& path, std::function<void(const Result<core::Document>&)> use);
  void list(const std::string& path, std::function<void(const Result<Documents>&)> use);

  // An error only if interrupted.
  Result<> finish();

 private:
  struct Use {
    std::string path;
    bool is_list = false;
    std::function<void(const Result<Documents>&)> run;
  };

  Result<Documents> fetch(const Use& use) const;

  const Session& session_;
  std::vector<Use> uses_;
  std::map<std::string, Result<Documents>> answers_;
};

}  // namespace azkctl
