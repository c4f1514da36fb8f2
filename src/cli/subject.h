// What `check` and `fit` look at: the cluster's file, or with --terraform or --aks clusters that have none.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/load.h"
#include "convert/in_place/in_place.h"

namespace azkctl::cli {

struct SubjectFlags {
  std::string terraform;
  std::vector<std::string> variable_files;
  std::string aks;
  std::string subscription;

  std::vector<Option> options();
  bool names_file() const { return terraform.empty() && aks.empty(); }
};

struct Subject : Checked {
  std::vector<convert::UnknownValue> unknown;
  std::optional<core::Diagnostic> unknown_note;
};

// After the offline checks. Without a file it holds only the clusters that --cluster picks, and it clears
// `context.clusters`.
Result<Subject> check_subject(Context& context, const SubjectFlags& flags);

// Fails unless it is known which cluster in Azure each one is.
Result<> require_identities(const Subject& subject);

// Teaches the redactor what is secret in them.
void learn_secrets(const Context& context, const convert::InPlace& clusters,
                   const convert::Configuration* configuration);

// The value of --subscription, in lower case.
Result<std::string> parse_subscription(const std::string& word);

// GROUP/NAME or a resource id, as a cluster with no more than its name, group and subscription.
Result<config::Cluster> named_aks(const std::string& word, const std::string& subscription);

// None unless the word names a file, or standard input.
Result<std::optional<engine::State>> saved_aks(const std::string& word);

}  // namespace azkctl::cli
