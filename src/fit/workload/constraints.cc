#include "fit/workload/constraints.h"

#include <algorithm>

#include "base/core/text.h"

namespace azkctl::workload {
namespace {

constexpr std::string_view required_key = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred_key = "preferredDuringSchedulingIgnoredDuringExecution";

Requirement read_requirement(const Reader& field, bool on_nodes) {
  const Reader test = field["operator"].required();
  const std::initializer_list<std::string_view> names{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const std::string name = on_nodes ? test.word(names) : test.word({"In", "NotIn", "Exists", "DoesNotExist"});
  if (name.empty()) return {};
  Requirement requirement{.key = field["key"].required().text(),
                          .test = static_cast<Operator>(std::ranges::find(names, name) - names.begin()),
                          .values = field["values"].texts(),
                          .position = field["key"].position()};
  if (name.ends_with("In")) {
    field["values"].required();
  } else if (name.contains("Exist")) {
    if (!requirement.values.empty()) field["values"].refuse(name + " takes no values", "use In or NotIn");
  } else if (requirement.values.size() != 1 || !core::parse_integer(requirement.values.front())) {
    field["values"].refuse(name + " takes one whole number, in quotes");
  }
  return requirement;
}

Selector read_node_term(const Reader& term) {
  Selector selector;
  for (const Reader& each : term.shaped("nodeTerm")["matchExpressions"].items())
    selector.push_back(read_requirement(each.shaped("requirement"), true));
  for (const Reader& each : term["matchFields"].items()) {
    each["key"].word({"metadata.name"});
    // On Azure a node's name is its host name.
    selector.emplace_back(read_requirement(each.shaped("requirement"), true)).key = host_label;
  }
  return selector.empty() ? nothing() : selector;
}

void read_node_affinity(const Reader& field, Pod& pod) {
  pod.node_terms = read_node_terms(field.shaped("affinityKind")[required_key]);
  for (const Reader& each : field[preferred_key].items()) {
    pod.node_preferences.push_back(
        {each.shaped("nodePreference")["weight"].required().integer(1, 1, 100), read_node_term(each["preference"])});
  }
}

// Of a term or a spread constraint: its selector, narrowed by the pod's own values of the keys that it lists.
Selector read_pod_selector(const Reader& term, const Pod& pod) {
  Selector selector = read_selector(term["labelSelector"]);
  for (const auto& [list, test] : {std::pair{"matchLabelKeys", Operator::In}, {"mismatchLabelKeys", Operator::NotIn}}) {
    for (const std::string& key : term[list].texts()) {
      if (const std::string* value = find_label(pod.labels, key)) selector.push_back({key, test, {*value}});
    }
  }
  for (const Requirement& each : selector) {
    if (each.key == "statefulset.kubernetes.io/pod-name" || each.key == "apps.kubernetes.io/pod-index" ||
        each.key == "batch.kubernetes.io/job-completion-index") {
      term["labelSelector"].not_modelled("the label " + each.key, "no replica has it");
    }
  }
  return selector;
}

PodTerm read_pod_term(const Reader& field, const Pod& pod, int weight) {
  PodTerm term{.selector = read_pod_selector(field.shaped("podTerm"), pod),
               .namespaces = field["namespaces"].texts(),
               .topology_key = field["topologyKey"].required().text(),
               .weight = weight};
  if (const Reader selector = field["namespaceSelector"]) {
    term.namespace_selector = read_selector(selector);
  } else if (term.namespaces.empty()) {
    term.namespaces = {pod.namespace_name};
  }
  return term;
}

// Returns the required terms, and gives the pod the preferred ones.
std::vector<PodTerm> read_pod_affinity(const Reader& field, int sign, Pod& pod) {
  std::vector<PodTerm> terms;
  for (const Reader& each : field.shaped("affinityKind")[required_key].items())
    terms.push_back(read_pod_term(each, pod, 0));
  for (const Reader& each : field[preferred_key].items()) {
    const int weight = each.shaped("podPreference")["weight"].required().integer(1, 1, 100);
    pod.preferences.push_back(read_pod_term(each["podAffinityTerm"].required(), pod, sign * weight));
  }
  return terms;
}

Spread read_spread(const Reader& field, const Pod& pod) {
  field.shaped("spread");
  Spread spread{
      .selector = read_pod_selector(field, pod),
      .topology_key = field["topologyKey"].required().text(),
      .max_skew = field["maxSkew"].required().integer(1, 1),
      .min_domains = field["minDomains"].integer(1, 1),
      .required = field["whenUnsatisfiable"].required().word({"DoNotSchedule", "ScheduleAnyway"}) != "ScheduleAnyway",
      .honours_affinity = field["nodeAffinityPolicy"].word({"Honor", "Ignore"}) != "Ignore",
      .honours_taints = field["nodeTaintsPolicy"].word({"Honor", "Ignore"}) == "Honor"};
  if (field["minDomains"] && !spread.required) field["minDomains"].refuse("minDomains needs DoNotSchedule");
  if (std::ranges::any_of(pod.spreads, [&](const Spread& other) {
        return other.topology_key == spread.topology_key && other.required == spread.required;
      })) {
    field.refuse("an earlier constraint has the same topologyKey and whenUnsatisfiable");
  }
  if (spread.selector.empty() || !field["labelSelector"]) {
    field.warn("idle-spread", "this constraint counts no pod, so it spreads nothing",
               "give it a labelSelector with the pod's labels");
    spread.selector = nothing();
  }
  return spread;
}

}  // namespace

Selector read_label_map(const Reader& field) {
  Selector selector;
  for (const Reader& entry : field.entries())
    selector.push_back({.key = std::string(entry.key()), .values = {entry.text()}, .position = entry.position()});
  return selector;
}

Selector read_selector(const Reader& field) {
  if (!field) return nothing();
  Selector selector = read_label_map(field.shaped("labelSelector")["matchLabels"]);
  for (const Reader& each : field["matchExpressions"].items())
    selector.push_back(read_requirement(each.shaped("requirement"), false));
  return selector;
}

Requirement read_node_requirement(const Reader& field) { return read_requirement(field, true); }

Alternatives read_node_terms(const Reader& field) {
  Alternatives terms;
  for (const Reader& term : field.shaped("nodeSelector")["nodeSelectorTerms"].required().items())
    terms.push_back(read_node_term(term));
  return terms;
}

std::vector<Toleration> read_tolerations(const Reader& field) {
  std::vector<Toleration> tolerations;
  for (const Reader& each : field.items()) {
    Toleration toleration{each.shaped("toleration")["key"].text(), each["value"].text(),
                          each["effect"].word({"NoSchedule", "PreferNoSchedule", "NoExecute"}),
                          static_cast<bool>(each["tolerationSeconds"])};
    if (each["operator"].word({"Equal", "Exists"}) == "Exists") {
      if (!toleration.value->empty()) each["value"].refuse("Exists takes no value", "use operator: Equal");
      toleration.value.reset();
    } else if (toleration.key.empty()) {
      each.refuse("a toleration without a key needs operator: Exists");
    }
    tolerations.push_back(std::move(toleration));
  }
  return tolerations;
}

void read_constraints(const Reader& spec, Pod& pod) {
  pod.node_name = spec["nodeName"].text();
  pod.node_selector = read_label_map(spec["nodeSelector"]);
  pod.tolerations = read_tolerations(spec["tolerations"]);
  if (const Reader affinity = spec["affinity"].shaped("affinity")) {
    read_node_affinity(affinity["nodeAffinity"], pod);
    pod.affinity = read_pod_affinity(affinity["podAffinity"], 1, pod);
    pod.anti_affinity = read_pod_affinity(affinity["podAntiAffinity"], -1, pod);
  }
  for (const Reader& each : spec["topologySpreadConstraints"].items()) pod.spreads.push_back(read_spread(each, pod));
}

}  // namespace azkctl::workload
