// An upgrade that is only tried: on the pods as `fit` has placed them, or on those of the running cluster.
#pragma once

#include "engine/effect.h"
#include "fit/rehearsal/rehearse.h"
#include "job/session.h"

namespace azkctl::ops {

struct UpgradeTrial {
  core::Version version;
  rehearsal::Rehearsal rehearsal;
  engine::Effects removed_apis;
  std::vector<std::string> warnings;  // Of what could not be read.

  bool has_outage() const { return rehearsal.has_outage() || !removed_apis.empty(); }
};

// `wanted`, or else the minor after the one that the cluster runs.
Result<core::Version> version_to_try(const core::Version& running, const std::optional<core::Version>& wanted);

engine::Effects removed_apis_in_documents(std::span<const workload::Document> documents, const core::Version& version);

UpgradeTrial try_upgrade(const placement::Question& question, const placement::Fit& fit, const core::Version& from,
                         const core::Version& to);

struct LiveWorkloads {
  config::Cluster cluster;  // With the live values of what its file omits.
  std::vector<workload::Document> documents;
};

struct LivePods {
  rehearsal::Scene scene;
  engine::Effects removed_apis;       // By the upgrade, if there is one.
  std::vector<std::string> warnings;  // Of what could not be read.
};

// These only read.
Result<UpgradeTrial> try_live_upgrade(const Session& session, const Target& target, const catalog::Catalog& catalog,
                                      const std::optional<core::Version>& wanted);
Result<LivePods> read_live_pods(const Session& session, const Target& target, const catalog::Catalog& catalog,
                                const std::optional<core::Version>& upgrade);
Result<LiveWorkloads> read_live_workloads(const Session& session, const Target& target);

}  // namespace azkctl::ops
