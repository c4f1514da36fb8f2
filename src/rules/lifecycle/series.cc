// Rules for VM series: those that retire, and the sizes that one lacks.
#include <fmt/format.h>

#include "catalog/size_name.h"
#include "rules/lifecycle/lifecycle.h"
#include "rules/suitability.h"

namespace azkctl::rules {
namespace {

// For a size whose figures are unknown, or that has no match in the region.
Remedy advise_series(const catalog::Retirement& series) {
  if (series.successor.empty()) return advise("choose a size that `azkctl sizes` lists");
  return advise(fmt::format("choose a size of the {} series", core::split(series.successor, ' ').front()));
}

}  // namespace

void check_retiring_size(Review& review, const Machines& machines) {
  const catalog::Retirement* series = catalog::retirement_of_size(machines.vm_size);
  const std::string path = machines.at("vmSize");
  if (series == nullptr || (!series->refused && (!machines.size || !review.is_sound(path)))) return;
  review.retiring.push_back(series);
  const bool is_due = series->ends.is_before(review.context.today);
  const Remedy successor = use_twin_or_other_size(review, machines);
  review.add(series->refused ? "retired-size" : "retiring-size", path,
             fmt::format("{} is of the {} series, which {} {}{}", machines.vm_size, series->name,
                         series->refused ? "was retired"
                         : is_due        ? "was due to retire"
                                         : "retires",
                         series->ends.when(),
                         series->restricted && !is_due
                             ? "; new subscriptions cannot get it, and existing subscriptions get no more quota"
                             : ""),
             {successor.words.empty() ? advise_series(*series) : successor});
}

bool report_gap_in_series(Review& review, const Machines& machines) {
  const std::string series = catalog::series_of(machines.vm_size);
  const int number = catalog::number_in(machines.vm_size);
  if (series.empty() || review.context.guesses_left-- <= 0) return false;
  std::optional<catalog::Size> below;
  std::optional<catalog::Size> above;
  for (catalog::Size& size : review.context.catalog.sizes()) {
    if (size.name.contains('-') || !core::equals_ignoring_case(catalog::series_of(size.name), series)) continue;
    const int own = catalog::number_in(size.name);
    if (own < number && (!below || own > catalog::number_in(below->name))) {
      below = std::move(size);
    } else if (own >= number && (!above || own < catalog::number_in(above->name))) {
      above = std::move(size);
    }
  }
  if (!below && !above) return false;

  std::vector<std::string> names;
  std::vector<Remedy> remedies;
  for (const std::optional<catalog::Size>& size : {below, above}) {
    if (!size) continue;
    names.push_back(size->name);
    Machines neighbour = machines;
    neighbour.size = size;
    Remedy remedy = use_this_size_or_other(review, neighbour);
    if (!std::ranges::contains(remedies, remedy.words, &Remedy::words)) remedies.push_back(std::move(remedy));
  }
  remedies.push_back(advise("run `azkctl catalog update` if the size is new"));
  review.add("size-not-in-series", machines.at("vmSize"),
             fmt::format("the catalog has no {}; the nearest in its series {} {}", machines.vm_size,
                         names.size() > 1 ? "are" : "is", core::join(names, " and ")),
             remedies);
  return true;
}

}  // namespace azkctl::rules
