// A Helm chart repository of the stand-in charts in charts/, which have the real ones' names and versions.
#pragma once

#include <map>
#include <string>

#include "base/http/transport.h"

namespace azkctl::local::addons {

class ChartRepository final : public http::Transport {
 public:
  ChartRepository();

  // Answers for /index.yaml and the archives that it lists, on any host.
  Result<http::Response> send(const http::Request& request, const std::stop_token& stop) override;

 private:
  std::map<std::string, std::string> files_;
};

}  // namespace azkctl::local::addons
