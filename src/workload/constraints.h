// Reading where a pod may go: selectors, affinity, tolerations and spread.
#pragma once

#include "workload/field.h"

namespace azkctl::workload {

// A mapping of labels that must all be there.
Selector read_label_map(const Field& field);

// matchLabels and matchExpressions. An absent one selects nothing.
Selector read_selector(const Field& field);

// nodeSelectorTerms. Empty if it is absent.
Alternatives read_node_terms(const Field& field);

std::vector<Toleration> read_tolerations(const Field& field);

// The pod's namespace and labels must be set.
void read_constraints(const Field& spec, Pod& pod);

}  // namespace azkctl::workload
