#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/fit.h"

namespace azkctl::report {
namespace {

constexpr std::string_view page_frame =
#include "report/fit_page.html.inc"
    ;
constexpr std::string_view page_style =
#include "report/fit_page.css.inc"
    ;
constexpr std::string_view page_script =
#include "report/fit_page.js.inc"
    ;

// What `fit_json` gives, with the nodes in a form that stays small. Their workloads count the system's first.
Json page_data(const placement::Fit& fit) {
  using namespace scheduler;
  Json data = fit_json(fit, false);
  data.erase("trace");
  Json& groups = data["groups"] = Json::array();
  for (std::size_t each = 0; each < fit.groups.size(); ++each) {
    const Group& group = fit.groups[each];
    groups.push_back({{"pool", fit.sites[each].pool},
                      {"zone", fit.sites[each].zone},
                      {"lost", group.unreachable},
                      {"room", {group.allocatable[Cpu], group.allocatable[Memory], group.allocatable[Pods]}}});
  }
  Json& nodes = data["nodes"] = Json::array();
  for (const placement::NodeFit& node : fit.nodes) {
    nodes.push_back({{"name", node.name},
                     {"group", node.group},
                     {"added", node.added},
                     {"used", {node.used[Cpu], node.used[Memory], node.used[Pods]}},
                     {"pods", node.pods}});
  }
  return data;
}

// Without a '<', no text of the user's can end the element that holds it. The script shows it only as text.
std::string inert(std::string_view json) {
  std::string text;
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::string fit_page(const placement::Fit& fit) {
  return fmt::format(fmt::runtime(page_frame), fmt::arg("style", page_style), fmt::arg("script", page_script),
                     fmt::arg("data", inert(core::dump(page_data(fit)))));
}

}  // namespace azkctl::report
