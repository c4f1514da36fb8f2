#include "local/addons/chart_repository.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "tests/support/files.h"

namespace azkctl::local::addons {
namespace {

Json values_in(const std::filesystem::path& file) {
  return yaml::to_json(yaml::parse(core::read_file(file).value(), file).value().front());
}

class Charts : public support::WithShared {};

TEST_F(Charts, EveryDefaultIsTheRealChartsAtTheVersionThatIsServed) {
  const Json index = Json::parse(ChartRepository().send({.url = "http://127.0.0.1/index.yaml"}, {}).value().body);
  ASSERT_EQ(index.at("entries").size(), 13);
  for (const auto& [name, versions] : index.at("entries").items()) {
    const auto ours = std::filesystem::path(AZKCTL_SOURCE_DIR) / "local/addons/charts" / name / "values.yaml";
    if (!std::filesystem::exists(ours)) continue;
    const bool is_istios = core::text_at(versions, "/0/description").ends_with("istio/istio");
    // Kamaji's open chart has no numbered release.
    const std::string version = name == "kamaji" ? "latest" : core::text_at(versions, "/0/version");
    const std::string file = fmt::format("{}{}-{}", is_istios ? "istio-" : "", name, version);
    const Json real = values_in(shared() / "samples/chart-values" / (file + ".values.yaml"));
    const Json defaults = values_in(ours).flatten();
    for (const auto& [pointer, value] : defaults.items()) {
      // An empty list or mapping is flattened to null.
      const Json& theirs = core::at(is_istios ? real.at("_internal_defaults_do_not_set") : real, pointer);
      EXPECT_EQ(value, theirs.empty() ? Json() : theirs) << name << pointer;
    }
  }
}

}  // namespace
}  // namespace azkctl::local::addons
