// For ./dev bench: applies a file at Azure's pace on the simulated clock, then plans it again, and prints each request
// to Resource Manager and the end of each run as JSON Lines.
//
//   bench_trace FILE azure|kubernetes [REQUESTS]
//
// REQUESTS are JSON Lines with the `url` and `body` of what someone else has made before.

#include <fmt/format.h>

#include "base/core/file.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

void make_existing_resources(World& world, std::string requests) {
  constexpr std::string_view placeholder = "SUBSCRIPTION";
  while (requests.contains(placeholder))
    requests.replace(requests.find(placeholder), placeholder.size(), local::azure::subscription_id);
  for (const std::string_view line : core::split(core::trim(requests), '\n')) {
    const Json request = Json::parse(line);
    const std::string url = core::text_at(request, "/url");
    const auto start = url.find("/resourceGroups/");
    world.put(url.substr(start, url.find('?') - start), request.at("body").dump());
  }
}

Json entry_for(const http::Request& request, const http::Response& response) {
  const Json reply = core::parse_json(response.body).value_or(nullptr);
  Json principals = Json::array();
  for (const char* pointer : {"/identity/principalId", "/properties/identityProfile/kubeletidentity/objectId"}) {
    if (core::at(reply, pointer).is_string()) principals.push_back(core::at(reply, pointer));
  }
  if (core::at(reply, "/properties/clientId").is_string())
    principals.push_back(core::at(reply, "/properties/principalId"));
  return {{"method", request.method},
          {"url", request.url.substr(0, request.url.find('?'))},
          {"body", core::parse_json(request.body).value_or(nullptr)},
          {"status", response.status},
          {"retryAfter", http::header(response.headers, "Retry-After")},
          {"runsOn", response.headers.contains("Azure-AsyncOperation")},
          {"principals", principals}};
}

// Whether the run had no error.
bool trace(World& world, const std::string& name, const std::function<Attempt()>& run) {
  const core::Time start = world.clock.now();
  const auto print = [&](Json entry) {
    entry["run"] = name;
    entry["at"] = std::chrono::duration<double>(world.clock.now() - start).count();
    fmt::print("{}\n", core::dump(entry));
  };
  world.wire = [&](const http::Request& request, const auto& deliver) {
    Result<http::Response> response = deliver();
    if (response && request.url.contains("/subscriptions/")) print(entry_for(request, *response));
    return response;
  };
  const Attempt attempt = run();
  world.wire = {};
  print({{"changes", attempt.changes()}});
  for (const std::string& error : attempt.errors) fmt::print(stderr, "{}: {}\n", name, error);
  return attempt.errors.empty();
}

}  // namespace
}  // namespace azkctl::simulation

int main(int count, char** values) {
  using namespace azkctl;
  const std::vector<std::string> arguments(values + 1, values + count);
  simulation::World world(arguments.at(1) == "azure" ? simulation::Reach::Azure : simulation::Reach::Kubernetes);
  const std::string file = core::read_file(arguments[0]).value();
  if (arguments.size() > 2) simulation::make_existing_resources(world, core::read_file(arguments[2]).value());
  const bool ran = simulation::trace(world, "apply", [&] { return world.apply(file); }) &&
                   simulation::trace(world, "plan", [&] { return world.plan(file); });
  return ran ? 0 : 1;
}
