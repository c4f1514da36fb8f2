#include "convert/in_place/locate.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::convert {
namespace {

// The names and indexes of `a.b[0].c`.
std::vector<std::string> steps_of(std::string_view path) {
  std::string dotted(path);
  std::ranges::replace(dotted, '[', '.');
  std::erase(dotted, ']');
  auto steps = core::split(dotted, '.') | std::ranges::to<std::vector<std::string>>();
  std::erase(steps, "");
  return steps;
}

bool is_there(const Setting& setting) { return !setting.value.is(hcl::Kind::Null); }

// As far down the path as anything is written.
struct Descent {
  Setting setting;
  hcl::Span origin;  // The nearest on the way.
  std::size_t steps = 0;
  bool is_complete = false;
};

Descent descend(const Setting& start, std::string_view path) {
  Descent at{start, start.value.origin};
  const auto enter = [&](const Setting& inner) {
    at.setting = inner;
    if (inner.value.origin.file) at.origin = inner.value.origin;
    ++at.steps;
  };
  for (const std::string& step : steps_of(path)) {
    const std::vector<Setting> items = at.setting.items();
    const std::optional<std::int64_t> index = core::parse_integer(step);
    if (index && *index >= std::ssize(items)) return at;
    const Setting inner = index ? items[*index] : at.setting[step];
    if (!is_there(inner)) return at;
    enter(inner);
  }
  at.is_complete = true;
  return at;
}

// A pool within its cluster's body has no `properties` of its own, and azapi has a resource's name beside its body.
Descent descend_by_azures_name(const Setting& body, std::string_view name) {
  constexpr std::string_view properties = "properties.";
  if (name.starts_with(properties))
    return descend(body, is_there(body["properties"]) ? name : name.substr(properties.size()));
  const Descent within = descend(body, name);
  const Descent beside = descend(Setting(*body.instance), name);
  return within.steps == 0 && beside.steps > 0 ? beside : within;
}

// Follows the first of the term's names that is written, or else the name of which the longest part is written.
Descent descend(const Origin& origin, const Term& term) {
  Descent best = descend(origin.setting, "");
  best.is_complete = false;
  for (const std::string& name : term.names_in(origin.is_arm ? Language::Azure : Language::Azurerm)) {
    const Descent tried = origin.is_arm ? descend_by_azures_name(origin.setting, name) : descend(origin.setting, name);
    if (tried.is_complete) return tried;
    if (tried.steps > best.steps) best = tried;
  }
  return best;
}

// An item is found by its value, as a draft may have dropped others. A map's key may hold dots.
Descent descend_within(const Descent& whole, std::string_view rest, const Json& drafted) {
  std::vector<Setting> parts = whole.setting.items();
  std::erase_if(parts, [&](const Setting& each) { return drafted != each.value.text; });
  if (rest.starts_with('.') && is_there(whole.setting[rest.substr(1)])) parts = {whole.setting[rest.substr(1)]};
  Descent part = parts.empty() ? descend(whole.setting, rest) : descend(parts.front(), "");
  if (!part.origin.file) part.origin = whole.origin;
  part.is_complete = true;
  return part;
}

// A finding about an omitted key points at a written key beside it: for a disk's size, at the disk's type.
std::optional<Descent> written_beside(const Origin& origin, const Term& term) {
  const std::string mapping = term.key.substr(0, term.key.rfind('.'));
  const bool is_in_pool = mapping.starts_with("nodePools[].");
  for (const Term& other : terms()) {
    if (other.key != mapping && !(is_in_pool && other.key.starts_with(mapping + "."))) continue;
    if (Descent found = descend(origin, other); found.is_complete) return found;
  }
  return std::nullopt;
}

Descent descend_to(const Origin& origin, std::string_view path, const Json& drafted) {
  const auto [term, rest] = named_at(path);
  if (term == nullptr) return descend(origin.setting, "");
  const Descent found = descend(origin, *term);
  if (found.is_complete) return descend_within(found, rest, drafted);
  return found.steps > 0 ? found : written_beside(origin, *term).value_or(found);
}

std::string part_around(const Origins& origins, std::string pointer) {
  while (!origins.contains(pointer)) pointer.erase(pointer.rfind('/'));
  return pointer;
}

// A VNet or a subnet that is made elsewhere is named by the first pool.
std::string nearest_with_origin(const DraftedCluster& cluster, std::string_view path) {
  const bool is_of_subnets = path.starts_with("spec.network.vnet") || path.starts_with("spec.network.subnets");
  if (!is_of_subnets || !part_around(cluster.origins, pointer_of_path(path)).empty()) return std::string(path);
  const std::vector<std::string> steps = steps_of(path);
  const Json& name = cluster.draft.at(fmt::format("/network/subnets/{}/name", steps.size() > 3 ? steps[3] : "0"));
  for (std::size_t i = 0; i < cluster.draft.at("/nodePools").size(); ++i) {
    if (!name.is_null() && cluster.draft.at(fmt::format("/nodePools/{}/subnet", i)) == name)
      return fmt::format("spec.nodePools[{}].subnet", i);
  }
  return "spec.nodePools[0].subnet";
}

std::optional<Origin> counterpart(const Origin& origin, const Configuration& written) {
  const std::string& address = origin.setting.instance->address;
  const auto instance = std::ranges::find(written.instances, address, &Instance::address);
  if (instance == written.instances.end()) return std::nullopt;
  return Origin{descend(Setting(*instance), origin.setting.address.substr(address.size())).setting, origin.is_arm};
}

bool is_the_users(const hcl::Span& span) { return span.file && !span.file->name.contains(".terraform/"); }

// Users change a fetched module through its `module` block, so a finding points there and not into .terraform/.
hcl::Span nearest_of_the_users(const Descent& found, bool is_the_value) {
  const Instance& instance = *found.setting.instance;
  std::vector<hcl::Span> spans{found.setting.place().span};
  if (is_the_value && found.is_complete) spans.insert(spans.begin(), found.origin);
  for (const Place& call : instance.calls | std::views::reverse) spans.push_back(call.span);
  const auto own = std::ranges::find_if(spans, is_the_users);
  return own != spans.end() ? *own : found.setting.place().span;
}

}  // namespace

std::string pointer_of_path(std::string_view path) {
  const std::vector<std::string> steps = steps_of(path);
  if (steps.size() < 2 || steps[0] != "spec") return {};
  return "/" + core::join(std::span(steps).subspan(1), "/");
}

Located locate(const DraftedCluster& cluster, std::string_view path, const Configuration* written) {
  const std::string nearest = nearest_with_origin(cluster, path);
  const std::string pointer = pointer_of_path(nearest);
  const Origin& origin = cluster.origins.at(part_around(cluster.origins, pointer));
  const Descent drafted = descend_to(origin, nearest, cluster.draft.at(pointer));
  const std::optional<Origin> in_files = written != nullptr ? counterpart(origin, *written) : std::nullopt;
  const Descent found = in_files ? descend_to(*in_files, nearest, cluster.draft.at(pointer)) : drafted;

  // A plan may have been made with other values than those at hand.
  const bool is_the_value = hcl::compare(found.setting.value, drafted.setting.value) == 0;
  Located located{
      .address = found.setting.address,
      .part = origin.setting.address,
      .is_one_of_many = !found.setting.instance->calls.empty() || found.setting.instance->address.ends_with(']'),
      .language = origin.is_arm ? Language::Azure : Language::Azurerm,
      .place = found.setting.place(),
      .value = nearest_of_the_users(found, is_the_value),
      .around = {found.setting.instance->place.span}};
  for (const Place& call : found.setting.instance->calls) located.around.push_back(call.span);
  return located;
}

}  // namespace azkctl::convert
