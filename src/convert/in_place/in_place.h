// Clusters that are described elsewhere, as a file for the rules and for `fit`, which the user never sees.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "config/decode.h"
#include "convert/terraform/configuration.h"
#include "engine/resource.h"

namespace azkctl::convert {

struct UnknownValue {
  std::string address;  // Of the argument, or of a resource or a module that is left out as a whole.
  std::string source;   // As `var.location`.
  std::string cluster;  // Its address. Empty for what is left out.
  std::string path;     // In our file: `spec` for a cluster made elsewhere, `spec.nodePools` for possible pools.

  std::string remedy() const;
};

struct InPlace {
  // Each cluster has a `config::Translation`, so findings come out at the user's lines and in the user's words. What is
  // not known is `broken`, and a name that is not known is the resource's address.
  config::File file;
  std::vector<std::string> addresses;  // Of the clusters, in their order.
  std::vector<UnknownValue> unknown;
  std::vector<core::Diagnostic> refusals;  // The provider's own.
};

// Pools whose cluster is made by another configuration get a placeholder cluster: see elsewhere.h.
InPlace terraform_in_place(std::shared_ptr<const Configuration> configuration);

// `state` has the clusters and their pools. Without `has_windows` it may lack maintenance windows that exist.
InPlace aks_in_place(const engine::State& state, bool has_windows, const catalog::Catalog& catalog);

void add_to_note(core::Diagnostic& finding, const std::string& more);

// A finding at a path of our file, whose words need no translation. None if the rule is waived there.
std::optional<core::Diagnostic> in_terraforms_words(const config::Source& source, std::string rule,
                                                    const std::string& path, std::string message, std::string help);

// The one line that sums up what is not known; none if all is.
std::optional<core::Diagnostic> unknown_values_note(const InPlace& clusters);

// Merges findings with the same line and the same words, such as those of a resource with `for_each`.
void merge_alike(std::vector<core::Diagnostic>& findings);

}  // namespace azkctl::convert
