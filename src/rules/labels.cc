// Rules for labels and taints.
#include <fmt/format.h>

#include "rules/review.h"
#include "rules/spelling.h"

namespace azkctl::rules {
namespace {

// A label's or taint's key: `domain/name` or `name`.
struct Key {
  explicit Key(std::string_view text)
      : has_domain(text.contains('/')),
        domain(has_domain ? text.substr(0, text.find('/')) : ""),
        name(text.substr(text.find('/') + 1)) {}

  bool is_valid() const {
    constexpr Spelling part{.longest = 253, .inner = "-", .lower_case = true};
    const auto is_part = [&](std::string_view each) { return part.allows(each); };
    return label_spelling.allows(name) &&
           (!has_domain || (domain.size() <= part.longest && std::ranges::all_of(core::split(domain, '.'), is_part)));
  }

  bool is_under(std::string_view parent) const {
    return domain == parent || domain.ends_with(fmt::format(".{}", parent));
  }

  bool has_domain;
  std::string_view domain;
  std::string_view name;
};

constexpr std::string_view key_form = "[DOMAIN/]NAME, with a NAME of up to 63 letters, digits and inner '-_.'";

bool is_label_value(std::string_view value) { return value.empty() || label_spelling.allows(value); }

Remedy rename_label(const Machines& pool, const std::string& key, const std::string& value, const std::string& to) {
  return {.words = fmt::format("name the label {}", to),
          .fix = {{.path = pool.at("labels." + key)}, {.path = pool.at("labels." + to), .value = '"' + value + '"'}}};
}

void check_label(Review& review, const Machines& pool, const std::string& text, const std::string& value) {
  const std::string path = pool.at("labels." + text);
  const Key key(text);
  if (!is_label_value(value)) {
    review.add(
        "label-syntax", path,
        fmt::format("the label value '{}' must be up to 63 letters, digits and inner '-_.'", value),
        {{.words = fmt::format("use {}", label_spelling.mend(value)), .fix = {{path, label_spelling.mend(value)}}}});
    return;
  }
  if (!key.is_valid()) {
    review.add("label-syntax", path, fmt::format("the label key '{}' must be {}", text, key_form),
               {rename_label(pool, text, value, label_spelling.mend(key.name))});
    return;
  }
  const Remedy own_domain = rename_label(pool, text, value, fmt::format("example.com/{}", key.name));
  const bool is_kubernetes = (key.is_under("kubernetes.io") || key.is_under("k8s.io")) &&
                             !key.is_under("kubelet.kubernetes.io") && !key.is_under("node.kubernetes.io");
  // AKS puts this one on a Spot pool itself, and accepts it back.
  const bool is_spot_echo = pool.spot && text == "kubernetes.azure.com/scalesetpriority" && value == "spot";
  if (!review.on_aks) {
    if (!is_kubernetes) return;
    review.add("kubelet-label", path, fmt::format("a kubelet may not give its own node a label under {}", key.domain),
               {own_domain});
  } else if (is_kubernetes || (key.is_under("kubernetes.azure.com") && !is_spot_echo)) {
    review.add("reserved-label", path, fmt::format("AKS reserves the labels under {}", key.domain), {own_domain});
  } else if (std::ranges::contains(config::words("agentpool", "storageprofile", "storagetier", "accelerator"), text)) {
    review.add("system-label", path, fmt::format("AKS sets the label '{}' itself", text), {own_domain});
  }
}

void check_taint(Review& review, const Machines& pool, const config::Taint& taint, const std::string& path) {
  const auto use_taint = [&](const config::Taint& other) { return use(path, fmt::format("\"{}\"", other)); };
  const bool key_is_valid = Key(taint.key).is_valid();
  if (!key_is_valid || !is_label_value(taint.value.value_or(""))) {
    review.add("label-syntax", path,
               fmt::format("in the taint '{}', the key must be {}, and the value must have the form of a NAME", taint,
                           key_form),
               {use_taint({key_is_valid ? taint.key : label_spelling.mend(Key(taint.key).name),
                           label_spelling.mend(taint.value.value_or("true")), taint.effect})});
  } else if (pool.system && taint.key != "CriticalAddonsOnly" &&
             taint.effect != config::TaintEffect::PreferNoSchedule) {
    review.add("system-pool-taint", path,
               fmt::format("a System pool takes no taint '{}': only CriticalAddonsOnly, or the effect PreferNoSchedule",
                           taint),
               {use_taint({"CriticalAddonsOnly", "true", taint.effect}),
                use_taint({taint.key, taint.value, config::TaintEffect::PreferNoSchedule})});
  } else if (review.on_aks && !taint.value) {
    review.add("taint-value", path, fmt::format("the taint '{}' has no value, which AKS may refuse", taint),
               {use_taint({taint.key, "true", taint.effect})});
  }
}

bool check_label_syntax(Review& review, const std::string& path, const Key& key, const std::string& value) {
  if (key.is_valid() && is_label_value(value)) return true;
  review.add("label-syntax", path,
             fmt::format("a label's key must be {}, and its value must have the form of a NAME", key_form),
             {drop(path)});
  return false;
}

// The operator's Services find the pods by labels under its own domain, which the file's would replace.
void check_plane_label(Review& review, const std::string& text, const std::string& value) {
  const std::string path = "spec.controlPlane.hosted.labels." + text;
  const Key key(text);
  if (!check_label_syntax(review, path, key, value)) return;
  if (key.is_under("steward.butlerlabs.dev") || key.is_under("kamaji.clastix.io") || key.domain == "azkctl") {
    review.add("reserved-label", path, fmt::format("the labels under {} are not the file's to set", key.domain),
               {drop(path)});
  }
}

}  // namespace

void check_labels(Review& review) {
  for (const auto& [key, value] : review.cluster.labels)
    check_label_syntax(review, "metadata.labels." + key, Key(key), value);
  if (const auto& hosted = review.cluster.control_plane.hosted) {
    for (const auto& [key, value] : hosted->labels) check_plane_label(review, key, value);
  }
  for (const Machines& each : review.machines) {
    if (each.pool == nullptr) continue;
    for (const auto& [key, value] : each.pool->labels) check_label(review, each, key, value);
    for (std::size_t i = 0; i < each.pool->taints.size(); ++i) {
      check_taint(review, each, each.pool->taints[i], config::item_path(each.at("taints"), i));
    }
  }
}

}  // namespace azkctl::rules
