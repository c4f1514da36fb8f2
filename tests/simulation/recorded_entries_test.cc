// Entries of `resources` against what Azure really answered to such bodies.

#include <ranges>
#include <regex>

#include <fmt/format.h>

#include "base/secrets/shown.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

// One recorded PUT, and the last GET after it. Each lies alone beneath a parent that nothing else names.
struct Pair {
  explicit Pair(const Json& recorded) : sent(recorded["sent"]), settled(recorded["settled"]) {
    const std::string url = recorded["url"];
    const ResourceId id(url.substr(0, url.find('?')));
    type = recorded["type"];
    const std::string name = fmt::format("e{}", ++made);
    entry = {{"name", name}, {"type", type}, {"apiVersion", url.substr(url.find('=') + 1)}};
    if (std::ranges::count(type, '/') > 1) {
      entry["parent"] = parent_of(type);
    } else if (id.parent() != id.group()) {
      entry["parent"] = parent_of("Microsoft.Storage/storageAccounts/extensions");
    }
    sent.erase("name");
    entry["body"] = sent;
    ending = fmt::format("/{}?", name);
  }

  static std::string parent_of(const std::string& type) {
    const auto parts = core::split(type, '/');
    std::string id =
        fmt::format("/subscriptions/{}/resourceGroups/shop/providers/{}", local::azure::subscription_id, parts[0]);
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) id += fmt::format("/{}/p", parts[i]);
    return id;
  }

  // A resource that is recorded without a location keeps no tags.
  http::Response answer(const http::Request& request) {
    if (request.method == "PUT") {
      live = settled;
      if (const Json tags = core::at(Json::parse(request.body), "/tags"); !tags.is_null() && live.contains("location"))
        live["tags"] = tags;
    }
    if (request.method == "DELETE") live = nullptr;
    if (live.is_null()) return {.status = request.method == "GET" ? 404 : 204};
    return {.status = 200, .body = live.dump()};
  }

  // The pointers that were sent and at which Azure shows a value. Tags and the region have tests of their own.
  std::vector<std::string> shown_places() const {
    std::vector<std::string> places;
    secrets::for_each_leaf(sent, "", [&](const std::string& pointer, const Json&) {
      const Json& shown = core::at(settled, pointer);
      if (shown.is_primitive() && !shown.is_null() && pointer != "/location" && !pointer.starts_with("/tags"))
        places.push_back(pointer);
    });
    return places;
  }

  static inline int made = 0;
  std::string type;
  Json sent;
  Json settled;
  Json entry;
  std::string ending;
  Json live;
};

class RecordedEntries : public support::WithShared {
 protected:
  void SetUp() override {
    WithShared::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    const std::filesystem::path file = shared() / "azure" / "entries.jsonl";
    const std::string lines = std::regex_replace(core::read_file(file).value(), std::regex("subscriptions/0[-0]+"),
                                                 fmt::format("subscriptions/{}", local::azure::subscription_id));
    for (const std::string_view line : core::split(core::trim(lines), '\n')) pairs.emplace_back(Json::parse(line));
  }

  static std::string serve(World& world, std::span<Pair> some) {
    world.wire = [some](const http::Request& request, const auto& deliver) -> Result<http::Response> {
      const auto found =
          std::ranges::find_if(some, [&](const Pair& each) { return request.url.contains(each.ending); });
      return found == some.end() ? deliver() : found->answer(request);
    };
    Json entries;
    for (const Pair& each : some) entries.push_back(each.entry);
    return shop("resources: " + entries.dump());
  }

  static bool drifts(const Attempt& plan, const Pair& pair) {
    return std::ranges::any_of(plan.plan.steps, [&](const engine::Step& step) {
      return step.id.name() == core::text_at(pair.entry, "/name") && step.is_change() && !step.only_resends;
    });
  }

  std::vector<Pair> pairs;
};

TEST_F(RecordedEntries, EachSettlesAndALaterChangeBySomeoneElseShows) {
  const auto refused = std::erase_if(pairs, [](Pair& each) {
    World world;
    const Attempt planned = world.plan(serve(world, {&each, 1}));
    EXPECT_TRUE(planned.errors.empty() || planned.says("cannot be an entry of resources")) << planned.error();
    return !planned.errors.empty() || core::at(each.settled, "/properties/provisioningState") == "Failed";
  });
  int changes = 0;
  for (const std::span<Pair> some : std::span(pairs) | std::views::chunk(32)) {
    World world;
    const std::string file = serve(world, some);
    ASSERT_EQ(world.apply(file).error(), "");
    const Attempt settled = world.plan(file);
    for (const Pair& each : some) EXPECT_FALSE(drifts(settled, each)) << each.type;
    EXPECT_TRUE(settled.errors.empty() && !settled.plan.has_drift()) << settled.error();

    for (std::size_t round = 0; std::cmp_less(round, rounds(3, 40)); ++round) {
      std::vector<std::tuple<Pair*, std::string, Json>> changed;
      for (Pair& each : some) {
        if (const std::vector<std::string> places = each.shown_places(); round < places.size()) {
          changed.emplace_back(&each, places[round], each.live);
          each.live[Json::json_pointer(places[round])] = "another's";
        }
      }
      const Attempt drifted = world.plan(file);
      for (const auto& [pair, place, before] : changed) {
        EXPECT_TRUE(drifts(drifted, *pair)) << pair->type << place;
        pair->live = before;
        ++changes;
      }
    }
  }
  fmt::println("{} pairs settle, {} are left out, and {} changes show", pairs.size(), refused, changes);
  EXPECT_LE(refused, 4);
  EXPECT_GT(changes, 0);
}

TEST_F(RecordedEntries, OneThatAzureShowsAsFailedFailsTheRun) {
  Pair& failed = *std::ranges::find(pairs, "Microsoft.Web/sites/sourcecontrols", &Pair::type);
  World world;
  EXPECT_TRUE(world.apply(serve(world, {&failed, 1})).says("the resource is Failed after the operation"));
}

}  // namespace
}  // namespace azkctl::simulation
