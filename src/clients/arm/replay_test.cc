// The client against Azure's real traffic, from the test recordings of Microsoft's own tools.

#include <deque>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"
#include "clients/arm/client_test.h"
#include "clients/arm/failure.h"
#include "tests/support/files.h"
#include "tests/support/permit.h"

namespace azkctl::arm {
namespace {

struct Recorded {
  std::string method;
  std::string url;
  http::Response response;
  Json body;
  int repeats = 1;
};

std::vector<Recorded> read_recording(const std::filesystem::path& file) {
  const std::string text = core::read_file(file).value();
  std::vector<Recorded> exchanges;
  for (const std::string_view line : core::split(core::trim(text), '\n')) {
    const Json entry = Json::parse(line);
    const Json& body = entry["body"];
    http::Response response{.status = entry["status"],
                            .body = body.is_null()     ? ""
                                    : body.is_string() ? body.get<std::string>()
                                                       : body.dump()};
    for (const auto& [name, value] : entry["headers"].items()) response.headers[name] = value;
    exchanges.push_back({entry["method"], entry["url"], response, body, entry.value("repeat", 1)});
  }
  return exchanges;
}

std::string target_of(const std::string& url) { return url.substr(url.find('/', std::string_view("https://").size())); }

// The recorders renamed groups inconsistently, so a URL is known by its last two segments.
std::string tail_of(const std::string& url) {
  const std::string path = core::lower(http::parse_url(url).value().path);
  return path.substr(path.rfind('/', path.rfind('/') - 1)) + (url.contains("monitor=true") ? "?result" : "");
}

std::string poll_url_of(const http::Response& accepted) {
  const std::string status_url = http::header(accepted.headers, "Azure-AsyncOperation");
  return status_url.empty() && accepted.status == 202 ? http::header(accepted.headers, "Location") : status_url;
}

// The GETs of a URL that followed an exchange, each as often as it was recorded.
std::deque<const Recorded*> gets_after(const std::vector<Recorded>& recording, std::size_t start,
                                       const std::string& url) {
  std::deque<const Recorded*> gets;
  for (const Recorded& exchange : std::span(recording).subspan(start + 1)) {
    if (exchange.method == "GET" && tail_of(exchange.url) == tail_of(url))
      gets.insert(gets.end(), exchange.repeats, &exchange);
  }
  return gets;
}

// Read from the recording alone: the poll that ended the operation, and how many it took.
struct Course {
  const Recorded* last = nullptr;
  std::size_t polls = 0;
  bool succeeded = true;
};

std::optional<Course> course_of(const std::vector<Recorded>& recording, std::size_t write) {
  const std::string url = poll_url_of(recording[write].response);
  if (url.empty()) return Course{};
  const bool by_status = recording[write].response.headers.contains("Azure-AsyncOperation");
  Course course;
  for (const Recorded* poll : gets_after(recording, write, url)) {
    ++course.polls;
    const std::string status = core::text_at(poll->body, "/status");
    if (by_status ? status != "Succeeded" && status != "Failed" && status != "Canceled" : poll->response.status == 202)
      continue;
    course.last = poll;
    course.succeeded = !by_status || status == "Succeeded";
    return course;
  }
  return std::nullopt;  // The recording stops before the operation does.
}

// Answers the write, and each GET with the next recorded one. Only where the recorded client never read the resource
// again is a plain success made up.
TestClient::Server replay_of(const std::vector<Recorded>& recording, std::size_t write) {
  return [&recording, write,
          queues = std::map<std::string, std::deque<const Recorded*>>()](const http::Request& request) mutable {
    if (request.method != "GET") return recording[write].response;
    auto& queue = queues.try_emplace(tail_of(request.url), gets_after(recording, write, request.url)).first->second;
    if (queue.empty()) return http::Response{200, {}, "{}"};
    const http::Response response = queue.front()->response;
    queue.pop_front();
    return response;
  };
}

class Replay : public support::WithShared {
 protected:
  static std::filesystem::path folder() { return shared() / "azure" / "recordings"; }
  static std::vector<Recorded> recording(const std::string& name) {
    return read_recording(folder() / (name + ".jsonl"));
  }
};

TEST_F(Replay, EveryRecordedWriteIsFollowedToItsRecordedEnd) {
  std::map<std::string, int> seen;
  for (const auto& file : std::filesystem::directory_iterator(folder())) {
    if (file.path().extension() != ".jsonl") continue;
    const std::vector<Recorded> exchanges = read_recording(file.path());
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      const Recorded& write = exchanges[i];
      const auto course = write.method != "GET" && write.method != "HEAD" && write.response.ok()
                              ? course_of(exchanges, i)
                              : std::nullopt;
      if (!course) continue;
      SCOPED_TRACE(file.path().filename().string() + ":" + std::to_string(i + 1));
      TestClient test(replay_of(exchanges, i));

      const Result<core::Document> result = test.client.run({write.method, target_of(write.url)}, support::permit());

      EXPECT_EQ(result.has_value(), course->succeeded) << (result ? "" : result.error().message);
      EXPECT_EQ(std::ranges::count(test.requests, poll_url_of(write.response), &http::Request::url), course->polls);
      EXPECT_EQ(std::ranges::count(test.requests, write.method, &http::Request::method), 1);
      ++seen[!course->succeeded                                        ? "failed"
             : course->polls == 0                                      ? "at once"
             : write.response.headers.contains("Azure-AsyncOperation") ? "by status"
                                                                       : "by location"];
    }
  }
  for (const char* kind : {"failed", "at once", "by status", "by location"}) EXPECT_GE(seen[kind], 5) << kind;
  for (const auto& [kind, count] : seen) RecordProperty(kind, count);
}

TEST_F(Replay, AFailedOperationIsToldByItsInnermostCause) {
  const std::vector<Recorded> exchanges = recording("async-failures");
  std::vector<std::string> codes;
  for (std::size_t i = 0; i < exchanges.size(); ++i) {
    if (exchanges[i].method != "GET")
      codes.push_back(TestClient(replay_of(exchanges, i))
                          .client.run({exchanges[i].method, target_of(exchanges[i].url)}, support::permit())
                          .error()
                          .code);
  }
  EXPECT_EQ(codes,
            (std::vector<std::string>{"VmssGatewayDeploymentFailed", "InvalidParameter",
                                      "VMAgentStatusCommunicationError", "VMExtensionProvisioningError", "Canceled"}));
}

TEST_F(Replay, AnActionsResultComesFromItsLocation) {
  const std::vector<Recorded> exchanges = recording("vm-run-command-action");
  const auto action = std::ranges::find_if(
      exchanges, [](const Recorded& each) { return each.method == "POST" && each.url.contains("/runCommand"); });
  TestClient test(replay_of(exchanges, action - exchanges.begin()));

  EXPECT_TRUE(core::text_at(*test.client.run({"POST", target_of(action->url)}).value(), "/value/0/message")
                  .contains("[stdout]"));
  EXPECT_EQ(test.requests.back().url, http::header(action->response.headers, "Location"));
}

TEST_F(Replay, EachRecordedErrorIsRetriedOnlyIfItCanPass) {
  const std::map<std::string, Remedy> transient{{"AnotherOperationInProgress", Remedy::Wait},
                                                {"ReferencedResourceNotProvisioned", Remedy::Wait},
                                                {"RetryableError", Remedy::Wait},
                                                {"FailedIdentityOperation", Remedy::Wait},
                                                {"PrincipalNotFound", Remedy::Replicate},
                                                {"PreconditionFailed", Remedy::Reread},
                                                {"GetVnetError", Remedy::Retry},
                                                {"BadGatewayConnection", Remedy::Retry},
                                                {"GatewayTimeout", Remedy::Retry}};
  for (const Recorded& error : recording("errors-catalogue")) {
    const std::string code = core::text_at(error.body, error.body.contains("error") ? "/error/code" : "/code");
    SCOPED_TRACE(code + " " + std::to_string(error.response.status));
    const Failure failure = failure_of(error.response);

    EXPECT_EQ(remedy_for(failure), transient.contains(code)       ? transient.at(code)
                                   : error.response.status == 503 ? Remedy::Retry
                                                                  : Remedy::GiveUp);
    EXPECT_EQ(failure.has(code), !code.empty());
    EXPECT_EQ(failure.message.empty(), code.empty());
    EXPECT_FALSE(error_of(failure, "PUT /thing").message.contains("<html"));
  }
}

TEST_F(Replay, EveryKindOf404IsAbsence) {
  int seen = 0;
  for (const Recorded& error : recording("errors-catalogue")) {
    if (error.response.status != 404) continue;
    TestClient test([&](const http::Request&) { return error.response; });
    EXPECT_TRUE(test.client.get("/thing").value()->is_null());
    EXPECT_TRUE(test.client.run({"DELETE", "/thing"}, support::permit()));
    ++seen;
  }
  EXPECT_GE(seen, 10);
}

TEST_F(Replay, ARoleForANewIdentityIsSentUntilItHasReplicated) {
  std::deque<http::Response> answers;
  for (const Recorded& each : recording("identity-role-assignment-principal-not-found")) {
    if (each.method == "PUT" && each.url.contains("/roleAssignments/"))
      answers.insert(answers.end(), each.repeats, each.response);
  }
  std::size_t next = 0;
  TestClient test([&](const http::Request&) { return answers.at(next++); });

  EXPECT_TRUE(test.client.run({"PUT", "/role"}));
  EXPECT_EQ(test.requests.size(), 6);
}

TEST_F(Replay, ListsAreFollowedThroughEmptyPages) {
  const std::vector<Recorded> pages = recording("paging");
  int lists = 0;
  for (std::size_t next = 0; next < pages.size(); ++lists) {
    const std::size_t first = next;
    std::size_t items = 0;
    TestClient test([&](const http::Request& request) {
      EXPECT_EQ(request.url, next == first ? pages.at(first).url : core::text_at(pages.at(next - 1).body, "/nextLink"));
      items += core::list_at(pages.at(next).body, "/value").size();
      return pages.at(next++).response;
    });
    const auto listed = test.client.list(target_of(pages[next].url));
    ASSERT_TRUE(listed) << listed.error().message;
    EXPECT_EQ(listed->size(), items);
    EXPECT_GE(test.requests.size(), 2);
  }
  EXPECT_GE(lists, 3);
}

}  // namespace
}  // namespace azkctl::arm
