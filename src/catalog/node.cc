#include "catalog/node.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::catalog {
namespace {

// A size with fewer vCPUs than go with one GPU has part of a GPU, which its driver shows as one. The last column
// has the memory in the names of the five partitions, as NVIDIA's mig-parted has them.
constexpr std::string_view gpu_families =
#include "catalog/gpus.csv.inc"
    ;

constexpr std::int64_t bytes_in_mib = 1 << 20;

// The share of a size's memory that Linux reports, from public `kubectl` output. Windows reports nearly all.
double reported_share(double gib) {
  constexpr auto seen = std::to_array<std::pair<double, double>>(
      {{3.5, 0.954}, {4, 0.959}, {7, 0.969}, {8, 0.969}, {16, 0.978}, {32, 0.979}, {64, 0.9825}});
  const auto* above = std::ranges::find_if(seen, [&](const auto& point) { return point.first >= gib; });
  if (above == seen.begin()) return above->second;
  const auto* below = above - 1;
  if (above == seen.end()) return below->second;
  return std::lerp(below->second, above->second, (gib - below->first) / (above->first - below->first));
}

std::int64_t reserved_millicores(int cores) {
  return cores <= 4 ? std::array{0, 60, 100, 120, 140}.at(std::max(cores, 0)) : 140 + (10 * (cores - 4));
}

// Before 1.29: a falling share of each further bracket of GiB.
std::int64_t bracketed_reserve_mib(double gib) {
  constexpr auto brackets = std::to_array<std::pair<double, int>>({{4, 25}, {4, 20}, {8, 10}, {112, 6}, {1e9, 2}});
  double hundredths = 0;
  for (const auto& [width, percent] : brackets) {
    hundredths += std::clamp(gib, 0.0, width) * percent;
    gib -= width;
  }
  return static_cast<std::int64_t>(hundredths * 1024 / 100);
}

// Fewer than `vcpus` for a constrained size, as Standard_E8-2s_v5.
int usable_vcpus(const Size& size) {
  const auto dash = size.name.find('-');
  if (dash == std::string::npos) return size.vcpus;
  const std::string_view rest = std::string_view(size.name).substr(dash + 1);
  return static_cast<int>(
      core::parse_integer(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(size.vcpus));
}

// Empty for a size without GPUs.
std::vector<std::string_view> gpu_row(const Size& size) {
  if (!size.name.starts_with("Standard_N")) return {};
  for (const std::string_view row : core::split(gpu_families, '\n')) {
    std::vector<std::string_view> cells = core::split(row, ',');
    if (cells.size() == 4 && core::equals_ignoring_case(cells[0], size.family)) return cells;
  }
  return {};
}

}  // namespace

std::int64_t reserved_memory_mib(const Size& size, const NodeSetup& setup) {
  constexpr std::int64_t eviction = 100;
  constexpr std::int64_t older_eviction = 750;
  constexpr std::int64_t for_windows = 2048;
  if (!setup.aks) return own_reserved_mib + eviction;
  // The one public Windows node, from before 1.29, has no eviction threshold.
  if (setup.version && *setup.version < core::Version{1, 29})
    return bracketed_reserve_mib(size.memory_gib) + (setup.windows ? for_windows : older_eviction);
  const auto quarter = static_cast<std::int64_t>(size.memory_gib * 1024 / 4);
  return std::min((20 * std::int64_t{setup.max_pods}) + 50, quarter) + eviction + (setup.windows ? for_windows : 0);
}

Allocatable allocatable(const Size& size, const NodeSetup& setup) {
  constexpr double formatted_share = 0.9677;
  constexpr double unevicted_share = 0.9;
  const int cores = usable_vcpus(size);
  const double reported_mib = size.memory_gib * 1024 * (setup.windows ? 1 : reported_share(size.memory_gib));
  return {
      .millicores = (std::int64_t{cores} * 1000) - (setup.aks ? reserved_millicores(cores) : own_reserved_millicores),
      .memory = std::max(0L, std::lround(reported_mib) - reserved_memory_mib(size, setup)) * bytes_in_mib,
      .storage = std::lround(setup.os_disk_gib * 1024.0 * formatted_share * unevicted_share) * bytes_in_mib};
}

Gpus gpus_of(const Size& size) {
  const std::vector<std::string_view> cells = gpu_row(size);
  if (cells.empty()) return {};
  return {std::max(1, size.vcpus / static_cast<int>(core::parse_integer(cells[2]).value())), std::string(cells[1])};
}

std::optional<Partitions> partitions_of(const Size& size, std::string_view profile) {
  constexpr auto in_one_gpu = std::to_array<std::pair<std::string_view, int>>(
      {{"MIG1g", 7}, {"MIG2g", 3}, {"MIG3g", 2}, {"MIG4g", 1}, {"MIG7g", 1}});
  const auto* found = std::ranges::find(in_one_gpu, profile, [](const auto& each) { return each.first; });
  const std::vector<std::string_view> cells = gpu_row(size);
  if (found == in_one_gpu.end() || cells.empty() || cells[3].empty()) return std::nullopt;
  return Partitions{gpus_of(size).count * found->second,
                    fmt::format("nvidia.com/mig-{}.{}gb", profile.substr(3),
                                core::split(cells[3], ' ').at(found - in_one_gpu.begin()))};
}

OsDisk aks_os_disk(const Size& size, std::optional<bool> ephemeral, std::optional<int> gib) {
  const int local_gib = gib.value_or(std::clamp(size.temp_mib.value_or(0) / 1024, 128, largest_ephemeral_gib));
  if (ephemeral.value_or(ephemeral_room(size).gib >= local_gib)) return {true, local_gib};
  return {false, gib.value_or(size.vcpus < 8 ? 128 : size.vcpus < 16 ? 256 : size.vcpus < 64 ? 512 : 1024)};
}

}  // namespace azkctl::catalog
