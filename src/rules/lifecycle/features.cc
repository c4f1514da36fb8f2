// Rules for AKS's features that retire.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/defaults.h"
#include "rules/lifecycle/lifecycle.h"

namespace azkctl::rules {
namespace {

using catalog::Subject;

constexpr auto network_plugin_path = "spec.network.plugin";
constexpr auto network_policy_path = "spec.network.policy";

std::string end_words(const Review& review, const catalog::Retirement& feature) {
  return fmt::format("AKS's support for {} {}", feature.name, ending(feature.ends, review.context.today));
}

void report_feature(Review& review, std::string_view rule, std::string_view key, const std::string& path,
                    const Remedy& remedy = {}) {
  const catalog::Retirement& feature = *catalog::retirement_of(Subject::Feature, key);
  review.retiring.push_back(&feature);
  review.add(rule, path, end_words(review, feature), {remedy, advise(std::string(feature.successor))});
}

// Cilium, which AKS names as the successor, does not run on Windows.
void check_policy_manager(Review& review) {
  using config::Policy;
  if (config::policy(review.cluster) != Policy::Azure || !review.is_sound(network_policy_path)) return;
  if (std::ranges::none_of(review.machines, &Machines::windows)) {
    report_feature(
        review, "policy-retirement", "npm-linux", network_policy_path,
        both(use(network_policy_path, Policy::Cilium), use("spec.network.dataplane", config::Dataplane::Cilium)));
  }
  for (const Machines& each : review.machines) {
    if (each.windows && review.is_sound(each.at("os")))
      report_feature(review, "windows-policy-retirement", "npm-windows", each.at("os"),
                     use(network_policy_path, Policy::Calico));
  }
}

// The mesh serves Gateways by itself.
Remedy use_gateways(const config::Aks& aks) {
  const Remedy gateways = both(use("spec.controlPlane.aks.appRouting.nginx", config::Nginx::None),
                               use("spec.controlPlane.aks.gatewayApi", "true"));
  return aks.istio ? gateways
                   : both(gateways, use("spec.controlPlane.aks.appRouting.istio", "true",
                                        "under appRouting, once your Ingresses are routes"));
}

// Where the body has the setting KEY.KEY=VALUE, as a path in the body's own spelling. Azure ignores the letter case of
// add-ons and words.
std::optional<std::string> path_with(const Json& body, std::string path, std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const Json* value = &body;
  for (const std::string_view key : core::split(setting.substr(0, equals), '.')) {
    if (!value->is_object()) return std::nullopt;
    auto found = value->begin();
    while (found != value->end() && !core::equals_ignoring_case(found.key(), key)) ++found;
    if (found == value->end()) return std::nullopt;
    path.append(".").append(found.key());
    value = &*found;
  }
  const std::string word = *value == true ? "true" : core::text_at(*value, "");
  return core::equals_ignoring_case(word, setting.substr(equals + 1)) ? std::optional(std::move(path)) : std::nullopt;
}

void check_values(Review& review, Subject subject, const Json& body, const std::string& arm_path) {
  for (const catalog::Retirement& feature : catalog::retirements(subject)) {
    const auto path = path_with(core::at(body, "/properties"), arm_path + ".properties", feature.keys.front());
    if (!path || !review.is_sound(*path)) continue;
    review.retiring.push_back(&feature);
    const bool can_drop = feature.refused && review.cluster.source.is_written(arm_path);
    review.add(feature.refused ? "arm-conflict" : "retired-feature", *path, end_words(review, feature),
               {can_drop ? drop(*path) : Remedy{}, advise(std::string(feature.successor))});
  }
}

}  // namespace

void check_retiring_features(Review& review) {
  const config::Aks& aks = review.cluster.control_plane.aks;
  if (review.is_sound(network_plugin_path)) {
    if (config::plugin(review.cluster) == config::Plugin::Kubenet) {
      report_feature(review, "kubenet-retirement", "kubenet", network_plugin_path,
                     use(network_plugin_path, config::Plugin::AzureOverlay));
    }
    check_policy_manager(review);
  }
  const auto& routing = aks.features.app_routing;
  if (routing && routing->nginx != config::Nginx::None && review.is_sound("spec.controlPlane.aks.appRouting.nginx"))
    report_feature(review, "nginx-support", "nginx", "spec.controlPlane.aks.appRouting", use_gateways(aks));
  check_values(review, Subject::ClusterValue, *aks.arm, std::string(config::cluster_patch_path));
  for (const Machines& each : review.machines) check_values(review, Subject::PoolValue, *each.arm, each.at("arm"));
}

}  // namespace azkctl::rules
