#include "engine/gate.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <fmt/format.h>

namespace azkctl::engine {
namespace {

// A plan lists them all, below the step.
std::string first_few_of(std::span<const Effect> effects) {
  return first_few({std::from_range, effects | std::views::transform(&Effect::what)});
}

std::string data_objection(std::span<const Effect> lost) {
  const std::string& remedy = lost.front().remedy;
  return fmt::format("this step would delete {}; {}{}pass --delete-data", first_few_of(lost), remedy,
                     remedy.empty() ? "" : ", or ");
}

std::string outage_objection(std::span<const Effect> outages) {
  const std::string others =
      outages.size() > 1 ? fmt::format(" (and {})", core::counted(std::ssize(outages) - 1, "more outage")) : "";
  return fmt::format("{}{}; {}; or pass --allow-outage", outages.front().what, others, outages.front().remedy);
}

}  // namespace

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  const std::string others = names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
  names.resize(std::min(most, names.size()));
  return core::join(names, ", ") + others;
}

std::string_view format_as(Harm harm) {
  static constexpr auto names =
      std::to_array<std::string_view>({"none", "scratch", "unseen", "cluster", "data", "foreign", "guard", "outage"});
  return names.at(std::to_underlying(harm));
}

std::string objection(std::span<const Effect> effects, Consent consent) {
  Effects lost;
  Effects outages;
  for (const Effect& effect : effects) {
    if (effect.harm == Harm::Guard) return fmt::format("{}; {}", effect.what, effect.remedy);
    if (effect.harm == Harm::Cluster && !consent.destroys)
      return fmt::format("this step would delete {}, which only `azkctl destroy` does; {}", effect.what, effect.remedy);
    if (effect.loses_data() && !consent.deletes_data) lost.push_back(effect);
    if (effect.harm == Harm::Outage && !consent.allows_outage) outages.push_back(effect);
  }
  std::vector<std::string> objections;
  if (!lost.empty()) objections.push_back(data_objection(lost));
  if (!outages.empty()) objections.push_back(outage_objection(outages));
  return core::join(objections, "; and ");
}

void judge(Plan& plan, Consent consent) {
  for (Step& step : plan.steps) {
    if (step.action == Action::Keep || step.action == Action::Refuse) continue;
    std::string reason = objection(step.effects, consent);
    if (reason.empty()) continue;
    if (step.action == Action::Create) step.fields.clear();  // They would read as changes to something that exists.
    refuse(step, std::move(reason));
  }
}

Result<Permit> Pass::permit(const ResourceId& id) const {
  const auto covers = [&](const Effect& effect) { return !effect.id.empty() && id.lies_within(effect.id); };
  if (std::ranges::any_of(step_.effects, covers)) return Permit();
  return fail(fmt::format("the plan does not say that this step deletes {}, so it is not deleted", id),
              core::report_the_bug);
}

Result<> Pass::admit(std::span<const Effect> found) const {
  if (std::string reason = objection(found, consent_); !reason.empty()) return fail(std::move(reason));
  if (std::ranges::contains(step_.effects, Harm::Unseen, &Effect::harm)) return {};
  std::set<std::string_view> named;
  for (const Effect& effect : step_.effects) {
    if (effect.loses_data()) named.insert(effect.what);
  }
  Effects unnamed;
  for (const Effect& effect : found) {
    if (effect.loses_data() && !named.contains(effect.what)) unnamed.push_back(effect);
  }
  if (unnamed.empty()) return {};
  return fail(fmt::format("this step would now also delete {}, which the plan did not name", first_few_of(unnamed)),
              "run the command again, and read the new plan");
}

Result<PassedPlan> PassedPlan::from(Plan plan, Consent consent) {
  judge(plan, consent);
  if (const auto refused = std::ranges::find(plan.steps, Action::Refuse, &Step::action); refused != plan.steps.end())
    return fail(fmt::format("{}: {}", refused->resource.label, refused->reason), "nothing was changed");
  Order order = TRY(plan.steps.seal());
  return PassedPlan(std::move(plan), std::move(order), consent);
}

}  // namespace azkctl::engine
