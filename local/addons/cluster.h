// One self-managed cluster, as the stand-ins for its add-ons see it during a pass over its objects.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "clients/kube/client.h"
#include "local/azure/cloud.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::addons {

using Objects = std::map<std::string, core::Document>;  // By name, which a namespace and a slash may precede.

// A running pod of a stand-in chart. The daemon does the work of the program that its command names.
struct Worker {
  core::Document pod;
  std::string node;
  azure::Machine host;

  std::string flag(std::string_view name) const;  // The value of --NAME=VALUE.
  std::string variable(std::string_view name) const;

  // Differs once the container or its machine has started anew.
  std::string container_id() const;
};

struct Attempt {
  std::string state;
  std::string failure;  // Empty after a success.
  core::Time time;
  bool is_current = true;
};

struct Cluster {
  azure::Cloud& cloud;
  sandbox::Guests& guests;
  core::Clock& clock;
  kube::Client api;
  std::stop_token stop;

  Objects nodes, pods, services, claims, volumes, attachments;
  std::map<std::string, azure::Machine> machines;  // Those that run, by their node's name.
  std::map<std::string, Attempt> attempts;

  std::vector<Worker> workers(std::string_view program) const;

  // Calls `act`, unless it has succeeded for this object and `reason` in this `state`, or has only just failed.
  // A failure becomes a warning Event with that reason. What a whole pass does not ask for is forgotten.
  void reconcile(const Json& object, const std::string& reason, const std::string& state,
                 const std::function<Result<>()>& act);
  void end_pass();

  // Whether a controller keeps running. If it has not `started`, or cannot reach the metadata service from its pod, its
  // container exits as the real one would, and an Event says why.
  bool stays_running(const Worker& worker, const Result<>& started);
  void renew_lease(const Worker& leader, const std::string& name);

  // The key cloud-config of a Secret, or a file on the worker's machine.
  Result<std::string> read_secret(const std::string& namespace_name, const std::string& name) const;
  Result<std::string> read_file(const Worker& worker, const std::string& path) const;

  // Runs a bash script on the worker's machine.
  Result<> run_script(const Worker& worker, std::string_view script, std::vector<std::string> arguments,
                      std::string_view input = {}) const;
};

// The first document of a YAML file. Null if the text has none, or is not YAML.
Json first_document(std::string_view text, const std::string& file_name);

// As eastus2-1. Empty for a machine in no zone.
std::string zone_of(const azure::Machine& machine);

}  // namespace azkctl::local::addons
