// What a suggestion may give each pool: the sizes and the least count to which `check` has no objection.
#pragma once

#include <functional>
#include <map>

#include "fit/placement/remedies.h"

namespace azkctl::placement {

// What `check` says of a cluster. Its rules lie above this folder.
using Critic = std::function<std::vector<core::Diagnostic>(const config::Cluster&)>;

struct SizeChoice {
  std::string name;
  std::optional<double> hourly;
  scheduler::Room room{};

  // Where a region has no prices, only the count is lowered.
  double price() const { return hourly.value_or(1); }
};

struct PoolChoice {
  const SizeChoice* size = nullptr;
  int count = 0;

  double cost() const { return size->price() * count; }
};
using Choices = std::vector<PoolChoice>;

// Warnings and errors, by rule and path.
using Objections = std::map<std::pair<std::string, std::string>, core::Diagnostic>;

class PoolOptions {
 public:
  // With `keeps_count`, an autoscaler may not go below the suggested count.
  PoolOptions(const Trial& trial, const OtherSizes& others, Critic critic, bool keeps_count);

  // The written size first, or else the cheapest that offers as much. Of the others only those that offer more of
  // something than each cheaper one.
  const std::vector<SizeChoice>& sizes(std::size_t pool) const { return sizes_[pool]; }
  int floor(std::size_t pool) const { return floors_[pool]; }

  // Each pool's first size, at its least count.
  Choices least() const;

  // The pool's range, widened to hold the count. None if it does not autoscale.
  std::optional<config::Autoscale> autoscale_for(std::size_t pool, int count) const;

  // Leaves out the accepted ones. At first, those are the file's present objections that no size or count would end.
  Objections objections_to(const Choices& choices) const;

  // Accepts every objection to the file as it is now.
  void accept_present_objections() { accepted_ = of_file_; }

 private:
  void write(config::Cluster& cluster, std::size_t pool, const std::string& size, int count) const;
  Objections objections_in(const config::Cluster& cluster) const;
  void raise_floor(config::Cluster& least, std::size_t pool);
  void list_sizes(config::Cluster least, std::size_t pool, const Pool& laid, std::span<const catalog::Listing> others);

  const config::Cluster& cluster_;
  Critic critic_;
  bool keeps_count_;
  std::vector<std::vector<SizeChoice>> sizes_;
  std::vector<int> floors_;
  Objections of_file_;
  Objections accepted_;
};

}  // namespace azkctl::placement
