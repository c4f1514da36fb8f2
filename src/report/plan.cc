#include "report/plan.h"

#include <ranges>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/cluster_groups.h"
#include "report/diagnostics.h"
#include "report/rehearsal.h"

namespace azkctl::report {
namespace {

constexpr auto counted_actions = std::to_array<std::pair<engine::Action, std::string_view>>({
    {engine::Action::Create, "to create"},
    {engine::Action::Update, "to update"},
    {engine::Action::Roll, "to roll"},
    {engine::Action::Replace, "to replace"},
    {engine::Action::Delete, "to delete"},
    {engine::Action::Unknown, "unknown"},
    {engine::Action::Refuse, "refused"},
});

std::vector<std::string> tallies_of(const engine::Plan& plan, const std::function<bool(const engine::Step&)>& counts) {
  std::vector<std::string> tallies;
  for (const auto& [action, words] : counted_actions) {
    const auto count = std::ranges::count_if(
        plan.steps, [&](const engine::Step& step) { return step.action == action && counts(step); });
    if (count > 0) tallies.push_back(fmt::format("{} {}", count, words));
  }
  return tallies;
}

// In the order of their waves.
std::vector<std::string> owners_in(const engine::Plan& plan) {
  std::vector<std::string> owners;
  for (const engine::Wave& wave : plan.waves) owners.append_range(wave.owners);
  std::set<std::string> seen(std::from_range, owners);
  for (const engine::Step& step : plan.steps) {
    if (!step.resource.owner.empty() && seen.insert(step.resource.owner).second) owners.push_back(step.resource.owner);
  }
  return owners;
}

std::vector<std::string> once_with_names(const engine::Plan& plan, const engine::Remarks& remarks) {
  ClusterGroups<std::string> shared;
  for (const auto& [text, owner] : remarks.all()) shared.merge(text, text, owner);
  const ClusterNames names(plan);
  std::vector<std::string> texts;
  for (const auto& [text, clusters] : shared.groups()) texts.push_back(names.before(clusters, *text));
  return texts;
}

// A line for each wave, broken before 80 columns.
std::string clusters_text(const engine::Plan& plan, const std::set<std::string>& changed) {
  constexpr std::size_t widest = 78;
  std::string text;
  for (const engine::Wave& wave : plan.waves.empty() ? std::vector{engine::Wave{0, owners_in(plan)}} : plan.waves) {
    std::string line;
    for (const std::string& owner : wave.owners) {
      if (!changed.contains(owner)) continue;
      line += !line.empty()         ? ","
              : !plan.waves.empty() ? fmt::format("Wave {}:", wave.number)
              : changed.size() > 1  ? "Clusters:"
                                    : "Cluster:";
      if (line.size() + cluster_name(owner).size() >= widest) text += std::exchange(line, " ") + "\n";
      line += " " + cluster_name(owner);
    }
    if (!line.empty()) text += line + "\n";
  }
  return text;
}

// A step that several clusters have in common is printed once. Creations stay apart, so that each new cluster can be
// read whole.
std::string steps_text(std::span<const engine::Step* const> steps, const ClusterNames& names, Detail detail,
                       const Style& style) {
  ClusterGroups<engine::Step> shared;
  for (const engine::Step* step : steps) {
    const std::string& owner = step->resource.owner;
    if (step->action == engine::Action::Create ||
        !shared.merge(step_text(*step, step->resource.label, detail, {}), *step, owner))
      shared.add_alone(*step, owner);
  }
  std::string text;
  for (const auto& [step, owners] : shared.groups())
    text += step_text(*step, names.before(owners, step->resource.label), detail, style);
  return text;
}

Json field_json(const engine::FieldChange& field) {
  Json result{{"path", field.path}, {"from", *field.from}, {"to", *field.to}};
  if (!field.cause.key.empty()) result["key"] = field.cause.key;
  if (!field.cause.file.empty()) result.update({{"file", field.cause.file}, {"line", field.cause.position.line}});
  return result;
}

struct ClusterResult {
  int changes = 0;
  int started = 0;
  bool has_failed = false;
  bool is_finished = true;

  std::string_view in_words() const {
    if (has_failed) return "failed";
    if (changes == 0) return "unchanged";
    return started == 0 ? "not started" : is_finished ? "done" : "not finished";
  }
};

std::map<std::string, ClusterResult> results_of(const engine::Plan& plan, std::span<const engine::Outcome> outcomes) {
  std::map<std::string, ClusterResult> results;
  for (const auto& [step, outcome] : std::views::zip(plan.steps, outcomes)) {
    ClusterResult& result = results[step.resource.owner];
    result.changes += step.is_change() ? 1 : 0;
    result.started += step.is_change() && outcome.fate != engine::Fate::Skipped ? 1 : 0;
    result.has_failed |= outcome.fate == engine::Fate::Failed && outcome.error.code != left_undone;
    result.is_finished &= outcome.fate == engine::Fate::Done;
  }
  return results;
}

std::string waves_text(const engine::Plan& plan, std::map<std::string, ClusterResult> results) {
  std::string text;
  for (const engine::Wave& wave : plan.waves) {
    std::map<std::string_view, std::vector<std::string>> by_result;
    for (const std::string& owner : wave.owners) by_result[results[owner].in_words()].push_back(cluster_name(owner));
    for (const auto& [result, names] : by_result)
      text += fmt::format("Wave {}, {}: {}\n", wave.number, result, core::join(names, ", "));
  }
  return text;
}

std::string_view result_name(const engine::Outcome& outcome) {
  switch (outcome.fate) {
    case engine::Fate::Done: return "done";
    case engine::Fate::Failed: return outcome.error.code == left_undone ? "skipped" : "failed";
    case engine::Fate::Interrupted: return "interrupted";
    case engine::Fate::Skipped: break;
  }
  return "skipped";
}

Json waves_json(const engine::Plan& plan, std::span<const engine::Outcome> outcomes) {
  Json waves = Json::array();
  for (const engine::Wave& wave : plan.waves) {
    Json& item = waves.emplace_back(
        Json{{"wave", wave.number},
             {"clusters", wave.owners | std::views::transform(cluster_name) | std::ranges::to<std::vector>()}});
    for (const auto& [step, outcome] : std::views::zip(plan.steps, outcomes)) {
      if (step.id == wave.barrier() && outcome.fate == engine::Fate::Failed) item["error"] = outcome.error.message;
    }
  }
  return waves;
}

}  // namespace

std::string changes_text(const Job& plan, Detail detail, const Style& style) {
  std::map<std::string, std::size_t> wave_of;
  std::map<std::string, std::size_t> place_of;
  for (const auto& [wave_index, wave] : std::views::enumerate(plan.waves)) {
    for (const std::string& owner : wave.owners) wave_of[owner] = wave_index;
  }
  for (const std::string& owner : owners_in(plan)) place_of.emplace(owner, place_of.size());
  std::map<std::tuple<bool, bool, std::size_t>, std::vector<const engine::Step*>> parts;
  for (const engine::Step& step : plan.steps) {
    if (step.is_change())
      parts[{step.action == engine::Action::Refuse, disrupts(plan, step), wave_of[step.resource.owner]}].push_back(
          &step);
  }
  std::string text;
  for (auto& [part, steps] : parts) {
    std::ranges::stable_sort(steps, {}, [&](const engine::Step* step) { return place_of[step->resource.owner]; });
    const auto [is_refused, is_disruptive, wave_index] = part;
    if (!plan.waves.empty())
      text += style(Tone::Info, fmt::format("Wave {}{}:", plan.waves[wave_index].number,
                                            is_disruptive && !is_refused ? ", deleted or disrupted" : "")) +
              "\n";
    text += steps_text(steps, ClusterNames(plan), detail, style);
  }
  return text;
}

std::string plan_tally(const engine::Plan& plan) {
  return plan.has_changes() ? core::join(tallies_of(plan, &engine::Step::is_change), ", ") : "nothing to do";
}

std::vector<std::string> notes_of(const engine::Plan& plan) { return once_with_names(plan, plan.notes); }

std::vector<std::string> warnings_of(const engine::Plan& plan) { return once_with_names(plan, plan.warnings); }

std::string plan_text(const Job& plan, Detail detail, const Style& style) {
  std::string text = changes_text(plan, detail, style);
  if (!text.empty()) text += "\n";
  if (!plan.findings.empty()) text += findings_table(plan.findings, most_findings_in_plan, style) + "\n";
  for (const std::string& note : notes_of(plan)) text += labelled_line(Tone::Info, "note", note, style);
  for (const std::string& warning : warnings_of(plan)) text += labelled_line(Tone::Caution, "warning", warning, style);
  return text + (plan.has_changes() ? fmt::format("Plan: {}.\n", plan_tally(plan)) : "Nothing to do.\n");
}

std::string stakes_text(const Job& plan, const Style& style) {
  std::set<std::string> changed;
  std::map<std::string, int> drained;  // A pool that rolls twice has its nodes once.
  int losses = 0;
  int outages = 0;
  for (const engine::Step& step : plan.steps) {
    if (!step.is_change()) continue;
    changed.insert(step.resource.owner);
    int& nodes = drained[step.resource.owner + step.resource.label];
    nodes = std::max(nodes, step.nodes);
    losses += static_cast<int>(std::ranges::count_if(step.effects, &engine::Effect::loses_data));
    outages += static_cast<int>(std::ranges::count(step.effects, engine::Harm::Outage, &engine::Effect::harm));
  }
  std::vector<std::string> stakes = tallies_of(plan, std::bind_front(disrupts, std::cref(plan)));
  if (const int nodes = std::ranges::fold_left(drained | std::views::values, 0, std::plus()); nodes > 0)
    stakes.push_back(core::counted(nodes, "node") + " affected");
  if (losses > 0) stakes.push_back(fmt::format("{} of data", core::counted(losses, "deletion")));
  if (outages > 0) stakes.push_back(core::counted(outages, "outage"));
  return fmt::format("{}{}\n", clusters_text(plan, changed),
                     stakes.empty()
                         ? "Nothing is deleted or disrupted."
                         : style(Tone::Bad, fmt::format("Deleted or disrupted: {}.", core::join(stakes, ", "))));
}

Json plan_json(const Job& plan, std::span<const engine::Outcome> outcomes) {
  Json changes = Json::array();
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const engine::Step& step = plan.steps[i];
    if (!step.is_change()) continue;
    Json fields = Json::array();
    for (const engine::FieldChange& field : step.fields) fields.push_back(field_json(field));
    Json change{{"action", format_as(step.action)},
                {"id", step.id.text()},
                {"cluster", cluster_name(step.resource.owner)},
                {"reason", step.reason},
                {"fields", std::move(fields)}};
    if (step.nodes > 0) change["nodes"] = step.nodes;
    for (const engine::Effect& effect : step.effects) {
      if (effect.harm == engine::Harm::None) continue;
      change["effects"].push_back({{"harm", format_as(effect.harm)}, {"what", effect.what}});
      if (effect.harm == engine::Harm::Outage) change["effects"].back()["remedy"] = effect.remedy;
    }
    if (!outcomes.empty()) change["result"] = result_name(outcomes[i]);
    if (!outcomes.empty() && outcomes[i].fate == engine::Fate::Failed) change["error"] = outcomes[i].error.message;
    if (!outcomes.empty() && !outcomes[i].error.excerpt.empty()) change["log"] = outcomes[i].error.excerpt;
    changes.push_back(std::move(change));
  }
  Json result{{"changes", std::move(changes)}, {"notes", notes_of(plan)}, {"warnings", warnings_of(plan)}};
  if (!plan.waves.empty()) result["waves"] = waves_json(plan, outcomes);
  if (!plan.findings.empty()) result["rehearsal"] = findings_json(plan.findings);
  return result;
}

std::string outcomes_text(const engine::Plan& plan, std::span<const engine::Outcome> outcomes, const Style& style) {
  const ClusterNames names(plan);
  const std::map<std::string, ClusterResult> results = results_of(plan, outcomes);
  std::string text;
  std::vector<std::string> left;
  for (const auto& [step, outcome] : std::views::zip(plan.steps, outcomes)) {
    const bool awaits_its_wave = !plan.waves.empty() && results.at(step.resource.owner).started == 0;
    if (outcome.fate == engine::Fate::Failed) {
      text += error_text(core::fail_in(names.label_of(step), outcome.error).error(), style,
                         outcome.error.code == left_undone ? core::Severity::Warning : core::Severity::Error);
    } else if (outcome.fate != engine::Fate::Done && step.is_change() && !awaits_its_wave) {
      left.push_back(names.label_of(step));
    }
  }
  if (!left.empty()) text += fmt::format("Left to do: {}.\n", core::join(left, ", "));
  const bool is_finished = std::ranges::all_of(results | std::views::values, &ClusterResult::is_finished);
  return is_finished ? text : text + waves_text(plan, results);
}

}  // namespace azkctl::report
