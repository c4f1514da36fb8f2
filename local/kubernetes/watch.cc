#include "local/kubernetes/watch.h"

#include <tuple>

#include <nlohmann/json.hpp>

namespace azkctl::local::kubernetes {

Watch::Watch(const kube::Access& access, const std::string& path, core::Clock& clock)
    : thread_([this, access, path, &clock](const std::stop_token& stop) { listen(access, path, clock, stop); }) {}

std::vector<core::Document> Watch::take() {
  std::string lines;
  {
    const std::scoped_lock lock(mutex_);
    lines = received_.substr(0, received_.rfind('\n') + 1);
    received_.erase(0, lines.size());
  }
  std::vector<core::Document> events;
  for (const std::string_view line : core::split(lines, '\n')) {
    if (line.empty()) continue;
    if (Result<Json> event = core::parse_json(line)) events.emplace_back(*std::move(event));
  }
  return events;
}

void Watch::listen(const kube::Access& access, const std::string& path, core::Clock& clock,
                   const std::stop_token& stop) {
  const auto receive = [this](std::string_view data) {
    const std::scoped_lock lock(mutex_);
    received_ += data;
  };
  const auto transport = http::make_curl_transport(access.connection);
  // Without a version, the server first waits for its cache to reach etcd's newest. With etcd 3.4.16 that of a quiet
  // collection never does, and the watch fails.
  do {
    std::ignore = transport->send({.url = access.server + path + "?watch=true&resourceVersion=0",
                                   .headers = {{"Authorization", "Bearer " + access.token.reveal()}},
                                   .timeout = std::chrono::minutes(30),
                                   .on_data = receive},
                                  stop);
    receive("\n");  // Ends a line that was cut off.
  } while (clock.sleep_for(std::chrono::milliseconds(200), stop));
}

}  // namespace azkctl::local::kubernetes
