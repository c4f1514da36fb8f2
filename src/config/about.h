// All that the declaration of a key says beside its name and type.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/choices.h"

namespace azkctl::config {

// The control planes that honour a field or a value.
struct Planes {
  bool aks = true;
  bool kubeadm = true;
  bool hosted = true;

  bool has(Plane plane) const { return plane == Plane::Aks ? aks : plane == Plane::Kubeadm ? kubeadm : hosted; }
  Planes among(Planes other) const { return {aks && other.aks, kubeadm && other.kubeadm, hosted && other.hosted}; }
};
inline constexpr Planes only_aks{.kubeadm = false, .hosted = false};
inline constexpr Planes only_hosted{.aks = false, .kubeadm = false};
inline constexpr Planes outside_aks{.aks = false};
inline constexpr Planes unless_hosted{.hosted = false};

enum class Way {
  InPlace,
  Reimage,  // A write to an AKS cluster, for which AKS reimages the nodes of all pools.
  Roll,
  Replace,
  Refuse
};

// How a new value reaches a running cluster.
struct Change {
  Way way = Way::Refuse;
  std::string_view remark;  // For a refusal, the remedy.
  Planes planes;
  std::string_view only_with;        // If set, nodes are reimaged only for a change to or from this value in Azure.
  std::string_view turn_off_remedy;  // If set, it cannot be turned off again, and this is the remedy.
};

inline constexpr std::string_view second_cluster = "build a second cluster and move the workloads";
inline constexpr std::string_view keep_machines_value = "delete the line to keep the machines' current value";

constexpr Change in_place(std::string_view remark = {}, Planes planes = {}) { return {Way::InPlace, remark, planes}; }
constexpr Change reimages(std::string_view remark = {}) { return {Way::Reimage, remark, only_aks}; }
constexpr Change rolls(std::string_view remark = {}, Planes planes = {}) { return {Way::Roll, remark, planes}; }
constexpr Change replaces(std::string_view remark = {}, Planes planes = {}) { return {Way::Replace, remark, planes}; }
constexpr Change refused(std::string_view remedy = second_cluster, Planes planes = {}) {
  return {Way::Refuse, remedy, planes};
}

// What becomes of a live value when the file has no line for it.
enum class Omitted {
  Kept,
  Undone,   // If the line was there before, the default is written once.
  Enforced  // The default counts as written.
};

// Where a key lies in the ARM body of an AKS cluster or pool. For a mapping, that is the switch which turns it on.
struct ArmPlace {
  std::string path;     // Below /properties, unless it starts with a slash.
  std::string azurerm;  // Terraform's argument, and after spaces its names in azurerm 2 and 3.

  // Azure's word for each of the key's choices, or for false and true. A '|' separates words that mean the same.
  std::vector<std::string_view> words;

  // By default Enforced for a member that always has a value, Kept for what cannot change in place, and else Undone.
  std::optional<Omitted> omitted;

  bool as_text = false;     // Azure holds the number or the boolean as text.
  bool takes_zero = false;  // To azurerm, 0 is a value here, and not the lack of one.
  bool by_hand = false;     // The request depends on more than this key, so the blueprint has code for it.
};

struct About {
  std::string_view meaning;
  std::string_view fallback;  // The default in words, where it is more than one value.
  std::string usual;          // Else the default as it would be written. A member that has one gives its own.
  bool required = false;
  Planes planes;
  std::vector<Change> change;  // The first that applies to the control plane counts, or else the parent key's.
  ArmPlace arm;
};

}  // namespace azkctl::config
